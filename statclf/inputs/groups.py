"""Groups of rows that are not independent, such as the visits of one patient, and so are resampled whole."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, suggestion
from statclf.inputs.foreign import is_foreign_frame
from statclf.inputs.frames import as_data, column_names
from statclf.internal import internal_dataclass


def vector_or_column(values: Any, data: Any, name: str) -> Any:
    """The argument `name` as it is, or if it is a string the column of that name. `data` is None if there is none.

    If no column has the name, the frame's index may have it, as after `set_index("patient")`.
    """
    if not isinstance(values, str):
        return values
    if not (isinstance(data, pd.DataFrame | Mapping) or is_foreign_frame(data)):
        raise StatclfError(f"{name} is {values!r}, but there is no frame to take that column from. Give a vector.")
    names = column_names(data, "data")
    if values not in names:
        if isinstance(data, pd.DataFrame) and data.index.names.count(values) == 1:
            return pd.Series(data.index.get_level_values(values), data.index)
        raise StatclfError(f"{name} is {values!r}, which is not a column of the data.{suggestion(values, names)}")
    if names.count(values) > 1:
        raise StatclfError(f"{name} is {values!r}, but several columns of the data have that name. Give a vector.")
    frame = as_data(data, "data", [values])
    return frame.iloc[:, column_names(frame, "data").index(values)]


def group_numbers(groups: pd.Categorical, row_labels: pd.Index) -> np.ndarray:
    """Number each row's group from 0, in the order of the levels that occur. There must be two groups or more."""
    is_missing = groups.isna()
    if is_missing.any():
        raise StatclfError(f"groups has a missing value in row {row_labels[is_missing.argmax()]}.")
    numbers = renumbered(groups.codes)
    if not numbers.any():
        raise StatclfError("groups must name at least 2 groups.")
    return numbers


def renumbered(numbers: np.ndarray) -> np.ndarray:
    """The same groups in the same order, numbered from 0 with no number skipped."""
    return np.unique(numbers, return_inverse=True)[1]


def positions_by_code(codes: np.ndarray, count: int = 0) -> list[np.ndarray]:
    """The positions of each code from 0, for at least `count` codes."""
    sizes = np.bincount(codes, minlength=count)
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes))[:-1]


def extended_to_the_data(groups: pd.Categorical, positions: np.ndarray, size: int) -> pd.Categorical:
    """A group for each of the data's `size` rows, from those of the rows at `positions`.

    Any other row is passed over later, so it may as well be in the first row's group.
    """
    row_of_position = np.zeros(size, dtype=int)
    row_of_position[positions] = np.arange(len(positions))
    return groups[row_of_position]


def first_parted_row(groups: np.ndarray, parts: np.ndarray) -> int | None:
    """A row that is in another part, such as a fold, than the first row of its group; None if all groups are whole."""
    _, first_rows, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    is_apart = parts != parts[first_rows][group_of_row]
    return int(is_apart.argmax()) if is_apart.any() else None


@internal_dataclass(eq=False)
class Members:
    """The rows of each group. Its length is the number of groups."""

    lined_up: np.ndarray  # the positions of the first group's rows, then those of the second's, and so on
    sizes: np.ndarray

    @classmethod
    def of(cls, groups: np.ndarray, count: int = 0) -> Self:
        """`groups` numbers each row's group from 0. There are at least `count` groups, of which some may be empty."""
        return cls(np.argsort(groups, kind="stable"), np.bincount(groups, minlength=count))

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def first_rows(self) -> np.ndarray:
        """The position of each group's first row. No group may be empty."""
        return self.lined_up[_starts(self.sizes)]

    def rows_of(self, drawn: np.ndarray) -> np.ndarray:
        """The positions of all the rows of these groups, one group after another. A group may be drawn again."""
        sizes = self.sizes[drawn]
        shifts = _starts(self.sizes)[drawn] - _starts(sizes)
        return self.lined_up[np.arange(sizes.sum()) + np.repeat(shifts, sizes)]


def _starts(sizes: np.ndarray) -> np.ndarray:
    """Where each run begins, if runs of these sizes are put end to end."""
    return np.cumsum(sizes) - sizes
