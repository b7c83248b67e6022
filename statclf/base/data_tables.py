"""Where base R's functions treat a data.table otherwise than a data frame.

A data.table is a frame with a mark in `attrs`, as a tibble is. It has no row names, so its rows are always numbered.
"""

from collections.abc import Sequence

import pandas as pd

from statclf.base.frames import side_by_side
from statclf.base.row_labels import automatic_labels
from statclf.base.tibbles import as_table
from statclf.base.values import Cells, cells_of, is_frame
from statclf.base.vectors import Named
from statclf.errors import StatclfError
from statclf.inputs.factors import labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.names import valid_names


def table_of(given: Named, written: Sequence[str]) -> pd.DataFrame:
    """The values side by side. `written` has R's text for each, which names a vector only if it is a variable."""
    parts: Named = []
    width = 0
    for (name, value), text in zip(given, written, strict=True):
        value = as_pandas(value)
        cells = cells_of(value)
        if cells.is_table or cells.ndim > 2 or cells.is_list and not is_frame(value):
            raise StatclfError("A data.table is made of vectors, matrices and frames. Use as_data_frame first.")
        if cells.ndim == 1 and not is_frame(value):
            is_variable = valid_names([text]) == [text]
            parts.append((name or (text if is_variable else f"V{width + 1}"), value))
            width += 1
            continue
        frame = side_by_side([("", value)], [""])
        own = frame.columns if is_frame(value) else cells.texts_along(1)
        names = [each or f"V{at}" for at, each in enumerate(own, 1)]
        parts.append(("", frame.set_axis([f"{name}.{each}" for each in names] if name else names, axis=1)))
        width += len(names)
    table = side_by_side(parts, [""] * len(parts))
    return as_table(table.set_axis(automatic_labels(len(table))))


def in_byte_order(cells: Cells) -> Cells:
    """Text as a factor whose levels are in data.table's order, with capitals first. Other values stay as they are."""
    if cells.kind != "character":
        return cells
    texts = cells.texts()
    levels = sorted(labels_of(pd.unique(texts[~cells.missing()])))
    return Cells(pd.Categorical(pd.Series(texts, dtype=object).mask(cells.missing()), levels))
