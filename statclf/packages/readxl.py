"""readxl: a sheet of a workbook as a tibble. pandas reads the cells, and readxl's rules give them their types."""

import datetime
import io
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.files.rows import TOP, Row
from statclf.base.files.source import File, bytes_of, most_unpacked
from statclf.base.files.totals import warn_of_sums
from statclf.base.flags import as_flag
from statclf.base.values import cells_of, check_size, object_array, plain_booleans
from statclf.errors import StatclfError, UnsupportedError, brief, from_extra, listing, one_of, quoted, warn
from statclf.inputs.vectors import as_count, check_lengths
from statclf.packages.readr.parsing import LOGICALS, missing_texts
from statclf.packages.readr.reading import doubt_header
from statclf.packages.tibble.making import Columns, new_tibble
from statclf.packages.tibble.names import NameRepair
from statclf.rlang.kinds import TEXTS, TIBBLE
from statclf.rlang.records import tidyverse_function

_BY_WIDTH = ("logical", "date", "numeric", "text")  # A column has the widest type of its cells.
_DAY = datetime.timedelta(days=1)
_MILLISECOND = datetime.timedelta(milliseconds=1)
_MOST_DAYS = 3_000_000  # Excel has no date beyond the year 9999.
_LEAP_DAY = 60  # Excel counts a 29 February 1900, which never was.


class _Serial(float):
    """A date as a workbook holds it: the days since its day zero."""


@contextmanager
def _workbook(path: File) -> Iterator[pd.ExcelFile]:
    from_extra("openpyxl", "excel", "Reading a workbook")
    content = bytes_of(path)
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if size > most_unpacked(len(content)):
            raise UnsupportedError(
                f"The workbook unpacks to more than the limit of {most_unpacked(len(content)):,} bytes."
            )
        with pd.ExcelFile(io.BytesIO(content), "openpyxl") as book:
            yield book
    except StatclfError:
        raise
    except (zipfile.BadZipFile, OSError, LookupError, ValueError, TypeError, SyntaxError) as error:
        raise StatclfError(
            f"The file is no .xlsx workbook, or is damaged ({error}). Save it as .xlsx or CSV."
        ) from None


@tidyverse_function("readxl::excel_sheets", returns=TEXTS)
def excel_sheets(path: File) -> np.ndarray:
    """The names of a workbook's sheets. It needs the excel extra."""
    with _workbook(path) as book:
        return object_array(book.sheet_names)


@tidyverse_function("readxl::read_excel", "readxl::read_xlsx", returns=TIBBLE, dropped="progress")
def read_excel(
    path: File,
    sheet: str | int | None = None,
    range: str | None = None,
    col_names: object = True,
    col_types: object = None,
    na: object = "",
    trim_ws: bool = True,
    skip: int = 0,
    n_max: float = math.inf,
    guess_max: float = 1000,
    *,
    progress: bool = False,
    _name_repair: NameRepair = "unique",
) -> pd.DataFrame:
    """A tibble from a sheet of an .xlsx workbook, by its name or its number from 1. It needs the excel extra.

    `range` is such as "B2:D40". A column is "logical", "date", "numeric" or "text", as its first `guess_max` cells
    show, unless `col_types` says so or says "skip". A later cell that does not fit a guessed type is an error.
    `progress` governs R's messages, and changes nothing here.
    """
    named_sheet, _, area = ("" if range is None else str(range)).rpartition("!")
    grid, day_zero = _cells(path, named_sheet.strip("'") or sheet)
    missing = missing_texts(na)
    trims = as_flag(trim_ws, "trim_ws")
    given = cells_of(col_names, "col_names")
    has_header = given.kind == "logical" and as_flag(col_names, "col_names")
    start = as_count(skip, "skip", 0)
    grid = _within(grid, area) if area else _filled_part(grid.iloc[start:], n_max, has_header)
    columns = [[_value(cell, missing, trims, day_zero) for cell in column] for _, column in grid.items()]
    types = _types(col_types, len(columns))
    names = [""] * len(columns)
    lines = grid.index + 1
    if has_header and len(columns) > 1 and not area:
        header, *below = _top_rows(columns, lines)
        doubt_header(header, below)
    if has_header:
        names = [_as_text(column.pop(0)) or "" for column in columns]
    kept = [(name, column, type) for name, column, type in zip(names, columns, types, strict=True) if type != "skip"]
    chosen = [name for name, _, _ in kept]
    if given.kind != "logical":
        chosen = given.texts().tolist()
        if len(chosen) == len(types):
            chosen = [name for name, type in zip(chosen, types, strict=True) if type != "skip"]
        check_lengths({"col_names": len(chosen), "a row of the sheet": len(kept)})
    judged = None if guess_max == math.inf else as_count(guess_max, "guess_max", 0)
    typed: Columns = []
    for name, (_, column, type) in zip(chosen, kept, strict=True):
        type = _guessed_type(name, column, judged) if type == "guess" else type
        typed.append((name, _typed(name, column, type, day_zero)))
    table = new_tibble(typed, _name_repair, len(columns[0]) if columns else 0)
    if not area:
        warn_of_sums(table.set_axis(lines[has_header:]), "n_max")
    return table


