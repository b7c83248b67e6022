"""`train`, where it goes beyond R. The script caret_training.R of the porting tests compares it with R."""

import pickle

import numpy as np
import pandas as pd
import pytest

from statclf import r
from statclf.errors import StatclfError, StatclfWarning
from statclf.porting.port import Port

THREE_FOLDS = r.trainControl("cv", 3, savePredictions=True)


@pytest.fixture
def gappy():
    generator = np.random.default_rng(1)
    frame = pd.DataFrame(generator.normal(size=(36, 2)), generator.permutation(36), ["a", "b"])
    frame["y"] = frame.a + generator.normal(size=36)
    frame["g"] = pd.Categorical(list("uvw") * 12)
    frame["secret"] = 1.0
    frame.iloc[::6, 0] = np.nan
    return frame


@pytest.mark.parametrize(
    "formula, options",
    [
        ("y ~ scale(impute(a)) + scale(b)", {}),
        ("y ~ a + b", {"na_action": "pass", "preProcess": ["medianImpute", "center", "scale"]}),
    ],
)
def test_a_held_out_row_has_no_say_in_how_the_others_are_prepared(gappy, formula, options):
    control = r.trainControl(index=[r.RowNumbers(r.seq(1, 24))], savePredictions=True)
    changed = gappy.copy()
    changed.iloc[-3:, :2] = 1e3
    before, after = (
        r.train(formula, each, method="knn", tuneGrid={"k": [3]}, trControl=control, **options).pred.pred
        for each in (gappy, changed)
    )
    assert before.iloc[:-3].tolist() == after.iloc[:-3].tolist()


def test_the_scores_are_those_of_cross_validate_on_the_same_folds(gappy):
    r.set_seed(1)
    fit = r.train("y ~ impute(a) + g", gappy, method="lm", trControl=THREE_FOLDS)
    folds = fit.pred.sort_values("rowIndex").Resample.to_numpy()
    own = r.cross_validate(r.lm("y ~ impute(a) + g", gappy), folds=folds, metric="rmse")
    assert fit.resample.RMSE.tolist() == pytest.approx(own.scores.tolist())


def test_cross_validate_trains_again_in_each_fold(gappy):
    def trained(rows):
        return r.train("y ~ b", rows, method="knn", preProc="range", trControl=r.trainControl("LOOCV"))

    small = gappy.iloc[:24]
    found = r.cross_validate(trained(small), folds=np.repeat([1, 2], 12), metric="mse")
    by_hand = r.predict(trained(small.iloc[12:]), small.iloc[:12])
    assert found.scores.iloc[0] == pytest.approx(np.mean((by_hand - small.y.iloc[:12]) ** 2))


def test_predictions_keep_every_row_and_the_fit_counts_only_its_own(gappy):
    before = gappy.copy()
    fit = r.train("y ~ a + g", gappy, method="lm", na_action="omit", trControl=THREE_FOLDS)
    expected = r.predict(r.lm("y ~ a + g", gappy), gappy)
    pd.testing.assert_series_equal(r.predict(fit, gappy), expected)
    pd.testing.assert_series_equal(r.predict(fit, gappy, na_action="omit"), expected.dropna())
    assert "30 samples" in repr(fit)
    pd.testing.assert_frame_equal(gappy, before)


def test_a_missing_level_is_imputed_as_its_dummies(gappy):
    gappy["g"] = pd.Categorical(["u", "v", "v", "v", "w", None] * 6)
    none = r.trainControl("none")
    fit = r.train("y ~ g", gappy, method="lm", na_action="pass", preProcess="medianImpute", trControl=none)
    predicted = r.predict(fit, gappy)
    assert predicted.iloc[5] == predicted.iloc[1]


def test_a_pickle_predicts_and_holds_no_unused_column(gappy):
    fit = r.train("g ~ b + y", gappy, method="lda", preProcess="scale", trControl=THREE_FOLDS)
    pickled = pickle.dumps(fit)
    restored = pickle.loads(pickled)
    assert repr(restored) == repr(fit)
    pd.testing.assert_frame_equal(r.predict(restored, gappy, type="prob"), r.predict(fit, gappy, type="prob"))
    assert "secret" not in restored.trainingData and "secret" not in restored._replayed().arguments["data"]


