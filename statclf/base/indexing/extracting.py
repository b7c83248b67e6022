"""Reading part of a value: R's `[`, `[[` and `$`."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.fields import completed, field_of, fields_at
from statclf.base.indexing.subscripts import ALL, crossed, select, select_along_axes, select_cells, select_inside
from statclf.base.matrix_columns import matrix_column
from statclf.base.names import names as field_names
from statclf.base.names import rownames
from statclf.base.row_labels import automatic_labels, rows_at
from statclf.base.tibbles import has_no_row_names, is_tibble, marked_like
from statclf.base.values import (
    Cells,
    RValue,
    as_doubles,
    cells_of,
    column_cells,
    entries_of,
    has_names,
    is_data,
    is_frame,
    make_list,
    matrix_cells,
    name_texts,
    take_names,
)
from statclf.errors import StatclfError, UnsupportedError
from statclf.formulas.terms import Terms
from statclf.inputs.accepted import Array
from statclf.inputs.foreign import as_pandas
from statclf.inputs.results import ListInR, in_r
from statclf.printing.data_tables import is_data_table
from statclf.printing.lists import RList
from statclf.printing.matrices import MATRIX_COLUMNS, _made_unique
from statclf.rlang.records import Trait, r_function
from statclf.rownumbers import RowNumbers

NUMBER_TYPES = frozenset({int, float, np.float64, np.int64})


@r_function("base::[")
def index1(x: object, *subscripts: object, drop: bool | None = None, like_r: bool = False) -> RValue:
    """R's `x[i]` and `x[i, j]`, which count from 1. `ALL` stands for a subscript left empty.

    A subscript holds positions, negative positions to leave out, booleans or names. Reading past the end of a vector
    gives NA. One row or column of a matrix, or one column of a frame, becomes a vector unless `drop` is false.
    With `like_r`, as with R's `drop = TRUE`, a factor also loses its unused levels, and one row of a frame becomes a
    list. A tibble's column becomes a vector only with `drop=True`, and its rows are numbered afresh.
    A data.table's never does, and a lone subscript chooses its rows, where a missing truth counts as false.

    R: the operator `[`.

    >>> m = matrix(seq(1, 6), 2)
    >>> rprint(index1(m, ALL, 2))
    [1] 3 4
    >>> rprint(index1(m, 1, -1))
    [1] 3 5
    """
    if x is None:
        return None
    if type(x) is np.ndarray and x.dtype.kind in "fib" and (place := plain_place(x.shape, subscripts)):
        return x.item(place)
    if type(x) is RowNumbers and x._names is None and (place := plain_place((len(x),), subscripts)):
        return x._numbers.item(place)
    if (
        isinstance(x, pd.Series)
        and x.dtype == float
        and not has_names(x)
        and (place := plain_place(x.shape, subscripts))
    ):
        return float(x.iat[place[0]])
    if isinstance(x, Terms):
        raise StatclfError(
            "statclf takes no subscript of a model's terms. Use update, or reformulate some term labels."
        )
    x = as_pandas(x)
    subscripts = subscripts or (ALL,)
    if not is_data(x) and len(subscripts) == 1:
        return fields_at(x, subscripts[0])
    if is_data_table(x):
        return _of_data_table(x, subscripts)
    if is_tibble(x):
        return _of_frame(x, subscripts, bool(drop), like_r=False)
    drop = drop is None or drop
    if isinstance(x, pd.DataFrame) and is_frame(x):
        return _of_frame(x, subscripts, drop, like_r)
    cells = as_doubles(x)
    if drop and like_r and cells.kind == "factor":
        return pd.Categorical(index1(x, *subscripts)).remove_unused_categories()
    if len(subscripts) == 2 and cells.dim is None and not cells.is_list:
        # Where R gives a matrix of one column, as for the coefficients at one lambda, statclf gives a vector.
        cells = Cells(cells.values, None, (len(cells), 1), (cells.names, None))
    if len(subscripts) > 1:
        return _of_matrix(cells, subscripts, drop).to_result()
    if subscripts[0] is ALL:
        return cells.to_python()
    part = cells.take(select_cells(cells, subscripts[0]).within(len(cells)))
    if part.is_list and part.names is not None and part.names.hasnans:
        return make_list(part.values.tolist(), part.names.fillna("<NA>"))
    if cells.is_table and part.names is not None and (len(part) > 1 or not drop):
        return replace(cells, values=part.values, dim=(len(part),), dimnames=(part.names,)).to_python()
    if isinstance(x, RowNumbers) and not part.missing().any():
        return row_numbers(np.asarray(part.values), part.names)
    return part.to_result()


def plain_place(shape: tuple[int, ...], subscripts: tuple[Any, ...]) -> tuple[int, ...] | None:
    """The place of one cell, counting from 0, if each subscript is a number within its extent.

    Loops ask for little else, so it is found at once.
    """
    if len(shape) != len(subscripts):
        return None
    place = []
    for extent, number in zip(shape, subscripts, strict=False):
        if type(number) not in NUMBER_TYPES or not 1 <= number <= extent:
            return None
        place.append(int(number) - 1)
    return tuple(place)


def row_numbers(numbers: np.ndarray, names: pd.Index | None) -> RowNumbers:
    """RowNumbers that print under these names."""
    return RowNumbers(numbers, names=None if names is None else name_texts(names).tolist())


def _of_matrix(cells: Cells, subscripts: tuple[object, ...], drop: bool) -> Cells:
    along_axes = select_along_axes(cells, subscripts)
    values = cells.take(crossed(along_axes, cells.dim or ())).values
    dimnames = tuple(
        None if (names := cells.names_along(axis)) is None else take_names(names, positions)
        for axis, positions in enumerate(along_axes)
    )
    part = replace(cells, values=values, dim=tuple(map(len, along_axes)), dimnames=dimnames)
    return dropped(part) if drop else part


def dropped(cells: Cells) -> Cells:
    """Without the axes that have one position."""
    if cells.dim is None:
        return cells
    kept = [axis for axis, extent in enumerate(cells.dim) if extent != 1]
    if len(kept) > 1:
        return replace(
            cells,
            dim=tuple(cells.dim[axis] for axis in kept),
            dimnames=tuple(cells.names_along(axis) for axis in kept),
            headings=cells.headings and tuple(cells.headings[axis] for axis in kept),
        )
    # A single cell keeps its name only if there is no doubt which one to keep.
    named = kept or [axis for axis in range(len(cells.dim)) if cells.names_along(axis) is not None]
    return Cells(cells.values, cells.names_along(named[0]) if len(named) == 1 else None, is_list=cells.is_list)


def _of_frame(frame: pd.DataFrame, subscripts: tuple[object, ...], drop: bool, like_r: bool) -> RValue:
    if len(subscripts) > 2:
        raise StatclfError(f"A data frame takes 1 or 2 subscripts, not {len(subscripts)}.")
    if len(subscripts) == 1 and getattr(subscripts[0], "ndim", 1) == 2:
        return index1(matrix_cells(frame).to_python(), matrix_cells(subscripts[0]).to_python())
    columns = select_inside(subscripts[-1], frame.shape[1], frame.columns, "column")
    if (columns < 0).any():
        raise StatclfError("The subscript of the columns has a missing value.")
    if len(subscripts) == 1:
        return _columns(frame, subscripts[0], columns)
    frame = with_distinct_labels(frame) if isinstance(subscripts[0], str) else frame
    rows = _rows_to_read(frame, subscripts[0])
    if drop and len(columns) == 1:
        return column_cells(frame, columns[0]).take(rows).to_result()
    if drop and like_r and len(rows) == 1:
        return make_list([column_cells(frame, at).take(rows).to_result() for at in columns], frame.columns[columns])
    return _rows_of(_columns(frame, subscripts[1], columns), subscripts[0], rows)


def _of_data_table(table: pd.DataFrame, subscripts: tuple[object, ...]) -> RValue:
    rows, *columns = subscripts
    if rows is not ALL:
        cells = cells_of(rows, "A subscript")
        if cells.kind not in ("logical", "integer", "numeric") or cells.shape[1:] not in ((), (1,)):
            raise UnsupportedError("A data.table's rows are chosen by numbers or by a mask. statclf lacks its joins.")
        if cells.kind == "logical":
            rows = cells.numbers() == 1
    return _of_frame(table, (rows, *(columns or [ALL])), drop=False, like_r=False)


def _rows_of(frame: pd.DataFrame, subscript: object, positions: np.ndarray) -> pd.DataFrame:
    return frame if subscript is ALL else frame_rows(frame, positions)


def _columns(frame: pd.DataFrame, subscript: object, positions: np.ndarray) -> pd.DataFrame:
    chosen = frame.take(positions, axis=1)
    return chosen if subscript is ALL else with_distinct_names(chosen)


def with_distinct_names(frame: pd.DataFrame) -> pd.DataFrame:
    """As R leaves a frame once columns are chosen or added: a second column a is called a.1."""
    return frame if frame.columns.is_unique else frame.set_axis(list(_made_unique(frame.columns)), axis=1)


def with_distinct_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with the labels that it prints: in R, row 7 is called 7.1 when it is drawn again."""
    return frame if frame.index.is_unique or not is_frame(frame) else frame.set_axis(rownames(frame))


