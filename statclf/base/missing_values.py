"""Finding and dropping missing values."""

from collections.abc import Sequence
from dataclasses import replace
from typing import overload

import numpy as np
import pandas as pd

from statclf.base.integer_gaps import are_integers_with_gaps
from statclf.base.row_labels import rows_at
from statclf.base.values import Cells, RValue, cells_of, is_frame, make_matrix, matrix_cells
from statclf.errors import StatclfError
from statclf.inputs.accepted import KeptType, MatrixLike, Scalar
from statclf.inputs.foreign import as_pandas
from statclf.inputs.rows import indexable
from statclf.printing.numbers import is_undefined
from statclf.rlang.kinds import FLAG, MASK, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given, in_shape_of, some_values
from statclf.rownumbers import RowNumbers


def _kind_of_truths(given: Given) -> Kind:
    return Kind("vector" if given.first.is_vector else "any", "logical", is_complete=True)


def _kind_of_gaps(given: Given) -> Kind:
    x = given.first
    if x.shape == "array" and x.size != 1 or x.shape in ("scalar", "column", "named vector"):
        return in_shape_of(x, "logical", is_complete=True)
    return _kind_of_truths(given)


@r_function("base::is.na", returns=_kind_of_gaps, traits=Trait.ELEMENTWISE)
def is_na(x: object) -> RValue:
    """Which values are missing, in the shape of `x`."""
    x = as_pandas(x)
    if isinstance(x, pd.DataFrame):
        return make_matrix(x.isna().to_numpy(bool), matrix_cells(x.iloc[:, :0]).names_along(0), x.columns)
    if isinstance(x, pd.Series):
        return x.isna()
    cells = cells_of(x)
    gaps = [np.isscalar(entry) and pd.isna(entry) for entry in cells.values] if cells.is_list else cells.missing()
    return Cells(np.array(gaps, dtype=bool), cells.names, cells.dim, cells.dimnames).to_result()


@r_function("base::is.finite", returns=_kind_of_truths, traits=Trait.ELEMENTWISE | Trait.JUMPS)
def is_finite(x: object) -> RValue:
    """Which values are neither missing nor infinite."""
    cells = matrix_cells(x)
    return cells.holding(
        np.zeros(len(cells), bool) if cells.kind == "character" else np.isfinite(cells.numbers())
    ).to_result()


@r_function("base::is.nan", returns=_kind_of_truths)
def is_nan(x: object) -> RValue:
    """Which values are undefined, as `divide(0, 0)` and `log(-1)` are, and not merely missing."""
    cells = matrix_cells(x)
    return cells.holding(is_undefined(cells.numbers())).to_result()


@r_function("base::anyNA", returns=FLAG, traits=Trait.IGNORES_NAMES)
def anyNA(x: object) -> bool:
    """Whether any value is missing."""
    return bool(np.any(np.asarray(is_na(x))))


@r_function("stats::complete.cases", returns=MASK)
def complete_cases(x: object) -> np.ndarray:
    """Which rows have no missing value."""
    gaps = np.asarray(is_na(x))
    return ~np.atleast_1d(gaps.any(axis=1) if gaps.ndim == 2 else gaps)


def _kind_of_complete_rows(given: Given) -> Kind:
    kind = some_values(given)
    entries = {name: replace(column, is_complete=True) for name, column in kind.entries.items()}
    kind = replace(kind, is_complete=kind.shape != "any", entries=entries)
    if kind.shape == "frame":
        x = given.first
        has_no_gaps = x.has_no_other_entry and all(column.is_complete for column in x.entries.values())
        return replace(kind, has_further_attributes=kind.has_further_attributes or not has_no_gaps)
    has_attribute = (given.first.is_vector or given.first.is_matrix) and not given.first.is_complete
    return replace(kind, printout_differs="R also prints which values were left out.") if has_attribute else kind


@overload
def na_omit(x: KeptType) -> KeptType: ...
@overload
def na_omit(x: Sequence[Scalar]) -> np.ndarray: ...
@overload
def na_omit(x: MatrixLike) -> pd.DataFrame | pd.Series | np.ndarray: ...
@r_function("stats::na.omit", returns=_kind_of_complete_rows, formals="object=x", traits=Trait.KEEPS_COLUMNS)
def na_omit(x: MatrixLike | RowNumbers) -> MatrixLike | RowNumbers:
    """The rows that have no missing value, with their labels.

    >>> Hitters = data("Hitters")
    >>> nrow(Hitters), nrow(na_omit(Hitters))
    (322, 263)
    """
    x = indexable(x)
    if hasattr(x, "tocsr") or not hasattr(x, "shape") and not isinstance(x, RowNumbers):
        raise StatclfError(f"na_omit takes a vector, a matrix or a data frame, not this {type(x).__name__}.")
    missing = np.asarray(pd.isna(x.to_numpy() if isinstance(x, RowNumbers | pd.Index) else x))
    if np.ma.isMaskedArray(x):
        missing = missing | np.ma.getmask(x)
    complete = rows_at(x, np.flatnonzero(~missing.any(axis=tuple(range(1, missing.ndim)))))
    if is_frame(x) and x.columns.is_unique:
        whole = [name for name, column in x.items() if are_integers_with_gaps(column.to_numpy())]
        return complete.astype(dict.fromkeys(whole, np.int64)) if whole else complete
    return complete
