"""Time DALM against interior-point and simplex solvers at equal accuracy, for docs/classifiers.md.

Usage: python -m scripts.dalm_speed DATA, where DATA holds orl/.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import OptimizeWarning, linprog
from threadpoolctl import threadpool_limits

from headturn.core.arrays import Floats, unit
from headturn.core.classifiers.iteration import Effort
from headturn.core.classifiers.l1 import dalm, homotopy
from headturn.core.classifiers.sparse import SRC_PENALTY
from headturn.evaluation.papers.datasets import load_faces
from scripts.classifier_table import WSRC_SIZE
from scripts.doc_tables import CLASSIFIERS_PAGE, markdown_table, rewrite_table

TRAIN = 6
EVERY_NTH_PROBE = 8
UNLIMITED_STEPS = 100_000

Solver = Callable[[Floats, Floats, float, float], Floats]  # atoms, probes, penalty, tolerance


class Run(NamedTuple):
    excess: float  # the worst probe's objective above its optimum, as a share of it
    ms_per_probe: float


def dalm_together(atoms: Floats, probes: Floats, penalty: float, tolerance: float) -> Floats:
    return dalm(atoms, probes, penalty, Effort(UNLIMITED_STEPS, tolerance))


def dalm_alone(atoms: Floats, probes: Floats, penalty: float, tolerance: float) -> Floats:
    return np.vstack([dalm_together(atoms, probe[None], penalty, tolerance) for probe in probes])


def highs(method: str, atoms: Floats, probes: Floats, _penalty: float, tolerance: float) -> Floats:
    """The exact fit as a linear program in x's positive and negative parts."""
    options = {"presolve": False}  # it finds nothing to remove from a dense matrix
    if method == "highs-ipm":
        options |= {"ipm_optimality_tolerance": tolerance, "kkt_tolerance": tolerance, "run_crossover": "off"}
    solve = partial(linprog, np.ones(2 * len(atoms)), A_eq=np.hstack([atoms.T, -atoms.T]), options=options)
    positive, negative = np.hsplit(np.stack([solve(b_eq=probe, method=method).x for probe in probes]), 2)
    return positive - negative


def dense_interior_point(atoms: Floats, probes: Floats, penalty: float, tolerance: float) -> Floats:
    """A primal-dual interior-point method with one dense Cholesky a step; SciPy has none for this problem."""
    gram, signs = atoms @ atoms.T, np.array([[1.0], [-1.0]])
    solutions = []
    for correlations in probes @ atoms.T:
        parts, slacks = np.full((2, len(atoms)), 1 / len(atoms)), np.full((2, len(atoms)), penalty)
        while (parts * slacks).sum() > tolerance * penalty:
            centring = 0.1 * (parts * slacks).mean() / slacks - parts
            slack_error = penalty + signs * (gram @ (parts[0] - parts[1]) - correlations) - slacks
            ratios = parts / slacks
            diagonal = 1 / ratios.sum(axis=0)
            right = diagonal * (signs * (centring - ratios * slack_error)).sum(axis=0)
            change = cho_solve(cho_factor(gram + np.diag(diagonal), check_finite=False), right)
            slack_step = slack_error + signs * (gram @ change)
            part_step = centring - ratios * slack_step
            length = 0.99 / max((-part_step / parts).max(), (-slack_step / slacks).max(), 0.99)
            parts, slacks = parts + length * part_step, slacks + length * slack_step
        solutions.append(parts[0] - parts[1])
    return np.stack(solutions)


def compare(
    atoms: Floats,
    probes: Floats,
    penalty: float,
    optimum: Floats,
    rivals: dict[str, tuple[Solver, list[float]]],
    accuracies: list[float],
) -> list[list[str]]:
    """Give every solver a ladder of tolerances, and its best time among those that reach each accuracy."""

    def objective(x: Floats) -> Floats:
        misfit = ((probes - x @ atoms) ** 2).sum(axis=1)
        return np.abs(x).sum(axis=1) + (misfit / (2 * penalty) if penalty else 0)

    def climb(solver: Solver, tolerances: list[float]) -> list[Run]:
        runs = []
        for tolerance in tolerances:
            started = time.process_time()
            x = solver(atoms, probes, penalty, tolerance)
            ms_per_probe = 1000 * (time.process_time() - started) / len(probes)
            runs.append(Run(np.abs(objective(x) / objective(optimum) - 1).max(), ms_per_probe))
            if runs[-1].excess <= min(accuracies):
                break
        return runs

    ladders = [climb(solver, halving(0.2)) for solver in (dalm_alone, dalm_together)]
    rival_ladders = {name: climb(*rival) for name, rival in rivals.items()}
    rows = []
    for accuracy in accuracies:
        for name, rival_ladder in rival_ladders.items():
            rival_ms, *dalm_ms = (
                min(run.ms_per_probe for run in ladder if run.excess <= accuracy)
                for ladder in (rival_ladder, *ladders)
            )
            cells = [f"{ms:.2f} ({rival_ms / ms:.1f}x)" for ms in dalm_ms]
            rows.append([f"{penalty:g}", f"{accuracy:.0e}", name, f"{rival_ms:.1f}", *cells])
    return rows


def halving(loosest: float) -> list[float]:
    return [loosest / 2**rung for rung in range(30)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    faces = load_faces("orl", parser.parse_args().data / "orl", WSRC_SIZE)
    vectors = unit(faces.images.reshape(len(faces.images), -1).astype(float))
    atoms, probes = vectors[faces.positions < TRAIN], vectors[faces.positions >= TRAIN][::EVERY_NTH_PROBE]

    # SciPy passes HiGHS's own options through, but warns that it does.
    warnings.simplefilter("ignore", OptimizeWarning)
    simplex, interior_point = partial(highs, "highs-ds"), partial(highs, "highs-ipm")
    exact_rivals = {
        "HiGHS interior point": (interior_point, halving(0.04)),
        "HiGHS simplex": (simplex, [0.0]),
    }
    penalised_rivals = {"Dense interior point": (dense_interior_point, halving(0.2))}
    with threadpool_limits(1):
        rows = compare(atoms, probes, 0, simplex(atoms, probes, 0, 0), exact_rivals, [1e-3, 1e-4])
        optimum = homotopy(atoms, probes, SRC_PENALTY, Effort())
        rows += compare(atoms, probes, SRC_PENALTY, optimum, penalised_rivals, [1e-3, 1e-6])
    header = ["Penalty", "Accuracy", "Rival", "Rival, ms", "DALM alone, ms", "DALM in a batch, ms"]
    rewrite_table(CLASSIFIERS_PAGE, "speed", markdown_table(header, rows))


if __name__ == "__main__":
    main()
