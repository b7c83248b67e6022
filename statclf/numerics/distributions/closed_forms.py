"""The distributions whose tails and quantiles have closed forms: normal, logistic, uniform and exponential.

`distribution.py` describes the methods. The special cases here are R's answers at the limits of the parameters.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from statclf.numerics.distributions.distribution import Distribution


def _log_complement(log_p: np.ndarray) -> np.ndarray:
    """Compute log(1 − p) from log p, by whichever form keeps its digits."""
    return np.where(log_p > math.log(0.5), np.log(-np.expm1(log_p)), np.log1p(-np.exp(log_p)))


def _mirrored_if_upper(z: np.ndarray, lower: bool) -> np.ndarray:
    """The upper tail of a symmetric distribution at z is its lower tail at −z."""
    return z * (1 if lower else -1)


@dataclass
class Normal(Distribution):
    """With a standard deviation of zero, all the probability lies at the mean."""

    mean: np.ndarray
    sd: np.ndarray

    def is_valid(self) -> np.ndarray:
        return self.sd >= 0

    def _standardised(self, q: np.ndarray) -> np.ndarray:
        distance = q - self.mean
        z = np.where(np.isinf(distance), distance, distance / self.sd)
        # With no spread, the mean itself counts in the lower tail.
        return np.where((self.sd == 0) & (distance == 0), np.inf, z)

    def density(self, x: np.ndarray) -> np.ndarray:
        z = (x - self.mean) / self.sd
        density = np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi) / self.sd
        is_special = np.isnan(density)
        return np.where(is_special, super().density(x), density) if is_special.any() else density

    def log_density(self, x: np.ndarray) -> np.ndarray:
        ordinary = -(self._standardised(x) ** 2 + math.log(2 * math.pi)) / 2 - np.log(self.sd)
        is_point = (self.sd == 0) & ~np.isnan(x - self.mean)
        of_point = np.where(x == self.mean, np.inf, -np.inf)
        return np.select([self.sd == np.inf, is_point], [-np.inf, of_point], ordinary)

    def tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return scipy.special.ndtr(_mirrored_if_upper(self._standardised(q), lower))

    def log_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return scipy.special.log_ndtr(_mirrored_if_upper(self._standardised(q), lower))

    def quantile(self, p: np.ndarray, lower: bool, is_log: bool) -> np.ndarray:
        z = scipy.special.ndtri_exp(p) if is_log else scipy.special.ndtri(p)
        z = _mirrored_if_upper(z, lower)
        return np.where(np.isinf(z), z, self.mean + self.sd * z)


@dataclass
class Logistic(Distribution):
    location: np.ndarray
    scale: np.ndarray

    def is_valid(self) -> np.ndarray:
        return self.scale > 0

    def has_quantiles(self) -> np.ndarray:
        return self.scale >= 0

    def density(self, x: np.ndarray) -> np.ndarray:
        return self.tail(x, lower=True) * self.tail(x, lower=False) / self.scale

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return self.log_tail(x, lower=True) + self.log_tail(x, lower=False) - np.log(self.scale)

    def tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return scipy.special.expit(_mirrored_if_upper((q - self.location) / self.scale, lower))

    def log_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return scipy.special.log_expit(_mirrored_if_upper((q - self.location) / self.scale, lower))

    def quantile(self, p: np.ndarray, lower: bool, is_log: bool) -> np.ndarray:
        log_odds = p - _log_complement(p) if is_log else scipy.special.logit(p)
        z = _mirrored_if_upper(log_odds, lower)
        return np.where(np.isinf(z), z, self.location + self.scale * z)


@dataclass
class Uniform(Distribution):
    min: np.ndarray
    max: np.ndarray

    def is_valid(self) -> np.ndarray:
        return self.min <= self.max

    def has_quantiles(self) -> np.ndarray:
        return self.is_valid() & np.isfinite(self.max - self.min)

    def density(self, x: np.ndarray) -> np.ndarray:
        is_inside = (self.min <= x) & (x <= self.max)
        return np.where(self.min < self.max, is_inside / (self.max - self.min), np.nan)

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return np.log(self.density(x))

    def tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        width = self.max - self.min
        covered = q - self.min if lower else self.max - q
        # The first case also serves a width of zero.
        share = np.where(q >= self.max, float(lower), np.clip(covered / width, 0, 1))
        return np.where(np.isfinite(width), share, np.nan)

    def log_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return np.log(self.tail(q, lower))

    def quantile(self, p: np.ndarray, lower: bool, is_log: bool) -> np.ndarray:
        if is_log:
            is_probability = p <= 0
            share_below = np.exp(p) if lower else -np.expm1(p)
        else:
            is_probability = (p >= 0) & (p <= 1)
            share_below = p if lower else 1 - p
        return np.where(is_probability, self.min + share_below * (self.max - self.min), np.nan)


@dataclass
class Exponential(Distribution):
    rate: np.ndarray

    def is_valid(self) -> np.ndarray:
        return self.rate >= 0

    def density(self, x: np.ndarray) -> np.ndarray:
        return np.where(x < 0, 0, np.exp(-x * self.rate)) * self.rate

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return np.select([self.rate == np.inf, x < 0], [np.nan, -np.inf], np.log(self.rate) - x * self.rate)

    def tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        log_upper = self.log_tail(q, lower=False)
        return -np.expm1(log_upper) if lower else np.exp(log_upper)

    def log_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        log_upper = np.where(q > 0, -q * self.rate, 0.0)
        return _log_complement(log_upper) if lower else log_upper

    def quantile(self, p: np.ndarray, lower: bool, is_log: bool) -> np.ndarray:
        log_p = p if is_log else np.log(p)
        if not lower:
            log_upper = log_p
        elif is_log:
            log_upper = _log_complement(p)
        else:
            log_upper = np.log1p(-p)
        quantiles = np.where(log_upper == 0, 0, -log_upper / self.rate)
        return np.where(log_p <= 0, quantiles, np.nan)
