"""Python's own arithmetic and comparisons, where they give what R's do, and the kinds of their results."""

import math
import operator
import re
from collections.abc import Hashable
from dataclasses import replace

from statclf.porting.needs import Need
from statclf.porting.syntax import Unportable
from statclf.porting.typed import (
    Apply,
    Imported,
    Literal,
    Operation,
    Value,
    invoke,
)
from statclf.rlang.kinds import (
    LARGEST_COUNT,
    UNKNOWN_UNIT,
    Kind,
    Labels,
    Mode,
    Symbol,
    constant_kind,
)
from statclf.rlang.results import in_shape_of

ARITHMETIC = {"+": "+", "-": "-", "*": "*", "/": "/", "^": "**", "%%": "%", "%/%": "//"}
_FOLDED = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": math.pow}
# From here R prints a round number as 1e+05, and an integer in full.
LEAST_FLOAT = 100_000
SERIES = ("column", "named vector")


def as_float(value: Value) -> Value:
    number = value.kind.value
    kind = constant_kind(float(number)) if isinstance(number, int) else replace(value.kind, storage="float")
    return Literal(kind.low, kind=kind) if isinstance(value, Literal) else invoke("float", value, kind=kind)


def in_floats(value: Value) -> Value:
    match value:
        case Apply(Imported("integers"), (_, _) as ends):
            return Apply(Imported("seq"), ends, kind=replace(value.kind, storage="float"))
    return value


def unit_of(a: Kind, symbol: str, b: Kind) -> str:
    """Of the result, if it is a difference of dates."""
    if symbol == "-" and "time" in (a.mode, b.mode):
        return "days" if b.mode == "time" else UNKNOWN_UNIT if b.mode == "any" and not b.unit else ""
    if symbol not in "+-*/" or "time" in (a.mode, b.mode) or symbol == "/" and b.unit:
        return ""
    return a.unit or b.unit


def in_one_unit(left: Value, symbol: str, right: Value) -> tuple[Value, Value]:
    """What is added to a date becomes whole days. Differences of dates are plain numbers, so units must not mix."""
    kinds = left.kind, right.kind
    units = {"days" if each.mode == "time" or each.unit == "auto" else each.unit for each in kinds} - {"", UNKNOWN_UNIT}
    if len(units) > 1:
        raise Unportable(f"it mixes {' and '.join(sorted(units))}; give difftime the units of the other side")
    if symbol in "+-" and left.kind.mode == "time":
        return left, _whole_days(right, "floor" if symbol == "+" else "ceiling")
    return (_whole_days(left, "floor"), right) if symbol == "+" and right.kind.mode == "time" else (left, right)


def _whole_days(days: Value, rounding: str) -> Value:
    """R rounds a difference of dates. It keeps any other fraction, but shows only the day that it falls in."""
    if days.kind.mode != "number" or days.kind.is_whole:
        return days
    return invoke("round_" if days.kind.unit else rounding, days, kind=days.kind)


def kind_of_arithmetic(a: Kind, symbol: str, b: Kind) -> Kind:
    if "time" not in (a.mode, b.mode):
        return kind_of_verb(a, b, "number")
    is_date = symbol == "+" or b.is_numeric
    return Kind("vector", "time" if is_date else "number" if b.mode == "time" else "any")


def kind_of_verb(left: Kind, right: Kind, mode: Mode) -> Kind:
    sides = left, right
    is_complete = mode == "logical" and left.is_complete and right.is_complete
    kind = Kind(mode=mode, is_complete=is_complete, is_tally=left.is_tally or right.is_tally)
    if mode == "number":
        kind = replace(kind, storage="float") if "time" not in (left.mode, right.mode) else Kind()
    if left.is_vector and right.is_vector:
        labels = Labels.NONE if left.has_no_names and right.has_no_names else Labels.ANY
        return replace(kind, shape="scalar" if left.shape == right.shape == "scalar" else "vector", labels=labels)
    return replace(kind, shape="matrix") if all(each.is_matrix or each.shape == "scalar" for each in sides) else kind


