"""Regularised least squares and the residuals that rank people."""

import cv2
import numpy as np

from headturn.core.arrays import Floats


def ridge_coefficients(atoms: Floats, probes: Floats, ridge: float) -> Floats:
    """x = (A'A + ridge I)^-1 A'y, solved in whichever of the primal and dual forms is smaller.

    atoms: (atoms, features), one atom a row. probes: (features,) or (features, n).
    Returns (atoms,) or (atoms, n).
    """
    if atoms.shape[0] <= atoms.shape[1]:
        return _solve_shifted(atoms @ atoms.T, atoms @ probes, ridge)
    return atoms @ _solve_shifted(atoms.T @ atoms, probes, ridge)


def ridge_projector(atoms: Floats, ridge: float) -> Floats:
    """P = (A'A + ridge I)^-1 A', for when one dictionary meets many probes. Returns (atoms, features)."""
    if atoms.shape[0] <= atoms.shape[1]:
        return _solve_shifted(atoms @ atoms.T, atoms, ridge)
    return _solve_shifted(atoms.T @ atoms, atoms.T, ridge).T


def person_residuals(block: Floats, coefficients: Floats, probe: Floats) -> Floats:
    """|y - A_i x_i| for each person i.

    block: (people, atoms, features). coefficients: (people, atoms). Returns (people,).
    """
    residuals: Floats = np.linalg.norm(probe - (coefficients[:, None] @ block)[:, 0], axis=1)
    return residuals


def _solve_shifted(gram: Floats, right: Floats, ridge: float) -> Floats:
    gram.flat[:: len(gram) + 1] += ridge
    # Three times as quick as numpy's LU, and SciPy is slow to import.
    columns = right.reshape(len(right), -1).astype(gram.dtype)
    is_solved, solution = cv2.solve(gram, columns, flags=cv2.DECOMP_CHOLESKY)
    if not is_solved:
        raise np.linalg.LinAlgError("The ridge is too small for these atoms.")
    return np.asarray(solution.reshape(right.shape), gram.dtype)
