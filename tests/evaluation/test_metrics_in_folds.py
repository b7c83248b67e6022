"""Cross-validation where a fold leaves a metric undefined, or where the metric is of the wrong kind."""

import numpy as np
import pandas as pd
import pytest

import statclf as s
from statclf import StatclfError, binomial, cross_validate, data, glm, lda, select_features

MT = data("mtcars")


@pytest.mark.parametrize("scheme", [{"K": "loo"}, {"K": 32}, {"folds": np.arange(32)}])
@pytest.mark.parametrize("verb", [cross_validate, select_features])
def test_single_rows_have_no_area(verb, scheme):
    with pytest.raises(StatclfError, match="no AUC"):
        verb(glm("am ~ drat", binomial, MT), metric="auc", **scheme)


@pytest.mark.parametrize(("rare", "expected"), [(["b"] * 15 + ["c"] * 15, 0.3), (["b"] * 30, 0)])
def test_a_class_never_predicted_has_no_precision(rare, expected):
    d = pd.DataFrame({"x": np.random.default_rng(1).normal(size=300), "y": ["a"] * 270 + rare})
    result = cross_validate(lda("y ~ x", d), metric="precision", folds=np.arange(300) % 5)
    assert result.mean == pytest.approx(expected)


def test_advice_on_a_foreign_metric_says_what_it_gets():
    with pytest.raises(StatclfError, match="predicted holds classes"):
        cross_validate(lda("am ~ wt", MT), metric=lambda y_true, y_prob: 0)


def test_the_floor_of_the_log_loss_is_shown():
    cars = s.data("mtcars")
    fits = {"knn": s.knn_model("factor(am) ~ wt", cars, k=1), "lda": s.lda("factor(am) ~ wt", cars)}
    result = s.cross_validate(fits, folds=np.arange(32) % 4, metric="log_loss")
    wrong = np.sum(np.where(cars.am, result["knn"].probabilities[1], result["knn"].probabilities[0]) == 0)
    assert result["knn"].floored == wrong > 1 and result["lda"].floored == 0
    assert f"(knn: {wrong} rows gave" in repr(result) and f"({wrong} rows gave" in repr(result["knn"])
    assert s.cross_validate(fits["knn"], folds=np.arange(32) % 4).floored == 0


@pytest.mark.parametrize("metric", ["auc", "specificity"])
def test_a_fold_of_one_class_is_named(metric):
    folds = np.where((MT.cyl == 8) & (np.arange(32) % 2 == 0), 2, np.arange(32) % 2)
    positive = 8 if metric == "specificity" else None
    with pytest.raises(StatclfError, match=f"In fold 2: {metric}.* is undefined"):
        cross_validate(lda("cyl ~ wt", MT), metric=metric, positive=positive, folds=folds)


@pytest.mark.parametrize("metric", ["kappa", "auc", "sensitivity", "specificity"])
def test_a_search_among_three_classes_maximises_the_metric(metric):
    found = select_features(lda("cyl ~ gear + disp", MT), metric=metric, folds=np.arange(32) % 2)
    assert found.path.terms.iloc[0] == "disp"
