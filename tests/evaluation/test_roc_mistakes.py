"""What `roc` says of a formula that is the wrong way round, and of predicted classes in the place of scores."""

import pandas as pd
import pytest

from statclf import StatclfError, data, lda, predict, roc

cars = data("mtcars")
cars["gearbox"] = cars.am.map({0: "auto", 1: "manual"})


@pytest.mark.parametrize("scores", ["wt", "hp"])
@pytest.mark.parametrize("classes", ["am", "gearbox"])
def test_a_swapped_formula_of_plain_columns_is_turned_round(scores, classes):
    with pytest.raises(StatclfError, match=f'swapped. Write "{classes} ~ {scores}"'):
        roc(f"{scores} ~ {classes}", cars)


def test_three_classes_in_a_formula_are_not_called_scores():
    with pytest.raises(StatclfError, match="more than two levels"):
        roc("gear ~ am", cars)


def test_predicted_classes_are_told_from_scores():
    with pytest.raises(StatclfError, match="not predicted classes"):
        roc(cars.gearbox, predict(lda("gearbox ~ wt", cars)).class_)


def test_classes_that_cannot_be_numbers_still_make_a_curve():
    months = pd.period_range("2020-01", periods=2, freq="M").repeat(2)
    assert roc("month ~ score", pd.DataFrame({"month": months, "score": [1, 3, 2, 4]})).auc == 0.75
