"""What every distribution offers, and how tails and quantiles keep their digits where there is no closed form.

A distribution holds one array for each parameter, as long as the array of values at which it is computed. A *tail* is
P(X ≤ q) if `lower` is true, and P(X > q) if not. A *far* tail is one so small that only its logarithm fits in a float.

Special cases are computed for all the values and then chosen where they apply, so the caller must turn NumPy's
floating-point warnings off.
"""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

import numpy as np

# Below this SciPy's tails lose digits, and then become 0.
_FAR_TAIL = 1e-280
# A quantile is accepted if the logarithm of its tail is right to this relative error.
_QUANTILE_TOLERANCE = 1e-12


class Distribution(ABC):
    """A subclass is a dataclass of its parameters."""

    def where(self, chosen: np.ndarray) -> Self:
        """The distribution for only the values that a mask chooses."""
        return type(self)(*(parameter[chosen] for parameter in vars(self).values()))

    @abstractmethod
    def is_valid(self) -> np.ndarray:
        """Where the parameters are in their range."""

    def has_quantiles(self) -> np.ndarray:
        """Where they are in the range of R's quantile function, which for some distributions is slightly another."""
        return self.is_valid()

    def density(self, x: np.ndarray) -> np.ndarray:
        return np.exp(self.log_density(x))

    @abstractmethod
    def log_density(self, x: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def tail(self, q: np.ndarray, lower: bool) -> np.ndarray: ...

    @abstractmethod
    def log_tail(self, q: np.ndarray, lower: bool) -> np.ndarray: ...

    @abstractmethod
    def quantile(self, p: np.ndarray, lower: bool, is_log: bool) -> np.ndarray:
        """The value whose tail is p, or exp(p) if `is_log`. It is NaN where that is no probability."""


class WithFarTails(Distribution):
    """A distribution whose tails come from one formula where they are ordinary, and from another where they are far."""

    lowest: ClassVar[float] = -np.inf  # possible value

    @abstractmethod
    def _ordinary_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        """The tail, which may underflow."""

    @abstractmethod
    def _log_far_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        """The logarithm of the tail, which need only be right where that is far."""

    def tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        p = self._ordinary_tail(q, lower)
        is_far = self._is_far(q, p)
        if is_far.any():
            p[is_far] = np.exp(self.where(is_far)._log_far_tail(q[is_far], lower))
        return p

    def log_tail(self, q: np.ndarray, lower: bool) -> np.ndarray:
        p = self._ordinary_tail(q, lower)
        log_p = np.log(p)
        # The logarithm of a tail near 1 has its digits in the other tail.
        is_large = p > 0.5
        if is_large.any():
            log_p[is_large] = np.log1p(-self.where(is_large).tail(q[is_large], not lower))
        is_far = self._is_far(q, p)
        if is_far.any():
            log_p[is_far] = self.where(is_far)._log_far_tail(q[is_far], lower)
        return log_p

    def _is_far(self, q: np.ndarray, p: np.ndarray) -> np.ndarray:
        """Beyond the possible values a tail is not far but exactly zero."""
        return (p < _FAR_TAIL) & np.isfinite(q) & (q >= self.lowest)


class WithCheckedQuantiles(WithFarTails):
    """A continuous distribution whose quantiles are SciPy's where its own tails confirm them, and else are bisected."""

    @abstractmethod
    def _guess_quantile(self, p: np.ndarray, lower: bool) -> np.ndarray:
        """A quantile that may be wrong far out."""

    def quantile(self, p: np.ndarray, lower: bool, is_log: bool) -> np.ndarray:
        """Each quantile is sought in its smaller tail, whose probability has more digits."""
        probability = np.exp(p) if is_log else p
        log_probability = p if is_log else np.log(p)
        complement = -np.expm1(p) if is_log else 1 - p
        quantiles = np.full(len(p), np.nan)
        is_small = (probability >= 0) & (probability <= 0.5)
        if is_small.any():
            small = probability[is_small]
            quantiles[is_small] = self.where(is_small)._checked_quantile(small, log_probability[is_small], lower)
        is_large = (probability > 0.5) & (complement >= 0)
        if is_large.any():
            small = complement[is_large]
            quantiles[is_large] = self.where(is_large)._checked_quantile(small, np.log(small), not lower)
        return quantiles

    def _checked_quantile(self, p: np.ndarray, log_p: np.ndarray, lower: bool) -> np.ndarray:
        is_zero = log_p == -np.inf
        end = self.lowest if lower else np.inf
        quantiles = np.where(is_zero, end, self._guess_quantile(p, lower))
        is_confirmed = np.abs(self.log_tail(quantiles, lower) - log_p) <= _QUANTILE_TOLERANCE * np.abs(log_p)
        is_wrong = ~is_confirmed & ~is_zero
        if is_wrong.any():
            quantiles[is_wrong] = self.where(is_wrong)._bisect(log_p[is_wrong], lower)
        return quantiles

    def _bisect(self, log_p: np.ndarray, lower: bool) -> np.ndarray:
        """Bisect among the floats themselves, by their ranks, which reaches any one of them in 64 steps."""
        low = _rank_of_float(np.full(len(log_p), self.lowest))
        high = _rank_of_float(np.full(len(log_p), np.inf))
        while (low < high - 1).any():
            middle = (low >> 1) + (high >> 1) + (low & high & 1)  # The plain sum could overflow.
            log_tail = self.log_tail(_float_of_rank(middle), lower)
            is_reached = log_tail >= log_p if lower else log_tail <= log_p
            low = np.where(is_reached, low, middle)
            high = np.where(is_reached, middle, high)
        # A quantile that lies between the lowest value and the next float is the lowest value.
        never_rose = _float_of_rank(low) == self.lowest
        return _float_of_rank(np.where(never_rose, low, high))


def _rank_of_float(x: np.ndarray) -> np.ndarray:
    """Number the floats in their order, with 0 for zero. The bits of a positive float, read as an integer, do that."""
    return np.sign(x).astype(np.int64) * np.abs(x).view(np.int64)


def _float_of_rank(rank: np.ndarray) -> np.ndarray:
    return np.sign(rank) * np.abs(rank).view(float)
