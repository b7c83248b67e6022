"""Scores in the place of the classes, and classes in the place of the scores, are called that."""

import pytest

from statclf import StatclfError, auc, brier, calibration, data, lda, pr_curve, predict, roc

cars = data("mtcars")
CLASSES = {"numbers": cars.am, "booleans": cars.am == 1, "text": cars.am.map({0: "auto", 1: "manual"})}


@pytest.mark.parametrize("function", [roc, auc, pr_curve, calibration], ids=lambda function: function.__name__)
@pytest.mark.parametrize("scores", [cars.wt / 6, cars.hp], ids=["probabilities", "whole"])
@pytest.mark.parametrize("classes", CLASSES.values(), ids=CLASSES)
def test_the_message_has_the_call_to_write(function, scores, classes):
    with pytest.raises(StatclfError, match=rf"swapped.*Write {function.__name__}\(truth, (scores|prob)\)"):
        function(scores, classes)


def test_a_frame_of_probabilities_and_a_keyword_are_covered():
    with pytest.raises(StatclfError, match="swapped"):
        pr_curve(predict(lda("am ~ wt", cars), type="prob"), cars.am)
    with pytest.raises(StatclfError, match=r"Write brier\(prob, truth=classes\)"):
        brier(cars.am, truth=cars.wt / 6)


def test_a_formula_is_turned_round():
    with pytest.raises(StatclfError, match=r'swapped.*Write "am ~ log\(wt\)"'):
        roc("log(wt) ~ am", cars)


def test_other_faults_keep_their_own_messages():
    with pytest.raises(StatclfError, match="more than two levels"):
        roc(cars.gear, cars.am)
    with pytest.raises(StatclfError, match="must be numeric"):
        roc(cars.am, cars.wt.astype(str))


def test_a_call_that_has_a_meaning_is_not_refused():
    assert auc([0, 0.5, 1, 1, 0], [0, 1, 1, 1, 0], levels=[0, 1]) == 1
