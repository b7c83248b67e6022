"""A row for each group: `summarise` and the counts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.summaries import sum_
from statclf.base.tibbles import Grouping, grouping_of, is_tibble, marked, marked_like
from statclf.base.values import Cells, RValue, as_doubles, joined
from statclf.errors import StatclfError, one_of
from statclf.inputs.results import DataInR, in_r
from statclf.packages.dplyr.expressions import row_values, values_by_column
from statclf.packages.dplyr.frames import Frame, as_column, checked_frame, column, in_order, new_frame, rows_of
from statclf.packages.dplyr.grouping import group_by
from statclf.packages.dplyr.groups import Groups, groups_of
from statclf.packages.dplyr.kinds import new_rows
from statclf.packages.dplyr.order import sorted_positions
from statclf.rlang.kinds import COUNT, NUMBER, UNKNOWN, Kind
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given


class Group:
    """What a function in `summarise` is given. It acts as the frame of a group's rows, but for one thing.

    A summary that is already made hides the column of its name, and is one value, which no frame could hold.
    """

    def __init__(self, rows: Frame) -> None:
        self._rows = rows
        self._summaries: dict[str, Cells] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, name: object) -> bool:
        return name in self._summaries or name in self._rows

    def __getitem__(self, key: Any) -> RValue:
        if not isinstance(key, str) or key not in self._summaries:
            return self._rows[key]
        summary = self._summaries[key]
        return summary.to_vector() if summary.kind == "character" and summary.missing().all() else summary.to_result()

    def get(self, name: str, default: object = None) -> RValue:
        return self[name] if name in self else default  # noqa: SIM401

    def __getattr__(self, name: str) -> RValue:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name] if name in self._summaries else getattr(self._rows, name)


@in_r.register
def _rows_of_group(group: Group) -> DataInR:
    return DataInR("data.frame", group._rows)


def _summarised(frame: Frame, groups: Groups, arguments: list[tuple[str, object]], *, is_one_row: bool) -> Frame:
    parts = [Group(rows) for rows in groups.parts(frame)]
    whole = frame.copy(deep=False)  # `across` chooses among its columns, and among the summaries so far
    for given_name, expression in arguments:
        for name, values in values_by_column(given_name, expression, parts, whole, groups.columns).items():
            if name in groups.columns:
                raise StatclfError(f"The column '{name}' makes the groups, so a summary cannot take its name.")
            if all(each is None for each in values):
                continue
            for part, value in zip(parts, values, strict=True):
                count = 1 if is_one_row and groups.rows else len(as_doubles(value))
                part._summaries[name] = as_column(value, count, f"The summary '{name}'")
            whole[name] = _repeated(parts[0]._summaries[name], len(whole))
    counts = [_common_length(part._summaries) for part in parts] if groups.rows else [0]
    keys = np.repeat(np.arange(len(groups.rows)), counts[: len(groups.rows)])
    columns = {name: column(groups.keys, name).take(keys).values for name in groups.columns}
    for name in parts[0]._summaries:
        pieces = (_repeated(part._summaries[name], count) for part, count in zip(parts, counts, strict=True))
        columns[name] = joined(list(map(Cells, pieces))).values
    return new_frame(columns, sum(counts))


def _repeated(cells: Cells, count: int) -> RValue:
    return cells.take(np.arange(count) % len(cells) if len(cells) else np.full(count, -1)).values


def _common_length(summaries: Mapping[str, Cells]) -> int:
    lengths = set(map(len, summaries.values())) - {1}
    if len(lengths) > 1:
        raise StatclfError(f"The summaries of a group have {min(lengths)} and {max(lengths)} values. Make them equal.")
    return lengths.pop() if lengths else 1


def _grouping_after(grouping: Grouping, choice: str | None) -> Grouping:
    """By default the last column stops making groups."""
    default = "keep" if grouping.is_rowwise else "drop_last"
    choice = one_of(choice or default, "_groups", ("drop_last", "drop", "keep", "rowwise"))
    kept = {"drop_last": grouping.columns[:-1], "drop": ()}.get(choice, grouping.columns)
    return Grouping(kept, grouping.keeps_empty, is_rowwise=choice == "rowwise")


def kind_of_summaries(given: Given) -> Kind:
    frame = given.first
    made = given["..."]
    by = given["_by"].value
    keys = tuple(name for name, _ in by) if isinstance(by, tuple) else None if "_by" in given else frame.groups
    names = made.value if isinstance(made.value, tuple) else None
    entries = {name: made.entries.get(name, UNKNOWN).values() for name in (*(keys or ()), *(names or ()))}
    choice = given["_groups"].text if "_groups" in given else "drop_last"
    groups = () if choice == "drop" else frame.groups and frame.groups[:-1] if choice == "drop_last" else None
    return new_rows(frame, entries, has_no_other_entry=keys is not None and names is not None, groups=groups)


@tidyverse_function(
    "dplyr::summarise",
    "dplyr::summarize",
    returns=kind_of_summaries,
    traits=Trait.TAKES_FRAME,
    among_columns="...",
    chooses_columns=".by",
)
def summarise(
    data: Frame, /, *several: object, _by: object = None, _groups: str | None = None, **summaries: object
) -> Frame:
    """A row for each group, with the value of each function for its rows. `len` counts them.

    The result is still grouped by all but the last column, unless `_groups` is "drop" or "keep".

    >>> rprint(summarise(group_by(data("mtcars"), "am"), n=len, mpg=lambda d: mean(d["mpg"])))
      am  n      mpg
    1  0 19 17.14737
    2  1 13 24.39231
    """
    frame = checked_frame(data, "summarise")
    result = _summarised(frame, groups_of(frame, _by), in_order(several, summaries), is_one_row=True)
    return marked(result, is_tibble=is_tibble(frame), grouping=_grouping_after(grouping_of(frame), _groups))


@tidyverse_function(
    "dplyr::reframe",
    returns=lambda given: replace(kind_of_summaries(given), groups=()),
    traits=Trait.TAKES_FRAME,
    among_columns="...",
    chooses_columns=".by",
)
def reframe(data: Frame, /, *several: object, _by: object = None, **summaries: object) -> Frame:
    """As `summarise`, but a group may give any number of rows, and the result has no groups."""
    frame = checked_frame(data, "reframe")
    result = _summarised(frame, groups_of(frame, _by), in_order(several, summaries), is_one_row=False)
    return marked(result, is_tibble=is_tibble(frame))


def _totals(frame: Frame, groups: Groups, wt: object) -> Cells:
    """The number of rows in each group, or the sum of their weights."""
    if wt is None or not groups.rows:
        return Cells(np.array(list(map(len, groups.rows)), dtype=np.int64))
    weights = row_values(wt, frame, groups, "wt")
    totals = np.array([sum_(weights.take(rows).values, na_rm=True) for rows in groups.rows])
    return Cells(totals.astype(float if weights.kind == "numeric" else np.int64))


def _free_name(name: str | None, taken: list[str]) -> str:
    """n, or else nn, and so on."""
    return name or next(each for each in ("n" * count for count in range(1, len(taken) + 2)) if each not in taken)


def _largest_first(frame: Frame, name: str, sort: bool) -> Frame:
    return rows_of(frame, sorted_positions([Cells(-column(frame, name).numbers())])) if as_flag(sort, "sort") else frame


def _kind_of_counts(given: Given) -> Kind:
    frame = given.first
    keys = given["..."].value if "..." in given else ()
    name = given["name"].text if "name" in given else "n"
    if not isinstance(keys, tuple) or frame.groups is None or name is None or name in (*frame.groups, *keys):
        return new_rows(frame, {}, has_no_other_entry=False, groups=frame.groups and None)
    entries = {key: given["..."].entries.get(key, UNKNOWN) for key in (*frame.groups, *keys)}
    entries[name] = replace(NUMBER, storage="any").values() if "wt" in given else COUNT.values()
    return new_rows(frame, entries, has_no_other_entry=True, groups=frame.groups)


@tidyverse_function(
    "dplyr::tally",
    returns=lambda given: replace(_kind_of_counts(given), groups=given.first.groups and given.first.groups[:-1]),
    traits=Trait.TAKES_FRAME,
    column_keys="wt",
)
def tally(data: Frame, /, wt: object = None, sort: bool = False, name: str | None = None) -> Frame:
    """The number of rows in each group, or the sum of `wt`. `sort` puts the largest first."""
    frame = checked_frame(data, "tally")
    groups = groups_of(frame)
    name = _free_name(name, groups.columns)
    result = groups.keys.copy()
    result[name] = _totals(frame, groups, wt).values
    marked(result, is_tibble=is_tibble(frame), grouping=_grouping_after(grouping_of(frame), None))
    return _largest_first(result, name, sort)


@tidyverse_function("dplyr::count", returns=_kind_of_counts, traits=Trait.TAKES_FRAME, column_keys="... wt")
def count(
    data: Frame,
    /,
    *columns: object,
    wt: object = None,
    sort: bool = False,
    name: str | None = None,
    _drop: bool | None = None,
    **computed: object,
) -> Frame:
    """The number of rows with each combination of these columns, within each group; or the sum of `wt`.

    >>> rprint(count(data("mtcars"), "cyl", sort=True))
      cyl  n
    1   8 14
    2   4 11
    3   6  7
    """
    frame = checked_frame(data, "count")
    return marked_like(tally(group_by(frame, *columns, computed, _add=True, _drop=_drop), wt, sort, name), frame)


@tidyverse_function(
    "dplyr::add_count",
    "dplyr::add_tally",
    returns=lambda given: replace(given.first.with_other_rows(), has_no_other_entry=False, entries={}),
    traits=Trait.TAKES_FRAME,
    column_keys="... wt",
)
def add_count(
    data: Frame, /, *columns: object, wt: object = None, sort: bool = False, name: str | None = None, **computed: object
) -> Frame:
    """Every row, with the count that `count` gives for its group."""
    frame = checked_frame(data, "add_count")
    result = group_by(frame, *columns, computed, _add=True)
    groups = groups_of(result)
    name = _free_name(name, list(result.columns))
    totals = _totals(result, groups, wt)
    places = np.repeat(np.arange(len(totals)), list(map(len, groups.rows)))
    result[name] = totals.take(places).take(np.argsort(groups.order)).values
    return _largest_first(marked_like(result, frame), name, sort)
