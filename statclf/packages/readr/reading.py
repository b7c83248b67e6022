"""readr's readers. Where R would join fields or lose a value, they stop."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import TypedDict, Unpack

import numpy as np
import pandas as pd

from statclf.arguments import refuse_unknown
from statclf.base import tibbles
from statclf.base.files.cells import check_filling, check_width
from statclf.base.files.layout import has_words_above_numbers
from statclf.base.files.rows import TOP, Row, rows_of, unclosed_quote, with_one_quote
from statclf.base.files.source import File, blocks_of
from statclf.base.files.totals import warn_of_sums
from statclf.base.flags import as_flag
from statclf.base.frames import frame_of
from statclf.base.row_labels import automatic_labels
from statclf.base.values import cells_of, object_array
from statclf.errors import StatclfError, brief, warn
from statclf.inputs.vectors import as_count
from statclf.packages.dplyr.columns import select
from statclf.packages.readr.columns import SKIP, Locale, collectors_for
from statclf.packages.readr.parsing import MISSING, checked_locale, missing_texts, typed_column
from statclf.packages.tibble.names import NameRepair, repaired
from statclf.rlang.kinds import TIBBLE
from statclf.rlang.records import Facts, tidyverse_function

_USUAL_DELIMITERS = ",\t |:;"
_READER: Facts = {"returns": TIBBLE, "dropped": "num_threads progress show_col_types lazy"}


class Options(TypedDict, total=False):
    """The keywords that the siblings of `read_delim` hand on to it."""

    col_select: object
    locale: Locale | None
    na: object
    quote: str
    comment: str
    trim_ws: bool
    skip: int
    n_max: float
    guess_max: float
    name_repair: NameRepair
    skip_empty_rows: bool
    progress: bool
    show_col_types: bool


@tidyverse_function("readr::read_delim", **_READER)
def read_delim(
    file: File,
    delim: str | None = None,
    *,
    col_names: object = True,
    col_types: object = None,
    col_select: object = None,
    locale: Locale | None = None,
    na: object = MISSING,
    quote: str = '"',
    comment: str = "",
    trim_ws: bool = False,
    skip: int = 0,
    n_max: float = math.inf,
    guess_max: float = 1000,
    name_repair: NameRepair = "unique",
    escape_double: bool = True,
    skip_empty_rows: bool = True,
    progress: bool = False,
    show_col_types: bool = False,
) -> pd.DataFrame:
    """A tibble from a path, a URL, an open file or text of several lines, with `delim` between its fields.

    Names stay as they are, unless they are empty or repeat. A column is logical, numbers, dates, times or text, as
    `guess_max` of its rows show, unless `col_types` gives its type: a letter for each column, as in "cdf", a dict, or
    `cols(...)`. A value that does not fit a guessed type is an error. Under a given type it is missing, with a warning.
    `progress` and `show_col_types` govern R's messages, and change nothing here.
    """
    marks = checked_locale(locale)
    text = _text(file, marks)
    skip = as_count(skip, "skip", 0)
    if delim is None:
        delim = _delimiter_of(text.split("\n", skip + 20)[skip:][:20], comment)
    _check_marks(delim, quote, comment)
    if not as_flag(skip_empty_rows, "skip_empty_rows"):
        raise StatclfError("Empty lines are always skipped, so skip_empty_rows must be True.")
    # RStudio's import dialogue writes this for every file, and it matters only where a quote is doubled.
    if (
        not as_flag(escape_double, "escape_double")
        and quote
        and re.search(f"[^{re.escape(delim)}\n]{re.escape(quote) * 2}", text)
    ):
        raise StatclfError("The file has doubled quotes within its fields, so escape_double must be True.")
    rows = _delimited_rows(text, delim, quote, comment, skip, as_flag(trim_ws, "trim_ws"))
    names, body = _table(rows, col_names, n_max)
    names = repaired(names, name_repair, "name_repair")
    frame = _typed(names, body, col_types, na, marks, _spaced_rows(len(body), _count(guess_max, "guess_max")))
    return frame if col_select is None else select(frame, col_select)


def _read_with(delim: str, file: File, col_names: object, col_types: object, options: Options) -> pd.DataFrame:
    refuse_unknown("This reader", options, Options.__annotations__)
    return read_delim(file, delim, col_names=col_names, col_types=col_types, **Options(trim_ws=True) | options)


@tidyverse_function("readr::read_csv", **_READER)
def read_csv(
    file: File, col_names: object = True, col_types: object = None, **options: Unpack[Options]
) -> pd.DataFrame:
    """A tibble from a file with commas between its fields, by readr's rules. `read_delim` has the options.

    >>> rprint(read_csv("Loan ID,debt %\\n007,47.5\\n012,"))
      Loan ID debt %
    1     007   47.5
    2     012     NA
    """
    return _read_with(",", file, col_names, col_types, options)


@tidyverse_function("readr::read_csv2", **_READER)
def read_csv2(
    file: File, col_names: object = True, col_types: object = None, **options: Unpack[Options]
) -> pd.DataFrame:
    """A tibble from a file with semicolons between its fields, and decimal commas. `read_delim` has the options."""
    marks = checked_locale(options.get("locale"))
    marks = marks if marks.decimal_mark == "," else Locale(",", ".", marks.encoding)
    return _read_with(";", file, col_names, col_types, options | {"locale": marks})


@tidyverse_function("readr::read_tsv", **_READER)
def read_tsv(
    file: File, col_names: object = True, col_types: object = None, **options: Unpack[Options]
) -> pd.DataFrame:
    """A tibble from a file with tabs between its fields. `read_delim` has the options."""
    return _read_with("\t", file, col_names, col_types, options)


@tidyverse_function("readr::read_table", **_READER)
def read_table(
    file: File,
    col_names: object = True,
    col_types: object = None,
    locale: Locale | None = None,
    na: object = "NA",
    skip: int = 0,
    n_max: float = math.inf,
    guess_max: float = 1000,
    *,
    comment: str = "",
    progress: bool = False,
    show_col_types: bool = False,
) -> pd.DataFrame:
    """A tibble from a file with any run of blanks between its fields. As in readr, quotes are ordinary characters."""
    marks = checked_locale(locale)
    _check_marks(" ", "", comment)
    lines = itertools.islice(enumerate(_text(file, marks).split("\n"), 1), as_count(skip, "skip", 0), None)
    kept = ((at, (line.partition(comment)[0] if comment else line).lstrip(" \t")) for at, line in lines)
    names, body = _table((Row(at, at, re.split("[ \t]+", line), line) for at, line in kept if line), col_names, n_max)
    judged = np.arange(min(len(body), _count(guess_max, "guess_max")))
    return _typed(list(_numbered(names)), body, col_types, na, marks, judged)


def _numbered(names: list[str]) -> Iterator[str]:
    """`read_table` mends names in readr's older way: X3 for an empty third one, and a_1 for a second a."""
    seen: Counter[str] = Counter()
    for at, name in enumerate(names, 1):
        yield f"{name}_{seen[name]}" if name and seen[name] else name or f"X{at}"
        seen[name] += 1


