"""Questions about a script's tree that need no knowledge of its values."""

from collections.abc import Iterator

from statclf.errors import StatclfError
from statclf.rlang.tree import (
    Application,
    Assignment,
    Braces,
    Chain,
    Constant,
    Definition,
    Expression,
    For,
    FormulaNode,
    If,
    Invocation,
    Member,
    Name,
    Parenthesised,
    Statement,
    Subscript,
    Unary,
    children,
    parts,
)

_PIPES = ("|>", "%>%")
_LONGEST_CONSTANT = 10_000  # values of a range that are worked out beforehand, as to name the columns that it picks


class Unportable(StatclfError):
    """A statement needs something that statclf lacks. The message says what."""


def bare(node: Expression) -> Expression:
    """Without the parentheses around it, and with a pipe written as the call that it stands for."""
    while isinstance(node, Parenthesised):
        node = node.inner
    return unpiped(node)


def unpiped(node: Expression) -> Expression:
    if not isinstance(node, Chain) or not any(operator in _PIPES for operator, _ in node.rest):
        return node
    left = node.first
    for operator, right in node.rest:
        left = (
            _piped(left, right, Name("." if operator == "%>%" else "_"))
            if operator in _PIPES
            else Chain(left, ((operator, right),))
        )
    return left


def _piped(value: Expression, into: Expression, placeholder: Name) -> Expression:
    match into:
        case Name(name):
            return Invocation(name, ((None, value),))
        case Parenthesised(function):
            return Application(function, ((None, value),))
        case Invocation(function, arguments) | Application(function, arguments):
            places = sum(argument == placeholder for _, argument in arguments)
            if places > 1 and not isinstance(value, Name):
                raise Unportable("a pipe with several dots is not ported")
            given = tuple((name, value if each == placeholder else each) for name, each in arguments)
            given = given if places else ((None, value), *given)
            return Invocation(function, given) if isinstance(function, str) else Application(function, given)
    raise Unportable("a pipe must lead into a call of a function")


def is_formula(node: Expression) -> bool:
    return (isinstance(node, Unary) and node.operator == "~") or (isinstance(node, Chain) and node.rest[0][0] == "~")


def can_deparse(node: Expression) -> bool:
    return all(isinstance(part, FormulaNode) for part in parts(node))


def as_block(node: Expression, line: int) -> Braces:
    return node if isinstance(node, Braces) else Braces((Statement(node, line, ""),))


def target_name(target: Expression) -> str | None:
    """The variable that an assignment changes: x in `names(x)[2] <- value`."""
    match target:
        case Name(name) | Constant(str() as name):
            return name
        case Subscript(inner) | Member(inner) | Invocation(_, ((_, inner), *_)):
            return target_name(inner)
    return None


def own_parts(node: Expression) -> Iterator[Expression]:
    """The node and its parts, but not the insides of the functions that it defines."""
    yield node
    if not isinstance(node, Definition):
        for child in children(node):
            yield from own_parts(child)


def assigned_names(node: Expression) -> list[str]:
    """The variables that it assigns in its own scope, once for each assignment."""
    found = []
    for part in own_parts(node):
        match part:
            case Assignment(target, _, False) if (name := target_name(target)) is not None:
                found.append(name)
            case For(name):
                found.append(name)
            case Invocation("data", arguments):
                found += [name for key, each in arguments if key is None and (name := target_name(each))]
    return found


def read_before_assigned(node: Expression) -> set[str]:
    """The variables that it assigns, but may read first. R then finds them outside, where Python would fail."""
    read: set[str] = set()

    def walk(part: Expression, assigned: set[str]) -> set[str]:
        match part:
            case Name(name) if name not in assigned:
                read.add(name)
            case Assignment(Name(name) | Constant(str() as name), value, False):
                return walk(value, assigned) | {name}
            case For(name, values, body):
                return walk(body, walk(values, assigned) | {name})
            case If(condition, then, otherwise):
                assigned = walk(condition, assigned)
                return walk(then, assigned) & (assigned if otherwise is None else walk(otherwise, assigned))
            case Definition():
                return assigned
        for child in children(part):
            assigned = walk(child, assigned)
        return assigned

    walk(node, set())
    return read.intersection(assigned_names(node))


def constant_values(node: Expression) -> list[float | str] | None:
    """The values of a number or text, of `c` of those, or of `a:b`, perhaps negated. Else None."""
    match bare(node):
        case Constant(str() | float() as value):
            return [value]
        case Unary("-", operand) if (values := constant_values(operand)) is not None:
            numbers = [-value for value in values if not isinstance(value, str)]
            return [*numbers] if len(numbers) == len(values) else None
        case Chain(first, ((":", last),)):
            match constant_values(first), constant_values(last):
                case [float() as start], [float() as end] if 0 <= end - start < _LONGEST_CONSTANT:
                    return [start + step for step in range(int(end - start) + 1)]
        case Invocation("c", arguments) if all(name is None for name, _ in arguments):
            found = [constant_values(each) for _, each in arguments]
            return None if None in found else [value for each in found for value in each or ()]
    return None


def is_repeatable(node: Expression) -> bool:
    """Whether computing it twice gives the same value, and costs little."""
    return all(isinstance(part, Name | Constant | Member | Subscript) for part in parts(node))
