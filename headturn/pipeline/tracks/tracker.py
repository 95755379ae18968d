"""Tracks: one person each, from first sight to last.

Faces are matched to tracks one to one, by position and appearance, as in BoT-SORT. As in ByteTrack, a
doubtful face may continue a track but never starts one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import count
from typing import NamedTuple

import lap
import numpy as np

from headturn.core.arrays import Floats
from headturn.core.face import Face
from headturn.pipeline.faces.quality import LIKELY_FACE, READABLE_QUALITY, SURE_FACE
from headturn.pipeline.tracks.motion import Motion
from headturn.pipeline.tracks.pooling import Pool

_FORBIDDEN = 1e3


@dataclass(frozen=True)
class TrackRules:
    """The shares and times were set by reasoning, and checked on the footage in docs/accuracy.md."""

    same_look: float  # two probes this alike show one person; from scripts/calibrate.py
    pooled_spread_deg: float  # the descriptor's
    # The share of `same_look` that a readable face needs to join a track. The less its picture has changed,
    # the less its descriptor has to prove.
    steady_share: float = 0.45
    followed_share: float = 0.75
    refound_share: float = 0.8
    doubtful_share: float = 0.2  # what tells a face that is hard to see from the wall that it has left
    readable_quality: float = READABLE_QUALITY  # a followed face below it needs less in proportion
    sure_confidence: float = SURE_FACE  # such a face is shown at once...
    confirming_frames: int = 3  # ...and a likely one after this many frames on end
    doubtful_for_s: float = 1.5  # a hand or a glance upward seldom lasts longer
    hidden_for_s: float = 2.0  # nor does someone passing in front
    blink_s: float = 0.3  # after a longer gap, where a face is says little about whose it is
    reach: float = 1.0  # in face heights from where a track should be...
    reach_a_second: float = 2.0  # ...growing while it is hidden
    noise: float = 0.1  # the deviation of unrelated probes' likeness
    # Both in likeness. They only choose among faces that would all do: the followed one, then the nearest.
    break_cost: float = 0.3
    distance_cost: float = 0.25  # for each face height


class TrackState(Enum):
    TENTATIVE = auto()
    CONFIRMED = auto()
    HIDDEN = auto()
    ENDED = auto()


class Observation(NamedTuple):
    """A face in the newest frame."""

    face: Face
    probe: Floats
    tracklet: int
    steady: bool  # its picture is nearly that of its tracklet in the frame before
    is_fresh: bool = True  # False if the probe is an earlier frame's


@dataclass(eq=False)
class Track:
    motion: Motion
    pool: Pool
    latest: Observation = field(repr=False)
    seen_s: float
    likely_s: float  # when it was last plainly a face
    state: TrackState = TrackState.TENTATIVE
    id: int = 0  # given when it is confirmed, so that the numbers which users see have no gaps
    likely_frames: int = 0
    best_quality: float = 0
    unbroken: bool = False  # the latest face carries on from the frame before, beyond doubt

    def is_followed_to(self, seen: Observation) -> bool:
        return seen.tracklet == self.latest.tracklet and self.state is not TrackState.HIDDEN


class Tracker:
    def __init__(self, rules: TrackRules) -> None:
        self._rules = rules
        self._ids = count(1)
        self._tracks: list[Track] = []

    def live(self) -> frozenset[int]:
        """The tracks that are in view, or may yet come back."""
        return frozenset(track.id for track in self._tracks if track.id)

    def step(
        self, observations: Sequence[Observation], time_s: float, *, is_cut: bool = False
    ) -> list[Track]:
        """The confirmed tracks that are in this frame, oldest first."""
        rules = self._rules
        if is_cut:
            carrying_on = {seen.tracklet for seen in observations if seen.steady}
            self._tracks = [track for track in self._tracks if track.latest.tracklet in carrying_on]
        owners = self._associate(observations, time_s)
        for track in self._tracks:
            if track not in owners:
                may_return = track.id and 0 <= time_s - track.seen_s < rules.hidden_for_s
                track.state = TrackState.HIDDEN if may_return else TrackState.ENDED
        for seen, owner in zip(observations, owners, strict=True):
            if owner is None and seen.face.confidence >= LIKELY_FACE:
                owner = Track(Motion(seen.face, time_s), Pool(rules.pooled_spread_deg), seen, time_s, time_s)
                self._tracks.append(owner)
            if owner:
                self._update(owner, seen, time_s)
        self._tracks = [track for track in self._tracks if track.state is not TrackState.ENDED]
        return sorted(
            (t for t in self._tracks if t.state is TrackState.CONFIRMED), key=lambda track: track.id
        )

    def _associate(self, observations: Sequence[Observation], time_s: float) -> list[Track | None]:
        if not (observations and self._tracks):
            return [None] * len(observations)
        costs = np.array(
            [[self._cost(track, seen, time_s) for track in self._tracks] for seen in observations]
        )
        columns = lap.lapjv(costs, extend_cost=True, cost_limit=_FORBIDDEN / 2)[1]
        return [self._tracks[column] if column >= 0 else None for column in columns]

    def _cost(self, track: Track, seen: Observation, time_s: float) -> float:
        rules, likeness = self._rules, float(track.pool.probe @ seen.probe)
        if seen.face.confidence < LIKELY_FACE and not self._is_given_the_benefit(
            track, seen, likeness, time_s
        ):
            return _FORBIDDEN
        if not self._looks_alike(track, seen, likeness, time_s):
            return _FORBIDDEN
        if track.is_followed_to(seen):
            return 1 - likeness
        distance = track.motion.distance(seen.face, time_s)
        if distance > rules.reach + rules.reach_a_second * (time_s - track.seen_s):
            return _FORBIDDEN
        return 1 - likeness + rules.break_cost + rules.distance_cost * distance

    def _is_given_the_benefit(self, track: Track, seen: Observation, likeness: float, time_s: float) -> bool:
        """Of the doubt. What has never been readable may never have been a face, and gets less of it."""
        rules = self._rules
        trust = min(track.best_quality / rules.readable_quality, 1)
        is_recent = track.id > 0 and time_s - track.likely_s < trust * rules.doubtful_for_s
        return is_recent and track.is_followed_to(seen) and likeness >= rules.doubtful_share * rules.same_look

    def _looks_alike(self, track: Track, seen: Observation, likeness: float, time_s: float) -> bool:
        rules = self._rules
        readable = min(min(seen.face.quality, track.pool.quality) / rules.readable_quality, 1)
        if not track.is_followed_to(seen):
            if self._was_away(track, time_s):  # an unreadable face could be anyone, so that excuses nothing
                readable = min(track.pool.quality / rules.readable_quality, 1)
            return likeness >= (1 + readable) / 2 * rules.refound_share * rules.same_look
        # The newest probe knows the pose best, but only the pool notices a slow slide to another face.
        best = max(likeness, float(track.latest.probe @ seen.probe))
        share = rules.steady_share if seen.steady else rules.followed_share
        return (
            best >= readable * share * rules.same_look - (1 - readable) * rules.noise
            and likeness >= readable * rules.steady_share * rules.same_look - rules.noise
        )

    def _was_away(self, track: Track, time_s: float) -> bool:
        return track.state is TrackState.HIDDEN and time_s - track.seen_s > self._rules.blink_s

    def _update(self, track: Track, seen: Observation, time_s: float) -> None:
        rules, face = self._rules, seen.face
        is_alike = float(track.latest.probe @ seen.probe) >= rules.same_look
        track.unbroken = (track.is_followed_to(seen) and seen.steady) or is_alike
        if self._was_away(track, time_s) and float(track.pool.probe @ seen.probe) < rules.same_look:
            track.pool = Pool(rules.pooled_spread_deg)  # it may be someone else, who must earn their own name
        track.latest, track.seen_s = seen, time_s
        track.motion.correct(face, time_s)
        if face.confidence >= LIKELY_FACE:
            track.likely_s, track.likely_frames = time_s, track.likely_frames + 1
            track.best_quality = max(track.best_quality, face.quality)
            if seen.is_fresh or not track.pool:
                track.pool.add(seen.probe, face)
        if (
            track.id
            or face.confidence >= rules.sure_confidence
            or track.likely_frames >= rules.confirming_frames
        ):
            track.state, track.id = TrackState.CONFIRMED, track.id or next(self._ids)
