"""regsubsets against brute force and lm, on hard data and on bad input."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import statclf.models.subsets.regsubsets as module
from statclf import RankWarning, StatclfError, coef, data, lm, predict, regsubsets, summary, update, vcov
from statclf.numerics.subsets import branch_and_bound

mtcars = data("mtcars")


def rss_of(x, y, columns):
    """Infinite for dependent columns."""
    design = np.column_stack([np.ones(len(y)), x[:, list(columns)]])
    coefficients, _, rank, _ = np.linalg.lstsq(design, y, rcond=1e-10)
    return np.sum((y - design @ coefficients) ** 2) if rank == design.shape[1] else np.inf


def brute_force(x, y, nvmax, nbest=1):
    best = []
    for size in range(1, nvmax + 1):
        best += sorted(rss_of(x, y, columns) for columns in itertools.combinations(range(x.shape[1]), size))[:nbest]
    return [rss for rss in best if np.isfinite(rss)]


def problem(seed, n, p):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p)) @ (np.eye(p) + rng.normal(size=(p, p)) * [0, 0.3, 3][seed % 3])
    signal = [np.zeros(p), np.ones(p), rng.normal(size=p) * (rng.random(p) < 0.4), rng.normal(size=p)][seed % 4]
    return x, x @ signal + rng.normal(size=n)


@pytest.mark.parametrize("seed", range(24))
def test_exhaustive_equals_brute_force(seed, monkeypatch):
    if seed % 5 == 0:
        monkeypatch.setattr(branch_and_bound, "_STACK_CELLS", 100)
    x, y = problem(seed, [14, 200][seed // 12], 10)
    nvmax = [10, 3, 6, 10, 2][seed % 5]
    nbest = [1, 3][seed % 7 % 2]
    found = summary(regsubsets(x, y, nvmax=nvmax, nbest=nbest))
    assert found.rss == pytest.approx(brute_force(x, y, nvmax, nbest), rel=1e-9)
    assert found.rss == pytest.approx([rss_of(x, y, np.flatnonzero(row[1:])) for row in found.which.to_numpy()])


@pytest.mark.parametrize("seed", range(6))
def test_exhaustive_with_dependent_columns(seed):
    x, y = problem(seed, 30, 9)
    x[:, 1] = x[:, 0]
    x[:, 4] = x[:, 2] - 2 * x[:, 8]
    x[:, 6] = 7.0
    with pytest.warns(RankWarning, match="3 linear dependencies found: b, g, i"):
        found = summary(regsubsets(x, y, nvmax=9, nbest=1 + seed % 2))
    assert found.rss == pytest.approx(brute_force(x, y, 9, 1 + seed % 2), rel=1e-9)
    assert found.cp[-1] == pytest.approx(7)


@pytest.mark.parametrize(("n", "p", "nvmax"), [(8, 12, 5), (12, 70, 2), (10, 24, 3)])
def test_exhaustive_with_more_variables_than_rows(n, p, nvmax):
    x, y = problem(n, n, p)
    found = summary(regsubsets(x, y, nvmax=nvmax))
    assert found.rss == pytest.approx(brute_force(x, y, nvmax), rel=1e-7)
    assert np.isnan(found.cp).all()


def test_a_pair_that_is_useless_singly_is_found_among_many():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(60, 300))
    y = rng.normal(size=60)
    x[:, 250] = x[:, 17] + 1e-7 * y
    assert np.flatnonzero(summary(regsubsets(x, y, nvmax=2)).which.iloc[1, 1:]).tolist() == [17, 250]


def test_forward_runs_until_the_rows_are_used_up():
    x, y = problem(2, 12, 40)
    found = summary(regsubsets(x, y, method="forward", nvmax=40))
    chosen = []
    for rss in found.rss[:-1]:
        chosen.append(min(range(40), key=lambda column: rss_of(x, y, [*chosen, column])))
        assert rss == pytest.approx(rss_of(x, y, chosen), rel=1e-6)
    assert (len(found.rss), found.rss[-1], found.rsq[-1]) == (11, 0, 1)


@pytest.mark.parametrize("method", ["exhaustive", "forward", "backward"])
def test_units_and_origins_do_not_matter(method):
    x, y = problem(7, 40, 6)
    x = np.round(x * 8)
    plain = regsubsets(x, y, method=method)
    moved = x * [1e-170, 1e170, 1, 1e-9, 1e9, 1] + [0, 0, 1.7e12, 0, 0, 0]
    scaled = regsubsets(moved, y * 1e-100, method=method)
    assert summary(scaled).which.equals(summary(plain).which)
    assert summary(scaled).bic == pytest.approx(summary(plain).bic, rel=1e-10)
    assert predict(scaled, moved, 6).to_numpy() * 1e100 == pytest.approx(predict(plain, x, 6).to_numpy(), rel=1e-9)


def test_an_exact_fit_ends_the_search_and_has_the_least_bic():
    x, _ = problem(0, 100, 40)
    found = summary(regsubsets(x, x[:, 3] - x[:, 30] + 5, nvmax=40))
    assert np.argmin(found.bic) == 1
    assert found.which.iloc[1:, [4, 31]].all(axis=None)


@pytest.mark.parametrize("ending", ["", " - 1", " + offset(qsec)"])
def test_the_full_model_is_lm_s(ending):
    cars = mtcars.assign(hp=mtcars.hp.where(mtcars.hp < 300), group=np.arange(32) % 18)
    given = {"data": cars, "weights": "carb - 1", "subset": "disp > 72", "na_action": "na.exclude"}
    formula = "mpg ~ poly(wt, 2) + hp + factor(cyl)" + ending
    fit = regsubsets(formula, **given)
    reference = lm(formula, **given)
    last = len(summary(fit).rss)
    pd.testing.assert_series_equal(coef(fit, last), coef(reference))
    pd.testing.assert_frame_equal(vcov(fit, last), vcov(reference))
    pd.testing.assert_series_equal(predict(fit, cars, id=last), predict(reference, cars))
    pd.testing.assert_series_equal(predict(fit, id=last), predict(reference))
    assert summary(fit).adjr2[-1] == pytest.approx(summary(reference).adj_r_squared)


def test_many_rows_and_many_dummies():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=40_000), "g": rng.integers(20, size=40_000).astype(str)})
    frame["y"] = frame.x + (frame.g == "7") + rng.normal(size=40_000)
    fit = regsubsets("y ~ g + x", frame, nvmax=2)
    reference = lm("y ~ I(g == '7') + x", frame)
    assert list(coef(fit, 2).index) == ["(Intercept)", "g7", "x"]
    assert predict(fit, frame, 2).to_numpy() == pytest.approx(predict(reference).to_numpy())


@pytest.mark.parametrize("forced", ["qsec", 3, [False, False, True, False]])
def test_forced_variables_are_in_every_subset_or_in_none(forced):
    fit = regsubsets("mpg ~ wt + hp + qsec + am", mtcars, force_in=forced, force_out="wt")
    found = summary(fit)
    assert list(found.which.index) == [2, 3]
    assert found.which.qsec.all() and not found.which.wt.any()
    assert "qsec      TRUE      FALSE" in repr(fit) and "wt       FALSE       TRUE" in repr(fit)
    variance = summary(lm("mpg ~ wt + hp + qsec + am", mtcars)).sigma ** 2
    assert found.cp == pytest.approx(found.rss / variance - 32 + 2 * np.array([3, 4]))


def test_regsubsets_can_be_updated_and_pickled():
    fit = pickle.loads(pickle.dumps(regsubsets("mpg ~ wt + hp", mtcars, method="forward")))
    smaller = update(fit, ". ~ . - wt")
    assert repr(smaller.call) == 'regsubsets.formula(mpg ~ hp, mtcars, method = "forward")'
    pd.testing.assert_series_equal(coef(smaller, 1), coef(lm("mpg ~ hp", mtcars)))
    assert repr(pickle.loads(pickle.dumps(summary(fit)))) == repr(summary(fit))
    assert [len(each) for each in coef(fit, [1, 2])] == [2, 3]


@pytest.mark.parametrize(("p", "nvmax"), [(60, 8), (45, 45), (2_000, 3)])
def test_a_hopeless_search_is_refused(p, nvmax):
    with pytest.raises(StatclfError, match=r'too large.*method="forward"'):
        regsubsets(np.zeros((100, p)), np.arange(100), nvmax=nvmax)


def test_a_big_search_is_tried_within_a_bound(monkeypatch):
    x, noise = problem(0, 200, 60)
    assert summary(regsubsets(x, x[:, :8].sum(axis=1) + noise, really_big=True)).which.iloc[-1, :9].all()
    monkeypatch.setattr(module, "_MOST_WORK", 1e7)
    with pytest.raises(StatclfError, match="given up"):
        regsubsets(x, noise, really_big=True)


X = mtcars[["wt", "hp"]]
Y = mtcars.mpg


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: regsubsets(X, Y, method="seqrep"), "method must be one of"),
        (lambda: regsubsets(X.where(X < 300), Y), "missing value in column 'hp', row Maserati"),
        (lambda: regsubsets(X, Y / (Y < 33)), "y has an infinite value in row Toyota Corolla"),
        (lambda: regsubsets(X, Y[:5]), "lengths differ"),
        (lambda: regsubsets(X, Y * 0 + 0.1), "response is constant"),
        (lambda: regsubsets(X * 0, Y, force_in=1), "force_in holds wt"),
        (lambda: regsubsets(X, Y, weights=-Y), "negative"),
        (lambda: regsubsets(X, Y, force_in=0), "counting from 1"),
        (lambda: regsubsets(X, Y, force_in="wtt"), "Did you mean 'wt'"),
        (lambda: regsubsets(X, Y, force_in=1, force_out=1), "both name wt"),
        (lambda: regsubsets(X, Y, force_in=1, nvmax=1), "more than 1"),
        (lambda: regsubsets(X, Y, force_in=1, force_out=2), "nothing to choose"),
        (lambda: regsubsets(X, Y, method="forward", nested=True, nbest=2), "nbest=1"),
        (lambda: regsubsets(X[:1], Y[:1]), "constant"),
        (lambda: regsubsets(sparse.csr_array(X), Y), "no sparse"),
        (lambda: regsubsets("mpg ~ 1", mtcars), "no predictors"),
        (lambda: regsubsets("factor(am) ~ wt + hp", mtcars), "holds classes"),
        (lambda: regsubsets("mpg ~ .", mtcars[:8], method="backward"), 'Use method="forward"'),
        (lambda: coef(regsubsets(X, Y), 3), "at most 2"),
        (lambda: predict(regsubsets(X, Y), X), "Give id"),
        (lambda: predict(regsubsets(X, Y), np.ones((4, 3)), 1), "has 3 columns"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(StatclfError, match=message):
        call()


def test_fitted_values_are_those_of_each_model():
    x, y = problem(0, 40, 10)
    fit = regsubsets(x, y, nvmax=3)
    every = fit.fitted()
    assert list(every.columns) == [1, 2, 3]
    assert ((every.to_numpy() - y[:, None]) ** 2).sum(axis=0) == pytest.approx(summary(fit).rss)
    assert fit.fitted(2).tolist() == every[2].tolist()
    assert fit.fitted([3, 1]).equals(every[[3, 1]])
