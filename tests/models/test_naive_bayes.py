"""naiveBayes where R has no answer, and its answers to bad input."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import norm

from statclf import StatclfError, StatclfWarning, data, naiveBayes, nobs, predict, update
from statclf.models.core.interface import rows_of

IRIS = data("iris").set_axis(["u", "v", "w", "z", "y"], axis=1)


def raw(fit, newdata=None):
    return predict(fit, newdata, type="raw")


def test_hundreds_of_predictors_do_not_underflow():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 400)) * 1e3
    y = np.arange(40) % 2
    logs = [norm(x[y == c].mean(axis=0), x[y == c].std(axis=0, ddof=1)).logpdf(x).sum(axis=1) for c in (0, 1)]
    np.testing.assert_allclose(raw(naiveBayes(x, y), x), softmax(np.transpose(logs), axis=1), rtol=1e-8)


def test_transforms_apply_to_new_rows():
    expected = raw(naiveBayes("y ~ u + v", IRIS.assign(u=np.log(IRIS.u))))
    pd.testing.assert_frame_equal(raw(naiveBayes("y ~ log(u) + scale(v)", IRIS), IRIS.iloc[60:]), expected.iloc[60:])
    pd.testing.assert_frame_equal(raw(naiveBayes("y ~ cbind(log(u), v)", IRIS)), expected)


def test_a_missing_predictor_is_left_out_of_the_product():
    fit = naiveBayes("y ~ u + v", IRIS)
    pd.testing.assert_frame_equal(raw(fit, IRIS.assign(v=np.nan)), raw(update(fit, ". ~ u")))
    np.testing.assert_allclose(raw(fit, {"u": [None], "v": [None]}), 1 / 3)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (np.where(IRIS.y == "setosa", 0.1, IRIS.u), 'k has zero variance in class "setosa'),
        (np.where(IRIS.y == "setosa", np.nan, IRIS.u), 'k has too few values in class "setosa'),
        (np.where(IRIS.index < 50, np.nan, IRIS.u), 'k has too few values in class "setosa'),
        (np.full(150, 0.1), "k has zero variance .* ignored"),
    ],
)
def test_a_degenerate_predictor_warns_and_gives_one_answer_in_any_units(column, message):
    with pytest.warns(StatclfWarning, match=message):
        fits = [naiveBayes("y ~ w + k", IRIS.assign(k=column * scale)) for scale in (1, 1e-30, 1e30)]
    assert (predict(fits[0]) == IRIS.y).mean() > 0.85
    for fit in fits[1:]:
        np.testing.assert_allclose(raw(fit), raw(fits[0]), atol=1e-12)


def test_an_empty_class_has_probability_zero():
    with pytest.warns(StatclfWarning, match='"setosa" of y is empty'):
        fit = naiveBayes("y ~ .", IRIS, subset="y != 'setosa'")
    assert list(fit.apriori) == [0, 50, 50]
    assert (raw(fit, IRIS).setosa == 0).all()
    assert predict(fit, IRIS)[[51, 150]].tolist() == ["versicolor", "virginica"]


def test_the_two_forms_agree_and_update_and_pickle():
    d = IRIS.assign(f=np.where(IRIS.z > 1, "wide", "narrow"), y=IRIS.y.where(IRIS.index != 7))
    x = d.drop(columns="y")
    fits = [pickle.loads(pickle.dumps(update(fit, laplace=1))) for fit in (naiveBayes("y ~ .", d), naiveBayes(x, d.y))]
    assert nobs(fits[0]) == nobs(fits[1]) == 149
    np.testing.assert_array_equal(rows_of(fits[0]).places, rows_of(fits[1]).places)
    pd.testing.assert_frame_equal(fits[0].predict(d, type="prob"), fits[1].predict(x.iloc[:, ::-1], type="prob"))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: naiveBayes("y ~ u * v", IRIS), "no interaction: u:v"),
        (lambda: naiveBayes("y ~ u + offset(v)", IRIS), "offset"),
        (lambda: naiveBayes("y ~ 1", IRIS), "no predictors"),
        (lambda: naiveBayes("y ~ u", IRIS, laplace=-1), "laplace"),
        (lambda: naiveBayes("y ~ u", IRIS.replace(5.1, np.nan), na_action="na.fail"), "u is missing in row 1"),
        (lambda: naiveBayes(IRIS[["u"]], IRIS.y.iloc[1:]), "lengths differ"),
        (lambda: naiveBayes(IRIS[["u"]], ["a"] * 150), "response y has only one class"),
        (lambda: predict(naiveBayes(IRIS[["u", "v"]], IRIS.y), IRIS[["u"]]), "lacks the training column v"),
        (lambda: predict(naiveBayes("u > 5 ~ y", IRIS), {"y": ["rose"]}), 'new level "rose"'),
        (lambda: predict(naiveBayes("y ~ u", IRIS), type="response"), "type must be"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(StatclfError, match=message):
        attempt()


@pytest.mark.parametrize(("others", "own", "seen"), [(50_000, 50_000, 20), (99_000, 1_000, 20), (5_000, 100, 1)])
def test_a_level_that_was_seen_beats_one_that_was_not(others, own, seen):
    d = pd.DataFrame({"g": ["u"] * (others + own - seen) + ["v"] * seen, "y": ["a"] * others + ["b"] * own})
    assert list(predict(naiveBayes("y ~ g", d), {"g": ["v", "u"]}).iloc[:1]) == ["b"]
