"""Curves, tables and pictures of a cross-validation's result, which knows its own truth."""

import copy
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from statclf import (
    accuracy,
    auc,
    augment,
    binomial,
    brier,
    calibration,
    ci_auc,
    confusionMatrix,
    cross_validate,
    f1,
    glm,
    lda,
    lm,
    plot,
    pr_curve,
    precision,
    recall,
    roc,
    set_seed,
)
from statclf.errors import StatclfError, StatclfWarning
from statclf.evaluation.pooled import class_of_repeats


def patients():
    """Rows with gaps, and with labels that repeat."""
    rng = np.random.default_rng(5)
    x = rng.normal(size=80)
    columns = {"x": x, "y": np.where(x + rng.normal(size=80) > 0, "yes", "no"), "ward": np.arange(80) // 4}
    frame = pd.DataFrame(columns).assign(grade=pd.cut(x + rng.normal(size=80), 3, labels=list("abc")))
    frame.loc[[3, 50], "x"] = np.nan
    frame.loc[70, "y"] = None
    return frame.set_axis(np.arange(80) % 10)


DATA = patients()
USED = DATA.dropna()
FIT = glm("y ~ x", binomial, DATA)
AHEAD = [(np.arange(40), np.arange(40, 60)), (np.arange(60), np.arange(60, 80))]


def test_the_scores_of_a_result_are_those_of_its_held_out_rows():
    result = cross_validate(FIT, folds=AHEAD, cutoff=0.3)
    assert result.truth.tolist() == USED.y.tolist()
    truth = USED.y.to_numpy()[39:]
    chance = result.probabilities["yes"].to_numpy()[39:]
    predicted = np.where(chance > 0.3, "yes", "no")
    assert auc(result) == auc(truth, chance)
    assert "Data: held-out P(yes) in" in repr(roc(result))
    assert repr(confusionMatrix(result)) == repr(confusionMatrix(predicted, truth, positive="yes"))
    assert repr(calibration(result, bins=3)) == repr(calibration(truth, chance, 3))
    assert pr_curve(result).average_precision == pr_curve(truth, chance).average_precision
    assert brier(result) == brier(chance, truth=truth)
    for score in (accuracy, precision, recall, f1):
        assert score(result) == score(predicted, truth=truth)


def test_the_positive_class_is_that_of_the_result():
    result = cross_validate(FIT, folds=AHEAD, positive="no")
    assert roc(result).levels == ["yes", "no"]
    assert auc(result) == pytest.approx(auc(result, levels=["no", "yes"]))
    assert confusionMatrix(result).positive == calibration(result).positive == "no"
    assert confusionMatrix(result, positive="yes").positive == "yes"
    grades = cross_validate(lda("grade ~ x", DATA), folds=np.arange(80) % 2, positive="c")
    assert auc(grades) == auc((grades.truth == "c").to_numpy(), grades.probabilities["c"].to_numpy())
    assert roc(grades, levels=["a", "b"]).levels == ["a", "b"]


def test_repeats_add_no_rows():
    set_seed(1)
    result = cross_validate(FIT, K=2, repeats=3, cutoff=0.4)
    chance = result.probabilities.xs("yes", axis=1, level=1).mean(axis=1).to_numpy()
    assert repr(ci_auc(roc(result))) == repr(ci_auc(roc(USED.y.to_numpy(), chance)))
    assert calibration(result).table["rows"].sum() == len(USED)
    assert (augment(result)[".class"] == "yes").tolist() == (chance > 0.4).tolist()


def test_repeats_without_probabilities_vote():
    codes = np.array([[0, 1, 1], [2, 1, -1], [-1, -1, -1], [0, 0, 1]])
    is_scored = np.array([[1, 1, 1], [1, 1, 0], [0, 0, 0], [0, 0, 1]], dtype=bool)
    assert class_of_repeats(codes, is_scored, None, None).tolist() == [1, 2, -1, 1]


def test_a_curve_knows_the_groups_of_its_rows():
    set_seed(1)
    result = cross_validate(FIT, K=2, groups="ward")
    plain = roc(USED.y.to_numpy(), result.probabilities["yes"].to_numpy())
    assert repr(ci_auc(roc(result))) == repr(ci_auc(plain, groups=USED.ward.to_numpy())) != repr(ci_auc(plain))


def test_augment_puts_each_prediction_beside_its_row():
    result = cross_validate(FIT, folds=AHEAD)
    shown = augment(result)
    assert shown.columns.tolist() == [*DATA.columns, ".fold", ".fitted", ".class", ".prob_no", ".prob_yes"]
    pd.testing.assert_frame_equal(shown[DATA.columns], USED)
    np.testing.assert_array_equal(shown[".prob_yes"], result.probabilities["yes"])
    weighted = augment(cross_validate(lm("x ~ y", DATA, weights="ward"), folds=AHEAD))
    assert weighted.x.tolist() == USED.x[USED.ward > 0].tolist()
    np.testing.assert_array_equal(weighted[".resid"], weighted.x - weighted[".fitted"])


def test_a_pickled_result_holds_no_predictor():
    result = cross_validate(glm("y ~ same(x)", binomial, DATA, functions={"same": lambda x: x}), K=2)
    stored = pickle.dumps(result)
    assert USED.x.to_numpy()[:1].tobytes() not in stored
    loaded = pickle.loads(stored)
    assert auc(loaded) == auc(result)
    assert augment(loaded)[".truth"].tolist() == USED.y.tolist()
    pd.testing.assert_frame_equal(augment(loaded, DATA), augment(copy.deepcopy(result)))


def test_the_curve_of_leave_one_out_warns_of_its_bias():
    with pytest.warns(StatclfWarning, match="too low"):
        assert auc(cross_validate(glm("y ~ 1", binomial, DATA), "loo")) < 0.01


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: roc(cross_validate({"a": FIT}, K=2)), r"roc\(results\['a'\]\)"),
        (lambda: augment(cross_validate({"a": FIT}, K=2)), "the result of one fit"),
        (lambda: calibration(cross_validate(FIT, K=2), 5), "Leave prob out"),
        (lambda: augment(cross_validate(FIT, K=2), newdata=DATA), "newdata does not apply"),
        (lambda: confusionMatrix(cross_validate(lm("x ~ y", DATA), K=2)), "predicts numbers"),
        (lambda: roc(cross_validate(lda("grade ~ x", DATA), folds=AHEAD)), "with levels="),
        (lambda: brier([0.5, 0.2]), "needs the argument 'truth'"),
    ],
)
def test_what_a_result_cannot_give_is_refused(call, message):
    with pytest.raises(StatclfError, match=message):
        call()


def test_a_picture_has_a_panel_for_each_metric():
    results = cross_validate({"a": FIT, "b": lda("y ~ x", DATA)}, folds=AHEAD, metric=["brier", "auc"])
    assert [ax.get_xlabel() for ax in plot(results).axes] == ["brier", "auc"]
    panels = plot(results["b"]).axes
    assert [ax.get_ylabel() for ax in panels] == ["brier", "auc"]
    assert [ax.lines[-1].get_ydata()[0] for ax in panels] == results["b"].mean.tolist()
    plt.close("all")