def test_a_lambda_below_the_usual_path_gets_its_own_fit(gappy):
    control = r.trainControl(index=[r.RowNumbers(r.seq(1, 24))])
    fit = r.train("y ~ b + g", gappy, method="glmnet", tuneGrid={"alpha": 0, "lambda": [0]}, trControl=control)
    errors = gappy.y.iloc[24:] - r.predict(r.lm("y ~ b + g", gappy.iloc[:24]), gappy.iloc[24:])
    assert fit.results.RMSE.item() == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert r.predict(fit, gappy).tolist() == pytest.approx(r.fitted(r.lm("y ~ b + g", gappy)).tolist())


def test_each_of_many_classes_has_the_area_of_its_own_best_pair():
    frame = pd.DataFrame({"x": [0, 2, 1, 3, 0.5, 2.5, 8, 9], "y": list("aabbccdd")})
    fit = r.train("y ~ x", frame, method="lda", trControl=r.trainControl("none"))
    assert r.varImp(fit, scale=False).importance.loc["x"].tolist() == [1, 1, 1, 1]


def test_a_numeric_response_is_judged_by_the_share_that_each_predictor_explains(gappy):
    pytest.importorskip("skmisc")
    gappy["y"] = gappy.b**2
    fit = r.train("y ~ b + g", gappy, method="knn", trControl=r.trainControl("none"))
    of_groups = r.summary(r.lm("y ~ g", gappy)).r_squared
    assert r.varImp(fit, scale=False).importance.Overall.tolist() == pytest.approx([1, of_groups])


def test_classes_need_not_be_valid_names_and_keep_their_type(gappy):
    gappy["y"] = (gappy.y > 0).astype(int)
    control = r.trainControl("cv", 3, classProbs=True, summaryFunction=r.twoClassSummary)
    with pytest.warns(StatclfWarning, match="The largest ROC will be used"):
        fit = r.train("factor(y) ~ b", gappy, method="glm", trControl=control)
    assert list(r.predict(fit, gappy, type="prob").columns) == [0, 1]
    with pytest.warns(StatclfWarning, match=r"only two values\. To classify, write factor\(y\)"):
        assert r.train("y ~ b", gappy, method="glm", family="binomial", trControl=THREE_FOLDS).metric == "RMSE"


def test_the_pictures_show_the_results_and_the_ranking(gappy):
    fit = r.train("g ~ b + y", gappy, method="knn", trControl=THREE_FOLDS)
    ax = r.plot(fit)
    assert ax.lines[0].get_xydata().tolist() == fit.results[["k", "Accuracy"]].to_numpy().tolist()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("#Neighbors", "Accuracy (Cross-Validation)")
    line = r.train("y ~ b + impute(a)", gappy, method="lm", trControl=r.trainControl("none"))
    assert [label.get_text() for label in r.plot(r.varImp(line), top=1).get_yticklabels()] == ["`impute(a)`"]


@pytest.mark.parametrize(
    "formula, options, message",
    [
        ("y ~ b", {"method": "nnet"}, "no method 'nnet'"),
        ("y ~ a", {"method": "lm"}, 'missing values in a. .*na_action="omit"'),
        ("y ~ a", {"method": "lm", "na_action": "pass"}, "medianImpute"),
        ("a ~ b", {"method": "lm", "na_action": "pass"}, "lack the response"),
        ("y ~ b", {"method": "lda"}, r"write factor\(y\)"),
        ("g ~ b", {"method": "glm"}, "has 3 classes"),
        ("g ~ b", {"method": "lda", "metric": "ROC"}, "classProbs=True"),
        ("y ~ b", {"method": "knn", "k": 3}, "tuneGrid"),
        ("y ~ b", {"method": "knn", "weights": "secret"}, "no argument weights"),
        ("y ~ b", {"method": "knn", "tuneGrid": {"n": [1]}}, "the columns k"),
        ("y ~ b", {"method": "knn", "tuneLength": 2, "trControl": r.trainControl("none")}, "one row"),
        ("y ~ b", {"method": "knn", "trControl": r.trainControl("LOOCV", selectionFunction="oneSE")}, "oneSE"),
        ("y ~ b + offset(b)", {"method": "lm"}, "offset"),
    ],
)
def test_what_cannot_be_trained_is_refused_with_its_cause(gappy, formula, options, message):
    with pytest.raises(StatclfError, match=message):
        r.train(formula, gappy, **options)


def test_an_index_must_say_how_it_counts_and_cannot_serve_other_rows(gappy):
    with pytest.raises(StatclfError, match="RowNumbers"):
        r.trainControl(index=[[1, 2, 3]])
    fit = r.train("y ~ b", gappy, method="lm", trControl=r.trainControl(index=[r.RowNumbers(r.seq(1, 10))]))
    with pytest.raises(StatclfError, match="index of trainControl is for all the rows"):
        r.cross_validate(fit, K=2)


