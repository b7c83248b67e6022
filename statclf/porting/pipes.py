"""R's pipe and magrittr's, as the calls that they stand for."""

from collections.abc import Callable
from dataclasses import replace

from statclf.porting.syntax import (
    OUTSIDE,
    WITH_DOT,
    Call,
    Unportable,
    as_block,
    call,
    is_formula,
    rebuilt,
)
from statclf.rlang.records import Trait
from statclf.rlang.tree import (
    EMPTY,
    Application,
    Braces,
    Chain,
    Definition,
    Expression,
    Invocation,
    Member,
    Name,
    Parenthesised,
    Piped,
    Subscript,
)

DOT = Name(".")
_OWN_DOT = ("dplyr::funs", "dplyr::all_vars", "dplyr::any_vars")  # In these it stands for each column.
_NAME_BY_TEXT = (
    "base::table",
    "base::data.frame",
    "base::as.data.frame",
    "base::cbind",
    "base::rbind",
    "tibble::tibble",
)


def piped(value: Expression, pipe: str, into: Expression) -> Expression:
    if pipe == "%$%":
        return call("base::with", value, into)
    placeholder = Name("_") if pipe == "|>" else DOT
    if isinstance(into, Parenthesised):
        return Application(into.inner, ((None, value),))
    if isinstance(into, Invocation | Application):
        if all(each != placeholder for _, each in into.arguments):
            into = replace(into, arguments=((None, placeholder), *into.arguments))
        into = replace(into, is_piped=True) if isinstance(into, Call) else into
    elif not isinstance(into, Braces | Member | Subscript):
        raise Unportable("a pipe must lead into a call of a function")
    uses = _count_uses(into, placeholder)
    if pipe == "%>%" and uses == 1 and isinstance(into, Call) and _shows_argument(into):
        value = Piped(value)
    if not isinstance(into, Braces) and (uses == 1 or isinstance(value, Name)):
        return with_replaced(into, placeholder, lambda: replace(value) if uses > 1 else value)
    body = with_replaced(into, placeholder, lambda: replace(placeholder))
    return call(WITH_DOT, value, Definition(((placeholder.name, EMPTY),), as_block(body)))


def _shows_argument(node: Call) -> bool:
    """Whether the text of an argument becomes a heading or a column's name. Formulas and data have their own."""
    is_first = node.arguments[0] == (None, DOT)
    return is_first and (node.meaning in _NAME_BY_TEXT or node.meaning.endswith(".test"))


def _count_uses(node: Expression, dot: Name) -> int:
    uses: list[Name] = []

    def counted() -> Name:
        uses.append(dot)
        return dot

    with_replaced(node, dot, counted)
    return len(uses)


def with_replaced(node: Expression, dot: Name, new: Callable[[], Expression], *, is_masked: bool = False) -> Expression:
    """With a new node wherever the dot stands for the value at hand, which it does not in a formula or another pipe."""

    def inner(each: Expression) -> Expression:
        return with_replaced(each, dot, new, is_masked=is_masked)

    match node:
        case Name(dot.name):
            return call(OUTSIDE, new()) if is_masked else new()  # No column of the same name may hide it.
        case Definition(parameters) if dot.name in dict(parameters):
            return node
        case Chain(first, rest) if any(symbol == "%>%" for symbol, _ in rest) and dot == DOT:
            return node if first == DOT else Chain(inner(first), rest)
        case Call(meaning) if meaning in _OWN_DOT:
            return node
        case Call("dplyr::case_when" | "dplyr::case_match"):
            return rebuilt(node, lambda each: rebuilt(each, inner) if is_formula(each) else inner(each))
        case Call("dplyr::do", ((key, first), *others)):
            return replace(node, arguments=((key, inner(first)), *others))  # In the others it stands for each group.
        case Call(_, ((key, first), *others)) if node.record.has(Trait.TAKES_FRAME):
            masked = ((name, with_replaced(each, dot, new, is_masked=True)) for name, each in others)
            return replace(node, arguments=((key, inner(first)), *masked))
    return node if is_formula(node) else rebuilt(node, inner)
