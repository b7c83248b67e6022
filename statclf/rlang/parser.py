"""Read one R expression or formula into a tree. Nothing here is ever run as Python.

The method is precedence climbing: read an operand, and then go on while the next operator binds at least as tightly as
the level at hand, reading its right-hand side at the next tighter level. `script.py` extends this to whole scripts.
"""

import math
import re
from functools import lru_cache
from typing import NoReturn

from statclf.errors import StatclfError, UnsupportedError
from statclf.rlang.deparser import deparse
from statclf.rlang.tokens import Token, tokenise, unquoted
from statclf.rlang.tree import (
    EMPTY,
    NULL,
    Arguments,
    Chain,
    Constant,
    Expression,
    Invocation,
    Member,
    Name,
    Parenthesised,
    Part,
    Subscript,
    Unary,
)

MAX_LENGTH = 200_000
# Trees are walked by recursion, so deeper ones could exhaust Python's stack.
MAX_NESTING = 60

# The operators of R's help page `Syntax`, from the loosest to the tightest. An empty level has only prefix operators.
_LEVELS = ["~", "| ||", "& &&", "", "== != < > <= >=", "+ -", "* /", "%in% %% %/%", ":", "", "^"]
INFIX_LEVELS = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators.split()}
_PREFIX_LEVELS = {"~": 0, "!": 3, "+": 9, "-": 9}
_CONSTANTS = {"TRUE": True, "FALSE": False, "NA": None, "Inf": math.inf, "NaN": math.nan}
_BRACKET_NAMES = {"(": "parenthesis", "[": "bracket", "[[": "bracket", "{": "brace"}
_CLOSING = {"(": ")", "[": "]", "[[": "]", "{": "}"}
_FORMULA_SYMBOLS = {*INFIX_LEVELS, *_PREFIX_LEVELS, "(", ")", "[", "[[", "]", ","}
_PYTHON_LOGIC = {"and": "&", "or": "|", "in": "%in%"}


@lru_cache(maxsize=256)
def parse(text: str) -> Expression:
    """The tree of one R expression or formula."""
    if len(text) > MAX_LENGTH:
        raise UnsupportedError(
            f"The formula has {len(text):,} characters, and the limit is {MAX_LENGTH:,}. Use `y ~ .`."
        )
    parser = Parser(text)
    expression = parser.expression(0)
    if parser.token.kind != "end":
        parser.fail("this ')' closes no parenthesis" if parser.token.text == ")" else "an operator is missing")
    return expression


