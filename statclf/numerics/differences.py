"""Numerical derivatives of a function that can only be called, such as a user's own function in a formula.

The difference quotient (f(x + h) − f(x)) / h is computed for ever smaller steps h, and is extrapolated to h = 0
(Richardson's method, by Neville's recursion). No one step suits all rows, so each row stops when two of its own
extrapolations agree. The quotients are one-sided, so that a function with a corner has a slope on each side of it.
"""

from collections.abc import Callable, Iterator

import numpy as np

# The first step is this share of the largest value, and each step is this many times the next. Neither number is
# round, so that the steps are not all multiples of a periodic function's period.
_FIRST_STEP = 0.0123
_STEP_RATIO = np.pi
_MOST_STEPS = 70
# A step of a smaller share of the row's own value would be mostly rounding.
_LEAST_STEP = 1e-12
# The extrapolation is by a polynomial of this degree in the step.
_DEGREE = 4
# Two extrapolations agree if they differ by this share, plus this many times the rounding error of a quotient.
_TOLERANCE = 1e-9
_ROUNDING_ERRORS = 30

_Function = Callable[[np.ndarray], np.ndarray]


def one_sided_slopes(function: _Function, x: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Differentiate a function that gives a row of values for each x: above x where the side is 1, and below at −1.

    A row at the edge of the function's domain has the slope of the side that is inside. A slope that does not
    converge, as at a jump, is NaN. A row whose side is 0 is left at zero. A corner that is nearer to a row than about
    1e-12 of the largest x may be taken to lie at that row.
    """
    values = function(x)
    slopes = _extrapolated_slopes(function, x, values, sides)
    is_outside = np.isnan(slopes).any(axis=1)
    if is_outside.any():
        other_sides = -sides * is_outside
        slopes[is_outside] = _extrapolated_slopes(function, x, values, other_sides)[is_outside]
    return np.where(np.isinf(slopes), np.nan, slopes)


class _Extrapolations:
    """The newest row of Neville's table. Entry k of `estimates` extrapolates from the last k + 1 quotients."""

    def __init__(self) -> None:
        self.estimates: list[np.ndarray] = []
        self._steps: list[np.ndarray] = []

    def add(self, step: np.ndarray, quotients: np.ndarray) -> np.ndarray | None:
        """Take the quotients of a shorter step. Return how far the best estimate moved, once that has full degree."""
        previous = self.estimates
        self.estimates = [quotients]
        for earlier, longer_step in zip(previous[:_DEGREE], reversed(self._steps), strict=False):
            latest = self.estimates[-1]
            self.estimates.append(latest + (latest - earlier) * step / (longer_step - step))
        self._steps = [*self._steps[-_DEGREE:], step]
        return np.abs(self.estimates[-1] - previous[-1]) if len(previous) > _DEGREE else None


def _extrapolated_slopes(function: _Function, x: np.ndarray, values: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """A slope is NaN where the function is undefined on that side, and infinite where no two estimates agree."""
    slopes = np.where(sides[:, None] == 0, 0.0, np.full(values.shape, np.nan))
    is_open = np.isnan(slopes)
    table = _Extrapolations()
    first_sizes = np.zeros(values.shape)  # of each first quotient that is finite and not zero
    precision = float(np.finfo(np.float32).eps)  # until a value shows that the function keeps more digits
    for size in _step_sizes(x):
        is_moved = is_open.any(axis=1) & (size > _LEAST_STEP * np.abs(x))
        if not is_moved.any():
            break
        moved = np.where(is_moved, x + sides * size, x)
        try:
            moved_values = function(moved)
        except (ValueError, ArithmeticError):  # The step has left the function's domain.
            continue
        if (np.isfinite(moved_values) & (moved_values != moved_values.astype(np.float32))).any():
            precision = float(np.finfo(float).eps)
        step = (moved - x)[:, None]
        quotients = (moved_values - values) / step
        first_sizes = np.where(np.isfinite(quotients) & (first_sizes == 0), np.abs(quotients), first_sizes)
        slopes[is_open & np.isfinite(quotients)] = np.inf
        change = table.add(step, quotients)
        if change is None:
            continue
        best = table.estimates[-1]
        rounding = precision * (np.abs(values) + np.abs(moved_values) + np.abs(x[:, None] * quotients)) / np.abs(step)
        agrees = is_open & np.isfinite(change) & (change <= _TOLERANCE * np.abs(best) + _ROUNDING_ERRORS * rounding)
        slopes[agrees] = best[agrees]
        is_open &= ~agrees
    if table.estimates:
        # Quotients that fade as a root of the step does, like those of x^1.5 at 0, agree in no digit but tend to zero.
        has_faded = np.abs(table.estimates[0]) < np.sqrt(_TOLERANCE) * first_sizes
        slopes[is_open & has_faded & (x[:, None] == 0)] = 0.0
    return slopes


def _step_sizes(x: np.ndarray) -> Iterator[float]:
    largest = np.abs(x[np.isfinite(x)]).max(initial=0.0)
    size = _FIRST_STEP * largest if largest else _FIRST_STEP
    for _ in range(_MOST_STEPS):
        yield size
        size /= _STEP_RATIO
