"""Scores, confusion matrices, ROC curves and the bootstrap: their mathematics, and bad input."""

import pickle

import numpy as np
import pandas as pd
import pytest

from statclf import (
    StatclfError,
    StatclfWarning,
    accuracy,
    auc,
    boot,
    confusionMatrix,
    data,
    f1,
    factor,
    glm,
    mean,
    precision,
    recall,
    roc,
    rows,
    set_seed,
    table,
)

SAID = list("nnyyyn")
WAS = list("nyyynn")


def test_the_second_level_is_positive_but_for_caret():
    said = list("nyyyn")
    was = list("nnnyy")
    assert accuracy(said, truth=was) == 2 / 5
    assert (precision(said, truth=was), recall(said, truth=was), f1(said, truth=was)) == (1 / 3, 1 / 2, 2 / 5)
    assert precision(said, truth=was, positive="n") == confusionMatrix(said, was).byClass["Precision"] == 1 / 2
    assert precision(said, truth=factor(was, ["y", "n"])) == 1 / 2
    assert precision(factor(said, ["y", "n"]), truth=was) == 1 / 2


@pytest.mark.parametrize("seed", range(3))
def test_more_classes_get_a_value_each(seed):
    said, was = np.random.default_rng(seed).integers(0, 4, (2, 60))
    by_class = confusionMatrix(said, was).byClass
    for score, name in ((precision, "Precision"), (recall, "Recall"), (f1, "F1")):
        values = score(said, truth=was)
        assert list(values.index) == [0, 1, 2, 3]
        np.testing.assert_allclose(values, by_class[name])
        assert score(said, truth=was, positive=2) == values[2]


def test_rows_pair_by_position_and_classes_by_label():
    assert accuracy(pd.Series(["a", "b"], [7, 0]), truth=pd.Series(["a", "b"])) == 1
    assert recall([True, False, True], truth=[1, 1, 0], positive=True) == 0.5
    assert accuracy(factor([1, 2], [2, 1]), truth=[1.0, 2.0]) == 1
    assert recall([False, False], truth=[True, True]) == 0
    assert precision(["b", "b"], truth=["a", "c"]).index.tolist() == ["a", "b", "c"]


def test_a_class_that_is_never_predicted():
    assert np.isnan(precision(["n", "n"], truth=["n", "y"]))
    assert f1(["n", "n"], truth=["n", "y"]) == 0


def test_missing_classes_are_left_out_only_on_request():
    with pytest.raises(StatclfError, match="predicted is missing in row 1.*na_rm"):
        accuracy(["a", None, "b"], truth=["a", "a", "a"])
    assert accuracy(["a", None, "b"], truth=["a", "a", "a"], na_rm=True) == 0.5


def test_a_table_gives_what_its_vectors_give():
    counted = confusionMatrix(table(Prediction=SAID, Reference=WAS), "y")
    assert repr(counted) == repr(confusionMatrix(SAID, WAS, "y"))


@pytest.mark.parametrize("seed", range(3))
def test_the_area_counts_pairs_and_lies_under_the_curve(seed):
    generator = np.random.default_rng(seed)
    y = generator.integers(0, 2, 80)
    score = generator.integers(0, 6, 80)
    curve = roc(y, score, direction="<")
    gaps = score[y == 1][:, None] - score[y == 0]
    assert curve.auc == pytest.approx(np.mean((np.sign(gaps) + 1) / 2))
    heights = (curve.sensitivities[1:] + curve.sensitivities[:-1]) / 2
    assert auc(curve) == pytest.approx(heights @ np.diff(curve.specificities))
    assert auc(y, score, direction=">") == pytest.approx(1 - curve.auc)


def test_scores_one_bit_apart_are_told_apart():
    curve = roc([0, 1], [1, np.nextafter(1, 2)])
    assert (curve.sensitivities.tolist(), curve.specificities.tolist()) == ([1, 1, 0], [0, 1, 1])


def test_roc_passes_over_a_level_without_rows(capsys):
    iris = data("iris").iloc[50:]
    curve = roc(iris.Species, iris["Petal.Width"], quiet=False)
    assert curve.levels == ["versicolor", "virginica"]
    assert "control = versicolor, case = virginica" in capsys.readouterr().err
    assert repr(pickle.loads(pickle.dumps(curve))) == repr(curve)


