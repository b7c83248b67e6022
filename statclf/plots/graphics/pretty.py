"""Round numbers that cover a range, as R's `pretty` chooses them for a histogram's breaks and for contours."""

import math

import numpy as np

# A cell of this many powers of ten, or more, takes the next larger of the steps 1, 2, 5 and 10. They follow from the
# biases towards larger steps on R's help page: high.u.bias = 1.5 and u5.bias = 2.75.
_STEP_UP_AT = (1.4, 2.8, 7.0)
_SHRINK = 0.75  # R's shrink.sml, which scales the step where the range is one point
_ROUNDING = 1e-10  # An end this near a multiple of the step, in steps, is taken to lie on it.


def round_step(rough: float) -> float:
    """1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(rough))
    return power * (1, 2, 5, 10)[np.searchsorted(_STEP_UP_AT, rough / power)]


def pretty(low: float, high: float, intervals: int, least_intervals: int) -> np.ndarray:
    """About `intervals` + 1 equally spaced round numbers, from `low` or below to `high` or above."""
    size = max(abs(low), abs(high))
    if high - low > size * intervals * 4 * np.finfo(float).eps:
        step = round_step((high - low) / intervals)
    else:
        cell = 9 + size / 10 if size > 10 else size or 1
        step = round_step(cell * _SHRINK / max(least_intervals, 1))
    first = math.floor(low / step + _ROUNDING)
    last = math.ceil(high / step - _ROUNDING)
    lacking = max(least_intervals - (last - first), 0)
    # An odd interval is added on the side of zero.
    below = (lacking + 1) // 2 if first >= 0 else lacking // 2
    return np.linspace((first - below) * step, (last + lacking - below) * step, last - first + lacking + 1)
