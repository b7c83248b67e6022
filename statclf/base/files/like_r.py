"""A table as R's `read.table` reads it, with nothing sought and nothing tidied.

Where R would lose or garble data in silence, this stops: at a row that would wrap, and at a stray quote.
"""

import csv
import itertools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statclf.base.files.cells import check_filling, check_width, is_numeric, parse_cells, plain_columns
from statclf.base.files.columns import CLASSES
from statclf.base.files.converting import LARGEST_INTEGER, Conversion
from statclf.base.files.labels import place_of, row_labels
from statclf.base.files.rows import TOP, Row
from statclf.base.files.scanning import Scanner
from statclf.base.flags import as_flag
from statclf.base.row_labels import automatic_labels
from statclf.base.values import cells_of
from statclf.errors import StatclfError, UnsupportedError, listing, one_of, warn
from statclf.inputs.names import valid_names
from statclf.printing.cells import FILE_ROW_NAMES

# The arguments that only this way of reading has, with their defaults.
R_ONLY = {
    "as_is": None,
    "encoding": "unknown",
    "flush": False,
    "tryLogical": True,
    "numerals": "allow.loss",
    "allowEscapes": False,
    "skipNul": False,
}
_JUDGED_LINES = 5  # from which R takes the number of columns


class _Layout(NamedTuple):
    names: list[str]
    has_row_names: bool  # since the header is one field short
    places: list[int]  # of the rows, among the scanner's lines


def table_as_r_reads_it(text: str, given: dict[str, Any]) -> pd.DataFrame:
    """`given` has every argument, with R's defaults filled in."""
    if as_flag(given["allowEscapes"], "allowEscapes"):
        raise UnsupportedError("statclf reads a backslash as it stands, so allowEscapes must be False.")
    one_of(given["numerals"], "numerals", ("allow.loss", "warn.loss"))
    start = min(given["skip"], len(text))
    text = "".join(text.split("\n", start)[start:]) if start else text
    scanner = Scanner(text, given["sep"], given["quote"], given["comment_char"], start)
    names, has_row_names, places = _layout(scanner, given)
    kinds = _kinds(given["colClasses"], names)
    kinds[0] = "character" if has_row_names and kinds[0] is None else kinds[0]
    frame = _typed(scanner, _rows(scanner, places, len(names), given), names, kinds, given)

    kept = [names[at] for at in frame.columns]
    row_names = given["row_names"] if given["row_names"] is not ... else 1 if has_row_names else None
    if row_names is not None and np.size(row_names) == 1:
        place = place_of(np.ravel(row_names).tolist()[0], kept, "row_names")
        row_names = frame.pop(frame.columns[place])
        del kept[place]
    frame.columns = pd.Index(kept)
    if row_names is None:
        frame.index = automatic_labels(len(places))
    else:
        frame.index = row_labels(row_names, scanner.numbers_of(places))
    if has_row_names and given["row_names"] is ... and frame.index.dtype.kind != "i":
        frame.index.name = FILE_ROW_NAMES
    return frame


def _layout(scanner: Scanner, given: dict[str, Any]) -> _Layout:
    lines = scanner.lines
    places = list(range(len(lines)))
    if given["blank_lines_skip"]:
        # R takes a line of one empty field for a blank one, even if that field is in quotes.
        empty = {"", *(mark * 2 for mark in scanner.quotes)}
        bare = (line.strip(scanner.blanks) for line in lines) if given["strip_white"] else lines
        places = [at for at, line in enumerate(bare) if line not in empty]
    most = given["nrows"] if given["nrows"] > 0 else len(places)
    if scanner.fault and len(places) <= most:
        raise scanner.fault
    chosen = None if given["col_names"] is None else cells_of(given["col_names"]).texts().tolist()
    if not places and not chosen:
        raise StatclfError("The file has no rows to read.")

    top = [lines[at].split(scanner.sep) for at in places[: min(_JUDGED_LINES, most + bool(given["header"]))]]
    named = len(top[0]) if chosen is None else len(chosen)
    width = max([named, *map(len, top[1:])])
    check_width(width)
    has_header = width == named + 1 if given["header"] is None else given["header"]
    has_row_names = has_header and width == named + 1
    if chosen is None:
        chosen = scanner.values(top[0], strips=True) if has_header else [f"V{at + 1}" for at in range(width)]
    if len(chosen) + has_row_names < width:
        line = scanner.numbers_of(places)[list(map(len, top)).index(width)]
        raise StatclfError(
            f"Line {line} has {width} fields, which is more than the {len(chosen)} names of columns. If the file has "
            "another separator or a title, pass sep or skip. Put a value that holds the separator in quotes."
        )
    names = valid_names(chosen) if given["check_names"] else chosen
    return _Layout(["row.names"] * has_row_names + names, has_row_names, places[has_header:][:most])


def _rows(scanner: Scanner, places: list[int], width: int, given: dict[str, Any]) -> list[str]:
    """The lines, each with just so many fields."""
    sep = scanner.sep
    rows = [scanner.lines[at] for at in places]
    counts = 1 + np.fromiter(map(str.count, rows, itertools.repeat(sep)), np.int64, len(rows))
    check_filling(len(rows) * width, sum(map(len, rows)))
    for at in np.flatnonzero(counts != width).tolist():
        *fields, rest = rows[at].split(sep, width)
        if len(fields) < width and given["fill"]:
            rows[at] += sep * (width - 1 - len(fields))
        elif len(fields) < width:
            raise StatclfError(
                f"Line {scanner.numbers_of(places)[at]} has fewer than {width} fields. If only its last fields are "
                "lacking, pass fill=True. If the file has another separator or a title, pass sep or skip."
            )
        elif as_flag(given["flush"], "flush") or _is_passed_over(scanner, rest, given):
            rows[at] = sep.join(fields)
        else:
            raise StatclfError(
                f"Line {scanner.numbers_of(places)[at]} has {counts[at]} fields, but the table has only {width}, so R "
                "would make a new row of the rest. Put a value that holds the separator in quotes, or pass "
                "col_names with a name for every column, and fill=True."
            )
    return rows


