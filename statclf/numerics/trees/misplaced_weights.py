"""The cuts that R's package tree makes in weighted rows, which a port needs in order to print R's tree.

Experiments showed two faults in its search of a number. The least size of a side is taken as a number of rows. And
after the first cut that is allowed, the k-th row in the order of the variable adds to the size of the left side not its
own weight, but that of the k-th row of the data. The sums of the response are right, and so are splits of factors.
"""

import numpy as np

from statclf.errors import UnsupportedError
from statclf.numerics.trees.deviance_criteria import ClassDeviance, DevianceCriterion, NumberDeviance, x_log_x
from statclf.numerics.trees.node_rows import SortedRows
from statclf.numerics.trees.nodes import Floats, Integers, Split

# This stands for the infinite gain of a cut whose right side is taken to have no weight.
_ENDLESS = 1e308


class _MisplacedWeights(DevianceCriterion):
    """What numbers and classes share."""

    def revised_gains(self, block: SortedRows, gains: Floats, min_leaf: float) -> Floats:
        count = block.rows.shape[1]
        rows_on_left = np.arange(1, count)
        allowed = block.can_cut & (rows_on_left >= min_leaf) & (count - rows_on_left >= min_leaf)
        own = self.weights.take(block.rows)
        is_after_first_cut = np.arange(count) > allowed.argmax(axis=1, keepdims=True)
        left_sizes = np.where(is_after_first_cut, self.weights[:count], own).cumsum(axis=1)[:, :-1]
        faulty = self._gains_with_sizes(block.rows, left_sizes, own.sum(axis=1, keepdims=True))
        faulty = np.where(allowed, np.nan_to_num(faulty, posinf=_ENDLESS), 0.0)
        is_factor = np.isin(block.variables, list(self.cut_factors))
        return np.where(is_factor[:, None], gains, faulty)

    def _gains_with_sizes(self, rows: Integers, left_sizes: Floats, size: Floats) -> Floats:
        """The gain of each cut of the sorted rows, if its left side is taken to have this much of the node's `size`."""
        raise NotImplementedError

    def ranked(self, splits: list[Split], rows: Integers) -> list[Split]:
        """A faulty gain can exceed the node's risk, so the risk is always checked. Of infinite gains the first wins."""
        if self.describe(rows)[1] <= self.least_risk:
            return []
        endless = [split for split in splits if split.merit == _ENDLESS]
        return endless[:1] or super().ranked(splits, rows)

    def describe(self, rows: Integers) -> tuple[Floats, float]:
        if not self.weights[rows].any():
            raise _undefined_in_r()
        return super().describe(rows)  # type: ignore[safe-super]


class MisplacedNumberDeviance(_MisplacedWeights, NumberDeviance):
    """The sum of squares."""

    def _gains_with_sizes(self, rows: Integers, left_sizes: Floats, size: Floats) -> Floats:
        running = (self.weights.take(rows) * self.response.take(rows)).cumsum(axis=1)
        left = running[:, :-1]
        total = running[:, -1:]
        return left**2 / left_sizes + (total - left) ** 2 / (size - left_sizes) - total**2 / size


class MisplacedClassDeviance(_MisplacedWeights, ClassDeviance):
    """The deviance of classes."""

    def _gains_with_sizes(self, rows: Integers, left_sizes: Floats, size: Floats) -> Floats:
        running = self.terms(rows, None)[1:].cumsum(axis=-1)
        left = running[..., :-1]
        total = running[..., -1:]
        of_classes = (x_log_x(left) + x_log_x(total - left) - x_log_x(total)).sum(axis=0)
        return 2 * (of_classes + x_log_x(size) - x_log_x(left_sizes) - x_log_x(size - left_sizes))

    def describe(self, rows: Integers) -> tuple[Floats, float]:
        counts, risk = super().describe(rows)
        if not counts[self.codes[rows]].all():
            raise _undefined_in_r()
        return counts, risk


def _undefined_in_r() -> UnsupportedError:
    return UnsupportedError(
        "Rows of zero weight would give R's tree a node whose deviance is NaN. Remove like_r to get the right tree."
    )
