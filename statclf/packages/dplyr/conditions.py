"""Choosing each row's value by conditions, or by its old value."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.sets import is_in
from statclf.base.values import NA, Cells, RValue, joined
from statclf.errors import StatclfError, brief, quoted, warn
from statclf.inputs.accepted import Array
from statclf.inputs.factors import labels_of
from statclf.packages.dplyr.combining import combined, taken
from statclf.packages.dplyr.order import dense_ranks, distinct_codes
from statclf.packages.vectors import (
    Paired,
    booleans,
    check_types,
    integers,
    kind_of_paired,
    type_of,
    vector_of,
)
from statclf.rlang.kinds import Kind, Mode
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given

Case: TypeAlias = Sequence[object]  # R's `left ~ right`, as a pair. The entries of its kind have those two names.
_MOST_SHOWN = 5


def chosen(choices: Sequence[Cells], which: np.ndarray) -> Array:
    """For each row, its value in the choice at this position from 0.

    A choice has one value, or one for each row. The result has the type that all of them share, chosen or not.
    """
    sizes = np.array(list(map(len, choices)))
    starts = sizes.cumsum() - sizes
    places = starts[which] + np.where(sizes[which] == 1, 0, np.arange(len(which)))
    result = taken(every := combined(choices, "The result"), places)
    return integers(result.numbers()) if type_of(every) == "integer" else result.values


def _kind_of_chosen(choices: Iterable[Kind], *, is_one_chosen: bool) -> Kind:
    """Of the values of `chosen`. `is_one_chosen` says that no row is left without a choice."""
    kinds = list(choices)
    modes = {kind.mode for kind in kinds} - {"missing"}
    is_sure = len(modes) == 1 and any(kind.is_complete or kind.shape != "scalar" for kind in kinds)
    mode: Mode = modes.pop() if is_sure else "any"
    is_complete = is_one_chosen and all(kind.is_complete for kind in kinds)
    has_float = any(kind.is_complete and (kind.storage == "float" or kind.stands_for_double) for kind in kinds)
    return Kind(mode=mode, is_complete=is_complete, storage="float" if mode == "number" and has_float else "any")


def _or_missing(value: object) -> object:
    return NA if value is None else value


def _kind_of_if_else(given: Given) -> Kind:
    choices = [kind for name, kind in given.items() if name != "condition"]
    is_one_chosen = given["condition"].is_complete or "missing" in given
    return kind_of_paired(given.values(), _kind_of_chosen(choices, is_one_chosen=is_one_chosen))


@tidyverse_function("dplyr::if_else", returns=_kind_of_if_else, traits=Trait.IGNORES_NAMES)
def if_else(condition: object, true: object, false: object, missing: object = None) -> RValue:
    """`true` where the condition holds, `false` where it fails, and `missing` where it is missing.

    Unlike `ifelse`, it keeps factors and dates, and refuses to mix text with numbers.

    >>> rprint(if_else(greater(c(3, 8, NA), 5), "high", "low"))
    [1] "low"  "high" NA
    """
    rows = Paired({"condition": condition, "true": true, "false": false, "missing": _or_missing(missing)})
    truth = rows.truth("condition")
    choices = [rows.cells[name] for name in ("true", "false", "missing")]
    return rows.result(chosen(choices, np.select([truth == 1, truth == 0], [0, 1], 2)))


def _sides(cases: Sequence[Case], left: str) -> tuple[dict[str, object], dict[str, object]]:
    """The left and the right sides, by the names that messages give them."""
    if not cases or not all(isinstance(case, list | tuple) and len(case) == 2 for case in cases):
        raise StatclfError(f"Give at least one case, and each as a pair: ({left}, value).")
    lefts = {f"{left} {at}": case[0] for at, case in enumerate(cases, 1)}
    return lefts, {f"value {at}": case[1] for at, case in enumerate(cases, 1)}


def _first_that_holds(rows: Paired, holds: list[np.ndarray], names: list[str]) -> RValue:
    """`names` has the argument that each mask chooses, and then the one for all other rows."""
    which = np.select(holds, range(len(holds)), len(holds)) if holds else np.zeros(rows.size, dtype=np.int64)
    return rows.result(chosen([rows.cells[name] for name in names], which))


def _kind_of_cases(given: Given) -> Kind:
    cases = [Given(kind.entries) for name, kind in given.items() if name.startswith("..")]
    choices = [case["right"] for case in cases] + ([given["_default"]] if "_default" in given else [])
    tested = [given["x"]] if "x" in given else [case["left"] for case in cases]
    return kind_of_paired([*tested, *choices], _kind_of_chosen(choices, is_one_chosen="_default" in given))


@tidyverse_function("dplyr::case_when", returns=_kind_of_cases, traits=Trait.IGNORES_NAMES)
def case_when(*cases: Case, _default: object = None) -> RValue:
    """For each row, the value of the first pair (condition, value) whose condition holds, or else `_default`.

    A condition that is missing does not hold.

    >>> x = c(3, 8, 20)
    >>> rprint(case_when((x < 5, "low"), (x < 10, "middling"), _default="high"))
    [1] "low"      "middling" "high"
    """
    conditions, values = _sides(cases, "condition")
    rows = Paired({**conditions, **values, "_default": _or_missing(_default)})
    return _first_that_holds(rows, [rows.truth(name) == 1 for name in conditions], [*values, "_default"])


@tidyverse_function("dplyr::case_match", returns=_kind_of_cases, traits=Trait.IGNORES_NAMES, formals=".x=x ...")
def case_match(x: object, *cases: Case, _default: object = None) -> RValue:
    """For each value of `x`, the value of the first pair (old values, value) that lists it, or else `_default`."""
    sought, values = _sides(cases, "old values")
    rows = Paired({"x": x, **values, "_default": _or_missing(_default)})
    tables = {name: vector_of(each, name) for name, each in sought.items()}
    check_types({"x": rows["x"], **tables})
    holds = [is_in(rows["x"].values, table.values) for table in tables.values()]
    return _first_that_holds(rows, holds, [*values, "_default"])


def _kind_of_coalesce(given: Given) -> Kind:
    values = _kind_of_chosen(given.values(), is_one_chosen=False)
    is_complete = any(kind.is_complete for kind in given.values())
    return kind_of_paired(given.values(), replace(values, is_complete=is_complete))


@tidyverse_function("dplyr::coalesce", returns=_kind_of_coalesce, traits=Trait.IGNORES_NAMES)
def coalesce(*vectors: object) -> RValue:
    """For each row, the first of these that is not missing."""
    given = {f"vector {at}": each for at, each in enumerate(vectors, 1) if each is not None}
    if not given:
        raise StatclfError("coalesce needs a vector.")
    rows = Paired(given)
    return _first_that_holds(rows, [~rows[name].missing() for name in given][:-1], list(given))


def _in_one_order(rows: Paired) -> Cells:
    """All the vectors end to end, so that their values can be compared."""
    check_types(rows.cells)
    return joined([rows[name] for name in rows.cells])


@tidyverse_function(
    "dplyr::na_if",
    returns=lambda given: kind_of_paired(given.values(), Kind(mode=given["x"].mode)),
    traits=Trait.ELEMENTWISE,
)
def na_if(x: object, y: object) -> RValue:
    """`x`, with a missing value wherever it equals `y`."""
    rows = Paired({"x": x, "y": y})
    ours, theirs = distinct_codes(_in_one_order(rows)).reshape(2, rows.size)
    return rows.result(taken(rows["x"], np.where(ours == theirs, -1, np.arange(rows.size))).values)


def _kind_of_test(given: Given) -> Kind:
    is_complete = all(kind.is_complete for kind in given.values())
    return kind_of_paired(given.values(), Kind(mode="logical", is_complete=is_complete))


@tidyverse_function("dplyr::between", returns=_kind_of_test, traits=Trait.IGNORES_NAMES)
def between(x: object, left: object, right: object) -> RValue:
    """Whether each value lies from `left` to `right`, both included."""
    rows = Paired({"x": x, "left": left, "right": right})
    every = _in_one_order(rows)
    keys = every.numbers() if every.kind == "numeric" else dense_ranks(every)
    values, lows, highs = keys.reshape(3, rows.size)
    is_inside = (lows <= values) & (values <= highs)
    is_outside = (values < lows) | (highs < values)
    return rows.result(booleans(is_inside, ~is_inside & ~is_outside))


@tidyverse_function(
    "dplyr::near",
    returns=lambda given: kind_of_paired(given.values(), Kind(mode="logical")),
    traits=Trait.ELEMENTWISE,
)
def near(x: object, y: object, tol: object = 2.0**-26) -> RValue:
    """Whether the numbers differ by less than `tol`."""
    rows = Paired({"x": x, "y": y, "tol": tol})
    with np.errstate(invalid="ignore"):
        margin = rows["tol"].numbers("tol") - np.abs(rows["x"].numbers("x") - rows["y"].numbers("y"))
    return rows.result(booleans(margin > 0, np.isnan(margin)))


def _replacement(value: object, name: str) -> Cells:
    cells = vector_of(value, name)
    if cells.kind == "factor":
        raise StatclfError(f"{name} is a factor, which recode does not take. Use case_match.")
    return cells


def _places_of_old(x: Cells, old: list[object]) -> np.ndarray:
    """Each value's position from 0 among the old values, or -1. Those of numbers may be written as text."""
    if x.kind in ("logical", "time"):
        raise StatclfError(f"recode takes text, numbers or a factor, but x is {x.kind}. Use case_match.")
    try:
        sought = pd.Index(old, dtype=object).astype(str if x.kind in ("character", "factor") else float)
    except ValueError:
        raise StatclfError(f"x is numbers, so the old values must be too, but they are {brief(old)}.") from None
    if sought.has_duplicates:
        raise StatclfError(f"The old value {brief(sought[sought.duplicated()][0])} is given twice.")
    return sought.get_indexer(pd.Index(x.texts() if x.kind == "factor" else x.values))


def _recoded(x: Cells, replacements: Mapping[object, object], default: object, missing: object) -> Array:
    if not isinstance(replacements, Mapping) or not replacements:
        raise StatclfError('Give the replacements as a dict, such as {"old": "new"}.')
    given = {f"the value for {brief(old)}": new for old, new in replacements.items()}
    given |= {"_default": _or_missing(default), "_missing": _or_missing(missing)}
    choices = {name: _replacement(value, name) for name, value in given.items()}
    if any(len(cells) not in (1, len(x)) for cells in choices.values()):
        raise StatclfError("Each replacement must be one value, or one for each value of x.")
    places = _places_of_old(x, list(replacements))
    is_other = (places < 0) & ~x.missing()
    own = Cells(x.texts()) if x.kind == "factor" else x
    if default is None and set(map(type_of, choices.values())) <= {"", type_of(own)}:
        choices["_default"] = own
    elif default is None and is_other.any():
        lost = pd.unique(own.texts()[is_other])[:_MOST_SHOWN]
        warn(f"Values such as {quoted(lost)} become missing, since the new ones have another type. Give _default.")
    which = np.select([places >= 0, is_other], [places, len(replacements)], len(replacements) + 1)
    return chosen(list(choices.values()), which)


def _recoded_factor(x: Cells, replacements: Mapping[object, object], default: object, missing: object) -> Array:
    """New values that are text become the levels, in the order of the old ones."""
    assert isinstance(x.values, pd.Categorical)
    if missing is not None:
        raise StatclfError("recode takes no _missing for a factor. Use fct_na_value_to_level.")
    new = Cells(_recoded(Cells(np.array(labels_of(x.values.categories), dtype=object)), replacements, default, None))
    values = taken(new, x.values.codes).values
    if new.kind != "character":
        return values
    return pd.Categorical(values, pd.unique(new.values[~new.missing()]), x.values.ordered)


