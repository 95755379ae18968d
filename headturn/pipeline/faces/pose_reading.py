"""Head pose from the landmark network: a rigid fit, and a correction fitted by scripts/fit_pose.py.

The landmarks stop turning at about 60 degrees, but the network's inner features go on.
"""

import math

import cv2
import numpy as np

from headturn.core.arrays import Floats
from headturn.core.fitted import fitted
from headturn.core.pose import fit_rigidly, generic_face
from headturn.core.rotation import Pose
from headturn.models.landmarks import Mesh


def read_pose(mesh: Mesh) -> Pose:
    """Relative to the line of sight: what the face looks like, wherever it is in the image."""
    inputs, rigid = pose_inputs(mesh)
    weights = fitted("pose")
    hidden = np.maximum(inputs @ weights["first"] + weights["bias"], 0)
    correction = cv2.Rodrigues((hidden @ weights["second"]).astype(float))[0]
    return Pose.from_matrix(as_in_image(correction @ rigid, mesh))


def pose_inputs(mesh: Mesh) -> tuple[Floats, Floats]:
    """What the correction is read from, and the rigid fit's rotation as the network saw it."""
    rigid = as_in_patch(fit_rigidly(generic_face(), mesh.landmarks).rotation, mesh)
    return np.concatenate([mesh.features, rigid.ravel()], dtype=np.float32), rigid


def as_in_patch(rotation: Floats, mesh: Mesh) -> Floats:
    return _mirrored(Pose(0, 0, -math.degrees(mesh.region.angle)).matrix() @ rotation, mesh.mirrored)


def as_in_image(rotation: Floats, mesh: Mesh) -> Floats:
    return Pose(0, 0, math.degrees(mesh.region.angle)).matrix() @ _mirrored(rotation, mesh.mirrored)


def _mirrored(rotation: Floats, mirrored: bool) -> Floats:
    return rotation * np.outer((-1, 1, 1), (-1, 1, 1)) if mirrored else rotation
