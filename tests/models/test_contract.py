"""What every model promises, whatever it estimates."""

import dataclasses
import pickle
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import statclf as s


class Model(NamedTuple):
    function: Callable
    response: str = "group"
    values: Callable = s.predict  # one prediction for each row, as `cross_validate` scores it

    def fit(self, data, terms="x + scale(z)", **arguments):
        s.set_seed(1)
        return self.function(f"{self.response} ~ {terms}", data=data, **arguments)

    def predict(self, fit, data):
        s.set_seed(1)
        return self.values(fit, data)


def class_field(fit, data):
    return s.predict(fit, data).class_


def classes(fit, data):
    return s.predict(fit, data, type="class")


MODELS = {
    "lm": Model(s.lm, "amount"),
    "glm": Model(partial(s.glm, family=s.binomial), values=classes),
    "lda": Model(s.lda, values=class_field),
    "qda": Model(s.qda, values=class_field),
    "naiveBayes": Model(s.naiveBayes),
    "knn_model": Model(s.knn_model),
    "knn_regression": Model(s.knn_model, "amount"),
    "multinom": Model(s.multinom),
    "polr": Model(s.polr, "grade"),
    "glm_nb": Model(s.glm_nb, "count", partial(s.predict, type="response")),
    "logistic_gd": Model(s.logistic_gd, values=classes),
    "perceptron": Model(s.perceptron, "side"),
    "glmnet": Model(
        partial(s.glmnet, family="binomial", lambda_=0.02), values=partial(s.predict, s=0.02, type="class")
    ),
    "cv_glmnet": Model(partial(s.cv_glmnet, nfolds=3, nlambda=8), "amount"),
}


@pytest.fixture(params=MODELS.values(), ids=MODELS.keys())
def model(request):
    return request.param


@pytest.fixture
def d():
    x, z, noise = np.random.default_rng(0).normal(size=(3, 90))
    x = x + np.sign(x) / 2
    columns = {"x": x, "z": z, "amount": x + z + noise, "side": np.sign(x)}
    return pd.DataFrame(columns, [f"row {i}" for i in range(90, 0, -1)]).assign(
        group=np.where(x + z + 2 * noise > 0, "yes", "no"),
        grade=pd.cut(x + z + 2 * noise, [-99, -1, 1, 99], labels=["low", "mid", "high"]),
        count=np.floor(np.exp(1 + x / 3 + noise)),
    )


def assert_same(left, right):
    pd.testing.assert_series_equal(left, right, rtol=1e-8)


def test_a_subset_is_a_fit_to_those_rows(model, d):
    mask = (d.z < 1).to_numpy()
    expected = model.predict(model.fit(d[mask], "x + z"), d)
    for subset in (mask, "z < 1", s.RowNumbers(np.flatnonzero(mask) + 1)):
        fit = model.fit(d, "x + z", subset=subset)
        assert s.nobs(fit) == mask.sum()
        assert_same(model.predict(fit, d), expected)


def test_predictions_keep_labels_and_need_no_other_rows(model, d):
    fit = model.fit(d)
    new = d[["z", "x"]].iloc[[7, 3, 3, 40]]
    predicted = model.predict(fit, new)
    assert_same(predicted, model.predict(fit, d).iloc[[7, 3, 3, 40]])
    assert predicted.index.equals(new.index)
    assert predicted.name is None
    assert_same(model.predict(fit, None), model.predict(fit, d))


def test_an_incomplete_row_has_no_prediction(model, d):
    fit = model.fit(d)
    new = d.head(4).assign(x=[0.7, np.nan, -1, 2])
    # As in e1071, naive Bayes predicts from the variables that a row has.
    assert model.predict(fit, new).isna().tolist() == [False, model.function is not s.naiveBayes, False, False]


def test_a_missing_column_is_named(model, d):
    with pytest.raises(s.StatclfError, match="no column 'z' in the new data"):
        model.predict(model.fit(d), d[["x"]])


def test_update_is_a_new_fit(model, d):
    fit = model.fit(d)
    before = model.predict(fit, d)
    s.set_seed(1)
    changed = s.update(fit, ". ~ . - scale(z)", data=d.head(70))
    assert s.terms(changed).term_labels == ["x"]
    assert_same(model.predict(changed, d), model.predict(model.fit(d.head(70), "x"), d))
    assert_same(model.predict(fit, d), before)


def test_a_fit_is_frozen_and_survives_pickling(model, d):
    fit = model.fit(d)
    copy = pickle.loads(pickle.dumps(fit))
    assert repr(copy) == repr(fit)
    assert_same(model.predict(copy, d), model.predict(fit, d))
    assert s.nobs(s.update(copy, subset="z < 1")) == (d.z < 1).sum()
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.call = None


