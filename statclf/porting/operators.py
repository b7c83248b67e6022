"""Constants, names and operators. Python's own operator is written where it surely gives what R's does."""

import math
import operator
from dataclasses import replace

from statclf.porting import code
from statclf.porting.code import Code
from statclf.porting.kinds import FLAG, FUNCTION, NUMBER, NUMBERS, UNKNOWN, Kind, Mode, Shape, constant_kind
from statclf.porting.library import python_name
from statclf.porting.scope import Scope, translate
from statclf.porting.script import Ported
from statclf.porting.syntax import Unportable, can_deparse, is_formula
from statclf.rlang.deparser import deparse
from statclf.rlang.tree import NULL, Chain, Constant, Expression, Invocation, Name, Unary, Verbatim

ARITHMETIC = {
    "+": ("+", "plus"),
    "-": ("-", "minus"),
    "*": ("*", "times"),
    "/": ("/", "divide"),
    "^": ("**", "power"),
    "%%": ("%", "remainder"),
    "%/%": ("//", "quotient"),
}
COMPARISONS = {"==": "equal", "!=": "unequal", "<": "less", "<=": "at_most", ">": "greater", ">=": "at_least"}
VERBS = {
    **{symbol: verb for symbol, (_, verb) in ARITHMETIC.items()},
    **COMPARISONS,
    **{"&": "and_", "|": "or_", "%in%": "is_in", "%*%": "matrix_product", "%o%": "outer", ":": "seq"},
    **{"[": "index1", "[[": "element1", "!": "not_"},
}
_FOLDED = {"+": operator.add, "-": operator.sub, "*": operator.mul}
# From here R prints a round number as 1e+05, and an integer in full.
_LEAST_FLOAT = 100_000
# Each operator may become a call around the last, and Python reads no more than 200 brackets deep.
_MOST_OPERATORS = 100


@translate.register
def _constant(node: Constant, scope: Scope, loose: bool) -> Ported:
    value = node.value
    if value is None or value != value:
        return Ported(scope.script.library("NA" if value is None else "NaN"), NUMBER)
    if isinstance(value, str | bool):
        return Ported(code.literal(value), constant_kind(value))
    if math.isinf(value):
        return Ported(scope.script.library("Inf"), NUMBER)
    if node.spelling.endswith("L") and value % 1 == 0 or value % 1 == 0 and value < _LEAST_FLOAT:
        value = int(value)
    is_spelt_alike = isinstance(value, float) and node.spelling[:1].isdigit() and "e" in node.spelling.lower()
    text = (
        Code(node.spelling)
        if is_spelt_alike and node.spelling[-1].isdigit() and "x" not in node.spelling.lower()
        else code.literal(value)
    )
    return Ported(text, constant_kind(value))


@translate.register
def _verbatim(node: Verbatim, scope: Scope, loose: bool) -> Ported:
    if node != NULL:
        raise Unportable("an argument is left empty")
    return Ported(Code("None"))


def _built_in(name: str, scope: Scope) -> Ported | None:
    if name in ("T", "F"):
        return scope.port(Constant(name == "T"))
    if name in ("NA_real_", "NA_integer_", "NA_character_"):
        return scope.port(Constant(None))
    if name == "pi":
        return Ported(scope.script.library("pi"), replace(NUMBER, is_complete=True, is_positive=True))
    return Ported(scope.script.library(name), Kind("array", "text")) if name in ("letters", "LETTERS") else None


@translate.register
def _name(node: Name, scope: Scope, loose: bool) -> Ported:
    package, _, name = node.name.replace(":::", "::").rpartition("::")
    if package and scope.script.has_data_set(name):
        return scope.script.data_set(name, scope.script.edition(name, package))
    built_in = _built_in(name, scope)
    # A column named T or pi is too rare to ask a frame of unknown columns for it.
    is_hidden = scope.owner(name) or any(
        name in (each.frame.kind.columns or ()) for each in scope.masks + scope.attached()
    )
    found = None if package else built_in if built_in and not is_hidden else scope.lookup(name, loose=loose)
    if found is not None:
        if name in scope.script.outline.definitions:
            scope.script.escaped.add(name)
        # With prob = TRUE, R's knn gives the classes with an attribute, and statclf's gives a record of both.
        return Ported(code.attribute(found.code, "class_"), Kind("vector")) if found.kind.r_class == "vote" else found
    if scope.loop_depth and name in scope.assigned:
        return Ported(scope.identifier(name))  # An earlier turn of the loop may have assigned it.
    if (function := VERBS.get(name) or python_name(node.name)) is not None:
        return Ported(scope.script.library(function), FUNCTION)
    raise Unportable(f"{node.name} is not defined before this line, and statclf has no data set of that name")


