"""Tests of no correlation."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from statclf.base.flags import as_flag
from statclf.base.formula_variables import formula_variables, is_formula
from statclf.errors import StatclfError, one_of, warn
from statclf.inference.classical.samples import complete_pairs, names_of, refuse_without_formula
from statclf.inference.test_result import TEST, TestResult, as_alternative, from_tails, interval_about, tail_probability
from statclf.inputs.accepted import FrameLike, Subset, VectorLike
from statclf.inputs.ties import with_ties
from statclf.rlang.records import Trait, r_function

# R's limits, in pairs.
_SPEARMAN_COUNTED = 9
_SPEARMAN_EXPANDED = 1290
_KENDALL_EXACT = 49
_KENDALL_MOST_EXACT = 170  # The factorial of more overflows.
_ENTRIES = "statistic parameter p.value estimate null.value alternative method data.name conf.int"


def _t_of(r: float, n: int) -> float:
    with np.errstate(divide="ignore"):
        return float(r * np.sqrt((n - 2) / np.float64(1 - r**2)))


def _pearson(x: np.ndarray, y: np.ndarray, alternative: str, conf_level: float) -> TestResult:
    n = len(x)
    r = float(np.corrcoef(x, y)[0, 1])
    with np.errstate(divide="ignore"):
        ends = (
            np.tanh(interval_about(np.arctanh(r), (n - 3) ** -0.5, np.inf, conf_level, alternative)) if n > 3 else None
        )
    return TestResult(
        method="Pearson's product-moment correlation",
        _entries=_ENTRIES,
        data_name="",
        statistic=pd.Series({"t": _t_of(r, n)}),
        parameter=pd.Series({"df": n - 2}),
        p_value=tail_probability(_t_of(r, n), n - 2, alternative),
        estimate=pd.Series({"cor": r}),
        null_value=pd.Series({"correlation": 0}),
        conf_int=ends,
        conf_level=conf_level,
    )


def _spearman_above(s: int, n: int) -> float:
    """The chance that the squared differences of ranks sum to at least `s`, as by Best and Roberts (1975)."""
    if n <= _SPEARMAN_COUNTED:
        orders = np.array(list(itertools.permutations(range(n))), dtype=np.int16)
        return float(np.mean(np.sum((orders - np.arange(n)) ** 2, axis=1) >= s))
    if not 0 < s <= n * (n**2 - 1) / 3:
        return float(s <= 0)
    b = 1 / n
    z = (6 * (s - 1) / (n * (n**2 - 1)) - 1) * np.sqrt(n - 1)
    by_power = [
        0.2274 + b * (0.2531 + 0.1745 * b),
        -0.0758 + b * (0.1033 + 0.3932 * b),
        -b * (0.0879 + 0.0151 * b),
        b * (0.0072 - 0.0831 * b),
        0.0131 * b**2,
        -0.00046 * b**2,
    ]
    correction = z * b * np.polynomial.polynomial.polyval(z**2, by_power) * np.exp(-(z**2) / 2)
    return float(np.clip(correction + scipy.special.ndtr(-z), 0, 1))


def _spearman(x: np.ndarray, y: np.ndarray, alternative: str, is_exact: bool, continuity: bool) -> TestResult:
    n = len(x)
    rho = float(np.corrcoef(scipy.stats.rankdata(x), scipy.stats.rankdata(y))[0, 1])
    middle = (n**3 - n) / 6
    s = middle * (1 - rho)
    if is_exact and n <= _SPEARMAN_EXPANDED:
        # A large sum means a low correlation, and the sum is symmetric about its middle.
        p = from_tails(_spearman_above(round(s), n), _spearman_above(round(2 * middle - s), n), alternative)
    else:
        p = tail_probability(_t_of(1 - s / (middle + continuity), n), n - 2, alternative)
    return TestResult(
        method="Spearman's rank correlation rho",
        _entries=_ENTRIES,
        data_name="",
        statistic=pd.Series({"S": s}),
        p_value=p,
        estimate=pd.Series({"rho": rho}),
        null_value=pd.Series({"rho": 0}),
    )


def _kendall(x: np.ndarray, y: np.ndarray, alternative: str, is_exact: bool, continuity: bool) -> TestResult:
    n = len(x)
    if is_exact and n > _KENDALL_MOST_EXACT:
        raise StatclfError(
            f"The exact test takes up to {_KENDALL_MOST_EXACT} pairs. With more, exact=False is as good."
        )
    found = scipy.stats.kendalltau(
        x, y, method="exact" if is_exact else "asymptotic", alternative=alternative.replace(".", "-")
    )
    tau = float(found.statistic)
    p = float(found.pvalue)
    if is_exact:
        statistic = {"T": round((tau + 1) * n * (n - 1) / 4)}
    else:
        ties = [np.unique(each, return_counts=True)[1].astype(float) for each in (x, y)]
        pairs, triples = (np.array([scipy.special.perm(each, size).sum() for each in ties]) for size in (2, 3))
        variance = (n * (n - 1) * (2 * n + 5) - np.sum(2 * triples + 9 * pairs)) / 18
        variance += pairs.prod() / (2 * n * (n - 1)) + triples.prod() / (9 * n * (n - 1) * (n - 2))
        score = tau * np.sqrt(np.prod(n * (n - 1) - pairs)) / 2
        statistic = {"z": (score - continuity * np.sign(score)) / np.sqrt(variance)}
        p = tail_probability(statistic["z"], np.inf, alternative)
    return TestResult(
        method="Kendall's rank correlation tau",
        _entries=_ENTRIES,
        data_name="",
        statistic=pd.Series(statistic),
        p_value=p,
        estimate=pd.Series({"tau": tau}),
        null_value=pd.Series({"tau": 0}),
    )


@r_function(
    "stats::cor.test",
    returns=TEST,
    traits=Trait.IGNORES_NAMES | Trait.SWALLOWS,
    formals="... na.action",
    dropped="na.action=na.omit na.action=na.exclude",
    formula_formals="x data",
    among_columns="subset",
    r_defaults=lambda given: {"like_r": True} if "method" in given and given["method"].value != "pearson" else {},
)
def cor_test(
    x: VectorLike | str,
    y: VectorLike | FrameLike | None = None,
    alternative: str = "two.sided",
    method: str = "pearson",
    exact: bool | None = None,
    conf_level: float = 0.95,
    continuity: bool = False,
    *,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    data_name: str | None = None,
    like_r: bool = False,
) -> TestResult:
    """Test that two vectors, or those of a formula "~ a + b", have no "pearson", "spearman" or "kendall" correlation.

    With `like_r`, values that differ only by rounding have different ranks, as in R.

    >>> rprint(cor_test("~ wt + qsec", data=data("mtcars")).conf_int)
    [1] -0.4933536  0.1852649
    """
    alternative = as_alternative(alternative)
    method = one_of(method, "method", ("pearson", "kendall", "spearman"))
    if is_formula(x):
        found = formula_variables(str(x), y if data is None else data, subset)
        if found.left or len(found.right) != 2:
            raise StatclfError('The formula must name two variables and no response, as in "~ a + b".')
        name = " and ".join(found.right)
        (first, second) = complete_pairs(*found.right.values())
    else:
        refuse_without_formula(data, subset)
        name = names_of(x, y)
        (first, second) = complete_pairs(x, y)
    n = len(first)
    if method != "pearson" and not as_flag(like_r, "like_r"):
        first = with_ties(first)
        second = with_ties(second)
    distinct = min(len(np.unique(first)), len(np.unique(second)))
    if n < 3 or distinct < 2:
        raise StatclfError("A correlation needs at least three complete pairs, and neither variable may be constant.")
    if method == "pearson":
        if not np.isfinite([first, second]).all():
            raise StatclfError("The data has an infinite value.")
        result = _pearson(first, second, alternative, conf_level)
    else:
        is_exact = (method == "spearman" or n <= _KENDALL_EXACT) if exact is None else as_flag(exact, "exact")
        if is_exact and distinct < n:
            warn("There are ties, so the p-value is not exact.")
        test = _spearman if method == "spearman" else _kendall
        result = test(first, second, alternative, is_exact and distinct == n, as_flag(continuity, "continuity"))
    return replace(result, data_name=data_name or name, alternative=alternative)
