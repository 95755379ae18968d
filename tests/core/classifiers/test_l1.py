import numpy as np
import pytest
from scipy.optimize import linprog

from headturn.core.classifiers.iteration import Effort
from headturn.core.classifiers.l1 import L1_SOLVERS, dalm

THOROUGH = Effort(steps=50_000, tolerance=1e-6)
every_solver = pytest.mark.parametrize("solve", L1_SOLVERS.values(), ids=L1_SOLVERS)


@every_solver
@pytest.mark.parametrize("count", [20, 65], ids=["tall", "wide"])
def test_solutions_meet_the_optimality_conditions(solve, dictionary, probes, count):
    atoms, penalty = dictionary.atoms[:count], 0.01
    x = solve(atoms, probes, penalty, THOROUGH)
    subgradient = (probes - x @ atoms) @ atoms.T / penalty
    used = np.abs(x) > 1e-5
    assert np.abs(subgradient).max() < 1 + 1e-4
    np.testing.assert_allclose(subgradient[used], np.sign(x[used]), atol=1e-4)
    assert used.any(axis=1).all()


@every_solver
def test_orthonormal_atoms_give_the_soft_threshold(solve, dictionary, probes):
    atoms = np.linalg.qr(dictionary.atoms[:20].T).Q.T
    correlations = probes @ atoms.T
    expected = np.sign(correlations) * np.maximum(np.abs(correlations) - 0.02, 0)
    np.testing.assert_allclose(solve(atoms, probes, 0.02, THOROUGH), expected, atol=1e-6)


@pytest.mark.parametrize("name", ["dalm", "palm"])
def test_without_a_penalty_the_lagrangian_methods_solve_the_linear_program(name, dictionary, probes):
    atoms, probe = dictionary.atoms[:, ::4], probes[0, ::4]
    program = linprog(np.ones(2 * len(atoms)), A_eq=np.hstack([atoms.T, -atoms.T]), b_eq=probe)
    x = L1_SOLVERS[name](atoms, probe[None], 0, THOROUGH)[0]
    np.testing.assert_allclose(x @ atoms, probe, atol=1e-4)
    assert np.abs(x).sum() == pytest.approx(program.fun, rel=1e-3)


@every_solver
def test_a_probes_answer_does_not_depend_on_its_batch(solve, dictionary, probes):
    effort = Effort(steps=500, tolerance=1e-2)
    alone = [solve(dictionary.atoms, probe[None], 0.01, effort)[0] for probe in probes]
    np.testing.assert_allclose(solve(dictionary.atoms, probes, 0.01, effort), alone, atol=1e-8)


def test_costly_atoms_go_unused(dictionary, probes):
    costs = np.tile(np.where(dictionary.owners == 0, 1e6, 1.0), (len(probes), 1))
    x = dalm(dictionary.atoms, probes, 0.01, THOROUGH, costs)
    assert np.abs(x[:, dictionary.owners == 0]).max() < 1e-6
