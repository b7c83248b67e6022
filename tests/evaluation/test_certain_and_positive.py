"""Which class is positive by default, and what the scores make of probabilities of 0 and 1."""

import numpy as np
import pandas as pd
import pytest
import scipy

import statclf as s

SAID = np.array([1, 1, 1, 0, 0, 1, 0, 0, 0, 0])
WAS = np.array([1, 1, 1, 1, 0, 0, 0, 0, 0, 0])
FORMS = [lambda v: v, lambda v: v == 1, lambda v: v.tolist(), lambda v: pd.Series(v == 1, dtype="boolean")]
FACTORS = [s.factor, lambda v: s.factor(v, [1, 0]), lambda v: s.factor(v == 1, [True, False])]


@pytest.mark.parametrize("truth", FORMS)
@pytest.mark.parametrize("predicted", FORMS + FACTORS)
def test_a_plain_truth_takes_one_as_positive(predicted, truth):
    result = s.confusionMatrix(predicted(SAID), truth(WAS))
    assert result.byClass["Sensitivity"] == s.recall(predicted(SAID), truth=truth(WAS)) == 3 / 4
    assert result.positive in ("1", "TRUE") and f"'Positive' Class : {result.positive}" in repr(result)


@pytest.mark.parametrize(("truth", "sensitivity"), list(zip(FACTORS, [5 / 6, 3 / 4, 3 / 4], strict=True)))
def test_a_factor_takes_its_first_level(truth, sensitivity):
    assert s.confusionMatrix(SAID, truth(WAS)).byClass["Sensitivity"] == sensitivity


def test_predictions_of_one_class_leave_one_positive():
    assert s.recall(s.factor(np.ones(10)), truth=WAS) == 1
    assert s.confusionMatrix(SAID, WAS, positive=0).byClass["Sensitivity"] == 5 / 6


@pytest.mark.parametrize("seed", range(5))
def test_certain_rows_do_not_move_the_line(seed):
    rng = np.random.default_rng(seed)
    chance = rng.integers(0, 6, 300) / 5
    event = rng.random(300) < 0.1 + 0.8 * chance
    is_certain = chance % 1 == 0
    d = {"event": event[~is_certain], "logit": scipy.special.logit(chance[~is_certain])}
    result = s.calibration(event, chance, 5)
    assert result.slope == pytest.approx(s.coef(s.glm("event ~ logit", s.binomial, d))["logit"])
    assert result.intercept == pytest.approx(s.coef(s.glm("event ~ offset(logit)", s.binomial, d)).item(), abs=1e-7)
    assert result.table["rows"].sum() == 300
    wrong = np.sum(event[is_certain] != chance[is_certain])
    assert f"({is_certain.sum()} rows with a probability of 0 or 1 left out of these two; {wrong} wrong)" in repr(
        result
    )


def test_tiny_probabilities_keep_their_logits():
    result = s.calibration([1, 0, 0, 0, 1, 1, 1, 0], np.repeat([1e-100, 1e-40], 4), 2)
    assert result.left_out == 0 and "left out" not in repr(result)
    assert result.slope == pytest.approx(2 * np.log(3) / (60 * np.log(10)))
    # With one row of the four at 1e-40 positive, the others are too unlikely to count.
    assert s.calibration([0] * 7 + [1], np.repeat([1e-100, 1e-40], 4), 2).intercept == pytest.approx(
        40 * np.log(10) - np.log(3)
    )


@pytest.mark.parametrize(
    ("chances", "reason"),
    [([0, 1, 0, 1], "no probability lies"), ([0, 0.5, 0.7, 1], "one class"), ([0.5, 0.5, 0.5, 0], "all equal")],
)
def test_too_few_logits_give_no_slope_and_say_why(chances, reason):
    result = s.calibration([0, 1, 1, 0], chances, 2)
    assert np.isnan(result.slope) and reason in repr(result)


def test_the_floor_of_the_log_loss_is_shown():
    cars = s.data("mtcars")
    fits = {"knn": s.knn_model("factor(am) ~ wt", cars, k=1), "lda": s.lda("factor(am) ~ wt", cars)}
    result = s.cross_validate(fits, folds=np.arange(32) % 4, metric="log_loss")
    wrong = np.sum(np.where(cars.am, result["knn"].probabilities[1], result["knn"].probabilities[0]) == 0)
    assert result["knn"].floored == wrong > 1 and result["lda"].floored == 0
    assert f"(knn: {wrong} rows gave" in repr(result) and f"({wrong} rows gave" in repr(result["knn"])
    assert s.cross_validate(fits["knn"], folds=np.arange(32) % 4).floored == 0
