"""Following one face from a frame to the next, by its picture alone. Who it is plays no part."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from headturn.core.arrays import Floats, Image, unit
from headturn.core.face import Face
from headturn.core.rotation import Pose, mean_pose
from headturn.core.warp import Square, inverse, warp
from headturn.pipeline.faces.finder import may_be_face
from headturn.pipeline.faces.measuring import FaceMeasurer
from headturn.pipeline.faces.quality import LIKELY_FACE, POSSIBLE_FACE, Cues
from headturn.pipeline.tracks.effort import VideoEffort

PATCH_PX, PATCH_SLACK_PX = 24, 6
PATCH_SHARE = 0.65  # of the face's region: the face without its background
# Correlations between patches. One face in two frames on end nearly always reaches the first.
STEADY_CORRELATION = 0.9
CARRIED_CORRELATION, RECOGNISABLE_CORRELATION = 0.8, 0.3
LONGEST_CARRY_S = 1.5
MOST_UNCHECKED = 5
# A reading that differs by less than this is partly jitter, and is blended with the last; one that differs
# by more is a real turn, and is taken whole.
POSE_JITTER_DEG, LEAST_POSE_SHARE = 6.0, 0.35


@dataclass(frozen=True, eq=False)
class Tracklet:
    """One face in one frame. `id` lasts while it is followed, though it may slip to another face."""

    id: int
    face: Face
    patch: Floats  # a small picture of the face, of mean 0 and length 1
    measured_s: float  # when the networks last found it to be a likely face
    measured_patch: Floats
    steady: bool = False  # it is nearly the picture that the previous frame had
    carried: bool = False  # neither network sees it, and its last landmarks move with the picture
    step_xy: tuple[float, float] = (0, 0)  # since the previous frame
    unchecked: int = 0  # frames since the detector last had to look

    @classmethod
    def found(cls, tracklet_id: int, rgb: Image, face: Face, time_s: float) -> Tracklet:
        patch = _patch_at(rgb, face.region)
        return cls(tracklet_id, face, patch, time_s if face.confidence >= LIKELY_FACE else -math.inf, patch)

    def at_rest(self, rgb: Image, time_s: float, effort: VideoEffort) -> Tracklet | None:
        """Itself in the next frame, if its picture has only shifted since it was measured."""
        if time_s - self.measured_s > effort.longest_rest_s or self.carried:
            return None
        moved, correlation = self._shifted(rgb, self.measured_patch)
        return moved if correlation > effort.rest_correlation else None

    def followed(self, measurer: FaceMeasurer, rgb: Image, time_s: float) -> Tracklet | None:
        """Itself in the next frame, if it is still there."""
        x, y, side, angle = self.face.region
        expected = Square(x + self.step_xy[0], y + self.step_xy[1], side, angle)
        face = self._measured(measurer, rgb, expected)
        is_likely = face is not None and face.confidence >= LIKELY_FACE
        # Doubtful landmarks wander off the face, so the last good ones are better while they still fit.
        if not is_likely and (carried := self._carried_along(rgb, time_s)):
            return carried
        if face is None or not may_be_face(face, rgb):
            return None
        patch = _patch_at(rgb, face.region)
        steady = float(patch @ self.patch) > STEADY_CORRELATION
        step_xy = ((face.region.x - x + self.step_xy[0]) / 2, (face.region.y - y + self.step_xy[1]) / 2)
        if steady:
            face = face.noting(pose=_smoothed(self.face.pose, face.pose))
        measured_s = time_s if is_likely else self.measured_s
        unchecked = (self.unchecked + 1) % (MOST_UNCHECKED + 1)
        return Tracklet(self.id, face, patch, measured_s, patch, steady, False, step_xy, unchecked)

    def _measured(self, measurer: FaceMeasurer, rgb: Image, expected: Square) -> Face | None:
        if self.carried or Cues(*self.face.cues).presence < 0:
            return measurer.measure_faint(rgb, expected)
        if self.steady and self.unchecked < MOST_UNCHECKED:
            return measurer.measure_again(rgb, expected, self.face)
        return measurer.measure(rgb, expected)

    def _carried_along(self, rgb: Image, time_s: float) -> Tracklet | None:
        """The networks fail at extreme angles and behind a hand. At the edge, though, the face is leaving."""
        (x, y, side, _), (height, width) = self.face.region, rgb.shape[:2]
        room_px = min(x, y, width - x, height - y)
        if time_s - self.measured_s > LONGEST_CARRY_S or room_px < PATCH_SHARE * side / 2:
            return None
        moved, correlation = self._shifted(rgb, self.patch)
        if correlation < CARRIED_CORRELATION or moved.patch @ self.measured_patch < RECOGNISABLE_CORRELATION:
            return None
        return replace(moved, face=Face(moved.face.landmarks, 0, POSSIBLE_FACE, self.face.pose), carried=True)

    def _shifted(self, rgb: Image, patch: Floats) -> tuple[Tracklet, float]:
        """Itself, moved to where the patch fits best, and how well it fits."""
        grey, to_grey = _grey_around(rgb, self.face.region, PATCH_SLACK_PX)
        correlations = cv2.matchTemplate(grey, patch.reshape(PATCH_PX, PATCH_PX), cv2.TM_CCOEFF_NORMED)
        _, peak, _, (left, top) = cv2.minMaxLoc(correlations)
        x, y = (inverse(to_grey)[:, :2] @ (left - PATCH_SLACK_PX, top - PATCH_SLACK_PX)).tolist()
        face = (
            replace(self.face, landmarks=self.face.landmarks + np.array([x, y, 0])) if x or y else self.face
        )
        found = _as_patch(grey[top : top + PATCH_PX, left : left + PATCH_PX])
        return replace(self, face=face, patch=found, steady=True, step_xy=(x, y)), peak


def _smoothed(before: Pose, now: Pose) -> Pose:
    share = math.dist(before, now) / POSE_JITTER_DEG
    return now if share >= 1 else mean_pose(before, now, max(share, LEAST_POSE_SHARE))


def _patch_at(rgb: Image, region: Square) -> Floats:
    return _as_patch(_grey_around(rgb, region, 0)[0])


def _grey_around(rgb: Image, region: Square, slack_px: int) -> tuple[Floats, Floats]:
    size = PATCH_PX + 2 * slack_px
    to_grey = region._replace(side=PATCH_SHARE * region.side * size / PATCH_PX).to_patch(size)
    return np.asarray(cv2.cvtColor(warp(rgb, to_grey, size), cv2.COLOR_RGB2GRAY), np.float32), to_grey


def _as_patch(grey: Floats) -> Floats:
    return unit(grey.ravel() - np.float32(grey.mean()))
