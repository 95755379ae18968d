"""What a recording has shown so far, for its labels, its timeline, its summary and export."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from headturn.app.gui.state.directory import Directory
from headturn.app.gui.state.traces import Traces
from headturn.core.rotation import Pose
from headturn.evaluation.biwi import subject_of
from headturn.evaluation.outcomes import Answer, Outcome, Shot, pose_error_deg
from headturn.gallery.history.records import Stranger, Visit
from headturn.outputs.csv_files import FACE_COLUMNS, Row, face_rows
from headturn.pipeline.hindsight.tracks import LONGEST_GAP_S, Hindsight, Track, Visitor
from headturn.pipeline.recogniser import Recogniser
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.sources.source import Source

NUMBER_AFTER_S = 1.0  # an enrolled face has nearly always been named by then
NEAREST = "Nearest: {}"


class Label(NamedTuple):
    """What a face is called, wherever the window speaks of it."""

    text: str = "Unknown"
    kind: Literal["named", "unknown", "nearest"] = "unknown"


def label_of(face: FaceResult, visitor: Visitor | None, directory: Directory, *, paper: bool) -> Label:
    """visitor: whose its track is. The paper's method ignores that, and answers with the nearest person."""
    if isinstance(visitor, Stranger) and not paper:
        return Label(str(visitor))
    if person := directory.by_id(visitor if isinstance(visitor, int) and not paper else face.person_id):
        return Label(person.name, "named")
    best = next(iter(face.match.candidates), None)
    if paper and best and (nearest := directory.by_id(best.person_id)):
        return Label(NEAREST.format(nearest.name), "nearest")
    return Label()


class _Face(NamedTuple):
    row: Row
    track: Track
    named_id: int | None  # in this very frame
    best_id: int | None


class Report:
    """The playback's thread adds to it. A frame that is played again replaces its earlier self.

    A name holds for the whole of its track, but by the paper's method each frame stands alone.
    """

    def __init__(self, source: Source, recogniser: Recogniser, directory: Directory) -> None:
        self.source, self.settings = source, recogniser.settings
        self.hindsight = Hindsight(boxes=True, faces=True, number_after_s=NUMBER_AFTER_S)
        self.traces = Traces()
        self.position = 0  # where it was left
        self._directory = directory
        self._faces: dict[int, list[_Face]] = {}
        self._outcomes: dict[int, Outcome] = {}
        self._solid_at_s: dict[Track, float] = {}

    @property
    def frames(self) -> int:
        return len(self._faces)

    @property
    def pose_error(self) -> Pose | None:
        """The mean absolute error in each angle, where the recording has true poses."""
        return pose_error_deg([list(self._outcomes.values())], offset_removed=False)

    def add(self, position: int, result: FrameResult) -> list[Track]:
        """Gives the track of each face."""
        label, faces = self.source.label, []
        tracks = self.hindsight.add(result, label, self.source.time_at(position + 1))
        for row, track, face in zip(face_rows(label, result), tracks, result.faces, strict=True):
            best = next(iter(face.match.candidates), None)
            faces.append(_Face(row, track, face.person_id, best.person_id if best else None))
            if face.flat is False:
                self._solid_at_s.setdefault(track, result.frame.time_s)
        self._faces[position] = faces
        if (truth := result.frame.truth) and (subject := subject_of(result)):
            self._outcomes[position] = Outcome(Shot("", Path(label), truth.pose), Answer.of(subject))
        return tracks

    def lanes(self, absence_s: float | None = None) -> list[list[Visit]]:
        """Each person's visits: the named first, and then in order of first sight."""
        gap_s = 0 if self.settings.paper else absence_s or LONGEST_GAP_S
        lanes: dict[str, list[Visit]] = {}
        for visit in self._frame_by_frame() if self.settings.paper else self._with_hindsight():
            lane = lanes.setdefault(visit.who, [])
            if lane and visit.start - lane[-1].end <= gap_s:
                lane[-1].end, lane[-1].solid = visit.end, lane[-1].solid or visit.solid
            else:
                lane.append(visit)
        return sorted(lanes.values(), key=lambda lane: not self.is_named(lane[0]))

    def is_named(self, visit: Visit) -> bool:
        """Neither a stranger's, nor that of whoever is merely nearest."""
        return visit.name is not None and self._directory.has(visit.name)

    def labels(self, result: FrameResult) -> list[Label]:
        """For a frame that was recognised afresh, which may never have been played."""
        seen = partial(self.hindsight.visitor_at, self.source.label, result.frame.number)
        return [
            label_of(face, face.person_id or seen(face.box), self._directory, paper=self.settings.paper)
            for face in result.faces
        ]

    def rows(self) -> list[Row]:
        """With everyone under the name that they have now."""
        return [self._row(face) for _, faces in sorted(self._faces.copy().items()) for face in faces]

    def _with_hindsight(self) -> Iterator[Visit]:
        solid = [(self.hindsight.visitor_of(track), at_s) for track, at_s in self._solid_at_s.copy().items()]
        for stretch in self.hindsight.stretches(self._directory.by_id):
            visitor, start, end = stretch.visitor, stretch.start, stretch.end
            assert start is not None
            assert end is not None
            is_solid = any(who == visitor and start <= at_s <= end for who, at_s in solid)
            yield Visit(stretch.file, False, start, end, visitor, stretch.name, solid=is_solid)

    def _frame_by_frame(self) -> Iterator[Visit]:
        for position, faces in sorted(self._faces.copy().items()):
            start, end = map(self.source.time_at, (position, position + 1))
            for face in faces:
                if person := self._directory.by_id(face.named_id or face.best_id):
                    name = person.name if face.named_id else NEAREST.format(person.name)
                    yield Visit(self.source.label, False, start, end, person.id, name)

    def _row(self, face: _Face) -> Row:
        visitor = face.named_id if self.settings.paper else self.hindsight.visitor_of(face.track)
        named = None if isinstance(visitor, Stranger) else self._directory.by_id(visitor)
        best = self._directory.by_id(face.best_id)
        cells = dict(zip(FACE_COLUMNS, face.row, strict=True))
        cells["name"], cells["best"] = named and named.name, best and best.name
        cells["stranger"] = visitor.number if isinstance(visitor, Stranger) else None
        if face.best_id and not best:
            cells["score"] = None
        return list(cells.values())
