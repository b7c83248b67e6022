"""Tests of counts: Pearson's chi-squared test, and Fisher's exact test.

Pearson's statistic is Σ (observed − expected)² / expected. Fisher's test takes a table's margins as fixed, and adds
the probabilities of the tables that are at least as extreme.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from statclf.base.contingency_table import Table
from statclf.base.flags import as_flag
from statclf.base.indexing.extracting import index1
from statclf.base.tables import table
from statclf.base.values import Cells, RValue, matrix_cells
from statclf.errors import StatclfError, warn
from statclf.inference.classical.samples import names_of
from statclf.inference.test_result import (
    TEST_WITH_SOLVED_INTERVAL,
    TEST_WITHOUT_INTERVAL,
    TestResult,
    as_alternative,
    as_scipy_alternative,
)
from statclf.inputs.accepted import MatrixLike, VectorLike
from statclf.inputs.labels import by_label
from statclf.inputs.vectors import as_number, as_numbers
from statclf.internal import frozen_dataclass
from statclf.rlang.records import Trait, r_function

# With a smaller expected count, the chi-squared distribution may be a poor approximation.
FEW_EXPECTED = 5
# An exact test holds a probability for each possible count, so more cases would take too much memory.
_MOST_CASES = 10_000_000


@frozen_dataclass
class TestOfCounts(TestResult):
    """A chi-squared test, with each cell's counts, its Pearson residual and its standardised residual `stdres`."""

    observed: Table | pd.Series | pd.DataFrame | np.ndarray
    expected: Table | pd.Series | pd.DataFrame | np.ndarray
    residuals: Table | pd.Series | pd.DataFrame | np.ndarray
    stdres: Table | pd.Series | pd.DataFrame | np.ndarray
    _entries: str = "statistic parameter p.value method data.name observed expected residuals stdres"


class _Hypothesis(NamedTuple):
    """What the null hypothesis of a chi-squared test says of the counts."""

    method: str
    df: int
    expected: np.ndarray
    variances: np.ndarray  # of observed − expected
    correction: float = 0.0  # Yates's, by which each difference is shrunk


@r_function(
    "stats::chisq.test", returns=TEST_WITHOUT_INTERVAL, traits=Trait.IGNORES_NAMES, dropped="simulate.p.value=False"
)
def chisq_test(
    x: MatrixLike | VectorLike,
    y: VectorLike | None = None,
    correct: bool = True,
    p: VectorLike | None = None,
    rescale_p: bool = False,
    *,
    data_name: str | None = None,
) -> TestOfCounts:
    """Test that the two ways of a table, or two factors, are independent; or that counts have the probabilities `p`.

    A 2 × 2 table gets Yates's correction, unless `correct` is false. The result also has `observed`, `expected`,
    `residuals` and `stdres`.

    >>> rprint(chisq_test(c(18, 55, 27), p=c(0.25, 0.5, 0.25)).p_value)
    [1] 0.2698201
    """
    cells, observed = _read_counts(x, y)
    if observed.size < 2:
        raise StatclfError("x must have at least two counts.")
    if observed.ndim == 1 or 1 in observed.shape:
        null = _given_probabilities(observed, _read_probabilities(p, cells, as_flag(rescale_p, "rescale_p")))
    elif p is None:
        null = _independence(observed, as_flag(correct, "correct"))
    else:
        raise StatclfError("p is for a vector of counts. A table's own margins give its expected counts.")
    # Rounding can leave a count that is exactly at the limit just below it.
    if (null.expected < FEW_EXPECTED * (1 - 1e-12)).any():
        warn(f"Some expected counts are below {FEW_EXPECTED}, so the p-value may be far off. fisher_test is exact.")
    differences = observed - null.expected
    statistic = np.sum((np.abs(differences) - null.correction) ** 2 / null.expected)

    def labelled(values: np.ndarray, *, is_table: bool = cells.is_table) -> RValue:
        return replace(cells, values=values.ravel(order="F"), is_table=is_table).to_python()

    return TestOfCounts(
        method=null.method,
        data_name=data_name or names_of(x, y),
        statistic=pd.Series({"X-squared": statistic}),
        parameter=pd.Series({"df": null.df}),
        p_value=float(scipy.special.chdtrc(null.df, statistic)),
        observed=cells.to_python(),
        expected=labelled(null.expected, is_table=cells.is_table and observed.ndim == 2),
        residuals=labelled(differences / np.sqrt(null.expected)),
        stdres=labelled(differences / np.sqrt(null.variances)),
    )


def _given_probabilities(observed: np.ndarray, probabilities: np.ndarray) -> _Hypothesis:
    probabilities = probabilities.reshape(observed.shape)
    expected = observed.sum() * probabilities
    method = "Chi-squared test for given probabilities"
    return _Hypothesis(method, observed.size - 1, expected, expected * (1 - probabilities))


def _independence(observed: np.ndarray, correct: bool) -> _Hypothesis:
    total = observed.sum()
    row_shares = observed.sum(axis=1) / total
    column_shares = observed.sum(axis=0) / total
    if not (row_shares.all() and column_shares.all()):
        raise StatclfError("A row or column of the table has no counts. Leave it out, as droplevels does.")
    df = (len(row_shares) - 1) * (len(column_shares) - 1)
    expected = total * np.outer(row_shares, column_shares)
    variances = expected * np.outer(1 - row_shares, 1 - column_shares)
    correction = min(0.5, np.abs(observed - expected).min()) if correct and df == 1 else 0.0
    method = "Pearson's Chi-squared test"
    if correction > 1e-10:
        method += " with Yates' continuity correction"
    return _Hypothesis(method, df, expected, variances, correction)


