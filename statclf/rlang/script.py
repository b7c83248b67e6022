"""Read a whole R script: the grammar of formulas, extended to statements. Nothing here runs the script."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NoReturn

from statclf.errors import StatclfError
from statclf.rlang.parser import INFIX_LEVELS, MAX_NESTING, Parser
from statclf.rlang.tokens import RESERVED_WORDS, Token, unquoted
from statclf.rlang.tree import (
    EMPTY,
    Application,
    Arguments,
    Assignment,
    Braces,
    Constant,
    Definition,
    Expression,
    For,
    If,
    Invocation,
    Jump,
    Statement,
    Unary,
    While,
)

_TYPOGRAPHIC = {"“": '"', "”": '"', "‘": "'", "’": "'", "−": "-", "–": "-", "∼": "~", "˜": "~", "∗": "*"}


def parse_script(text: str, first_line: int = 1) -> Braces:
    """The statements of a script. `first_line` is the number of the text's first line in the file that holds it."""
    return _ScriptParser(text, first_line).statements(closing="", depth=0)


class _ScriptParser(Parser):
    def __init__(self, text: str, first_line: int) -> None:
        super().__init__(text)
        self.first_line = first_line
        self.line_ends = [found.start() for found in re.finditer("\n", text)]
        self.unplaced_comments = deque(self.comments)
        # Outside brackets, an expression that is complete at the end of its line ends there.
        self.lines_matter = True

    def line_of(self, offset: int) -> int:
        return bisect_left(self.line_ends, offset) + self.first_line

    @property
    def taken_until(self) -> int:
        return self.tokens[self.position - 1].end if self.position else 0

    def starts_line(self) -> bool:
        return self.line_of(self.taken_until) < self.line_of(self.token.start)

    @contextmanager
    def where_lines_matter(self, lines_matter: bool) -> Iterator[None]:
        outside = self.lines_matter
        self.lines_matter = lines_matter
        yield
        self.lines_matter = outside

    # Statements and their comments

    def statements(self, closing: str, depth: int) -> Braces:
        """The statements up to the closing brace, which is left to take, or up to the end of the text."""
        statements: list[Statement] = []
        with self.where_lines_matter(True):
            while self.token.text != closing and self.token.kind != "end":
                if self.token.text == ";":
                    self.take()
                    continue
                statement = self.statement(depth)
                if self.token.text == ";":
                    self.take()
                elif not (self.token.text in (closing, "") or self.starts_line()):
                    self.fail(f"'{self.token.text[:20]}' is out of place")
                statements.append(replace(statement, beside=self.comment_beside()))
        return Braces(tuple(statements), tuple(self.remarks_above()))

    def statement(self, depth: int) -> Statement:
        above = self.remarks_above()
        start = self.token.start
        expression = self.expression(depth)
        while self.unplaced_comments and self.unplaced_comments[0].start < self.taken_until:
            above.append(self.unplaced_comments.popleft().text)
        return Statement(expression, self.line_of(start), self.text[start : self.taken_until], tuple(above))

    def remarks_above(self) -> list[str]:
        """The comments before the next token, with an empty string wherever the author left lines blank."""
        remarks = []
        line = self.line_of(self.taken_until)
        while self.unplaced_comments and self.unplaced_comments[0].start < self.token.start:
            comment = self.unplaced_comments.popleft()
            if self.line_of(comment.start) > line + 1:
                remarks.append("")
            remarks.append(comment.text)
            line = self.line_of(comment.start)
        if self.line_of(self.token.start) > line + 1:
            remarks.append("")
        return remarks

    def comment_beside(self) -> str:
        """The comment that ends the line, if nothing stands between the last token and it."""
        if not self.unplaced_comments:
            return ""
        start = self.unplaced_comments[0].start
        is_beside = self.line_of(start) == self.line_of(self.taken_until) and (
            start < self.token.start or self.token.kind == "end"
        )
        return self.unplaced_comments.popleft().text if is_beside else ""

    def body(self, depth: int) -> Braces:
        """What follows `function()`, `if ()` and their kin."""
        statement = self.statement(depth + 1)
        if isinstance(braced := statement.expression, Braces):
            if not braced.statements:
                return replace(braced, below=statement.above + braced.below)
            first, *others = braced.statements
            return replace(braced, statements=(replace(first, above=statement.above + first.above), *others))
        return Braces((statement,))

    # Expressions

    def next_operator(self) -> str:
        return "" if self.lines_matter and self.starts_line() else self.token.text

    def infix_level(self) -> int:
        operator = self.next_operator()
        if operator == "|>" or (operator.startswith("%") and self.token.kind == "symbol"):
            return INFIX_LEVELS["%in%"]
        return INFIX_LEVELS.get(operator, -1)

    def expression(self, depth: int) -> Expression:
        left = self.operation(0, depth)
        while self.next_operator() in ("->", "->>"):
            is_outer = self.take().text == "->>"
            depth += 1
            left = Assignment(self.operation(0, depth), left, is_outer)
        if self.next_operator() in ("<-", "<<-", "="):
            is_outer = self.take().text == "<<-"
            return Assignment(left, self.expression(depth + 1), is_outer)
        return left

    def primary(self, depth: int) -> Expression:
        opening = self.token
        match opening.text:
            case "{":
                self.take()
                block = self.statements("}", depth + 1)
                self.close(opening)
                return block
            case "function" | "\\":
                self.take()
                return Definition(self.parameters(depth), self.body(depth))
            case "if":
                self.take()
                return self.branches(depth)
            case "for":
                self.take()
                return self.loop_over_values(depth)
            case "while":
                self.take()
                return While(self.enclosed(self.expect("("), depth), self.body(depth))
            case "repeat":
                self.take()
                return While(Constant(True), self.body(depth))
            case "break" | "next":
                return Jump(self.take().text)
            case "?":
                self.take()
                return Unary("?", self.operation(0, depth + 1))
            case "else" | "in":
                self.fail(f"'{opening.text}' is out of place")
        return super().primary(depth)

    def branches(self, depth: int) -> If:
        condition = self.enclosed(self.expect("("), depth)
        then = self.body(depth)
        if self.token.text != "else":
            return If(condition, then, None)
        self.take()
        return If(condition, then, self.body(depth))

    def loop_over_values(self, depth: int) -> For:
        opening = self.expect("(")
        variable = self.new_name()
        self.expect("in")
        return For(variable, self.enclosed(opening, depth), self.body(depth))

    def parameters(self, depth: int) -> tuple[tuple[str, Expression], ...]:
        opening = self.expect("(")
        defaults: dict[str, Expression] = {}
        with self.where_lines_matter(False):
            while self.token.text != ")" and self.token.kind != "end":
                if defaults:
                    self.expect(",")
                token = self.token
                name = self.new_name()
                if name in defaults:
                    self.fail(f"the function has two parameters named '{name}'", token)
                defaults[name] = EMPTY
                if self.token.text == "=":
                    self.take()
                    defaults[name] = self.expression(depth + 1)
        self.close(opening)
        return tuple(defaults.items())

    def new_name(self) -> str:
        if self.token.kind not in ("name", "backticked") or self.token.text in RESERVED_WORDS:
            self.fail("a name is missing")
        return unquoted(self.take())

    def with_suffix(self, target: Expression, depth: int) -> Expression | None:
        match self.next_operator():
            case "$":
                return self.member(target)
            case "@":
                return Invocation("slot", ((None, target), (None, Constant(self.member(target).name))))
            case "(":
                return Application(target, self.arguments(self.take(), depth))
        return self.indexed(target, depth)

    def call(self, function: str, arguments: Arguments) -> Expression:
        return Invocation(function, arguments)

    def enclosed(self, opening: Token, depth: int) -> Expression:
        with self.where_lines_matter(False):
            return super().enclosed(opening, depth)

    def arguments(self, opening: Token, depth: int) -> Arguments:
        with self.where_lines_matter(False):
            return super().arguments(opening, depth)

    def may_leave_out(self, opening: Token) -> bool:
        return True

    # Refusals

    def expect(self, text: str) -> Token:
        if self.token.text != text:
            self.fail(f"'{text}' is missing")
        return self.take()

    def check_depth(self, depth: int) -> None:
        if depth > MAX_NESTING:
            self.fail(f"the code is nested too deeply: the limit is {MAX_NESTING} levels")

    def fail(self, reason: str, token: Token | None = None) -> NoReturn:
        token = token or self.token
        if token.kind == "stray" and token.text in "'\"`":
            reason = f"this {token.text} is never closed"
        elif token.kind == "stray":
            hint = f" (type {_TYPOGRAPHIC[token.text]} in its place)" if token.text in _TYPOGRAPHIC else ""
            reason = f"R has no use for {token.text!r} here{hint}"
        column = token.start - self.text.rfind("\n", 0, token.start)
        raise StatclfError(f"Syntax error at line {self.line_of(token.start)}, column {column}: {reason}.")
