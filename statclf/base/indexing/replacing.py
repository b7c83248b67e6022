"""Assignment into R's `[`, `[[` and `$`. As in R, the value that was passed in stays as it was."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.indexing.extracting import NUMBER_TYPES, frame_rows, plain_place, with_distinct_names
from statclf.base.indexing.subscripts import ALL, Selection, crossed, select, select_along_axes, select_cells
from statclf.base.integer_gaps import are_integers_with_gaps, as_integers
from statclf.base.row_labels import automatic_labels
from statclf.base.tibbles import is_tibble, marked_like
from statclf.base.values import (
    Cells,
    RValue,
    as_doubles,
    cells_of,
    check_size,
    column_cells,
    is_data,
    is_frame,
    joined,
    matrix_cells,
    name_texts,
    object_array,
    repeated_to,
    undated,
)
from statclf.errors import StatclfError, listing, warn
from statclf.inputs.factors import labels_of
from statclf.inputs.foreign import as_pandas
from statclf.printing.cells import counts_from_zero
from statclf.printing.data_tables import is_data_table
from statclf.printing.lists import Classed, RList
from statclf.rlang.records import Trait, r_function


@r_function("base::[<-", traits=Trait.SHARES_MEMORY)
def replace1(x: object, *subscripts: object, value: object, in_place: bool = False, like_r: bool = False) -> RValue:
    """A copy of `x` after R's `x[i] <- value` or `x[i, j] <- value`, which count from 1.

    The subscripts are those of `index1`. A vector, list or frame grows if they reach past its end, and it takes a
    wider kind if `value` needs one. With `in_place`, the result may be `x` itself, changed, which spares a loop a copy
    in each turn. With `like_r`, a value that is none of a factor's levels becomes missing, with a warning,
    a factor among text its codes, and a date among other values the days since 1970.

    R: the operator `[<-`.

    >>> rprint(replace1(c(10, 20), 4, value=5))
    [1] 10 20 NA  5
    """
    if (changed := _with_cell(x, subscripts, value, in_place)) is not None:
        return changed
    x = as_pandas(x)
    value = as_pandas(value)
    subscripts = subscripts or (ALL,)
    if isinstance(x, pd.DataFrame) and is_data_table(x):
        return _in_data_table(x, subscripts, value)
    if isinstance(x, pd.DataFrame) and is_frame(x):
        changed = _in_frame(x, subscripts, value, like_r)
        return with_distinct_names(changed) if changed.shape[1] > x.shape[1] else changed
    cells = cells_of(x)
    if len(subscripts) == 1:
        selection = select_cells(cells, subscripts[0])
    else:
        selection = Selection(crossed(select_along_axes(cells, subscripts), cells.dim or ()))
    if isinstance(x, Classed):
        return Classed(replace1(dict(x), *subscripts, value=value), x.classes)
    if value is None and cells.is_list:
        return cells.take(np.setdiff1d(np.arange(len(cells)), selection.positions)).to_python()
    if cells.dim is None:
        new = Cells(object_array([value]), is_list=True) if not is_data(value) else as_doubles(value)
    else:
        new = repeated_to(matrix_cells(value, "value"), len(selection.positions) or 1, "value")
    result = _assigned(cells, selection, new, like_r)
    if isinstance(x, pd.Series) and result.names is None and len(result) == len(x) and not result.is_list:
        return pd.Series(result.values, x.index, name=x.name)
    return result.to_python()


class _Room(np.ndarray):
    """The memory of a vector that grows in a loop. It has room to spare, so that growing takes time in proportion."""


def _with_cell(x: Any, subscripts: tuple[Any, ...], value: object, in_place: bool) -> RValue:
    """`x` with one value in one cell, if that needs no wider kind. Else None."""
    if type(value) is np.ndarray and value.shape == (1,) and value.dtype == float:
        value = value.item()  # as `rnorm(1)` gives
    is_number = type(value) in NUMBER_TYPES
    if type(x) is pd.DataFrame and len(subscripts) == 2:
        row, column = subscripts
        if type(column) is str and x.columns.is_unique and column in x.columns:
            column = x.columns.get_loc(column) + 1
        if (place := plain_place(x.shape, (row, column))) and _is_like(x, place, value):
            x = x if in_place else x.copy()
            x.iat[place] = value
            return x
    if type(x) is not np.ndarray and type(x) is not pd.arrays.BooleanArray:
        return None
    kind = x.dtype.kind
    is_truth = type(value) in (bool, np.bool_)
    if not {"f": is_number, "b": is_truth, "O": type(value) is str and x.ndim == 1}.get(kind):
        return None
    is_next = x.ndim == len(subscripts) == 1 and type(subscripts[0]) in NUMBER_TYPES and subscripts[0] == len(x) + 1
    if in_place and kind == "f" and is_next:
        x = _one_longer(x)
    if not (place := plain_place(x.shape, subscripts)):
        return None
    x = x if in_place else x.copy()
    x[place] = value
    return x


def _is_like(frame: pd.DataFrame, place: tuple[int, ...], value: object) -> bool:
    """Whether the value is a number among doubles, or text among text."""
    old = frame.iat[place]
    if type(value) is not str:
        return type(value) in NUMBER_TYPES and type(old) is np.float64
    return type(old) is str and not isinstance(frame.dtypes.iat[place[1]], pd.CategoricalDtype)


def _one_longer(x: np.ndarray) -> np.ndarray:
    room = x.base
    if type(room) is not _Room or len(room) == len(x):
        check_size(len(x) + 1)
        room = _Room(2 * len(x) + 1)
        room[: len(x)] = x
    return np.ndarray(len(x) + 1, buffer=room)


def _takes_entry(x: object, key: object, value: object) -> bool:
    """Put one entry into a list, if that is all there is to do."""
    if type(x) is dict and type(key) is str and key:
        x[key] = value
    elif type(x) is RList and (place := plain_place((len(x) + 1,), (key,))):
        x[place[0] : place[0] + 1] = [value]
    else:
        return False
    return True


def _assigned(cells: Cells, selection: Selection, new: Cells, like_r: bool) -> Cells:
    count = len(selection.positions)
    if not count and selection.reach(len(cells)) == len(cells):
        return cells
    if not len(new):
        raise StatclfError("value is empty, so there is nothing to assign.")
    if len(new) > 1 and (selection.positions < 0).any():
        raise StatclfError("The subscript has a missing value, so it is unclear where each of several values goes.")
    if count % len(new):
        warn(f"{len(new)} values are assigned to {count} places, so some are left over or repeated, as in R.")
    new = _as_r_stores(new, cells) if like_r else new
    if isinstance(cells.values, pd.Categorical):
        new = _as_levels(new, cells.values.dtype)
    elif cells.kind != "character":
        new = new.as_codes()
    # Each cell of the result is drawn from the old cells followed by the new ones, which settles the kind at once.
    reach = selection.reach(len(cells))
    sources = np.concatenate([np.arange(len(cells)), np.full(reach - len(cells), -1)])
    is_known = selection.positions >= 0
    sources[selection.positions[is_known]] = (len(cells) + np.arange(count) % len(new))[is_known]
    result = joined([cells, new]).take(sources)
    if reach == len(cells):
        return replace(cells, values=result.values, is_list=result.is_list)
    return replace(result, names=_grown_names(cells, selection, reach))


def _as_r_stores(new: Cells, target: Cells) -> Cells:
    """Only a vector of dates keeps dates, and only a factor labels, which must be among its own levels."""
    old = target.values
    if not isinstance(old, pd.Categorical):
        return new.as_codes() if target.kind in ("time", "list") else undated(new.as_codes())
    texts = new.texts()
    is_known = pd.Index(texts, dtype=object).isin([*labels_of(old.categories), None])
    if not is_known.all():
        warn(f"'{texts[~is_known][0]}' is not one of the factor's levels, so it becomes missing, as in R.")
    return Cells(np.where(is_known, texts, np.array(None)))


def _as_levels(new: Cells, dtype: pd.CategoricalDtype) -> Cells:
    levels = labels_of(dtype.categories)
    codes = pd.Index(levels, dtype=object).get_indexer(pd.Index(new.texts(), dtype=object))
    unknown = new.texts()[(codes < 0) & ~new.missing()]
    if len(unknown):
        raise StatclfError(
            f"'{unknown[0]}' is not one of the factor's levels, {listing(levels)}. Add it with factor(x, levels=…), "
            "or assign into as_character(x)."
        )
    return Cells(pd.Categorical.from_codes(codes, dtype=dtype))


def _grown_names(cells: Cells, selection: Selection, reach: int) -> pd.Index | None:
    if cells.names is None and not selection.new_names:
        return None
    old = [""] * len(cells) if cells.names is None else name_texts(cells.names).tolist()
    return pd.Index([*old, *(selection.new_names or [""] * (reach - len(cells)))])


def _in_frame(frame: pd.DataFrame, subscripts: tuple[object, ...], value: object, like_r: bool) -> pd.DataFrame:
    if len(subscripts) > 2:
        raise StatclfError(f"A data frame takes 1 or 2 subscripts, not {len(subscripts)}.")
    if len(subscripts) == 1 and getattr(subscripts[0], "ndim", 1) == 2:
        return _in_marked_cells(frame, subscripts[0], value, like_r)
    columns = select(subscripts[-1], frame.shape[1], frame.columns)
    if (columns.positions < 0).any():
        raise StatclfError("The subscript of the columns has a missing value.")
    takes_whole_columns = len(subscripts) == 1 or subscripts[0] is ALL
    if takes_whole_columns and value is None:
        return frame.take(np.setdiff1d(np.arange(frame.shape[1]), columns.positions), axis=1)
    rows = select(ALL if takes_whole_columns else subscripts[0], len(frame), frame.index)
    result = _grown(frame, rows, columns, value)
    if not len(rows.positions) or not len(columns.positions):
        return result
    new_columns = _columns_of(value, len(rows.positions), len(columns.positions))
    for j, new in zip(columns.positions, new_columns, strict=True):
        if takes_whole_columns:
            column = repeated_to(new, len(result), "value")
        else:
            # A new column is of the value's own kind, so that a factor stays one.
            old = column_cells(result, j) if j < frame.shape[1] else new.take(np.full(len(result), -1))
            column = _assigned(replace(old, names=None), rows, new, like_r)
        _set_column(result, j, column)
    return result


def _in_data_table(table: pd.DataFrame, subscripts: tuple[object, ...], value: object) -> pd.DataFrame:
    """A column keeps its type, unless it is replaced whole. Where R would then cut a value short, this stops."""
    rows, *others = subscripts
    if not others and getattr(rows, "ndim", 1) == 2:
        return _in_frame(table, subscripts, value, like_r=True)
    if rows is not ALL and cells_of(rows, "A subscript").kind in ("character", "factor"):
        raise StatclfError("A data.table's rows are chosen by numbers or by a mask. Name columns in the second place.")
    columns = others or [ALL]
    entries = cells_of(value).values if value is not None and cells_of(value).is_list else [value]
    is_single = all(each is not None and len(cells_of(each)) == 1 for each in entries)
    if rows is ALL and not (is_single and len(table) > 1):
        return _in_frame(table, (ALL, *columns), value, like_r=False)
    changed = _in_frame(table, (np.arange(len(table)) + 1 if rows is ALL else rows, *columns), value, like_r=False)
    if len(changed) > len(table) > 0:
        raise StatclfError(f"R adds no row to a data.table in this way, and it has {len(table)}. Use rbind.")
    for at, name in enumerate(table.columns):
        old = column_cells(table, at)
        new = column_cells(changed, at)
        kind = "integer" if are_integers_with_gaps(old.values) else old.kind
        if (kind, new.kind) == ("integer", "numeric") and not (new.numbers() % 1 > 0).any():
            _set_column(changed, at, Cells(as_integers(new.numbers(), new.missing())))
        elif kind != new.kind:
            raise StatclfError(
                f"A data.table keeps column '{name}' {kind}, so R would change this {new.kind} value to fit it. "
                "Convert the column first, as with as.numeric."
            )
    return changed


def _set_column(frame: pd.DataFrame, position: int, column: Cells) -> None:
    if column.is_list:
        raise StatclfError("A column of a data frame must be a vector, not a list.")
    frame.isetitem(position, pd.Series(column.values, frame.index, copy=True))


def _grown(frame: pd.DataFrame, rows: Selection, columns: Selection, value: object) -> pd.DataFrame:
    """A copy with missing values in any rows and columns that the selections add."""
    n_rows, n_columns = frame.shape
    added_rows = np.arange(n_rows, rows.reach(n_rows))
    result = frame.copy()
    if len(added_rows):
        result = frame_rows(frame, np.concatenate([np.arange(n_rows), np.full(len(added_rows), -1)]))
        old_labels = frame.index + 1 if counts_from_zero(frame.index) else frame.index
        if not is_tibble(frame):
            result.index = pd.Index([*old_labels, *(rows.new_names or added_rows + 1)])
    added_columns = range(n_columns, columns.reach(n_columns))
    if not np.isin(added_columns, columns.positions).all():
        raise StatclfError(f"New columns would leave a gap after the last one, which is column {n_columns}.")
    for name in columns.new_names or _new_names(added_columns, columns, value):
        result.insert(result.shape[1], name, np.nan, allow_duplicates=True)
    return result


def _new_names(added: range, columns: Selection, value: object) -> list[str]:
    """Columns that are added by position take the names of the entries that go into them."""
    if not added:
        return []
    cells = as_doubles(value)
    names = cells.texts_along(0) if cells.is_list and cells.ndim == 1 else []
    given = dict(zip(columns.positions.tolist(), itertools.cycle(names), strict=False))
    return [given.get(j) or f"V{j + 1}" for j in added]


def _columns_of(value: object, n_rows: int, n_columns: int) -> list[Cells]:
    """What goes into each chosen column: an entry of a list or frame, or the next stretch of a vector or matrix."""
    cells = as_doubles(value)
    if cells.is_list:
        parts = [cells_of(entry, "value") for entry in repeated_to(cells, n_columns, "value").values]
        return [part if len(part) == 1 else repeated_to(part, n_rows, "value") for part in parts]
    if len(cells) == 1:
        return [cells] * n_columns
    cells = repeated_to(cells, n_rows * n_columns, "value")
    return [cells.take(np.arange(n_rows) + j * n_rows) for j in range(n_columns)]


def _in_marked_cells(frame: pd.DataFrame, subscript: object, value: object, like_r: bool) -> pd.DataFrame:
    """R's `x[is.na(x)] <- 0`, in which only the columns that are touched can change their kind."""
    layout = Cells(np.empty(frame.size, dtype=bool), dim=frame.shape, dimnames=(frame.index, frame.columns))
    positions = select_cells(layout, matrix_cells(subscript).to_python()).within(frame.size)
    positions = positions[positions >= 0]
    result = frame.copy()
    if len(positions):
        new = repeated_to(cells_of(value, "value"), len(positions), "value")
        columns, rows = np.divmod(positions, len(frame))
        for j in np.unique(columns):
            here = np.flatnonzero(columns == j)
            _set_column(result, j, _assigned(column_cells(frame, j), Selection(rows[here]), new.take(here), like_r))
    return result


