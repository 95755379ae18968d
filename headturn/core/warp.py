"""Cutting turned and scaled patches out of an image."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from headturn.core.arrays import Floats, Image


class Square(NamedTuple):
    """A region of an image, in pixels. `angle` is its clockwise turn in radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    def to_patch(self, size: int) -> Floats:
        """The (2, 3) matrix from image pixels to a size x size patch of this region."""
        cos, sin = (size / self.side * f(self.angle) for f in (math.cos, math.sin))
        centre = (size - 1) / 2
        return np.array(
            [
                [cos, sin, centre - cos * self.x - sin * self.y],
                [-sin, cos, centre + sin * self.x - cos * self.y],
            ]
        )


def similarity_between(source_xy: Floats, target_xy: Floats) -> Floats:
    """The (2, 3) turn, scale and shift that takes (n, 2) points nearest to their targets."""
    source, target = source_xy @ (1, 1j), target_xy @ (1, 1j)
    source_mean, target_mean = source.sum() / len(source), target.sum() / len(target)
    centred = source - source_mean
    turn = np.vdot(centred, target) / max(np.vdot(centred, centred).real, 1e-9)
    shift = target_mean - turn * source_mean
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def scale_of(matrix: Floats) -> float:
    return math.hypot(matrix[0, 0], matrix[0, 1])


def transform_points(points_xyz: Floats, matrix: Floats) -> Floats:
    """Move (n, 3) points by a (2, 3) similarity; their depth is scaled to match."""
    linear = np.zeros((3, 3))
    linear[:2, :2], linear[2, 2] = matrix[:, :2].T, scale_of(matrix)
    moved: Floats = points_xyz @ linear + (matrix[0, 2], matrix[1, 2], 0)
    return moved


def inverse(matrix: Floats) -> Floats:
    """In plain floats: this runs many times a frame, and each call to OpenCV hands the GIL on."""
    (a, b, x), (c, d, y) = matrix.tolist()
    a, b, c, d = (each / (a * d - b * c or math.inf) for each in (d, -b, -c, a))
    return np.array([[a, b, -a * x - b * y], [c, d, -c * x - d * y]])


def warp(image: Image, matrix: Floats, size: int, border: int = cv2.BORDER_CONSTANT) -> Image:
    """The size x size patch that a (2, 3) similarity maps the image to."""
    step = int(0.25 + 1 / scale_of(matrix))
    if step > 1:
        image, matrix = _shrink(image, matrix, size, step)
    return np.asarray(cv2.warpAffine(image, matrix, (size, size), borderMode=border), np.uint8)


def _shrink(image: Image, matrix: Floats, size: int, step: int) -> tuple[Image, Floats]:
    """Average blocks of step x step pixels first, since bilinear sampling alone would alias."""
    # In plain floats, since this runs several times a frame and numpy is slow on so few numbers.
    rows = inverse(matrix).tolist()
    spans = [sorted(shift + size * side for side in (0, a, b, a + b)) for a, b, shift in rows]
    left, top = (int(max(span[0] - step, 0)) for span in spans)
    right, bottom = (
        int(min(span[-1] + 2 * step, end)) for span, end in zip(spans, image.shape[1::-1], strict=True)
    )
    width, height = (right - left) // step, (bottom - top) // step
    if width < 1 or height < 1:
        return image, matrix
    region = image[top : top + height * step, left : left + width * step]
    if step > 2:  # 4x4 of a block's pixels look the same as all of them, and OpenCV is quickest at halving
        region = np.asarray(cv2.resize(region, (2 * width, 2 * height)), np.uint8)
    small = np.asarray(cv2.resize(region, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
    x, y = left + (step - 1) / 2, top + (step - 1) / 2
    return small, np.array([[a * step, b * step, a * x + b * y + shift] for a, b, shift in matrix.tolist()])
