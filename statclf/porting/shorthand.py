"""The tidyverse's own syntax, spelt out before inference: formulas for functions, and the pronouns among columns."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from statclf.porting.pipes import DOT, with_replaced
from statclf.porting.syntax import COLUMN, OUTSIDE, Call, Unportable, as_block, bare, call, rebuilt
from statclf.rlang.records import BASE_MODULE, Trait
from statclf.rlang.tree import (
    EMPTY,
    Braces,
    Chain,
    Constant,
    Definition,
    Expression,
    Invocation,
    Member,
    Name,
    Statement,
    Subscript,
    Unary,
    names_in,
)

Rewrite: TypeAlias = Callable[[Call], Expression]
_REWRITES: dict[str, Rewrite] = {}  # by R's name
_SYMBOL_MAKERS = ("sym", "rlang::sym", "dplyr::sym", "as.name", "as.symbol")
_LOOSER_THAN_INJECTION = ("+", "-", "*", "/", "<", ">", "<=", ">=", "==", "!=", "%in%", "%%", "%/%", ":")


def rewrites(*names: str) -> Callable[[Rewrite], Rewrite]:
    """Give these functions a rule that changes a call as it is written, before anything within it is simplified."""

    def record(rewrite: Rewrite) -> Rewrite:
        _REWRITES.update(dict.fromkeys(names, rewrite))
        return rewrite

    return record


def spelt_out(node: Call) -> Expression:
    record = node.record
    new = _REWRITES[node.meaning](node) if node.meaning in _REWRITES else node
    if isinstance(new, Call) and record.has(Trait.TAKES_SHORTHAND):
        new = replace(new, arguments=tuple((name, _with_functions(each)) for name, each in new.arguments))
    has_pronouns = record.has(Trait.TAKES_FRAME) or record.among_columns and record.module != BASE_MODULE
    return with_pronouns(new) if has_pronouns else new


def _with_functions(node: Expression) -> Expression:
    match bare(node):
        case Unary("~", body):
            return function_of_shorthand(body)
        case Call("base::list" | "base::c", arguments) as several:
            return replace(several, arguments=tuple((name, _with_functions(each)) for name, each in arguments))
    return node


def function_of_shorthand(body: Expression, count: int = 1) -> Definition:
    """The function of `~ .x + .y`, with at least so many parameters. The first may also be called `.` or `..1`."""
    names = names_in(body)
    parameters = []
    for spellings in ((".x", "..1", DOT.name), (".y", "..2"), ("..3",)):
        used = [each for each in spellings if each in names]
        parameter = Name((used or spellings)[0])
        parameters.append((parameter.name, EMPTY))
        count = max(count, len(parameters)) if used else count
        for other in used[1:]:
            body = with_replaced(body, Name(other), lambda parameter=parameter: replace(parameter))  # type: ignore[misc]
    return Definition(tuple(parameters[:count]), as_block(body))


def with_pronouns(node: Expression) -> Expression:
    """`.data$x` is surely a column, and `.env$x` and `!!x` surely a variable."""
    match node:
        case Member(Name(".data"), name):
            return call(COLUMN, Constant(name))
        case Subscript(Name(".data"), ((None, name),), True):
            return call(COLUMN, call(OUTSIDE, name))
        case Member(Name(".env"), name) | Subscript(Name(".env"), ((None, Constant(str() as name)),), True):
            return call(OUTSIDE, Name(name))
        case Call("base::get", ((None, name),)):
            return call(COLUMN, with_pronouns(name))
        case Unary("!", Unary("!", Unary("!"))):
            raise Unportable("!!! is not ported")
        case Unary("!", Unary("!", operand)):
            return _injected(operand)
        case Braces((Statement(Braces((Statement(Name()),))),)):
            raise Unportable("{{ }} is not ported; pass the column's name as text, and write .data[[name]]")
    return rebuilt(node, with_pronouns)


def _injected(operand: Expression) -> Expression:
    """`!!` binds as tightly as a minus sign, although R parses it as two negations."""
    match operand:
        case Chain(first, rest) if rest[0][0] in _LOOSER_THAN_INJECTION:
            return Chain(_injected(first), tuple((symbol, with_pronouns(each)) for symbol, each in rest))
    match bare(operand):
        case Invocation(function, ((None, name),)) if function in _SYMBOL_MAKERS:
            return call(COLUMN, call(OUTSIDE, name))
    return call(OUTSIDE, operand)
