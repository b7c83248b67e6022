"""Tests that groups have the same variance (F, Bartlett's, Levene's) or the same location (Kruskal and Wallis's).

SciPy computes the statistics of the last three. This file reads the groups as R does, and words the results.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import scipy

from statclf.base.formula_variables import FormulaVariables, formula_variables, is_formula
from statclf.base.values import cells_of, numbers_of
from statclf.errors import StatclfError, one_of
from statclf.formulas.terms import expand
from statclf.inference.classical.samples import names_of, read_samples, refuse_without_formula, without_missing
from statclf.inference.table import AnovaTable
from statclf.inference.test_result import (
    TEST,
    TEST_WITHOUT_INTERVAL,
    TestResult,
    as_alternative,
    chi_squared_test,
    p_value_of_tails,
    tail_beyond,
)
from statclf.inputs.accepted import FrameLike, Subset, VectorLike
from statclf.inputs.factors import as_factor
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_number, as_numbers, check_lengths
from statclf.rlang.kinds import Kind
from statclf.rlang.records import Trait, r_function

_ListOfSamples = Sequence[VectorLike] | FrameLike

_test_of_groups = partial(r_function, traits=Trait.IGNORES_NAMES, formula_formals="x data", among_columns="subset")


@_test_of_groups("stats::var.test", returns=TEST)
def var_test(
    x: VectorLike | str,
    y: VectorLike | FrameLike | None = None,
    ratio: float = 1,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    *,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    data_name: str | None = None,
) -> TestResult:
    """The F test that the variances of two normal samples have this `ratio`. `x` may be a formula, "value ~ group"."""
    alternative = as_alternative(alternative)
    found = read_samples(x, y, data, subset, paired=False)
    samples = [sample[np.isfinite(sample)] for sample in found.vectors]
    if len(samples) < 2 or min(map(len, samples)) < 2 or np.ptp(samples[1]) == 0:
        raise StatclfError("The test needs two samples of at least two values each, and a second one that varies.")
    df = [len(sample) - 1.0 for sample in samples]
    estimate = samples[0].var(ddof=1) / samples[1].var(ddof=1)
    statistic = estimate / as_number(ratio, "ratio", np.finfo(float).tiny)
    distribution = scipy.stats.f(*df)
    tail = tail_beyond(conf_level, alternative)
    low = 0 if alternative == "less" else estimate / distribution.isf(tail)
    high = np.inf if alternative == "greater" else estimate / distribution.ppf(tail)
    return TestResult(
        method="F test to compare two variances",
        data_name=data_name or found.name,
        statistic=pd.Series({"F": statistic}),
        parameter=pd.Series(df, ["num df", "denom df"]),
        p_value=p_value_of_tails(distribution.cdf(statistic), distribution.sf(statistic), alternative),
        conf_int=np.array([low, high]),
        conf_level=conf_level,
        estimate=pd.Series({"ratio of variances": estimate}),
        null_value=pd.Series({"ratio of variances": float(ratio)}),
        alternative=alternative,
    )


@_test_of_groups("stats::kruskal.test", returns=TEST_WITHOUT_INTERVAL)
def kruskal_test(
    x: VectorLike | _ListOfSamples | str,
    g: VectorLike | FrameLike | None = None,
    *,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    data_name: str | None = None,
) -> TestResult:
    """Kruskal and Wallis's test by ranks that the groups `g` have the same location.

    `x` may also be a list of samples, or a formula, "value ~ group".

    >>> rprint(kruskal_test("mpg ~ cyl", data=data("mtcars")).p_value)
    [1] 2.566217e-06
    """
    groups, name = _read_groups(x, g, data, subset)
    statistic = scipy.stats.kruskal(*groups).statistic
    method = "Kruskal-Wallis rank sum test"
    return chi_squared_test(method, data_name or name, "Kruskal-Wallis chi-squared", statistic, len(groups) - 1)


@_test_of_groups("stats::bartlett.test", returns=TEST_WITHOUT_INTERVAL)
def bartlett_test(
    x: VectorLike | _ListOfSamples | str,
    g: VectorLike | FrameLike | None = None,
    *,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    data_name: str | None = None,
) -> TestResult:
    """Bartlett's test that normal groups have the same variance. The arguments are those of `kruskal_test`."""
    groups, name = _read_groups(x, g, data, subset)
    if min(map(len, groups)) < 2:
        raise StatclfError("Each group needs at least two values.")
    with np.errstate(divide="ignore"):
        statistic = scipy.stats.bartlett(*groups).statistic
    method = "Bartlett test of homogeneity of variances"
    test = chi_squared_test(method, data_name or name, "Bartlett's K-squared", statistic, len(groups) - 1)
    return replace(test, _entries="statistic parameter p.value data.name method")


