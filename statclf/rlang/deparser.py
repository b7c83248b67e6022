"""Write an expression tree as text, with R's spacing and line breaks. R calls this to "deparse".

The text is also the label of a variable or a term, such as `log(x + 1)`, by which results are named.
"""

import json
import math
import re
from functools import lru_cache

from statclf.printing.numbers import as_character
from statclf.rlang.tokens import NAME_PATTERN, RESERVED_WORDS
from statclf.rlang.tree import (
    Arguments,
    Chain,
    Constant,
    Expression,
    Invocation,
    Member,
    Name,
    Parenthesised,
    Part,
    Piped,
    Subscript,
    Unary,
    Verbatim,
)

# R writes these operators without spaces, and never breaks a line after them.
_TIGHT_OPERATORS = {"/", "^", ":", "%%", "%/%"}
# R indents this many levels by four spaces, and deeper ones by two.
_WIDE_INDENTS = 4


@lru_cache(maxsize=32_768)
def quoted_name(name: str) -> str:
    """The name, in backticks unless R can read it bare."""
    if re.fullmatch(NAME_PATTERN, name) and name not in RESERVED_WORDS:
        return name
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`").replace("\n", "\\n") + "`"


def deparse(expression: Expression, cutoff: float = math.inf) -> str:
    """R's spelling. A line longer than `cutoff` breaks at the next argument or operator."""
    if type(expression) is Name:
        return quoted_name(expression.name)
    deparser = _Deparser(cutoff)
    deparser.write(expression)
    return "\n".join([*deparser.lines, deparser.line])


def _constant_text(value: float | str | bool | None) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    return "NA" if value is None else as_character(value)


class _Deparser:
    """Collects the finished `lines` and the current `line`. `depth` is the level of indent that a break has reached."""

    def __init__(self, cutoff: float) -> None:
        self.cutoff = cutoff
        self.lines: list[str] = []
        self.line = ""
        self.depth = 0

    def write(self, node: Expression) -> None:
        match node:
            case Part(text) | Verbatim(text):
                self.line += text
            case Name(name):
                self.line += quoted_name(name)
            case Constant(value):
                self.line += _constant_text(value)
            case Piped():
                self.line += "."
            case Parenthesised(inner):
                self.line += "("
                self.write(inner)
                self.line += ")"
            case Unary(operator, operand):
                self.line += operator
                self.write(operand)
            case Chain():
                self._write_chain(node)
            case Invocation("@", ((None, target), (None, Constant(str() as name)))):
                self.write(target)
                self.line += f"@{quoted_name(name)}"
            case Invocation(function, arguments):
                self._write_arguments(f"{function}(", arguments, ")")
            case Subscript(target, arguments, is_double):
                self.write(target)
                self._write_arguments("[[" if is_double else "[", arguments, "]]" if is_double else "]")
            case Member(target, name):
                self.write(target)
                self.line += f"${quoted_name(name)}"
            case _:
                raise TypeError(f"Only the nodes of formulas can be deparsed, not a {type(node).__name__}.")

    def _write_chain(self, chain: Chain) -> None:
        self.write(chain.first)
        if self.cutoff == math.inf:
            # No line will break, so a sum of thousands of terms can be joined at once.
            pieces = [
                operator + deparse(operand) if operator in _TIGHT_OPERATORS else f" {operator} {deparse(operand)}"
                for operator, operand in chain.rest
            ]
            self.line += "".join(pieces)
            return
        depth = self.depth
        for operator, operand in chain.rest:
            if operator in _TIGHT_OPERATORS:
                self.line += operator
            else:
                self.line += f" {operator} "
                self._break_if_long(depth)
            self.write(operand)
            self.depth = depth

    def _write_arguments(self, opening: str, arguments: Arguments, closing: str) -> None:
        self.line += opening
        depth = self.depth
        for position, (name, argument) in enumerate(arguments):
            if position:
                self.line += ", "
                self._break_if_long(depth)
            if name:
                self.line += f"{quoted_name(name)} = "
            self.write(argument)
        self.depth = depth
        self.line += closing

    def _break_if_long(self, outer_depth: int) -> None:
        if len(self.line) > self.cutoff:
            self.depth = outer_depth + 1
            self.lines.append(self.line)
            self.line = " " * (2 * self.depth + 2 * min(self.depth, _WIDE_INDENTS))


def plain_name(variable: Expression) -> str:
    """A column's name without backticks, or an expression as R writes it."""
    return variable.name if isinstance(variable, Name) else deparse(variable)