def _kind_of_recode(given: Given) -> Kind:
    x = given["x"]
    choices = [*given["replacements"].entries.values(), *(given[key] for key in given if key.startswith("_"))]
    mode = _kind_of_chosen(choices, is_one_chosen=False).mode if given["replacements"].has_no_other_entry else "any"
    if mode == "text":
        mode = "text" if x.mode in ("text", "number") else "factor" if x.mode == "factor" else "any"
    return kind_of_paired([x], Kind(mode=mode))


@tidyverse_function("dplyr::recode", returns=_kind_of_recode, traits=Trait.IGNORES_NAMES, formals=".x=x replacements")
def recode(
    x: object, replacements: Mapping[object, object], *, _default: object = None, _missing: object = None
) -> RValue:
    """`x` with new values for old ones, as in `{"old": "new"}`. A factor stays one if the new values are text.

    Other values become `_default`. Without it they stay, or become missing with a warning if their type differs.

    >>> rprint(recode(c("n", "y", "?"), {"n": "no", "y": "yes"}))
    [1] "no"  "yes" "?"
    """
    rows = Paired({"x": x})
    recoder = _recoded_factor if rows["x"].kind == "factor" else _recoded
    return rows.result(recoder(rows["x"], replacements, _default, _missing))


@tidyverse_function(
    "dplyr::recode_factor",
    returns=lambda given: kind_of_paired([given["x"]], Kind(mode="factor")),
    traits=Trait.IGNORES_NAMES,
    formals=".x=x replacements",
)
def recode_factor(
    x: object,
    replacements: Mapping[object, object],
    *,
    _default: object = None,
    _missing: object = None,
    _ordered: bool = False,
) -> RValue:
    """`recode` as a factor, whose levels are in the order of the replacements, and then of the other values."""
    rows = Paired({"x": x})
    new = Cells(recode(rows["x"].values, replacements, _default=_default, _missing=_missing))
    others = rows["x"].values if _default is None else _default
    if isinstance(others, pd.Categorical):
        others = labels_of(others.categories)
    present = new.values.categories if isinstance(new.values, pd.Categorical) else new.texts()
    wished = joined([Cells(vector_of(each, "A value").texts()) for each in (*replacements.values(), others, _missing)])
    levels = pd.Index(pd.unique(wished.values)).dropna()
    levels = levels[levels.isin(present)]
    return rows.result(pd.Categorical(new.texts(), levels, as_flag(_ordered, "_ordered")))
