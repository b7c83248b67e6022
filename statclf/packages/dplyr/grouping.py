"""Giving a frame groups, taking them away, and reading them."""

from dataclasses import replace

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.row_labels import automatic_labels
from statclf.base.tibbles import UNGROUPED, Grouping, grouping_of, is_tibble, marked, marked_like
from statclf.base.values import RValue, object_array
from statclf.packages.dplyr.frames import Frame, checked_frame, in_order, rows_of
from statclf.packages.dplyr.groups import groups_of
from statclf.packages.dplyr.mutating import with_columns
from statclf.packages.dplyr.selection import selected_names
from statclf.printing.lists import RList
from statclf.rlang.kinds import COUNT, LIST, TEXTS, TIBBLE, Kind, Labels
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given


def regrouped(frame: Frame, grouping: Grouping) -> Frame:
    """A tibble that shares the frame's columns. A tibble has no row names."""
    result = frame.copy(deep=False)
    if not any(frame.index.names):
        result.index = automatic_labels(len(frame))
    return marked(result, grouping=grouping)


def with_keys(frame: Frame, unnamed: tuple[object, ...], named: dict[str, object]) -> tuple[Frame, list[str]]:
    """A copy with any keys that are computed, which takes no notice of the groups; and the names of all the keys."""
    whole = marked(frame.copy(deep=False), is_tibble=is_tibble(frame))
    return with_columns(whole, in_order(unnamed, named), groups_of(whole))


def kind_grouped(frame: Kind, groups: tuple[str, ...] | None) -> Kind:
    entries = (
        {**dict.fromkeys(groups or (), Kind()), **frame.entries} if not frame.has_no_other_entry else frame.entries
    )
    rows = frame.rows if frame.labels == Labels.POSITIONS else None
    return replace(
        frame, entries=entries, groups=groups, may_be_tibble=True, labels=Labels.POSITIONS, rows=rows, value=None
    )


def _kind_of_group_by(given: Given) -> Kind:
    keys = given["..."].value
    return kind_grouped(given["..."], keys if isinstance(keys, tuple) and "_add" not in given else None)


@tidyverse_function(
    "dplyr::group_by", returns=_kind_of_group_by, traits=Trait.TAKES_FRAME, column_keys="...", formals="add"
)
def group_by(
    data: Frame, /, *columns: object, _add: bool = False, _drop: bool | None = None, **computed: object
) -> Frame:
    """A tibble whose rows are in groups, on which the other verbs then work one at a time.

    A keyword computes a column to group by. With `_drop=False`, a factor's level that has no rows is a group too.
    """
    frame = checked_frame(data, "group_by")
    before = grouping_of(frame)
    result, keys = with_keys(frame, columns, computed)
    names = dict.fromkeys([*(before.columns if as_flag(_add, "_add") else ()), *keys])
    return regrouped(
        result, Grouping(tuple(names), before.keeps_empty if _drop is None else not as_flag(_drop, "_drop"))
    )


@tidyverse_function(
    "dplyr::ungroup",
    returns=lambda given: replace(given.first, groups=() if given["..."].value == () else None),
    traits=Trait.TAKES_FRAME,
    chooses_columns="...",
)
def ungroup(data: Frame, /, *columns: object) -> Frame:
    """The frame without its groups, or grouped by all but these columns."""
    frame = checked_frame(data, "ungroup")
    grouping = grouping_of(frame)
    removed = selected_names(frame, list(columns))
    left = grouping._replace(columns=tuple(name for name in grouping.columns if name not in removed))
    return marked_like(frame.copy(), frame, left if columns else UNGROUPED)


@tidyverse_function(
    "dplyr::rowwise",
    returns=lambda given: kind_grouped(given.first, None),
    traits=Trait.TAKES_FRAME,
    chooses_columns="...",
)
def rowwise(data: Frame, /, *columns: object) -> Frame:
    """A tibble in which each row is a group. `summarise` keeps the chosen columns, or those of the former groups."""
    frame = checked_frame(data, "rowwise")
    kept = tuple(selected_names(frame, list(columns))) or grouping_of(frame).columns
    return regrouped(frame.copy(), Grouping(kept, is_rowwise=True))


@tidyverse_function("dplyr::group_vars", returns=TEXTS, traits=Trait.TAKES_FRAME)
def group_vars(data: Frame, /) -> np.ndarray:
    """The names of the columns that make the groups."""
    return object_array(grouping_of(checked_frame(data, "group_vars")).columns)


@tidyverse_function("dplyr::n_groups", returns=COUNT, traits=Trait.TAKES_FRAME)
def n_groups(data: Frame, /) -> int:
    """The number of groups."""
    return len(groups_of(checked_frame(data, "n_groups")).rows)


@tidyverse_function("dplyr::group_keys", returns=TIBBLE, traits=Trait.TAKES_FRAME)
def group_keys(data: Frame, /) -> Frame:
    """A tibble with a row for each group."""
    return marked(groups_of(checked_frame(data, "group_keys")).keys)


@tidyverse_function(
    "dplyr::group_split",
    returns=replace(LIST, printout_differs="R heads this list with the types of its frames' columns."),
    traits=Trait.TAKES_FRAME,
    column_keys="...",
)
def group_split(data: Frame, /, *columns: object) -> RValue:
    """A list with a tibble for each group. A frame that has no groups is split by these columns."""
    frame = checked_frame(data, "group_split")
    grouped = frame if grouping_of(frame) else group_by(frame, *columns)
    return RList(rows_of(regrouped(grouped, UNGROUPED), rows) for rows in groups_of(grouped).rows)
