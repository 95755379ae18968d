"""Running a method on a data set as its paper does."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headturn.core.classifiers.estimators import ResidualClassifier
from headturn.errors import HeadturnError
from headturn.evaluation.papers.datasets import DATASETS, Faces, Size, load_faces
from headturn.evaluation.papers.methods import METHODS_BY_NAME

METHODS = tuple(METHODS_BY_NAME)

# Within the ranges that the papers report. Other sets train on half of the fewest photos that anyone has.
_USUAL_TRAIN = {"orl": 5, "georgia_tech": 10, "ar": 9, "fei": 8, "feret": 3, "pie": 10}


@dataclass(frozen=True)
class ProtocolResult:
    dataset: str
    method: str
    train: int  # photos a person
    leave_one_out: bool  # if so, every photo was a probe in turn
    image_size: Size
    people: int
    probes: int
    rank1: float
    ms_per_probe: float  # classifying the probes as one batch, without reading photos or fitting


class Score(NamedTuple):
    probes: int
    rank1: float
    ms_per_probe: float


def run_protocol(dataset: str, folder: Path, method: str, train: int | None = None) -> ProtocolResult:
    """Train on the first `train` photos of each person and name the rest. None: the paper's own split."""
    if dataset not in DATASETS:
        raise HeadturnError(
            f"The papers have no protocol for '{dataset}'; choose one of {', '.join(DATASETS)}."
        )
    if method not in METHODS:
        raise HeadturnError(f"There is no method '{method}'; choose one of {', '.join(METHODS)}.")
    if train is not None and train < 1:
        raise HeadturnError(f"Nobody can be learned from {train} photos; train on 1 or more.")
    paper = METHODS_BY_NAME[method].paper
    size = paper.image_size(dataset)
    faces = load_faces(dataset, folder, size)
    if dataset in paper.photos_used:
        used = faces.positions < paper.photos_used[dataset]
        faces = Faces(faces.images[used], faces.owners[used], faces.positions[used])
    photo_counts = np.bincount(faces.owners)
    most = int(photo_counts.max())
    if len(photo_counts) < 2 or most < 2:
        raise HeadturnError(f"{folder} is too small to test on; give it two people with two photos or more.")

    leave_one_out = train is None and dataset in paper.leaves_one_out
    if leave_one_out:
        train, folds = most - 1, [faces.positions == position for position in range(most)]
    else:
        train = train or _USUAL_TRAIN.get(dataset, max(int(photo_counts.min()) // 2, 1))
        if train >= most:
            raise HeadturnError(
                f"Training on {train} photos each leaves no probes; train on {most - 1} or fewer."
            )
        folds = [faces.positions >= train]
    score = measure(METHODS_BY_NAME[method].build(size), faces, folds)
    return ProtocolResult(dataset, method, train, leave_one_out, size, len(photo_counts), *score)


def measure(classifier: ResidualClassifier, faces: Faces, folds: Iterable[NDArray[np.bool_]]) -> Score:
    """Each fold marks its probes among the faces; the rest train."""
    samples = faces.images.reshape(len(faces.images), -1)
    probes, right, seconds = 0, 0, 0.0
    for is_probe in folds:
        classifier.fit(samples[~is_probe], faces.owners[~is_probe])
        if not probes:
            classifier.predict(samples[:1])  # keeps imports on first use out of the timing
        started = time.perf_counter()
        named = classifier.predict(samples[is_probe])
        seconds += time.perf_counter() - started
        probes += len(named)
        right += int(np.count_nonzero(named == faces.owners[is_probe]))
    return Score(probes, right / probes, 1000 * seconds / probes)
