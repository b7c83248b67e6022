"""Values of any type as cells of text, and their width on a terminal."""

import numbers
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from statclf.printing.numbers import as_character, format_numbers, is_undefined

# R's max.print: the most entries that one printout shows.
MAX_PRINT = 99_999

# The name of an axis whose labels are classes that are not text. pandas keeps it through slicing and arithmetic.
CLASS_AXIS = "class"
FILE_ROW_NAMES = "row.names"
_NAMED_FACTOR = "named factor"

_ESCAPES = {"\\": "\\\\", "\a": "\\a", "\b": "\\b", "\f": "\\f", "\n": "\\n", "\r": "\\r", "\t": "\\t", "\v": "\\v"}
_ESCAPE_TABLE = {code: f"\\{code:03o}" for code in (*range(32), 127)} | str.maketrans(_ESCAPES)


def width_of(text: str) -> int:
    """Terminal columns: two for an East Asian wide character, none for a combining mark."""
    if text.isascii():
        return len(text)
    spacing = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)


def widest(texts: Iterable[str]) -> int:
    return max(map(width_of, texts), default=0)


def pad(text: str, width: int, *, right: bool = True) -> str:
    blanks = " " * (width - width_of(text))
    return blanks + text if right else text + blanks


def justified(texts: list[str], *, right: bool) -> list[str]:
    if "".join(texts).isascii():
        width = max(map(len, texts), default=0)
        return [text.rjust(width) if right else text.ljust(width) for text in texts]
    width = widest(texts)
    return [pad(text, width, right=right) for text in texts]


def join_lines(lines: Iterable[str]) -> str:
    return "\n".join(line.rstrip(" ") for line in lines)


def omission(count: int, unit: str) -> str:
    """The line that ends a printout cut short at MAX_PRINT, or nothing."""
    return f"\n [ reached 'max' / getOption(\"max.print\") -- omitted {count} {unit} ]" if count else ""


def label_text(label: Any) -> str:
    """A name, a level or unquoted text. The parts of a MultiIndex label are joined by dots."""
    if type(label) is str and label.isprintable() and "\\" not in label:
        return label
    if isinstance(label, tuple):
        return ".".join(map(label_text, label))
    return "<NA>" if pd.isna(label) is True else as_character(label).translate(_ESCAPE_TABLE)


def label_texts(labels: Iterable[Any]) -> list[str]:
    return [label_text(label) for label in labels]


def are_classes(labels: pd.Index) -> bool:
    """Whether these labels are a classifier's classes, which are names even where they are the numbers 0, 1, 2…"""
    return labels.name == CLASS_AXIS


def marked_as_named(factor: pd.Series) -> pd.Series:
    """Note on a new categorical Series that its labels are R's names. Those of any other are only row labels."""
    factor.attrs[_NAMED_FACTOR] = True
    return factor


def is_named_factor(x: pd.Series) -> bool:
    return isinstance(x.dtype, pd.CategoricalDtype) and _NAMED_FACTOR in x.attrs


def is_unnamed_column(x: pd.Series) -> bool:
    """Whether it is a column of a file that has row names unasked. A port cannot foresee those, and take them off."""
    return x.name is not None and x.index.name == FILE_ROW_NAMES


def counts_from_zero(labels: pd.Index) -> bool:
    """Whether these are the labels that pandas gives to what has none."""
    if are_classes(labels):
        return False
    if isinstance(labels, pd.RangeIndex):
        return range(labels.start, labels.stop, labels.step) == range(len(labels))
    return labels.dtype.kind in "iu" and labels.equals(pd.RangeIndex(len(labels)))


def mode_of(values: Any) -> str:
    """R's type for a vector: logical, integer, numeric or character. Whatever else there is prints as text."""
    if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype | pd.StringDtype):
        return "character"
    kind = values.dtype.kind if hasattr(values, "dtype") else "O"
    if kind != "O":
        return {"b": "logical", "i": "integer", "u": "integer", "f": "numeric"}.get(kind, "character")
    types = {type(value) for value in values if pd.isna(value) is not True}
    if not len(values):
        return "character"  # Only text is held in an array of objects.
    if not types and any(isinstance(value, float) and is_undefined(value) for value in values):
        return "numeric"
    for mode, family in (("logical", bool), ("integer", numbers.Integral), ("numeric", numbers.Real | Decimal)):
        if all(issubclass(found, family | np.bool_) for found in types):
            return mode
    return "character"


def format_cells(values: Any, digits: int | None = None, *, quote: bool = False) -> list[str]:
    """One cell for each value of a vector. Numbers share their decimals; the rest is not padded."""
    mode = mode_of(values)
    if mode == "character":
        return [_quoted(value) if quote else label_text(value) for value in _dates_as_text(values, has_zone=quote)]
    if mode == "numeric":
        return format_numbers(
            [np.nan if pd.isna(value) and not isinstance(value, float) else float(value) for value in values], digits
        )
    convert = bool if mode == "logical" else int
    return ["NA" if pd.isna(value) else as_character(convert(value)) for value in values]


def _quoted(value: Any) -> str:
    return "NA" if pd.isna(value) is True else '"' + label_text(value).replace('"', '\\"') + '"'


def _dates_as_text(values: Any, *, has_zone: bool) -> Any:
    """Like R, pandas leaves out the time of day where every value is at midnight. R names a zone only in a vector."""
    if not pd.api.types.is_datetime64_any_dtype(values):
        return values
    dates = pd.Series(values)
    texts = dates.dt.tz_localize(None).astype(str)
    if has_zone and dates.dt.tz is not None:
        texts += dates.dt.strftime(" %Z")
    return texts.where(dates.notna())
