"""Frames, arrays and nested lists as numeric matrices, which are held as pandas frames for the sake of their labels.

In each function, `name` is what a message calls the argument. `Positions` labels the rows or columns of input that has
no labels of its own.
"""

import math
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnsupportedError
from statclf.inputs.foreign import as_pandas, is_foreign_column
from statclf.inputs.labels import Positions, check_same_order, label_places
from statclf.inputs.vectors import as_numbers
from statclf.limits import MAX_CELLS
from statclf.printing.cells import counts_from_zero

if TYPE_CHECKING:
    from scipy.sparse import sparray


def as_frame(values: Any, name: str) -> pd.DataFrame:
    """The values as a frame. A vector becomes one column, and an array or nested list gets the columns 0, 1, 2…"""
    values = as_pandas(values)
    if isinstance(values, pd.DataFrame):
        return values
    if isinstance(values, dict):
        values = {key: as_pandas(value).array if is_foreign_column(value) else value for key, value in values.items()}
        check_same_order({f"'{key}'": value for key, value in values.items()})
    if isinstance(values, list | tuple) and len({len(row) for row in values if isinstance(row, list | tuple)}) > 1:
        raise StatclfError(f"The rows of {name} must be equally long.")
    try:
        frame = pd.DataFrame(values)
    except (ValueError, TypeError) as error:
        raise StatclfError(
            f"{name} must be a data frame or a matrix, not this {type(values).__name__}: {error}"
        ) from None
    # pandas has made up the labels 0, 1, 2… unless they came from a Series or from the keys of a dict.
    parts = values.values() if isinstance(values, dict) else [values]
    if counts_from_zero(frame.index) and not any(isinstance(part, pd.Series) for part in parts):
        frame.index = Positions(len(frame))
    if counts_from_zero(frame.columns) and not isinstance(values, dict):
        frame.columns = Positions(frame.shape[1])
    return frame


def as_matrix(values: Any, name: str) -> pd.DataFrame:
    """`as_frame` with no copy of an array. Each of an array of images becomes a row, and a bag of words is dense."""
    if isinstance(values, np.ndarray) and values.ndim > 2:
        values = values.reshape(len(values), math.prod(values.shape[1:]))
    if hasattr(type(values), "_as_features"):
        matrix, columns, rows = values._as_features()
        return pd.DataFrame(dense(matrix, name), rows, columns, copy=False)
    if hasattr(values, "tocsr"):
        values = dense(values, name)
    if isinstance(values, np.ndarray) and values.ndim == 2 and not values.dtype.names:
        return pd.DataFrame(values, Positions(len(values)), Positions(values.shape[1]), copy=False)
    return as_frame(values, name)


def dense(matrix: "np.ndarray | sparray", name: str) -> np.ndarray:
    """The matrix as a NumPy array. A sparse one that would not fit in memory is refused."""
    if isinstance(matrix, np.ndarray):
        return matrix
    if math.prod(matrix.shape) > MAX_CELLS:
        raise UnsupportedError(
            f"This needs {name} as a dense matrix, but its {matrix.shape[0]:,} by {matrix.shape[1]:,} cells are more "
            f"than the limit of {MAX_CELLS:,}. Keep fewer columns, by min_count or filter_features, or use "
            "glmnet or naiveBayes, which keep it sparse."
        )
    return matrix.toarray()


def are_names(columns: pd.Index) -> bool:
    """Whether columns have names, and not just the 0, 1, 2… of an array."""
    return not counts_from_zero(columns)


def refuse_not_finite(value: float, name: str, place: str) -> NoReturn:
    """Refuse a missing or infinite value. `place` says where it is, as in "row 3"."""
    fault = "a missing" if np.isnan(value) else "an infinite"
    raise StatclfError(f"{name} has {fault} value in {place}. Remove or replace it.")


def numeric_frame(values: Any, name: str, *, finite: bool = True) -> pd.DataFrame:
    """A float64 frame with the input's labels. With `finite`, a missing or infinite value is refused."""
    frame = as_frame(values, name)
    distinct_dtypes = set(frame.dtypes.tolist())
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in distinct_dtypes):
        columns = [as_numbers(column, f"Column '{label}' of {name}") for label, column in frame.items()]
        frame = pd.DataFrame(np.column_stack(columns), frame.index, frame.columns)
    matrix = frame.to_numpy(dtype=float)
    if finite and not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        refuse_not_finite(matrix[row, column], name, f"column '{frame.columns[column]}', row {frame.index[row]}")
    return pd.DataFrame(matrix, frame.index, frame.columns, copy=False)


def matching_columns(values: Any, columns: pd.Index, name: str) -> pd.DataFrame:
    """New rows laid out like the training columns: by label where both have labels, and else by position."""
    frame = as_frame(values, name)
    places = label_places(frame.columns, columns, name, "training column")
    if places is not None:
        return frame.iloc[:, places]
    if frame.shape[1] != len(columns):
        raise StatclfError(f"{name} has {frame.shape[1]} columns, but the training data has {len(columns)}.")
    return frame