def _is_passed_over(scanner: Scanner, rest: str, given: dict[str, Any]) -> bool:
    """What is left of a line starts another row, which R skips if it is blank."""
    return bool(given["blank_lines_skip"]) and scanner.values([rest], strips=given["strip_white"]) == [""]


def _typed(
    scanner: Scanner, rows: list[str], names: list[str], kinds: list[str | None], given: dict[str, Any]
) -> pd.DataFrame:
    """The columns that are kept, labelled by their places in the file."""
    cells = scanned_cells(scanner, rows, kinds, given["dec"], given["na_strings"])
    conversion = Conversion(given["na_strings"], given["dec"], as_flag(given["tryLogical"], "tryLogical"))
    as_is = _as_is(given, names)
    are_numbers = is_numeric(cells)
    numbers = cells.loc[:, are_numbers]
    whole = numbers.select_dtypes("integer")
    is_too_large = (whole.max() > LARGEST_INTEGER) | (whole.min() < -LARGEST_INTEGER)
    converted = {at: whole[at].astype(float) for at in whole.columns[is_too_large]}
    for at in cells.columns[~are_numbers]:
        if kinds[at] != "NULL":
            codes, distinct = pd.factorize(cells[at])
            strips = given["strip_white"] or kinds[at] in ("numeric", "integer", "logical")
            texts = scanner.values(distinct.tolist(), strips=strips)
            converted[at] = conversion.column(names[at], texts, codes, kinds[at], as_is[at])
    others = numbers.drop(columns=whole.columns[is_too_large])
    return pd.concat([others, pd.DataFrame(converted, cells.index)], axis=1).sort_index(axis=1)


def scanned_cells(
    scanner: Scanner, rows: list[str], kinds: list[str | None], dec: str, missing: list[str]
) -> pd.DataFrame:
    """pandas reads the numbers, except where it would take more for a number or for a missing value than R does."""
    sep = scanner.sep
    if not rows:
        return pd.DataFrame(columns=range(len(kinds)), index=pd.RangeIndex(0), dtype=object)
    # The empty line at the top keeps pandas from taking the start of the first field for a byte-order mark.
    text = "\n".join(["", *rows, ""])
    has_padding = any(blank + end in text for blank in scanner.blanks.replace(sep, "") for end in (sep, "\n"))
    has_two_marks = dec == sep or (dec != "." and "." in text)
    has_numeric_gap = any(
        text.strip().lower()[-1:] in tuple("0123456789fy") or text.strip() != text for text in missing
    )
    top = [Row(0, 0, row.split(sep), row) for row in rows[:TOP]]
    plain = set()
    if not (has_padding or has_two_marks or has_numeric_gap):
        plain = {at for at in plain_columns(top, len(kinds), dec, missing, False) if not kinds[at]}
    options = {"sep": sep, "decimal": dec if plain else ".", "quoting": csv.QUOTE_NONE, "skiprows": 1}
    content = text.encode(errors="replace")
    cells = parse_cells(content, len(kinds), top[0].fields, plain, missing, **options)
    # Beside a gap pandas makes floats of 1 and of 1.0 alike, so only the text shows which R takes for integers.
    floats = cells.select_dtypes(float)
    doubtful = floats.columns[floats.isna().any() & (floats.isna() | (floats == np.trunc(floats))).all()].tolist()
    if not doubtful:
        return cells
    texts = parse_cells(content, len(kinds), [], set(), missing, usecols=doubtful, **options)
    return pd.concat([cells.drop(columns=doubtful), texts], axis=1)


def _kinds(classes: object, names: list[str]) -> list[str | None]:
    if classes is None:
        return [None] * len(names)
    if isinstance(classes, pd.Series) and all(isinstance(name, str) for name in classes.index):
        classes = classes.to_dict()
    if isinstance(classes, Mapping):
        if unknown := [name for name in classes if name not in names]:
            warn(f"colClasses names {listing(unknown)}, which the file lacks.")
        kinds = list(map(classes.get, names))
    else:
        kinds = _recycled(np.ravel(np.array(classes, dtype=object)).tolist(), len(names), "colClasses")
    kinds = ["numeric" if isinstance(kind, str) and kind == "double" else kind for kind in kinds]
    return [None if pd.isna(kind) is True else one_of(kind, "colClasses", CLASSES) for kind in kinds]


def _as_is(given: dict[str, Any], names: list[str]) -> list[bool]:
    """For each column, whether its text stays text."""
    if given["as_is"] is None:
        return [not given["stringsAsFactors"]] * len(names)
    chosen = np.ravel(given["as_is"]).tolist()
    if all(isinstance(each, bool) for each in chosen):
        return _recycled(chosen, len(names), "as_is")
    places = {place_of(each, names, "as_is") for each in chosen}
    return [at in places for at in range(len(names))]


def _recycled(values: list[Any], width: int, argument: str) -> list[Any]:
    if not 0 < len(values) <= width:
        raise StatclfError(f"{argument} has {len(values)} values, but the file has {width} columns.")
    return list(itertools.islice(itertools.cycle(values), width))
