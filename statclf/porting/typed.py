"""The tree that inference gives: each value has its kind, and the operation of Python's that is to compute it.

It holds no text. Variables still have R's names, and a function may hold statements wherever it stands.
"""

import typing
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, fields, replace
from typing import TypeAlias

from statclf.rlang.kinds import NULL, UNKNOWN, Kind, constant_kind
from statclf.rlang.records import BASE_MODULE

# Whether R would print a value that stands by itself. A function of the script may decide only as it runs.
Shown: TypeAlias = typing.Literal["yes", "no", "unless null"]
DIFFERS = "Differs from R: "  # It starts a note that is repeated on every statement of which it is true.
Drawing: TypeAlias = typing.Literal["", "starts", "adds"]  # what a statement does to a picture


@dataclass(frozen=True, eq=False)
class Value:
    kind: Kind = field(default=UNKNOWN, kw_only=True)
    shown: Shown = field(default="yes", kw_only=True)

    def of_kind(self, kind: Kind) -> typing.Self:
        return replace(self, kind=kind)


@dataclass(frozen=True, eq=False)
class Literal(Value):
    value: float | str | None
    spelling: str = ""


@dataclass(frozen=True, eq=False)
class Variable(Value):
    """One that the porter makes up has a `purpose`, which tells it from others with the same wish for a name."""

    name: str
    purpose: Hashable = None

    @property
    def key(self) -> tuple[str, Hashable]:
        return self.name, self.purpose


@dataclass(frozen=True)
class RowsAtDepth:
    """The purpose of the `d` in `lambda d: d["x"]`, within so many other such lambdas."""

    depth: int


@dataclass(frozen=True, eq=False)
class Imported(Value):
    """A name of a module's, or of Python's own."""

    name: str
    module: str = BASE_MODULE


@dataclass(frozen=True, eq=False)
class Dots(Value):
    """R's `...` among the arguments of a call."""


@dataclass(frozen=True, eq=False)
class Apply(Value):
    """A call. A keyword that is a `Variable` is a parameter of the script's own function."""

    function: Value
    positional: tuple[Value, ...] = ()
    named: tuple[tuple[str | Variable, Value], ...] = ()
    shares_memory: bool = False  # The result may be, or hold, an argument or a part of one.
    is_step: bool = False  # It is a link of a method chain. A function's first argument then calls it by `pipe`.


@dataclass(frozen=True, eq=False)
class Layers(Value):
    """A sum whose terms each take a line, as the layers of a picture do."""

    terms: tuple[Value, ...]


@dataclass(frozen=True, eq=False)
class Operation(Value):
    """One of Python's operators, before one operand or between two. "if" has three, in the order of the text."""

    symbol: str
    operands: tuple[Value, ...]


@dataclass(frozen=True, eq=False)
class Attribute(Value):
    target: Value
    name: str


@dataclass(frozen=True, eq=False)
class Item(Value):
    target: Value
    keys: tuple[Value, ...]
    is_step: bool = False  # Like `.loc[…]`, it is a link of a method chain.


@dataclass(frozen=True, eq=False)
class Slice(Value):
    start: int | None = None
    stop: int | None = None


@dataclass(frozen=True, eq=False)
class Listed(Value):
    items: tuple[Value, ...]


@dataclass(frozen=True, eq=False)
class Mapped(Value):
    entries: tuple[tuple[str, Value], ...]


@dataclass(frozen=True, eq=False)
class Function(Value):
    """Each parameter comes with its default, or None. `wish` is for its name, should it need one."""

    parameters: tuple[tuple[Variable | Dots, Value | None], ...]
    body: "Block"
    wish: str = "function"


@dataclass(frozen=True, eq=False)
class Assign:
    """Of an `Item`, it changes a value in place. So does a verb that is told to, and the statement then `changes`."""

    target: Value
    value: Value
    changes: bool = False


@dataclass(frozen=True, eq=False)
class Return:
    value: Value | None


@dataclass(frozen=True, eq=False)
class Branch:
    test: Value
    then: "Block"
    otherwise: "Block"


@dataclass(frozen=True, eq=False)
class Loop:
    """With no variable it is `while`, and `values` is its condition."""

    variable: Variable | None
    values: Value
    body: "Block"


@dataclass(frozen=True, eq=False)
class Try:
    """`handler` is for errors of one class, and finds the error in `variable`. `ending` is the block of `finally`."""

    body: "Block"
    errors: Value
    variable: Variable
    handler: "Block | None"
    ending: "Block"
    context: Value | None = None  # for a `with` around the body


@dataclass(frozen=True, eq=False)
class Keyword:
    """`break`, `continue`, or the declaration of a variable as `global` or `nonlocal`."""

    word: str
    variable: Variable | None = None


@dataclass(frozen=True, eq=False)
class Remark:
    """A comment, or a blank line if it has no text."""

    text: str


@dataclass(frozen=True, eq=False)
class Refusal:
    """A statement that is not ported. Unless it `stops` the port, the variables that it assigns get placeholders."""

    line: int
    reason: str
    targets: tuple[Variable, ...]
    stops: bool
    is_result: bool  # of its function


@dataclass(frozen=True, eq=False)
class Step:
    """What one statement of the script becomes. `notes` are remarks that the port makes once."""

    body: "Block"
    beside: str = ""
    notes: tuple[str, ...] = ()
    draws: Drawing = ""


Statement: TypeAlias = Value | Assign | Return | Branch | Loop | Try | Keyword | Remark | Refusal | Step
Block: TypeAlias = tuple[Statement, ...]


def literal(value: float | str | None) -> Literal:
    return Literal(value, kind=NULL if value is None else constant_kind(value))


def invoke(function: str, /, *positional: Value, kind: Kind = UNKNOWN, **named: Value) -> Apply:
    return Apply(Imported(function), positional, tuple(named.items()), kind=kind)


def method(target: Value, name: str, /, *positional: Value, kind: Kind = UNKNOWN, **named: Value) -> Apply:
    return Apply(Attribute(target, name), positional, tuple(named.items()), kind=kind)


def inner_nodes(node: object) -> Iterator[Statement]:
    """The nodes directly inside a node or a block."""
    for each in node if isinstance(node, tuple) else (getattr(node, part.name) for part in fields(node)):  # type: ignore[arg-type]
        if isinstance(each, Statement):
            yield each
        elif type(each) is tuple:
            yield from inner_nodes(each)


def every_node(node: object) -> Iterator[Statement]:
    """All that are inside it, at any depth."""
    waiting = list(inner_nodes(node))
    while waiting:
        yield (each := waiting.pop())
        waiting += inner_nodes(each)