class Parser:
    """Reads the grammar of formulas by precedence climbing. Each method's `depth` is how deeply it is nested."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        every_token = tokenise(text)
        self.tokens = [token for token in every_token if token.kind != "comment"]
        self.comments = [token for token in every_token if token.kind == "comment"]

    @property
    def token(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def next_operator(self) -> str:
        """The text of the next token, as what may continue the expression so far."""
        return self.token.text

    def infix_level(self) -> int:
        """How tightly the next token binds, or -1 if it is no infix operator."""
        return INFIX_LEVELS.get(self.next_operator(), -1)

    def expression(self, depth: int) -> Expression:
        """A whole expression, such as stands between parentheses."""
        return self.operation(0, depth)

    def operation(self, lowest: int, depth: int) -> Expression:
        """An operand and the operators after it, as far as they bind at least as tightly as the level `lowest`."""
        self.check_depth(depth)
        left = self.operand(depth)
        while self.infix_level() >= lowest:
            level = self.infix_level()
            rest: list[tuple[str, Expression]] = []
            while self.infix_level() == level:
                if rest and level == INFIX_LEVELS["=="]:
                    self.fail("comparisons cannot be chained (join them with '&')")
                operator = self.take().text
                # Only ^ groups from the right.
                rest.append((operator, self.operation(level if operator == "^" else level + 1, depth + 1)))
            left = self.chain(left, rest, depth)
        return left

    def chain(self, first: Expression, rest: list[tuple[str, Expression]], depth: int) -> Expression:
        return Chain(first, tuple(rest))

    def operand(self, depth: int) -> Expression:
        """A prefix operator with all that it governs, or a primary with any indices and members after it."""
        if self.token.text in _PREFIX_LEVELS:
            operator = self.take().text
            return Unary(operator, self.operation(_PREFIX_LEVELS[operator] + 1, depth + 1))
        operand = self.primary(depth)
        while True:
            longer = self.with_suffix(operand, depth)
            if longer is None:
                return operand
            operand = longer
            depth += 1
            self.check_depth(depth)

    def primary(self, depth: int) -> Expression:
        """A constant, a name, a call or an expression in parentheses."""
        token = self.take()
        if token.text == "(":
            return Parenthesised(self.enclosed(token, depth))
        if token.kind == "number":
            return self.number(token)
        if token.kind == "string":
            return Constant(unquoted(token))
        if token.text == "NULL":
            return NULL
        if token.text in _CONSTANTS:
            return Constant(_CONSTANTS[token.text])
        if token.kind == "end":
            self.fail("it ends where a term should follow", token)
        if token.kind not in ("name", "backticked"):
            self.fail(f"'{token.text}' is out of place", token)
        if self.next_operator() == "(":
            return self.call(unquoted(token), self.arguments(self.take(), depth))
        return Name(unquoted(token))

    def number(self, token: Token) -> Expression:
        if token.text.endswith("i"):
            self.fail("a formula cannot hold a complex number", token)
        digits = token.text.removesuffix("L")
        try:
            return Constant(float.fromhex(digits) if digits[:2].lower() == "0x" else float(digits), token.text)
        except OverflowError:
            return Constant(math.inf)

    def call(self, function: str, arguments: Arguments) -> Expression:
        match function, arguments:
            case "Q", ((None, Constant(str() as name)),) if name:  # Python's formula libraries quote a name so.
                return Name(name)
        return Invocation(function, arguments)

    def with_suffix(self, target: Expression, depth: int) -> Expression | None:
        """The target with the index or member that follows it, or None if none does."""
        if not isinstance(target, Name):
            return self.indexed(target, depth)
        # To a formula, a part of a variable such as `Auto$mpg` is one variable.
        longer = self.member(target) if self.next_operator() == "$" else self.indexed(target, depth)
        return None if longer is None else Part(deparse(longer))

    def indexed(self, target: Expression, depth: int) -> Subscript | None:
        if self.next_operator() not in ("[", "[["):
            return None
        opening = self.take()
        return Subscript(target, self.arguments(opening, depth), is_double=opening.text == "[[")

    def member(self, target: Expression) -> Member:
        """`target$name`, from the dollar on."""
        self.take()
        if self.token.kind not in ("name", "backticked", "string"):
            self.fail("a name must follow '$'")
        return Member(target, unquoted(self.take()))

    def enclosed(self, opening: Token, depth: int) -> Expression:
        inner = self.expression(depth + 1)
        self.close(opening)
        return inner

    def arguments(self, opening: Token, depth: int) -> Arguments:
        """What stands between the opening bracket, which has been taken, and its partner."""
        arguments: list[tuple[str | None, Expression]] = []
        while self.token.text != _CLOSING[opening.text] and self.token.kind != "end":
            if arguments:
                if self.token.text != ",":
                    self.fail("a comma or an operator is missing")
                self.take()
            name = None
            if self.token.kind in ("name", "backticked", "string") and self.tokens[self.position + 1].text == "=":
                name = unquoted(self.take())
                self.take()
            is_left_out = self.token.text in (",", _CLOSING[opening.text]) and self.may_leave_out(opening)
            arguments.append((name, EMPTY if is_left_out else self.expression(depth + 1)))
        self.close(opening)
        return tuple(arguments)

    def may_leave_out(self, opening: Token) -> bool:
        """Whether an argument may be empty in these brackets, as the first is in `x[, 2]`."""
        return opening.text == "["

    def close(self, opening: Token) -> None:
        """Take the partner of an opening bracket. That of `[[` is two tokens."""
        for _ in opening.text:
            if self.token.kind == "end":
                self.fail(f"this {_BRACKET_NAMES[opening.text]} '{opening.text}' is never closed", opening)
            if self.token.text != _CLOSING[opening.text]:
                self.fail("an operator is missing")
            self.take()

    def check_depth(self, depth: int) -> None:
        if depth > MAX_NESTING:
            raise UnsupportedError(f"The formula is nested too deeply: the limit is {MAX_NESTING} levels.")

    def fail(self, reason: str, token: Token | None = None) -> NoReturn:
        """Refuse the text, pointing at the token, which is the next one unless another is given."""
        token = token or self.token
        left = max(token.start - 50, 0)
        excerpt = re.sub(r"\s", " ", self.text[left : token.start + 30])
        pointer = "^".rjust(token.start - left + 1)
        cause = _likely_cause(token, reason)
        raise StatclfError(f"Syntax error at character {token.start + 1}: {cause}.\n  {excerpt}\n  {pointer}")


def _likely_cause(token: Token, reason: str) -> str:
    """What the writer of a formula probably did wrong, where the token says more than the parser's own reason."""
    if token.kind == "stray" and token.text in "'\"`":
        return f"this {token.text} is never closed"
    if token.text == "$":
        return "'$' must follow a variable's name"
    if token.text in ("=", "<-", "<<-"):
        return "a formula cannot assign (compare with '==', or write '< -' with a space)"
    if token.kind == "stray" or (token.kind == "symbol" and token.text not in _FORMULA_SYMBOLS):
        return f"'{token.text}' is not formula syntax (write a name with unusual characters in `backticks`)"
    if token.text in _PYTHON_LOGIC and reason.endswith("missing"):
        return f"R writes '{token.text}' as '{_PYTHON_LOGIC[token.text]}'"
    if token.kind == "name" and reason.endswith("missing"):
        return f"{reason} (write a name with a space in `backticks`)"
    return reason
