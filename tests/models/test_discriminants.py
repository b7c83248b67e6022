"""lda and qda against the mathematics, and their answers to bad input."""

import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal

from statclf import (
    RankWarning,
    StatclfError,
    StatclfWarning,
    accuracy,
    data,
    discriminants,
    lda,
    nobs,
    predict,
    qda,
    update,
)
from statclf.models.core.interface import rows_of
from statclf.models.discriminant import lda as lda_module
from statclf.models.discriminant.options import DiscriminantOptions

both = pytest.mark.parametrize("model", [lda, qda])


def groups(n=60, p=3, seed=0):
    rng = np.random.default_rng(seed)
    codes = np.arange(n) * 3 // n
    return rng.normal(size=(n, p)) + rng.normal(size=(3, p))[codes], np.array(["a", "b", "c"])[codes]


def frame(**columns):
    x, y = groups()
    return pd.DataFrame(x, columns=["u", "v", "w"]).assign(y=y, **columns)


@both
def test_moments_add_over_many_blocks(model):
    x, y = groups(50_000)
    fit = model(x, y)
    parts = [x[y == group] for group in "abc"]
    np.testing.assert_allclose(fit.means, [part.mean(axis=0) for part in parts], rtol=1e-11)
    if model is lda:
        pooled = sum((len(part) - 1) * np.cov(part.T) for part in parts) / (len(x) - 3)
        np.testing.assert_allclose(fit.covariance, pooled, atol=1e-13)
    else:
        np.testing.assert_allclose(list(fit.covariance.values()), [np.cov(part.T) for part in parts], atol=1e-13)


def test_linear_scores_are_the_textbook_formula():
    x, y = groups()
    fit = lda(x, y, prior=[0.2, 0.3, 0.5])
    slopes = np.linalg.solve(fit.covariance, fit.means.T)
    expected = x @ slopes - np.diag(fit.means @ slopes) / 2 + np.log([0.2, 0.3, 0.5])
    np.testing.assert_allclose(discriminants(fit, x), expected)
    np.testing.assert_allclose(predict(fit).posterior, softmax(expected, axis=1))


def test_quadratic_scores_are_log_densities():
    x, y = groups()
    fit = qda(x, y)
    logs = [multivariate_normal(fit.means.loc[group], fit.covariance[group]).logpdf(x) for group in "abc"]
    np.testing.assert_allclose(discriminants(fit), np.transpose(logs) + 1.5 * np.log(2 * np.pi) + np.log(1 / 3))


@both
@pytest.mark.parametrize("method", ["moment", "mle"])
def test_leave_one_out_equals_refitting(model, method):
    x, y = groups(24)
    options = {"prior": [0.2, 0.3, 0.5], "method": method}
    refits = [predict(model(x, y, subset=np.arange(24) != i, **options), x[i]).posterior for i in range(24)]
    np.testing.assert_allclose(model(x, y, CV=True, **options).posterior, np.vstack(refits), rtol=1e-9)


def test_leaving_out_the_only_row_of_a_group():
    x, y = groups(24)
    y[0] = "d"
    refit = predict(lda(x[1:], y[1:]), x[0]).posterior
    np.testing.assert_allclose(lda(x, y, CV=True).posterior.iloc[0], [*refit.iloc[0], 0])


@both
def test_a_row_that_holds_all_of_a_spread_has_no_leave_one_out_prediction(model):
    d = frame(spike=np.isin(np.arange(60), [5] if model is lda else [5, 25, 26, 45, 46]) * 1.0)
    with pytest.warns(RankWarning, match="Without row 5 "):
        result = model("y ~ .", d, CV=True)
    assert list(np.flatnonzero(result.class_.isna())) == [5]


@both
@pytest.mark.parametrize(("scale", "shift"), [([1e-100, 1, 1e100], 0), ([1e-9, 1e-9, 1e-9], 0), (1, 2.0**40)])
def test_units_and_origin_do_not_matter(model, scale, shift):
    x, y = groups()
    x = np.round(x * 256) / 256
    np.testing.assert_allclose(predict(model(x * scale + shift, y)).posterior, predict(model(x, y)).posterior, 1e-9)


def test_nearly_collinear_columns_keep_their_digits():
    x, y = groups(40_000)
    mixed = x @ [[1, 1, 0], [0, 1e-6, 0], [0, 0, 1]]
    np.testing.assert_allclose(predict(qda(mixed, y)).posterior, predict(qda(x, y)).posterior, atol=1e-8)
    np.testing.assert_allclose(predict(lda(mixed, y, tol=1e-8)).posterior, predict(lda(x, y)).posterior, atol=1e-8)


def test_a_far_group_does_not_hide_the_difference_between_the_others():
    x, y = groups()
    x[y == "a", 0] += 1e6
    x[y == "b", 1] += 20
    assert (predict(lda(x, y)).class_ == y).all()


