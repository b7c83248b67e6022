"""Statistics of blocks of rows that `+` combines into the statistic of all the rows.

A pass over the data computes a statistic for each block and adds them with `add`. Sums add by themselves. The classes
here make a maximum and an approximate median add too. The left operand always stands for the earlier rows.
"""

from typing import Any

import numpy as np

from statclf.internal import internal_dataclass

# `ApproximateMedians` keeps about this many values of each column, so that its size doesn't grow with the data.
_MOST_MEDIANS = 200


def add(left: Any, right: Any) -> Any:
    """Add two statistics. Tuples and dicts add entry by entry, and None stands for no rows."""
    if left is None:
        return right
    if right is None:
        return left
    if isinstance(left, tuple):
        sums = map(add, left, right)
        # A named tuple keeps its class.
        return left._make(sums) if hasattr(left, "_make") else tuple(sums)
    if isinstance(left, dict):
        return {key: add(left.get(key), right.get(key)) for key in left | right}
    return left + right


@internal_dataclass()
class Greatest:
    """A maximum, or an array of them. Adding two keeps the greater of each pair."""

    value: Any

    def __add__(self, other: "Greatest") -> "Greatest":
        return Greatest(np.maximum(self.value, other.value))


@internal_dataclass()
class ApproximateMedians:
    """An approximate median of each column, found as the median of the blocks' medians. NaN counts as missing."""

    values: np.ndarray  # a row of medians for each block, or an even selection of them once there are too many

    @classmethod
    def of(cls, rows: np.ndarray) -> "ApproximateMedians":
        """Summarise one block of rows."""
        if not len(rows):
            return cls(rows)
        return cls(column_medians(rows)[None])

    @property
    def value(self) -> np.ndarray:
        return column_medians(self.values)

    def __add__(self, other: "ApproximateMedians") -> "ApproximateMedians":
        # Evenly spaced values of a sorted column have nearly the same median as all of it.
        both = np.sort(np.vstack([self.values, other.values]), axis=0)
        stride = len(both) // _MOST_MEDIANS + 1
        return ApproximateMedians(both[::stride])


def column_medians(rows: np.ndarray) -> np.ndarray:
    """Return the middle value of each column, or the upper of the two middle ones, leaving out any NaN."""
    present = len(rows) - np.isnan(rows).sum(axis=0)
    # Sorting puts NaN last.
    return np.sort(rows, axis=0)[present // 2, np.arange(len(present))]
