"""The separator and the header of a file, from its first lines."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from statclf.base.files.numbers import GAP, marks_that_fit
from statclf.errors import StatclfError, warn

TOP = 60  # rows that are looked at
_JUDGED_COLUMNS = 30  # More would only slow a wide file.
_WIDE = 500  # fields
_YEAR = re.compile(r"(19|20)\d\d")


class Row(NamedTuple):
    first: int  # line, from 1
    last: int
    fields: list[str]

    @property
    def is_empty(self) -> bool:
        return not any(map(str.strip, self.fields))

    @property
    def reach(self) -> int:
        """The number of fields, without the blank ones at the end."""
        return len(self.fields) - len(list(itertools.takewhile(lambda text: not text.strip(), self.fields[::-1])))

    @property
    def filled(self) -> int:
        """The first field always counts, since row names have no name."""
        return 1 + sum(bool(text.strip()) for text in self.fields[1 : 2 * _JUDGED_COLUMNS])

    @property
    def is_comment(self) -> bool:
        return self.fields[0].startswith("#")


def lines_of(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def rows_of(lines: Iterable[str], sep: str, quote: str, start: int = 0) -> Iterator[Row]:
    """Every row, empty or not. `start` lines come before these, and an empty `sep` is any run of blanks."""
    lines = lines if sep else (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=sep or " ", quotechar=quote or None, skipinitialspace=sep != " ")
    last, limit = start, csv.field_size_limit(2**31 - 1)
    try:
        for fields in reader:
            first, last = last + 1, start + reader.line_num
            yield Row(first, last, fields)
    finally:
        csv.field_size_limit(limit)


def top_rows(lines: Iterable[str], sep: str, quote: str, start: int) -> list[Row]:
    """Of a wide file there are fewer, which keeps it quick."""
    rows: list[Row] = []
    for row in rows_of(lines, sep, quote, start):
        rows += [] if row.is_empty else [row]
        if len(rows) >= (TOP if len(row.fields) < _WIDE else TOP // 4):
            break
    return rows


def _numeric_columns(rows: Sequence[Row]) -> list[int]:
    """Judged by the lower half of the rows, which is below any title."""
    lower = [row.fields[:_JUDGED_COLUMNS] for row in rows[len(rows) // 2 :]]
    columns = [[text for text in cells if not _is_gap(text)] for cells in itertools.zip_longest(*lower, fillvalue="")]
    return [at for at, cells in enumerate(columns) if sum(map(_is_number, cells)) > 0.7 * len(cells)]


def _is_number(text: str) -> bool:
    return bool(marks_that_fit(text))


def _is_gap(text: str) -> bool:
    return bool(GAP.fullmatch(text.strip()))


def _above(row: Row, numeric: list[int]) -> list[str]:
    return [row.fields[at] for at in numeric if at < len(row.fields) and not _is_gap(row.fields[at])]


def _heads(row: Row, numeric: list[int]) -> bool:
    """Whether it has mostly words where the rows below have numbers."""
    above = _above(row, numeric)
    return sum(not _is_number(text) for text in above) > len(above) / 2


def _has_numbered_names(row: Row, numeric: list[int]) -> bool:
    """Whether its numbers are years, or count its columns."""
    above = [text.strip() for text in _above(row, numeric)]
    if not above or not all(map(str.isdecimal, above)) or len(set(above)) < len(above):
        return False
    counts = [int(text) for text in above] == list(range(int(above[0]), int(above[0]) + len(above)))
    return all(map(_YEAR.fullmatch, above)) or (counts and (len(above) > 3 or not row.fields[0].strip()))


def find_separator(lines: list[str], quote: str, usual: str, has_header: bool) -> str:
    """The one that splits a plausible header and the most rows alike. One column has a separator that no line has."""

    def merit(sep: str) -> tuple[bool, int, float]:
        rows = [row for row in tops[sep] if not row.is_comment] or tops[sep]
        width, count = max(Counter(len(row.fields) for row in rows[len(rows) // 2 :]).most_common(), key=lambda c: c[1])
        alike, numeric = [row for row in rows if len(row.fields) == width], _numeric_columns(rows)
        is_one_short = len(rows[0].fields) == width - 1 and (width > 2 or lines[rows[0].first - 1][:1] == quote)
        is_header = not has_header or alike[0] is rows[0] or is_one_short or _heads(alike[0], numeric)
        is_plausible = is_header or (width > 2 and len(alike) > len(rows) / 2)
        if not sep:
            # Blanks also stand between the words of one column.
            is_plausible = is_header and bool(
                numeric or re.search(r"\S(  |\t)|\" \"", "\n".join(line[:200] for line in lines[:TOP]))
            )
        is_plausible &= width > 1 or len(rows[0].fields) > 1
        count = len(alike) + is_one_short if width > 1 else 0
        return is_plausible and (width > 1 or bool(sep)), count, len(numeric) / width

    tops = {sep: top_rows(lines, sep, quote, 0) for sep in (usual, ";", "\t", ",", "|", "")}
    if not tops[usual]:
        return usual
    merits = {sep: merit(sep) for sep in tops if tops[sep]}
    blanks = merits.pop("", (False, 0, 0.0))
    best = max(merits, key=merits.__getitem__)
    if blanks[0] and (not merits[best][0] or (best == "\t" and blanks[1] > merits[best][1])):
        return ""
    if merits[best][0]:
        return best
    # Commas in one column are decimal ones or thousands marks, if they stand in numbers.
    is_one_column = len(tops[usual][0].fields) == 1 or not has_header
    return ";" if is_one_column and all(map(_is_number, filter(str.strip, lines[1:TOP]))) else usual


def first_row(rows: list[Row], has_header: bool, may_be_one_short: bool) -> int:
    """Which of the top rows is the header, or else the first of the table. Those above it are titles and comments."""
    numeric = _numeric_columns(rows)
    if not has_header:
        is_wide = len(rows[-1].fields) > 1

        def is_title(row: Row) -> bool:
            return row.is_comment or (is_wide and row.filled == 1 and 0 in numeric and _heads(row, numeric))

        return next((at for at, row in enumerate(rows) if not is_title(row)), 0)
    best = 0
    if may_be_one_short and len(rows[0].fields) + 1 == len(rows[-1].fields):
        return best
    for at, row in enumerate(rows[1:-1], 1):
        above = rows[best]
        is_set_off = row.first - rows[at - 1].last > rows[at + 1].first - row.last
        names = [text for text in row.fields[:_JUDGED_COLUMNS] if text.strip()]
        are_words = len(set(names)) == len(names) and not any(map(_is_number, names))
        if numeric and _heads(row, numeric) and (are_words or above.filled == 1):
            is_better = row.filled > above.filled or above.is_comment or (is_set_off and row.filled == above.filled)
        elif numeric:
            is_better = above.filled == 1 < row.filled and _has_numbered_names(row, numeric)
        else:
            is_better = are_words and (above.filled == 1 < row.filled or _is_surely_comment(above, row))
        best = at if is_better else best
    return best


def _is_surely_comment(row: Row, below: Row) -> bool:
    """Above columns of text, a row that starts with # and has a field for each may be their header."""
    if not row.is_comment or row.fields[0] == "#":
        return False
    if below.is_comment or row.filled != below.filled or row.filled == 1:
        return True
    if row.fields[0].startswith("# "):
        raise StatclfError(
            f"Line {row.first} starts like a comment, but has a field for each column. If it is the header, pass "
            f"skip={row.first - 1}. If it is a comment, pass skip={row.last}."
        )
    return False


def check_header(rows: list[Row], is_given: bool) -> None:
    """Refuse a first row that looks like data, and warn of a second that looks like a header."""
    header, numeric = rows[0], _numeric_columns(rows)
    above = _above(header, numeric)
    is_all_numbers = all(map(_is_number, header.fields[:_JUDGED_COLUMNS]))
    is_like_data = len(rows) > 1 and above and all(map(_is_number, above)) and not _has_numbered_names(header, numeric)
    if not is_given and (is_all_numbers or (is_like_data and len(header.fields) == len(rows[1].fields))):
        raise StatclfError(
            f"Line {header.first} has numbers where the names of the columns should be. If it is data, pass "
            "header=False. If it does hold the names, pass header=True."
        )
    if len(rows) > 2 and _above(rows[1], numeric) and not any(map(_is_number, _above(rows[1], numeric))):
        warn(
            f"Line {rows[1].first} has words above columns of numbers. If it is the header, pass skip={header.last}. "
            f"If it holds units, pass header=False, skip={rows[1].last} and col_names."
        )