def test_the_first_group_scores_below_zero_on_each_discriminant():
    for seed in range(10):
        x, y = groups(seed=seed)
        assert (predict(lda(x, y)).x[y == "a"].mean() < 0).all()


def test_more_columns_than_rows():
    x, y = groups(9, 20)
    with pytest.warns(RankWarning, match="6 of 20"):
        fit = lda(x, y)
    np.testing.assert_allclose(fit.scaling.T @ fit.covariance @ fit.scaling, np.eye(2), atol=1e-10)


@pytest.mark.filterwarnings("ignore::statclf.errors.RankWarning")
@pytest.mark.parametrize("oddity", ["none", "equal rows", "nearly equal rows", "constant column", "far from zero"])
def test_the_route_for_wide_data_agrees_with_the_usual_one(oddity, monkeypatch):
    x, y = groups(24, 60)
    new = x[:9] + np.random.default_rng(1).normal(size=(9, 60))
    if oddity == "equal rows":
        x[1] = x[0]
    elif oddity == "nearly equal rows":
        x[1] = x[0] + 2e-3 * new[0]
    elif oddity == "constant column":
        x[:, 5] = 2
    elif oddity == "far from zero":
        x += 1e9
        new += 1e9
    wide = lda(x, y)
    monkeypatch.setattr(lda_module, "is_wide", lambda frame: False)
    usual = lda(x, y)
    np.testing.assert_allclose(wide.svd, usual.svd, rtol=1e-9)
    np.testing.assert_allclose(predict(wide, new).x, predict(usual, new).x, rtol=1e-8)
    np.testing.assert_allclose(predict(wide, new).posterior, predict(usual, new).posterior, atol=1e-8)
    np.testing.assert_allclose(wide.covariance, usual.covariance, atol=1e-12)


@pytest.mark.filterwarnings("ignore::statclf.errors.RankWarning")
def test_wide_data_may_be_the_dummies_of_a_factor_with_many_levels(monkeypatch):
    x, y = groups(60, 45)
    d = pd.DataFrame(x).add_prefix("x").assign(y=y, batch=[f"b{row % 19}" for row in range(60)])
    wide = lda("y ~ .", d)
    monkeypatch.setattr(lda_module, "is_wide", lambda frame: False)
    np.testing.assert_allclose(wide.scaling, lda("y ~ .", d).scaling, atol=1e-8)


@both
def test_predictions_keep_labels_levels_and_gaps(model):
    iris = data("iris")
    with pytest.warns(StatclfWarning, match='"setosa" of Species is empty'):
        fit = model("Species ~ .", iris, prior=[0.5, 0.2, 0.3], subset="Species != 'setosa'")
    new = iris.loc[[150, 51, 52]].assign(**{"Sepal.Width": [3, np.nan, 3]})
    result = predict(fit, new)
    np.testing.assert_allclose(fit.prior, [0.4, 0.6])
    assert list(result.class_.index) == [150, 51, 52]
    assert list(result.class_.cat.codes) == [2, -1, 1]
    assert list(result.posterior) == ["versicolor", "virginica"]
    np.testing.assert_array_equal(fit.predict(new, type="prob").setosa, [0, np.nan, 0])
    assert predict(fit, new.iloc[:0]).posterior.shape == (0, 2)
    assert predict(fit, new.iloc[1:2]).class_.isna().all()


@both
def test_the_two_forms_agree_and_update_and_pickle(model):
    d = frame()
    d.loc[3, "u"] = np.nan
    x = d[["u", "v", "w"]]
    kept = d.v < 1.5
    fits = model("y ~ .", d, na_action="na.exclude"), model(x, d.y, na_action="na.exclude")
    fits = [pickle.loads(pickle.dumps(update(fit, subset=kept | (d.index == 3), method="mle"))) for fit in fits]
    assert nobs(fits[0]) == nobs(fits[1]) == kept.drop(3).sum()
    np.testing.assert_array_equal(rows_of(fits[0]).places, rows_of(fits[1]).places)
    pd.testing.assert_frame_equal(predict(fits[0]).posterior, predict(fits[1]).posterior)
    pd.testing.assert_series_equal(fits[0].predict(d, type="class"), fits[1].predict(x[["w", "v", "u"]], type="class"))
    assert pd.isna(predict(fits[1]).class_[3])
    assert list(update(fits[0], ". ~ . - w").means) == ["u", "v"]


@both
def test_a_fit_does_not_follow_later_changes_to_the_matrix(model):
    x, y = groups()
    fit = model(x, y)
    before = predict(fit).posterior
    x[:] = 0
    pd.testing.assert_frame_equal(predict(fit).posterior, before)


@both
def test_the_overloads_offer_every_keyword(model):
    parameters = inspect.signature(model).parameters.values()
    keywords = {parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY}
    assert keywords == set(DiscriminantOptions.__annotations__)


