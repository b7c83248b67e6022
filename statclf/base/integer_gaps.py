"""R's integers with missing values, which here are floats.

Their NaNs carry a mark in their spare bits, as `UNDEFINED` does, so that `class` and `str` can still name the type.
"""

import numpy as np

from statclf.errors import StatclfError
from statclf.inputs.accepted import Array
from statclf.printing.numbers import INTEGER_MARK, has_mark, marked_nan
from statclf.rlang.kinds import LARGEST_COUNT

_LARGEST_EXACT = 2**53
MISSING_INTEGER = marked_nan(INTEGER_MARK)


def are_integers_with_gaps(values: object) -> bool:
    """Whether these floats are all whole or missing integers, and some are missing."""
    if not isinstance(values, np.ndarray) or values.dtype != np.float64:
        return False
    is_gap = np.isnan(values)
    if not is_gap.any() or not has_mark(values[is_gap], INTEGER_MARK).all():
        return False
    present = values[~is_gap]
    return bool(((present == np.trunc(present)) & (np.abs(present) < LARGEST_COUNT)).all())


def with_gaps(integers: np.ndarray, is_missing: np.ndarray) -> np.ndarray:
    """The integers as floats, with some of them missing."""
    check_exact(integers)
    return np.where(is_missing, MISSING_INTEGER, integers)


def as_integers(whole: np.ndarray, is_missing: np.ndarray) -> np.ndarray:
    """Whole numbers as R's integers, which are floats only if some are missing."""
    return with_gaps(whole, is_missing) if is_missing.any() else whole.astype(np.int64)


def check_exact(values: Array) -> None:
    """Refuse integers that floats would round. Such numbers are mostly identifiers, of which two would become one."""
    if values.dtype.kind == "i" and ((values > _LARGEST_EXACT) | (values < -_LARGEST_EXACT)).any():
        raise StatclfError(
            "Whole numbers beyond 2**53 would lose digits beside a missing value. "
            'If they are identifiers, make them text first, as with .astype("string").'
        )


def without_integer_mark(values: np.ndarray) -> np.ndarray:
    """The same numbers, which no longer count as integers."""
    return np.where(np.isnan(values), np.nan, values) if are_integers_with_gaps(values) else values
