"""The names of vectors, rows, columns and fields. Setting them returns a new value."""

import dataclasses
import inspect
import keyword
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, overload

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table
from statclf.base.flags import as_flag
from statclf.base.row_labels import as_row_names, automatic_labels, without_text_labels
from statclf.base.slots import HasSlots
from statclf.base.tibbles import grouping_of, marked_like
from statclf.base.values import Cells, RValue, cells_of, entries_of, has_names, is_frame, make_list, name_texts
from statclf.errors import StatclfError, listing
from statclf.inputs.factors import labels_of
from statclf.inputs.foreign import as_pandas, is_dask, is_foreign_frame
from statclf.inputs.frames import column_names
from statclf.inputs.matrices import are_names
from statclf.inputs.results import DataInR, ListInR, in_r
from statclf.printing.cells import counts_from_zero
from statclf.printing.data_tables import is_data_table
from statclf.printing.matrices import _made_unique
from statclf.rlang.kinds import TEXTS, UNKNOWN, Kind, Labels
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given
from statclf.rownumbers import RowNumbers


def _as_r_names(given: Given) -> dict[str, bool]:
    x = given.first
    return {} if x.is_vector or x.is_frame or x.shape in ("list", "table", "null") else {"like_r": True}


@overload
def names(x: pd.DataFrame, *, like_r: bool = False) -> np.ndarray: ...
@overload
def names(x: object, *, like_r: bool = False) -> np.ndarray | None: ...
@r_function("base::names", returns=TEXTS, r_defaults=_as_r_names)
def names(x: object, *, like_r: bool = False) -> np.ndarray | None:
    """The columns of a frame, the labels of a named vector or one-way table, or the fields of a fit; else None.

    With `like_r`, a result has the names of R's list, with their dots, and a matrix has none.

    >>> rprint(names(data("Default")))
    [1] "default" "student" "balance" "income"
    """
    held = in_r(x)
    if like_r and isinstance(held, ListInR):
        return np.array([None if name == "<NA>" else name for name in held.names], dtype=object)
    if isinstance(held, DataInR) and (like_r or isinstance(held.value, pd.DataFrame)):
        x = held.value
    if isinstance(x, pd.DataFrame):
        found = labels_of(x.columns) if are_names(x.columns) and (is_frame(x) or not like_r) else []
    elif is_foreign_frame(x) or is_dask(x):
        found = column_names(x, "x")
    elif isinstance(x, pd.Series):
        found = labels_of(x.index) if has_names(x) else []
    elif isinstance(x, RowNumbers):
        found = x._names or []
    elif isinstance(x, Table):
        found = labels_of(x.labels[0]) if x.ndim == 1 else []
    elif isinstance(x, Mapping):
        # An entry with no name, in a list where others have one, is keyed by its position.
        keys = enumerate(zip(x, labels_of(x), strict=True), 1)
        found = ["" if type(key) is int and key == place else label for place, (key, label) in keys]
    else:
        found = [] if like_r and isinstance(x, HasSlots) else _public_fields(x)
    return np.array(found, dtype=object) if found else None


def _public_fields(x: Any) -> list[str]:
    if not type(x).__module__.startswith("statclf.") and not dataclasses.is_dataclass(x):
        return list(getattr(x, "_fields", []))
    if hasattr(x, "_field_names"):
        return x._field_names()
    stored = [field.name for field in dataclasses.fields(x)] if dataclasses.is_dataclass(x) else list(vars(x))
    computed = [name for name, _ in inspect.getmembers(type(x), lambda m: isinstance(m, property | cached_property))]
    public = [name for name in dict.fromkeys(stored + computed) if not name.startswith("_")]
    return [name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name for name in public]


@r_function("base::colnames", returns=TEXTS)
def colnames(x: object, do_NULL: bool = True, prefix: str = "col") -> np.ndarray | None:
    """The names of the columns of a frame, matrix or table, or None; without `do_NULL`, numbers after `prefix`.

    >>> rprint(colnames(data("faithful")))
    [1] "eruptions" "waiting"
    """
    return _names_along(x, 1, None if as_flag(do_NULL, "do_NULL") else prefix)


