"""Densities, tails and quantiles with R's conventions, at the limits of their parameters and far out in their tails.

A distribution holds one array for each parameter, as long as the values at which it is computed. The caller turns
NumPy's warnings off, since each case is computed for all values and then chosen where it applies.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import scipy

from statclf.numerics import tails

# R's tolerances for a count that rounding has moved, as in 0.07 * 100: relative for a value, and absolute for a limit.
_NEARLY_WHOLE = 1e-9
_NEARLY_REACHED = 1e-7
_UNDERFLOWING = 1e-280  # Below this SciPy's tails lose digits, and then become 0.
_LOG_HALF = math.log(0.5)
_EPSILON = np.finfo(float).eps
_INFINITY_AS_INTEGER = int(np.float64(np.inf).view(np.int64))


def is_nearly_whole(x: np.ndarray) -> np.ndarray:
    return ~(np.abs(x - np.rint(x)) > _NEARLY_WHOLE * np.maximum(1, np.abs(x)))


def _log_complement(log_p: np.ndarray) -> np.ndarray:
    return np.where(log_p > _LOG_HALF, np.log(-np.expm1(log_p)), np.log1p(-np.exp(log_p)))


def _in_order(x: np.ndarray) -> np.ndarray:
    """Floats as integers in the same order, between which a bisection takes at most 64 steps."""
    return np.sign(x).astype(np.int64) * np.abs(x).view(np.int64)


def _as_float(place: np.ndarray) -> np.ndarray:
    return np.sign(place) * np.abs(place).view(float)


class Distribution:
    """A subclass gives the density and the tails. The logarithms and quantiles follow, unless it has closed forms."""

    lowest: ClassVar[float] = -np.inf

    def where(self, chosen: np.ndarray) -> Self:
        return type(self)(*(parameter[chosen] for parameter in vars(self).values()))

    def is_valid(self) -> np.ndarray:
        raise NotImplementedError

    def has_quantiles(self) -> np.ndarray:
        """R's quantile functions allow slightly other parameters than the rest."""
        return self.is_valid()

    def log_density(self, x: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def density(self, x: np.ndarray) -> np.ndarray:
        return np.exp(self.log_density(x))

    def _tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        raise NotImplementedError

    def _log_far_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return np.log(self._tail(q, lower))

    def _inverse(self, p: np.ndarray, lower: bool) -> np.ndarray:
        """A quantile that may be wrong far out, and is checked."""
        raise NotImplementedError

    def tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        found = self._tail(q, lower)
        if (is_far := (found < _UNDERFLOWING) & np.isfinite(q) & (q >= self.lowest)).any():
            found[is_far] = np.exp(self.where(is_far)._log_far_tail(q[is_far], lower))
        return found

    def log_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        p = self._tail(q, lower)
        found = np.log(p)
        if (is_large := p > 0.5).any():
            found[is_large] = np.log1p(-self.where(is_large).tail(q[is_large], not lower))
        if (is_far := (p < _UNDERFLOWING) & np.isfinite(q) & (q >= self.lowest)).any():
            found[is_far] = self.where(is_far)._log_far_tail(q[is_far], lower)
        return found

    def quantile(self, p: np.ndarray, lower: bool, is_log: bool) -> np.ndarray:
        """Each is sought in its smaller tail, whose probability has more digits."""
        chance = np.exp(p) if is_log else p
        log_chance = p if is_log else np.log(p)
        other = -np.expm1(p) if is_log else 1 - p
        found = np.full(len(p), np.nan)
        for chosen, small, log_small, side in (
            (chance <= 0.5, chance, log_chance, lower),
            (chance > 0.5, other, np.log(other), not lower),
        ):
            if (chosen := chosen & (small >= 0)).any():
                found[chosen] = self.where(chosen)._small_quantile(small[chosen], log_small[chosen], side)
        return found

    def _small_quantile(self, p: np.ndarray, log_p: np.ndarray, lower: bool) -> np.ndarray:
        found = np.where(log_p == -np.inf, self.lowest if lower else np.inf, self._inverse(p, lower))
        is_wrong = ~(np.abs(self.log_tail(found, lower) - log_p) <= 1e-12 * np.abs(log_p)) & (log_p > -np.inf)
        if is_wrong.any():
            found[is_wrong] = self.where(is_wrong)._bisected(log_p[is_wrong], lower)
        return found

    def _bisected(self, log_p: np.ndarray, lower: bool) -> np.ndarray:
        low = _in_order(np.full(len(log_p), self.lowest))
        high = np.full(len(log_p), _INFINITY_AS_INTEGER)
        while (low < high - 1).any():
            middle = (low >> 1) + (high >> 1) + (low & high & 1)
            log_tail = self.log_tail(_as_float(middle), lower)
            is_reached = log_tail >= log_p if lower else log_tail <= log_p
            low = np.where(is_reached, low, middle)
            high = np.where(is_reached, middle, high)
        return _as_float(np.where(_as_float(low) == self.lowest, low, high))


@dataclass
class Normal(Distribution):
    mean: np.ndarray
    sd: np.ndarray

    def is_valid(self) -> np.ndarray:
        return self.sd >= 0

    def _standard(self, q: np.ndarray) -> np.ndarray:
        """With no spread, the mean itself counts in the lower tail."""
        gap = q - self.mean
        return np.where((self.sd == 0) & (gap == 0), np.inf, np.where(np.isinf(gap), gap, gap / self.sd))

    def log_density(self, x: np.ndarray) -> np.ndarray:
        found = -(self._standard(x) ** 2 + math.log(2 * math.pi)) / 2 - np.log(self.sd)
        at_point = np.where(x == self.mean, np.inf, -np.inf)
        return np.where(
            self.sd == np.inf, -np.inf, np.where((self.sd == 0) & ~np.isnan(x - self.mean), at_point, found)
        )

    def density(self, x: np.ndarray) -> np.ndarray:
        found = np.exp(-(((x - self.mean) / self.sd) ** 2) / 2) / math.sqrt(2 * math.pi) / self.sd
        return np.where(np.isnan(found), super().density(x), found) if np.isnan(found).any() else found

    def tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return scipy.special.ndtr(self._standard(q) * (1 if lower else -1))

    def log_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return scipy.special.log_ndtr(self._standard(q) * (1 if lower else -1))

    def quantile(self, p: np.ndarray, lower: bool, is_log: bool) -> np.ndarray:
        z = (scipy.special.ndtri_exp if is_log else scipy.special.ndtri)(p) * (1 if lower else -1)
        return np.where(np.isinf(z), z, self.mean + self.sd * z)


@dataclass
class Logistic(Distribution):
    location: np.ndarray
    scale: np.ndarray

    def is_valid(self) -> np.ndarray:
        return self.scale > 0

    def has_quantiles(self) -> np.ndarray:
        return self.scale >= 0

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return self.log_tail(x, True) + self.log_tail(x, False) - np.log(self.scale)

    def density(self, x: np.ndarray) -> np.ndarray:
        return self.tail(x, True) * self.tail(x, False) / self.scale

    def tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return scipy.special.expit((q - self.location) / self.scale * (1 if lower else -1))

    def log_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return scipy.special.log_expit((q - self.location) / self.scale * (1 if lower else -1))

    def quantile(self, p: np.ndarray, lower: bool, is_log: bool) -> np.ndarray:
        z = (p - _log_complement(p) if is_log else scipy.special.logit(p)) * (1 if lower else -1)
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
        return np.where(self.min < self.max, ((self.min <= x) & (x <= self.max)) / (self.max - self.min), np.nan)

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return np.log(self.density(x))

    def tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        width = self.max - self.min
        share = np.where(q >= self.max, lower, np.clip((q - self.min if lower else self.max - q) / width, 0, 1))
        return np.where(np.isfinite(width), share, np.nan)

    def log_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return np.log(self.tail(q, lower))

    def quantile(self, p: np.ndarray, lower: bool, is_log: bool) -> np.ndarray:
        chance = np.exp(p) if is_log else p
        share = chance if lower else -np.expm1(p) if is_log else 1 - p
        return np.where((chance >= 0) & (p <= (not is_log)), self.min + share * (self.max - self.min), np.nan)


@dataclass
class Exponential(Distribution):
    rate: np.ndarray

    def is_valid(self) -> np.ndarray:
        return self.rate >= 0

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return np.where(self.rate == np.inf, np.nan, np.where(x < 0, -np.inf, np.log(self.rate) - x * self.rate))

    def density(self, x: np.ndarray) -> np.ndarray:
        return np.where(x < 0, 0, np.exp(-x * self.rate)) * self.rate

    def tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return -np.expm1(self.log_tail(q, False)) if lower else np.exp(self.log_tail(q, False))

    def log_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        upper = np.where(q > 0, -q * self.rate, 0.0)
        return _log_complement(upper) if lower else upper

    def quantile(self, p: np.ndarray, lower: bool, is_log: bool) -> np.ndarray:
        log_p = p if is_log else np.log(p)
        upper = log_p if not lower else _log_complement(p) if is_log else np.log1p(-p)
        return np.where(log_p <= 0, np.where(upper == 0, 0, -upper / self.rate), np.nan)


@dataclass
class ChiSquared(Distribution):
    df: np.ndarray
    lowest = 0.0

    def is_valid(self) -> np.ndarray:
        return self.df >= 0

    def log_density(self, x: np.ndarray) -> np.ndarray:
        inside = tails.log_poisson_term(self.df / 2, x / 2) + np.log(self.df / 2) - np.log(x)
        at_zero = np.where(self.df == 2, _LOG_HALF, (2 - self.df) * np.inf)
        return np.where(x == 0, at_zero, np.where((x < 0) | (self.df == np.inf), -np.inf, inside))

    def _tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return np.where(q <= 0, not lower, np.where(q == np.inf, lower, tails.gamma_tail(q / 2, self.df / 2, lower)))

    def _log_far_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        is_empty = (self.df == 0) | (self.df == np.inf) | (q == 0)
        return np.where(is_empty, -np.inf, tails.log_far_gamma_tail(q / 2, self.df / 2, lower))

    def _inverse(self, p: np.ndarray, lower: bool) -> np.ndarray:
        return 2 * (scipy.special.gammaincinv if lower else scipy.special.gammainccinv)(self.df / 2, p)


@dataclass
class Student(Distribution):
    df: np.ndarray

    def is_valid(self) -> np.ndarray:
        return self.df > 0

    def _log_odds(self, x: np.ndarray) -> np.ndarray:
        """Of df / (df + x²), which has a beta distribution."""
        return np.log(self.df) - 2 * np.log(np.abs(x))

    def log_density(self, x: np.ndarray) -> np.ndarray:
        at_zero = np.log(scipy.special.poch(self.df / 2, 0.5) / np.sqrt(self.df * math.pi))
        finite = at_zero + (self.df + 1) / 2 * scipy.special.log_expit(self._log_odds(x))
        return np.where(self.df == np.inf, -(x * x + math.log(2 * math.pi)) / 2, finite)

    def _tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        q = q if lower else -q
        ratio = q * q / self.df
        outer = tails.beta_tail(1 / (1 + ratio), 1 / (1 + 1 / ratio), self.df / 2, np.array(0.5)) / 2
        return np.where(self.df == np.inf, scipy.special.ndtr(q), np.where(q > 0, 1 - outer, outer))

    def _log_far_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        finite = tails.log_far_beta_tail(self._log_odds(q), self.df / 2, np.full(len(q), 0.5)) + _LOG_HALF
        return np.where(self.df == np.inf, scipy.special.log_ndtr(-np.abs(q)), finite)

    def _inverse(self, p: np.ndarray, lower: bool) -> np.ndarray:
        return np.where(p == 0.5, 0, scipy.special.stdtrit(self.df, p) * (1 if lower else -1))


@dataclass
class Fisher(Distribution):
    """With infinite degrees of freedom on one side, it or its reciprocal is a chi-squared over its own."""

    df1: np.ndarray
    df2: np.ndarray
    lowest = 0.0

    def is_valid(self) -> np.ndarray:
        return (self.df1 > 0) & (self.df2 > 0)

    def _by_case(self, finite: np.ndarray, first: np.ndarray, second: np.ndarray, neither: np.ndarray) -> np.ndarray:
        """The values for where both degrees of freedom are finite, only the first, only the second, or neither."""
        if_first = np.where(self.df2 < np.inf, finite, first)
        return np.where(self.df1 < np.inf, if_first, np.where(self.df2 < np.inf, second, neither))

    def _shares(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        odds = x * (self.df1 / self.df2)
        return 1 / (1 + 1 / odds), 1 / (1 + odds)

    def log_density(self, x: np.ndarray) -> np.ndarray:
        a = self.df1 / 2
        b = self.df2 / 2
        inside = self._by_case(
            tails.log_binomial_term(a, b, *self._shares(x)) - np.log(1 / a + 1 / b),
            tails.log_poisson_term(a, a * x) + np.log(a),
            tails.log_poisson_term(b, b / x) + np.log(b),
            np.where(x == 1, np.inf, -np.inf),
        )
        at_zero = np.where(self.df1 == 2, 0, (2 - self.df1) * np.inf)
        return np.where(x == 0, at_zero, np.where((x < 0) | (x == np.inf), -np.inf, inside - np.log(x)))

    def _tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        a = self.df1 / 2
        b = self.df2 / 2
        x, y = self._shares(q)
        inside = self._by_case(
            tails.beta_tail(x, y, a, b) if lower else tails.beta_tail(y, x, b, a),
            tails.gamma_tail(a * q, a, lower),
            tails.gamma_tail(b / q, b, not lower),
            np.heaviside(q - 1 if lower else 1 - q, 0.5),
        )
        return np.where(q <= 0, not lower, np.where(q == np.inf, lower, inside))

    def _log_far_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        a = self.df1 / 2
        b = self.df2 / 2
        log_odds = np.log(q) + np.log(a / b)
        found = self._by_case(
            tails.log_far_beta_tail(log_odds, a, b) if lower else tails.log_far_beta_tail(-log_odds, b, a),
            tails.log_far_gamma_tail(a * q, a, lower),
            tails.log_far_gamma_tail(b / q, b, not lower),
            np.array(-np.inf),
        )
        return np.where(np.isnan(found), -np.inf, found)

    def _inverse(self, p: np.ndarray, lower: bool) -> np.ndarray:
        if lower:
            return scipy.special.fdtri(self.df1, self.df2, p)
        return 1 / scipy.special.fdtri(self.df2, self.df1, p)


class Counts(Distribution):
    lowest = 0.0

    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean, and the greatest possible count."""
        raise NotImplementedError

    def _log_term(self, count: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def log_density(self, x: np.ndarray) -> np.ndarray:
        is_count = is_nearly_whole(x) & (x >= 0) & (x < np.inf)
        return np.where(is_count, self._log_term(np.rint(x)), -np.inf)

    def quantile(self, p: np.ndarray, lower: bool, is_log: bool) -> np.ndarray:
        """The least count whose tail reaches p. The tail of a count gives that count, despite rounding."""
        mean, most = self._moments()
        none, every = (-np.inf, 0) if is_log else (0, 1)
        is_inside = (p > none) & (p < every)
        target = p * (1 + 8 * _EPSILON * (-1 if lower != is_log else 1))
        target = np.where(target < every, target, p)

        def is_reached(count: np.ndarray) -> np.ndarray:
            found = self.log_tail(count, lower) if is_log else self.tail(count, lower)
            return ~(found < target if lower else found > target) | ~is_inside

        low = np.full(len(p), -1.0)
        high = np.minimum(np.ceil(mean + 4 * np.sqrt(mean)), most)
        while not (reached := is_reached(high) | (high == most)).all():
            high = np.where(reached, high, np.minimum(2 * high + 1, most))
        while (is_open := (low < (middle := np.floor(low / 2 + high / 2))) & (middle < high)).any():
            reached = is_reached(middle)
            low = np.where(is_open & ~reached, middle, low)
            high = np.where(is_open & reached, middle, high)
        at_end = np.where((p == every) == lower, most, 0)
        return np.where(is_inside, high, np.where((p == none) | (p == every), at_end, np.nan))


@dataclass
class Binomial(Counts):
    size: np.ndarray
    prob: np.ndarray

    def is_valid(self) -> np.ndarray:
        return self.has_quantiles() & is_nearly_whole(self.size)

    def has_quantiles(self) -> np.ndarray:
        return (self.size >= 0) & (self.size < np.inf) & (self.prob >= 0) & (self.prob <= 1)

    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        return self.size * self.prob, np.where(self.prob > 0, np.rint(self.size), 0)

    def _log_term(self, count: np.ndarray) -> np.ndarray:
        rest = np.rint(self.size) - count
        return np.where(rest < 0, -np.inf, tails.log_binomial_term(count, rest, self.prob, 1 - self.prob))

    def _tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        count = np.floor(q + _NEARLY_REACHED)
        rest = np.rint(self.size) - count
        if lower:
            inside = tails.beta_tail(1 - self.prob, self.prob, rest, count + 1)
        else:
            inside = tails.beta_tail(self.prob, 1 - self.prob, count + 1, rest)
        return np.where(q < 0, not lower, np.where(rest <= 0, lower, inside))

    def _log_far_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        count = np.floor(q + _NEARLY_REACHED)
        rest = np.rint(self.size) - count
        log_odds = scipy.special.logit(self.prob)
        if lower:
            return tails.log_far_beta_tail(-log_odds, rest, count + 1)
        return np.where(rest <= 0, -np.inf, tails.log_far_beta_tail(log_odds, count + 1, rest))


@dataclass
class Poisson(Counts):
    lambda_: np.ndarray

    def is_valid(self) -> np.ndarray:
        return self.lambda_ >= 0

    def has_quantiles(self) -> np.ndarray:
        return self.is_valid() & (self.lambda_ < np.inf)

    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        return self.lambda_, np.where(self.lambda_ > 0, np.inf, 0)

    def _log_term(self, count: np.ndarray) -> np.ndarray:
        return tails.log_poisson_term(count, self.lambda_)

    def _tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        inside = tails.gamma_tail(self.lambda_, np.floor(q + _NEARLY_REACHED) + 1, not lower)
        return np.where(q < 0, not lower, np.where(q == np.inf, lower, inside))

    def _log_far_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return tails.log_far_gamma_tail(self.lambda_, np.floor(q + _NEARLY_REACHED) + 1, not lower)


@dataclass
class OfScipy(Distribution):
    """One of SciPy's, by its name and its arguments. Unlike R's, it has no limits at the ends of their ranges."""

    name: str
    arguments: tuple[np.ndarray | float, ...]

    def _apply(self, method: str, *values: np.ndarray) -> np.ndarray:
        return getattr(getattr(scipy.stats, self.name), method)(*values, *self.arguments)

    def _is_of_counts(self) -> bool:
        return isinstance(getattr(scipy.stats, self.name), scipy.stats.rv_discrete)

    def _reached(self, q: np.ndarray) -> np.ndarray:
        return np.floor(q + _NEARLY_REACHED) if self._is_of_counts() else q

    def where(self, chosen: np.ndarray) -> Self:
        return type(self)(self.name, tuple(np.broadcast_to(each, chosen.shape)[chosen] for each in self.arguments))

    def is_valid(self) -> np.ndarray:
        return ~np.isnan(self._apply("support")[0])

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return self._apply("logpmf" if self._is_of_counts() else "logpdf", x)

    def tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return self._apply("cdf" if lower else "sf", self._reached(q))

    def log_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return self._apply("logcdf" if lower else "logsf", self._reached(q))

    def quantile(self, p: np.ndarray, lower: bool, is_log: bool) -> np.ndarray:
        """SciPy puts the least quantile of counts one below the least count."""
        return np.maximum(self._apply("ppf" if lower else "isf", np.exp(p) if is_log else p), self._apply("support")[0])
