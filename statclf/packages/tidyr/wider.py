"""Spreading the values of one column over several."""

import itertools
import re
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.values import Cells, check_size
from statclf.errors import StatclfError, one_of
from statclf.packages.dplyr.combining import combined, taken
from statclf.packages.dplyr.frames import Frame, as_column, checked_frame, column
from statclf.packages.dplyr.order import combination_codes
from statclf.packages.dplyr.selection import selected_names
from statclf.packages.tibble.making import Columns
from statclf.packages.tidyr.frames import collated_codes, converted, kind_reshaped, made_from, one_column
from statclf.packages.tidyr.missing import filled
from statclf.rlang.kinds import Kind
from statclf.rlang.records import Trait, tidyverse_function

_FIELD = re.compile(r"\{([^{}]*)\}")


class _Grid:
    """The cell of the wide form to which each row of the long form belongs. Its rows and columns count from 0."""

    def __init__(self, rows: np.ndarray, columns: np.ndarray, width: int) -> None:
        self.row_sources = np.unique(rows, return_index=True)[1]
        self.column_sources = np.unique(columns, return_index=True)[1]
        self.shape = len(self.column_sources), len(self.row_sources)
        check_size(*self.shape, width)
        self.cells = columns * len(self.row_sources) + rows

    def spread(self, values: Cells, function: Callable[[object], object] | None) -> tuple[Cells, np.ndarray]:
        """The value of each cell, column by column, and which cells no row belongs to."""
        places = np.full(self.shape[0] * self.shape[1], -1)
        if function is not None:
            members = pd.Series(self.cells).groupby(self.cells).indices
            summaries = (function(values.take(rows).to_vector()) for rows in members.values())
            values = combined([_one_value(each) for each in summaries], "the summary")
            places[list(members)] = np.arange(len(members))
        elif len(repeated := np.flatnonzero(pd.Index(self.cells).duplicated())):
            raise StatclfError(
                f"Row {repeated[0] + 1} belongs to the same cell as an earlier one. Summarise such rows first, "
                "or add a column that tells them apart."
            )
        else:
            places[self.cells] = np.arange(len(self.cells))
        return taken(values, places), places < 0

    def columns(self, cells: Cells) -> list[Cells]:
        return [taken(cells, places) for places in np.arange(len(cells)).reshape(self.shape)]


def _one_value(summary: object) -> Cells:
    return as_column(np.int64(summary) if type(summary) is int else summary, 1, "The result of values_fn")


def _codes(frame: Frame, names: list[str], *, is_sorted: bool = False) -> np.ndarray:
    codes = combination_codes([column(frame, name) for name in names], len(frame))
    return codes if is_sorted else pd.factorize(codes)[0]


def _for_column(option: object, name: str) -> object:
    return option.get(name) if isinstance(option, Mapping) else option


def _glued(pattern: str, fields: Mapping[str, str]) -> str:
    if unknown := set(_FIELD.findall(pattern)) - fields.keys():
        raise StatclfError(f"names_glue can hold {{.value}} and the columns of names_from, but not {{{min(unknown)}}}.")
    return _FIELD.sub(lambda field: fields[field[1]], pattern)


@tidyverse_function(
    "tidyr::pivot_wider",
    returns=kind_reshaped,
    traits=Trait.TAKES_FRAME | Trait.TAKES_SHORTHAND,
    chooses_columns="id_cols names_from values_from",
    calls={"values_fn": lambda given: [Kind("vector")]},
)
def pivot_wider(
    data: Frame,
    /,
    id_cols: object = None,
    *,
    names_from: object = "name",
    names_prefix: str = "",
    names_sep: str = "_",
    names_glue: str | None = None,
    names_sort: bool = False,
    names_vary: str = "fastest",
    values_from: object = "value",
    values_fill: object = None,
    values_fn: object = None,
) -> Frame:
    """A tibble with a row for each value of the other columns, or of `id_cols`, and a column for each in `names_from`.

    Both come in order of appearance, unless `names_sort`. `values_fill` is for a cell with no row, and `values_fn`
    summarises one with several; each may be a dict by column. `names_glue` is a pattern such as "{year}_{.value}".

    >>> rprint(pivot_wider(tibble(id=[1, 1, 2], name=["a", "b", "a"], value=[5, 6, 7])))
      id a  b
    1  1 5  6
    2  2 7 NA
    """
    frame = checked_frame(data, "pivot_wider")
    keys, sources = (selected_names(frame, each) for each in (names_from, values_from))
    if not keys or not sources:
        raise StatclfError("names_from and values_from must each choose at least one column.")
    others = frame.drop(columns=[*keys, *sources])
    ids = list(others.columns) if id_cols is None else selected_names(others, id_cols)
    grid = _Grid(_codes(frame, ids), _codes(frame, keys, is_sorted=as_flag(names_sort, "names_sort")), len(sources))
    texts = (column(frame, key).take(grid.column_sources).texts() for key in keys)
    labels = [["NA" if text is None else text for text in each] for each in zip(*texts, strict=True)]
    blocks: list[Columns] = []
    for source in sources:
        function = _for_column(values_fn, source)
        if not (function is None or callable(function)):
            raise StatclfError("values_fn must be a function, or a dict of functions by column.")
        cells, is_gap = grid.spread(column(frame, source), function)
        if (value := _for_column(values_fill, source)) is not None:
            cells = filled(cells, is_gap, value, "values_fill")
        start = f"{source}{names_sep}{names_prefix}" if len(sources) > 1 else names_prefix
        names = [
            _glued(names_glue, {".value": source, **dict(zip(keys, label, strict=True))})
            if names_glue
            else start + names_sep.join(label)
            for label in labels
        ]
        blocks.append([(name, part.values) for name, part in zip(names, grid.columns(cells), strict=True)])
    is_by_source = one_of(names_vary, "names_vary", ("fastest", "slowest")) == "fastest"
    columns: Columns = [(name, column(frame, name).take(grid.row_sources).values) for name in ids]
    columns += itertools.chain(*(blocks if is_by_source else zip(*blocks, strict=True)))
    return made_from(frame, columns, as_tibble=True)


@tidyverse_function("tidyr::spread", returns=kind_reshaped, traits=Trait.TAKES_FRAME, chooses_columns="key value")
def spread(
    data: Frame, /, key: object, value: object, fill: object = None, convert: bool = False, *, sep: str | None = None
) -> Frame:
    """The older `pivot_wider`, which sorts its rows and its new columns. `fill` replaces every missing value.

    With `sep`, each new name starts with that of the `key`.
    """
    frame = checked_frame(data, "spread")
    key = one_column(frame, key, "key")
    value = one_column(frame, value, "value")
    ids = list(frame.columns.drop([key, value]))
    grid = _Grid(collated_codes(frame, ids), collated_codes(frame, [key]), 1)
    cells, _ = grid.spread(column(frame, value), None)
    if fill is not None:
        cells = filled(
            Cells(cells.texts()) if isinstance(fill, str) and cells.kind != "factor" else cells,
            cells.missing(),
            fill,
            "fill",
        )
    columns: Columns = [(name, column(frame, name).take(grid.row_sources).values) for name in ids]
    converts = as_flag(convert, "convert")
    for text, part in zip(column(frame, key).take(grid.column_sources).texts(), grid.columns(cells), strict=True):
        name = ("<NA>" if text is None else text) if sep is None else f"{key}{sep}{'NA' if text is None else text}"
        columns.append((name, (converted(part, name) if converts else part).values))
    return made_from(frame, columns)
