"""R's printout of a matrix and of a data frame."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.printing.cells import (
    MAX_PRINT,
    counts_from_zero,
    format_cells,
    join_lines,
    justified,
    label_texts,
    mode_of,
    omission,
    widest,
)
from statclf.printing.lists import ListMatrix, is_r_list
from statclf.printing.numbers import as_character
from statclf.printing.vectors import numbered_cells_text
from statclf.settings import settings

_MATRIX_MARK = "matrix"
_SPARSE = "sparse"
_MOST_NAMED_SPARSE_COLUMNS = 10
PRINTER = "printer"
PRINTED_TEXT = "printed text"  # the names of any columns of text that the printer expects
MATRIX_COLUMNS = "matrix columns"


def marked_as_matrix(frame: pd.DataFrame, headings: tuple[str, ...] | None = None) -> pd.DataFrame:
    """Note on a new frame that R would hold it as a matrix with names, which prints and is indexed in its own way."""
    frame.attrs[_MATRIX_MARK] = True
    if headings:
        frame.attrs["headings"] = tuple(headings)
    return frame


def headings_of(matrix: object) -> tuple[str, ...] | None:
    """The names of a matrix's dimnames, which R prints over its rows and columns."""
    return matrix.attrs.get("headings") if isinstance(matrix, pd.DataFrame) and is_matrix(matrix) else None


def with_heading(column: pd.Series, heading: str) -> pd.Series:
    """Note on a new Series that R would hold it as a matrix of one column, with this name."""
    column.attrs["heading"] = heading
    return column


def heading_of(column: pd.Series) -> str:
    return column.attrs.get("heading", "")


def marked_as_sparse(frame: pd.DataFrame) -> pd.DataFrame:
    frame.attrs[_MATRIX_MARK] = _SPARSE
    return frame


def printer_of(frame: pd.DataFrame) -> Callable[[pd.DataFrame, int | None], str] | None:
    """A table of tests has a printout of its own, which R keeps for its parts as long as they hold only numbers."""
    expected = frame.attrs.get(PRINTED_TEXT, ())
    is_usual = all(dtype.kind in "fi" or name in expected for name, dtype in frame.dtypes.items())
    return frame.attrs.get(PRINTER) if is_usual else None


def _sparse_text(frame: pd.DataFrame, digits: int | None) -> str:
    """A zero is a dot, in the place of its units."""
    columns = []
    for _, column in frame.items():
        cells = format_cells(column, digits)
        columns.append(
            [
                re.sub("0.*", lambda zero: ".".ljust(len(zero[0])), cell) if value == 0 else cell
                for cell, value in zip(cells, column, strict=True)
            ]
        )
    heading = f'{frame.shape[0]} x {frame.shape[1]} sparse Matrix of class "dgCMatrix"'
    if frame.shape[1] > _MOST_NAMED_SPARSE_COLUMNS:
        # R then says on standard error that it leaves their names out.
        return f"{heading}\n{cells_text(columns, frame.index, [''] * frame.shape[1])}"
    return f"{heading}\n{cells_text(columns, frame.index, frame.columns)}"


def is_matrix(frame: pd.DataFrame) -> bool:
    """Whether a frame stands for R's matrix: its columns have no names, or it is marked and still of one kind."""
    if frame.shape[1] > 0 and counts_from_zero(frame.columns):
        return True
    if not frame.attrs.get(_MATRIX_MARK):
        return False
    has_factor = any(isinstance(dtype, pd.CategoricalDtype) for dtype in frame.dtypes)
    return not has_factor and len({dtype.kind in "fiub" for dtype in frame.dtypes}) <= 1


def cells_text(
    columns: list[list[str]],
    row_labels: Iterable[Any],
    column_labels: Iterable[Any],
    *,
    right: bool = True,
    gap: int = 1,
    row_title: str = "",
    column_title: str = "",
) -> str:
    """Formatted cells under their column labels, in as many blocks as the line width needs.

    The titles are the names of R's dimnames. Either one, even a single blank, adds a line above each block.
    """
    labels = label_texts(row_labels)
    titled = bool(row_title or column_title)
    if titled:
        indent = max(2, widest([row_title]) - widest(labels))
        labels = [" " * indent + label for label in labels]
    # With no rows, the margin is as wide as [1,] would be.
    margin = justified([row_title if labels else row_title.ljust(4), *labels], right=False)
    body = [
        justified([label, *cells], right=right)
        for label, cells in zip(label_texts(column_labels), columns, strict=True)
    ]
    lines = []
    for block in _blocks(body, widest(margin[:1]), gap):
        if titled:
            lines.append(" " * widest(margin[:1]) + column_title)
        lines += [(" " * gap).join(row) for row in zip(margin, *block, strict=True)]
    return join_lines(lines)


def _blocks(columns: list[list[str]], margin: int, gap: int) -> Iterator[list[list[str]]]:
    """Runs of columns that fit on a line. R leaves the line's last place empty."""
    block: list[list[str]] = []
    used = margin
    for column in columns:
        width = gap + widest(column[:1])
        if block and used + width >= settings.width:
            yield block
            block = []
            used = margin
        block.append(column)
        used += width
    yield block


