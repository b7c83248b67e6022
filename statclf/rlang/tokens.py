"""Split R's source text into tokens."""

import re
import sys
from typing import Literal, NamedTuple, TypeAlias, cast

TokenKind: TypeAlias = Literal["number", "name", "backticked", "string", "symbol", "comment", "stray", "end"]

NAME_PATTERN = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
RESERVED_WORDS = frozenset(
    {"if", "else", "repeat", "while", "function", "for", "next", "break", "in"}
    | {"TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"}
)

_TOKEN = re.compile(
    rf"""\s*+(?:
      (?P<comment>\#[^\n]*)
    | (?P<number>(?:0[xX](?:[0-9a-fA-F]*+\.[0-9a-fA-F]*+(?<![xX]\.)|[0-9a-fA-F]+)(?:[pP][-+]?[0-9]+)?
        | (?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)[Li]?)
    | (?P<apostrophe>(?<=[a-zA-Z])(?<!else)(?<!\bin)(?<!repeat)'(?=[a-z]))
    | (?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'
        | [rR](?P<quote>["'])(?P<dashes>-*)(?:\(.*?\)|\[.*?\]|\{{.*?\}})(?P=dashes)(?P=quote))
    | (?P<name>(?![rR]["'])(?:{NAME_PATTERN}:::?)?{NAME_PATTERN})
    | (?P<backticked>`(?:[^`\\]|\\.)++`)
    | (?P<symbol>\*\*|%[^%\n]*%|[=!<>:]=|:::?|&&|\|\||\|>|<<?-|->>?|\[\[|[-+*/^:~!&|<>=(),\[\]{{}};$@?\\_])
    | (?P<end>\Z)
    | (?P<stray>.))""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(
    r"""(?P<bytes>(?:\\x[0-9a-fA-F]{1,2}|\\[0-7]{1,3})++)
    | \\(?P<unicode>u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|[uU]\{[0-9a-fA-F]{1,8}\})
    | \\(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_CONTROL_CHARACTERS = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
_LITERAL_CHARACTERS = "\\'\"` \n"


class Token(NamedTuple):
    kind: TokenKind
    text: str
    start: int
    end: int


def tokenise(text: str) -> list[Token]:
    """The tokens, comments included, and last of all one of the kind "end".

    A character that R has no use for is "stray", and so is the apostrophe of a word such as "isn't". Reading stops at
    a quote that is never closed, since nothing after it can be told from text.
    """
    tokens = []
    for found in _TOKEN.finditer(text):
        group = found.lastgroup or "end"
        if group == "end":
            break
        kind = "stray" if group == "apostrophe" else cast(TokenKind, group)
        spelling = "^" if found[group] == "**" else found[group]
        tokens.append(Token(kind, spelling, *found.span(group)))
        if group == "stray" and spelling in "'\"`rR":
            break
    last = len(text.rstrip())
    return [*tokens, Token("end", "", last, last)]


def unquoted(token: Token) -> str:
    """The text that a name, a backticked name or a string stands for."""
    if token.kind == "name":
        return token.text
    if token.text[0] in "rR":
        return token.text[2:-1].strip("-")[1:-1]
    # Two escapes may be the halves of one character, as in "\ud83d\ude00".
    halves = _ESCAPE.sub(_escaped_character, token.text[1:-1]).encode("utf-16", "surrogatepass")
    return halves.decode("utf-16", "replace")


def unknown_escape(token: Token) -> str | None:
    """The first backslash in a string or a backticked name that R refuses, with the letter after it."""
    if token.kind not in ("string", "backticked") or token.text[0] in "rR":
        return None
    letters = (escape["other"] for escape in _ESCAPE.finditer(token.text) if escape["other"])
    return next((f"\\{each}" for each in letters if each not in (*_CONTROL_CHARACTERS, *_LITERAL_CHARACTERS)), None)


def _escaped_character(escape: re.Match[str]) -> str:
    if escape["other"]:
        return _CONTROL_CHARACTERS.get(escape["other"], escape["other"])
    if escape["bytes"]:
        codes = [int(each[1:], 16) if each[0] == "x" else int(each, 8) for each in escape["bytes"].split("\\")[1:]]
        try:
            return bytes(codes).decode()
        except ValueError:
            return "".join(map(chr, codes))  # Scripts that are written so mean Latin-1.
    code = int(escape["unicode"][1:].strip("{}"), 16)
    return "\N{REPLACEMENT CHARACTER}" if code > sys.maxunicode else chr(code)
