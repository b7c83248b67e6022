"""`cor_test`: the tests that two variables have no correlation, by Pearson's r, Spearman's rho or Kendall's tau.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from statclf.base.flags import as_flag
from statclf.base.formula_variables import formula_variables, is_formula
from statclf.errors import StatclfError, one_of, warn
from statclf.inference.classical.samples import complete_pairs, names_of, refuse_without_formula
from statclf.inference.test_result import (
    TEST,
    TestResult,
    as_alternative,
    as_scipy_alternative,
    interval_about,
    p_value_of_tails,
    tail_probability,
)
from statclf.inputs.accepted import FrameLike, Subset, VectorLike
from statclf.inputs.ties import with_ties
from statclf.rlang.records import Trait, r_function

# These are R's limits, in pairs. Up to the first, Spearman's p-value counts every order of the ranks. Up to the second
# it comes from a series, and beyond that from a t distribution.
_MOST_SPEARMAN_COUNTED = 9
_MOST_SPEARMAN_BY_SERIES = 1290
# Kendall's p-value is exact by default up to the first of these. Beyond the second, the factorials overflow.
_MOST_KENDALL_EXACT_BY_DEFAULT = 49
_MOST_KENDALL_EXACT = 170
_ENTRIES = "statistic parameter p.value estimate null.value alternative method data.name conf.int"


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
    first, second, name = _read_pairs(x, y, data, subset)
    if method != "pearson" and not as_flag(like_r, "like_r"):
        first = with_ties(first)
        second = with_ties(second)
    n = len(first)
    distinct = min(len(np.unique(first)), len(np.unique(second)))
    if n < 3 or distinct < 2:
        raise StatclfError("A correlation needs at least three complete pairs, and neither variable may be constant.")
    if method == "pearson":
        result = _pearson(first, second, alternative, conf_level)
    else:
        is_exact = _is_exact(method, exact, n, has_ties=distinct < n)
        test = _spearman if method == "spearman" else _kendall
        result = test(first, second, alternative, is_exact, as_flag(continuity, "continuity"))
    return replace(result, data_name=data_name or name, alternative=alternative, _entries=_ENTRIES)


def _read_pairs(x: object, y: object, data: object, subset: object) -> tuple[np.ndarray, np.ndarray, str]:
    """Return the complete pairs, and what the printout calls them."""
    if not is_formula(x):
        refuse_without_formula(data, subset)
        return *complete_pairs(x, y), names_of(x, y)
    variables = formula_variables(str(x), y if data is None else data, subset)
    if variables.left or len(variables.right) != 2:
        raise StatclfError('The formula must name two variables and no response, as in "~ a + b".')
    return *complete_pairs(*variables.right.values()), " and ".join(variables.right)


def _is_exact(method: str, exact: bool | None, n: int, *, has_ties: bool) -> bool:
    by_default = method == "spearman" or n <= _MOST_KENDALL_EXACT_BY_DEFAULT
    is_wanted = by_default if exact is None else as_flag(exact, "exact")
    if is_wanted and has_ties:
        warn("There are ties, so the p-value is not exact.")
    return is_wanted and not has_ties


def _pearson(x: np.ndarray, y: np.ndarray, alternative: str, conf_level: float) -> TestResult:
    if not np.isfinite([x, y]).all():
        raise StatclfError("The data has an infinite value.")
    n = len(x)
    r = float(np.corrcoef(x, y)[0, 1])
    t = _t_statistic(r, n)
    return TestResult(
        method="Pearson's product-moment correlation",
        data_name="",
        statistic=pd.Series({"t": t}),
        parameter=pd.Series({"df": n - 2}),
        p_value=tail_probability(t, n - 2, alternative),
        estimate=pd.Series({"cor": r}),
        null_value=pd.Series({"correlation": 0}),
        conf_int=_fisher_interval(r, n, conf_level, alternative) if n > 3 else None,
        conf_level=conf_level,
    )


def _t_statistic(r: float, n: int) -> float:
    """This is infinite for a perfect correlation."""
    with np.errstate(divide="ignore"):
        return float(r * np.sqrt((n - 2) / np.float64(1 - r**2)))


def _fisher_interval(r: float, n: int, conf_level: float, alternative: str) -> np.ndarray:
    """Fisher's z = arctanh(r) is nearly normal, with the variance 1 / (n − 3)."""
    with np.errstate(divide="ignore"):
        return np.tanh(interval_about(np.arctanh(r), (n - 3) ** -0.5, np.inf, conf_level, alternative))


