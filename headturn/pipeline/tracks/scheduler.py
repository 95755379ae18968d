"""Watching the whole picture: for cuts, and now and then for faces that enter it."""

from typing import NamedTuple

import cv2
import numpy as np

from headturn.core.arrays import Floats, Image
from headturn.models.detectors import Detection
from headturn.pipeline.faces.finder import FaceFinder
from headturn.sources.frame import Frame

PERIOD_S, FAST_PERIOD_S = 0.4, 1.0
LONGEST_SEARCH_SIDE = 640
SCENE_CHANGE_LEVELS = 18


class Spotted(NamedTuple):
    detections: list[Detection]
    scene_changed: bool


class DetectionScheduler:
    """It goes by the frames alone, so it can run ahead of the tracker."""

    def __init__(self, finder: FaceFinder, *, fast: bool) -> None:
        self._finder = finder
        self._period_s = FAST_PERIOD_S if fast else PERIOD_S
        self._last_slot = 0
        self._thumbnail: Floats | None = None

    def spot(self, frame: Frame) -> Spotted:
        scene_changed = self._scene_changed(frame.rgb)
        return Spotted(self._search(frame), scene_changed)

    def _search(self, frame: Frame) -> list[Detection]:
        """The searches for small and for large faces take turns, so that no frame pays for both."""
        searches = self._finder.searches(frame.rgb, LONGEST_SEARCH_SIDE, thorough=False)
        slot = int(frame.time_s / self._period_s * len(searches))
        due = range(max(self._last_slot, slot - len(searches)) + 1, slot + 1)
        self._last_slot = slot
        return [found for turn in due for found in searches[turn % len(searches)]()]

    def _scene_changed(self, rgb: Image) -> bool:
        before = self._thumbnail
        self._thumbnail = np.asarray(cv2.resize(rgb, (24, 18), interpolation=cv2.INTER_NEAREST), np.float32)
        return (
            before is None
            or cv2.norm(before, self._thumbnail, cv2.NORM_L1) > SCENE_CHANGE_LEVELS * before.size
        )
