"""What every model promises, whatever it estimates."""

import copy
import dataclasses
import pickle
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB

import statclf as s
from statclf.models.core.other_spellings import OTHER_NAMES, SPELLINGS
from statclf.r import gbm, randomForest, rpart, svm, tree


class Model(NamedTuple):
    function: Callable
    response: str = "group"
    values: Callable = s.predict  # one prediction for each row, as `cross_validate` scores it

    @property
    def predicts_with_gaps(self):
        """As in R, naive Bayes, trees and boosting predict from the variables that a row has."""
        return getattr(self.function, "func", self.function) in (s.naiveBayes, gbm, tree, rpart)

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


FEW_TREES = {"n_trees": 3, "n_minobsinnode": 5, "shrinkage": 0.5}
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
    "randomForest": Model(partial(randomForest, ntree=5, na_action="na.omit")),
    "sklearn_classifier": Model(partial(s.sklearn_model, GaussianNB())),
    "sklearn_regressor": Model(partial(s.sklearn_model, Ridge()), "amount"),
    "gbm": Model(partial(gbm, distribution="bernoulli", **FEW_TREES), values=classes),
    "gbm_regression": Model(partial(gbm, distribution="gaussian", **FEW_TREES), "amount"),
    "svm": Model(partial(svm, type="C-classification"), "side"),
    "tree": Model(tree, values=classes),
    "tree_regression": Model(partial(tree, best=4), "amount"),
    "rpart": Model(rpart, values=classes),
    "rpart_regression": Model(rpart, "amount"),
    "svm_regression": Model(svm, "amount"),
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
    if fit.call.name != "randomForest":  # It predicts its own rows out of bag.
        assert_same(model.predict(fit, None), model.predict(fit, d))


def test_an_incomplete_row_has_no_prediction(model, d):
    fit = model.fit(d)
    new = d.head(4).assign(x=[0.7, np.nan, -1, 2])
    assert model.predict(fit, new).isna().tolist() == [False, not model.predicts_with_gaps, False, False]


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
    for twin in (pickle.loads(pickle.dumps(fit)), copy.copy(fit), copy.deepcopy(fit)):
        assert repr(twin) == repr(fit)
        assert_same(model.predict(twin, d), model.predict(fit, d))
        assert s.nobs(s.update(twin, subset="z < 1")) == (d.z < 1).sum()
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.call = None


def test_the_data_and_the_fit_leave_each_other_alone(model, d):
    original = d.copy(deep=True)
    fit = model.fit(d, "x + z")
    expected = model.predict(fit, d)
    of_own_rows = model.predict(fit, None)
    s.cross_validate(fit, 3)
    pd.testing.assert_frame_equal(d, original)
    d.iloc[:, :3] = 0.0
    assert_same(model.predict(fit, None), of_own_rows)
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


def test_variables_can_be_ranked_and_predictions_averaged(model, d):
    fit = model.fit(d)
    importance = s.permutation_importance(fit, d, repeats=1)
    assert importance.index.tolist() == ["x", "z"]
    assert importance["x"] > 0
    assert s.avg_predictions(fit, variables={"x": [-1, 1]}).estimate.nunique() > 1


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
        assert model.predict(fit, records[0] | {name: None}).isna().all() == (not model.predicts_with_gaps)


def test_an_unseen_level_is_named_or_left_unpredicted(model, d):
    fit = model.fit(d.assign(g=np.resize(["u", "v"], 90)), "x + g")
    new = d.head(3).assign(g=["u", "new", "v"])
    assert fit.xlevels == {"g": ["u", "v"]}
    with pytest.raises(s.StatclfError, match="row 89"):
        model.predict(fit, new)
    with pytest.warns(s.StatclfWarning, match="row 89"):
        predicted = s.predict(fit, new, unseen="na")
    # A tree's default is a frame of probabilities.
    assert pd.DataFrame(getattr(predicted, "class_", predicted)).isna().all(axis=1).tolist() == [False, True, False]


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


