"""R's operators on vectors: float64 arithmetic, and logic that knows NA."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, quoted
from statclf.inputs.factors import as_factor, labels_of, recoded
from statclf.inputs.vectors import Vector, kind_of
from statclf.rlang.values import Matrix, Value, is_wordy, logicals, numbers, plain, recycled, scalar

_MAX_SEQUENCE = 10_000_000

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
    return ~logicals(operand) if symbol == "!" else elementwise(np.negative if symbol == "-" else np.positive, operand)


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
        return pd.array(np.isin(a, b) | (np.isnan(a) & np.isnan(b).any()), dtype="boolean")
    if symbol == ":":
        return _sequence(scalar(numbers(left)), scalar(numbers(right)))
    raise StatclfError(f"'{symbol}' does not work row by row. Use '&' or '|'.")


def _sequence(start: float, stop: float) -> np.ndarray:
    if not abs(stop - start) < _MAX_SEQUENCE:
        raise StatclfError(f"a sequence is limited to {_MAX_SEQUENCE:,} values.")
    return start + np.copysign(np.arange(int(abs(stop - start) + 1e-10) + 1), stop - start)


def _comparable(left: Vector, right: Vector, ordering: bool) -> tuple[np.ndarray, np.ndarray]:
    """Numbers that compare as the two vectors do: text by collation, an ordered factor by its levels."""
    if not (is_wordy(left) or is_wordy(right)):
        return numbers(left), numbers(right)
    if not ordering and (both := _as_whole_numbers(left, right) or _as_whole_numbers(right, left)):
        return both
    factors = [as_factor(vector, "its argument") for vector in (left, right)]
    for vector, factor, other in zip((left, right), factors, (right, left), strict=True):
        if is_wordy(vector) and not is_wordy(other):
            _refuse_values_as_text(labels_of(factor.categories), other, ordering and kind_of(vector) == "character")
    ranked = [vector for vector in (left, right) if kind_of(vector) == "factor"] if ordering else []
    if not all(factor.ordered for factor in ranked):
        raise StatclfError("the levels of a factor that is not ordered cannot be compared by size.")
    if ranked:
        labels = labels_of(ranked[0].categories)
    else:
        every = [label for factor in factors for label in labels_of(factor.categories)]
        labels = labels_of(as_factor(every, "its argument").categories)
    (a, unknown), (b, more) = (recoded(factor, labels) for factor in factors)
    if unknown or more:
        raise StatclfError(f"{quoted((unknown + more)[:1])} is not a level of the ordered factor.")
    return np.where(a < 0, np.nan, a), np.where(b < 0, np.nan, b)


def _as_whole_numbers(factor: Vector, other: Vector) -> tuple[np.ndarray, np.ndarray] | None:
    """A level that is written 1e+05 equals that number."""
    if not isinstance(factor, pd.Categorical) or kind_of(other) != "numeric" or factor.categories.dtype.kind != "f":
        return None
    return None if (factor.categories % 1).any() else (np.asarray(factor, dtype=float), numbers(other))


def _refuse_values_as_text(labels: list[str], other: Vector, by_size: bool) -> None:
    """R compares text with a number or a logical as text, so that "10" < 9, "1.50" != 1.5 and "True" != TRUE."""
    spelt = set(labels_of(as_factor(other, "its argument").categories))
    if kind_of(other) == "logical":
        misread = [label for label in labels if label.upper() in ("TRUE", "FALSE") and not label.isupper()]
        cure = 'Give the column the dtype "boolean"'
    else:
        values = pd.to_numeric(pd.Series(labels, dtype=object), errors="coerce").astype(float)
        doubtful = values.notna() if by_size else values.isin(numbers(other)) & values.notna()
        misread = [label for label, doubt in zip(labels, doubtful, strict=True) if doubt]
        misread = misread if by_size else [label for label in misread if label not in spelt]
        cure = "Convert the column with as.numeric(as.character(x))"
    if misread:
        raise StatclfError(
            f"it compares a {kind_of(other)} value with text such as {quoted(misread[:1])}. "
            f"{cure}, or compare with text in quotes."
        )
