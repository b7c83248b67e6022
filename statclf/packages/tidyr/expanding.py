"""Frames with more rows: every combination of some values, or each row repeated."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.frames import variable_name
from statclf.base.tibbles import grouping_of, marked_like
from statclf.base.values import check_size, frame_columns, is_callable, is_frame
from statclf.errors import StatclfError
from statclf.inputs.foreign import as_pandas
from statclf.packages.dplyr.binding import stacked
from statclf.packages.dplyr.expressions import row_values
from statclf.packages.dplyr.frames import Frame, checked_frame, column, in_order, rows_of
from statclf.packages.dplyr.groups import groups_of
from statclf.packages.dplyr.joins import full_join
from statclf.packages.dplyr.kinds import with_unknown_columns
from statclf.packages.tibble.making import Columns, new_tibble
from statclf.packages.tidyr.frames import collated_codes, kind_reshaped
from statclf.packages.tidyr.missing import replace_na
from statclf.rlang.kinds import TIBBLE
from statclf.rlang.records import Trait, tidyverse_function


def _as_frames(given: Columns) -> list[Frame]:
    values = [(name, as_pandas(value)) for name, value in given if value is not None]
    return [
        checked_frame(value, "A grid")
        if is_frame(value) and not name
        else new_tibble([(name or variable_name(value), value)])
        for name, value in values
    ]


def _grid(frames: list[Frame]) -> Frame:
    extents = list(map(len, frames))
    check_size(*extents, sum(each.shape[1] for each in frames))
    ways = zip(frames, np.indices(extents), strict=True)
    return new_tibble([(name, column(each, name).take(rows.ravel()).values) for each, rows in ways for name in each])


def _distinct_rows(frame: Frame) -> Frame:
    """In order. A factor by itself has all its levels, whether or not they occur."""
    columns = frame_columns(frame)
    if len(columns) == 1 and isinstance(factor := columns[0].values, pd.Categorical):
        codes = [*range(len(factor.categories)), *([-1] if factor.isna().any() else [])]
        return new_tibble([(frame.columns[0], pd.Categorical.from_codes(codes, dtype=factor.dtype))])
    return frame.take(np.unique(collated_codes(frame, list(frame.columns)), return_index=True)[1])


@tidyverse_function("tidyr::expand_grid", returns=TIBBLE)
def expand_grid(*several: object, **named: object) -> Frame:
    """A tibble of every combination of the values of vectors, or the rows of frames. The last runs fastest."""
    return _grid(_as_frames(in_order(several, named)))


@tidyverse_function("tidyr::crossing", returns=TIBBLE)
def crossing(*several: object, **named: object) -> Frame:
    """`expand_grid` of the distinct values in order. A factor gives all its levels."""
    return _grid(list(map(_distinct_rows, _as_frames(in_order(several, named)))))


@tidyverse_function(
    "tidyr::complete", returns=kind_reshaped, traits=Trait.TAKES_FRAME, column_keys="...", formals="explicit"
)
def complete(data: Frame, /, *columns: object, fill: Mapping[str, object] | None = None, **named: object) -> Frame:
    """A tibble that has a row for every combination of these columns' values, in each group.

    A keyword gives the values that a column should have. `fill` replaces missing values, as in `replace_na`.
    """
    frame = checked_frame(data, "complete")
    groups = groups_of(frame)
    parts = []
    for part in groups.parts(frame):
        given: Columns = [
            (name, each(part) if is_callable(each) else each) if name else (str(each), column(part, str(each)).values)
            for name, each in in_order(columns, named)
        ]
        grid = _grid([part[groups.columns].head(1), *map(_distinct_rows, _as_frames(given))])
        parts.append(full_join(grid, part, list(grid.columns), relationship="many-to-many"))
    result = stacked(parts)
    return replace_na(marked_like(result, frame) if grouping_of(frame) else result, fill or {})


@tidyverse_function(
    "tidyr::uncount",
    returns=lambda given: with_unknown_columns(given.first.with_other_rows()),
    traits=Trait.TAKES_FRAME,
    column_keys="weights",
)
def uncount(data: Frame, /, weights: object, *, _remove: bool = True, _id: str | None = None) -> Frame:
    """The frame with each row repeated so many times. `_id` names a column that counts the copies of each.

    If `weights` is the name of a column, that is dropped unless `_remove=False`.
    """
    frame = checked_frame(data, "uncount")
    counts = row_values(weights, frame, groups_of(frame), "weights").numbers("weights")
    if not ((counts >= 0) & (counts == np.floor(counts))).all():
        raise StatclfError("weights must be whole numbers, and none may be negative or missing.")
    check_size(counts.sum(), frame.shape[1])
    rows = np.repeat(np.arange(len(frame)), counts.astype(np.int64))
    result = rows_of(frame, rows)
    if _id is not None:
        result[_id] = np.arange(1, len(rows) + 1) - np.searchsorted(rows, rows)
    return result.drop(columns=weights) if isinstance(weights, str) and as_flag(_remove, "_remove") else result
