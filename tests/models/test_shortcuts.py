"""Each quick route gives what the plain one gives."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import statclf as s
from statclf import compiling
from statclf.inference import profiles
from statclf.numerics.glm import distributions


def rows(seed, n=60, classes=3):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % classes
    data = pd.DataFrame(rng.normal(size=(n, 3)) + y[:, None] / 2, columns=["a", "b", "c"])
    return data.assign(y=np.array(["u", "v", "w"])[y], g=rng.choice(["p", "q"], n), coarse=data.a.round())


@pytest.mark.parametrize("K", [5, "loo"])
@pytest.mark.parametrize("model", [s.lda, s.naiveBayes, s.multinom])
def test_every_fold_of_three_classes_is_predicted(model, K):
    s.set_seed(1)  # Some other folds of these few rows are separated.
    result = s.cross_validate(model("y ~ a + b", rows(2, 30)), K)
    assert_allclose(result.probabilities.sum(axis=1), 1)
    assert result.predictions.tolist() == result.probabilities.idxmax(axis=1).tolist()


@pytest.mark.parametrize(
    ("formula", "family"),
    [
        ("y == 'u' ~ a + b + g", s.binomial()),
        ("y == 'u' ~ a + b", s.binomial("cloglog")),
        ("round(exp(c)) ~ a + g", s.quasipoisson()),
        ("exp(c) ~ a + g", s.Gamma("log")),
    ],
)
def test_profile_limits_that_settle_together(formula, family, monkeypatch):
    fit = s.glm(formula, family, rows(3))
    quick = s.confint(fit)
    monkeypatch.setattr(
        profiles, "_limits_together", lambda estimate, fit, parameters, places, z: np.full(len(places), np.nan)
    )
    assert_allclose(quick, s.confint(fit), rtol=1e-6, atol=1e-8)


@pytest.mark.filterwarnings("ignore::statclf.errors.ConvergenceWarning")
@pytest.mark.parametrize(
    "work",
    [
        # Tenths make margins that are zero but for rounding.
        lambda: s.perceptron("y ~ a + b + c", rows(4, 400, 2).round(1), maxit=30).path,
        lambda: s.sample(500).to_numpy(),
        lambda: s.sample(500, 40).to_numpy(),
        lambda: s.sample(500, 40, prob=np.arange(500) % 7).to_numpy(),
        lambda: s.sample(500, replace=True, prob=np.arange(500) % 7).to_numpy(),
    ],
)
def test_compiled_loops(work, monkeypatch):
    pytest.importorskip("numba")
    results = []
    for turns in np.inf, 0:
        monkeypatch.setattr(compiling, "_WORTH_COMPILING", turns)
        monkeypatch.setattr(compiling, "_WORTH_CALLING", turns)
        s.set_seed(1)
        results.append(np.asarray(work()))
    assert_array_equal(*results)


@pytest.mark.filterwarnings("ignore::statclf.errors.ConvergenceWarning")
@pytest.mark.parametrize("maxit", [2, 25])
def test_products_of_probabilities_leave_no_trace(maxit, monkeypatch):
    rng = np.random.default_rng(6)
    x = rng.normal(size=(2_000, 9))
    data = pd.DataFrame(x).add_prefix("x").assign(y=x[:, :9].sum(axis=1) + rng.logistic(size=len(x)) > 0)
    monkeypatch.setattr(distributions, "_LONG_BLOCK", 100)
    quick = s.glm("y ~ .", s.binomial, data, maxit=maxit)
    monkeypatch.setattr(distributions, "_LONG_BLOCK", np.inf)
    plain = s.glm("y ~ .", s.binomial, data, maxit=maxit)
    assert quick.iter == plain.iter
    assert_allclose(quick.deviance, plain.deviance, rtol=1e-8)
    assert_allclose(s.coef(s.summary(quick)).iloc[:, :2], s.coef(s.summary(plain)).iloc[:, :2], rtol=1e-7, atol=1e-7)


def test_tidy_of_a_component_regression_has_the_coefficients_of_each_size():
    cars = s.data("mtcars")
    table = s.tidy(s.plsr("mpg ~ wt + hp", cars))
    assert table.ncomp.tolist() == [1, 1, 1, 2, 2, 2]
    np.testing.assert_allclose(table.estimate[3:], s.coef(s.lm("mpg ~ wt + hp", cars)))


def test_a_mixture_of_overlapping_components_leaves_its_saddles():
    x = np.random.default_rng(7).normal(size=(2_000, 1))
    for seed in range(3):
        s.set_seed(seed)
        assert s.gaussian_mixture(x, 3, "separate", starts=5, maxit=600).converged


def test_a_weighted_sample_of_many_items_is_that_of_r():
    s.set_seed(1)
    assert s.sample(20_000, 3, prob=np.arange(1, 20_001)).to_numpy().tolist() == [17141, 15847, 13071]


@pytest.mark.parametrize("seed", range(4))
def test_the_null_deviance_where_a_block_has_only_successes(seed):
    rng = np.random.default_rng(seed)
    n = 150_000
    data = pd.DataFrame({"x": rng.normal(size=n), "y": np.arange(n) // (n // 2), "w": rng.uniform(0.1, 3, n)})
    mean = np.average(data.y, weights=data.w)
    expected = -2 * data.w @ np.log(np.where(data.y, mean, 1 - mean))
    assert_allclose(s.glm("y ~ x", s.quasibinomial, data, weights="w").null_deviance, expected)


def test_a_cauchit_limit_is_not_that_of_a_local_peak():
    rng = np.random.default_rng(23)
    data = pd.DataFrame(rng.standard_t(3, (60, 2)), columns=["a", "b"])
    data["y"] = data.a * 2 + rng.logistic(size=60) > 0
    # Here R's optim, from many starts, finds a rise in deviance of 3.841459.
    assert_allclose(s.confint(s.glm("y ~ a + b", s.binomial("cauchit"), data)).loc["a"].iloc[1], 9.660168, rtol=1e-6)


def test_a_huge_response_does_not_swamp_its_equals():
    data = pd.DataFrame({"x": [0.0] * 4 + [1.0] * 4, "y": [1e17, 1, 2, 3, 4, 5, 6, 7]})
    assert s.cross_validate(s.knn_model("y ~ x", data, k=3), "loo").predictions.iloc[0] == 2
