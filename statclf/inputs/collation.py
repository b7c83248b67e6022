"""The order of text in an English R session, which is that of the Unicode Collation Algorithm."""

import unicodedata
from contextvars import ContextVar
from functools import cache
from typing import Any

from statclf.settings import settings

_SIGNS = "\t\n\v\f\r _-–—,;:!¡?¿.·'‘’\"“”«»()[]{}§¶@*/\\&#%`´^¯¨¸°©®+±÷×<=>¬|¦~−\u2044≤≥¤¢$£¥€"
# Acute, grave, breve, circumflex, caron, ring, diaeresis, double acute, tilde, dot, stroke, cedilla, ogonek, macron.
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304"
# Letters that Unicode does not decompose, but that sort as a plain letter with an accent.
_SPELLINGS = {
    "æ": "a\u036fe",
    "œ": "o\u036fe",
    "ß": "s\u036fs",
    "ø": "o\u0338",
    "đ": "d\u0335",
    "ð": "d\u036f",
    "ħ": "h\u0335",
    "ł": "l\u0335",
}
# Letters of their own, which come right after a plain one.
_FOLLOWERS = {"ı": "i", "ŋ": "n", "ŧ": "t"}
# A Dask worker sorts as its client does, whatever its own options are.
collation_in_force: ContextVar[str] = ContextVar("collation_in_force")


def collation_key(text: str) -> Any:
    """Sort by signs, then digits, then letters; break ties by accent, and then with lower case first."""
    if collation_in_force.get(settings.collate) == "C":
        return text
    weights = map(_weights, unicodedata.normalize("NFD", text))
    return tuple(map("".join, zip(*weights, strict=True))) or ("",)


@cache
def _weights(character: str) -> tuple[str, str, str]:
    """What a character adds to the three levels of the key: letter, accent and case."""
    letters = accents = cases = ""
    plain = character if character in _SIGNS else unicodedata.normalize("NFKD", character)
    case = str(2 * character.isupper() + (plain != character))
    for part in "".join(_SPELLINGS.get(lower, lower) for lower in plain.lower()):
        if unicodedata.combining(part):
            accents += chr(_ACCENTS.index(part) + 1) if part in _ACCENTS else part
        elif part in _SIGNS or unicodedata.category(part) not in ("Cc", "Cf"):
            letters = letters + _letter_weight(part)
            accents = accents + "\0"
            cases = cases + case
    return letters, accents, cases


def _letter_weight(character: str) -> str:
    if character in _SIGNS:
        return "0" + chr(_SIGNS.index(character))
    if character in _FOLLOWERS:
        return "3" + _FOLLOWERS[character] + "4"
    if character.isdecimal():
        return "2" + str(unicodedata.decimal(character))
    return ("3" if character.isalpha() else "1") + character
