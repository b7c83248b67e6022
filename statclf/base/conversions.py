"""Changing a vector's mode."""

import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Unpack

import numpy as np
import pandas as pd

from statclf.base.integer_gaps import MISSING_INTEGER, without_integer_mark
from statclf.base.lists import as_list, unlist
from statclf.base.values import Cells, RValue, cells_of, is_frame, make_matrix, plain_booleans
from statclf.errors import StatclfError, one_of, quoted, warn
from statclf.formulas.formula import Formula, sides, two_sided
from statclf.inputs.accepted import Array
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import Positions, check_same_order
from statclf.inputs.vectors import kind_of
from statclf.printing.numbers import UNDEFINED
from statclf.rlang.groupings import remembered_factor
from statclf.rlang.kinds import NUMBERS, Kind, Labels, Shape
from statclf.rlang.records import Defaults, Facts, Trait, r_function
from statclf.rlang.results import Given, bare_vector
from statclf.rlang.state import Memory, State
from statclf.rlang.times import as_times, difftime
from statclf.rlang.values import Matrix, Times, Value, missing, numbers, plain

LEARNT = "learnt"  # the note on a basis that holds its knots, for `attr`

_BY_ROW = Trait.ELEMENTWISE | Trait.IGNORES_NAMES
_DECIMAL = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)", re.ASCII | re.IGNORECASE)
_HEXADECIMAL = re.compile(r"[-+]?0x[0-9a-f]{1,200}", re.ASCII | re.IGNORECASE)
_LOGICAL_WORDS = {"T": 1, "TRUE": 1, "true": 1, "True": 1, "F": 0, "FALSE": 0, "false": 0, "False": 0}


def fresh_state(name: str) -> State:
    """At the prompt, a function of formulas has no new rows to remember anything for."""
    return State(Memory(), name, None)


def r_transform(name: str, **facts: Unpack[Facts]) -> Callable[[Callable[..., Value]], Callable[..., RValue]]:
    """`r_function` for one that learns from the rows through `state`. Formulas call it as it is written.

    The public function has no `state`. It takes Python's values, and its result has its first argument's row labels.
    """

    def record(in_formula: Callable[..., Value]) -> Callable[..., RValue]:
        @functools.wraps(in_formula)
        def public(*values: object, **named: object) -> RValue:
            check_same_order({f"argument {at}": each for at, each in enumerate(values, 1)})
            arrays = {key: _as_value(each) for key, each in named.items()}
            state = fresh_state(in_formula.__name__)
            result = in_formula(*map(_as_value, values), **arrays, state=state)
            x = as_pandas(values[0] if values else named["x"])
            is_column = isinstance(x, pd.Series) and len(x) == len(result)
            if isinstance(result, Matrix):
                matrix = make_matrix(result.values, x.index if is_column else None, pd.Index(result.names))
                matrix.attrs[LEARNT] = {name: tuple(each) for (_, name), each in state.memory.learnt.items()}
                return matrix
            if not isinstance(result, pd.Categorical):
                return result
            return pd.Series(result, x.index, name=x.name) if is_column else pd.Series(result, Positions(len(result)))

        *parameters, _ = inspect.signature(in_formula).parameters.values()
        vars(public)["__signature__"] = inspect.Signature(parameters, return_annotation=RValue)
        facts["in_formula"] = in_formula
        return r_function(name, **facts)(public)

    return record


def _as_value(x: object) -> Value:
    return None if x is None else flat_cells(x).values


def flat_cells(x: object) -> Cells:
    cells = cells_of(x)
    if cells.is_list and any(len(cells_of(entry)) != 1 for entry in cells.values):
        raise StatclfError("x is a list or a data frame, whose entries are not single values. Use unlist first.")
    return cells_of(unlist(x)) if cells.is_list else cells


def _one_or_many(x: object, values: Array) -> RValue:
    return Cells(values).to_result() if pd.api.types.is_scalar(x) else Cells(values).to_vector()


def _kind_of_numbers(given: Given) -> Kind:
    x = given.first
    if x.shape in ("any", "absent", "vector"):
        return replace(NUMBERS, shape="vector", labels=Labels.NONE)
    is_complete = x.is_complete and x.mode in ("number", "logical", "factor")
    shape: Shape = "scalar" if x.shape == "scalar" else "array"
    return replace(NUMBERS, shape=shape, is_complete=is_complete, size=x.size if x.is_vector else None)


