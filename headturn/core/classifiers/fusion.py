"""2DLDA's virtual images, and the fusion of their residuals."""

from collections.abc import Sequence

import numpy as np

from headturn.core.arrays import Floats, Indices, unit
from headturn.core.classifiers.labelled import LabelledAtoms


def scatter_filters(images: Floats, owners: Indices, components: int) -> Floats:
    """The matrices that turn an image into itself, its between-class and its within-class virtual image.

    The last two are U U', where U holds a scatter matrix's leading eigenvectors.
    images: (n, height, width). Returns (3, width, width).
    """
    width = images.shape[2]
    pixels = images.reshape(len(images), -1)
    own_means = LabelledAtoms(pixels, owners).person_means()[owners]
    filters = [np.eye(width)]
    for deviations in (own_means - pixels.mean(axis=0), pixels - own_means):
        rows = deviations.reshape(-1, width)
        leading = np.linalg.eigh(rows.T @ rows).eigenvectors[:, -components:]
        filters.append(leading @ leading.T)
    return np.stack(filters)


def virtual_images(images: Floats, filters: Floats) -> Floats:
    """(n, height, width) to unit (kinds, n, pixels)."""
    return unit((images @ filters[:, None]).reshape(len(filters), len(images), -1))


def fuse_residuals(kinds: Sequence[Floats]) -> Floats:
    """Scale each kind's (n, people) residuals to 0..1, and weigh them by their winner's lead."""
    residuals = np.stack(kinds)
    spread = np.maximum(np.ptp(residuals, axis=2, keepdims=True), 1e-12)
    scaled = (residuals - residuals.min(axis=2, keepdims=True)) / spread
    # The winner is at 0, so the lead is the greater of the two least values.
    leads = np.sort(scaled, axis=2)[:, :, :2].max(axis=2, keepdims=True) + 1e-12
    fused: Floats = (leads * scaled).sum(axis=0) / leads.sum(axis=0)
    return fused
