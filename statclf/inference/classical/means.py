"""Student's and Welch's tests of means."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.inference.classical.samples import read_samples
from statclf.inference.test_result import TEST, TestResult, as_alternative, interval_about, tail_probability
from statclf.inputs.accepted import FrameLike, Subset, VectorLike
from statclf.inputs.vectors import as_number
from statclf.rlang.records import Trait, r_function


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TestOfMeans(TestResult):
    stderr: float
    _entries: str = "statistic parameter p.value conf.int estimate null.value stderr alternative method data.name"


@r_function(
    "stats::t.test",
    returns=TEST,
    traits=Trait.IGNORES_NAMES | Trait.SWALLOWS,
    formals="... na.action",
    dropped="na.action=na.omit na.action=na.exclude",
    formula_formals="x data",
    among_columns="subset",
)
def t_test(
    x: VectorLike | str,
    y: VectorLike | FrameLike | None = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: float = 0.95,
    *,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    data_name: str | None = None,
) -> TestOfMeans:
    """Test that a mean, or the difference of two, is `mu`. `x` may be a formula, "value ~ group".

    Two samples get Welch's test, unless `var_equal` or `paired`. `data_name` is what the printout calls the data.

    >>> rprint(t_test("mpg ~ am", data=data("mtcars")).p_value)
    [1] 0.001373638
    """
    alternative = as_alternative(alternative)
    found = read_samples(x, y, data, subset, paired=as_flag(paired, "paired"))
    samples = [each for each in (found.x, found.y) if each is not None]
    is_pooled = as_flag(var_equal, "var_equal") or len(samples) == 1
    counts = np.array([len(each) for each in samples])
    if counts.min() < (1 if is_pooled else 2) or counts.sum() <= len(counts):
        raise StatclfError("There are too few values to estimate a variance.")
    if not all(np.isfinite(each).all() for each in samples):
        raise StatclfError("The data has an infinite value.")
    means = np.array([each.mean(dtype=np.longdouble) for each in samples], float)  # R adds in extended precision.
    squares = np.array([np.sum((each - each.mean()) ** 2) for each in samples])
    if is_pooled:
        df = float(np.sum(counts - 1))
        shares = squares.sum() / df / counts
    else:
        shares = squares / (counts - 1) / counts
        df = shares.sum() ** 2 / (np.sum(shares**2 / (counts - 1)) or np.nan)
    error = float(np.sqrt(shares.sum()))
    # Differences that are all equal still vary by the rounding of the pairs, which may be far larger than they are.
    is_constant = bool(found.pairs) and np.ptp(found.rounded()[0].tied()) == 0
    if is_constant or error <= 10 * np.finfo(float).eps * np.abs(means).max():
        raise StatclfError("The data is constant, so its mean has no standard error.")
    difference = means[0] - means[1:].sum()
    statistic = (difference - found.from_origin(mu)) / error
    if len(samples) == 1:
        method = "Paired t-test" if paired else "One Sample t-test"
        tested, names = ("mean difference", ["mean difference"]) if paired else ("mean", ["mean of x"])
    else:
        method = " Two Sample t-test" if is_pooled else "Welch Two Sample t-test"
        between = f" between group {found.groups[0]} and group {found.groups[1]}" if found.groups else ""
        tested = f"difference in means{between}"
        names = [f"mean in group {level}" for level in found.groups] if found.groups else ["mean of x", "mean of y"]
    return TestOfMeans(
        method=method,
        data_name=data_name or found.name,
        statistic=pd.Series({"t": statistic}),
        parameter=pd.Series({"df": df}),
        p_value=tail_probability(statistic, df, alternative),
        estimate=pd.Series(means + found.origin, names),
        null_value=pd.Series({tested: as_number(mu, "mu")}),
        alternative=alternative,
        conf_int=interval_about(difference + found.origin_of_tested, error, df, conf_level, alternative),
        conf_level=conf_level,
        stderr=error,
    )
