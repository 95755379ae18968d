import numpy as np
import pytest

from headturn.core.warp import Square, similarity_between, transform_points, warp


@pytest.mark.parametrize("side", [40, 200, 900])
def test_a_spot_lands_where_the_matrix_says_at_any_scale(side):
    y, x = np.mgrid[:1000, :1000]
    spot = np.array([500 + 0.2 * side, 480 - 0.1 * side, 0])
    image = (255 * np.exp(-((x - spot[0]) ** 2 + (y - spot[1]) ** 2) / (side / 15) ** 2)).astype(np.uint8)
    matrix = Square(500, 480, side, 0.4).to_patch(64)
    patch = warp(image, matrix, 64).astype(float)
    centre = (np.indices(patch.shape) * patch).sum(axis=(1, 2))[::-1] / patch.sum()
    assert centre == pytest.approx(transform_points(spot[None], matrix)[0, :2], abs=0.1)


def test_shrinking_does_not_alias():
    stripes = np.tile(np.array([0, 255], np.uint8), (800, 400))
    assert np.ptp(warp(stripes, Square(400, 400, 390).to_patch(64), 64)) < 60


def test_a_known_similarity_is_found_again():
    points = np.random.default_rng(0).normal(size=(5, 3))
    matrix = Square(3, -2, 7, -0.8).to_patch(20)
    assert similarity_between(points[:, :2], transform_points(points, matrix)[:, :2]) == pytest.approx(matrix)
