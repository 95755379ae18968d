"""The papers' classifiers on one cell's block, fast enough to run on every frame."""

from collections.abc import Callable
from functools import partial

import numpy as np

from headturn.core.arrays import Floats
from headturn.core.classifiers import regression, sparse
from headturn.core.classifiers.iteration import Effort
from headturn.core.classifiers.l1 import L1_SOLVERS
from headturn.core.classifiers.labelled import LabelledAtoms
from headturn.core.classifiers.set_hull import hull_residuals

# A person's atoms are nearly collinear, so the solvers settle which person explains the probe long before
# they settle which of that person's atoms does. Only the first matters here.
_EFFORT = Effort(steps=100)
# Without a real ridge, the faint differences between a person's atoms would fit any probe's noise.
_SPAN_RIDGE = 0.01
_JITTER = 1e-9

_Method = Callable[[LabelledAtoms, Floats], Floats]


def _on_recent_frames(method: _Method, block: Floats, probes: Floats) -> Floats:
    people, atoms_each, features = block.shape
    vectors: Floats = np.concatenate([block.reshape(-1, features), probes], dtype=np.float64)
    if features > len(vectors):
        # The methods see only inner products, which the Gram matrix's factor keeps in fewer dimensions.
        vectors = np.linalg.cholesky(vectors @ vectors.T + _JITTER * np.eye(len(vectors)))
    owners = np.repeat(np.arange(people), atoms_each)
    residuals: Floats = method(LabelledAtoms(vectors[: len(owners)], owners), vectors[len(owners) :])[0]
    return residuals


def _on_newest_frame(method: _Method, block: Floats, probes: Floats) -> Floats:
    return _on_recent_frames(method, block, probes[-1:])


def _urc(dictionary: LabelledAtoms, probes: Floats) -> Floats:
    projection = regression.urc_projection(
        dictionary, regression.URC_COMPONENTS, regression.URC_KEPT_SHARE, _SPAN_RIDGE
    )
    projected = LabelledAtoms(dictionary.atoms @ projection, dictionary.owners)
    return regression.lrc_residuals(projected, probes @ projection, _SPAN_RIDGE)


def _set_hull(dictionary: LabelledAtoms, frames: Floats) -> Floats:
    return hull_residuals(dictionary, frames[None], sparse.SRC_PENALTY, _EFFORT)


_src = partial(sparse.src_residuals, penalty=sparse.SRC_PENALTY, effort=_EFFORT)
_SINGLE_FRAME_METHODS: dict[str, _Method] = {
    "crc": partial(regression.crc_residuals, ridge=regression.CRC_RIDGE),
    "lrc": partial(regression.lrc_residuals, ridge=_SPAN_RIDGE),
    "urc": _urc,
    "src": _src,
    **{f"src-{name}": partial(_src, solver=solver) for name, solver in L1_SOLVERS.items()},
    "esrc": partial(sparse.esrc_residuals, penalty=sparse.SRC_PENALTY, effort=_EFFORT),
    "wsrc-dalm": partial(sparse.wsrc_residuals, penalty=sparse.SRC_PENALTY, effort=_EFFORT),
}

# Each takes a block (people, atoms, features) of unit atoms and a track's recent unit probes (n, features),
# newest last, and returns residuals (people,); the least wins. 2DLDA fusion is absent: it needs images.
BLOCK_CLASSIFIERS: dict[str, Callable[[Floats, Floats], Floats]] = {
    **{name: partial(_on_newest_frame, method) for name, method in _SINGLE_FRAME_METHODS.items()},
    "set-hull": partial(_on_recent_frames, _set_hull),
}
