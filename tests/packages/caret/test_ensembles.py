"""The methods of `train` for trees, ensembles and support vector machines. R's numbers are in caret_trees.cases."""

import numpy as np
import pandas as pd
import pytest

from statclf import StatclfError, StatclfWarning, port
from statclf.r import (
    data,
    expand_grid,
    importance,
    load_model,
    plot,
    predict,
    relative_influence,
    save_model,
    set_seed,
    train,
    trainControl,
    twoClassSummary,
    varImp,
)

PIMA = data("Pima.tr").iloc[:80]
HALVES = trainControl("cv", 2)


@pytest.fixture(scope="module")
def boosted():
    grid = expand_grid(n_trees=[1, 3], interaction_depth=[1, 2], shrinkage=[0.1, 0.9], n_minobsinnode=3)
    set_seed(1)
    return train("type ~ glu + bmi", PIMA, method="gbm", trControl=HALVES, tuneGrid=grid)


def test_boosting_ends_with_the_chosen_trees(boosted):
    final = boosted.finalModel
    assert [final.n_trees, final.interaction_depth, final.shrinkage] == boosted.bestTune.iloc[0, :3].tolist()
    np.testing.assert_allclose(predict(boosted, PIMA, type="prob"), predict(final, PIMA, type="prob"))
    np.testing.assert_allclose(varImp(final)["Overall"], relative_influence(final, final.n_trees))


def test_a_third_parameter_has_panels(boosted):
    panels = plot(boosted).axes
    assert [ax.get_title() for ax in panels] == ["shrinkage = 0.1", "shrinkage = 0.9"]
    drawn = [y for ax in panels for line in ax.lines if line.get_label() != "chosen" for y in line.get_ydata()]
    assert sorted(drawn) == sorted(boosted.results["Accuracy"])


def test_a_forest_keeps_its_own_cutoff_and_importance(tmp_path):
    set_seed(2)
    saving = trainControl("cv", 2, classProbs=True, savePredictions=True)
    fit = train("type ~ glu + bmi", PIMA, trControl=saving, tuneLength=1, ntree=5, cutoff=[0.9, 0.1], importance=True)
    assert ((fit.pred["pred"] == "Yes") == (fit.pred["Yes"] > 0.1)).all()
    assert ((predict(fit, PIMA) == "Yes") == (predict(fit, PIMA, type="prob")["Yes"] > 0.1)).all()
    by_class = importance(fit.finalModel)[["No", "Yes"]]
    np.testing.assert_allclose(varImp(fit, scale=False).importance["Yes"], by_class.mean(axis=1))
    with pytest.raises(StatclfError, match="randomForest"):
        save_model(fit, tmp_path / "forest.json")


@pytest.mark.parametrize("has_probabilities", [False, True])
def test_a_machine_decides_by_votes_unless_probabilities_are_asked_for(has_probabilities, tmp_path):
    set_seed(3)
    control = trainControl("none", classProbs=has_probabilities)
    fit = train("type ~ glu + bmi", PIMA, method="svmLinear", trControl=control, class_weights={"Yes": 3})
    by_votes = predict(fit.finalModel, PIMA)
    by_probabilities = predict(fit, PIMA, type="prob").idxmax(axis=1)
    assert list(by_votes) != list(by_probabilities)
    save_model(fit, tmp_path / "machine.json", include_data=True)
    for each in (fit, load_model(tmp_path / "machine.json")):
        assert list(predict(each, PIMA)) == list(by_probabilities if has_probabilities else by_votes)


def test_a_tree_predicts_rows_with_gaps_unless_told_to_omit_them(tmp_path):
    x = pd.DataFrame({"glu": PIMA.glu, "age": pd.cut(PIMA.age, [0, 25, 40, 99]).astype(str)})
    fit = train(x, PIMA.type, method="rpart", trControl=trainControl("none"), tuneGrid={"cp": [0]}, preProcess="scale")
    new = x.head(3).assign(glu=[np.nan, 100, 190])
    assert list(fit.finalModel.xlevels) == ["age"]
    assert predict(fit, new).notna().all()
    assert len(predict(fit, new, na_action="omit")) == 2
    save_model(fit, tmp_path / "tree.json")
    np.testing.assert_allclose(load_model(tmp_path / "tree.json").predict(new, "prob"), fit.predict(new, "prob"))


