"""Reading CSV files by R's conventions."""

import os
from typing import Any

import pandas as pd
from pandas.io.common import get_handle

from statclf.arguments import checks_arguments
from statclf.base.csv_cells import read_cells, tidied
from statclf.base.csv_columns import typed_frame, valid_names
from statclf.base.csv_layout import check_layout
from statclf.base.flags import as_flag
from statclf.errors import StatclfError, brief
from statclf.inputs.factors import labels_of
from statclf.inputs.vectors import as_count, check_lengths, one_dimensional


@checks_arguments
def read_csv(
    file: Any = None,
    header: bool = True,
    sep: str = ",",
    quote: str = '"',
    dec: str = ".",
    *,
    comment_char: str = "",
    row_names: Any = ...,
    col_names: Any = None,
    na_strings: Any = "NA",
    colClasses: Any = None,
    nrows: int = -1,
    skip: int = 0,
    check_names: bool = True,
    strip_white: bool = False,
    stringsAsFactors: bool = False,
    fileEncoding: str = "UTF-8",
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
    for name, mark in {"sep": sep, "quote": quote, "dec": dec, "comment_char": comment_char}.items():
        if not isinstance(mark, str) or len(mark.encode()) > 1 or mark == "\n" or (name, mark) == ("dec", ""):
            raise StatclfError(f"{name} must be one ASCII character, not {brief(mark)}.")
    if quote and quote in (sep, comment_char):
        raise StatclfError("quote must differ from sep and comment_char.")
    header, skip, nrows = as_flag(header, "header"), as_count(skip, "skip", 0), as_count(nrows, "nrows", -1)
    *skipped, text = (_text(file, text, fileEncoding) + "\n").split("\n", skip)
    text = tidied(text, sep, quote, comment_char, as_flag(strip_white, "strip_white"))
    # Skipped lines stay as empty ones, so that messages count lines as an editor does.
    lines, most = [""] * len(skipped) + text.split("\n"), nrows + header if nrows > 0 else None
    check_layout(lines, sep or " ", quote, most, header, knows_row_names=row_names is not ...)
    cells, has_row_names = read_cells(lines, sep or " ", quote, most, header)

    if col_names is not None:
        given = labels_of(one_dimensional(col_names, "col_names"))
        check_lengths({"col_names": len(given), "a row of the file": cells.shape[1] - has_row_names})
        cells.columns = ["row.names"] * has_row_names + given
    if as_flag(check_names, "check_names"):
        cells.columns = valid_names(list(cells))
    if row_names is ...:
        row_names = 1 if has_row_names else None
    cells = cells.mask(cells.isin(labels_of(one_dimensional(na_strings, "na_strings"))))
    return typed_frame(cells, colClasses, row_names, dec, as_flag(stringsAsFactors, "stringsAsFactors"))


@checks_arguments
def read_csv2(
    file: Any = None, header: bool = True, sep: str = ";", quote: str = '"', dec: str = ",", **arguments: Any
) -> pd.DataFrame:
    """`read_csv` for files with semicolons and decimal commas. It takes the same arguments.

    R: `utils::read.csv2`.

    >>> rprint(read_csv2(text="dose;group\\n1,5;low"))
      dose group
    1  1.5   low
    """
    return read_csv(file, header, sep, quote, dec, **arguments)


def _text(file: Any, text: Any, encoding: str) -> str:
    """With no byte-order mark, and lines that end in a line feed."""
    if not (isinstance(text, str) and file is None):
        if text is not None or not (isinstance(file, str | os.PathLike) or hasattr(file, "read")):
            raise StatclfError("Give either file (a path, a URL or an open file) or text (one string).")
        try:
            with get_handle(file, "r", encoding=str(encoding).removesuffix("-BOM"), compression="infer") as opened:
                text = opened.handle.read()
        except (UnicodeError, LookupError):
            text = None
        except (OSError, EOFError) as error:
            raise StatclfError(f"Cannot read the file: {error}. The working directory is {os.getcwd()}.") from None
    if text is None or "\0" in text:
        raise StatclfError(
            f'The file is not text in the encoding {encoding}. Pass the one that it has: fileEncoding="cp1252" for '
            'most CSV files from Windows, or "UTF-16" for Excel\'s Unicode text. Save a workbook as CSV first.'
        )
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