@pytest.mark.parametrize(
    "statement, reason",
    [
        ("train(Species ~ ., iris, 'nnet')", "no method 'nnet'"),
        ("train(Species ~ ., iris, method = 'knn', preProc = 'pca')", "no method 'pca'"),
        ("train(Species ~ ., iris, method = 'glmnet', relax = TRUE)", "no argument relax"),
        ("trainControl('boot632')", "no method 'boot632'"),
        ("trainControl('cv', sampling = 'smote')", "no sampling 'smote'"),
        ("ggplot(varImp(train(Species ~ ., iris, method = 'knn')))", "plot"),
    ],
)
def test_a_port_refuses_what_statclf_lacks_before_it_runs(statement, reason):
    (refusal,) = Port.of(f"library(caret); {statement}").refusals()
    assert reason in refusal.reason


def test_a_glm_gives_an_even_chance_to_the_second_class_as_caret_does():
    even = pd.DataFrame({"x": [0, 0, 1, 1] * 3, "y": pd.Categorical([0, 1] * 6)})
    options = {"method": "glm", "trControl": r.trainControl("none")}
    assert (r.train("y ~ x", even, **options).predict(even) == 1).all()
    ported = r.train("y ~ x", even, like_r=True, **options)
    assert ported.predict(even, type="prob")["1"].to_numpy() == pytest.approx(0.5)
    with pytest.warns(StatclfWarning, match="probability of 0.5"):
        assert (ported.predict(even) == 1).all()


@pytest.mark.parametrize("like_r", [False, True])
def test_a_column_with_no_values_is_never_filled(gappy, like_r):
    gappy["a"] = np.nan
    with pytest.raises(StatclfError, match='"a" has no values'):
        r.preProcess(gappy, "medianImpute", like_r=like_r)
    with pytest.raises(StatclfError, match='"a" has no values'):
        r.train(gappy[["a", "b"]], gappy.y, method="lm", preProcess="medianImpute", like_r=like_r)


@pytest.mark.parametrize("method, is_noted", [("multinom", True), ("lda", False)])
@pytest.mark.parametrize("statement", ["fit$bestTune", "table(predict(fit, iris))"])
def test_a_port_says_where_a_close_choice_may_differ(method, is_noted, statement):
    script = f'library(caret)\nfit <- train(Species ~ ., iris, method = "{method}")\n{statement}'
    assert ("a close choice" in Port.of(script).script()) == is_noted


def test_the_columns_of_a_grid_may_start_with_a_dot(gappy):
    fit = r.train("y ~ b", gappy, method="knn", tuneGrid=r.expand_grid(_k=[3]), trControl=THREE_FOLDS)
    assert fit.bestTune["k"].item() == 3


def test_sampling_balances_the_training_rows_and_leaves_the_held_out_rows_alone():
    generator = np.random.default_rng(2)
    noise = pd.DataFrame({"x": generator.normal(size=150), "y": pd.Categorical(["rare", "usual", "usual"] * 50)})
    r.set_seed(1)
    control = r.trainControl("cv", 3, sampling="up", savePredictions=True)
    fit = r.train("y ~ x", noise, method="knn", tuneGrid={"k": [1]}, trControl=control)
    assert sorted(fit.pred["rowIndex"]) == list(range(1, 151))
    # If copies of a held-out row were trained on, the nearest neighbour would be right about the rare class.
    assert abs(fit.results["Kappa"].item()) < 0.25
    assert fit.finalModel.nobs() == 200
    with pytest.raises(StatclfError, match="no numeric response"):
        r.train("x ~ y", noise, method="lm", trControl=control)


def test_a_ggplot_of_the_tuning_has_a_point_for_each_candidate():
    pytest.importorskip("plotnine")
    from statclf.tidyverse import ggplot_train

    fit = r.train("Species ~ .", r.data("iris"), method="knn", trControl=THREE_FOLDS)
    plot = ggplot_train(fit, metric="Kappa", highlight=True)
    assert plot.data[["k", "Kappa"]].equals(fit.results[["k", "Kappa"]])
    assert (plot.labels.x, plot.labels.y) == ("#Neighbors", "Kappa (Cross-Validation)")
    port = Port.of("library(caret); fit <- train(Species ~ ., iris, method = 'knn'); ggplot(fit, highlight = TRUE)")
    assert "ggplot_train(fit, highlight=True).show()" in port.script()