def _paired(left: Kind, right: Kind, mode: Mode, need: Need) -> Kind | None:
    """The kind of Python's result, if it pairs the values as R does: with no recycling, and not by label."""
    main, other = (right, left) if left.shape == "scalar" or right.shape in SERIES else (left, right)
    if other.shape == "array":
        pairs = main.shape in ("array", *SERIES) and main.size is not None and main.size == other.size
    elif other.shape in SERIES:
        pairs = main.shape in SERIES and main.rows is not None and main.rows == other.rows
        # pandas drops the name of a Series that comes from two, and its labels then pass for R's names.
        main = other if other.shape == "named vector" else replace(main, labels=Labels.ANY)
    else:
        # Python's operators drop the names of row numbers.
        may_be_rows = main.shape == "rows" or main.shape in ("vector", "any") and main.storage != "float"
        pairs = other.shape == "scalar" and not (may_be_rows and not main.has_no_names and Need.NAMES in need)
    if not pairs:
        return None
    kind = in_shape_of(main, mode, is_complete=left.is_complete and right.is_complete)
    shape = "array" if main.shape == "rows" else kind.shape
    return replace(kind, shape=shape, is_tally=left.is_tally or right.is_tally)


def plain_arithmetic(left: Value, symbol: str, right: Value, need: Need, *, is_repeated: bool) -> Value | None:
    are_integers = symbol not in "/^" and all(
        each.kind.storage == "int" and not each.kind.stands_for_double for each in (left, right)
    )
    if not are_integers:
        left = in_floats(left)
        right = in_floats(right)
    a = left.kind
    b = right.kind
    kind = _paired(a, b, "number", need)
    if kind is None or not _is_defined_alike(a, symbol, b):
        return None
    try:
        kind = _with_bounds(replace(kind, is_whole=a.is_whole and b.is_whole and symbol not in "/^"), a, symbol, b)
    except OverflowError:
        return None  # R's result is Inf.
    if symbol == "/" or "float" in (a.storage, b.storage):
        kind = replace(kind, storage="float")
    elif _stays_whole(kind, a, symbol, b, need, are_integers and not (is_repeated and symbol == "*")):
        is_double = a.stands_for_double or b.stands_for_double or symbol == "^"
        kind = replace(kind, storage=a.storage if a.storage == b.storage else "any", stands_for_double=is_double)
    elif "scalar" not in (a.shape, b.shape):
        return None
    else:
        # R computes in doubles. Python's integers would grow without limit, and NumPy's would overflow.
        kind = replace(kind, storage="float")
        if a.shape != "scalar" or (isinstance(right, Literal) and symbol != "^"):
            right = as_float(right)
        else:
            left = as_float(left)
    return Operation(ARITHMETIC[symbol], (left, right), kind=kind)


def _is_defined_alike(a: Kind, symbol: str, b: Kind) -> bool:
    """Whether Python's operator gives R's number for each pair of values, or raises an error."""
    # For a column of text or a factor it raises. But NumPy adds and multiplies two truths as "or" and "and".
    are_known = all(
        each.is_numeric or each.mode == "logical" or (each.shape, each.mode) == ("column", "any") for each in (a, b)
    )
    # A logical matrix with a missing value is held as objects.
    if any(each.mode == "logical" and not each.is_complete and each.is_matrix for each in (a, b)):
        return False
    if not are_known or not (a.is_numeric or b.is_numeric or (symbol in "-/" and a.mode == b.mode == "any")):
        return False
    is_by_count = isinstance(b.value, int) and b.low >= 1
    if symbol == "^":
        return is_by_count or (a.low > 0 and isinstance(a.value, int | float))  # Else a root may be complex.
    return is_by_count if symbol in ("%%", "%/%") else symbol != "/" or not b.is_tally


