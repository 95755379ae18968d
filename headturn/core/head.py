"""A 3D head from one photo: the generic elastic model (GEM)."""

from dataclasses import dataclass

import cv2
import numpy as np

from headturn.core.arrays import Floats, Image, unit
from headturn.core.face import LANDMARK_COUNT
from headturn.core.fitted import fitted
from headturn.core.pose import fit_rigidly, generic_face
lazy from headturn.core.rasteriser import interpolate  # numba is slow to import, and only enrolment needs it

TEXTURE_PX = 288
# The cosine at which the skull is seen. At its grazing edge, a photo shows as much background as head.
GRAZING, WELL_SEEN = 0.4, 0.6
INSIDE_EDGE = 0.03, 0.1  # in face heights; further inside the face than this, no view shows background
# In face heights from the midline: how much of the far side shows face-on, and the yaw that leaves none.
FAR_SIDE_REACH, FAR_SIDE_GONE_SINE, BLEND_WIDTH = 0.5, 0.75, 0.12
SYMMETRIC_FROM_SINE, GENERIC_FROM_SINE = 0.15, 0.4  # the landmarks of a turned face are partly guessed
FILL_LEVELS = 5


@dataclass(frozen=True)
class Head:
    vertices: Floats  # (n, 3), frontal; the first 468 are the landmarks
    texture_xy: Floats  # (n, 2), where each vertex lies in `texture`
    texture: Image  # (height, width, channels): the head, flattened


def build_head(
    photo: Image, landmarks: Floats, texture_px: int = TEXTURE_PX, *, with_surroundings: bool = False
) -> Head:
    """x and y come from the person's landmarks, depth from the generic head, texture from the photo.

    with_surroundings: in place of a skull, a brim round the face carries whatever the photo shows there.
    """
    generic = fitted("head")
    shape = generic["brimmed" if with_surroundings else "vertices"]
    fit = fit_rigidly(generic_face(), landmarks)
    own = fit.undo(landmarks) - generic_face()
    rings = (len(shape) - LANDMARK_COUNT) // len(generic["outline"])
    offsets = np.vstack([own, np.tile(own[generic["outline"]], (rings, 1))])
    yaw_sine = -float(fit.rotation[2, 0])
    nearness = shape[:, 0] * np.sign(yaw_sine)

    reach = FAR_SIDE_REACH * max(1 - abs(yaw_sine) / FAR_SIDE_GONE_SINE, 0)
    seen = _ramp(nearness, -reach - BLEND_WIDTH / 2, -reach + BLEND_WIDTH / 2)
    if not with_surroundings:
        seen *= _free_of_background(fit.rotation)
    flat_xy = (generic["flat_xy"] * texture_px - 0.5).astype(np.float32)
    texture = _unwrapped(np.atleast_3d(photo), fit.apply(shape + offsets), seen, flat_xy, texture_px)

    near = _ramp(nearness, -BLEND_WIDTH, BLEND_WIDTH)[:, None]
    symmetric = near * offsets + (1 - near) * offsets[generic["twins"]] * (-1, 1, 1)
    offsets += _ramp(abs(yaw_sine), SYMMETRIC_FROM_SINE, GENERIC_FROM_SINE) * (symmetric - offsets)
    offsets *= (1 - _ramp(abs(yaw_sine), GENERIC_FROM_SINE, 1.2)) * np.array([1, 1, 0])
    return Head((shape + offsets).astype(np.float32), flat_xy, texture)


def _free_of_background(rotation: Floats) -> Floats:
    """For each vertex, from 0 to 1: how surely a photo at this rotation shows the head there."""
    generic = fitted("head")
    sure = _ramp(-unit(generic["normals"]) @ rotation[2], GRAZING, WELL_SEEN) * generic["is_head"]
    sure[:LANDMARK_COUNT] = np.maximum(sure[:LANDMARK_COUNT], _ramp(generic["from_edge"], *INSIDE_EDGE))
    return np.asarray(sure)


def _unwrapped(photo: Image, placed: Floats, seen: Floats, flat_xy: Floats, size: int) -> Image:
    """The photo on the flattened head. What it lacks comes from the other side, or else from nearby."""
    maps = interpolate(flat_xy, np.column_stack([placed[:, :2], seen]), size)
    colours = cv2.remap(photo, maps[..., :2], None, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
    colours, weights = np.atleast_3d(colours).astype(np.float32), maps[..., 2:]
    borrowed = np.minimum(1 - weights, weights[:, ::-1])
    sums = weights * colours + borrowed * colours[:, ::-1]
    return np.asarray(_filled(np.dstack([sums, weights + borrowed]), FILL_LEVELS) + 0.5, np.uint8)


def _filled(weighted: Floats, levels: int) -> Floats:
    """Pull-push: colours times weights, then the weights, to colours whose gaps are filled smoothly."""
    sums, weights = weighted[..., :-1], weighted[..., -1:]
    if not levels:
        return np.asarray((sums + 1e-3 * sums.sum(axis=(0, 1))) / (weights + 1e-3 * weights.sum() + 1e-9))
    half = np.asarray(cv2.pyrDown(weighted), np.float32)
    half *= np.minimum(2, 1 / (half[..., -1:] + 1e-9))
    coarse = np.atleast_3d(cv2.pyrUp(_filled(half, levels - 1), dstsize=weighted.shape[1::-1]))
    return np.asarray(sums + (1 - weights) * coarse)


def _ramp(values: Floats | float, low: float, high: float) -> Floats:
    return np.asarray(np.clip((values - low) / (high - low), 0, 1))
