"""Each method against its paper's formula, written out the slow way."""

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import pdist
from sklearn.linear_model import LassoLars

from headturn.core.arrays import unit
from headturn.core.classifiers.fusion import fuse_residuals, scatter_filters
from headturn.core.classifiers.iteration import Effort
from headturn.core.classifiers.regression import leave_one_out_errors, lrc_residuals, urc_projection
from headturn.core.classifiers.set_hull import hull_coefficients, hull_residuals, three_descriptions
from headturn.core.classifiers.sparse import esrc_residuals, src_residuals, wsrc_residuals

THOROUGH = Effort(steps=50_000, tolerance=1e-7)


def lasso(atoms, probe):
    return LassoLars(alpha=0.01 / len(probe), fit_intercept=False).fit(atoms.T, probe).coef_


def residuals_of(x, atoms, owners, probe):
    return [np.linalg.norm(probe - x[owners == i] @ atoms[owners == i]) for i in np.unique(owners)]


def off_span(atoms, vector):
    return vector - np.linalg.lstsq(atoms.T, vector)[0] @ atoms


def test_lrc_measures_the_distance_to_each_span(dictionary, probes):
    expected = [np.linalg.norm(off_span(own, probes[0])) for own in dictionary.atoms.reshape(13, 5, -1)]
    np.testing.assert_allclose(lrc_residuals(dictionary, probes, 1e-10)[0], expected, atol=1e-8)


def test_leave_one_out_errors_match_leaving_each_atom_out(dictionary):
    atoms = dictionary.atoms[:5]
    expected = [off_span(np.delete(atoms, row, axis=0), atoms[row]) for row in range(5)]
    np.testing.assert_allclose(leave_one_out_errors(atoms, 1e-8), expected, atol=1e-5)


def test_urc_keeps_orthonormal_directions_with_the_least_error(dictionary):
    errors = np.concatenate([leave_one_out_errors(own, 1e-6) for own in dictionary.atoms.reshape(13, 5, -1)])
    principal = np.linalg.svd(dictionary.atoms).Vh[:20].T
    least = np.linalg.svd(errors @ principal, compute_uv=False)[10:]
    projection = urc_projection(dictionary, 20, 0.5, 1e-6)
    np.testing.assert_allclose(projection.T @ projection, np.eye(10), atol=1e-10)
    np.testing.assert_allclose(np.linalg.norm(errors @ projection), np.linalg.norm(least))


def test_wsrc_is_src_on_gaussian_weighted_atoms(dictionary, probes):
    atoms, probe = dictionary.atoms, probes[0]
    weights = np.exp(-((atoms - probe) ** 2).sum(axis=1) / (2 * pdist(atoms).mean() ** 2))
    weighted = atoms * weights[:, None]
    expected = residuals_of(lasso(weighted, probe), weighted, dictionary.owners, probe)
    np.testing.assert_allclose(wsrc_residuals(dictionary, probes, 0.01, THOROUGH)[0], expected, atol=1e-5)


def test_esrc_lends_everyone_the_variations(dictionary, probes):
    block = dictionary.atoms.reshape(13, 5, -1)
    variations = unit(block - block.mean(axis=1, keepdims=True)).reshape(65, -1)
    x = lasso(np.vstack([dictionary.atoms, variations]), probes[0])
    expected = residuals_of(x[:65], dictionary.atoms, dictionary.owners, probes[0] - x[65:] @ variations)
    np.testing.assert_allclose(esrc_residuals(dictionary, probes, 0.01, THOROUGH)[0], expected, atol=1e-5)


def test_the_hull_solution_matches_a_general_constrained_solver(dictionary, probes):
    atoms = dictionary.atoms[:15]
    stacked = np.vstack([probes, -atoms])
    split = np.vstack([stacked, -stacked])  # positive and negative parts, which make the objective smooth
    in_mixture = np.arange(len(stacked)) < len(probes)
    reference = minimize(
        lambda parts: ((parts @ split) ** 2).sum() / 2 + 0.01 * parts.sum(),
        np.zeros(len(split)),
        jac=lambda parts: split @ (parts @ split) + 0.01,
        bounds=[(0, None)] * len(split),
        constraints={"type": "eq", "fun": lambda parts: np.subtract(*np.split(parts, 2)) @ in_mixture - 1},
        method="SLSQP",
        options={"ftol": 1e-14, "maxiter": 1000},
    )
    solution = np.hstack(hull_coefficients(atoms, probes[None], 0.01, THOROUGH))[0]
    np.testing.assert_allclose(solution, np.subtract(*np.split(reference.x, 2)), atol=1e-4)


def test_the_hull_of_one_probe_is_src(dictionary, probes):
    expected = src_residuals(dictionary, probes, 0.01, THOROUGH)
    np.testing.assert_allclose(
        hull_residuals(dictionary, probes[:, None], 0.01, THOROUGH), expected, atol=1e-5
    )


def test_an_image_brings_its_mirror_and_mid_intensity_image():
    described = three_descriptions(np.array([[[0.0, 100.0], [255.0, 5.0]]]), white=255)
    expected = np.array([[0, 100, 255, 5], [100, 0, 5, 255], [0, 15500, 0, 1250]], dtype=float)
    np.testing.assert_allclose(described[0], unit(expected))


def test_scatter_filters_keep_the_columns_that_vary_between_and_within_people():
    images = np.array([[[0.0, 1, 7]], [[0, -1, 7]], [[9, 1, 7]], [[9, -1, 7]]])
    filters = scatter_filters(images, np.array([0, 0, 1, 1]), components=1)
    np.testing.assert_allclose(filters, [np.eye(3), np.diag([1, 0, 0]), np.diag([0, 1, 0])], atol=1e-12)


def test_one_sure_kind_outweighs_two_unsure_ones():
    sure, unsure = np.array([[0.1, 0.8, 0.9]]), np.array([[5.1, 5.0, 9.0]])
    np.testing.assert_allclose(fuse_residuals([sure, unsure, unsure]), [[1 / 740, 245 / 296, 1]])
