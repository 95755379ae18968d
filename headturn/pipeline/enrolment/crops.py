"""The face crops that the gallery keeps. Everything else about a person is computed from them."""

import io
from collections.abc import Iterable

import cv2
import numpy as np
from PIL import Image as Pillow

from headturn.core.arrays import Image
from headturn.core.face import Face
from headturn.core.warp import Square, transform_points, warp
from headturn.pipeline.faces.finder import FaceFinder
from headturn.sources.photo import load_photo

CROP_PX = 256
# Part of the gallery's format: a crop is upright, centred on the face, and this much wider than its region.
CROP_MARGIN = 1.1
_INSIDE_FACE = np.s_[68:188, 78:178]
# The tuning people's photos all have 0.26 or more. Blurred by a 25th of the face, none has over 0.22.
LEAST_SHARPNESS = 0.23


def cut_crop(rgb: Image, face: Face, bystanders: Iterable[Face]) -> bytes:
    """A JPEG of the face alone, with no metadata."""
    to_crop = face.region._replace(side=face.region.side * CROP_MARGIN).to_patch(CROP_PX)
    crop = warp(rgb, to_crop, CROP_PX)
    hidden = np.zeros(crop.shape[:2], np.uint8)
    for other, value in [*((bystander, 1) for bystander in bystanders), (face, 0)]:
        outline = cv2.convexHull(transform_points(other.landmarks, to_crop)[:, :2].astype(np.int32))
        cv2.fillConvexPoly(hidden, outline, value)
    crop[hidden > 0] = 128
    jpeg = io.BytesIO()
    Pillow.fromarray(crop).save(jpeg, "JPEG", quality=95)
    return jpeg.getvalue()


def read_crop(finder: FaceFinder, crop: bytes) -> tuple[Image, Face]:
    rgb = load_photo(io.BytesIO(crop))
    centre = (len(rgb) - 1) / 2
    face = finder.at(rgb, Square(centre, centre, len(rgb) / CROP_MARGIN))
    # A blurred face can still be recognised from a good photo, but as a photo it attracts every blurred face.
    return rgb, face if _sharpness(rgb) >= LEAST_SHARPNESS else face.noting(quality=0)


def _sharpness(crop: Image) -> float:
    """The contrast of the face's fine detail, as a share of that of its features."""
    grey = cv2.resize(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), (CROP_PX, CROP_PX)).astype(np.float32)
    fine, middle, coarse = (cv2.GaussianBlur(grey, (0, 0), sigma)[_INSIDE_FACE] for sigma in (1.5, 3, 9))
    return float(np.std(fine - middle) / (np.std(middle - coarse) + 1e-6))
