"""Classifying a set of probes by the point of its hull that the dictionary represents best."""

import numpy as np

from headturn.core.arrays import Floats, unit
from headturn.core.classifiers.iteration import Effort
from headturn.core.classifiers.l1 import DALM_BETA, dalm_iterations
from headturn.core.classifiers.labelled import LabelledAtoms
from headturn.core.classifiers.ridge import ridge_projector

HULL_PENALTY = 0.0005  # the paper's 0.001: its squared error is not halved, and ours is


def three_descriptions(images: Floats, white: float) -> Floats:
    """Each image, its mirror, and its mid-intensity image. (n, height, width) to unit (n, 3, pixels)."""
    described = np.stack([images, images[:, :, ::-1], images * (white - images)], axis=1)
    return unit(described.reshape(len(images), 3, -1))


def hull_residuals(dictionary: LabelledAtoms, sets: Floats, penalty: float, effort: Effort) -> Floats:
    """|Y a - X_i b_i| for each set Y. sets: (n, members, features). Returns (n, people)."""
    mixtures, coefficients = hull_coefficients(dictionary.atoms, sets, penalty, effort)
    return dictionary.residuals(coefficients, np.vecmat(mixtures, sets))


def hull_coefficients(atoms: Floats, sets: Floats, penalty: float, effort: Effort) -> tuple[Floats, Floats]:
    """Minimise |Y a - X b|^2 / 2 + penalty (|a|_1 + |b|_1) subject to sum(a) = 1.

    The problem is convex, so DALM can move a and b together instead of alternating between them.
    Returns a (n, members) and b (n, atoms).
    """
    count, members, features = sets.shape
    ridge = penalty / DALM_BETA
    projector = ridge_projector(atoms, ridge).T
    # Eliminating b leaves a small system in a, on the part of each member that the atoms cannot explain.
    unexplained = sets - (sets.reshape(-1, features) @ projector @ atoms).reshape(sets.shape)
    inverses = np.linalg.inv(unexplained @ sets.mT + ridge * np.eye(members))

    def nearest_fit(anchors: Floats, sets: Floats, unexplained: Floats, inverses: Floats) -> Floats:
        mixture_anchors, atom_anchors = anchors[:, :members], anchors[:, members:]
        anchored_faces = atom_anchors @ atoms
        mixtures = np.matvec(inverses, ridge * mixture_anchors + np.matvec(unexplained, anchored_faces))
        cheapest_change = inverses.sum(axis=2)
        mixtures += cheapest_change * ((1 - mixtures.sum(axis=1)) / cheapest_change.sum(axis=1))[:, None]
        return np.hstack([mixtures, atom_anchors + (np.vecmat(mixtures, sets) - anchored_faces) @ projector])

    costs = np.ones((count, members + len(atoms)))
    solutions = dalm_iterations(nearest_fit, (sets, unexplained, inverses), costs, effort)
    return solutions[:, :members], solutions[:, members:]
