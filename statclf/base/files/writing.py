"""Writing tables as R does."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from statclf.base.files.target import Target, write_text
from statclf.base.flags import as_flag
from statclf.base.frames import as_data_frame, data_frame
from statclf.base.values import Cells, cells_of, frame_columns, is_frame, name_texts, object_array
from statclf.errors import one_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.vectors import check_lengths
from statclf.printing.cells import counts_from_zero
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Facts, Trait, r_function

_WRITER: Facts = {"returns": NO_VALUE, "traits": Trait.INVISIBLE}
# R's write.csv sets the others itself, and ignores what it is given for them.
_CSV_FORMALS = "x file append quote sep eol na dec row.names col.names qmethod fileEncoding"
_CSV_WRITER: Facts = {**_WRITER, "formals": _CSV_FORMALS, "dropped": "append sep dec col.names qmethod"}


def table_text(header: list[str] | None, columns: Iterable[Iterable[str]], sep: str, eol: str) -> str:
    """The fields have their quotes already, since pandas' `to_csv` cannot quote text and leave NA and TRUE bare."""
    rows = [*([] if header is None else [header]), *zip(*columns, strict=True)]
    return "".join(sep.join(row) + eol for row in rows)


def _as_table(x: object) -> pd.DataFrame:
    x = as_pandas(x)
    if is_frame(x):
        return x  # type: ignore[return-value]
    cells = cells_of(x)
    if cells.ndim == 2:
        # Unlike a frame's, a matrix's names are written as they are, even if they repeat or are empty.
        frame = as_data_frame(Cells(cells.values, None, cells.dim).to_matrix())
        for axis, names in enumerate(cells.dimnames or ()):
            if names is not None:
                frame = frame.set_axis(["NA" if name is None else name for name in name_texts(names)], axis=axis)
        return frame
    return as_data_frame(x) if cells.is_list or cells.is_table else data_frame(x=x)


def _fields(column: Cells, quoted: Callable[[str], str], na: str, dec: str) -> list[str]:
    texts = column.texts()
    if column.kind in ("character", "factor"):
        texts = object_array(text if text is None else quoted(text) for text in texts)
    elif column.kind == "time":
        texts = object_array(text.rstrip("0") if text and "." in text else text for text in texts)
    elif column.kind == "numeric" and dec != ".":
        texts = object_array(text and text.replace(".", dec) for text in texts)
    return np.where(column.missing(), na, texts).tolist()


def _names(given: object, own: Iterable[object], argument: str) -> list[str] | None:
    """`given` is the names to write, or says whether to write the table's own."""
    cells = cells_of(given, argument)
    if cells.kind == "logical":
        return [name or "" for name in name_texts(own)] if as_flag(given, argument) else None
    check_lengths({argument: len(cells), "the table": len(list(own))})
    return [name or "" for name in cells.texts()]


@r_function("utils::write.table", **_WRITER)
def write_table(
    x: object,
    file: Target = "",
    append: bool = False,
    quote: bool = True,
    sep: str = " ",
    eol: str = "\n",
    na: str = "NA",
    dec: str = ".",
    row_names: object = True,
    col_names: object = True,
    qmethod: str = "escape",
    fileEncoding: str = "",
) -> None:
    """Write a frame, matrix or vector as a table with `sep` between its fields, or with no `file` print it.

    Numbers have 15 digits, and text stands in quotes. `col_names=NA` puts an empty name above the row names.
    """
    frame = _as_table(x)
    inner_quote = '\\"' if one_of(qmethod, "qmethod", ("escape", "double")) == "escape" else '""'
    has_quotes = as_flag(quote, "quote")

    def quoted(text: str) -> str:
        return '"' + text.replace('"', inner_quote) + '"' if has_quotes else text

    labels = _names(row_names, range(1, len(frame) + 1) if counts_from_zero(frame.index) else frame.index, "row_names")
    has_corner = pd.isna(col_names) is True
    names = _names(True if has_corner else col_names, frame.columns, "col_names")
    columns = [_fields(column, quoted, str(na), dec) for column in frame_columns(frame)]
    if labels is not None:
        columns.insert(0, list(map(quoted, labels)))
        names = ["", *names] if has_corner and names is not None else names
    header = None if names is None else list(map(quoted, names))
    write_text(file, table_text(header, columns, str(sep), str(eol)), append=append, encoding=fileEncoding)


@r_function("utils::write.csv", **_CSV_WRITER)
def write_csv(
    x: object,
    file: Target = "",
    *,
    quote: bool = True,
    eol: str = "\n",
    na: str = "NA",
    row_names: object = True,
    fileEncoding: str = "",
) -> None:
    """Write a frame, matrix or vector with commas between its fields, or with no `file` print it.

    >>> write_csv(data_frame(dose=[1.5, NA], group=["low", "high"]))
    "","dose","group"
    "1",1.5,"low"
    "2",NA,"high"
    """
    write_table(x, file, False, quote, ",", eol, na, ".", row_names, np.nan, "double", fileEncoding)


@r_function("utils::write.csv2", **_CSV_WRITER)
def write_csv2(
    x: object,
    file: Target = "",
    *,
    quote: bool = True,
    eol: str = "\n",
    na: str = "NA",
    row_names: object = True,
    fileEncoding: str = "",
) -> None:
    """`write_csv` with semicolons between the fields, and decimal commas."""
    write_table(x, file, False, quote, ";", eol, na, ",", row_names, np.nan, "double", fileEncoding)
