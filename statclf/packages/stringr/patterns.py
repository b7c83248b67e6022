"""stringr's patterns: fixed text, or ICU's regular expressions rewritten for the `regex` library.

Only what the two are known to read alike is rewritten. The rest is refused.
"""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from statclf.base.flags import as_flag
from statclf.base.regular_expressions import Match, Pattern, bracket, check_repeats, literal
from statclf.errors import StatclfError, UnsupportedError, brief
from statclf.rlang.kinds import Kind
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given

Anchor: TypeAlias = Literal["", "start", "end"]

_LINE_ENDS = r"\n-\r\x85\u2028\u2029"
_END = rf"(?:(?=(?:\r\n|[{_LINE_ENDS}])?\Z)(?!(?<=\r)\n))"
_INVISIBLE = r"\p{White_Space}\p{Cc}\p{Cs}\p{Cn}"
_CLASSES = {
    "alnum": r"\p{Alphabetic}\p{Nd}",
    "alpha": r"\p{Alphabetic}",
    "ascii": r"\x00-\x7f",
    "blank": r"\t\p{Zs}",
    "cntrl": r"\p{Cc}",
    "digit": r"\p{Nd}",
    "graph": f"[^{_INVISIBLE}]",
    "lower": r"\p{Lowercase}",
    "print": rf"[^{_INVISIBLE}]\p{{Zs}}",
    "punct": r"\p{P}",  # Unlike POSIX's, it has no symbols such as $ and +.
    "space": r"\p{White_Space}",
    "symbol": r"\p{S}",
    "upper": r"\p{Uppercase}",
    "xdigit": r"\p{Nd}\p{Hex_Digit}",
}
_ESCAPES = {"s": r"\p{White_Space}", "S": r"\P{White_Space}", **{each: f"\\{each}" for each in "dDwWafnrt"}}
_OUTSIDE_BRACKETS = {
    ".": f"[^{_LINE_ENDS}]",
    "^": r"\A",
    "$": _END,
    r"\Z": _END,
    r"\z": r"\Z",
    **{each: each for each in "()|*+?"},
    **{f"\\{each}": f"\\{each}" for each in "AbB123456789"},
}
_SHARED = r"""\[:(?P<name>\w+):\]
      | (?P<property>\\[pP]\{\w+\})
      | \\(?:x|u)(?P<code>(?<=u)[0-9a-fA-F]{4}|(?<=x)[0-9a-fA-F]{2}|(?<=x)\{[0-9a-fA-F]{1,5}\})
      | \\(?P<escape>.)"""
_TOKEN = re.compile(
    rf"""{_SHARED}
      | (?P<bracket>\[\^?+\]?+(?:\[:\w+:\]|\\.|[^\]\\])*+\])
      | (?P<group>\(\?(?:[:=!>]|<[=!]|<[A-Za-z][A-Za-z0-9]*>|-?i[:)]))
      | (?P<repeat>\{{\d+(?:,\d*)?\}})
      | (?P<refused>\(\?|[\[{{}}\\]) | .""",
    re.VERBOSE | re.DOTALL,
)
_CHARACTER = r"\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|\\x\{[0-9a-fA-F]{1,5}\}|\\[\Wafnrt]|[^\\\[]"
_MEMBER = re.compile(
    rf"(?P<refused>\[(?!:\w+:\])|&&|--) | (?P<low>{_CHARACTER})-(?!-)(?P<high>{_CHARACTER}) | {_SHARED} | .",
    re.VERBOSE | re.DOTALL,
)


def _atom(token: re.Match[str]) -> str:
    """What means the same within brackets and outside them."""
    name = token["name"]
    escape = token["escape"]
    if token["refused"] or name and name not in _CLASSES or escape and escape.isalnum() and escape not in _ESCAPES:
        raise UnsupportedError(f"statclf cannot read its {token[0]}")
    if name:
        return f"[{_CLASSES[name]}]"
    if token["code"]:
        return literal(chr(int(token["code"].strip("{}"), 16)))
    return token["property"] or _ESCAPES.get(escape) or literal(escape or token[0])


def _member(member: re.Match[str]) -> str:
    if member["low"]:
        return "-".join(_atom(end) for text in member.group("low", "high") for end in _MEMBER.finditer(text))
    return _atom(member)


def _token(token: re.Match[str]) -> str:
    if token["bracket"]:
        return bracket(token[0], _MEMBER, _member)
    return token["group"] or token["repeat"] or _OUTSIDE_BRACKETS.get(token[0]) or _atom(token)


@functools.lru_cache(maxsize=256)
def _compiled(pattern: str, is_fixed: bool, ignore_case: bool, anchor: Anchor) -> Pattern:
    import regex as library

    if not pattern:
        raise StatclfError("The pattern must not be empty.")
    flags = "(?V1)" + "(?-f)" * is_fixed + "(?i)" * ignore_case
    start = r"\A" if anchor == "start" else ""
    end = (r"\Z" if is_fixed else _END) if anchor == "end" else ""
    try:
        tokens = [] if is_fixed else list(_TOKEN.finditer(pattern))
        check_repeats(tokens)
        rewritten = literal(pattern) if is_fixed else "".join(map(_token, tokens))
        return Pattern(library.compile(f"{flags}{start}(?:{rewritten}){end}"))
    except (library.error, StatclfError, RecursionError, OverflowError) as error:
        reason = getattr(error, "msg", error)
        raise StatclfError(
            f"The pattern {brief(pattern)} cannot be used: {reason}. To take it as it stands, put it in fixed()."
        ) from None


@dataclass(frozen=True, eq=False)
class Search:
    """One pattern or a vector of them, and how to read it."""

    pattern: object
    is_fixed: bool = False
    ignore_case: bool = False
    anchor: Anchor = ""  # where in the text a match must be

    def compiled(self, pattern: str) -> Pattern:
        return _compiled(pattern, self.is_fixed, self.ignore_case, self.anchor)

    def matches(self, text: str, pattern: str) -> Iterator[Match]:
        """After an empty match ICU moves on by a character, where Python would try for a longer one."""
        sought = self.compiled(pattern)
        start = 0
        while start <= len(text) and (found := sought.search(text, start)) is not None:
            yield found
            start = found.end() + (not found[0])


def as_search(pattern: object) -> Search:
    return pattern if isinstance(pattern, Search) else Search(pattern)


def _kind_of_search(given: Given) -> Kind:
    return Kind(entries={"pattern": given["pattern"]})


@tidyverse_function("stringr::fixed", returns=_kind_of_search, traits=Trait.IGNORES_NAMES)
def fixed(pattern: object, ignore_case: bool = False) -> Search:
    """A pattern for stringr's functions that is plain text, and no regular expression."""
    return Search(pattern, True, as_flag(ignore_case, "ignore_case"))


@tidyverse_function("stringr::regex", returns=_kind_of_search, traits=Trait.IGNORES_NAMES)
def regex(pattern: object, ignore_case: bool = False) -> Search:
    """A regular expression for stringr's functions, which may ignore case."""
    return Search(pattern, False, as_flag(ignore_case, "ignore_case"))
