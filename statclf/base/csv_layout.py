"""Signs that a file is not laid out as the arguments say. Nothing is guessed: each names the argument to pass."""

import itertools
import re
from collections import Counter
from collections.abc import Collection

import pandas as pd

from statclf.base.csv_cells import BLANKS, Record, records, tidied
from statclf.errors import StatclfError, listing, warn

_SAMPLE = 40  # rows from the top
_SEPARATORS = {",": 'sep=","', ";": 'sep=";"', "\t": r'sep="\t"', "|": 'sep="|"'}
_NUMBER = re.compile(r"\s*[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*")


def top_rows(lines: list[str], sep: str, quote: str, most: int | None = None) -> list[Record]:
    return list(itertools.islice(records(lines, sep, quote, strict=False), min(most or _SAMPLE, _SAMPLE)))


def check_separator(lines: list[str], top: list[Record], sep: str, quote: str, dec: str, header: bool) -> None:
    """Refuse a separator if another splits the top rows evenly, into as many fields or more."""
    lines, widths = lines[: top[-1].last], {len(row.fields) for row in top}
    for other, argument in _SEPARATORS.items():
        if other == sep or (other == dec and not header) or not any(other in line for line in lines):
            continue
        rows = top_rows(lines, other, quote)
        width = _even_width(rows, allows_titles=min(widths) == 1) if rows else 0
        if width > 1 and (len(widths) > 1 or width >= max(widths)) and (other != dec or len(rows[0].fields) > 1):
            way = {";": ", or use read_csv2 if it has decimal commas too", ",": ", or use read_csv"}.get(other, "")
            raise StatclfError(
                f"The separator seems to be {other!r}: line {rows[0].first} is {_shown(lines, rows[0])}. "
                f"Pass {argument}{way}."
            )
    if widths == {1} and sep != BLANKS:
        rows = top_rows(tidied("".join(lines), BLANKS, quote, "", True).splitlines(keepends=True), BLANKS, quote)
        if len(rows) > 1 and _even_width(rows) > 1 and all(any(map(_is_number, row.fields)) for row in rows[1:]):
            raise StatclfError(
                f'The separator seems to be blanks: line {top[0].first} is {_shown(lines, top[0])}. Pass sep="".'
            )
    body = [lines[row.first - 1] for row in top[header:]]
    if header and sep == "," and len(top[0].fields) == 1 and widths != {1} and all(map(_is_number, body)):
        raise StatclfError(
            f"The file seems to be one column with decimal commas: line {top[-1].first} is {_shown(lines, top[-1])}. "
            'Use read_csv2, or pass sep=";" and dec=",". If they are row names, pass header=False and skip=1.'
        )


def _even_width(rows: list[Record], allows_titles: bool = False) -> int:
    """The fields of every row, or 0. The first row may lack one, for the row names."""
    widths = [len(row.fields) for row in rows]
    if allows_titles and len(table := list(itertools.dropwhile(lambda width: width == 1, widths))) > 2:
        # Where the given separator fails outright, a title or a ragged row should not hide the right one.
        width, count = Counter(table).most_common(1)[0]
        return width if count >= 0.75 * len(table) and count > len(widths) / 2 and table[0] >= width - 1 else 0
    is_even = len(set(widths[1:])) <= 1 and widths[-1] - widths[0] in (0, 1) and widths[0] > 1
    return widths[-1] if is_even else 0


def check_title(lines: list[str], top: list[Record], missing: Collection[str]) -> None:
    """Refuse a first row that is thinner than a later one that looks like the header."""
    first = top[0]
    width = Counter(len(row.filled) for row in reversed(top)).most_common(1)[0][0]
    at = next((at for at, row in enumerate(top) if len(row.filled) >= max(width, 2) or _heads(top, at, missing)), 0)
    # A header of two fields that lacks the first, or leaves it blank, is over row names.
    is_alone = len(first.filled) == 1 and (width > 2 or (len(first.fields) > 1 and bool(first.fields[0].strip())))
    at = max(at, 1)
    if at >= len(top):
        return
    heads = _heads(top, at, missing)
    found = f"Line {first.first}, {_shown(lines, first)}, "
    way = f"If line {top[at].first}, {_shown(lines, top[at])}, is the header, pass skip={top[at].first - 1}."
    if len(first.filled) < len(top[at].filled) and (heads or is_alone):
        raise StatclfError(f"{found}seems to be a title above the header. {way}")
    if at == 1 and heads and all(map(_has_letter, top[1].filled)):
        warn(f"{found}is taken as the header, but the next row is text above numbers too. {way}")
    elif len(first.fields) == 1 and len(top[1].fields) == 2 and not lines[top[1].first - 1].startswith('"'):
        warn(f"{found}is taken as the header of one column beside row names, as in R. It may be a title. {way}")


def _heads(top: list[Record], at: int, missing: Collection[str]) -> bool:
    """Whether the row has distinct names, and words over most of the columns of numbers below it."""
    row = top[at]
    columns = itertools.zip_longest(*(below.fields for below in top[at + 1 :]), fillvalue="")
    entries = [[cell for cell in column if cell.strip() and cell not in missing] for column in columns]
    numeric = [j for j, cells in enumerate(entries) if cells and sum(map(_is_number, cells)) >= 0.8 * len(cells)]
    named = [j for j in numeric if j < len(row.fields) and _has_letter(row.fields[j]) and row.fields[j] not in missing]
    return len(named) > len(numeric) / 2 and len(set(row.filled)) > len(row.filled) / 2


def check_short_rows(widths: pd.Series, width: int, fill: bool) -> None:
    short = widths[widths < width]
    if not len(short):
        return
    more = f" So {'is line' if len(short) == 2 else 'are lines'} {listing(short.index[1:], 5)}." * (len(short) > 1)
    found = f"Line {short.index[0]} is short, with {short.iloc[0]} of the {width} fields.{more}"
    if not fill:
        raise StatclfError(f"{found} Mend the file, or pass fill=True to add blank fields at the end.")
    warn(
        f"{found} As in R, blank fields are added at the end, so values are in the wrong columns if an earlier field "
        "is lacking. To leave out notes below the table, pass nrows."
    )


def refuse_long_row(line: int, found: int, width: int) -> None:
    raise StatclfError(
        f"Line {line} has {found} fields, but the table has {width} columns. Put a value that holds the separator, "
        "such as a number with a comma, in quotes. If the file has another separator or a title, pass sep or skip."
    )


def _is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text)) and not _is_number(text)


def _shown(lines: list[str], row: Record) -> str:
    text = lines[row.first - 1].rstrip("\n").replace(BLANKS, " ")
    return repr(text if len(text) <= 50 else text[:50] + "…")
