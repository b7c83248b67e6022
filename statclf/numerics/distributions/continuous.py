"""The chi-squared, t and F distributions, whose tails are those of a gamma or a beta distribution.

`distribution.py` describes the methods. Degrees of freedom may be infinite, as in R.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from statclf.numerics.distributions import tails
from statclf.numerics.distributions.distribution import WithCheckedQuantiles

_LOG_HALF = math.log(0.5)


def _tail_of_positive(q: np.ndarray, lower: bool, ordinary: np.ndarray) -> np.ndarray:
    """Complete the tail of a positive variable with its values up to zero and at infinity."""
    return np.select([q <= 0, q == np.inf], [float(not lower), float(lower)], ordinary)


@dataclass
class ChiSquared(WithCheckedQuantiles):
    """Half of it has a gamma distribution with the shape df / 2."""

    df: np.ndarray
    lowest = 0.0

    def is_valid(self) -> np.ndarray:
        return self.df >= 0

    def log_density(self, x: np.ndarray) -> np.ndarray:
        ordinary = tails.log_poisson_term(self.df / 2, x / 2) + np.log(self.df / 2) - np.log(x)
        at_zero = np.select([self.df < 2, self.df == 2], [np.inf, _LOG_HALF], -np.inf)
        return np.select([x == 0, (x < 0) | (self.df == np.inf)], [at_zero, -np.inf], ordinary)

    def _ordinary_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        return _tail_of_positive(q, lower, tails.gamma_tail(q / 2, self.df / 2, lower))

    def _log_far_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        is_empty = (self.df == 0) | (self.df == np.inf) | (q == 0)
        return np.where(is_empty, -np.inf, tails.log_far_gamma_tail(q / 2, self.df / 2, lower))

    def _guess_quantile(self, p: np.ndarray, lower: bool) -> np.ndarray:
        inverse = scipy.special.gammaincinv if lower else scipy.special.gammainccinv
        return 2 * inverse(self.df / 2, p)


@dataclass
class Student(WithCheckedQuantiles):
    """For a t variable, df / (df + t²) has a beta distribution with the shapes df / 2 and 1 / 2."""

    df: np.ndarray

    def is_valid(self) -> np.ndarray:
        return self.df > 0

    def _beta_log_odds(self, t: np.ndarray) -> np.ndarray:
        """The log odds of that beta variable, which stay finite where t² would overflow."""
        return np.log(self.df) - 2 * np.log(np.abs(t))

    def log_density(self, x: np.ndarray) -> np.ndarray:
        # `poch` is the ratio Γ((df + 1) / 2) / Γ(df / 2).
        at_zero = np.log(scipy.special.poch(self.df / 2, 0.5) / np.sqrt(self.df * math.pi))
        ordinary = at_zero + (self.df + 1) / 2 * scipy.special.log_expit(self._beta_log_odds(x))
        of_normal = -(x * x + math.log(2 * math.pi)) / 2
        return np.where(self.df == np.inf, of_normal, ordinary)

    def _ordinary_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        t = q if lower else -q
        ratio = t * t / self.df
        smaller_tail = tails.beta_tail(1 / (1 + ratio), 1 / (1 + 1 / ratio), self.df / 2, np.array(0.5)) / 2
        ordinary = np.where(t > 0, 1 - smaller_tail, smaller_tail)
        return np.where(self.df == np.inf, scipy.special.ndtr(t), ordinary)

    def _log_far_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        ordinary = tails.log_far_beta_tail(self._beta_log_odds(q), self.df / 2, np.full(len(q), 0.5)) + _LOG_HALF
        return np.where(self.df == np.inf, scipy.special.log_ndtr(-np.abs(q)), ordinary)

    def _guess_quantile(self, p: np.ndarray, lower: bool) -> np.ndarray:
        t = scipy.special.stdtrit(self.df, p)
        return np.where(p == 0.5, 0, t if lower else -t)


@dataclass
class Fisher(WithCheckedQuantiles):
    """For an F variable, df1 F / (df1 F + df2) has a beta distribution with the shapes a = df1 / 2 and b = df2 / 2.

    If df2 is infinite, a F has a gamma distribution with the shape a. If df1 is, b / F has one with the shape b. If
    both are, F is 1.
    """

    df1: np.ndarray
    df2: np.ndarray
    lowest = 0.0

    def is_valid(self) -> np.ndarray:
        return (self.df1 > 0) & (self.df2 > 0)

    def _by_finite_df(
        self, *, both: np.ndarray, first: np.ndarray, second: np.ndarray, neither: np.ndarray | float
    ) -> np.ndarray:
        """Choose among four results by which of the degrees of freedom are finite."""
        has_first = self.df1 < np.inf
        has_second = self.df2 < np.inf
        return np.select([has_first & has_second, has_first, has_second], [both, first, second], neither)

    def _beta_and_complement(self, f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        odds = f * (self.df1 / self.df2)
        return 1 / (1 + 1 / odds), 1 / (1 + odds)

    def log_density(self, x: np.ndarray) -> np.ndarray:
        a = self.df1 / 2
        b = self.df2 / 2
        log_of_x_times_density = self._by_finite_df(
            both=tails.log_binomial_term(a, b, *self._beta_and_complement(x)) - np.log(1 / a + 1 / b),
            first=tails.log_poisson_term(a, a * x) + np.log(a),
            second=tails.log_poisson_term(b, b / x) + np.log(b),
            neither=np.where(x == 1, np.inf, -np.inf),
        )
        at_zero = np.select([self.df1 < 2, self.df1 == 2], [np.inf, 0.0], -np.inf)
        return np.select([x == 0, (x < 0) | (x == np.inf)], [at_zero, -np.inf], log_of_x_times_density - np.log(x))

    def _ordinary_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        a = self.df1 / 2
        b = self.df2 / 2
        beta, complement = self._beta_and_complement(q)
        ordinary = self._by_finite_df(
            both=tails.beta_tail(beta, complement, a, b) if lower else tails.beta_tail(complement, beta, b, a),
            first=tails.gamma_tail(a * q, a, lower),
            second=tails.gamma_tail(b / q, b, not lower),
            neither=np.heaviside(q - 1 if lower else 1 - q, 0.5),
        )
        return _tail_of_positive(q, lower, ordinary)

    def _log_far_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        a = self.df1 / 2
        b = self.df2 / 2
        log_odds = np.log(q) + np.log(a / b)
        log_tail = self._by_finite_df(
            both=tails.log_far_beta_tail(log_odds, a, b) if lower else tails.log_far_beta_tail(-log_odds, b, a),
            first=tails.log_far_gamma_tail(a * q, a, lower),
            second=tails.log_far_gamma_tail(b / q, b, not lower),
            neither=-np.inf,
        )
        return np.where(np.isnan(log_tail), -np.inf, log_tail)

    def _guess_quantile(self, p: np.ndarray, lower: bool) -> np.ndarray:
        if lower:
            return scipy.special.fdtri(self.df1, self.df2, p)
        return 1 / scipy.special.fdtri(self.df2, self.df1, p)
