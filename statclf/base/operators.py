"""R's operators as functions, for where Python's would differ.

They pair by position, where pandas would pair by label. They recycle a shorter vector, keep names, and give a missing
value where a comparison has one, where NumPy would give False.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table
from statclf.base.conversions import as_numeric
from statclf.base.indexing.extracting import NUMBER_TYPES
from statclf.base.integer_gaps import MISSING_INTEGER
from statclf.base.tibbles import as_table
from statclf.base.values import Cells, RValue, as_doubles, entries_of, is_frame, joined, matrix_cells, plain_booleans
from statclf.errors import StatclfError, warn
from statclf.inputs.foreign import as_pandas
from statclf.printing.data_tables import is_data_table
from statclf.printing.numbers import UNDEFINED
from statclf.rlang.kinds import LARGEST_COUNT
from statclf.rlang.operators import COMPARISONS, binary, unary
from statclf.rlang.records import r_function
from statclf.rlang.times import as_pandas_times, as_times, with_times
from statclf.rlang.values import Times
from statclf.rownumbers import RowNumbers

_QUICK = {**COMPARISONS, "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": math.pow}


def _stretched(cells: Cells, length: int) -> Cells:
    if len(cells) in (1, length):
        return cells
    if length % len(cells):
        warn(f"Vectors of {len(cells)} and {length} values are paired, so the shorter is repeated in part, as in R.")
    return Cells(cells.values[np.arange(length) % len(cells)])


def _is_integer(x: object, cells: Cells) -> bool:
    return cells.kind in ("integer", "logical") and type(x) is not int


def _as_integers(values: np.ndarray) -> np.ndarray:
    """R's integers have no Inf or NaN, and overflow to a missing value."""
    fits = np.abs(values) < LARGEST_COUNT
    if (np.isfinite(values) & ~fits).any():
        warn("A result is too large for R's integers, and so is missing, as in R. Convert a side with as_numeric.")
    return values.astype(np.int64) if fits.all() else np.where(fits, values, MISSING_INTEGER)


def _operate(x: object, symbol: str, y: object, like_r: bool) -> RValue:
    tables = [each for each in (x, y) if isinstance(each, Table)]
    x = as_pandas(x)
    y = as_pandas(y)
    sides = matrix_cells(x, f"The left side of {symbol}"), matrix_cells(y, f"The right side of {symbol}")
    if any(side.is_list for side in sides):
        sides = tuple(joined(list(map(as_doubles, side.values))) if side.is_list else side for side in sides)  # type: ignore[assignment]
    if (
        like_r
        and symbol not in ("==", "!=")
        and any(side.kind == "factor" and not (side.is_ordered and symbol in COMPARISONS) for side in sides)
    ):
        warn(f"{symbol} has no meaning for a factor, so the result is missing, as in R.")
        return Cells(plain_booleans(np.full(max(map(len, sides)), np.nan))).to_result()
    shapes = [side.dim for side in sides if side.dim is not None and len(side) != 1]
    length = max(map(len, sides)) if all(map(len, sides)) else 0
    if len(set(shapes)) > 1 or (shapes and length and np.prod(shapes[0]) != length):
        told = " and ".join(str(side.dim or len(side)) for side in sides)
        raise StatclfError(f"The two sides of {symbol} have the shapes {told}, which do not pair.")
    left, right = (as_times((_stretched(side, length) if length else side.take(np.arange(0))).values) for side in sides)
    try:
        with np.errstate(all="ignore"):
            has_times = isinstance(left, Times) or isinstance(right, Times)
            values = with_times(left, symbol, right, binary) if has_times else binary(left, symbol, right)
    except StatclfError as error:
        raise StatclfError(f"With the operator {symbol}: {error}") from None
    if isinstance(values, Times):
        values = values.values if values.is_duration else as_pandas_times(values)
    if values.dtype.kind == "f" and not has_times and np.isnan(values).any():
        values = np.where(np.isnan(values) & ~pd.isna(left) & ~pd.isna(right), UNDEFINED, values)
    if values.dtype.kind == "b":
        values = plain_booleans(values)
    elif like_r and symbol not in "/^" and _is_integer(x, sides[0]) and _is_integer(y, sides[1]):
        values = _as_integers(values)
    whole = [side for side in sides if len(side) == length]
    shaped = [side for side in whole if side.dim is not None]
    named = [side for side in shaped if any(names is not None for names in side.dimnames or ())]
    # R drops the names of a factor that it compares.
    with_names = [side for side in whole if side.names is not None and side.kind != "factor"]
    like = next(iter(named or shaped or with_names), Cells(values))
    table = next((each for each in tables if each.counts.size == length), None)
    if table is not None and values.dtype.kind in "fi":
        return table._with(np.reshape(values, table.shape, order="F"))
    frame = next((each for each in (x, y) if is_frame(each)), None)
    if frame is not None and values.dtype.kind != "b":
        result = pd.DataFrame(np.reshape(values, frame.shape, order="F"), frame.index, frame.columns)
        return as_table(result) if is_data_table(x) or is_data_table(y) else result
    return replace(like.holding(values), is_table=like.is_table and values.dtype.kind != "b").to_result()


