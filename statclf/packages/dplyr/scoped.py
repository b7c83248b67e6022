"""The older forms of the verbs, which end in _if, _at or _all, and do what `across` now does."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from statclf.base.logic import which
from statclf.base.tibbles import grouping_of
from statclf.base.values import is_callable
from statclf.packages.dplyr.across import Across, ColumnFunction, Functions, if_all, if_any, named_functions
from statclf.packages.dplyr.columns import renamed_by, select
from statclf.packages.dplyr.frames import Frame, checked_frame
from statclf.packages.dplyr.grouping import group_by, kind_grouped
from statclf.packages.dplyr.kinds import new_rows, some_rows, with_unknown_columns
from statclf.packages.dplyr.mutating import mutate, transmute
from statclf.packages.dplyr.rows import arrange, filter_
from statclf.packages.dplyr.selection import everything, selected, where
from statclf.packages.dplyr.summaries import summarise
from statclf.rlang.kinds import FUNCTION, UNKNOWN, Kind, Labels
from statclf.rlang.records import Trait, named, tidyverse_function
from statclf.rlang.results import Given, Rule

# It gets the frame, its chosen columns by their new names, the functions, and the further arguments for those.
Action: TypeAlias = Callable[[Frame, dict[str, str], Functions, tuple[object, ...], Mapping[str, object]], Frame]


def _of_a_column(given: Given) -> list[Kind]:
    return [Kind("vector", labels=Labels.NONE)]


def _expressions(frame: Frame, chosen: dict[str, str], functions: Functions, more: tuple, further: Mapping) -> Across:
    """Unlike `across`, these take each function in turn, and leave out a part of a name that tells nothing."""
    each = named_functions(functions, further, *more)
    is_named = isinstance(functions, Mapping)
    labelled = each if is_named else {f"fn{number}": function for number, function in each.items()}
    pattern = "{.col}" if len(each) == 1 and not is_named else "{.fn}" if len(chosen) == 1 else "{.col}_{.fn}"
    return Across(chosen, labelled, pattern, is_by_function=True)


def _with_verb(verb: Callable[..., Frame]) -> Action:
    return lambda frame, *others: verb(frame, _expressions(frame, *others))


def _renaming(frame: Frame, chosen: dict[str, str], function: Functions, more: tuple, further: Mapping) -> Frame:
    (rename,) = named_functions(function, further, *more).values()
    return renamed_by(frame, rename, list(chosen.values()))


def _selecting(frame: Frame, chosen: dict[str, str], function: Functions, more: tuple, further: Mapping) -> Frame:
    return _renaming(select(frame, chosen), {name: name for name in chosen}, function, more, further)


@dataclass(frozen=True)
class _ForSome:
    """A test that needs to hold for only one of the columns."""

    test: ColumnFunction

    def __call__(self, values: object) -> object:
        return self.test(values)


@tidyverse_function("dplyr::any_vars", returns=FUNCTION, calls={"test": _of_a_column})
def any_vars(test: ColumnFunction) -> ColumnFunction:
    """For `filter_at` and its kin: a test that needs to hold for any one of the chosen columns, and not for all."""
    return _ForSome(test)


def _filtering(frame: Frame, chosen: dict[str, str], test: Functions, more: tuple, further: Mapping) -> Frame:
    combined = if_any if isinstance(test, _ForSome) else if_all
    return filter_(frame, combined(list(chosen.values()), named_functions(test, further, *more)))


def _define(verbs: str, action: Action, returns: Rule, *, takes_keys: bool) -> None:
    """The three forms of a verb, in each spelling. Unless it `takes_keys`, it passes over the columns of the groups."""
    verb = verbs.split()[0]

    def on(data: Frame, choice: object, functions: Functions, more: tuple, further: Mapping) -> Frame:
        frame = checked_frame(data, verb)
        keys = () if takes_keys else grouping_of(frame).columns
        chosen = {new: old for new, old in selected(frame, choice).items() if old not in keys}
        return action(frame, chosen, functions, more, further)

    def on_all(data: Frame, /, _funs: Functions = None, *more: object, **further: object) -> Frame:
        return on(data, everything(), _funs, more, further)

    def on_chosen(data: Frame, /, _vars: object, _funs: Functions = None, *more: object, **further: object) -> Frame:
        return on(data, _vars, _funs, more, further)

    def on_passing(
        data: Frame, /, _predicate: object, _funs: Functions = None, *more: object, **further: object
    ) -> Frame:
        if is_callable(_predicate):
            return on(data, where(_predicate), _funs, more, further)
        return on(data, which(_predicate).to_numpy(), _funs, more, further)

    forms: list[tuple[str, Callable[..., Frame], str]] = [
        ("all", on_all, "every column"),
        ("at", on_chosen, "the chosen columns"),
        ("if", on_passing, "the columns that pass a test"),
    ]
    for suffix, function, columns in forms:
        tidyverse_function(
            *(f"dplyr::{each}_{suffix}" for each in verbs.split()),
            returns=returns,
            traits=Trait.TAKES_FRAME | Trait.TAKES_SHORTHAND,
            chooses_columns=".vars",
            calls={"_predicate": _of_a_column, "_funs": _of_a_column},
            formals=".vars_predicate=_funs .cols .add .drop .by_group .locale .preserve",
        )(named(function, f"{verb}_{suffix}", f"`{verb}`, with the same functions for {columns}."))


def _kind_after_mutate(given: Given) -> Kind:
    frame = given.first
    is_closed = frame.has_no_other_entry and given["_funs"].shape == "function"
    chosen = given["_vars"].value
    changed = {old for _, old in chosen} if isinstance(chosen, tuple) else frame.entries.keys()
    entries = {name: UNKNOWN if name in changed else kind for name, kind in frame.entries.items()}
    return replace(frame, entries=entries, has_no_other_entry=is_closed)


def _kind_of_other_columns(given: Given) -> Kind:
    return with_unknown_columns(given.first)


def _kind_of_summaries(given: Given) -> Kind:
    groups = given.first.groups
    return new_rows(given.first, {}, has_no_other_entry=False, groups=groups and groups[:-1])


_define("mutate", _with_verb(mutate), _kind_after_mutate, takes_keys=False)
_define("transmute", _with_verb(transmute), _kind_of_other_columns, takes_keys=False)
_define("summarise summarize", _with_verb(summarise), _kind_of_summaries, takes_keys=False)
_define("select", _selecting, _kind_of_other_columns, takes_keys=True)
_define("rename", _renaming, _kind_of_other_columns, takes_keys=True)
_define("filter", _filtering, some_rows, takes_keys=False)
_define("arrange", _with_verb(arrange), some_rows, takes_keys=True)
_define("group_by", _with_verb(group_by), lambda given: kind_grouped(_kind_after_mutate(given), None), takes_keys=True)
