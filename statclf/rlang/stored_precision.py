"""Comparisons and levels see a column's values as they are stored, although a formula computes in float64."""

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.precision import LONG_INTEGER, as_written, has_long_integers, is_single_precision
from statclf.rlang.values import Value

COMPARING = {"==", "!=", "<", ">", "<=", ">=", "%in%"}


def as_compared(left: Value, right: Value, columns: list[pd.Series]) -> tuple[Value, Value]:
    """The two sides of a comparison that is computed from these `columns`.

    Single precision is compared in single precision, as pandas does. Long integers are refused where rounding could
    decide the result, which is where the two sides are equal as floats.
    """
    if not (isinstance(left, np.ndarray) and isinstance(right, np.ndarray)):
        if any(isinstance(side, np.ndarray) and _may_be_rounded(side).any() for side in (left, right)):
            raise StatclfError("a number of 16 digits or more cannot be matched to a level. Write it in quotes.")
        return as_labelled(left, columns), as_labelled(right, columns)
    if _are_single(columns):
        return left.astype(np.float32).astype(float), right.astype(np.float32).astype(float)
    long = next((column.name for column in columns if has_long_integers(column)), None)
    if long is not None and np.isin(left[_may_be_rounded(left)], right).any():
        raise StatclfError(
            f"'{long}' holds integers of 16 digits or more, which a formula cannot tell from their neighbours. "
            "Make the comparison in pandas, which can, and use its result as a column or as subset=."
        )
    return left, right


def as_labelled(value: Value, columns: list[pd.Series]) -> Value:
    """A value that is computed from these `columns`, with the digits that its levels or its intervals should go by."""
    if isinstance(value, np.ndarray) and _are_single(columns):
        return as_written(value, columns[0])
    return value


def _may_be_rounded(numbers: np.ndarray) -> np.ndarray:
    return np.isfinite(numbers) & (np.abs(numbers) >= LONG_INTEGER)


def _are_single(columns: list[pd.Series]) -> bool:
    return bool(columns) and all(map(is_single_precision, columns))
