"""Separation, Firth's remedy and difficult iterations, against direct solutions of the mathematics."""

import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, optimize, special, stats

from statclf import (
    ConvergenceWarning,
    Gamma,
    SeparationWarning,
    StatclfWarning,
    binomial,
    coef,
    confint,
    gaussian,
    glm,
    inverse_gaussian,
    model_matrix,
    multinom,
    poisson,
    summary,
)


def quietly(model, *args, **kwargs):
    with warnings.catch_warnings(action="ignore", category=StatclfWarning):
        return model(*args, **kwargs)


def small_data(seed):
    generator = np.random.default_rng(seed)
    n = generator.choice([10, 16, 40])
    d = pd.DataFrame({"x": generator.standard_t(2, n).round(seed % 2), "g": np.resize(list("abc"), n)})
    eta = 1.5 * d.x + 2 * (d.g == "b")
    return d.assign(
        y=generator.binomial(1, special.expit(eta)),
        c=generator.poisson(np.exp(eta.clip(-9, 3) / 2 - 1)),
        m=np.r_[0, 1, 2, np.argmax(np.outer(eta, [0, 1, -1]) + generator.gumbel(size=(n, 3)), axis=1)[3:]],
    )


def unbounded(x, sides):
    """One linear programme over all rows, with a slack for each."""
    (n, p) = x.shape
    free = sides != 0
    slack = np.eye(n)
    best = optimize.linprog(
        np.r_[np.zeros(p), -1.0 * free],
        np.c_[-x * sides[:, None], slack],
        np.zeros(n),
        np.c_[x * ~free[:, None], 0 * slack],
        np.zeros(n),
        [(None, None)] * p + [(0, 1)] * n,
    )
    return (np.abs(linalg.null_space(x * (best.x[p:] < 0.5)[:, None])) > 1e-8).any(axis=1)


@pytest.mark.parametrize("seed", range(25))
def test_separation_is_what_a_linear_programme_finds(seed):
    d = small_data(seed)
    for y, family, sides in (
        ("y", binomial, 2 * d.y - 1),
        ("y", binomial("probit"), 2 * d.y - 1),
        ("c", poisson, -1 * (d.c == 0)),
    ):
        fit = quietly(glm, f"{y} ~ x + g", family, d)
        x = model_matrix(fit)
        assert fit.separation == list(x.columns[unbounded(x.to_numpy(), sides.to_numpy())])
    fit = quietly(multinom, "m ~ x + g", d)
    signs = np.eye(3)[:, 1:]
    pairs = [
        np.kron(signs[c] - signs[k], row) for row, c in zip(x.to_numpy(), d.m, strict=True) for k in {0, 1, 2} - {c}
    ]
    assert fit.separation == list(fit.vcov().index[unbounded(np.array(pairs), np.ones(len(pairs)))])


def test_a_narrow_overlap_and_a_saturated_model_are_not_separation():
    close = pd.DataFrame({"x": [0, 1, 2 + 1e-6, 2, 3, 4], "y": [0, 0, 0, 1, 1, 1]})
    assert glm("y ~ x", binomial, close).separation == []
    assert glm("cbind(s, f) ~ g", binomial, {"g": list("abc"), "s": [1, 5, 9], "f": [9, 5, 1]}).separation == []


def test_separation_warns_with_the_remedy_and_has_one_infinite_limit():
    d = pd.DataFrame({"g": list("aaaabbbb"), "y": [0, 1, 0, 1, 1, 1, 1, 1]})
    with pytest.warns(SeparationWarning, match='for gb\\..*method="firth"'):
        limits = confint(glm("y ~ g", binomial, d))
    assert np.isfinite(limits.to_numpy()).tolist() == [[True, True], [True, False]]


def penalised_deviance(beta, x, y, distribution):
    eta = x @ beta
    up = distribution.logcdf(eta)
    down = distribution.logsf(eta)
    information = x.T @ (x * np.exp(2 * distribution.logpdf(eta) - up - down)[:, None])
    return -2 * (y @ up + (1 - y) @ down) - np.linalg.slogdet(information)[1]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("link", "distribution"), [("logit", stats.logistic), ("probit", stats.norm)])
def test_firth_maximises_the_penalised_likelihood(seed, link, distribution):
    d = small_data(seed).assign(x=lambda d: d.x.clip(-3, 3))
    fit = glm("y ~ x + g", binomial(link), d, method="firth")
    x = model_matrix(fit).to_numpy()
    direct = optimize.minimize(
        penalised_deviance, np.zeros(4), (x, d.y.to_numpy(), distribution), jac="3-point", tol=1e-9
    )
    np.testing.assert_allclose(coef(fit), direct.x, atol=1e-5)
    information = x.T @ (
        x * (distribution.pdf(x @ direct.x) ** 2 / (fit.fitted() * (1 - fit.fitted())).to_numpy())[:, None]
    )
    np.testing.assert_allclose(fit.vcov(), np.linalg.inv(information), rtol=1e-4, atol=1e-6)