@r_function("base::rownames", "base::row.names", returns=TEXTS)
def rownames(x: object, do_NULL: bool = True, prefix: str = "row") -> np.ndarray | None:
    """The row labels of a frame, matrix or table as text, or None for a matrix that has none.

    >>> rprint(rownames(head(data("mtcars"), 2)))
    [1] "Mazda RX4"     "Mazda RX4 Wag"
    """
    return _names_along(x, 0, None if as_flag(do_NULL, "do_NULL") else prefix)


@r_function("base::dimnames")
def dimnames(x: object) -> list | dict | None:
    """A list of the names along each dimension, or None if there are none.

    >>> rprint(unlist(dimnames(rbind(first=c(a=1, b=2)))))
    [1] "first" "a"     "b"
    """
    x = as_pandas(x)
    cells = None if is_frame(x) else cells_of(x)
    found = [_names_along(x, axis) for axis in range(2 if cells is None else len(cells.dim or ()))]
    if is_data_table(x):
        found[0] = None
    if all(names is None for names in found):
        return None
    return make_list(found, None if cells is None else cells.headings)


def _names_along(x: object, axis: int, prefix: str | None = None) -> np.ndarray | None:
    """Where there are no names, a prefix asks for numbers after it."""
    x = as_pandas(x)
    if isinstance(x, pd.DataFrame) and is_frame(x):
        labels = x.axes[axis] + 1 if counts_from_zero(x.axes[axis]) else x.axes[axis]
        return name_texts(_made_unique(labels) if axis == 0 else labels)
    cells = cells_of(x)
    if axis < len(cells.dim or ()) and (names := cells.names_along(axis)) is not None:
        return name_texts(names)
    extent = cells.shape[axis] if axis < cells.ndim else 1
    return None if prefix is None else name_texts(f"{prefix}{number + 1}" for number in range(extent))


def _kind_with_names(given: Given) -> Kind:
    x = given.first
    if x.shape == "frame":
        groups = None if x.groups else x.groups
        return replace(x, entries={}, has_no_other_entry=False, may_repeat_names=True, groups=groups)
    if x.is_matrix:
        return x.values("named matrix" if given["value"].is_vector else "matrix", x.size)
    return x.values("vector") if x.is_vector else Kind(x.shape) if x.shape in ("list", "table") else UNKNOWN


@r_function("stats::setNames", "base::names<-", returns=_kind_with_names, traits=Trait.KEEPS_COLUMNS)
def setNames(object: object, nm: object) -> RValue:
    """A copy of a vector or list with the names `nm`, or of a frame with those column names. None removes them.

    R: `stats::setNames`, and `names(x) <- nm`.

    >>> rprint(setNames(c(3.5, 2), c("one", "two")))
    one two
    3.5 2.0
    """
    x = as_pandas(object)
    if is_frame(x):
        return set_colnames(x, nm)
    cells = cells_of(x, "object")
    if cells.dim is not None and len(cells.dim) == 1:
        return set_dimnames(x, make_list([nm]))
    if nm is not None and len(given := cells_of(nm, "The names").texts()) < len(cells):
        nm = np.append(given, [None] * (len(cells) - len(given)))
    return Cells(cells.values, _checked_names(nm, len(cells), "values"), is_list=cells.is_list).to_python()


@r_function("base::unname")
def unname(obj: object) -> RValue:
    """A copy without names or row and column names.

    >>> rprint(unname(c(a=1, b=2)))
    [1] 1 2
    """
    obj = as_pandas(obj)
    if is_frame(obj):
        raise StatclfError("A data frame needs its column names. For bare numbers, write unname(as_matrix(x)).")
    cells = cells_of(obj, "obj")
    return Cells(cells.values, dim=cells.dim if cells.ndim > 1 else None, is_list=cells.is_list).to_result()


@r_function("base::colnames<-", returns=_kind_with_names, traits=Trait.NEEDS_ROWS)
def set_colnames(x: object, value: object) -> RValue:
    """A copy of a frame, matrix or table with these column names.

    R: `colnames(x) <- value`.

    >>> rprint(set_colnames(t(c(1, 2)), c("a", "b")))
         a b
    [1,] 1 2
    """
    return _with_names_along(x, 1, value)


