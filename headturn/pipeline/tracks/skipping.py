"""Choosing which faces need describing again, when describing every face of every frame is too slow."""

import math
from typing import NamedTuple

from headturn.pipeline.tracks.evidence import POOLED_FRAMES
from headturn.pipeline.tracks.tracklets import Tracklet

TURN_DEG = 15
LONGEST_GAP_S = 0.4
DRIFT_CORRELATION = 0.75


class _Described(NamedTuple):
    tracklet: Tracklet
    time_s: float
    times: int


class Skipper:
    def __init__(self) -> None:
        self._last: dict[int, _Described] = {}

    def due(self, tracklets: list[Tracklet], time_s: float, *, may_skip: bool) -> list[Tracklet]:
        """Those that are new, have turned, look different or have waited long.

        Without `may_skip`, so is every face that the networks can see.
        """
        before, self._last = self._last, {}
        due = []
        for tracklet in tracklets:
            last = before.get(tracklet.id)
            if last is None or not (may_skip or tracklet.carried) or _is_stale(last, tracklet, time_s):
                last = _Described(tracklet, time_s, last.times + 1 if last else 1)
                due.append(tracklet)
            self._last[tracklet.id] = last
        return due


def _is_stale(last: _Described, tracklet: Tracklet, time_s: float) -> bool:
    return (
        last.times < POOLED_FRAMES
        or not tracklet.steady
        or tracklet.carried != last.tracklet.carried
        or time_s - last.time_s > LONGEST_GAP_S
        or math.dist(last.tracklet.face.pose[:2], tracklet.face.pose[:2]) > TURN_DEG
        or float(tracklet.patch @ last.tracklet.patch) < DRIFT_CORRELATION
    )
