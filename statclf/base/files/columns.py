"""A file's columns with R's types."""

import re
import unicodedata
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.files.cells import is_numeric
from statclf.base.files.numbers import NARROW, Spelling, is_gap, values_of
from statclf.errors import StatclfError
from statclf.inputs.date_spellings import read_dates
from statclf.inputs.factors import as_factor
from statclf.inputs.precision import LONG_INTEGER
from statclf.internal import internal_dataclass

CLASSES = ("character", "factor", "numeric", "integer", "logical", "Date", "NULL")
_LOGICALS = {"T": True, "TRUE": True, "F": False, "FALSE": False}
_OTHER_LOGICALS = {"true": True, "True": True, "false": False, "False": False}
_PASS_DEC = 'Pass the file\'s decimal mark, as dec="." or dec=",". For text, pass colClasses={{{!r}: "character"}}.'
_PASS_CLASS = 'Pass colClasses={{{0!r}: "numeric"}} or colClasses={{{0!r}: "character"}}.'
_CODES = re.compile(r"[1-9]\d\d(?:[., ][1-9]\d\d)+")  # thousands, or a list of rooms, or a telephone number
_NO_ANSWERS = re.compile(r"0,\d+|1,0|(\d+),\1")  # Answers are numbered from 1, and none is chosen twice.
_SIGN_OR_LABEL = re.compile(r"^\([^$€£¥]*\)$|\d ?[$€£¥]?-$")  # (12) and 18-, but no loss of ($12)
_WHOLE = re.compile(r"[-+]?\d+", re.ASCII)


@internal_dataclass()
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
        frame = cells.drop(columns=unwanted) if (unwanted := [at for at in cells if at not in kinds]) else cells
        are_numbers = is_numeric(frame)
        texts = {at: _Texts(frame[at].rename(self.names[at]), self, kinds[at]) for at in frame.columns[~are_numbers]}
        spellings = [each.spelling for each in texts.values() if each.spelling]
        marks = {each.mark for each in spellings if self._shows_mark(each)}
        has_doubt = any(each.doubtful or each.are_pairs for each in spellings)
        if has_doubt and (frame.loc[:, are_numbers] % 1 > 0).any(axis=None):
            marks.add(read_with)
        typed = pd.DataFrame({at: each.typed(marks).array for at, each in texts.items()}, frame.index)
        return pd.concat([frame.loc[:, are_numbers], typed], axis=1)[frame.columns] if texts else frame

    def _shows_mark(self, spelling: Spelling) -> bool:
        """Pairs such as 1,2 do between semicolons. Where commas need no quotes, so does one that is no two answers."""
        if not spelling.are_pairs or self.sep == ";":
            return bool(spelling.mark)
        return self.sep != "," and any(map(_NO_ANSWERS.fullmatch, spelling.sure))


