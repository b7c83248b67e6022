"""The rows of a file as a frame, parsed by pandas. Plain numbers are read there, and all else stays text."""

import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from statclf.base.files.numbers import PAIR, marks_that_fit
from statclf.base.files.rows import Row, check_quotes, rows_of
from statclf.errors import StatclfError, UnsupportedError
from statclf.inputs.precision import LONG_INTEGER
from statclf.limits import MAX_CELLS

_MOST_COLUMNS = 500_000
_CHUNK_ROWS = 50_000
_WIDE = 500  # columns, from which it pays to join them in one array
_WORD = re.compile(r"(?!true|false|inf|nan?$)[^\W\d]", re.IGNORECASE)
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
        return rows_of(self.text, self.sep, self.quote, self.start)

    def head(self, count: int) -> "Body":
        rows = itertools.islice((row for row in self.rows() if not row.is_empty), count)
        lines = max((row.last for row in rows), default=self.start) - self.start
        return self._replace(text="\n".join(self.text.split("\n", lines)[:lines]))


def plain_columns(top: list[Row], width: int, dec: str, missing: Collection[str], may_group: bool) -> set[int]:
    """The columns that start with numbers which pandas reads rightly. With `may_group`, 1.204 and 1,2 are not."""
    number = re.compile(rf"[-+]?(\d{{1,15}}|\d*{re.escape(dec)}\d+([eE][-+]?\d+)?)", re.ASCII)
    found = set()
    for at, cells in enumerate(itertools.zip_longest(*(row.fields[:width] for row in top), fillvalue="")):
        first = next((text for text in cells if text and text not in missing), "")
        shows_mark = not may_group or any(marks_that_fit(t) == dec and not PAIR.fullmatch(t) for t in cells)
        if number.fullmatch(first) and shows_mark:
            found.add(at)
    return found


def read_cells(
    body: Body, plain: set[int], dec: str, missing: Collection[str], fill: bool, strips: bool
) -> pd.DataFrame:
    """The rows that are not empty, labelled by their lines."""
    check_width(body.width)
    check_quotes(body.text, body.sep, body.quote, body.start)
    if all(row.is_empty for row in body.rows()):
        return pd.DataFrame(index=pd.Index([], name="line"), columns=range(body.width), dtype=object)
    options: dict[str, Any] = {"quotechar": body.quote} if body.quote else {"quoting": csv.QUOTE_NONE}
    options |= {
        "sep": body.sep or r"\s+",
        "decimal": dec,
        "skipinitialspace": strips and body.sep != " " and " " in body.text,
    }
    first = next(body.rows()).fields

    # pandas pads a short row in silence, so any sign of that has the fields counted. It also cuts a long row that
    # starts a chunk, before version 3.1, so the first row of each chunk is counted in any case.
    content = body.text.encode(errors="replace")
    lines = content.count(b"\n") + 1
    starts = b"".join(itertools.islice(io.BytesIO(content), 0, None, _CHUNK_ROWS)).decode()
    is_regular = all(len(row.fields) == body.width for row in rows_of(starts, body.sep, body.quote))
    cells = None
    if is_regular and lines * body.width <= len(body.text) + lines:
        with suppress(pd.errors.ParserError):
            cells = parse_cells(content, body.width, first, plain, missing, **options)
            last = cells.iloc[:, -1]
            has_gap = last.isna().any() or (last.dtype.kind not in "if" and last.isin(["", " "]).any())
            if len(cells) == lines and not has_gap:
                return cells.set_axis(pd.RangeIndex(body.start + 1, body.start + 1 + lines, name="line"))
    firsts, empty, widest = _counted(body, fill)
    if cells is None or empty:
        # pandas takes the width from the first row, so it is given one.
        content = (body.sep or " ").join(["0"] * widest).encode() + b"\n" + content
        options |= {"usecols": range(body.width), "skiprows": [at + 1 for at in empty]}
        cells = parse_cells(content, body.width, first, plain, missing, **options).iloc[1:]
    return cells.set_axis(pd.Index(firsts, name="line"))


def parse_cells(
    content: bytes, width: int, first: list[str], plain: set[int], missing: Collection[str], **options: Any
) -> pd.DataFrame:
    """The `plain` columns as numbers if all their cells are, and the others as text. `first` is the first row."""
    options |= {"header": None, "names": range(width), "skip_blank_lines": False, "keep_default_na": False, **_EXACT}
    # Naming any column's type slows pandas on all of them, so one that starts with a word is left to it.
    words = {at for at, text in enumerate(first) if at not in plain and _WORD.match(text)}
    texts = set(range(width)) - plain - words
    while True:
        options["na_values"] = dict.fromkeys(plain - texts, ["", *missing])
        # pandas reads in chunks anyway, but warns of a mixed column unless it is left to us to join them.
        options |= {"dtype": dict.fromkeys(texts, object) or None, "low_memory": False}
        cells = pd.concat(pd.read_csv(io.BytesIO(content), chunksize=_CHUNK_ROWS, **options))
        # A column that turns out to be mixed must be text from its start.
        mixed = {at for at in np.flatnonzero(~is_numeric(cells)).tolist() if at in plain}
        mixed |= {at for at in words if at < width and infer_dtype(cells[at]) != "string"}
        cells = cells.copy() if width >= _WIDE else cells
        # Floats that have lost digits may be identifiers beside a gap, so they are read as text too.
        largest = np.maximum(cells.max(numeric_only=True), -cells.min(numeric_only=True))
        mixed.update(at for at in largest.index[largest >= LONG_INTEGER] if cells[at].dtype == float)
        if mixed <= texts:
            return cells
        texts.update(mixed)


def check_width(width: int) -> None:
    if width > _MOST_COLUMNS:
        raise UnsupportedError(f"The file has {width:,} columns, and the limit is {_MOST_COLUMNS:,}.")


def check_filling(cells: int, characters: int) -> None:
    """One long row among many short ones makes a table far larger than its text."""
    if cells > characters + MAX_CELLS:
        raise UnsupportedError(f"Filling the short rows would add more than the limit of {MAX_CELLS:,} cells.")


def is_numeric(cells: pd.DataFrame) -> np.ndarray:
    return np.array([dtype.kind in "if" for dtype in cells.dtypes], dtype=bool)


def _counted(body: Body, fill: bool) -> tuple[list[int], list[int], int]:
    """The rows' lines, the places of the empty rows, and the most fields of any. It refuses a row that doesn't fit."""
    firsts: list[int] = []
    empty = []
    widest = body.width
    for at, row in enumerate(body.rows()):
        count = len(row.fields)
        if row.is_empty:
            empty.append(at)
            continue
        if count > body.width and row.reach > body.width:
            raise StatclfError(
                f"Line {row.first} has {row.reach} fields, but the table has only {body.width}. Put a value that holds "
                "the separator in quotes. If the file has another separator or a title, pass sep or skip."
            )
        if count < body.width and not fill:
            raise StatclfError(
                f"Line {row.first} has fewer than {body.width} fields, so its values may be in the wrong columns. If "
                "only its last fields are lacking, pass fill=True. If the file has another separator or a title, pass "
                f"sep or skip. If all from here on is notes, pass nrows={len(firsts)}."
            )
        firsts.append(row.first)
        widest = max(widest, count)
    check_filling(len(firsts) * widest, len(body.text))
    return firsts, empty, widest
