"""Tests of the distribution that a sample comes from."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import scipy

from statclf.base import distributions
from statclf.base.flags import as_flag
from statclf.base.values import check_size, numbers_of
from statclf.errors import StatclfError, brief, warn
from statclf.inference.classical.samples import names_of
from statclf.inference.test_result import TEST_WITHOUT_INTERVAL, TestResult, as_alternative
from statclf.inputs.accepted import VectorLike
from statclf.rlang.records import Trait, r_function

_MOST_FOR_SHAPIRO = 5_000  # Royston's (1995) approximation of the p-value holds up to here.


@r_function("stats::shapiro.test", returns=TEST_WITHOUT_INTERVAL, traits=Trait.IGNORES_NAMES)
def shapiro_test(x: VectorLike, *, data_name: str | None = None) -> TestResult:
    """Shapiro and Wilk's test that a sample of 3 to 5,000 values is normal.

    >>> rprint(shapiro_test(data("mtcars").mpg).p_value, digits=4)
    [1] 0.1229
    """
    values = numbers_of(x)
    values = values[~np.isnan(values)]
    if not 3 <= len(values) <= _MOST_FOR_SHAPIRO:
        raise StatclfError(f"The test takes from 3 to {_MOST_FOR_SHAPIRO:,} values, and x has {len(values):,}.")
    if not 0 < np.ptp(values) < np.inf:
        raise StatclfError("The values of x must be finite, and not all the same.")
    statistic, p_value = scipy.stats.shapiro(values / np.ptp(values))
    return TestResult(
        method="Shapiro-Wilk normality test",
        data_name=data_name or names_of(x),
        statistic=pd.Series({"W": statistic}),
        p_value=float(p_value),
        _entries="statistic p.value method data.name",
    )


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
    first = _known(x, "x")
    is_one = isinstance(y, str) or callable(y)
    if is_one:
        has_ties = len(np.unique(first)) < len(first)
        if has_ties:
            warn("x has ties, which a continuous distribution does not give, so the p-value is only approximate.")
        is_exact = len(first) < 100 and not has_ties if exact is None else as_flag(exact, "exact")
        chances = numbers_of(_distribution_function(y)(first, *parameters, **named))
        size = float(len(first))
        found = scipy.stats.ks_1samp(
            chances, lambda p: p, alternative=alternative.replace(".", "-"), method="exact" if is_exact else "asymp"
        )
        statistic = found.statistic
        p_value = found.pvalue
    else:
        if parameters or named:
            raise StatclfError("Further arguments are for a distribution function, and y is a sample.")
        second = _known(y, "y")
        size = len(first) * len(second) / (len(first) + len(second))
        is_exact = len(first) * len(second) < 10_000 if exact is None else as_flag(exact, "exact")
        statistic, p_value = _of_two_samples(first, second, alternative, is_exact)
    if not is_exact:
        is_two_sided = alternative == "two.sided"
        p_value = scipy.special.kolmogorov(size**0.5 * statistic) if is_two_sided else np.exp(-2 * size * statistic**2)
    other = "the null hypothesis" if is_one else "that of y"
    label, side = {"two.sided": ("D", ""), "greater": ("D^+", "above"), "less": ("D^-", "below")}[alternative]
    return TestResult(
        method=f"{'Exact' if is_exact else 'Asymptotic'} {'one' if is_one else 'two'}-sample Kolmogorov-Smirnov test",
        data_name=data_name or names_of(x, None if is_one else y),
        statistic=pd.Series({label: statistic}),
        p_value=float(p_value),
        alternative=f"the CDF of x lies {side} {other}" if side else "two-sided",
        _entries="statistic p.value alternative method data.name",
    )


def _known(sample: object, name: str) -> np.ndarray:
    values = np.sort(numbers_of(sample, name))
    if np.isnan(values).all():
        raise StatclfError(f"{name} has no value that is known.")
    return values[~np.isnan(values)]


def _distribution_function(given: object) -> Callable[..., object]:
    function = given if callable(given) else getattr(distributions, str(given), None)
    if function is None or isinstance(given, str) and not given.startswith("p"):
        raise StatclfError(f'y must be a sample, a function, or the name of one such as "pnorm", not {brief(given)}.')
    return function


def _of_two_samples(x: np.ndarray, y: np.ndarray, alternative: str, is_exact: bool) -> tuple[float, float]:
    """The statistic, and if it is asked for its exact p-value given the ties, which SciPy's does not allow for."""
    m = len(x)
    n = len(y)
    pooled = np.sort(np.append(x, y))
    directed = {"two.sided": np.abs, "greater": np.positive, "less": np.negative}[alternative]
    largest = directed(np.searchsorted(x, pooled, "right") * n - np.searchsorted(y, pooled, "right") * m).max()
    if not is_exact:
        return largest / (m * n), np.nan
    check_size(m + n, m)
    # The pooled values are dealt to the samples in order. Each count so far in x has a chance that it is reached
    # without a gap as large as the one that was seen.
    taken = np.arange(m + 1)
    chances = (taken == 0).astype(float)
    p_value = 0.0
    for dealt, ends_tie in enumerate(np.append(pooled[1:] > pooled[:-1], True), 1):
        to_x = chances * (m - taken) / (m + n - dealt + 1)
        chances = chances - to_x + np.roll(to_x, 1)
        is_reached = ends_tie & (directed(taken * n - (dealt - taken) * m) >= largest)
        p_value += chances[is_reached].sum()
        chances[is_reached] = 0
    return largest / (m * n), min(p_value, 1.0)
