"""Small statistics of some rows, which `+` combines into those of all the rows. The left operand has earlier rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

_MOST_MIDDLES = 200


def add(left: Any, right: Any) -> Any:
    """Tuples and dicts add entry by entry. None stands for no rows."""
    if left is None or right is None:
        return right if left is None else left
    if isinstance(left, tuple):
        return getattr(left, "_make", tuple)(map(add, left, right))
    if isinstance(left, dict):
        return {key: add(left.get(key), right.get(key)) for key in left | right}
    return left + right


@dataclass(frozen=True)
class Greatest:
    value: Any

    def __add__(self, other: "Greatest") -> "Greatest":
        return Greatest(np.maximum(self.value, other.value))


@dataclass(frozen=True)
class Middles:
    """The middle values of some columns in each of many sets of rows. NaN where a set has none."""

    values: np.ndarray  # sets × columns

    @classmethod
    def of(cls, rows: np.ndarray) -> "Middles":
        return cls(cls(rows).value[None] if len(rows) else rows)

    @property
    def value(self) -> np.ndarray:
        """For each column one of its own values, which is near the median and is not dragged off by an outlier."""
        present = np.count_nonzero(self.values == self.values, axis=0)
        return np.sort(self.values, axis=0)[present // 2, np.arange(len(present))]

    def __add__(self, other: "Middles") -> "Middles":
        both = np.vstack([self.values, other.values])
        return Middles(np.sort(both, axis=0)[:: len(both) // _MOST_MIDDLES + 1])
