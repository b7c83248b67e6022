"""Harrell's bootstrap: what it repeats, what it leaves out, and where it must not be trusted."""

import pickle

import numpy as np
import pandas as pd
import pytest

import statclf as s
from statclf import StatclfError, StatclfWarning, optimism, set_seed
from statclf.models.penalised import cv_glmnet as cv_glmnet_module

MT = s.data("mtcars")


def noise(seed, n, p):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(n, p))).add_prefix("x")


def visits(seed, subjects, p):
    """Three almost equal rows of noise for each subject, whose response has nothing to do with them."""
    d = noise(seed, subjects, p + 1).loc[np.tile(np.arange(subjects), 3)].reset_index(names="subject")
    return d.assign(x1=d.x1 + noise(seed + 1, len(d), 1).x0 / 1000)


class Halves:
    """A splitter whose two folds are the first half of the rows and the second."""

    def split(self, x, y):
        halves = np.array_split(np.arange(len(x)), 2)
        return [halves, halves[::-1]]


def test_the_printout_and_the_tables_have_the_three_figures():
    set_seed(1)
    result = optimism(s.lm("mpg ~ wt", MT), ["mse", "mae"], R=5)
    np.testing.assert_allclose(result.optimism, result.replicates.mean())
    assert repr(result).startswith("Optimism by the bootstrap: 5 resamples of 32 rows\n")
    table = s.tidy(pickle.loads(pickle.dumps(result))).set_index("term")
    np.testing.assert_allclose(table.corrected, result.apparent - result.optimism)
    assert list(table.index) == ["mse", "mae"] and "corrected" in str(s.kable(result))


def test_selection_on_noise_is_corrected_only_if_it_is_repeated():
    set_seed(1)
    seeming, honest = [], []
    for seed in range(3):
        d = noise(seed, 50, 61)
        best = s.filter_features("x0 ~ .", d, top=2)
        fit = s.lm(best.formula, d)
        seeming.append(optimism(fit, R=8).corrected / d.x0.var())
        honest.append(optimism(fit, R=8, select=best).corrected / d.x0.var())
    assert np.mean(seeming) < 0.95 and 1 < np.mean(honest) < 1.3


def test_repeated_subjects_are_corrected_only_by_their_groups():
    d = visits(1, 50, 10)
    fit = s.lm("x0 ~ . - subject", d)
    set_seed(1)
    assert optimism(fit, R=20, groups="subject").optimism < 2.2 * optimism(fit, R=20).optimism < 0


@pytest.mark.parametrize(
    ("search", "groups"),
    [
        ("select_features", None),
        ("splitter", None),
        ("select", "subject"),
        ("function", "subject"),
        ("tune", "subject"),
    ],
)
def test_a_search_never_parts_copies_or_subjects(search, groups):
    d = visits(2, 12, 2)
    d = d.assign(x0=d.subject if groups else d.index)  # The response tells the metric which units a fold holds out.
    folds = []

    def spy(predicted, truth):
        folds.append(frozenset(truth))
        return np.mean((predicted - truth) ** 2)

    fit = s.lm("x0 ~ x1", d)
    set_seed(1)
    selection = s.select_features(fit, K=2, metric=spy, maximize=False)
    arguments = {
        "select_features": lambda: {"fit": selection.fit},
        "splitter": lambda: {"fit": s.select_features(fit, folds=Halves(), metric=spy, maximize=False).fit},
        "select": lambda: {"fit": fit, "select": selection},
        "function": lambda: {"fit": fit, "select": lambda f: s.select_features(f, K=2, metric=spy, maximize=False)},
        "tune": lambda: {"fit": s.tune(fit, formula=["x0 ~ x1", "x0 ~ 1"], K=2, metric=spy, maximize=False)},
    }[search]()
    folds.clear()
    optimism(**arguments, R=2, groups=groups)
    assert len(folds) >= 8 and all(a.isdisjoint(b) for a, b in zip(folds[::2], folds[1::2], strict=True))


