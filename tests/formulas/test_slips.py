"""Formulas and values that would give a wrong fit in silence."""

from decimal import Decimal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy import optimize

import statclf as s
from statclf import StatclfError, coef, glm, lm, predict

CARS = s.data("mtcars")


@pytest.mark.parametrize("term", ["wt^2", "log(wt)^3", "(wt)^2", "hp:wt^2", "poly(wt, 2)^2"])
def test_a_power_of_one_number_is_refused(term):
    for fit in lambda: lm(f"mpg ~ {term}", CARS), lambda: s.update(lm("mpg ~ 1", CARS), f"~ . + {term}"):
        with pytest.raises(StatclfError, match="write I"):
            fit()


@pytest.mark.parametrize(("terms", "count"), [("(wt + hp)^2", 4), ("factor(cyl)^2", 3), ("I(wt^2)", 2)])
def test_other_powers_stay(terms, count):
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


def test_two_coefficients_of_one_name_are_told_apart():
    data = CARS.rename(columns={"wt": "q1"}).assign(q=s.factor(CARS.am))
    both = lm("mpg ~ q + q1", data)
    lines = str(s.kable([both, lm("mpg ~ q1", data), s.summary(lm("mpg ~ q", data))], digits=2)).splitlines()
    assert any("-5.35" in line and "-5.34" in line and "7.24" not in line for line in lines)
    assert any("-0.02" in line and "7.24" in line for line in lines)
    with pytest.raises(StatclfError, match="2, 3 are all named"):
        s.confint(both, "q1")


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog"])
@pytest.mark.parametrize("far", [1e9, 1e15, 1e30])
def test_a_far_row_on_its_own_side_changes_nothing(link, far):
    x = list(range(1, 21))
    y = [0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 1, 1, 0, 1, 1, 1, 0, 1, 1, 1]
    near = glm("y ~ x", s.binomial(link), {"x": x, "y": y}, epsilon=1e-13)
    np.testing.assert_allclose(coef(glm("y ~ x", s.binomial(link), {"x": [*x, far], "y": [*y, 1]})), coef(near), 1e-5)


def test_a_failed_linear_programme_is_no_answer(monkeypatch):
    monkeypatch.setattr(optimize, "linprog", lambda *_, **__: optimize.OptimizeResult(success=False, message="Stuck."))
    with pytest.warns(s.SeparationWarning):
        fit = glm("y ~ x", s.binomial, {"x": [1, 2, 3, 4], "y": [0, 0, 1, 1]})
    with pytest.raises(StatclfError, match="could not be decided"):
        s.confint(fit)


def test_values_that_dask_has_made_text_are_refused():
    flags = pd.Series([True, False, None, True], dtype=object)
    doses = [Decimal("0.50"), Decimal("10"), None, Decimal("0.50")]
    data = dd.from_pandas(pd.DataFrame({"y": [1.0, 2, 4, 7], "b": flags, "dose": doses}), 2)
    for formula, subset in ("y ~ 1", "b != TRUE"), ("y ~ 1", "dose > 9"), ("y ~ 1", "dose != 0.5"), ("y ~ dose", None):
        with pytest.raises(StatclfError, match="text"):
            lm(formula, data, subset=subset)
    assert coef(lm("y ~ as.numeric(dose)", data)).iloc[1] == pytest.approx(-2 / 9.5)


@pytest.mark.parametrize("seed", range(10))
def test_the_fits_own_rows_are_estimable_beside_powers_of_a_year(seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {"year": rng.integers(1990, 2021, 300), "g": rng.integers(0, 12, 300), "y": rng.normal(size=300)}
    )
    data["h"] = data.g // 3
    fit = lm("y ~ year + I(year^2) + I(year^3) + I(year^4) + factor(h) + factor(g)", data)
    np.testing.assert_allclose(predict(fit, data), s.fitted(fit))
    with pytest.warns(s.RankWarning):
        assert predict(fit, {"year": [2000], "g": [11], "h": [0]}).isna().all()
