"""The rates that follow from counting predicted classes against the true ones.

Each rate sets one class against all the others, and is NaN where it would be 0 / 0. The functions such as `recall`, the
confusion matrix and the metrics of cross-validation all take their numbers from here.
"""

from typing import Any, NamedTuple, Self

import numpy as np


def ratio(above: Any, below: Any) -> Any:
    """Divide, with NaN and no warning for 0 / 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(above, below)


class ClassCounts(NamedTuple):
    """For each class: the rows that are rightly predicted as it, all that are predicted as it, and all that are it."""

    right: np.ndarray
    claimed: np.ndarray
    actual: np.ndarray

    @classmethod
    def of_codes(cls, predicted: np.ndarray, truth: np.ndarray, size: int, cases: np.ndarray | None = None) -> Self:
        """Count classes that are given as positions among `size` levels. A row may stand for several `cases`."""
        cases = np.ones(len(truth)) if cases is None else cases
        return cls(
            np.bincount(truth, cases * (predicted == truth), size),
            np.bincount(predicted, cases, size),
            np.bincount(truth, cases, size),
        )

    @classmethod
    def of_table(cls, cells: np.ndarray) -> Self:
        """Read a square table that has the predictions in its rows."""
        return cls(cells.diagonal(), cells.sum(axis=1), cells.sum(axis=0))

    @property
    def sensitivity(self) -> np.ndarray:
        """Of each class's rows, the share that are predicted as it. This is also called the recall."""
        return ratio(self.right, self.actual)

    @property
    def specificity(self) -> np.ndarray:
        """Of the rows outside each class, the share that are not predicted as it."""
        others = self.actual.sum() - self.actual
        false_alarms = self.claimed - self.right
        return ratio(others - false_alarms, others)

    @property
    def precision(self) -> np.ndarray:
        """Of the rows that are predicted as each class, the share that are it."""
        return ratio(self.right, self.claimed)

    @property
    def f1(self) -> np.ndarray:
        """The harmonic mean of each class's precision and recall."""
        return ratio(2 * self.right, self.claimed + self.actual)

    @property
    def kappa(self) -> float:
        """Cohen's kappa: how far the accuracy lies from that of chance, which is 0, towards perfection, which is 1."""
        n = self.actual.sum()
        accuracy = self.right.sum() / n
        chance = (self.actual / n) @ (self.claimed / n)
        return float(ratio(accuracy - chance, 1 - chance))