@r_function("base::[[<-", "base::$<-", traits=Trait.SHARES_MEMORY)
def replace_element1(
    x: object, *subscripts: object, value: object, in_place: bool = False, like_r: bool = False
) -> RValue:
    """A copy of `x` after R's `x[[i]] <- value` or `x$name <- value`. It counts from 1, and None deletes the entry.

    A column pairs with the frame's rows by position, where pandas would pair them by label. `in_place` and
    `like_r` are as for `replace1`.

    R: the operators `[[<-` and `$<-`.

    >>> rprint(replace_element1(data_frame(a=c(1, 2)), "b", value=c("u", "v")))
      a b
    1 1 u
    2 2 v
    """
    if in_place and value is not None and len(subscripts) == 1 and _takes_entry(x, subscripts[0], value):
        return x
    x = as_pandas(x)
    if not subscripts or any(each is ALL or len(cells_of(each, "A subscript")) != 1 for each in subscripts):
        raise StatclfError("replace_element1 needs one position or name. For several, use replace1.")
    if isinstance(x, pd.DataFrame) and is_frame(x) and len(subscripts) == 1 and value is not None:
        column = matrix_cells(value, "value")
        if column.dim is not None and len(column) != column.dim[0]:
            raise StatclfError("A column must be one vector. To add several columns, use data_frame(x, value).")
        rows = x if x.shape != (0, 0) else marked_like(pd.DataFrame(index=automatic_labels(len(column))), x)
        return _in_frame(rows, subscripts, column.values, like_r)
    if is_data_table(x) and len(subscripts) == 1:
        return replace1(x, ALL, *subscripts, value=None)
    if (
        x is None
        or (not is_frame(x) and cells_of(x).is_list)
        or (isinstance(subscripts[0], str) and not len(cells_of(x)))
    ):
        return replace1(x if len(cells_of(x)) else {}, *subscripts, value=None if value is None else _one_entry(value))
    if not is_data(value) or len(cells_of(value, "value")) != 1 and not is_frame(x):
        raise StatclfError("One cell of a vector holds one value. To store more, start from list_().")
    return replace1(x, *subscripts, value=value, in_place=in_place, like_r=like_r)


def _one_entry(value: object) -> RValue:
    return Cells(object_array([value]), is_list=True).to_python()
