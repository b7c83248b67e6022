"""Sums of a generalised linear model's response that don't depend on the coefficients, such as the null deviance.

They are computed for each block of rows, and `+` combines those of two blocks, so one pass gives them all.
"""

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.families import Family


@internal_dataclass()
class ResponseTotals:
    """The sums over some rows. `of` computes those of one block."""

    family: Family
    weight: float  # the sum of the prior weights
    total: float  # the weighted sum of the responses
    fractions: int  # the number of responses other than 0 and 1
    deviance: float  # of the model that gives all these rows their mean
    # The weighted sum of y² / variance(y), which sets the deviance's level of rounding. 0 if the dispersion is fixed.
    squared_sizes: float

    @classmethod
    def of(cls, family: Family, block: Block) -> "ResponseTotals":
        y = block.y
        weights = block.weights
        distribution = family.distribution
        weight = weights.sum()
        total = np.dot(weights, y)
        fractions = int(np.count_nonzero((y != 0) & (y != 1)))
        squared_sizes = np.nansum(weights * y * (y / distribution.variance(y))) if family.has_free_dispersion else 0.0
        if distribution.has_trials and not fractions:
            # Two rows can stand for all the failures and all the successes, which spares a logarithm for each row.
            weights = np.array([np.dot(weights, 1 - y), total])
            y = np.array([0.0, 1.0])
        deviance = _deviance_about(family, _mean(family, total, weight), y, weights)
        return cls(family, weight, total, fractions, deviance, squared_sizes)

    @property
    def mean(self) -> float:
        return _mean(self.family, self.total, self.weight)

    def __add__(self, other: "ResponseTotals") -> "ResponseTotals":
        """Like a sum of squares, the deviance of the whole is that within the parts plus that between their means."""
        if not self.weight:
            return other
        if not other.weight:
            return self
        weight = self.weight + other.weight
        total = self.total + other.total
        means = np.array([self.mean, other.mean])
        weights = np.array([self.weight, other.weight])
        between = _deviance_about(self.family, _mean(self.family, total, weight), means, weights)
        return ResponseTotals(
            self.family,
            weight,
            total,
            fractions=self.fractions + other.fractions,
            deviance=self.deviance + other.deviance + between,
            squared_sizes=self.squared_sizes + other.squared_sizes,
        )


def _mean(family: Family, total: float, weight: float) -> float:
    if not weight:
        return np.nan
    # The two sums round differently, which can put the mean of nothing but successes above 1.
    return min(float(total / weight), family.distribution.mean_range[1])


def _deviance_about(family: Family, mean: float, y: np.ndarray, weights: np.ndarray) -> float:
    """Return the deviance of responses about their own mean."""
    low, high = family.distribution.mean_range
    # The mean lies on an end of its range only if every response does, and then it fits them all.
    if not low < mean < high:
        return 0.0
    return float(weights @ family.distribution.deviance(y, np.full(len(y), mean)))
