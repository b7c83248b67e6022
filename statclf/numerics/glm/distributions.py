"""The distributions of a generalised linear model's response y, given its mean μ.

A distribution gives the variance function V(μ), the deviance and the log-likelihood. A row's deviance is twice the
log-likelihood that it loses by having the mean μ in place of the mean y. `families.py` pairs it with a link.

Each distribution owns all the facts that fitting needs, so no other code asks which one it has. To add one, write a
subclass whose dataclass fields are its parameters, such as a negative binomial's theta, and list it in
`DISTRIBUTIONS`. The methods work on arrays with a value for each row.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import scipy

# A long binomial deviance takes one logarithm for each product of several probabilities. With fewer rows than this,
# checking whether that is allowed costs more than it saves.
_LONG_BLOCK = 10_000
# A probability is at least 1e-16, so a product of this many cannot underflow.
_PROBABILITIES_PER_PRODUCT = 16
# The variance of a negative binomial has the square of its mean, which would overflow not far above this.
_LARGEST_MEAN = 1e140


@dataclass(frozen=True)
class Distribution(ABC):
    """What every distribution provides. The class attributes are the usual facts, which a subclass may override."""

    mean_range = (0.0, np.inf)  # open at both ends
    support_rule = "be positive"  # completes the sentence "The response must …"
    # The link under which the slope of the mean equals the variance, so that the score is simplest.
    canonical_link = ""
    # A discrete response counts events. Its dispersion is 1, and it may lie on a finite end of the range of means.
    is_discrete = False
    # Whether the response is the share of successes among some trials, and so can stand for two classes.
    has_trials = False
    # Whether the deviance is a sum of squares. A weight w then divides the row's variance by w. Under the other
    # distributions it counts the row w times.
    has_constant_variance = False
    # Whether a row's deviance stays finite as its mean grows without limit.
    levels_off = False

    @abstractmethod
    def variance(self, mu: np.ndarray) -> np.ndarray:
        """Return V(μ), the variance at a dispersion of 1."""

    @abstractmethod
    def variance_slope(self, mu: np.ndarray) -> np.ndarray:
        """Return the derivative of V with respect to μ."""

    @abstractmethod
    def deviance(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        """Return each row's deviance at a weight of 1."""

    def total_deviance(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray) -> float:
        return np.dot(weights, self.deviance(y, mu))

    @abstractmethod
    def log_likelihood(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
        """Return each row's share of the log-likelihood, where `dispersion` is the deviance per case."""

    def starting_means(self, y: np.ndarray, trials: np.ndarray) -> np.ndarray:
        """Return the means at which R starts: the response, moved off the ends of the range if it can lie on them."""
        return y

    def is_outside_support(self, y: np.ndarray) -> np.ndarray:
        low, high = self.mean_range
        if self.is_discrete:
            return (y < low) | (y > high)
        return (y <= low) | (y >= high)

    @property
    def allows_zero(self) -> bool:
        return not self.is_outside_support(np.zeros(1))[0]

    @property
    def has_free_dispersion(self) -> bool:
        """Whether the dispersion is estimated from the residuals, and not fixed at 1."""
        return not self.is_discrete


def _divergence(y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """Return y log(y / μ) − (y − μ), without the cancellation that would swamp it for huge counts."""
    error = y - mu
    # log(y / μ) is ± log(1 + |error| / smaller). Where y is 0 that term vanishes, and adding 1 only avoids 0 × ∞.
    smaller = np.minimum(y, mu) + (y == 0)
    return np.sign(error) * scipy.special.xlog1py(y, np.abs(error) / smaller) - error


class Binomial(Distribution):
    """The share of successes among some trials, whose number is the row's weight."""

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
        if not np.count_nonzero(y * rest != 0):
            # Every response is 0 or 1, so |1 − y − μ| is the outcome's probability, and one logarithm is enough.
            return -2 * np.log(np.abs(rest - mu))
        return 2 * (_divergence(y, mu) + _divergence(rest, 1 - mu))

    def total_deviance(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray) -> float:
        """In a long block of 0s and 1s of equal weight, one logarithm serves a product of several probabilities."""
        if len(y) < _LONG_BLOCK or (weights != weights[0]).any() or ((y != 0) & (y != 1)).any():
            return super().total_deviance(y, mu, weights)
        probabilities = np.abs(1 - y - mu)  # of the outcomes that occurred
        end = len(y) // _PROBABILITIES_PER_PRODUCT * _PROBABILITIES_PER_PRODUCT
        products = probabilities[:end].reshape(_PROBABILITIES_PER_PRODUCT, -1).prod(axis=0)
        return -2 * weights[0] * np.log(np.append(products, probabilities[end:])).sum()

    def log_likelihood(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
        """The weights are the trials. R rounds them, which drops a row of weight 0.4; here they count as they are."""
        successes = weights * y
        failures = weights - successes
        # The binomial coefficient is 1 / ((n + 1) B(successes + 1, failures + 1)), even for counts that are not whole.
        log_choose = -np.log1p(weights) - scipy.special.betaln(successes + 1, failures + 1)
        return log_choose + scipy.special.xlogy(successes, mu) + scipy.special.xlog1py(failures, -mu)

    def starting_means(self, y: np.ndarray, trials: np.ndarray) -> np.ndarray:
        return (trials * y + 0.5) / (trials + 1)


class Poisson(Distribution):
    """Counts whose variance is μ."""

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
        log_probability = scipy.special.xlogy(y, mu) - mu - scipy.special.gammaln(y + 1)
        return weights * np.where(is_count, log_probability, -np.inf)

    def starting_means(self, y: np.ndarray, trials: np.ndarray) -> np.ndarray:
        return y + 0.1


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    """Counts whose variance is μ + μ² / θ."""

    theta: float
    # 1 if theta was estimated from the data, and then the dispersion is fixed at 1. As in R, a model whose theta was
    # given estimates a dispersion. This is a float because all the parameters of a family are.
    is_estimated: float = 0.0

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
        """Return 2 [y log(y / μ) − (y + θ) log((y + θ) / (μ + θ))].

        It is rearranged so that no terms of the size of y or μ cancel, which would lose every digit for a small θ.
        """
        theta = self.theta
        error = y - mu
        gap = np.abs(error)
        smaller = np.minimum(y, mu)
        larger = np.maximum(y, mu)
        count_term = y * np.log1p(theta * gap / (larger + theta) / (smaller + (y == 0)))
        theta_term = theta * np.log1p(gap / (smaller + theta))
        return 2 * np.sign(error) * (count_term - theta_term)

    def total_deviance(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray) -> float:
        """Return NaN, which marks the means as invalid, if one is so large that its variance would overflow.

        The deviance itself would not show that, since it grows only with the logarithm of μ.
        """
        return super().total_deviance(y, mu, weights) if mu.max(initial=0.0) < _LARGEST_MEAN else np.nan

    def log_likelihood(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
        theta = self.theta
        # This is log Γ(θ + y) − log Γ(θ) − log y!, written with the beta function so that no large terms cancel.
        log_choose = -np.log(theta + y) - scipy.special.betaln(theta, y + 1)
        return weights * (log_choose - theta * np.log1p(mu / theta) + scipy.special.xlogy(y, mu / (theta + mu)))


class Gaussian(Distribution):
    """Numbers whose variance doesn't depend on their mean."""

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
    """Positive numbers whose variance is proportional to μ²."""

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
    """Positive numbers whose variance is proportional to μ³."""

    levels_off = True

    def variance(self, mu: np.ndarray) -> np.ndarray:
        return mu**3

    def variance_slope(self, mu: np.ndarray) -> np.ndarray:
        return 3 * mu**2

    def deviance(self, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
        return (y - mu) ** 2 / (y * mu**2)

    def log_likelihood(self, y: np.ndarray, mu: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
        """At the estimated dispersion the scaled deviances average 1, so they need not be computed."""
        return -weights * (np.log(2 * np.pi * dispersion) + 3 * np.log(y) + 1) / 2


DISTRIBUTIONS: dict[str, type[Distribution]] = {
    "binomial": Binomial,
    "poisson": Poisson,
    "Negative Binomial": NegativeBinomial,
    "gaussian": Gaussian,
    "Gamma": Gamma,
    "inverse.gaussian": InverseGaussian,
}
