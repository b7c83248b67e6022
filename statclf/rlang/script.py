"""Read a whole R script: the grammar of formulas, extended to statements. Nothing here runs the script."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NoReturn

from statclf.errors import StatclfError, UnsupportedError
from statclf.rlang.parser import INFIX_LEVELS, MAX_NESTING, Parser
from statclf.rlang.tokens import RESERVED_WORDS, Token, unknown_escape, unquoted
from statclf.rlang.tree import (
    EMPTY,
    Application,
    Arguments,
    Assignment,
    Braces,
    Chain,
    Constant,
    Definition,
    Expression,
    For,
    If,
    Invocation,
    Jump,
    Member,
    Name,
    Parenthesised,
    Statement,
    Subscript,
    Unary,
    Unreadable,
    While,
)

_TYPOGRAPHIC = {"“": '"', "”": '"', "‘": "'", "’": "'", "−": "-", "–": "-", "∼": "~", "˜": "~", "∗": "*"}
_BRACKET_DEPTHS = {"(": 1, "[": 1, "{": 1, "[[": 2, ")": -1, "]": -1, "}": -1}
_HEADED = ("if", "for", "while", "function", "\\")  # A body follows their parentheses, perhaps on the next line.


class RSyntaxError(StatclfError):
    """Text that R itself would not read, as against text that is past one of our limits."""


def parse_script(text: str, lines: int | Sequence[int] = 1, *, goes_on: bool = False) -> Braces:
    """The statements of a script. `lines` numbers the text's first line, or each line, as the file that holds it does.

    If it `goes_on`, a top-level statement with a syntax error is `Unreadable`, provided that its end is plain to see.
    """
    return _ScriptParser(text, lines, goes_on).statements(closing="", depth=0)


class _ScriptParser(Parser):
    def __init__(self, text: str, lines: int | Sequence[int], goes_on: bool) -> None:
        super().__init__(text)
        self.goes_on = goes_on
        self.line_ends = [found.start() for found in re.finditer("\n", text)]
        self.numbers = range(lines, lines + len(self.line_ends) + 1) if isinstance(lines, int) else lines
        self.unplaced_comments = deque(self.comments)
        # Outside brackets, an expression that is complete at the end of its line ends there.
        self.lines_matter = True

    def line_of(self, offset: int) -> int:
        return bisect_left(self.line_ends, offset)

    def number_of_line(self, offset: int) -> int:
        return self.numbers[self.line_of(offset)]

    @property
    def taken_until(self) -> int:
        return self.tokens[self.position - 1].end if self.position else 0

    def starts_line(self) -> bool:
        return self.line_of(self.taken_until) < self.line_of(self.token.start)

    @contextmanager
    def where_lines_matter(self, lines_matter: bool) -> Iterator[None]:
        outside = self.lines_matter
        self.lines_matter = lines_matter
        try:
            yield
        finally:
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
                may_fail = self.goes_on and not closing
                statement = self.statement_or_unreadable() if may_fail else self.whole_statement(closing, depth)
                statements.append(replace(statement, beside=self.comment_beside()))
        return Braces(tuple(statements), tuple(self.remarks_above()))

    def whole_statement(self, closing: str, depth: int) -> Statement:
        statement = self.statement(depth)
        if self.token.text == ";":
            self.take()
        elif not (self.token.text in (closing, "") or self.starts_line()):
            self.fail(f"'{self.token.text[:20]}' is out of place")
        return statement

    def statement_or_unreadable(self) -> Statement:
        first = self.position
        start = self.token.start
        # `statement` will find only the blank line, which is not wanted twice.
        above = tuple(self.remarks_above())
        try:
            statement = self.whole_statement("", 0)
        except RSyntaxError as error:
            self.position = first
            if not self.pass_over_statement():
                raise
            while self.unplaced_comments and self.unplaced_comments[0].start < self.taken_until:
                self.unplaced_comments.popleft()  # It is in the statement's source.
            source = self.text[start : self.taken_until]
            return Statement(Unreadable(source, str(error)), self.number_of_line(start), source, above)
        return replace(statement, above=(*above, *filter(None, statement.above)))

    def pass_over_statement(self) -> bool:
        """Take tokens up to the first line's end at which nothing is left open. False if that is not to be trusted.

        Text that runs over a line's end may come from a missing quote, which turns all later code and text inside out.
        """
        depth = 0
        awaits_body = False
        while self.token.kind != "end":
            token = super().take()
            if "\n" in token.text or (token.kind == "stray" and token.text in "'\"`rR" and self.token.kind == "end"):
                return False
            if depth == 0 and token.text != "(":
                awaits_body = token.text in _HEADED
            depth = max(depth + _BRACKET_DEPTHS.get(token.text, 0), 0)
            is_operator = token.kind == "symbol" and token.text not in (*_BRACKET_DEPTHS, ";", "_", "?")
            is_open = depth or awaits_body or is_operator or token.text in ("else", "repeat")
            if not is_open and self.starts_line() and self.token.text not in ("else", "{"):
                return True
        return depth == 0

    def statement(self, depth: int) -> Statement:
        above = self.remarks_above()
        start = self.token.start
        expression = self.expression(depth)
        while self.unplaced_comments and self.unplaced_comments[0].start < self.taken_until:
            above.append(self.unplaced_comments.popleft().text)
        return Statement(expression, self.number_of_line(start), self.text[start : self.taken_until], tuple(above))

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
        whole = self.assignment(depth)
        while self.next_operator() == "?":  # as in `methods?show`, which asks for help of one type
            self.take()
            whole = Unary("?", self.assignment(depth + 1))
        return whole

    def assignment(self, depth: int) -> Expression:
        left = self.operation(0, depth)
        while self.next_operator() in ("->", "->>"):
            is_outer = self.take().text == "->>"
            depth += 1
            left = Assignment(self.operation(0, depth), left, is_outer)
        if self.next_operator() in ("<-", "<<-", "="):
            is_outer = self.take().text == "<<-"
            return Assignment(left, self.assignment(depth + 1), is_outer)
        if self.next_operator() == ":=":
            return Invocation(self.take().text, ((None, left), (None, self.assignment(depth + 1))))
        return left

    def chain(self, first: Expression, rest: list[tuple[str, Expression]], depth: int) -> Expression:
        """In `d |> _$x`, all that comes before the pipe takes the place of the placeholder."""
        kept: list[tuple[str, Expression]] = []
        for operator, operand in rest:
            if operator == "|>" and _is_part_of_placeholder(operand):
                first = _filled(operand, Parenthesised(Chain(first, tuple(kept))) if kept else first)
                kept = []
                depth += 2
                self.check_depth(depth)
            else:
                kept.append((operator, operand))
        return Chain(first, tuple(kept)) if kept else first

    def take(self) -> Token:
        if escape := unknown_escape(self.token):
            self.fail(f"R has no escape {escape} (write a backslash as two)")
        return super().take()

    def number(self, token: Token) -> Expression:
        if token.text.endswith("i"):
            return Invocation("base::complex", (("imaginary", super().number(token._replace(text=token.text[:-1]))),))
        return super().number(token)

    def spelt_name(self, depth: int) -> Expression:
        """A name with a package and blanks or quotes, as in `stats :: "sd"`, or text that is called as a function."""
        name = unquoted(self.take())
        if self.token.text in ("::", ":::"):
            name += self.take().text
            if self.token.kind not in ("name", "backticked", "string"):
                self.fail("a name must follow '::'")
            name += unquoted(self.take())
        elif self.next_operator() != "(":
            return Constant(name)
        return self.call(name, self.arguments(self.take(), depth)) if self.next_operator() == "(" else Name(name)

    def primary(self, depth: int) -> Expression:
        opening = self.token
        is_word = opening.kind in ("name", "backticked")
        if opening.kind == "string" or (is_word and self.tokens[self.position + 1].text in ("::", ":::")):
            return self.spelt_name(depth)
        match opening.text:
            case "_":
                return Name(self.take().text)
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
                return Unary("?", self.assignment(depth + 1))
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
                return Invocation("@", ((None, target), (None, Constant(self.member(target).name))))
            case "(":
                return Application(target, self.arguments(self.take(), depth))
        return self.indexed(target, depth)

    def call(self, function: str, arguments: Arguments) -> Expression:
        """Some of R's syntax may be written as a call."""
        match function, arguments:
            case "<-" | "=" | "<<-", ((None, target), (None, value)):
                return Assignment(target, value, function == "<<-")
            case "if", ((None, condition), *branches) if len(branches) in (1, 2):
                then, *otherwise = (Braces((Statement(each, 0, ""),)) for _, each in branches)
                return If(condition, then, otherwise[0] if otherwise else None)
            case "(", ((None, inner),):
                return Parenthesised(inner)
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
            line = self.number_of_line(self.token.start)
            raise UnsupportedError(f"The code at line {line} is nested too deeply: the limit is {MAX_NESTING} levels.")

    def fail(self, reason: str, token: Token | None = None) -> NoReturn:
        token = token or self.token
        if token.kind == "stray" and token.text in "'\"`":
            reason = f"this {token.text} is never closed"
        elif token.kind == "stray":
            hint = f" (type {_TYPOGRAPHIC[token.text]} in its place)" if token.text in _TYPOGRAPHIC else ""
            reason = f"R has no use for {token.text!r} here{hint}"
        column = token.start - self.text.rfind("\n", 0, token.start)
        raise RSyntaxError(f"Syntax error at line {self.number_of_line(token.start)}, column {column}: {reason}.")


def _is_part_of_placeholder(node: Expression) -> bool:
    return isinstance(node, Member | Subscript) and (node.target == Name("_") or _is_part_of_placeholder(node.target))


def _filled(node: Expression, value: Expression) -> Expression:
    return replace(node, target=_filled(node.target, value)) if isinstance(node, Member | Subscript) else value
