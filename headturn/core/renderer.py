"""A z-buffer renderer for textured heads."""

import numpy as np

from headturn.core.arrays import Floats, Image
from headturn.core.fitted import fitted
from headturn.core.head import Head
from headturn.core.rasteriser import paint, rasterise
from headturn.core.rotation import Pose

BACKGROUND = 110


def render(head: Head, placed: Floats, size: int) -> Image:
    """Draw the head once for each placing of its vertices.

    placed: (views, vertices, 3) in pixels. Returns (views, size, size, channels).
    """
    views = np.full((len(placed), size, size, head.texture.shape[2]), BACKGROUND, np.uint8)
    texture = np.require(head.texture, requirements=["C", "W"])
    nearest = np.empty((size, size, 3), np.float32)
    for points, view in zip(np.ascontiguousarray(placed, np.float32), views, strict=True):
        rasterise(points, fitted("head")["triangles"], head.texture_xy, nearest)
        paint(nearest, texture, view)
    return views


def portrait(head: Head, pose: Pose, size: int) -> Image:
    """The whole head at a pose, for people to look at."""
    placed = (head.vertices - (0, -0.1, 0.4)) @ pose.matrix().T * size / 1.55 + size / 2
    view: Image = render(head, placed[None], size)[0]
    return view
