"""The measures by which a tree chooses its splits, and describes its nodes.

A node's *impurity* is what a split should lower, and its *risk* is what pruning weighs. For classes they may differ:
the Gini index, say, and the number misclassified. Every impurity here is a function of a few sums over the node's rows.
A row's *terms* are what it adds to those sums, so running totals of the terms give the gain of every cut at once.
In an array of terms or sums, the first axis runs over the kinds of term.

Splits often tie exactly, and R then takes whichever its rounding favours. The sums here are formed in the order that
experiments showed to give R's gains to the last bit, so arithmetic that looks equivalent would grow other trees.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from statclf.numerics.trees.node_rows import SortedRows
from statclf.numerics.trees.nodes import Flags, Floats, Integers, Split

_TINY = np.finfo(float).tiny

# Exact ties are a matter of small nodes. In one of more rows than this, a mean is summed in NumPy's quicker order.
_FEW_ROWS = 2_000


class Criterion(ABC):
    """A response with its weights, and the way to measure the impurity of some of its rows."""

    weights: Floats

    sorts_levels = True
    """Whether the best subset of a factor's levels is sure to be a run of them, in their `level_order`."""

    @abstractmethod
    def describe(self, rows: Integers) -> tuple[Floats, float]:
        """The value and the risk of a node that has these rows."""

    @abstractmethod
    def terms(self, rows: Integers, known: Flags | None) -> Floats:
        """The terms of the rows, which lie along the last axis. They are zero where a row is not `known`."""

    def sums_by_cut(self, rows: Integers, known: Flags | None) -> tuple[Floats, Floats]:
        """The sums of the terms up to each row, and of those after it. The rows are as for `terms`."""
        terms = self.terms(rows, known)
        running = terms.cumsum(axis=-1)
        return running, remainders(running[..., -1:], terms)

    @cached_property
    def _is_unweighted(self) -> bool:
        """Running totals take most of the time of growth. With no weights some need no adding, and round the same."""
        return bool((self.weights == 1).all())

    @abstractmethod
    def gains(self, left: Floats, right: Floats, total: Floats) -> Floats:
        """The fall in impurity when rows with the sums `total` are parted into `left` and `right`."""

    def revised_gains(self, block: SortedRows, gains: Floats, min_leaf: float) -> Floats:
        """The gains by which the cuts of these variables are chosen, given their true ones. 0 rules a cut out."""
        return gains

    @abstractmethod
    def means(self, sums: Floats) -> Floats:
        """The mean response of rows with these sums, or anything that rises with it."""

    def level_order(self, sums: Floats) -> Integers:
        """The order in which to try the levels that have these sums."""
        return self.means(sums).argsort(kind="stable")

    def can_cut_levels(self, sums: Floats) -> Flags:
        """Whether a cut may follow each level but the last, of those that have these sums and are in that order."""
        return np.ones(sums.shape[1] - 1, bool)

    def ranked(self, splits: list[Split], rows: Integers) -> list[Split]:
        """The best splits of a node's variables, with the one to use first. The node has these rows."""
        return sorted(splits, key=lambda split: (-split.merit, split.variable))


def remainders(total: Floats, terms: Floats) -> Floats:
    """What is left of the total as one term after another is taken from it. The result overwrites the terms."""
    terms[..., :1] = total - terms[..., :1]
    return np.subtract.accumulate(terms, axis=-1, out=terms)


class SquaredError(Criterion):
    """The sum of squares about the mean, as both impurity and risk. A node's value is its mean.

    Rounding in the mean can give a constant response a tiny risk. It is exactly 0 unless `keeps_rounding`.
    """

    def __init__(self, response: Floats, weights: Floats, *, keeps_rounding: bool = False) -> None:
        self.response = response
        self.weights = weights
        self.keeps_rounding = keeps_rounding

    def describe(self, rows: Integers) -> tuple[Floats, float]:
        response = self.response[rows]
        weights = self.weights[rows]
        counted = response if self._is_unweighted else response[weights > 0]
        if not self.keeps_rounding and counted.min() == counted.max():
            return counted[:1] + 0.0, 0.0  # Adding 0 turns -0 into 0.
        mean = (weights * response).cumsum()[-1:] / weights.cumsum()[-1] + 0.0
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

    def sums_by_cut(self, rows: Integers, known: Flags | None) -> tuple[Floats, Floats]:
        if known is not None or not self._is_unweighted:
            return super().sums_by_cut(rows, known)
        size = rows.shape[-1]
        response = self.response.take(rows)
        running = np.empty((2, *rows.shape))
        total = response.sum(axis=-1) if size > _FEW_ROWS else response.cumsum(axis=-1)[..., -1]
        response -= total[..., None] / size
        response.cumsum(axis=-1, out=running[1])
        running[0] = np.arange(1.0, size + 1)
        return running, running[..., -1:] - running

    def gains(self, left: Floats, right: Floats, total: Floats) -> Floats:
        squares = left[1] * left[1]
        return squares / left[0] + squares / right[0]

    def means(self, sums: Floats) -> Floats:
        return sums[1] / sums[0]


