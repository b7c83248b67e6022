"""Margins have exact slopes, the weights that the caller means, and the variables of offsets."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statclf as s
from statclf.rlang.functions import formula_function, formula_names
from statclf.rlang.records import Trait

RNG = np.random.default_rng(11)
D = pd.DataFrame(
    {
        "x": RNG.uniform(0.1, 0.9, 80),
        "z": RNG.uniform(1, 2, 80),
        "g": np.tile(["a", "b"], 40),
        "y": RNG.normal(size=80),
        "k": RNG.negative_binomial(2, 0.3, 80),
        "n": RNG.integers(0, 5, 80),
        "grade": pd.Categorical(RNG.choice(list("abcd"), 80), ordered=True),
        "pay": np.where(np.arange(80) % 4, np.exp(RNG.uniform(8, 20, 80)), 0),
    }
)
FIGURES = ["estimate", "std_error"]
SMOOTH = [
    *("log", "log2", "log10", "log1p", "logb", "exp", "expm1", "sqrt", "abs", "plogis", "qlogis"),
    *("gamma", "lgamma", "factorial", "pnorm", "qnorm", "dnorm", "pexp", "qunif"),
    *("sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan", "asinh", "atanh"),
    *("np.log", "np.square", "np.cbrt", "np.arcsinh", "np.absolute"),
    *("I", "c", "as.numeric", "scale", "center", "standardize", "cbind", "impute"),
]
TERMS = [
    *(f"{function}(x)" for function in SMOOTH),
    *("acosh(x + 1)", "log(x, 3)", "log(base = x + 1, z)", "atan2(x, z)", "atan2(z, x)", "np.power(x, x)"),
    *("I(-x^2 / (1 + x) - 2^x * z)", "I(x / sd(x) - mean(x) * x^2)", "I((x - quantile(x, 0.3))^2)"),
    *("pmin(x, 0.5)", "pmax(x, z - 1, 0.3)", 'ifelse(g == "a", x^2, log(x))', 'I(x * (g == "b"))'),
    *("ifelse(x > 0.5, x - 0.5, 0)", "I((x - 0.3) * (0.3 <= x))", "ifelse(no = x^2, yes = x, z > 1.5)"),
    *("poly(x, 4)", "poly(log(x), 3, raw = TRUE)", "poly(x, z, degree = 2)", "poly(cbind(z, x, x * y), 2)"),
    *("poly(x, 3)[, 2]", "scale(poly(x, 2))", "scale(exp(x), FALSE, 3)", "standardize(x^2, ddof = 1)"),
    *("ns(x, 4)", "ns(sqrt(x), knots = 0.6, Boundary.knots = c(0.5, 0.8))", "0 + ns(x, 3, intercept = TRUE)"),
    *("bs(x, 6)", "bs(x, knots = c(0.4, 0.6), degree = 1)", "0 + bs(x, 5, degree = 2, intercept = TRUE)"),
    *("0 + cr(x, 4)", "cc(x, 4, constraints = 'center')", "log(x) * g * z", "x:exp(x):poly(z, 2)"),
    *("pt(x, 3, lower.tail = FALSE)", "plogis(z, x, 2)", "dchisq(df = 3 + x, z)", "I(x / IQR(x) + x^2 / length(x))"),
    *("g + offset(log(x))", "x + offset(x^2 * z)"),
]


def by_differences(fit, data, name="x"):
    """The mean slope of `predict`, for a variable of ordinary size."""
    above, below = (s.predict(fit, data.assign(**{name: data[name] + step})) for step in (1e-6, -1e-6))
    return (above - below).mean() / 2e-6


@pytest.mark.parametrize("term", TERMS)
def test_slopes_are_those_of_the_predictions(term):
    fit = s.lm(f"y ~ {term}", D)
    inside = D[D.x.between(D.x.min(), D.x.max(), "neither")]
    assert_allclose(s.avg_slopes(fit, inside, "x").estimate, by_differences(fit, inside), 1e-6, 1e-9)


def test_every_function_has_a_rule_or_no_slope():
    records = {formula_function(name) for name in formula_names()}
    tried = {formula_function(name) for name in formula_names() if any(f"{name}(" in term for term in TERMS)}
    flat = Trait.JUMPS | Trait.LABELS | Trait.SUMMARY | Trait.WHOLE_COLUMN
    # A function that has no form of its own for formulas is differenced.
    others = {record.name for record in records - tried if record.in_formula and not record.has(flat)}
    assert others <= {"base::difftime"}


@pytest.mark.parametrize(
    ("term", "slopes"),
    [
        ("log(pay + 1)", 1 / (D.pay + 1)),
        ("asinh(pay / 3)", 1 / np.hypot(D.pay, 3)),
        ("sqrt(pay + 0.01)", 0.5 / np.sqrt(D.pay + 0.01)),
        ("I(pay^1.5)", 1.5 * D.pay**0.5),
        ("I(pay * sqrt(pay))", 1.5 * D.pay**0.5),
        ("I(sign(pay) * log1p(abs(pay)))", 1 / (D.pay + 1)),
        ("sqrt(pmax(pay - 1, 0))", (0.5 / np.sqrt(D.pay.where(D.pay > 0) - 1)).fillna(0)),
        ("pmax(pay, 0)", np.where(D.pay > 0, 1, 0.5)),
        ("ifelse(pay > 0, pay, 0)", np.where(D.pay > 0, 1, 0.5)),
        ("I(pmax(pay, 0) + pmin(pay, 0))", np.ones(80)),
    ],
)
def test_slopes_of_transformed_amounts_with_zeros_are_exact(term, slopes):
    fit = s.lm(f"y ~ {term}", D)
    expected = s.summary(fit).coefficients.iloc[1, :2] * np.mean(slopes)
    assert_allclose(s.avg_slopes(fit)[FIGURES].iloc[0], expected, 1e-12)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e3])
@pytest.mark.parametrize(
    ("function", "known"),
    [
        (np.arcsinh, "asinh(pay)"),
        (lambda x: np.log(x + 1), "log1p(pay)"),
        (lambda x: np.sqrt(x + 1), "sqrt(pay + 1)"),
        (lambda x: x**1.5, "I(pay^1.5)"),
        (lambda x: np.maximum(x - 0.1, 0), "pmax(pay - 0.1, 0)"),
        (lambda x: np.column_stack([np.log1p(x), np.abs(x)]), "cbind(log1p(pay), abs(pay))"),
    ],
)
def test_a_users_function_finds_a_step_for_each_row(function, known, unit):
    data = D.assign(pay=D.pay * unit)
    own = s.lm("y ~ own(pay)", data, functions={"own": function})
    assert_allclose(s.avg_slopes(own, by="g")[FIGURES], s.avg_slopes(s.lm(f"y ~ {known}", data), by="g")[FIGURES], 1e-6)


def test_a_users_function_of_several_arguments():
    own = s.lm("y ~ exp(own(log(x), b = poly(x, 2)))", D, functions={"own": lambda a, b: a * b[:, 1]})
    assert_allclose(s.avg_slopes(own)[FIGURES], s.avg_slopes(s.lm("y ~ exp(log(x) * poly(x, 2)[, 2])", D))[FIGURES])


@pytest.mark.parametrize(
    ("term", "why"),
    [
        *((term, "jumps") for term in ("ifelse(x > 0.5, x, 0)", "I(x > 0.5)", "round(x, 1)", "I(x %% 0.3)", "step(x)")),
        *((term, "no slope where pay is 0") for term in ("sqrt(pay)", "root(pay)", "I(pay^0.3)")),
        ("ifelse(pay == 0, 0, log(pay))", "jumps"),
        ("centred(x)", "depends on the other rows"),
    ],
)
def test_what_has_no_slope_is_refused(term, why):
    functions = {"step": lambda x: np.floor(5 * x), "root": np.sqrt, "centred": lambda x: x - x.mean()}
    with pytest.raises(s.StatclfError, match=why):
        s.avg_slopes(s.lm(f"y ~ {term}", D, functions=functions))


def test_a_missing_value_does_not_move():
    data = D.assign(x=D.x.where(D.index >= 20))
    fit = s.lm("y ~ ifelse(is.na(x), 0, x) + is.na(x)", data)
    assert_allclose(s.avg_slopes(fit).estimate, s.coef(fit).iloc[1] * 0.75)


@pytest.mark.parametrize(
    ("term", "seconds"),
    [("I(t - t0)", 1), ('difftime(t, t0, units = "hours")', 3600), ('as.numeric(t - t0, units = "days")', 86400)],
)
def test_times_move_by_the_second(term, seconds):
    start = pd.Timestamp("2020-01-01")
    fit = s.lm(f"y ~ {term}", D.assign(t=start + pd.to_timedelta(D.x, "D"), t0=start - pd.to_timedelta(D.n, "D")))
    assert_allclose(s.avg_slopes(fit).estimate, s.coef(fit).iloc[1] / seconds * np.array([1, -86400]), 1e-12)


@pytest.mark.parametrize(
    "fit",
    [
        *(lambda link=link: s.glm("I(k > 3) ~ x + z", s.binomial(link), D) for link in ("logit", "cloglog", "cauchit")),
        *(lambda link=link: s.glm("I(k + 1) ~ log(x) * z", s.Gamma(link), D) for link in ("inverse", "log")),
        *(lambda method=method: s.polr("grade ~ x + z", D, method=method) for method in ("logistic", "loglog")),
        lambda: s.polr("grade ~ log(x) + offset(x^2)", D, method="probit"),
        lambda: s.multinom("grade ~ x + z", D),
        lambda: s.multinom("grade ~ sqrt(x) * z", D),
    ],
)
def test_the_error_of_a_slope_is_that_of_a_small_comparison(fit):
    """In units of 1e-7, one more unit is a step that the slope hardly changes over."""
    model = fit()
    text = repr(model.formula).replace("x", "I(x / 1e7)")
    fine = s.update(model, text, data=D.assign(x=D.x * 1e7))
    expected = s.avg_comparisons(fine, variables="x")[FIGURES] * 1e7
    assert_allclose(s.avg_slopes(model, variables="x")[FIGURES], expected, 1e-4)


@pytest.mark.parametrize("margin", [s.avg_predictions, s.avg_comparisons, s.avg_slopes])
@pytest.mark.parametrize(
    "model",
    [
        lambda data, **more: s.glm("k ~ x * g", s.poisson, data, epsilon=1e-13, **more),
        lambda data, **more: s.glm_nb("k ~ x * g", data, **more),
        lambda data, **more: s.polr("grade ~ x * g", data, **more),
    ],
)
def test_a_fixed_dispersion_makes_the_weights_cases(margin, model):
    repeated = model(D.loc[D.index.repeat(D.n)])
    assert_allclose(margin(model(D, weights="n"))[FIGURES], margin(repeated)[FIGURES], 1e-4)


def test_wts_follow_their_rows():
    data = D.assign(x=D.x.where(D.index % 7 > 0))
    fit = s.lm("y ~ x", data, subset="z > 1.2", weights="z")
    fitted = s.fitted(fit)
    used = data.loc[fitted.index]
    for wts, weights in [(None, None), (False, None), (True, used.z), ("1 / z", 1 / used.z)]:
        assert_allclose(s.avg_predictions(fit, wts=wts).estimate, np.average(fitted, weights=weights))
    for wts in ("n", data.n, used.n, used.n.tolist()):
        assert_allclose(s.avg_predictions(fit, wts=wts).estimate, np.average(fitted, weights=used.n))
    complete = data.dropna()
    for wts, weights in [("n", complete.n), (data.n, complete.n), (True, complete.z), (None, None)]:
        expected = np.average(s.predict(fit, complete), weights=weights)
        assert_allclose(s.avg_predictions(fit, data, wts=wts).estimate, expected)


@pytest.mark.parametrize(
    ("wts", "why"),
    [
        ("y", "not negative"),
        (D.x.where(D.index > 0), "missing in row 0"),
        ("0 * n", "zero in every"),
        ([1, 2], "length"),
        ("nn", "no column 'nn'"),
        (D.n[::-1], "different orders"),
    ],
)
@pytest.mark.parametrize("newdata", [None, D])
def test_bad_wts_are_refused(wts, why, newdata):
    with pytest.raises(s.StatclfError, match=why):
        s.avg_slopes(s.lm("y ~ x", D), newdata, wts=wts)


@pytest.mark.parametrize(
    "fit",
    [
        lambda: s.glm("k ~ x + offset(log(z))", s.poisson, D),
        lambda: s.glm("k ~ x", s.poisson, D, offset="log(z)"),
        lambda: s.glm("k ~ x + offset(log(z))", s.poisson, D, offset=D.y / 10),
    ],
)
def test_the_variable_of_an_offset_is_set_and_varied(fit):
    model = fit()
    rate = (s.fitted(model) / D.z).mean()
    at_ten = s.avg_predictions(model, variables={"z": 10})[FIGURES]
    assert_allclose(at_ten.estimate, 10 * rate)
    for margin in (s.avg_slopes, s.avg_comparisons):
        assert_allclose(margin(model, variables="z")[FIGURES], at_ten / 10)
        assert margin(model).term.tolist() == ["x"]


def test_partitions_and_a_loaded_model_agree_with_memory(tmp_path):
    formula = "k ~ poly(log1p(pay), 2) * g + ns(x, knots = 0.5) + scale(pmax(z, 1.5)) + bs(y) + offset(log(z))"
    lazy = dd.from_pandas(D, npartitions=3)
    fit = s.glm(formula, s.poisson, D, weights="n + 1")
    s.save_model(fit, tmp_path / "fit.json")
    loaded = s.load_model(tmp_path / "fit.json")
    partitioned = s.glm(formula, s.poisson, lazy, weights="n + 1")
    assert_allclose(s.avg_slopes(partitioned)[FIGURES], s.avg_slopes(fit)[FIGURES], 1e-6)
    expected = s.avg_slopes(fit, wts="z")[FIGURES]
    for model, newdata in [(partitioned, None), (fit, lazy), (loaded, D), (loaded, lazy)]:
        assert_allclose(s.avg_slopes(model, newdata, wts="z")[FIGURES], expected, 1e-6)
    with pytest.raises(s.StatclfError, match="name of one of its columns"):
        s.avg_slopes(partitioned, wts=D.n)


def test_groups_are_the_classes_themselves():
    assert s.avg_predictions(s.multinom("n ~ x", D)).group.tolist() == [0, 1, 2, 3, 4]


def test_the_weights_of_trials_do_not_follow_to_new_rows():
    fit = s.glm("cbind(n, k + 1) ~ x", s.quasibinomial, D, weights="z")
    with pytest.raises(s.StatclfError, match="numbers of trials"):
        s.avg_predictions(fit, newdata=D, wts=True)
