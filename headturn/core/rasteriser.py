"""The compiled loops that fill a head's triangles."""

import numpy as np

from headturn.core.arrays import Floats, Image, Indices
from headturn.core.compiled import compiled
from headturn.core.fitted import fitted

_FAR = 1e9


def interpolate(flat_xy: Floats, values: Floats, size: int) -> Floats:
    """Each vertex's three values, spread over the flattened head: (size, size, 3), and 0 outside it."""
    maps = np.zeros((size, size, 3), np.float32)
    points = np.column_stack([flat_xy, values[:, 2]]).astype(np.float32)  # the third passes for a depth
    rasterise(points, fitted("head")["triangles"], np.ascontiguousarray(values[:, :2], np.float32), maps)
    maps[maps[..., 0] >= _FAR, 0] = 0
    return np.ascontiguousarray(maps[..., [1, 2, 0]])


@compiled
def rasterise(points: Floats, triangles: Indices, texture_xy: Floats, nearest: Floats) -> None:
    """Fill `nearest`, (size, size, 3), with each pixel's least depth and its place in the texture."""
    size = len(nearest)
    nearest[:, :, 0] = _FAR
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        ax, ay = points[a, 0], points[a, 1]
        bx, by, cx, cy = points[b, 0] - ax, points[b, 1] - ay, points[c, 0] - ax, points[c, 1] - ay
        area = bx * cy - cx * by
        if abs(area) < 1e-6:
            continue
        left, right = int(np.ceil(ax + min(0, bx, cx))), int(np.floor(ax + max(0, bx, cx)))
        top, bottom = int(np.ceil(ay + min(0, by, cy))), int(np.floor(ay + max(0, by, cy)))
        inverse_area = np.float32(1) / area
        for y in range(max(top, 0), min(bottom, size - 1) + 1):
            for x in range(max(left, 0), min(right, size - 1) + 1):
                dx, dy = np.float32(x) - ax, np.float32(y) - ay
                wb, wc = (dx * cy - dy * cx) * inverse_area, (dy * bx - dx * by) * inverse_area
                wa = np.float32(1) - wb - wc
                if min(wa, wb, wc) < -1e-4:
                    continue
                depth = wa * points[a, 2] + wb * points[b, 2] + wc * points[c, 2]
                if depth < nearest[y, x, 0]:
                    nearest[y, x, 0] = depth
                    nearest[y, x, 1] = wa * texture_xy[a, 0] + wb * texture_xy[b, 0] + wc * texture_xy[c, 0]
                    nearest[y, x, 2] = wa * texture_xy[a, 1] + wb * texture_xy[b, 1] + wc * texture_xy[c, 1]


@compiled
def paint(nearest: Floats, texture: Image, view: Image) -> None:
    height, width, channels = texture.shape
    for y in range(len(view)):
        for x in range(len(view)):
            if nearest[y, x, 0] >= _FAR:
                continue
            u = min(max(nearest[y, x, 1], 0), width - 1.001)
            v = min(max(nearest[y, x, 2], 0), height - 1.001)
            column, row = int(u), int(v)
            across, down = u - column, v - row
            for k in range(channels):
                upper = texture[row, column, k] * (1 - across) + texture[row, column + 1, k] * across
                lower = texture[row + 1, column, k] * (1 - across) + texture[row + 1, column + 1, k] * across
                view[y, x, k] = upper * (1 - down) + lower * down + 0.5
