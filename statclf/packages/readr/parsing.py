"""A column of text as values, by readr's rules."""

import re

import numpy as np
import pandas as pd

from statclf.base.files.converting import LARGEST_INTEGER, spread
from statclf.base.values import RValue, cells_of, object_array, shaped_like
from statclf.errors import StatclfError, quoted, warn
from statclf.inputs.precision import LONG_INTEGER
from statclf.packages.readr.columns import Collector, Locale
from statclf.printing.numbers import UNDEFINED
from statclf.rlang.date_formats import read_dates
from statclf.rlang.records import tidyverse_function
from statclf.rlang.results import in_shape_of

MISSING = ("", "NA")
LOGICALS = dict.fromkeys(("T", "t", "TRUE", "True", "true", "1"), True)
LOGICALS |= dict.fromkeys(("F", "f", "FALSE", "False", "false", "0"), False)
_INTEGER = r"[-+]?[0-9]+"
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_DATE = r" *[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}"  # readr passes over blanks before a date, though not before a number.
_DATETIME = r"[0-9]{4}-\d\d-\d\d(?:[T ]\d\d(?::\d\d(?::\d\d(?:\.\d+)?)?)?(?:Z|[-+]\d\d(?::?\d\d)?)?)?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?i:[ap]m)?"


def _double(marks: Locale) -> str:
    point = re.escape(marks.decimal_mark)
    return rf"[-+]?(?:(?:[0-9]++{point}?[0-9]*+|{point}[0-9]++){_EXPONENT}|(?i:inf|nan))"


def _number(marks: Locale) -> str:
    point = re.escape(marks.decimal_mark)
    digit = f"[0-9{re.escape(marks.grouping_mark)}]"
    return rf"-?(?:[0-9]{digit}*+(?:{point}{digit}*+)?|{point}[0-9]{digit}*+){_EXPONENT}"


def _all_are(pattern: str, texts: np.ndarray) -> bool:
    return all(map(re.compile(pattern).fullmatch, texts))


def _guessed_type(name: str, texts: np.ndarray, marks: Locale) -> str:
    # A leading zero shows a code, such as a postcode.
    no_code = rf"(?!0[^{marks.decimal_mark}])"
    patterns = {
        "logical": "|".join(filter(str.isalpha, LOGICALS)),
        "double": no_code + _double(marks),
        "number": no_code + _number(marks),
        "time": _TIME,
        "date": _DATE,
        "datetime": _DATETIME,
    }
    found = next((type for type, pattern in patterns.items() if _all_are(pattern, texts)), "character")
    if found == "time":
        warn(f"Column '{name}' holds times of day, which statclf lacks. It is read as text.")
        return "character"
    return found


def _check_thousands(name: str, texts: np.ndarray, marks: Locale) -> None:
    """readr drops a grouping mark wherever it stands, and so reads a decimal comma's 1,5 as 15."""
    mark = marks.grouping_mark
    grouped = re.compile(rf"-?\d{{1,3}}(?:{re.escape(mark)}\d{{3}})+(?:{re.escape(marks.decimal_mark)}\d*)?")
    if odd := [text for text in texts if mark and mark in text and not grouped.fullmatch(text)]:
        raise StatclfError(
            f"Column '{name}' has {odd[0]!r}, in which R would ignore the {mark!r}. If that is the decimal mark, pass "
            f"locale=locale(decimal_mark={mark!r}). Otherwise give the column's type in col_types."
        )


def _floats(texts: pd.Series, marks: Locale) -> np.ndarray:
    """Of texts that are numbers or missing."""
    plain = texts if marks.decimal_mark == "." else texts.str.replace(",", ".")
    numbers = plain.to_numpy(object, na_value=np.nan).astype(float)
    return np.where(np.isnan(numbers) & texts.notna(), UNDEFINED, numbers)


def _first_numbers(texts: pd.Series, marks: Locale) -> pd.Series:
    found = texts.str.extract(rf"^[^-0-9{marks.decimal_mark}]*+({_number(marks)})")[0].astype(object)
    return found.str.replace(marks.grouping_mark, "") if found.notna().any() else found


