"""Firth's logistic regression, against direct maximisation of the penalised likelihood."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from statclf import binomial, coef, confint, glm, model_matrix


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
