"""The methods of `train` for trees, ensembles and support vector machines. R's numbers are in caret_trees.cases."""

import numpy as np
import pandas as pd
import pytest

from statclf import StatclfError, port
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


def test_a_port_says_which_methods_differ_and_keeps_the_names_of_a_grid():
    def ported(line):
        return str(port(f"library(caret)\n{line}"))

    tree = ported("train(Species ~ ., iris, method = 'rpart', minsplit = 2)")
    assert "Differs" not in tree and "R ignores the argument minsplit" in tree
    for method in ("rf", "gbm", "svmRadial"):
        assert "# Differs from R" in ported(f"fit <- train(Species ~ ., iris, method = '{method}')")
    assert '"n.trees"' in ported("grid <- expand.grid(n.trees = 1:2)")
