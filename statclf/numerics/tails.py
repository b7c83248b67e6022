"""Binomial and Poisson terms, and the tails that are sums of them, as logarithms that do not underflow.

The terms follow Loader (2000), "Fast and accurate computation of binomial probabilities". The far tails are the
continued fractions of the incomplete gamma and beta functions.
"""

import math
from collections.abc import Callable

import numpy as np
import scipy

_LOG_TWO_PI = math.log(2 * math.pi)
_STIRLING_SERIES = (1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360, 1 / 156)
_SERIES_FROM = 15  # Above this the series is exact to the last digit.
# A tail too small for a float is over 35 standard deviations out, where a fraction settles within a few dozen terms.
_DEPTH = 100


def _stirling_series(n: np.ndarray) -> np.ndarray:
    return np.polyval(_STIRLING_SERIES[::-1], 1 / (n * n)) / n


def _stirling_errors_of_counts() -> np.ndarray:
    """By recursion downwards, in extended precision, since log n! and Stirling's formula nearly cancel."""
    n = np.arange(4 * _SERIES_FROM, 0, -1, dtype=np.longdouble)
    errors = _stirling_series(n[:1] + 1) + np.cumsum((n + 0.5) * np.log1p(1 / n) - 1)
    return np.append(np.inf, errors[::-1].astype(float))


_STIRLING_ERRORS = _stirling_errors_of_counts()


def _stirling_error(n: np.ndarray) -> np.ndarray:
    """log n! less Stirling's formula for it."""
    is_listed = (n >= 0) & (n <= _SERIES_FROM) & (n % 1 == 0)
    listed = _STIRLING_ERRORS[np.where(is_listed, n, 0).astype(int)]
    direct = scipy.special.gammaln(n + 1) - (n + 0.5) * np.log(n) + n - _LOG_TWO_PI / 2
    return np.where(n > _SERIES_FROM, _stirling_series(n), np.where(is_listed, listed, direct))


def _deviance(x: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """x log(x / mean) + mean − x, by a series where its parts would cancel."""
    ratio = x / mean
    found = x * np.where((ratio > 0) & (ratio < np.inf), np.log(ratio), np.log(x) - np.log(mean)) + mean - x
    is_near = np.abs(x - mean) < 0.1 * (x + mean)
    if not is_near.any():
        return found
    step = (x - mean) / (x + mean)
    total = (x - mean) * step
    term = 2 * x * step
    for odd in range(3, 21, 2):
        term = term * (step * step)
        total = total + term / odd
    return np.where(is_near, total, found)


def log_poisson_term(x: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The logarithm of mean^x e^−mean / x!, where x need not be whole."""
    found = -_stirling_error(x) - _deviance(x, mean) - (_LOG_TWO_PI + np.log(x)) / 2
    return np.where(x == 0, -mean, np.where((mean == 0) | (mean == np.inf) | (x == np.inf), -np.inf, found))


def log_binomial_term(x: np.ndarray, rest: np.ndarray, p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """The logarithm of the chance of `x` successes and `rest` failures. q is 1 − p, which the caller knows better."""
    n = x + rest
    exponent = _stirling_error(n) - _stirling_error(x) - _stirling_error(rest)
    exponent = exponent - _deviance(x, n * p) - _deviance(rest, n * q)
    found = exponent - (_LOG_TWO_PI + np.log(x) + np.where(x < n * 0.999, np.log1p(-x / n), np.log(rest / n))) / 2
    of_none = scipy.special.xlog1py(n, -p)
    return np.where(x == 0, of_none, np.where(rest == 0, scipy.special.xlogy(n, p), found))


def _fraction(numerator: Callable[[int], np.ndarray], denominator: Callable[[int], np.ndarray | float]) -> np.ndarray:
    """b₀ + a₁ / (b₁ + a₂ / (b₂ + …))."""
    value = denominator(_DEPTH)
    for k in range(_DEPTH, 0, -1):
        value = denominator(k - 1) + numerator(k) / value
    return np.asarray(value)


def gamma_tail(x: np.ndarray, shape: np.ndarray, lower: bool) -> np.ndarray:
    found = (scipy.special.gammainc if lower else scipy.special.gammaincc)(shape, x)
    # Far below a large mean SciPy cuts its series short, and may be wrong in the first digit.
    if (is_cut := (shape > 1e5) & (x > 0) & (x < shape - 4 * np.sqrt(shape))).any():
        below = np.exp(log_far_gamma_tail(x[is_cut], shape[is_cut], True))
        found[is_cut] = below if lower else 1 - below
    return found


def log_far_gamma_tail(x: np.ndarray, shape: np.ndarray, lower: bool) -> np.ndarray:
    if lower:
        fraction = _fraction(lambda k: -(shape + k // 2) * x if k % 2 else k // 2 * x, lambda k: shape + k)
    else:
        fraction = _fraction(lambda k: k * (shape - k), lambda k: x - shape + 2 * k + 1)
    return log_poisson_term(shape, x) + np.log(shape) - np.log(fraction)


def beta_tail(x: np.ndarray, y: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The lower tail at x, whose complement is y. The smaller of the two has more digits."""
    x, y, a, b = np.broadcast_arrays(x, y, a, b)
    found = scipy.special.betainc(a, b, x)
    if (is_high := x > 0.999).any():
        found[is_high] = scipy.special.betaincc(b[is_high], a[is_high], y[is_high])
    return found


def log_far_beta_tail(log_odds: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Of the lower tail. It takes the log odds of x, since x itself may be too small for a float."""
    x = scipy.special.expit(log_odds)
    y = scipy.special.expit(-log_odds)

    def numerator(k: int) -> np.ndarray:
        m = k // 2
        return x * (-(a + m) / (a + k - 1) * (a + b + m) if k % 2 else m / (a + k - 1) * (b - m)) / (a + k)

    by_term = log_binomial_term(a, b, x, y) + np.log(b / (a + b))
    by_powers = a * scipy.special.log_expit(log_odds) - np.log(a) - scipy.special.betaln(a, b)
    return np.where(log_odds > -600, by_term, by_powers) - np.log(_fraction(numerator, lambda k: 1.0))
