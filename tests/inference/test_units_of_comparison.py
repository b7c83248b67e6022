"""Scores and robust errors do not depend on how the cases were laid out, or on a scale that only one model has."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statclf as s


@pytest.mark.parametrize("type", ["HC0", "HC1", "HC3"])
@pytest.mark.parametrize("model", [s.polr, s.multinom])
def test_a_table_has_the_robust_errors_of_its_cases(model, type):
    grades = pd.Categorical(list("abc") * 3, ordered=True)
    table = pd.DataFrame({"y": grades, "x": np.repeat([0, 1, 3], 3), "n": [20, 10, 5, 9, 0, 12, 5, 10, 20]})
    cases = table.loc[table.index.repeat(table.n)].reset_index()
    assert_allclose(s.vcovHC(model("y ~ x", table, weights="n"), type), s.vcovHC(model("y ~ x", cases), type), 1e-6)


def test_deviances_of_different_families_are_not_compared():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(size=300)})
    data["y"] = rng.negative_binomial(1, 1 / (1 + np.exp(data.x)))
    fit = s.glm_nb("y ~ x", data)
    for other in s.glm_nb("y ~ 1", data), s.glm("y ~ x", s.poisson, data):
        with pytest.raises(s.StatclfError, match="cannot be compared"):
            s.cross_validate({"fit": fit, "other": other}, metric="deviance")
    with pytest.raises(s.StatclfError, match="cannot be compared"):
        s.select_features(fit, metric="deviance")
    s.set_seed(1)
    assert s.select_features(s.glm("y ~ x", s.negative_binomial(fit.theta), data), metric="deviance").selected == ["x"]


def test_two_searches_are_both_repeated_in_each_fold():
    cars, folds = s.data("mtcars"), np.arange(32) % 4

    def searched(rows):
        return s.step(s.step(s.lm("mpg ~ .", rows), trace=0), trace=0, k=np.log(32))

    found = s.cross_validate(searched(cars), folds=folds).predictions
    for fold in range(4):
        assert_allclose(found[folds == fold], s.predict(searched(cars[folds != fold]), cars[folds == fold]))
