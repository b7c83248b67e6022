"""A file's columns, with R's types and names."""

import re
import unicodedata
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.factors import as_factor

CLASSES = ("logical", "integer", "numeric", "character", "factor", "Date", "POSIXct", "NULL")

_LOGICALS = {"T": True, "TRUE": True, "F": False, "FALSE": False}
_RESERVED = {
    *("if", "else", "repeat", "while", "function", "for", "in", "next", "break", "TRUE", "FALSE", "NULL", "Inf"),
    *("NaN", "NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_"),
}


class Column:
    """Texts, labelled by line. A blank is missing among numbers and logicals, and stays as it is among text."""

    def __init__(self, cells: pd.Series, name: str, missing: Collection[str]) -> None:
        self.name, self.lines = name, cells.index
        # Each distinct text is read once.
        self.codes, self.texts = pd.factorize(cells.to_numpy(dtype=object))
        self.is_named_missing = pd.Series(self.texts, dtype=object).isin(missing).to_numpy()
        is_blank = (self.texts == "") | np.fromiter(map(str.isspace, self.texts), bool, len(self.texts))
        self.is_value = ~(self.is_named_missing | is_blank)
        self.values: list[str] = self.texts[self.is_value].tolist()

    def guessed(self, dec: str, as_factors: bool) -> Any:
        """R's `type.convert`: logicals, else whole numbers, else numbers, else text."""
        if all(map(_LOGICALS.__contains__, self.values)):
            return self._logicals([_LOGICALS[value] for value in self.values])
        numbers = _numbers(self.values, dec)
        return self._spread(numbers) if numbers is not None else self.of_class("factor" if as_factors else "character")

    def of_class(self, kind: str, dec: str = ".") -> Any:
        if kind in ("character", "factor"):
            texts = np.where(self.is_named_missing, np.nan, self.texts)
            return as_factor(texts, self.name)[self.codes] if kind == "factor" else pd.Series(texts).array[self.codes]
        read = _read(self.values, kind, dec)
        if read is None:
            wrong = next((value for value in self.values if _read([value], kind, dec) is None), self.values[0])
            raise StatclfError(
                f"colClasses makes column '{self.name}' {kind}, but line {self.line_of(wrong)} has {wrong!r}. "
                "Mend it, list it in na_strings, or read the column as character."
            )
        if kind in ("Date", "POSIXct"):
            return read.array.take(
                np.where(self.is_value, np.cumsum(self.is_value) - 1, -1)[self.codes], allow_fill=True
            )
        return self._logicals(read) if kind == "logical" else self._spread(read)

    def number_with(self, mark: str) -> str | None:
        """The first value that has this decimal mark, if all are numbers with it."""
        if not self.values or _numbers(self.values[:5], mark) is None or _numbers(self.values, mark) is None:
            return None
        return next((value for value in self.values if mark in value), None)

    def line_of(self, text: str) -> int:
        return self.lines[np.argmax((self.texts == text)[self.codes])]

    def _spread(self, numbers: np.ndarray) -> np.ndarray:
        """Whole numbers become floats beside a missing value."""
        if self.is_value.all():
            return numbers[self.codes]
        every = np.full(len(self.texts), np.nan)
        every[self.is_value] = numbers
        return every[self.codes]

    def _logicals(self, flags: list[bool]) -> Any:
        every = self._spread(np.array(flags, dtype=bool))
        return every if every.dtype == bool else pd.arrays.BooleanArray(every == 1, np.isnan(every))


def _numbers(texts: list[str], dec: str) -> np.ndarray | None:
    """Python reads every bit of a float, but also 1_000, other scripts' digits and the name Nan, which R does not."""
    joined = "".join(texts)
    if not joined.isascii() or "_" in joined or "NA" in joined or "Nan" in joined or (dec != "." and "." in joined):
        return None
    array = np.array(texts if dec == "." else [text.replace(dec, ".") for text in texts], dtype=object)
    for dtype in (np.int64, float):
        try:
            return array.astype(dtype)
        except (ValueError, OverflowError):
            continue
    return None


def _read(texts: list[str], kind: str, dec: str) -> Any:
    """The values in that class, or None if one does not fit."""
    if kind == "logical":
        flags = [_LOGICALS.get(text.strip().upper()) for text in texts]
        return None if None in flags else flags
    if kind in ("Date", "POSIXct"):
        try:
            times = pd.to_datetime(pd.Index(texts, dtype=object), format="ISO8601")
        except ValueError:
            return None
        return times.normalize() if kind == "Date" else times
    numbers = _numbers(texts, dec)
    if numbers is None or (kind == "integer" and numbers.dtype != np.int64):
        return None
    return numbers if kind == "integer" else numbers.astype(float)


def valid_names(names: list[str]) -> list[str]:
    """R's `make.names(unique = TRUE)`. Names that were valid already are the first to keep their spelling."""
    valid = list(map(_valid, names))
    taken, seen, suffixes = set(valid), set(), dict.fromkeys(valid, 1)
    for at in sorted(range(len(names)), key=lambda at: valid[at] != names[at]):
        name = valid[at]
        if name in seen:
            while f"{name}.{suffixes[name]}" in taken:
                suffixes[name] += 1
            valid[at] = f"{name}.{suffixes[name]}"
            taken.add(valid[at])
        seen.add(name)
    return valid


def _valid(name: str) -> str:
    name = unicodedata.normalize("NFC", name)
    starts_well = name[:1].isalpha() or re.match(r"\.(?!\d)", name)
    name = "".join(c if c.isalpha() or c.isdecimal() or c == "_" or _is_vowel_sign(c) else "." for c in name)
    name = name if starts_well else f"X{name}"
    return f"{name}." if name in _RESERVED else name


def _is_vowel_sign(character: str) -> bool:
    return unicodedata.category(character) in ("Mn", "Mc")
