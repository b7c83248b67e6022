"""Link functions. Probabilities and slopes are held off 0 and 1 where R holds them, so that iterations agree."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

EPSILON = float(np.finfo(float).eps)
_LEAST_MEAN = 1e-100  # R stops at EPSILON, which would spoil a response in tiny units

Curve = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Link:
    forward: Curve  # η of μ
    mean: Curve  # μ of η; NaN where η is not valid
    slope: Curve  # μ′
    bend: Curve  # μ″ / μ′
    # log μ, log(1 − μ) and log μ′, exact however far out η is. Only links onto all of (0, 1) have them.
    logs: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]] | None = None
    both: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]] | None = None  # μ and μ′, where they share their work

    def mean_and_slope(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.both(eta) if self.both else (self.mean(eta), self.slope(eta))


def _logit(mu: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.log(mu / (1 - mu))


def _odds(eta: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """With the rows at which they are held, if there are any."""
    odds = np.exp(eta)
    held = np.abs(eta) > 30
    if not held.any():
        return odds, None
    odds[held] = np.where(eta[held] < 0, EPSILON, 1 / EPSILON)
    return odds, held


def _logistic(eta: np.ndarray) -> np.ndarray:
    odds, _ = _odds(eta)
    return odds / (1 + odds)


def _logistic_and_slope(eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    odds, held = _odds(eta)
    total = 1 + odds
    slope = odds / (total * total)
    if held is not None:
        slope[held] = EPSILON
    return odds / total, slope


def _logistic_logs(eta: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    log_mu = scipy.special.log_expit(eta)
    log_rest = scipy.special.log_expit(-eta)
    return log_mu, log_rest, log_mu + log_rest


def _inside(probability: np.ndarray) -> np.ndarray:
    return np.clip(probability, EPSILON, 1 - EPSILON)


def _hazard(eta: np.ndarray) -> np.ndarray:
    return np.exp(np.minimum(eta, 700))


def _exponential(eta: np.ndarray) -> np.ndarray:
    return np.maximum(np.exp(eta), _LEAST_MEAN)


def _cauchy(eta: np.ndarray) -> np.ndarray:
    return np.arctan2(1, -eta) / np.pi


def _positive(eta: np.ndarray) -> np.ndarray:
    return np.where(eta > 0, eta, np.nan)


LINKS = {
    "logit": Link(
        _logit,
        _logistic,
        lambda eta: _logistic_and_slope(eta)[1],
        lambda eta: -np.tanh(eta / 2),
        _logistic_logs,
        _logistic_and_slope,
    ),
    "probit": Link(
        lambda mu: scipy.special.ndtri(mu),
        lambda eta: _inside(scipy.special.ndtr(eta)),
        lambda eta: np.maximum(np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi), EPSILON),
        lambda eta: -eta,
        lambda eta: (scipy.special.log_ndtr(eta), scipy.special.log_ndtr(-eta), -(eta**2 + np.log(2 * np.pi)) / 2),
    ),
    "cloglog": Link(
        lambda mu: np.log(-np.log1p(-mu)),
        lambda eta: _inside(-np.expm1(-_hazard(eta))),
        lambda eta: np.maximum(np.exp(eta - _hazard(eta)), EPSILON),
        lambda eta: 1 - _hazard(eta),
        lambda eta: (np.where(eta < -40, eta, np.log(-np.expm1(-_hazard(eta)))), -_hazard(eta), eta - _hazard(eta)),
    ),
    "cauchit": Link(
        lambda mu: np.tan(np.pi * (mu - 0.5)),
        lambda eta: _inside(_cauchy(eta)),
        lambda eta: np.maximum(1 / (np.pi * (1 + eta**2)), EPSILON),
        lambda eta: -2 * eta / (1 + eta**2),
        lambda eta: (np.log(_cauchy(eta)), np.log(_cauchy(-eta)), -np.log(np.pi * (1 + eta**2))),
    ),
    "log": Link(np.log, _exponential, _exponential, np.ones_like),
    "identity": Link(np.positive, np.positive, np.ones_like, np.zeros_like),
    "sqrt": Link(np.sqrt, lambda eta: _positive(eta) ** 2, lambda eta: 2 * eta, np.reciprocal),
    "inverse": Link(np.reciprocal, np.reciprocal, lambda eta: -1 / eta**2, lambda eta: -2 / eta),
    "1/mu^2": Link(
        lambda mu: mu**-2.0, lambda eta: _positive(eta) ** -0.5, lambda eta: -0.5 * eta**-1.5, lambda eta: -1.5 / eta
    ),
}