def test_the_data_and_the_fit_leave_each_other_alone(model, d):
    original = d.copy(deep=True)
    fit = model.fit(d, "x + z")
    expected = model.predict(fit, d)
    s.cross_validate(fit, 3)
    pd.testing.assert_frame_equal(d, original)
    d.iloc[:, :3] = 0.0
    assert_same(model.predict(fit, None), expected)
    s.set_seed(1)
    assert_same(model.predict(s.update(fit), original), expected)


def test_cross_validation_refits_on_the_training_rows(model, d):
    d.iloc[5, d.columns.get_loc(model.response)] = np.nan
    used = d[(d.z < 1) & d[model.response].notna()]
    fit = model.fit(d, subset="z < 1")
    folds = np.arange(len(used)) % 3
    s.set_seed(1)
    result = s.cross_validate(fit, folds=folds)
    assert result.predictions.index.equals(used.index)
    assert_same(result.predictions[folds == 0], model.predict(model.fit(used[folds != 0]), used[folds == 0]))
    truth = used[model.response].to_numpy()
    predicted = result.predictions.to_numpy()
    losses = (truth - predicted) ** 2 if model.response in ("amount", "count") else truth != predicted
    np.testing.assert_allclose(result.scores, [losses[folds == fold].mean() for fold in range(3)])


@pytest.mark.filterwarnings("ignore::statclf.errors.ConvergenceWarning")
def test_features_can_be_selected(model, d):
    result = s.select_features(model.fit(d, "x + z"), 3)
    assert "x" in result.selected
    assert s.terms(result.fit).term_labels == result.selected


@pytest.mark.parametrize("name", [name for name, model in MODELS.items() if model.response in ("group", "grade")])
def test_every_classifier_answers_alike(name, d):
    fit = MODELS[name].fit(d)
    new = d.iloc[::2]
    chances = s.predict(fit, new, type="prob")
    predicted = s.predict(fit, new, type="class")
    assert list(chances.columns) == list(predicted.cat.categories) == list(s.levels(s.factor(d[MODELS[name].response])))
    assert chances.index.equals(new.index)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert predicted.tolist() == chances.idxmax(axis=1).tolist()
    assert s.augment(fit, newdata=new)[[".class", *(".prob_" + chances.columns)]].shape[1] == 1 + chances.shape[1]
    if name == "polr":
        with pytest.raises(s.StatclfError, match="cutoff needs two classes"):
            s.predict(fit, new, type="class", cutoff=0.2)
    else:
        assert (s.predict(fit, new, type="class", cutoff=0.2) == "yes").tolist() == (chances.yes > 0.2).tolist()


def test_a_record_is_scored_as_its_row(model, d):
    d["kind"] = pd.Categorical(np.resize(["u", "v", "w"], 90), ["w", "v", "u"])
    d["text"] = np.resize(["p", "q"], 90)
    d["flag"] = np.arange(90) % 5 > 1
    fit = model.fit(d, "x + scale(z) + kind + text + flag")
    expected = model.predict(fit, d.head(3))
    records = d.head(3).to_dict("records")
    assert_same(model.predict(fit, records).set_axis(expected.index), expected)
    assert_same(model.predict(fit, records[0] | {"extra": [1, 2]}).set_axis(["row 90"]), expected.head(1))
    assert_same(model.predict(fit, d.iloc[0]), expected.head(1))
    for name in ("x", "kind", "text", "flag"):
        assert model.predict(fit, records[0] | {name: None}).isna().all() == (model.function is not s.naiveBayes)


def test_an_unseen_level_is_named_or_left_unpredicted(model, d):
    fit = model.fit(d.assign(g=np.resize(["u", "v"], 90)), "x + g")
    new = d.head(3).assign(g=["u", "new", "v"])
    assert fit.xlevels == {"g": ["u", "v"]}
    with pytest.raises(s.StatclfError, match="row 89"):
        model.predict(fit, new)
    with pytest.warns(s.StatclfWarning, match="row 89"):
        predicted = s.predict(fit, new, unseen="na")
    assert getattr(predicted, "class_", predicted).isna().tolist() == [False, True, False]


def test_a_mixture_keeps_what_applies_to_it(d):
    x = d[["x", "z"]].copy()
    original = x.copy(deep=True)
    new = x.head(3).assign(x=[1, np.nan, -1])
    s.set_seed(1)
    fit = s.gaussian_mixture(x, 2)
    pd.testing.assert_frame_equal(x, original)
    expected = class_field(fit, original)
    x.iloc[:, :] = 0.0
    assert_same(class_field(pickle.loads(pickle.dumps(fit)), None), expected)
    assert class_field(fit, new).isna().to_dict() == {"row 90": False, "row 89": True, "row 88": False}
    assert len(s.update(fit, k=1).prior) == 1
    with pytest.raises(s.StatclfError, match="lacks the training column z"):
        s.predict(fit, new[["x"]])
    with pytest.raises(s.StatclfError, match="predicts a response"):
        s.cross_validate(fit)
