"""Whether a track shows a head or a picture of one, from how it has moved. Any doubt leaves it unknown.

The limits were chosen on the tuning people of scripts/accuracy/solidity.py, which measures them on the rest.
"""

import math

from headturn.core.arrays import Image
from headturn.core.face import Face
from headturn.core.parallax import FacePatch, Movement, compare, rough_distortion, turn_between
from headturn.core.rotation import Pose
from headturn.pipeline.faces.quality import SURE_FACE
from headturn.pipeline.tracks.scheduler import Effort
from headturn.pipeline.tracks.tracklets import STEADY_CORRELATION, Tracklet

LEAST_SIZE_PX, MOST_TURN_DEG = 60, 55
# Solid takes two steps of a turn, each with relief, so that one bad frame or one swap proves nothing.
STEP_DEG, WHOLE_TURN_DEG, REMEMBERED_STEPS = 7, 14, 3
LEAST_PARALLAX, LEAST_FIT, LEAST_GAIN = 0.22, 0.7, 0.015
# Flat takes three views on end that are distorted, and yet are the same picture.
ROUGH_TILT, LEAST_TILT, FLAT_VIEWS = 0.004, 0.0075, 3
SAME_PICTURE_FIT = 0.94
# For each unit of distortion: a head turns further, fits worse and shows more parallax than these.
SHEET_TURN_DEG, SHEET_MISFIT, SHEET_PARALLAX_DEG = 500, 1.5, 70
HEAD_TURN_DEG = 330  # and one that turns less than this is paper, bending
BURST_S = 1.0  # a turn may borrow so much of the future's comparisons
STALE_KEY_S = 1.5  # a key that has no turn to show by then, and fits badly, was blurred or half hidden


class Solidity:
    """One track's evidence. `flat` is True for a picture, False for a head, and None until it has shown."""

    def __init__(self) -> None:
        self.flat: bool | None = None
        self._key: FacePatch | None = None  # what later views are compared with
        self._steps: list[Pose] = []  # where each step with relief began
        self._stepped_by_jump = False
        self._flat_views = 0
        self._jumped = False  # since the last comparison, so that this may be another thing than the key
        self._last: Tracklet | None = None
        self._free_s, self._key_s = -math.inf, 0.0

    def see(self, rgb: Image, seen: Tracklet, effort: Effort) -> bool | None:
        """Take the track's next frame, and give `flat`."""
        time_s, last, self._last = seen.time_s, self._last, seen
        # Stricter than `steady`, which two photos of one face can be.
        self._jumped |= not last or seen.id != last.id or float(seen.patch @ last.patch) <= STEADY_CORRELATION
        if self.flat is False:
            if not self._jumped:
                return False
            self._start_afresh(None)
        if not _is_clear(seen.face):
            return None if self._jumped else self.flat
        if (key := self._key) is None:
            self._start_afresh(FacePatch(rgb, seen.face))
        elif self._is_due(key.face, seen, time_s):
            self._free_s = max(self._free_s, time_s) + effort.parallax_period_s
            patch = FacePatch(rgb, seen.face)
            self._weigh(compare(key, patch), key, patch, time_s - self._key_s)
            self._jumped = False
        if self._key is not key:
            self._key_s = time_s
        return None if self._jumped else self.flat

    def lose_sight(self) -> None:
        """A frame has passed without it, in which anything may have taken its place."""
        self._jumped = True

    def _is_due(self, key: Face, seen: Tracklet, time_s: float) -> bool:
        if time_s < self._free_s - BURST_S:
            return False
        if self.flat:
            return self._jumped or time_s >= self._free_s + BURST_S
        if self._jumped or (time_s >= self._free_s and rough_distortion(key, seen.face) >= ROUGH_TILT):
            return True
        return time_s >= self._free_s - BURST_S / 2 and turn_between(key.pose, seen.face.pose) >= STEP_DEG

    def _weigh(self, moved: Movement, key: FacePatch, now: FacePatch, age_s: float) -> None:
        is_stale = age_s > STALE_KEY_S and moved.turn_deg < STEP_DEG
        if _shows_relief(moved):
            self._step(key, now)
        elif moved.sheet_fit < (SAME_PICTURE_FIT if self._jumped or self.flat or is_stale else LEAST_FIT):
            self._start_afresh(now)
        elif not self.flat:
            self._steps = [] if self._jumped else self._steps
            self._flat_views = self._flat_views + 1 if _shows_a_sheet(moved) else 0
            self.flat = True if self._flat_views >= FLAT_VIEWS else None

    def _step(self, key: FacePatch, now: FacePatch) -> None:
        starts = [*self._steps, key.face.pose] if self._steps else []
        if self._jumped:
            # A swap is a jump too. So a jump only counts if it carries on from another, as at a slow camera.
            starts = self._steps[-1:] if self._stepped_by_jump else []
        steps = [key.face.pose] if self._jumped else [*self._steps, key.face.pose][-REMEMBERED_STEPS:]
        self._stepped_by_jump = self._jumped
        self._start_afresh(now)
        self._steps = steps
        if any(turn_between(start, now.face.pose) >= WHOLE_TURN_DEG for start in starts):
            self.flat, self._key = False, None

    def _start_afresh(self, key: FacePatch | None) -> None:
        self.flat, self._key, self._steps, self._flat_views = None, key, [], 0
        self._jumped = False


def is_large_enough(face: Face) -> bool:
    """Whether a turn could show its relief."""
    return face.size_px >= LEAST_SIZE_PX


def _is_clear(face: Face) -> bool:
    return is_large_enough(face) and face.confidence >= SURE_FACE and face.pose.turn_deg <= MOST_TURN_DEG


def _shows_relief(moved: Movement) -> bool:
    return (
        moved.turn_deg >= max(STEP_DEG, HEAD_TURN_DEG * moved.distortion)
        and moved.parallax >= LEAST_PARALLAX
        and moved.relief_fit >= max(LEAST_FIT, moved.sheet_fit + LEAST_GAIN * (1 - moved.sheet_fit))
    )


def _shows_a_sheet(moved: Movement) -> bool:
    return (
        moved.distortion >= LEAST_TILT
        and moved.sheet_fit >= max(SAME_PICTURE_FIT, 1 - SHEET_MISFIT * moved.distortion)
        and moved.turn_deg <= SHEET_TURN_DEG * moved.distortion
        and moved.parallax * max(moved.turn_deg, 1) <= SHEET_PARALLAX_DEG * moved.distortion
    )