def matrix_text(
    matrix: pd.DataFrame | np.ndarray,
    digits: int | None = None,
    *,
    row_title: str = "",
    column_title: str = "",
    gap: int = 1,
    quote: bool = True,
) -> str:
    """Each column with its own decimals. An axis labelled 0, 1, 2… has no names, so shows as [1,] or [,1]."""
    frame = pd.DataFrame(matrix)
    if frame.shape == (0, 0):
        return "<0 x 0 matrix>"
    if getattr(matrix, "attrs", {}).get(_MATRIX_MARK) == _SPARSE:
        return _sparse_text(frame, digits)
    if (headings := headings_of(matrix)) and not (row_title or column_title):
        row_title = headings[0]
        column_title = headings[1] or " "
    shown = _shown(frame)
    rows = shown.index
    labels = shown.columns
    text = any(mode_of(column) == "character" for _, column in shown.items())
    return cells_text(
        [format_cells(column, digits, quote=quote) for _, column in shown.items()],
        _numbered_rows(len(rows), len(frame)) if counts_from_zero(rows) else rows,
        [f"[,{j + 1}]" for j in labels] if counts_from_zero(labels) else labels,
        right=not text,
        row_title=row_title,
        column_title=column_title,
        gap=gap,
    ) + omission(len(frame) - len(shown), "rows")


def list_matrix_text(matrix: ListMatrix, digits: int | None = None) -> str:
    """Each entry as its one value, or else as its type and length."""
    height, width = matrix.shape
    rows, labels = matrix.dimnames
    cells = [_entry_summary(entry, digits) for entry in matrix]
    return cells_text(
        [cells[j * height : (j + 1) * height] for j in range(width)],
        _numbered_rows(height, height) if rows is None else rows,
        [f"[,{j + 1}]" for j in range(width)] if labels is None else labels,
        right=False,
    )


def _entry_summary(entry: Any, digits: int | None) -> str:
    if entry is None or callable(entry) and not hasattr(entry, "to_numpy"):
        return "NULL" if entry is None else "?"
    if isinstance(entry, pd.DataFrame) and not is_matrix(entry):
        return f"data.frame,{entry.shape[1]}"
    if is_r_list(entry):
        return f"list,{len(entry)}"
    if isinstance(getattr(entry, "dtype", None), pd.CategoricalDtype):
        return format_cells(entry)[0] if len(entry) == 1 else f"factor,{len(entry)}"
    values = np.ravel(entry.to_numpy() if hasattr(entry, "to_numpy") else entry)
    if not all(map(pd.api.types.is_scalar, values[:1])):
        raise StatclfError(f"A matrix that holds a {type(entry).__name__} cannot be printed. Print its entries.")
    return format_cells(values, digits, quote=True)[0] if len(values) == 1 else f"{mode_of(values)},{len(values)}"


def _numbered_rows(shown: int, total: int) -> list[str]:
    # R makes room for one row more than there is.
    return [f"[{i + 1},]".rjust(len(f"[{total + 1},]")) for i in range(shown)]


def frame_text(
    frame: pd.DataFrame, digits: int | None = None, *, has_row_names: bool = True, right: bool = True
) -> str:
    """Each column by its type, and text without quotes. Rows labelled 0, 1, 2… are numbered from 1."""
    if frame.shape[1] == 0:
        return f"data frame with 0 columns and {len(frame)} row{'' if len(frame) == 1 else 's'}"
    if len(frame) == 0:
        return f"{numbered_cells_text(label_texts(frame.columns), right=False)}\n<0 rows> (or 0-length row.names)"
    shown = _shown(frame)
    rows = shown.index + 1 if counts_from_zero(frame.index) else _made_unique(shown.index)
    columns = [format_cells(_as_typed(column), digits) for _, column in shown.items()]
    for parts in frame.attrs.get(MATRIX_COLUMNS, {}).values():
        # R gives all the columns of a matrix within a frame the same decimals.
        places = [at for at, name in enumerate(shown.columns) if name in parts]
        cells = format_cells(shown.iloc[:, places].to_numpy().ravel(order="F"), digits)
        for part, at in enumerate(places):
            columns[at] = cells[part * len(shown) : (part + 1) * len(shown)]
    text = cells_text(columns, rows if has_row_names else [""] * len(shown), shown.columns, right=right)
    return text + omission(len(frame) - len(shown), "rows")


def _as_typed(column: pd.Series) -> pd.Series:
    """Before version 3, pandas holds text as objects, which show no type once all of them are missing."""
    return column.astype("string") if column.dtype == object and column.isna().all() else column


def _made_unique(labels: pd.Index) -> Iterable[Any]:
    """A data frame in R has no two rows of one name: a row that is drawn again, such as 7, becomes 7.1, 7.2…"""
    if labels.is_unique or isinstance(labels, pd.MultiIndex):
        return labels
    texts = [as_character(label) for label in labels]
    taken = set(texts)
    repeats = Counter[str]()
    for place in np.flatnonzero(labels.duplicated()):
        stem = texts[place]
        while texts[place] in taken:
            repeats[stem] += 1
            texts[place] = f"{stem}.{repeats[stem]}"
        taken.add(texts[place])
    return texts


def _shown(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.iloc[: max(1, MAX_PRINT // max(1, frame.shape[1]))]
