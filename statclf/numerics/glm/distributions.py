"""The distributions of a generalised linear model's response.

Each is a value that owns all the facts which fitting needs, so no other code asks which one it has. To add one, write
a subclass whose dataclass fields are its parameters, such as a negative binomial's theta, and list it in
`DISTRIBUTIONS`. The methods work on arrays with a value for each row.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import scipy

_LONG = 10_000
_LARGEST_MEAN = 1e140  # of a negative binomial, whose variance has its square
_FACTORS = 16  # A probability is at least 1e-16, so a product of this many cannot underflow.


@dataclass(frozen=True)
class Distribution(ABC):
    """The class attributes are facts that most distributions share, and that a subclass may override."""

    mean_range = (0.0, np.inf)  # open at both ends
    support_rule = "be positive"  # completes the sentence "The response must …"
    # The link under which the slope of the mean equals the variance, so that the score is simplest.
    canonical_link = ""
    # A discrete response counts events. Its dispersion is 1, and it may lie on a finite end of the range of means.
    is_discrete = False
    # Whether the response is the share of successes among some trials, and so can stand for two classes.
    has_trials = False
    # Whether the deviance is a sum of squares. Weights are then precisions, where elsewhere they count cases.
    has_constant_variance = False
    # Whether a row's deviance stays finite as its mean grows without limit.
    levels_off = False

    @abstractmethod
    def variance(self, mu: np.ndarray) -> np.ndarray:
        """The variance at a dispersion of 1."""

    @abstractmethod
    def variance_slope(self, mu: np.ndarray) -> np.ndarray:
        """The derivative of the variance with respect to the mean."""

    @abstractmethod
    def deviance(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        """Each row's deviance at a weight of 1."""

    def total_deviance(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray) -> float:
        return np.dot(weights, self.deviance(y, mu))

    @abstractmethod
    def log_likelihood(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
        """Each row's share of the log-likelihood, where `dispersion` is the deviance per case."""

    def starting_means(self, y: np.ndarray, trials: np.ndarray) -> np.ndarray:
        """Where R starts its iteration: at the response, moved off the ends of the range if it can lie on them."""
        return y

    def is_outside_support(self, y: np.ndarray) -> np.ndarray:
        low, high = self.mean_range
        return (y < low) | (y > high) if self.is_discrete else (y <= low) | (y >= high)

    @property
    def allows_zero(self) -> bool:
        return not self.is_outside_support(np.zeros(1))[0]

    @property
    def has_free_dispersion(self) -> bool:
        return not self.is_discrete


def _divergence(y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """y log(y / μ) − (y − μ), without the cancellation that would swamp it for huge counts."""
    error = y - mu
    smaller = np.minimum(y, mu) + (y == 0)
    return np.sign(error) * scipy.special.xlog1py(y, np.abs(error) / smaller) - error


class Binomial(Distribution):
    mean_range = (0.0, 1.0)
    support_rule = "lie from 0 to 1"
    canonical_link = "logit"
    is_discrete = True
    has_trials = True

    def variance(self, mu: np.ndarray) -> np.ndarray:
        return mu * (1 - mu)

    def variance_slope(self, mu: np.ndarray) -> np.ndarray:
        return 1 - 2 * mu

    def deviance(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        rest = 1 - y
        if not (y * rest != 0).any():
            # Where every response is 0 or 1, one logarithm of the outcome's probability is enough.
            return -2 * np.log(np.abs(rest - mu))
        return 2 * (_divergence(y, mu) + _divergence(rest, 1 - mu))

    def total_deviance(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray) -> float:
        """In a long block of plain outcomes, one logarithm serves the product of several probabilities."""
        if len(y) < _LONG or (weights != weights[0]).any() or ((y != 0) & (y != 1)).any():
            return super().total_deviance(y, mu, weights)
        chances = np.abs(1 - y - mu)
        end = len(y) // _FACTORS * _FACTORS
        products = np.append(chances[:end].reshape(_FACTORS, -1).prod(axis=0), chances[end:])
        return -2 * weights[0] * np.log(products).sum()

    def log_likelihood(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
        """The weights are the trials. R rounds them, which drops a row of weight 0.4; here they count as they are."""
        successes = weights * y
        failures = weights - successes
        ways = -np.log1p(weights) - scipy.special.betaln(successes + 1, failures + 1)
        return ways + scipy.special.xlogy(successes, mu) + scipy.special.xlog1py(failures, -mu)

    def starting_means(self, y: np.ndarray, trials: np.ndarray) -> np.ndarray:
        return (trials * y + 0.5) / (trials + 1)


class Poisson(Distribution):
    support_rule = "not be negative"
    canonical_link = "log"
    is_discrete = True

    def variance(self, mu: np.ndarray) -> np.ndarray:
        return mu.copy()

    def variance_slope(self, mu: np.ndarray) -> np.ndarray:
        return np.ones_like(mu)

    def deviance(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        return 2 * _divergence(y, mu)

    def log_likelihood(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
        is_count = np.abs(y - np.round(y)) <= 1e-7 * np.maximum(y, 1)
        return weights * np.where(is_count, scipy.special.xlogy(y, mu) - mu - scipy.special.gammaln(y + 1), -np.inf)

    def starting_means(self, y: np.ndarray, trials: np.ndarray) -> np.ndarray:
        return y + 0.1


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    """Counts whose variance is μ + μ² / θ."""

    theta: float
    is_estimated: float = 0.0  # 1 if theta was estimated. As in R, a dispersion is estimated only beside a given one.

    canonical_link = ""

    @property
    def has_free_dispersion(self) -> bool:
        return not self.is_estimated

    def starting_means(self, y: np.ndarray, trials: np.ndarray) -> np.ndarray:
        return y + (y == 0) / 6

    def variance(self, mu: np.ndarray) -> np.ndarray:
        return mu + mu**2 / self.theta

    def variance_slope(self, mu: np.ndarray) -> np.ndarray:
        return 1 + 2 * mu / self.theta

    def deviance(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        """Written so that no terms of the size of y or μ cancel, which would lose it all where theta is far smaller."""
        theta = self.theta
        error = y - mu
        gap = np.abs(error)
        smaller = np.minimum(y, mu)
        of_count = y * np.log1p(theta * gap / (np.maximum(y, mu) + theta) / (smaller + (y == 0)))
        return 2 * np.sign(error) * (of_count - theta * np.log1p(gap / (smaller + theta)))

    def total_deviance(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray) -> float:
        """An absurd mean costs little here, so an iteration must be kept from those whose variance overflows."""
        return super().total_deviance(y, mu, weights) if mu.max(initial=0.0) < _LARGEST_MEAN else np.nan

    def log_likelihood(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
        theta = self.theta
        ways = -np.log(theta + y) - scipy.special.betaln(theta, y + 1)
        return weights * (ways - theta * np.log1p(mu / theta) + scipy.special.xlogy(y, mu / (theta + mu)))


class Gaussian(Distribution):
    mean_range = (-np.inf, np.inf)
    support_rule = "be finite"
    canonical_link = "identity"
    has_constant_variance = True

    def variance(self, mu: np.ndarray) -> np.ndarray:
        return np.ones_like(mu)

    def variance_slope(self, mu: np.ndarray) -> np.ndarray:
        return np.zeros_like(mu)

    def deviance(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        return (y - mu) ** 2

    def log_likelihood(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
        """At the estimated dispersion the scaled squared errors average 1, so they need not be computed."""
        return -(np.log(2 * np.pi * dispersion / weights) + 1) / 2


class Gamma(Distribution):
    def variance(self, mu: np.ndarray) -> np.ndarray:
        return np.square(mu)

    def variance_slope(self, mu: np.ndarray) -> np.ndarray:
        return 2 * mu

    def deviance(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        return 2 * _divergence(mu, y) / mu

    def log_likelihood(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
        shape = np.reciprocal(dispersion)
        return weights * (shape * (np.log(shape * y / mu) - y / mu) - np.log(y) - scipy.special.gammaln(shape))


class InverseGaussian(Distribution):
    levels_off = True

    def variance(self, mu: np.ndarray) -> np.ndarray:
        return mu**3

    def variance_slope(self, mu: np.ndarray) -> np.ndarray:
        return 3 * mu**2

    def deviance(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        return (y - mu) ** 2 / (y * mu**2)

    def log_likelihood(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
        """As for the Gaussian, the scaled deviances average 1."""
        return -weights * (np.log(2 * np.pi * dispersion) + 3 * np.log(y) + 1) / 2


DISTRIBUTIONS: dict[str, type[Distribution]] = {
    "binomial": Binomial,
    "poisson": Poisson,
    "Negative Binomial": NegativeBinomial,
    "gaussian": Gaussian,
    "Gamma": Gamma,
    "inverse.gaussian": InverseGaussian,
}