def _kind_with_row_names(given: Given) -> Kind:
    kind = given.first if given.first.shape == "frame" else _kind_with_names(given)
    return replace(kind, rows=None, labels=Labels.POSITIONS if given["value"].shape == "null" else Labels.ANY)


@r_function("base::rownames<-", "base::row.names<-", returns=_kind_with_row_names, traits=Trait.NEEDS_ROWS)
def set_rownames(x: object, value: object) -> RValue:
    """A copy of a frame, matrix or table with these row names. None numbers the rows of a frame afresh.

    R: `rownames(x) <- value`.

    >>> rprint(set_rownames(data_frame(n=c(1, 2)), c("a", "b")))
      n
    a 1
    b 2
    """
    return _with_names_along(x, 0, value)


@r_function("base::dimnames<-", returns=lambda given: replace(_kind_with_names(given), rows=None, labels=Labels.ANY))
def set_dimnames(x: object, value: object) -> RValue:
    """A copy with the names in the list `value` along each dimension. A table takes its headings from that list.

    R: `dimnames(x) <- value`.

    >>> rprint(set_dimnames(t(c(1, 2)), list_("row", c("a", "b"))))
        a b
    row 1 2
    """
    x = as_pandas(x)
    n_axes = 2 if is_frame(x) else len(cells_of(x).dim or ())
    given = [None] * n_axes if value is None else entries_of(value, "dimnames")
    if not n_axes or len(given) > n_axes or not (value is None or cells_of(value).is_list):
        raise StatclfError(f"dimnames must be a list with an entry for each of the {n_axes} dimensions of x.")
    for axis in range(n_axes):
        x = _with_names_along(x, axis, given[axis] if axis < len(given) else None)
    headings = cells_of(value).names
    if headings is not None and not is_frame(x):
        return replace(cells_of(x), headings=tuple(headings)).to_python()
    return x


def _with_names_along(x: object, axis: int, value: object) -> RValue:
    x = as_pandas(x)
    unit = "rows" if axis == 0 else "columns"
    if isinstance(x, pd.DataFrame) and is_frame(x):
        if axis == 0 and value is not None and is_data_table(x):
            raise StatclfError("A data.table has no row names. Make it a frame with as_data_frame first.")
        result = x.set_axis(_frame_labels(_checked_names(value, x.shape[axis], unit), x, axis), axis=axis)
        return without_text_labels(result) if axis == 0 else _with_renamed_groups(result, x)
    cells = cells_of(x)
    if cells.dim is None or axis >= len(cells.dim):
        raise StatclfError(f"x has no {unit} to name. To name the values of a vector, use setNames.")
    names = [cells.names_along(each) for each in range(len(cells.dim))]
    names[axis] = _checked_names(value, cells.dim[axis], unit)
    if len(cells.dim) > 2 and not cells.is_table and names[axis] is not None:
        raise StatclfError("An array of three or more dimensions is a NumPy array, which cannot hold names.")
    return replace(cells, dimnames=tuple(names)).to_python()


def _with_renamed_groups(renamed: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    """The groups follow their columns to the new names."""
    new_names = dict(zip(frame.columns, renamed.columns, strict=True))
    grouping = grouping_of(frame)
    keys = tuple(new_names[name] for name in grouping.columns)
    return marked_like(renamed, frame, grouping._replace(columns=keys))


def _frame_labels(names: pd.Index | None, frame: pd.DataFrame, axis: int) -> pd.Index:
    if axis == 1:
        if names is None:
            raise StatclfError("A data frame needs its column names.")
        return names
    numbers = automatic_labels(len(frame))
    if names is None:
        return numbers
    if names.tolist() == [str(number) for number in numbers]:
        return as_row_names(numbers)
    if names.has_duplicates:
        repeated = names[names.duplicated()][0]
        raise StatclfError(f"The rows of a data frame need different names, but {repeated} repeats.")
    return names


def _checked_names(value: object, count: int, unit: str) -> pd.Index | None:
    if value is None:
        return None
    texts = cells_of(value, "The names").texts()
    if len(texts) != count:
        raise StatclfError(f"There are {len(texts)} names, {listing(texts, most=4)}, for {count} {unit}.")
    return pd.Index(texts)
