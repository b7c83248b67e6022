"""Code with a syntax error costs only its own statement or chunk. What it seems to do is read off its tokens."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from statclf.porting.syntax import refused
from statclf.rlang.script import RSyntaxError, parse_script
from statclf.rlang.tokens import RESERVED_WORDS, Token, tokenise, unquoted
from statclf.rlang.tree import NULL, Assignment, Braces, Expression, Invocation, Name, Statement, Unreadable

# Many lines of Python would pass for R, but these would not.
_PYTHON = re.compile(r"(import|from|def|class) [\w.]")
_SURELY_R = re.compile(r"[\w.$]+\s*<-|(library|require)\(")
# Without a line that is surely R, a file needs this many readable statements for each that is not, after the first.
_READABLE_FOR_EACH = 4


def read_script(text: str) -> Braces:
    """Its statements, with a refusal for each that cannot be read. Text that is not R at all raises the first error."""
    script = parse_script(text, goes_on=True)
    unreadable = [each.expression for each in script.statements if isinstance(each.expression, Unreadable)]
    readable = [each for each in script.statements if not isinstance(each.expression, Unreadable)]
    if unreadable and not _is_r(readable, unreadable):
        raise RSyntaxError(unreadable[0].error)
    statements = (
        replace(each, expression=_refusal(each.source, _as_reason(each.expression.error)))
        if isinstance(each.expression, Unreadable)
        else each
        for each in script.statements
    )
    return Braces(tuple(statements), script.below)


def read_chunk(code: str, lines: Sequence[int]) -> Braces:
    """Its statements. knitr runs nothing of a chunk that has a syntax error, so that is refused whole."""
    try:
        return parse_script(code, lines)
    except RSyntaxError as error:
        blank_lines = code[: len(code) - len(code.lstrip())].count("\n")
        return unread_chunk(code, lines[blank_lines], _as_reason(str(error)))


def unread_chunk(code: str, line: int, reason: str) -> Braces:
    return Braces((Statement(_refusal(code, reason), line, code.strip()),))


def _as_reason(error: str) -> str:
    return f"there is a {error[0].lower()}{error[1:].removesuffix('.')}"


def _is_r(readable: list[Statement], unreadable: list[Unreadable]) -> bool:
    if any(_SURELY_R.match(each.source) for each in readable):
        return True
    return (
        any(isinstance(each.expression, Assignment | Invocation) for each in readable)
        and len(unreadable) <= 1 + len(readable) / _READABLE_FOR_EACH
        and not any(_PYTHON.match(each.text) for each in unreadable)
    )


def _refusal(code: str, reason: str) -> Expression:
    """It holds the assignments and calls that the code seems to make, so that no later statement uses a stale value."""
    readings = [tokenise(code)]
    if any("\n" in token.text or token.kind == "stray" for token in readings[0]):
        readings += map(tokenise, code.split("\n"))  # A missing quote may hide whole lines.
    seeming = (_seeming_steps([token for token in tokens if token.kind != "comment"]) for tokens in readings)
    return refused(reason, *dict.fromkeys(step for steps in seeming for step in steps))


def _seeming_steps(tokens: list[Token]) -> Iterator[Expression]:
    openings: dict[int, int] = {}  # the place of each closing bracket's partner
    open_places: list[int] = []
    for place, token in enumerate(tokens[:-1]):
        target = None
        match token.text:
            case "(" | "[" | "[[":
                open_places += [place] * len(token.text)
            case ")" | "]" if open_places:
                openings[place] = open_places.pop()
            case "<-" | "<<-" | "=" | "%<>%" | "in":
                target = _root_of_target(tokens, place - 1, openings)
                if token.text == "=" and open_places and target > 0 and tokens[target - 1].text in ("(", "[", ","):
                    continue  # It names an argument.
            case "->" | "->>":
                target = place + 1
            case _ if _is_name(token) and tokens[place + 1].text == "(":
                yield Invocation(unquoted(token), ())
        while target is not None and _is_name(tokens[target]):
            if tokens[target + 1].text != "(":
                yield Assignment(Name(unquoted(tokens[target])), NULL)
                break
            target += 2  # `names(d) <-` changes d.


def _root_of_target(tokens: list[Token], place: int, openings: dict[int, int]) -> int:
    """The place of the first token of a target such as `d$x[2]`, given that of its last."""
    while place > 0:
        if place in openings:
            place = openings[place] - 1
        elif tokens[place - 1].text in ("$", "@"):
            place -= 2
        else:
            break
    return place


def _is_name(token: Token) -> bool:
    return token.kind in ("name", "backticked") and token.text not in (*RESERVED_WORDS, "...")
