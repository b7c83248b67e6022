"""A frame on its side, with a line for each column."""

import numpy as np
import pandas as pd

from statclf.base.formatting import format_
from statclf.base.integer_gaps import are_integers_with_gaps
from statclf.base.tibbles import grouping_of
from statclf.base.values import Cells, frame_columns
from statclf.inputs.factors import labels_of
from statclf.inputs.names import valid_names
from statclf.packages.dplyr.frames import Frame, checked_frame
from statclf.packages.dplyr.groups import groups_of
from statclf.printing.cells import format_cells
from statclf.rlang.records import Trait, tidyverse_function
from statclf.settings import settings

_TYPES = {"logical": "lgl", "integer": "int", "numeric": "dbl", "character": "chr", "factor": "fct"}


@tidyverse_function(
    "dplyr::glimpse",
    "tibble::glimpse",
    returns=lambda given: given.first,
    traits=Trait.TAKES_FRAME | Trait.INVISIBLE | Trait.SHARES_MEMORY,
)
def glimpse(data: Frame, /, width: int | None = None) -> Frame:
    """Print each column's name, type and first values. It returns the frame, so it can stand within a chain."""
    frame = checked_frame(data, "glimpse")
    width = int(width or settings.width)
    print(f"Rows: {len(frame):,}\nColumns: {frame.shape[1]:,}")
    grouping = grouping_of(frame)
    if grouping.is_rowwise:
        print(f"Rowwise: {', '.join(grouping.columns)}")
    elif grouping:
        print(f"Groups: {', '.join(grouping.columns)} [{len(groups_of(frame).rows):,}]")
    names = [name if valid_names([name]) == [name] else f"`{name}`" for name in frame.columns]
    for name, cells in zip(names, frame_columns(frame), strict=True):
        # No more values than this can fit, and only those decide how many digits are shown.
        shown = ", ".join(_texts(cells.take(np.arange(min(len(cells), width // 3)))))
        line = f"$ {name:<{max(map(len, names))}} <{_type(cells)}> {shown}"
        print(line if len(line) < width else f"{line[: width - 2]}…")
    return frame


def _type(cells: Cells) -> str:
    if cells.kind == "time":
        return "dttm" if any(" " in text for text in cells.texts() if text) else "date"
    return "ord" if cells.is_ordered else "int" if are_integers_with_gaps(cells.values) else _TYPES[cells.kind]


def _texts(cells: Cells) -> list[str]:
    if cells.kind in ("numeric", "integer") and len(cells):
        return [text.strip() for text in format_(cells.values)]
    texts = cells.texts()
    levels = labels_of(cells.values.categories) if isinstance(cells.values, pd.Categorical) else ()
    is_quoted = cells.kind == "character" or any("," in level for level in levels)
    return ["NA" if text is None else format_cells([text], quote=is_quoted)[0] for text in texts]
