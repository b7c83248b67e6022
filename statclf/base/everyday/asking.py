"""Asking about vectors: their gaps, positions, order and sets."""

import numpy as np
import pandas as pd
import scipy

from statclf.arguments import checks_arguments
from statclf.base.flags import as_flag
from statclf.base.frames import names
from statclf.base.indexing.extracting import index1, row_numbers
from statclf.base.values import (
    Cells,
    RValue,
    cells_of,
    is_data,
    is_frame,
    joined,
    make_matrix,
    matrix_cells,
)
from statclf.errors import StatclfError, one_of
from statclf.inputs.factors import as_factor
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import check_lengths
from statclf.printing.numbers import is_undefined
from statclf.rownumbers import RowNumbers


@checks_arguments
def length(x: object) -> int:
    """The number of values of a vector or matrix, of entries of a list, or of columns of a frame.

    R: `base::length`.
    """
    if not is_data(x) and not hasattr(x, "__array__") and not hasattr(x, "columns"):
        return 1 if (fields := names(x)) is None else len(fields)
    return len(cells_of(x))


@checks_arguments
def is_na(x: object) -> RValue:
    """Which values are missing, in the shape of `x`.

    R: `base::is.na`.
    """
    x = as_pandas(x)
    if isinstance(x, pd.DataFrame):
        return make_matrix(x.isna().to_numpy(bool), matrix_cells(x.iloc[:, :0]).names_along(0), x.columns)
    if isinstance(x, pd.Series):
        return x.isna()
    cells = cells_of(x)
    gaps = [np.isscalar(entry) and pd.isna(entry) for entry in cells.values] if cells.is_list else cells.missing()
    return Cells(np.array(gaps, dtype=bool), cells.names, cells.dim, cells.dimnames).to_result()


@checks_arguments
def is_finite(x: object) -> RValue:
    """Which values are neither missing nor infinite.

    R: `base::is.finite`.
    """
    cells = matrix_cells(x)
    return cells.holding(np.isfinite(cells.numbers())).to_result()


@checks_arguments
def is_nan(x: object) -> RValue:
    """Which values are undefined, as `divide(0, 0)` and `log(-1)` are, and not merely missing.

    R: `base::is.nan`.
    """
    cells = matrix_cells(x)
    return cells.holding(is_undefined(cells.numbers())).to_result()


@checks_arguments
def anyNA(x: object) -> bool:
    """Whether any value is missing.

    R: `base::anyNA`.
    """
    return bool(np.any(np.asarray(is_na(x))))


@checks_arguments
def complete_cases(x: object) -> np.ndarray:
    """Which rows have no missing value.

    R: `stats::complete.cases`.
    """
    gaps = np.asarray(is_na(x))
    return ~np.atleast_1d(gaps.any(axis=1) if gaps.ndim == 2 else gaps)


def _positions(cells: Cells, places: np.ndarray) -> RowNumbers:
    return row_numbers(places + 1, None if cells.names is None else cells.names[places])


@checks_arguments
def which(x: object, arr_ind: bool = False) -> RValue:
    """The positions of the true values, as `RowNumbers`. With `arr_ind`, a matrix of their rows and columns.

    R: `base::which`.

    >>> which(c(3, NA, 8, 9) > 5)
    [1] 3 4
    """
    cells = matrix_cells(x)
    if cells.kind != "logical" and not cells.missing().all():
        raise StatclfError(f"which takes booleans, such as x > 0, but x is {cells.kind}.")
    places = np.flatnonzero(cells.numbers() == 1)
    if not as_flag(arr_ind, "arr_ind") or len(cells.dim or ()) != 2:
        return _positions(cells, places)
    rows, columns = np.unravel_index(places, cells.dim or (), order="F")
    own = cells.names_along(0)
    return make_matrix(
        np.column_stack([rows, columns]) + 1, None if own is None else own[rows], pd.Index(["row", "col"])
    )


def _first_least(x: object, sign: float) -> RowNumbers:
    cells = matrix_cells(x)
    values = sign * cells.numbers()
    known = np.flatnonzero(~np.isnan(values))
    return _positions(cells, known[[values[known].argmin()]] if len(known) else known)


@checks_arguments
def which_min(x: object) -> RowNumbers:
    """The position of the first least value, counting from 1 and passing over missing ones.

    R: `base::which.min`.
    """
    return _first_least(x, 1)


@checks_arguments
def which_max(x: object) -> RowNumbers:
    """The position of the first greatest value, counting from 1 and passing over missing ones.

    R: `base::which.max`.
    """
    return _first_least(x, -1)


def sort_keys(cells: Cells) -> np.ndarray:
    """Numbers that order as the values do, with NaN for a missing one."""
    if cells.kind in ("character", "factor", "time"):
        codes = as_factor(cells.values, "x").codes
        return np.where(codes < 0, np.nan, codes)
    return cells.numbers()


@checks_arguments
def order(*vectors: object, decreasing: bool = False, na_last: bool | None = True) -> RowNumbers:
    """The positions that would sort the first vector, with ties broken by the next. `na_last=None` drops missing ones.

    R: `base::order`.
    """
    if not vectors:
        raise StatclfError("order needs a vector.")
    check_same_order({f"vector {at}": each for at, each in enumerate(vectors, 1)})
    keys = [sort_keys(cells_of(each)) * (-1 if as_flag(decreasing, "decreasing") else 1) for each in vectors]
    check_lengths({f"vector {at}": len(key) for at, key in enumerate(keys, 1)})
    places = np.lexsort([part for key in reversed(keys) for part in (key, np.isnan(key) == (na_last is not False))])
    is_dropped = na_last is None or na_last != na_last
    return RowNumbers((places[~np.isnan(keys)[:, places].any(axis=0)] if is_dropped else places) + 1)


