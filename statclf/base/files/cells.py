"""The rows of a file as a frame, parsed by pandas. Plain numbers are read there, and all else stays text."""

import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from statclf.base.files.layout import Row, lines_of, rows_of
from statclf.base.files.numbers import is_doubtful
from statclf.errors import StatclfError, listing
from statclf.inputs.precision import LONG_INTEGER

_MOST_COLUMNS = 500_000
_CHUNK_ROWS = 50_000
_WIDE = 500  # columns, from which pandas is quicker if it reads all rows at once
_WORD = re.compile(r"(?!true|false|inf|nan?$)[^\W\d]", re.IGNORECASE)
_MOST_FILLED = 100_000_000  # cells that `fill` may add
# Before 3.1, pandas reads the last bit of a float only on request.
_EXACT: dict[str, Any] = (
    {} if tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1) else {"float_precision": "round_trip"}
)


class Body(NamedTuple):
    """The text below the header."""

    text: str
    start: int  # the number of lines before it
    sep: str
    quote: str
    width: int

    def rows(self) -> Iterator[Row]:
        return rows_of(lines_of(self.text), self.sep, self.quote, self.start)

    def head(self, count: int) -> "Body":
        rows = itertools.islice((row for row in self.rows() if not row.is_empty), count)
        lines = max((row.last for row in rows), default=self.start) - self.start
        return self._replace(text="\n".join(self.text.split("\n", lines)[:lines]))


def without_comments(text: str, sep: str, quotes: str, comment: str) -> str:
    """With only the first kind of quote, too. A quote counts only at the start of a field."""
    if not any(mark in text for mark in quotes[1:] + comment):
        return text
    start = rf"(?<![^{re.escape(sep)}\n]) *" if sep else r"(?<!\S)"
    quoted = "|".join(f"(?:{mark}[^{mark}]*{mark})+" for mark in map(re.escape, quotes)) or "(?!)"

    def rewritten(match: re.Match[str]) -> str:
        if not (field := match[1]) or field[0] == quotes[0]:
            return field or ""
        inner = field[1:-1].replace(field[0] * 2, field[0])
        return quotes[0] + inner.replace(quotes[0], quotes[0] * 2) + quotes[0]

    return re.sub(f"{start}({quoted})" + (f"|{re.escape(comment)}.*" if comment else ""), rewritten, text)


def plain_columns(top: list[Row], width: int, dec: str, missing: Collection[str], may_group: bool) -> set[int]:
    """The columns that start with numbers which pandas reads rightly. With `may_group`, 1.204 is not among those."""
    number = re.compile(rf"[-+]?(\d{{1,15}}|\d*{re.escape(dec)}\d+([eE][-+]?\d+)?)", re.ASCII)
    found = set()
    for at, cells in enumerate(itertools.zip_longest(*(row.fields[:width] for row in top), fillvalue="")):
        first = next((text for text in cells if text and text not in missing), "")
        shows_mark = not may_group or any(number.fullmatch(t) and dec in t and not is_doubtful(t) for t in cells)
        if number.fullmatch(first) and shows_mark:
            found.add(at)
    return found


