"""What a depth image says about a face: how far away it is, and whether it is only a picture."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headturn.core.arrays import Floats
from headturn.core.camera import Intrinsics

type DepthImage = NDArray[np.uint16]  # (height, width)

# Samples cover the middle of the face, clear of the outline, where the sensor mixes in the background.
_LATTICE = np.mgrid[-1:1:21j, -1:1:21j].reshape(2, -1).T
_UNIT_DISC = _LATTICE[np.hypot(*_LATTICE.T) <= 1]
_DISC_RADIUS_SIGMAS = 1.5  # an evenly filled ellipse ends at 2 standard deviations
_MIN_SAMPLES = len(_UNIT_DISC) // 4
_FACE_DEPTH_MM = 120.0  # anything further than this from the middle of a face is something else
_FIRST_GUESS_MM = 1000.0

# A face in Biwi has 8 mm of relief from the front, and its cheek about 3 mm in profile. A Kinect's noise
# grows with the square of the distance, and beyond this range it hides the difference from a plane.
_FLAT_RELIEF_MM = 2.7
FLATNESS_RANGE_MM = 1300.0


@dataclass(frozen=True, eq=False)
class Depth:
    """A depth image and its place: a point p in its camera's frame is R p + T in the colour camera's."""

    image_mm: DepthImage  # 0 where nothing was measured
    camera: Intrinsics
    colour_camera: Intrinsics
    rotation: Floats = field(default_factory=lambda: np.eye(3))
    translation_mm: Floats = field(default_factory=lambda: np.zeros(3))


class DepthReading(NamedTuple):
    distance_mm: float  # from the colour camera, along its axis
    flat: bool  # a photo or a screen; never claimed beyond FLATNESS_RANGE_MM
    relief_mm: float  # root-mean-square distance from the nearest plane


def measure_depth(depth: Depth, face_xy: Floats) -> DepthReading | None:
    """Measure the face that (n, 2) colour pixels cover; None if too little of it has depth."""
    rays = depth.colour_camera.rays(_samples_within(face_xy))
    distance_mm = _FIRST_GUESS_MM
    # Where a colour pixel lies in the depth image depends on its distance, so each pass refines the next.
    for _ in range(3):
        points_mm = _measured_points(depth, rays * distance_mm)
        if not len(points_mm):
            return None
        middle = len(points_mm) // 2
        guess_mm, distance_mm = distance_mm, float(np.partition(points_mm[:, 2], middle)[middle])
        if abs(distance_mm - guess_mm) < 0.05 * distance_mm:
            break
    points_mm = points_mm[np.abs(points_mm[:, 2] - distance_mm) < _FACE_DEPTH_MM]
    if len(points_mm) < _MIN_SAMPLES:
        return None
    relief_mm = float(np.sqrt(max(np.linalg.eigvalsh(_covariance(points_mm))[0], 0.0)))
    flat = relief_mm < _FLAT_RELIEF_MM and distance_mm <= FLATNESS_RANGE_MM
    return DepthReading(distance_mm, flat, relief_mm)


def _covariance(points: Floats) -> Floats:
    centred = points - points.mean(axis=0)
    covariance: Floats = centred.T @ centred / len(points)
    return covariance


def _samples_within(face_xy: Floats) -> Floats:
    """(samples, 2) pixels, evenly spread over an ellipse that follows the face's size and lean."""
    variances, axes = np.linalg.eigh(_covariance(face_xy))
    half_axes = axes * (_DISC_RADIUS_SIGMAS * np.sqrt(np.maximum(variances, 0)))
    samples_xy: Floats = face_xy.mean(axis=0) + _UNIT_DISC @ half_axes.T
    return samples_xy


def _measured_points(depth: Depth, guesses_mm: Floats) -> Floats:
    """What the sensor saw in the direction of each (n, 3) guess; both in the colour camera's frame."""
    pixels_xy = np.rint(depth.camera.project((guesses_mm - depth.translation_mm) @ depth.rotation))
    height, width = depth.image_mm.shape
    x, y = pixels_xy.T
    pixels_xy = pixels_xy[(x >= 0) & (x < width) & (y >= 0) & (y < height)]
    columns, rows = pixels_xy.astype(np.intp).T
    z_mm = depth.image_mm[rows, columns]
    points_mm = (depth.camera.rays(pixels_xy) * z_mm[:, None])[z_mm > 0]
    in_colour_frame: Floats = points_mm @ depth.rotation.T + depth.translation_mm
    return in_colour_frame
