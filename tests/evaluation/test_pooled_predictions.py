"""Curves, tables and pictures of a cross-validation's result, which knows its own truth."""

import copy
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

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
    knn_model,
    lda,
    lm,
    plot,
    pr_curve,
    precision,
    recall,
    roc,
    set_seed,
)
from statclf.errors import StatclfError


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


def test_repeats_are_scored_as_single_models_and_not_as_their_ensemble():
    set_seed(1)
    result = cross_validate(knn_model("y ~ x", DATA.dropna()[:76], k=1), K=2, repeats=3, metric=["brier", "accuracy"])
    assert [brier(result), accuracy(result)] == pytest.approx(result.mean.tolist())
    assert auc(result) == pytest.approx(confusionMatrix(result).byClass["Balanced Accuracy"])
    shown = augment(result)
    assert shown[".repeat"].tolist() == np.repeat([1, 2, 3], 76).tolist()
    second = shown[shown[".repeat"] == 2]
    assert second[".fold"].tolist() == result.folds[2].tolist()
    assert second[".prob_yes"].tolist() == result.probabilities[2, "yes"].tolist()
    assert second.x.tolist() == USED.x[:76].tolist()


def copies_and_original():
    """Results in which each row comes five times, as a subject's rows or as repeats, and one in which it comes once."""
    rows = np.tile(np.arange(len(USED)), 5)
    folds = np.arange(len(USED)) % 3
    once = glm("y ~ x", binomial, USED)
    return (
        cross_validate(glm("y ~ x", binomial, USED.iloc[rows]), folds=folds[rows], groups=rows, cutoff=0.3),
        cross_validate(once, folds=pd.DataFrame(dict.fromkeys(range(5), folds)), cutoff=0.3),
        cross_validate(once, folds=folds, cutoff=0.3),
    )


def test_copies_of_a_row_add_no_certainty():
    *results, original = copies_and_original()
    table = confusionMatrix(original).table.to_numpy()
    mcnemar = stats.chi2.sf((abs(table[0, 1] - table[1, 0]) - 1 / 5) ** 2 / (table[0, 1] + table[1, 0]), 1)
    for result in results:
        matrix = confusionMatrix(result)
        np.testing.assert_allclose(matrix.overall[:5], confusionMatrix(original).overall[:5], atol=0.005)
        assert matrix.overall["AccuracyPValue"] == pytest.approx(confusionMatrix(original).overall.iloc[5], rel=0.3)
        assert matrix.overall["McnemarPValue"] == pytest.approx(mcnemar)
        assert "only the 77 " in repr(matrix)
        found, expected = calibration(result, bins=7), calibration(original, bins=7)
        assert (found.statistic, found.df) == pytest.approx((expected.statistic, 7), rel=1e-3)
        assert (found._effective_rows <= expected.table["rows"]).all()
        np.testing.assert_allclose(ci_auc(roc(result)), ci_auc(roc(original)), atol=0.003)


def test_the_groups_of_a_curve_may_be_named_or_given_for_the_rows_used():
    set_seed(1)
    curve = roc(cross_validate(FIT, K=2, groups="ward", repeats=2))
    for groups in ("ward", DATA.ward, USED.ward):
        np.testing.assert_allclose(ci_auc(curve, groups=groups), ci_auc(curve))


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


def test_single_rows_that_are_predicted_from_the_past_have_a_curve():
    result = cross_validate(FIT, folds=[(np.arange(row), [row]) for row in range(72, 80)])
    assert auc(result) == auc(result.truth[-8:].to_numpy(), result.probabilities["yes"][-8:].to_numpy())


def test_subjects_as_folds_have_no_curve_if_they_part_the_classes_but_a_rare_class_has_one():
    subject = np.repeat(np.arange(10), 3)
    frame = pd.DataFrame({"subject": subject, "y": subject % 2, "rare": np.isin(np.arange(30), [0, 3])})
    with pytest.raises(StatclfError, match="part the classes"):
        auc(cross_validate(glm("y ~ 1", binomial, frame), folds="subject"))
    assert len(roc(cross_validate(glm("rare ~ 1", binomial, frame), folds="subject")).cases) == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: roc(cross_validate({"a": FIT}, K=2)), r"roc\(results\['a'\]\)"),
        (lambda: augment(cross_validate({"a": FIT}, K=2)), "the result of one fit"),
        (lambda: calibration(cross_validate(FIT, K=2), 5), "Leave prob out"),
        (lambda: augment(cross_validate(FIT, K=2), newdata=DATA), "newdata does not apply"),
        (lambda: confusionMatrix(cross_validate(lm("x ~ y", DATA), K=2)), "predicts numbers"),
        (lambda: roc(cross_validate(lda("grade ~ x", DATA), folds=AHEAD)), "with levels="),
        (lambda: roc(cross_validate(FIT, "loo")), "leave-one-out"),
        (lambda: pr_curve(cross_validate(FIT, "loo", groups="ward")), "leave-one-out"),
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
