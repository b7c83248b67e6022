"""Reading CSV files by R's conventions."""

import csv
import io
import os
from typing import Any

import pandas as pd
from pandas.io.common import get_handle

from statclf.base.csv_cells import BLANKS, read_cells, tidied
from statclf.base.csv_columns import Column, valid_names
from statclf.base.csv_layout import check_separator, check_title, top_rows
from statclf.base.csv_table import (
    check_decimal_mark,
    column_classes,
    named_cells,
    row_index,
    row_names_column,
    warn_of_renamed,
)
from statclf.base.flags import as_flag
from statclf.errors import StatclfError, brief
from statclf.inputs.factors import labels_of
from statclf.inputs.vectors import as_count

_ENCODINGS = (
    'Pass the one that it has: fileEncoding="cp1252" or "latin1" for most CSV files from Windows, or "UTF-16" for '
    "Excel's Unicode text. Save a workbook as CSV first."
)


def read_csv(
    file: Any = None,
    header: bool = True,
    sep: str = ",",
    quote: str = '"',
    dec: str = ".",
    fill: bool = True,
    comment_char: str = "",
    *,
    row_names: Any = ...,
    col_names: Any = None,
    na_strings: Any = "NA",
    colClasses: Any = None,
    nrows: int = -1,
    skip: int = 0,
    check_names: bool = True,
    strip_white: bool = False,
    stringsAsFactors: bool = False,
    fileEncoding: str = "",
    text: str | None = None,
) -> pd.DataFrame:
    """A data frame from a path, a URL, an open file or `text`, with R's types and names and rows labelled from 1.

    Only `na_strings` are missing, and blanks among numbers. `row_names` is a column's name or its number from 1, or
    None to number the rows; by default a header that is one field short makes the first column the row names.
    A file that does not fit the arguments gives an error that names the one to pass.

    R: `utils::read.csv`.

    >>> rprint(read_csv(text="dose mg,group\\n1.5,None\\nNA,low"))
      dose.mg group
    1     1.5  None
    2      NA   low
    """
    header, fill = as_flag(header, "header"), as_flag(fill, "fill")
    _check_marks(sep=sep, quote=quote, dec=dec, comment_char=comment_char)
    sep, skip, nrows = sep or BLANKS, as_count(skip, "skip", 0), as_count(nrows, "nrows", -float("inf"))
    missing = labels_of(na_strings if pd.api.types.is_list_like(na_strings) else [na_strings])
    parts = _text(file, text, fileEncoding).split("\n", skip)
    # Skipped lines stay as empty ones, so that messages count lines as an editor does.
    body = tidied("".join(parts[skip:]), sep, quote, comment_char, as_flag(strip_white, "strip_white"))
    lines = ["\n"] * (len(parts) - 1) + [line + "\n" for line in body.split("\n")]
    most = nrows + header if nrows > 0 else None

    # A field may be as long as the file, but the csv module has a limit of its own.
    limit = csv.field_size_limit(2**31 - 1)
    try:
        if not (top := top_rows(lines, sep, quote, most)):
            raise StatclfError(f"The file has no rows{f' after the {skip} skipped lines' * bool(skip)}.")
        check_separator(lines, top, sep, quote, dec, header)
        if header and col_names is None:
            check_title(lines, top, missing)
        cells, widths = read_cells(lines, sep, quote, most)
    finally:
        csv.field_size_limit(limit)

    cells, names, has_row_names = named_cells(cells, widths, header, col_names, fill)
    if as_flag(check_names, "check_names"):
        given, names = names, valid_names(names)
        warn_of_renamed(given, names)
    columns = [Column(cells[at], name, missing) for at, name in zip(cells, names, strict=True)]
    classes = column_classes(colClasses, names)
    if has_row_names and classes[0] is None and not _are_counts(columns[0].values):
        classes[0] = "character"
    source = "row_names"
    if row_names is ...:
        row_names, source = 1 if has_row_names else None, "the first column, since the header is one field short"
    return _frame(columns, classes, dec, as_flag(stringsAsFactors, "stringsAsFactors"), row_names, source)


def read_csv2(
    file: Any = None,
    header: bool = True,
    sep: str = ";",
    quote: str = '"',
    dec: str = ",",
    fill: bool = True,
    comment_char: str = "",
    **arguments: Any,
) -> pd.DataFrame:
    """`read_csv` for files with semicolons and decimal commas. It takes the same arguments.

    R: `utils::read.csv2`.

    >>> rprint(read_csv2(text="dose;group\\n1,5;low"))
      dose group
    1  1.5   low
    """
    return read_csv(file, header, sep, quote, dec, fill, comment_char, **arguments)


def _check_marks(**marks: Any) -> None:
    for name, mark in marks.items():
        is_one = isinstance(mark, str) and len(mark) == 1 and mark.isascii() and mark not in "\r\n\0"
        if not (is_one or (isinstance(mark, str) and not mark and name != "dec")):
            raise StatclfError(f"{name} must be one ASCII character, not {brief(mark)}.")
    if marks["quote"] and marks["quote"] in (marks["sep"], marks["comment_char"]):
        raise StatclfError("quote must differ from sep and comment_char.")


def _text(file: Any, text: Any, encoding: Any) -> str:
    """With no byte-order mark, and lines that end in a line feed."""
    if (file is None) == (text is None):
        raise StatclfError("Give either a file, or the file's contents as text.")
    if text is not None:
        file = io.StringIO("\n".join(map(str, text)) if isinstance(text, list | tuple) else str(text))
    if not (isinstance(file, str | os.PathLike) or hasattr(file, "read")):
        raise StatclfError(f"file must be a path, a URL or an open file, not this {type(file).__name__}.")
    encoding = str(encoding or "UTF-8").upper().removesuffix("-BOM").replace("UCS-2", "UTF-16")
    try:
        with get_handle(file, "r", encoding=encoding, compression="infer") as opened:
            text = opened.handle.read()
    except UnicodeError:
        raise StatclfError(f"The file is not text in the encoding {encoding}. {_ENCODINGS}") from None
    except LookupError:
        raise StatclfError(f"fileEncoding is {encoding!r}, which is no known encoding. {_ENCODINGS}") from None
    except (OSError, EOFError) as error:
        hint = f" The working directory is {os.getcwd()}." * isinstance(error, FileNotFoundError)
        raise StatclfError(f"Cannot read the file: {error}.{hint}") from None
    if "\0" in text:
        raise StatclfError(f"The file has NUL bytes, so it is not text in the encoding {encoding}. {_ENCODINGS}")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _are_counts(texts: list[str]) -> bool:
    return all(text.isascii() and text.isdigit() and text[0] != "0" and len(text) < 19 for text in texts)


def _frame(
    columns: list[Column], classes: list[str | None], dec: str, as_factors: bool, row_names: Any, source: str
) -> pd.DataFrame:
    names, lines = [column.name for column in columns], columns[0].lines
    values = {
        at: column.of_class(kind, dec) if kind else column.guessed(dec, as_factors)
        for at, (column, kind) in enumerate(zip(columns, classes, strict=True))
        if kind != "NULL"
    }
    texts = [columns[at] for at, array in values.items() if not classes[at] and array.dtype.kind not in "fib"]
    check_decimal_mark(texts, [columns[at] for at, array in values.items() if array.dtype.kind == "f"], dec)
    if (place := row_names_column(row_names, names)) is not None:
        row_names = values.pop(place, None)
    index = pd.RangeIndex(1, len(lines) + 1) if row_names is None else row_index(row_names, lines, source)
    return pd.DataFrame(values, index, copy=False).set_axis([names[at] for at in values], axis=1)
