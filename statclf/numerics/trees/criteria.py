"""The measures by which a tree chooses its splits, and describes its nodes.

A node's *impurity* is what a split should lower, and its *risk* is what pruning weighs. For classes they may differ:
the Gini index, say, and the number misclassified. Every impurity here is a function of a few sums over the node's rows.
A row's *terms* are what it adds to those sums, so running totals of the terms give the gain of every cut at once.
In an array of terms or sums, the first axis runs over the kinds of term.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from statclf.numerics.trees.nodes import Flags, Floats, Integers

_TINY = np.finfo(float).tiny


class Criterion(ABC):
    """A response with its weights, and the way to measure the impurity of some of its rows."""

    weights: Floats

    sorts_levels = True
    """Whether the best subset of a factor's levels is sure to be a run of them, in the order of their `means`."""

    @abstractmethod
    def describe(self, rows: Integers) -> tuple[Floats, float]:
        """The value and the risk of a node that has these rows."""

    @abstractmethod
    def terms(self, rows: Integers, known: Flags | None) -> Floats:
        """The terms of the rows, which lie along the last axis. They are zero where a row is not `known`."""

    @abstractmethod
    def gains(self, left: Floats, right: Floats, total: Floats) -> Floats:
        """The fall in impurity when rows with the sums `total` are parted into `left` and `right`."""

    @abstractmethod
    def means(self, sums: Floats) -> Floats:
        """The mean response of rows with these sums, or anything that rises with it."""


class SquaredError(Criterion):
    """The sum of squares about the mean, as both impurity and risk. A node's value is its mean."""

    def __init__(self, response: Floats, weights: Floats) -> None:
        self.response = response
        self.weights = weights

    def describe(self, rows: Integers) -> tuple[Floats, float]:
        response = self.response[rows]
        weights = self.weights[rows]
        if response.min() == response.max():
            # Rounding in the mean would give a constant response a risk, and splits that seem to lower it.
            return response[:1], 0.0
        mean = (weights * response).cumsum()[-1:] / weights.cumsum()[-1]
        return mean, float(((response - mean) ** 2 * weights).cumsum()[-1])

    def terms(self, rows: Integers, known: Flags | None) -> Floats:
        """The weight, and the weighted distance from the mean. Centring keeps a large mean from swamping the gains."""
        terms = np.empty((2, *rows.shape))
        weights = self.weights.take(rows, out=terms[0], mode="clip")
        if known is not None:
            weights *= known
        response = self.response.take(rows)
        response -= (weights * response).cumsum(axis=-1)[..., -1:] / weights.cumsum(axis=-1)[..., -1:]
        np.multiply(weights, response, out=terms[1])
        return terms

    def gains(self, left: Floats, right: Floats, total: Floats) -> Floats:
        squares = left[1] * left[1]
        return squares / left[0] + squares / right[0]

    def means(self, sums: Floats) -> Floats:
        return sums[1] / sums[0]


def gini(shares: Floats) -> Floats:
    """What each class adds to the Gini index."""
    return shares * (1 - shares)


def entropy(shares: Floats) -> Floats:
    """What each class adds to the entropy."""
    return -shares * np.log(np.maximum(shares, _TINY))


def deviance(shares: Floats) -> Floats:
    """What each class adds to the deviance of one row."""
    return 2 * entropy(shares)


class ClassImpurity(Criterion):
    """An impurity of classes, which are coded from 0. A node's value is the weight of each class.

    `risk` gives a node's risk from its value. `emphasis` multiplies the weight of each class in the impurity, which is
    how priors and losses bear on the choice of a split.
    """

    def __init__(
        self,
        codes: Integers,
        classes: int,
        weights: Floats,
        impurity: Callable[[Floats], Floats],
        risk: Callable[[Floats], float],
        emphasis: Floats | None = None,
    ) -> None:
        self.codes = codes
        self.classes = classes
        self.weights = weights
        self.impurity = impurity
        self.risk = risk
        self.emphasis = emphasis
        self.sorts_levels = classes <= 2

    def describe(self, rows: Integers) -> tuple[Floats, float]:
        value = np.bincount(self.codes[rows], self.weights[rows], self.classes).astype(float, copy=False)
        return value, self.risk(value)

    def terms(self, rows: Integers, known: Flags | None) -> Floats:
        weights = self.weights.take(rows)
        if known is not None:
            weights *= known
        return np.equal.outer(np.arange(self.classes), self.codes.take(rows)) * weights

    def gains(self, left: Floats, right: Floats, total: Floats) -> Floats:
        return self._impurity_of(total) - (self._impurity_of(left) + self._impurity_of(right))

    def means(self, sums: Floats) -> Floats:
        sums = self._emphasised(sums)
        return (sums.T * np.arange(self.classes)).T.sum(axis=0) / sums.sum(axis=0)

    def _impurity_of(self, sums: Floats) -> Floats:
        sums = self._emphasised(sums)
        weight = sums.sum(axis=0)
        return (weight * self.impurity(sums / weight)).sum(axis=0)

    def _emphasised(self, sums: Floats) -> Floats:
        return sums if self.emphasis is None else (sums.T * self.emphasis).T
