"""Signs, in a file's top rows, that it has another separator or a title. A doubtful sign is only a warning."""

import itertools
import re
import statistics
from collections.abc import Sequence

from statclf.base.csv_cells import rows
from statclf.errors import StatclfError, warn
from statclf.inputs.doubtful_levels import GAP

Rows = Sequence[list[str]]

_TOP = 40
_NUMBER = re.compile(r"\s*[-+]?(\d*[.,]?\d+([eE][-+]?\d+)?|[iI]nf)\s*")
_ADVICE = {",": '",", or use read_csv', ";": '";", or use read_csv2 for decimal commas', "\t": r'"\t"', "|": '"|"'}


def check_layout(lines: list[str], sep: str, quote: str, most: int | None, header: bool, knows_row_names: bool) -> None:
    found = list(itertools.islice(rows(lines, sep, quote, strict=False), min(most or _TOP, _TOP)))
    if not found:
        raise StatclfError("The file has no rows to read.")
    firsts, lasts, top = zip(*found, strict=True)
    texts = [lines[first - 1] for first in firsts]
    _check_separator(texts, list(map(len, top)), sep, header)
    if header and len(top) > 1:
        is_set_off = len(top) > 2 and firsts[1] - lasts[0] > firsts[2] - lasts[1]
        _check_title(top, texts, firsts, is_set_off, knows_row_names)


def _check_separator(texts: list[str], widths: list[int], sep: str, header: bool) -> None:
    bare = [re.sub('"[^"]*"', "text", text) for text in texts]
    for other, advice in _ADVICE.items():
        split = [text.split(other) for text in bare]
        # With no header, commas between semicolons or tabs are decimal ones.
        if other == sep or statistics.median_high(map(len, split)) == 1 or (other == "," and not header):
            continue
        message = f"The separator seems to be {other!r}, as in {texts[-1][:50]!r}. If so, pass sep={advice}."
        at = next(at for at, fields in enumerate(split) if len(fields) > 1)
        is_misread = widths[0] == 1 or len(set(widths)) > 1 or all(map(_NUMBER.fullmatch, split[-1]))
        if is_misread if at == 0 else widths[at] == 1 and _heads(split[at:]):
            raise StatclfError(message)
        if at == 0 and other != ",":
            warn(message)
    words = [text.split() for text in bare]
    if widths[0] == 1 and len(words[0]) > 1 and _heads(words):
        message = f'The separator seems to be blanks, as in {texts[-1][:50]!r}. If so, pass sep="".'
        if any(all(map(_NUMBER.fullmatch, pair)) for pair in itertools.pairwise(words[-1])):
            raise StatclfError(message)
        warn(message)


def _check_title(top: Rows, texts: list[str], places: Sequence[int], is_set_off: bool, knows_row_names: bool) -> None:
    # The first field always counts, since row names have no name.
    filled = [1 + sum(bool(field.strip()) for field in fields[1:]) for fields in top]
    at = filled.index(max(filled))
    line = places[at or 1]
    title = f"Line {places[0]} may be a title: {texts[0][:50]!r}. If line {line} is the header, pass skip={line - 1}."
    is_one_short = len(top[0]) + 1 == min(map(len, top[1:])) >= max(filled)
    if _heads(top[at or 1 :]):
        if (at or is_set_off) and not (is_one_short and knows_row_names):
            raise StatclfError(title)
        warn(f"{title} If it holds units, pass header=False, skip={line} and col_names.")
    elif filled[0] == 1 and filled[at] > 2:
        raise StatclfError(title)
    elif at and len(top[0]) >= filled[at]:
        warn(f"Some columns have no name. {title}")
    elif at and len(top[0]) == 1 and all(map(_NUMBER.fullmatch, texts[1:])) and not knows_row_names:
        raise StatclfError("The file seems to be one column with decimal commas. Use read_csv2, or pass row_names=1.")
    elif at and is_one_short and not (knows_row_names or texts[0][0] == texts[1][0] == '"'):
        warn(f"The header is one field short, so the first column is row names. If so, pass row_names=1. {title}")


def _heads(top: Rows) -> bool:
    """Whether the first row has more words than numbers above the columns of numbers."""
    columns = itertools.zip_longest(*top, fillvalue="")
    above = [name for name, *cells in columns if _are_numbers(cells) and not GAP.fullmatch(name)]
    return sum(not _NUMBER.fullmatch(name) for name in above) > len(above) / 2


def _are_numbers(cells: list[str]) -> bool:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > 0.75 * sum(not GAP.fullmatch(cell) for cell in cells)
