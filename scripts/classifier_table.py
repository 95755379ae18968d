"""Measure the papers' classifiers and rewrite their tables in docs/classifiers.md.

Usage: python -m scripts.classifier_table DATA, where DATA holds orl/, georgia_tech/ and yale_b/.
"""

import argparse
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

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
from headturn.core.classifiers.set_hull import HULL_PENALTY
from headturn.core.classifiers.sparse import SRC_PENALTY
from headturn.evaluation.papers.datasets import Size, load_faces
from headturn.evaluation.papers.methods import METHODS_BY_NAME
from headturn.evaluation.papers.protocols import Score, measure
from scripts.doc_tables import CLASSIFIERS_PAGE, markdown_table, rewrite_table

TITLES = {"orl": "ORL", "georgia_tech": "GT", "yale_b": "Yale"}
SPLITS = [*(("orl", n) for n in range(2, 7)), *(("georgia_tech", n) for n in range(9, 12)), ("yale_b", 12)]
TIMED_SPLITS = [("orl", 5), ("georgia_tech", 10)]
PUBLISHED = {
    "crc": [16.25, 14.64, 10.83, 11.00, None, None, None, None, None],
    "2dlda-fusion": [14.06, 12.14, 8.33, 8.00, None, 28.67, 26.80, 24.00, None],
}
FUSION_SIZE, URC_SIZE, WSRC_SIZE, HULL_SIZE = (
    METHODS_BY_NAME[name].paper.usual_size for name in ("2dlda-fusion", "urc", "wsrc-dalm", "set-hull")
)
CLAIMS = [
    ("Fusion beats CRC, ridge 0.1", FUSION_SIZE, TwoDLDAFusion(FUSION_SIZE, ridge=0.1), CRC(0.1)),
    ("Fusion beats CRC, ridge 0.01", FUSION_SIZE, TwoDLDAFusion(FUSION_SIZE, ridge=0.01), CRC(0.01)),
    ("URC beats LRC", URC_SIZE, URC(), LRC()),
    ("WSRC beats SRC", WSRC_SIZE, WSRC(), SRC()),
    (f"Hulls beat SRC, penalty {HULL_PENALTY}", HULL_SIZE, SetHull(HULL_SIZE), SRC(HULL_PENALTY)),
    (f"Hulls beat SRC, penalty {SRC_PENALTY}", HULL_SIZE, SetHull(HULL_SIZE, penalty=SRC_PENALTY), SRC()),
    (f"Hulls beat ESRC, penalty {SRC_PENALTY}", HULL_SIZE, SetHull(HULL_SIZE, penalty=SRC_PENALTY), ESRC()),
    ("Hulls beat CRC, each at its default", HULL_SIZE, SetHull(HULL_SIZE), CRC()),
]

Scorer = Callable[[ResidualClassifier, Size], list[Score]]
cached_faces = cache(load_faces)


def score_splits(data: Path, classifier: ResidualClassifier, size: Size) -> list[Score]:
    scores = []
    for dataset, train in SPLITS:
        faces = cached_faces(dataset, data / dataset, size)
        scores.append(measure(classifier, faces, [faces.positions >= train]))
    return scores


def errors_percent(scores: list[Score]) -> list[float]:
    return [100 * (1 - score.rank1) for score in scores]


def error_table(score: Scorer) -> str:
    rows = []
    for name, method in METHODS_BY_NAME.items():
        if name == "src-dalm":  # the same as src
            continue
        size = method.paper.usual_size
        scores = score(method.build(size), size)
        errors = [f"{error:.2f}" for error in errors_percent(scores)]
        times = [f"{scores[SPLITS.index(split)].ms_per_probe:.2f}" for split in TIMED_SPLITS]
        rows.append([f"`{name}`", "{}x{}".format(*size), *errors, *times])
        if name in PUBLISHED:
            published = [f"*{error:.2f}*" if error else "" for error in PUBLISHED[name]]
            rows.append(["*published*", "", *published, *[""] * len(times)])
    header = [f"{TITLES[dataset]} {train}" for dataset, train in SPLITS]
    header += [f"ms, {TITLES[dataset]} {train}" for dataset, train in TIMED_SPLITS]
    return markdown_table(["Method", "Size", *header], rows)


def claim_table(score: Scorer) -> str:
    rows = []
    datasets = np.array([dataset for dataset, _ in SPLITS])
    for claim, size, method, baseline in CLAIMS:
        ours, theirs = (np.array(errors_percent(score(each, size))) for each in (method, baseline))
        means = [(ours[datasets == name].mean(), theirs[datasets == name].mean()) for name in TITLES]
        holds_on = [title for title, (a, b) in zip(TITLES.values(), means, strict=True) if b - a >= 0.5]
        verdict = f"only on {' and '.join(holds_on)}" if holds_on else "**no**"
        cells = [f"{a:.1f} against {b:.1f}" for a, b in means]
        rows.append([claim, *cells, "yes" if len(holds_on) == len(TITLES) else verdict])
    return markdown_table(["Claim", *TITLES.values(), "Holds?"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    score = partial(score_splits, parser.parse_args().data)
    with threadpool_limits(1):
        rewrite_table(CLASSIFIERS_PAGE, "errors", error_table(score))
        rewrite_table(CLASSIFIERS_PAGE, "claims", claim_table(score))


if __name__ == "__main__":
    main()
