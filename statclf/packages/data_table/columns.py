"""The types that `fread` gives to a file's columns, and their values."""

import datetime
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from statclf.base.data_tables import in_byte_order
from statclf.base.dates import as_Date
from statclf.base.files.converting import LARGEST_INTEGER, spread
from statclf.base.files.like_r import scanned_cells
from statclf.base.files.scanning import Scanner
from statclf.base.values import Cells, cells_of, object_array
from statclf.errors import StatclfError, warn
from statclf.inputs.accepted import Array
from statclf.printing.numbers import UNDEFINED

_SPREADSHEET_ERRORS = dict.fromkeys(["#DIV/0!", "#VALUE!"], UNDEFINED)
_SPREADSHEET_ERRORS |= dict.fromkeys(["#N/A", "#NULL!", "#NAME?", "#NUM!", "#REF!"], np.nan)
# Old programs on Windows write these.
_SPREADSHEET_ERRORS |= {"1.#INF": np.inf, "-1.#INF": -np.inf, "1.#IND": UNDEFINED, "-1.#IND": UNDEFINED}
_LARGEST_LONG = 2**63 - 1
_FORMATTED = re.compile(r"[-+−(]?(?:\d+|\d{1,3}(?:[,.' \xa0\u202f]\d{3})+)(?:[.,]\d+)?[-)]?")  # 1,300.5 or (3.5)
_DECIMAL = r"[-+]?(?:(?:\d{1,19}|\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][-+]?\d{1,3})?|inf|Inf|INF|Infinity|nan|NaN|NAN)"
_DATE = r"\d{4}-(?:0?[1-9]|1[0-2])-(?:0?[1-9]|[12]\d|3[01])"
# A column has the first type that fits all its values. Truths must be spelt in one way throughout.
_PATTERNS = [
    ("logical", "TRUE|FALSE"),
    ("logical", "True|False"),
    ("logical", "true|false"),
    ("integer", r"[-+]?0*\d{1,19}"),
    ("numeric", "|".join([_DECIMAL, *map(re.escape, _SPREADSHEET_ERRORS)])),
    ("Date", _DATE),
    ("time", rf"{_DATE}(?:[ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|[-+]\d\d(?::?\d\d)?)?)?"),
]


class Layout(NamedTuple):
    """A file that has been divided into rows."""

    scanner: Scanner
    names: list[str]
    rows: list[str]  # Each has a field for every name.
    places: list[int]  # of the rows, among the scanner's lines
    dec: str


class Typing(NamedTuple):
    """The arguments of `fread` that govern how fields become values."""

    missing: list[str]
    integer64: str
    makes_factors: bool
    like_r: bool

    def unquoted(self, fields: list[str], scanner: Scanner, where: str) -> list[str]:
        """Without the blanks and the quotes around them. A quote within a field is an ordinary character."""
        mark = scanner.quotes
        texts = [field.strip(" ") for field in fields]
        places = [at for at, text in enumerate(texts) if mark and text.startswith(mark)]
        for at, value in zip(places, scanner.values([texts[at] for at in places], strips=False), strict=True):
            if not texts[at].endswith(mark) or mark in texts[at][1:-1].replace(mark * 2, ""):
                raise StatclfError(
                    f"In {where}, the quotes of {texts[at]} do not enclose the field. Mend it, or pass "
                    'quote="" if quotes are ordinary characters here.'
                )
            texts[at] = value.replace(mark, mark * 2) if self.like_r else value
        return texts

    def type_of(self, fields: list[str], scanner: Scanner, dec: str) -> str:
        texts, is_missing = self._texts(fields, scanner, "the file")
        return _type(_present(texts, is_missing, dec)[0])

    def columns(self, layout: Layout, places: list[int], classes: list[str | None]) -> list[Array]:
        cells = scanned_cells(layout.scanner, layout.rows, classes, layout.dec, self.missing)
        return [self._column(cells[at], layout, layout.names[at], classes[at]) for at in places]

    def _texts(self, fields: list[str], scanner: Scanner, where: str) -> tuple[np.ndarray, np.ndarray]:
        """Their text, and which are missing. A mark such as NA is text if it stands in quotes."""
        is_missing = np.array([field.strip(" ") in self.missing for field in fields], dtype=bool)
        return object_array(self.unquoted(fields, scanner, where)), is_missing

    def _column(self, cells: pd.Series, layout: Layout, name: str, asked: str | None) -> Array:
        """pandas has read some columns as numbers already. Of the others, each distinct field is converted once."""
        if cells.dtype.kind == "f" or cells.dtype.kind == "i" and cells.abs().max() <= LARGEST_INTEGER:
            return cells.to_numpy()
        codes, distinct = pd.factorize(cells.astype(str))
        texts, is_missing = self._texts(distinct.tolist(), layout.scanner, f"column '{name}'")
        present, is_present = _present(texts, is_missing, layout.dec)
        kind = self._kind(name, present, asked)
        if kind == "character" and asked is None:
            _warn_of_formatted_numbers(name, present, texts[is_present])
        if kind in ("character", "factor"):
            texts[is_missing] = None
            words = Cells(texts[codes])
            is_factor = kind == "factor" or self.makes_factors
            return in_byte_order(words).values if is_factor else pd.array(words.values, dtype=_text_type())
        places = np.where(is_present, np.cumsum(is_present) - 1, -1)[codes]
        if kind in ("Date", "time"):
            return _dates(present, kind).take(places, allow_fill=True)
        return spread(_values(present, kind), places).array

    def _kind(self, name: str, present: list[str], asked: str | None) -> str:
        """The type that is asked for, or else the one that is found."""
        found = _type(present)
        is_long = found == "integer" and max(abs(int(text)) for text in present) > LARGEST_INTEGER
        if is_long and asked is None and self.integer64 == "integer64":
            raise StatclfError(
                f"Column '{name}' has whole numbers too large for R's integers, and statclf has no integer64. Pass "
                'integer64="character" if they are identifiers, or else integer64="double".'
            )
        if is_long:
            found = "character" if self.integer64 == "character" and asked is None else "numeric"
        if found == "Date" and asked is None and self.like_r:
            warn(f"Column '{name}' has the class Date, where R's is IDate. class and str show that.")
        if asked is None:
            return "logical" if found == "empty" else found
        asked = "numeric" if asked == "double" else asked
        if asked not in ("character", "factor") and found not in (asked, "empty", "integer" * (asked == "numeric")):
            raise StatclfError(f"colClasses makes '{name}' {asked}, but its values are {found}.")
        return asked