@pytest.mark.parametrize(
    ("own", "groups"), [({"nfolds": 3}, None), ({"nfolds": 3}, "subject"), ({"foldid": np.arange(36) // 12}, "subject")]
)
def test_the_lasso_never_parts_copies_or_subjects(own, groups, monkeypatch):
    d = visits(3, 12, 2)
    d = d.assign(x0=d.subject if groups else d.index)
    set_seed(1)
    fit = s.cv_glmnet("x0 ~ x1 + x2", data=d, lambda_=[1, 0.1], **own)
    is_whole = []
    predict_fold = cv_glmnet_module._predict_fold

    def spy(inputs, refills, fold, *others):
        is_whole.append(set(inputs.cases.y[0, fold]).isdisjoint(inputs.cases.y[0, ~fold]))
        return predict_fold(inputs, refills, fold, *others)

    monkeypatch.setattr(cv_glmnet_module, "_predict_fold", spy)
    optimism(fit, R=2, groups=groups)
    assert len(is_whole) >= 6 and all(is_whole)


def test_one_nearest_neighbour_is_refused():
    d = noise(1, 80, 3).assign(y=["a", "b"] * 40)
    set_seed(1)
    with pytest.raises(StatclfError, match=r"fits its rows perfectly.*corrected error is 0\.[12].*cross_validate"):
        optimism(s.knn_model("y ~ .", d, k=1), R=10)


def test_a_model_that_nearly_memorises_is_warned_of():
    d = noise(1, 400, 3).assign(y=["a", "b"] * 200)
    set_seed(1)
    with pytest.warns(StatclfWarning, match="too kind.*cross_validate"):
        result = optimism(s.knn_model("y ~ .", d, k=3), "accuracy", R=5)
    assert result.corrected > 0.57 and "too good" in repr(result)
    assert result.out_of_bag == pytest.approx(0.5, abs=0.05)


def test_the_score_out_of_the_bag_is_that_of_the_rows_that_a_resample_lacks():
    set_seed(3)
    drawn = s.sample(32, replace=True).to_numpy() - 1
    unseen = MT.drop(MT.index[drawn])
    errors = unseen.mpg - s.predict(s.lm("mpg ~ wt", MT.iloc[drawn]), unseen)
    set_seed(3)
    assert optimism(s.lm("mpg ~ wt", MT), R=1).out_of_bag == pytest.approx(np.mean(errors**2))


def test_resamples_that_lack_a_class_are_counted_and_warnings_come_once():
    set_seed(1)
    with pytest.warns(StatclfWarning) as caught:
        result = optimism(s.glm("carb > 4 ~ qsec", s.binomial, MT), "brier", R=20)
    messages = [str(each.message) for each in caught]
    assert result.failed == 20 - len(result.replicates) > 0 and f"({result.failed} of 20 resamples" in repr(result)
    assert sum("is of the class 'FALSE'" in text for text in messages) == 1
    assert sum("Separation" in text for text in messages) == 1


def test_rows_that_cannot_be_predicted_are_reported():
    set_seed(1)
    result = optimism(s.lm("mpg ~ factor(carb)", MT), R=8)
    assert result.failed == 0 and "of the rows outside a resample are left out" in repr(result)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: optimism(s.lm("mpg ~ factor(hp)", MT), R=3), "cannot predict .* of the rows"),
        (lambda: optimism(s.qda("cyl ~ wt + hp + qsec + drat + disp", MT), R=6), "could not be fitted.*for qda"),
        (lambda: optimism(s.lm("mpg ~ wt", MT), R=10**6), "R must be"),
        (lambda: optimism(s.lm("mpg ~ wt", MT), groups="ward"), "ward"),
        (lambda: optimism(s.lm("mpg ~ wt", MT), cutoff=0.3), "class probabilities"),
        (lambda: optimism(s.lm("mpg ~ wt", MT), lambda predicted, truth: np.nan), "undefined"),
        (lambda: optimism(s.prcomp(MT)), "predicts a response"),
    ],
)
def test_refusals(call, message):
    set_seed(1)
    with pytest.raises(StatclfError, match=message):
        call()
