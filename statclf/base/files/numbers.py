"""Numbers as people and spreadsheets spell them."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

import numpy as np

NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0x3000: ord(" "), 0xA0: ord(" ")}
_PLAIN_SIGNS = NARROW | str.maketrans("\u2009\u202f−￥", "  -¥")
_GAP = re.compile(r"|\?|\.|n[./]?a\.?|nan|null|#(?:n/a|div/0!|value!|num!|ref!|name\?|null!)", re.IGNORECASE)
_LONGEST_NUMBER = 400  # characters: the largest float has 309 digits
_NEGATIVE = re.compile(r"^\((.*)\)$|^(\d.*)-$")  # as accountants write one
_NO_CENTS = re.compile(r"(?<=\d[.,])[-–]{1,2}(?= ?[$€£¥]?$)")  # 975,- is a price in whole euros
_CURRENCY = re.compile(r"(?<![\d.,])[$€£¥] ?(?=[-+]?[\d.,])|(?<=\d) ?[$€£¥]$")
PAIR = re.compile(r"\d\d?,[1-9]\d?|0\d,\d\d|[01],0")  # a decimal, or two answers to one question
_NUMBER = r"[-+]?(?:(?:(?:\d+|{1}|[1-9]\d?\d?(?:[ '’]\d\d\d)+)(?:{0}\d*)?|{0}\d+)(?:e[-+]?\d+)?|inf(?:inity)?)"
_PATTERNS = {
    ".": re.compile(_NUMBER.format(r"\.", r"[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}"), re.I | re.A),
    ",": re.compile(_NUMBER.format(",", r"[1-9]\d{0,2}(?:\.\d{3})+"), re.I | re.A),
}


def _plainer(text: str) -> str:
    """With ordinary digits, blanks and minus signs, and no sign of a currency."""
    text = text if text.isascii() else text.translate(_PLAIN_SIGNS)
    return _NEGATIVE.sub(r"-\1\2", _CURRENCY.sub("", _NO_CENTS.sub("00", text.strip())))


def marks_that_fit(text: str) -> str:
    """The decimal marks under which the text is a number: both for 12 and for 1,204, and none for a word."""
    if len(text) > _LONGEST_NUMBER:
        return ""
    if text.isascii() and text.isdigit():
        return ".,"
    bare = _plainer(text)
    return "".join(mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(bare))


def is_number(text: str) -> bool:
    return bool(marks_that_fit(text))


def is_gap(text: str) -> bool:
    return bool(_GAP.fullmatch(text.strip()))


class Spelling(NamedTuple):
    """What the texts of a column of numbers say about its decimal mark."""

    mark: str  # if some text can have no other
    sure: list[str]  # those texts
    doubtful: list[str]  # texts such as 1,204, whose value depends on the mark

    @classmethod
    def of(cls, texts: Collection[str]) -> "Spelling | None":
        """None unless all are numbers, with one decimal mark and at most one currency."""
        values = plain_values(np.array(texts, dtype=object))
        fitting: dict[str, list[str]] = {".": [], ",": [], ".,": []}
        for text in texts:
            if not (marks := marks_that_fit(text)):
                return None
            fitting[marks].append(text)
            if values is not None and (marks == "." or values.dtype.kind == "i"):
                break  # The other plain numbers could add nothing.
        points, commas, either = fitting.values()
        if (points and commas) or len({*"".join(points + commas + either)} & {*"$€£¥"}) > 1:
            return None
        doubtful = [text for text in either if "," in text or "." in text]
        return cls("." if points else "," if commas else "", points + commas, doubtful)

    @property
    def are_pairs(self) -> bool:
        """Whether only texts such as 1,2 show the mark."""
        return self.mark == "," and all(PAIR.fullmatch(text.strip()) for text in self.sure)


def values_of(texts: np.ndarray, mark: str) -> np.ndarray:
    """Integers if all are, and else floats. `mark` is the decimal one."""
    if mark == "," or (values := plain_values(texts)) is None:
        signs = str.maketrans(mark, ".", " '’" + ("," if mark == "." else "."))
        values = plain_values(np.array([_plainer(text).translate(signs) for text in texts], dtype=object))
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
