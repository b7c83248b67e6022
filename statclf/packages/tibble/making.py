"""Making a tibble of vectors, or of another kind of value."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

import pandas as pd

from statclf.base import tibbles
from statclf.base.contingency_table import Table
from statclf.base.frames import frame_of, table_as_frame, variable_name
from statclf.base.row_labels import automatic_labels
from statclf.base.values import RValue, cells_of, frame_columns, is_callable, is_frame, name_texts
from statclf.errors import StatclfError
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.packages.dplyr.combining import combined
from statclf.packages.dplyr.expressions import computed_for
from statclf.packages.dplyr.frames import Frame, as_column, checked_frame, in_order
from statclf.packages.dplyr.grouping import kind_grouped
from statclf.packages.tibble.names import NameRepair, repaired
from statclf.packages.tibble.row_names import label_texts, with_labels
from statclf.rlang.kinds import FLAG, TIBBLE, VECTOR, Kind, Labels
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given

Columns: TypeAlias = list[tuple[str, object]]  # Their names may be empty, or repeat.


def columns_of(x: object) -> Columns:
    """Those of a frame or matrix, or the entries of a list."""
    cells = cells_of(x)
    if cells.is_list and cells.ndim == 1:
        return [
            (name, entry) for name, entry in zip(cells.texts_along(0), cells.values, strict=True) if entry is not None
        ]
    if cells.ndim != 2:
        raise StatclfError(f"A tibble has two dimensions, but this array has {cells.ndim}.")
    count = cells.shape[0]
    return [(name, cells.values[at * count : (at + 1) * count]) for at, name in enumerate(cells.texts_along(1))]


def new_tibble(columns: Columns, repair: NameRepair = "check_unique", count: int | None = None) -> Frame:
    """A tibble of copies of the columns. A single value is repeated to the length of the others, or to `count`."""
    if count is None:
        lengths = (cells_of(value, f"The column '{name}'").shape[0] for name, value in columns)
        count = next((length for length in lengths if length != 1), min(len(columns), 1))
    arrays = [as_column(value, count, f"The column '{name}'").values for name, value in columns]
    names = pd.Index(repaired([name for name, _ in columns], repair), dtype=str)
    return tibbles.marked(frame_of(arrays, automatic_labels(count), names))


@tidyverse_function(
    "tibble::tibble",
    "dplyr::tibble",
    "tidyr::tibble",
    "tibble::data_frame",
    "dplyr::data_frame",
    returns=TIBBLE,
    among_columns="...",
)
def tibble(
    *several: object, _rows: int | None = None, _name_repair: NameRepair = "check_unique", **named: object
) -> Frame:
    """A tibble of vectors, paired by position. A column may be a function of the frame of those before it.

    Only a single value is repeated, and names are kept as they are. A frame with no keyword gives all its columns.

    >>> rprint(tibble(x=[1, 2], square=lambda d: d["x"] ** 2))
      x square
    1 1      1
    2 2      4
    """
    given = in_order(several, named)
    check_same_order({name or f"argument {at}": value for at, (name, value) in enumerate(given, 1)})
    columns: Columns = []
    for name, each in given:
        value = as_pandas(computed_for(new_tibble(list(dict(columns).items())), each) if is_callable(each) else each)
        if is_frame(value) and not name:
            columns += columns_of(value)
        elif value is not None:
            columns.append((name or variable_name(value), value))
    return new_tibble(columns, _name_repair, None if _rows is None else int(_rows))


@tidyverse_function("tibble::tribble", "dplyr::tribble", "tidyr::tribble", returns=TIBBLE)
def tribble(names: Sequence[str], *rows: Sequence[object]) -> Frame:
    """A tibble that is written a row at a time: a list of the columns' names, and then a list for each row."""
    for place, row in enumerate(rows, 1):
        if len(row) != len(names):
            raise StatclfError(f"Row {place} has {len(row)} values, but there are {len(names)} columns.")
    columns: Columns = []
    for at, name in enumerate(names):
        cells = [as_column(row[at], 1, f"A cell of '{name}'") for row in rows]
        columns.append((name, combined(cells, f"'{name}'").values))
    return new_tibble(columns)


