"""Tests of proportions: the exact binomial test, the chi-squared approximation, and McNemar's test of pairs.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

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
    as_scipy_alternative,
    chi_squared_test,
    interval_of_alternative,
    tail_beyond,
    tail_probability,
)
from statclf.inputs.accepted import MatrixLike, VectorLike
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_level, as_number, check_lengths
from statclf.printing.numbers import as_character
from statclf.rlang.records import Trait, r_function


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
    counts = np.concatenate(_read_successes_and_trials(x, n))
    if len(counts) != 2 or not np.allclose(counts, counts.round(), rtol=0, atol=1e-7):
        raise StatclfError("The test takes one whole number of successes, and one of trials.")
    successes, trials = map(round, counts)
    found = scipy.stats.binomtest(successes, trials, as_number(p, "p", 0, 1), as_scipy_alternative(alternative))
    default_name = "x" if n is None else f"{successes} and {trials}"
    return TestResult(
        method="Exact binomial test",
        data_name=data_name or default_name,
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
    successes, trials = _read_successes_and_trials(x, n)
    groups = len(trials)
    if p is not None and groups > 1:
        raise UnsupportedError("statclf takes p for one group only. Several groups are compared with one another.")
    # As in R, more than two groups have no direction, no correction and no interval.
    has_direction = groups <= 2
    alternative = as_alternative(alternative if has_direction else "two.sided")
    given_probability = as_level(0.5 if p is None else p, "p")
    null_probability = given_probability if groups == 1 else successes.sum() / trials.sum()
    is_corrected = as_flag(correct, "correct") and has_direction
    statistic, correction = _chi_squared(successes, trials, null_probability, is_corrected)
    proportions = successes / trials
    default_name = "x" if n is None else "x out of n"
    test = _worded_test(proportions, null_probability, statistic, correction, data_name or default_name, alternative)
    if not has_direction:
        return test
    z = np.sign(proportions[0] - null_probability) * np.sqrt(statistic)
    interval = _interval(proportions, trials, correction, conf_level, alternative)
    return replace(test, p_value=tail_probability(z, np.inf, alternative), conf_int=interval, conf_level=conf_level)


def _chi_squared(
    successes: np.ndarray, trials: np.ndarray, probability: float, is_corrected: bool
) -> tuple[float, float]:
    """Return Pearson's statistic for the successes and failures, and the size of Yates's correction in it."""
    expected = np.outer(trials, [probability, 1 - probability])
    # A group's failures are as far from their expectation as its successes are.
    distances = np.abs(successes - expected[:, 0])[:, None]
    correction = min(0.5, distances.min()) if is_corrected else 0
    if (expected < FEW_EXPECTED).any():
        warn(f"Some expected counts are below {FEW_EXPECTED}, so the p-value may be far off.")
    with np.errstate(invalid="ignore"):
        return np.sum((distances - correction) ** 2 / expected), correction


def _worded_test(
    proportions: np.ndarray, probability: float, statistic: float, correction: float, name: str, alternative: str
) -> TestResult:
    """Make the result of `prop_test` in R's words, with a two-sided p-value and no interval."""
    groups = len(proportions)
    if groups == 1:
        title = "1-sample proportions test"
        name += f", null probability {as_character(probability)}"
        labels = ["p"]
    else:
        title = f"{groups}-sample test for equality of proportions"
        labels = [f"prop {group + 1}" for group in range(groups)]
    method = f"{title} {'with' if correction else 'without'} continuity correction"
    return replace(
        chi_squared_test(method, name, "X-squared", statistic, max(groups - 1, 1)),
        estimate=pd.Series(proportions, labels),
        null_value=pd.Series({"p": probability}) if groups == 1 else None,
        alternative=alternative,
        _entries="statistic parameter p.value estimate null.value conf.int alternative method data.name",
        _null_entries="null.value conf.int",
    )


def _interval(
    proportions: np.ndarray, trials: np.ndarray, correction: float, conf_level: float, alternative: str
) -> np.ndarray:
    """The confidence interval for one proportion, or for the difference of two."""
    z = scipy.stats.norm.isf(tail_beyond(conf_level, alternative))
    if len(proportions) == 1:
        low, high = _wilson_interval(proportions, trials, correction, z)
        return np.clip(interval_of_alternative(low, high, alternative), 0, 1)
    difference = proportions[0] - proportions[1]
    error = np.sqrt(np.sum(proportions * (1 - proportions) / trials))
    half_width = z * error + correction * np.sum(1 / trials)
    return np.clip(interval_of_alternative(difference - half_width, difference + half_width, alternative), -1, 1)


def _wilson_interval(proportion: np.ndarray, trials: np.ndarray, correction: float, z: float) -> np.ndarray:
    """Wilson's score interval, as Newcombe (1998) corrects it for continuity."""
    sides = np.array([-1, 1])
    corrected = np.clip(proportion + sides * correction / trials, 0, 1)
    shift = z**2 / (2 * trials)  # of the centre towards one half
    half_widths = z * np.sqrt((corrected * (1 - corrected) + shift / 2) / trials)
    limits = (corrected + shift + sides * half_widths) / (1 + 2 * shift)
    # With no successes the lower limit is exactly 0, and with no failures the upper one is exactly 1.
    return np.where(corrected == [0, 1], corrected, limits)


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
    # Each cell above the diagonal is compared with its mirror image.
    above_diagonal = np.triu_indices(size, 1)
    differences = np.abs(counts - counts.T)[above_diagonal]
    totals = (counts + counts.T)[above_diagonal]
    method = "McNemar's Chi-squared test"
    if as_flag(correct, "correct") and size == 2 and differences.any():
        differences = differences - 1
        method += " with continuity correction"
    with np.errstate(invalid="ignore"):
        statistic = np.sum(differences**2 / totals)
    return chi_squared_test(method, data_name or names_of(x, y), "McNemar's chi-squared", statistic, len(totals))


def _read_successes_and_trials(x: object, n: object) -> tuple[np.ndarray, np.ndarray]:
    """Return both counts for each group. Without `n`, `x` holds the successes and the failures."""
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
    is_valid = (successes >= 0) & (successes <= trials) & (trials > 0) & (trials < np.inf)
    if not len(trials) or not is_valid.all():
        raise StatclfError("Each group needs some trials, and successes from 0 to that number, none of them missing.")
    return successes, trials