def _times(texts: pd.Series, collector: Collector) -> pd.Series:
    if collector.type == "date":
        spelt = texts if collector.format else texts.where(texts.str.fullmatch(_DATE), "").str.replace("/", "-")
        days = read_dates(spelt, collector.format or "%Y-%m-%d", like_r=False)
        return pd.Series(days.astype("datetime64[D]").astype("datetime64[us]"))
    spelt = texts if collector.format else texts.where(texts.str.fullmatch(_DATETIME))
    try:
        return pd.to_datetime(spelt, format=collector.format or "ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    except (ValueError, re.error) as error:
        raise StatclfError(f"The format {collector.format!r} cannot be read: {error}.") from None


def _parsed(texts: pd.Series, collector: Collector, marks: Locale) -> tuple[pd.Series, pd.Series]:
    """The values of those texts that are of the type, and which they are."""
    match collector.type:
        case "logical":
            fits = texts.isin(LOGICALS)
            return texts[fits].map(LOGICALS).astype(bool), fits
        case "integer":
            fits = texts.where(texts.str.fullmatch(_INTEGER), "inf").astype(float).abs() <= LARGEST_INTEGER
            return texts[fits].astype(np.int64), fits
        case "double" | "number":
            is_double = collector.type == "double"
            numbers = texts.where(texts.str.fullmatch(_double(marks))) if is_double else _first_numbers(texts, marks)
            return pd.Series(_floats(numbers.dropna(), marks)), numbers.notna()
        case "factor":
            levels = pd.Index(texts.tolist() if collector.levels is None else collector.levels, dtype=str)
            fits = texts.isin(levels)
            return texts[fits].astype(pd.CategoricalDtype(levels, collector.is_ordered)), fits
        case "date" | "datetime":
            times = _times(texts, collector)
            return times.dropna(), times.notna()
    return texts.astype(str), texts.notna()


def typed_column(
    name: str, fields: np.ndarray, collector: Collector, na: list[str], marks: Locale, judged: np.ndarray
) -> pd.Series:
    """`fields` has None where a row is short. A type that is not given is guessed from the rows at `judged`."""
    codes, distinct = pd.factorize(fields)
    texts = pd.Series(distinct, dtype=object)
    texts = texts[~texts.isin(na)]
    is_guessed = collector.type == "guess"
    if is_guessed:
        sample = texts[texts.index.isin(codes[judged]) & (texts != "")].to_numpy()
        collector = Collector(_guessed_type(name, sample, marks) if len(fields) else "character")
    if collector.type not in ("character", "factor"):
        texts = texts[texts != ""]
    values, fits = _parsed(texts.reset_index(drop=True), collector, marks)
    fitting = fits.to_numpy(bool)
    if is_guessed:
        _check_guess(name, collector.type, texts[~fitting], values)
    if is_guessed and collector.type == "number":
        _check_thousands(name, texts.to_numpy(), marks)
    if not fitting.all():
        warn(f"Column '{name}' is read as {collector.type}, so these are missing: {quoted(texts[~fitting], 3)}.")
    places = np.full(len(distinct) + 1, -1)
    places[texts.index[fitting]] = np.arange(len(values))
    if values.dtype.kind in "bif":
        return spread(values.to_numpy(), places[codes])
    return pd.Series(values.array.take(places[codes], allow_fill=True))


def _check_guess(name: str, type: str, misfits: pd.Series, values: pd.Series) -> None:
    if len(misfits):
        raise StatclfError(
            f"Column '{name}' looks like {type}, but has {quoted(misfits, 3)}, which R would make missing. Give its "
            "type in col_types, list the marks of missing values in na, or pass guess_max=Inf to judge by all rows."
        )
    if type == "double" and values.abs().between(LONG_INTEGER, 1e25).any() and (values % 1 == 0).all():
        warn(
            f"Column '{name}' has more digits than a number holds. If it has identifiers, read it as text by col_types."
        )


def missing_texts(na: object) -> list[str]:
    return [text for text in cells_of(na, "na").texts() if text is not None]


def checked_locale(locale: object) -> Locale:
    if not isinstance(locale, Locale | None):
        raise StatclfError('locale must be made by locale(), as in locale(decimal_mark=",").')
    return locale or Locale()


@tidyverse_function("readr::parse_number", returns=lambda given: in_shape_of(given.first, "number"))
def parse_number(x: object, na: object = MISSING, locale: Locale | None = None) -> RValue:
    """The first number in each text, without its marks of thousands and whatever stands around it.

    >>> rprint(parse_number(["$1,250.50", "36 months"]))
    [1] 1250.5   36.0
    """
    cells = cells_of(x)
    if cells.kind != "character" and not cells.missing().all():
        raise StatclfError(f"parse_number takes text, but x is {cells.kind}. Convert a factor with as_character.")
    fields = object_array(text and text.strip(" \t") for text in cells.texts())
    column = typed_column("x", fields, Collector("number"), missing_texts(na), checked_locale(locale), np.arange(0))
    return shaped_like(x, column.to_numpy())
