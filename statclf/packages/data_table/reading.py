"""data.table's `fread`: its arguments, and the frame that it gives. Where R would lose rows, it stops."""

import math
import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from statclf.base.files.labels import place_of
from statclf.base.files.source import File, blocks_of
from statclf.base.flags import as_flag
from statclf.base.frames import frame_of
from statclf.base.row_labels import automatic_labels, rows_at
from statclf.base.tibbles import as_table, marked, plain_frame
from statclf.base.values import cells_of
from statclf.errors import StatclfError, brief, one_of, warn
from statclf.inputs.names import valid_names
from statclf.inputs.vectors import as_count, check_lengths
from statclf.packages.data_table.tables import DATA_TABLE
from statclf.rlang.kinds import Kind
from statclf.rlang.records import r_function
from statclf.rlang.results import Given

_CLASSES = ("logical", "integer", "numeric", "double", "character", "factor", "Date", "NULL")
_SPARE_LINES = 200  # that are read beyond `nrows`, since the separator and the header are judged from them


def _kind_read(given: Given) -> Kind:
    return plain_frame(DATA_TABLE) if given["data_table"].value is False else DATA_TABLE


@r_function("data.table::fread", returns=_kind_read, dropped="showProgress nThread", r_defaults={"like_r": True})
def fread(
    input: File | None = None,
    *,
    file: File | None = None,
    text: object = None,
    sep: str = "auto",
    dec: str = "auto",
    quote: str = '"',
    nrows: float = math.inf,
    header: bool | str = "auto",
    na_strings: object = "NA",
    stringsAsFactors: bool = False,
    skip: int = 0,
    select: object = None,
    drop: object = None,
    colClasses: object = None,
    integer64: str = "integer64",
    col_names: object = None,
    check_names: bool = False,
    encoding: str = "unknown",
    fill: bool = False,
    blank_lines_skip: bool = False,
    data_table: bool = True,
    like_r: bool = False,
) -> pd.DataFrame:
    """A data.table from a path, a URL, an open file or text of several lines. It never runs a command.

    The separator, the decimal mark and the header are found as data.table finds them, and where the file leaves them
    open, an error names what to pass. Names stay as they are written. `select` and `drop` take names, or numbers from
    1. With `like_r`, a quote that is doubled within a field stays doubled, as it does in R.

    >>> rprint(fread("Plot ID;yield\\n7;1,5\\n12;"))
       Plot ID yield
         <int> <num>
    1:       7   1.5
    2:      12    NA
    """
    from statclf.base.files.totals import warn_of_sums
    from statclf.packages.data_table.columns import Typing
    from statclf.packages.data_table.layout import layout_of

    _check_marks(sep, dec, quote)
    most = None if nrows in (math.inf, -1) else as_count(nrows, "nrows", 0)
    skip = as_count(skip, "skip", 0)
    content = _content(input, file, text, encoding, None if most is None else skip + most + _SPARE_LINES)
    typing = Typing(
        missing=[] if na_strings is None else [each for each in cells_of(na_strings).texts() if each is not None],
        integer64=one_of(integer64, "integer64", ("integer64", "double", "numeric", "character")),
        makes_factors=as_flag(stringsAsFactors, "stringsAsFactors"),
        like_r=as_flag(like_r, "like_r"),
    )
    layout = layout_of(
        content,
        typing,
        sep=None if sep == "auto" else sep,
        dec=None if dec == "auto" else dec,
        quote=quote,
        header=None if header == "auto" else as_flag(header, "header"),
        skip=skip,
        most=most,
        fill=as_flag(fill, "fill"),
        skips_blank_lines=as_flag(blank_lines_skip, "blank_lines_skip"),
    )
    names = valid_names(layout.names) if as_flag(check_names, "check_names") else layout.names
    classes = _classes(colClasses, layout.names)
    places = [at for at in _chosen(select, drop, layout.names) if classes[at] != "NULL"]
    columns = typing.columns(layout, places, classes)
    names = [names[at] for at in places] if col_names is None else cells_of(col_names).texts().tolist()
    check_lengths({"col_names": len(names), "a row of the file": len(places)})
    table = as_table(frame_of(columns, None, pd.Index(names, dtype=str)))
    if most is not None:
        table = rows_at(table, np.arange(min(most, len(table))))
    elif places:
        warn_of_sums(table.set_axis(layout.scanner.numbers_of(layout.places)))
        _warn_of_empty_end(layout.rows, layout.scanner.sep)
    table.index = automatic_labels(len(table))
    return table if as_flag(data_table, "data_table") else marked(table, is_tibble=False)