def _kind_as_tibble(given: Given) -> Kind:
    x = given.first
    if "rownames" in given and given["rownames"].text is None:
        return replace(TIBBLE, labels=Labels.ANY)
    if x.shape != "frame" or len(given) > 1:
        return TIBBLE
    return replace(kind_grouped(x, ()), may_repeat_names=False, r_class="", has_further_attributes=False)


@tidyverse_function(
    "tibble::as_tibble",
    "dplyr::as_tibble",
    "tidyr::as_tibble",
    "tibble::as.tibble",
    "tibble::as_data_frame",
    "dplyr::as_data_frame",
    returns=_kind_as_tibble,
    traits=Trait.TAKES_FRAME | Trait.TAKES_SHORTHAND,
)
def as_tibble(x: object, *, _name_repair: NameRepair | None = None, rownames: object = None, n: str = "n") -> Frame:
    """A frame, matrix, list or vector as a tibble with no groups. A table gets a row for each cell, with its count `n`.

    The row labels are dropped, unless `rownames` names a column for them, or is NA to keep them.
    """
    x = as_pandas(x)
    columns, labels = _columns_and_labels(x, n, numbers_columns=_name_repair is None)
    if isinstance(rownames, str) and labels is not None:
        columns.insert(0, (rownames, label_texts(labels)))
    result = new_tibble(columns, _name_repair or "check_unique", None if labels is None else len(labels))
    if labels is None or isinstance(rownames, str):
        return result
    # An index with a name is a variable of the user's, which must not be lost.
    keeps_labels = isinstance(rownames, float) and math.isnan(rownames) or is_frame(x) and any(labels.names)
    return with_labels(result, labels) if keeps_labels else result


def _columns_and_labels(x: object, count_name: str, *, numbers_columns: bool) -> tuple[Columns, pd.Index | None]:
    if isinstance(x, Table):
        cells = frame_columns(table_as_frame(x, as_factors=False))
        names = [*(x.headings or [""] * x.ndim), count_name]
        return [(name, each.values) for name, each in zip(names, cells, strict=True)], None
    if isinstance(x, pd.DataFrame) and is_frame(x):
        return columns_of(x), x.index
    value = cells_of(x)
    if x is None or value.is_list:
        return ([] if x is None else columns_of(x)), None
    labels = value.names if value.ndim == 1 else value.names_along(0)
    columns: Columns = [("value", value.values)] if value.ndim == 1 else columns_of(x)
    if numbers_columns:
        columns = [(name or f"V{at}", each) for at, (name, each) in enumerate(columns, 1)]
    return columns, automatic_labels(value.shape[0]) if labels is None else labels


@tidyverse_function("tibble::is_tibble", "tibble::is.tibble", "dplyr::is.tbl", returns=FLAG)
def is_tibble(x: object) -> bool:
    """Whether it is a frame that is marked as a tibble."""
    return tibbles.is_tibble(x)


@tidyverse_function("tibble::enframe", returns=TIBBLE)
def enframe(x: object, name: str | None = "name", value: str = "value") -> Frame:
    """A vector as a tibble of its names, or else its positions, and its values. `name=None` leaves out the names."""
    cells = cells_of(x)
    if cells.is_list or cells.ndim > 1:
        raise StatclfError("enframe needs a vector, since a column cannot be a list or a matrix. Use unlist first.")
    labels = automatic_labels(len(cells)).to_numpy() if cells.names is None else name_texts(cells.names)
    columns: Columns = [] if name is None else [(name, labels)]
    return new_tibble([*columns, (value, cells.values)])


@tidyverse_function("tibble::deframe", returns=VECTOR, traits=Trait.TAKES_FRAME)
def deframe(x: Frame, /) -> RValue:
    """The second column of a frame, named by the first. Of a frame with one column, it is that column."""
    first, *others = frame_columns(checked_frame(x, "deframe"))
    if not others:
        return first.to_vector()
    return replace(others[0], names=pd.Index(first.texts(), dtype=object)).to_vector()