@checks_arguments
def sort(x: object, decreasing: bool = False, na_last: bool | None = None) -> RValue:
    """The values in order, with their names. Missing ones are dropped, unless `na_last` says where they go.

    R: `base::sort`.
    """
    return _taken(x, order(x, decreasing=decreasing, na_last=na_last).to_numpy() - 1)


def _taken(x: object, places: np.ndarray) -> RValue:
    """A vector stays one, even of a single value."""
    cells = cells_of(x)
    return index1(x, places + 1) if cells.is_table or isinstance(x, RowNumbers) else cells.take(places).to_python()


@checks_arguments
def rev(x: object) -> RValue:
    """The values in reverse order.

    R: `base::rev`.
    """
    return as_pandas(x).iloc[:, ::-1] if is_frame(as_pandas(x)) else _taken(x, np.arange(len(cells_of(x)))[::-1])


@checks_arguments
def rank(x: object, *, ties_method: str = "average") -> RValue:
    """Each value's place in the sorted order. Missing values come last.

    R: `base::rank`.
    """
    method = one_of(ties_method, "ties_method", ("average", "first", "min", "max"))
    keys = sort_keys(cells := cells_of(x))
    ranks = scipy.stats.rankdata(keys, method.replace("first", "ordinal"), nan_policy="omit").astype(float)
    ranks[np.isnan(keys)] = np.arange(np.count_nonzero(~np.isnan(keys)), len(keys)) + 1
    return Cells(ranks, cells.names).to_python()


@checks_arguments
def duplicated(x: object) -> np.ndarray:
    """Which values, or rows of a frame or matrix, have come before.

    R: `base::duplicated`.
    """
    x = as_pandas(x)
    rows = pd.DataFrame(x) if getattr(x, "ndim", 1) == 2 else pd.Series(cells_of(x).values)
    return rows.duplicated().to_numpy(bool, copy=True)


@checks_arguments
def unique(x: object) -> RValue:
    """The values, or the rows of a frame or matrix, in order of first appearance.

    R: `base::unique`.
    """
    x = as_pandas(x)
    if getattr(x, "ndim", 1) == 2:
        return x[~duplicated(x)]
    return _taken(x if isinstance(x, RowNumbers) else cells_of(x).values, np.flatnonzero(~duplicated(x)))


def _places_in(x: object, table: object) -> np.ndarray:
    parts = [matrix_cells(each) for each in (x, table)]
    both = joined([Cells(part.texts()) if part.kind == "factor" else part for part in parts])
    codes = pd.factorize(both.values, use_na_sentinel=False)[0]
    own, others = codes[: len(parts[0])], codes[len(parts[0]) :]
    first = np.full(len(codes), -1)
    first[others[::-1]] = np.arange(len(others))[::-1]
    return first[own]


@checks_arguments
def match(x: object, table: object, nomatch: float = np.nan) -> np.ndarray:
    """The first position of each value in `table`, counting from 1.

    R: `base::match`.
    """
    places = _places_in(x, table)
    return np.where(places < 0, nomatch, places + 1.0)


@checks_arguments
def is_in(x: object, table: object) -> RValue:
    """Which values occur in `table`.

    R: the operator `%in%`.
    """
    found = _places_in(x, table) >= 0
    return bool(found[0]) if np.isscalar(x) else found


def _plain(x: object) -> object:
    cells = cells_of(x)
    return x if isinstance(x, RowNumbers) else cells.texts() if cells.kind == "factor" else cells.values


@checks_arguments
def setdiff(x: object, y: object) -> RValue:
    """The distinct values of `x` that are not in `y`.

    R: `base::setdiff`.
    """
    return unique(_taken(_plain(x), np.flatnonzero(_places_in(x, y) < 0)))


@checks_arguments
def intersect(x: object, y: object) -> RValue:
    """The distinct values of `x` that are in `y` too.

    R: `base::intersect`.
    """
    return unique(_taken(_plain(x), np.flatnonzero(_places_in(x, y) >= 0)))


@checks_arguments
def union(x: object, y: object) -> RValue:
    """The distinct values that are in either.

    R: `base::union`.
    """
    return unique(joined([cells_of(_plain(x)), cells_of(_plain(y))]).values)


def _truths(values: tuple[object, ...], na_rm: bool) -> np.ndarray:
    numbers = np.concatenate([np.empty(0), *(matrix_cells(each).numbers() for each in values)])
    return numbers[~np.isnan(numbers)] if as_flag(na_rm, "na_rm") else numbers


@checks_arguments
def any_(*values: object, na_rm: bool = False) -> bool | float:
    """Whether any value is true. It is NaN if only a missing one could be.

    R: `base::any`.
    """
    numbers = _truths(values, na_rm)
    return True if np.nan_to_num(numbers).any() else np.nan if np.isnan(numbers).any() else False


@checks_arguments
def all_(*values: object, na_rm: bool = False) -> bool | float:
    """Whether every value is true. It is NaN if only a missing one could be false.

    R: `base::all`.
    """
    numbers = _truths(values, na_rm)
    return False if (numbers == 0).any() else np.nan if np.isnan(numbers).any() else True


@checks_arguments
def isTRUE(x: object) -> bool:
    """Whether it is the single value TRUE.

    R: `base::isTRUE`.
    """
    return is_data(x) and (cells := cells_of(x)).kind == "logical" and len(cells) == 1 and bool(cells.numbers()[0] == 1)
