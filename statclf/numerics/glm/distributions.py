"""The exponential families: variance, deviance and likelihood, a value a row."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from statclf.numerics.glm.links import Curve


@dataclass(frozen=True)
class Distribution:
    variance: Curve
    variance_slope: Curve
    deviance: Callable[[np.ndarray, np.ndarray], np.ndarray]  # of y and μ, at weight 1
    # Of y, μ, weights and the dispersion.
    log_likelihood: Callable[[np.ndarray, np.ndarray, np.ndarray, float], np.ndarray]
    means: tuple[float, float]  # the open range of μ


def _divergence(y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """y log(y / μ) − (y − μ), without the cancellation that would swamp it for huge counts."""
    error, smaller = y - mu, np.minimum(y, mu) + (y == 0)
    return np.sign(error) * scipy.special.xlog1py(y, np.abs(error) / smaller) - error


def _binomial_deviance(y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    rest = 1 - y
    if not (y * rest != 0).any():
        return -2 * np.log(np.abs(rest - mu))
    return 2 * (_divergence(y, mu) + _divergence(rest, 1 - mu))


def _binomial_log_likelihood(y: np.ndarray, mu: np.ndarray, trials: np.ndarray, dispersion: float) -> np.ndarray:
    successes, trials = np.round(trials * y), np.round(trials)
    failures = trials - successes
    ways = -np.log1p(trials) - scipy.special.betaln(successes + 1, failures + 1)
    return ways + scipy.special.xlogy(successes, mu) + scipy.special.xlog1py(failures, -mu)


def _poisson_log_likelihood(y: np.ndarray, mu: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
    is_count = np.abs(y - np.round(y)) <= 1e-7 * np.maximum(y, 1)
    return weights * np.where(is_count, scipy.special.xlogy(y, mu) - mu - scipy.special.gammaln(y + 1), -np.inf)


def _gamma_log_likelihood(y: np.ndarray, mu: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
    shape = np.reciprocal(dispersion)
    return weights * (shape * (np.log(shape * y / mu) - y / mu) - np.log(y) - scipy.special.gammaln(shape))


BINOMIAL = Distribution(
    lambda mu: mu * (1 - mu), lambda mu: 1 - 2 * mu, _binomial_deviance, _binomial_log_likelihood, (0, 1)
)
POISSON = Distribution(
    np.positive, np.ones_like, lambda y, mu: 2 * _divergence(y, mu), _poisson_log_likelihood, (0, np.inf)
)
# The last two likelihoods, like R's, take the dispersion at its estimate, where the squared errors sum to a constant.
GAMMA = Distribution(
    np.square, lambda mu: 2 * mu, lambda y, mu: 2 * _divergence(mu, y) / mu, _gamma_log_likelihood, (0, np.inf)
)
GAUSSIAN = Distribution(
    np.ones_like,
    np.zeros_like,
    lambda y, mu: (y - mu) ** 2,
    lambda y, mu, weights, dispersion: -(np.log(2 * np.pi * dispersion / weights) + 1) / 2,
    (-np.inf, np.inf),
)
INVERSE_GAUSSIAN = Distribution(
    lambda mu: mu**3,
    lambda mu: 3 * mu**2,
    lambda y, mu: (y - mu) ** 2 / (y * mu**2),
    lambda y, mu, weights, dispersion: -weights * (np.log(2 * np.pi * dispersion) + 3 * np.log(y) + 1) / 2,
    (0, np.inf),
)
