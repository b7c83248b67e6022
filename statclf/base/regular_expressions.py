"""R's two kinds of regular expression, POSIX's and Perl's, rewritten for the `regex` library.

After a match R searches the rest of the text as if nothing stood before it, which shows in the edges of words and in
`strsplit`. The rewritten patterns do the same through `\\G`, the place at which a search starts.
"""

import functools
import itertools
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from statclf.base.posix_groups import Atom, Group, Part, Repeat, Sharing
from statclf.errors import StatclfError, brief

# "escaping" is POSIX's, but for a backslash within brackets, which escapes as it does in Python.
Dialect: TypeAlias = Literal["posix", "escaping", "perl", "fixed"]
Match: TypeAlias = Any  # of the `regex` library, which is imported when it is first needed

# Nested repeats can make the library backtrack for years on a short text. No sound search comes near this.
_MOST_SECONDS = 20.0
_MOST_REPEATS = 255  # as in R
_MOST_PARTS = 1_000_000

# The classes of a UTF-8 locale. A space that does not break is no space there, and other scripts' digits are letters.
_BLANK = r"\t \u1680\u2000-\u2006\u2008-\u200a\u205f\u3000"
_SPACE = rf"{_BLANK}\n-\r\u2028\u2029"
_ALNUM = r"\p{Alphabetic}\p{Nd}"
_UNPRINTABLE = r"\p{Cc}\p{Cn}\p{Cs}\u2028\u2029"
_POSIX_CLASSES = {
    "alnum": _ALNUM,
    "alpha": f"[[{_ALNUM}]--[0-9]]",
    "blank": _BLANK,
    "cntrl": r"\p{Cc}\u2028\u2029",
    "digit": "0-9",
    "graph": f"[^{_UNPRINTABLE}{_SPACE}]",
    "lower": r"\p{Lowercase}",
    "print": f"[^{_UNPRINTABLE}]",
    "punct": f"[^{_UNPRINTABLE}{_SPACE}{_ALNUM}]",
    "space": _SPACE,
    "upper": r"\p{Uppercase}\p{Lt}",
    "xdigit": "0-9A-Fa-f",
}
_WORD = f"[{_ALNUM}_]"
_POSIX_ESCAPES = {
    "w": _WORD,
    "W": f"[^{_ALNUM}_]",
    "d": "[0-9]",
    "D": "[^0-9]",
    "s": f"[{_SPACE}]",
    "S": f"[^{_SPACE}]",
    "e": r"\x1b",
    "<": rf"(?:\G|(?<!{_WORD}))(?={_WORD})",
    ">": rf"(?!\G)(?<={_WORD})(?!{_WORD})",
    "b": rf"(?:\G|\Z|(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))",
    "B": rf"(?!\G|\Z)(?:(?<={_WORD})(?={_WORD})|(?<!{_WORD})(?!{_WORD}))",
    **{letter: f"\\{letter}" for letter in "afnrt123456789"},
}
_POSIX_TOKEN = re.compile(
    r"""(?P<bracket>\[\^?+\]?+(?:\[:\w*:\]|[^\]])*\])
      | \\Q(?P<quoted>.*?)(?:\\E|\Z)
      | \\x(?P<code>\{[0-9a-fA-F]{1,5}\}|[0-9a-fA-F]{1,2})
      | \\(?P<escape>.)
      | (?P<repeat>(?:[*+?]|\{(?:\d+,?\d*|,\d+)\})\??)
      | (?P<flags>\(\?(?:-?i)?:|\(\?-?i\))
      | (?P<single>.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPING_TOKEN = re.compile(
    r"(?P<escaping>\[\^?+\]?+(?:\[:\w*:\]|[^\]\\])*+\\.(?:\[:\w*:\]|\\.|[^\]\\])*+\]) | " + _POSIX_TOKEN.pattern,
    re.VERBOSE | re.DOTALL,
)
_ESCAPING_MEMBER = re.compile(r"\[:(?P<name>\w*):\]|\\?.", re.DOTALL)
_POSIX_MEMBER = re.compile(r"\[:(?P<name>\w*):\]|(?P<refused>\[[.=:])|(?P<low>.)(?:-(?P<high>.))?", re.DOTALL)
_PERL_GROUP = re.compile(r"\(\?[=!<>P#msx]")

# With perl = TRUE the classes hold only ASCII, although case is still folded beyond it.
_PERL_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "ascii": r"\x00-\x7f",
    "blank": r"\t ",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`\{-~",
    "space": r"\t-\r ",
    "upper": "A-Z",
    "word": "0-9A-Za-z_",
    "xdigit": "0-9A-Fa-f",
}
_PERL_SETS = {
    "d": "0-9",
    "w": _PERL_CLASSES["word"],
    "s": _PERL_CLASSES["space"],
    "h": rf"{_BLANK}\xa0\u180e\u2007\u202f",
    "v": r"\n-\r\x85\u2028\u2029",
}
_PERL_ANCHORS = {"b": r"(?a:\b)", "B": r"(?!(?a:\b))", "z": r"\Z", "Z": r"(?=\n?\Z)", "N": r"[^\n]"}
_PERL_ESCAPE = r"""\\Q(?P<quoted>.*?)(?:\\E|\Z)
      | \\x(?P<code>\{[0-9a-fA-F]{1,5}\}|[0-9a-fA-F]{1,2})
      | (?P<property>\\[pP](?:\{[^}]*\}|.))
      | \\[kg][<{'](?P<group>\w+)[>}']
      | \\(?P<escape>.)"""
_PERL_TOKEN = re.compile(
    rf"""(?P<bracket>\[\^?+\]?+(?:\[:\^?\w*:\]|\\.|[^\]\\])*\]) | {_PERL_ESCAPE}
      | (?P<repeat>\{{(?:\d+,?\d*|,\d+)\}}) | (?P<single>.)""",
    re.VERBOSE | re.DOTALL,
)
_PERL_MEMBER = re.compile(rf"\[:(?P<name>\^?\w*):\] | {_PERL_ESCAPE} | (?P<single>.)", re.VERBOSE | re.DOTALL)
_LOOKS_BACK = re.compile(r"\(\?<[=!]|\\[bBA]|(?<!\[)\^")


@dataclass(frozen=True)
class Pattern:
    """A compiled pattern. `longest` is its POSIX form, where the first match that is found may not be the longest."""

    first: Any
    longest: Any = None
    needs_rest_alone: bool = False  # It could see what precedes the start of a search, and must not.
    tree: Group | None = None  # where POSIX may fill the groups otherwise than the library does
    flags: str = ""

    def occurs_in(self, text: str) -> bool:
        return _timed(self.first, text, 0) is not None

    def search(self, text: str, start: int) -> Match | None:
        found = _timed(self.first, text, start)
        if found is None or self.longest is None or found.end() == len(text):
            return found
        return _timed(self.longest, text, start)

    def groups(self, found: Match) -> dict[int, str]:
        """The text of each group that takes part in the match, by its number."""
        if self.tree is None:
            return {number: text for number, text in enumerate(found.groups(), 1) if text}
        deadline = time.monotonic() + _MOST_SECONDS
        sharing = Sharing(found.string, found.pos, found.start(), found.end(), self.flags, deadline)
        try:
            return sharing.groups(self.tree)
        except TimeoutError:
            raise _too_slow(found.string) from None

    def matches(self, text: str) -> Iterator[Match]:
        """Those that `gsub` replaces. An empty match does not count where another match has just ended."""
        start = 0
        last_end = -1
        while start <= len(text) and (found := self.search(text, start)) is not None:
            if found.end() > last_end:
                yield found
            last_end = found.end()
            start = last_end + (found.start() == last_end)

    def split(self, text: str) -> list[str]:
        """As `strsplit` does: an empty match at the start splits off one character, and no empty part comes last."""
        parts: list[str] = []
        start = 0
        while start < len(text):
            if self.needs_rest_alone:
                text = text[start:]
                start = 0
            if (found := self.search(text, start)) is None:
                return [*parts, text[start:]]
            is_stuck = found.end() == start
            parts.append(text[start] if is_stuck else text[start : found.start()])
            start = found.end() + is_stuck
        return parts


def _timed(compiled: Any, text: str, start: int) -> Match | None:
    if isinstance(compiled, re.Pattern):  # fixed text, which needs no backtracking
        return compiled.search(text, start)
    try:
        return compiled.search(text, start, timeout=_MOST_SECONDS)
    except TimeoutError:
        raise _too_slow(text) from None


def _too_slow(text: str) -> StatclfError:
    return StatclfError(
        f"The pattern took over {_MOST_SECONDS:g} seconds on {brief(text)}. Avoid a repeat within a repeat."
    )


@functools.lru_cache(maxsize=256)
def compiled(pattern: str, dialect: Dialect, ignore_case: bool = False, *, splits: bool = False) -> Pattern:
    """`splits` prepares it for `strsplit`, for which `^` matches at the start of each part."""
    import regex

    # Version 1 has sets within sets. Its full folding of case would match "ß" with "ss", which R does not.
    start = "(?V1)(?-f)(?i)" if ignore_case else "(?V1)(?-f)"
    try:
        if dialect == "fixed":
            return Pattern(re.compile(re.escape(pattern)))
        tokens = list((_ESCAPING_TOKEN if dialect == "escaping" else _POSIX_TOKEN).finditer(pattern))
        check_repeats(tokens)
        if dialect == "perl" or _has_perl_group(tokens):
            rewritten = "".join(map(_perl_token, _PERL_TOKEN.finditer(pattern)))
            return Pattern(regex.compile(start + rewritten), None, splits and bool(_LOOKS_BACK.search(pattern)))
        tree = _posix_tree(tokens, splits)
        first = regex.compile(start + tree.source, regex.DOTALL)
        repeats = [token["repeat"] for token in tokens if token["repeat"]]
        if any(len(repeat) > 1 and repeat.endswith("?") for repeat in repeats):
            return Pattern(first)
        may_be_longer = len(repeats) > 1 or "|" in pattern
        longest = regex.compile(start + tree.source, regex.DOTALL | regex.POSIX) if may_be_longer else None
        # Single characters that are repeated greedily are shared out alike under both rules.
        has_choice = "|" in pattern or any(a[0] == ")" and b["repeat"] for a, b in itertools.pairwise(tokens))
        refers_back = any((token["escape"] or "").isdigit() for token in tokens)
        return Pattern(first, longest, tree=tree if has_choice and not refers_back else None, flags=start)
    except (regex.error, StatclfError, RecursionError, OverflowError) as error:
        reason = getattr(error, "msg", error)
        raise StatclfError(
            f"The pattern {brief(pattern)} cannot be used: {reason}. To take it as it stands, pass fixed=True."
        ) from None


def check_repeats(tokens: list[re.Match[str]]) -> None:
    """The library writes out each repeat that must be there, so counts within counts could fill the memory."""
    sizes = [0]  # of each open group
    last = 0
    for token in tokens:
        if token[0].startswith("(") and not token[0].endswith(")"):
            sizes.append(0)
            continue
        if token["repeat"]:
            sizes[-1] -= last
            least = re.match(r"\{(\d{1,9})", token[0])
            last *= max(int(least[1]), 1) if least else 1
        else:
            last = sizes.pop() if token[0] == ")" and len(sizes) > 1 else 1
        sizes[-1] += last
        if sizes[-1] > _MOST_PARTS:
            raise StatclfError(f"with its repeats written out it has over {_MOST_PARTS:,} parts")


def _has_perl_group(tokens: list[re.Match[str]]) -> bool:
    """POSIX has no look-ahead and the like, so a pattern with one can only be Perl's."""
    return any(_PERL_GROUP.match(token.string, token.start()) for token in tokens if token["single"] == "(")


