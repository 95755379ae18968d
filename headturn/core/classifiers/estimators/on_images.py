"""Estimators that need to know that a sample is a flattened grey image of `image_shape`, (height, width)."""

from typing import Any

from numpy.typing import ArrayLike

from headturn.core.arrays import Floats, Indices, unit
from headturn.core.classifiers.estimators.base import ResidualClassifier
from headturn.core.classifiers.fusion import fuse_residuals, scatter_filters, virtual_images
from headturn.core.classifiers.iteration import Effort
from headturn.core.classifiers.labelled import LabelledAtoms
from headturn.core.classifiers.regression import CRC_RIDGE, crc_residuals
from headturn.core.classifiers.set_hull import HULL_PENALTY, hull_residuals, three_descriptions


class TwoDLDAFusion(ResidualClassifier):
    """CRC on each image and on its two 2DLDA virtual images, fused.

    Without `image_shape`, a sample is an image one row high.
    """

    def __init__(
        self, image_shape: tuple[int, int] | None = None, n_components: int = 15, ridge: float = CRC_RIDGE
    ) -> None:
        self.image_shape = image_shape
        self.n_components = n_components
        self.ridge = ridge

    def _learn(self, samples: Floats, owners: Indices) -> None:
        images = _as_images(samples, self.image_shape)
        self.filters_ = scatter_filters(images, owners, self.n_components)
        self.dictionaries_ = [LabelledAtoms(atoms, owners) for atoms in virtual_images(images, self.filters_)]

    def _residuals(self, samples: Floats) -> Floats:
        probes_by_kind = virtual_images(_as_images(samples, self.image_shape), self.filters_)
        kinds = zip(self.dictionaries_, probes_by_kind, strict=True)
        return fuse_residuals([crc_residuals(dictionary, probes, self.ridge) for dictionary, probes in kinds])


class SetHull(ResidualClassifier):
    """Image-set hulls. Every image, with pixels from 0 to `white`, brings its mirror and mid-intensity image.

    Without `image_shape`, samples bring nothing, and only `predict_set` differs from SRC.
    """

    def __init__(
        self,
        image_shape: tuple[int, int] | None = None,
        white: float = 255.0,
        penalty: float = HULL_PENALTY,
        max_steps: int = Effort.steps,
        tolerance: float = Effort.tolerance,
    ) -> None:
        self.image_shape = image_shape
        self.white = white
        self.penalty = penalty
        self.max_steps = max_steps
        self.tolerance = tolerance

    def predict_set(self, X: ArrayLike) -> Any:
        """One label for samples (members, features) that all show one person, such as a clip's frames."""
        samples = self._checked(X)
        one_set = self._describe(samples).reshape(1, -1, samples.shape[1])
        return self.classes_[self._set_residuals(one_set).argmin()]

    def _learn(self, samples: Floats, owners: Indices) -> None:
        described = self._describe(samples)
        atoms = described.reshape(-1, samples.shape[1])
        self.dictionary_ = LabelledAtoms(atoms, owners.repeat(described.shape[1]))

    def _residuals(self, samples: Floats) -> Floats:
        return self._set_residuals(self._describe(samples))

    def _set_residuals(self, sets: Floats) -> Floats:
        return hull_residuals(self.dictionary_, sets, self.penalty, Effort(self.max_steps, self.tolerance))

    def _describe(self, samples: Floats) -> Floats:
        if self.image_shape is None:
            return unit(samples)[:, None]
        return three_descriptions(_as_images(samples, self.image_shape), self.white)


def _as_images(samples: Floats, image_shape: tuple[int, int] | None) -> Floats:
    height, width = image_shape or (1, samples.shape[1])
    if height * width != samples.shape[1]:
        raise ValueError(
            f"image_shape {image_shape} holds {height * width} pixels, but each sample has "
            f"{samples.shape[1]}; give the (height, width) that the images had before flattening."
        )
    return samples.reshape(-1, height, width)
