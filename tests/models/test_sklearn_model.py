"""`sklearn_model` gives what the estimator itself gives, in the form of a fit."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.ensemble import BaggingRegressor, ExtraTreesRegressor, VotingRegressor
from sklearn.feature_selection import SelectKBest, mutual_info_regression
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeRegressor

import statclf as s
from statclf import StatclfError, sklearn_model

FOLDS = np.arange(60) % 2


@pytest.fixture
def d():
    x, z, noise = np.random.default_rng(0).normal(size=(3, 60))
    return pd.DataFrame({"x": x, "z": z, "y": x + z + noise}, [f"r{i}" for i in range(60)]).assign(
        g=np.resize(["u", "v", "w"], 60),
        w=np.resize([1.0, 2.5, 0.5, 4], 60),
        two=pd.Categorical(np.where(x + noise > 0, "Yes", "No"), ["Yes", "No"]),
        three=pd.cut(x + noise, [-9, -0.5, 0.5, 9], labels=["low", "mid", "high"]),
    )


def assert_close(left, right):
    np.testing.assert_allclose(left, right, rtol=1e-9, atol=1e-12)


def test_least_squares_equals_lm(d):
    d.loc["r3", "x"] = np.nan
    options = {"data": d, "weights": "w", "subset": "z < 1", "na_action": "na.exclude"}
    fit = sklearn_model(LinearRegression(), "y ~ poly(z, 2) + x * g", **options)
    expected = s.lm("y ~ poly(z, 2) + x * g", **options)
    for verb in (s.fitted, s.residuals):
        pd.testing.assert_series_equal(verb(fit), verb(expected))
    assert_close(fit.estimator.coef_, s.coef(expected)[1:])
    assert list(fit.estimator.feature_names_in_) == list(s.coef(expected).index[1:])
    assert s.predict(fit, d.loc[["r3"]]).isna().all()


@pytest.mark.parametrize(
    ("levels", "weighted"),
    [(["b", "a", "B"], "b"), ([3, 1, 2], 1), ([2.0, 7.0, -1.0], 7.0), ([True, False], True)],
)
def test_classes_keep_their_labels_and_the_factors_order(d, levels, weighted):
    y = np.array(levels)[d.three.cat.codes % len(levels)]
    estimator = LogisticRegression(class_weight={weighted: 5})
    fit = sklearn_model(estimator, "c ~ x + z", d.assign(c=pd.Categorical(y, levels)))
    engine = clone(estimator).fit(d[["x", "z"]], y)
    chances = s.predict(fit, d, type="prob")
    assert list(chances.columns) == levels
    assert_close(chances.reindex(columns=engine.classes_), engine.predict_proba(d[["x", "z"]]))
    assert s.predict(fit, d).tolist() == engine.predict(d[["x", "z"]]).tolist()


def test_a_class_that_a_fold_lacks_has_no_probability_there(d):
    folds = np.where(d.three == "mid", 0, FOLDS)
    with pytest.warns(s.StatclfWarning, match='"mid" of three is empty'):
        result = s.cross_validate(sklearn_model(GaussianNB(), "three ~ x", d), folds=folds)
    engine = GaussianNB().fit(d[folds == 1][["x"]], d.three[folds == 1])
    assert (result.probabilities.mid[folds == 0] == 0).all()
    assert_close(result.probabilities[["high", "low"]][folds == 0], engine.predict_proba(d[folds == 0][["x"]]))


def test_the_estimators_own_threshold_decides_everywhere(d):
    fit = sklearn_model(FixedThresholdClassifier(GaussianNB(), threshold=0.2), "two ~ x + z", d)
    chance = s.predict(fit, type="prob").Yes
    said = s.predict(fit)
    assert (said == "Yes").equals(chance >= 0.2)
    assert (s.predict(fit, cutoff=0.5) == "Yes").equals(chance >= 0.5)
    assert s.augment(fit)[".class"].tolist() == said.tolist()
    assert s.summary(fit).error_rate == pytest.approx(np.mean(said != d.two))
    held = s.cross_validate(fit, folds=FOLDS)
    assert (held.predictions == "Yes").equals(held.probabilities.Yes >= 0.2)


def test_a_classifier_without_probabilities_has_classes_and_scores(d):
    x = d[["x", "z"]]
    fit = sklearn_model(RidgeClassifier(), "two ~ x + z", d)
    # The second level is "No", and scikit-learn's second class is "Yes".
    assert_close(s.predict(fit, type="link"), -RidgeClassifier().fit(x, d.two).decision_function(x))
    with pytest.raises(StatclfError, match="has no predict_proba"):
        s.predict(fit, type="prob")
    several = sklearn_model(SVC(), "three ~ x + z", d)
    engine = SVC().fit(x, d.three)
    assert_close(s.predict(several, type="link")[list(engine.classes_)], engine.decision_function(x))
    by_pairs = s.update(several, decision_function_shape="ovo")
    assert s.fitted(by_pairs).tolist() == engine.predict(x).tolist()
    with pytest.raises(StatclfError, match="a score for each class"):
        s.predict(by_pairs, type="link")


# Weights


def test_weights_go_to_the_last_step_and_zeros_leave_rows_out(d):
    d.loc[d.index[:10], "w"] = 0
    pipeline = make_pipeline(StandardScaler(), Ridge(alpha=30))
    used = d.iloc[10:]
    engine = clone(pipeline).fit(used[["x", "z"]], used.y, ridge__sample_weight=used.w)
    search = GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [30]}, cv=2)
    for estimator in (pipeline, TransformedTargetRegressor(pipeline), search):
        assert_close(s.fitted(sklearn_model(estimator, "y ~ x + z", d, weights="w")), engine.predict(d[["x", "z"]]))


def test_with_routing_each_step_asks_for_weights_itself(d):
    with sklearn.config_context(enable_metadata_routing=True):
        steps = [each.set_fit_request(sample_weight=True) for each in (StandardScaler(), Ridge())]
        fit = sklearn_model(make_pipeline(*steps), "y ~ x", d, weights="w")
    assert_close(fit.estimator[0].mean_, np.average(d.x, weights=d.w))


class Swallows(ClassifierMixin, BaseEstimator):
    def fit(self, x, y, **ignored):
        return self


@pytest.mark.parametrize(
    "estimator",
    [
        KNeighborsClassifier(),
        make_pipeline(StandardScaler(), KNeighborsClassifier()),
        GridSearchCV(KNeighborsClassifier(), {}),
        CalibratedClassifierCV(make_pipeline(StandardScaler(), SVC())),
        Swallows(),
    ],
)
def test_weights_are_refused_where_they_would_be_ignored(d, estimator):
    for weights in (d.w, "w"):
        with pytest.raises(StatclfError, match="cannot take weights"):
            sklearn_model(estimator, "two ~ x", d, weights=weights)


# Cloning and seeds


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(StandardScaler(), ExtraTreeRegressor(max_depth=2)),
        VotingRegressor([("a", ExtraTreeRegressor(max_depth=2)), ("b", Ridge())]),
        GridSearchCV(Pipeline([("m", Ridge())]), {"m": [ExtraTreeRegressor(max_depth=2)]}, cv=2),
    ],
)
def test_the_stream_seeds_every_part_and_the_users_estimator_stays(d, estimator):
    before = repr(estimator), set(vars(estimator))

    def fitted(seed):
        s.set_seed(seed)
        return s.fitted(sklearn_model(estimator, "y ~ x + z", d))

    assert fitted(1).equals(fitted(1))
    assert not fitted(1).equals(fitted(2))
    assert (repr(estimator), set(vars(estimator))) == before


def test_splitters_and_scoring_functions_are_seeded_too(d):
    pipeline = make_pipeline(SelectKBest(mutual_info_regression, k=1), LinearRegression())
    search = GridSearchCV(pipeline, {}, cv=KFold(2, shuffle=True))
    engine = sklearn_model(search, "y ~ g", d).estimator
    assert isinstance(engine.cv.random_state, int)
    assert isinstance(engine.estimator[0].score_func.keywords["random_state"], int)
    assert search.cv.random_state is None


def test_a_generator_is_copied_and_takes_no_draw(d):
    generator = np.random.RandomState(3)
    s.set_seed(1)
    fit = sklearn_model(ExtraTreeRegressor(max_depth=2, random_state=generator), "y ~ x + z", d)
    after = s.runif(1)
    s.set_seed(1)
    assert after == s.runif(1)
    assert generator.rand() == np.random.RandomState(3).rand()
    engine = ExtraTreeRegressor(max_depth=2, random_state=3).fit(d[["x", "z"]], d.y)
    assert_close(s.fitted(s.update(fit)), engine.predict(d[["x", "z"]]))


def test_later_changes_to_the_users_objects_do_nothing(d):
    pipeline = Pipeline([("m", Ridge())])
    step = Ridge(alpha=9)
    fit = sklearn_model(pipeline, "y ~ x", d, m=step, m__fit_intercept=False)
    assert step.fit_intercept
    step.set_params(alpha=1e6)
    pipeline.steps.insert(0, ("scale", StandardScaler()))
    assert s.fitted(s.update(fit)).equals(s.fitted(fit))
    trained = ExtraTreeRegressor().fit(d[["x"]], d.y)
    frozen = sklearn_model(FrozenEstimator(trained), "y ~ x", d)
    trained.fit(d[["x"]], d.z)
    assert trained.random_state is None
    assert_close(s.fitted(s.update(frozen)), d.y)


# Parameters


def test_update_sets_parameters_even_to_none(d):
    fit = sklearn_model(DecisionTreeRegressor(max_depth=1), "y ~ x", d, criterion="absolute_error")
    deep = s.update(fit, max_depth=None)
    assert (deep.estimator.max_depth, deep.estimator.criterion) == (None, "absolute_error")
    assert s.update(pickle.loads(pickle.dumps(deep)), ". ~ abs(x)").estimator.max_depth is None
    assert "max_depth = None" in deep.call.text()
    assert isinstance(s.update(deep, estimator=Ridge()).estimator, Ridge)


def test_a_count_may_be_a_whole_float_and_a_share_stays_one(d):
    fit = sklearn_model(make_pipeline(DecisionTreeRegressor()), "y ~ x + z", d)
    tuned = s.tune(fit, folds=FOLDS, decisiontreeregressor__max_depth=np.array([2.0]))
    assert tuned.fit.estimator[0].get_depth() == 2
    assert s.update(fit, decisiontreeregressor__max_features=1.0).estimator[0].max_features_ == 2
    with pytest.raises(StatclfError, match="If that is a count, give ints"):
        s.update(fit, decisiontreeregressor__max_features=2.0)


def test_a_formula_without_an_intercept_gets_none(d):
    with pytest.raises(StatclfError, match="Make it with fit_intercept=False"):
        sklearn_model(make_pipeline(LinearRegression()), "y ~ 0 + x", d)
    for formula, has_own in (("y ~ 0 + x", False), ("y ~ 0 + x + g", True)):
        fit = sklearn_model(LinearRegression(fit_intercept=has_own), formula, d)
        assert_close(s.fitted(fit), s.fitted(s.lm(formula, d)))


def test_a_new_step_drops_the_parameters_of_the_old(d):
    fit = sklearn_model(Pipeline([("m", Ridge())]), "y ~ x", d, m__alpha=3)
    assert isinstance(s.update(fit, m=LinearRegression()).estimator[0], LinearRegression)


@pytest.mark.parametrize(
    ("estimator", "grid"),
    [
        (DecisionTreeRegressor(max_depth=2, random_state=1), {"max_depth": [1, None]}),
        (KNeighborsRegressor(), {"weights": ["uniform", "distance"], "metric": ["manhattan"]}),
        (Pipeline([("m", Ridge())]), {"m": [ExtraTreesRegressor(2, random_state=1), Ridge()]}),
        (make_pipeline(MinMaxScaler(), Ridge()), {"minmaxscaler__feature_range": [(0, 1), (0, 9)]}),
    ],
)
def test_tuning_equals_a_grid_search(d, estimator, grid):
    folds = [(np.flatnonzero(fold != FOLDS), np.flatnonzero(fold == FOLDS)) for fold in (0, 1)]
    search = GridSearchCV(estimator, grid, cv=folds, scoring="neg_mean_squared_error").fit(d[["x", "z"]], d.y)
    tuned = s.tune(sklearn_model(estimator, "y ~ x + z", d), grid=grid, folds=FOLDS)
    assert_close(tuned.results["mean"], -search.cv_results_["mean_test_score"])
    assert_close(s.predict(tuned, d), search.predict(d[["x", "z"]]))
    assert "Chosen" in repr(tuned)


def test_two_tunings_are_repeated_from_the_estimators_own_values(d):
    s.set_seed(1)
    first = s.tune(sklearn_model(Ridge(), "y ~ x + z", d), K=2, fit_intercept=[False])
    twice = s.cross_validate(s.tune(first, K=2, alpha=[7]), folds=FOLDS)
    direct = s.cross_validate(sklearn_model(Ridge(7, fit_intercept=False), "y ~ x + z", d), folds=FOLDS)
    assert_close(twice.scores, direct.scores)


def test_names_that_collide_with_ours_have_a_prefix(d):
    vote = sklearn_model(VotingRegressor([("a", Ridge()), ("b", Ridge(50))]), "y ~ x", d, weights="w")
    assert_close(s.fitted(s.update(vote, estimator__weights=[0, 1])), s.fitted(s.update(vote, estimator=Ridge(50))))
    with pytest.raises(StatclfError, match="write estimator__weights"):
        s.update(vote, weights=[0, 1])
    bagged = sklearn_model(BaggingRegressor(Ridge(), 2), "y ~ x", d, estimator__alpha=4)
    assert bagged.estimator.estimator.alpha == 4
    with pytest.raises(StatclfError, match="write estimator__estimator"):
        s.update(bagged, estimator=LinearRegression())
    assert isinstance(s.update(bagged, estimator__estimator=LinearRegression()).estimator[0], LinearRegression)


class OfGroups(LinearRegression):
    def __init__(self, groups=()):
        super().__init__()
        self.groups = groups

    def fit(self, x, y):
        assert self.groups == [0, 1]
        return super().fit(x, y)


def test_a_parameter_is_never_taken_for_a_value_of_each_row(d):
    held = s.cross_validate(sklearn_model(OfGroups(), "y ~ x + z", d, groups=[0, 1]), folds=FOLDS)
    assert_close(held.scores, s.cross_validate(s.lm("y ~ x + z", d), folds=FOLDS).scores)


# What the estimator is given


@pytest.mark.parametrize("choice", [["g"], make_column_selector(dtype_exclude="number")])
def test_a_column_transformer_gets_the_factor_that_it_asks_for(d, choice):
    d = d.rename(columns={"x": "my x"})
    columns = make_column_transformer((OneHotEncoder(), choice), (StandardScaler(), ["my x"]), remainder="passthrough")
    pipeline = make_pipeline(columns, Ridge(5))
    fit = sklearn_model(pipeline, "y ~ `my x` + g + z", d)
    x = d[["my x", "g", "z"]]
    assert_close(s.predict(fit, d.tail(2)), clone(pipeline).fit(x, d.y).predict(x.tail(2)))
    with pytest.raises(StatclfError, match="gave it the columns g"):
        s.update(fit, "y ~ g")


def test_missing_predictors_can_be_passed_on(d):
    d.loc["r1", "x"] = np.nan
    d.loc["r2", "g"] = None
    pipeline = make_pipeline(SimpleImputer(), Ridge())
    fit = sklearn_model(pipeline, "y ~ x + g", d, na_action="na.pass")
    x = pd.concat([d.x, pd.get_dummies(d.g, drop_first=True, dtype=float).where(d.g.notna())], axis=1)
    assert_close(s.predict(fit, d), pipeline.fit(x, d.y).predict(x))


class Overwrites(RegressorMixin, BaseEstimator):
    def fit(self, x, y, sample_weight=None):
        self.mean_ = y.mean()
        x[:, 0] = y[:] = sample_weight[:] = 0
        return self

    def predict(self, x):
        x += self.mean_
        return x[:, :1]


def test_an_estimator_cannot_overwrite_the_data(d):
    x = np.array(d[["x"]])
    original = d.copy(deep=True)
    for fit, new in (
        (sklearn_model(Overwrites(), "y ~ x", d, weights=d.w), d),
        (sklearn_model(Overwrites(), x, d.y, weights=d.w), x),
    ):
        for values in (s.predict(fit, new), s.fitted(fit), s.fitted(s.update(fit))):
            assert_close(values, original.x + original.y.mean())
    pd.testing.assert_frame_equal(d, original)
    assert_close(x[:, 0], original.x)


class NeedsCodes(GaussianNB):
    def fit(self, x, y):
        if set(y) != set(range(len(set(y)))):
            raise ValueError("The classes must be 0, 1, 2…")
        return super().fit(x, y)


def test_other_code_gets_the_form_that_it_takes(d):
    expected = s.fitted(sklearn_model(GaussianNB(), "three ~ x", d))
    pd.testing.assert_frame_equal(s.fitted(sklearn_model(NeedsCodes(), "three ~ x", d)), expected)
    for first in (lambda x: x[:, :1], lambda x: x[["x"]]):
        fit = sklearn_model(make_pipeline(FunctionTransformer(first), GaussianNB()), "three ~ x + z", d)
        pd.testing.assert_frame_equal(s.fitted(fit), expected)
    assert " at 0x" not in repr(fit)


def test_a_bag_of_words_stays_sparse():
    bag = s.bag_of_words(["win cash", "see you", "cash now", "you see"])
    fit = sklearn_model(DecisionTreeClassifier(), bag, ["spam", "ham", "spam", "ham"])
    assert s.predict(fit, bag.transform(["win cash now", "see you"])).tolist() == ["spam", "ham"]


# Refusals and printouts


@pytest.mark.parametrize(
    ("estimator", "formula", "options", "message"),
    [
        (Ridge, "y ~ x", {}, r"Write Ridge\(\)"),
        ("y ~ x", "y ~ x", {}, "must be a classifier or regressor"),
        (StandardScaler(), "y ~ x", {}, "only transforms"),
        (KMeans(), "y ~ x", {}, "neither a classifier nor a regressor"),
        (Ridge(), "two ~ x", {}, "two is text or a factor, but Ridge is a regressor"),
        (GaussianNB(), "y ~ x", {}, "y looks continuous"),
        (Ridge(), "cbind(y, z) ~ x", {}, "several columns"),
        (Ridge(), "y ~ 1", {}, "no predictors"),
        (Ridge(), "y ~ x + offset(z)", {}, "no use for an offset"),
        (Ridge(), "y ~ x", {"offset": "z"}, "no use for an offset"),
        (Ridge(), "y ~ x", {"alpah": 1}, "Did you mean 'alpha'"),
        (make_pipeline(Ridge()), "y ~ x", {"alpha": 1}, "Did you mean 'ridge__alpha'"),
        (Ridge(), "y ~ x", {"alpha": -1}, "Ridge could not be fitted: The 'alpha' parameter"),
    ],
)
def test_refusals_name_the_cause(d, estimator, formula, options, message):
    with pytest.raises(StatclfError, match=message):
        sklearn_model(estimator, formula, d, **options)


@pytest.mark.parametrize("verb", [s.cross_validate, s.tune, s.plot_boundary, s.permutation_importance])
def test_a_bare_estimator_is_pointed_to_sklearn_model(verb):
    with pytest.raises(StatclfError, match=r"which sklearn_model\(estimator, formula, data\) makes into a fit"):
        verb(SVC())


def test_the_engines_errors_name_the_fold_and_its_warnings_reach_the_user(d):
    with pytest.raises(StatclfError, match="In fold 0: KNeighborsRegressor could not predict"):
        s.cross_validate(sklearn_model(KNeighborsRegressor(40), "y ~ x", d), folds=FOLDS)
    with pytest.warns(sklearn.exceptions.ConvergenceWarning):
        sklearn_model(LogisticRegression(max_iter=1), "two ~ x", d)


def test_saving_is_refused_and_leaves_the_file_alone(d, tmp_path):
    path = tmp_path / "fit.json"
    path.write_text("kept")
    with pytest.raises(StatclfError, match="never pickles"):
        s.save_model(sklearn_model(Ridge(), "y ~ x", d), path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["kept"]


def test_the_printout_shows_the_estimator_without_its_drawn_seed(d):
    fit = sklearn_model(DecisionTreeClassifier(), "two ~ x + g", d, max_depth=2)
    assert repr(fit).splitlines()[:6] == [
        "Call:",
        "sklearn_model(estimator = DecisionTreeClassifier(), formula = two ~ ",
        "    x + g, data = d, max_depth = 2)",
        "",
        "Classification on 60 rows and 3 columns by",
        "DecisionTreeClassifier(max_depth=2)",
    ]
    with pytest.raises(AttributeError, match=r"write fit\.estimator\.classes_"):
        _ = fit.classes_