def formula_text(node: Expression) -> Ported:
    if not can_deparse(node):
        raise Unportable("a formula cannot hold statements or functions")
    return Ported(code.string(deparse(node)), Kind(formula=node))


@translate.register
def _unary(node: Unary, scope: Scope, loose: bool) -> Ported:
    if is_formula(node):
        return _formula(node, scope)
    if node.operator == "?":
        raise Unportable("help cannot be asked for inside an expression")
    operand = scope.port(node.operand, loose=loose)
    kind = operand.kind
    if node.operator == "+":
        return operand
    if node.operator == "!":
        if kind.is_plain_vector and kind.mode == "logical" and kind.is_complete:
            return Ported(
                code.prefix("not" if kind.shape == "scalar" else "~", operand.code), replace(kind, value=None)
            )
        return Ported(scope.call("not_", operand.code), _kind_of_verb(kind, kind, "logical"))
    if kind.mode != "number" or kind.shape == "table":
        return Ported(scope.call("negative", operand.code), _kind_of_verb(kind, kind, "number"))
    if kind.shape == "rows":
        kind = kind.untied()  # They now stand for all the other rows.
    negated = (
        constant_kind(-kind.value)
        if isinstance(kind.value, int | float)
        else replace(kind, value=None, is_positive=False)
    )
    return Ported(code.prefix("-", operand.code), negated)


def _formula(node: Expression, scope: Scope) -> Ported:
    text = formula_text(node)
    return text._replace(code=scope.call("as_formula", text.code))


@translate.register
def _chain(node: Chain, scope: Scope, loose: bool) -> Ported:
    if is_formula(node):
        return _formula(node, scope)
    if len(node.rest) > _MOST_OPERATORS:
        raise Unportable(f"it has more than {_MOST_OPERATORS} operators in a row")
    symbol, last = node.rest[-1]
    first = Chain(node.first, node.rest[:-1]) if len(node.rest) > 1 else node.first
    if symbol in ("&&", "||") and Constant(None) not in (first, last):
        both = condition(first, scope), condition(last, scope)
        return Ported(code.infix(both[0], "and" if symbol == "&&" else "or", both[1]), FLAG)
    symbol = symbol[0] if symbol in ("&&", "||") else symbol
    if symbol not in VERBS:
        return scope.port(Invocation(symbol, ((None, first), (None, last))))
    loose = loose or symbol in ("%in%", ":")
    left, right = scope.port(first, loose=loose), scope.port(last, loose=loose)
    if symbol in ARITHMETIC:
        return _arithmetic(left, symbol, right, scope, loose)
    if symbol in (*COMPARISONS, "&", "|"):
        return _logical(left, symbol, right, scope, loose)
    kind = UNKNOWN
    if symbol == ":":
        size = right.kind.value if left.kind.value == 1 and right.kind.is_positive and right.kind.is_int else None
        kind = replace(NUMBERS, is_complete=True, size=size)
    elif symbol == "%in%":
        kind = (
            FLAG
            if left.kind.shape == "scalar"
            else Kind("array" if left.kind.shape in ("array", "column") else "vector", "logical", True, left.kind.size)
        )
    elif symbol == "%*%":
        kind = Kind("matrix", "number")
    return Ported(scope.call(VERBS[symbol], left.code, right.code), kind)


def condition(node: Expression, scope: Scope) -> Code:
    """One that is true or false. Python would take a missing value for true, where R stops."""
    value = scope.port(node, loose=True)
    is_sure = value.kind.shape == "scalar" and value.kind.is_complete and value.kind.mode == "logical"
    return value.code if is_sure else scope.call("holds", value.code)


def _pairs_by_position(left: Kind, right: Kind, loose: bool) -> bool:
    """Whether two vectors need no recycling, and pandas has no labels to align or to show as names."""
    are_columns = left.shape == right.shape == "column"
    is_as_long = left.size is not None and left.size == right.size
    return left.is_plain_vector and right.is_plain_vector and is_as_long and (loose or not are_columns)


