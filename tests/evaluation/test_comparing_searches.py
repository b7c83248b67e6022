"""Cross-validation compares deviances only on one scale, and repeats every search in each fold."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statclf as s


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
    cars = s.data("mtcars")
    folds = np.arange(32) % 4

    def searched(rows):
        return s.step(s.step(s.lm("mpg ~ .", rows), trace=0), trace=0, k=np.log(32))

    found = s.cross_validate(searched(cars), folds=folds).predictions
    for fold in range(4):
        assert_allclose(found[folds == fold], s.predict(searched(cars[folds != fold]), cars[folds == fold]))
