"""Putting new rows or columns into a frame."""

from dataclasses import replace

import numpy as np

from statclf.base.tibbles import grouping_of, marked_like
from statclf.errors import StatclfError
from statclf.inputs.vectors import as_number
from statclf.packages.dplyr.binding import bind_rows
from statclf.packages.dplyr.frames import Frame, checked_frame, position_of, rows_of
from statclf.packages.tibble.making import columns_of, new_tibble, tibble
from statclf.packages.tibble.names import NameRepair
from statclf.packages.tibble.row_names import remove_rownames
from statclf.rlang.kinds import NUMBERED_FRAME
from statclf.rlang.records import tidyverse_function


def _place(before: object, after: object, count: int) -> int:
    """How many of the old rows or columns come before the new ones."""
    if before is not None and after is not None:
        raise StatclfError("Give _before or _after, not both.")
    if before is None and after is None:
        return count
    place = as_number(after, "_after") if before is None else as_number(before, "_before") - 1
    return int(np.clip(place, 0, count))


@tidyverse_function(
    "tibble::add_row",
    "dplyr::add_row",
    "tibble::add_case",
    returns=replace(NUMBERED_FRAME, groups=()),
    among_columns="...",
)
def add_row(data: Frame, /, *several: object, _before: object = None, _after: object = None, **named: object) -> Frame:
    """The frame with new rows, given as to `tibble`, last or beside a position. A column that is not given gets NA."""
    frame = remove_rownames(checked_frame(data, "add_row"))
    if grouping_of(frame):
        raise StatclfError("Rows cannot be added to a frame with groups. Use ungroup first.")
    new = tibble(*several, named) if several or named else new_tibble([], count=1)
    for name in new.columns:
        position_of(frame, name)
    place = _place(_before, _after, len(frame))
    order = np.insert(np.arange(len(frame)), place, len(frame) + np.arange(len(new)))
    return rows_of(bind_rows(frame, new), order)


@tidyverse_function("tibble::add_column", returns=NUMBERED_FRAME, among_columns="...")
def add_column(
    data: Frame,
    /,
    *several: object,
    _before: object = None,
    _after: object = None,
    _name_repair: NameRepair = "check_unique",
    **named: object,
) -> Frame:
    """The frame with new columns, given as to `tibble`, last or beside one that is given by name or position."""
    frame = checked_frame(data, "add_column")
    before, after = (position_of(frame, each) + 1 if isinstance(each, str) else each for each in (_before, _after))
    place = _place(before, after, frame.shape[1])
    columns = columns_of(frame)
    columns[place:place] = columns_of(tibble(*several, named, _name_repair="minimal"))
    return marked_like(new_tibble(columns, _name_repair, len(frame)), frame)
