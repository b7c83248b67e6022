"""R's operators on the values of a formula's expressions.

Arithmetic is in float64, where NaN is the missing value. Logic has three values, so that `NA & FALSE` is FALSE. A
comparison first turns both sides into numbers that are in the same order as the values themselves.
"""

import operator
from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnsupportedError, quoted
from statclf.inputs.factors import as_factor, labels_of, recoded
from statclf.inputs.vectors import Vector, kind_of
from statclf.limits import MAX_CELLS
from statclf.rlang.values import Matrix, Value, is_text_or_factor, logicals, numbers, plain, recycled, scalar

_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "%%": operator.mod,
    "%/%": operator.floordiv,
}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_LOGIC = {"&": operator.and_, "|": operator.or_}


def elementwise(function: Callable[..., np.ndarray], *operands: Value) -> Value:
    """Apply a NumPy function to numbers. A matrix among them keeps its shape and names."""
    matrices = [operand for operand in operands if isinstance(operand, Matrix) and len(operand.names) > 1]
    if not matrices:
        return function(*recycled(*map(numbers, operands)))
    arrays = [operand.values if isinstance(operand, Matrix) else numbers(operand)[:, None] for operand in operands]
    return Matrix(function(*recycled(*arrays)), matrices[0].names)


def unary(symbol: str, operand: Value) -> Value:
    if symbol == "~":
        raise StatclfError("'~' has no meaning here. R negates with '!'.")
    if symbol == "!":
        return ~logicals(operand)
    return elementwise(np.negative if symbol == "-" else np.positive, operand)


def binary(left: Value, symbol: str, right: Value) -> Value:
    if symbol in _ARITHMETIC:
        return elementwise(_ARITHMETIC[symbol], left, right)
    if symbol in _LOGIC:
        return _LOGIC[symbol](*recycled(logicals(left), logicals(right)))
    if symbol in COMPARISONS:
        a, b = recycled(*_comparable(plain(left), plain(right), ordering=symbol not in ("==", "!=")))
        return pd.arrays.BooleanArray(COMPARISONS[symbol](a, b), np.isnan(a) | np.isnan(b))
    if symbol == "%in%":
        a, b = _comparable(plain(left), plain(right), ordering=False)
        # As in R, a missing value is in a table that has one.
        return pd.array(np.isin(a, b) | (np.isnan(a) & np.isnan(b).any()), dtype="boolean")
    if symbol == ":":
        return _sequence(scalar(numbers(left)), scalar(numbers(right)))
    raise StatclfError(f"'{symbol}' does not work row by row. Use '&' or '|'.")


def _sequence(start: float, stop: float) -> np.ndarray:
    """R's `start:stop`, which counts down if it must."""
    if not abs(stop - start) < MAX_CELLS:
        raise UnsupportedError(f"a sequence is limited to {MAX_CELLS:,} values.")
    count = int(abs(stop - start) + 1e-10) + 1  # R allows this much for rounding.
    return start + np.copysign(np.arange(count), stop - start)


def _comparable(left: Vector, right: Vector, ordering: bool) -> tuple[np.ndarray, np.ndarray]:
    """Numbers that compare as the two vectors do. `ordering` is true for `<` and its like, and false for `==`."""
    if not (is_text_or_factor(left) or is_text_or_factor(right)):
        return numbers(left), numbers(right)
    if not ordering:
        for factor, other in ((left, right), (right, left)):
            # These are compared as numbers, since as text the level 1e+05 would not equal 100000.
            if _has_whole_floats_as_levels(factor) and kind_of(other) == "numeric":
                return np.asarray(factor, dtype=float), numbers(other)
    return _places_among_labels(left, right, ordering)


def _has_whole_floats_as_levels(vector: Vector) -> bool:
    if not isinstance(vector, pd.Categorical) or vector.categories.dtype.kind != "f":
        return False
    return not (vector.categories % 1).any()


def _places_among_labels(left: Vector, right: Vector, ordering: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each value's place in one list of labels: the levels of an ordered factor, or else all the texts, sorted."""
    left_factor = as_factor(left, "its argument")
    right_factor = as_factor(right, "its argument")
    for vector, factor, other in ((left, left_factor, right), (right, right_factor, left)):
        if is_text_or_factor(vector) and not is_text_or_factor(other):
            _refuse_values_as_text(labels_of(factor.categories), other, ordering and kind_of(vector) == "character")

    by_level = [vector for vector in (left, right) if ordering and kind_of(vector) == "factor"]
    if not all(factor.ordered for factor in by_level):
        raise StatclfError("the levels of a factor that is not ordered cannot be compared by size.")
    if by_level:
        labels = labels_of(by_level[0].categories)
    else:
        every_label = labels_of(left_factor.categories) + labels_of(right_factor.categories)
        labels = labels_of(as_factor(every_label, "its argument").categories)
    left_places, left_unknown = recoded(left_factor, labels)
    right_places, right_unknown = recoded(right_factor, labels)
    unknown = left_unknown + right_unknown
    if unknown:
        raise StatclfError(f"{quoted(unknown[:1])} is not a level of the ordered factor.")
    return np.where(left_places < 0, np.nan, left_places), np.where(right_places < 0, np.nan, right_places)


def _refuse_values_as_text(labels: list[str], other: Vector, by_size: bool) -> None:
    """Refuse to compare text with numbers or logicals where R's result would surprise.

    R compares them as text, so that "10" < 9, "1.50" != 1.5 and "True" != TRUE.
    """
    if kind_of(other) == "logical":
        misread = [label for label in labels if label.upper() in ("TRUE", "FALSE") and not label.isupper()]
        cure = 'Give the column the dtype "boolean"'
    else:
        values = pd.to_numeric(pd.Series(labels, dtype=object), errors="coerce").astype(float)
        if by_size:
            misread = list(compress(labels, values.notna()))
        else:
            equal_as_numbers = compress(labels, values.isin(numbers(other)) & values.notna())
            spellings = set(labels_of(as_factor(other, "its argument").categories))
            misread = [label for label in equal_as_numbers if label not in spellings]
        cure = "Convert the column with as.numeric(as.character(x))"
    if misread:
        raise StatclfError(
            f"it compares a {kind_of(other)} value with text such as {quoted(misread[:1])}. "
            f"{cure}, or compare with text in quotes."
        )
