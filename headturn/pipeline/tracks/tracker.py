"""Giving each frame's faces to tracks, one to one, by the evidence that they are the same person."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import lap
import numpy as np

from headturn.core.dictionary import Dictionary
from headturn.parallel import ordered_map
from headturn.pipeline.matching import Matcher
from headturn.pipeline.results import FaceResult
from headturn.pipeline.tracks.scheduler import Effort
from headturn.pipeline.tracks.track import PARTING_EVIDENCE, Track
from headturn.pipeline.tracks.tracklets import Tracklet
from headturn.sources.frame import Frame

HIDDEN_FOR_S = 2.0  # someone who passes in front seldom takes longer
REACH_A_SECOND = 3.0  # in face heights: how far a hidden face may have gone


class Tracker:
    """It takes the frames of one source, in order."""

    def __init__(self, matcher: Matcher, dictionary: Dictionary) -> None:
        self._matcher, self._dictionary, self._ids = matcher, dictionary, count(1)
        self._tracks: list[Track] = []

    def live(self) -> frozenset[int]:
        """The tracks that are in view, or may yet come back."""
        return frozenset(track.id for track in self._tracks)

    def step(
        self,
        frame: Frame,
        tracklets: Sequence[Tracklet],
        dictionary: Dictionary,
        effort: Effort,
        *,
        is_cut: bool,
    ) -> list[FaceResult]:
        """The frame's faces, oldest track first."""
        if dictionary is not self._dictionary:
            self._dictionary, self._tracks = dictionary, [t for t in self._tracks if t.reconsider(dictionary)]
        ids = {tracklet.id for tracklet in tracklets}
        earlier = [
            track
            for track in self._tracks
            if track.tracklet.id in ids
            or (not is_cut and frame.time_s - track.tracklet.time_s < HIDDEN_FOR_S)
        ]

        def see(pair: tuple[Tracklet, Track | None]) -> Track:
            tracklet, track = pair
            if track is None or not track.see(frame.rgb, tracklet, dictionary, effort):
                track = Track(self._matcher, tracklet)
                track.see(frame.rgb, tracklet, dictionary, effort)
            return track

        owners = _associate(earlier, tracklets)
        pairs = list(zip(tracklets, owners, strict=True))
        looks = sum(track is None or track.wants_strong_look(tracklet, effort) for tracklet, track in pairs)
        in_view = list(ordered_map(see, pairs, None if looks > 1 else 1))  # the rest is not worth a thread
        for track in in_view:
            track.id = track.id or next(self._ids)
        hidden = [track for track in earlier if track not in owners]
        for track in hidden:
            track.tracklet = replace(track.tracklet, id=0)  # whoever it was following, it has lost them
            track.solidity.lose_sight()
        self._tracks = in_view + hidden
        results = [
            self._result(track, frame, effort) for track in sorted(in_view, key=lambda track: track.id)
        ]
        return self._matcher.one_face_a_name(results)

    def _result(self, track: Track, frame: Frame, effort: Effort) -> FaceResult:
        face = track.tracklet.face
        pose = self._matcher.pose_of(face, frame.rgb, frame.intrinsics)
        result = FaceResult(track.decision, pose, face, track.match, track.pooled, track.id).with_depth_of(
            frame
        )
        if result.flat is not None:
            track.solidity.lose_sight()
            return result
        return replace(result, moved_flat=track.solidity.see(frame.rgb, track.tracklet, effort))


def _associate(tracks: list[Track], tracklets: Sequence[Tracklet]) -> list[Track | None]:
    if not (tracks and tracklets):
        return [None] * len(tracklets)
    followed = {track.tracklet.id: track for track in tracks}
    if all(t.id in followed and (t.steady or t.match is None) for t in tracklets):
        return [followed[t.id] for t in tracklets]  # each track's own test will notice a swap
    gains = np.array([[_log_odds(track, tracklet) for track in tracks] for tracklet in tracklets])
    columns = lap.lapjv(-gains, extend_cost=True, cost_limit=0)[1]
    return [tracks[column] if column >= 0 else None for column in columns]


def _log_odds(track: Track, tracklet: Tracklet) -> float:
    """That it is the track's face. One that was followed there has the benefit of the doubt, and no other."""
    last, is_followed = track.tracklet, track.tracklet.id == tracklet.id
    if is_followed and (tracklet.steady or tracklet.match is None):
        return 1e3
    apart = math.dist(last.face.box.centre, tracklet.face.box.centre) / last.face.size_px
    apart += abs(math.log(tracklet.face.size_px / last.face.size_px))
    if tracklet.match is None or (
        not is_followed and apart > 1 + REACH_A_SECOND * (tracklet.time_s - last.time_s)
    ):
        return -1e3
    return track.evidence(tracklet.match.probe) + (
        PARTING_EVIDENCE / 2 if is_followed else -PARTING_EVIDENCE - apart
    )