def has_backslash_in_brackets(pattern: str) -> bool:
    return any(token["escaping"] for token in _ESCAPING_TOKEN.finditer(pattern))


def literal(text: str) -> str:
    """A pattern for just this text, within brackets or outside them."""
    return "".join(each if each.isalnum() else f"\\U{ord(each):08x}" for each in text)


def _coded(digits: str) -> str:
    return literal(chr(int(digits.strip("{}"), 16)))


def _posix_tree(tokens: list[re.Match[str]], splits: bool) -> Group:
    open_groups = [Group("(?:")]
    numbers = itertools.count(1)
    previous = None
    for token in tokens:
        group = open_groups[-1]
        parts = group.choices[-1]
        if repeat := token["repeat"]:
            if previous == "repeat" and repeat[0] in "*+":
                raise StatclfError(f"{repeat[0]} follows another repeat")
            # With nothing before it, a repeat applies to the empty text.
            parts.append(Repeat(parts.pop() if parts else Group("(?:"), *_counts(repeat), repeat))
        elif token[0] == "|":
            group.choices.append([])
        elif token[0] == ")" and len(open_groups) > 1:
            open_groups.pop()
        elif token[0] == "(" or (token["flags"] or "").endswith(":"):
            flags = "" if token[0] in ("(", "(?:") else token[0].replace(":", ")")
            open_groups.append(Group(token[0], next(numbers) if token[0] == "(" else None, flags or group.flags))
            parts.append(open_groups[-1])
        elif token["flags"]:
            group.flags = token[0]
            parts.append(Atom(token[0], is_edge=True))
        else:
            parts.append(_posix_atom(token, group.flags, splits))
        previous = token.lastgroup
    if len(open_groups) > 1:
        raise StatclfError("missing )")
    return open_groups[0]


