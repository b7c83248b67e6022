"""Constants, names and operators. Python's own operator is chosen where it gives what R's does, or raises."""

import inspect
import math
import operator
import re
from collections.abc import Hashable
from dataclasses import replace

from statclf.porting.infer.scope import Scope, infer_node, with_r_type
from statclf.porting.infer.script import data_set, is_data_set
from statclf.porting.needs import Need
from statclf.porting.packages import SearchPath, split_name
from statclf.porting.syntax import Known, Unportable, can_deparse, is_formula
from statclf.porting.typed import (
    Apply,
    Attribute,
    Imported,
    Listed,
    Literal,
    Operation,
    Value,
    Variable,
    invoke,
    literal,
)
from statclf.rlang import kinds
from statclf.rlang.deparser import deparse
from statclf.rlang.kinds import (
    FLAG,
    LARGEST_COUNT,
    NUMBER,
    UNKNOWN,
    UNKNOWN_UNIT,
    Kind,
    Labels,
    Mode,
    Symbol,
    constant_kind,
)
from statclf.rlang.operators import COMPARISONS
from statclf.rlang.records import RECORDS, RFunction
from statclf.rlang.results import Given, in_shape_of
from statclf.rlang.tree import NULL, Chain, Constant, Expression, Invocation, Name, Unary, Verbatim

_ARITHMETIC = {"+": "+", "-": "-", "*": "*", "/": "/", "^": "**", "%%": "%", "%/%": "//"}
_FOLDED = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": math.pow}
# From here R prints a round number as 1e+05, and an integer in full.
_LEAST_FLOAT = 100_000
_MOST_DIGITS = 308  # of a double, before the point
_SERIES = ("column", "named vector")
_NA = Imported("NA", kind=Kind("scalar", "missing", storage="float"))
_BUILT_IN: dict[str, Value] = {
    "T": literal(True),
    "F": literal(False),
    **dict.fromkeys(("NA_real_", "NA_integer_"), _NA),
    "pi": Imported("pi", kind=constant_kind(math.pi)),
    **{name: Imported(name, kind=replace(kinds.TEXTS, size=26)) for name in ("letters", "LETTERS")},
}


@infer_node.register
def _constant(node: Constant, scope: Scope) -> Value:
    value = node.value
    if value is None:
        return _missing("logical", scope.need(node))
    if value != value:
        return Imported("NaN", kind=NUMBER)
    if isinstance(value, str | bool):
        return literal(value)
    if math.isinf(value):
        return Imported("Inf", kind=replace(NUMBER, is_complete=True))
    is_integer = value % 1 == 0 and node.spelling.endswith("L")
    if is_integer or value % 1 == 0 and value < _LEAST_FLOAT:
        value = int(value)
    return Literal(value, node.spelling, kind=replace(constant_kind(value), stands_for_double=not is_integer))


def _missing(r_type: str, need: Need) -> Value:
    """One missing value is a float, unless its type may be seen."""
    return invoke(f"as_{r_type}", Listed((_NA,)), kind=Kind("vector", size=1)) if Need.TYPE in need else _NA


@infer_node.register
def _verbatim(node: Verbatim, scope: Scope) -> Value:
    if node != NULL:
        raise Unportable("an argument is left empty")
    return literal(None)


def function_of(record: RFunction) -> Value:
    """A package's function as a value."""
    if record.function is None:
        raise Unportable(record.gap or f"{record.name} is ported only where it is called")
    entries = {"value": record.returns} if isinstance(record.returns, Kind) else {}
    return Imported(record.function.__name__, kind=replace(kinds.FUNCTION, entries=entries))


def function_as_value(record: RFunction, first: Kind = UNKNOWN) -> Value:
    """A package's function that is passed on or stored, with the arguments that make it do as R does."""
    function = function_of(record)
    assert record.function is not None
    parameter = next(iter(inspect.signature(record.function).parameters), "")
    named = {name: literal(value) for name, value in record.defaults(Given({parameter: first})).items()}
    return invoke("partial", function, kind=function.kind, **named) if named else function


