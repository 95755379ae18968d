"""What the tracks of recordings say once they are finished: a name holds from a track's first frame."""

import math
import secrets
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from headturn.core.face import SAME_FACE_OVERLAP, Box
from headturn.gallery.history.records import AboutSomeone, Stranger, View
from headturn.gallery.records import Person
from headturn.pipeline.enrolment.best_view import CanEnrol, better_view, enrol_view
from headturn.pipeline.enrolment.outcomes import Enrolled
from headturn.pipeline.hindsight.lookback import Lookback, Moment
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.pipeline.visits.strangers import Strangers, can_group

LONGEST_GAP_S = 3.0  # someone who is out of sight for longer starts a new stretch
SHORTEST_BLUR_S = 1.0  # a briefer face that is too poor to tell from others is not counted as someone

type Visitor = int | Stranger  # an enrolled person's id, or a stranger


@dataclass(frozen=True)
class Stretch(AboutSomeone):
    """One person in one file, from the start of a frame to the end of one. A photo has no times."""

    file: str
    visitor: Visitor
    name: str | None
    start: float | None
    end: float | None

    @property
    def seconds(self) -> float:
        return (self.end or 0) - (self.start or 0)

    def as_json(self) -> dict[str, Any]:
        start, end = (None if time_s is None else round(time_s, 3) for time_s in (self.start, self.end))
        return {"file": self.file, "name": self.name, "stranger": self.stranger, "start": start, "end": end}


@dataclass(eq=False)
class Track:
    person_id: int | None = None
    stranger: Stranger | None = None
    spans: list[Moment] = field(default_factory=list)  # each covers frames that follow one another
    # Let go once it has ended:
    readable: FaceResult | None = None  # the latest that could tell it from other strangers
    best: View | None = None
    company: set[Track] = field(default_factory=set)  # in one picture with it, and so someone else

    @property
    def seconds(self) -> float:
        return sum(span.end_s - span.start_s for span in self.spans)


class Sighting(NamedTuple):
    track: Track
    box: Box
    is_named: bool = False  # in this very frame


