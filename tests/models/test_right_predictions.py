"""Cases in which the textbook's or R's rule gives a poor answer to a sound problem."""

import numpy as np
import pandas as pd
import pytest

from statclf import (
    ConvergenceWarning,
    RankWarning,
    accuracy,
    coef,
    cv_glmnet,
    data,
    glmnet,
    lda,
    logistic_gd,
    naiveBayes,
    perceptron,
    predict,
    tidy,
)

MT = data("mtcars")
X = MT[["wt", "hp", "qsec", "drat"]]


@pytest.mark.parametrize("alpha", [0, 0.5, 1])
@pytest.mark.parametrize(("family", "y"), [("gaussian", MT.mpg), ("poisson", MT.carb), ("binomial", MT.vs)])
def test_glmnet_fits_a_lambda_beyond_its_path(family, y, alpha):
    fit = glmnet(X, y, family, alpha=alpha, lambda_=[0.2, 0.1])
    s = [0.01, 0.2, 3, 0.05]
    for place, each in enumerate(s):
        alone = glmnet(X, y, family, alpha=alpha, lambda_=each)
        np.testing.assert_allclose(coef(fit, s=s).iloc[:, place], coef(alone), rtol=1e-5, atol=1e-8)
        np.testing.assert_allclose(predict(fit, X, s=each), predict(alone, X), rtol=1e-5, atol=1e-7)
        np.testing.assert_allclose(tidy(fit, s=each, return_zeros=True).estimate, coef(alone), rtol=1e-5, atol=1e-8)
    assert list(fit.lambda_) == [0.2, 0.1]


def test_ridge_at_zero_is_least_squares():
    cv = cv_glmnet("mpg ~ wt + hp", data=MT, alpha=0, foldid=np.arange(32) % 4)
    np.testing.assert_allclose(coef(cv, s=0), [37.22727012, -3.87783074, -0.03177295], rtol=1e-6)


@pytest.mark.parametrize(("others", "own", "seen"), [(50_000, 50_000, 20), (99_000, 1_000, 20), (5_000, 100, 1)])
def test_a_level_that_was_seen_beats_one_that_was_not(others, own, seen):
    d = pd.DataFrame({"g": ["u"] * (others + own - seen) + ["v"] * seen, "y": ["a"] * others + ["b"] * own})
    assert list(predict(naiveBayes("y ~ g", d), {"g": ["v", "u"]}).iloc[:1]) == ["b"]


def timestamps(noise, gap=540):
    rng = np.random.default_rng(1)
    d = pd.DataFrame({"start": 1.7e9 + rng.uniform(0, 3e7, 400), "y": ["a", "b"] * 200})
    return d.assign(end=d.start + 60 + gap * (d.y == "b") + rng.normal(0, noise, 400))


def test_lda_keeps_a_small_direction_that_separates():
    d = timestamps(200)
    for options in ({}, {"CV": True}):
        fits = [lda(formula, d, **options) for formula in ("y ~ start + end", "y ~ start + I(end - start)")]
        got, expected = ((fit if options else predict(fit)).posterior for fit in fits)
        np.testing.assert_allclose(got, expected, atol=1e-6)


def test_lda_keeps_a_perfect_direction_and_says_so():
    d = timestamps(0)
    with pytest.warns(RankWarning, match="start, end is constant within groups"):
        fit = lda("y ~ start + end", d)
    assert accuracy(predict(fit).class_, truth=d.y) == 1


@pytest.mark.parametrize("noise", [0, 30])
def test_lda_drops_a_small_direction_that_says_nothing(noise):
    with pytest.warns(RankWarning, match="1 of 2 dimensions"):
        lda("y ~ start + end", timestamps(noise, gap=0))


@pytest.mark.parametrize("maxit", [1, 7, 40])
def test_the_perceptron_keeps_its_best(maxit):
    d = data("Default")
    with pytest.warns(ConvergenceWarning, match="best coefficients"):
        fit = perceptron("default ~ balance + income", d, maxit)
    of_passes = ((d.default == "Yes").to_numpy() == (fit.model_matrix().to_numpy() @ fit.path.to_numpy().T > 0).T).mean(
        1
    )
    assert accuracy(predict(fit), truth=d.default) >= max(0.96, of_passes.max())


@pytest.mark.parametrize("maxit", [1, 5, 50, 300])
def test_a_descent_that_swings_and_then_settles_does_not_diverge(maxit):
    whole = logistic_gd("am ~ wt", MT, rate=1, standardize=False, maxit=100_000)
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        fit = logistic_gd("am ~ wt", MT, rate=1, standardize=False, maxit=maxit)
    assert whole.converged
    np.testing.assert_array_equal(fit.loss, whole.loss[: maxit + 1])


@pytest.mark.parametrize("rate", [3, 10, 100])
def test_a_descent_that_never_settles_diverges(rate):
    with pytest.warns(ConvergenceWarning, match="the loss rose"):
        assert not logistic_gd("am ~ wt", MT, rate=rate, standardize=False, maxit=50).converged


def test_glmnet_does_not_interpolate_across_a_wide_gap():
    hitters = data("Hitters")
    ends = glmnet("Salary ~ .", data=hitters, lambda_=[200, 0.1])
    np.testing.assert_allclose(ends.coef(s=20), glmnet("Salary ~ .", data=hitters, lambda_=20).coef(), atol=1e-6)