@infer_node.register
def _name(node: Name, scope: Scope) -> Value:
    package, name = split_name(node.name)
    record, edition = (node.record, node.edition) if isinstance(node, Known) else (None, None)
    if package and is_data_set(name):
        return data_set(name, edition)
    is_hidden = scope.owner(name) or any(name in each.frame.kind.entries for each in scope.masks + scope.attached())
    if name == "NA_character_":
        return _missing("character", scope.need(node))
    if name in _BUILT_IN and not is_hidden:
        may_be_column = name in ("T", "F") and name in scope.script.outline.quantities
        return (may_be_column and scope.lookup(name, otherwise=_BUILT_IN[name])) or _BUILT_IN[name]
    if not package and (found := scope.lookup(name, edition, is_table=Need.TABLE in scope.need(node))) is not None:
        if name in scope.script.outline.definitions:
            scope.script.found.escaped.add(name)
        # With prob = TRUE, R's knn gives the classes with an attribute, and statclf's gives a record of both.
        return Attribute(found, "class_", kind=kinds.FACTOR) if found.kind.r_class == "vote" else found
    if scope.jumps and name in scope.assigned:
        return scope.own(name)  # An earlier turn of the loop may have assigned it.
    if record is not None and (record.function or package):
        return function_as_value(record)
    raise Unportable(f"{node.name} is not defined before this line, and statclf has no data set of that name")


def formula_text(node: Expression) -> Value:
    if not can_deparse(node):
        raise Unportable("a formula cannot hold statements or functions")
    return Literal(deparse(node), kind=Kind(r_class="formula", value=node))


def as_int(value: Value) -> Value:
    """Python wants an integer where R cuts off any fraction."""
    if value.kind.storage == "int":
        return value
    return literal(int(value.value)) if isinstance(value, Literal) and value.value is not None else invoke("int", value)


def shifted(value: Value, step: int) -> Value:
    """The whole number that is so many more, as `i - 1` is for a subscript. Of `i + 1` that is just `i`."""
    match as_int(value):
        case Literal(int() as position):
            return literal(position + step)
        case Operation("+" | "-" as symbol, (left, Literal(int() as number))):
            step += number if symbol == "+" else -number  # type: ignore[has-type]
        case left:
            pass
    return Operation("+" if step > 0 else "-", (left, literal(abs(step)))) if step else left


def _as_float(value: Value) -> Value:
    number = value.kind.value
    kind = constant_kind(float(number)) if isinstance(number, int) else replace(value.kind, storage="float")
    return Literal(kind.low, kind=kind) if isinstance(value, Literal) else invoke("float", value, kind=kind)


def as_double(value: Value) -> Value:
    """A constant that is typed as 1 is a double in R, though the port writes an integer wherever that cannot show."""
    is_typed_whole = type(value.kind.value) is int and not (isinstance(value, Literal) and value.spelling.endswith("L"))
    return _as_float(value) if is_typed_whole else value


def condition(node: Expression, scope: Scope) -> Value:
    """One that is true or false. Python would take a missing value for true, where R stops."""
    value = scope.infer(node)
    return value if value.kind.is_one("logical") and scope.is_plain else invoke("holds", value)


@infer_node.register
def _unary(node: Unary, scope: Scope) -> Value:
    if is_formula(node):
        return _formula(node)
    if node.operator == "?":
        raise Unportable("help cannot be asked for inside an expression")
    operand = scope.infer(node.operand)
    kind = operand.kind
    if node.operator == "+":
        return operand
    if node.operator == "!":
        if scope.is_plain and kind.has_all("logical") and kind.shape in ("scalar", "array", *_SERIES):
            return Operation("not" if kind.shape == "scalar" else "~", (operand,), kind=replace(kind, value=None))
        return invoke("not_", operand, kind=_kind_of_verb(kind, kind, "logical"))
    match operand:
        case Literal(int() | float() as number, spelling) if kind.mode == "number" and "e" not in spelling:
            return Literal(-number, kind=replace(constant_kind(-number), stands_for_double=kind.stands_for_double))
    if not scope.is_plain or (kind.mode != "number" and kind.shape != "absent") or kind.shape == "any":
        return invoke("negative", operand, kind=_kind_of_verb(kind, kind, "number"))
    size = None if kind.shape == "rows" else kind.size  # Row numbers now stand for all the other rows.
    kind = replace(kind, low=-kind.high, high=-kind.low, value=None, at_most=None, size=size)
    return Operation("-", (operand,), kind=kind)


def _formula(node: Expression) -> Value:
    text = formula_text(node)
    return invoke("as_formula", text, kind=text.kind)


