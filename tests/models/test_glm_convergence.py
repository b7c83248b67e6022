"""`glm` reaches the optimum from poor starts, at the bounds of a link, and beside extreme rows."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from small_samples import quietly, small_data

import statclf as s
from statclf import (
    ConvergenceWarning,
    Gamma,
    binomial,
    coef,
    gaussian,
    glm,
    inverse_gaussian,
    model_matrix,
    poisson,
    summary,
)


@pytest.mark.parametrize(
    "family", [binomial("log"), binomial("identity"), poisson("identity"), poisson("sqrt")], ids=repr
)
@pytest.mark.parametrize("seed", range(5))
def test_a_bounded_link_reaches_the_constrained_optimum(family, seed):
    d = small_data(seed).assign(c=lambda d: d.c + (d.x > 0))
    y = d.y if family.family == "binomial" else d.c
    fit = quietly(glm, f"{y.name} ~ x", family, d)
    x = model_matrix(fit).to_numpy()
    y = y.to_numpy(float)
    low, high = (-np.inf, 0) if family.link == "log" else (0, 1 if family.family == "binomial" else np.inf)

    def deviance(beta):
        return family.unit_deviances(y, np.clip(x @ beta, low + 1e-12, high - 1e-12)).sum()

    start = np.array([family.linkfun(y.mean())[0], 0])
    direct = optimize.minimize(deviance, start, constraints=optimize.LinearConstraint(x, low, high), tol=1e-12)
    assert fit.converged
    assert fit.deviance <= direct.fun + 1e-6
    assert fit.boundary == (np.minimum(x @ coef(fit) - low, high - x @ coef(fit)).min() < 1e-4)


@pytest.mark.parametrize("start", [[30, -40], [-5, 20], [1e4, 1e4]])
def test_a_wild_start_still_reaches_the_optimum(start):
    d = pd.DataFrame({"x": np.arange(10.0), "y": [0, 0, 1, 0, 0, 1, 0, 1, 1, 1]})
    for family in binomial, binomial("cloglog"), poisson:
        np.testing.assert_allclose(coef(glm("y ~ x", family, d, start=start)), coef(glm("y ~ x", family, d)), rtol=1e-3)


def test_a_start_is_found_where_r_asks_for_one():
    x = np.linspace(0, 3, 12)
    y = np.exp(x) + np.resize([-1.5, 1.0, 0.3], 12)
    direct, _ = optimize.curve_fit(lambda x, a, b: np.exp(a + b * x), x, y)
    np.testing.assert_allclose(coef(glm("y ~ x", gaussian("log"), {"x": x, "y": y})), direct, atol=1e-5)
    d = {"x": x, "y": np.exp(2 * x), "e": np.resize([-30.0, 30.0], 12)}
    assert glm("y ~ x + offset(e)", Gamma("identity"), d).converged


@pytest.mark.parametrize(
    ("link", "distribution"), [("logit", stats.logistic), ("probit", stats.norm), ("cloglog", stats.gumbel_l)]
)
def test_a_grossly_mispredicted_row_counts_in_full(link, distribution):
    d = pd.DataFrame({"x": [-1, 1, 40], "s": [2e5, 8e5, 0], "f": [8e5, 2e5, 1]})

    def loss(beta):
        eta = beta[0] + beta[1] * d.x
        return -(d.s @ distribution.logcdf(eta) + d.f @ distribution.logsf(eta))

    direct = optimize.minimize(loss, [0, 0.1], method="Nelder-Mead", options={"xatol": 1e-9, "fatol": 1e-9})
    np.testing.assert_allclose(coef(glm("cbind(s, f) ~ x", binomial(link), d)), direct.x, atol=1e-6)


def test_stopping_early_warns():
    with pytest.warns(ConvergenceWarning, match="did not converge in 2 iterations"):
        fit = glm("c ~ x", poisson, small_data(2), maxit=2)
    assert (fit.converged, summary(fit).iter) == (False, 2)


@pytest.mark.parametrize("far", [1e8, 1e10, 1e12])
@pytest.mark.parametrize("family", [binomial(), binomial("probit"), binomial("cloglog"), poisson()], ids=repr)
def test_a_perfectly_predicted_outlier_changes_nothing(family, far):
    d = pd.DataFrame({"x": [-far, 1, 2, 3, 4, 5, 6, 7], "z": [0, 1, 0, 1, 1, 0, 1, 0], "y": [0, 0, 0, 1, 0, 1, 0, 1]})
    fit = glm("y ~ x", family, d)
    without = glm("y ~ x", family, d[1:], epsilon=1e-14)
    np.testing.assert_allclose(summary(fit).coefficients, summary(without).coefficients, rtol=1e-3)
    assert fit.hatvalues()[0] < 1e-6
    assert quietly(fit.update, ". ~ . + z").anova()["Resid. Dev"]["x"] == pytest.approx(without.deviance)


def test_huge_counts_keep_their_deviance():
    d = small_data(1)
    fit = glm("I(1e14 + 1e7 * c) ~ g", poisson, d)
    assert fit.deviance == pytest.approx(glm("c ~ g", gaussian, d).deviance, rel=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_an_inverse_gaussian_fit_does_not_stop_on_a_plateau(seed):
    d = pd.DataFrame({"g": list("abc") * 4, "y": np.random.default_rng(seed).gamma(0.3, size=12)})
    fit = glm("y ~ g", inverse_gaussian("log"), d, epsilon=1e-12)
    np.testing.assert_allclose(fit.fitted(), d.groupby("g").y.transform("mean"), rtol=1e-2)


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog"])
@pytest.mark.parametrize("far", [1e9, 1e15, 1e30])
def test_a_far_row_on_its_own_side_changes_nothing(link, far):
    x = list(range(1, 21))
    y = [0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 1, 1, 0, 1, 1, 1, 0, 1, 1, 1]
    near = glm("y ~ x", s.binomial(link), {"x": x, "y": y}, epsilon=1e-13)
    np.testing.assert_allclose(coef(glm("y ~ x", s.binomial(link), {"x": [*x, far], "y": [*y, 1]})), coef(near), 1e-5)
