"""R's integers with missing values, which here are floats.

Their NaNs carry a mark in their spare bits, as `UNDEFINED` does, so that `class` and `str` can still name the type.
"""

import numpy as np

_SPARE_BITS = np.uint64(0xFFFF)
_MARK = np.uint64(2)
MISSING_INTEGER = float((np.float64(np.nan).view(np.uint64) | _MARK).view(np.float64))


def are_integers_with_gaps(values: object) -> bool:
    """Whether these floats are all whole or missing integers, and some are missing."""
    if not isinstance(values, np.ndarray) or values.dtype != np.float64:
        return False
    is_gap = np.isnan(values)
    if not is_gap.any() or (values[is_gap].view(np.uint64) & _SPARE_BITS != _MARK).any():
        return False
    present = values[~is_gap]
    return bool(((present == np.trunc(present)) & (np.abs(present) < 2**31)).all())


def without_integer_mark(values: np.ndarray) -> np.ndarray:
    """The same numbers, which no longer count as integers."""
    return np.where(np.isnan(values), np.nan, values) if are_integers_with_gaps(values) else values
