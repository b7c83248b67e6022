"""Pieces of Python source, which know when they need parentheses and where a long line may break.

All that the porter writes is made here. Text from the script enters only through `string` and `comment`, and names
only through `name`, so that none of it can become code.
"""

import keyword
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from unicodedata import normalize

from statclf.porting.typed import Drawing

LINE_LENGTH = 120
INDENT = "    "
# Items up to this long, such as the numbers of a data vector, share lines instead of taking one each.
_SHORT_ITEM = 16
# Control characters, and all else that Python or an editor may take for the end of a line.
_UNSAFE_IN_COMMENT = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class Precedence(IntEnum):
    LAMBDA = auto()
    CONDITIONAL = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    BIT_OR = auto()
    BIT_AND = auto()
    SUM = auto()
    PRODUCT = auto()
    UNARY = auto()
    POWER = auto()
    ATOM = auto()


_PRECEDENCE_OF = {
    "or": Precedence.OR,
    "and": Precedence.AND,
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">=", "in", "is", "is not"), Precedence.COMPARISON),
    "|": Precedence.BIT_OR,
    "&": Precedence.BIT_AND,
    **dict.fromkeys(("+", "-"), Precedence.SUM),
    **dict.fromkeys(("*", "/", "//", "%", "@"), Precedence.PRODUCT),
}


@dataclass(frozen=True)
class Brackets:
    """Items between brackets, which may be spread over several lines."""

    opening: str
    items: tuple["Code", ...]
    closing: str
    takes_last_comma: bool = True

    def __str__(self) -> str:
        return self.opening + ", ".join(item.text for item in self.items) + self.closing


@dataclass(frozen=True)
class Steps:
    """A start and what follows it, as in a method chain. Several steps take a line each, and so does a long one."""

    items: tuple["Code", ...]
    gap: str = ""  # between them on one line

    def __str__(self) -> str:
        return self.gap.join(item.text for item in self.items)


class Code:
    """An expression, or the one line of a statement."""

    def __init__(self, *pieces: "str | Brackets | Steps | Code", precedence: Precedence = Precedence.ATOM) -> None:
        self.pieces: list[str | Brackets | Steps] = []
        for piece in pieces:
            self.pieces.extend(piece.pieces if isinstance(piece, Code) else [piece])
        self.text: str = "".join(piece.text if isinstance(piece, Code) else str(piece) for piece in pieces)
        self.precedence = precedence
        self.is_tall: bool = any(piece.is_tall if isinstance(piece, Code) else _is_tall(piece) for piece in pieces)

    def at_least(self, precedence: int) -> "Code":
        """This code, in parentheses if it binds less tightly than that."""
        return self if self.precedence >= precedence else parenthesised(self)


def _is_tall(piece: str | Brackets | Steps) -> bool:
    """Whether it takes several lines, however short it is."""
    if isinstance(piece, str):
        return False
    return isinstance(piece, Steps) and len(piece.items) > 2 or any(item.is_tall for item in piece.items)


@dataclass
class Line:
    """A statement with the block under it, a comment, or a blank line.

    `notes` are remarks that the port makes once, above the first line that has them. `refusal` is the number of the
    script's line and the reason, if this stands for a statement that could not be ported.
    """

    code: Code | None = None
    comment: str = ""
    body: list["Line"] | None = None
    notes: list[str] = field(default_factory=list)
    refusal: tuple[int, str] | None = None
    value: Code | None = None  # what it returns, if a lambda could stand for it
    draws: Drawing = ""
    is_definition: bool = False


def is_identifier(text: str) -> bool:
    """Whether Python reads the text as a name, and as this very name."""
    return text.isidentifier() and not keyword.iskeyword(text) and normalize("NFKC", text) == text


def name(identifier: str) -> Code:
    if not is_identifier(identifier):
        raise ValueError(f"{identifier!r} is no Python name.")
    return Code(identifier)


