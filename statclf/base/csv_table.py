"""A grid of cells as a data frame: its header, column classes and row names."""

import numbers
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.csv_columns import CLASSES, Column
from statclf.base.csv_layout import check_short_rows, refuse_long_row
from statclf.errors import StatclfError, brief, listing, one_of, suggestion, warn
from statclf.inputs.factors import as_text
from statclf.inputs.vectors import as_count, as_vector, check_lengths, one_dimensional

ROW_NAMES = "row.names"


def named_cells(
    cells: pd.DataFrame, widths: pd.Series, header: bool, col_names: Any, fill: bool
) -> tuple[pd.DataFrame, list[str], bool]:
    """The data's cells, their names, and whether the first column is row names that the header leaves out."""
    if header:
        names = [name.strip() for name in cells.iloc[0, : widths.iloc[0]]]
        cells, widths = cells.iloc[1:], widths.iloc[1:]
    else:
        width = widths.iloc[:5].max() if col_names is None else len(one_dimensional(col_names, "col_names"))
        names = [""] * min(width, cells.shape[1])
    is_empty = [at >= len(names) or not names[at] for at in cells.columns]
    is_empty = [unnamed and not any(map(str.strip, cells[at])) for at, unnamed in enumerate(is_empty)]
    # A separator at the end of each row is no sign of row names, though R takes it so and shifts every column.
    reach = max((at + 1 for at, empty in enumerate(is_empty) if not empty), default=0)
    has_row_names = header and reach == len(names) + 1 and widths.min() >= reach
    names = [ROW_NAMES, *names] if has_row_names else names[:reach]
    if reach > len(names):
        line = cells.iloc[:, len(names) :].map(str.strip).ne("").any(axis=1).idxmax()
        refuse_long_row(line, widths[line], len(names))
    check_short_rows(widths, len(names), fill)
    if col_names is not None:
        given = as_text(as_vector(col_names, "col_names")).tolist()
        check_lengths({"col_names": len(given), "a row of the file": len(names) - has_row_names})
        return cells.iloc[:, : len(names)], [ROW_NAMES] * has_row_names + list(map(str, given)), has_row_names
    # Spreadsheets save the empty columns around a table, which would make every row incomplete under y ~ .
    kept = [at for at in range(len(names)) if not (header and is_empty[at])]
    return cells[kept], [names[at] if header else f"V{at + 1}" for at in kept], has_row_names


def warn_of_renamed(names: list[str], valid: list[str]) -> None:
    for name in [name for name, count in Counter(names).items() if name and count > 1][:1]:
        now = [new for old, new in zip(names, valid, strict=True) if old == name]
        warn(f"The header has {len(now)} columns named '{name}'. As in R, they become {listing(now)}.")


def column_classes(given: Any, names: list[str]) -> list[str | None]:
    """Each column's class, or None where it is to be found."""
    if isinstance(given, Mapping):
        for name in given.keys() - set(names):
            raise StatclfError(
                f"colClasses names '{name}', which is no column.{suggestion(str(name), names)} "
                f"The columns are {listing(names)}."
            )
        given = [given.get(name) for name in names]
    kinds = list(given) if pd.api.types.is_list_like(given) else [given]
    if not 1 <= len(kinds) <= len(names):
        raise StatclfError(f"colClasses has {len(kinds)} classes, but the file has {len(names)} columns.")
    kinds = ["numeric" if kind == "double" else kind for kind in kinds]
    checked = [None if pd.isna(kind) is True else one_of(kind, "colClasses", CLASSES) for kind in kinds]
    return [checked[at % len(checked)] for at in range(len(names))]


def check_decimal_mark(texts: list[Column], others: list[Column], dec: str) -> None:
    """Refuse a column that is text only because of its decimal mark, unless others show that the mark is right."""
    mark = "," if dec == "." else "."
    for column in texts:
        if (value := column.number_with(mark)) and not any(other.number_with(dec) for other in others):
            raise StatclfError(
                f"Column '{column.name}' seems to have decimal {'commas' if mark == ',' else 'points'}: line "
                f'{column.line_of(value)} has {value!r}. Pass dec="{mark}". If it is no decimal mark, keep the text '
                f'with colClasses={{"{column.name}": "character"}}.'
            )


def row_names_column(row_names: Any, names: list[str]) -> int | None:
    """The place of the column that `row_names` names or numbers, or None if it is no such thing."""
    if isinstance(row_names, bool | np.bool_):
        raise StatclfError(f"row_names must be a column's number or name, or the names, not {brief(row_names)}.")
    if isinstance(row_names, numbers.Real):
        return as_count(row_names, "row_names (which counts from 1)", most=len(names)) - 1
    if isinstance(row_names, str) and row_names not in names:
        raise StatclfError(f"row_names is '{row_names}', which is no column.{suggestion(row_names, names)}")
    return names.index(row_names) if isinstance(row_names, str) else None


def row_index(values: Any, lines: pd.Index, source: str) -> pd.Index:
    """Whole numbers stay numbers, as in `data()`, and all else is text."""
    array = pd.Series(one_dimensional(values, "row_names")).infer_objects()
    check_lengths({"row_names": len(array), "the file": len(lines)})
    index = pd.Index(array if array.dtype.kind == "i" else as_text(array).tolist())
    if index.hasnans or index.has_duplicates:
        at = np.argmax(index.isna() | index.duplicated())
        fault = "none" if pd.isna(index[at]) else f"'{index[at]}' again"
        raise StatclfError(
            f"Row names must all be present and differ, but line {lines[at]} has {fault}. They come from {source}. "
            "Pass row_names=None to number the rows."
        )
    return index
