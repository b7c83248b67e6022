"""What all classifiers do alike with unusual responses and numbers."""

import pandas as pd
import pytest

from statclf import (
    StatclfError,
    StatclfWarning,
    cross_validate,
    data,
    gaussian_mixture,
    knn_cv,
    knn_model,
    lda,
    logistic_gd,
    multinom,
    naiveBayes,
    predict,
    qda,
)

CARS = data("mtcars").assign(y=lambda d: pd.cut(d.mpg, [0, 18, 40], labels=["low", "high"]))


@pytest.mark.parametrize("model", [lda, qda, naiveBayes, multinom, knn_model, logistic_gd])
def test_predictions_compare_with_an_ordered_response(model):
    fit = model("y ~ qsec + drat", data=CARS)
    predicted = predict(fit, type="class") if model is logistic_gd else predict(fit)
    assert (getattr(predicted, "class_", predicted) == CARS.y).mean() > 0.7
    result = cross_validate(fit, "loo")
    assert (result.predictions != CARS.y).mean() == result.mean


def test_votes_compare_with_an_ordered_response():
    assert (knn_cv(CARS[["mpg"]], CARS.y) == CARS.y).mean() > 0.9


@pytest.mark.parametrize("model", [lda, qda, naiveBayes, lambda x, y: gaussian_mixture(x, 2)])
def test_values_whose_squares_vanish_are_not_taken_for_constants(model):
    with pytest.raises(StatclfError, match="wt are too small to square"):
        model(CARS[["wt"]] * 1e-170, CARS.y)


@pytest.mark.parametrize("model", [lda, qda])
def test_scores_that_overflow_give_a_missing_class(model):
    assert predict(model("y ~ wt", data=CARS), {"wt": [-1.7e308]}).class_.isna().all()


def test_naive_bayes_warns_once_of_each_fault():
    with pytest.warns(StatclfWarning, match="zero variance.*Likewise.*pixel_") as caught:
        naiveBayes("digit ~ .", data=data("digits"))
    assert len(caught) == 2


def test_comparing_classes_with_numbers_points_to_factor():
    with pytest.raises(StatclfError, match=r"write factor\(\)"):
        cross_validate({"lda": lda("am ~ wt", data=CARS), "knn": knn_model("am ~ wt", CARS)})
