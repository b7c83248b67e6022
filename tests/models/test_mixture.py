"""gaussian_mixture against the mathematics, and its answers to bad input."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

import statclf as s
from statclf import BIC, ConvergenceWarning, StatclfError, data, gaussian_mixture, logLik, predict, set_seed, update

FAITHFUL = data("faithful")
both = pytest.mark.parametrize("covariance", ["common", "separate"])


@pytest.fixture(autouse=True)
def seeded():
    set_seed(1)


def covariances(fit):
    return np.array(
        [fit.covariance[c] if isinstance(fit.covariance, dict) else fit.covariance for c in fit.prior.index]
    )


@both
def test_the_fit_is_a_fixed_point_of_em_with_the_stated_likelihood(covariance):
    x = data("iris").iloc[:, :4].to_numpy()
    fit = gaussian_mixture(x, 3, covariance)
    parts = zip(fit.prior, fit.means.to_numpy(), covariances(fit), strict=True)
    joint = np.array([prior * multivariate_normal(mean, matrix).pdf(x) for prior, mean, matrix in parts])
    shares = joint / joint.sum(axis=0)
    np.testing.assert_allclose(predict(fit).posterior.T, shares, atol=1e-10)
    np.testing.assert_allclose(fit.prior, shares.mean(axis=1), atol=1e-5)
    np.testing.assert_allclose(fit.means, [np.average(x, 0, weights) for weights in shares], atol=1e-5)
    own = np.array([np.cov(x.T, aweights=weights, ddof=0) for weights in shares])
    expected = own if covariance == "separate" else [np.average(own, 0, fit.prior)] * 3
    np.testing.assert_allclose(covariances(fit), expected, atol=1e-5)
    parameters = 24 if covariance == "common" else 44
    assert logLik(fit) == pytest.approx(np.log(joint.sum(axis=0)).sum())
    assert BIC(fit) == pytest.approx(-2 * logLik(fit) + parameters * np.log(150))


def test_one_component_is_the_normal_fit():
    fit = gaussian_mixture(FAITHFUL, 1)
    np.testing.assert_allclose(fit.means.iloc[0], FAITHFUL.mean())
    np.testing.assert_allclose(fit.covariance, FAITHFUL.cov(ddof=0))


@both
def test_units_do_not_matter_and_a_seed_repeats_the_fit(covariance):
    fit = gaussian_mixture(FAITHFUL, 3, covariance)
    set_seed(1)
    moved = pickle.loads(pickle.dumps(update(fit, x=FAITHFUL * [1e-20, 1e6] + [0, 1e12])))
    np.testing.assert_allclose(predict(moved).posterior, predict(fit).posterior, atol=1e-5)


def test_many_rows_recover_the_components():
    rng = np.random.default_rng(0)
    x = np.concatenate([rng.normal(5, 2, 14_000), rng.normal(-1, 0.5, 6_000)])
    fit = gaussian_mixture(x, 2, "separate")
    found = [*fit.prior, *fit.means[0], *np.sqrt(covariances(fit).ravel())]
    np.testing.assert_allclose(found, [0.3, 0.7, -1, 5, 0.5, 2], atol=0.05)


@pytest.mark.parametrize("extra", [[[4.0, 4.0]] * 30, [[40.0, 40.0]]])
def test_no_component_collapses_onto_a_point(extra):
    x = np.vstack([np.random.default_rng(0).normal(size=(100, 2)), extra])
    with pytest.warns(ConvergenceWarning, match="collapsed"):
        fit = gaussian_mixture(x, 2, "separate")
    assert np.linalg.eigvalsh(covariances(fit)).min() > 1e-3
    assert (predict(fit).class_ == [1] * 100 + [2] * len(extra)).all()


def test_predictions_keep_labels_and_gaps():
    result = predict(gaussian_mixture(FAITHFUL.waiting, 2), pd.Series([50, np.nan, 1e4], list("abc")))
    assert result.class_.cat.codes.to_dict() == {"a": 0, "b": -1, "c": 1}


def test_too_few_steps_warn():
    with pytest.warns(ConvergenceWarning, match="2 steps"):
        fit = gaussian_mixture(FAITHFUL, 3, maxit=2)
    assert (fit.converged, fit.iter) == (False, 2)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: gaussian_mixture(FAITHFUL, 0), "k must be at least 1"),
        (lambda: gaussian_mixture([1, 2, 3] * 5, 3), "distinct rows of x, 3"),
        (lambda: gaussian_mixture(FAITHFUL.iloc[:2], 1), "needs 3"),
        (lambda: gaussian_mixture(FAITHFUL, 2, "diagonal"), "covariance must be"),
        (lambda: gaussian_mixture(FAITHFUL.assign(c=0.1), 2), "c of x is constant"),
        (lambda: gaussian_mixture(FAITHFUL.assign(c=FAITHFUL.waiting / 60), 2), "c of x is collinear"),
        (lambda: gaussian_mixture(FAITHFUL.replace(79, np.nan), 2), "missing value in column 'waiting', row 1"),
        (lambda: gaussian_mixture(data("iris"), 3), "'Species' of x must be numeric"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(StatclfError, match=message):
        attempt()


def test_a_mixture_of_overlapping_components_leaves_its_saddles():
    x = np.random.default_rng(7).normal(size=(2_000, 1))
    for seed in range(3):
        s.set_seed(seed)
        assert s.gaussian_mixture(x, 3, "separate", starts=5, maxit=600).converged
