"""data.table's `fwrite`."""

import re
from collections.abc import Callable
from decimal import Decimal

import numpy as np
import pandas as pd

from statclf.base.data_tables import table_of
from statclf.base.files.target import Target, write_text
from statclf.base.files.writing import table_text
from statclf.base.flags import as_flag
from statclf.base.integer_gaps import are_integers_with_gaps
from statclf.base.names import rownames
from statclf.base.session import one_path
from statclf.base.values import Cells, cells_of, frame_columns, is_frame, name_texts
from statclf.errors import StatclfError, one_of
from statclf.inputs.foreign import as_pandas
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Trait, r_function
from statclf.settings import settings

_SPELLING = "R may write 100000 for 1e+05 or the reverse, and the last of 15 digits may differ by one."


@r_function(
    "data.table::fwrite",
    returns=NO_VALUE,
    traits=Trait.INVISIBLE,
    dropped="showProgress nThread buffMB",
    note=_SPELLING,
)
def fwrite(
    x: object,
    file: Target = "",
    append: bool = False,
    quote: bool | str = "auto",
    sep: str = ",",
    *,
    eol: str = "\n",
    na: str = "",
    dec: str = ".",
    row_names: bool = False,
    col_names: bool | None = None,
) -> None:
    """Write a frame, a matrix or a list of columns as data.table does, or with no file print it.

    Numbers have 15 digits, and a missing value is an empty field. Text has quotes where it needs them, or everywhere
    if `na` is given. The header is left out when appending to a file that exists, unless `col_names` is true.

    >>> fwrite(data_frame(n=c(100000, NA), note=c("a,b", "")))
    n,note
    1e+05,"a,b"
    ,""
    """
    if one_of(dec, "dec", (".", ",")) == sep:
        raise StatclfError("sep and dec must differ.")
    names, columns = _columns(x, as_flag(row_names, "row_names"))
    quote = quote if quote == "auto" else as_flag(quote, "quote")
    # Quotes tell empty text from a missing value. If that is written as a word, they tell all text from it.
    quoted = _quoter(True if quote == "auto" and na else quote, sep)
    fields = [np.where(each.missing(), na, np.array(_texts(each, quoted, dec), dtype=object)) for each in columns]
    if col_names is None:
        col_names = not (as_flag(append, "append") and (file == "" or one_path(file, "file").exists()))
    header = list(map(_quoter(quote, sep), names)) if as_flag(col_names, "col_names") else None
    write_text(file, table_text(header, fields, sep, eol), append=append)


def _columns(x: object, has_row_names: bool) -> tuple[list[str], list[Cells]]:
    x = as_pandas(x)
    cells = cells_of(x)
    if isinstance(x, pd.DataFrame) and is_frame(x):
        frame = x
    elif cells.ndim == 2 and not has_row_names:
        frame = table_of([("", x)], [""])
    elif cells.is_list and not has_row_names and len({len(cells_of(each)) for each in cells.values}) == 1:
        return cells.texts_along(0), list(map(cells_of, cells.values))
    else:
        raise StatclfError("fwrite takes a frame, or without row_names a matrix or a list of equally long vectors.")
    if not frame.shape[1]:
        raise StatclfError("The frame has no column to write.")
    names = [name or "" for name in name_texts(frame.columns)]
    columns = list(frame_columns(frame))
    return (["", *names], [cells_of(rownames(frame)), *columns]) if has_row_names else (names, columns)


def _quoter(quote: bool | str, sep: str) -> Callable[[str], str]:
    special = re.compile(f'[{re.escape(sep)}"\r\n]|\\A\\Z')

    def quoted(text: str) -> str:
        is_needed = quote is True or quote == "auto" and special.search(text)
        return '"' + text.replace('"', '""') + '"' if is_needed else text

    return quoted


def _texts(column: Cells, quoted: Callable[[str], str], dec: str) -> list[str]:
    if are_integers_with_gaps(column.values):
        return [f"{value:.0f}" for value in column.values.tolist()]
    if column.kind == "numeric":
        return [_number(value).replace(".", dec) for value in column.numbers().tolist()]
    if column.kind in ("character", "factor"):
        return [quoted(text or "") for text in column.texts()]
    if isinstance(column.values.dtype, pd.DatetimeTZDtype):
        times = pd.DatetimeIndex(column.values).tz_convert("UTC").strftime("%Y-%m-%dT%H:%M:%S.%f").fillna("")
        return [text.removesuffix(".000000").replace(".", dec) + "Z" for text in map(_in_milliseconds, times)]
    return column.texts().tolist()


def _in_milliseconds(time: str) -> str:
    return time if time.endswith(".000000") else time.removesuffix("000")


def _number(value: float) -> str:
    """Up to 15 significant digits, in scientific notation where that is shorter."""
    if not np.isfinite(value) or not value:
        return {np.inf: "Inf", -np.inf: "-Inf"}.get(value, "0")
    # data.table's last digit is nearly always that of sixteen digits which are computed in doubles, and then rounded.
    exact = Decimal(value)
    sixteen = int(float(abs(exact).scaleb(-exact.adjusted())) * 1e15)
    rounded = Decimal((sixteen + 5) // 10).scaleb(exact.adjusted() - 14).copy_sign(exact).normalize()
    mantissa, exponent = f"{rounded:e}".split("e")
    scientific = f"{mantissa}e{int(exponent):+03d}"
    fixed = f"{rounded:f}"
    return fixed if len(fixed) <= len(scientific) + settings.scipen else scientific
