"""The link functions of generalised linear models. A link g ties the mean μ to the linear predictor: η = g(μ).

Far out, a probability would round to exactly 0 or 1, and its row's working weight would be 0/0. So probabilities and
slopes are clamped just inside their range, at the same values as in R, which makes our iterations agree with R's. Code
that needs the exact values out there uses the link's `logs`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import scipy

EPSILON = float(np.finfo(float).eps)
LARGEST_LOGIT = 30  # Where |η| is larger, the logit link clamps the odds at EPSILON or its reciprocal.
_LEAST_MEAN = 1e-100  # The log link clamps here. R clamps at EPSILON, which would spoil a response in tiny units.
_LARGEST_EXPONENT = 700  # exp overflows a little above this.

Curve: TypeAlias = Callable[[np.ndarray], np.ndarray]
Logs: TypeAlias = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True, kw_only=True)
class Link:
    """A link and its derivatives. All but `forward` are functions of η, and μ′ means dμ/dη."""

    forward: Curve  # η from μ
    mean: Curve  # μ, or NaN where η is not valid
    slope: Curve  # μ′
    relative_curvature: Curve  # μ″ / μ′
    # log μ, log(1 − μ) and log μ′, exact however far out η is. Only links onto all of (0, 1) have these.
    logs: Callable[[np.ndarray], Logs] | None = None
    # μ and μ′ together, for a link in which they share most of their work.
    together: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]] | None = None
    # Whether μ nears 0 and 1 only as a power of η. The likelihood can then have several maxima.
    has_heavy_tails: bool = False

    def mean_and_slope(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.together is not None:
            return self.together(eta)
        return self.mean(eta), self.slope(eta)


def _clamped(probability: np.ndarray) -> np.ndarray:
    return np.clip(probability, EPSILON, 1 - EPSILON)


def _positive_or_nan(eta: np.ndarray) -> np.ndarray:
    return np.where(eta > 0, eta, np.nan)


# Logit: μ = exp(η) / (1 + exp(η))


def _logit(mu: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.log(mu / (1 - mu))


def _clamped_odds(eta: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the odds exp(η), and a mask of the rows at which they are clamped, or None if there are none."""
    odds = np.exp(eta)
    is_clamped = np.abs(eta) > LARGEST_LOGIT
    if not np.count_nonzero(is_clamped):
        return odds, None
    odds[is_clamped] = np.where(eta[is_clamped] < 0, EPSILON, 1 / EPSILON)
    return odds, is_clamped


def _logit_mean(eta: np.ndarray) -> np.ndarray:
    odds, _ = _clamped_odds(eta)
    return odds / (1 + odds)


def _logit_mean_and_slope(eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    odds, is_clamped = _clamped_odds(eta)
    total = 1 + odds
    slope = odds / (total * total)
    if is_clamped is not None:
        slope[is_clamped] = EPSILON
    return odds / total, slope


def _logit_logs(eta: np.ndarray) -> Logs:
    log_mu = scipy.special.log_expit(eta)
    log_rest = scipy.special.log_expit(-eta)
    return log_mu, log_rest, log_mu + log_rest


_LOGIT = Link(
    forward=_logit,
    mean=_logit_mean,
    slope=lambda eta: _logit_mean_and_slope(eta)[1],
    relative_curvature=lambda eta: -np.tanh(eta / 2),
    logs=_logit_logs,
    together=_logit_mean_and_slope,
)


# Probit: μ is the standard normal distribution function of η


def _probit_logs(eta: np.ndarray) -> Logs:
    log_density = -(eta**2 + np.log(2 * np.pi)) / 2
    return scipy.special.log_ndtr(eta), scipy.special.log_ndtr(-eta), log_density


_PROBIT = Link(
    forward=lambda mu: scipy.special.ndtri(mu),  # The lambda keeps scipy.special from loading before it is used.
    mean=lambda eta: _clamped(scipy.special.ndtr(eta)),
    slope=lambda eta: np.maximum(np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi), EPSILON),
    relative_curvature=np.negative,
    logs=_probit_logs,
)


# Complementary log-log: μ = 1 − exp(−h), for the hazard h = exp(η)


def _hazard(eta: np.ndarray) -> np.ndarray:
    return np.exp(np.minimum(eta, _LARGEST_EXPONENT))


def _cloglog_logs(eta: np.ndarray) -> Logs:
    hazard = _hazard(eta)
    # Below −40, μ equals the hazard in every digit, so log μ is η, even where the hazard underflows.
    log_mu = np.where(eta < -40, eta, np.log(-np.expm1(-hazard)))
    return log_mu, -hazard, eta - hazard


_CLOGLOG = Link(
    forward=lambda mu: np.log(-np.log1p(-mu)),
    mean=lambda eta: _clamped(-np.expm1(-_hazard(eta))),
    slope=lambda eta: np.maximum(np.exp(eta - _hazard(eta)), EPSILON),
    relative_curvature=lambda eta: 1 - _hazard(eta),
    logs=_cloglog_logs,
)


# Cauchit: μ is the standard Cauchy distribution function of η


def _cauchy(eta: np.ndarray) -> np.ndarray:
    """Return 1/2 + arctan(η)/π, in a form that keeps its digits in the lower tail."""
    return np.arctan2(1, -eta) / np.pi


def _cauchit_logs(eta: np.ndarray) -> Logs:
    log_density = -np.log(np.pi * (1 + eta**2))
    return np.log(_cauchy(eta)), np.log(_cauchy(-eta)), log_density


_CAUCHIT = Link(
    forward=lambda mu: np.tan(np.pi * (mu - 0.5)),
    mean=lambda eta: _clamped(_cauchy(eta)),
    slope=lambda eta: np.maximum(1 / (np.pi * (1 + eta**2)), EPSILON),
    relative_curvature=lambda eta: -2 * eta / (1 + eta**2),
    logs=_cauchit_logs,
    has_heavy_tails=True,
)


# The logarithm and the powers


def _exponential(eta: np.ndarray) -> np.ndarray:
    return np.maximum(np.exp(eta), _LEAST_MEAN)


_LOG = Link(forward=np.log, mean=_exponential, slope=_exponential, relative_curvature=np.ones_like)
_IDENTITY = Link(forward=np.positive, mean=np.positive, slope=np.ones_like, relative_curvature=np.zeros_like)
_SQUARE_ROOT = Link(
    forward=np.sqrt,
    mean=lambda eta: _positive_or_nan(eta) ** 2,
    slope=lambda eta: 2 * eta,
    relative_curvature=np.reciprocal,
)
_INVERSE = Link(
    forward=np.reciprocal,
    mean=np.reciprocal,
    slope=lambda eta: -1 / eta**2,
    relative_curvature=lambda eta: -2 / eta,
)
_INVERSE_SQUARE = Link(
    forward=lambda mu: mu**-2.0,
    mean=lambda eta: _positive_or_nan(eta) ** -0.5,
    slope=lambda eta: -0.5 * eta**-1.5,
    relative_curvature=lambda eta: -1.5 / eta,
)

LINKS = {
    "logit": _LOGIT,
    "probit": _PROBIT,
    "cloglog": _CLOGLOG,
    "cauchit": _CAUCHIT,
    "log": _LOG,
    "identity": _IDENTITY,
    "sqrt": _SQUARE_ROOT,
    "inverse": _INVERSE,
    "1/mu^2": _INVERSE_SQUARE,
}