# With these, every kind of fit.
OTHER_FITS = {
    "gaussian_mixture": lambda d: s.gaussian_mixture(d[["x", "z"]], 2),
    "gaussian_classes": lambda d: s.gaussian_classes(pd.DataFrame({"x": [0, 1], "z": [0, 1]}), 1),
    "glmnet_path": lambda d: s.glmnet("group ~ x + z", d, family="binomial", nlambda=8),
    "glmnet_of_numbers": lambda d: s.glmnet(d[["x", "z"]], d.amount, nlambda=8),
    "cv_multinomial": lambda d: s.cv_glmnet("grade ~ x + z", d, family="multinomial", nfolds=3, nlambda=8),
    "lda_of_matrix": lambda d: s.lda(d[["x", "z"]], d.group),
    "poisson": lambda d: s.glm("count ~ x", d, s.quasipoisson),
    "regsubsets": lambda d: s.regsubsets("amount ~ x + z", d),
    "pcr": lambda d: s.pcr("amount ~ x + z", d),
    "plsr": lambda d: s.plsr("amount ~ x + z", d),
    "prcomp": lambda d: s.prcomp(d[["x", "z"]]),
}
# The tests of these save and load each, so a model that no file can hold is left out.
CANNOT_BE_SAVED = {"randomForest", "sklearn_classifier", "sklearn_regressor", "gbm", "gbm_regression"}
EVERY_FIT = {name: model.fit for name, model in MODELS.items() if name not in CANNOT_BE_SAVED} | OTHER_FITS


@pytest.fixture(params=EVERY_FIT)
def any_fit(request, d):
    s.set_seed(1)
    return EVERY_FIT[request.param](d)


def reloaded(fit, folder):
    s.save_model(fit, folder / "fit.statclf", include_data=fit.call.name in ("knn_model", "svm"))
    return s.load_model(folder / "fit.statclf")


def test_every_fit_has_a_summary_even_when_loaded(any_fit, tmp_path):
    assert repr(s.summary(any_fit)) == repr(any_fit.summary())
    assert "-none-" not in repr(s.summary(any_fit))
    assert len(repr(s.summary(reloaded(any_fit, tmp_path))).splitlines()) > 3


def test_every_model_has_fitted_values_while_it_has_rows(any_fit, d, tmp_path):
    if any_fit.call.name == "prcomp":
        with pytest.raises(s.StatclfError, match="no response"):
            s.fitted(any_fit)
        return
    if any_fit.call.name != "gaussian_classes":
        values = s.fitted(any_fit)
        assert values.index.equals(d.index)
        assert values.equals(any_fit.fitted())
    with pytest.raises(s.StatclfError, match="needs the rows that the model was fitted to"):
        s.fitted(reloaded(any_fit, tmp_path))


@pytest.mark.parametrize(
    ("name", "type"),
    [("lda", "prob"), ("qda", "prob"), ("naiveBayes", "prob"), ("knn_model", "prob"), ("perceptron", "class")],
)
def test_a_classifier_is_summed_up_by_its_predictions(name, type, d):
    fit = MODELS[name].fit(d)
    assert s.fitted(fit).equals(s.predict(fit, d, type=type))
    truth = d[MODELS[name].response]
    predicted = s.predict(fit, d, type="class")
    result = s.summary(fit)
    assert result.confusion.to_numpy().tolist() == s.table(predicted, truth).to_numpy().tolist()
    assert result.error_rate == pytest.approx(np.mean(predicted != truth))
    assert repr(result).startswith(repr(fit).rstrip("\n"))
    assert "Training error rate" in repr(result)


@pytest.mark.parametrize("name", ["knn_regression", "cv_glmnet"])
def test_a_model_of_numbers_is_summed_up_by_its_squared_errors(name, d):
    d.iloc[3, 0] = np.nan
    fit = MODELS[name].fit(d)
    used = d.dropna()
    predicted = np.ravel(s.predict(fit, used))
    np.testing.assert_allclose(np.ravel(s.fitted(fit)), predicted)
    mse = np.mean((used.amount - predicted) ** 2)
    assert s.summary(fit).mse == pytest.approx(mse)
    assert s.summary(fit).r_squared == pytest.approx(1 - mse / np.var(used.amount))


