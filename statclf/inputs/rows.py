"""Choose rows by a mask or by `RowNumbers`, and take them from any kind of vector, matrix or frame.

Plain numbers are refused, since they could count from 1, as in R, or from 0, as in Python.
"""

from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.foreign import as_pandas, foreign_length, is_foreign_frame
from statclf.inputs.vectors import as_vector, kind_of
from statclf.rownumbers import RowNumbers


def row_positions(selector: Any, n_rows: int, name: str, *, missing_is_false: bool = False) -> np.ndarray:
    """The 0-based positions that a mask or RowNumbers select. A mask pairs with the rows by position."""
    if isinstance(selector, RowNumbers):
        return _numbered_positions(selector, n_rows, name)
    if isinstance(selector, slice):
        raise _neither_mask_nor_numbers(name, "a slice")
    mask = as_vector(selector, name)
    missing = np.asarray(pd.isna(mask))
    if kind_of(mask) != "logical" and not missing.all():
        raise _neither_mask_nor_numbers(name, "plain numbers" if kind_of(mask) == "numeric" else "text or a factor")
    if len(mask) != n_rows:
        raise StatclfError(f"{name} has {len(mask)} values, but there are {n_rows} rows. A mask needs one for each.")
    if missing.any() and not missing_is_false:
        raise StatclfError(
            f"{name} has a missing value in row {missing.argmax() + 1}. Make it True or False, as .fillna(False) does."
        )
    present = np.flatnonzero(~missing)
    return present[np.asarray(mask[present], dtype=bool)]


def _numbered_positions(selector: RowNumbers, n_rows: int, name: str) -> np.ndarray:
    """As in R, negative numbers choose all the rows but those."""
    positions = np.abs(selector.to_numpy()) - 1
    if len(positions) and positions.max() >= n_rows:
        raise StatclfError(f"{name} names row {positions.max() + 1}, but there are only {n_rows} rows.")
    return np.delete(np.arange(n_rows), positions) if selector._excludes else positions


def _neither_mask_nor_numbers(name: str, found: str) -> StatclfError:
    return StatclfError(
        f"{name} must be a mask of True and False, or RowNumbers, not {found}. Numbers could count from 1 or "
        "from 0: write RowNumbers(i) if they count from 1, as in R, or RowNumbers(np.asarray(i) + 1) if from 0."
    )


def take_rows(values: Any, positions: np.ndarray) -> Any:
    """The rows at these positions, with their labels. A list gives an array, and Polars gives pandas."""
    values = indexable(values)
    if hasattr(type(values), "_take_rows"):
        return values._take_rows(positions)
    if isinstance(values, pd.Series | pd.DataFrame):
        return values.take(positions)
    return values[positions]


def count_rows(values: Any) -> int:
    if is_foreign_frame(values):
        return foreign_length(values)
    values = indexable(values)
    return values.shape[0] if hasattr(values, "shape") else len(values)


def indexable(values: Any) -> Any:
    """The input in a form that takes an array of positions. Text in a list gets object dtype, which cuts nothing."""
    values = as_pandas(values)
    labelled = pd.Series | pd.DataFrame | pd.Index | pd.api.extensions.ExtensionArray | RowNumbers
    if isinstance(values, labelled) or hasattr(type(values), "_take_rows"):
        return values
    if hasattr(values, "tocsr"):
        return values if values.format in ("csr", "csc") else values.tocsr()
    if isinstance(values, np.ndarray):
        return np.atleast_1d(values)
    if not (isinstance(values, list | tuple | range) or np.isscalar(values)):
        raise StatclfError(f"Expected a vector, a matrix or a data frame, not this {type(values).__name__}.")
    try:
        array = np.atleast_1d(values)
    except ValueError:
        raise StatclfError("The rows of a nested list must be equally long.") from None
    return np.array(values, dtype=object, ndmin=1) if array.dtype.kind == "U" else array
