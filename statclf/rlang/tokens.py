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
    | (?P<number>(?:0[xX][0-9a-fA-F]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)L?)
    | (?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'
        | [rR](?P<quote>["'])(?P<dashes>-*)(?:\(.*?\)|\[.*?\]|\{{.*?\}})(?P=dashes)(?P=quote))
    | (?P<name>(?![rR]["'])(?:{NAME_PATTERN}:::?)?{NAME_PATTERN})
    | (?P<backticked>`(?:[^`\\]|\\.)++`)
    | (?P<symbol>\*\*|%[^%\n]*%|[=!<>]=|&&|\|\||\|>|<<?-|->>?|\[\[|[-+*/^:~!&|<>=(),\[\]{{}};$@?\\])
    | (?P<end>\Z)
    | (?P<stray>.))""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(
    r"""\\(?:
      (?P<hexadecimal>x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|[uU]\{[0-9a-fA-F]{1,8}\})
    | (?P<octal>[0-7]{1,3})
    | (?P<other>.))""",
    re.VERBOSE | re.DOTALL,
)
_CONTROL_CHARACTERS = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
_SURROGATES = range(0xD800, 0xE000)


class Token(NamedTuple):
    kind: TokenKind
    text: str
    start: int
    end: int


def tokenise(text: str) -> list[Token]:
    """The tokens, comments included, and last of all one of the kind "end".

    Reading stops at a stray character, such as a quote that is never closed, since no parse can get past it.
    """
    tokens = []
    for found in _TOKEN.finditer(text):
        kind = cast(TokenKind, found.lastgroup)
        if kind == "end":
            break
        spelling = "^" if found[kind] == "**" else found[kind]
        tokens.append(Token(kind, spelling, *found.span(kind)))
        if kind == "stray":
            break
    last = len(text.rstrip())
    return [*tokens, Token("end", "", last, last)]


def unquoted(token: Token) -> str:
    """The text that a name, a backticked name or a string stands for."""
    if token.kind == "name":
        return token.text
    if token.text[0] in "rR":
        return token.text[2:-1].strip("-")[1:-1]
    return _ESCAPE.sub(_escaped_character, token.text[1:-1])


def _escaped_character(escape: re.Match[str]) -> str:
    if escape["other"]:
        return _CONTROL_CHARACTERS.get(escape["other"], escape["other"])
    code = int(escape["octal"], 8) if escape["octal"] else int(escape["hexadecimal"][1:].strip("{}"), 16)
    return "\N{REPLACEMENT CHARACTER}" if code > sys.maxunicode or code in _SURROGATES else chr(code)
