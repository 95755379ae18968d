"""From each frame's described faces to its results: tracks, their names, and whether they are flat."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from headturn.core.arrays import Floats
from headturn.core.decision import Decision
from headturn.core.dictionary import Dictionary, Match
from headturn.core.face import Face
from headturn.pipeline.matching import Matcher
from headturn.pipeline.results import FaceResult
from headturn.pipeline.tracks.evidence import Evidence
from headturn.pipeline.tracks.solidity import Solidity
from headturn.pipeline.tracks.tracker import Observation, Track, Tracker, TrackRules
from headturn.pipeline.tracks.tracklets import Tracklet
from headturn.sources.frame import Frame

SET_FRAMES = 5  # for the classifiers that take several frames


class Description(NamedTuple):
    face: Face
    probe: Floats
    match: Match


@dataclass
class DescribedFrame:
    frame: Frame
    dictionary: Dictionary
    tracklets: list[Tracklet]
    is_cut: bool
    descriptions: dict[int, Description] = field(default_factory=dict)  # by tracklet; a skipped one has none


@dataclass
class _Findings:
    """All that is known of one track."""

    evidence: Evidence
    solidity: Solidity = field(default_factory=Solidity)
    verdict: tuple[Decision, Match] | None = None


class Judge:
    """It takes the frames of one source, in order."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self.tracker = Tracker(
            TrackRules(matcher.calibration.same_look, matcher.descriptor.pooled_spread_deg)
        )
        self._latest: dict[int, Description] = {}  # by tracklet
        self._findings: dict[int, _Findings] = {}  # by track

    def faces_in(self, described: DescribedFrame) -> list[FaceResult]:
        fresh, tracklets = described.descriptions, described.tracklets
        self._latest = {t.id: fresh.get(t.id) or self._latest[t.id] for t in tracklets}
        observations = [self._observation(tracklet, is_fresh=tracklet.id in fresh) for tracklet in tracklets]
        tracks = self.tracker.step(observations, described.frame.time_s, is_cut=described.is_cut)
        for ended in self._findings.keys() - self.tracker.live():
            del self._findings[ended]
        for hidden in self._findings.keys() - {track.id for track in tracks}:
            self._findings[hidden].solidity.lose_sight()
        results = [self._result(track, described.frame, described.dictionary) for track in tracks]
        return self._matcher.one_face_a_name(results)

    def _observation(self, tracklet: Tracklet, *, is_fresh: bool) -> Observation:
        face, probe, _ = self._latest[tracklet.id]
        if not is_fresh:
            face = tracklet.face.noting(quality=face.quality, confidence=face.confidence)
        return Observation(face, probe, tracklet.id, tracklet.steady, is_fresh)

    def _result(self, track: Track, frame: Frame, dictionary: Dictionary) -> FaceResult:
        if track.id not in self._findings:
            self._findings[track.id] = _Findings(Evidence(self._matcher, dictionary))
        findings, face = self._findings[track.id], track.latest.face
        if track.latest.is_fresh or findings.verdict is None:
            findings.verdict = self._verdict(track, findings.evidence, dictionary)
        decision, match = findings.verdict
        pose = self._matcher.pose_of(face, frame.rgb, frame.intrinsics)
        result = FaceResult(decision, pose, face, match, track.pool.probe, track.id).with_depth_of(frame)
        if result.flat is not None:
            findings.solidity.lose_sight()
            return result
        return replace(result, moved_flat=findings.solidity.see(frame.rgb, track.latest, frame.time_s))

    def _verdict(self, track: Track, evidence: Evidence, dictionary: Dictionary) -> tuple[Decision, Match]:
        matcher, match = self._matcher, self._latest[track.latest.tracklet].match
        if matcher.settings.paper:
            match = matcher.ranked(match, track.latest.probe[None])
            return matcher.decide(match, track.latest.face), match
        match = matcher.ranked(match, track.pool.probes[-SET_FRAMES:])
        return evidence.decide(track, match, dictionary), match
