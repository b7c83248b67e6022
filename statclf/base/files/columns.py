"""A file's columns with R's types, and without a last row of totals."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.files.cells import is_numeric
from statclf.base.files.numbers import GAP, Spelling, plain_values, values_of
from statclf.errors import StatclfError, listing, warn
from statclf.inputs.date_spellings import read_dates
from statclf.inputs.factors import as_factor
from statclf.inputs.precision import LONG_INTEGER

CLASSES = ("character", "factor", "numeric", "integer", "logical", "Date", "NULL")
_LOGICALS = {"T": True, "TRUE": True, "F": False, "FALSE": False}
_OTHER_LOGICALS = {"true": True, "True": True, "false": False, "False": False}
_TOTAL = re.compile(
    r"(?:grand |overall |column )?(?:totals?|sums?|all|totaa?l[et]?|gesamt(?:summe|ergebnis)?|insgesamt|summ[ea]|somme|"
    r"合計|合计|总计|итого)\b.{0,20}",
    re.IGNORECASE,
)
_WHOLE = re.compile(r"[-+]?\d+", re.ASCII)
_MOST_NOTES = 5  # lines below a table
_SUMMED_COLUMNS = 100  # enough to tell
_ROUNDED = 0.005  # of a total, by which it may differ from the sum of the rounded values that a spreadsheet shows


@dataclass(frozen=True)
class Typing:
    """How text becomes values."""

    names: list[str]
    missing: Collection[str]
    knows_gaps: bool  # whether marks such as n/a are missing among numbers
    dec: str | None  # if it was given
    usual_dec: str | None  # for a number that could have either mark, where nothing in the file decides
    tidies: bool
    as_factors: bool
    sep: str

    def columns(self, cells: pd.DataFrame, kinds: dict[int, str | None], read_with: str) -> pd.DataFrame:
        """The columns in `kinds`. Those that are numbers already had the decimal mark `read_with`."""
        frame = cells.copy(deep=False) if len(kinds) == cells.shape[1] else cells[list(kinds)].copy()
        are_numbers = is_numeric(frame)
        texts = {at: _Texts(frame[at].rename(self.names[at]), self, kinds[at]) for at in frame.columns[~are_numbers]}
        marks = {mark for each in texts.values() if each.spelling for mark in each.spelling.marks}
        has_doubt = any(each.spelling and each.spelling.doubtful for each in texts.values())
        if has_doubt and (frame.loc[:, are_numbers] % 1 > 0).any(axis=None):
            marks.add(read_with)
        typed = pd.DataFrame({at: each.typed(marks).array for at, each in texts.items()}, frame.index)
        return pd.concat([frame.loc[:, are_numbers], typed], axis=1)[frame.columns] if texts else frame


class _Texts:
    """A column of text, as its distinct values."""

    def __init__(self, column: pd.Series, typing: Typing, kind: str | None) -> None:
        self.column, self.typing, self.kind = column, typing, kind
        self.codes, distinct = pd.factorize(column)
        self.texts = np.array(list(map(str, distinct)), dtype=object)
        is_missing = pd.Index(self.texts, object).isin(typing.missing)
        if typing.tidies and kind != "character":
            self.texts = _one_spelling(self.texts)
            is_missing |= pd.Index(self.texts, object).isin(typing.missing)
        self.is_missing, self.is_present = is_missing, ~is_missing & (self.texts != "")
        self.numbers: np.ndarray | None = None
        self.spelling: Spelling | None = None
        if kind in (None, "numeric", "integer"):
            self._find_numbers()

    def _is_gap(self, text: str) -> bool:
        return bool(GAP.fullmatch(text.strip())) if self.typing.knows_gaps else text.strip() in ("", "NaN")

    def _find_numbers(self) -> None:
        present = self.texts[self.is_present]
        first = next((text for text in present if not self._is_gap(text)), None)
        if Spelling.of([first or ("0" if self.kind else "")]) is None:
            return
        is_number = self.is_present & [not self._is_gap(text) for text in self.texts]
        texts = self.texts[is_number]
        values = plain_values(texts)
        is_clear = values is not None and (values.dtype.kind == "i" or "." in (self.typing.dec, self.typing.usual_dec))
        # Even then, the rest of the file may show that a point marks thousands.
        if is_clear and any(len(text.partition(".")[2]) not in (0, 3) for text in texts):
            self.numbers, self.spelling = values, Spelling({"."}, None)
        elif is_clear and values is not None and values.dtype.kind == "i":
            self.numbers, self.spelling = values, Spelling(set(), None)
        else:
            self.spelling = Spelling.of(texts)
        if self.spelling and self.typing.dec and self.spelling.marks - {self.typing.dec}:
            self.spelling = self.numbers = None
        if self.spelling:
            self.is_present = is_number

    def typed(self, marks_of_file: set[str]) -> pd.Series:
        """With no class asked for, R's `type.convert`: logicals, else numbers, else text."""
        present, kind = self.texts[self.is_present], self.kind
        if kind == "Date":
            texts = self._spread(present, None)
            return read_dates(texts.astype("string"), f"Column '{self.column.name}'")
        logicals = _LOGICALS | _OTHER_LOGICALS if kind == "logical" else _LOGICALS
        # F alone is far more often a sex or a grade than a logical.
        is_one_letter = not kind and set(present) in ({"F"}, {"T"})
        if kind in (None, "logical") and not is_one_letter and all(text in logicals for text in present):
            column = self._spread(np.array([logicals[text] for text in present], dtype=object), None)
            return column.astype("boolean" if column.hasnans else bool)
        if self.spelling:
            values = values_of(present, self._mark(marks_of_file)) if self.numbers is None else self.numbers
            if kind == "integer" and (values % 1 != 0).any():
                raise self._refusal(present[values % 1 != 0][0])
            values = values.astype(float) if kind == "numeric" else values.astype(np.int64) if kind else values
            if kind or not (np.abs(values) >= LONG_INTEGER).any() or not all(map(_WHOLE.fullmatch, present)):
                return self._spread(values, np.nan)
            # These are identifiers, which floats would merge. Those too long even for an integer stay text.
            if values.dtype.kind == "i":
                column = self._spread(values.astype(object), None)
                return column.astype("Int64" if column.hasnans else np.int64)
        if kind == "logical":
            raise self._refusal(next(text for text in present if text not in logicals))
        if kind in ("numeric", "integer"):
            faults = (text for text in present if not self._is_gap(text))
            raise self._refusal(next((text for text in faults if not self._is_number(text)), present[0]))
        texts = pd.Series(np.where(self.is_missing, np.nan, self.texts)).array.take(self.codes, allow_fill=True)
        is_factor = kind == "factor" or (kind is None and self.typing.as_factors)
        return pd.Series(as_factor(texts, "A column") if is_factor else texts, self.column.index)

    def _is_number(self, text: str) -> bool:
        spelling = Spelling.of([text])
        return spelling is not None and not (self.typing.dec and spelling.marks - {self.typing.dec})

    def _spread(self, values: np.ndarray, gap: Any) -> pd.Series:
        """From a value for each text that is present, one for each row."""
        places = np.append(np.where(self.is_present, np.cumsum(self.is_present) - 1, -1), -1)[self.codes]
        return pd.Series((np.append(values, gap) if (places < 0).any() else values)[places], self.column.index)

    def _mark(self, marks_of_file: set[str]) -> str:
        assert self.spelling is not None
        marks, doubtful = self.spelling.marks or marks_of_file, self.spelling.doubtful
        if self.typing.dec or doubtful is None:
            return self.typing.dec or "."
        # Between commas, another column's "1,2" may be a list of answers, and so says too little about 1.204.
        is_contested = not self.spelling.marks and marks == {self.typing.sep} and "." in doubtful
        if len(marks) == 1 and not is_contested:
            return min(marks)
        if not is_contested and not self.spelling.marks and self.typing.usual_dec and self.typing.usual_dec in doubtful:
            return self.typing.usual_dec
        raise StatclfError(
            f"Column '{self.column.name}' has {doubtful!r} on line {self._line(doubtful)}, where the mark could be a "
            'decimal one or stand for thousands. Pass the file\'s decimal mark, as dec="." or dec=",".'
        )

    def _line(self, text: str) -> int:
        return self.column.index[np.argmax(self.codes == np.argmax(self.texts == text))]

    def _refusal(self, text: str) -> StatclfError:
        return StatclfError(
            f"colClasses makes '{self.column.name}' {self.kind}, but line {self._line(text)} has {text!r}."
        )


