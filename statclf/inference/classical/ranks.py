"""Wilcoxon's signed rank test of one sample, and his rank sum test of two.

For one sample, the statistic V is the sum of the ranks of the positive values among the sizes of all. For two, W is
the number of pairs in which the value of x is the larger. Throughout this file, a `y` of None means one sample.

Ranks depend on which values tie, so values come as `Rounded`, with bounds on their rounding errors.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from bisect import bisect_left
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from statclf.base.flags import as_flag
from statclf.base.values import check_size
from statclf.errors import StatclfError, warn
from statclf.inference.classical.samples import read_samples
from statclf.inference.test_result import (
    TEST_WITH_SOLVED_INTERVAL,
    TestResult,
    as_alternative,
    interval_of_alternative,
    p_value_of_tails,
    tail_beyond,
)
from statclf.inputs.accepted import FrameLike, Subset, VectorLike
from statclf.inputs.ties import Rounded
from statclf.inputs.vectors import as_number
from statclf.printing.numbers import signif
from statclf.rlang.kinds import NUMBER, result
from statclf.rlang.records import Trait, r_function

# As in R, the test is exact by default if each sample has fewer values than this.
_EXACT_BELOW = 50
# The exact test takes time that grows as the fourth power of the number of values, and is refused beyond this many.
_MOST_EXACT = 400


class _Statistic(NamedTuple):
    """V or W, with its mean and variance under the null hypothesis."""

    value: float
    mean: float
    variance: float
    has_ties: bool  # or, in one sample, zeros

    def normal_tails(self, correct: bool) -> tuple[float, float]:
        """Approximate the probabilities of a statistic at most and at least as large."""
        distance = self.value - self.mean
        correction = 0.5 if correct else 0
        with np.errstate(all="ignore"):
            z = np.array([distance + correction, correction - distance]) / np.sqrt(self.variance)
        below, above = scipy.special.ndtr(z)
        return below, above


@r_function(
    "stats::wilcox.test",
    returns=lambda given: TEST_WITH_SOLVED_INTERVAL if given["conf_int"].value else result("htest", p_value=NUMBER),
    traits=Trait.IGNORES_NAMES | Trait.SWALLOWS,
    formals="... na.action tol.root digits.rank",
    dropped="na.action=na.omit na.action=na.exclude",
    formula_formals="x data",
    among_columns="subset",
    r_defaults={"like_r": True},
)
def wilcox_test(
    x: VectorLike | str,
    y: VectorLike | FrameLike | None = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    exact: bool | None = None,
    correct: bool = True,
    conf_int: bool = False,
    conf_level: float = 0.95,
    *,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    data_name: str | None = None,
    like_r: bool = False,
) -> TestResult:
    """Test by ranks that one sample is symmetric about `mu`, or that two differ by a shift of `mu`.

    `x` may be a formula, "value ~ group". The test is exact for samples of under 50 values with no ties. Values
    that differ only by rounding tie, so the result does not depend on the unit. With `like_r` they do not.

    >>> rprint(wilcox_test("mpg ~ am", data=data("mtcars"), exact=False).p_value)
    [1] 0.001871391
    """
    alternative = as_alternative(alternative)
    correct = as_flag(correct, "correct")
    samples = read_samples(x, y, data, subset, paired=as_flag(paired, "paired"))
    sizes = [len(sample) for sample in samples.vectors]
    if 0 in sizes:
        raise StatclfError("A sample has no value that is not missing.")
    first, second, shift = samples.rounded(samples.from_origin(mu))
    statistic = _statistic_at(first, second, shift, as_flag(like_r, "like_r"))
    exact_cdf = _exact_cdf(sizes) if _is_exact(exact, sizes, statistic.has_ties) else None
    if exact_cdf is None:
        below, above = statistic.normal_tails(correct)
    else:
        below = exact_cdf[int(statistic.value)]
        above = exact_cdf[-1 - int(statistic.value)]  # The distribution is symmetric.
    result = TestResult(
        method=_method(second is None, exact_cdf is not None, correct),
        data_name=data_name or samples.name,
        statistic=pd.Series({"V" if second is None else "W": statistic.value}),
        p_value=p_value_of_tails(below, above, alternative),
        null_value=pd.Series({"location" if second is None and not paired else "location shift": as_number(mu, "mu")}),
        alternative=alternative,
        _entries="statistic parameter p.value null.value alternative method data.name conf.int estimate",
    )
    if not as_flag(conf_int, "conf_int"):
        return result
    return _with_interval(result, first, second, samples.origin_of_tested, exact_cdf, conf_level, correct)


def _statistic_at(x: Rounded, y: Rounded | None, mu: Rounded, like_r: bool) -> _Statistic:
    """Compute the statistic of x − mu. Values that only rounding parts are tied, unless `like_r`."""
    if like_r:
        return _statistic(x.values - mu.values, None if y is None else y.values)
    shifted = x.minus(mu)
    if y is None:
        return _statistic(shifted.tied_in_size(), None)
    pooled = shifted.joined(y).tied()
    return _statistic(pooled[: len(x.values)], pooled[len(x.values) :])


def _statistic(x: np.ndarray, y: np.ndarray | None) -> _Statistic:
    """The variances are computed from the ranks themselves, and so allow for ties."""
    if y is None:
        nonzero = x[x != 0]
        ranks = scipy.stats.rankdata(np.abs(nonzero))
        has_ties = len(np.unique(ranks)) < len(x)
        return _Statistic(ranks[nonzero > 0].sum(), ranks.sum() / 2, ranks @ ranks / 4, has_ties)
    ranks = scipy.stats.rankdata(np.concatenate([x, y]))
    least_rank_sum = len(x) * (len(x) + 1) / 2
    pairs = len(x) * len(y)
    variance = pairs * ranks.var() / (len(ranks) - 1)
    has_ties = len(np.unique(ranks)) < len(ranks)
    return _Statistic(ranks[: len(x)].sum() - least_rank_sum, pairs / 2, variance, has_ties)


def _method(is_one_sample: bool, is_exact: bool, correct: bool) -> str:
    name = "Wilcoxon signed rank" if is_one_sample else "Wilcoxon rank sum"
    if is_exact:
        return f"{name} exact test"
    return f"{name} test with continuity correction" if correct else f"{name} test"


# The exact distribution, which holds only where there are no ties.


def _is_exact(exact: bool | None, sizes: list[int], has_ties: bool) -> bool:
    is_wanted = max(sizes) < _EXACT_BELOW if exact is None else as_flag(exact, "exact")
    if is_wanted and has_ties:
        warn("There are ties or zeros, so the p-value is not exact. It comes from the normal approximation.")
    return is_wanted and not has_ties


def _exact_cdf(sizes: list[int]) -> np.ndarray:
    """Compute the probabilities that the statistic is at most 0, 1, 2… for one or two samples of these sizes."""
    if sum(sizes) > _MOST_EXACT:
        raise StatclfError(f"The exact test takes up to {_MOST_EXACT} values. With more, exact=False is as good.")
    ways = _signed_rank_ways(sizes[0]) if len(sizes) == 1 else _rank_sum_ways(min(sizes), max(sizes))
    return (np.cumsum(ways) / ways.sum()).astype(float)


def _signed_rank_ways(n: int) -> np.ndarray:
    """Count the choices of signs that give each V. They are the coefficients of the product of 1 + q^rank."""
    ways = np.zeros(n * (n + 1) // 2 + 1)
    ways[0] = 1
    for rank in range(1, n + 1):
        ways[rank:] = ways[rank:] + ways[:-rank]
    return ways


def _rank_sum_ways(smaller: int, larger: int) -> np.ndarray:
    """Count the orders that give each W, as the coefficients of the product of (1 − q^(larger + k)) / (1 − q^k)."""
    ways = np.zeros(smaller * larger + 1, dtype=object)  # Python's integers keep the subtractions exact.
    ways[0] = 1
    for k in range(1, smaller + 1):
        ways[larger + k :] = ways[larger + k :] - ways[: -larger - k]
        # Dividing by 1 − q^k is a running sum of every k-th coefficient.
        for start in range(k):
            ways[start::k] = np.cumsum(ways[start::k])
    return ways


# The estimate of Hodges and Lehmann, and the interval of the values of mu that the test does not reject.


def _with_interval(
    result: TestResult,
    x: Rounded,
    y: Rounded | None,
    origin: int,
    exact_cdf: np.ndarray | None,
    conf_level: float,
    correct: bool,
) -> TestResult:
    """Add the estimate and the interval, with the `origin` that was subtracted from the samples put back."""
    alternative = str(result.alternative)
    shifts = _critical_shifts(x, y)
    tail = tail_beyond(conf_level, alternative)
    if exact_cdf is None:
        low, high = _approximate_limits(x, y, shifts, tail, correct)
    else:
        rank = max(int(np.searchsorted(exact_cdf, tail * (1 - 1e-12))), 1)
        low, high = np.sort(shifts.values)[[rank - 1, -rank]]
        if exact_cdf[0] > 1.5 * tail:
            conf_level = float(signif(1 - exact_cdf[0] * (1 - conf_level) / tail, 2))
            warn(f"So few values give no interval of more than {100 * conf_level:g} percent.")
    name = "(pseudo)median" if y is None else "difference in location"
    return replace(
        result,
        estimate=pd.Series({name: np.median(shifts.values) + origin}),
        conf_int=interval_of_alternative(low + origin, high + origin, alternative),
        conf_level=conf_level,
    )


def _critical_shifts(x: Rounded, y: Rounded | None) -> Rounded:
    """List every mu at which the statistic changes: the means of all pairs in x, or all differences of x and y."""
    size = len(x.values)
    check_size(size, size if y is None else len(y.values))
    if y is None:
        # The mean of two values is the difference of one's half and minus the other's.
        y = Rounded(-x.values / 2, x.errors / 2)
        x = Rounded(x.values / 2, x.errors / 2)
        is_counted = np.tri(size, dtype=bool)
    else:
        is_counted = np.ones((size, len(y.values)), dtype=bool)
    differences = Rounded(x.values[:, None], x.errors[:, None]).minus(y)
    return Rounded(differences.values[is_counted], differences.errors[is_counted])


def _approximate_limits(x: Rounded, y: Rounded | None, shifts: Rounded, tail: float, correct: bool) -> np.ndarray:
    """Bisect among the gaps between the critical shifts. The statistic is constant in each, and falls as mu rises."""
    edges = np.unique(shifts.tied())
    first = x.tied()
    second = None if y is None else y.tied()

    def tails_in(gap: int) -> tuple[float, float]:
        mu = (edges[gap] + edges[gap + 1]) / 2
        return _statistic(first - mu, second).normal_tails(correct)

    gaps = range(len(edges) - 1)
    first_accepted = bisect_left(gaps, True, key=lambda gap: tails_in(gap)[1] > tail)
    first_too_high = bisect_left(gaps, True, key=lambda gap: tails_in(gap)[0] <= tail)
    return edges[[first_accepted, first_too_high]]
