"""R's expressions as trees, which `parser.py` and `script.py` make from text.

Each kind of expression has a frozen class, whose instances are the nodes. Those that a formula can have come first, and
then those that only scripts have. The functions at the end walk a tree.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from statclf.internal import internal_dataclass


@internal_dataclass()
class Name:
    name: str


@internal_dataclass()
class Part(Name):
    """A part of a variable, such as `Auto$mpg` or `y[train]`. To a formula it is one variable, and this is its name."""


@internal_dataclass()
class Constant:
    """A number, string or logical; None is NA. A number that was read from text keeps the way it was spelt."""

    value: float | str | bool | None
    spelling: str = field(default="", compare=False, repr=False)


@internal_dataclass()
class Verbatim:
    """Text that is shown as it is, such as a placeholder in a call."""

    text: str


@internal_dataclass()
class Unreadable(Verbatim):
    """The text of a statement that has a syntax error, and the error's message."""

    error: str


@internal_dataclass()
class Parenthesised:
    inner: "Expression"


@internal_dataclass()
class Piped(Parenthesised):
    """The value that magrittr's pipe passes on. A function that shows its argument's text finds only a dot."""


@internal_dataclass()
class Unary:
    operator: str
    operand: "Expression"


@internal_dataclass()
class Chain:
    """Operators of one precedence, applied left to right. Flat, so that a sum of 5,000 terms is not 5,000 deep."""

    first: "Expression"
    rest: tuple[tuple[str, "Expression"], ...]


@dataclass(frozen=True)
class Invocation:
    """A call of a function by its name."""

    function: str
    arguments: "Arguments"


@internal_dataclass()
class Subscript:
    """`target[arguments]`, or `target[[arguments]]` if it is double. An index that is left out is `EMPTY`."""

    target: "Expression"
    arguments: "Arguments"
    is_double: bool = False


@internal_dataclass()
class Member:
    """`target$name`."""

    target: "Expression"
    name: str


@internal_dataclass()
class Application:
    """A call of a function that is computed and not named, as in `(function(x) x + 1)(2)`."""

    function: "Expression"
    arguments: "Arguments"


@internal_dataclass()
class Assignment:
    """`target <- value` in any of its spellings. `<<-` is outer: it assigns outside the function."""

    target: "Expression"
    value: "Expression"
    is_outer: bool = False


@internal_dataclass()
class Statement:
    """An expression that stands by itself, with its place and its comments.

    `above` holds the comments before it and within it, and an empty string for a blank line.
    """

    expression: "Expression"
    line: int
    source: str
    above: tuple[str, ...] = ()
    beside: str = ""


@internal_dataclass()
class Braces:
    """A script, or statements in braces. The body of a function, loop or branch is one even without braces."""

    statements: tuple[Statement, ...]
    below: tuple[str, ...] = ()


@internal_dataclass()
class Definition:
    """`function(parameters) body`. Each parameter comes with its default, which is `EMPTY` if it has none."""

    parameters: tuple[tuple[str, "Expression"], ...]
    body: Braces


@internal_dataclass()
class If:
    condition: "Expression"
    then: Braces
    otherwise: Braces | None


@internal_dataclass()
class For:
    variable: str
    values: "Expression"
    body: Braces


@internal_dataclass()
class While:
    """`while (condition) body`. The condition of `repeat` is TRUE."""

    condition: "Expression"
    body: Braces


@internal_dataclass()
class Jump:
    """`break` or `next`."""

    keyword: str


FormulaNode: TypeAlias = Name | Constant | Verbatim | Parenthesised | Unary | Chain | Invocation | Subscript | Member
ScriptNode: TypeAlias = Application | Assignment | Braces | Definition | If | For | While | Jump
Expression: TypeAlias = FormulaNode | ScriptNode
Arguments: TypeAlias = tuple[tuple[str | None, Expression], ...]

NULL = Verbatim("NULL")
EMPTY = Verbatim("")


def joined(operator: str, operands: list[Expression]) -> Expression:
    """The operands with the operator between each two."""
    first, *others = operands
    if not others:
        return first
    return Chain(first, tuple([(operator, operand) for operand in others]))


def children(expression: Expression) -> list[Expression]:
    """The expressions directly inside this one, in the order in which they are written."""
    match expression:
        case Name():
            return []
        case Parenthesised(inner) | Unary(_, inner) | Member(inner):
            return [inner]
        case Chain(first, others) | Subscript(first, others) | Application(first, others):
            return [first, *(other for _, other in others)]
        case Invocation(_, arguments):
            return [argument for _, argument in arguments]
        case Assignment(first, second) | For(_, first, second) | While(first, second):
            return [first, second]
        case Braces(statements):
            return [statement.expression for statement in statements]
        case Definition(parameters, body):
            return [*(default for _, default in parameters), body]
        case If(condition, then, otherwise):
            return [condition, then] if otherwise is None else [condition, then, otherwise]
    return []


def parts(expression: Expression) -> Iterator[Expression]:
    """The expression and all that is inside it."""
    yield expression
    for child in children(expression):
        yield from parts(child)


def names_in(expression: Expression) -> set[str]:
    """The names of the variables that the expression mentions. Those of the functions that it calls don't count."""
    return names_in_all([expression])


def names_in_all(expressions: Iterable[Expression]) -> set[str]:
    """The names of the variables that any of the expressions mentions."""
    names = set()
    for expression in expressions:
        if isinstance(expression, Name):
            names.add(expression.name)
        else:
            names |= names_in_all(children(expression))
    return names
