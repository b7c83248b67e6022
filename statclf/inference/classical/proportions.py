"""Tests of proportions: exact, by the normal approximation, and of pairs."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from statclf.base.flags import as_flag
from statclf.base.tables import table
from statclf.base.values import matrix_cells, matrix_of, numbers_of
from statclf.errors import StatclfError, UnsupportedError, warn
from statclf.inference.classical.counts import FEW_EXPECTED
from statclf.inference.classical.samples import names_of
from statclf.inference.test_result import (
    TEST,
    TEST_WITHOUT_INTERVAL,
    TestResult,
    as_alternative,
    chi_squared_test,
    tail_beyond,
    tail_probability,
)
from statclf.inputs.accepted import MatrixLike, VectorLike
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_level, as_number, check_lengths
from statclf.printing.numbers import as_character
from statclf.rlang.records import Trait, r_function


def _successes_and_trials(x: object, n: object) -> tuple[np.ndarray, np.ndarray]:
    if n is None:
        counts = numbers_of(x)[None, :] if matrix_cells(x).ndim == 1 else matrix_of(x)[0]
        if counts.shape[1] != 2:
            raise StatclfError("Without n, x must have two counts, or two columns of them: successes and failures.")
        successes = counts[:, 0]
        trials = counts.sum(axis=1)
    else:
        check_same_order({"x": x, "n": n})
        successes = numbers_of(x)
        trials = numbers_of(n, "n")
        check_lengths({"x": len(successes), "n": len(trials)})
    if not len(trials) or not ((successes >= 0) & (successes <= trials) & (trials > 0) & (trials < np.inf)).all():
        raise StatclfError("Each group needs some trials, and successes from 0 to that number, none of them missing.")
    return successes, trials


@r_function("stats::binom.test", returns=TEST, traits=Trait.IGNORES_NAMES)
def binom_test(
    x: float | VectorLike,
    n: float | None = None,
    p: float = 0.5,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    *,
    data_name: str | None = None,
) -> TestResult:
    """The exact test that `x` successes in `n` trials have the chance `p`, with Clopper and Pearson's interval.

    `x` may also hold the successes and the failures.

    >>> rprint(binom_test(15, 40).p_value)
    [1] 0.1538599
    """
    alternative = as_alternative(alternative)
    counts = np.concatenate(_successes_and_trials(x, n))
    if len(counts) != 2 or not np.allclose(counts, counts.round(), rtol=0, atol=1e-7):
        raise StatclfError("The test takes one whole number of successes, and one of trials.")
    successes, trials = map(round, counts)
    found = scipy.stats.binomtest(successes, trials, as_number(p, "p", 0, 1), alternative.replace(".", "-"))
    return TestResult(
        method="Exact binomial test",
        data_name=data_name or ("x" if n is None else f"{successes} and {trials}"),
        statistic=pd.Series({"number of successes": float(successes)}),
        parameter=pd.Series({"number of trials": float(trials)}),
        p_value=float(found.pvalue),
        conf_int=np.array(found.proportion_ci(as_level(conf_level, "conf_level")), dtype=float),
        conf_level=conf_level,
        estimate=pd.Series({"probability of success": successes / trials}),
        null_value=pd.Series({"probability of success": float(p)}),
        alternative=alternative,
    )


@r_function("stats::prop.test", returns=TEST, traits=Trait.IGNORES_NAMES)
def prop_test(
    x: float | VectorLike | MatrixLike,
    n: float | VectorLike | None = None,
    p: float | None = None,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    correct: bool = True,
    *,
    data_name: str | None = None,
) -> TestResult:
    """Test that `x` successes in `n` trials have the chance `p`, or that several groups have the same chance.

    `x` may also be a table of successes and failures. One or two groups get an interval, and with `correct` Yates's
    correction.

    >>> rprint(prop_test(c(15, 25), c(50, 50)).p_value)
    [1] 0.06619258
    """
    successes, trials = _successes_and_trials(x, n)
    groups = len(trials)
    if p is not None and groups > 1:
        raise UnsupportedError("statclf takes p for one group only. Several groups are compared with one another.")
    alternative = as_alternative(alternative if groups <= 2 else "two.sided")
    shares = successes / trials
    chance = successes.sum() / trials.sum() if groups > 1 else as_level(0.5 if p is None else p, "p")
    expected = np.outer(trials, [chance, 1 - chance])
    gaps = np.abs(successes - expected[:, :1].T).T
    correction = min(0.5, gaps.min()) if as_flag(correct, "correct") and groups <= 2 else 0
    if (expected < FEW_EXPECTED).any():
        warn(f"Some expected counts are below {FEW_EXPECTED}, so the p-value may be far off.")
    with np.errstate(invalid="ignore"):
        statistic = np.sum((gaps - correction) ** 2 / expected)
    title = "1-sample proportions test" if groups == 1 else f"{groups}-sample test for equality of proportions"
    name = data_name or ("x" if n is None else "x out of n")
    test = chi_squared_test(
        f"{title} {'with' if correction else 'without'} continuity correction",
        f"{name}, null probability {as_character(chance)}" if groups == 1 else name,
        "X-squared",
        statistic,
        max(groups - 1, 1),
    )
    test = replace(
        test,
        estimate=pd.Series(shares, ["p"] if groups == 1 else [f"prop {at + 1}" for at in range(groups)]),
        null_value=pd.Series({"p": chance}) if groups == 1 else None,
        alternative=alternative,
        _entries="statistic parameter p.value estimate null.value conf.int alternative method data.name",
        _null_entries="null.value conf.int",
    )
    if groups > 2:
        return test
    z = scipy.stats.norm.isf(tail_beyond(conf_level, alternative))
    low, high = (_interval_of_one if groups == 1 else _interval_of_two)(shares, trials, correction, z)
    least = 0 if groups == 1 else -1
    limits = np.clip([least if alternative == "less" else low, 1 if alternative == "greater" else high], least, 1)
    p_value = tail_probability(np.sign(shares[0] - chance) * np.sqrt(statistic), np.inf, alternative)
    return replace(test, p_value=p_value, conf_int=limits.astype(float), conf_level=conf_level)


def _interval_of_one(shares: np.ndarray, trials: np.ndarray, correction: float, z: float) -> np.ndarray:
    """Wilson's interval, as Newcombe (1998) corrects it for continuity."""
    sides = np.array([-1, 1])
    ends = np.clip(shares + sides * correction / trials, 0, 1)
    pull = z**2 / (2 * trials)
    limits = (ends + pull + sides * z * np.sqrt((ends * (1 - ends) + pull / 2) / trials)) / (1 + 2 * pull)
    return np.where(ends == [0, 1], ends, limits)


