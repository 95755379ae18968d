"""Names for the arrays that pass between modules."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Indices = NDArray[np.integer[Any]]
type Image = NDArray[np.uint8]  # (height, width, 3) RGB, or (height, width) grey


def unit(vectors: Floats) -> Floats:
    """Scale each vector along the last axis to length 1; a zero vector stays zero."""
    if vectors.ndim == 1:  # several times a frame, and in a third of the time
        return np.asarray(vectors / max(math.sqrt(vectors @ vectors), 1e-12))
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    scaled: Floats = vectors / np.maximum(lengths, 1e-12)
    return scaled
