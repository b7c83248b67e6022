"""A delimited text as a grid of cells."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from statclf.errors import StatclfError

# Stands for each run of blanks where those separate the fields.
BLANKS = "\x1f"


class Record(NamedTuple):
    """A row of the file, which spans several lines if a field in quotes does."""

    first: int  # lines count from 1
    last: int
    fields: list[str]

    @property
    def filled(self) -> list[str]:
        return [field for field in self.fields if field.strip()]


def tidied(text: str, sep: str, quote: str, comment_char: str, strip_white: bool) -> str:
    """Without comments and idle blanks, and with the same lines."""
    s, q = re.escape(sep), re.escape(quote)

    def replaced(pattern: str, replacement: str = "") -> str:
        quoted = rf"(?<![^\s{s}{q}]){q}[^{q}]*{q}" if quote else "(?!)"
        return re.sub(f"({quoted})|{pattern}", lambda match: match[1] or replacement, text, flags=re.MULTILINE)

    if comment_char:
        text = replaced(f"{re.escape(comment_char)}.*")
    blanks = "[{}]+".format(" \t".replace(sep, ""))
    if strip_white or sep == BLANKS:
        text = replaced(rf"(?<![^{s}\n]){blanks}|{blanks}(?={s}|$)")
    elif quote and sep != " " and any(pair in text for pair in (f"{sep} {quote}", f"  {quote}", f"{quote} ")):
        # A quote opens a field only as its first character.
        text = replaced(rf"(?<![^{s}\n]){blanks}(?={q})|(?<={q}){blanks}(?={s}|$)")
    return replaced(blanks, BLANKS) if sep == BLANKS else text


def records(lines: list[str], sep: str, quote: str, *, strict: bool = True) -> Iterator[Record]:
    """The rows that hold anything but blanks and separators."""
    reader = csv.reader(lines, delimiter=sep, quotechar=quote or None, strict=strict, quoting=_quoting(quote))
    last = 0
    try:
        for fields in reader:
            first, last = last + 1, reader.line_num
            if any(map(str.strip, fields)):
                yield Record(first, last, fields)
    except csv.Error as error:
        raise StatclfError(
            f"The row that starts on line {last + 1} has a quote that does not close at the end of a field ({error}). "
            'Mend it, or pass quote="" if quotes are ordinary characters in this file.'
        ) from None


def read_cells(lines: list[str], sep: str, quote: str, most: int | None) -> tuple[pd.DataFrame, pd.Series]:
    """The cells of the first `most` rows as text, and each row's number of fields. Both are labelled by line.

    The fields are counted beforehand, because pandas pads a short row in silence.
    """
    spans = [(first, last, len(fields)) for first, last, fields in itertools.islice(records(lines, sep, quote), most)]
    widths = pd.Series([width for _, _, width in spans], [first for first, _, _ in spans])
    widest = widths.max()
    rows = ("".join(lines[first - 1 : last])[:-1] + sep * (widest - width) for first, last, width in spans)
    cells = pd.read_csv(
        io.StringIO("\n".join(rows)),
        sep=sep,
        header=None,
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        quotechar=quote or '"',
        quoting=_quoting(quote),
    )
    return cells.set_axis(widths.index), widths


def _quoting(quote: str) -> Any:
    return csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE
