"""The papers' classifiers in RLS_CR's place, on the pose cell's block."""

import statistics
import time
from dataclasses import replace
from typing import get_args

from headturn.evaluation.outcomes import Rates
from headturn.evaluation.photo_sets import closed_set, open_set
from headturn.evaluation.wording import percent
from headturn.pipeline.settings import ClassifierName
from scripts.accuracy.replays import biwi_run
from scripts.doc_tables import CLASSIFIERS_PAGE, markdown_table, rewrite_table

DESCRIPTORS = ("learned", "texture")
PROBE_STRIDE = 2  # 93 poses a person, so each pose is still probed for half of the people
TIMED_STRIDE = 10


def milliseconds_a_probe(examiner, split):
    dictionary, seconds = examiner.dictionary(split.enrolled), []
    for face, _, probe, _ in filter(None, (examiner.described[s.path] for s in split.probes[::TIMED_STRIDE])):
        examiner.matcher.verdict(dictionary, probe, face)  # renders the block, which is not being timed
        started_s = time.perf_counter()
        examiner.matcher.verdict(dictionary, probe, face)
        seconds.append(time.perf_counter() - started_s)
    return 1000 * statistics.median(seconds)


def lattice_rows(lab):
    split = lab.split("pointing04")
    split = replace(split, probes=split.probes[::PROBE_STRIDE])
    for classifier in get_args(ClassifierName):
        if classifier == "src-dalm":  # the same as src
            continue
        cells = []
        for name in DESCRIPTORS:
            examiner = lab.contestant(name, classifier=classifier)
            ranking, halves = Rates.of(closed_set(examiner, split)), Rates.of(open_set(examiner, split))
            cells += map(percent, (ranking.rank1, halves.named, halves.strangers_named))
            cells.append(f"{milliseconds_a_probe(examiner, split):.2f}")
        yield [f"`{classifier}`", *cells]


def biwi_rows(lab):
    for name in DESCRIPTORS:
        for classifier in "cdm", "src":
            run = biwi_run(lab, name, classifier=classifier)
            rates = Rates.of(run.outcomes)
            times = (f"{1000 * s / len(run.outcomes):.2f}" for s in (run.classifying_s, run.summary.seconds))
            yield [f"`{name}`", f"`{classifier}`", percent(1 - rates.rank1), percent(1 - rates.named), *times]


def rewrite(lab):
    header = [
        cell for name in DESCRIPTORS for cell in (f"`{name}`: rank-1", "named", "strangers named", "ms")
    ]
    rewrite_table(CLASSIFIERS_PAGE, "lattice", markdown_table(["Classifier", *header], lattice_rows(lab)))
    header = ["Descriptor", "Classifier", "Rank-1 error", "Not named", "Classifying, ms", "Whole frame, ms"]
    rewrite_table(CLASSIFIERS_PAGE, "biwi", markdown_table(header, biwi_rows(lab)))