def _counts(repeat: str) -> tuple[int, int | None]:
    """The least and the most turns."""
    if repeat[0] != "{":
        return int(repeat[0] == "+"), 1 if repeat[0] == "?" else None
    least, comma, most = repeat.strip("{}?").partition(",")
    if max(int(least or 0), int(most or 0)) > _MOST_REPEATS:
        raise StatclfError(f"a count in braces may be at most {_MOST_REPEATS}")
    return int(least or 0), int(most) if most else None if comma else int(least)


def _posix_atom(token: re.Match[str], flags: str, splits: bool) -> Part:
    if token["bracket"]:
        return Atom(bracket(token[0], _POSIX_MEMBER, _posix_member), flags)
    if token.lastgroup == "escaping":
        return Atom(bracket(token[0], _ESCAPING_MEMBER, _escaping_member), flags)
    if token["quoted"] is not None:
        return Group("(?:", choices=[[Atom(literal(each), flags) for each in token["quoted"]]])
    if token["code"]:
        return Atom(_coded(token["code"]), flags)
    if letter := token["escape"]:
        return Atom(_POSIX_ESCAPES.get(letter) or literal(letter), flags, is_edge=letter in "<>bB")
    if token[0] in ("[", "{", "\\"):
        raise StatclfError(f"its {token[0]} is not completed")
    special = {"^": r"\G" if splits else r"\A", "$": r"\Z", ".": "."}
    return Atom(special.get(token[0]) or literal(token[0]), flags, is_edge=token[0] in "^$")


