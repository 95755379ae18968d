"""Choosing which tracks need describing again, when describing every face of every frame is too slow."""

import math
from typing import NamedTuple

from headturn.pipeline.tracks.evidence import AGREEING_FRAMES
from headturn.pipeline.tracks.tracker import Track

TURN_DEG = 15
LONGEST_GAP_S = 0.4
DRIFT_CORRELATION = 0.75


class _Described(NamedTuple):
    track: Track
    time_s: float
    steady_frames: int


class Skipper:
    def __init__(self) -> None:
        self._last: dict[int, _Described] = {}

    def due(self, tracks: list[Track], time_s: float, *, may_skip: bool) -> list[Track]:
        """Those that are new, have turned, look different or have waited long; without `may_skip`, all."""
        before, self._last = self._last, {}
        due = []
        for track in tracks:
            last = before.get(track.id) if track.steady else None
            if last is None or not may_skip or _is_stale(last, track, time_s):
                last = _Described(track, time_s, last.steady_frames + 1 if last else 1)
                due.append(track)
            self._last[track.id] = last
        return due


def _is_stale(last: _Described, track: Track, time_s: float) -> bool:
    return (
        last.steady_frames < AGREEING_FRAMES
        or time_s - last.time_s > LONGEST_GAP_S
        or math.dist(last.track.face.pose[:2], track.face.pose[:2]) > TURN_DEG
        or float(track.patch @ last.track.patch) < DRIFT_CORRELATION
    )
