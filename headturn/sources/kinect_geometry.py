"""A typical Kinect v1, for when a unit's own calibration is not at hand."""

import numpy as np

from headturn.core.camera import Intrinsics
from headturn.core.depth import DepthImage

# Rounded from the calibration of Biwi's Kinect.
COLOUR_CAMERA = Intrinsics(518.0, (320.0, 240.0))
DEPTH_CAMERA = Intrinsics(576.0, (320.0, 240.0))
DEPTH_TO_COLOUR_MM = np.array([-24.0, 0.0, 0.0])

# Raw readings are disparities, linear in 1 / distance. The line is Nicolas Burrus's calibration.
_PER_METRE = 3.3309495161 - 0.0030711016 * np.arange(2048)
_MM_BY_RAW = np.where(_PER_METRE > 0.1, np.rint(1000 / _PER_METRE), 0).astype(np.uint16)  # up to 10 m


def raw_to_mm(raw: DepthImage) -> DepthImage:
    """11-bit readings to millimetres. 2047, which means no reading, becomes 0."""
    return _MM_BY_RAW.take(raw, mode="clip")
