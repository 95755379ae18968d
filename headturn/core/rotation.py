"""Head angles. With camera axes x right, y down, z forward, R = Rz(roll) Ry(yaw) Rx(pitch), as in Biwi."""

import math
from typing import NamedTuple

import numpy as np

from headturn.core.arrays import Floats


class Pose(NamedTuple):
    """Degrees. Positive yaw faces the image's left, positive pitch looks down, positive roll is clockwise."""

    yaw: float
    pitch: float
    roll: float = 0.0

    @property
    def turn_deg(self) -> float:
        """How far the face points away from the camera's axis."""
        return math.degrees(math.acos(math.cos(math.radians(self.yaw)) * math.cos(math.radians(self.pitch))))

    def matrix(self) -> Floats:
        (cy, sy), (cp, sp), (cr, sr) = ((math.cos(a), math.sin(a)) for a in map(math.radians, self))
        return np.array(
            [
                [cr * cy, cr * sy * sp - sr * cp, cr * sy * cp + sr * sp],
                [sr * cy, sr * sy * sp + cr * cp, sr * sy * cp - cr * sp],
                [-sy, cy * sp, cy * cp],
            ]
        )

    @classmethod
    def from_matrix(cls, rotation: Floats) -> Pose:
        yaw = math.atan2(-rotation[2, 0], math.hypot(rotation[0, 0], rotation[1, 0]))
        pitch = math.atan2(rotation[2, 1], rotation[2, 2])
        roll = math.atan2(rotation[1, 0], rotation[0, 0])
        return cls(math.degrees(yaw), math.degrees(pitch), math.degrees(roll))

    def facing(self) -> Pose:
        """The same rotation by where the face points: R = Ry(yaw) Rx(pitch) Rz(roll).

        Near a profile, Biwi's pitch and roll turn about one axis, and both run wild. These stay sane.
        """
        rotation = self.matrix()
        yaw = math.atan2(rotation[0, 2], rotation[2, 2])
        pitch = math.atan2(-rotation[1, 2], math.hypot(rotation[1, 0], rotation[1, 1]))
        roll = math.atan2(rotation[1, 0], rotation[1, 1])
        return Pose(math.degrees(yaw), math.degrees(pitch), math.degrees(roll))


FRONTAL = Pose(0, 0)


def mean_pose(first: Pose, second: Pose, share: float = 0.5) -> Pose:
    """The rotation that lies this share of the way from the first to the second."""
    left, _, right = np.linalg.svd((1 - share) * first.matrix() + share * second.matrix())
    return Pose.from_matrix(left @ right)
