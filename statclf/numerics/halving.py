"""Step halving, which every Newton iteration here uses to keep its objective from rising."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

Trial = TypeVar("Trial")

_MOST_TRIES = 100  # enough to shrink any finite step below the rounding of the coefficients
_NEAR_OPTIMUM = 1e-7  # of the objective: a promised fall this small may be hidden by rounding


def is_near_optimum(decrement: float, size: float) -> bool:
    """Whether a step that fails says only that rounding hides the fall, as happens with raw timestamps."""
    return decrement < _NEAR_OPTIMUM * size


def halved(
    change: np.ndarray,
    evaluate: Callable[[np.ndarray], Trial],
    accepts: Callable[[Trial], bool],
    *,
    is_near: bool = False,
    tries: int = _MOST_TRIES,
) -> tuple[np.ndarray, Trial] | None:
    """The first of the change, its half, its quarter… that is accepted, with its evaluation. None if there is none.

    Near the optimum there is nothing to gain by more than one halving.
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
    """The point along the change where a positive objective is no higher than its `level` here, and its value."""
    found = halved(change, lambda change: objective(at + change), lambda trial: trial <= level * (1 + 1e-14))
    return (at, level) if found is None else (at + found[0], found[1])