def _top_rows(columns: list[list[object]], lines: pd.Index) -> Iterator[Row]:
    """As the lines of a text file, in which a title or a row of units can be told."""
    for line, *values in zip(lines[: TOP + 1], *columns, strict=False):
        fields = [_as_text(value) or "" for value in values]
        yield Row(line, line, fields, ",".join(fields))


def _cells(path: File, sheet: object) -> tuple[pd.DataFrame, datetime.datetime]:
    """All from A1 on, with "" for an empty one, and the day from which the workbook counts its dates."""
    with _workbook(path) as book:
        names = book.sheet_names
        if not isinstance(sheet, str):
            sheet = names[as_count(1 if sheet is None else sheet, "sheet (which counts from 1)", most=len(names)) - 1]
        if sheet not in names:
            raise StatclfError(f"The workbook has no sheet '{sheet}'. Its sheets are {listing(names)}.")
        check_size(book.book[sheet].max_row or 0, book.book[sheet].max_column or 0)
        return pd.read_excel(book, sheet, header=None, dtype=object, na_filter=False), book.book.epoch


def _within(grid: pd.DataFrame, area: str) -> pd.DataFrame:
    try:
        left, top, right, bottom = from_extra("openpyxl.utils", "excel", "Reading a workbook").range_boundaries(area)
        check_size(bottom - top + 1, right - left + 1)
    except (ValueError, TypeError):
        raise StatclfError(f'range must be an area of a sheet, such as "B2:D40", not {brief(area)}.') from None
    return grid.reindex(index=range(top - 1, bottom), columns=range(left - 1, right), fill_value="")


def _filled_part(grid: pd.DataFrame, n_max: float, has_header: bool) -> pd.DataFrame:
    """Without the empty rows above the table, and the empty columns beside it."""
    grid = grid[grid.ne("").any(axis=1).cummax()]
    grid = grid if n_max == math.inf else grid.iloc[: as_count(n_max, "n_max", 0) + has_header]
    filled = np.flatnonzero(grid.ne("").any())
    return grid.iloc[:, filled[0] : filled[-1] + 1] if len(filled) else pd.DataFrame()


def _types(col_types: object, count: int) -> list[str]:
    given = ["guess"] if col_types is None else cells_of(col_types, "col_types").texts().tolist()
    given = given * count if len(given) == 1 else given
    check_lengths({"col_types": len(given), "a row of the sheet": count})
    return [one_of(type, "col_types", (*_BY_WIDTH, "guess", "skip")) for type in given]


def _value(cell: Any, missing: list[str], trims: bool, day_zero: datetime.datetime) -> object:
    """None for a cell that is empty, has an error such as #N/A, or is listed as missing."""
    match cell:
        case datetime.datetime():
            days = (cell - day_zero) / _DAY
            return _Serial(days - (day_zero.year < 1900 and 1 <= days < _LEAP_DAY + 1))
        case datetime.time():
            return _Serial(pd.Timedelta(cell.isoformat()) / _DAY)
        case datetime.timedelta():
            return _Serial(cell / _DAY)
        case str() if trims:
            cell = cell.strip(" \t")
    return None if pd.isna(cell) or cell == "" or missing != [""] and _as_text(cell) in missing else cell


def _type_of(value: object) -> str:
    return {str: "text", bool: "logical", _Serial: "date"}.get(type(value), "numeric")


def _as_text(value: Any) -> str | None:
    if isinstance(value, bool):
        return str(value).upper()
    return value if isinstance(value, str | None) else repr(float(value)).removesuffix(".0")


def _guessed_type(name: str, values: list[Any], judged: int | None) -> str:
    seen = {_type_of(value) for value in values[:judged] if value is not None}
    widest = max(map(_BY_WIDTH.index, seen), default=0)
    if later := [value for value in values if value is not None and _BY_WIDTH.index(_type_of(value)) > widest]:
        raise StatclfError(
            f"Column '{name}' starts as {_BY_WIDTH[widest]}, but later has {quoted(later, 3)}, which R would change "
            "or lose. Pass guess_max=Inf to judge by all rows, or give col_types."
        )
    return _BY_WIDTH[widest]


def _typed(name: str, values: list[Any], type: str, day_zero: datetime.datetime) -> object:
    if type == "text":
        return object_array(map(_as_text, values))
    if others := [value for value in values if value is not None and _type_of(value) != type]:
        warn(f"Column '{name}' is read as {type}, so these are converted, or else missing: {quoted(others, 3)}.")
    if type == "logical":
        return plain_booleans(_numbers([LOGICALS.get(value, value) for value in values]))
    if type == "numeric":
        return _numbers(values)
    days = _numbers([None if isinstance(value, bool | str) else value for value in values])
    days[np.abs(days) > _MOST_DAYS] = np.nan
    if day_zero.year < 1900:
        if (is_leap_day := np.floor(days) == _LEAP_DAY).any():
            warn(f"Column '{name}' has Excel's 29 February 1900, which is no date, and is missing.")
        days = np.where(is_leap_day, np.nan, days + (days < _LEAP_DAY))
    times = np.datetime64(day_zero, "us") + np.round(days * (_DAY / _MILLISECOND)).astype("timedelta64[ms]")
    return pd.DatetimeIndex(times, tz="UTC").array


def _numbers(values: list[Any]) -> np.ndarray:
    return pd.to_numeric(pd.Series(values, dtype=object), errors="coerce").to_numpy(float, copy=True)
