"""Each method by name, with the image size and the split that its paper uses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from headturn.core.classifiers.estimators import (
    CRC,
    ESRC,
    LRC,
    SRC,
    URC,
    WSRC,
    ResidualClassifier,
    SetHull,
    TwoDLDAFusion,
)
from headturn.core.classifiers.l1 import L1_SOLVERS
from headturn.evaluation.papers.datasets import Size


@dataclass(frozen=True)
class Paper:
    usual_size: Size
    other_sizes: Mapping[str, Size] = field(default_factory=dict)  # by data set
    photos_used: Mapping[str, int] = field(default_factory=dict)  # where it takes only the first of each
    leaves_one_out: tuple[str, ...] = ()

    def image_size(self, dataset: str) -> Size:
        return self.other_sizes.get(dataset, self.usual_size)


@dataclass(frozen=True)
class Method:
    paper: Paper  # a baseline follows the paper that is compared with it
    build: Callable[[Size], ResidualClassifier]


def _src(solver: str, _: Size) -> SRC:
    return SRC(solver=solver)


# FEI's first 11 photos vary in pose; the other three vary in expression and light.
_WSRC_PAPER = Paper((14, 12), other_sizes={"fei": (16, 24)}, photos_used={"fei": 11})
_FUSION_PAPER = Paper((50, 50), other_sizes={"ar": (50, 40)})
_URC_PAPER = Paper((24, 20), leaves_one_out=("fei", "feret"))
_HULL_PAPER = Paper((17, 14), other_sizes={"pie": (16, 16), "feret": (16, 16)})  # it sweeps the size

METHODS_BY_NAME = {
    "crc": Method(_FUSION_PAPER, lambda _: CRC()),
    "2dlda-fusion": Method(_FUSION_PAPER, TwoDLDAFusion),
    "lrc": Method(_URC_PAPER, lambda _: LRC()),
    "urc": Method(_URC_PAPER, lambda _: URC()),
    "src": Method(_WSRC_PAPER, lambda _: SRC()),
    **{f"src-{solver}": Method(_WSRC_PAPER, partial(_src, solver)) for solver in L1_SOLVERS},
    "wsrc-dalm": Method(_WSRC_PAPER, lambda _: WSRC()),
    "esrc": Method(_HULL_PAPER, lambda _: ESRC()),
    "set-hull": Method(_HULL_PAPER, SetHull),
}
