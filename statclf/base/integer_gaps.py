"""R's integers with missing values, which here are floats.

Their NaNs carry a mark in their spare bits, as `UNDEFINED` does, so that `class` and `str` can still name the type.
"""

import numpy as np

from statclf.printing.numbers import has_mark, marked_nan
from statclf.rlang.kinds import LARGEST_COUNT

_MARK = 2
MISSING_INTEGER = marked_nan(_MARK)


def are_integers_with_gaps(values: object) -> bool:
    """Whether these floats are all whole or missing integers, and some are missing."""
    if not isinstance(values, np.ndarray) or values.dtype != np.float64:
        return False
    is_gap = np.isnan(values)
    if not is_gap.any() or not has_mark(values[is_gap], _MARK).all():
        return False
    present = values[~is_gap]
    return bool(((present == np.trunc(present)) & (np.abs(present) < LARGEST_COUNT)).all())


def without_integer_mark(values: np.ndarray) -> np.ndarray:
    """The same numbers, which no longer count as integers."""
    return np.where(np.isnan(values), np.nan, values) if are_integers_with_gaps(values) else values