def _rows_to_read(frame: pd.DataFrame, subscript: object) -> np.ndarray:
    """The start of a row's name is enough, if no other starts so."""
    selection = select(subscript, len(frame), frame.index)
    positions = selection.within(len(frame))
    labels = name_texts(frame.index) if selection.new_names else ()
    for place, start in enumerate(selection.new_names, len(frame)):
        found = [at for at, label in enumerate(labels) if label and label.startswith(start)]
        positions[selection.positions == place] = found[0] if len(found) == 1 else -1
    return positions


def frame_rows(frame: pd.DataFrame, positions: np.ndarray) -> pd.DataFrame:
    """The rows at positions that count from 0. Position -1 gives a row of missing values, labelled NA."""
    if positions.min(initial=0) >= 0:
        return rows_at(frame, positions)
    columns = {j: _typed(column_cells(frame, j).take(positions)) for j in range(frame.shape[1])}
    is_numbered = has_no_row_names(frame)
    labels = automatic_labels(len(positions)) if is_numbered else take_names(frame.index, positions).fillna("NA")
    return marked_like(pd.DataFrame(columns, labels).set_axis(frame.columns, axis=1), frame)


def _typed(column: Cells) -> Array:
    """Text that is all missing needs a type of its own, or it would print as R's logical NA."""
    is_blank = column.kind == "character" and column.missing().all()
    return pd.array(column.values, dtype="string") if is_blank else column.values


