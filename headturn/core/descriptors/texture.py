"""The `texture` descriptor: histograms of gradient directions. It needs no network."""

from collections.abc import Mapping
from functools import cache, lru_cache

import numpy as np

from headturn.core.arrays import Floats, Image
from headturn.core.compiled import compiled
from headturn.core.descriptors.rendered import SIZE, Rendered, by_quarter, face_mask
from headturn.core.lattice import Grid, Turn

SQUARE_PX = 5
SQUARES = SIZE // SQUARE_PX
DIRECTIONS = 12  # over the full circle: which side of an edge is darker tells people apart
MEAN_GRID = Grid(range(-75, 76, 15), range(-60, 61, 15))


class Texture(Rendered):
    name = "texture"
    features = SQUARES * SQUARES * DIRECTIONS
    ridge_per_atom = 0.2
    symmetry_weight = 1.5

    def __init__(self, statistics: Mapping[str, Floats]) -> None:
        """statistics, from scripts/fit_descriptors.py.

        means: (MEAN_GRID, features), what everyone has in common at each turn.
        nuisance: (parts, part's features, n), the directions that light and expression move a part in,
        each scaled so that taking it out damps it by the right amount.
        """
        super().__init__()
        means = statistics["means"].astype(np.float32)
        self._mean_at = lru_cache(maxsize=512)(lambda turn: MEAN_GRID.weights([turn])[0] @ means)
        self._nuisance = statistics["nuisance"].astype(np.float32)

    def describe(self, greys: Image, turns: list[Turn]) -> Floats:
        centred = histograms(greys) - np.array([self._mean_at(turn) for turn in turns])
        masks = np.array([face_mask(turn, SQUARES) for turn in turns])
        masked = by_quarter(centred.reshape(-1, SQUARES, SQUARES, DIRECTIONS) * masks)
        parts = masked.reshape(len(greys), self.parts, -1).swapaxes(0, 1)
        steady = parts - parts @ self._nuisance @ self._nuisance.swapaxes(1, 2)
        return self.normalised(steady.swapaxes(0, 1).reshape(len(greys), -1))


def histograms(greys: Image) -> Floats:
    """(n, size, size) to (n, features): for each square, the root of each direction's share of the edges."""
    padded = np.zeros((len(greys), SQUARES + 2, SQUARES + 2, DIRECTIONS), np.float32)
    _accumulate(np.ascontiguousarray(greys), _gradient_table(), padded)
    sums = padded[:, 1:-1, 1:-1]
    energy = sums.sum(axis=3, keepdims=True)
    # Adding the face's mean energy keeps flat skin from being amplified into noise.
    shares: Floats = sums / (energy + energy.mean(axis=(1, 2), keepdims=True) + 1e-6)
    return np.sqrt(shares).reshape(len(greys), -1)


@cache
def _gradient_table() -> Floats:
    """Direction, in bins, and strength of every gradient that bytes can give: (511, 511, 2)."""
    down, across = np.mgrid[-255:256, -255:256].astype(np.float32)
    direction = np.arctan2(down, across) / (2 * np.pi) % 1 * DIRECTIONS
    return np.dstack([direction, np.hypot(down, across) ** 0.75]).astype(np.float32)


@compiled
def _accumulate(greys: Image, table: Floats, padded: Floats) -> None:
    """Share each gradient between its two nearest directions and four nearest squares."""
    for n in range(len(greys)):
        grey, sums = greys[n], padded[n]
        for y in range(1, SIZE - 1):
            row, down = divmod((y + 0.5) / SQUARE_PX + 0.5, 1)
            for x in range(1, SIZE - 1):
                position = (x + 0.5) / SQUARE_PX + 0.5
                column = int(position)
                across = position - column
                dy = 255 + np.int64(grey[y + 1, x]) - np.int64(grey[y - 1, x])
                dx = 255 + np.int64(grey[y, x + 1]) - np.int64(grey[y, x - 1])
                first = min(int(table[dy, dx, 0]), DIRECTIONS - 1)
                second = first + 1 if first + 1 < DIRECTIONS else 0
                for_second = table[dy, dx, 1] * (table[dy, dx, 0] - first)
                for_first = table[dy, dx, 1] - for_second
                for i in range(2):
                    for j in range(2):
                        share = (down if i else 1 - down) * (across if j else 1 - across)
                        sums[int(row) + i, column + j, first] += share * for_first
                        sums[int(row) + i, column + j, second] += share * for_second
