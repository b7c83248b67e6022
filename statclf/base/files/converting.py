"""A column of text as R converts it: to the class that is asked for, or else by the rules of `type.convert`."""

import re
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from statclf.base.dates import as_Date
from statclf.base.integer_gaps import MISSING_INTEGER
from statclf.errors import StatclfError, UnsupportedError
from statclf.inputs.factors import as_factor
from statclf.internal import internal_dataclass
from statclf.printing.numbers import UNDEFINED

LARGEST_INTEGER = 2**31 - 1  # R's
_LOGICALS = {"T": True, "TRUE": True, "F": False, "FALSE": False}
_ASKED_LOGICALS = _LOGICALS | {"true": True, "True": True, "false": False, "False": False}
# A blank after the digits makes a double of a whole number.
_INTEGER = re.compile(r"\s*[-+]?\d+", re.ASCII)
_DECIMAL = r"(?:\d++\.?\d*+|\.\d+)(?:e[-+]?\d+)?"
_HEXADECIMAL = r"0x(?:[\da-f]++\.?[\da-f]*+|\.[\da-f]+)(?:p[-+]?\d+)?"
_REAL = rf"(?!(?-i:NA))[-+]?(?:{_DECIMAL}|{_HEXADECIMAL}|inf|infinity|nan)"
_NUMBER = re.compile(rf"\s*{_REAL}\s*", re.ASCII | re.IGNORECASE)
_COMPLEX = re.compile(rf"\s*(?:{_REAL}(?=[-+]))?{_REAL}(?-i:i)?\s*", re.ASCII | re.IGNORECASE)


@internal_dataclass()
class Conversion:
    missing: Collection[str]
    dec: str
    tries_logical: bool

    def column(self, name: str, texts: list[str], codes: np.ndarray, kind: str | None, as_is: bool) -> pd.Series:
        """Each of `codes` is the place of a row's value among the distinct `texts`."""
        is_missing = pd.Index(texts, object).isin(self.missing)
        if kind not in ("character", "factor"):
            is_present = ~is_missing & np.array([bool(text.strip(" \t\n\v\f")) for text in texts], dtype=bool)
            present = np.array(texts, dtype=object)[is_present].tolist()
            values = self._asked(name, present, kind) if kind else self._guessed(name, present)
            if values is not None:
                places = np.where(is_present, np.cumsum(is_present) - 1, -1)[codes]
                return spread(values, places)
        words = pd.Series(np.where(is_missing, np.nan, np.array(texts, dtype=object)))
        words = words.astype(pd.Series(["text"]).dtype) if is_missing.all() else words
        column = words.array.take(codes)
        is_factor = kind == "factor" or (kind is None and not as_is)
        return pd.Series(as_factor(column, "A column") if is_factor else column)

    def _guessed(self, name: str, texts: list[str]) -> np.ndarray | None:
        if not texts or (self.tries_logical and all(text in _LOGICALS for text in texts)):
            return np.array([_LOGICALS[text] for text in texts], dtype=bool)
        if all(map(_NUMBER.fullmatch, self._with_points(texts))):
            numbers = _numbers(list(self._with_points(texts)))
            are_integers = all(map(_INTEGER.fullmatch, texts)) and np.abs(numbers).max() <= LARGEST_INTEGER
            return numbers.astype(np.int64) if are_integers else numbers
        if all(map(_COMPLEX.fullmatch, self._with_points(texts))) and any("i" in text for text in texts):
            raise UnsupportedError(
                f"R reads column '{name}' as complex numbers, which statclf lacks. "
                f'For text, pass colClasses={{{name!r}: "character"}}.'
            )
        return None

    def _asked(self, name: str, texts: list[str], kind: str) -> np.ndarray:
        if kind == "Date":
            return np.asarray(as_Date(pd.Series(texts, dtype=object)))
        for text, spelt in zip(texts, self._with_points(texts), strict=True):
            is_integer = kind == "integer" and _INTEGER.fullmatch(text) and abs(float(text)) <= LARGEST_INTEGER
            is_logical = kind == "logical" and text in _ASKED_LOGICALS
            if not (is_integer or is_logical or (kind == "numeric" and _NUMBER.fullmatch(spelt))):
                raise StatclfError(f"colClasses makes '{name}' {kind}, but it has {text!r}.")
        if kind == "logical":
            return np.array([_ASKED_LOGICALS[text] for text in texts], dtype=bool)
        return _numbers(list(self._with_points(texts))).astype(np.int64 if kind == "integer" else float)

    def _with_points(self, texts: list[str]) -> Iterable[str]:
        """Under another decimal mark a point is no part of a number, so the two change places."""
        swapped = str.maketrans(f".{self.dec}", f"{self.dec}.")
        return texts if self.dec == "." else (text.translate(swapped) for text in texts)


def _numbers(texts: list[str]) -> np.ndarray:
    if "x" in "".join(texts).lower():
        numbers = np.array([float.fromhex(text) if "x" in text.lower() else float(text) for text in texts])
    else:
        numbers = np.array(texts, dtype=object).astype(float)
    return np.where(np.isnan(numbers), UNDEFINED, numbers)


def spread(values: np.ndarray, places: np.ndarray) -> pd.Series:
    """The values at these places, of which -1 is a missing value."""
    has_gaps = bool((places < 0).any())
    if has_gaps and values.dtype.kind == "i":
        return pd.Series(np.append(values, MISSING_INTEGER)[places])
    filled = pd.array(values, dtype="boolean") if has_gaps and values.dtype == bool else values
    return pd.Series(pd.api.extensions.take(filled, places, allow_fill=has_gaps))