def string(text: str) -> Code:
    """A string literal, in double quotes unless the text has some."""
    literal = repr(text)
    return Code(f'"{literal[1:-1]}"' if '"' not in text else literal)


def literal(value: float | str | None, spelling: str = "") -> Code:
    """A number keeps a spelling such as 1e-3."""
    if isinstance(value, str):
        return string(value)
    if isinstance(value, float) and re.fullmatch(r"[0-9][0-9.]*[eE][-+]?[0-9]+", spelling):
        return Code(spelling)
    return Code(repr(value), precedence=Precedence.UNARY if value is not None and value < 0 else Precedence.ATOM)


def comment(text: str) -> str:
    """One line of comment."""
    safe = _UNSAFE_IN_COMMENT.sub(" ", text).rstrip()
    return safe if safe.startswith("#") else f"# {safe}".rstrip()


def parenthesised(inner: Code) -> Code:
    return Code(Brackets("(", (inner,), ")", takes_last_comma=False))


def call(
    function: Code, positional: Sequence[Code] = (), named: Iterable[tuple[str, Code]] = (), last: Code | None = None
) -> Code:
    """A call. Keywords that are no Python names are passed in a dict, in their place among the others."""
    arguments = list(positional)
    in_dict: list[tuple[str, Code]] = []
    for key, value in named:
        if not is_identifier(key) or key == "__debug__":
            in_dict.append((key, value))
            continue
        if in_dict:
            arguments.append(Code("**", dictionary(in_dict)))
            in_dict = []
        arguments.append(Code(key, "=", value))
    if in_dict:
        arguments.append(Code("**", dictionary(in_dict)))
    return Code(function.at_least(Precedence.ATOM), Brackets("(", (*arguments, *([last] if last else [])), ")"))


def attribute(target: Code, identifier: str) -> Code:
    return Code(target.at_least(Precedence.ATOM), ".", name(identifier))


def subscript(target: Code, *indices: Code) -> Code:
    return Code(target.at_least(Precedence.ATOM), Brackets("[", indices, "]", takes_last_comma=False))


def chained(start: Code, step: Code) -> Code:
    """One more step of a method chain, such as `.head(3)`."""
    match start.pieces:
        case [Steps(items, "")]:
            return Code(Steps((*items, step)))
    return Code(Steps((start.at_least(Precedence.ATOM), step)))


def layered(terms: Sequence[Code]) -> Code:
    first, *others = terms
    added = (Code("+ ", each.at_least(Precedence.PRODUCT)) for each in others)
    return Code(Steps((first.at_least(Precedence.SUM), *added), " "), precedence=Precedence.SUM)


def listed(items: Iterable[Code]) -> Code:
    return Code(Brackets("[", tuple(items), "]"))


def dictionary(entries: Iterable[tuple[str, Code]]) -> Code:
    return Code(Brackets("{", tuple(Code(string(key), ": ", value) for key, value in entries), "}"))


def operation(symbol: str, operands: Sequence[Code]) -> Code:
    match symbol, operands:
        case "if", (then, test, otherwise):
            branches = then.at_least(Precedence.OR), " if ", test.at_least(Precedence.OR), " else "
            return Code(*branches, otherwise.at_least(Precedence.CONDITIONAL), precedence=Precedence.CONDITIONAL)
        case "not", (operand,):
            return Code("not ", operand.at_least(Precedence.NOT), precedence=Precedence.NOT)
        case _, (operand,):
            return Code(symbol, operand.at_least(Precedence.UNARY), precedence=Precedence.UNARY)
        case ":=", (variable, value):
            return parenthesised(Code(variable, " := ", value))
        case "**", (base, power):
            return Code(
                base.at_least(Precedence.ATOM), "**", power.at_least(Precedence.UNARY), precedence=Precedence.POWER
            )
    left, right = operands
    precedence = _PRECEDENCE_OF[symbol]
    # Python would read a < b < c as two comparisons.
    on_left = precedence + 1 if precedence == Precedence.COMPARISON else precedence
    return Code(left.at_least(on_left), f" {symbol} ", right.at_least(precedence + 1), precedence=precedence)


