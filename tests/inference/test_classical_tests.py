"""The classical tests against their definitions, and what they refuse."""

import itertools

import numpy as np
import pytest
import scipy

from statclf import r
from statclf.errors import StatclfError

mtcars = r.data("mtcars")


@pytest.mark.parametrize("alternative", ["two.sided", "less", "greater"])
def test_the_exact_ks_test_counts_every_split_of_tied_values(alternative):
    pooled = np.array([1, 2, 2, 5, 2, 3, 5, 5, 6.0])
    splits = map(list, itertools.combinations(range(9), 4))
    tests = [r.ks_test(pooled[rows], np.delete(pooled, rows), alternative=alternative) for rows in splits]
    statistics = np.array([test.statistic.iloc[0] for test in tests])
    assert [test.p_value for test in tests] == pytest.approx([np.mean(statistics >= each) for each in statistics])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: r.shapiro_test(np.arange(5001)), "5,000"),
        (lambda: r.prop_test(5, 4), "successes"),
        (lambda: r.ks_test([1, 2], "rnorm"), "pnorm"),
    ],
)
def test_refusals_name_their_cause(call, message):
    with pytest.raises(StatclfError, match=message):
        call()


@pytest.mark.parametrize("seed", range(10))
def test_the_exact_test_of_any_table_agrees_with_that_of_two_by_two(seed):
    from statclf.numerics.exact_tables import exact_p_value

    counts = np.random.default_rng(seed).poisson(6, (2, 2))
    expected = scipy.stats.fisher_exact(counts).pvalue
    assert (exact_p_value(counts), r.fisher_test(counts).p_value) == pytest.approx((expected, expected))
