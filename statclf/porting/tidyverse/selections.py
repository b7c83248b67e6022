"""A choice of columns, such as `c(id, a:b, -ends_with("x"))`, as the selectors of `statclf.tidyverse`."""

import operator
from collections.abc import Callable

import pandas as pd

from statclf.errors import StatclfError
from statclf.packages.dplyr.selection import SELECTION, selected
from statclf.porting.infer.scope import Scope
from statclf.porting.syntax import COLUMN, DOTS, Call, Unportable, bare
from statclf.porting.typed import Apply, Imported, Listed, Literal, Mapped, Operation, Value, literal
from statclf.rlang.kinds import UNKNOWN, Kind
from statclf.rlang.records import TIDYVERSE, TIDYVERSE_MODULE
from statclf.rlang.tree import EMPTY, Arguments, Chain, Constant, Expression, Name, Unary

# What these choose follows from the names alone, and is quick to find.
_BY_NAME_ALONE = "without span all_of any_of one_of everything last_col starts_with ends_with contains"
_OPERATORS: dict[str, Callable[..., object]] = {"~": operator.invert, "&": operator.and_, "|": operator.or_}


def tidy_call(function: str, /, *positional: Value, kind: Kind = UNKNOWN, **named: Value) -> Apply:
    """A call of a function of `statclf.tidyverse`."""
    return Apply(Imported(function, TIDYVERSE_MODULE), positional, tuple(named.items()), kind=kind)


def selector(node: Expression, frame: Kind, scope: Scope) -> Value:
    match bare(node):
        case Name(name):
            return _named(node, name, frame, scope)
        case Call("base::c" | "dplyr::vars", arguments):
            return Listed(selectors(arguments, frame, scope))
        case Call(_, ((_, name),)) as pronoun if pronoun.record is COLUMN:
            return scope.infer(name)
        case Unary("-", operand) if not (isinstance(operand, Constant) and isinstance(operand.value, float)):
            inner = selector(operand, frame, scope)
            return tidy_call("without", *(inner.items if isinstance(inner, Listed) else [inner]), kind=SELECTION)
        case Unary("!", operand):
            return Operation("~", (_as_selection(operand, frame, scope),), kind=SELECTION)
        case Chain(first, (("&" | "|" as symbol, last),)):
            return Operation(symbol, tuple(_as_selection(each, frame, scope) for each in (first, last)), kind=SELECTION)
        case Chain(Unary("-", first), ((":", Unary("-", last)),)):
            return selector(Unary("-", Chain(first, ((":", last),))), frame, scope)
        case Chain(first, ((":", last),)):
            return tidy_call("span", *(selector(each, frame, scope) for each in (first, last)), kind=SELECTION)
    with scope.unmasked():
        return scope.infer(node)


def selectors(arguments: Arguments, frame: Kind, scope: Scope) -> tuple[Value, ...]:
    """One that has a name is a dict."""
    values = ((name, selector(each, frame, scope)) for name, each in arguments if each != EMPTY)
    return tuple(Mapped(((name, value),)) if name else value for name, value in values)


def _named(node: Expression, name: str, frame: Kind, scope: Scope) -> Value:
    """A column comes before a variable, which may hold names or positions."""
    if node == DOTS:
        raise Unportable("the dots of a function are not ported as a choice of columns")
    variable = None if name in frame.entries else scope.variable(name)
    if variable is None or not (variable.kind.is_vector or variable.kind.shape in ("any", "null", "absent", "list")):
        return literal(name)
    if frame.has_no_other_entry:
        return tidy_call("all_of", variable, kind=SELECTION)
    return tidy_call("named_or", literal(name), variable, kind=SELECTION)


def _as_selection(node: Expression, frame: Kind, scope: Scope) -> Value:
    value = selector(node, frame, scope)
    return value if value.kind.r_class == SELECTION.r_class else tidy_call("all_of", value, kind=SELECTION)


def known_choice(value: Value, frame: Kind) -> dict[str, str] | None:
    """What `selected` will give, if that is known before the script runs."""
    try:
        chosen = _built(value, are_all_known=frame.has_no_other_entry)
        names = list(frame.entries) if frame.has_no_other_entry else sorted(set(_texts(value)))
        return selected(pd.DataFrame(columns=names), chosen)
    except StatclfError:
        return None


def _texts(value: Value) -> list[str]:
    match value:
        case Listed(items):
            return [text for each in items for text in _texts(each)]
        case Mapped(entries):
            return [text for _, each in entries for text in _texts(each)]
    return [value.kind.text or ""]


def _built(value: Value, *, are_all_known: bool) -> object:
    """The selector itself. Of a frame with unknown columns, only plain names are sure."""

    def built(each: Value) -> object:
        return _built(each, are_all_known=are_all_known)

    match value:
        case Literal(constant) if are_all_known or isinstance(constant, str):
            return constant
        case Listed(items):
            return list(map(built, items))
        case Mapped(entries):
            return {name: built(each) for name, each in entries}
        case Operation(symbol, operands) if are_all_known and value.kind.r_class == SELECTION.r_class:
            return _OPERATORS[symbol](*map(built, operands))
        case Apply(Imported(name), positional, ()) if are_all_known and name in _BY_NAME_ALONE.split():
            function = TIDYVERSE[name].function
            assert function is not None
            return function(*map(built, positional))
    raise Unportable("the choice depends on the running script")
