"""Step halving, which the Newton iterations of this package use to keep their objective from rising.

Far from the optimum a full Newton step can overshoot. A short enough step in the same direction always goes downhill,
so the step is halved until it does.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

Trial = TypeVar("Trial")

_MOST_TRIES = 100  # This is enough to shrink any finite step below the rounding of the coefficients.
_NEAR_OPTIMUM = 1e-7  # A promised fall below this share of the objective may be hidden by rounding.
_ROUNDING = 1e-14  # A rise below this share of the objective is no rise.


def halved(
    change: np.ndarray,
    evaluate: Callable[[np.ndarray], Trial],
    accepts: Callable[[Trial], bool],
    *,
    is_near: bool = False,
    tries: int = _MOST_TRIES,
) -> tuple[np.ndarray, Trial] | None:
    """Try the change, its half, its quarter and so on. Return the first that is accepted, with its evaluation.

    The result is None if no try is accepted. If the optimum `is_near`, one halving is all that is worth trying.
    """
    for _ in range(2 if is_near else tries):
        trial = evaluate(change)
        if accepts(trial):
            return change, trial
        change = change / 2
    return None


def lowered(
    objective: Callable[[np.ndarray], float], at: np.ndarray, change: np.ndarray, level: float
) -> tuple[np.ndarray, float]:
    """Move from `at` by the change, halved until a positive objective is no higher than its present `level`.

    Return the new point and the objective there, or the old ones if no such move is found.
    """
    found = halved(change, lambda move: objective(at + move), lambda value: value <= level * (1 + _ROUNDING))
    if found is None:
        return at, level
    move, value = found
    return at + move, value


def is_near_optimum(decrement: float, size: float) -> bool:
    """Whether the fall that a step promises, its decrement, is so small beside the objective that rounding may hide it.

    A step that then fails means convergence, and not trouble. That happens with raw timestamps among the columns.
    """
    return decrement < _NEAR_OPTIMUM * size
