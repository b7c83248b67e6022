"""Separation is found exactly where a linear programme finds it, and is reported with its remedy."""

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, optimize
from small_samples import quietly, small_data

import statclf as s
from statclf import (
    SeparationWarning,
    StatclfError,
    binomial,
    confint,
    gaussian,
    glm,
    model_matrix,
    multinom,
    poisson,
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


def test_rows_of_vanishing_weight_raise_no_false_alarm():
    d = {
        "x": [6, -8, 5, -3, 4, -8, 3, 4, -6, 0, 6, 9, 6, 1],
        "z": [-1, 2, 0, 2, 2, 2, 1, 0, -1, -1, 3, -2, 0, -2],
        "y": [0, 0, 4, 0, 1, 0, 0, 0, 0, 0, 1, 6, 0, 0],
    }
    offset = [10.6, -5.92, -4.36, -2.87, -5.84, 4.44, 4.75, -0.97, 2.37, -6.08, -5.06, -1.89, 0.12, 9.11]
    assert glm("y ~ x * z", poisson, d, offset=offset).separation == []


@pytest.mark.parametrize("seed", range(12))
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


def test_a_failed_linear_programme_is_no_answer(monkeypatch):
    monkeypatch.setattr(optimize, "linprog", lambda *_, **__: optimize.OptimizeResult(success=False, message="Stuck."))
    with pytest.warns(s.SeparationWarning):
        fit = glm("y ~ x", s.binomial, {"x": [1, 2, 3, 4], "y": [0, 0, 1, 1]})
    with pytest.raises(StatclfError, match="could not be decided"):
        s.confint(fit)
