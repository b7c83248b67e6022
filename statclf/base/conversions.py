"""Changing a vector's mode."""

from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.lists import unlist
from statclf.base.values import Cells, RValue, cells_of, plain_booleans
from statclf.errors import StatclfError
from statclf.formulas.formula import Formula, sides, two_sided
from statclf.inputs.accepted import Array
from statclf.rlang.functions import FUNCTIONS
from statclf.rlang.kinds import NUMBERS, NUMERIC, TEXT, Kind, Shape
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given
from statclf.rlang.state import Memory, State
from statclf.rlang.times import as_times

_LOGICAL_WORDS = {"T": 1, "TRUE": 1, "true": 1, "True": 1, "F": 0, "FALSE": 0, "false": 0, "False": 0}


def fresh_state(name: str) -> State:
    """At the prompt, a function of formulas has no new rows to remember anything for."""
    return State(Memory(), name, None)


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
        return replace(NUMBERS, shape="vector")
    is_complete = x.is_complete and x.mode in ("number", "logical", "factor")
    shape: Shape = "scalar" if x.shape == "scalar" else "array"
    return replace(NUMBERS, shape=shape, is_complete=is_complete, size=x.size if x.is_vector else None)


@r_function("base::as.numeric", "base::as.double", returns=_kind_of_numbers, traits=Trait.IGNORES_NAMES)
def as_numeric(x: object) -> RValue:
    """Plain numbers, with no names. A factor gives its levels' positions, and text that is no number is an error."""
    return _one_or_many(x, FUNCTIONS["as.numeric"].compute(as_times(flat_cells(x).values), state=fresh_state("x")))


@r_function("base::as.integer", returns=NUMERIC, traits=Trait.IGNORES_NAMES)
def as_integer(x: object) -> RValue:
    """Whole numbers, cut towards zero. With a missing value they stay floats."""
    values = np.trunc(np.atleast_1d(as_numeric(x)))
    return _one_or_many(x, values.astype(np.int64) if (np.abs(values) < 2**63).all() else values)


@r_function("base::as.logical", traits=Trait.IGNORES_NAMES)
def as_logical(x: object) -> RValue:
    """Whether numbers differ from zero. Of text, TRUE, true, T and their opposites count, and the rest is missing."""
    cells = flat_cells(x)
    is_text = cells.kind in ("character", "factor")
    numbers = (
        np.array([_LOGICAL_WORDS.get(text, np.nan) for text in cells.texts()], float) if is_text else cells.numbers()
    )
    return _one_or_many(x, plain_booleans(numbers))


@r_function("base::as.character", returns=TEXT, traits=Trait.IGNORES_NAMES)
def as_character(x: object) -> RValue:
    """Text, in which numbers have up to 15 digits."""
    return _one_or_many(x, cells_of(x).texts())


@r_function("base::as.vector", traits=Trait.SHARES_MEMORY)
def as_vector(x: object) -> RValue:
    """The cells with no names or dimensions. A factor gives its labels."""
    cells = cells_of(x)
    return x if cells.is_list else Cells(cells.texts() if cells.kind == "factor" else cells.values).to_result()


@r_function("stats::as.formula")
def as_formula(object: object) -> Formula:
    """A formula from its text, which prints as in R."""
    return two_sided(*sides(cells_of(object).to_result()))
