"""CMU PIE, as the MATLAB files of cropped faces in which it circulates."""

import math
import zlib
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from headturn.core.arrays import Image
from headturn.errors import HeadturnError

_POSE_C09 = "Pose09_64x64.mat"


def read_pie(path: Path) -> list[Image]:
    """Each person's (photos, side, side) grey images, from a .mat file or the folder that holds pose C09."""
    file = path / _POSE_C09 if path.is_dir() else path
    if not file.is_file():
        raise HeadturnError(f"{file} does not exist; choose the folder that holds {_POSE_C09}.")
    unusable = HeadturnError(
        f"{file} is not a PIE file; use a MATLAB 5 to 7 file with square images in 'fea' and labels in 'gnd'."
    )
    try:
        contents = loadmat(file, variable_names=("fea", "gnd"))
        pixels, labels = np.asarray(contents["fea"], float), np.asarray(contents["gnd"], float).ravel()
        side = math.isqrt(pixels.shape[1])
        # MATLAB stores an image column by column.
        images = pixels.reshape(len(labels), side, side).mT
    except OSError, ValueError, TypeError, LookupError, NotImplementedError, MatReadError, zlib.error:
        raise unusable from None
    if not (images.size and np.isfinite(images).all() and np.isfinite(labels).all()):
        raise unusable
    white = 1 if images.max() <= 1 else 255  # copies circulate at both scales
    grey = np.rint(images.clip(0, white) * (255 / white)).astype(np.uint8)
    return [grey[labels == label] for label in np.unique(labels)]
