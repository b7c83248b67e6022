"""The criteria of R's package tree, which differ from those of rpart in how they settle ties.

Two variables often part a small node equally well. The first is then chosen, unless rounding makes another seem better
in the last bit. Either is a right answer, but they send new rows different ways. So for tied splits the
deviance that each would leave is computed again, in the order that experiments showed to round as R does.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import scipy

from statclf.numerics.sorting import shell_order
from statclf.numerics.trees.criteria import ClassImpurity, Criterion, SquaredError, deviance
from statclf.numerics.trees.nodes import LEFT, UNDECIDED, Flags, Floats, Integers, Split
from statclf.numerics.trees.rules import Predictors

# Gains or means that differ by less than this share are equal but for rounding.
_TIED = 1e-11


class DevianceCriterion(Criterion):
    """The rules for ties that numbers and classes share."""

    predictors: Predictors
    cut_factors: dict[int, int]
    """The number of levels of each factor that the predictors give as a number."""
    least_risk = 0.0
    """A node is split only if its risk is more than this."""

    def gains(self, left: Floats, right: Floats, total: Floats) -> Floats:
        """Gains that tie are made equal, by keeping only their leading bits, so that the first of them is chosen."""
        gains = super().gains(left, right, total)  # type: ignore[safe-super]
        return (gains.view(np.int64) + 2**15 & -(2**16)).view(float)

    def level_order(self, sums: Floats) -> Integers:
        return self.means(sums).argsort(kind="stable")

    def can_cut_levels(self, sums: Floats) -> Flags:
        """Levels with equal means stay together."""
        means = self.means(sums)
        return np.diff(means) > _TIED * (means[-1] - means[0])

    def ranked(self, splits: list[Split], rows: Integers) -> list[Split]:
        best = max((split.merit for split in splits), default=0.0)
        # No gain is more than the risk, so that need be found only for a small gain.
        if best <= self.least_risk and self.describe(rows)[1] <= self.least_risk:
            return []
        tied = [split for split in splits if split.merit >= best * (1 - 2 * _TIED)]
        if len(tied) > 1:
            tied.sort(key=lambda split: (self._deviance_after(split, rows), split.variable))
        return [self._with_levels_in_node(split, rows) for split in tied[:1]]

    def _deviance_after(self, split: Split, rows: Integers) -> float:
        """The deviance that the split leaves in these rows, or any number that is in the same order for all splits."""
        raise NotImplementedError

    def _with_levels_in_node(self, split: Split, rows: Integers) -> Split:
        """A factor that was cut like a number becomes a split by levels, which decides only those that the node has."""
        count = self.cut_factors.get(split.variable)
        if count is None:
            return split
        present = np.unique(self.predictors.values[split.variable].take(rows))
        sides = np.full(count, UNDECIDED, np.int8)
        sides[present.astype(np.intp)] = split.sides_of(present)
        return replace(split, cut=np.nan, sides=sides)


class NumberDeviance(DevianceCriterion, SquaredError):
    """The sum of squares."""

    def __init__(self, response: Floats, weights: Floats, predictors: Predictors, cut_factors: dict[int, int]) -> None:
        super().__init__(response, weights)
        self.predictors = predictors
        self.cut_factors = cut_factors

    def _deviance_after(self, split: Split, rows: Integers) -> float:
        values = self.predictors.values[split.variable].take(rows)
        if split.sides is None:
            return self._after_cut(split, rows[shell_order(values)], np.sort(values))
        weights = self.weights[rows]
        weighted = weights * self.response[rows]
        squares = _in_turn(weighted * self.response[rows])
        present = np.flatnonzero(split.sides)
        sizes = np.bincount(values.astype(np.intp), weights)[present]
        sums = np.bincount(values.astype(np.intp), weighted)[present]
        if len(present) == 2:
            return float(squares - (sums[0] * sums[0] / sizes[0] + sums[1] * sums[1] / sizes[1]))
        order = (sums / sizes).argsort(kind="stable")
        left = order[split.sides[present][order] == LEFT]
        return _squares_left(squares, _in_turn(sums[left]), _in_turn(weighted), sizes[left].sum(), sizes.sum())

    def _after_cut(self, split: Split, rows: Integers, values: Floats) -> float:
        """The rows are in the order of their values."""
        weights = self.weights[rows]
        weighted = weights * self.response[rows]
        left = values < split.cut
        squares = _in_turn(weighted * self.response[rows])
        return _squares_left(squares, _in_turn(weighted[left]), _in_turn(weighted), weights[left].sum(), weights.sum())


def _squares_left(squares: float, left: float, total: float, left_size: float, size: float) -> float:
    """The sum of squares about the two means, from that about zero and the sums of the left side and of both."""
    right = total - left
    return squares - left * left / left_size - right * right / (size - left_size)


class ClassDeviance(DevianceCriterion, ClassImpurity):
    """An impurity of classes. The risk of a node is the same impurity, times its weight."""

    def __init__(
        self,
        codes: Integers,
        classes: int,
        weights: Floats,
        impurity: Callable[[Floats], Floats],
        predictors: Predictors,
        cut_factors: dict[int, int],
    ) -> None:
        super().__init__(codes, classes, weights, impurity, lambda n: n.sum() * impurity(n / n.sum()).sum())
        self.predictors = predictors
        self.cut_factors = cut_factors

    def _deviance_after(self, split: Split, rows: Integers) -> float:
        goes_left = split.sides_of(self.predictors.values[split.variable].take(rows)) == LEFT
        left = self.describe(rows[goes_left])[0]
        right = self.describe(rows[~goes_left])[0]
        if split.sides is not None and np.count_nonzero(split.sides) == 2:
            return _in_turn(np.append(_half_deviance_terms(left), _half_deviance_terms(right)))
        return float(_half_deviance_of_both(left, right))

    def gains(self, left: Floats, right: Floats, total: Floats) -> Floats:
        """The fall in deviance is computed in R's order too, since two cuts of one variable may tie."""
        if self.impurity is not deviance:
            return super().gains(left, right, total)
        before = x_log_x(total[0]) - x_log_x(total[1:]).sum(axis=0)
        return 2 * (before - _half_deviance_of_both(left[1:], right[1:]))


def class_deviance(counts: Floats, codes: Integers, weights: Floats) -> float:
    """The deviance of a node's rows, which have these counts of the classes. As in R, it is summed row by row."""
    logs = np.array([math.log(share) if share > 0 else 0.0 for share in (counts / counts.sum()).tolist()])
    return 0.0 - 2 * _in_turn(weights * logs[codes])


def _half_deviance_terms(counts: Floats) -> Floats:
    """The terms whose sum is half the deviance of one side."""
    return np.append(-x_log_x(counts), x_log_x(counts.sum()))


def _half_deviance_of_both(left: Floats, right: Floats) -> Floats:
    """Half the deviance of two sides. The first axis of their counts runs over the classes."""
    half = x_log_x(left.sum(axis=0)) + x_log_x(right.sum(axis=0))
    for on_left, on_right in zip(left, right, strict=True):
        half -= x_log_x(on_left) + x_log_x(on_right)
    return half


def x_log_x(x: Floats) -> Floats:
    """The last bit of NumPy's logarithm depends on the processor, and that of SciPy's does not.

    A count that should be zero may be slightly negative, after weights have been added and taken away.
    """
    x = np.maximum(x, 0.0)
    return scipy.special.xlogy(x, x)


def _in_turn(terms: Floats) -> float:
    """The sum, taken one term after another. NumPy's own sum takes them in pairs, and so rounds differently."""
    return float(terms.cumsum()[-1])
