"""A function of each group's whole frame, as when a model is fitted to each."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from statclf.base.tibbles import UNGROUPED, grouping_of, is_tibble, marked
from statclf.base.values import is_frame
from statclf.errors import StatclfError
from statclf.inputs.foreign import as_pandas
from statclf.packages.dplyr.binding import bind_rows
from statclf.packages.dplyr.frames import Frame, checked_frame, rows_of
from statclf.packages.dplyr.grouping import regrouped
from statclf.packages.dplyr.groups import groups_of
from statclf.printing.lists import RList
from statclf.rlang.kinds import FRAME, LIST, TIBBLE, Kind
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given


def _rows_and_keys(frame: Frame, *, keeps_keys: bool) -> list[tuple[Frame, Frame]]:
    groups = groups_of(frame)
    plain = regrouped(frame, UNGROUPED) if grouping_of(frame) else frame
    plain = plain if keeps_keys else plain.drop(columns=groups.columns)
    keys = marked(groups.keys)
    return [(rows_of(plain, rows), rows_of(keys, np.array([place]))) for place, rows in enumerate(groups.rows)]


def _stacked(frame: Frame, results: list[object], verb: str) -> Frame:
    """The frame that each group gave, beside its keys."""
    frames = list(map(as_pandas, results))
    if not all(map(is_frame, frames)):
        raise StatclfError(f"The function of {verb} must give a data frame for each group.")
    if not grouping_of(frame):
        return frames[0]
    keys = groups_of(frame).keys
    stacked = regrouped(bind_rows(*frames), UNGROUPED)
    repeated = rows_of(keys, np.repeat(np.arange(len(frames)), list(map(len, frames))))
    for place, name in enumerate(name for name in keys.columns if name not in stacked.columns):
        stacked.insert(place, name, repeated[name].array)
    return marked(stacked, is_tibble=is_tibble(frame), grouping=grouping_of(frame))


def _of_a_group(given: Given) -> list[Kind]:
    return [replace(TIBBLE if given.first.groups else FRAME, groups=()), TIBBLE]


_BY_GROUP = Trait.TAKES_FRAME | Trait.TAKES_SHORTHAND


@tidyverse_function("dplyr::group_map", returns=LIST, traits=_BY_GROUP, calls={"_f": _of_a_group})
def group_map(data: Frame, /, _f: Callable[[Frame, Frame], object], *, _keep: bool = False) -> RList:
    """A list of a function's values for each group. It gets the rows, and a frame with the group's keys."""
    pairs = _rows_and_keys(checked_frame(data, "group_map"), keeps_keys=_keep)
    return RList(_f(rows, keys) for rows, keys in pairs)


@tidyverse_function("dplyr::group_modify", returns=FRAME, traits=_BY_GROUP, calls={"_f": _of_a_group})
def group_modify(data: Frame, /, _f: Callable[[Frame, Frame], Frame], *, _keep: bool = False) -> Frame:
    """As `group_map`, for a function that gives a frame. The frames are stacked, beside their groups' keys."""
    frame = checked_frame(data, "group_modify")
    return _stacked(frame, list(group_map(frame, _f, _keep=_keep)), "group_modify")


@tidyverse_function("dplyr::do", returns=FRAME, traits=Trait.TAKES_FRAME, calls={"function": _of_a_group})
def do(data: Frame, /, function: Callable[[Frame], Frame]) -> Frame:
    """The older form of `group_modify`, whose function gets only the rows, with all their columns."""
    frame = checked_frame(data, "do")
    return _stacked(frame, [function(rows) for rows, _ in _rows_and_keys(frame, keeps_keys=True)], "do")