def _stays_whole(result: Kind, a: Kind, symbol: str, b: Kind, need: Need, are_integers: bool) -> bool:
    """Whether Python's integers give the value that R does, and print as it does."""
    if are_integers or Need.TYPE in need:
        return are_integers
    greatest = max(-result.low, result.high)
    if result.shape != "scalar":
        # R's result is an integer too where both vectors are. With a typed number, it is a double.
        return "scalar" not in (a.shape, b.shape) and (symbol == "-" or greatest < LARGEST_COUNT)
    if symbol == "^" and b.low < 0:
        return False
    if greatest < LEAST_FLOAT or isinstance(result.value, int | float):
        return greatest < LEAST_FLOAT
    if symbol == "*":
        are_counts = all(each.is_tally and not each.stands_for_double and each.high < math.inf for each in (a, b))
        return are_counts or a.high == b.high == LARGEST_COUNT  # Counts are integers in R too.
    # Steps of a constant size take far too long to reach the limit of a double's digits.
    has_step = any(isinstance(each.value, int) for each in (a, b))
    return symbol in ("%%", "%/%") or (symbol in "+-" and (has_step or greatest < math.inf))


def _with_bounds(kind: Kind, a: Kind, symbol: str, b: Kind) -> Kind:
    if symbol == "/" and not (b.low > 0 or b.high < 0):
        return replace(kind, is_complete=False)
    if isinstance(a.value, int | float) and isinstance(b.value, int | float) and symbol in _FOLDED:
        value = _FOLDED[symbol](float(a.value), float(b.value))
        return constant_kind(int(value) if value % 1 == 0 and abs(value) < LEAST_FLOAT else value)
    if symbol == "%%":
        return replace(kind, low=0, high=b.high)
    if symbol == "^":
        return replace(kind, low=0 if a.low >= 0 or isinstance(b.value, int) and b.value % 2 == 0 else -math.inf)
    compute = _FOLDED.get(symbol, operator.floordiv)
    ends = [compute(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
    if symbol in "+-":
        ends = [compute(a.low, b.low if symbol == "+" else b.high), compute(a.high, b.high if symbol == "+" else b.low)]
    if not any(map(math.isnan, ends)):
        kind = replace(kind, low=min(ends), high=max(ends))
    if symbol in "+-" and isinstance(b.value, int) and kind.shape == "scalar":
        step = b.value if symbol == "+" else -b.value
        return replace(kind, value=_moved(a.value, step), at_most=_moved(a.at_most, step))
    return kind


def _moved(number: Hashable, step: int) -> Symbol | None:
    return Symbol(number.unknown, number.offset + step) if isinstance(number, Symbol) else None


def is_word(kind: Kind) -> bool:
    """Whether it is text that R would not find equal to a number, a logical value or a date, as it does "1"."""
    return isinstance(kind.value, str) and not re.fullmatch(r"[-+.]?\d.*|TRUE|FALSE|-?Inf|NaN", kind.value)


def plain_logic(left: Value, symbol: str, right: Value, need: Need) -> Value | None:
    """Python's comparisons make a missing value false, so they serve where there is none, or where R does so too."""
    a = left.kind
    b = right.kind
    kind = _paired(a, b, "logical", need)
    modes = {a.mode, b.mode}
    # A frame or a table of truths would not be R's matrix of them.
    if kind is None or not (kind.is_vector or kind.shape == "plain matrix"):
        return None
    if symbol in ("&", "|"):
        is_sure = modes == {"logical"} and kind.is_complete and kind.shape != "vector"
        return Operation(symbol, (left, right), kind=kind) if is_sure else None
    if kind.shape == "vector":
        are_alike = modes == {"number"}
    elif symbol in ("==", "!="):
        has_word = is_word(a) or is_word(b)
        are_alike = modes <= {"number", "logical"} or modes == {"text"} or (has_word and kind.shape != "scalar")
    else:
        # A column of text would raise an error.
        are_alike = modes <= {"number", "logical"} or {(a.shape, a.mode), (b.shape, b.mode)} == {
            ("scalar", "number"),
            ("column", "any"),
        }
    is_sure = kind.is_complete or (Need.GAPS not in need and symbol != "!=")
    return Operation(symbol, (left, right), kind=replace(kind, is_complete=True)) if are_alike and is_sure else None
