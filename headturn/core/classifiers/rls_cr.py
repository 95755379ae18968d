"""RLS_CR: collaborative representation by regularised least squares."""

from typing import NamedTuple

import numpy as np

from headturn.core.arrays import Floats
from headturn.core.classifiers.ridge import person_residuals, ridge_coefficients


class Representation(NamedTuple):
    residuals: Floats  # (people,); the least wins
    error: float  # |y - A x| / |y|: what everyone together leaves unexplained


def represent(
    block: Floats, probe: Floats, ridge: float, parts: int = 1, signed: bool = True
) -> Representation:
    """Solve x = (A'A + ridge I)^-1 A'y for each part, and score each person by |y - A_i x_i| / |x_i|.

    block: (people, atoms, features). probe: (features,). Parts are fused by the harmonic mean of their
    residuals, in which a covered part, that nobody explains, counts for next to nothing.
    `signed` counts it against a person when it is their negative that resembles the probe.
    """
    people, atoms, features = block.shape
    width = features // parts
    support, squared_error = np.zeros(people), 0.0
    for start in range(0, features, width):
        part, target = block[:, :, start : start + width], probe[start : start + width]
        dictionary = part.reshape(-1, width)
        # A part has a squared length of about 1 / parts, so lambda shrinks with it.
        coefficients = ridge_coefficients(dictionary, target, ridge / parts)
        own = coefficients.reshape(people, atoms)
        residuals = person_residuals(part, own, target) * parts**0.5
        closeness = np.linalg.norm(own, axis=1) / np.maximum(residuals, 1e-9)
        support += np.copysign(closeness, own.sum(axis=1)) if signed else closeness
        squared_error += float(np.square(target - coefficients @ dictionary).sum())
    return Representation(parts / np.maximum(support, 1e-9), squared_error**0.5)
