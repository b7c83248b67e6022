"""The size and dimensions of a value, and its first, last or chosen rows."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from statclf.arguments import checks_arguments
from statclf.base.names import names
from statclf.base.values import cells_of, is_data
from statclf.errors import StatclfError
from statclf.inputs.foreign import foreign_names, is_foreign_frame, refuse_dask
from statclf.inputs.labels import check_same_order
from statclf.inputs.rows import count_rows, indexable, row_positions, take_rows
from statclf.inputs.vectors import as_number, as_numbers
from statclf.printing.lists import RList
from statclf.rlang.kinds import COUNT, UNKNOWN, Kind, Symbol, constant_kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given, some_values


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
    if not is_data(x) and not hasattr(x, "__array__") and not hasattr(x, "columns"):
        return 1 if (fields := names(x)) is None else len(fields)
    return len(cells_of(x))


@r_function("base::dim", returns=replace(COUNT, shape="array"))
def dim(x: Any) -> np.ndarray | None:
    """The numbers of rows and columns. A vector has none, as in R: use `len`.

    >>> rprint(dim(data("iris")))
    [1] 150   5
    """
    if is_foreign_frame(x):
        return np.array([count_rows(x), len(foreign_names(x))])
    refuse_dask(x)
    shape = getattr(indexable(x) if isinstance(x, list | tuple) else x, "shape", ())
    return np.array(shape) if len(shape) > 1 else None


@r_function("base::nrow", returns=lambda given: UNKNOWN if given.first.is_vector else _count_of(given.first.size))
def nrow(x: Any) -> int | None:
    """The number of rows, or None for a vector.

    >>> nrow(data("iris"))
    150
    """
    return None if (shape := dim(x)) is None else int(shape[0])


@r_function(
    "base::ncol", returns=lambda given: _count_of(len(given.first.entries) if given.first.has_no_other_entry else None)
)
def ncol(x: Any) -> int | None:
    """The number of columns, or None for a vector.

    >>> ncol(data("iris"))
    5
    """
    return None if (shape := dim(x)) is None else int(shape[1])


@checks_arguments
def rows(x: Any, i: Any) -> Any:
    """R's `x[i, ]`, or `x[i]` of a vector, keeping labels. `i` is a mask or RowNumbers; `-i` excludes the latter.

    R: the operator `[`.

    >>> faithful = data("faithful")
    >>> rprint(rows(faithful, faithful.waiting > 93))
        eruptions waiting
    149       5.1      96
    218       4.8      94
    """
    x = indexable(x)
    check_same_order({"x": x, "i": i})
    return take_rows(x, row_positions(i, count_rows(x), "i"))


def _kind_of_end(given: Given) -> Kind:
    limits_columns = given["n"].shape != "scalar" and "n" in given
    return UNKNOWN if limits_columns else some_values(given)


@r_function("utils::head", returns=_kind_of_end, traits=Trait.KEEPS_COLUMNS)
def head(x: Any, n: Any = 6) -> Any:
    """The first `n` rows, or all but the last `-n`. A pair `n` limits the columns too.

    >>> rprint(head(data("faithful"), 2))
      eruptions waiting
    1       3.6      79
    2       1.8      54
    """
    return _end(x, n, last=False)


@r_function("utils::tail", returns=_kind_of_end, traits=Trait.KEEPS_COLUMNS)
def tail(x: Any, n: Any = 6) -> Any:
    """The last `n` rows, or all but the first `-n`. A pair `n` limits the columns too.

    >>> rprint(tail(data("faithful"), 2))
        eruptions waiting
    271     1.817      46
    272     4.467      74
    """
    return _end(x, n, last=True)


def _end(x: Any, n: Any, last: bool) -> Any:
    x, counts = indexable(x), as_numbers(n, "n")
    if not 1 <= len(counts) <= len(getattr(x, "shape", [1])):
        raise StatclfError(f"n must be one number, or one for each dimension of x, not {len(counts)} numbers.")
    part = take_rows(x, _end_positions(count_rows(x), counts[0], last))
    for axis, count in enumerate(counts[1:], 1):
        part = part.take(_end_positions(part.shape[axis], count, last), axis=axis)
    return part


def _end_positions(length: int, n: float, last: bool) -> np.ndarray:
    n = as_number(np.clip(n, -length - 1, length).item(), "n")
    kept = max(length + n, 0) if n < 0 else n
    return np.arange(length - math.ceil(kept), length) if last else np.arange(math.floor(kept))
