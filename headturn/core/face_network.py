"""A recognition network, as all above the models know it, and the alignment that such networks share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from headturn.core.arrays import Floats, Image
from headturn.core.warp import similarity_between

ALIGNED_PX = 112
_ARCFACE_XY = np.array([[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]])
_ZOOM = 0.96  # keeps more of a profile in the square


@dataclass(frozen=True, eq=False)
class FaceNetwork:
    name: str
    embed: Callable[[Image], Floats]  # takes an aligned RGB face
    means: Mapping[str, Floats]  # what all faces share in its embeddings; see scripts/fit_descriptors.py
    origin: str  # changes with the network's file and with what was fitted for it

    @property
    def features(self) -> int:
        return int(self.means["photos"].shape[1])


def alignment_of(five_xy: Floats) -> Floats:
    """The (2, 3) similarity that puts the eyes, the nose and the mouth's corners where ArcFace has them."""
    return similarity_between(five_xy, _ALIGNED_XY)


_ALIGNED_XY = (_ARCFACE_XY - _ARCFACE_XY[2]) * _ZOOM + _ARCFACE_XY[2]
