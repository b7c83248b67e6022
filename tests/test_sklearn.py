"""The scikit-learn estimators: the models' own numbers, in scikit-learn's conventions."""

import pickle
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import coo_matrix, csr_array

import statclf as s
from statclf import StatclfError

pytest.importorskip("sklearn")

from sklearn.base import clone
from sklearn.ensemble import BaggingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from statclf.sklearn import FormulaClassifier, FormulaRegressor

RNG = np.random.default_rng(1)
X = pd.DataFrame({"x": RNG.normal(size=90), "z": RNG.uniform(1, 5, 90), "f": RNG.choice(["u", "v"], 90)})
X.index = RNG.integers(0, 9, 90)
NUMBERS = X.x.to_numpy() + RNG.normal(size=90)
HIGH = NUMBERS > 0
FORMULA = "~ x + log(z)"
CLASSIFIERS = {
    s.glm: {"family": s.binomial("cloglog")},
    s.lda: {},
    s.qda: {},
    s.naiveBayes: {},
    s.multinom: {},
    s.knn_model: {"k": 7},
    s.logistic_gd: {},
    s.glmnet: {"family": "binomial", "lambda_": 0.01},
    s.cv_glmnet: {"family": "binomial", "nlambda": 5, "nfolds": 3},
}
TARGETS = {
    "text that R sorts otherwise": np.where(HIGH, "a", "B"),
    "booleans": HIGH,
    "integers": np.where(HIGH, -1, 10).astype(np.int16),
    "nullable booleans": pd.Series(HIGH, dtype="boolean"),
    "floats": HIGH * 1.0,
    "a factor": pd.Series(pd.Categorical(np.where(HIGH, "hi", "lo"), ["none", "lo", "hi"], ordered=True)),
}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("model", CLASSIFIERS, ids=lambda model: model.__name__)
def test_probabilities_follow_the_sorted_classes(model, target):
    y = TARGETS[target]
    arguments = CLASSIFIERS[model]
    s.set_seed(1)
    fitted = pickle.loads(pickle.dumps(clone(FormulaClassifier(model, FORMULA, **arguments)).fit(X, y)))
    assert_array_equal(fitted.classes_, np.unique(y))
    s.set_seed(1)
    direct = model(f"y {FORMULA}", data=X.assign(y=s.factor(y).array), **arguments)
    chances = direct.predict(X, type="prob")
    assert_allclose(fitted.predict_proba(X), np.column_stack([chances[each] for each in fitted.classes_]))
    assert fitted.predict(X).dtype == np.asarray(y).dtype and fitted.score(X, y) > 0.65


@pytest.mark.parametrize("labels", [("a", "B"), ("b", "A")])
def test_the_perceptrons_score_is_for_the_second_class(labels):
    y = np.where(X.z > 3, *labels)
    apart = X.assign(z=X.z + np.sign(X.z - 3))
    fitted = FormulaClassifier(s.perceptron, "~ z").fit(apart, y)
    assert not hasattr(fitted, "predict_proba")
    assert fitted.score(apart, y) == roc_auc_score(y, fitted.decision_function(apart)) == 1


@pytest.mark.parametrize("model", [s.lda, s.multinom, s.naiveBayes, s.knn_model, s.glmnet])
def test_a_classifier_learns_three_classes(model):
    y = np.array(["b", "C", "a"])[np.digitize(X.x + 0.2 * NUMBERS, [-0.5, 0.5])]
    fitted = FormulaClassifier(model, FORMULA, lambda_=0.01 if model is s.glmnet else None).fit(X, y)
    assert fitted.classes_.tolist() == ["C", "a", "b"] and fitted.score(X, y) > 0.8


def test_regressors_predict_on_the_scale_of_y():
    weights = np.arange(90) % 3
    for model, y, arguments in [
        (s.lm, NUMBERS, {}),
        (s.glm, HIGH * 1, {"family": "binomial"}),
        (s.glmnet, np.exp(NUMBERS).round(), {"family": "poisson", "lambda_": 0.1}),
    ]:
        fitted = FormulaRegressor(model, "~ .", **arguments).fit(X, y, sample_weight=weights)
        direct = model("y ~ x + z + f", data=X.assign(y=y), weights=weights, **arguments)
        assert_allclose(fitted.predict(X), s.predict(direct, X, type="response"))
    assert_allclose(FormulaRegressor(s.knn_model, "~ x", k=1).fit(X, HIGH * 1).predict(X), HIGH)


