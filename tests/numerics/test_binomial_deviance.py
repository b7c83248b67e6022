"""The binomial deviance of long blocks of rows, which has a shortcut, equals its definition."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statclf as s
from statclf.numerics.glm import distributions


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


@pytest.mark.parametrize("seed", range(4))
def test_the_null_deviance_where_a_block_has_only_successes(seed):
    rng = np.random.default_rng(seed)
    n = 150_000
    data = pd.DataFrame({"x": rng.normal(size=n), "y": np.arange(n) // (n // 2), "w": rng.uniform(0.1, 3, n)})
    mean = np.average(data.y, weights=data.w)
    expected = -2 * data.w @ np.log(np.where(data.y, mean, 1 - mean))
    assert_allclose(s.glm("y ~ x", s.quasibinomial, data, weights="w").null_deviance, expected)