def bracket(written: str, member: re.Pattern[str], rewritten: Callable[[re.Match[str]], str]) -> str:
    """A set in brackets, with each of its members rewritten."""
    negation = "^" if written[1] == "^" else ""
    return f"[{negation}{''.join(map(rewritten, member.finditer(written[1 + len(negation) : -1])))}]"


def _escaping_member(member: re.Match[str]) -> str:
    if member["name"] is not None:
        return _posix_class(member)
    is_range = member[0] == "-" and 0 < member.start() < len(member.string) - 1
    return member[0] if is_range or member[0][-1].isalnum() else literal(member[0][-1])


def _posix_member(member: re.Match[str]) -> str:
    """Within brackets a backslash is an ordinary character."""
    if member["low"] is not None:
        return "-".join(literal(end) for end in member.group("low", "high") if end)
    return _posix_class(member)


def _posix_class(member: re.Match[str]) -> str:
    if member["name"] not in _POSIX_CLASSES:
        raise StatclfError(f"there is no class {member[0]}")
    return _POSIX_CLASSES[member["name"]]


def _perl_token(token: re.Match[str]) -> str:
    if token["bracket"]:
        return bracket(token[0], _PERL_MEMBER, _perl_member)
    if token["escape"] in _PERL_ANCHORS:
        return _PERL_ANCHORS[token["escape"]]
    if token["single"] == "{":
        return r"\{"  # The library would read {e} as an approximate match.
    return token["single"] or token["repeat"] or _perl_escape(token)


def _perl_member(member: re.Match[str]) -> str:
    if (name := member["name"]) is not None:
        if name.lstrip("^") not in _PERL_CLASSES:
            raise StatclfError(f"there is no class {member[0]}")
        return f"[{'^' if name[0] == '^' else ''}{_PERL_CLASSES[name.lstrip('^')]}]"
    if member["single"] == "-" and 0 < member.start() < len(member.string) - 1:
        return "-"
    return literal(member["single"]) if member["single"] else _perl_escape(member)


def _perl_escape(token: re.Match[str]) -> str:
    if token["quoted"] is not None:
        return literal(token["quoted"])
    if token["code"]:
        return _coded(token["code"])
    if token["group"]:
        return rf"\g<{token['group']}>"
    if token["property"]:
        return token[0]
    letter = token["escape"]
    if letter.lower() in _PERL_SETS:
        return f"[{'^' if letter.isupper() else ''}{_PERL_SETS[letter.lower()]}]"
    return r"\x1b" if letter == "e" else token[0] if letter.isalnum() else literal(letter)
