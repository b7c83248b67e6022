"""Calls: how they are shown, and that replaying one keeps each argument with its columns."""

import numpy as np
import pytest
from scipy import sparse

from statclf import (
    StatclfError,
    binomial,
    coef,
    cross_validate,
    cv_glm,
    cv_glmnet,
    data,
    filter_features,
    glm,
    glmnet,
    lm,
    logistic_gd,
    update,
)


def test_arguments_in_rs_dots_are_shown_as_typed():
    d = data("mtcars")
    fit = glm("mpg ~ wt", maxit=9, data=d, epsilon=0.1)
    assert repr(fit.call) == "glm(formula = mpg ~ wt, data = d, maxit = 9, epsilon = 0.1)"
    x = d[["wt", "hp"]]
    y = d.vs
    assert "nfolds = 3, alpha = 0, family" in repr(cv_glmnet(x, y, alpha=0, family="binomial", nfolds=3).call)


def test_a_function_that_r_lacks_keeps_its_underscores():
    assert "batch_size = 99" in repr(logistic_gd("am ~ wt", data("mtcars"), batch_size=99).call)


def test_a_sparse_matrix_that_is_a_dict_stays_a_matrix():
    d = data("mtcars")
    x = d[["wt", "am"]].to_numpy()
    np.testing.assert_allclose(*(coef(glmnet(each, d.mpg, lambda_=0.1)) for each in (sparse.dok_array(x), x)))


def test_penalty_factors_follow_their_columns_through_a_selection():
    d = data("mtcars")
    x = d[["qsec", "drat", "hp", "wt"]]
    folds = np.arange(32) % 4
    fit = glmnet(x, d.mpg, lambda_=1, penalty_factor=[0, 1, 1, 5])
    reordered = cross_validate(fit, folds=folds, select=filter_features(x, d.mpg, top=4))
    assert reordered.mean == pytest.approx(cross_validate(fit, folds=folds).mean)
    by_formula = glmnet("mpg ~ qsec + wt", data=d, lambda_=1, penalty_factor=[0, 1])
    with pytest.raises(StatclfError, match="penalty_factor"):
        cross_validate(by_formula, folds=folds, select=filter_features(by_formula, top=2))


@pytest.mark.parametrize("kind", ["pandas", "dict", "polars", "lazy polars", "arrow", "dask"])
def test_a_frame_in_second_place_is_the_data_of_glm(kind):
    cars = data("mtcars")[["am", "wt", "hp"]].reset_index(drop=True)
    makers = {
        "pandas": lambda: cars.copy(),
        "dict": lambda: cars.to_dict("list"),
        "polars": lambda: pytest.importorskip("polars").from_dict(cars.to_dict("list")),
        "lazy polars": lambda: pytest.importorskip("polars").from_dict(cars.to_dict("list")).lazy(),
        "arrow": lambda: pytest.importorskip("pyarrow").table(cars.to_dict("list")),
        "dask": lambda: pytest.importorskip("dask.dataframe").from_pandas(cars, npartitions=2),
    }
    d = makers[kind]()
    expected = glm("am ~ wt", binomial, cars)
    for fit in (glm("am ~ wt", d, family=binomial), glm("am ~ wt", d, binomial)):
        assert repr(fit.call) == "glm(formula = am ~ wt, family = binomial, data = d)"
        np.testing.assert_allclose(coef(fit), coef(expected))
    plain = glm("am ~ wt", d)
    assert repr(plain.call) == "glm(formula = am ~ wt, data = d)"
    np.testing.assert_allclose(coef(plain), coef(lm("am ~ wt", cars)))
    np.testing.assert_allclose(coef(update(plain, family=binomial)), coef(expected))


def test_glm_with_its_data_second_keeps_its_other_places_and_is_cross_validated():
    cars = data("mtcars")
    fit = glm("carb ~ wt", cars, "poisson", "gear")
    expected = glm("carb ~ wt", "poisson", cars, "gear")
    assert repr(fit) == repr(expected)
    assert cv_glm(cars, fit).delta.tolist() == cv_glm(cars, expected).delta.tolist()
    with pytest.raises(StatclfError, match="multiple values for argument 'data'"):
        glm("carb ~ wt", cars, data=cars)
