"""What every verb does with its frame: it checks it, takes rows as dplyr does, and stores new columns."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from statclf.base.indexing.extracting import with_distinct_labels
from statclf.base.row_labels import are_names, automatic_labels, with_integers_of
from statclf.base.tibbles import is_tibble, marked_like
from statclf.base.values import Cells, RValue, as_doubles, column_cells, is_frame, name_texts
from statclf.errors import StatclfError, suggestion
from statclf.inputs.accepted import Array
from statclf.inputs.foreign import as_pandas

Frame: TypeAlias = pd.DataFrame
# An expression among the columns, such as `lambda d: d["debt"] / d["income"]`. It is given the rows of one group.
Expression: TypeAlias = Callable[[Frame], RValue]


def checked_frame(data: object, verb: str) -> Frame:
    """The frame that a verb is given, whose columns have distinct names that are text."""
    frame = as_pandas(data)
    if not is_frame(frame):
        given = "a matrix" if getattr(frame, "ndim", 0) == 2 else f"this {type(frame).__name__}"
        raise StatclfError(f"{verb} needs a data frame, not {given}. Convert it with as_tibble first.")
    names = pd.Index([name or "" for name in name_texts(frame.columns)])
    if names.has_duplicates:
        repeated = names[names.duplicated()][0]
        raise StatclfError(f"{verb} needs distinct names, but several columns are named '{repeated}'. Rename them.")
    return frame if names.equals(frame.columns) else frame.set_axis(names, axis=1)


def position_of(frame: Frame, name: str) -> int:
    if name not in frame.columns:
        raise StatclfError(f"There is no column '{name}'.{suggestion(name, frame.columns)}")
    return int(frame.columns.get_loc(name))


def column(frame: Frame, name: str) -> Cells:
    return column_cells(frame, position_of(frame, name))


def new_frame(columns: Mapping[str, Array], count: int) -> Frame:
    """A frame of so many rows, numbered from 1. It has no marks."""
    return pd.DataFrame(dict(columns), automatic_labels(count), columns=pd.Index(list(columns), dtype=str))


def rows_of(frame: Frame, positions: np.ndarray) -> Frame:
    """A copy of the rows at positions from 0. They are numbered afresh, unless their labels are names."""
    if any(frame.index.names):
        # An index with a name is a variable of the user's, which must not be lost.
        return marked_like(frame.take(positions).copy(deep=False), frame)
    frame = frame if is_tibble(frame) else with_distinct_labels(frame)
    chosen = frame.take(positions).copy(deep=False)
    if is_tibble(frame) or not are_names(frame):
        chosen.index = automatic_labels(len(chosen))
    elif chosen.index.has_duplicates:
        places = zip(name_texts(chosen.index), chosen.index.duplicated(keep=False), strict=True)
        chosen.index = [f"{name}...{at}" if repeats else name for at, (name, repeats) in enumerate(places, 1)]
    return marked_like(with_integers_of(frame, chosen), frame)


def as_column(value: object, count: int, name: str) -> Cells:
    """One value for each of so many rows. The tidyverse repeats a single value, and no longer vector."""
    cells = as_doubles(value)
    if cells.is_list:
        raise StatclfError(
            f"{name} is a list or a frame, but a column must be a vector. Use unlist, or take one entry."
        )
    if cells.ndim > 1 and len(cells) != cells.shape[0]:
        raise StatclfError(f"{name} is a matrix of several columns, but a column must be a vector. Take one of them.")
    if len(cells) not in (1, count):
        needed = "1" if count == 1 else f"{count} or 1"
        raise StatclfError(f"{name} has {len(cells)} values, but must have {needed}.")
    plain = Cells(cells.values)
    return plain if len(cells) == count else plain.take(np.zeros(count, dtype=np.int64))


def in_order(unnamed: tuple[object, ...], named: Mapping[str, object]) -> list[tuple[str, object]]:
    """R's dots, with "" for an argument that has no name.

    Python's keywords come last and cannot repeat, so a dict among the other arguments stands for keywords in its place.
    """
    pairs: list[tuple[str, object]] = []
    for each in unnamed:
        pairs += each.items() if isinstance(each, dict) else [("", each)]
    return [*pairs, *named.items()]