def _spearman(x: np.ndarray, y: np.ndarray, alternative: str, is_exact: bool, continuity: bool) -> TestResult:
    """The statistic S is the sum of the squared differences of the ranks, so it is large where rho is low."""
    n = len(x)
    rho = float(np.corrcoef(scipy.stats.rankdata(x), scipy.stats.rankdata(y))[0, 1])
    mean_s = (n**3 - n) / 6
    s = mean_s * (1 - rho)
    if is_exact and n <= _MOST_SPEARMAN_BY_SERIES:
        # S is symmetric about its mean, so one tail gives both.
        rho_as_low = _spearman_upper_tail(round(s), n)
        rho_as_high = _spearman_upper_tail(round(2 * mean_s - s), n)
        p_value = p_value_of_tails(rho_as_low, rho_as_high, alternative)
    else:
        corrected_rho = 1 - s / (mean_s + 1 if continuity else mean_s)
        p_value = tail_probability(_t_statistic(corrected_rho, n), n - 2, alternative)
    return TestResult(
        method="Spearman's rank correlation rho",
        data_name="",
        statistic=pd.Series({"S": s}),
        p_value=p_value,
        estimate=pd.Series({"rho": rho}),
        null_value=pd.Series({"rho": 0}),
    )


def _spearman_upper_tail(s: int, n: int) -> float:
    """Compute P(S ≥ s), by counting or by the Edgeworth series of Best and Roberts (1975)."""
    if n <= _MOST_SPEARMAN_COUNTED:
        orders = np.array(list(itertools.permutations(range(n))), dtype=np.int16)
        sums = np.sum((orders - np.arange(n)) ** 2, axis=1)
        return float(np.mean(sums >= s))
    if s <= 0:
        return 1.0
    if s > n * (n**2 - 1) / 3:
        return 0.0
    b = 1 / n
    z = (6 * (s - 1) / (n * (n**2 - 1)) - 1) * np.sqrt(n - 1)
    coefficients = [
        0.2274 + b * (0.2531 + 0.1745 * b),
        -0.0758 + b * (0.1033 + 0.3932 * b),
        -b * (0.0879 + 0.0151 * b),
        b * (0.0072 - 0.0831 * b),
        0.0131 * b**2,
        -0.00046 * b**2,
    ]
    correction = z * b * np.polynomial.polynomial.polyval(z**2, coefficients) * np.exp(-(z**2) / 2)
    return float(np.clip(correction + scipy.special.ndtr(-z), 0, 1))


def _kendall(x: np.ndarray, y: np.ndarray, alternative: str, is_exact: bool, continuity: bool) -> TestResult:
    """The exact test reports T, the number of concordant pairs of rows, and the approximate one a normal z."""
    n = len(x)
    if is_exact and n > _MOST_KENDALL_EXACT:
        raise StatclfError(
            f"The exact test takes up to {_MOST_KENDALL_EXACT} pairs. With more, exact=False is as good."
        )
    found = scipy.stats.kendalltau(
        x, y, method="exact" if is_exact else "asymptotic", alternative=as_scipy_alternative(alternative)
    )
    tau = float(found.statistic)
    if is_exact:
        statistic = pd.Series({"T": round((tau + 1) * n * (n - 1) / 4)})
        p_value = float(found.pvalue)
    else:
        z = _kendall_z(x, y, tau, continuity)
        statistic = pd.Series({"z": z})
        p_value = tail_probability(z, np.inf, alternative)
    return TestResult(
        method="Kendall's rank correlation tau",
        data_name="",
        statistic=statistic,
        p_value=p_value,
        estimate=pd.Series({"tau": tau}),
        null_value=pd.Series({"tau": 0}),
    )


def _kendall_z(x: np.ndarray, y: np.ndarray, tau: float, continuity: bool) -> float:
    """Standardise the concordant less the discordant pairs, by their variance given the ties."""
    n = len(x)
    tie_sizes = [np.unique(values, return_counts=True)[1].astype(float) for values in (x, y)]
    # These count the ordered pairs and triples of equal values, in x and in y.
    tied_pairs = np.array([scipy.special.perm(sizes, 2).sum() for sizes in tie_sizes])
    tied_triples = np.array([scipy.special.perm(sizes, 3).sum() for sizes in tie_sizes])
    variance = (n * (n - 1) * (2 * n + 5) - np.sum(2 * tied_triples + 9 * tied_pairs)) / 18
    variance += tied_pairs.prod() / (2 * n * (n - 1)) + tied_triples.prod() / (9 * n * (n - 1) * (n - 2))
    excess = tau * np.sqrt(np.prod(n * (n - 1) - tied_pairs)) / 2
    if continuity:
        excess -= np.sign(excess)
    return excess / np.sqrt(variance)