def test_firth_adds_a_half_to_each_cell_and_profiles_its_penalised_likelihood():
    d = pd.DataFrame({"x": [0] * 6 + [1] * 5, "y": [0, 0, 0, 0, 1, 1] + [1] * 5})
    fit = glm("y ~ x", binomial, d, method="firth")
    assert coef(fit)["x"] == pytest.approx(np.log(5.5 / 0.5 * 4.5 / 2.5))
    given = model_matrix(fit).to_numpy(), d.y.to_numpy(), stats.logistic
    for limit in confint(fit).loc["x"]:
        held = optimize.minimize_scalar(lambda a, b=limit: penalised_deviance(np.array([a, b]), *given))
        assert held.fun - penalised_deviance(coef(fit).to_numpy(), *given) == pytest.approx(3.841459, abs=1e-5)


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


def test_rows_of_vanishing_weight_raise_no_false_alarm():
    d = {
        "x": [6, -8, 5, -3, 4, -8, 3, 4, -6, 0, 6, 9, 6, 1],
        "z": [-1, 2, 0, 2, 2, 2, 1, 0, -1, -1, 3, -2, 0, -2],
        "y": [0, 0, 4, 0, 1, 0, 0, 0, 0, 0, 1, 6, 0, 0],
    }
    offset = [10.6, -5.92, -4.36, -2.87, -5.84, 4.44, 4.75, -0.97, 2.37, -6.08, -5.06, -1.89, 0.12, 9.11]
    assert glm("y ~ x * z", poisson, d, offset=offset).separation == []


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("formula", ["y ~ 0 + g + x", "y ~ g * x"])
def test_timestamps_do_not_hide_separation(formula, seed):
    d = small_data(seed).assign(x=lambda d: d.x.round())
    plain, stamped = (quietly(glm, formula, binomial, rows) for rows in (d, d.assign(x=1.7e12 + 1000 * d.x)))
    assert bool(stamped.separation) == bool(plain.separation)
    assert [name for name in stamped.separation if "x" in name] == [name for name in plain.separation if "x" in name]


@pytest.mark.parametrize("family", [poisson("inverse"), gaussian("log")], ids=repr)
def test_a_group_of_zeros_has_no_finite_estimate_under_other_links(family):
    with pytest.warns(SeparationWarning, match="for gb\\."):
        glm("y ~ g", family, {"g": list("aaabbbccc"), "y": [1, 2, 4, 0, 0, 0, 3, 1, 1]})


def test_with_no_counts_at_all_only_the_intercept_has_a_limit():
    limits = confint(quietly(glm, "y ~ x", poisson, {"x": [-2, -1, 0, 1, 2], "y": [0] * 5}))
    np.testing.assert_allclose(limits, [[-np.inf, np.log(3.841459 / 10)], [-np.inf, np.inf]], rtol=1e-6)


def test_huge_counts_keep_their_deviance():
    d = small_data(1)
    fit = glm("I(1e14 + 1e7 * c) ~ g", poisson, d)
    assert fit.deviance == pytest.approx(glm("c ~ g", gaussian, d).deviance, rel=1e-5)


@pytest.mark.parametrize(("link", "distribution"), [("probit", stats.norm), ("cloglog", stats.gumbel_l)])
def test_firth_counts_a_grossly_mispredicted_row_in_full(link, distribution):
    d = small_data(3).assign(x=lambda d: d.x.clip(-3, 3))
    offset = np.where(d.index == d.y.idxmax(), -45.0, 0)
    fit = glm("y ~ x", binomial(link), d, offset=offset, method="firth")
    x = model_matrix(fit).to_numpy()

    def loss(beta):
        eta = x @ beta + offset
        up = distribution.logcdf(eta)
        down = distribution.logsf(eta)
        information = x.T @ (x * np.exp(2 * distribution.logpdf(eta) - up - down)[:, None])
        return -2 * (d.y @ up + (1 - d.y) @ down) - np.linalg.slogdet(information)[1]

    direct = optimize.minimize(loss, coef(fit) + 0.1, method="Nelder-Mead", options={"xatol": 1e-8, "fatol": 1e-10})
    np.testing.assert_allclose(coef(fit), direct.x, atol=1e-5)


@pytest.mark.parametrize("seed", [23, 25, 112])
def test_firth_finds_the_higher_of_two_peaks(seed):
    d = small_data(seed)
    fit = glm("y ~ x", binomial, d, method="firth")
    given = model_matrix(fit).to_numpy(), d.y.to_numpy(), stats.logistic
    peaks = [optimize.minimize(penalised_deviance, [0, slope], given, method="Nelder-Mead") for slope in (0, 2)]
    np.testing.assert_allclose(coef(fit), min(peaks, key=lambda peak: peak.fun).x, atol=1e-3)


@pytest.mark.parametrize("seed", range(10))
def test_an_inverse_gaussian_fit_does_not_stop_on_a_plateau(seed):
    d = pd.DataFrame({"g": list("abc") * 4, "y": np.random.default_rng(seed).gamma(0.3, size=12)})
    fit = glm("y ~ g", inverse_gaussian("log"), d, epsilon=1e-12)
    np.testing.assert_allclose(fit.fitted(), d.groupby("g").y.transform("mean"), rtol=1e-2)
