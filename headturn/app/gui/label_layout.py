"""Where labels go, so that they cover neither each other nor a face."""

from collections.abc import Sequence

import numpy as np

from headturn.core.arrays import Floats
from headturn.core.face import Box

RINGS = 6  # how many of its own heights a label may stray from its face
# Above the face, below it, the same flush with either edge or beside it, and at its sides; best first.
_ACROSS = np.array([0, 0, -0.5, 0.5, -0.5, 0.5, 1, -1, -1, 1, -1, 1])
_DOWN = np.array([-1, 1, -1, -1, 1, 1, 0, 0, -1, -1, 1, 1])


def place_labels(
    faces: Sequence[Box], sizes_wh: dict[int, tuple[float, float]], area: Box, gap: float
) -> dict[int, Box]:
    """Labels by their face's index. The first in `sizes_wh` choose first; one with no room is left out."""
    taken = np.array([*faces, *[(0, 0, -np.inf, 0)] * len(sizes_wh)], float).reshape(-1, 4)
    placed: dict[int, Box] = {}
    for index, size_wh in sizes_wh.items():
        corners_xy = _places(faces[index], size_wh, area, gap)
        low, high = corners_xy[:, None] - gap / 2, corners_xy[:, None] + size_wh + gap / 2
        hits = ((low < taken[:, :2] + taken[:, 2:]) & (high > taken[:, :2])).all(axis=2)
        if hits.any(axis=1).all() and faces[index].height > area.height / 2:
            hits[:, index] = False  # a face that fills the picture has to bear its own label
        if (free := np.flatnonzero(~hits.any(axis=1))).size:
            x, y = corners_xy[free[0]].tolist()
            taken[len(faces) + len(placed)] = placed[index] = Box(x, y, *size_wh)
    return placed


def _places(face: Box, size_wh: tuple[float, float], area: Box, gap: float) -> Floats:
    """Top left corners, from the nearest ring to the furthest."""
    width, height = size_wh
    away = gap + np.arange(RINGS)[:, None] * (height + gap)
    x = face.centre[0] - width / 2 + _ACROSS * ((face.width + width) / 2 + gap + away * (_DOWN == 0))
    y = face.centre[1] - height / 2 + _DOWN * ((face.height + height) / 2 + away)
    corners_xy = np.column_stack([x.ravel(), y.ravel()])
    return np.asarray(corners_xy.clip(area[:2], (area.x + area.width - width, area.y + area.height - height)))