def _operator(name: str, symbol: str) -> Callable[..., RValue]:
    quick = _QUICK.get(symbol)

    def function(x: Any, y: Any, *, like_r: bool = False) -> RValue:
        # Loops mostly have two numbers, for which Python's operator is R's unless it raises or one is missing.
        if quick and type(x) in NUMBER_TYPES and type(y) in NUMBER_TYPES and x == x and y == y and not like_r:
            try:
                if (result := quick(float(x), float(y))) == result:
                    return result
            except (ArithmeticError, ValueError):
                pass
        return _operate(x, symbol, y, like_r)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = (
        f"`x {symbol} y` by position, with R's recycling, names and missing values.\n\n"
        "With `like_r`, NumPy's integers stay integers and may overflow to a missing value, and an operator that has "
        f"no meaning for a factor gives missing values.\n\nR: the operator `{symbol}`."
    )
    return r_function(f"base::{symbol}")(function)


plus = _operator("plus", "+")
minus = _operator("minus", "-")
times = _operator("times", "*")
divide = _operator("divide", "/")
power = _operator("power", "^")
remainder = _operator("remainder", "%%")
quotient = _operator("quotient", "%/%")
equal = _operator("equal", "==")
unequal = _operator("unequal", "!=")
less = _operator("less", "<")
at_most = _operator("at_most", "<=")
greater = _operator("greater", ">")
at_least = _operator("at_least", ">=")
and_ = _operator("and_", "&")
or_ = _operator("or_", "|")


@r_function()
def negative(x: object) -> RValue:
    """Each value with the other sign. Booleans count as 0 and 1, and `RowNumbers` then exclude their rows.

    R: the operator `-` before one value.
    """
    return -x if isinstance(x, RowNumbers) else times(x, -1)


@r_function("base::!")
def not_(x: object) -> RValue:
    """The opposite of each value. A missing one stays missing.

    R: the operator `!`.
    """
    cells = matrix_cells(x)
    return replace(cells.holding(plain_booleans(unary("!", cells.values))), is_table=False).to_result()


@r_function("base::xor")
def xor(x: object, y: object) -> RValue:
    """Where one of the two is true, and the other false."""
    return unequal(not_(x), not_(y))


@r_function()
def holds(condition: object) -> bool:
    """One value as the condition of `if` or `while`. Python would take a missing one as true.

    R: the test of `if`.
    """
    if condition is True or condition is False:
        return condition
    values = matrix_cells(condition, "The condition").numbers("The condition")
    if len(values) != 1 or np.isnan(values[0]):
        fault = "is missing" if len(values) == 1 else f"has {len(values)} values"
        raise StatclfError(f"The condition {fault}, but must be one that is true or false.")
    return bool(values[0])


@r_function()
def values_of(x: object) -> list[object]:
    """What R's `for` visits: a list's entries, a frame's columns, or the single values of anything else.

    As in R, dates are visited as their numbers.

    R: the sequence of `for`.
    """
    is_dates = getattr(getattr(x, "dtype", None), "kind", "") == "M"
    return entries_of(as_numeric(x) if is_dates else x)
