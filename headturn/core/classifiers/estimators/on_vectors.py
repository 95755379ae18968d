"""Estimators for any feature vectors. They scale each sample to unit length themselves."""

from headturn.core.arrays import Floats, Indices, unit
from headturn.core.classifiers import regression, sparse
from headturn.core.classifiers.estimators.base import ResidualClassifier
from headturn.core.classifiers.iteration import Effort
from headturn.core.classifiers.l1 import L1_SOLVERS
from headturn.core.classifiers.labelled import LabelledAtoms


class CRC(ResidualClassifier):
    """Collaborative representation: ridge regression on all the training samples at once."""

    def __init__(self, ridge: float = regression.CRC_RIDGE) -> None:
        self.ridge = ridge

    def _residuals(self, samples: Floats) -> Floats:
        return regression.crc_residuals(self.dictionary_, unit(samples), self.ridge)


class LRC(ResidualClassifier):
    """Linear regression classification: the nearest of the classes' spans."""

    def __init__(self, ridge: float = regression.LRC_RIDGE) -> None:
        self.ridge = ridge

    def _residuals(self, samples: Floats) -> Floats:
        return regression.lrc_residuals(self.dictionary_, unit(samples), self.ridge)


class URC(ResidualClassifier):
    """Unitary regression classification: LRC along the directions with the least within-class error.

    Of `n_components` principal directions, it keeps the share `kept_share`.
    """

    def __init__(
        self,
        n_components: int = regression.URC_COMPONENTS,
        kept_share: float = regression.URC_KEPT_SHARE,
        ridge: float = regression.LRC_RIDGE,
    ) -> None:
        self.n_components = n_components
        self.kept_share = kept_share
        self.ridge = ridge

    def _learn(self, samples: Floats, owners: Indices) -> None:
        whole = LabelledAtoms(unit(samples), owners)
        self.projection_ = regression.urc_projection(whole, self.n_components, self.kept_share, self.ridge)
        self.dictionary_ = LabelledAtoms(whole.atoms @ self.projection_, owners)

    def _residuals(self, samples: Floats) -> Floats:
        return regression.lrc_residuals(self.dictionary_, unit(samples) @ self.projection_, self.ridge)


class _SparseClassifier(ResidualClassifier):
    def __init__(
        self,
        penalty: float = sparse.SRC_PENALTY,
        max_steps: int = Effort.steps,
        tolerance: float = Effort.tolerance,
    ) -> None:
        self.penalty = penalty
        self.max_steps = max_steps
        self.tolerance = tolerance

    def _effort(self) -> Effort:
        return Effort(self.max_steps, self.tolerance)


class SRC(_SparseClassifier):
    """Sparse representation classification. `solver` is "dalm", "fista", "homotopy" or "palm"."""

    def __init__(
        self,
        penalty: float = sparse.SRC_PENALTY,
        max_steps: int = Effort.steps,
        tolerance: float = Effort.tolerance,
        solver: str = "dalm",
    ) -> None:
        super().__init__(penalty, max_steps, tolerance)
        self.solver = solver

    def _learn(self, samples: Floats, owners: Indices) -> None:
        if self.solver not in L1_SOLVERS:
            raise ValueError(f"There is no solver {self.solver!r}; choose one of {', '.join(L1_SOLVERS)}.")
        super()._learn(samples, owners)

    def _residuals(self, samples: Floats) -> Floats:
        solver = L1_SOLVERS[self.solver]
        return sparse.src_residuals(self.dictionary_, unit(samples), self.penalty, self._effort(), solver)


class WSRC(_SparseClassifier):
    """WSRC_DALM: SRC that favours the training samples near the probe."""

    def _residuals(self, samples: Floats) -> Floats:
        return sparse.wsrc_residuals(self.dictionary_, unit(samples), self.penalty, self._effort())


class ESRC(_SparseClassifier):
    """Extended SRC: any class may borrow the variations seen within the others."""

    def _residuals(self, samples: Floats) -> Floats:
        return sparse.esrc_residuals(self.dictionary_, unit(samples), self.penalty, self._effort())
