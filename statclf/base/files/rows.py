"""Text as rows of fields, and the quotes and comments in it."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from statclf.errors import StatclfError

TOP = 60  # rows that are looked at
_WIDE = 500  # fields, from which fewer rows are looked at, to keep that quick


class Row(NamedTuple):
    first: int  # line, from 1
    last: int
    fields: list[str]
    text: str  # of its last line
    is_below_padding: bool = False  # whether it follows an empty row of separators, as a spreadsheet saves one

    @property
    def is_empty(self) -> bool:
        """A lone pair of quotes is not, since that is how programs write a missing value in a single column."""
        return not any(map(str.strip, self.fields)) and self.text != '""'

    @property
    def reach(self) -> int:
        """The number of fields, without the blank ones at the end."""
        return next((at for at in range(len(self.fields), 0, -1) if self.fields[at - 1].strip()), 0)

    @property
    def filled(self) -> int:
        """The first field always counts, since row names have no name."""
        return 1 + sum(map(bool, map(str.strip, self.fields[1:])))

    @property
    def is_comment(self) -> bool:
        return self.text.startswith("#")


def rows_of(text: str, sep: str, quote: str, start: int = 0, *, strips: bool = True) -> Iterator[Row]:
    """Every row, empty or not. `start` lines come before these, and an empty `sep` is any run of blanks."""
    line = ""

    def lines() -> Iterator[str]:
        nonlocal line
        for match in re.finditer(r".*\n|.+", text):
            line = match[0]
            yield line if sep else line.replace("\t", " ").strip()

    reader = csv.reader(lines(), delimiter=sep or " ", quotechar=quote or None, skipinitialspace=strips and sep != " ")
    first = start + 1
    limit = csv.field_size_limit(2**31 - 1)
    try:
        for fields in reader:
            yield Row(first, start + reader.line_num, fields, line.strip())
            first = start + reader.line_num + 1
    finally:
        csv.field_size_limit(limit)


def top_rows(text: str, sep: str, quote: str, start: int) -> list[Row]:
    rows: list[Row] = []
    is_padding = False
    for row in rows_of(text, sep, quote, start):
        rows += [] if row.is_empty else [row._replace(is_below_padding=is_padding)]
        is_padding = row.is_empty and len(row.fields) > 1
        if len(rows) >= (TOP if len(row.fields) < _WIDE else TOP // 4):
            break
    return rows


def with_one_quote(text: str, sep: str, quotes: str, comment: str) -> str:
    """Without comments, and with only the first kind of quote, which is doubled within a field.

    A quote counts only at the start of a field. Within one, R's `write.table` puts a backslash before it. But in a
    sound CSV file a backslash is an ordinary character, as at the end of a folder's name.
    """
    can_be_separated = "\\" in text and any("\\" + mark in text for mark in quotes)
    can_be_separated = can_be_separated and (
        not sep.strip(" ") or len(quotes) > 1 or unclosed_quote(text, sep, quotes) is not None
    )
    if not can_be_separated and not any(mark in text for mark in quotes[1:] + comment):
        return text
    start = rf"(?<![^{re.escape(sep)}\n]) *" if sep else r"(?<!\S)"
    end = rf"(?= *(?:[{re.escape(sep + comment)}\n]|\Z))" if sep else rf"(?![^\s{re.escape(comment)}])"
    marks = list(map(re.escape, quotes))
    escaped = "|".join(rf"{mark}(?:\\{mark}|[^{mark}\n])*+{mark}{end}" for mark in marks if can_be_separated) or "(?!)"
    doubled = "|".join(f"(?:{mark}[^{mark}]*{mark})++{end}" for mark in marks) or "(?!)"

    def rewritten(match: re.Match[str]) -> str:
        if not (field := match[1] or match[2]):
            return ""
        inner = field[1:-1].replace(("\\" if match[1] else field[0]) + field[0], field[0])
        return quotes[0] + inner.replace(quotes[0], quotes[0] * 2) + quotes[0]

    comments = f"|{re.escape(comment)}.*" if comment else ""
    return re.sub(f"{start}(?:({escaped})|({doubled})){comments}", rewritten, text)


def check_quotes(text: str, sep: str, quote: str, start: int) -> None:
    """Refuse a quote that opens a field and does not close it: a parser would drop it, or join rows, in silence."""
    if quote and quote in text and (place := unclosed_quote(text, sep, quote)) is not None:
        line = start + 1 + text.count("\n", 0, place)
        raise StatclfError(
            f"A field on line {line} starts with a quote that does not close at its end. "
            'Mend it, or pass quote="" if quotes are ordinary characters here, or sep if the file has another one.'
        )


def unclosed_quote(text: str, sep: str, quote: str) -> int | None:
    """The place of the first quote that opens a field and does not close it."""
    mark = re.escape(quote)
    ends = re.escape(sep or " \t") + r"\n"
    padding = " *+" if sep.strip(" ") else ""
    # A quote that is a whole field is a ditto mark, and the next such would seem to close it.
    ditto = rf"{mark}(?=[{ends}])(?=[^{mark}]*\n)[^{mark}]*+(?<=[{ends}]){mark}(?!{mark})"
    field = rf"{padding}(?:(?!{ditto})(?:{mark}[^{mark}]*+{mark})++{padding}|(?!{mark})[^{ends}]*+)"
    # Each step passes over all the fields before the next quote at once, which is what makes it quick.
    sound = re.match(rf"(?:(?:[^{mark}]*[{ends}])?+{field}(?:[{ends}]|\Z))*+", text)
    return text.index(quote, sound.end()) if sound and sound.end() < len(text) else None


def check_comments(text: str, uncommented: str, sep: str, quote: str, start: int, width: int) -> None:
    """Refuse a # that touches a value, as in #1 or Flat#2, on every row or on one that would be whole with it."""
    lines = list(zip(text.split("\n"), uncommented.split("\n"), strict=True))
    cuts_all = all(line.count("#") > kept.count("#") for line, kept in lines if kept.strip())
    for number, (line, kept) in enumerate(lines, start + 1):
        is_touching = line.count("#") > kept.count("#") and re.search(r"#[^\s#]|[^\s#]#", line)
        if is_touching and ((cuts_all and kept.strip()) or len(next(rows_of(line, sep, quote)).fields) == width):
            raise StatclfError(
                f'The # on line {number} could be part of a value. If it is, pass comment_char="". '
                'If it starts a comment, pass comment_char="#".'
            )