class PoissonDeviance(Criterion):
    """The deviance of counts, as both impurity and risk. A node's value is its rate, and its total count.

    The rate is shrunk towards that of all the rows, so that a node with no events doesn't call one impossible. `spread`
    is the coefficient of variation of the gamma prior on the rates, and 0 stands for no shrinking.
    """

    def __init__(self, counts: Floats, weights: Floats, spread: float) -> None:
        self.counts = counts
        self.weights = weights
        events = float(counts @ weights)
        self.prior_events = 1 / spread**2 if spread and events else 0.0
        self.prior_weight = self.prior_events * weights.sum() / (events or 1)

    def describe(self, rows: Integers) -> tuple[Floats, float]:
        weight, events = self.terms(rows, None).sum(axis=1)
        rate = (events + self.prior_events) / (weight + self.prior_weight)
        rows = rows[self.weights[rows] > 0]
        return np.array([rate, events]), float(self.weights[rows] @ poisson_deviances(self.counts[rows], rate))

    def terms(self, rows: Integers, known: Flags | None) -> Floats:
        weights = self.weights.take(rows)
        if known is not None:
            weights *= known
        return np.array([weights, weights * self.counts.take(rows)])

    def gains(self, left: Floats, right: Floats, total: Floats) -> Floats:
        def likelihood(sums: Floats) -> Floats:
            return sums[1] * np.log(np.maximum(self.means(sums), _TINY))

        return 2 * (likelihood(left) + likelihood(right) - likelihood(total))

    def means(self, sums: Floats) -> Floats:
        return sums[1] / sums[0]

    def level_order(self, sums: Floats) -> Integers:
        return (-self.means(sums)).argsort(kind="stable")


def poisson_deviances(counts: Floats, rates: Floats) -> Floats:
    """What each count adds to the deviance of its rate."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return 2 * (np.where(counts > 0, counts * np.log(counts / rates), 0.0) - (counts - rates))


def gini(shares: Floats) -> Floats:
    """What each class adds to the Gini index."""
    return shares * (1 - shares)


def entropy(shares: Floats) -> Floats:
    """What each class adds to the entropy."""
    return -shares * np.log(np.maximum(shares, _TINY))


def entropy_like_r(shares: Floats) -> Floats:
    """R's rpart passes over a split at which a running total of fractional weights has rounded to just below zero."""
    return np.where(shares < 0, np.inf, entropy(shares))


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
        self.emphasis = np.ones(classes) if emphasis is None else emphasis
        self.sorts_levels = classes <= 2

    def describe(self, rows: Integers) -> tuple[Floats, float]:
        value = np.bincount(self.codes[rows], self.weights[rows], self.classes).astype(float, copy=False)
        return value, self.risk(value)

    def terms(self, rows: Integers, known: Flags | None) -> Floats:
        """The weight with its emphasis, and then the plain weight in each class."""
        codes = self.codes.take(rows)
        weights = self.weights.take(rows)
        if known is not None:
            weights *= known
        terms = np.empty((1 + self.classes, *rows.shape))
        np.multiply(self.emphasis.take(codes), weights, out=terms[0])
        np.multiply(np.equal.outer(np.arange(self.classes), codes), weights, out=terms[1:])
        return terms

    def sums_by_cut(self, rows: Integers, known: Flags | None) -> tuple[Floats, Floats]:
        if known is not None or not self._is_unweighted:
            return super().sums_by_cut(rows, known)
        codes = self.codes.take(rows)
        running = np.empty((1 + self.classes, *rows.shape))
        running[1] = np.arange(1.0, rows.shape[-1] + 1)
        for code in range(1, self.classes):
            # NumPy adds up integers several times as fast as floats.
            running[1 + code] = (codes == code).cumsum(axis=-1)
            running[1] -= running[1 + code]
        weights = self.emphasis.take(codes)
        weights.cumsum(axis=-1, out=running[0])
        remaining = running[..., -1:] - running
        remaining[0] = remainders(running[0, ..., -1:], weights)
        return running, remaining

    def gains(self, left: Floats, right: Floats, total: Floats) -> Floats:
        before = np.zeros(total.shape[1:])
        after = np.zeros(left.shape[1:])
        for code in range(self.classes):
            before += self._impurity_from(code, total)
            after += self._impurity_from(code, left)
            after += self._impurity_from(code, right)
        return before - after

    def means(self, sums: Floats) -> Floats:
        """The mean of the classes' codes."""
        return sum((code * self._share(code, sums) for code in range(1, self.classes)), np.zeros(sums.shape[1:]))

    def level_order(self, sums: Floats) -> Integers:
        return (sums[1] / sums[1:].sum(axis=0)).argsort(kind="stable")

    def _impurity_from(self, code: int, sums: Floats) -> Floats:
        return sums[0] * self.impurity(self._share(code, sums))

    def _share(self, code: int, sums: Floats) -> Floats:
        return self.emphasis[code] * sums[1 + code] / sums[0]
