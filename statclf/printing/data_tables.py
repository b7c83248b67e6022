"""R's printout of a data.table, and the mark in `attrs` that makes a frame one."""

import numpy as np
import pandas as pd

from statclf.printing.cells import format_cells, justified, label_texts, mode_of
from statclf.printing.matrices import cells_text, is_matrix
from statclf.printing.numbers import INTEGER_MARK, has_mark

DATA_TABLE = "data.table"
_MOST_ROWS = 100  # Of a longer table only the two ends are shown.
_END_ROWS = 5
_ROWS_WITH_FOOTER = 20  # From so many on, the header is repeated below the rows.
_TAGS = {"numeric": "<num>", "integer": "<int>", "logical": "<lgcl>", "character": "<char>"}


def is_data_table(x: object) -> bool:
    return isinstance(x, pd.DataFrame) and DATA_TABLE in x.attrs and not is_matrix(x)


def data_table_text(table: pd.DataFrame, digits: int | None = None, *, has_row_names: bool = True) -> str:
    """Each column under its name and its type. The rows are numbered, whatever their labels."""
    names = label_texts(table.columns)
    count = len(table)
    if not names:
        return "Null data.table (0 rows and 0 cols)"
    if not count:
        return f"Empty data.table (0 rows and {len(names)} cols): {','.join(names[:6])}{'...' * (len(names) > 6)}"
    is_cut = count > _MOST_ROWS
    places = np.r_[:_END_ROWS, count - _END_ROWS : count] if is_cut else np.arange(count)
    labels = [f"{at + 1}:" if has_row_names else "" for at in places]
    columns = []
    for name, (_, column) in zip(names, table.items(), strict=True):
        tag = _tag(column)
        shown = column.iloc[places]
        # Integers that have gaps are held as floats, which would be written as 1e+05.
        cells = format_cells(shown.astype("Int64") if tag == _TAGS["integer"] else shown, digits)
        if is_cut:
            cells.insert(_END_ROWS, "")
        footer = [name, tag] if _ROWS_WITH_FOOTER <= count <= _MOST_ROWS else []
        columns.append([tag, *cells, *footer])
    if is_cut:
        labels.insert(_END_ROWS, "---")
    labels = ["", *labels, "", ""][: len(columns[0])]
    return cells_text(columns, justified(labels, right=True), names)


def _tag(column: pd.Series) -> str:
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return "<ord>" if dtype.ordered else "<fctr>"
    if dtype.kind == "M":
        return "<POSc>" if isinstance(dtype, pd.DatetimeTZDtype) else "<Date>"
    values = column.to_numpy()
    has_integer_gaps = values.dtype == float and has_mark(values, INTEGER_MARK).any()
    # Arithmetic passes the mark on, even where the other values are whole numbers no more.
    is_integer = has_integer_gaps and all(_is_integer(value) for value in pd.unique(column.dropna()))
    return _TAGS["integer" if is_integer else mode_of(column)]


def _is_integer(value: float) -> bool:
    return value.is_integer() and abs(value) < 2**31