def _text(file: File, marks: Locale) -> str:
    is_literal = isinstance(file, str) and "\n" in file
    text = str(file) if is_literal else "".join(blocks_of(file, marks.encoding, 'locale=locale(encoding="{}")'))
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def _check_marks(delim: object, quote: object, comment: object) -> None:
    if not (isinstance(delim, str) and len(delim) == 1) or delim in "\r\n":
        raise StatclfError(f"delim must be one character, not {brief(delim)}.")
    if not (isinstance(quote, str) and len(quote) <= 1) or quote in (delim, "\n", "\r"):
        raise StatclfError(f"quote must be one character other than delim, or none, not {brief(quote)}.")
    if not isinstance(comment, str):
        raise StatclfError(f"comment must be text, not {brief(comment)}.")


def _count(limit: float, name: str) -> int:
    return 2**62 if limit in (math.inf, -1) else as_count(limit, name, 0)


def _delimiter_of(lines: list[str], comment: object) -> str:
    """The one that splits each line into equally many fields. Where several do, the first with the most fields."""
    bare = [re.sub('"[^"]*"', "", line) for line in lines if line and not (comment and line.startswith(str(comment)))]
    counts = {mark: {line.count(mark) for line in bare} for mark in _USUAL_DELIMITERS}
    regular = {mark: min(found) for mark, found in counts.items() if len(found) == 1 and 0 not in found}
    if not regular:
        raise StatclfError('No usual delimiter splits the first lines alike. Give it, as in delim=";".')
    return max(regular, key=regular.__getitem__)


