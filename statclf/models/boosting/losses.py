"""The losses that boosting can lower, which R's gbm calls *distributions* (Ridgeway's guide to gbm, section 4).

A model gives each row a *score*, which is a number on the scale of the link, such as the log odds. The multinomial loss
has a score for each class. So the scores here are always a matrix, with a row for each score and a column for each row
of the data. The response `y` has the same shape, and for classes it holds 0s and 1s.

Each loss also knows how to make the *engine*, scikit-learn's boosting, take one step from given scores.
"""

from typing import Any, ClassVar

import numpy as np
import scipy

from statclf.internal import frozen_dataclass


@frozen_dataclass
class Loss:
    """What the losses share."""

    name: ClassVar[str]  # as `distribution` spells it
    title: ClassVar[str]  # for the axis of a plot
    engine_name: ClassVar[str]  # as the engine's `loss` spells it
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

    def descent(self, y: np.ndarray, means: np.ndarray) -> np.ndarray:
        """The negative gradient of the loss, to which the next tree is fitted, up to a constant factor."""
        return y - means

    def stepped(
        self, ensemble: Any, x: np.ndarray, y: np.ndarray, means: np.ndarray, weights: np.ndarray, **options: object
    ) -> tuple[Any, float]:
        """The engine after one step for one score, and the unit in which its tree measures that score.

        `ensemble` is scikit-learn's module of that name, and `options` are for the engine.
        """
        # The engine splits no node whose variance is below a fixed size, so it gets residuals of a size near 1.
        residuals = y - means
        unit = float(np.abs(residuals).max()) or 1.0
        engine = ensemble.GradientBoostingRegressor(loss=self.engine_name, init="zero", **options)
        return engine.fit(x, residuals / unit, _unless_all_one(weights)), unit

    def gradient_unit(self, unit: float) -> float:
        """The unit of the engine's gradient, where that of its scores is `unit`."""
        return 1.0


def _unless_all_one(weights: np.ndarray) -> np.ndarray | None:
    """The engine takes a while to check any weights that it is given, which tells on small data."""
    return None if (weights == 1).all() else weights


@frozen_dataclass
class Gaussian(Loss):
    name = "gaussian"
    title = "Squared error loss"
    engine_name = "squared_error"

    def start(self, y: np.ndarray, weights: np.ndarray) -> float:
        return float(np.average(y[0], weights=weights))

    def errors(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (y[0] - scores[0]) ** 2

    def gradient_unit(self, unit: float) -> float:
        return unit


@frozen_dataclass
class Laplace(Loss):
    name = "laplace"
    title = "Absolute loss"
    engine_name = "absolute_error"

    def start(self, y: np.ndarray, weights: np.ndarray) -> float:
        return (_upper_quantile(y[0], weights, 0.5) - _upper_quantile(-y[0], weights, 0.5)) / 2

    def errors(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return np.abs(y[0] - scores[0])

    def descent(self, y: np.ndarray, means: np.ndarray) -> np.ndarray:
        return np.where(y >= means, 1.0, -1.0)


@frozen_dataclass
class Quantile(Loss):
    alpha: float

    name = "quantile"
    title = "Quantile loss"
    engine_name = "quantile"

    def start(self, y: np.ndarray, weights: np.ndarray) -> float:
        return _upper_quantile(y[0], weights, self.alpha)

    def errors(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (y[0] - scores[0]) * self.descent(y[0], scores[0])

    def descent(self, y: np.ndarray, means: np.ndarray) -> np.ndarray:
        return np.where(y >= means, self.alpha, self.alpha - 1)

    def stepped(
        self, ensemble: Any, x: np.ndarray, y: np.ndarray, means: np.ndarray, weights: np.ndarray, **options: object
    ) -> tuple[Any, float]:
        return super().stepped(ensemble, x, y, means, weights, alpha=self.alpha, **options)


def _upper_quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    """The least value such that more than this share of the weight lies at or below it."""
    order = np.argsort(values)
    totals = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(totals[:-1], share * totals[-1], side="right")]])


@frozen_dataclass
class ClassLoss(Loss):
    """A loss of classes. The mean of each score is the probability of one class."""

    engine_name = "log_loss"
    # A leaf takes one step of Newton's method, which divides by p(1 − p). For a rare class the step can overshoot, and
    # the next ones then overshoot further, until the scores are infinite. This bound, a factor of 20 in the odds, stops
    # that, and is far above the steps of an ordinary fit.
    longest_step = 3.0

    def stepped(
        self, ensemble: Any, x: np.ndarray, y: np.ndarray, means: np.ndarray, weights: np.ndarray, **options: object
    ) -> tuple[Any, float]:
        if y.min() == y.max():
            # The engine refuses rows of one class, so it gets one of the other too, whose weight is too small to count.
            x = np.vstack([x, x[:1]])
            y = np.append(y, 1 - y[0])
            means = np.append(means, means[0])
            weights = np.append(weights, 1e-100)
        engine = ensemble.GradientBoostingClassifier(loss=self.engine_name, init=_GivenProbabilities(means), **options)
        return engine.fit(x, y.astype(int), _unless_all_one(weights)), 1.0


class _GivenProbabilities:
    """An `init` for the engine, which makes it start from the probabilities that the earlier trees give its rows."""

    def __init__(self, probabilities: np.ndarray) -> None:
        self.probabilities = probabilities

    def fit(self, x: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> "_GivenProbabilities":
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.probabilities > 0.5

    def predict_proba(self, x: np.ndarray) -> np.ndarray:
        return np.column_stack([1 - self.probabilities, self.probabilities])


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
    engine_name = "exponential"

    def start(self, y: np.ndarray, weights: np.ndarray) -> float:
        return _log_odds(y, weights) / 2

    def errors(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.exp((1 - 2 * y[0]) * scores[0])

    def means(self, scores: np.ndarray) -> np.ndarray:
        return scipy.special.expit(2 * scores)

    def descent(self, y: np.ndarray, means: np.ndarray) -> np.ndarray:
        of_own_class = np.maximum(np.where(y == 1, means, 1 - means), np.finfo(float).eps)
        return (2 * y - 1) * np.sqrt(1 / of_own_class - 1)


def _log_odds(y: np.ndarray, weights: np.ndarray) -> float:
    return float(np.log((y[0] @ weights) / ((1 - y[0]) @ weights)))


@frozen_dataclass
class Multinomial(ClassLoss):
    """Each class has a tree of its own in each iteration, which takes the Bernoulli step for that class's probability.

    The engine's own multinomial step is shorter than R's, and needs every class in every bag.
    """

    name = "multinomial"
    title = "Multinomial deviance"

    def start(self, y: np.ndarray, weights: np.ndarray) -> float:
        return 0.0

    def errors(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return np.logaddexp.reduce(scores, axis=0) - (y * scores).sum(axis=0)

    def means(self, scores: np.ndarray) -> np.ndarray:
        return scipy.special.softmax(scores, axis=0)
