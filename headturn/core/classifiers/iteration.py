"""Running an iterative solver on many probes at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from headturn.core.arrays import Floats

type State = tuple[Floats, ...]  # every array has one row a probe; the first is the solution so far


@dataclass(frozen=True)
class Effort:
    """A solver stops after `steps`, or sooner once it is within `tolerance` of the optimality conditions."""

    steps: int = 2000
    tolerance: float = 1e-3


def iterate(
    step: Callable[[State], tuple[State, Floats]], state: State, effort: Effort, check_every: int = 10
) -> Floats:
    """Repeat `step`, which returns the next state and a (n, unknowns) error that vanishes at the optimum.

    Each probe leaves the batch as it converges, so its answer does not depend on its companions.
    """
    solutions = state[0].copy()
    running = np.arange(len(solutions))
    for count in range(1, effort.steps + 1):
        state, error = step(state)
        if count % check_every:
            continue
        done = np.linalg.norm(error, axis=1) <= effort.tolerance
        if done.any():
            solutions[running[done]] = state[0][done]
            running, state = running[~done], tuple(array[~done] for array in state)
            if not len(running):
                break
    solutions[running] = state[0]
    return solutions