def _warn_of_empty_end(rows: list[str], sep: str) -> None:
    """A spreadsheet saves rows that were once used as nothing but separators."""
    count = next((at for at in range(len(rows), 0, -1) if rows[at - 1].strip(f"{sep} ")), 0)
    if 0 < count < len(rows) and sep in rows[-1]:
        warn(f"The file ends in rows that have no values. If they are not data, pass nrows={count}.")


def _check_marks(sep: object, dec: object, quote: object) -> None:
    one_of(dec, "dec", ("auto", ".", ","))
    one_of(quote, "quote", ('"', "'", ""))
    is_mark = isinstance(sep, str) and len(sep) == 1 and sep.isascii() and sep not in ("\r", "\n", quote, dec)
    if not (is_mark or sep == "auto"):
        raise StatclfError(f"sep must be one ASCII character other than quote and dec, not {brief(sep)}.")


def _content(input: File | None, file: File | None, text: object, encoding: str, lines: int | None) -> str:
    """The text with lines that end in a line feed. Of a file, not much more than so many lines are read."""
    if sum(each is not None for each in (input, file, text)) != 1:
        raise StatclfError("Give one of input, file and text.")
    codec = "latin1" if one_of(encoding, "encoding", ("unknown", "UTF-8", "Latin-1")) == "Latin-1" else "UTF-8"
    if text is not None:
        content = "\n".join(each or "" for each in cells_of(text).texts())
    elif isinstance(input, str) and re.search("[\r\n]", input):
        content = input
    else:
        blocks = []
        for block in blocks_of(file or input or "", codec, 'encoding="Latin-1"'):
            blocks.append(block)
            if lines is not None and re.sub('"[^"]*"', "", "".join(blocks)).count("\n") > lines:
                blocks = ["".join(blocks).rpartition("\n")[0]]
                break
        content = "".join(blocks)
    return content.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def _places(columns: object, names: list[str], argument: str) -> list[int]:
    cells = cells_of(columns, argument)
    if cells.is_list or cells.names is not None:
        raise StatclfError(f"{argument} takes names or numbers of columns. Give their types in colClasses.")
    return [place_of(each, names, argument) for each in np.asarray(cells.values).tolist()]


def _chosen(select: object, drop: object, names: list[str]) -> list[int]:
    if select is not None and drop is not None:
        raise StatclfError("Give either select or drop.")
    if select is not None:
        return _places(select, names, "select")
    dropped = set() if drop is None else set(_places(drop, names, "drop"))
    return [at for at in range(len(names)) if at not in dropped]


def _classes(given: object, names: list[str]) -> list[str | None]:
    """One class for all columns or for each, classes by the columns' names, or a list of the columns of each class."""
    if given is None:
        return [None] * len(names)
    cells = cells_of(given, "colClasses")
    keys = cells.texts_along(0)
    is_by_class = isinstance(given, Mapping) and all(key in _CLASSES for key in keys)
    if is_by_class:
        found = {
            at: key for key, own in zip(keys, cells.values, strict=True) for at in _places(own, names, "colClasses")
        }
        classes = list(map(found.get, range(len(names))))
    elif any(keys):
        found = {place_of(key, names, "colClasses"): own for key, own in zip(keys, cells.values, strict=True)}
        classes = list(map(found.get, range(len(names))))
    else:
        classes = cells.texts().tolist() * (len(names) if len(cells) == 1 else 1)
    check_lengths({"colClasses": len(classes), "a row of the file": len(names)})
    return [None if each is None else one_of(each, "colClasses", _CLASSES) for each in classes]
