"""The `pixels` descriptor: the grey levels themselves, as in the paper."""

import numpy as np

from headturn.core.arrays import Floats, Image, unit
from headturn.core.descriptors.rendered import SIZE, Rendered, by_quarter, face_mask
from headturn.core.lattice import Turn

SIDE = SIZE // 2


class Pixels(Rendered):
    name = "pixels"
    features = SIDE * SIDE
    ridge_per_atom = 0.05
    symmetry_weight = 0.0

    def describe(self, greys: Image, turns: list[Turn]) -> Floats:
        halved = greys.reshape(-1, SIDE, 2, SIDE, 2, 1).sum(axis=(2, 4), dtype=np.float32)
        masks = np.array([face_mask(turn, SIDE) for turn in turns])
        levels, weights = (by_quarter(maps).reshape(len(greys), self.parts, -1) for maps in (halved, masks))
        brightness = np.average(levels, axis=2, weights=weights + 1e-6, keepdims=True)
        return self.normalised(((levels - brightness) * weights).reshape(len(greys), -1))

    def normalised(self, vectors: Floats) -> Floats:
        """Each part by itself, since a shadow takes the contrast out of one side."""
        by_part = unit(vectors.reshape(*vectors.shape[:-1], self.parts, -1))
        return by_part.reshape(vectors.shape) * np.float32(self.parts**-0.5)
