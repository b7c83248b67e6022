"""The losses that boosting can lower, which R's gbm calls *distributions* (Ridgeway's guide to gbm, section 4).

A model gives each row a *score*, which is a number on the scale of the link, such as the log odds. The multinomial loss
has a score for each class. So the scores here are always a matrix, with a row for each score and a column for each row
of the data. The response `y` has the same shape, and for classes it holds 0s and 1s.

A tree is fitted to the *descent*, which is the negative gradient of the loss. Each of its leaves then takes the *step*,
a change in the score, that lowers the loss of its own rows most (Friedman 2001, sections 4.2 to 4.6).
"""

from typing import ClassVar

import numpy as np
import scipy

from statclf.internal import frozen_dataclass


@frozen_dataclass
class Loss:
    """What the losses share."""

    name: ClassVar[str]  # as `distribution` spells it
    title: ClassVar[str]  # for the axis of a plot
    # R's `oobag.improve` is this multiple of the fall in the error.
    improvement_scale: ClassVar[float] = 1.0
    # The most that one tree may add to a score, or take from it.
    longest_step: ClassVar[float] = np.inf

    def start(self, y: np.ndarray, weights: np.ndarray) -> float:
        """The score of every row before the first tree."""
        raise NotImplementedError

    def errors(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The loss of each row, on the scale of R's `train.error`."""
        raise NotImplementedError

    def means(self, scores: np.ndarray) -> np.ndarray:
        """The scores on the scale of the response."""
        return scores

    def descent(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The negative gradient of the loss, up to a constant factor."""
        return y - self.means(scores)

    def steps(self, leaves: np.ndarray, residuals: np.ndarray, descent: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The step of each leaf, by its number, from each row's leaf, `y` less its score, descent and weight.

        The numbers of nodes that are no leaves get 0.
        """
        raise NotImplementedError


def _newton_steps(leaves: np.ndarray, descent: np.ndarray, curvature: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """One step of Newton's method in each leaf. The `curvature` is the second derivative of each row's loss."""
    sums = np.bincount(leaves, weights * descent)
    totals = np.bincount(leaves, weights * curvature)
    return np.divide(sums, totals, out=np.zeros(len(sums)), where=totals > 0)


@frozen_dataclass
class Gaussian(Loss):
    name = "gaussian"
    title = "Squared error loss"

    def start(self, y: np.ndarray, weights: np.ndarray) -> float:
        return float(np.average(y[0], weights=weights))

    def errors(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (y[0] - scores[0]) ** 2

    def steps(self, leaves: np.ndarray, residuals: np.ndarray, descent: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return _newton_steps(leaves, descent, np.ones(len(leaves)), weights)


@frozen_dataclass
class QuantileLoss(Loss):
    """A loss that is least at a quantile. It has no curvature, so a leaf steps to that quantile of its residuals."""

    def quantile(self, values: np.ndarray, weights: np.ndarray) -> float:
        raise NotImplementedError

    def start(self, y: np.ndarray, weights: np.ndarray) -> float:
        return self.quantile(y[0], weights)

    def errors(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (y[0] - scores[0]) * self.descent(y[0], scores[0])

    def steps(self, leaves: np.ndarray, residuals: np.ndarray, descent: np.ndarray, weights: np.ndarray) -> np.ndarray:
        sizes = np.bincount(leaves)
        steps = np.zeros(len(sizes))
        for leaf in np.flatnonzero(sizes):
            rows = np.flatnonzero(leaves == leaf)
            steps[leaf] = self.quantile(residuals[rows], weights[rows])
        return steps


@frozen_dataclass
class Laplace(QuantileLoss):
    name = "laplace"
    title = "Absolute loss"

    def quantile(self, values: np.ndarray, weights: np.ndarray) -> float:
        return (_upper_quantile(values, weights, 0.5) - _upper_quantile(-values, weights, 0.5)) / 2

    def descent(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return np.where(y > scores, 1.0, -1.0)


@frozen_dataclass
class Quantile(QuantileLoss):
    alpha: float

    name = "quantile"
    title = "Quantile loss"

    def quantile(self, values: np.ndarray, weights: np.ndarray) -> float:
        return _upper_quantile(values, weights, self.alpha)

    def descent(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return np.where(y > scores, self.alpha, self.alpha - 1)


def _upper_quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    """The least value such that more than this share of the weight lies at or below it."""
    order = np.argsort(values)
    totals = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(totals[:-1], share * totals[-1], side="right")]])


@frozen_dataclass
class ClassLoss(Loss):
    """A loss of classes. The mean of each score is the probability of one class."""

    # A leaf takes one step of Newton's method, which divides by p(1 − p). For a rare class the step can overshoot, and
    # the next ones then overshoot further, until the scores are infinite. This bound, a factor of 20 in the odds, stops
    # that, and is far above the steps of an ordinary fit.
    longest_step = 3.0

    def steps(self, leaves: np.ndarray, residuals: np.ndarray, descent: np.ndarray, weights: np.ndarray) -> np.ndarray:
        misses = np.abs(descent)  # It is p or 1 − p.
        return _newton_steps(leaves, descent, misses * (1 - misses), weights)


@frozen_dataclass
class Bernoulli(ClassLoss):
    name = "bernoulli"
    title = "Bernoulli deviance"
    improvement_scale = 0.5  # R's improvement is that of the log-likelihood, and its error is the deviance.

    def start(self, y: np.ndarray, weights: np.ndarray) -> float:
        return _log_odds(y, weights)

    def errors(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return 2 * np.logaddexp(0, (1 - 2 * y[0]) * scores[0])

    def means(self, scores: np.ndarray) -> np.ndarray:
        return scipy.special.expit(scores)


@frozen_dataclass
class AdaBoost(ClassLoss):
    """The exponential loss, whose score is half the log odds."""

    name = "adaboost"
    title = "AdaBoost exponential bound"

    def start(self, y: np.ndarray, weights: np.ndarray) -> float:
        return _log_odds(y, weights) / 2

    def errors(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.exp((1 - 2 * y[0]) * scores[0])

    def means(self, scores: np.ndarray) -> np.ndarray:
        return scipy.special.expit(2 * scores)

    def descent(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (2 * y - 1) * self.errors(y, scores)

    def steps(self, leaves: np.ndarray, residuals: np.ndarray, descent: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return _newton_steps(leaves, descent, np.abs(descent), weights)


def _log_odds(y: np.ndarray, weights: np.ndarray) -> float:
    return float(np.log((y[0] @ weights) / ((1 - y[0]) @ weights)))


@frozen_dataclass
class Multinomial(ClassLoss):
    """Each class has a tree of its own in each iteration, which takes the Bernoulli step for its probability."""

    name = "multinomial"
    title = "Multinomial deviance"

    def start(self, y: np.ndarray, weights: np.ndarray) -> float:
        return 0.0

    def errors(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return np.logaddexp.reduce(scores, axis=0) - (y * scores).sum(axis=0)

    def means(self, scores: np.ndarray) -> np.ndarray:
        return scipy.special.softmax(scores, axis=0)
