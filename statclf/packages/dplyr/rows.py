"""Choosing and sorting rows by their values."""

from dataclasses import replace

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.tibbles import grouping_of, is_tibble, marked, marked_like
from statclf.errors import StatclfError
from statclf.packages.dplyr.across import Across
from statclf.packages.dplyr.expressions import row_values
from statclf.packages.dplyr.frames import Frame, checked_frame, column, rows_of
from statclf.packages.dplyr.grouping import with_keys
from statclf.packages.dplyr.groups import groups_of
from statclf.packages.dplyr.kinds import reordered_rows, some_rows, with_unknown_columns
from statclf.packages.dplyr.order import combination_codes, sorted_positions
from statclf.rlang.kinds import UNKNOWN, Kind
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given


@tidyverse_function(
    "dplyr::filter",
    returns=some_rows,
    traits=Trait.TAKES_FRAME | Trait.IGNORES_GAPS,
    among_columns="...",
    chooses_columns=".by",
)
def filter_(data: Frame, /, *conditions: object, _by: object = None) -> Frame:
    """The rows for which every condition is true, and not missing. Each is a mask, or a function of a group's rows.

    >>> rprint(filter_(data("mtcars"), lambda d: d["mpg"] > 33).iloc[:, :3])
                    mpg cyl disp
    Toyota Corolla 33.9   4 71.1
    """
    frame = checked_frame(data, "filter")
    groups = groups_of(frame, _by)
    is_kept = np.ones(len(frame), dtype=bool)
    for place, condition in enumerate(conditions, 1):
        mask = row_values(condition, frame, groups, f"Condition {place}")
        if mask.kind != "logical" and not mask.missing().all():
            raise StatclfError(f"Condition {place} must be true or false for each row, but is {mask.kind}.")
        is_kept &= mask.numbers() == 1 if mask.kind == "logical" else False
    return rows_of(frame, np.flatnonzero(is_kept))


@tidyverse_function("dplyr::arrange", returns=reordered_rows, traits=Trait.TAKES_FRAME, column_keys="...")
def arrange(data: Frame, /, *keys: object, _by_group: bool = False) -> Frame:
    """The rows sorted by columns or functions of the rows, whatever their groups. `desc` reverses one.

    Text sorts by code point, so capitals come first. Missing values come last, and ties keep their order.
    """
    frame = checked_frame(data, "arrange")
    whole = marked(frame.copy(deep=False), is_tibble=is_tibble(frame))
    given: list[object] = list(grouping_of(frame).columns if as_flag(_by_group, "_by_group") else ())
    for key in keys:
        given += key.expressions(whole, ()).values() if isinstance(key, Across) else [key]
    values = [row_values(key, whole, groups_of(whole), f"Key {place}") for place, key in enumerate(given, 1)]
    return rows_of(frame, sorted_positions(values) if values else np.arange(len(frame)))


def _kind_of_distinct(given: Given) -> Kind:
    frame = replace(given["..."].with_other_rows(), value=None)
    keys = given["..."].value
    if keys == () or "_keep_all" in given and given["_keep_all"].value is True:
        return frame
    if "_keep_all" in given or not isinstance(keys, tuple):
        return with_unknown_columns(frame)
    entries = {name: frame.entries.get(name, UNKNOWN) for name in keys}
    return replace(frame, entries=entries, has_no_other_entry=frame.groups == ())


@tidyverse_function("dplyr::distinct", returns=_kind_of_distinct, traits=Trait.TAKES_FRAME, column_keys="...")
def distinct(data: Frame, /, *columns: object, _keep_all: bool = False, **computed: object) -> Frame:
    """The first row with each combination of these columns, or of all. `_keep_all` keeps the other columns too."""
    frame = checked_frame(data, "distinct")
    result, made = with_keys(frame, columns, computed)
    names = [*(name for name in grouping_of(frame).columns if name not in made), *made]
    names = names if columns or computed else list(frame.columns)
    codes = combination_codes([column(result, name) for name in names], len(frame))
    kept = result if as_flag(_keep_all, "_keep_all") else result[names]
    return rows_of(marked_like(kept, frame), np.sort(np.unique(codes, return_index=True)[1]))
