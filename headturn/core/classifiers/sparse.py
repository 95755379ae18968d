"""Sparse-representation classifiers: SRC, weighted SRC and extended SRC.

Residuals are (n, people) for probes of (n, features); the least wins.
"""

import numpy as np

from headturn.core.arrays import Floats, unit
from headturn.core.classifiers.iteration import Effort
from headturn.core.classifiers.l1 import L1Solver, dalm
from headturn.core.classifiers.labelled import LabelledAtoms

# Chosen on ORL. With no penalty the fit is exact, and so reproduces the probe's noise as well.
SRC_PENALTY = 0.01

_GREATEST_LOG_COST = 50.0  # an atom this costly is never used, and a greater cost could overflow


def src_residuals(
    dictionary: LabelledAtoms, probes: Floats, penalty: float, effort: Effort, solver: L1Solver = dalm
) -> Floats:
    """Represent each probe by as few atoms as will do, then measure each person's share."""
    return dictionary.residuals(solver(dictionary.atoms, probes, penalty, effort), probes)


def wsrc_residuals(dictionary: LabelledAtoms, probes: Floats, penalty: float, effort: Effort) -> Floats:
    """SRC with each atom scaled by exp(-|atom - y|^2 / (2 sigma^2)); sigma is the atoms' mean distance.

    Scaling an atom by w is the same as charging 1 / w for its coefficient, and that way all the probes
    share one factorisation.
    """
    atoms = dictionary.atoms
    pairs = max(len(atoms) * (len(atoms) - 1), 1)
    sigma = max(np.sqrt(_squared_distances(atoms, atoms)).sum() / pairs, 1e-6)
    costs = np.exp(np.minimum(_squared_distances(probes, atoms) / (2 * sigma**2), _GREATEST_LOG_COST))
    return dictionary.residuals(dalm(atoms, probes, penalty, effort, costs), probes)


def esrc_residuals(dictionary: LabelledAtoms, probes: Floats, penalty: float, effort: Effort) -> Floats:
    """SRC beside a dictionary of variations that anyone may borrow: each atom less its owner's mean."""
    variations = unit(dictionary.atoms - dictionary.person_means()[dictionary.owners])
    coefficients = dalm(np.concatenate([dictionary.atoms, variations]), probes, penalty, effort)
    own, borrowed = np.hsplit(coefficients, 2)
    return dictionary.residuals(own, probes - borrowed @ variations)


def _squared_distances(rows: Floats, columns: Floats) -> Floats:
    squared = np.vecdot(rows, rows)[:, None] + np.vecdot(columns, columns) - 2 * rows @ columns.T
    distances: Floats = np.maximum(squared, 0)
    return distances