def test_cross_val_score_agrees_with_cross_validate():
    y = TARGETS["text that R sorts otherwise"]
    fit = s.glm(f"y {FORMULA}", "binomial", X.assign(y=y))
    for scoring, metric, sign in [("accuracy", "accuracy", 1), ("roc_auc", "auc", 1), ("neg_log_loss", "log_loss", -1)]:
        scores = cross_val_score(FormulaClassifier(s.glm, FORMULA), X, y, cv=KFold(3), scoring=scoring)
        assert_allclose(sign * scores, s.cross_validate(fit, folds=np.arange(90) // 30, metric=metric).scores)


def test_a_search_over_models_formulas_and_new_arguments():
    grid = [{"model": [s.lda, s.glm], "formula": ["~ x", "~ z"]}, {"model": [s.knn_model], "k": [1, 15]}]
    search = GridSearchCV(FormulaClassifier(s.lda, "~ z"), grid, cv=3, error_score="raise").fit(X, HIGH)
    assert search.best_params_["formula"] == "~ x"
    assert len(set(search.cv_results_["mean_test_score"][-2:])) == 2
    estimator = FormulaClassifier(s.knn_model).set_params(k=3)
    assert clone(estimator).get_params() == {"model": s.knn_model, "formula": "~ .", "k": 3}
    assert "k=3" in repr(estimator) and "k=3" in estimator._repr_html_()


def test_pipelines_pass_arrays_or_frames():
    numbers = X[["x", "z"]]
    expected = FormulaClassifier(s.glm, "~ x").fit(X, HIGH).predict_proba(X)
    for output, formula in (("default", "~ x0"), ("pandas", "~ x")):
        pipeline = make_pipeline(StandardScaler().set_output(transform=output), FormulaClassifier(s.glm, formula))
        assert_allclose(pipeline.fit(numbers, HIGH).predict_proba(numbers), expected)


def test_columns_go_by_name_or_else_by_position():
    fitted = FormulaRegressor(s.lm).fit(X, NUMBERS)
    expected = fitted.predict(X)
    assert fitted.feature_names_in_.tolist() == ["x", "z", "f"]
    for same in (X[["f", "z", "x"]], X.to_numpy(), X.to_numpy().tolist(), X.to_dict("list")):
        assert_allclose(fitted.predict(same), expected)
    assert_allclose(fitted.fit(X.to_numpy().tolist(), NUMBERS).predict(X), expected)
    assert not hasattr(fitted, "feature_names_in_")


def test_an_estimator_takes_polars_frames():
    pl = pytest.importorskip("polars")
    frame = pl.DataFrame(X.to_dict("list"))
    y = np.where(HIGH, "a", "B")
    for formula in ("~ .", "~ x + f"):
        model = FormulaClassifier(s.glm, formula)
        scores = cross_val_score(model, frame, pl.Series(y), cv=3, scoring="neg_log_loss", error_score="raise")
        assert_allclose(scores, cross_val_score(model, X, y, cv=3, scoring="neg_log_loss"))


def test_no_column_is_taken_for_the_response():
    named = X.set_axis(["y", "y_", "y__"], axis=1)
    before = named.copy()
    expected = FormulaRegressor(s.lm).fit(X, NUMBERS).predict(X)
    assert_allclose(FormulaRegressor(s.lm).fit(named, NUMBERS).predict(named), expected)
    pd.testing.assert_frame_equal(named, before)
    with pytest.raises(StatclfError, match="'y'"):
        FormulaRegressor(s.lm, "~ I(y)").fit(X, np.asarray(NUMBERS))


@pytest.mark.parametrize(
    ("name", "formula", "fitted"),
    [("z", "~ x", "z ~ x"), ("z", "~ z", "z_ ~ z"), ("z", "~ .", "z_ ~ x + z + f"), ("a b", "~ x", "`a b` ~ x")],
)
def test_the_response_keeps_its_name_if_no_predictor_has_it(name, formula, fitted):
    before = X.copy()
    estimator = FormulaRegressor(s.lm, formula).fit(X, pd.Series(np.asarray(NUMBERS), name=name))
    assert str(estimator.fit_.formula) == fitted
    assert_allclose(estimator.predict(X), FormulaRegressor(s.lm, formula).fit(X, list(NUMBERS)).predict(X))
    pd.testing.assert_frame_equal(X, before)


@pytest.mark.parametrize("model", [s.lda, s.qda, s.naiveBayes, s.knn_model, s.logistic_gd])
def test_a_model_without_weights_repeats_rows_and_so_can_be_bagged(model):
    counts = np.arange(90) % 3
    numbers = X[["x", "z"]]
    y = np.asarray(HIGH)
    rows = np.repeat(np.arange(90), counts)
    expected = FormulaClassifier(model).fit(numbers.iloc[rows], y[rows]).predict_proba(numbers)
    assert_allclose(FormulaClassifier(model).fit(numbers, y, counts).predict_proba(numbers), expected)
    assert BaggingClassifier(FormulaClassifier(model), 3, random_state=1).fit(numbers, y).score(numbers, y) > 0.65


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FormulaClassifier(s.lm).fit(X, HIGH), "one of the functions .*not lm"),
        (lambda: FormulaClassifier("lda").fit(X, HIGH), "one of the functions"),
        (lambda: FormulaClassifier(s.lda, "y ~ x").fit(X, HIGH), "nothing before its ~"),
        (lambda: FormulaClassifier(s.lda, k=3).fit(X, HIGH), "Invalid parameter 'k' for lda"),
        (lambda: FormulaClassifier(s.lda, CV=True).fit(X, HIGH), "Invalid parameter 'CV'"),
        (lambda: FormulaClassifier(s.lda).set_params(priors=1), "Did you mean 'prior'"),
        (lambda: FormulaClassifier(s.lda).fit(X, HIGH, np.ones(90) / 2), "lda has no weights"),
        (lambda: FormulaClassifier(s.lda).fit(X, HIGH, np.full(90, 1e9)), "10,000,000 at most"),
        (lambda: FormulaClassifier(s.lda).fit(X, HIGH, np.ones(9)), "sample_weight has 9"),
        (lambda: FormulaRegressor(s.glmnet, family="multi", lambda_=1).fit(X, HIGH), "Use FormulaClassifier"),
        (lambda: FormulaClassifier(s.glm, weights="z").fit(X, HIGH, np.ones(90)), "not both"),
        (lambda: FormulaClassifier(s.glm).fit(X, np.arange(90) % 3), "use multinom"),
        (lambda: FormulaClassifier(s.glmnet).fit(X, HIGH), "single lambda_"),
        (lambda: FormulaClassifier(s.lda).fit(X, HIGH[1:]), "89"),
        (lambda: FormulaClassifier(s.lda).fit(X, [None, *HIGH[1:]]), "missing value"),
        (lambda: FormulaClassifier(s.lda).fit(X, HIGH).predict(X.assign(x=np.nan)), "has no prediction"),
        (lambda: FormulaRegressor(s.lm).fit(X, X.f), "y must be num"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(StatclfError, match=message):
        call()


def test_lambda_is_no_sign_of_a_fit():
    with pytest.raises(NotFittedError):
        FormulaRegressor(s.glmnet, lambda_=1).predict(X)


@pytest.mark.parametrize("estimator", [FormulaClassifier(s.glm), FormulaRegressor(s.lm)], ids=["glm", "lm"])
def test_scikit_learns_own_checks(estimator):
    with warnings.catch_warnings(action="ignore"):
        results = check_estimator(estimator, on_fail=None)
    failed = {result["check_name"] for result in results if result["status"] == "failed"}
    # This check has more columns than rows, so there is no estimate for its two fits to agree on.
    failed.discard("check_sample_weight_equivalence_on_dense_data")
    # As in R, a fit leaves out the rows with a missing value, where this check wants an error.
    assert failed == {"check_estimators_nan_inf"} and len(results) > 40


def test_the_library_is_needed_only_here():
    code = "import sys; sys.modules['sklearn'] = None; import statclf; print('loaded'); import statclf.sklearn"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "loaded\n" and 'pip install "statclf[sklearn]"' in done.stderr


@pytest.mark.parametrize("estimator", [FormulaRegressor, FormulaClassifier])
def test_glmnet_takes_a_sparse_matrix(estimator):
    counts = np.random.default_rng(2).poisson(0.5, (90, 5)).astype(float)
    y = counts[:, 0] + NUMBERS if estimator is FormulaRegressor else np.where(counts[:, 0] + NUMBERS > 0.5, "a", "B")
    forms = [counts, csr_array(counts), coo_matrix(counts)]
    fits = [estimator(s.glmnet, lambda_=0.02).fit(x, y, sample_weight=np.arange(90) % 3) for x in forms]
    results = [getattr(fit, "predict_proba", fit.predict)(x) for fit in fits for x in forms]
    assert_allclose(results, [results[0]] * 9, atol=1e-6)
    with pytest.raises(StatclfError, match="sparse X is used whole"):
        estimator(s.glmnet, "~ x0", lambda_=0.02).fit(forms[1], y)


def test_an_attribute_of_the_users_is_no_parameter():
    estimator = FormulaRegressor(s.knn_model, "~ x")
    estimator.note = "mine"
    estimator.k = 3
    assert clone(estimator).get_params() == {"model": s.knn_model, "formula": "~ x", "k": 3}
    assert estimator.fit(X, NUMBERS).fit_.k == 3


def test_masked_values_are_missing():
    x = np.arange(8.0)
    y = np.ma.masked_equal([1, 3, 5, -999, 9, 11, 13, 15], -999)
    fitted = FormulaRegressor(s.lm).fit(y[:, None], x)
    assert_allclose(s.coef(fitted.fit_), [-0.5, 0.5])
    for reads_a_gap in (
        lambda: fitted.predict(y[:, None]),
        lambda: fitted.score(x[:, None], y),
        lambda: FormulaRegressor(s.lm).fit(x[:, None], y),
        lambda: FormulaClassifier(s.lda).fit(x[:, None], np.ma.masked_equal(list("aabab?bb"), "?")),
    ):
        with pytest.raises(StatclfError, match="missing value"):
            reads_a_gap()
    assert s.nobs(FormulaRegressor(s.lm).fit(x[:, None], x**2, sample_weight=y).fit_) == 7


def test_a_model_of_ones_own_may_tune_itself():
    iris = s.data("iris")

    def tuned(formula, data):
        return s.tune(s.knn_model(formula, data), k=[1, 9], K=2)

    model = FormulaClassifier(tuned, "~ Sepal.Width + Sepal.Length").fit(iris, iris.Species)
    assert_allclose(model.predict_proba(iris), s.predict(model.fit_, iris, type="prob"))