def _kind_of_operator(left: Kind, right: Kind, mode: Mode) -> Kind:
    """Of Python's operator, where one side is a scalar or the two pair by position."""
    main = right if left.shape == "scalar" or right.shape == "column" else left
    shape: Shape = (
        "array" if main.shape == "rows" else main.shape if main.is_vector or main.shape == "matrix" else "any"
    )
    return Kind(
        shape, mode, left.is_complete and right.is_complete, main.size, is_tally=left.is_tally or right.is_tally
    )


def _kind_of_verb(left: Kind, right: Kind, mode: Mode) -> Kind:
    shape: Shape = (
        "scalar" if left.shape == right.shape == "scalar" else "vector" if left.is_vector and right.is_vector else "any"
    )
    return Kind(shape, mode, is_tally=left.is_tally or right.is_tally)


def _arithmetic(left: Ported, symbol: str, right: Ported, scope: Scope, loose: bool) -> Ported:
    python, verb = ARITHMETIC[symbol]
    a, b = left.kind, right.kind
    has_number = any(each.shape == "scalar" and each.mode == "number" for each in (a, b))
    is_plain = (
        has_number
        or a.shape == b.shape == "scalar"
        or (_pairs_by_position(a, b, loose) and "number" in (a.mode, b.mode))
    )
    is_plain = is_plain and not {a.shape, b.shape} & {"list"} and not {a.mode, b.mode} & {"text", "factor"}
    is_whole = isinstance(b.value, int) and not isinstance(b.value, bool)
    if symbol == "/":
        is_plain = is_plain and not b.is_tally
    elif symbol in ("%%", "%/%"):
        is_plain = is_plain and is_whole and b.is_positive and a.is_plain_vector
    elif symbol == "^":
        # Python gives a complex root of a negative number, and NumPy's integers overflow or refuse a negative power.
        has_plain_base = isinstance(a.value, int | float) and a.is_positive
        is_plain = is_plain and (has_plain_base or (is_whole and b.is_positive))
        if is_plain and has_plain_base and b.shape != "scalar":
            left = left._replace(code=code.literal(float(a.value)))  # type: ignore[arg-type]
        elif is_plain and is_whole and a.shape != "scalar" and b.value not in (1, 2):
            right = right._replace(code=code.literal(float(b.value)))  # type: ignore[arg-type]
    if not is_plain:
        return Ported(scope.call(verb, left.code, right.code), _kind_of_verb(a, b, "number"))
    kind = _kind_of_operator(a, b, "number")
    if (
        symbol in _FOLDED
        and isinstance(a.value, int)
        and isinstance(b.value, int)
        and abs(a.value) + abs(b.value) < _LEAST_FLOAT
    ):
        kind = constant_kind(_FOLDED[symbol](a.value, b.value))
    else:
        kind = replace(
            kind,
            is_complete=kind.is_complete and (symbol != "/" or b.is_positive),
            is_int=a.is_int and b.is_int and symbol not in ("/", "^"),
            is_positive=a.is_positive and b.is_positive and symbol in ("+", "*", "/"),
        )
    return Ported(code.infix(left.code, python, right.code), kind)


def _logical(left: Ported, symbol: str, right: Ported, scope: Scope, loose: bool) -> Ported:
    """Python's comparisons make a missing value false, so they serve only where there is none."""
    # Only `sample` gives row numbers of a known size, and those have no names to keep.
    a, b = (
        replace(each, shape="array") if each.shape == "rows" and each.size else each for each in (left.kind, right.kind)
    )
    if symbol in ("&", "|"):
        are_alike = a.mode == b.mode == "logical"
    else:
        is_text = symbol in ("==", "!=") and {a.mode, b.mode} <= {"text", "factor"} and "scalar" in (a.shape, b.shape)
        are_alike = is_text or {a.mode, b.mode} <= {"number", "logical"}
    pairs = ("scalar" in (a.shape, b.shape) and a.is_plain_vector and b.is_plain_vector) or _pairs_by_position(
        a, b, loose
    )
    if are_alike and pairs and a.is_complete and b.is_complete:
        return Ported(code.infix(left.code, symbol, right.code), _kind_of_operator(a, b, "logical"))
    return Ported(scope.call(VERBS[symbol], left.code, right.code), _kind_of_verb(a, b, "logical"))
