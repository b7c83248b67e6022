"""The distributions that the latent error of an ordinal regression may have, by the names of `polr`'s `method`.

The model supposes an unobserved (latent) number, the linear predictor plus a random error. A row's class is the
interval into which that number falls, so the probability of a class is the probability that the error lies `between`
two limits. F is the error's distribution function, and f its density. All methods work on arrays.
"""

from abc import ABC, abstractmethod

import numpy as np
import scipy

# The exponential of anything much larger overflows.
_LARGEST_EXPONENT = 700


class LatentError(ABC):
    # Whether the density falls only as a power of x. The likelihood can then have several maxima.
    has_heavy_tails = False

    @abstractmethod
    def below(self, x: np.ndarray) -> np.ndarray:
        """F(x)."""

    def above(self, x: np.ndarray) -> np.ndarray:
        """1 − F(x), without the subtraction that would lose a small tail. This default is for symmetric errors."""
        return self.below(-x)

    @abstractmethod
    def density(self, x: np.ndarray) -> np.ndarray:
        """f(x)."""

    @abstractmethod
    def log_slope(self, x: np.ndarray) -> np.ndarray:
        """The derivative of log f(x)."""

    @abstractmethod
    def quantile(self, p: np.ndarray) -> np.ndarray:
        """The inverse of F."""

    def between(self, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        """F(upper) − F(lower), taken from the upper tails where both values of F are near 1."""
        is_high = lower > 0
        probability = np.empty(lower.shape)
        probability[is_high] = self.above(lower[is_high]) - self.above(upper[is_high])
        probability[~is_high] = self.below(upper[~is_high]) - self.below(lower[~is_high])
        return probability

    def density_and_slope(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """f(x) and its derivative, which are both zero where x is infinite."""
        is_finite = np.isfinite(x)
        x = np.where(is_finite, x, 0.0)
        density = self.density(x) * is_finite
        return density, density * self.log_slope(x)


class _Logistic(LatentError):
    def below(self, x: np.ndarray) -> np.ndarray:
        return scipy.special.expit(x)

    def density(self, x: np.ndarray) -> np.ndarray:
        odds = np.exp(-np.abs(x))
        return odds / (1 + odds) ** 2

    def log_slope(self, x: np.ndarray) -> np.ndarray:
        return -np.tanh(x / 2)

    def quantile(self, p: np.ndarray) -> np.ndarray:
        return scipy.special.logit(p)


class _Normal(LatentError):
    def below(self, x: np.ndarray) -> np.ndarray:
        return scipy.special.ndtr(x)

    def density(self, x: np.ndarray) -> np.ndarray:
        return np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi)

    def log_slope(self, x: np.ndarray) -> np.ndarray:
        return -x

    def quantile(self, p: np.ndarray) -> np.ndarray:
        return scipy.special.ndtri(p)


class _Cauchy(LatentError):
    has_heavy_tails = True

    def below(self, x: np.ndarray) -> np.ndarray:
        return np.arctan2(1, -x) / np.pi

    def density(self, x: np.ndarray) -> np.ndarray:
        return 1 / (np.pi * (1 + x**2))

    def log_slope(self, x: np.ndarray) -> np.ndarray:
        return -2 * x / (1 + x**2)

    def quantile(self, p: np.ndarray) -> np.ndarray:
        return np.tan(np.pi * (p - 0.5))


def _capped_exp(x: np.ndarray) -> np.ndarray:
    return np.exp(np.minimum(x, _LARGEST_EXPONENT))


class _GumbelMinimum(LatentError):
    """F(x) = 1 − exp(−exp(x))."""

    def below(self, x: np.ndarray) -> np.ndarray:
        return -np.expm1(-_capped_exp(x))

    def above(self, x: np.ndarray) -> np.ndarray:
        return np.exp(-_capped_exp(x))

    def density(self, x: np.ndarray) -> np.ndarray:
        return np.exp(x - _capped_exp(x))

    def log_slope(self, x: np.ndarray) -> np.ndarray:
        return 1 - _capped_exp(x)

    def quantile(self, p: np.ndarray) -> np.ndarray:
        return np.log(-np.log1p(-p))


class _Mirrored(LatentError):
    """The distribution of minus another error."""

    def __init__(self, original: LatentError) -> None:
        self.original = original

    def below(self, x: np.ndarray) -> np.ndarray:
        return self.original.above(-x)

    def above(self, x: np.ndarray) -> np.ndarray:
        return self.original.below(-x)

    def density(self, x: np.ndarray) -> np.ndarray:
        return self.original.density(-x)

    def log_slope(self, x: np.ndarray) -> np.ndarray:
        return -self.original.log_slope(-x)

    def quantile(self, p: np.ndarray) -> np.ndarray:
        return -self.original.quantile(1 - p)


LATENT_ERRORS: dict[str, LatentError] = {
    "logistic": _Logistic(),
    "probit": _Normal(),
    "loglog": _Mirrored(_GumbelMinimum()),
    "cloglog": _GumbelMinimum(),
    "cauchit": _Cauchy(),
}
