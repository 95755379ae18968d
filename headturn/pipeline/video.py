"""A run of frames: follow faces in order, describe them on all cores, then track and name them in order."""

import math
import time
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, count

from headturn.parallel import core_count, ordered_map, relay
from headturn.pipeline.faces.finder import FaceFinder, overlaps_any
from headturn.pipeline.matching import Matcher
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.pipeline.template_index import TemplateIndex
from headturn.pipeline.tracks.effort import FAST_EFFORT, FULL_EFFORT, USUAL_EFFORT
from headturn.pipeline.tracks.following import Follower
from headturn.pipeline.tracks.judging import DescribedFrame, Description, Judge
from headturn.pipeline.tracks.skipping import Skipper
from headturn.pipeline.tracks.tracklets import Tracklet
from headturn.sources.frame import Frame

# Of a 30 FPS frame; deciding and drawing need the rest.
LIVE_FOLLOWING_BUDGET_S, LIVE_DESCRIBING_BUDGET_S = 0.014, 0.012
COST_SMOOTHING = 0.1
# Searches and descriptions come in bursts, which a queue of frames evens out.
SHORTEST_QUEUE, LONGEST_QUEUE, QUEUE_BYTES = 3, 12, 24 * 2**20


@dataclass(kw_only=True)
class _Work(DescribedFrame):
    """One frame on its way through the stages."""

    due: list[Tracklet]  # those to describe
    seconds: dict[str, float]


class VideoRun:
    def __init__(
        self, finder: FaceFinder, matcher: Matcher, index: TemplateIndex, *, fast: bool, thorough: bool
    ) -> None:
        self._thorough = thorough
        self._finder, self._matcher, self._index, self._fast = finder, matcher, index, fast
        self._follower: Follower | None = None
        self._tracklet_ids, self._face_count = count(1), 0
        self._skipper, self._skipped_against = Skipper(), index.dictionary
        self._judge = Judge(matcher)

    def flat_out(self, frames: Iterable[Frame]) -> Generator[FrameResult]:
        """Several frames at a time. The results are those of a run on one thread."""
        frames = iter(frames)
        if (first := next(frames, None)) is None:
            return
        depth = min(max(QUEUE_BYTES // first.rgb.nbytes, SHORTEST_QUEUE), LONGEST_QUEUE)
        with closing(relay(self._follow, self._describe, chain([first], frames), depth)) as described:
            yield from map(self._finish, described)

    def live(self, frames: Iterable[Frame]) -> Generator[FrameResult]:
        """One frame at a time, for the least lag. When time is short, settled faces are described less."""
        face_s = 0.0
        for frame in frames:
            affordable = max(1.0, LIVE_DESCRIBING_BUDGET_S * core_count() / face_s) if face_s else math.inf
            work = self._describe(self._follow(frame, affordable))
            if work.due:
                spent_s = (work.seconds["describe"] + work.seconds["classify"]) / len(work.due)
                face_s += COST_SMOOTHING * (spent_s - face_s)
            yield self._finish(work)

    def _follow(self, frame: Frame, affordable_faces: float = math.inf) -> _Work:
        dictionary = self._index.poll()
        if dictionary is not self._skipped_against:
            self._skipped_against, self._skipper = dictionary, Skipper()
        if self._follower is None or self._follower.shape != frame.rgb.shape:
            effort = FULL_EFFORT if self._thorough else FAST_EFFORT if self._fast else USUAL_EFFORT
            self._follower = Follower(self._finder, frame.rgb, self._tracklet_ids, effort)
        may_skip = self._fast or self._face_count > affordable_faces
        tracklets, is_cut, seconds = self._follower.step(frame.rgb, frame.time_s, is_pressed=may_skip)
        self._face_count = len(tracklets)
        is_late = affordable_faces < math.inf and sum(seconds.values()) > LIVE_FOLLOWING_BUDGET_S
        due = self._skipper.due(tracklets, frame.time_s, may_skip=may_skip or is_late)
        return _Work(
            frame, dictionary, tracklets, is_cut, due=due, seconds=seconds | {"describe": 0, "classify": 0}
        )

    def _describe(self, work: _Work) -> _Work:
        def describe(tracklet: Tracklet) -> tuple[float, float]:
            started_s, rgb, face = time.perf_counter(), work.frame.rgb, tracklet.face
            if not tracklet.carried:
                # A track pools its probes, so mirroring every other one gains what describing both would.
                face = self._finder.assess(rgb, face, mirrored=work.frame.number % 2 == 1)
            probe = self._matcher.descriptor.probe(rgb, face)
            described_s = time.perf_counter()
            work.descriptions[tracklet.id] = Description(
                face, probe, self._matcher.match(work.dictionary, probe, face)
            )
            return described_s - started_s, time.perf_counter() - described_s

        for describe_s, classify_s in ordered_map(describe, work.due):
            work.seconds["describe"] += describe_s
            work.seconds["classify"] += classify_s
        return work

    def _finish(self, work: _Work) -> FrameResult:
        started_s = time.perf_counter()
        faces = self._judge.faces_in(work)
        finished_s = time.perf_counter()
        seconds = work.seconds | {"decide": finished_s - started_s}
        return FrameResult(
            work.frame,
            faces,
            finished_s - work.frame.arrived_s,
            seconds,
            self._judge.tracker.live(),
            [t.face for t in work.tracklets if not overlaps_any(t.face.box, [f.face for f in faces], 0.99)],
        )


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
