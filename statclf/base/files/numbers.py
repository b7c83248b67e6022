"""Numbers as people and spreadsheets spell them."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

import numpy as np

GAP = re.compile(r"|\?|\.|n[./]?a\.?|nan|null|#(?:n/a|div/0!|value!|num!|ref!|name\?|null!)", re.IGNORECASE)
_LONGEST_NUMBER = 400  # characters: the largest float has 309 digits
_NEGATIVE = re.compile(r"^\((.*)\)$|^(\d.*)-$")  # as accountants write one
_CURRENCY = re.compile(r"(?<![\d.,])[$€£¥] ?(?=[-+]?[\d.,])|(?<=\d) ?[$€£¥]$")


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = (
        rf"\d+|[1-9]\d{{0,2}}(?:(?:{grouping}\d{{3}})+|(?:[ '’]\d{{3}})+)|[1-9]\d?(?:{grouping}\d\d)+{grouping}\d{{3}}"
    )
    return re.compile(
        rf"[-+]?(?:(?:(?:{whole})(?:{decimal}\d*)?|{decimal}\d+)(?:e[-+]?\d+)?|inf(?:inity)?)", re.I | re.A
    )


_PATTERNS = {".": _pattern(r"\.", ","), ",": _pattern(",", r"\.")}


def plainer(text: str) -> str:
    """With ordinary digits, blanks and minus signs, and no sign of a currency."""
    text = text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-")
    return _NEGATIVE.sub(r"-\1\2", _CURRENCY.sub("", text.strip()))


def marks_that_fit(text: str) -> str:
    """The decimal marks under which the text is a number: both for 12 and for 1,204, and none for a word."""
    if len(text) > _LONGEST_NUMBER:
        return ""
    if text.isascii() and text.isdigit():
        return ".,"
    bare = plainer(text)
    marks = "".join(mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(bare))
    # Money does not have three decimals.
    return "".join(mark for mark in marks if mark not in bare) if len(marks) == 2 and _CURRENCY.search(text) else marks


def is_doubtful(text: str) -> bool:
    """Whether its value depends on the decimal mark."""
    return len(marks_that_fit(text)) == 2 and ("," in text or "." in text)


class Spelling(NamedTuple):
    """What the texts of a column of numbers say about its decimal mark."""

    marks: set[str]  # those that some text needs
    doubtful: str | None  # a text that could have either

    @classmethod
    def of(cls, texts: Collection[str]) -> "Spelling | None":
        """None if they are not all numbers."""
        marks: set[str] = set()
        currencies: set[str] = set()
        doubtful, are_bracketed = None, len(texts) > 1  # (1), (2)… are more likely codes than losses.
        for text in texts:
            if not (fitting := marks_that_fit(text)):
                return None
            if len(fitting) == 1:
                marks.add(fitting)
            elif doubtful is None and ("," in text or "." in text):
                doubtful = text
            currencies.update(sign for sign in "$€£¥" if sign in text)
            are_bracketed &= text.startswith("(")
        return cls(marks, doubtful) if len(currencies) < 2 and not are_bracketed else None


def values_of(texts: np.ndarray, mark: str) -> np.ndarray:
    """Integers if all are, and else floats. `mark` decides for the texts that could have either."""

    def plain(text: str) -> str:
        fitting = marks_that_fit(text)
        own = mark if mark in fitting else fitting
        return re.sub("[ '’,]" if own == "." else "[ '’.]", "", plainer(text)).replace(",", ".")

    values = plain_values(np.array([plain(text) for text in texts], dtype=object))
    assert values is not None
    return values


def plain_values(texts: np.ndarray) -> np.ndarray | None:
    """The same for numbers as a program writes them, or None. Python alone would also read 1_000 and NaN."""
    joined = "".join(texts)
    if joined.isascii() and "_" not in joined and "a" not in joined.lower():
        for dtype in (np.int64, float):
            with suppress(ValueError, OverflowError):
                return texts.astype(dtype)
    return None
