"""The marks that make a frame a tibble or a data.table, and that name the columns by which it is grouped.

They live in `attrs`, since results are plain pandas. pandas keeps them through most of its methods, and drops them in
`merge` and in a `concat` of unlike frames. So each verb reads them from its input, and puts them on its result.
"""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from statclf.printing.data_tables import DATA_TABLE, is_data_table
from statclf.printing.matrices import is_matrix
from statclf.rlang.kinds import Kind

_TIBBLE = "tibble"
_GROUPS = "groups"
_KEEPS_EMPTY = "keeps empty groups"
_ROWWISE = "rowwise"
_MERGED = "merged"  # the mark of a data.table that may have a key, which `merge` gives it


class Grouping(NamedTuple):
    columns: tuple[str, ...] = ()
    keeps_empty: bool = False  # A level of a factor that has no rows is a group too.
    is_rowwise: bool = False  # Each row is a group. The columns only go along into a summary.

    def __bool__(self) -> bool:
        return bool(self.columns) or self.is_rowwise


UNGROUPED = Grouping()


def is_tibble(x: object) -> bool:
    return isinstance(x, pd.DataFrame) and _TIBBLE in x.attrs and not is_matrix(x)


def grouping_of(frame: pd.DataFrame) -> Grouping:
    """As in R, a column that has been taken out of the frame no longer groups it."""
    columns = tuple(name for name in frame.attrs.get(_GROUPS, ()) if name in frame.columns)
    return Grouping(columns, _KEEPS_EMPTY in frame.attrs, _ROWWISE in frame.attrs)


def classes_of(frame: pd.DataFrame) -> list[str]:
    """R's classes of a frame, the most special first."""
    if is_data_table(frame):
        return ["data.table", "data.frame"]
    grouping = grouping_of(frame)
    grouped = ["rowwise_df"] if grouping.is_rowwise else ["grouped_df"] if grouping else []
    return [*grouped, "tbl_df", "tbl", "data.frame"] if is_tibble(frame) else ["data.frame"]


def marked(frame: pd.DataFrame, *, is_tibble: bool = True, grouping: Grouping = UNGROUPED) -> pd.DataFrame:
    """Give a new frame these marks, in place of any that it has. A grouped frame is always a tibble."""
    marks = {
        _TIBBLE: is_tibble or bool(grouping),
        _GROUPS: list(grouping.columns),
        _KEEPS_EMPTY: bool(grouping) and grouping.keeps_empty,
        _ROWWISE: grouping.is_rowwise,
        DATA_TABLE: False,
    }
    others = {key: value for key, value in frame.attrs.items() if key not in marks}
    frame.attrs = others | {key: value for key, value in marks.items() if value}
    return frame


def marked_like(frame: pd.DataFrame, original: pd.DataFrame, grouping: Grouping | None = None) -> pd.DataFrame:
    """Give a new frame the marks of the one that it was made from, perhaps with other groups."""
    if is_data_table(original) and not grouping:
        return as_table(frame, may_have_key=may_have_key(original))
    return marked(
        frame, is_tibble=is_tibble(original), grouping=grouping_of(original) if grouping is None else grouping
    )


def as_table(frame: pd.DataFrame, *, may_have_key: bool = False) -> pd.DataFrame:
    """Mark a new frame as a data.table."""
    marked(frame, is_tibble=False).attrs[DATA_TABLE] = _MERGED if may_have_key else True
    return frame


def may_have_key(table: pd.DataFrame) -> bool:
    return table.attrs.get(DATA_TABLE) == _MERGED


def has_no_row_names(x: object) -> bool:
    """Whether it is a tibble or a data.table, whose rows are numbered afresh whenever some are chosen."""
    return is_tibble(x) or is_data_table(x)


def plain_frame(kind: Kind) -> Kind:
    """Of a frame that is surely neither a tibble nor a data.table, and so has no groups."""
    return replace(kind, may_be_tibble=False, groups=())
