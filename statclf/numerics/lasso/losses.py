"""The four losses of a penalised fit. Arrays have a row for each linear predictor and a column for each case."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy


class Curvature(NamedTuple):
    """A case's Hessian in its linear predictors is diag(spread) − spread share'. Only a multinomial has shares."""

    spread: np.ndarray
    share: np.ndarray


class Loss(NamedTuple):
    mean: Callable[[np.ndarray], np.ndarray]
    spread: Callable[[np.ndarray], np.ndarray]  # of the mean
    deviance: Callable[[np.ndarray, np.ndarray], np.ndarray]  # of y and the linear predictors, for each case
    shares: bool = False

    def curvature(self, eta: np.ndarray, weights: np.ndarray) -> Curvature:
        mean = self.mean(eta)
        return Curvature(weights * self.spread(mean), mean if self.shares else np.zeros_like(mean))


def _binomial_deviance(y: np.ndarray, eta: np.ndarray) -> np.ndarray:
    softplus = np.maximum(eta, 0) + np.log1p(np.exp(-np.abs(eta)))
    return 2 * (softplus - y * eta - scipy.special.entr(y) - scipy.special.entr(1 - y))[0]


def _multinomial_deviance(y: np.ndarray, eta: np.ndarray) -> np.ndarray:
    return -2 * (y * scipy.special.log_softmax(eta, axis=0) + scipy.special.entr(y)).sum(axis=0)


LOSSES = {
    "gaussian": Loss(lambda eta: eta, np.ones_like, lambda y, eta: (y - eta)[0] ** 2),
    "binomial": Loss(lambda eta: scipy.special.expit(eta), lambda p: p * (1 - p), _binomial_deviance),
    "poisson": Loss(np.exp, lambda mean: mean, lambda y, eta: 2 * scipy.special.kl_div(y, np.exp(eta))[0]),
    "multinomial": Loss(
        lambda eta: scipy.special.softmax(eta, axis=0), lambda p: p, _multinomial_deviance, shares=True
    ),
}