def _one_spelling(texts: np.ndarray) -> np.ndarray:
    """With no outer spaces, and composed accents. Full-width forms stay only among other wide characters."""
    stripped = [text.strip() for text in texts]
    if "".join(stripped).isascii():
        return np.array(stripped, dtype=object)
    composed = [unicodedata.normalize("NFC", text) for text in stripped]
    narrow = [text.translate(_NARROW) for text in composed]
    known = set(composed)
    is_same = (new in known or not any(unicodedata.east_asian_width(c) in "WF" for c in new) for new in narrow)
    return np.array([new if same else old for old, new, same in zip(composed, narrow, is_same, strict=True)], object)


_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0x3000: " ", 0xA0: " "}


def without_notes(cells: pd.DataFrame) -> pd.DataFrame:
    """Without the last rows that have only a first cell, such as one that names the source."""
    rest = cells.iloc[-_MOST_NOTES:, 1:_SUMMED_COLUMNS]
    is_filled = (rest.notna() & (rest != "")).any(axis=1).to_numpy()
    return cells.iloc[: len(cells) - int(is_filled[::-1].argmax())] if len(cells) else cells


def total_label(cells: pd.DataFrame) -> int | None:
    """The column in which the last row is called a total."""
    last = cells.iloc[-1, :5].tolist() if len(cells) > 2 else []
    return next((at for at, text in enumerate(last) if isinstance(text, str) and _TOTAL.fullmatch(text.strip())), None)