class Hindsight:
    """One thread adds frames, and any may read. Without `boxes`, memory grows only with the tracks.

    boxes: keep every frame's `sightings`; then a frame may be added again. faces: keep everyone's best view.
    number_after_s: how long a track goes unnamed before it gets a stranger's number; by default, to its end.
    """

    def __init__(self, *, boxes: bool = False, faces: bool = False, number_after_s: float = math.inf) -> None:
        self.sightings: dict[tuple[str, int], list[Sighting]] = {}  # by file and frame number
        self._keeps_boxes, self._keeps_faces, self._number_after_s = boxes, faces, number_after_s
        self._lock = threading.RLock()
        self._tracks: list[Track] = []
        self._live: dict[int, Track] = {}
        self._lookback = Lookback()
        self._groups = Strangers()
        self._run = secrets.token_hex(8)
        self._numbers: dict[Stranger | Track, Stranger] = {}  # of each group, and each track too poor for one
        self._group_of: dict[Stranger, Stranger] = {}
        self._named: dict[Stranger, int] = {}
        self._views: dict[Visitor, View] = {}

    def add(self, result: FrameResult, file: str, until_s: float | None = None) -> list[Track]:
        """The track of each of its faces. until_s: when the next frame is shown; None for a photo."""
        frame, boxes = result.frame, [face.box for face in result.faces]
        moment = Moment(file, frame.number, frame.time_s, math.inf if until_s is None else until_s)
        with self._lock:
            if until_s is not None:
                self._lookback.add(moment, frame.rgb, boxes)
            earlier = [*self.sightings.get((file, frame.number), ())]
            if self._keeps_boxes:
                self.sightings.setdefault((file, frame.number), [])
            tracks = [self._follow(face, moment, earlier) for face in result.faces]
            for track, face in zip(tracks, result.faces, strict=True):
                track.person_id = face.person_id or track.person_id
                track.readable = face if can_group(face) else track.readable
                track.company.update(tracks)
                if self._keeps_faces:
                    track.best = better_view(track.best, face.face, result)
            for track in tracks:
                if track.readable and track.seconds >= self._number_after_s:
                    self._identify(track)
            for number in sorted(self._live.keys() - result.live_tracks):
                self._end(self._live.pop(number))
            if until_s is None:
                for track in tracks:
                    self._end(track)
        return tracks

    def break_off(self) -> None:
        """End a run of frames. The next may number its tracks afresh."""
        with self._lock:
            while self._live:
                self._end(self._live.pop(min(self._live)))
            self._lookback.clear()

    def visitor_of(self, track: Track) -> Visitor | None:
        """None while it is too soon to say, and for a glimpse of a poor face."""
        if track.person_id or not track.stranger:
            return track.person_id
        return self._named.get(track.stranger, track.stranger)

    def visitor_at(self, file: str, number: int, box: Box) -> Visitor | None:
        """Who was in this place when this frame was added. It needs `boxes`."""
        track = _track_at(box, self.sightings.get((file, number), ()))
        return self.visitor_of(track) if track else None

    def stretches(self, find: Callable[[int], Person | None]) -> list[Stretch]:
        """By file and start. find: who has an id now; those whom it does not find are left out."""
        lanes: dict[tuple[str, Visitor, str | None], list[Moment]] = defaultdict(list)
        with self._lock:
            for track in self._tracks:
                visitor = self.visitor_of(track)
                person = find(visitor) if isinstance(visitor, int) else None
                if who := person.id if person else visitor if isinstance(visitor, Stranger) else None:
                    for span in track.spans:
                        lanes[span.file, who, person.name if person else None].append(span)
        stretches = [Stretch(*key, *times) for key, spans in lanes.items() for times in _joined(spans)]
        return sorted(stretches, key=lambda stretch: (stretch.file, stretch.start or 0))

    def best_view(self, visitor: Visitor) -> View | None:
        return self._views.get(visitor)

    def name(self, recogniser: CanEnrol, stranger: Stranger, name: str, *, force: bool = False) -> Enrolled:
        """Enrol a stranger from their best view. All their tracks take the name."""
        view = self.best_view(stranger)
        enrolled = enrol_view(recogniser, str(stranger), view, name, force=force)
        with self._lock:
            self._named[stranger] = enrolled.person.id
            self._offer(enrolled.person.id, view)
        return enrolled

    def _follow(self, face: FaceResult, moment: Moment, earlier: list[Sighting]) -> Track:
        """earlier: what was seen when this frame was added before."""
        there, track = _track_at(face.box, earlier), self._live.get(face.track or 0)
        if there and _may_be(there, face):
            if track and track is not there:
                self._end(track)
            track = there
        else:
            if track is None:
                self._tracks.append(track := Track())
                for before, box in [*self._lookback.before(face.box)][::-1] if face.track else ():
                    self._see(before, Sighting(track, box))
            self._see(moment, Sighting(track, face.box, face.person_id is not None))
        if face.track:
            self._live[face.track] = track
        return track

    def _see(self, moment: Moment, sighting: Sighting) -> None:
        spans = sighting.track.spans
        if spans and (spans[-1].file, spans[-1].end_s) == (moment.file, moment.start_s):
            spans[-1] = spans[-1]._replace(end_s=moment.end_s)
        else:
            spans.append(moment)
        if self._keeps_boxes:
            self.sightings[moment.file, moment.number].append(sighting)

    def _identify(self, track: Track) -> None:
        if not (track.person_id or track.stranger):
            others = {self._group_of.get(other.stranger) for other in track.company if other.stranger}
            group = self._groups.recognise(track.readable, others) if track.readable else None
            new = Stranger(self._run, len(self._numbers) + 1)
            track.stranger = self._numbers.setdefault(group or track, new)
            if group:
                self._group_of[track.stranger] = group
        self._offer(self.visitor_of(track), track.best)

    def _offer(self, visitor: Visitor | None, view: View | None) -> None:
        if visitor and view and view.merit >= self._views.get(visitor, view).merit:
            self._views[visitor] = view

    def _end(self, track: Track) -> None:
        if track.person_id or track.readable or track.seconds >= SHORTEST_BLUR_S:
            self._identify(track)
        track.readable, track.best, track.company = None, None, set()


def _track_at(box: Box, sightings: Iterable[Sighting]) -> Track | None:
    near = [seen for seen in sightings if seen.box.overlap(box) > SAME_FACE_OVERLAP]
    return min(near, key=lambda seen: math.dist(seen.box, box)).track if near else None


def _may_be(track: Track, face: FaceResult) -> bool:
    return None in (track.person_id, face.person_id) or track.person_id == face.person_id


def _joined(spans: list[Moment]) -> list[tuple[float, float]] | list[tuple[None, None]]:
    if math.isinf(spans[0].end_s):  # a photo
        return [(None, None)]
    joined: list[tuple[float, float]] = []
    for span in sorted(spans, key=lambda span: span.start_s):
        if joined and span.start_s - joined[-1][1] <= LONGEST_GAP_S:
            joined[-1] = joined[-1][0], max(joined[-1][1], span.end_s)
        else:
            joined.append((span.start_s, span.end_s))
    return joined