def _delimited_rows(text: str, delim: str, quote: str, comment: str, skip: int, trims: bool) -> Iterator[Row]:
    """Those that are not blank lines. A row of bare delimiters is a row of missing values."""
    start = max((row.last for row in itertools.islice(rows_of(text, delim, quote), skip)), default=0)
    text = "".join(text.split("\n", start)[start:])
    text = with_one_quote(text, delim, quote, comment) if comment else text
    if quote and quote in text and (place := unclosed_quote(text, delim, quote)) is not None:
        line = start + 1 + text.count("\n", 0, place)
        raise StatclfError(
            f'A field on line {line} starts with a quote that does not close at its end. Mend it, or pass quote="" '
            "if quotes are ordinary characters here. If the file has another delimiter, give that to read_delim."
        )
    is_padded = trims and (" " in text or delim != "\t" and "\t" in text)
    for row in rows_of(text, delim, quote, start, strips=trims):
        if row.text:
            yield row._replace(fields=[field.strip(" \t") for field in row.fields]) if is_padded else row


def _table(rows: Iterator[Row], col_names: object, n_max: float) -> tuple[list[str], list[Row]]:
    """The names as they are written, and the rows below them. The first row decides the number of columns."""
    first = next(rows, None)
    if first is None:
        return [], []
    check_width(len(first.fields))
    given = cells_of(col_names, "col_names")
    if given.kind == "logical" and as_flag(col_names, "col_names"):
        body = list(itertools.islice(rows, _count(n_max, "n_max")))
        doubt_header(first, body[:TOP])
        return first.fields, body
    chosen = [] if given.kind == "logical" else [name or "" for name in given.texts()]
    names = [chosen[at] if at < len(chosen) else f"X{at + 1}" for at in range(len(first.fields))]
    return names, list(itertools.islice(itertools.chain([first], rows), _count(n_max, "n_max")))


def doubt_header(header: Row, below: list[Row]) -> None:
    """Scripts go on to mend such a table, so it is read as R reads it."""
    names = header.fields
    if len(names) == 1 and (other := re.search("[,;\t|]", names[0])):
        warn(f"The file is read as one column. If {other[0]!r} separates its fields, give that to read_delim.")
    elif len(names) > 1 and not any(names[1:]):
        warn(f"Line {header.first} is read as the header, but has hardly any names. If it is a title, pass skip.")
    elif has_words_above_numbers(below):
        warn(
            f"Line {below[0].first} has words above columns of numbers. If it is the header, pass "
            f"skip={below[0].first - 1}. If it holds units, pass skip={below[0].last} and col_names."
        )


def _spaced_rows(count: int, most: int) -> np.ndarray:
    """The rows from which readr guesses: evenly spaced ones from the first on, and the last."""
    if count <= most:
        return np.arange(count)
    return np.append(np.arange(most - 1) * (count // max(most, 1)), count - 1)


def _check_widths(body: list[Row], width: int) -> None:
    uneven = [row for row in body if len(row.fields) != width]
    if long := next((row for row in uneven if row.reach > width), None):
        raise StatclfError(
            f"Line {long.first} has {long.reach} fields, but the table has only {width}, so R would join or lose some. "
            "Put a value that holds the delimiter in quotes. If the file has a title, pass skip. If it has another "
            "delimiter, give that to read_delim."
        )
    if uneven:
        check_filling(len(body) * width, sum(len(row.fields) for row in body))
        warn(
            f"{len(uneven)} of the rows, from line {uneven[0].first} on, do not have {width} fields. Values that "
            "are lacking are taken to be the last ones, and are missing."
        )


def _typed(
    names: list[str], body: list[Row], col_types: object, na: object, marks: Locale, judged: np.ndarray
) -> pd.DataFrame:
    _check_widths(body, len(names))
    fields = itertools.chain(itertools.zip_longest(*(row.fields for row in body)), itertools.repeat([None] * len(body)))
    columns = [
        (name, typed_column(name, object_array(column), collector, missing_texts(na), marks, judged).array)
        for name, collector, column in zip(names, collectors_for(names, col_types), fields, strict=False)
        if collector != SKIP
    ]
    labels = pd.Index([name for name, _ in columns], dtype=str)
    frame = frame_of((values for _, values in columns), pd.Index([row.first for row in body]), labels)
    warn_of_sums(frame, "n_max")
    frame.index = automatic_labels(len(body))
    return tibbles.marked(frame)
