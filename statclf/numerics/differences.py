"""The slope of a function that can only be called. No one step suits all rows, so each row finds its own."""

from collections.abc import Callable

import numpy as np

# The first step, as a share of the largest value, and the ratio of each to the next. Neither is round, so that the
# steps are not all multiples of a period.
_FIRST_STEP = 0.0123
_SHRINKING = np.pi
_MOST_STEPS = 70
_LEAST_STEP = 1e-12  # of the row's own value; a smaller one would be mostly rounding
_ORDER = 4  # of the extrapolation
_TOLERANCE = 1e-9
_ROUNDINGS = 30  # by which two extrapolations may differ, if each value is rounded a few times


def one_sided_slopes(function: Callable[[np.ndarray], np.ndarray], x: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Of a function that gives a row of values for each x: above x where the side is 1, and below where it is −1.

    A row at the edge of the function's domain has the slope of the side that is inside. A slope that does not settle,
    as at a jump, is NaN. A row whose side is 0 is left at zero. A corner that is nearer to a row than about 1e-12
    of the largest x may be taken to lie at that row.
    """
    values = function(x)
    slopes = _settled_slopes(function, x, values, sides)
    is_outside = np.isnan(slopes).any(axis=1)
    if is_outside.any():
        slopes[is_outside] = _settled_slopes(function, x, values, -sides * is_outside)[is_outside]
    return np.where(np.isinf(slopes), np.nan, slopes)


def _settled_slopes(
    function: Callable[[np.ndarray], np.ndarray], x: np.ndarray, values: np.ndarray, sides: np.ndarray
) -> np.ndarray:
    """Shrink the step, and extrapolate the quotients to a step of zero (Richardson), until two results agree.

    The slope is NaN where the function is undefined on that side, and infinite where no two results agree.
    """
    slopes = np.where(sides[:, None] == 0, 0.0, np.full(values.shape, np.nan))
    is_open = np.isnan(slopes)
    size = _FIRST_STEP * (np.abs(x[np.isfinite(x)]).max(initial=0.0) or 1.0)
    precision = float(np.finfo(np.float32).eps)  # until a value shows that the function keeps more digits
    steps: list[np.ndarray] = []
    extrapolated: list[np.ndarray] = []
    first = np.zeros(values.shape)
    for _ in range(_MOST_STEPS):
        is_moved = is_open.any(axis=1) & (size > _LEAST_STEP * np.abs(x))
        if not is_moved.any():
            break
        moved = np.where(is_moved, x + sides * size, x)
        size /= _SHRINKING
        try:
            beside = function(moved)
        except (ValueError, ArithmeticError):  # The step has left the function's domain.
            continue
        if (np.isfinite(beside) & (beside != beside.astype(np.float32))).any():
            precision = float(np.finfo(float).eps)
        step = (moved - x)[:, None]
        quotients = (beside - values) / step
        first = np.where(np.isfinite(quotients) & (first == 0), np.abs(quotients), first)
        following = [quotients]
        for earlier, longer in zip(extrapolated[:_ORDER], reversed(steps), strict=False):
            following.append(following[-1] + (following[-1] - earlier) * step / (longer - step))
        slopes[is_open & np.isfinite(quotients)] = np.inf
        if len(extrapolated) > _ORDER:
            rounding = precision * (np.abs(values) + np.abs(beside) + np.abs(x[:, None] * quotients)) / np.abs(step)
            change = np.abs(following[-1] - extrapolated[-1])
            has_settled = is_open & (change <= _TOLERANCE * np.abs(following[-1]) + _ROUNDINGS * rounding)
            has_settled &= np.isfinite(change)
            slopes[has_settled] = following[-1][has_settled]
            is_open &= ~has_settled
        steps = [*steps[-_ORDER:], step]
        extrapolated = following
    if extrapolated:
        # Quotients that fade as a root of the step does, like those of x^1.5 at 0, agree in no digit but tend to zero.
        slopes[is_open & (np.abs(extrapolated[0]) < np.sqrt(_TOLERANCE) * first) & (x[:, None] == 0)] = 0.0
    return slopes
