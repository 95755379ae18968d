"""A run of frames: follow faces in order, describe them on all cores, then track and name them in order."""

import math
import time
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import NamedTuple

from headturn.core.arrays import Floats
from headturn.core.decision import Decision
from headturn.core.depth import measure_depth
from headturn.core.dictionary import Dictionary, Match
from headturn.core.face import Face
from headturn.parallel import core_count, ordered_map, read_ahead
from headturn.pipeline.faces.finder import FaceFinder
from headturn.pipeline.matching import Matcher
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.pipeline.template_index import TemplateIndex
from headturn.pipeline.tracks.evidence import Evidence
from headturn.pipeline.tracks.following import Follower
from headturn.pipeline.tracks.skipping import Skipper
from headturn.pipeline.tracks.solidity import Solidity
from headturn.pipeline.tracks.tracker import Observation, Track, Tracker, TrackRules
from headturn.pipeline.tracks.tracklets import Tracklet
from headturn.sources.frame import Frame

LIVE_DESCRIBING_BUDGET_S = 0.012  # of a 30 FPS frame; following and drawing need the rest
COST_SMOOTHING = 0.1
# Searches and descriptions come in bursts, which the queues between stages even out.
SHORTEST_QUEUE, LONGEST_QUEUE, QUEUE_BYTES = 3, 12, 24 * 2**20
SET_FRAMES = 5  # for the classifiers that take several frames


class _Described(NamedTuple):
    face: Face
    probe: Floats
    match: Match


@dataclass
class _Work:
    """One frame on its way through the stages."""

    frame: Frame
    dictionary: Dictionary
    tracklets: list[Tracklet]
    due: list[Tracklet]  # those to describe
    is_cut: bool
    seconds: dict[str, float]
    described: dict[int, _Described] = field(default_factory=dict)  # by tracklet


