"""The pinhole camera. Its axes are x right, y down, z forward."""

from dataclasses import dataclass

import numpy as np

from headturn.core.arrays import Floats


@dataclass(frozen=True)
class Intrinsics:
    focal_px: float
    centre_xy: tuple[float, float]

    def project(self, points_xyz: Floats) -> Floats:
        """(..., 3) points in the camera's frame to (..., 2) pixels."""
        return np.add(self.focal_px * points_xyz[..., :2] / points_xyz[..., 2:], self.centre_xy, dtype=float)

    def rays(self, pixels_xy: Floats) -> Floats:
        """(..., 2) pixels to (..., 3) points at depth 1."""
        slopes = (pixels_xy - np.array(self.centre_xy)) / self.focal_px
        return np.concatenate([slopes, np.ones_like(slopes[..., :1])], axis=-1)