def _as_numeric(x: Value, *, units: Value = None, state: State) -> np.ndarray:
    if units is not None:
        if not (isinstance(x, Times) and x.is_duration):
            raise StatclfError("units is for a duration, or a difference of dates or times.")
        return difftime(x, x.like(np.zeros(1)), units=units).values
    vector = plain(x)
    if kind_of(vector) == "factor":
        codes = remembered_factor(vector, state).codes
        return np.where(codes < 0, np.nan, codes + 1.0)
    if kind_of(vector) != "character":
        return numbers(vector)
    parsed = pd.to_numeric(pd.Series(vector), errors="coerce").to_numpy(float, na_value=np.nan)
    unread = vector[np.isnan(parsed) & ~missing(vector)]
    if len(unread):
        raise StatclfError(f"'{unread[0]}' is not a number. For a level's position, use as.numeric(factor(x)).")
    return parsed


def _if_text(given: Given) -> Defaults:
    values = given.first.each_entry or given.first
    return {"like_r": True} if values.mode in ("text", "any") and values.shape != "absent" else {}


def _read_numbers(texts: np.ndarray) -> np.ndarray:
    """As R reads them. Python's `float` would also take underscores, and digits of other scripts."""
    codes, distinct = pd.factorize(texts)
    values = np.full(len(distinct) + 1, np.nan)
    unread = []
    for at, text in enumerate(map(str.strip, distinct)):
        if _DECIMAL.fullmatch(text):
            values[at] = float(text)
        elif _HEXADECIMAL.fullmatch(text):
            values[at] = float.fromhex(text)
        elif text.lower() == "nan":
            values[at] = UNDEFINED
        elif text not in ("", "NA"):
            unread.append(text)
    if unread:
        warn(f"Text that is no number becomes a missing value, as in R: {quoted(unread, 3)}.")
    return values[codes]


@r_function(
    "base::as.numeric",
    "base::as.double",
    returns=_kind_of_numbers,
    traits=_BY_ROW,
    in_formula=_as_numeric,
    r_defaults=_if_text,
)
def as_numeric(x: object, *, like_r: bool = False) -> RValue:
    """Plain numbers, with no names. A factor gives its levels' positions.

    Text that is no number is an error. With `like_r` it is a missing value, and a warning says so.
    """
    cells = flat_cells(x)
    if like_r and cells.kind == "character":
        return _one_or_many(x, _read_numbers(cells.texts()))
    return _one_or_many(x, without_integer_mark(_as_numeric(as_times(cells.values), state=fresh_state("x"))))


@r_function(
    "base::as.integer",
    returns=lambda given: replace(_kind_of_numbers(given), storage="any"),
    traits=_BY_ROW | Trait.JUMPS,
    in_formula=lambda x, *, state: np.trunc(_as_numeric(x, state=state)),
    r_defaults=_if_text,
)
def as_integer(x: object, *, like_r: bool = False) -> RValue:
    """Whole numbers, cut towards zero. With a missing value they stay floats. `like_r` is as for `as_numeric`."""
    values = np.trunc(np.atleast_1d(as_numeric(x, like_r=like_r)))
    values[~np.isfinite(values)] = MISSING_INTEGER
    return _one_or_many(x, values.astype(np.int64) if (np.abs(values) < 2**63).all() else values)


@r_function("base::as.logical", returns=bare_vector("logical"), traits=_BY_ROW | Trait.JUMPS)
def as_logical(x: object) -> RValue:
    """Whether numbers differ from zero. Of text, TRUE, true, T and their opposites count, and the rest is missing."""
    cells = flat_cells(x)
    if cells.kind in ("character", "factor"):
        cells = Cells(np.array([_LOGICAL_WORDS.get(text, np.nan) for text in cells.texts()], float))
    return _one_or_many(x, plain_booleans(cells.numbers()))


@r_function("base::as.character", returns=bare_vector("text"), traits=_BY_ROW | Trait.LABELS)
def as_character(x: object) -> RValue:
    """Text, in which numbers have up to 15 digits."""
    return _one_or_many(x, cells_of(x).texts())


@r_function("base::as.vector", traits=Trait.SHARES_MEMORY)
def as_vector(x: object, mode: str = "any") -> RValue:
    """The cells with no names or dimensions. A factor gives its labels, and a frame a list.

    A `mode` such as "numeric" converts them too.
    """
    converters: dict[str, Callable[[object], RValue] | None] = {
        "any": None,
        "numeric": as_numeric,
        "integer": as_integer,
        "logical": as_logical,
        "character": as_character,
    }
    if (converted := converters[one_of(mode, "mode", converters)]) is not None:
        return converted(x)
    cells = cells_of(x)
    if is_frame(as_pandas(x)):
        return as_list(x)
    return x if cells.is_list else Cells(cells.texts() if cells.kind == "factor" else cells.values).to_result()


@r_function("stats::as.formula")
def as_formula(object: object) -> Formula:
    """A formula from its text, which prints as in R."""
    return two_sided(*sides(cells_of(object).to_result()))