class VideoRun:
    def __init__(self, finder: FaceFinder, matcher: Matcher, index: TemplateIndex, *, fast: bool) -> None:
        self._finder, self._matcher, self._index, self._fast = finder, matcher, index, fast
        self._follower: Follower | None = None
        self._tracklet_ids, self._face_count = count(1), 0
        self._skipper, self._skipped_against = Skipper(), index.dictionary
        self._tracker = Tracker(
            TrackRules(matcher.calibration.same_look, matcher.descriptor.pooled_spread_deg)
        )
        self._described: dict[int, _Described] = {}  # by tracklet
        self._evidence: dict[int, Evidence] = {}  # by track
        self._solidity: dict[int, Solidity] = {}
        self._verdicts: dict[int, tuple[Decision, Match]] = {}

    def flat_out(self, frames: Iterable[Frame]) -> Generator[FrameResult, None, None]:
        """Several frames at a time. The results are those of a run on one thread."""
        frames = iter(frames)
        if (first := next(frames, None)) is None:
            return
        depth = min(max(QUEUE_BYTES // first.rgb.nbytes, SHORTEST_QUEUE), LONGEST_QUEUE)
        with closing(read_ahead(chain([first], frames), depth)) as decoded:
            followed = (self._follow(frame, math.inf) for frame in decoded)
            with closing(ordered_map(self._describe, followed, depth=depth)) as described:
                yield from map(self._judge, described)

    def live(self, frames: Iterable[Frame]) -> Generator[FrameResult, None, None]:
        """One frame at a time, for the least lag. In a crowd, settled faces are described less often."""
        face_s = 0.0
        for frame in frames:
            affordable = max(1.0, LIVE_DESCRIBING_BUDGET_S * core_count() / face_s) if face_s else math.inf
            work = self._describe(self._follow(frame, affordable))
            if work.due:
                spent_s = (work.seconds["describe"] + work.seconds["classify"]) / len(work.due)
                face_s += COST_SMOOTHING * (spent_s - face_s)
            yield self._judge(work)

    def _follow(self, frame: Frame, affordable_faces: float) -> _Work:
        dictionary = self._index.poll()
        if dictionary is not self._skipped_against:
            self._skipped_against, self._skipper = dictionary, Skipper()
        if self._follower is None or self._follower.shape != frame.rgb.shape:
            self._follower = Follower(self._finder, frame.rgb, self._tracklet_ids, fast=self._fast)
        may_skip = self._fast or self._face_count > affordable_faces
        tracklets, is_cut, seconds = self._follower.step(frame.rgb, frame.time_s, may_rest=may_skip)
        self._face_count = len(tracklets)
        due = self._skipper.due(tracklets, frame.time_s, may_skip=may_skip)
        return _Work(frame, dictionary, tracklets, due, is_cut, seconds | {"describe": 0.0, "classify": 0.0})

    def _describe(self, work: _Work) -> _Work:
        def describe(tracklet: Tracklet) -> tuple[float, float]:
            started_s, rgb, face = time.perf_counter(), work.frame.rgb, tracklet.face
            if not tracklet.carried:
                # A track pools its probes, so mirroring every other one gains what describing both would.
                face = self._finder.assess(rgb, face, mirrored=work.frame.number % 2 == 1)
            probe = self._matcher.descriptor.probe(rgb, face)
            described_s = time.perf_counter()
            work.described[tracklet.id] = _Described(
                face, probe, self._matcher.match(work.dictionary, probe, face)
            )
            return described_s - started_s, time.perf_counter() - described_s

        for describe_s, classify_s in ordered_map(describe, work.due):
            work.seconds["describe"] += describe_s
            work.seconds["classify"] += classify_s
        return work

    def _judge(self, work: _Work) -> FrameResult:
        started_s, frame = time.perf_counter(), work.frame
        self._described = {t.id: work.described.get(t.id) or self._described[t.id] for t in work.tracklets}
        observations = [self._observation(t, is_fresh=t.id in work.described) for t in work.tracklets]
        tracks = self._tracker.step(observations, frame.time_s, is_cut=work.is_cut)
        live = self._tracker.live()
        for ended in self._verdicts.keys() - live:
            del self._evidence[ended], self._verdicts[ended], self._solidity[ended]
        for hidden in self._solidity.keys() - {track.id for track in tracks}:
            self._solidity[hidden].lose_sight()
        faces = []
        for track in tracks:
            if track.latest.is_fresh or track.id not in self._verdicts:
                self._verdicts[track.id] = self._weigh(track, work.dictionary)
            (decision, match), face = self._verdicts[track.id], track.latest.face
            pose = self._matcher.pose_of(face, frame.rgb, frame.intrinsics)
            result = _with_depth(FaceResult(decision, pose, face, match, track.pool.probe, track.id), frame)
            solidity = self._solidity.setdefault(track.id, Solidity())
            if result.flat is None:
                result = replace(result, moved_flat=solidity.see(frame.rgb, track.latest, frame.time_s))
            else:
                solidity.lose_sight()
            faces.append(result)
        faces = self._matcher.one_face_a_name(faces)
        finished_s = time.perf_counter()
        seconds = work.seconds | {"decide": finished_s - started_s}
        return FrameResult(frame, faces, finished_s - frame.arrived_s, seconds, live)

    def _observation(self, tracklet: Tracklet, *, is_fresh: bool) -> Observation:
        face, probe, _ = self._described[tracklet.id]
        if not is_fresh:
            face = replace(face, landmarks=tracklet.face.landmarks, pose=tracklet.face.pose)
        return Observation(face, probe, tracklet.id, tracklet.steady, is_fresh)

    def _weigh(self, track: Track, dictionary: Dictionary) -> tuple[Decision, Match]:
        matcher, match = self._matcher, self._described[track.latest.tracklet].match
        evidence = self._evidence.setdefault(track.id, Evidence(matcher, dictionary))
        if matcher.settings.paper:
            match = matcher.ranked(match, track.latest.probe[None])
            return matcher.decide(match, track.latest.face), match
        match = matcher.ranked(match, track.pool.probes[-SET_FRAMES:])
        return evidence.decide(track, match, dictionary), match


def frame_by_frame(
    finder: FaceFinder, matcher: Matcher, index: TemplateIndex, frames: Iterable[Frame], *, live: bool
) -> Generator[FrameResult, None, None]:
    """No tracking: each frame is treated as a photo, and each face in it as a new track."""

    def recognise(frame: Frame) -> tuple[Frame, list[FaceResult]]:
        return frame, matcher.recognise(index.poll(), frame.rgb, finder.find(frame.rgb), frame.intrinsics)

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
