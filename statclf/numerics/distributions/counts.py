"""The binomial and Poisson distributions. `distribution.py` describes the methods.

As in R, a number that rounding has moved off a whole one, such as 0.07 * 100, counts as that whole number.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from statclf.numerics.distributions import tails
from statclf.numerics.distributions.distribution import WithFarTails

# These are R's tolerances: a relative one for a count, and an absolute one for the limit of a tail.
_NEARLY_WHOLE = 1e-9
_NEARLY_REACHED = 1e-7
# A computed tail may be out by this share, and must still give back its own count as a quantile.
_TAIL_ROUNDING = 8 * np.finfo(float).eps


def is_nearly_whole(x: np.ndarray) -> np.ndarray:
    return ~(np.abs(x - np.rint(x)) > _NEARLY_WHOLE * np.maximum(1, np.abs(x)))


def count_at_most(q: np.ndarray) -> np.ndarray:
    """The greatest count that the limit of a tail includes."""
    return np.floor(q + _NEARLY_REACHED)


class _OfCounts(WithFarTails):
    lowest = 0.0

    @abstractmethod
    def _mean(self) -> np.ndarray: ...

    @abstractmethod
    def _greatest_count(self) -> np.ndarray: ...

    @abstractmethod
    def _log_probability(self, count: np.ndarray) -> np.ndarray: ...

    def log_density(self, x: np.ndarray) -> np.ndarray:
        is_count = is_nearly_whole(x) & (x >= 0) & (x < np.inf)
        return np.where(is_count, self._log_probability(np.rint(x)), -np.inf)

    def quantile(self, p: np.ndarray, lower: bool, is_log: bool) -> np.ndarray:
        """Find the least count whose lower tail is at least p, or whose upper tail is at most p."""
        impossible = -np.inf if is_log else 0
        certain = 0 if is_log else 1
        is_between = (p > impossible) & (p < certain)
        # Make the target easier to reach. Logarithms are negative, so for them the factor goes the other way.
        shrinks = lower != is_log
        target = p * (1 - _TAIL_ROUNDING if shrinks else 1 + _TAIL_ROUNDING)
        target = np.where(target < certain, target, p)

        def is_reached(count: np.ndarray) -> np.ndarray:
            tail = self.log_tail(count, lower) if is_log else self.tail(count, lower)
            falls_short = tail < target if lower else tail > target
            return ~(falls_short & is_between)

        greatest = self._greatest_count()
        guess = np.ceil(self._mean() + 4 * np.sqrt(self._mean()))
        counts = _least_count(is_reached, guess, greatest)
        gives_zero = p == (impossible if lower else certain)
        gives_greatest = p == (certain if lower else impossible)
        return np.select([is_between, gives_zero, gives_greatest], [counts, 0, greatest], np.nan)


def _least_count(is_reached: Callable[[np.ndarray], np.ndarray], guess: np.ndarray, greatest: np.ndarray) -> np.ndarray:
    """Find each least count that passes the test, by doubling the guess until it passes and then bisecting."""
    high = np.minimum(guess, greatest)
    while True:
        is_high_enough = is_reached(high) | (high == greatest)
        if is_high_enough.all():
            break
        high = np.where(is_high_enough, high, np.minimum(2 * high + 1, greatest))
    low = np.full(len(high), -1.0)
    while True:
        middle = np.floor(low / 2 + high / 2)
        is_open = (low < middle) & (middle < high)
        if not is_open.any():
            return high
        passes = is_reached(middle)
        low = np.where(is_open & ~passes, middle, low)
        high = np.where(is_open & passes, middle, high)


@dataclass
class Binomial(_OfCounts):
    """P(X > k) is the lower tail at `prob` of a beta distribution with the shapes k + 1 and size − k."""

    size: np.ndarray
    prob: np.ndarray

    def is_valid(self) -> np.ndarray:
        return self.has_quantiles() & is_nearly_whole(self.size)

    def has_quantiles(self) -> np.ndarray:
        return (self.size >= 0) & (self.size < np.inf) & (self.prob >= 0) & (self.prob <= 1)

    def _mean(self) -> np.ndarray:
        return self.size * self.prob

    def _greatest_count(self) -> np.ndarray:
        return np.where(self.prob > 0, np.rint(self.size), 0)

    def _log_probability(self, count: np.ndarray) -> np.ndarray:
        failures = np.rint(self.size) - count
        return np.where(failures < 0, -np.inf, tails.log_binomial_term(count, failures, self.prob, 1 - self.prob))

    def _ordinary_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        successes = count_at_most(q)
        failures = np.rint(self.size) - successes
        if lower:
            ordinary = tails.beta_tail(1 - self.prob, self.prob, failures, successes + 1)
        else:
            ordinary = tails.beta_tail(self.prob, 1 - self.prob, successes + 1, failures)
        return np.select([q < 0, failures <= 0], [float(not lower), float(lower)], ordinary)

    def _log_far_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        successes = count_at_most(q)
        failures = np.rint(self.size) - successes
        log_odds = scipy.special.logit(self.prob)
        if lower:
            return tails.log_far_beta_tail(-log_odds, failures, successes + 1)
        return np.where(failures <= 0, -np.inf, tails.log_far_beta_tail(log_odds, successes + 1, failures))


@dataclass
class Poisson(_OfCounts):
    """P(X > k) is the lower tail at `lambda_` of a gamma distribution with the shape k + 1."""

    lambda_: np.ndarray

    def is_valid(self) -> np.ndarray:
        return self.lambda_ >= 0

    def has_quantiles(self) -> np.ndarray:
        return self.is_valid() & (self.lambda_ < np.inf)

    def _mean(self) -> np.ndarray:
        return self.lambda_

    def _greatest_count(self) -> np.ndarray:
        return np.where(self.lambda_ > 0, np.inf, 0)

    def _log_probability(self, count: np.ndarray) -> np.ndarray:
        return tails.log_poisson_term(count, self.lambda_)

    def _ordinary_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        ordinary = tails.gamma_tail(self.lambda_, count_at_most(q) + 1, not lower)
        return np.select([q < 0, q == np.inf], [float(not lower), float(lower)], ordinary)

    def _log_far_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return tails.log_far_gamma_tail(self.lambda_, count_at_most(q) + 1, not lower)
