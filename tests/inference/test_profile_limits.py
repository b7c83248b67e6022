"""Limits of the profile likelihood, found together, equal those found one at a time and those of R."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statclf as s
from statclf.inference import profiles


def simulated(seed, n=60, classes=3):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % classes
    data = pd.DataFrame(rng.normal(size=(n, 3)) + y[:, None] / 2, columns=["a", "b", "c"])
    return data.assign(y=np.array(["u", "v", "w"])[y], g=rng.choice(["p", "q"], n), coarse=data.a.round())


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
    fit = s.glm(formula, family, simulated(3))
    quick = s.confint(fit)
    monkeypatch.setattr(
        profiles, "_limits_together", lambda estimate, fit, parameters, places, z: np.full(len(places), np.nan)
    )
    assert_allclose(quick, s.confint(fit), rtol=1e-6, atol=1e-8)


def test_a_cauchit_limit_is_not_that_of_a_local_peak():
    rng = np.random.default_rng(23)
    data = pd.DataFrame(rng.standard_t(3, (60, 2)), columns=["a", "b"])
    data["y"] = data.a * 2 + rng.logistic(size=60) > 0
    # Here R's optim, from many starts, finds a rise in deviance of 3.841459.
    assert_allclose(s.confint(s.glm("y ~ a + b", s.binomial("cauchit"), data)).loc["a"].iloc[1], 9.660168, rtol=1e-6)