def every_line(lines: Iterable[Line]) -> Iterator[Line]:
    """The lines and those of their blocks, from top to bottom."""
    for line in lines:
        yield line
        yield from every_line(line.body or ())


def laid_out(lines: Sequence[Line], indent: str = "") -> list[str]:
    """The text of the lines. Blank ones are kept singly and only between others, and a `def` gets room around it."""
    room = 1 if indent else 2
    blanks = [0] * (len(lines) + 1)  # above each line
    for place, line in enumerate(lines):
        if line.code is None and not line.comment:
            blanks[place + 1] = max(blanks[place], 1)
        elif line.is_definition:
            top = place
            while top and lines[top - 1].code is None and lines[top - 1].comment:
                top -= 1  # The comments just above it belong to it.
            blanks[top] = blanks[place + 1] = room
    texts: list[str] = []
    for line, count in zip(lines, blanks, strict=False):
        if line.code is not None or line.comment:
            texts += [""] * count * bool(texts) + _text_of(line, indent)
    return texts


def _text_of(line: Line, indent: str) -> list[str]:
    texts = [indent + comment(note) for note in line.notes]
    if line.code is None:
        return [*texts, indent + line.comment]
    texts.extend(_wrapped(line.code, indent))
    if line.comment:
        texts[-1] += f"  {line.comment}"
    if line.body is not None:
        has_code = any(each.code is not None for each in line.body)
        texts.extend(laid_out(line.body if has_code else [*line.body, Line(Code("pass"))], indent + INDENT))
    return texts


def _wrapped(code: Code, indent: str, ending: str = "") -> list[str]:
    """The code on one line if it fits, and else broken at its steps or its longest brackets."""
    candidates = [i for i, piece in enumerate(code.pieces) if not isinstance(piece, str) and piece.items]
    if not candidates or (not code.is_tall and len(indent + code.text + ending) <= LINE_LENGTH):
        return [indent + code.text + ending]
    place = max(candidates, key=lambda i: (_is_tall(code.pieces[i]), len(str(code.pieces[i]))))
    broken = code.pieces[place]
    if isinstance(broken, Steps) and len(broken.items) == 2 and not broken.gap:
        # A single method is no chain, and breaks as any call does.
        return _wrapped(Code(*code.pieces[:place], *broken.items, *code.pieces[place + 1 :]), indent, ending)
    assert not isinstance(broken, str)
    brackets = broken if isinstance(broken, Brackets) else Brackets("(", (Code(broken),), ")")
    head = Code(*code.pieces[:place], brackets.opening)
    tail = Code(brackets.closing, *code.pieces[place + 1 :])
    return [indent + head.text, *_wrapped_items(brackets, indent + INDENT), *_wrapped(tail, indent, ending)]


def _wrapped_items(brackets: Brackets, indent: str) -> list[str]:
    together = indent + ", ".join(item.text for item in brackets.items)
    if len(together) <= LINE_LENGTH and not _is_tall(brackets):
        return [together]
    match brackets.items:
        case [Code(pieces=[Steps(steps, gap)])] if gap or len(steps) > 2:
            return [text for step in steps for text in _wrapped(step, indent)]
    share_lines = all(len(item.text) <= _SHORT_ITEM and not item.is_tall for item in brackets.items)
    texts: list[str] = []
    for number, item in enumerate(brackets.items, 1):
        ending = "," if number < len(brackets.items) or brackets.takes_last_comma else ""
        if share_lines and texts and len(f"{texts[-1]} {item.text}{ending}") <= LINE_LENGTH:
            texts[-1] += f" {item.text}{ending}"
        else:
            texts.extend(_wrapped(item, indent, ending))
    return texts
