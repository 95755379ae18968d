"""Least-squares classifiers: collaborative (CRC), one person at a time (LRC), and URC's projection.

Residuals are (n, people) for probes of (n, features); the least wins.
"""

import numpy as np

from headturn.core.arrays import Floats
from headturn.core.classifiers.labelled import LabelledAtoms
from headturn.core.classifiers.ridge import ridge_coefficients

# Chosen on ORL and Georgia Tech; docs/classifiers.md shows what they change.
CRC_RIDGE = 0.1
URC_COMPONENTS = 100
URC_KEPT_SHARE = 0.8

LRC_RIDGE = 1e-6  # only enough to survive repeated atoms


def crc_residuals(dictionary: LabelledAtoms, probes: Floats, ridge: float) -> Floats:
    """Represent each probe by everyone's atoms together, then measure each person's share."""
    return dictionary.residuals(ridge_coefficients(dictionary.atoms, probes.T, ridge).T, probes)


def lrc_residuals(dictionary: LabelledAtoms, probes: Floats, ridge: float) -> Floats:
    """The distance from each probe to the span of each person's atoms."""
    coefficients = np.empty((len(probes), len(dictionary.atoms)))
    for rows in dictionary.rows_by_person():
        coefficients[:, rows] = ridge_coefficients(dictionary.atoms[rows], probes.T, ridge).T
    return dictionary.residuals(coefficients, probes)


def urc_projection(dictionary: LabelledAtoms, components: int, kept_share: float, ridge: float) -> Floats:
    """Orthonormal directions, (features, kept), along which people's own atoms predict each other best.

    They are sought among the atoms' principal directions: outside the atoms' span the error is zero
    only because nothing is there.
    """
    principal = _principal_directions(dictionary.atoms, components)
    # A lone atom has nothing to be predicted from, so it says nothing about errors within a person.
    groups = [dictionary.atoms[rows] for rows in dictionary.rows_by_person() if len(rows) > 1]
    if not groups:
        return principal
    projected = np.concatenate([leave_one_out_errors(atoms, ridge) for atoms in groups]) @ principal
    _, least_error_first = np.linalg.eigh(projected.T @ projected)
    kept: Floats = least_error_first[:, : max(1, round(kept_share * principal.shape[1]))]
    return principal @ kept


def leave_one_out_errors(atoms: Floats, ridge: float) -> Floats:
    """What remains of each atom after regressing it on the others, in closed form. (atoms, features)."""
    hat = ridge_coefficients(atoms, atoms.T, ridge)
    errors: Floats = (atoms - hat @ atoms) / (1 - np.diag(hat))[:, None]
    return errors


def _principal_directions(atoms: Floats, most: int) -> Floats:
    """(features, at most `most`). Uncentred, because LRC's subspaces pass through the origin."""
    _, strengths, directions = np.linalg.svd(atoms, full_matrices=False)
    rank = np.count_nonzero(strengths >= 1e-3 * strengths[0])
    return directions[: min(most, rank)].T