def test_out_of_bag_scores_are_those_of_the_trees_that_left_each_row_out():
    control = trainControl("oob", classProbs=True, summaryFunction=twoClassSummary, savePredictions=True)
    set_seed(1)
    fit = train("type ~ glu + bmi", PIMA, metric="ROC", trControl=control, tuneGrid={"mtry": [1]}, ntree=3)
    pred = fit.pred
    assert 40 < len(pred) < len(PIMA)  # Some rows are in the samples of all three trees.
    assert list(pred["obs"]) == list(PIMA.type.iloc[pred["rowIndex"] - 1])
    assert fit.results["Sens"].item() == pytest.approx((pred["pred"][pred["obs"] == "No"] == "No").mean())
    assert fit.resample is None and "Resampling:" not in repr(fit)

    # A forest predicts its own rows well, so only honest scores show that noise explains nothing.
    noise = PIMA.assign(y=np.random.default_rng(1).normal(size=len(PIMA)))
    control = trainControl("oob", savePredictions=True)
    fit = train("y ~ glu + bmi", noise, trControl=control, tuneGrid={"mtry": [2]}, ntree=10)
    mse = np.mean((fit.pred["pred"] - fit.pred["obs"]) ** 2)
    assert fit.results.iloc[0].to_dict() == pytest.approx(
        {"RMSE": mse**0.5, "Rsquared": 1 - mse / np.var(fit.pred["obs"]), "mtry": 2}
    )
    assert fit.results["Rsquared"].item() < 0


def test_out_of_bag_scores_need_a_forest_of_all_the_rows():
    with pytest.raises(StatclfError, match='only for the method "rf"'):
        train("type ~ glu", PIMA, method="rpart", trControl=trainControl("oob"))
    with pytest.raises(StatclfError, match="With index or sampling"):
        trainControl("oob", sampling="up")


@pytest.mark.parametrize("formula", ["type ~ glu", "bmi ~ glu"])
def test_a_cost_of_zero_has_no_scores(formula):
    def trained(costs):
        set_seed(1)
        return train(formula, PIMA, method="svmLinear", trControl=HALVES, tuneGrid={"C": costs})

    with pytest.warns(StatclfWarning, match="2 of 4 fits failed|missing values"):
        fit = trained([0, 1])
    assert fit.results.iloc[0, 1:].isna().all()
    np.testing.assert_allclose(fit.results.iloc[1], trained([1]).results.iloc[0])
    with pytest.raises(StatclfError, match="cost must be above 0"):
        trained([0])


def test_only_the_final_forest_prints_its_progress(capsys):
    train("type ~ glu", PIMA, trControl=HALVES, ntree=2, do_trace=2, tuneLength=1)
    assert capsys.readouterr().out.count("OOB") == 1


def test_a_port_reads_the_arguments_of_a_forest_as_r_does():
    code = str(port("library(caret)\ntrain(Species ~ ., iris, prox = TRUE, allowParallel = TRUE)"))
    assert "proximity=True" in code and "R ignores the argument allowParallel" in code


def test_a_port_says_which_methods_differ_and_keeps_the_names_of_a_grid():
    def ported(line):
        return str(port(f"library(caret)\n{line}"))

    tree = ported("train(Species ~ ., iris, method = 'rpart', minsplit = 2)")
    assert "Differs" not in tree and "R ignores the argument minsplit" in tree
    for method in ("rf", "gbm", "svmRadial"):
        assert "# Differs from R" in ported(f"fit <- train(Species ~ ., iris, method = '{method}')")
    assert '"n.trees"' in ported("grid <- expand.grid(n.trees = 1:2)")


def test_the_tables_of_a_radial_machine_follow_the_columns_of_its_grid():
    set_seed(1)
    grid = expand_grid(C=[2, 1], sigma=[0.5])
    fit = train("mpg ~ wt", data("mtcars"), method="svmRadial", tuneGrid=grid, trControl=trainControl("cv", 2))
    assert list(fit.results)[:2] == ["C", "sigma"]
    assert list(fit.bestTune) == ["sigma", "C"]
