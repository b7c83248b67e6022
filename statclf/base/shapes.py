"""The size and dimensions of a value, and its first, last or chosen rows."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, overload

import numpy as np
import pandas as pd

from statclf.arguments import public_function
from statclf.base.contingency_table import Table
from statclf.base.indexing.extracting import index1
from statclf.base.indexing.subscripts import ALL
from statclf.base.names import names
from statclf.base.row_labels import rows_at
from statclf.base.values import cells_of, is_data, is_frame
from statclf.errors import StatclfError
from statclf.inputs.accepted import DataLike, KeptType, MatrixLike, Numbers, Scalar, VectorLike
from statclf.inputs.foreign import foreign_names, is_foreign_frame, refuse_dask
from statclf.inputs.labels import check_same_order
from statclf.inputs.results import as_plain
from statclf.inputs.row_number_matrix import RowNumberMatrix
from statclf.inputs.rows import count_rows, indexable, row_positions
from statclf.inputs.vectors import as_number, as_numbers
from statclf.printing.cells import justified
from statclf.printing.lists import ListMatrix, RList
from statclf.rlang.kinds import COUNT, UNKNOWN, Kind, Symbol, constant_kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given, some_values
from statclf.rownumbers import RowNumbers

_ONE_WAY = "one way"


def _kind_of_length(given: Given) -> Kind:
    return _count_of(given.first.size if given.first.is_vector else None)


def _count_of(size: int | Symbol | None) -> Kind:
    return constant_kind(size) if isinstance(size, int) else replace(COUNT, value=size)


@r_function(
    "base::length",
    returns=_kind_of_length,
    traits=Trait.IGNORES_NAMES | Trait.GENERIC | Trait.SUMMARY,
)
def length(x: object) -> int:
    """The number of values of a vector or matrix, of entries of a list, or of columns of a frame."""
    if isinstance(x, RList | dict) or type(x) is np.ndarray and x.ndim == 1:
        return len(x)
    x = as_plain(x)
    if x is not None and not is_data(x) and not hasattr(x, "__array__") and not hasattr(x, "columns"):
        return 1 if (fields := names(x, like_r=True)) is None else len(fields)
    return len(cells_of(x))


@overload
def dim(x: pd.DataFrame) -> np.ndarray: ...
@overload
def dim(x: object) -> np.ndarray | None: ...
@r_function("base::dim", returns=replace(COUNT, shape="array"))
def dim(x: object) -> np.ndarray | None:
    """The numbers of rows and columns. A vector has none, as in R: use `len`.

    >>> rprint(dim(data("iris")))
    [1] 150   5
    """
    if is_foreign_frame(x):
        return np.array([count_rows(x), len(foreign_names(x))])
    refuse_dask(x)
    x = as_plain(x)
    is_nested = isinstance(x, list | tuple) and not isinstance(x, RList)
    shape = getattr(indexable(x) if is_nested else x, "shape", ())
    return np.array(shape) if len(shape) > 1 or isinstance(x, Table) or is_one_way(x) else None


def marked_as_one_way(vector: pd.Series) -> pd.Series:
    """Note on a new Series that R would hold it as an array of one dimension, as it does a result of `tapply`."""
    vector.attrs[_ONE_WAY] = True
    return vector


def is_one_way(x: object) -> bool:
    return isinstance(x, pd.Series) and _ONE_WAY in x.attrs


def is_flat(x: object) -> bool:
    """Whether it is to be taken as a vector."""
    return isinstance(x, pd.Series) or dim(x) is None


@overload
def nrow(x: pd.DataFrame) -> int: ...
@overload
def nrow(x: object) -> int | None: ...
@r_function("base::nrow", returns=lambda given: UNKNOWN if given.first.is_vector else _count_of(given.first.size))
def nrow(x: object) -> int | None:
    """The number of rows, or None for a vector.

    >>> nrow(data("iris"))
    150
    """
    return None if (shape := dim(x)) is None else int(shape[0])


@overload
def ncol(x: pd.DataFrame) -> int: ...
@overload
def ncol(x: object) -> int | None: ...
@r_function(
    "base::ncol", returns=lambda given: _count_of(len(given.first.entries) if given.first.has_no_other_entry else None)
)
def ncol(x: object) -> int | None:
    """The number of columns, or None for a vector.

    >>> ncol(data("iris"))
    5
    """
    return None if (shape := dim(x)) is None or len(shape) < 2 else int(shape[1])


@overload
def rows(x: KeptType, i: VectorLike | RowNumbers, *, like_r: bool = False) -> KeptType: ...
@overload
def rows(x: Sequence[Scalar], i: VectorLike | RowNumbers, *, like_r: bool = False) -> np.ndarray: ...
@overload
def rows(
    x: MatrixLike, i: VectorLike | RowNumbers, *, like_r: bool = False
) -> pd.DataFrame | pd.Series | np.ndarray: ...
@public_function
def rows(x: MatrixLike | RowNumbers, i: VectorLike | RowNumbers, *, like_r: bool = False) -> MatrixLike | RowNumbers:
    """R's `x[i, ]`, or `x[i]` of a vector, keeping labels. `i` is a mask or RowNumbers; `-i` excludes the latter.

    `-i` of no row numbers keeps every row, but with `like_r` none.

    R: the operator `[`.

    >>> faithful = data("faithful")
    >>> rprint(rows(faithful, faithful.waiting > 93))
        eruptions waiting
    149       5.1      96
    218       4.8      94
    """
    x = indexable(x)
    check_same_order({"x": x, "i": i})
    if like_r and isinstance(i, RowNumbers) and not len(i):
        i = RowNumbers(i.to_numpy())
    return rows_at(x, row_positions(i, count_rows(x), "i"))


def _kind_of_end(given: Given) -> Kind:
    limits_columns = given["n"].shape != "scalar" and "n" in given
    return UNKNOWN if limits_columns else some_values(given)


@overload
def head(x: KeptType, n: Numbers = 6) -> KeptType: ...
@overload
def head(x: Sequence[Scalar], n: Numbers = 6) -> np.ndarray: ...
@overload
def head(x: DataLike, n: Numbers = 6) -> DataLike: ...
@r_function("utils::head", returns=_kind_of_end, traits=Trait.KEEPS_COLUMNS)
def head(x: DataLike, n: Numbers = 6) -> DataLike:
    """The first `n` rows, or all but the last `-n`. A pair `n` limits the columns too.

    >>> rprint(head(data("faithful"), 2))
      eruptions waiting
    1       3.6      79
    2       1.8      54
    """
    return _end(x, n, last=False)


@overload
def tail(x: KeptType, n: Numbers = 6, keepnums: bool = False) -> KeptType: ...
@overload
def tail(x: Sequence[Scalar], n: Numbers = 6, keepnums: bool = False) -> np.ndarray: ...
@overload
def tail(x: DataLike, n: Numbers = 6, keepnums: bool = False) -> DataLike: ...
@r_function(
    "utils::tail",
    returns=_kind_of_end,
    traits=Trait.KEEPS_COLUMNS,
    r_defaults=lambda given: {"keepnums": True} if given.first.is_matrix or given.first.shape == "any" else {},
)
def tail(x: DataLike, n: Numbers = 6, keepnums: bool = False) -> DataLike:
    """The last `n` rows, or all but the first `-n`. A pair `n` limits the columns too.

    With `keepnums`, the rows of a matrix that has no row names are named by the numbers that they had.

    >>> rprint(tail(data("faithful"), 2))
        eruptions waiting
    271     1.817      46
    272     4.467      74
    """
    part = _end(x, n, last=True)
    if isinstance(part, RowNumberMatrix):
        return part._counted_from(count_rows(x) - count_rows(part) + 1)
    is_matrix = isinstance(x, np.ndarray | pd.DataFrame) and x.ndim == 2 and not is_frame(x)
    if not (keepnums and is_matrix and (cells := cells_of(x)).names_along(0) is None):
        return part
    numbers = [f"[{at + 1},]" for at in range(cells.shape[0] - len(part), cells.shape[0])]
    kept = cells_of(part)
    return replace(kept, dimnames=(pd.Index(justified(numbers, right=True)), kept.names_along(1))).to_python()


def _end(x: Any, n: Any, last: bool) -> Any:
    x = as_plain(x)
    counts = as_numbers(n, "n")
    if x is None or isinstance(x, RList | dict) and not isinstance(x, ListMatrix) and len(counts) == 1:
        return x and cells_of(x).take(_end_positions(len(x), counts[0], last)).to_python()
    if isinstance(x, ListMatrix):
        kept = [_end_positions(extent, count, last) + 1 for extent, count in zip(x.shape, counts, strict=False)]
        return index1(x, *[*kept, ALL][:2], drop=False)
    x = indexable(x)
    if not 1 <= len(counts) <= len(getattr(x, "shape", [1])):
        raise StatclfError(f"n must be one number, or one for each dimension of x, not {len(counts)} numbers.")
    part = rows_at(x, _end_positions(count_rows(x), counts[0], last))
    for axis, count in enumerate(counts[1:], 1):
        part = part.take(_end_positions(part.shape[axis], count, last), axis=axis)
    return part


def _end_positions(length: int, n: float, last: bool) -> np.ndarray:
    n = as_number(np.clip(n, -length - 1, length).item(), "n")
    kept = max(length + n, 0) if n < 0 else n
    return np.arange(length - math.ceil(kept), length) if last else np.arange(math.floor(kept))
