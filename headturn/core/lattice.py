"""The lattice of views: yaw, pitch and roll from -90 to 90 degrees in steps of 5."""

import math
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from headturn.core.arrays import Floats
from headturn.core.rotation import Pose

STEP_DEG = 5
LIMIT_DEG = 90
OFFSETS_DEG = (-STEP_DEG, 0, STEP_DEG)

Turn = tuple[int, int]  # yaw and pitch. Roll is a turn of the image, so it needs no view of its own.


class Cell(NamedTuple):
    yaw: int
    pitch: int
    roll: int

    @classmethod
    def nearest(cls, pose: Pose) -> Cell:
        """By where the face points. Up to about 60 degrees, that is the pose's own angles, rounded."""
        rotation = pose.matrix()
        across, down, ahead = rotation[2].tolist()
        # Toward a profile, every pitch gives the same view but for a roll, so the level one is preferred.
        pitch = math.degrees(math.atan2(down, max(ahead, abs(across) / 2)))
        yaw = math.degrees(math.atan2(-across, math.hypot(down, max(ahead, 0))))
        rest = rotation[:2] @ Pose(yaw, pitch).matrix()[0]
        angles = yaw, pitch, math.degrees(math.atan2(rest[1], rest[0]))
        return cls(*(_clamp(STEP_DEG * math.floor(round(a, 6) / STEP_DEG + 0.5), LIMIT_DEG) for a in angles))

    def turns(self) -> list[Turn]:
        """The 9 turns of this cell's block. Each has 3 rolls. At the border, the block moves inward."""
        yaw, pitch = (_clamp(angle, LIMIT_DEG - STEP_DEG) for angle in self[:2])
        return [(yaw + across, pitch + down) for across, down in product(OFFSETS_DEG, repeat=2)]


@dataclass(frozen=True)
class Grid:
    """A coarse set of turns, symmetric in yaw, that values are stored at and interpolated between."""

    yaws: range
    pitches: range

    def __len__(self) -> int:
        return len(self.yaws) * len(self.pitches)

    def turns(self) -> list[Turn]:
        return list(product(self.yaws, self.pitches))

    def nearest(self, turn: Turn) -> int:
        return int(self.weights([turn]).argmax())

    def weights(self, turns: list[Turn]) -> Floats:
        """Bilinear weights, (turns, grid). Beyond the grid, its edge stands in."""
        weights = np.zeros((len(turns), len(self.yaws), len(self.pitches)), np.float32)
        for row, (yaw, pitch) in zip(weights, turns, strict=True):
            (i, across), (j, down) = _between(self.yaws, yaw), _between(self.pitches, pitch)
            row[i, j], row[i, j + 1] = (1 - across) * (1 - down), (1 - across) * down
            row[i + 1, j], row[i + 1, j + 1] = across * (1 - down), across * down
        return weights.reshape(len(turns), -1)

    def opposite(self) -> list[int]:
        """For each turn, the index of the one that faces the other way."""
        turns = self.turns()
        return [turns.index((-yaw, pitch)) for yaw, pitch in turns]


def _clamp(angle: int, limit: int) -> int:
    return max(-limit, min(limit, angle))


def _between(axis: range, angle: int) -> tuple[int, float]:
    position = min(max((angle - axis.start) / axis.step, 0), len(axis) - 1)
    below = min(int(position), len(axis) - 2)
    return below, position - below
