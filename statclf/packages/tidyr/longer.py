"""Stacking several columns into one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.regular_expressions import compiled
from statclf.base.values import Cells, cells_of, check_size, object_array, undated
from statclf.errors import StatclfError, one_of
from statclf.packages.dplyr.combining import combined
from statclf.packages.dplyr.frames import Frame, as_column, checked_frame, column
from statclf.packages.dplyr.order import combination_codes
from statclf.packages.dplyr.selection import selected_names
from statclf.packages.tibble.making import Columns
from statclf.packages.tidyr.frames import converted, kind_reshaped, made_from
from statclf.packages.tidyr.splitting import split_into
from statclf.rlang.kinds import TEXTS, UNKNOWN, Kind
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given, Rule

# A function for every new column, or a dict of functions by column.
Transform: TypeAlias = Callable[[object], object] | Mapping[str, Callable[[object], object]] | None
_VALUE = ".value"
_CHANGE_KEYS = ("names_pattern", "names_transform", "convert", "factor_key")


def stacked_frame(
    frame: Frame,
    kept: Sequence[str],
    keys: Mapping[str, Cells],
    values: Mapping[str, Cells],
    *,
    by_row: bool,
    drops_na: bool,
) -> Columns:
    """The columns of the long form. `keys` has a value for each block of `values`, and a block has one for each row."""
    total = len(next(iter(values.values())))
    check_size(total, len(kept) + len(keys) + len(values))
    places = np.arange(total).reshape(-1, len(frame)).T.ravel() if by_row and total else np.arange(total)
    if drops_na:
        places = places[~np.all([each.missing() for each in values.values()], axis=0)[places]]
    blocks, rows = np.divmod(places, max(len(frame), 1))
    return [
        *((name, column(frame, name).take(rows).values) for name in kept),
        *((name, cells.take(blocks).values) for name, cells in keys.items()),
        *((name, cells.take(places).values) for name, cells in values.items()),
    ]


def _name_parts(names: list[str], count: int, sep: object, pattern: str | None) -> list[Cells]:
    if (sep is not None) + (pattern is not None) != 1 and (count != 1 or sep is not None):
        raise StatclfError("Several names_to need either names_sep or names_pattern, and one name takes no names_sep.")
    if pattern is None:
        return [Cells(object_array(names))] if sep is None else split_into(names, count, sep)
    sought = compiled(pattern, "perl")
    if sought.first.groups != count:
        raise StatclfError(f"names_pattern must have {count} groups in brackets, one for each of names_to.")
    matches = [sought.search(name, 0) for name in names]
    return [Cells(object_array(each and (each[at + 1] or "") for each in matches)) for at in range(count)]


def _transformed(cells: Cells, name: str, transform: Transform) -> Cells:
    function = transform.get(name) if isinstance(transform, Mapping) else transform
    return cells if function is None else as_column(function(cells.to_vector()), len(cells), f"The column '{name}'")


def _kind_stacked(choice: str, *new: tuple[str, str, Kind]) -> Rule:
    """`new` has the parameter that names each new column, its default, and the kind of that column."""

    def rule(given: Given) -> Kind:
        frame = given.first
        names = [given[parameter].text if parameter in given else default for parameter, default, _ in new]
        chosen = given[choice].value
        if None in names or _VALUE in names or not given.keys().isdisjoint(_CHANGE_KEYS):
            return kind_reshaped(given)
        entries = {name or "": kind.values() for name, (_, _, kind) in zip(names, new, strict=True)}
        if not isinstance(chosen, tuple) or not chosen:
            return replace(kind_reshaped(given), entries=entries)
        kept = {name: kind for name, kind in frame.entries.items() if (name, name) not in chosen}
        return replace(kind_reshaped(given), entries=kept | entries, has_no_other_entry=frame.has_no_other_entry)

    return rule


@tidyverse_function(
    "tidyr::pivot_longer",
    returns=_kind_stacked("cols", ("names_to", "name", TEXTS), ("values_to", "value", UNKNOWN)),
    traits=Trait.TAKES_FRAME | Trait.TAKES_SHORTHAND,
    chooses_columns="cols",
    calls={"names_transform": lambda given: [TEXTS], "values_transform": lambda given: [Kind("vector")]},
)
def pivot_longer(
    data: Frame,
    /,
    cols: object,
    *,
    cols_vary: str = "fastest",
    names_to: object = "name",
    names_prefix: str | None = None,
    names_sep: object = None,
    names_pattern: str | None = None,
    names_transform: Transform = None,
    values_to: str = "value",
    values_drop_na: bool = False,
    values_transform: Transform = None,
) -> Frame:
    """A tibble with a row for each value of the chosen columns, beside that column's name and the other columns.

    Several `names_to` take the pieces of each name, by `names_sep` or the groups of `names_pattern`. The piece for
    ".value" names the column that gets the value. `cols_vary="slowest"` gives one column's values after another's.

    >>> rprint(pivot_longer(tibble(id=1, a=2, b=3), without("id")))
      id name value
    1  1    a     2
    2  1    b     3
    """
    frame = checked_frame(data, "pivot_longer")
    if not (names := selected_names(frame, cols)):
        raise StatclfError("cols must choose at least one column.")
    prefix = compiled(f"^(?:{names_prefix or ''})", "perl")
    stems = [name[found.end() :] if (found := prefix.search(name, 0)) else name for name in names]
    wanted = cells_of(names_to, "names_to").texts()
    parts = _name_parts(stems, len(wanted), names_sep, names_pattern) if len(wanted) else []
    keys = {name: part for name, part in zip(wanted, parts, strict=True) if name}
    targets = keys.pop(_VALUE).texts() if _VALUE in keys else [values_to] * len(names)
    # Columns with the same keys share a row of the result, unless they also share a target.
    combination = pd.factorize(combination_codes(list(keys.values()), len(names)))[0]
    turn = pd.DataFrame({"keys": combination, "target": targets}).groupby(["keys", "target"], dropna=False).cumcount()
    blocks = np.unique(combination * len(names) + turn.to_numpy(), return_inverse=True)[1]
    firsts = np.unique(blocks, return_index=True)[1]
    check_size(len(firsts), len(frame), len(set(targets)))
    values = {}
    for target in dict.fromkeys(filter(None, targets)):
        stack = [Cells(np.full(len(frame), np.nan))] * len(firsts)
        for at in np.flatnonzero(object_array(targets) == target):
            stack[blocks[at]] = _transformed(column(frame, names[at]), target, values_transform)
        values[target] = combined(stack, f"'{target}'")
    if not values:
        raise StatclfError('No name has a piece for ".value". Check names_sep or names_pattern.')
    columns = stacked_frame(
        frame,
        list(frame.columns.drop(names)),
        {name: _transformed(cells, name, names_transform).take(firsts) for name, cells in keys.items()},
        values,
        by_row=one_of(cols_vary, "cols_vary", ("fastest", "slowest")) == "fastest",
        drops_na=as_flag(values_drop_na, "values_drop_na"),
    )
    return made_from(frame, columns, as_tibble=True)


def loosely_combined(frame: Frame, names: Sequence[str]) -> Cells:
    """The columns end to end as the older verbs put them: beside text or a factor, every value becomes text."""
    parts = [column(frame, name) for name in names]
    if any(part.kind in ("character", "factor") for part in parts):
        parts = [Cells((part if part.kind == "factor" else undated(part)).texts()) for part in parts]
    return combined(parts if all(part.kind == "time" for part in parts) else list(map(undated, parts)), "the values")


@tidyverse_function(
    "tidyr::gather",
    returns=_kind_stacked("...", ("key", "key", TEXTS), ("value", "value", UNKNOWN)),
    traits=Trait.TAKES_FRAME,
    chooses_columns="...",
    bare_names="key value",
)
def gather(
    data: Frame,
    /,
    key: str = "key",
    value: str = "value",
    *columns: object,
    na_rm: bool = False,
    convert: bool = False,
    factor_key: bool = False,
) -> Frame:
    """The older `pivot_longer`, which stacks the chosen columns, or all, one after another."""
    frame = checked_frame(data, "gather")
    names = selected_names(frame, list(columns)) if columns else list(frame.columns)
    if not names:
        return frame.copy()
    labels = Cells(pd.Categorical(names, names) if as_flag(factor_key, "factor_key") else object_array(names))
    stacked = stacked_frame(
        frame,
        [name for name in frame.columns.drop(names) if name not in (key, value)],
        {key: converted(labels, key) if as_flag(convert, "convert") else labels},
        {value: loosely_combined(frame, names)},
        by_row=False,
        drops_na=as_flag(na_rm, "na_rm"),
    )
    return made_from(frame, stacked)