def read_cells(
    body: Body, plain: set[int], dec: str, missing: Collection[str], fill: bool, strips: bool
) -> pd.DataFrame:
    """The rows that are not empty, labelled by their lines."""
    if body.width > _MOST_COLUMNS:
        raise StatclfError(f"The file has {body.width:,} columns, and the limit is {_MOST_COLUMNS:,}.")
    if not body.text.strip():
        return pd.DataFrame(index=pd.Index([], name="line"), columns=range(body.width), dtype=object)
    options: dict[str, Any] = {"quotechar": body.quote} if body.quote else {"quoting": csv.QUOTE_NONE}
    options |= {
        "sep": body.sep or r"\s+",
        "decimal": dec,
        "skipinitialspace": strips and body.sep != " " and " " in body.text,
        **_EXACT,
    }
    options |= {"header": None, "names": range(body.width), "skip_blank_lines": False, "keep_default_na": False}
    options |= {"low_memory": body.width < _WIDE}
    first = next(body.rows()).fields
    # Naming any column's type slows pandas on all of them, so one that starts with a word is left to it.
    words = {at for at, text in enumerate(first) if at not in plain and _WORD.match(text)}
    texts = set(range(body.width)) - plain - words

    def parsed(**more: Any) -> pd.DataFrame:
        content = body.text.encode(errors="replace")
        while True:
            more["na_values"] = dict.fromkeys(plain - texts, ["", *missing])
            # pandas reads in chunks anyway, but warns of a mixed column unless it is left to us to join them.
            given = options | more | {"dtype": dict.fromkeys(texts, object) or None, "low_memory": False}
            cells = pd.concat(pd.read_csv(io.BytesIO(content), chunksize=_CHUNK_ROWS, **given))
            # A column that turns out to be mixed must be text from its start.
            mixed = {at for at in np.flatnonzero(~is_numeric(cells)).tolist() if at in plain}
            mixed |= {at for at in words if at < body.width and infer_dtype(cells[at]) != "string"}
            cells = cells.copy() if body.width >= _WIDE else cells  # A copy joins the columns in one array.
            # Floats that have lost digits may be identifiers beside a gap, so they are read as text too.
            largest = np.maximum(cells.max(numeric_only=True), -cells.min(numeric_only=True))
            mixed.update(at for at in largest.index[largest >= LONG_INTEGER] if cells[at].dtype == float)
            if mixed <= texts:
                return cells
            texts.update(mixed)

    # pandas pads a short row, and joins rows at a stray quote, in silence. So any sign of that has the fields counted.
    lines, is_regular = body.text.count("\n") + 1, len(first) == body.width
    if is_regular and lines * body.width <= len(body.text) + lines:
        try:
            cells = parsed()
            last = cells.iloc[:, -1]
            if len(cells) == lines and not (
                last.isna().any() or (last.dtype.kind not in "if" and last.isin(["", " "]).any())
            ):
                return cells.set_axis(pd.RangeIndex(body.start + 1, body.start + 1 + lines, name="line"))
        except pd.errors.ParserError:
            cells = None
    else:
        cells = None
    firsts, is_kept, widest = _counted(body, fill)
    if cells is None:
        # pandas takes the width from the first row, so it is given one.
        body = body._replace(text=(body.sep or " ").join(["0"] * max(widest, body.width)) + "\n" + body.text)
        try:
            cells = parsed(usecols=range(body.width)).iloc[1:]
        except pd.errors.ParserError:
            raise _open_quote(firsts[-1]) from None
    cells = cells.set_axis(pd.Index(firsts, name="line"))[is_kept]
    return cells if all(is_kept) else with_integers(cells, np.ones(body.width, dtype=bool))


def is_numeric(cells: pd.DataFrame) -> np.ndarray:
    return np.array([dtype.kind in "if" for dtype in cells.dtypes], dtype=bool)


def with_integers(cells: pd.DataFrame, had_gap: np.ndarray) -> pd.DataFrame:
    """A gap makes floats of a column of integers. This undoes that, once its row has been left out."""
    cells = cells.copy(deep=False)
    for at in np.flatnonzero(had_gap & (cells.dtypes == "float64").to_numpy()):
        values = cells.iloc[:, at].to_numpy()
        if ((values == values.round()) & (np.abs(values) < LONG_INTEGER)).all():
            cells.isetitem(at, values.astype(np.int64))
    return cells


def _counted(body: Body, fill: bool) -> tuple[list[int], list[bool], int]:
    """Each row's line and whether it holds anything, and the most fields of any. It refuses a row that doesn't fit."""
    firsts, is_kept, short, widest = [], [], [], 0
    lines: list[str] = []
    for row in body.rows():
        count = len(row.fields)
        if count > body.width and row.reach > body.width:
            raise StatclfError(
                f"Line {row.first} has {row.reach} fields, but the table has only {body.width}. Put a value that holds "
                "the separator in quotes. If the file has another separator or a title, pass sep or skip."
            )
        if row.last > row.first:
            lines = lines or body.text.split("\n")
            _check_quotes(row, lines[row.first - body.start - 1 : row.last - body.start], body)
        firsts.append(row.first)
        is_kept.append(not row.is_empty)
        widest = max(widest, count)
        if count < body.width and is_kept[-1]:
            short.append(row.first)
    if short and not fill:
        raise StatclfError(
            f"Line {listing(short, 5)} has fewer than {body.width} fields, so its values may be in the wrong "
            "columns. If only its last fields are lacking, pass fill=True. To leave out notes at the end, pass nrows."
        )
    if len(firsts) * max(widest, body.width) > len(body.text) + _MOST_FILLED:
        raise StatclfError(f"Filling the short and empty rows would add more than the limit of {_MOST_FILLED:,} cells.")
    return firsts, is_kept, widest


def _check_quotes(row: Row, lines: list[str], body: Body) -> None:
    """A row of several lines is sound only if its quotes close at the ends of fields."""
    mark, end = re.escape(body.quote), rf"[ \t]*(?:{re.escape(body.sep)}|\Z)" if body.sep else r"(?:\s+|\Z)"
    field = rf" *+(?:(?:{mark}[^{mark}]*+{mark})++|(?!{mark})[^{re.escape(body.sep) or ' '}\n]*+){end}"
    if not re.fullmatch(f"(?:{field})++", "\n".join(lines)):
        raise _open_quote(row.first)


def _open_quote(line: int) -> StatclfError:
    return StatclfError(
        f"The row that starts on line {line} has a quote that does not close at the end of a field. "
        'Mend it, or pass quote="" if quotes are ordinary characters in this file.'
    )