def test_boot_weights_add_to_one_in_each_stratum():
    set_seed(1)
    strata = np.array([2, 1, 2, 3, 1, 2, 2])
    weights = boot(np.arange(7), lambda d, w: w, 5, stype="w", strata=strata).t
    np.testing.assert_allclose(weights @ (strata[:, None] == [1, 2, 3]), 1)


def test_boot_draws_alike_in_any_batches(monkeypatch):
    def resamples():
        set_seed(1)
        return boot(list(range(300)), lambda d, i: i, 7).t

    whole = resamples()
    monkeypatch.setattr("statclf.evaluation.bootstrap._BATCH", 50)
    np.testing.assert_array_equal(resamples(), whole)
    assert whole.max() > 256


def test_boot_gives_a_warning_once_and_keeps_names():
    cars = data("mtcars")
    set_seed(1)
    with pytest.warns(StatclfWarning) as caught:
        result = boot(cars, lambda d, i: glm("am ~ wt", "binomial", rows(d, i)).coef(), 40)
    assert sum("Separation" in str(warning.message) for warning in caught) == 1
    assert list(result.t0.index) == ["(Intercept)", "wt"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: accuracy([0.2, 0.7], truth=[0, 1]), "probabilities into classes"),
        (lambda: accuracy([True, False], truth=["No", "Yes"]), "no class in common"),
        (lambda: accuracy(["a"], truth=WAS), "lengths differ"),
        (lambda: accuracy([], truth=[]), "no row"),
        (lambda: recall(SAID, truth=WAS, positive="Y"), "Did you mean 'y'"),
        (lambda: f1(["a"], truth=["a"]), "no second level"),
        (lambda: confusionMatrix(SAID), "reference"),
        (lambda: confusionMatrix(["a", "c"], factor(["a", "b"])), "class 'c'"),
        (lambda: confusionMatrix(["a"], ["a"]), "at least 2 levels"),
        (lambda: confusionMatrix(table(SAID, list("nnnnnn"))), "same classes"),
        (lambda: confusionMatrix(np.eye(2) / 2), "counts"),
        (lambda: confusionMatrix(SAID, WAS, prevalence=2), "prevalence"),
        (lambda: confusionMatrix(SAID, WAS, mode="all"), "mode"),
        (lambda: roc([1, 1], [1, 2]), "two levels"),
        (lambda: roc([0.1, 0.2], ["a", "b"]), "classes come first"),
        (lambda: roc([0, 1], [1, np.inf]), "infinite"),
        (lambda: roc([0, 1], [1, np.nan]), "no case"),
        (lambda: roc([0, 1, 1], [1, 2, np.nan], na_rm=False), "missing"),
        (lambda: roc([0, 1], [1, 2], levels=[0, 2]), "not one of the levels"),
        (lambda: roc("am ~ wt + hp", data=data("mtcars")), "one predictor"),
        (lambda: auc([0, 1], [1, 2], partial_auc=[1, 0.8]), "partial_auc"),
        (lambda: boot([1, 2], mean, 0), "R must be"),
        (lambda: boot([], mean, 5), "no rows"),
        (lambda: boot([1, 2], lambda d, i: None, 5), "returned nothing"),
        (lambda: boot([1, 2], lambda d, i: 1, 5, weights=[1, 2]), "weights is not implemented"),
        (lambda: boot([1, 2], lambda d, i: 1, 5, sim="antithetic"), "sim must be"),
        (lambda: boot([1, 2], lambda d, i: 1, 5, strata=[1, None]), "strata has a missing"),
        (lambda: boot([1, 2], lambda d, i: 1, 1e9), "limit"),
        (lambda: boot(np.arange(30), lambda d, i: d[i], 5), r"rows\(x, i\)"),
        (lambda: boot(np.arange(30), lambda d, i: np.unique(rows(d, i)), 5), "In resample 1: .* 30 for the whole"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(StatclfError, match=message):
        call()
