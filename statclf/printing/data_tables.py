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
        cells = format_cells(column.iloc[places], digits)
        if is_cut:
            cells.insert(_END_ROWS, "")
        footer = [name, _tag(column)] if _ROWS_WITH_FOOTER <= count <= _MOST_ROWS else []
        columns.append([_tag(column), *cells, *footer])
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
    is_integer = values.dtype == float and has_mark(values, INTEGER_MARK).any()
    return _TAGS["integer" if is_integer else mode_of(column)]
