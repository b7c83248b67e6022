"""Intervals cover the truth about as often as they claim, in seeded simulations."""

import numpy as np
import pandas as pd
from scipy.special import expit

import statclf as s

RUNS = 200  # The standard error of a coverage of 0.95 is then 0.015.


def test_clustered_intervals_cover_where_the_models_own_do_not():
    rng = np.random.default_rng(1)
    covered = []
    subject = np.repeat(np.arange(60), 6)
    for _ in range(RUNS):
        treated = subject % 2
        counts = rng.poisson(np.exp(1 + 0.3 * treated) * rng.gamma(4, 1 / 4, 60)[subject])
        fit = s.glm("y ~ treated", s.poisson, pd.DataFrame({"y": counts, "treated": treated, "id": subject}))
        limits = (s.coefci(fit, vcov=vcov).loc["treated"] for vcov in ("~ id", None))
        covered.append([low < 0.3 < high for low, high in limits])
    clustered, own = np.mean(covered, axis=0)
    assert 0.9 < clustered < 0.985
    assert own < 0.85


def test_intervals_of_margins_cover():
    rng = np.random.default_rng(2)
    covered = []
    d = pd.DataFrame({"x": rng.uniform(1, 5, 400), "g": np.arange(400) % 2})

    def chance(g):
        return expit(-1 + np.log(d.x) * (1 + g / 2))

    truth = [(chance(d.g) * (1 - chance(d.g)) * (1 + d.g / 2) / d.x).mean(), (chance(1) - chance(0)).mean()]
    for _ in range(RUNS):
        fit = s.glm("y ~ log(x) * g", s.binomial, d.assign(y=rng.binomial(1, chance(d.g))))
        found = s.avg_slopes(fit).set_index("term").loc[["x", "g"]]
        covered.append((found.conf_low < truth) & (found.conf_high > truth))
    assert all(0.9 < share < 0.985 for share in np.mean(covered, axis=0))
