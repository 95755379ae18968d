import numpy as np
import pytest

from headturn.core.classifiers.ridge import ridge_coefficients, ridge_projector


@pytest.mark.parametrize("count", [20, 65], ids=["primal", "dual"])
def test_ridge_solves_match_the_formula(dictionary, probes, count):
    atoms = dictionary.atoms[:count]
    projector = np.linalg.inv(atoms @ atoms.T + 0.1 * np.eye(count)) @ atoms
    np.testing.assert_allclose(ridge_projector(atoms, 0.1), projector, atol=1e-10)
    np.testing.assert_allclose(ridge_coefficients(atoms, probes.T, 0.1), projector @ probes.T, atol=1e-10)