def _text_type() -> object:
    """The type in which this version of pandas holds text."""
    return pd.Series(["text"]).dtype


def _present(texts: np.ndarray, is_missing: np.ndarray, dec: str) -> tuple[list[str], np.ndarray]:
    """The values that are neither missing nor blank, with a point as their decimal mark; and which they are."""
    bare = object_array([text.strip(" \t") for text in texts])
    is_present = ~is_missing & (bare != "")
    is_word = bare == "NA"
    if _type(bare[is_present & ~is_word].tolist()) in ("logical", "empty"):
        is_present &= ~is_word  # Among truths NA is missing, even in quotes.
    swapped = str.maketrans(f".{dec}", f"{dec}.")
    return [text.translate(swapped) for text in bare[is_present]], is_present


def _type(texts: list[str]) -> str:
    if not texts:
        return "empty"
    fitting = (kind for kind, pattern in _PATTERNS if all(map(re.compile(pattern, re.ASCII).fullmatch, texts)))
    return next((kind for kind in fitting if _can_hold(kind, texts)), "character")


def _can_hold(kind: str, texts: list[str]) -> bool:
    """A value may have the pattern of a type and yet be beyond it, as 1e400 and the 30th of February are."""
    if kind == "integer":
        return all(abs(int(text)) <= _LARGEST_LONG for text in texts if len(text) > 18)
    if kind == "numeric":
        return not any(re.search(r"[eE][-+]?(?:3[5-9]\d|[4-9]\d\d)$", text) for text in texts)
    if kind in ("Date", "time"):
        try:
            for text in texts:
                datetime.date(*map(int, re.split("[- T]", text)[:3]))
        except ValueError:
            return False
    return True


def _warn_of_formatted_numbers(name: str, present: list[str], written: np.ndarray) -> None:
    """R keeps them as text without a word, and a model would then take the column for a factor."""
    if all(map(_FORMATTED.fullmatch, written)):
        odd = (text for text, value in zip(written, present, strict=True) if not re.fullmatch(_DECIMAL, value, re.A))
        if example := next((text for text in odd if not text.isascii() or not text.isdigit()), None):
            warn(
                f"Column '{name}' is text, since it has '{example}'. If it holds numbers, read the file with read_csv. "
                'If it is text, give it the class "character" in colClasses.'
            )


def _values(texts: list[str], kind: str) -> np.ndarray:
    if kind == "logical":
        return np.array([text[0] in "Tt" for text in texts], dtype=bool)
    if kind == "integer":
        return np.array([int(text) for text in texts], dtype=np.int64)
    special = _SPREADSHEET_ERRORS | dict.fromkeys(["nan", "NaN", "NAN"], UNDEFINED)
    return np.array([special[text] if text in special else float(text) for text in texts])


def _dates(texts: list[str], kind: str) -> pd.api.extensions.ExtensionArray:
    if kind == "Date":
        return pd.Series(cells_of(as_Date(pd.Series(texts, dtype=object), "%Y-%m-%d")).values).array
    return pd.to_datetime(pd.Series(texts, dtype=object), format="ISO8601", utc=True).array
