"""The shape of data, and its rows and columns."""

import dataclasses
import inspect
import keyword
import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.base.contingency_table import Table
from statclf.base.values import has_names
from statclf.errors import StatclfError
from statclf.inputs.caller import caller_name
from statclf.inputs.factors import labels_of
from statclf.inputs.foreign import as_pandas, foreign_names, is_foreign_column, is_foreign_frame, refuse_dask
from statclf.inputs.frames import column_names, is_dask
from statclf.inputs.labels import Positions, check_same_order
from statclf.inputs.matrices import are_names, as_frame
from statclf.inputs.rows import count_rows, indexable, row_positions, take_rows
from statclf.inputs.vectors import as_number, as_numbers, as_vector, check_lengths, holds_times, one_dimensional
from statclf.printing.cells import are_classes, counts_from_zero
from statclf.printing.matrices import is_matrix, marked_as_matrix
from statclf.rownumbers import RowNumbers


@checks_arguments
def dim(x: Any) -> np.ndarray | None:
    """The numbers of rows and columns. A vector has none, as in R: use `len`.

    R: `base::dim`.

    >>> rprint(dim(data("iris")))
    [1] 150   5
    """
    if is_foreign_frame(x):
        return np.array([count_rows(x), len(foreign_names(x))])
    refuse_dask(x)
    shape = getattr(indexable(x) if isinstance(x, list | tuple) else x, "shape", ())
    return np.array(shape) if len(shape) > 1 else None


@checks_arguments
def nrow(x: Any) -> int | None:
    """The number of rows, or None for a vector.

    R: `base::nrow`.

    >>> nrow(data("iris"))
    150
    """
    return None if (shape := dim(x)) is None else int(shape[0])


@checks_arguments
def ncol(x: Any) -> int | None:
    """The number of columns, or None for a vector.

    R: `base::ncol`.

    >>> ncol(data("iris"))
    5
    """
    return None if (shape := dim(x)) is None else int(shape[1])


@checks_arguments
def names(x: Any) -> np.ndarray | None:
    """The columns of a frame, the labels of a named vector or one-way table, or the fields of a fit; else None.

    R: `base::names`.

    >>> rprint(names(data("Default")))
    [1] "default" "student" "balance" "income"
    """
    if isinstance(x, pd.DataFrame):
        found = labels_of(x.columns) if are_names(x.columns) else []
    elif is_foreign_frame(x) or is_dask(x):
        found = column_names(x, "x")
    elif isinstance(x, pd.Series):
        found = labels_of(x.index) if has_names(x) else []
    elif isinstance(x, RowNumbers):
        found = x._names or []
    elif isinstance(x, Table):
        found = labels_of(x.labels[0]) if x.ndim == 1 else []
    elif isinstance(x, Mapping):
        found = labels_of(x)
    else:
        found = _public_fields(x)
    return np.array(found, dtype=object) if found else None


def _public_fields(x: Any) -> list[str]:
    if not type(x).__module__.startswith("statclf.") and not dataclasses.is_dataclass(x):
        return list(getattr(x, "_fields", []))
    if hasattr(x, "_names_in_r"):
        return x._names_in_r()
    stored = [field.name for field in dataclasses.fields(x)] if dataclasses.is_dataclass(x) else list(vars(x))
    computed = [name for name, _ in inspect.getmembers(type(x), lambda m: isinstance(m, property | cached_property))]
    public = [name for name in dict.fromkeys(stored + computed) if not name.startswith("_")]
    return [name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name for name in public]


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


@checks_arguments
def head(x: Any, n: Any = 6) -> Any:
    """The first `n` rows, or all but the last `-n`. A pair `n` limits the columns too.

    R: `utils::head`.

    >>> rprint(head(data("faithful"), 2))
      eruptions waiting
    1       3.6      79
    2       1.8      54
    """
    return _end(x, n, last=False)


@checks_arguments
def tail(x: Any, n: Any = 6) -> Any:
    """The last `n` rows, or all but the first `-n`. A pair `n` limits the columns too.

    R: `utils::tail`.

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


@checks_arguments
def na_omit(x: Any) -> Any:
    """The rows that have no missing value, with their labels.

    R: `stats::na.omit`.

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
    return take_rows(x, np.flatnonzero(~missing.any(axis=tuple(range(1, missing.ndim)))))


