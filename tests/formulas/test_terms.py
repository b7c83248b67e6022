"""Powers, names, bases and functions in the terms of a formula: what they give, and what is refused."""

import numpy as np
import pandas as pd
import pytest

import statclf as s
from statclf import StatclfError, coef, lm, predict

CARS = s.data("mtcars")


@pytest.mark.parametrize("term", ["wt^2", "log(wt)^3", "(wt)^2", "hp:wt^2", "poly(wt, 2)^2"])
def test_a_power_of_one_number_is_refused(term):
    for fit in lambda: lm(f"mpg ~ {term}", CARS), lambda: s.update(lm("mpg ~ 1", CARS), f"~ . + {term}"):
        with pytest.raises(StatclfError, match="write I"):
            fit()


@pytest.mark.parametrize(("terms", "count"), [("(wt + hp)^2", 4), ("factor(cyl)^2", 3), ("I(wt^2)", 2)])
def test_a_power_of_several_terms_or_within_i_is_accepted(terms, count):
    assert len(coef(lm(f"mpg ~ {terms}", CARS))) == count
    assert len(coef(lm("mpg ~ .^2", CARS[["mpg", "wt"]]))) == 2


@pytest.mark.parametrize("name", ["net-pay", "dose (mg)", "top speed", "2nd"])
def test_an_odd_name_typed_bare_is_told_to_use_backticks(name):
    with pytest.raises(StatclfError, match="backticks"):
        lm(f"mpg ~ {name}", CARS.rename(columns={"wt": name}))


def test_only_a_close_function_is_suggested():
    with pytest.raises(StatclfError, match=r"in rcs\(wt\). Pass your own"):
        lm("mpg ~ rcs(wt)", CARS)
    with pytest.raises(StatclfError, match="Did you mean 'sqrt'"):
        lm("mpg ~ sqrtt(wt)", CARS)


@pytest.mark.parametrize("chosen", ["2", "'2'", "c(-1, -3)"])
def test_one_column_of_a_basis(chosen):
    fit = lm(f"mpg ~ poly(wt, 3)[, {chosen}]", CARS)
    np.testing.assert_allclose(coef(fit), [20.090625, 8.635768], rtol=1e-6)
    np.testing.assert_allclose(predict(fit, CARS[:2]), s.fitted(fit)[:2])


@pytest.mark.parametrize("function", [lambda v: (v - v.mean()) / v.std(), np.cumsum, lambda v: v / v.max()])
def test_a_function_of_other_rows_fits_but_does_not_predict(function):
    fit = lm("mpg ~ f(wt)", CARS, functions={"f": function})
    with pytest.raises(StatclfError, match="depends on the other rows"):
        predict(fit, CARS[:3])


def test_a_value_beyond_given_breaks_is_missing_with_advice():
    with pytest.warns(s.StatclfWarning, match="-Inf and Inf"):
        predicted = predict(lm("mpg ~ cut(wt, c(1, 3, 6))", CARS), {"wt": [2, 7]})
    assert list(predicted.isna()) == [False, True]


@pytest.mark.parametrize("levels", [2, 5, 50, 70, 95])
def test_polynomial_contrasts_are_orthonormal(levels):
    data = {"g": pd.Categorical(np.arange(levels), ordered=True), "y": np.arange(levels)}
    x = s.model_matrix("y ~ g", data).to_numpy()
    np.testing.assert_allclose(x.T @ x, np.diag([levels] + [1] * (levels - 1)), atol=1e-12)