def _interval_of_two(shares: np.ndarray, trials: np.ndarray, correction: float, z: float) -> np.ndarray:
    reach = z * np.sqrt(np.sum(shares * (1 - shares) / trials)) + correction * np.sum(1 / trials)
    return shares[0] - shares[1] + np.array([-reach, reach])


@r_function("stats::mcnemar.test", returns=TEST_WITHOUT_INTERVAL, traits=Trait.IGNORES_NAMES)
def mcnemar_test(
    x: MatrixLike | VectorLike, y: VectorLike | None = None, correct: bool = True, *, data_name: str | None = None
) -> TestResult:
    """McNemar's test that a square table of pairs is symmetric, as when two classifiers err equally often.

    Two factors are counted first. A 2 × 2 table gets a correction for continuity, unless `correct` is false.
    """
    counts = matrix_of(x if y is None else table(x=x, y=y))[0]
    size = len(counts)
    if size < 2 or counts.shape != (size, size) or not (counts >= 0).all():
        raise StatclfError("The test takes a square table of counts, or two factors with the same levels.")
    above = np.triu_indices(size, 1)
    gaps = np.abs(counts - counts.T)[above]
    is_corrected = as_flag(correct, "correct") and size == 2 and bool(gaps.any())
    with np.errstate(invalid="ignore"):
        statistic = np.sum((gaps - is_corrected) ** 2 / (counts + counts.T)[above])
    method = "McNemar's Chi-squared test" + " with continuity correction" * is_corrected
    return chi_squared_test(method, data_name or names_of(x, y), "McNemar's chi-squared", statistic, len(gaps))
