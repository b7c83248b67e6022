"""Constants, names and operators. Python's own operator is chosen where it gives what R's does, or raises."""

import inspect
import math
from collections.abc import Callable
from dataclasses import replace

from statclf.porting.infer.arithmetic import (
    ARITHMETIC,
    LEAST_FLOAT,
    SERIES,
    as_float,
    in_floats,
    in_one_unit,
    kind_of_arithmetic,
    kind_of_verb,
    plain_arithmetic,
    plain_logic,
    unit_of,
)
from statclf.porting.infer.listed_fits import may_get_listed_fit
from statclf.porting.infer.scope import Scope, infer_node, with_r_type
from statclf.porting.infer.script import data_set, is_data_set
from statclf.porting.infer.undefined import follows_integers, may_be_undefined
from statclf.porting.needs import Need
from statclf.porting.packages import LACKING, SearchPath, split_name
from statclf.porting.syntax import Known, Unportable, can_deparse, is_formula
from statclf.porting.typed import (
    Apply,
    Attribute,
    Imported,
    Listed,
    Literal,
    Operation,
    Value,
    invoke,
    literal,
)
from statclf.rlang import kinds
from statclf.rlang.deparser import deparse
from statclf.rlang.kinds import (
    FLAG,
    NUMBER,
    UNKNOWN,
    Kind,
    constant_kind,
)
from statclf.rlang.operators import COMPARISONS
from statclf.rlang.records import RECORDS, RFunction, Trait
from statclf.rlang.results import Given
from statclf.rlang.tree import NULL, Chain, Constant, Expression, Invocation, Name, Unary, Verbatim

# Rules for a package's own meaning of an operator. Each takes the left value, the symbol and the right operand.
OVERLOADS: list[Callable[[Value, str, Expression, Scope], Value | None]] = []
_SAME_OPERATORS = {"%+replace%": "+"}  # ggplot2's adds a theme, without merging the settings of an element.
_LIKE_R = (("like_r", literal(True)),)
_NA = Imported("NA", kind=Kind("scalar", "missing", storage="float"))
_BUILT_IN: dict[str, Value] = {
    "T": literal(True),
    "F": literal(False),
    **dict.fromkeys(("NA_real_", "NA_integer_"), _NA.of_kind(NUMBER)),
    "pi": Imported("pi", kind=constant_kind(math.pi)),
    **{name: Imported(name, kind=replace(kinds.TEXTS, size=26)) for name in ("letters", "LETTERS")},
    **{f"month.{form}": Imported(f"month_{form}", kind=replace(kinds.TEXTS, size=12)) for form in ("name", "abb")},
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
    if is_integer or value % 1 == 0 and value < LEAST_FLOAT:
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
    return Imported(record.function.__name__, record.module, kind=replace(kinds.FUNCTION, entries=entries))


def function_as_value(record: RFunction, scope: Scope, first: Kind = UNKNOWN) -> Value:
    """A package's function that is passed on or stored, with the arguments that make it do as R does."""
    function = function_of(record)
    assert record.function is not None
    parameters = inspect.signature(record.function).parameters
    parameter = next(iter(parameters), "")
    named = {name: literal(value) for name, value in record.defaults(Given({parameter: first})).items()}
    if record.has(Trait.STARTS_PICTURE | Trait.ADDS_TO_PICTURE) and "like_r" in parameters:
        named["like_r"] = literal(True)  # Its value is used, and so must be R's.
    if may_get_listed_fit(record, first, scope):
        named["like_r"] = literal(True)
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
        return function_as_value(record, scope)
    lack = record.gap if record and record.gap.startswith(LACKING) else "statclf has no data set of that name"
    raise Unportable(f"{node.name} is not defined before this line, and {lack}")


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


def as_double(value: Value) -> Value:
    """A constant that is typed as 1 is a double in R, though the port writes an integer wherever that cannot show."""
    is_typed_whole = type(value.kind.value) is int and not (isinstance(value, Literal) and value.spelling.endswith("L"))
    return as_float(value) if is_typed_whole else value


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
        if scope.is_plain and kind.has_all("logical") and kind.shape in ("scalar", "array", *SERIES):
            return Operation("not" if kind.shape == "scalar" else "~", (operand,), kind=replace(kind, value=None))
        return invoke("not_", operand, kind=kind_of_verb(kind, kind, "logical"))
    match operand:
        case Literal(int() | float() as number, spelling) if kind.mode == "number" and "e" not in spelling:
            return Literal(-number, kind=replace(constant_kind(-number), stands_for_double=kind.stands_for_double))
    if not scope.is_plain or (kind.mode != "number" and kind.shape != "absent") or kind.shape == "any":
        return invoke("negative", operand, kind=kind_of_verb(kind, kind, "number"))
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
    symbol = _SAME_OPERATORS.get(symbol, symbol)
    if symbol in ("&&", "||"):
        return _short_circuit(node, scope)
    record = RECORDS.get(f"base::{symbol}")
    if record is None:
        raise Unportable(SearchPath().function(symbol).gap)
    left = scope.infer(first)
    if overloaded := next(filter(None, (rule(left, symbol, last, scope) for rule in OVERLOADS)), None):
        return overloaded
    right = scope.infer(last)
    need = scope.need(node)
    plain = None
    if symbol == ":":
        return sequence((left, right), need, scope)
    left, right = in_one_unit(left, symbol, right)
    if symbol in ARITHMETIC:
        is_integral = follows_integers(left, symbol, right, need)
        if not (is_integral or may_be_undefined(left, symbol, right, scope)):
            plain = plain_arithmetic(left, symbol, right, need, is_repeated=scope.script.open_loops > 0)
        kind = kind_of_arithmetic(left.kind, symbol, right.kind)
        if is_integral:
            kind = replace(kind, storage="any")
            return Apply(function_of(record), (with_r_type(left), with_r_type(right)), _LIKE_R, kind=kind)
    elif symbol in (*COMPARISONS, "&", "|"):
        plain = plain_logic(left, symbol, right, need)
        kind = kind_of_verb(left.kind, right.kind, "logical")
    else:
        kind = record.kind(Given(x=left.kind, y=right.kind))
        if symbol == "%in%":
            left, right = (invoke("unclassed", each) if each.kind.shape == "frame" else each for each in (left, right))
    if "factor" in (left.kind.mode, right.kind.mode) and symbol in (*ARITHMETIC, "<", ">", "<=", ">="):
        return Apply(function_of(record), (left, right), _LIKE_R, kind=Kind("vector", "logical"))
    result = plain if plain and scope.is_plain else Apply(function_of(record), (left, right), kind=kind)
    unit = unit_of(left.kind, symbol, right.kind)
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
    return in_floats(whole) if Need.TYPE not in need and (Need.POSITION in need or scope.effects.draws) else whole
