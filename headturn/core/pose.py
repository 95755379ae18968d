"""Head pose from landmarks."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from headturn.core.arrays import Floats
from headturn.core.camera import Intrinsics
from headturn.core.fitted import fitted
from headturn.core.rotation import Pose

USUAL_FIELD_OF_VIEW_DEG = 62  # across the longer side; webcams, phones and the Kinect are all near it


class RigidFit(NamedTuple):
    """points = scale * rotation @ shape + shift."""

    rotation: Floats
    scale: float
    shift: Floats

    def apply(self, shape: Floats) -> Floats:
        placed: Floats = self.scale * shape @ self.rotation.T + self.shift
        return placed

    def undo(self, points: Floats) -> Floats:
        shape: Floats = (points - self.shift) @ self.rotation / self.scale
        return shape


def fit_rigidly(shape: Floats, points: Floats) -> RigidFit:
    """The least-squares placing of a centred (n, 3) shape on (n, 3) points."""
    left, strengths, right = np.linalg.svd(points.T @ shape)
    if cv2.determinant(left @ right) < 0:
        left[:, 2] *= -1
    centre = np.full(len(points), 1 / len(points)) @ points  # several times quicker than numpy's mean
    return RigidFit(left @ right, float(strengths.sum() / np.vdot(shape, shape)), centre)


def generic_face() -> Floats:
    """The mean (468, 3) face from scripts/fit_head.py: frontal, centred, and 1 from forehead to chin."""
    return fitted("head")["vertices"][:468]


def camera_pose(apparent: Pose, centre_xy: tuple[float, float], camera: Intrinsics) -> Pose:
    """The pose in the camera's axes. A face off the centre is seen from the side, even if it faces ahead."""
    x, y = ((at - centre) / camera.focal_px for at, centre in zip(centre_xy, camera.centre_xy, strict=True))
    return Pose.from_matrix(_tilt_toward(x, y) @ apparent.matrix())


def usual_camera(width: int, height: int, fov_deg: float | None = None) -> Intrinsics:
    focal_px = max(width, height) / 2 / math.tan(math.radians(fov_deg or USUAL_FIELD_OF_VIEW_DEG) / 2)
    return Intrinsics(focal_px, (width / 2, height / 2))


def _tilt_toward(x: float, y: float) -> Floats:
    """The least rotation that points the z axis at (x, y, 1), by Rodrigues' formula."""
    cos = 1 / math.hypot(x, y, 1)
    sideways = np.array([[0, 0, x], [0, 0, y], [-x, -y, 0]]) * cos
    return np.asarray(np.eye(3) + sideways + sideways @ sideways / (1 + cos))
