"""New and changed columns."""

from dataclasses import replace

from statclf.base.tibbles import marked_like
from statclf.errors import StatclfError
from statclf.packages.dplyr.columns import moved
from statclf.packages.dplyr.expressions import values_by_column
from statclf.packages.dplyr.frames import Frame, checked_frame, in_order, position_of
from statclf.packages.dplyr.groups import Groups, groups_of
from statclf.packages.dplyr.kinds import with_unknown_columns
from statclf.packages.dplyr.selection import selected_names
from statclf.rlang.kinds import Kind
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given


def with_columns(frame: Frame, arguments: list[tuple[str, object]], groups: Groups) -> tuple[Frame, list[str]]:
    """A copy with the columns that the arguments make, each of which sees those before it; and their names."""
    result = frame.copy()
    made: dict[str, None] = {}
    for given_name, expression in arguments:
        if not given_name and isinstance(expression, str):
            made[result.columns[position_of(result, expression)]] = None
            continue
        parts = list(groups.parts(result))
        for name, values in values_by_column(given_name, expression, parts, result, groups.columns).items():
            made[name] = None
            if all(each is None for each in values):
                result = result.drop(columns=name, errors="ignore")
            else:
                result[name] = groups.for_each_row(values, f"The column '{name}'").values.copy()
    if lost := [name for name in groups.columns if name not in result.columns]:
        raise StatclfError(f"The column '{lost[0]}' makes the groups, so it cannot be removed. Use ungroup first.")
    return result, [name for name in made if name in result.columns]


def _kind_of_mutate(given: Given) -> Kind:
    changed = replace(given["..."], value=None)
    if "_keep" in given:
        return replace(with_unknown_columns(changed), groups=changed.groups)
    is_in_order = "_before" not in given and "_after" not in given
    return replace(changed, has_no_other_entry=changed.has_no_other_entry and is_in_order)


@tidyverse_function(
    "dplyr::mutate",
    returns=_kind_of_mutate,
    traits=Trait.TAKES_FRAME,
    among_columns="...",
    chooses_columns=".by .before .after",
)
def mutate(
    data: Frame,
    /,
    *several: object,
    _by: object = None,
    _keep: object = "all",
    _before: object = None,
    _after: object = None,
    **columns: object,
) -> Frame:
    """The frame with new or changed columns. Each is a value, a function of a group's rows, or None to remove it.

    `_keep` is "all", "none", or a list of the old columns to keep. New columns go last, unless `_before` or `_after`.

    >>> rprint(mutate(data("mtcars").iloc[:2, :2], kpl=lambda d: d["mpg"] * 0.425))
                  mpg cyl   kpl
    Mazda RX4      21   6 8.925
    Mazda RX4 Wag  21   6 8.925
    """
    frame = checked_frame(data, "mutate")
    groups = groups_of(frame, _by)
    result, made = with_columns(frame, in_order(several, columns), groups)
    if _before is not None or _after is not None:
        result = moved(result, {name: name for name in made if name not in frame.columns}, _before, _after)
    if isinstance(_keep, str) and _keep not in ("all", "none"):
        raise StatclfError(f'_keep must be "all", "none" or a list of the columns to keep, not \'{_keep}\'.')
    if isinstance(_keep, str) and _keep == "all":
        return result
    kept = {*groups.columns, *made, *(() if isinstance(_keep, str) else selected_names(frame, _keep))}
    return result.drop(columns=[name for name in result.columns if name not in kept])


def _kind_of_transmute(given: Given) -> Kind:
    changed = given["..."]
    if not isinstance(changed.value, tuple):
        return replace(with_unknown_columns(changed), groups=changed.groups, value=None)
    entries = {name: changed.entries[name] for name in changed.value if name in changed.entries}
    is_sure = changed.groups == () and all(name in changed.entries for name in changed.value)
    return replace(changed, entries=entries, has_no_other_entry=is_sure, value=None)


@tidyverse_function("dplyr::transmute", returns=_kind_of_transmute, traits=Trait.TAKES_FRAME, among_columns="...")
def transmute(data: Frame, /, *several: object, **columns: object) -> Frame:
    """As `mutate`, but with only the columns that it makes or names, after those of the groups."""
    frame = checked_frame(data, "transmute")
    groups = groups_of(frame)
    result, made = with_columns(frame, in_order(several, columns), groups)
    return marked_like(result[[*(name for name in groups.columns if name not in made), *made]].copy(), frame)
