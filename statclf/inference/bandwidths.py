"""Rules that choose the bandwidth of a kernel density estimate, which is the standard deviation of its kernel.

The best bandwidth for n values shrinks as n^(−1/5), by a factor that depends on how much the true density bends. The
two rules of thumb assume a normal density. Sheather and Jones estimate the bending from the data.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import scipy

from statclf.base.values import numbers_of
from statclf.errors import StatclfError
from statclf.inputs.accepted import VectorLike
from statclf.rlang.kinds import NUMBER, Inexact
from statclf.rlang.records import Trait, r_function

SOLVED_ROUGHLY = Inexact(
    "R and statclf both solve for this bandwidth to about two digits, and may stop at other points."
)
# Distances between values are rounded to this many bins, as in R, so that the cost does not grow with their square.
_DISTANCE_BINS = 1_000
_MOST_WIDENINGS = 100


@r_function("stats::bw.nrd0", returns=NUMBER, traits=Trait.IGNORES_NAMES)
def bw_nrd0(x: VectorLike) -> float:
    """Silverman's (1986) rule of thumb for the bandwidth of `density`. It is positive even if `x` is constant."""
    values = _read_sample(x)
    candidates = (_robust_spread(values), values.std(ddof=1), abs(values[0]), 1)
    spread = next(candidate for candidate in candidates if candidate > 0)
    return float(0.9 * spread * len(values) ** -0.2)


@r_function("stats::bw.nrd", returns=NUMBER, traits=Trait.IGNORES_NAMES)
def bw_nrd(x: VectorLike) -> float:
    """Scott's (1992) rule of thumb for the bandwidth of `density`."""
    values = _read_sample(x)
    return 1.06 * _robust_spread(values) * len(values) ** -0.2


@r_function("stats::bw.SJ", returns=replace(NUMBER, values_differ=SOLVED_ROUGHLY), traits=Trait.IGNORES_NAMES)
def bw_SJ(x: VectorLike) -> float:
    """Sheather and Jones's (1991) bandwidth for `density`. As in R, their equation is solved to about two digits."""
    values = _read_sample(x)
    n = len(values)
    spread = _robust_spread(values, 1.349)
    if spread == 0:
        raise StatclfError('Too many values of x are the same for this rule. Use bw="nrd0".')
    roughness = partial(_roughness, *_binned_distances(values), n)
    # The roughness must itself be estimated with a pilot bandwidth, which is this factor times bw^(5/7).
    ratio = roughness(2, 1.24 * spread * n ** (-1 / 7)) / roughness(3, 1.23 * spread * n ** (-1 / 9))
    pilot_factor = 1.357 * ratio ** (1 / 7)

    def best_less_given(bw: float) -> float:
        best = (2 * np.sqrt(np.pi) * n * roughness(2, pilot_factor * bw ** (5 / 7))) ** -0.2
        return best - bw

    high = 1.144 * spread * n**-0.2
    return _root_near(best_less_given, high / 10, high)


def _binned_distances(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a grid of signed distances, and how many ordered pairs of values lie that far apart."""
    width = 1.01 * np.ptp(values) / _DISTANCE_BINS
    bins = np.trunc(values / width)
    counts = np.bincount((bins - bins.min()).astype(int))
    return width * np.arange(1 - len(counts), len(counts)), np.correlate(counts, counts, "full")


def _roughness(distances: np.ndarray, pairs: np.ndarray, n: int, order: int, bw: float) -> float:
    """Estimate the integral of the square of the density's derivative of this order, with a normal kernel."""
    u = distances / bw
    kernel_derivative = scipy.special.eval_hermitenorm(2 * order, u) * scipy.stats.norm.pdf(u)
    return (-1) ** order * (pairs @ kernel_derivative) / (n * (n - 1) * bw ** (2 * order + 1))


def _root_near(function: Callable[[float], float], low: float, high: float) -> float:
    """Widen the range at each end in turn until it holds a root, and then find that root to R's tolerance."""
    tolerance = low / 10
    for turn in range(_MOST_WIDENINGS):
        if function(low) * function(high) <= 0:
            return scipy.optimize.brentq(function, low, high, xtol=tolerance)
        if turn % 2:
            low /= 1.2
        else:
            high *= 1.2
    raise StatclfError('The equation of this rule has no solution for x. Use bw="nrd0".')


def _read_sample(x: VectorLike) -> np.ndarray:
    values = numbers_of(x)
    if len(values) < 2 or not np.isfinite(values).all():
        raise StatclfError("A rule for the bandwidth needs at least two values, and none that is missing or infinite.")
    return values


def _robust_spread(values: np.ndarray, normal_iqr: float = 1.34) -> float:
    """The standard deviation, or that of a normal distribution with the same quartiles if that is less."""
    return float(min(values.std(ddof=1), scipy.stats.iqr(values) / normal_iqr))
