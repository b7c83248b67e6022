"""Signs that a file is not laid out as the arguments say. Nothing is guessed: each names the argument to pass."""

import itertools
import re
from collections import Counter
from collections.abc import Collection

import pandas as pd

from statclf.base.csv_cells import BLANKS, Record, records, tidied
from statclf.errors import StatclfError, listing, warn
from statclf.inputs.suspects import GAP

_SAMPLE = 40  # rows from the top
_SEPARATORS = {
    ",": 'sep=",", or use read_csv',
    ";": 'sep=";", or use read_csv2 if the file has decimal commas too',
    "\t": r'sep="\t"',
    "|": 'sep="|"',
}
_NUMBER = re.compile(r"\s*[-+]?((\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|[iI]nf)\s*")


def top_rows(lines: list[str], sep: str, quote: str, most: int | None = None) -> list[Record]:
    return list(itertools.islice(records(lines, sep, quote, strict=False), min(most or _SAMPLE, _SAMPLE)))


def check_separator(lines: list[str], top: list[Record], sep: str, quote: str, dec: str, header: bool) -> None:
    """Refuse a separator if another splits the top rows better."""
    lines = lines[: top[-1].last]
    for other, argument in _SEPARATORS.items():
        if other != sep and (header or other != dec) and any(other in line for line in lines):
            rows = top_rows(lines, other, quote)
            if rows and _splits_better(rows, top) and (other != dec or len(rows[0].fields) > 1):
                raise StatclfError(f"The separator seems to be {other!r}. {_line(lines, top[0])}. Pass {argument}.")
    if len(top) < 2 or len(top[0].fields) > 1 or sep == BLANKS:
        return
    body = [lines[row.first - 1] for row in top[1:]]
    if header and sep == "," and all(map(_is_number, body)) and any(len(row.fields) > 1 for row in top):
        raise StatclfError(
            f"The file seems to be one column with decimal commas. {_line(lines, top[-1])}. "
            'Use read_csv2, or pass sep=";" and dec=",". If the commas follow row names, pass header=False and skip=1.'
        )
    rows = top_rows(tidied("".join(lines), BLANKS, quote, "", True).splitlines(keepends=True), BLANKS, quote)
    if len(rows) > 1 and _even_width(rows) and all(any(map(_is_number, row.fields)) for row in rows[1:]):
        raise StatclfError(f'The separator seems to be blanks. {_line(lines, top[0])}. Pass sep="".')


def _splits_better(rows: list[Record], given: list[Record]) -> bool:
    """Whether the rows are even, and the given ones ragged, or no wider, or with fewer numbers."""
    widths = {len(row.fields) for row in given}
    width = _even_width(rows) or (_usual_width(rows) if min(widths) == 1 else 0)
    return width > 1 and (len(widths) > 1 or width >= max(widths) or _numeric_share(rows) > _numeric_share(given))


def _even_width(rows: list[Record]) -> int:
    """The fields of every row if they are several, or 0. The first row may lack one, for the row names."""
    first, *others = (len(row.fields) for row in rows)
    return max([first, *others]) if first > 1 and set(others) in (set(), {first}, {first + 1}) else 0


def _usual_width(rows: list[Record]) -> int:
    """The fields of most rows, or 0, so that a title or a ragged row does not hide the right separator."""
    table = list(itertools.dropwhile(lambda width: width == 1, (len(row.fields) for row in rows)))
    if len(table) < 3:
        return 0
    width, count = Counter(table).most_common(1)[0]
    return width if count >= 0.75 * len(table) and count > len(rows) / 2 else 0


def _numeric_share(rows: list[Record]) -> float:
    return sum(_is_number(field) for row in rows for field in row.fields) / sum(len(row.fields) for row in rows)


def check_title(lines: list[str], top: list[Record], missing: Collection[str]) -> None:
    """Refuse a first row if a later one looks more like the header."""
    if len(top) < 2:
        return
    first, second = top[:2]
    if at := _later_header(top, missing):
        raise StatclfError(f"{_line(lines, first)}, which seems to be a title. {_skipping(lines, top[at])}")
    if _heads(top, 1, missing):
        warn(
            f"The row below the header has words above numbers. {_skipping(lines, second)} "
            f"If it holds units, pass header=False, skip={second.last} and col_names."
        )
    elif (len(first.fields), len(second.fields)) == (1, 2) and not lines[second.first - 1].startswith('"'):
        warn(
            f"{_line(lines, first)}. As in R, it is taken as the header of one column beside row names, but it may "
            f"be a title. {_skipping(lines, second)}"
        )


def _later_header(top: list[Record], missing: Collection[str]) -> int:
    """The place of a header that is fuller than the first row, or set off from it by an empty one; else 0."""
    first = top[0]
    usual = Counter(len(row.fields) for row in reversed(top)).most_common(1)[0][0]
    width = max(len(row.filled) for row in top if len(row.fields) <= usual)
    for at, row in enumerate(top[1:], 1):
        is_set_off = row.first > top[at - 1].last + 1
        if (
            is_set_off
            and len(row.filled) >= width - 1
            and _heads(top, at, missing)
            and not _heads(top[:at], 0, missing)
        ):
            return at
    at = next((at for at, row in enumerate(top) if len(row.filled) >= width), 0)
    if len(first.filled) >= len(top[at].filled):
        return 0
    # Over two columns, one name may be a header that leaves out the row names, or leaves their name blank.
    is_over_row_names = width <= 2 <= len(top[1].fields) and not (first.fields[1:] and first.fields[0].strip())
    return at if _heads(top, at, missing) or (len(first.filled) == 1 and not is_over_row_names) else 0


def _heads(top: list[Record], at: int, missing: Collection[str]) -> bool:
    """Whether the row has mostly words over the columns of numbers below it."""
    row = top[at]
    columns = itertools.zip_longest(*(below.fields for below in top[at + 1 :]), fillvalue="")
    entries = [[cell for cell in column if cell.strip() and cell not in missing] for column in columns]
    numeric = [j for j, cells in enumerate(entries) if cells and sum(map(_is_number, cells)) >= 0.8 * len(cells)]
    above = [row.fields[j] for j in numeric if j < len(row.fields) and row.fields[j] not in missing]
    words = sum(map(_has_letter, above))
    return words > sum(map(_is_number, above)) and words >= len(numeric) / 2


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
        f"Line {line} has {found} fields, but the table has only {width}. Put a value that holds the separator, "
        "such as a number with a comma, in quotes. If the file has another separator or a title, pass sep or skip."
    )


def _is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text)) and not _is_number(text) and not GAP.fullmatch(text)


def _line(lines: list[str], row: Record) -> str:
    text = lines[row.first - 1].rstrip("\n").replace(BLANKS, " ")
    return f"Line {row.first} is {text if len(text) <= 50 else text[:50] + '…'!r}"


def _skipping(lines: list[str], row: Record) -> str:
    return f"{_line(lines, row)}: if that is the header, pass skip={row.first - 1}."
