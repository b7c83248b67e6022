"""The special functions behind the distributions: Poisson and binomial terms, and gamma and beta tails.

A *term* is the probability of one count, extended to counts that are not whole. Computed from log factorials, it would
lose digits to their cancelling. Loader (2000, "Fast and accurate computation of binomial probabilities") writes it with
two small quantities instead: the error of Stirling's formula, and half the Poisson deviance.

A *far* tail is a probability so small that it would underflow to zero, so only its logarithm can be given. Such a tail
equals a multiple of a term divided by a continued fraction, and the logarithms of both are of ordinary size.
"""

import math
from collections.abc import Callable

import numpy as np
import scipy

_LOG_TWO_PI = math.log(2 * math.pi)
# The error of Stirling's formula is a series in 1 / n, 1 / n³…, which is exact to the last digit above this n.
_STIRLING_SERIES = (1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360, 1 / 156)
_SERIES_FROM = 15
# A far tail is over 35 standard deviations out, where a continued fraction converges within a few dozen terms.
_FRACTION_DEPTH = 100


def log_poisson_term(x: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The logarithm of mean^x e^−mean / x!."""
    ordinary = -_stirling_error(x) - _half_deviance(x, mean) - (_LOG_TWO_PI + np.log(x)) / 2
    is_impossible = (mean == 0) | (mean == np.inf) | (x == np.inf)
    log_term = np.where(is_impossible, -np.inf, ordinary)
    return np.where(x == 0, -mean, log_term)


def log_binomial_term(successes: np.ndarray, failures: np.ndarray, p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """The logarithm of the probability of these counts. `q` is 1 − p, which the caller may know to more digits."""
    n = successes + failures
    exponent = _stirling_error(n) - _stirling_error(successes) - _stirling_error(failures)
    exponent = exponent - _half_deviance(successes, n * p) - _half_deviance(failures, n * q)
    # Both forms are log(failures / n). Each keeps its digits where the other would not.
    log_share_failed = np.where(successes < n * 0.999, np.log1p(-successes / n), np.log(failures / n))
    ordinary = exponent - (_LOG_TWO_PI + np.log(successes) + log_share_failed) / 2
    log_term = np.where(failures == 0, scipy.special.xlogy(n, p), ordinary)
    return np.where(successes == 0, scipy.special.xlog1py(n, -p), log_term)


def gamma_tail(x: np.ndarray, shape: np.ndarray, lower: bool) -> np.ndarray:
    """The lower or upper tail at x of a gamma distribution with a scale of 1."""
    tail = scipy.special.gammainc(shape, x) if lower else scipy.special.gammaincc(shape, x)
    # Far below a large mean SciPy cuts its series short, and may be wrong in the first digit.
    is_cut_short = (shape > 1e5) & (x > 0) & (x < shape - 4 * np.sqrt(shape))
    if is_cut_short.any():
        below = np.exp(log_far_gamma_tail(x[is_cut_short], shape[is_cut_short], lower=True))
        tail[is_cut_short] = below if lower else 1 - below
    return tail


def log_far_gamma_tail(x: np.ndarray, shape: np.ndarray, lower: bool) -> np.ndarray:
    """The logarithm of `gamma_tail`, for an x that is far from the mean on that side.

    With a for the shape, each tail is x^a e^−x / Γ(a) divided by a continued fraction:

        lower    a − ax / (a + 1 + x / (a + 2 − (a + 1)x / (a + 3 + 2x / (a + 4 − …))))
        upper    x − a + 1 + 1(a − 1) / (x − a + 3 + 2(a − 2) / (x − a + 5 + …))
    """

    def lower_numerator(k: int) -> np.ndarray:
        if k % 2:
            return -(shape + k // 2) * x
        return k // 2 * x

    if lower:
        fraction = _continued_fraction(lower_numerator, lambda k: shape + k)
    else:
        fraction = _continued_fraction(lambda k: k * (shape - k), lambda k: x - shape + 2 * k + 1)
    return log_poisson_term(shape, x) + np.log(shape) - np.log(fraction)


def beta_tail(x: np.ndarray, complement: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The lower tail at x of a beta distribution. Near 1 it uses the `complement` 1 − x, which has more digits."""
    x, complement, a, b = np.broadcast_arrays(x, complement, a, b)
    tail = scipy.special.betainc(a, b, x)
    is_near_one = x > 0.999
    if is_near_one.any():
        tail[is_near_one] = scipy.special.betaincc(b[is_near_one], a[is_near_one], complement[is_near_one])
    return tail


def log_far_beta_tail(log_odds: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The logarithm of a far `beta_tail`. It takes the log odds of x, since x itself may be too small for a float.

    The tail is x^a (1 − x)^b / (a B(a, b)) divided by 1 + d₁ / (1 + d₂ / (1 + …)), where `numerator` gives each d.
    """
    x = scipy.special.expit(log_odds)
    complement = scipy.special.expit(-log_odds)

    def numerator(k: int) -> np.ndarray:
        m = k // 2
        if k % 2:
            return x * (-(a + m) / (a + k - 1) * (a + b + m)) / (a + k)
        return x * (m / (a + k - 1) * (b - m)) / (a + k)

    # The leading factor is most exact as a binomial term. Its plain form serves where x is about to underflow.
    as_term = log_binomial_term(a, b, x, complement) + np.log(b / (a + b))
    as_power = a * scipy.special.log_expit(log_odds) - np.log(a) - scipy.special.betaln(a, b)
    log_factor = np.where(log_odds > -600, as_term, as_power)
    return log_factor - np.log(_continued_fraction(numerator, lambda k: 1.0))


def _continued_fraction(
    numerator: Callable[[int], np.ndarray], denominator: Callable[[int], np.ndarray | float]
) -> np.ndarray:
    """Evaluate b₀ + a₁ / (b₁ + a₂ / (b₂ + …)), where a is `numerator` and b is `denominator`."""
    value = denominator(_FRACTION_DEPTH)
    for k in range(_FRACTION_DEPTH, 0, -1):
        value = denominator(k - 1) + numerator(k) / value
    return np.asarray(value)


def _half_deviance(x: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Compute x log(x / mean) + mean − x, by Loader's series where x is so near the mean that the parts cancel."""
    ratio = x / mean
    is_in_range = (ratio > 0) & (ratio < np.inf)
    log_ratio = np.where(is_in_range, np.log(ratio), np.log(x) - np.log(mean))
    direct = x * log_ratio + mean - x
    is_near = np.abs(x - mean) < 0.1 * (x + mean)
    if not is_near.any():
        return direct
    # With v = (x − mean) / (x + mean), the series is (x − mean) v + 2x (v³/3 + v⁵/5 + …).
    relative_gap = (x - mean) / (x + mean)
    series = (x - mean) * relative_gap
    term = 2 * x * relative_gap
    for odd in range(3, 21, 2):
        term = term * (relative_gap * relative_gap)
        series = series + term / odd
    return np.where(is_near, series, direct)


def _stirling_error(n: np.ndarray) -> np.ndarray:
    """Compute log n! less Stirling's formula for it: from the series, from a table, or else directly."""
    is_listed = (n >= 0) & (n <= _SERIES_FROM) & (n % 1 == 0)
    listed = _LISTED_STIRLING_ERRORS[np.where(is_listed, n, 0).astype(int)]
    direct = scipy.special.gammaln(n + 1) - (n + 0.5) * np.log(n) + n - _LOG_TWO_PI / 2
    of_small = np.where(is_listed, listed, direct)
    return np.where(n > _SERIES_FROM, _stirling_series(n), of_small)


def _stirling_series(n: np.ndarray) -> np.ndarray:
    return np.polyval(_STIRLING_SERIES[::-1], 1 / (n * n)) / n


def _list_stirling_errors() -> np.ndarray:
    """List the errors for n = 0, 1, 2… by recursion down from the series, in extended precision to keep every digit."""
    n = np.arange(4 * _SERIES_FROM, 0, -1, dtype=np.longdouble)
    errors = _stirling_series(n[:1] + 1) + np.cumsum((n + 0.5) * np.log1p(1 / n) - 1)
    return np.append(np.inf, errors[::-1].astype(float))


_LISTED_STIRLING_ERRORS = _list_stirling_errors()
