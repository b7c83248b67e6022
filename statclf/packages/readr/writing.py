"""readr's writers, which keep every digit and leave out the row names, and its names for .rds files."""

from typing import Any

import numpy as np
import pandas as pd

from statclf.base.files.source import File
from statclf.base.files.target import Target, write_text
from statclf.base.files.writing import table_text
from statclf.base.flags import as_flag
from statclf.base.values import Cells, RValue, frame_columns, name_texts
from statclf.errors import one_of
from statclf.packages.dplyr.frames import Frame, checked_frame
from statclf.rlang.records import Facts, Trait, tidyverse_function
from statclf.saving.r_files import readRDS, saveRDS

_WRITER: Facts = {
    "returns": lambda given: given.first,
    "traits": Trait.INVISIBLE | Trait.SHARES_MEMORY,
    "dropped": "num_threads progress escape=double",
}


def _texts(column: Cells) -> list[Any]:
    if column.kind == "numeric":
        return [repr(number).removesuffix(".0").replace("inf", "Inf") for number in column.values.tolist()]
    if isinstance(column.values.dtype, pd.DatetimeTZDtype):
        return pd.DatetimeIndex(column.values).tz_convert("UTC").strftime("%Y-%m-%dT%H:%M:%SZ").tolist()
    return column.texts().tolist()


@tidyverse_function("readr::write_delim", **_WRITER)
def write_delim(
    x: Frame,
    file: Target,
    delim: str = " ",
    na: str = "NA",
    append: bool = False,
    col_names: bool | None = None,
    quote: str = "needed",
    *,
    eol: str = "\n",
) -> Frame:
    """Write a frame with `delim` between its fields, and give it back. Text has quotes where it needs them."""
    write_text(file, _delimited(x, str(delim), na, append, col_names, quote, eol), append=append)
    return x


def _delimited(
    x: Frame, delim: str, na: str, append: bool, col_names: bool | None, quote: str, eol: str, decimal_mark: str = "."
) -> str:
    frame = checked_frame(x, "write_delim")
    one_of(quote, "quote", ("needed", "all", "none"))

    def quoted(text: str) -> str:
        is_needed = quote == "needed" and any(mark in text for mark in (delim, '"', "\n", "\r"))
        doubled = text.replace('"', '""')
        return f'"{doubled}"' if is_needed or quote == "all" else doubled

    columns = []
    for column in frame_columns(frame):
        texts = _texts(column)
        if column.kind in ("character", "factor"):
            texts = [text if text is None else quoted(text) for text in texts]
        elif column.kind == "numeric" and decimal_mark != ".":
            texts = [text.replace(".", decimal_mark) for text in texts]
        columns.append(np.where(column.missing(), str(na), np.array(texts, dtype=object)).tolist())
    if len(columns) == 1:
        columns = [[text or '""' for text in columns[0]]]  # An empty line would be no row to a reader.
    has_header = not append if col_names is None else as_flag(col_names, "col_names")
    header = [quoted(name or "") for name in name_texts(frame.columns)] if has_header else None
    return table_text(header, columns, delim, str(eol))


@tidyverse_function("readr::write_csv", **_WRITER)
def write_csv(
    x: Frame,
    file: Target,
    na: str = "NA",
    append: bool = False,
    col_names: bool | None = None,
    quote: str = "needed",
    *,
    eol: str = "\n",
) -> Frame:
    """Write a frame with commas between its fields and no row names, and give it back."""
    return write_delim(x, file, ",", na, append, col_names, quote, eol=eol)


@tidyverse_function("readr::write_csv2", **_WRITER)
def write_csv2(
    x: Frame,
    file: Target,
    na: str = "NA",
    append: bool = False,
    col_names: bool | None = None,
    quote: str = "needed",
    *,
    eol: str = "\n",
) -> Frame:
    """Write a frame with semicolons between its fields, decimal commas and no row names, and give it back."""
    write_text(file, _delimited(x, ";", na, append, col_names, quote, eol, ","), append=append)
    return x


@tidyverse_function("readr::write_tsv", **_WRITER)
def write_tsv(
    x: Frame,
    file: Target,
    na: str = "NA",
    append: bool = False,
    col_names: bool | None = None,
    quote: str = "needed",
    *,
    eol: str = "\n",
) -> Frame:
    """Write a frame with tabs between its fields and no row names, and give it back.

    R never puts quotes around a field here, and so splits one that holds a tab or the end of a line.
    """
    return write_delim(x, file, "\t", na, append, col_names, quote, eol=eol)


@tidyverse_function("readr::read_rds")
def read_rds(file: File) -> RValue:
    """The value in an .rds file, as `readRDS` gives it."""
    return readRDS(file)


@tidyverse_function(
    "readr::write_rds",
    returns=_WRITER["returns"],
    traits=_WRITER["traits"],
    formals="x file compress",
    dropped="compress",
)
def write_rds(x: RValue, file: Target) -> RValue:
    """Write a value as `saveRDS` does, and give it back."""
    saveRDS(x, file)
    return x