@infer_node.register
def _chain(node: Chain, scope: Scope) -> Value:
    if is_formula(node):
        return _formula(node)
    first = node.first
    ((symbol, last),) = node.rest
    if scope.variable(symbol) is not None:
        return scope.infer(Invocation(symbol, ((None, first), (None, last))))
    if symbol in ("&&", "||"):
        return _short_circuit(node, scope)
    record = RECORDS.get(f"base::{symbol}")
    if record is None:
        raise Unportable(SearchPath().function(symbol).gap)
    left = scope.infer(first)
    right = scope.infer(last)
    need = scope.need(node)
    plain = None
    if symbol == ":":
        return sequence((left, right), need, scope)
    if symbol in _ARITHMETIC:
        if not _may_be_undefined(left, symbol, right, scope):
            plain = _arithmetic(left, symbol, right, need, is_repeated=scope.script.open_loops > 0)
        kind = _kind_of_arithmetic(left.kind, symbol, right.kind, need)
        if plain is None and (Need.TYPE in need or symbol in ("%%", "%/%") and right.kind.value == 0):
            left = with_r_type(left)
            right = with_r_type(right)
    elif symbol in (*COMPARISONS, "&", "|"):
        plain = _logical(left, symbol, right, need)
        kind = _kind_of_verb(left.kind, right.kind, "logical")
    else:
        kind = record.kind(Given(x=left.kind, y=right.kind))
    result = plain if plain and scope.is_plain else Apply(function_of(record), (left, right), kind=kind)
    unit = _unit_of(left.kind, symbol, right.kind)
    return result.of_kind(replace(result.kind, unit=unit)) if unit else result


def _short_circuit(node: Chain, scope: Scope) -> Value:
    """Where a side may be missing, the result may be too. That is an error only as the condition of `if`."""
    ((symbol, last),) = node.rest
    if Constant(None) in (node.first, last):
        return scope.infer(Chain(node.first, ((symbol[0], last),)))
    both = condition(node.first, scope), condition(last, scope)
    return Operation("and" if symbol == "&&" else "or", both, kind=FLAG)


def sequence(ends: tuple[Value, ...], need: Need, scope: Scope) -> Value:
    """`a:b`. It is R's integers, except as subscripts and in pictures, where that cannot show."""
    given = Given(zip(("from_", "to"), (each.kind for each in ends), strict=False))
    whole = Apply(Imported("integers"), ends, kind=RECORDS["base:::"].kind(given))
    return _in_floats(whole) if Need.TYPE not in need and (Need.POSITION in need or scope.effects.draws) else whole


def _in_floats(value: Value) -> Value:
    match value:
        case Apply(Imported("integers"), (_, _) as ends):
            return Apply(Imported("seq"), ends, kind=replace(value.kind, storage="float"))
    return value


def _may_be_undefined(left: Value, symbol: str, right: Value, scope: Scope) -> bool:
    """Whether the script gives reason to expect what only the verb gets right.

    That is NaN, which Python's operators leave like a missing value; a number divided by zero, or a power that
    overflows, for which they raise; and a difference of dates.
    """
    a = left.kind
    b = right.kind
    outline = scope.script.outline
    if outline.expects_nan and not (_is_bounded(a) and _is_bounded(b) and (symbol != "/" or not _spans_zero(b))):
        is_by_constant = any(
            isinstance(each.value, int | float) and each.value for each in (b, UNKNOWN if symbol == "/" else a)
        )
        if not is_by_constant:
            return True
    match symbol:
        case "-":
            return outline.has_dates and a.mode == b.mode == "any"
        case "*":
            return _is_log_of(left, right) or _is_log_of(right, left)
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


def _is_log_of(value: Value, other: Value) -> bool:
    """As in an entropy, `p * log(p)`, which is undefined at zero."""
    is_log = isinstance(value, Apply) and getattr(value.function, "name", "") in ("log", "log2", "log10")
    return is_log and _spans_zero(other.kind) and not isinstance(value.positional[0], Literal)  # type: ignore[attr-defined]


def _unit_of(a: Kind, symbol: str, b: Kind) -> str:
    """Of the result, if it is a difference of dates."""
    if symbol == "-" and "time" in (a.mode, b.mode):
        return "days" if b.mode == "time" else UNKNOWN_UNIT if b.mode == "any" and not b.unit else ""
    if symbol not in "+-*/" or "time" in (a.mode, b.mode) or symbol == "/" and b.unit:
        return ""
    return a.unit or b.unit


def _kind_of_arithmetic(a: Kind, symbol: str, b: Kind, need: Need) -> Kind:
    if "time" in (a.mode, b.mode):
        is_date = symbol == "+" or b.is_numeric
        return Kind("vector", "time" if is_date else "number" if b.mode == "time" else "any")
    kind = _kind_of_verb(a, b, "number")
    is_double = symbol in "/^" or any(each.storage == "float" or each.stands_for_double for each in (a, b))
    return kind if is_double or kind.shape == "scalar" and Need.TYPE not in need else replace(kind, storage="any")


