import subprocess
import sys

import numpy as np
import pytest

from headturn.core.arrays import unit
from headturn.core.classifiers.on_block import BLOCK_CLASSIFIERS

pytestmark = pytest.mark.filterwarnings("error")
every_classifier = pytest.mark.parametrize("classify", BLOCK_CLASSIFIERS.values(), ids=BLOCK_CLASSIFIERS)


@pytest.fixture(scope="module", params=[(16, 8), (40, 30)], ids=["128 features", "1200 features"])
def vectors(request, shrunk_faces):
    """(8 people, 10 photos, features), centred as descriptors are."""
    pixels = shrunk_faces(*request.param).reshape(13, 10, -1)
    return unit(pixels - pixels.mean(axis=(0, 1)))[:8].astype(np.float32)


@pytest.fixture(scope="module")
def block(vectors):
    """Each person's 27 atoms are nearly collinear, and span only four dimensions."""
    mixtures = np.random.default_rng(0).dirichlet(np.ones(3), 27).astype(np.float32)
    return unit(vectors[:, :1] + 0.4 * mixtures @ vectors[:, 1:4])


@every_classifier
def test_new_photos_are_named_from_a_rank_deficient_block(classify, block, vectors):
    residuals = np.array([classify(block, photos[4:7]) for photos in vectors])
    assert residuals.shape == (8, 8)
    assert np.count_nonzero(residuals.argmin(axis=1) == np.arange(8)) >= 7


@every_classifier
def test_a_cell_past_the_last_view_repeats_atoms_and_still_names_people(classify, block, vectors):
    repeating = np.tile(block[:, :9], (1, 3, 1))
    best = [classify(repeating, photos[4:7]).argmin() for photos in vectors]
    assert np.count_nonzero(best == np.arange(8)) >= 7


@every_classifier
@pytest.mark.parametrize("people", [1, 3])
def test_identical_atoms_and_frames_are_safe(classify, vectors, people):
    block = vectors[:people, :1].repeat(27, axis=1)
    residuals = classify(block, vectors[people - 1, :1].repeat(5, axis=0))
    assert residuals.argmin() == people - 1
    assert residuals.min() < 0.1


@every_classifier
def test_a_blank_probe_gives_finite_residuals(classify, block):
    assert np.isfinite(classify(block, np.zeros_like(block[0, :1]))).all()


def test_only_set_hull_looks_past_the_newest_frame(block, vectors):
    frames = vectors[2, 4:8]
    looks_back = [
        name
        for name, classify in BLOCK_CLASSIFIERS.items()
        if not np.allclose(classify(block, frames), classify(block, frames[-1:]))
    ]
    assert looks_back == ["set-hull"]


def test_residuals_are_those_of_the_full_feature_space(block, vectors):
    atoms, probe = block.reshape(8 * 27, -1).astype(float), vectors[0, 5]
    x = np.linalg.solve(atoms @ atoms.T + 0.1 * np.eye(len(atoms)), atoms @ probe).reshape(8, 27)
    expected = [np.linalg.norm(probe - own @ person) for own, person in zip(x, block, strict=True)]
    np.testing.assert_allclose(BLOCK_CLASSIFIERS["crc"](block, probe[None]), expected, atol=1e-6)


def test_importing_them_does_not_import_scikit_learn():
    check = "import sys, headturn.core.classifiers.on_block; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
