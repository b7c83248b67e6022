"""Whether a frame's rows 1, 2, 3… are only its own numbering, or names, which a matrix that is made of it keeps.

In R they are names once a subscript has chosen the rows, even if it chose all. Here a frame's own numbering is a
RangeIndex, and names are a plain Index. pandas gives any one row a RangeIndex, so a new frame of one has `Positions`.
"""

from typing import Any

import numpy as np
import pandas as pd

from statclf.base.integer_gaps import are_integers_with_gaps
from statclf.base.tibbles import has_no_row_names
from statclf.inputs.labels import Positions
from statclf.inputs.rows import take_rows
from statclf.printing.cells import counts_from_zero
from statclf.printing.data_tables import is_data_table

_TEXT_LABELS = "row labels are text"


def automatic_labels(count: int) -> pd.RangeIndex:
    """The labels of a new frame."""
    return (Positions if count == 1 else pd.RangeIndex)(1, count + 1)


def are_automatic(labels: pd.Index) -> bool:
    is_range = isinstance(labels, Positions if len(labels) == 1 else pd.RangeIndex)
    return counts_from_zero(labels) or is_range and labels.equals(pd.RangeIndex(1, len(labels) + 1))


def as_row_names(labels: pd.Index) -> pd.Index:
    """The same labels, in a form that is not automatic."""
    is_numbering = isinstance(labels, pd.RangeIndex) and labels.start == 1
    return pd.Index(labels.to_numpy(), name=labels.name) if is_numbering else labels


def rows_at(x: Any, positions: np.ndarray) -> Any:
    """`take_rows`, after which a frame's row numbers are names. A tibble's rows are numbered afresh."""
    chosen = take_rows(x, positions)
    if isinstance(chosen, pd.DataFrame):
        # An index with a name is a variable of the user's, which must not be lost.
        is_renumbered = has_no_row_names(chosen) and not any(chosen.index.names)
        chosen.index = automatic_labels(len(chosen)) if is_renumbered else as_row_names(chosen.index)
    return with_integers_of(x, chosen)


def with_integers_of(whole: Any, part: Any) -> Any:
    """Some rows of a data.table, which shows its types. Integers are floats only as long as some are missing."""
    for at in range(whole.shape[1]) if is_data_table(whole) else ():
        if are_integers_with_gaps(whole.iloc[:, at].to_numpy()) and not part.iloc[:, at].hasnans:
            part.isetitem(at, part.iloc[:, at].astype(np.int64))
    return part


def with_text_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """Mark a new frame whose row labels are whole numbers here, but text in R. dplyr keeps only those that are text."""
    frame.attrs[_TEXT_LABELS] = True
    return frame


def without_text_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """Take that mark from a new frame, whose rows have been given other labels."""
    frame.attrs.pop(_TEXT_LABELS, None)
    return frame


def are_names(frame: pd.DataFrame) -> bool:
    """Whether a frame's row labels are more than R's numbers for its rows."""
    return frame.index.dtype.kind not in "iu" or _TEXT_LABELS in frame.attrs and not are_automatic(frame.index)
