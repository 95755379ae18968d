"""What every estimator shares: checking input, numbering people, and picking the least residual."""

from abc import ABC, abstractmethod
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from headturn.core.arrays import Floats, Indices, unit
from headturn.core.classifiers.labelled import LabelledAtoms

_PROBES_AT_ONCE = 512  # bounds the solvers' memory
_POSITIVE_SETTINGS = {
    "ridge": Real,
    "penalty": Real,
    "tolerance": Real,
    "kept_share": Real,
    "white": Real,
    "max_steps": Integral,
    "n_components": Integral,
}


class ResidualClassifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """Names the class whose training samples leave the least residual."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """X: (samples, features). y: (samples,) labels."""
        for name, value in self.get_params().items():
            if name in _POSITIVE_SETTINGS:
                check_scalar(value, name, _POSITIVE_SETTINGS[name], min_val=0, include_boundaries="neither")
        samples, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, owners = np.unique(labels, return_inverse=True)
        self._learn(samples, owners)
        return self

    def residuals(self, X: ArrayLike) -> Floats:
        """(samples, classes), in the order of `classes_`; the least wins."""
        samples = self._checked(X)
        starts = range(0, len(samples), _PROBES_AT_ONCE)
        return np.concatenate([self._residuals(samples[at : at + _PROBES_AT_ONCE]) for at in starts])

    def decision_function(self, X: ArrayLike) -> Floats:
        """Negated residuals; for two classes, the second's lead as (samples,)."""
        residuals = self.residuals(X)
        return residuals[:, 0] - residuals[:, 1] if len(self.classes_) == 2 else -residuals

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """(samples,) labels."""
        winners = self.residuals(X).argmin(axis=1)
        return np.asarray(self.classes_[winners])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # scikit-learn scores classifiers on points in a plane, where any two atoms span everything.
        tags.classifier_tags.poor_score = True
        return tags

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        samples: Floats = validate_data(self, X, dtype=np.float64, reset=False)
        return samples

    def _learn(self, samples: Floats, owners: Indices) -> None:
        self.dictionary_ = LabelledAtoms(unit(samples), owners)

    @abstractmethod
    def _residuals(self, samples: Floats) -> Floats: ...