@r_function("base::[[", traits=Trait.SHARES_MEMORY)
def element1(x: object, *subscripts: object, like_r: bool = False) -> object:
    """R's `x[[i]]`, which counts from 1: an entry of a list, a column of a frame, a field of a fit, or one cell.

    With `like_r`, a name that R's list of a fit lacks gives None.

    R: the operator `[[`.

    >>> rprint(element1(list_(a=1, b=c(2, 3)), 2))
    [1] 2 3
    """
    if x is None:
        return None
    if type(x) is RList and (place := plain_place((len(x),), subscripts)):
        return x[place[0]]
    if type(x) is dict and len(subscripts) == 1 and type(subscripts[0]) is str and subscripts[0] in x:
        return x[subscripts[0]]
    x = as_pandas(x)
    if not is_data(x):
        return field_of(x, subscripts[0] if len(subscripts) == 1 else subscripts, is_exact=True, like_r=like_r)
    if len(subscripts) > 1:
        cell = cells_of(index1(x, *subscripts))
        if len(cell) != 1:
            raise StatclfError("element1 reads one cell. For more, use index1.")
        return cell.values[0] if cell.is_list else Cells(cell.values).to_result()
    if (
        subscripts
        and isinstance(subscripts[0], np.ndarray)
        and len(path := entries_of(subscripts[0])) > 1
        and cells_of(x).is_list
    ):
        return functools.reduce(element1, path, x)
    if isinstance(x, pd.DataFrame) and is_frame(x):
        position = _one_position(subscripts, x.shape[1], x.columns, is_list=True)
        return None if position is None else column_cells(x, position).to_vector()
    cells = cells_of(x)
    position = _one_position(subscripts, len(cells), cells.names, cells.is_list)
    if position is None:
        return None
    return cells.values[position] if cells.is_list else Cells(cells.values[position : position + 1]).to_result()


def _one_position(subscripts: tuple[object, ...], length: int, names: pd.Index | None, is_list: bool) -> int | None:
    """None for a name that a list lacks, where R gives NULL."""
    if len(subscripts) != 1:
        raise StatclfError("element1 needs a subscript.")
    if is_list and select(subscripts[0], length, names).new_names:
        return None
    positions = select_inside(subscripts[0], length, names, "element")
    if len(positions) != 1 or positions[0] < 0:
        raise StatclfError("element1 needs one position or name, which is not missing. For several, use index1.")
    return int(positions[0])


@r_function("base::$", traits=Trait.SHARES_MEMORY)
def dollar(x: object, name: str, *, like_r: bool = False) -> object:
    """R's `x$name`: a column of a frame, an entry of a list or a field of a fit. The start of a name is enough.

    A tibble needs the whole name. A frame or list that has no such name gives None, as R gives NULL. With `like_r`, so
    does a fit.

    R: the operator `$`.

    >>> rprint(dollar(summary(lm("mpg ~ wt", data("mtcars"))), "r.sq"))
    [1] 0.7528328
    """
    if not isinstance(name, str):
        raise StatclfError("dollar takes a name as text. For a position, use element1.")
    if type(x) is dict and name in x:
        return x[name]
    if isinstance(in_r(x), ListInR):
        return field_of(x, name, like_r=like_r)
    x = as_pandas(x)
    if x is None or not is_data(x):
        return None if x is None else field_of(x, name, like_r=like_r)
    if not (is_frame(x) or cells_of(x).is_list):
        raise StatclfError(f"A vector or matrix has no $. Write index1(x, {name!r}), or index1(x, ALL, {name!r}).")
    if is_frame(x) and (parts := x.attrs.get(MATRIX_COLUMNS, {}).get(name)) and set(parts) <= set(x.columns):
        return matrix_column(x, name, parts)
    if is_tibble(x):
        return element1(x, name)
    known = field_names(x)
    found = None if known is None else completed(name, known)
    return None if found is None else element1(x, found)
