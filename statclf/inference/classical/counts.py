"""Tests of counts: Pearson's chi-squared test, and Fisher's exact test."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy

from statclf.base.flags import as_flag
from statclf.base.indexing.extracting import index1
from statclf.base.tables import table
from statclf.base.values import Cells, RValue, matrix_cells
from statclf.errors import StatclfError, warn
from statclf.inference.classical.samples import names_of
from statclf.inference.test_result import TEST_WITHOUT_INTERVAL, WITH_ROOTS, TestResult, as_alternative
from statclf.inputs.accepted import MatrixLike, VectorLike
from statclf.inputs.labels import by_label
from statclf.inputs.vectors import as_number, as_numbers
from statclf.numerics.exact_tables import exact_p_value
from statclf.rlang.records import Trait, r_function

FEW_EXPECTED = 5
_MOST_CASES = 10_000_000  # of an exact test, which holds a probability for each possible count


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TestOfCounts(TestResult):
    observed: RValue
    expected: RValue
    residuals: RValue
    stdres: RValue
    _entries: str = "statistic parameter p.value method data.name observed expected residuals stdres"


def _counts(x: object, y: object) -> tuple[Cells, np.ndarray]:
    """The cells, with their labels, and the same as an array. Two vectors are counted first."""
    if y is not None:
        if len(matrix_cells(x).dim or ()) > 1:
            raise StatclfError("x is already a table of counts, so y has no use.")
        both = table(x=x, y=y)
        is_seen = [np.flatnonzero(both.counts.any(axis=1 - axis)) + 1 for axis in (0, 1)]
        if min(map(len, is_seen)) < 2:
            raise StatclfError("x and y must each have at least two levels.")
        x = index1(both, *is_seen)
    cells = matrix_cells(x)
    values = cells.numbers().reshape(cells.dim or -1, order="F")
    if values.ndim > 2:
        raise StatclfError(f"The test takes a table of one or two ways, but this has {values.ndim}.")
    if not (np.isfinite(values) & (values >= 0)).all() or not values.any():
        raise StatclfError("x must hold counts: none missing or negative, and not all zero.")
    return cells, values


def _shares(p: object, cells: Cells, rescale: bool) -> np.ndarray:
    if p is None:
        return np.full(len(cells), 1 / len(cells))
    labelled = (
        p
        if cells.names is None or not isinstance(p, pd.Series | dict)
        else by_label(pd.Series(p), list(map(str, cells.names)), "p", "level")
    )
    shares = as_numbers(labelled, "p")
    if len(shares) != len(cells) or not (shares > 0).all():
        raise StatclfError(f"p must have a positive probability for each of the {len(cells)} counts.")
    if not rescale and abs(shares.sum() - 1) > 1e-8:
        raise StatclfError(f"p sums to {shares.sum():g}, not 1. To divide it by its sum, pass rescale_p=True.")
    return shares / shares.sum()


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
    cells, observed = _counts(x, y)
    total = observed.sum()
    correction = 0.0
    if observed.size < 2:
        raise StatclfError("x must have at least two counts.")
    if observed.ndim == 1 or 1 in observed.shape:
        shares = _shares(p, cells, as_flag(rescale_p, "rescale_p")).reshape(observed.shape)
        method = "Chi-squared test for given probabilities"
        df = observed.size - 1
        expected = total * shares
        variance = total * shares * (1 - shares)
    else:
        rows = observed.sum(axis=1) / total
        columns = observed.sum(axis=0) / total
        if p is not None:
            raise StatclfError("p is for a vector of counts. A table's own margins give its expected counts.")
        if not (rows.all() and columns.all()):
            raise StatclfError("A row or column of the table has no counts. Leave it out, as droplevels does.")
        method = "Pearson's Chi-squared test"
        df = (len(rows) - 1) * (len(columns) - 1)
        expected = total * np.outer(rows, columns)
        variance = expected * np.outer(1 - rows, 1 - columns)
        if as_flag(correct, "correct") and df == 1:
            correction = min(0.5, np.abs(observed - expected).min())
        method += " with Yates' continuity correction" if correction > 1e-10 else ""
    # Rounding can leave a count that is exactly at the limit just below it.
    if (expected < FEW_EXPECTED * (1 - 1e-12)).any():
        warn(f"Some expected counts are below {FEW_EXPECTED}, so the p-value may be far off. fisher_test is exact.")
    statistic = np.sum((np.abs(observed - expected) - correction) ** 2 / expected)

    def shaped(values: np.ndarray, *, is_table: bool = cells.is_table) -> RValue:
        return replace(cells, values=values.ravel(order="F"), is_table=is_table).to_python()

    return TestOfCounts(
        method=method,
        data_name=data_name or names_of(x, y),
        statistic=pd.Series({"X-squared": statistic}),
        parameter=pd.Series({"df": df}),
        p_value=float(scipy.special.chdtrc(df, statistic)),
        observed=cells.to_python(),
        expected=shaped(expected, is_table=cells.is_table and observed.ndim == 2),
        residuals=shaped((observed - expected) / np.sqrt(expected)),
        stdres=shaped((observed - expected) / np.sqrt(variance)),
    )


@r_function(
    "stats::fisher.test", returns=WITH_ROOTS, traits=Trait.IGNORES_NAMES, dropped="workspace simulate.p.value=False"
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
    alternative = as_alternative(alternative)
    ratio = as_number(or_, "or_", least=np.finfo(float).tiny)
    _, values = _counts(x, y)
    if values.ndim != 2 or min(values.shape) < 2 or (values % 1).any():
        raise StatclfError("x must be a table of whole counts with at least two rows and two columns, or come with y.")
    if values.sum() > _MOST_CASES:
        raise StatclfError(f"The exact test takes up to {_MOST_CASES:,} cases. With more, chisq_test is as good.")
    counts = values.astype(int)
    result = TestResult(
        method="Fisher's Exact Test for Count Data",
        data_name=data_name or names_of(x, y),
        statistic=None,
        p_value=np.nan,
        _entries="p.value conf.int estimate null.value alternative method data.name",
        alternative=alternative,
    )
    if counts.shape != (2, 2):
        if alternative != "two.sided" or ratio != 1:
            raise StatclfError("alternative and or_ are for a 2 × 2 table.")
        return replace(result, p_value=exact_p_value(counts))
    odds = scipy.stats.contingency.odds_ratio(counts)
    level = as_number(conf_level, "conf_level", 0, 1)
    ends = odds.confidence_interval(level, alternative.replace(".", "-")) if as_flag(conf_int, "conf_int") else None
    return replace(
        result,
        p_value=_two_by_two(counts, ratio, alternative),
        estimate=pd.Series({"odds ratio": odds.statistic}),
        null_value=pd.Series({"odds ratio": ratio}),
        conf_int=None if ends is None else np.array(ends, dtype=float),
        conf_level=level,
    )


def _two_by_two(counts: np.ndarray, ratio: float, alternative: str) -> float:
    """Given the margins, the first cell has a noncentral hypergeometric distribution."""
    shifts = np.arange(-min(counts[0, 0], counts[1, 1]), min(counts[0, 1], counts[1, 0]) + 1)
    cells = counts.ravel() + shifts[:, None] * [1, -1, -1, 1]
    chances = scipy.special.softmax(shifts * np.log(ratio) - scipy.special.gammaln(cells + 1).sum(axis=1))
    is_rarer = chances <= chances[shifts == 0] * (1 + 1e-7)
    return min(
        float(chances[{"less": shifts <= 0, "greater": shifts >= 0, "two.sided": is_rarer}[alternative]].sum()), 1
    )