def _is_bounded(kind: Kind) -> bool:
    return kind.storage == "int" or math.isfinite(kind.high - kind.low)


def _kind_of_verb(left: Kind, right: Kind, mode: Mode) -> Kind:
    sides = left, right
    is_complete = mode == "logical" and left.is_complete and right.is_complete
    kind = Kind(mode=mode, is_complete=is_complete, is_tally=left.is_tally or right.is_tally)
    if mode == "number":
        kind = Kind() if "time" in (left.mode, right.mode) else replace(kind, storage="float")
    if left.is_vector and right.is_vector:
        labels = Labels.NONE if left.has_no_names and right.has_no_names else Labels.ANY
        return replace(kind, shape="scalar" if left.shape == right.shape == "scalar" else "vector", labels=labels)
    return replace(kind, shape="matrix") if all(each.is_matrix or each.shape == "scalar" for each in sides) else kind


def _paired(left: Kind, right: Kind, mode: Mode, need: Need) -> Kind | None:
    """The kind of Python's result, if it pairs the values as R does: with no recycling, and not by label."""
    main, other = (right, left) if left.shape == "scalar" or right.shape in _SERIES else (left, right)
    if other.shape == "array":
        pairs = main.shape in ("array", *_SERIES) and main.size is not None and main.size == other.size
    elif other.shape in _SERIES:
        pairs = main.shape in _SERIES and main.rows is not None and main.rows == other.rows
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


def _arithmetic(left: Value, symbol: str, right: Value, need: Need, *, is_repeated: bool) -> Value | None:
    are_integers = symbol not in "/^" and all(
        each.kind.storage == "int" and not each.kind.stands_for_double for each in (left, right)
    )
    if not are_integers:
        left = _in_floats(left)
        right = _in_floats(right)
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
    elif (
        are_integers
        and (Need.TYPE in need or not is_repeated)
        or _may_stay_whole(kind, a, symbol, b)
        and (are_integers or Need.TYPE not in need)
    ):
        kind = replace(kind, storage=a.storage if a.storage == b.storage else "any", stands_for_double=not are_integers)
    elif "scalar" not in (a.shape, b.shape):
        return None
    else:
        # R computes in doubles. Python's integers would grow without limit, and NumPy's would overflow.
        kind = replace(kind, storage="float")
        if a.shape != "scalar" or (isinstance(right, Literal) and symbol != "^"):
            right = _as_float(right)
        else:
            left = _as_float(left)
    return Operation(_ARITHMETIC[symbol], (left, right), kind=kind)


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


def _may_stay_whole(result: Kind, a: Kind, symbol: str, b: Kind) -> bool:
    """Whether integers give the value that R does, and print as it does."""
    greatest = max(-result.low, result.high)
    if result.shape != "scalar":
        # R's result is an integer too where both vectors are. With a typed number, it is a double.
        return "scalar" not in (a.shape, b.shape) and (symbol == "-" or greatest < LARGEST_COUNT)
    if symbol == "^" and b.low < 0:
        return False
    if greatest < _LEAST_FLOAT or isinstance(result.value, int | float):
        return greatest < _LEAST_FLOAT
    if symbol == "*":
        return a.high == b.high == LARGEST_COUNT  # Counts are integers in R too.
    # Steps of a constant size take far too long to reach the limit of a double's digits.
    has_step = any(isinstance(each.value, int) for each in (a, b))
    return symbol in ("%%", "%/%") or (symbol in "+-" and (has_step or greatest < math.inf))


def _with_bounds(kind: Kind, a: Kind, symbol: str, b: Kind) -> Kind:
    if symbol == "/" and not (b.low > 0 or b.high < 0):
        return replace(kind, is_complete=False)
    if isinstance(a.value, int | float) and isinstance(b.value, int | float) and symbol in _FOLDED:
        value = _FOLDED[symbol](float(a.value), float(b.value))
        return constant_kind(int(value) if value % 1 == 0 and abs(value) < _LEAST_FLOAT else value)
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


def _logical(left: Value, symbol: str, right: Value, need: Need) -> Value | None:
    """Python's comparisons make a missing value false, so they serve where there is none, or where R does so too."""
    a, b = left.kind, right.kind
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
