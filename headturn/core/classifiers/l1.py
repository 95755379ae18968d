"""Four solvers of one problem: minimise |y - A x|^2 / 2 + penalty |x|_1.

Each takes atoms (atoms, features) and probes (n, features), and returns coefficients (n, atoms).
"""

from collections.abc import Callable

import numpy as np
lazy from sklearn.linear_model import lars_path_gram  # slow to import, and only this solver needs it

from headturn.core.arrays import Floats
from headturn.core.classifiers.iteration import Effort, State, iterate
from headturn.core.classifiers.ridge import ridge_projector

type L1Solver = Callable[[Floats, Floats, float, Effort], Floats]

# These change how fast a solver converges, not its answer. They suit unit atoms and probes.
DALM_BETA = 0.05
_OVER_RELAXATION = 1.7
_PALM_FIRST_MU, _PALM_LAST_MU = 100.0, 10_000.0

_PALM_FEWEST_ROUNDS = 5
_PALM_MOST_STEPS_A_ROUND = 1000
_SAME_ATOM = 1e-8  # a squared distance


def dalm(
    atoms: Floats, probes: Floats, penalty: float, effort: Effort, costs: Floats | float = 1.0
) -> Floats:
    """The dual augmented Lagrangian method.

    A penalty of 0 asks for the least |x|_1 with A x = y exactly, so the atoms must span the features.
    costs: (n, atoms), a multiplier for each |x_j|.
    """
    projector = ridge_projector(atoms, penalty / DALM_BETA).T

    def nearest_fit(anchors: Floats, targets: Floats) -> Floats:
        return anchors + (targets - anchors @ atoms) @ projector

    return dalm_iterations(nearest_fit, (probes,), np.ones((len(probes), len(atoms))) * costs, effort)


def dalm_iterations(
    nearest_fit: Callable[..., Floats], per_probe: State, costs: Floats, effort: Effort
) -> Floats:
    """DALM's loop, with its dual variables u and z folded into one anchor, x - beta A'u.

    That leaves two matrix products a step. `nearest_fit(anchors, *per_probe)` gives the x with the least
    squared fitting error plus (penalty / beta) |x - anchor|^2. costs and the result: (n, unknowns).
    """

    def step(state: State) -> tuple[State, Floats]:
        _, anchors, limits, *constants = state
        fitted = nearest_fit(anchors, *constants)
        disagreement = _shrink(2 * fitted - anchors, limits) - fitted
        anchors = anchors + _OVER_RELAXATION * disagreement
        return (fitted, anchors, limits, *constants), disagreement / DALM_BETA

    zeros = np.zeros_like(costs)
    return iterate(step, (zeros, zeros, DALM_BETA * costs, *per_probe), effort)


def fista(atoms: Floats, probes: Floats, penalty: float, effort: Effort) -> Floats:
    """Fast iterative shrinkage: proximal gradient steps with momentum."""
    start = np.zeros((len(probes), len(atoms)))
    return _fista_from(start, atoms, probes, penalty, _safe_step_size(atoms), effort)


def palm(atoms: Floats, probes: Floats, penalty: float, effort: Effort) -> Floats:
    """The primal augmented Lagrangian method on A x + noise = y.

    With the noise eliminated, each round is an easier problem for FISTA: a larger penalty, and a probe
    shifted by the multiplier over mu, which doubles from round to round.
    """
    step_size = _safe_step_size(atoms)
    steps_a_round = min(max(effort.steps // _PALM_FEWEST_ROUNDS, 1), _PALM_MOST_STEPS_A_ROUND)
    inner = Effort(steps_a_round, effort.tolerance)

    def one_round(state: State) -> tuple[State, Floats]:
        previous, multipliers, mus, targets = state
        mu = float(mus[0])
        shifted, eased_penalty = targets + multipliers / mu, penalty + 1 / mu
        solved = _fista_from(previous, atoms, shifted, eased_penalty, step_size, inner)
        next_multipliers = (shifted - solved @ atoms) / eased_penalty
        error = np.hstack([next_multipliers - multipliers, (solved - previous) / eased_penalty])
        return (solved, next_multipliers, np.minimum(2 * mus, _PALM_LAST_MU), targets), error

    mus = np.full(len(probes), _PALM_FIRST_MU)
    start = (np.zeros((len(probes), len(atoms))), np.zeros_like(probes), mus, probes)
    return iterate(one_round, start, Effort(effort.steps // inner.steps, effort.tolerance), check_every=1)


def homotopy(atoms: Floats, probes: Floats, penalty: float, effort: Effort) -> Floats:
    """Follow the solution's path down to the penalty, one atom a step. Exact, so it needs no tolerance."""
    gram = atoms @ atoms.T
    # Repeated atoms tie at every step, which ends the path early.
    lengths = gram.diagonal()
    distinct = ~np.tril(lengths + lengths[:, None] - 2 * gram < _SAME_ATOM, -1).any(axis=1)
    gram = gram[np.ix_(distinct, distinct)] + 1e-9 * np.eye(distinct.sum())
    paths = (
        lars_path_gram(
            correlations,
            gram,
            n_samples=1,
            alpha_min=penalty,
            method="lasso",
            max_iter=effort.steps,
            return_path=False,
        )
        for correlations in probes @ atoms[distinct].T
    )
    solved = np.zeros((len(probes), len(atoms)))
    solved[:, distinct] = [coefficients for _, _, coefficients in paths]
    return solved


L1_SOLVERS: dict[str, L1Solver] = {"dalm": dalm, "fista": fista, "homotopy": homotopy, "palm": palm}


def _fista_from(
    start: Floats, atoms: Floats, probes: Floats, penalty: float, step_size: float, effort: Effort
) -> Floats:
    descent = step_size * atoms.T
    limit = step_size * penalty

    def step(state: State) -> tuple[State, Floats]:
        previous, ahead, age, targets = state
        current = _shrink(ahead + (targets - ahead @ atoms) @ descent, limit)
        advance, correction = current - previous, current - ahead
        # Dropping the momentum whenever it points uphill stops the iterates from oscillating.
        age = (age + 1) * (np.vecdot(advance, correction)[:, None] >= 0)
        return (current, current + age / (age + 3) * advance, age, targets), correction / limit

    return iterate(step, (start, start, np.zeros((len(probes), 1)), probes), effort)


def _safe_step_size(atoms: Floats) -> float:
    """The Frobenius norm bounds A'A's largest eigenvalue, and closely, because all faces look alike."""
    gram = atoms @ atoms.T if len(atoms) < atoms.shape[1] else atoms.T @ atoms
    return 1 / max(float(np.linalg.norm(gram)), 1.0)


def _shrink(values: Floats, limits: Floats | float) -> Floats:
    return values - np.minimum(np.maximum(values, -limits), limits)