def test_a_summary_counts_each_weighted_row_once_and_each_case_of_a_table(d):
    fit = s.glmnet("group ~ x + z", d, family="binomial", lambda_=0.02, weights=np.arange(90) / 7)
    assert s.summary(fit).confusion.to_numpy().sum() == 89
    counts = pd.DataFrame({"no": 2 * (d.group == "no") + 1, "yes": 3 * (d.group == "yes")})
    fit = s.glmnet(d[["x", "z"]], counts, family="multinomial", lambda_=0.02)
    assert s.summary(fit).confusion.to_numpy().sum(axis=0).tolist() == counts.sum().tolist()


def test_a_mixture_is_summed_up_by_the_sizes_of_its_components(d):
    fit = OTHER_FITS["gaussian_mixture"](d)
    assert s.summary(fit).sizes.tolist() == s.predict(fit).class_.value_counts(sort=False).tolist()
    assert s.summary(fit).error_rate is None


def test_a_summary_draws_no_random_number(d):
    fit = s.knn_model("group ~ x + z", d, k=2)
    s.set_seed(1)
    s.summary(fit)
    after = s.runif(1)
    s.set_seed(1)
    assert after == s.runif(1)


def test_partitions_give_the_same_summary_and_fitted_values(d):
    d = d[["x", "z", "group"]].reset_index(drop=True)
    fit = s.lda("group ~ .", pytest.importorskip("dask.dataframe").from_pandas(d, npartitions=3))
    expected = s.lda("group ~ .", d)
    assert repr(s.summary(fit).confusion) == repr(s.summary(expected).confusion)
    np.testing.assert_allclose(s.fitted(fit).compute(), s.fitted(expected))


def advice(fit, name):
    """The spelling that the error names, or "" if it names none."""
    with pytest.raises(AttributeError, match=f"no attribute '{name}'") as caught:
        getattr(fit, name)
    return str(caught.value).partition(" write ")[2]


@pytest.mark.filterwarnings("ignore::statclf.errors.StatclfWarning")
def test_the_spelling_that_an_error_names_works(any_fit, d, tmp_path):
    response = getattr(any_fit._estimate, "classes", None)
    truth = d.get(response.name, d.group) if response else None
    for fit in (any_fit, reloaded(any_fit, tmp_path)):
        names = {name: getattr(s, name) for name in s.__all__} | {"fit": fit, "newdata": d, "truth": truth}
        spellings = {advice(fit, name) for name in OTHER_NAMES - set(dir(fit))} - {""}
        assert "summary(fit)" in spellings
        for spelling in spellings:
            assert eval(spelling, names) is not None, spelling


def test_the_spellings_of_other_libraries_are_named_but_stay_missing(d):
    model = s.glm("group ~ x", d, s.binomial)
    with pytest.raises(AttributeError, match=r"no attribute 'params'\. In statclf, write coef\(model\)$"):
        _ = model.params
    assert advice(model, "coef_") == "coef(fit)"
    assert advice(model, "predict_proba") == 'predict(fit, newdata, type="prob")'
    assert advice(s.lm("amount ~ x", d), "predict_proba") == ""
    assert advice(s.qda("group ~ x", d), "bse") == ""
    assert not hasattr(model, "params")
    assert "params" not in dir(model)
    with pytest.raises(AttributeError, match="'GlmFit' object has no attribute 'nothing'"):
        _ = model.nothing


def test_every_spelling_is_named_for_some_fit(d, tmp_path):
    s.set_seed(1)
    fits = [make(d) for make in EVERY_FIT.values()]
    fits.append(reloaded(fits[1], tmp_path))
    named = {advice(fit, name) for fit in fits for name in OTHER_NAMES - set(dir(fit))}
    assert {spelling.ours.format(fit="fit") for spelling in SPELLINGS} <= named
