"""Recognising a run of frames: track in order, describe on all cores, then weigh the evidence in order."""

import math
import time
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, count

from headturn.core.arrays import Floats
from headturn.core.decision import Decision
from headturn.core.depth import measure_depth
from headturn.core.dictionary import Dictionary, Match
from headturn.parallel import core_count, ordered_map, read_ahead
from headturn.pipeline.faces.finder import FaceFinder
from headturn.pipeline.matching import Matcher, pose_of
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.pipeline.template_index import TemplateIndex
from headturn.pipeline.tracks.evidence import Evidence
from headturn.pipeline.tracks.scheduler import DetectionScheduler, Spotted
from headturn.pipeline.tracks.skipping import Skipper
from headturn.pipeline.tracks.tracker import Track, Tracker
from headturn.sources.frame import Frame

LIVE_DESCRIBING_BUDGET_S = 0.012  # of a 30 FPS frame; tracking and drawing need the rest
# Detection and description come in bursts, which the queues between stages even out.
SHORTEST_QUEUE, LONGEST_QUEUE, QUEUE_BYTES = 3, 12, 24 * 2**20


@dataclass
class _Work:
    """One frame on its way through the stages."""

    frame: Frame
    dictionary: Dictionary
    tracks: list[Track]
    due: list[Track]  # those to describe
    alive: set[int]
    seconds: dict[str, float]
    described: dict[int, tuple[Floats, Match]] = field(default_factory=dict)


class VideoRun:
    def __init__(self, finder: FaceFinder, matcher: Matcher, index: TemplateIndex, *, fast: bool) -> None:
        self._matcher, self._index, self._fast = matcher, index, fast
        self._scheduler, self._tracker, self._skipper = (
            DetectionScheduler(finder, fast=fast),
            Tracker(finder),
            Skipper(),
        )
        self._tracked_against = self._judged_against = index.dictionary
        self._face_count = 0
        self._evidence: dict[int, Evidence] = {}
        self._verdicts: dict[int, tuple[Decision, Match]] = {}

    def flat_out(self, frames: Iterable[Frame]) -> Generator[FrameResult, None, None]:
        """Several frames at a time. The results are those of a run on one thread."""
        frames = iter(frames)
        if (first := next(frames, None)) is None:
            return
        depth = min(max(QUEUE_BYTES // first.rgb.nbytes, SHORTEST_QUEUE), LONGEST_QUEUE)
        with closing(read_ahead(map(self._spot, chain([first], frames)), depth)) as spotted:
            tracked = (self._track(*sighting, math.inf) for sighting in spotted)
            with closing(ordered_map(partial(self._describe, threads=1), tracked, depth=depth)) as described:
                yield from map(self._judge, described)

    def live(self, frames: Iterable[Frame]) -> Generator[FrameResult, None, None]:
        """One frame at a time, for the least lag. In a crowd, settled tracks are described less often."""
        face_s = 0.0
        for frame in frames:
            affordable = max(1.0, LIVE_DESCRIBING_BUDGET_S * core_count() / face_s) if face_s else math.inf
            work = self._track(*self._spot(frame), affordable)
            self._describe(work, threads=None if len(work.due) > 1 else 1)
            if work.due:
                face_s += 0.1 * (
                    (work.seconds["describe"] + work.seconds["classify"]) / len(work.due) - face_s
                )
            yield self._judge(work)

    def _spot(self, frame: Frame) -> tuple[Frame, Spotted, float]:
        started_s = time.perf_counter()
        return frame, self._scheduler.spot(frame), time.perf_counter() - started_s

    def _track(self, frame: Frame, spotted: Spotted, detect_s: float, affordable_faces: float) -> _Work:
        dictionary = self._index.poll()
        started_s = time.perf_counter()
        if dictionary is not self._tracked_against:
            self._tracked_against, self._skipper = dictionary, Skipper()
        may_skip = self._fast or self._face_count > affordable_faces
        tracks = self._tracker.step(frame.rgb, frame.time_s, spotted, may_rest=may_skip)
        self._face_count = len(tracks)
        due = self._skipper.due(tracks, frame.time_s, may_skip=may_skip)
        seconds = {
            "detect": detect_s,
            "track": time.perf_counter() - started_s,
            "describe": 0.0,
            "classify": 0.0,
        }
        return _Work(frame, dictionary, tracks, due, self._tracker.alive(), seconds)

    def _describe(self, work: _Work, threads: int | None) -> _Work:
        def describe(track: Track) -> tuple[float, float]:
            started_s = time.perf_counter()
            probe = self._matcher.descriptor.probe(work.frame.rgb, track.face, video=True)
            described_s = time.perf_counter()
            work.described[track.id] = probe, self._matcher.match(work.dictionary, probe, track.face)
            return described_s - started_s, time.perf_counter() - described_s

        for describe_s, classify_s in ordered_map(describe, work.due, threads):
            work.seconds["describe"] += describe_s
            work.seconds["classify"] += classify_s
        return work

    def _judge(self, work: _Work) -> FrameResult:
        started_s = time.perf_counter()
        if work.dictionary is not self._judged_against:
            self._judged_against = work.dictionary
            self._evidence.clear()  # an id may now be someone else's, so every name is earned again
        for gone in self._evidence.keys() - work.alive:
            del self._evidence[gone], self._verdicts[gone]
        for track in work.due:
            self._verdicts[track.id] = self._weigh(track, *work.described[track.id], work.frame.time_s)
        frame, faces = work.frame, []
        for track in work.tracks:
            decision, match = self._verdicts[track.id]
            pose = pose_of(track.face, frame.rgb, frame.intrinsics)
            faces.append(_with_depth(FaceResult(decision, pose, track.face, match, track.id), frame))
        finished_s = time.perf_counter()
        seconds = work.seconds | {"decide": finished_s - started_s}
        return FrameResult(frame, faces, finished_s - frame.arrived_s, seconds)

    def _weigh(self, track: Track, probe: Floats, match: Match, time_s: float) -> tuple[Decision, Match]:
        matcher = self._matcher
        if track.id not in self._evidence:
            self._evidence[track.id] = Evidence(matcher.calibration, matcher.false_name_rate)
        evidence = self._evidence[track.id]
        if matcher.settings.paper:
            match = matcher.ranked(match, probe[None])
            return matcher.decide(match, track.face), match
        match = matcher.ranked(match, evidence.follow(probe, track.steady))
        return evidence.decide(match, track.face, time_s), match


def frame_by_frame(
    finder: FaceFinder, matcher: Matcher, index: TemplateIndex, frames: Iterable[Frame], *, live: bool
) -> Generator[FrameResult, None, None]:
    """No tracking: each frame is treated as a photo, and each face in it as a new track."""

    def recognise(frame: Frame) -> tuple[Frame, list[FaceResult]]:
        dictionary = index.poll()
        faces = [
            matcher.recognise(dictionary, frame.rgb, face, frame.intrinsics)
            for face in finder.find(frame.rgb)
        ]
        return frame, faces

    tracks = count(1)
    with closing(ordered_map(recognise, frames, 1 if live else None)) as recognised:
        for frame, faces in recognised:
            faces = [_with_depth(replace(face, track=next(tracks)), frame) for face in faces]
            yield FrameResult(frame, faces, time.perf_counter() - frame.arrived_s, {})


def _with_depth(result: FaceResult, frame: Frame) -> FaceResult:
    return (
        replace(result, depth=measure_depth(frame.depth, result.face.landmarks[:, :2]))
        if frame.depth
        else result
    )
