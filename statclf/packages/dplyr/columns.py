"""Choosing, renaming and moving columns."""

import numbers
from collections.abc import Callable, Mapping
from dataclasses import replace

import pandas as pd

from statclf.base.tibbles import grouping_of, marked_like
from statclf.base.values import Cells, RValue, cells_of
from statclf.errors import StatclfError
from statclf.packages.dplyr.frames import Frame, checked_frame, column, in_order
from statclf.packages.dplyr.kinds import chosen_columns, with_unknown_columns
from statclf.packages.dplyr.selection import everything, last_col, selected, selected_names
from statclf.rlang.kinds import TEXTS, Kind
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given


def with_only(frame: Frame, chosen: Mapping[str, str]) -> Frame:
    """A copy of some columns, by their new names. The groups follow a column to its new name."""
    result = frame[list(chosen.values())].set_axis(pd.Index(list(chosen), dtype=str), axis=1)
    new_names = {old: new for new, old in chosen.items()}
    grouping = grouping_of(frame)
    keys = tuple(new_names[name] for name in grouping.columns if name in new_names)
    return marked_like(result, frame, grouping._replace(columns=keys))


def _choice(unnamed: tuple[object, ...], named: Mapping[str, object]) -> list[object]:
    return [{name: each} if name else each for name, each in in_order(unnamed, named)]


def _kind_of_select(given: Given) -> Kind:
    frame = given.first
    if (entries := chosen_columns(frame, given["..."])) is None:
        return with_unknown_columns(frame)
    return replace(with_unknown_columns(frame), entries=entries, has_no_other_entry=frame.groups == ())


@tidyverse_function("dplyr::select", returns=_kind_of_select, traits=Trait.TAKES_FRAME, chooses_columns="...")
def select(data: Frame, /, *columns: object, **renamed: object) -> Frame:
    """The chosen columns, and those of the groups. Positions count from 1, and a keyword gives a new name.

    >>> rprint(select(data("mtcars").head(1), span("mpg", "disp"), without("cyl"), weight="wt"))
              mpg disp weight
    Mazda RX4  21  160   2.62
    """
    frame = checked_frame(data, "select")
    chosen = selected(frame, _choice(columns, renamed))
    keys = [name for name in grouping_of(frame).columns if name not in chosen.values() and name not in chosen]
    return with_only(frame, {name: name for name in keys} | chosen)


def renamed_columns(frame: Frame, new_names: Mapping[str, str]) -> Frame:
    """`new_names` is by the old name."""
    names = pd.Index([new_names.get(name, name) for name in frame.columns])
    if names.has_duplicates:
        raise StatclfError(f"Two columns would be named '{names[names.duplicated()][0]}'. Choose another name.")
    return with_only(frame, dict(zip(names, frame.columns, strict=True)))


def _kind_of_rename(given: Given) -> Kind:
    frame = given.first
    if not isinstance(pairs := given["..."].value, tuple):
        return with_unknown_columns(frame)
    new_names = {old: new for new, old in pairs}
    entries = {new_names.get(name, name): kind for name, kind in frame.entries.items()}
    entries |= {new: Kind() for new in new_names.values() if new not in entries}
    return replace(with_unknown_columns(frame), entries=entries, has_no_other_entry=frame.has_no_other_entry)


@tidyverse_function("dplyr::rename", returns=_kind_of_rename, traits=Trait.TAKES_FRAME, chooses_columns="...")
def rename(data: Frame, /, *several: object, **renamed: object) -> Frame:
    """All the columns, some with new names, given as `new="old"`."""
    frame = checked_frame(data, "rename")
    if any(isinstance(each, str) for each in several):
        raise StatclfError('rename needs a new name for each column, as in rename(d, new="old").')
    return renamed_columns(frame, {old: new for new, old in selected(frame, _choice(several, renamed)).items()})


def renamed_by(frame: Frame, function: Callable[[object], object], names: list[str]) -> Frame:
    new = cells_of(function(cells_of(pd.Index(names, dtype=object)).values), "The new names")
    if new.kind != "character" and names or len(new) != len(names) or new.missing().any():
        raise StatclfError(f"The function must give {len(names)} names as text, one for each that it is given.")
    return renamed_columns(frame, dict(zip(names, new.texts(), strict=True)))


@tidyverse_function(
    "dplyr::rename_with",
    returns=lambda given: with_unknown_columns(given.first),
    traits=Trait.TAKES_FRAME | Trait.TAKES_SHORTHAND,
    chooses_columns=".cols",
    calls={"_fn": lambda given: [TEXTS]},
)
def rename_with(
    data: Frame, /, _fn: Callable[..., object], _cols: object = None, *more: object, **named: object
) -> Frame:
    """All the columns, with the names of the chosen ones changed by a function, which gets any further arguments."""
    frame = checked_frame(data, "rename_with")
    names = selected_names(frame, everything() if _cols is None else _cols)
    return renamed_by(frame, lambda old: _fn(old, *more, **named), names)


def moved(frame: Frame, chosen: Mapping[str, str], before: object, after: object) -> Frame:
    """With the chosen columns just before or after some others, or else first."""
    if before is not None and after is not None:
        raise StatclfError("Give _before or _after, not both.")
    names = list(frame.columns)
    place = 0
    if before is not None:
        place = min(map(names.index, selected_names(frame, before)), default=0)
    elif after is not None:
        place = max(map(names.index, selected_names(frame, after)), default=len(names) - 1) + 1
    left, right = (
        {name: name for name in part if name not in chosen.values()} for part in (names[:place], names[place:])
    )
    if clashes := chosen.keys() & {*left, *right}:
        raise StatclfError(f"Two columns would be named '{min(clashes)}'. Choose another name.")
    return with_only(frame, {**left, **chosen, **right})


@tidyverse_function(
    "dplyr::relocate",
    returns=lambda given: replace(_kind_of_rename(given), has_no_other_entry=False),
    traits=Trait.TAKES_FRAME,
    chooses_columns="... .before .after",
)
def relocate(
    data: Frame, /, *columns: object, _before: object = None, _after: object = None, **renamed: object
) -> Frame:
    """All the columns, with the chosen ones first, or just before or after another."""
    frame = checked_frame(data, "relocate")
    return moved(frame, selected(frame, _choice(columns, renamed)), _before, _after)


def _kind_of_pull(given: Given) -> Kind:
    chosen = given["var"].value
    kind = given.first.column(chosen[0][1] if isinstance(chosen, tuple) and len(chosen) == 1 else "")
    return kind.values("named vector") if "name" in given else kind


@tidyverse_function(
    "dplyr::pull", returns=_kind_of_pull, traits=Trait.TAKES_FRAME | Trait.SHARES_MEMORY, chooses_columns="var name"
)
def pull(data: Frame, /, var: object = -1, name: object = None) -> RValue:
    """One column. A negative position counts from the right, and `name` is a column that labels the values."""
    frame = checked_frame(data, "pull")
    if name is None:
        return frame[_one_column(frame, var)].copy()
    labels = pd.Index(column(frame, _one_column(frame, name)).texts(), dtype=object)
    return Cells(column(frame, _one_column(frame, var)).values, labels).to_vector()


def _one_column(frame: Frame, selector: object) -> str:
    if isinstance(selector, numbers.Real) and selector < 0:
        selector = last_col(-int(float(selector)) - 1)
    names = selected_names(frame, selector)
    if len(names) != 1:
        raise StatclfError(f"pull takes one column, not {len(names)}.")
    return names[0]