class _Texts:
    """A column of text, as its distinct values."""

    def __init__(self, column: pd.Series, typing: Typing, kind: str | None) -> None:
        self.column = column
        self.typing = typing
        self.kind = kind
        self.codes, distinct = pd.factorize(column)
        self.texts = np.array(list(map(str, distinct)), dtype=object)
        self.is_missing = pd.Index(self.texts, object).isin(typing.missing)
        if typing.tidies and kind != "character":
            self.texts = _one_spelling(self.texts)
            self.is_missing |= pd.Index(self.texts, object).isin(typing.missing)
        self.is_present = ~self.is_missing & (self.texts != "")
        self.spelling = None
        # The first value shows most columns of words to be such, which saves looking at the rest.
        first = next((text for text in self.texts[self.is_present] if not self._is_gap(text)), "0" if kind else "")
        if kind in (None, "numeric", "integer") and self._spelling([first]):
            is_number = self.is_present & np.array([not self._is_gap(text) for text in self.texts], dtype=bool)
            self.spelling = self._spelling(self.texts[is_number])
            self.is_present = is_number if self.spelling else self.is_present

    def _is_gap(self, text: str) -> bool:
        return is_gap(text) if self.typing.knows_gaps else text.strip() in ("", "NaN")

    def _spelling(self, texts: Collection[str]) -> Spelling | None:
        spelling = Spelling.of(texts)
        return spelling if spelling and spelling.mark in (self.typing.dec or ".,") else None

    def typed(self, marks_of_file: set[str]) -> pd.Series:
        """With no class asked for, R's `type.convert`: logicals, else numbers, else text."""
        present = self.texts[self.is_present]
        kind = self.kind
        if kind == "Date":
            texts = self._spread(present, None)
            return read_dates(texts.astype("string"), f"Column '{self.column.name}'")
        logicals = _LOGICALS | _OTHER_LOGICALS if kind == "logical" else _LOGICALS
        # F alone is far more often a sex or a grade than a logical.
        is_one_letter = not kind and set(present) in ({"F"}, {"T"})
        if kind in (None, "logical") and not is_one_letter and all(text in logicals for text in present):
            column = self._spread(np.array([logicals[text] for text in present], dtype=object), None)
            return column.astype("boolean" if column.hasnans else bool)
        if self.spelling and (mark := self._mark(self.spelling, present.tolist(), marks_of_file)):
            values = values_of(present, mark)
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
            raise self._refusal(next((text for text in faults if not self._spelling([text])), present[0]))
        texts = pd.Series(np.where(self.is_missing, np.nan, self.texts)).array.take(self.codes, allow_fill=True)
        is_factor = kind == "factor" or (kind is None and self.typing.as_factors)
        return pd.Series(as_factor(texts, "A column") if is_factor else texts, self.column.index)

    def _spread(self, values: np.ndarray, gap: Any) -> pd.Series:
        """From a value for each text that is present, one for each row."""
        places = np.append(np.where(self.is_present, np.cumsum(self.is_present) - 1, -1), -1)[self.codes]
        return pd.Series((np.append(values, gap) if (places < 0).any() else values)[places], self.column.index)

    def _mark(self, spelling: Spelling, texts: list[str], marks_of_file: set[str]) -> str:
        """The column's decimal mark, or nothing if it is text after all. It stops where two readings are possible."""
        usual = self.typing.usual_dec or ""
        if (joined := "".join(texts)).isdigit():
            return "."
        is_money = any(sign in joined for sign in "$€£¥")
        signed = [text for text in texts if text.rstrip()[-1] in ")-" and _SIGN_OR_LABEL.search(text.strip())]
        if signed and not self.kind:
            if len(signed) == len(texts):
                return ""
            raise self._doubt(signed[0], "which could be a negative number or a label", _PASS_CLASS)
        if self.typing.dec:
            return self.typing.dec
        if spelling.are_pairs and not self.kind:
            if marks_of_file == {"."} and not spelling.doubtful:
                return ""
            if _is_uneven(texts, expects_commas=usual == ",") or (marks_of_file or {usual}) != {","}:
                raise self._doubt(spelling.sure[0], "which could be a decimal or a list", _PASS_DEC)
        mark = spelling.mark or "."
        # One stray 1,5 is too little to make thousands of 1.125. It takes a text such as 1.125,5.
        if spelling.doubtful and not any(text.count(".") + text.count(",") > 1 for text in spelling.sure):
            shown = {spelling.mark} if spelling.mark else marks_of_file or {"" if "€" in joined else usual}
            is_usual_comma = "." not in joined and self.typing.sep == "," and marks_of_file
            if shown == {"."} and ("," not in joined or is_usual_comma or (is_money and usual == ".")):
                mark = "."
            elif shown == {","} and "." not in joined:
                mark = ","
            else:
                raise self._doubt(spelling.doubtful[0], "whose mark could be decimal or for thousands", _PASS_DEC)
        grouped = [text for text in texts if ("," if mark == "." else ".") in text or " " in text.strip()]
        if grouped and not self.kind and all(map(_CODES.fullmatch, grouped)):
            raise self._doubt(grouped[0], "which could be one number or several", _PASS_CLASS)
        return mark

    def _doubt(self, text: str, readings: str, cure: str) -> StatclfError:
        name = self.column.name
        return StatclfError(f"Column '{name}' has {text!r} on line {self._line(text)}, {readings}. {cure.format(name)}")

    def _line(self, text: str) -> int:
        return self.column.index[np.argmax(self.codes == np.argmax(self.texts == text))]

    def _refusal(self, text: str) -> StatclfError:
        return StatclfError(
            f"colClasses makes '{self.column.name}' {self.kind}, but line {self._line(text)} has {text!r}."
        )


def _is_uneven(pairs: list[str], expects_commas: bool) -> bool:
    """No program writes both 2,10 and 2,1 for decimals. People do type 2,50 beside 3, so there only ten counts."""
    endings = {text.strip().partition(",")[2] for text in pairs}
    is_padded = any(len(ending) == 2 and ending[1] == "0" for ending in endings)
    are_choices = not expects_commas and {"10", ""} <= endings <= {"", "10", "11", "12"}
    return are_choices or (is_padded and any(len(ending) == 1 for ending in endings - {"0"}))


def _one_spelling(texts: np.ndarray) -> np.ndarray:
    """With no outer spaces, and composed accents. A full-width form goes only where its plain one occurs too."""
    plain = [text.strip() for text in texts]
    if not "".join(plain).isascii():
        plain = [unicodedata.normalize("NFC", text) for text in plain]
        known = set(plain)
        plain = [narrow if (narrow := text.translate(NARROW)) in known else text for text in plain]
    return np.array(plain, dtype=object)