@checks_arguments
def cbind(*columns: Any, **named: Any) -> pd.DataFrame:
    """Vectors, matrices and frames side by side, paired by position. A single value fills its column.

    A column takes its name from its keyword, else from the variable passed, else from the Series.
    The row labels are those of the first argument that has any.

    R: `base::cbind`.

    >>> mtcars = data("mtcars")
    >>> rprint(head(cbind(mtcars.mpg, tonnes=0.4536 * mtcars.wt), 2))
                  mpg   tonnes
    Mazda RX4      21 1.188432
    Mazda RX4 Wag  21 1.304100
    """
    given = [(name, value) for name, value in [*((None, c) for c in columns), *named.items()] if value is not None]
    if not given:
        raise StatclfError("cbind needs at least one vector, matrix or data frame.")
    blocks = [_block(value, name, f"Argument {i} of cbind") for i, (name, value) in enumerate(given, 1)]
    lengths = {f"argument {i}": len(block) for i, block in enumerate(blocks, 1) if len(block) != 1}
    check_lengths(lengths)
    check_same_order({f"argument {i}": value for i, (_, value) in enumerate(given, 1)})
    n = max(lengths.values(), default=1)
    labelled = (block.index for block in blocks if len(block) == n and not counts_from_zero(block.index))
    index = next(labelled, _plain_labels([value for _, value in given], n))
    filled = [block if len(block) == n else block.take(np.zeros(n, dtype=int)) for block in blocks]
    frame = pd.concat([block.reset_index(drop=True) for block in filled], axis=1, ignore_index=True).set_axis(index)
    labels = [label for block in blocks for label in block.columns]
    frame = frame if all(label == "" for label in labels) else frame.set_axis(labels, axis=1)
    has_frame = any(
        is_foreign_frame(each) or (isinstance(each, pd.DataFrame) and not is_matrix(each)) for _, each in given
    )
    return frame if has_frame else marked_as_matrix(_as_matrix(frame))


def _plain_labels(values: list[object], length: int) -> pd.Index:
    """0, 1, 2…, which are true labels only if some argument had them."""
    own = (value.index for value in values if isinstance(value, pd.Series | pd.DataFrame) and len(value) == length)
    return next(own, Positions(length))


def _block(value: Any, name: str | None, what: str) -> pd.DataFrame:
    """One argument as a frame, in which a column with no name is called ""."""
    if is_foreign_frame(value) or is_foreign_column(value):
        name, value = name or caller_name(value), as_pandas(value)
    if isinstance(value, Table) and value.ndim <= 2:
        name, value = name or caller_name(value), value.to_pandas()
    if dim(value) is not None:
        frame = as_frame(value, what)
        if are_classes(frame.columns):
            # Among other columns they are only names, and pandas would take a list of False and True for a mask.
            return frame.set_axis(labels_of(frame.columns), axis=1)
        if are_names(frame.columns):
            return frame
        return frame.set_axis([name if name and frame.shape[1] == 1 else ""] * frame.shape[1], axis=1)
    array = one_dimensional(value, what)
    vector = array if holds_times(array) else as_vector(array, what)
    # Python shares small numbers and strings, so any variable with an equal value would seem to name them.
    name = name or (None if np.isscalar(value) else caller_name(value))
    if isinstance(value, pd.Series):
        return value.to_frame(name or ("" if value.name is None else value.name))
    return pd.DataFrame({name or "": vector})


def _as_matrix(frame: pd.DataFrame) -> pd.DataFrame:
    """Vectors alone make a matrix in R: a factor becomes its codes, and booleans among numbers 0 and 1."""
    all_logical = all(dtype.kind == "b" for dtype in frame.dtypes)
    for place, (_, column) in enumerate(list(frame.items())):
        if isinstance(column.dtype, pd.CategoricalDtype):
            frame.isetitem(place, np.where(column.isna(), np.nan, column.cat.codes + 1.0))
        elif column.dtype.kind == "b" and not all_logical:
            frame.isetitem(place, as_numbers(column, "A column"))
    return frame
