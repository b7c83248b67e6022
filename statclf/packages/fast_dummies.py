"""fastDummies' `dummy_cols`, with which scripts prepare factors for `knn`."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.tibbles import UNGROUPED, marked_like
from statclf.base.values import Cells, check_size
from statclf.errors import StatclfError
from statclf.inputs.collation import collation_key
from statclf.inputs.factors import labels_of
from statclf.packages.dplyr.frames import Frame, checked_frame, column, new_frame
from statclf.packages.dplyr.selection import all_of, selected_names
from statclf.packages.vectors import integers
from statclf.rlang.kinds import TIBBLE
from statclf.rlang.records import Trait, tidyverse_function


def _values_in_order(cells: Cells) -> list[str]:
    """A factor's levels, or else the distinct values, in which a run of digits sorts as a number."""
    if isinstance(cells.values, pd.Categorical):
        return labels_of(cells.values.categories)
    texts = set(cells.texts()[~cells.missing()])
    width = max(map(len, texts), default=0)
    return sorted(texts, key=lambda text: collation_key(re.sub("[0-9]+", lambda run: run[0].zfill(width), text)))


@tidyverse_function(
    "fastDummies::dummy_cols",
    "fastDummies::dummy_columns",
    returns=lambda given: replace(TIBBLE, size=given.first.size, may_be_tibble=given.first.may_be_tibble),
    traits=Trait.TAKES_FRAME,
)
def dummy_cols(
    data: Frame,
    /,
    select_columns: object = None,
    remove_first_dummy: bool = False,
    *,
    ignore_na: bool = False,
    remove_selected_columns: bool = False,
) -> Frame:
    """The frame with a column of 0 and 1 for each value of the chosen columns, or of all its text and factors.

    A missing value makes the others missing, and has a column of its own unless `ignore_na`.
    """
    frame = checked_frame(data, "dummy_cols")
    columns = {name: column(frame, name) for name in frame.columns}
    chosen = [name for name, cells in columns.items() if cells.kind in ("character", "factor")]
    chosen = chosen if select_columns is None else selected_names(frame, all_of(select_columns))
    if not chosen:
        raise StatclfError("The frame has no text or factor. Name the columns in select_columns.")
    result = {name: cells.values for name, cells in columns.items()}
    for name in chosen:
        is_missing = columns[name].missing()
        texts = columns[name].texts()
        values = _values_in_order(columns[name])
        check_size(len(frame), len(result) + len(values))
        dummies = [(value, integers(np.where(is_missing, np.nan, texts == value))) for value in values]
        if is_missing.any() and not as_flag(ignore_na, "ignore_na"):
            dummies.append(("NA", is_missing.astype(np.int64)))
        for value, dummy in dummies[as_flag(remove_first_dummy, "remove_first_dummy") :]:
            if result.setdefault(f"{name}_{value}", dummy) is not dummy:
                raise StatclfError(f"There is a column '{name}_{value}' already. Rename it first.")
    dropped = chosen if as_flag(remove_selected_columns, "remove_selected_columns") else []
    made = new_frame(result, len(frame)).drop(columns=dropped)
    return marked_like(made.set_axis(frame.index) if any(frame.index.names) else made, frame, UNGROUPED)
