import cv2
import numpy as np
import pytest

from headturn.core.arrays import unit
from headturn.core.classifiers.labelled import LabelledAtoms
from headturn.sources.photo import load_photo


@pytest.fixture(scope="session")
def shrunk_faces(orl):
    """Gives (13 people, 10 photos, height, width) grey levels."""
    photos = [[load_photo(path)[..., 0] for path in paths] for paths in orl.values()]

    def shrink(height, width):
        size = (width, height)
        small = [[cv2.resize(photo, size, interpolation=cv2.INTER_AREA) for photo in own] for own in photos]
        return np.array(small, dtype=float)

    return shrink


@pytest.fixture(scope="session")
def dictionary(shrunk_faces):
    """65 atoms of 42 features, so that many combinations fit any probe."""
    return LabelledAtoms(unit(shrunk_faces(7, 6)[:, :5].reshape(65, -1)), np.repeat(np.arange(13), 5))


@pytest.fixture(scope="session")
def probes(shrunk_faces):
    return unit(shrunk_faces(7, 6)[:4, 7].reshape(4, -1))