@r_function("car::leveneTest", returns=Kind(r_class="anova"), traits=Trait.IGNORES_NAMES, formula_formals="y data")
def leveneTest(
    y: VectorLike | str,
    group: VectorLike | FrameLike | None = None,
    *,
    data: FrameLike | None = None,
    center: str = "median",
    center_name: str | None = None,
) -> AnovaTable:
    """Levene's test that groups have the same spread about their `center`, the "median" or the "mean".

    `y` may be a formula, "value ~ group" or "value ~ a * b". `center_name` is what the heading calls the centre.
    """
    center = one_of(center, "center", ("median", "mean"))
    variables = formula_variables(str(y), group if data is None else data) if is_formula(y) else None
    if variables is not None and len(variables.right) > 1:
        response, cells = _crossed_factors(str(y), variables)
        groups, _ = _read_groups(response, cells, None, None)
    else:
        groups, _ = _read_groups(y, group, data, None)
    statistic, p_value = scipy.stats.levene(*groups, center=center)
    columns = {
        "Df": np.array([len(groups) - 1, sum(map(len, groups)) - len(groups)]),
        "F value": np.array([statistic, np.nan]),
        "Pr(>F)": np.array([p_value, np.nan]),
    }
    heading = f"Levene's Test for Homogeneity of Variance (center = {center_name or center})"
    return AnovaTable(heading, columns, ["group", " "])


def _crossed_factors(formula: str, variables: FormulaVariables) -> tuple[VectorLike, VectorLike]:
    """Read "value ~ a * b" as the response and a number for each combination of the factors' levels."""
    factors = variables.right
    if len(expand(formula, list(factors)).products) != 2 ** len(factors) - 1:
        raise StatclfError('The formula must cross all its factors, as in "value ~ a * b".')
    if len(variables.left) != 1 or any(factor.dtype.kind in "iuf" for factor in factors.values()):
        raise StatclfError("The formula needs one response, and only factors on its right. Use factor() for numbers.")
    (response,) = variables.left.values()
    return response, pd.DataFrame(factors).groupby(list(factors), observed=True).ngroup().to_numpy()


def _read_groups(x: object, g: object, data: object, subset: object) -> tuple[list[np.ndarray], str]:
    """Return the known values of each group that has any, and what the printout calls them."""
    if is_formula(x):
        variables = formula_variables(str(x), g if data is None else data, subset)
        if len(variables.left) != 1 or len(variables.right) != 1:
            raise StatclfError('The formula must be "value ~ group".')
        name = " by ".join([*variables.left, *variables.right])
        groups = _split(*variables.left.values(), *variables.right.values())
    else:
        refuse_without_formula(data, subset)
        name = names_of(x, g)
        groups = _listed_samples(x) if g is None else _split(x, g)
    groups = [known for known in map(without_missing, groups) if len(known)]
    if len(groups) < 2 or np.ptp(np.concatenate(groups)) == 0:
        raise StatclfError("The test needs at least two groups, and values that are not all the same.")
    return groups, name


def _listed_samples(x: object) -> list[np.ndarray]:
    cells = cells_of(x)
    return [numbers_of(sample) for sample in cells.values] if cells.is_list else []


def _split(x: object, g: object) -> list[np.ndarray]:
    """Split the values by their groups. Those whose group is missing are left out."""
    check_same_order({"x": x, "g": g})
    values = as_numbers(x, "x")
    codes = as_factor(g, "g").codes
    check_lengths({"x": len(values), "g": len(codes)})
    rows_of_codes = pd.Series(codes).groupby(codes).indices
    return [values[rows] for code, rows in rows_of_codes.items() if code != -1]
