"""Tests, smooths and decompositions against their definitions, and what they refuse."""

import itertools

import numpy as np
import pandas as pd
import pytest
import scipy

from statclf import r
from statclf.errors import StatclfError

mtcars = r.data("mtcars")


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov", "triangular", "biweight", "cosine", "optcosine"])
def test_the_bandwidth_is_the_standard_deviation_of_the_kernel(kernel):
    found = r.density([0.0], bw=2, kernel=kernel, cut=6, n=4096)
    step = found.x[1] - found.x[0]
    assert [found.y.sum() * step, found.y @ found.x**2 * step] == pytest.approx([1, 4], rel=1e-3)


def test_eigenvectors_rebuild_their_matrix():
    matrix = np.cov(np.random.default_rng(1).normal(size=(6, 40)))
    found = r.eigen(matrix)
    assert (np.diff(found.values) < 0).all()
    np.testing.assert_allclose(found.vectors * found.values @ found.vectors.T, matrix, atol=1e-12)


@pytest.mark.parametrize("alternative", ["two.sided", "less", "greater"])
def test_the_exact_ks_test_counts_every_split_of_tied_values(alternative):
    pooled = np.array([1, 2, 2, 5, 2, 3, 5, 5, 6.0])
    splits = map(list, itertools.combinations(range(9), 4))
    tests = [r.ks_test(pooled[rows], np.delete(pooled, rows), alternative=alternative) for rows in splits]
    statistics = np.array([test.statistic.iloc[0] for test in tests])
    assert [test.p_value for test in tests] == pytest.approx([np.mean(statistics >= each) for each in statistics])


def test_dfbeta_is_the_change_without_each_row():
    data = mtcars.iloc[:12]
    fit = r.lm("mpg ~ wt + hp", data=data, weights="qsec")
    changes = [r.coef(fit) - r.coef(r.update(fit, data=data.drop(row))) for row in data.index]
    np.testing.assert_allclose(r.dfbeta(fit), changes, rtol=1e-7)


def test_tukeys_intervals_of_one_factor_are_scipys():
    ours = r.TukeyHSD(r.aov("mpg ~ factor(cyl)", data=mtcars))["factor(cyl)"]
    theirs = scipy.stats.tukey_hsd(*(group for _, group in mtcars.groupby("cyl").mpg))
    np.testing.assert_allclose(ours["p adj"], theirs.pvalue[np.triu_indices(3, 1)], rtol=1e-6)


def test_the_bca_interval_leaves_the_stream_where_it_was():
    r.set_seed(1)
    found = r.boot(mtcars.mpg.to_numpy(), lambda d, i: r.rows(d, i).mean(), 99)
    np.testing.assert_allclose(found.frequencies() @ mtcars.mpg / 32, found.t[:, 0])
    r.set_seed(2)
    r.boot_ci(found, type="bca")
    after = r.runif(1)
    r.set_seed(2)
    assert r.runif(1) == after


def test_the_inputs_are_left_as_they_were():
    values = pd.Series([0.04, 0.01, 0.03, 0.2])
    for function in (r.p_adjust, r.jitter, r.fivenum, r.density, r.lowess, r.shapiro_test, r.ecdf):
        function(values)
    assert values.tolist() == [0.04, 0.01, 0.03, 0.2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: r.density([1, np.nan, 2]), "na_rm"),
        (lambda: r.density([1, 2], bw="ucv"), "nrd0"),
        (lambda: r.eigen([[0, -1], [1, 0]]), "complex"),
        (lambda: r.chol([[1, 2], [2, 1]]), "positive definite"),
        (lambda: r.filter_(mtcars, [1]), "statclf.tidyverse"),
        (lambda: r.RNGkind("Wichmann-Hill"), "Mersenne-Twister"),
        (lambda: r.RNGversion("1.6.2"), "from 1.7"),
        (lambda: r.shapiro_test(np.arange(5001)), "5,000"),
        (lambda: r.prop_test(5, 4), "successes"),
        (lambda: r.ks_test([1, 2], "rnorm"), "pnorm"),
        (lambda: r.dist([1, np.nan]), "missing"),
        (lambda: r.rgamma(1, 2, rate=2, scale=2), "not both"),
        (lambda: r.TukeyHSD(r.aov("mpg ~ wt", data=mtcars)), "factors"),
        (lambda: r.bptest(r.glm("am ~ wt", r.binomial, mtcars)), "fit of lm"),
        (lambda: r.summary_lm(r.glm("am ~ wt", r.binomial, mtcars)), "lm or aov"),
        (lambda: r.lrtest(r.lm("mpg ~ wt", mtcars), r.lm("mpg ~ 1", mtcars.iloc[1:])), "same rows"),
        (lambda: r.boot_ci(r.boot(mtcars.mpg, lambda d, i: r.rows(d, i).mean(), 20)), "more resamples"),
    ],
)
def test_refusals_name_their_cause(call, message):
    with pytest.raises(StatclfError, match=message):
        call()


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("eigen(cor(mtcars))$vectors[, 1]", "Differs from R: the sign of an eigenvector"),
        ("round(filter(1:5, c(1, 1)))", "Differs from R: R has a time series"),
        ("optim(1:2, function(p) sum(p^2))$par", "Differs from R: SciPy"),
        ("filter(mtcars, mpg > 20)", "load that package first"),
        ('RNGkind("Knuth-TAOCP")', "lacks Knuth-TAOCP"),
    ],
)
@pytest.mark.filterwarnings("ignore:Some statements are not ported")
def test_a_port_says_what_it_cannot_match(script, words):
    assert words in str(r.port(script))
