"""Wilcoxon's signed rank and rank sum tests."""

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
from statclf.inference.test_result import WITH_ROOTS, TestResult, as_alternative, from_tails, opened, tail_beyond
from statclf.inputs.accepted import FrameLike, Subset, VectorLike
from statclf.inputs.ties import Rounded
from statclf.inputs.vectors import as_number
from statclf.printing.numbers import signif
from statclf.rlang.kinds import NUMBER, result
from statclf.rlang.records import Trait, r_function

_EXACT_BELOW = 50  # values in a sample, as in R
_MOST_EXACT = 400  # values in all. The count of arrangements takes time that grows as their fourth power.


class _RankSum(NamedTuple):
    statistic: float
    mean: float
    variance: float
    is_tied: bool

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray | None) -> "_RankSum":
        values = np.abs(x[x != 0]) if y is None else np.concatenate([x, y])
        ranks = scipy.stats.rankdata(values)
        n = len(values)
        is_tied = len(np.unique(values)) < n or n < len(x)
        if y is None:
            return cls(ranks[x[x != 0] > 0].sum(), ranks.sum() / 2, ranks @ ranks / 4, is_tied)
        pairs = len(x) * len(y)
        return cls(ranks[: len(x)].sum() - len(x) * (len(x) + 1) / 2, pairs / 2, pairs * ranks.var() / (n - 1), is_tied)

    def normal_tails(self, correct: bool) -> tuple[float, float]:
        distance = self.statistic - self.mean
        half = 0.5 if correct else 0
        with np.errstate(all="ignore"):
            below, above = scipy.special.ndtr(np.array([distance + half, half - distance]) / np.sqrt(self.variance))
        return below, above


def _cumulative(m: int, n: int | None) -> np.ndarray:
    """The chance that the statistic is at most 0, 1, 2… where there are no ties."""
    if m + (n or 0) > _MOST_EXACT:
        raise StatclfError(f"The exact test takes up to {_MOST_EXACT} values. With more, exact=False is as good.")
    if n is None:
        ways = np.zeros(m * (m + 1) // 2 + 1)
        ways[0] = 1
        for rank in range(1, m + 1):
            ways[rank:] = ways[rank:] + ways[:-rank]
    else:
        # These are the coefficients of Gauss's binomial. Python's integers keep its subtractions exact.
        ways = np.zeros(m * n + 1, dtype=object)
        ways[0] = 1
        for step in range(1, min(m, n) + 1):
            ways[max(m, n) + step :] = ways[max(m, n) + step :] - ways[: -max(m, n) - step]
            for start in range(step):
                ways[start::step] = np.cumsum(ways[start::step])
    return (np.cumsum(ways) / ways.sum()).astype(float)


def _rank_sum(x: Rounded, y: Rounded | None, mu: Rounded) -> _RankSum:
    shifted = x.minus(mu)
    if y is None:
        return _RankSum.of(shifted.tied_in_size(), None)
    both = shifted.joined(y).tied()
    return _RankSum.of(both[: len(x.values)], both[len(x.values) :])


def _shifts(x: Rounded, y: Rounded | None) -> Rounded:
    """Every shift at which the statistic changes. Their median is the estimate of Hodges and Lehmann."""
    size = len(x.values)
    check_size(size, size if y is None else len(y.values))
    if y is None:
        y = Rounded(-x.values / 2, x.errors / 2)
        x = Rounded(x.values / 2, x.errors / 2)
        chosen = np.tri(size, dtype=bool)
    else:
        chosen = np.ones((size, len(y.values)), dtype=bool)
    shifts = Rounded(x.values[:, None], x.errors[:, None]).minus(y)
    return Rounded(shifts.values[chosen], shifts.errors[chosen])


def _normal_ends(x: Rounded, y: Rounded | None, shifts: Rounded, tail: float, correct: bool) -> np.ndarray:
    """The least and the greatest shift that the test does not reject."""
    steps = np.unique(shifts.tied())
    first = x.tied()
    second = None if y is None else y.tied()

    def tails(place: int) -> tuple[float, float]:
        return _RankSum.of(first - (steps[place] + steps[place + 1]) / 2, second).normal_tails(correct)

    gaps = range(len(steps) - 1)
    low = bisect_left(gaps, True, key=lambda place: tails(place)[1] > tail)
    return steps[[low, bisect_left(gaps, True, key=lambda place: tails(place)[0] <= tail)]]


@r_function(
    "stats::wilcox.test",
    returns=lambda given: WITH_ROOTS if given["conf_int"].value else result("htest", p_value=NUMBER),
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
    sizes = len(samples.x), None if samples.y is None else len(samples.y)
    if 0 in sizes:
        raise StatclfError("A sample has no value that is not missing.")
    first, second, shift = samples.rounded(samples.from_origin(mu))
    if as_flag(like_r, "like_r"):
        found = _RankSum.of(first.values - shift.values, None if second is None else second.values)
    else:
        found = _rank_sum(first, second, shift)
    is_exact = max(size or 0 for size in sizes) < _EXACT_BELOW if exact is None else as_flag(exact, "exact")
    if is_exact and found.is_tied:
        warn("There are ties or zeros, so the p-value is not exact. It comes from the normal approximation.")
        is_exact = False
    if is_exact:
        chances = _cumulative(*sizes)
        tails = chances[int(found.statistic)], chances[-1 - int(found.statistic)]
    else:
        tails = found.normal_tails(correct)
    kind = "exact test" if is_exact else "test with continuity correction" if correct else "test"
    result = TestResult(
        method=f"Wilcoxon {'signed rank' if second is None else 'rank sum'} {kind}",
        data_name=data_name or samples.name,
        statistic=pd.Series({"V" if second is None else "W": found.statistic}),
        p_value=from_tails(*tails, alternative),
        null_value=pd.Series({"location" if second is None and not paired else "location shift": as_number(mu, "mu")}),
        alternative=alternative,
        _entries="statistic parameter p.value null.value alternative method data.name conf.int estimate",
    )
    if not as_flag(conf_int, "conf_int"):
        return result
    shifts = _shifts(first, second)
    tail = tail_beyond(conf_level, alternative)
    if is_exact:
        place = max(int(np.searchsorted(chances, tail * (1 - 1e-12))), 1)
        low, high = np.sort(shifts.values)[[place - 1, -place]]
        if chances[0] > 1.5 * tail:
            conf_level = float(signif(1 - chances[0] * (1 - conf_level) / tail, 2))
            warn(f"So few values give no interval of more than {100 * conf_level:g} percent.")
    else:
        low, high = _normal_ends(first, second, shifts, tail, correct)
    origin = samples.origin_of_tested
    name = "(pseudo)median" if second is None else "difference in location"
    return replace(
        result,
        estimate=pd.Series({name: np.median(shifts.values) + origin}),
        conf_int=opened(low + origin, high + origin, alternative),
        conf_level=conf_level,
    )
