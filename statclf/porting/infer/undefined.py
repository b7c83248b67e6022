"""Where arithmetic may well meet a case that only the verbs get right, such as a division by zero."""

import math

from statclf.porting.infer.scope import Scope
from statclf.porting.needs import Need
from statclf.porting.typed import (
    Apply,
    Imported,
    Operation,
    Value,
    Variable,
)
from statclf.rlang.kinds import (
    LARGEST_COUNT,
    Kind,
)

_MOST_DIGITS = 308  # of a double, before the point


def may_be_undefined(left: Value, symbol: str, right: Value, scope: Scope) -> bool:
    """Whether the script gives reason to expect one of these cases.

    They are NaN, which Python's operators leave like a missing value; a number divided by zero, or a power that
    overflows, for which they raise; and a difference of dates.
    """
    a = left.kind
    b = right.kind
    outline = scope.script.outline
    if outline.expects_nan and not _is_always_defined(a, symbol, b):
        return True
    match symbol:
        case "-":
            return outline.has_dates and a.mode == b.mode == "any"
        case "*":
            return _is_entropy_term(left, right) or _is_entropy_term(right, left)
        case "^" if isinstance(left, Variable) and left.name in outline.computed_in_loops and scope.script.open_loops:
            return a.shape == b.shape == "scalar" and not _is_bounded(a) and b.high > 1  # The loop may diverge.
        case "^":
            digits = math.log10(max(-a.low, a.high, 2)) * max(-b.low, b.high)
            return a.shape == b.shape == "scalar" and not isinstance(b.value, int | float) and digits > _MOST_DIGITS
        case "/" if a.shape == b.shape == "scalar":
            return _spans_zero(b) and (_is_bounded_closely(b) or _may_vanish(right, scope))
        case "/" if _is_difference(left):
            return _spans_zero(b)  # as in scaling a constant column
        case "/":
            return all(_spans_zero(each) and (_is_bounded_closely(each) or each.is_tally) for each in (a, b))
    return False


def follows_integers(left: Value, symbol: str, right: Value, need: Need) -> bool:
    """Whether the sides may be R's integers, and its rules for those may show: the type, or NA for what doesn't fit."""
    sides = left.kind, right.kind
    if symbol in "/^" or any(
        each.storage == "float" or each.stands_for_double or each.mode == "time" for each in sides
    ):
        return False
    are_certain = all(each.storage == "int" for each in sides)
    if symbol in ("%%", "%/%") and right.kind.value == 0 or Need.TYPE in need and not are_certain:
        return True
    if symbol != "*" or not all(each.storage == "int" or each.is_tally for each in sides):
        return False
    if max(-left.kind.low, left.kind.high) * max(-right.kind.low, right.kind.high) < LARGEST_COUNT:
        return False
    # Two counts seldom have too large a product, but three often do, as in Matthews' correlation.
    return (
        any(_is_product(each) for each in (left, right))
        or are_certain
        and "scalar" not in (left.kind.shape, right.kind.shape)
    )


def _is_product(value: Value) -> bool:
    match value:
        case Operation("*") | Apply(Imported("times")):
            return True
    return False


def _is_always_defined(a: Kind, symbol: str, b: Kind) -> bool:
    sides = [b] if symbol == "/" else [a, b]
    if any(isinstance(each.value, int | float) and each.value != 0 for each in sides):
        return True
    return _is_bounded(a) and _is_bounded(b) and not (symbol == "/" and _spans_zero(b))


def _spans_zero(kind: Kind) -> bool:
    return kind.low <= 0 <= kind.high


def _is_bounded_closely(kind: Kind) -> bool:
    """Whether its bounds come from values that the script or a data set shows."""
    return kind.high - kind.low < LARGEST_COUNT - 1


def _may_vanish(divisor: Value, scope: Scope) -> bool:
    """Whether it is a difference, comes from a function's argument, or counts rows that were chosen."""
    match divisor:
        case Variable(name):
            return name in scope.parameters
        case _ if _is_difference(divisor):
            return True
        case Operation(_, operands):
            return any(_may_vanish(each, scope) for each in operands)
        case Apply(Imported("nrow" | "length"), (counted,)):
            return counted.kind.is_filtered and not isinstance(counted.kind.size, int) or _may_vanish(counted, scope)
    return False


def _is_difference(value: Value) -> bool:
    match value:
        case Operation("-", (_, _)) | Apply(Imported("minus")):
            return True
    return False


def _is_entropy_term(factor: Value, other: Value) -> bool:
    """Whether the product is like `p * log(p)`, which is undefined at zero."""
    match factor:
        case Apply(Imported("log" | "log2" | "log10"), (argument, *_)):
            return _spans_zero(other.kind) and _spans_zero(argument.kind)
    return False


def _is_bounded(kind: Kind) -> bool:
    return kind.storage == "int" or math.isfinite(kind.high - kind.low)