def ends_in_sums(frame: pd.DataFrame, *, is_labelled: bool) -> bool:
    """Whether the last row has the sums of the others. Some of its cells may hold means, or nothing."""
    if len(frame) < (3 if is_labelled else 4):
        return False
    values = frame.iloc[:, np.flatnonzero(is_numeric(frame))[:_SUMMED_COLUMNS]].to_numpy(float)
    above, last = values[:-1], values[-1]
    with np.errstate(all="ignore"):
        gaps = np.abs(above.sum(axis=0, where=~np.isnan(above)) - last)
        slack = (_ROUNDED if is_labelled else 1e-9) * np.abs(last)
        # Whole percentages often miss their total by a point or two.
        slack = np.where(is_labelled & (last == 100), 2, slack)
        is_sum = (gaps <= slack) & (last != 0) & np.isfinite(last)
    is_sum[is_sum] = np.count_nonzero(np.nan_to_num(above[:, is_sum]), axis=0) > 1
    filled = np.count_nonzero(np.nan_to_num(last))
    may_be_mean = (last >= above).any(axis=0) & (last <= above).any(axis=0)
    are_others_means = is_labelled and (is_sum | may_be_mean | np.isnan(last)).all()
    return bool(is_sum.any() and (are_others_means or is_sum.sum() >= filled / (3 if is_labelled else 2)))


def warn_of_sums(line: int, rows: int, *, is_labelled: bool) -> None:
    if is_labelled:
        warn(f"Line {line} is a row of totals, and is left out. To keep it, pass nrows={rows}.")
    else:
        warn(f"Line {line}, the last, holds the sums of the rows above. If it is a total, pass nrows={rows - 1}.")


def warn_of_repeats(names: list[str]) -> None:
    every = pd.Index(names)
    if repeated := [name for name in every[every.duplicated()].unique() if name]:
        warn(f"The header repeats {listing(repeated)}. As in R, the later columns get .1, .2… after their names.")
