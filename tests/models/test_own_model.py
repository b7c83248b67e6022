"""The manual's model works with all that its level promises, with no edit anywhere else."""

import re
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import statclf as s
from statclf.sklearn import FormulaClassifier

IRIS = s.data("iris")


@pytest.fixture(scope="module")
def nearest_mean():
    page = (Path(__file__).parents[2] / "docs" / "adding-a-model.md").read_text("utf-8")
    namespace = {"__name__": "__main__"}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], namespace)
    return namespace["nearest_mean"]


def test_the_model_has_what_its_level_promises(nearest_mean):
    fit = nearest_mean("Species ~ Petal.Length + Sepal.Width", IRIS)
    predicted = s.predict(fit, type="class")
    assert s.tidy(fit).term.tolist() == ["setosa", "versicolor", "virginica"]
    assert s.glance(fit).nobs.tolist() == [150]
    assert s.augment(fit)[".class"].tolist() == predicted.tolist()
    assert "150" in str(s.kable(fit))
    assert s.cross_validate(fit, folds=IRIS.index % 5).mean < 0.15
    assert s.select_features(fit, folds=IRIS.index % 5).selected[0] == "Petal.Length"
    assert s.plot_boundary(fit, ax=Figure().subplots()).get_xlabel() == "Petal.Length"
    estimator = FormulaClassifier(nearest_mean, "~ Petal.Length + Sepal.Width").fit(IRIS, IRIS.Species)
    assert estimator.predict(IRIS).tolist() == predicted.tolist()


def test_numeric_classes_are_scored_as_classes(nearest_mean):
    assert s.cross_validate(nearest_mean("cyl ~ wt", s.data("mtcars")), "loo").metric == "error"


@pytest.mark.parametrize("verb", [s.plot_effect, s.coeftest, s.avg_slopes, s.drop1, s.pseudo_r2])
def test_what_needs_more_refuses_it_by_name(nearest_mean, verb):
    with pytest.raises(s.StatclfError, match="nearest_mean"):
        verb(nearest_mean("Species ~ Petal.Length", IRIS))
