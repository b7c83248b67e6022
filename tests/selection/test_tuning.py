"""`tune`: its grid, its scores and choice, its refusals, and what its result works with."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest

from statclf import (
    StatclfError,
    augment,
    avg_slopes,
    binomial,
    coef,
    cross_validate,
    data,
    filter_features,
    gaussian,
    glance,
    glm,
    glmnet,
    kable,
    knn_model,
    lda,
    lm,
    load_model,
    pcr,
    plot,
    plot_effect,
    poisson,
    predict,
    regsubsets,
    save_model,
    set_seed,
    summary,
    tidy,
    tune,
    update,
)

CARS = data("mtcars")
FOLDS = np.arange(32) % 3
NEAR = knn_model("mpg ~ wt + hp", CARS, scale=True)
LINE = lm("mpg ~ wt", CARS)
LOGISTIC = glm("vs ~ mpg", binomial, CARS)


@pytest.fixture(scope="module")
def tuned():
    return tune(NEAR, k=np.array([12, 4, 2]), folds=FOLDS)


def test_the_scores_are_those_of_cross_validate_on_the_same_draws():
    fit = knn_model("factor(gear) ~ cyl + carb", CARS)
    options = {"K": 3, "repeats": 2, "stratify": True, "metric": ["error", "brier"]}
    set_seed(4)
    results = tune(fit, k=[2, 4], **options).results
    set_seed(4)
    separate = cross_validate({k: update(fit, k=k) for k in (2, 4)}, **options)
    assert list(results) == ["k", "mean", "se", "mean_brier", "se_brier"]
    np.testing.assert_array_equal(results[["mean", "mean_brier"]], separate.mean)
    np.testing.assert_array_equal(results[["se", "se_brier"]], separate.se)


def test_the_last_argument_changes_fastest_and_best_is_plain():
    result = tune(NEAR, grid={"scale": [True, False]}, k=pd.Series([5, 2]), folds=FOLDS)
    assert result.results[["scale", "k"]].values.tolist() == list(map(list, itertools.product([True, False], [5, 2])))
    assert [type(value) for value in result.best.values()] == [bool, int]
    assert result.best == result.results.loc[result.results["mean"].idxmin(), ["scale", "k"]].to_dict()
    pd.testing.assert_series_equal(predict(result, CARS), predict(update(NEAR, **result.best), CARS))


def test_a_frame_lists_the_candidates_and_a_value_may_be_a_list():
    listed = tune(NEAR, grid=pd.DataFrame({"k": [3, 9], "scale": [True, False]}), folds=FOLDS)
    assert listed.results[["k", "scale"]].values.tolist() == [[3, True], [9, False]]
    priors = tune(lda("vs ~ mpg", data=CARS), prior=np.array([[0.999, 0.001], [0.5, 0.5]]), folds=FOLDS)
    assert priors.best == {"prior": [0.5, 0.5]}


def test_the_rules_and_ties():
    grid = ["mpg ~ drat", "mpg ~ wt + qsec", "mpg ~ wt + hp", "mpg ~ hp + I(2 * wt)"]
    best = tune(LINE, formula=grid, folds=FOLDS)
    assert best.best == {"formula": grid[2]}
    limit = best.results["mean"][2] + best.results["se"][2]
    first = (best.results["mean"] <= limit).idxmax()
    assert 0 < first < 2
    assert tune(LINE, formula=grid, folds=FOLDS, rule="one_se").best == {"formula": grid[first]}


def test_a_users_metric_has_its_own_direction():
    def closeness(predicted, truth):
        return -np.mean((predicted - truth) ** 2)

    grid = [". ~ drat", ". ~ . + hp"]
    assert tune(LINE, formula=grid, folds=FOLDS, metric=closeness).fit.formula == "mpg ~ wt + hp"
    assert tune(LINE, formula=grid, folds=FOLDS, metric=closeness, maximize=False).fit.formula == "mpg ~ drat"


def test_a_tuned_cutoff_classes_new_rows_and_is_saved(tmp_path):
    cutoffs = [0.99, 0.1]
    result = tune(LOGISTIC, cutoff=cutoffs, metric="recall", folds=FOLDS)
    separate = [cross_validate(LOGISTIC, metric="recall", folds=FOLDS, cutoff=cutoff).mean for cutoff in cutoffs]
    assert result.results["mean"].tolist() == separate
    expected = predict(LOGISTIC, CARS, type="class", cutoff=0.1)
    pd.testing.assert_series_equal(predict(result, CARS, type="class"), expected)
    save_model(result, tmp_path / "model.json")
    assert predict(load_model(tmp_path / "model.json"), CARS, type="class").tolist() == expected.tolist()
    assert cross_validate(result, metric="recall", folds=FOLDS).mean == separate[1]


def test_a_path_gives_one_model():
    lasso = tune(glmnet("mpg ~ wt + hp", data=CARS), s=[5, 0.5], folds=FOLDS)
    assert lasso.best == {"s": 0.5} and lasso.fit.lambda_.tolist() == [0.5]
    subsets = regsubsets("mpg ~ wt + hp + drat", data=CARS)
    size = tune(subsets, id=range(1, 4), folds=FOLDS)
    pd.testing.assert_series_equal(coef(size), coef(subsets, size.best["id"]))
    pd.testing.assert_series_equal(predict(size, CARS), predict(subsets, CARS, size.best["id"]))
    components = pcr("mpg ~ wt + hp + drat", CARS)
    pd.testing.assert_series_equal(predict(tune(components, ncomp=[2], K=2), CARS), predict(components, CARS, 2))


def test_select_chooses_in_each_fold_and_then_on_all_rows():
    fit = knn_model("mpg ~ wt + hp + drat + qsec", CARS)
    chosen = filter_features("mpg ~ wt + hp + drat + qsec", data=CARS, top=1)
    result = tune(fit, k=[2, 6], select=chosen, folds=FOLDS)
    separate = [cross_validate(update(fit, k=k), select=chosen, folds=FOLDS).mean for k in (2, 6)]
    np.testing.assert_allclose(result.results["mean"], separate, rtol=1e-14)
    assert result.fit.formula == chosen.formula


GAPS = CARS.assign(hp=CARS.hp.mask(np.arange(32) < 3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tune(NEAR), "nothing to tune"),
        (lambda: tune(NEAR, k=[]), "no values"),
        (lambda: tune(NEAR, k={1, 2}), "no order"),
        (lambda: tune(NEAR, K=[1, 2]), "K is the number of folds"),
        (lambda: tune(NEAR, depth=[1, 2]), "no argument 'depth'"),
        (lambda: tune(NEAR, k=[1, 2.5]), "For k = 2.5: k must be a whole number"),
        (lambda: tune(NEAR, k=[1, 30], folds=FOLDS), "In fold 0 for k = 30: k = 30 is too large"),
        (lambda: tune(NEAR, k=itertools.count(1)), "limit"),
        (lambda: tune(NEAR, k=range(200), scale=range(200)), "40,000 candidates"),
        (lambda: tune(NEAR, k=[1], grid={"k": [2]}), "Give it once"),
        (lambda: tune(NEAR, k=[1, 2], K="loo", metric="rmse", rule="one_se"), "needs the standard error"),
        (lambda: tune(knn_model, k=[1]), "needs a fitted model"),
        (lambda: tune(LINE, subset=["wt > 2", "wt > 3"]), "subset cannot be tuned"),
        (lambda: tune(LINE, weights=["hp", "wt"]), "grid="),
        (lambda: tune(LINE, formula=["mpg ~ wt", "log(mpg) ~ wt"], K=2), "same response"),
        (lambda: tune(lm("mpg ~ wt", GAPS), formula=[". ~ wt", ". ~ hp"], K=2), "different rows.*hp has missing"),
        (lambda: tune(LINE, cutoff=[0.2, 0.4]), "needs class probabilities"),
        (lambda: tune(LOGISTIC, cutoff=[0.2, 0.4], metric="auc"), "no cutoff changes"),
        (lambda: tune(glm("carb ~ wt", data=CARS), family=[gaussian, poisson], metric="deviance", K=2), "their family"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(StatclfError, match=message):
        call()


def test_the_result_prints_and_reports(tuned):
    text = repr(tuned)
    assert text.startswith("Tuning of knn_model by 3-fold cross-validation on 32 rows")
    assert f"Chosen: k = {tuned.best['k']}" in text and "optimistic" in text
    assert repr(summary(tuned)) == repr(summary(tuned.fit))
    assert tidy(tuned)["estimate"].tolist() == tuned.results["mean"].tolist()
    assert glance(tuned)[["k", "estimate"]].values.tolist() == [[tuned.best["k"], tuned.results["mean"].min()]]
    pd.testing.assert_frame_equal(augment(tuned), augment(tuned.fit))
    assert "12" in str(kable(tuned))
    with pytest.raises(StatclfError, match=r"\.fit"):
        avg_slopes(tuned)
    assert plot_effect(tuned, "wt").has_data()


def test_the_plot_has_a_curve_for_each_other_setting_and_rings_the_choice():
    result = tune(NEAR, scale=[True, False], k=[8, 2, 4], folds=FOLDS)
    ax = plot(result)
    assert [bars.lines[0].get_xdata().tolist() for bars in ax.containers] == [[2, 4, 8]] * 2
    assert ax.lines[-1].get_xydata().tolist() == [[result.best["k"], result.results["mean"].min()]]
    rows = plot(tune(LINE, formula=["mpg ~ wt", "mpg ~ hp"], folds=FOLDS))
    assert [label.get_text() for label in rows.get_yticklabels()] == ["mpg ~ wt", "mpg ~ hp"]


def test_a_pickle_holds_no_other_column_and_tunes_again_if_it_can(tuned):
    again = pickle.loads(pickle.dumps(tuned))
    outer = np.arange(32) % 2
    small = pickle.loads(pickle.dumps(tune(NEAR, k=[2, 4], folds=FOLDS)))
    assert repr(again) == repr(tuned)
    assert (
        cross_validate(small, folds=outer).mean == cross_validate(tune(NEAR, k=[2, 4], folds=FOLDS), folds=outer).mean
    )

    named = CARS.assign(patient=[f"secret{row // 2}" for row in range(32)], ward=["secret", "hidden"] * 16)
    options = {"K": 2, "groups": "patient", "stratify": "ward", "metric": lambda p, truth: np.abs(p - truth).mean()}
    pickled = pickle.dumps(tune(lm("mpg ~ wt", named), formula=["mpg ~ wt", "mpg ~ 1"], **options))
    assert b"secret" not in pickled
    with pytest.raises(StatclfError, match="pickle"):
        cross_validate(pickle.loads(pickled))
