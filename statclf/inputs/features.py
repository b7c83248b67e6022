"""The `x` of a model that takes a matrix: a frame, an array, a sparse matrix or a bag of words, as `Features`.

In each function, `name` is what a message calls the argument. A bag of words belongs to a higher layer, so is known
here only by its method `_as_features`.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from statclf.errors import StatclfError
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import Positions
from statclf.inputs.matrices import are_names, as_matrix, matching_columns, numeric_frame, refuse_not_finite
from statclf.inputs.vectors import as_numbers, check_lengths


class Features(NamedTuple):
    """A numeric matrix with its labels. It may share the input's memory, so it must not be changed."""

    matrix: np.ndarray | scipy.sparse.csr_array  # finite float64; if sparse, with at most one entry a cell
    columns: pd.Index  # 0, 1, 2… where the input has no names
    rows: pd.Index

    @property
    def has_names(self) -> bool:
        return are_names(self.columns)

    @property
    def names(self) -> pd.Index:
        """The columns' names as text, or R's V1, V2…"""
        return self.columns.map(str) if self.has_names else pd.Index([f"V{j + 1}" for j in self.columns])


def as_features(values: Any, name: str, *, finite: bool = True) -> Features:
    """The values as a matrix, sparse if they are. If sparse or with `finite`, a missing or infinite one is refused."""
    values = as_pandas(values)
    if hasattr(type(values), "_as_features"):
        return values._as_features()
    if scipy.sparse.issparse(values):
        if values.ndim != 2:
            raise StatclfError(f"{name} must have rows and columns, but has shape {values.shape}.")
        return _of_sparse(values, Positions(values.shape[1]), Positions(values.shape[0]), name)
    if _is_sparse_frame(values):
        return _of_sparse(values.sparse.to_coo(), values.columns, values.index, name)
    _refuse_texts(values, name)
    frame = numeric_frame(as_matrix(values, name), name, finite=finite)
    return Features(frame.to_numpy(), frame.columns, frame.index)


def new_features(values: Any, columns: pd.Index, name: str) -> Features:
    """New rows laid out like the training columns: by name where both have names, else by position."""
    values = as_pandas(values)
    _refuse_texts(values, name)
    is_bag = hasattr(type(values), "_as_features")
    if is_bag or scipy.sparse.issparse(values):
        features = as_features(values, name)
    else:
        features = as_features(matching_columns(as_rows(values, len(columns), name), columns, name), name, finite=False)
    if is_bag and are_names(columns) and not features.columns.equals(columns):
        places = features.columns.get_indexer(columns)
        if (places < 0).any():
            raise StatclfError(
                f"{name} has another vocabulary ({len(features.columns)} words) than the training data "
                f"({len(columns)} columns). Count new texts with the training bag: bag.transform(new_texts)."
            )
        features = Features(features.matrix[:, places], columns, features.rows)
    if len(features.columns) != len(columns):
        raise StatclfError(f"{name} has {len(features.columns)} columns, but the training data has {len(columns)}.")
    return features


def as_rows(values: Any, width: int, name: str) -> pd.DataFrame:
    """New rows for a fit to `width` columns. A record is one row, and as in R so is a vector, unless `width` is 1."""
    if isinstance(values, dict) and all(map(pd.api.types.is_scalar, values.values())):
        values = {key: [np.nan if value is None else value] for key, value in values.items()}
    if width == 1 and isinstance(values, float | int | np.number):
        values = [values]
    frame = as_matrix(values, name)
    if isinstance(values, pd.DataFrame) or frame.shape[1] != 1 or np.ndim(values) != 1:
        return frame
    if isinstance(values, list | tuple) and values and isinstance(values[0], dict):
        return frame
    if width == 1:
        return frame.set_axis(Positions(1), axis=1)
    return frame.T.infer_objects()


def finite_column(values: Any, name: str, rows: pd.Index) -> np.ndarray:
    """One finite number for each of the rows of x."""
    numbers = as_numbers(values, name)
    check_lengths({"x": len(rows), name: len(numbers)})
    is_finite = np.isfinite(numbers)
    if not is_finite.all():
        row = is_finite.argmin()
        refuse_not_finite(numbers[row], name, f"row {rows[row]}")
    return numbers


def _is_vector(values: Any) -> bool:
    if isinstance(values, list | tuple):
        return all(map(np.isscalar, values))
    return getattr(values, "ndim", None) == 1


def _refuse_texts(values: Any, name: str) -> None:
    """Texts in place of a matrix were most likely meant to be counted into a bag of words first."""
    are_texts = _is_vector(values) and len(values) > 0 and all(isinstance(each, str) for each in values)
    if are_texts or isinstance(values, str):
        raise StatclfError(
            f"{name} must be numeric, but is text. Count words with bag_of_words(texts), and those of new texts with "
            "bag.transform(new_texts). For a factor, use a formula."
        )


def _is_sparse_frame(values: Any) -> bool:
    """Whether this is a frame whose columns are all sparse, with zero as the value that they leave out."""
    kinds = set(values.dtypes.tolist()) if isinstance(values, pd.DataFrame) else set()
    return bool(kinds) and all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in kinds)


def _of_sparse(values: Any, columns: pd.Index, rows: pd.Index, name: str) -> Features:
    """A copy of a sparse matrix, by rows and with one entry a cell. A missing or infinite value is refused."""
    if values.dtype.kind not in "fiub":
        raise StatclfError(f"{name} must hold real numbers, not {values.dtype}.")
    matrix = scipy.sparse.csr_array(values, dtype=float, copy=True)
    matrix.sum_duplicates()
    is_finite = np.isfinite(matrix.data)
    if not is_finite.all():
        entry = is_finite.argmin()
        row = rows[np.searchsorted(matrix.indptr, entry, side="right") - 1]
        refuse_not_finite(matrix.data[entry], name, f"column '{columns[matrix.indices[entry]]}', row {row}")
    return Features(matrix, columns, rows)