@r_function(
    "stats::fisher.test",
    returns=TEST_WITH_SOLVED_INTERVAL,
    traits=Trait.IGNORES_NAMES,
    dropped="workspace simulate.p.value=False",
)
def fisher_test(
    x: MatrixLike | VectorLike,
    y: VectorLike | None = None,
    *,
    or_: float = 1,
    alternative: str = "two.sided",
    conf_int: bool = True,
    conf_level: float = 0.95,
    data_name: str | None = None,
) -> TestResult:
    """The exact test that the two ways of a table, or two factors, are independent.

    A 2 × 2 table also gets the conditional estimate of its odds ratio, which is tested against `or_`.

    >>> rprint(fisher_test(matrix(c(3, 1, 1, 3), 2), alternative="greater").p_value)
    [1] 0.2428571
    """
    from statclf.numerics.exact_tables import exact_p_value

    alternative = as_alternative(alternative)
    odds_ratio = as_number(or_, "or_", least=np.finfo(float).tiny)
    counts = _read_whole_table(x, y)
    result = TestResult(
        method="Fisher's Exact Test for Count Data",
        data_name=data_name or names_of(x, y),
        statistic=None,
        p_value=np.nan,
        _entries="p.value conf.int estimate null.value alternative method data.name",
        alternative=alternative,
    )
    if counts.shape != (2, 2):
        if alternative != "two.sided" or odds_ratio != 1:
            raise StatclfError("alternative and or_ are for a 2 × 2 table.")
        return replace(result, p_value=exact_p_value(counts))
    estimate = scipy.stats.contingency.odds_ratio(counts)
    level = as_number(conf_level, "conf_level", 0, 1)
    interval = None
    if as_flag(conf_int, "conf_int"):
        interval = np.array(estimate.confidence_interval(level, as_scipy_alternative(alternative)), dtype=float)
    return replace(
        result,
        p_value=_two_by_two_p_value(counts, odds_ratio, alternative),
        estimate=pd.Series({"odds ratio": estimate.statistic}),
        null_value=pd.Series({"odds ratio": odds_ratio}),
        conf_int=interval,
        conf_level=level,
    )


def _two_by_two_p_value(counts: np.ndarray, odds_ratio: float, alternative: str) -> float:
    """Given the margins, the first cell has a noncentral hypergeometric distribution."""
    # Every table with these margins adds some shift to the diagonal, and takes it from the other two cells.
    shifts = np.arange(-min(counts[0, 0], counts[1, 1]), min(counts[0, 1], counts[1, 0]) + 1)
    tables = counts.ravel() + shifts[:, None] * [1, -1, -1, 1]
    probabilities = scipy.special.softmax(shifts * np.log(odds_ratio) - scipy.special.gammaln(tables + 1).sum(axis=1))
    if alternative == "less":
        is_as_extreme = shifts <= 0
    elif alternative == "greater":
        is_as_extreme = shifts >= 0
    else:
        # R's tolerance keeps the tables that are exactly as probable, despite rounding.
        is_as_extreme = probabilities <= probabilities[shifts == 0] * (1 + 1e-7)
    return min(float(probabilities[is_as_extreme].sum()), 1)


def _read_counts(x: object, y: object) -> tuple[Cells, np.ndarray]:
    """Return the counts both with their labels and as a plain array. Two vectors are cross-tabulated first."""
    cells = matrix_cells(x if y is None else _cross_tabulate(x, y))
    counts = cells.numbers().reshape(cells.dim or -1, order="F")
    if counts.ndim > 2:
        raise StatclfError(f"The test takes a table of one or two ways, but this has {counts.ndim}.")
    if not (np.isfinite(counts) & (counts >= 0)).all() or not counts.any():
        raise StatclfError("x must hold counts: none missing or negative, and not all zero.")
    return cells, counts


def _cross_tabulate(x: object, y: object) -> RValue:
    """Count the pairs of levels, leaving out the levels that never occur."""
    if matrix_cells(x).ndim > 1:
        raise StatclfError("x is already a table of counts, so y has no use.")
    both = table(x=x, y=y)
    # `index1` counts from 1, as R does.
    rows = np.flatnonzero(both.counts.any(axis=1)) + 1
    columns = np.flatnonzero(both.counts.any(axis=0)) + 1
    if len(rows) < 2 or len(columns) < 2:
        raise StatclfError("x and y must each have at least two levels.")
    return index1(both, rows, columns)


def _read_whole_table(x: object, y: object) -> np.ndarray:
    _, counts = _read_counts(x, y)
    if counts.ndim != 2 or min(counts.shape) < 2 or (counts % 1).any():
        raise StatclfError("x must be a table of whole counts with at least two rows and two columns, or come with y.")
    if counts.sum() > _MOST_CASES:
        raise StatclfError(f"The exact test takes up to {_MOST_CASES:,} cases. With more, chisq_test is as good.")
    return counts.astype(int)


def _read_probabilities(p: object, cells: Cells, rescale: bool) -> np.ndarray:
    """Return a probability for each count, equal ones by default. If both have labels, they are paired by those."""
    if p is None:
        return np.full(len(cells), 1 / len(cells))
    if cells.names is not None and isinstance(p, pd.Series | dict):
        p = by_label(pd.Series(p), list(map(str, cells.names)), "p", "level")
    probabilities = as_numbers(p, "p")
    if len(probabilities) != len(cells) or not (probabilities > 0).all():
        raise StatclfError(f"p must have a positive probability for each of the {len(cells)} counts.")
    total = probabilities.sum()
    if not rescale and abs(total - 1) > 1e-8:
        raise StatclfError(f"p sums to {total:g}, not 1. To divide it by its sum, pass rescale_p=True.")
    return probabilities / total
