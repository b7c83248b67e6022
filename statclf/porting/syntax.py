"""The nodes that the porter adds to R's tree, and questions about the tree that need no knowledge of values."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

from statclf.errors import StatclfError
from statclf.internal import internal_dataclass
from statclf.rlang.records import RECORDS, RFunction, Trait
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
    While,
    children,
    parts,
)

Node = TypeVar("Node", bound=Expression)

DOTS = Name("...")
PIPES = ("|>", "%>%")
_LONGEST_CONSTANT = 10_000  # values of a range that are worked out beforehand, as to name the columns that it picks


class Unportable(StatclfError):
    """A statement needs something that statclf lacks. The message says what."""


@dataclass(frozen=True)
class Call(Invocation):
    """A call of a package's function. `function` keeps the script's spelling, and a pattern matches the full name."""

    record: RFunction
    is_piped: bool = field(default=False, compare=False)

    __match_args__ = ("meaning", "arguments")  # type: ignore[assignment]

    @property
    def meaning(self) -> str:
        return self.record.name


@internal_dataclass()
class Known(Name):
    """A name that, unless a variable hides it, means a package's function or an edition of a data set."""

    record: RFunction | None
    edition: str | None


@internal_dataclass()
class FunctionName(Constant):
    """Text that may stand for a function, as in `do.call("rbind", parts)`."""

    record: RFunction | None = None


# What R does without a call: it prints a value at the top level, and some statements are only kept as comments.
ECHO = RFunction(("echo",))
COMMENT = RFunction(("comment",))
CASE = RFunction(("case",))  # Whether `switch` chooses the case with this label and this place.
WITH_DOT = RFunction(("with dot",))  # It passes a value to a step of a pipeline, which is a function of the dot.
COLUMN = RFunction(("column",))  # Among a frame's columns: the column with this name, and no variable.
OUTSIDE = RFunction(("outside",))  # Among them: a value that takes no notice of them.


def call(function: str | RFunction, *positional: Expression, **named: Expression) -> Call:
    record = RECORDS[function] if isinstance(function, str) else function
    arguments = (*((None, each) for each in positional), *named.items())
    return Call(record.name.partition("::")[2], arguments, record)


def refused(reason: str, *originals: Expression, stops: bool = False) -> Call:
    """What stands for an expression that cannot be ported. It keeps the original, for the names that it assigns.

    The port goes on without it, unless it `stops`, or the original shows that later statements may depend on it.
    """
    return call(RFunction((), traits=Trait.STOPS_PORT if stops else Trait(0), gap=reason), *originals)


def rebuilt(node: Node, change: Callable[[Expression], Expression]) -> Expression:
    """The node with `change` applied to each expression directly inside it, in the order in which they are written."""

    def each(pairs: tuple) -> tuple:
        return tuple((key, change(value)) for key, value in pairs)

    def block(braces: Braces) -> Braces:
        return as_block(change(braces))

    match node:
        case Parenthesised(inner):
            return replace(node, inner=change(inner))
        case Unary(symbol, operand):
            return Unary(symbol, change(operand))
        case Member(target, name):
            return Member(change(target), name)
        case Chain(first, rest):
            return Chain(change(first), each(rest))
        case Subscript(target, arguments, is_double):
            return Subscript(change(target), each(arguments), is_double)
        case Application(function, arguments):
            return Application(change(function), each(arguments))
        case Invocation():
            return replace(node, arguments=each(node.arguments))
        case Assignment(target, value, is_outer):
            return Assignment(change(target), change(value), is_outer)
        case Braces(statements, below):
            return Braces(tuple(replace(one, expression=change(one.expression)) for one in statements), below)
        case Definition(parameters, body):
            return Definition(each(parameters), block(body))
        case If(condition, then, otherwise):
            return If(change(condition), block(then), otherwise and block(otherwise))
        case For(variable, values, body):
            return For(variable, change(values), block(body))
        case While(condition, body):
            return While(change(condition), block(body))
    return node


def bare(node: Expression) -> Expression:
    """Without the parentheses around it."""
    while isinstance(node, Parenthesised):
        node = node.inner
    return node


def is_formula(node: Expression) -> bool:
    return (isinstance(node, Unary) and node.operator == "~") or (isinstance(node, Chain) and node.rest[0][0] == "~")


def is_true(node: Expression | None) -> bool:
    return node == Name("T") or isinstance(node, Constant) and node.value is True


def can_deparse(node: Expression) -> bool:
    return all(isinstance(part, FormulaNode) for part in parts(node))


def as_block(*nodes: Expression) -> Braces:
    """Statements with no source are parts of one statement of the script, which is ported or refused whole."""
    if len(nodes) == 1 and isinstance(nodes[0], Braces):
        return nodes[0]
    return Braces(tuple(Statement(node, 0, "") for node in nodes))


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


def in_order_of_evaluation(node: Expression) -> Iterator[Expression]:
    """The node's parts, each after those that are inside it."""
    for child in children(node):
        yield from in_order_of_evaluation(child)
    yield node


def assigned_names(node: Expression) -> list[str]:
    """The variables that it assigns in its own scope, once for each assignment."""
    found = []
    for part in own_parts(node):
        match part:
            case Assignment(target, _, False) if (name := target_name(target)) is not None:
                found.append(name)
            case For(name):
                found.append(name)
            case Call("utils::data", arguments):
                found += [name for key, each in arguments if key is None and (name := target_name(each))]
    return found


def read_before_assigned(node: Expression) -> set[str]:
    """The variables that it assigns, but may read first. R then finds them outside, where Python would fail."""
    read: set[str] = set()

    def walk(part: Expression, assigned: set[str]) -> set[str]:
        match part:
            case Name(name) if name not in assigned:
                read.add(name)
            case Assignment(Name(name), value, False):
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
        case Call("base::c", arguments) if all(name is None for name, _ in arguments):
            found = [constant_values(each) for _, each in arguments]
            return None if None in found else [value for each in found for value in each or ()]
    return None


def is_repeatable(node: Expression) -> bool:
    """Whether computing it twice gives the same value, and costs little."""
    return all(isinstance(part, Name | Constant | Member | Subscript) for part in parts(node))


def may_draw(node: Expression) -> bool:
    """Whether it may take random numbers, so that it matters when and how often it is computed."""
    calls = (part for part in parts(node) if isinstance(part, Invocation | Application))
    return any(not isinstance(each, Call) or each.record.has(Trait.DRAWS) or each.record.calls for each in calls)