X, Y = groups()


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: lda("y ~ .", frame(k=np.repeat([0.1, 0.2, 0.3], 20))), "k is constant within groups"),
        (lambda: lda("y ~ k", frame(k=[0.1, 0.7, 0.3, 0.9] * 15)), 'means of "a", "b", "c" are identical'),
        (lambda: lda("y ~ u + offset(v)", frame()), r"offset\(v\)"),
        (lambda: lda("y ~ 1", frame()), "no predictors"),
        (lambda: lda("factor(u) ~ v", frame()), "only one row"),
        (lambda: lda("cbind(u, v) ~ w", frame()), "several columns"),
        (lambda: lda("y ~ u", frame(), subset="y == 'a'"), r'only one class.*\("a"\)'),
        (lambda: lda(X, Y, [0.5, 0.5]), "prior has 2 values"),
        (lambda: lda(X, Y, [0.5, 0.6, -0.1]), "add to 1"),
        (lambda: lda(X, Y, [1, 0, 0]), "all the probability to a"),
        (lambda: lda(X, Y, pd.Series([0.5, 0.3, 0.2], list("caz"))), "prior"),
        (lambda: lda(X, Y, method="mve"), "method must be"),
        (lambda: lda(X, Y, CV="no"), "CV must be"),
        (lambda: lda(X, Y, CV=True, shrinkage=0.5), "CV=True takes no shrinkage"),
        (lambda: qda(X, Y, like_r="no"), "like_r must be"),
        (lambda: lda(groups(9, 20)[0] * 1e200, groups(9)[1]), "too large"),
        (lambda: lda(X), "x and grouping"),
        (lambda: lda(X, Y, data=frame()), "data goes with a formula"),
        (lambda: lda(X, Y[1:]), "lengths differ"),
        (lambda: lda(X, [None, *Y[1:]]), "grouping has a missing value in row 0"),
        (lambda: lda(np.where(X > 2, np.nan, X), Y), "x has a missing value in column"),
        (lambda: lda(frame(), Y), "Column 'y' of x must be numeric"),
        (lambda: lda(X * [1, 1e200, 1], Y), "values of 2 are too large"),
        (lambda: predict(lda(X, Y), X[:, :2]), "2 columns"),
        (lambda: predict(lda(X, Y), [0, np.inf, 0]), "infinite"),
        (lambda: predict(lda(X, Y), dimen=0), "dimen"),
        (lambda: predict(qda("y ~ .", frame()), frame().drop(columns="v")), r"\bv\b"),
        (lambda: qda(X[17:], Y[17:]), 'needs 4 rows, but group "a" has 3'),
        (lambda: qda("y ~ .", frame(k=lambda d: d.u**2 * (d.y != "b"))), 'Group "b" .* k is constant'),
        (
            lambda: qda("y ~ .", frame(k=lambda d: np.where(d.y == "c", d.u - d.v, d.u**2))),
            'Group "c" .* k is collinear',
        ),
        (lambda: discriminants(lda(X, Y, CV=True)), "without CV=True"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(StatclfError, match=message):
        attempt()


@pytest.mark.parametrize("model", [lda, qda])
def test_a_column_that_is_constant_but_for_rounding_is_left_out(model):
    rounded = frame(k=[0.1 + 0.2, 0.3] * 30)
    with pytest.warns(StatclfWarning, match="k is constant over all rows, and left out"):
        fit = model("y ~ .", rounded)
    np.testing.assert_allclose(fit.predict(rounded, type="prob"), model("y ~ . - k", rounded).predict(type="prob"))


def timestamps(noise, gap=540):
    rng = np.random.default_rng(1)
    d = pd.DataFrame({"start": 1.7e9 + rng.uniform(0, 3e7, 400), "y": ["a", "b"] * 200})
    return d.assign(end=d.start + 60 + gap * (d.y == "b") + rng.normal(0, noise, 400))


def test_lda_keeps_a_small_direction_that_separates():
    d = timestamps(200)
    for options in ({}, {"CV": True}):
        fits = [lda(formula, d, **options) for formula in ("y ~ start + end", "y ~ start + I(end - start)")]
        got, expected = ((fit if options else predict(fit)).posterior for fit in fits)
        np.testing.assert_allclose(got, expected, atol=1e-6)


def test_lda_keeps_a_perfect_direction_and_says_so():
    d = timestamps(0)
    with pytest.warns(RankWarning, match="start, end is constant within groups"):
        fit = lda("y ~ start + end", d)
    assert accuracy(predict(fit).class_, truth=d.y) == 1


@pytest.mark.parametrize("noise", [0, 30])
def test_lda_drops_a_small_direction_that_says_nothing(noise):
    with pytest.warns(RankWarning, match="1 of 2 dimensions"):
        lda("y ~ start + end", timestamps(noise, gap=0))
