"""Dropping missing values, and filling them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.values import Cells, RValue, cells_of, is_frame, shaped_like
from statclf.errors import StatclfError, one_of
from statclf.inputs.foreign import as_pandas
from statclf.packages.dplyr.combining import combined, taken
from statclf.packages.dplyr.frames import Frame, checked_frame, column, rows_of
from statclf.packages.dplyr.groups import groups_of
from statclf.packages.dplyr.kinds import some_rows
from statclf.packages.dplyr.selection import selected_names
from statclf.packages.vectors import in_type_of, vector_of
from statclf.rlang.kinds import UNKNOWN, Kind
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given, in_shape_of


@tidyverse_function("tidyr::drop_na", returns=some_rows, traits=Trait.TAKES_FRAME, chooses_columns="...")
def drop_na(data: Frame, /, *columns: object) -> Frame:
    """The rows that have no missing value in the chosen columns, or in any."""
    frame = checked_frame(data, "drop_na")
    names = selected_names(frame, list(columns)) or list(frame.columns)
    return rows_of(frame, np.flatnonzero(frame[names].notna().all(axis=1)))


def filled(cells: Cells, is_gap: np.ndarray, value: object, name: str) -> Cells:
    """With one value in place of those at the gaps. The cells keep their type and their levels."""
    if not is_gap.any():
        return cells
    both = combined([cells, in_type_of(cells, value, name)], name)
    return taken(both, np.where(is_gap, len(cells), np.arange(len(cells))))


def _kind_without_gaps(given: Given) -> Kind:
    x = given.first
    if x.shape == "frame":
        entries = {name: kind if kind.is_complete else UNKNOWN for name, kind in x.entries.items()}
        return replace(x, entries=entries, value=None)
    mode = x.mode if x.mode in ("text", "factor") or x.mode == given["replace"].mode else "any"
    is_complete = given["replace"].is_complete
    return in_shape_of(x, mode, is_complete=is_complete) if x.is_vector else UNKNOWN


@tidyverse_function("tidyr::replace_na", returns=_kind_without_gaps)
def replace_na(data: object, replace: object) -> RValue:
    """A vector with one value in place of its missing ones. For a frame, `replace` is a dict of values by column."""
    data = as_pandas(data)
    if not is_frame(data):
        cells = vector_of(data, "data")
        return shaped_like(data, filled(cells, cells.missing(), replace, "replace").values.copy())
    if not isinstance(replace, Mapping) and len(cells_of(replace)):
        raise StatclfError('For a frame, replace must give a value for each column, as in {"age": 0}.')
    result = checked_frame(data, "replace_na").copy()
    for name, value in replace.items() if isinstance(replace, Mapping) else ():
        if name in result.columns:
            cells = column(result, name)
            result[name] = filled(cells, cells.missing(), value, f"the value for '{name}'").values
    return result


@tidyverse_function(
    "tidyr::fill", returns=lambda given: given.first, traits=Trait.TAKES_FRAME, chooses_columns="... .by"
)
def fill(data: Frame, /, *columns: object, _by: object = None, _direction: str = "down") -> Frame:
    """The frame with each missing value of the chosen columns replaced by the last one above it in its group.

    `_direction` may also be "up", or "downup" or "updown" for one and then the other.
    """
    result = checked_frame(data, "fill").copy()
    one_of(_direction, "_direction", ("down", "up", "downup", "updown"))
    group = np.empty(len(result), dtype=np.int64)
    for code, rows in enumerate(groups_of(result, _by).rows):
        group[rows] = code
    for name in selected_names(result, list(columns)):
        cells = column(result, name)
        sources = pd.Series(np.arange(len(cells))).mask(cells.missing()).groupby(group)
        above = sources.ffill()
        below = sources.bfill()
        first, second = (above, below) if _direction.startswith("down") else (below, above)
        places = first if _direction in ("down", "up") else first.fillna(second)
        result[name] = taken(cells, places.fillna(-1).to_numpy(np.int64)).values
    return result
