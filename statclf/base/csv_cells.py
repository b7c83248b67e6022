"""A delimited text as a frame of texts."""

import csv
import io
import itertools
import re
from collections.abc import Iterator

import pandas as pd

from statclf.errors import StatclfError, listing, warn


def tidied(text: str, sep: str, quote: str, comment_char: str, strip_white: bool) -> str:
    """Without comments and idle blanks: R sees a quote after a blank, and pandas does not. For no `sep`, a space."""
    s, q, c = re.escape(sep or " "), re.escape(quote), re.escape(comment_char)
    quoted = f"((?:{q}[^{q}]*{q})+)" if quote else "((?!))"
    if not sep:
        text = re.sub(rf"(?m)(?<!\S){quoted}|^[ \t]+|([ \t]+)", lambda match: match[1] or " " * bool(match[2]), text)
    if not (comment_char or strip_white or f" {quote}" in text or f"{quote} " in text):
        return text
    start, blank, end = rf"(?<![^{s}\n])", rf"[^\S{s}\n]", rf"(?![^{s}{c}\n])"
    idle = f"|{start}{blank}+|{blank}+{end}" * strip_white + f"|{c}.*" * bool(c)
    return re.sub(f"{start}{blank}*{quoted}{blank}*{end}{idle}", r"\1", text)


def rows(lines: list[str], sep: str, quote: str, *, strict: bool) -> Iterator[tuple[int, int, list[str]]]:
    """The first line (from 1), last line and fields of each row that is not empty."""
    reader, last = csv.reader(lines, delimiter=sep, quotechar=quote or None, strict=strict), 0
    limit = csv.field_size_limit(2**31 - 1)
    try:
        for fields in reader:
            first, last = last + 1, reader.line_num
            if any(map(str.strip, fields)):
                yield first, last, fields
    except csv.Error:
        raise StatclfError(
            f"The row that starts on line {last + 1} has a quote that does not close at the end of a field. "
            'Mend it, or pass quote="" if quotes are ordinary characters in this file.'
        ) from None
    finally:
        csv.field_size_limit(limit)


def read_cells(lines: list[str], sep: str, quote: str, most: int | None, header: bool) -> tuple[pd.DataFrame, bool]:
    """The first `most` rows, labelled by line, and whether the first column is row names that the header lacks."""
    # pandas pads a short row, and joins rows at a stray quote, in silence. So the fields are counted first.
    found = itertools.islice(rows(lines, sep, quote, strict=True), most)
    spans = [(first, last, len(fields)) for first, last, fields in found]
    widths = pd.Series({first: width for first, _, width in spans})
    widest = widths.max()
    text = "\n".join("\n".join(lines[first - 1 : last]) + sep * (widest - width) for first, last, width in spans)
    options: dict = {"quotechar": quote} if quote else {"quoting": csv.QUOTE_NONE}
    options |= {"header": None, "dtype": object, "na_filter": False, "skip_blank_lines": False}
    cells = pd.read_csv(io.StringIO(text), sep=sep, **options).set_axis(widths.index)

    width = widths.iloc[: 1 if header else 5].max()
    reach = max(at + 1 for at in cells if any(map(str.strip, cells[at])))
    has_row_names = bool(header and reach == width + 1 and widths.iloc[1:].min() >= reach)
    if reach > width + has_row_names:
        line = cells.iloc[:, width:].map(str.strip).ne("").any(axis=1).idxmax()
        raise StatclfError(
            f"Line {line} has {widths[line]} fields, but the table has only {width}. Put a value that holds the "
            "separator in quotes. If the file has another separator or a title, pass sep or skip."
        )
    if short := list(widths.index[widths < min(width, reach)]):
        warn(
            f"Line {listing(short, 5)}: fewer than {min(width, reach)} fields. As in R, blanks are added at the end, "
            "so values are in the wrong columns if an earlier field is lacking. To leave out notes, pass nrows."
        )
    if not header:
        return cells.iloc[:, :width].rename(columns=lambda at: f"V{at + 1}"), False
    names, cells = ["row.names"] * has_row_names + [name.strip() for name in cells.iloc[0, :width]], cells.iloc[1:]
    # Spreadsheets save the empty columns around a table. Under y ~ . they would make every row incomplete.
    kept = [at for at, name in enumerate(names) if name or any(map(str.strip, cells[at]))]
    return cells[kept].set_axis([names[at] for at in kept], axis=1), has_row_names
