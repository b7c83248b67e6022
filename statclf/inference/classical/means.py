"""Student's and Welch's t tests of means.

Each statistic is (estimate − mu) / standard error, where the estimate is one mean or the difference of two. Student's
test pools the samples' variances. Welch's keeps them apart, with Satterthwaite's degrees of freedom.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.inference.classical.samples import Samples, read_samples
from statclf.inference.test_result import (
    TEST,
    TestResult,
    as_alternative,
    interval_about,
    tail_probability,
)
from statclf.inputs.accepted import FrameLike, Subset, VectorLike
from statclf.inputs.vectors import as_number
from statclf.internal import frozen_dataclass
from statclf.rlang.records import Trait, r_function


@frozen_dataclass
class TestOfMeans(TestResult):
    """A t test, which also has `stderr`, the standard error of the mean or of the difference of means."""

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
    samples = read_samples(x, y, data, subset, paired=as_flag(paired, "paired"))
    is_pooled = as_flag(var_equal, "var_equal") or samples.y is None
    error, df = _standard_error_and_df(samples.vectors, is_pooled)
    # R adds in extended precision.
    means = np.array([sample.mean(dtype=np.longdouble) for sample in samples.vectors], float)
    _refuse_constant(samples, means, error)
    estimate = means[0] if samples.y is None else means[0] - means[1]
    statistic = (estimate - samples.from_origin(mu)) / error
    method, tested, mean_names = _wording(samples, is_pooled)
    return TestOfMeans(
        method=method,
        data_name=data_name or samples.name,
        statistic=pd.Series({"t": statistic}),
        parameter=pd.Series({"df": df}),
        p_value=tail_probability(statistic, df, alternative),
        estimate=pd.Series(means + samples.origin, mean_names),
        null_value=pd.Series({tested: as_number(mu, "mu")}),
        alternative=alternative,
        conf_int=interval_about(estimate + samples.origin_of_tested, error, df, conf_level, alternative),
        conf_level=conf_level,
        stderr=error,
    )


def _standard_error_and_df(samples: list[np.ndarray], is_pooled: bool) -> tuple[float, float]:
    sizes = np.array([len(sample) for sample in samples])
    least_size = 1 if is_pooled else 2
    if sizes.min() < least_size or sizes.sum() <= len(sizes):
        raise StatclfError("There are too few values to estimate a variance.")
    if not all(np.isfinite(sample).all() for sample in samples):
        raise StatclfError("The data has an infinite value.")
    squares = np.array([np.sum((sample - sample.mean()) ** 2) for sample in samples])
    if is_pooled:
        df = float(np.sum(sizes - 1))
        variances_of_means = squares.sum() / df / sizes
    else:
        variances_of_means = squares / (sizes - 1) / sizes
        denominator = np.sum(variances_of_means**2 / (sizes - 1))
        df = variances_of_means.sum() ** 2 / denominator if denominator else np.nan
    return float(np.sqrt(variances_of_means.sum())), df


def _refuse_constant(samples: Samples, means: np.ndarray, error: float) -> None:
    is_constant = error <= 10 * np.finfo(float).eps * np.abs(means).max()
    if samples.pairs is not None:
        # Differences that are all equal still vary by the rounding of the pairs, which may be far larger than they are.
        differences, _, _ = samples.rounded()
        is_constant |= np.ptp(differences.tied()) == 0
    if is_constant:
        raise StatclfError("The data is constant, so its mean has no standard error.")


def _wording(samples: Samples, is_pooled: bool) -> tuple[str, str, list[str]]:
    """Return R's names for the test, for what it tests, and for each mean."""
    if samples.pairs is not None:
        return "Paired t-test", "mean difference", ["mean difference"]
    if samples.y is None:
        return "One Sample t-test", "mean", ["mean of x"]
    method = " Two Sample t-test" if is_pooled else "Welch Two Sample t-test"  # R's has that leading blank.
    if samples.groups is None:
        return method, "difference in means", ["mean of x", "mean of y"]
    first, second = samples.groups
    tested = f"difference in means between group {first} and group {second}"
    return method, tested, [f"mean in group {first}", f"mean in group {second}"]
