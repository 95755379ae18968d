"""Two views of a face, compared: could a sheet of paper have moved like that?

The second view is aligned to the first by their pixels, once as a sheet that may tilt and bend, and once with
the face's relief as well. Landmarks only start the search, since their network sees depth in a print too.
"""

import math
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from headturn.core.arrays import Floats, Image, unit
from headturn.core.face import Face
from headturn.core.fitted import fitted
from headturn.core.rotation import Pose
from headturn.core.warp import Square, transform_points, warp

PATCH_PX, FACE_PX = 80, 80
COARSE_BLUR_PX, FINE_BLUR_PX, CONTRAST_BLUR_PX = 2.0, 0.9, 5.0
NOISE_VARIANCE = 2.0  # in grey levels; fainter detail is not amplified
STEPS = 3
OUTLIER = 0.5  # in local contrasts: a blink or a glint counts for less beyond it
OVERSHOOT = 1.3  # weighted steps fall short


class Movement(NamedTuple):
    turn_deg: float  # as the pose was read, which a tilted print changes a little too
    distortion: float  # in face heights: the sheet's movement, less any shift, roll and zoom
    sheet_fit: float  # the views' correlation, aligned as a sheet...
    relief_fit: float  # ...and with relief
    parallax: float  # how far the relief moved the way of the turn, as a share of what the turn predicts


class FacePatch:
    """The middle of a face in one frame, upright and at a set size."""

    def __init__(self, rgb: Image, face: Face) -> None:
        self.face = face
        corners, weights = (fitted("head")[name] for name in ("middle_corners", "middle_weights"))
        points = np.einsum("pc,pcx->px", weights, face.landmarks[corners])
        x, y, _ = points.mean(axis=0)
        to_patch = Square(x, y, face.size_px * PATCH_PX / FACE_PX, face.region.angle).to_patch(PATCH_PX)
        self.points = transform_points(points, to_patch).astype(np.float32)
        self._grey = cv2.cvtColor(warp(rgb, to_patch, PATCH_PX), cv2.COLOR_RGB2GRAY)

    @cached_property
    def details(self) -> list[Floats]:
        """Coarse, then fine: the picture without its lighting, and its two gradients."""
        return [_detail(self._grey.astype(np.float32), blur) for blur in (COARSE_BLUR_PX, FINE_BLUR_PX)]


def compare(first: FacePatch, second: FacePatch) -> Movement:
    """How the face moved from the first to the second."""
    x, y = ((first.points[:, :2] - PATCH_PX / 2) / FACE_PX).T
    # A quadratic follows both perspective and a bend. The last column is the depth that it cannot follow.
    motions, scales = np.linalg.qr(np.column_stack([x**0, x, y, x * x, x * y, y * y, first.points[:, 2]]))
    sheet, relief = motions[:, :-1], motions[:, -1] / scales[-1, -1]
    guess_xy = second.points[:, :2]
    as_sheet, sheet_fit = _aligned(first, second, sheet, sheet @ (sheet.T @ guess_xy))
    with_relief, relief_fit = _aligned(first, second, motions, as_sheet)
    turn_deg = turn_between(first.face.pose, second.face.pose)
    parallax = float(relief @ with_relief @ unit(relief @ guess_xy)) / math.radians(max(turn_deg, 1))
    return Movement(turn_deg, _distortion(first.points, as_sheet), sheet_fit, relief_fit, parallax)


def turn_between(first: Pose, second: Pose) -> float:
    """In degrees. Roll is left out, since it shows no relief."""
    return math.degrees(math.acos(min(float((first.matrix()[2]) @ second.matrix()[2]), 1)))


def rough_distortion(first: Face, second: Face) -> float:
    """`Movement.distortion` by the landmarks alone, at a hundredth of the cost."""
    inner = fitted("head")["middle_landmarks"]
    return _distortion(first.landmarks[inner], second.landmarks[inner]) * FACE_PX / second.size_px


def _distortion(before: Floats, after: Floats) -> float:
    source, target = (points[:, 0] + 1j * points[:, 1] for points in (before, after))
    source, target = source - source.mean(), target - target.mean()
    left = target - source * (np.vdot(source, target) / np.vdot(source, source))
    return math.sqrt(np.vdot(left, left).real / len(left)) / FACE_PX


def _aligned(first: FacePatch, second: FacePatch, motions: Floats, xy: Floats) -> tuple[Floats, float]:
    """Where the first's points are in the second, by Gauss-Newton steps along these motions; and the fit."""
    damping = 1e-6 * np.eye(2 * motions.shape[1])
    for before, after in zip(first.details, second.details, strict=True):
        wanted = _sampled(before, first.points[:, :2])[:, 0]
        for _ in range(STEPS):
            found = _sampled(after, xy)
            errors = wanted - found[:, 0]
            jacobian = np.hstack([motions * found[:, 1:2], motions * found[:, 2:]])
            weighted = jacobian.T / (1 + np.square(errors / OUTLIER))
            step = np.linalg.solve(weighted @ jacobian + damping, weighted @ errors)
            xy = xy + motions @ (OVERSHOOT * step.reshape(2, -1).T.astype(np.float32))
    found = _sampled(after, xy)[:, 0]
    return xy, float(unit(wanted - wanted.mean()) @ unit(found - found.mean()))


def _sampled(image: Floats, xy: Floats) -> Floats:
    places = np.ascontiguousarray(xy, np.float32)[None]
    return np.asarray(cv2.remap(image, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)[0])


def _detail(grey: Floats, blur_px: float) -> Floats:
    smooth = cv2.GaussianBlur(grey, (0, 0), blur_px)
    band = smooth - cv2.GaussianBlur(smooth, (0, 0), 2.5 * blur_px)
    band /= np.sqrt(cv2.GaussianBlur(band * band, (0, 0), CONTRAST_BLUR_PX) + NOISE_VARIANCE)
    gradients = [cv2.Sobel(band, -1, dx, 1 - dx, ksize=1, scale=0.5) for dx in (1, 0)]
    return np.asarray(cv2.merge([band, *gradients]))
