"""Coordinate descent on a quadratic with an elastic-net penalty: the two loops that Numba compiles.

Importing this module imports Numba, so only a fit does it.
"""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from statclf.errors import from_extra

numba = from_extra("numba", "glmnet", "The lasso")

Loop = TypeVar("Loop", bound=Callable[..., float])


def _compiled(loop: Loop) -> Loop:
    # Sums may be reordered, so that they use vector instructions.
    options = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}
    try:
        return numba.njit(loop, cache=True, **options)
    except RuntimeError:  # Numba found no folder that it may write to, so each process compiles for itself.
        return numba.njit(loop, **options)


@_compiled
def _best_value(value: float, slope: float, curvature: float, l1: float, l2: float) -> float:
    """The soft threshold. A pull that beats the penalty by mere rounding leaves a zero at zero."""
    pull = slope + curvature * value
    excess = abs(pull) - l1
    if excess <= (1e-10 * l1 if value == 0 else 0.0):
        return 0.0
    return math.copysign(excess, pull) / (curvature + l2) if curvature + l2 > 0 else value


@_compiled
def sweep_hessian(
    hessian: np.ndarray,
    beta: np.ndarray,
    slope: np.ndarray,
    l1: np.ndarray,
    l2: np.ndarray,
    tolerance: float,
    most: int,
) -> int:
    """Update `beta` and `slope` until no slope that a sweep meets exceeds the tolerance. Returns the sweeps made."""
    for sweep in range(most):
        largest = 0.0
        for j in range(len(beta)):
            value = _best_value(beta[j], slope[j], hessian[j, j], l1[j], l2[j])
            change = value - beta[j]
            if change != 0:
                beta[j] = value
                largest = max(largest, abs(change) * (hessian[j, j] + l2[j]))
                for other in range(len(beta)):
                    slope[other] -= change * hessian[j, other]
        if largest <= tolerance:
            return sweep + 1
    return most


@_compiled
def sweep_columns(
    starts: np.ndarray,
    rows: np.ndarray,
    entries: np.ndarray,
    beta: np.ndarray,
    slope: np.ndarray,
    curvature: np.ndarray,
    l1: np.ndarray,
    l2: np.ndarray,
    spread: np.ndarray,
    share: np.ndarray,
    own: np.ndarray,
    common: np.ndarray,
) -> float:
    """One sweep over the compressed columns of one class; `rows` is empty if they are dense.

    `slope` is as it was before the sweeps. Since then a row's linear predictor has moved by `own`, and the mean of
    its predictors over the classes by `common`; both are kept up to date. Returns the largest slope met.
    """
    largest, dense = 0.0, len(rows) == 0
    for j in range(len(beta)):
        column, at = entries[starts[j] : starts[j + 1]], rows[starts[j] : starts[j + 1]]
        spent = 0.0
        for entry in range(len(column)):
            i = np.uint32(entry) if dense else at[entry]
            spent += column[entry] * spread[i] * (own[i] - common[i])
        value = _best_value(beta[j], slope[j] - spent, curvature[j], l1[j], l2[j])
        change = value - beta[j]
        if change != 0:
            beta[j] = value
            largest = max(largest, abs(change) * (curvature[j] + l2[j]))
            for entry in range(len(column)):
                i = np.uint32(entry) if dense else at[entry]
                own[i] += change * column[entry]
                common[i] += change * column[entry] * share[i]
    return largest
