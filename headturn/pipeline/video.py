"""A run of frames: follow faces in order, describe them on all cores, then track and name them in order."""

import math
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, count

from headturn.core.dictionary import Dictionary
from headturn.core.face import Face
from headturn.parallel import ordered_map, relay
from headturn.pipeline.faces.finder import FaceFinder
from headturn.pipeline.matching import Matcher
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.pipeline.template_index import TemplateIndex
from headturn.pipeline.tracks.following import Follower
from headturn.pipeline.tracks.scheduler import BUSY_FOR_S, PRESSED, Effort
from headturn.pipeline.tracks.tracker import Tracker
from headturn.pipeline.tracks.tracklets import Tracklet
from headturn.sources.frame import Frame

# Searches and descriptions come in bursts, which a queue of frames evens out.
SHORTEST_QUEUE, LONGEST_QUEUE, QUEUE_BYTES = 3, 12, 24 * 2**20
_STAGES = "detect", "track", "describe", "classify", "decide"


@dataclass
class _Work:
    """One frame on its way through the stages."""

    frame: Frame
    dictionary: Dictionary
    is_cut: bool = False
    tracklets: list[Tracklet] = field(default_factory=list)
    doubtful: list[Face] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=lambda: dict.fromkeys(_STAGES, 0.0))

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        started_s = time.perf_counter()
        yield
        self.seconds[stage] += time.perf_counter() - started_s


class VideoRun:
    def __init__(self, finder: FaceFinder, matcher: Matcher, index: TemplateIndex, effort: Effort) -> None:
        self._finder, self._matcher, self._index, self._effort = finder, matcher, index, effort
        self._follower: Follower | None = None
        self._tracklet_ids, self._tracker = count(1), Tracker(matcher, index.dictionary)

    def flat_out(self, frames: Iterable[Frame]) -> Generator[FrameResult]:
        """Several frames at a time. The results are those of a run on one thread."""
        frames = iter(frames)
        if (first := next(frames, None)) is None:
            return
        depth = min(max(QUEUE_BYTES // first.rgb.nbytes, SHORTEST_QUEUE), LONGEST_QUEUE)
        with closing(relay(self._follow, self._describe, chain([first], frames), depth)) as described:
            yield from map(self._finish, described)

    def live(self, frames: Iterable[Frame]) -> Generator[FrameResult]:
        """One frame at a time, for the least lag. A source that drops frames gets less effort for a while."""
        wanted, last_number, pressed_until_s = self._effort, math.inf, -math.inf
        for frame in frames:
            if frame.number > last_number + 1:
                pressed_until_s = frame.time_s + BUSY_FOR_S
            self._effort = PRESSED if frame.time_s < pressed_until_s else wanted
            last_number = frame.number
            yield self._finish(self._describe(self._follow(frame)))

    def _follow(self, frame: Frame) -> _Work:
        work = _Work(frame, self._index.poll())
        if self._follower is None or self._follower.shape != frame.rgb.shape:
            self._follower = Follower(self._finder, frame.rgb, self._tracklet_ids, self._effort)
        follower = self._follower
        follower.scheduler.effort = self._effort
        with work.timing("track"):
            work.is_cut = follower.follow(frame.rgb, frame.time_s)
        with work.timing("detect"):
            follower.search(frame.rgb, frame.time_s)
        work.tracklets = [tracklet for tracklet in follower.tracklets if tracklet.is_confirmed]
        work.doubtful = [t.face for t in follower.tracklets if not t.is_confirmed] + [
            t.face for t in follower.refused
        ]
        return work

    def _describe(self, work: _Work) -> _Work:
        matcher = self._matcher

        def describe(tracklet: Tracklet) -> Tracklet:
            with work.timing("describe"):
                face, probe = matcher.look(work.frame.rgb, tracklet.face, matcher.descriptor.cheapest)
            with work.timing("classify"):
                return replace(tracklet, face=face, match=matcher.match(work.dictionary, probe, face))

        described = {t.id: t for t in ordered_map(describe, [t for t in work.tracklets if t.is_due])}
        work.tracklets = [described.get(tracklet.id, tracklet) for tracklet in work.tracklets]
        return work

    def _finish(self, work: _Work) -> FrameResult:
        frame, tracker = work.frame, self._tracker
        with work.timing("decide"):
            faces = tracker.step(frame, work.tracklets, work.dictionary, self._effort, is_cut=work.is_cut)
        latency_s = time.perf_counter() - frame.arrived_s
        return FrameResult(frame, faces, latency_s, work.seconds, tracker.live(), work.doubtful, work.is_cut)


def frame_by_frame(
    finder: FaceFinder, matcher: Matcher, index: TemplateIndex, frames: Iterable[Frame], *, live: bool
) -> Generator[FrameResult]:
    """No tracking: each frame is treated as a photo, and each face in it as a new track."""

    def recognise(frame: Frame) -> tuple[Frame, list[FaceResult]]:
        return frame, matcher.recognise(index.poll(), frame.rgb, finder.find(frame.rgb), frame.intrinsics)

    tracks = count(1)
    with closing(ordered_map(recognise, frames, 1 if live else None)) as recognised:
        for frame, faces in recognised:
            faces = [replace(face, track=next(tracks)).with_depth_of(frame) for face in faces]
            yield FrameResult(frame, faces, time.perf_counter() - frame.arrived_s, {})
