"""Tests of the distribution that a sample comes from: Shapiro and Wilk's, and Kolmogorov and Smirnov's.

The statistic D of the latter is the greatest gap between two distribution functions, one or both of them a sample's.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from statclf.base import distributions
from statclf.base.flags import as_flag
from statclf.base.values import check_size, numbers_of
from statclf.errors import StatclfError, brief, warn
from statclf.inference.classical.samples import names_of, without_missing
from statclf.inference.test_result import (
    TEST_WITHOUT_INTERVAL,
    TestResult,
    as_alternative,
    as_scipy_alternative,
)
from statclf.inputs.accepted import VectorLike
from statclf.rlang.records import Trait, r_function

# Royston's (1995) approximation of the p-value holds up to this many values.
_MOST_FOR_SHAPIRO = 5_000
# As in R, D has its exact p-value by default below this size of one sample, or this product of two sizes.
_ONE_SAMPLE_EXACT_BELOW = 100
_TWO_SAMPLES_EXACT_BELOW = 10_000


@r_function("stats::shapiro.test", returns=TEST_WITHOUT_INTERVAL, traits=Trait.IGNORES_NAMES)
def shapiro_test(x: VectorLike, *, data_name: str | None = None) -> TestResult:
    """Shapiro and Wilk's test that a sample of 3 to 5,000 values is normal.

    >>> rprint(shapiro_test(data("mtcars").mpg).p_value, digits=4)
    [1] 0.1229
    """
    values = without_missing(numbers_of(x))
    if not 3 <= len(values) <= _MOST_FOR_SHAPIRO:
        raise StatclfError(f"The test takes from 3 to {_MOST_FOR_SHAPIRO:,} values, and x has {len(values):,}.")
    spread = np.ptp(values)
    if not 0 < spread < np.inf:
        raise StatclfError("The values of x must be finite, and not all the same.")
    # SciPy takes values in tiny units for a constant.
    statistic, p_value = scipy.stats.shapiro(values / spread)
    return TestResult(
        method="Shapiro-Wilk normality test",
        data_name=data_name or names_of(x),
        statistic=pd.Series({"W": statistic}),
        p_value=float(p_value),
        _entries="statistic p.value method data.name",
    )


class _Gap(NamedTuple):
    """The statistic D and its p-value."""

    statistic: float
    p_value: float
    is_exact: bool


@r_function("stats::ks.test", returns=TEST_WITHOUT_INTERVAL, traits=Trait.IGNORES_NAMES)
def ks_test(
    x: VectorLike,
    y: VectorLike | str | Callable[..., object],
    *parameters: object,
    alternative: str = "two.sided",
    exact: bool | None = None,
    data_name: str | None = None,
    **named: object,
) -> TestResult:
    """Kolmogorov and Smirnov's test that `x` has the distribution of the sample `y`, or the distribution function `y`.

    That is a function or a name such as "pnorm", and takes the further arguments. By default the p-value is exact
    for under 100 values without ties, or for two samples whose sizes multiply to under 10,000.

    >>> rprint(ks_test(c(0.1, 0.4, 0.7), "punif").p_value)
    [1] 0.8862222
    """
    alternative = as_alternative(alternative)
    first = _sorted_sample(x, "x")
    if isinstance(y, str) or callable(y):
        probabilities = numbers_of(_distribution_function(y)(first, *parameters, **named))
        gap = _one_sample_gap(first, probabilities, alternative, exact)
        kind = "one-sample"
        rival = "the null hypothesis"
        name = names_of(x)
    elif parameters or named:
        raise StatclfError("Further arguments are for a distribution function, and y is a sample.")
    else:
        gap = _two_sample_gap(first, _sorted_sample(y, "y"), alternative, exact)
        kind = "two-sample"
        rival = "that of y"
        name = names_of(x, y)
    label, hypothesis = {
        "two.sided": ("D", "two-sided"),
        "greater": ("D^+", f"the CDF of x lies above {rival}"),
        "less": ("D^-", f"the CDF of x lies below {rival}"),
    }[alternative]
    return TestResult(
        method=f"{'Exact' if gap.is_exact else 'Asymptotic'} {kind} Kolmogorov-Smirnov test",
        data_name=data_name or name,
        statistic=pd.Series({label: gap.statistic}),
        p_value=float(gap.p_value),
        alternative=hypothesis,
        _entries="statistic p.value alternative method data.name",
    )


def _one_sample_gap(x: np.ndarray, probabilities: np.ndarray, alternative: str, exact: bool | None) -> _Gap:
    """`probabilities` holds the distribution function at each x, and is a uniform sample under the hypothesis."""
    has_ties = len(np.unique(x)) < len(x)
    if has_ties:
        warn("x has ties, which a continuous distribution does not give, so the p-value is only approximate.")
    by_default = len(x) < _ONE_SAMPLE_EXACT_BELOW and not has_ties
    is_exact = by_default if exact is None else as_flag(exact, "exact")
    found = scipy.stats.ks_1samp(
        probabilities,
        lambda p: p,
        alternative=as_scipy_alternative(alternative),
        method="exact" if is_exact else "asymp",
    )
    p_value = found.pvalue if is_exact else _asymptotic_p_value(found.statistic, len(x), alternative)
    return _Gap(found.statistic, p_value, is_exact)


def _two_sample_gap(x: np.ndarray, y: np.ndarray, alternative: str, exact: bool | None) -> _Gap:
    """Gaps are counted in units of 1 / (m n), in which they are whole numbers and can be compared exactly."""
    m = len(x)
    n = len(y)
    is_exact = m * n < _TWO_SAMPLES_EXACT_BELOW if exact is None else as_flag(exact, "exact")
    pooled = np.sort(np.append(x, y))
    gaps = np.searchsorted(x, pooled, "right") * n - np.searchsorted(y, pooled, "right") * m
    largest = _towards(alternative, gaps).max()
    statistic = largest / (m * n)
    if is_exact:
        return _Gap(statistic, _permutation_p_value(pooled, m, largest, alternative), is_exact)
    return _Gap(statistic, _asymptotic_p_value(statistic, m * n / (m + n), alternative), is_exact)


def _towards(alternative: str, gaps: np.ndarray) -> np.ndarray:
    """Sign the gaps so that a large one is evidence for the alternative."""
    if alternative == "two.sided":
        return np.abs(gaps)
    return gaps if alternative == "greater" else -gaps


def _asymptotic_p_value(statistic: float, size: float, alternative: str) -> float:
    if alternative == "two.sided":
        return scipy.special.kolmogorov(size**0.5 * statistic)
    return np.exp(-2 * size * statistic**2)


def _permutation_p_value(pooled: np.ndarray, m: int, largest: int, alternative: str) -> float:
    """Find the probability of so large a gap if a random m of the pooled values were x. SciPy's ignores ties.

    The values are dealt to the two samples in rising order. For each number that x may hold so far, `probabilities`
    has the chance of getting there without yet having reached the gap.
    """
    n = len(pooled) - m
    check_size(m + n, m)
    in_x = np.arange(m + 1)
    probabilities = (in_x == 0).astype(float)
    is_last_of_tie = np.append(pooled[1:] > pooled[:-1], True)
    p_value = 0.0
    for dealt in range(1, m + n + 1):
        goes_to_x = probabilities * (m - in_x) / (m + n - dealt + 1)
        probabilities = probabilities - goes_to_x + np.roll(goes_to_x, 1)
        # Equal values raise the distribution functions together, so no gap is seen until the last of them.
        if is_last_of_tie[dealt - 1]:
            is_reached = _towards(alternative, in_x * n - (dealt - in_x) * m) >= largest
            p_value += probabilities[is_reached].sum()
            probabilities[is_reached] = 0
    return min(p_value, 1.0)


def _sorted_sample(sample: object, name: str) -> np.ndarray:
    values = without_missing(numbers_of(sample, name))
    if not len(values):
        raise StatclfError(f"{name} has no value that is known.")
    return np.sort(values)


def _distribution_function(given: str | Callable[..., object]) -> Callable[..., object]:
    if callable(given):
        return given
    if not given.startswith("p") or not hasattr(distributions, given):
        raise StatclfError(f'y must be a sample, a function, or the name of one such as "pnorm", not {brief(given)}.')
    return getattr(distributions, given)
