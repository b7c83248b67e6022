"""Properties of lm and glm that hold on any data, and their refusals."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import statclf
import statclf as s
from statclf import (
    AIC,
    Anova,
    Gamma,
    RankWarning,
    StatclfError,
    StatclfWarning,
    add1,
    anova,
    binomial,
    coef,
    confint,
    data,
    drop1,
    fitted,
    gaussian,
    glm,
    hatvalues,
    inverse_gaussian,
    lm,
    model_matrix,
    poisson,
    predict,
    quasipoisson,
    step,
    summary,
    update,
    vcov,
)

MODELS = [
    *(("b", binomial(link)) for link in ("logit", "probit", "cloglog", "cauchit")),
    *(("c", family) for family in (poisson(), poisson("sqrt"), poisson("identity"), quasipoisson())),
    *(("p", family) for family in (gaussian(), gaussian("log"), Gamma(), Gamma("log"), inverse_gaussian())),
]
every_model = pytest.mark.parametrize(("y", "family"), MODELS, ids=[f"{f.family}-{f.link}" for _, f in MODELS])
seeds = pytest.mark.parametrize("seed", range(2))


def sample_data(seed, n=150):
    generator = np.random.default_rng(seed)
    d = pd.DataFrame({"x": generator.normal(size=n), "z": generator.random(n), "g": generator.choice(list("abc"), n)})
    eta = 0.5 * d.x - d.z + 0.4 * (d.g == "b")
    return d.assign(
        b=generator.binomial(1, special.expit(eta)),
        c=generator.poisson(np.exp(2 + eta / 3)),
        p=generator.gamma(20, np.exp(eta / 5)),
        w=generator.integers(1, 4, n),
    )


def tight(y, family, d, **arguments):
    return glm(f"{y} ~ x + z + g", family, d, epsilon=1e-14, maxit=100, **arguments)


@every_model
@seeds
def test_the_order_of_rows_does_not_matter(y, family, seed):
    d = sample_data(seed)
    fit, shuffled = (glm(f"{y} ~ x + z + g", family, each) for each in (d, d.sample(frac=1, random_state=seed)))
    np.testing.assert_allclose(summary(shuffled).coefficients, summary(fit).coefficients, rtol=1e-8)
    pd.testing.assert_series_equal(fitted(shuffled).sort_index(), fitted(fit), check_index_type=False)


@every_model
@pytest.mark.parametrize("unit", [1e-150, 1e-9, 1e12])
def test_rescaling_a_column_rescales_its_coefficient(y, family, unit):
    d = sample_data(0)
    fit, scaled = (summary(glm(f"{y} ~ x + z + g", family, each)) for each in (d, d.assign(x=d.x * unit)))
    table = scaled.coefficients.copy()
    table.loc["x", ["Estimate", "Std. Error"]] *= unit
    np.testing.assert_allclose(table, fit.coefficients, rtol=1e-7)


@every_model
@seeds
def test_weights_equal_repeated_rows(y, family, seed):
    d = sample_data(seed)
    weighted = tight(y, family, d, weights="w")
    repeated = tight(y, family, d.loc[d.index.repeat(d.w)])
    np.testing.assert_allclose(coef(weighted), coef(repeated), rtol=1e-5)
    assert weighted.deviance == pytest.approx(repeated.deviance)


@every_model
@seeds
def test_the_score_is_zero_at_the_optimum(y, family, seed):
    d = sample_data(seed)
    fit = tight(y, family, d)
    mu = fitted(fit).to_numpy()
    eta = predict(fit).to_numpy()
    parts = model_matrix(fit).to_numpy().T * (
        (d[y].to_numpy() - mu) * family.link_function.slope(eta) / family.variance(mu)
    )
    assert (np.abs(parts.sum(axis=1)) < 1e-6 * np.abs(parts).sum(axis=1)).all()


@every_model
def test_zero_weights_equal_dropped_rows(y, family):
    d = sample_data(3).assign(w=lambda d: d.w - 1)
    d.loc[d.w == 0, "x"] *= 1e4
    zero, dropped = (glm(f"{y} ~ x + z", family, each, weights="w") for each in (d, d[d.w > 0]))
    assert repr(summary(zero)).partition("Deviance")[2] == repr(summary(dropped)).partition("Deviance")[2]
    np.testing.assert_allclose([AIC(zero), zero.BIC()], [AIC(dropped), dropped.BIC()])
    pd.testing.assert_series_equal(hatvalues(zero), hatvalues(dropped))


@pytest.mark.parametrize("family", [gaussian("log"), Gamma("log"), inverse_gaussian("log"), quasipoisson()], ids=repr)
@pytest.mark.parametrize("unit", [1e-7, 1e-20, 1e9])
def test_the_unit_of_the_response_does_not_matter(family, unit):
    d = sample_data(4)
    fit = glm("p ~ x + z + g", family, d.assign(p=d.p * unit))
    np.testing.assert_allclose(coef(fit)[1:], coef(tight("p", family, d))[1:], atol=2e-5)


def test_many_blocks_equal_one_dense_solve():
    d = sample_data(5, n=40_000).assign(h=lambda d: pd.Categorical(np.arange(len(d)) % 30))
    for text in "p ~ x + z + h", "p ~ x + z + I(x + 1e-6 * c) + h":
        fit = lm(text, d)
        np.testing.assert_allclose(coef(fit), np.linalg.lstsq(model_matrix(fit), d.p, rcond=None)[0], rtol=1e-6)


@pytest.mark.parametrize("gap", [1, 1_000, 86_400_000])
def test_timestamps_fit_like_small_numbers(gap):
    d = sample_data(6, n=40).assign(i=np.arange(40), t=1_700_000_000_000 + gap * np.arange(40))
    stamped = glm("b ~ t + x", binomial, d)
    plain = glm("b ~ i + x", binomial, d)
    np.testing.assert_allclose(summary(stamped).coefficients["z value"][1:], summary(plain).coefficients["z value"][1:])
    np.testing.assert_allclose(predict(stamped, d, se_fit=True).se_fit, predict(plain, d, se_fit=True).se_fit)


@pytest.mark.parametrize("model", [lm, glm])
def test_a_cubic_in_calendar_year(model):
    d = sample_data(7).assign(year=2010 + np.arange(150) % 12)
    raw = model("p ~ year + I(year^2) + I(year^3)", data=d)
    np.testing.assert_allclose(fitted(raw), fitted(lm("p ~ poly(year, 3)", d)), rtol=1e-7)


@pytest.mark.parametrize("gap", [1, 60])
def test_the_square_of_a_timestamp_is_refused_with_advice(gap):
    d = sample_data(8, n=30).assign(t=1_700_000_000 + gap * np.arange(30))
    with pytest.raises(StatclfError, match=r"I\(t\^2\).*poly"):
        lm("p ~ t + I(t^2)", d)


def test_only_rows_that_are_not_estimable_warn():
    d = sample_data(9).assign(s=lambda d: d.x + d.z)
    fit = lm("p ~ x + z + s", d)
    np.testing.assert_allclose(predict(fit, d), fitted(fit))
    with pytest.warns(RankWarning, match="row 2 of"):
        predict(fit, d.assign(s=d.s + (d.index == 2)))


@pytest.mark.parametrize("dtype", ["Int64", "int64[pyarrow]", "double[pyarrow]", "Float64", object, "int8", "uint8"])
def test_any_type_of_number_is_a_plain_number(dtype):
    d = sample_data(10).assign(k=np.arange(150) % 100)
    expected = coef(lm("p ~ k + I(k * k * k) + I(0 - k > -50)", d.astype({"k": float})))
    np.testing.assert_allclose(coef(lm("p ~ k + I(k * k * k) + I(0 - k > -50)", d.astype({"k": dtype}))), expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"formula": "I(2 * b - 1) ~ x"}, r"-1 in row \d+.*factor\(I"),
        ({"formula": "I(b + 1) ~ x"}, r"2 in row \d+.*0 to 1.*factor"),
        ({"formula": "x ~ z", "family": poisson}, r"x is -[\d.]+ in row 1\b"),
        ({"formula": "b ~ z", "family": Gamma}, "b is 0 in row.*positive"),
        ({"formula": "g ~ z", "family": gaussian}, "g is text"),
        ({"formula": "cbind(b, -w) ~ z"}, "negative counts"),
        ({"weights": "x"}, "negative.*row 1 "),
        ({"weights": "0 * x"}, "weights are zero"),
        ({"subset": "x > 99"}, "No rows"),
        ({"family": "binomail"}, "Did you mean 'binomial'"),
        ({"start": [0]}, "start must have 2"),
        ({"method": "firth", "family": poisson}, "needs the binomial"),
        ({"control": {}}, "control"),
        ({"contrasts": {"x": "contr.sum"}}, "not a factor"),
        ({"formula": "b ~ ifelse(x > 0, x, NA)", "na_action": "fail"}, "missing in row 1,"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(StatclfError, match=message):
        glm(**{"formula": "b ~ x", "family": binomial, "data": sample_data(0)} | arguments)


def test_anova_refuses_fits_that_cannot_be_compared():
    d = sample_data(0).assign(m=lambda d: d.z.mask(d.index == 4), n=lambda d: d.z.mask(d.index == 5))
    for first, second, message in [
        ("p ~ x", "p ~ x + m", "different rows.*row 4.*m has missing"),
        ("p ~ n", "p ~ x + m", "different rows"),
        ("p ~ x", "log(p) ~ x + z", "differ in their response"),
    ]:
        with pytest.raises(StatclfError, match=message):
            anova(lm(first, d), lm(second, d))


def test_profile_limits_raise_the_deviance_by_the_quantile():
    fit = glm("am ~ wt + hp", binomial, data("mtcars"))
    limits = confint(fit)
    for name, rest, column in [("wt", "hp", "wt"), ("(Intercept)", "0 + wt + hp", "wt^0")]:
        for limit in limits.loc[name]:
            held = update(fit, f"am ~ {rest}", offset=f"{limit!r} * {column}")
            assert held.deviance - fit.deviance == pytest.approx(stats.chi2.ppf(0.95, 1), abs=1e-6)


def test_the_score_test_is_one_test_with_an_offset_too():
    small = glm("c ~ x + offset(z)", poisson, sample_data(0))
    large = update(small, ". ~ . + g")
    expected = anova(small, large, test="Rao")["Rao"].iloc[1]
    assert add1(small, "~ . + g", test="Rao")["Rao score"]["g"] == pytest.approx(expected)
    assert drop1(large, test="Rao")["Rao score"]["g"] == pytest.approx(expected)


@pytest.mark.parametrize(
    "verb", ["summary", "coef", "vcov", "predict", "anova", "confint", "drop1", "hatvalues", "AIC"]
)
def test_a_verb_and_its_method_agree(verb):
    fit = lm("mpg ~ wt", data("mtcars"))
    assert repr(getattr(statclf, verb)(fit)) == repr(getattr(fit, verb)())


def test_results_are_copies():
    fit = lm("mpg ~ wt", data("mtcars"))
    before = repr(summary(fit))
    for result in coef(fit), vcov(fit), fitted(fit), model_matrix(fit):
        result.iloc[:] = 0.0
    assert repr(summary(fit)) == before


def test_step_fixes_the_rows_once_and_says_so():
    d = sample_data(0).assign(m=lambda d: d.w.mask(d.index % 7 == 0))
    for start, scope in ("c ~ x + z + m", None), ("c ~ 1", "~ x + z + m"):
        with pytest.warns(StatclfWarning, match="m has missing values.*128 rows"):
            best = step(glm(start, poisson, d), scope, trace=0)
        assert "m" not in best.terms.term_labels
        pd.testing.assert_series_equal(coef(best), coef(step(glm(start, poisson, d.dropna()), scope, trace=0)))


@pytest.mark.parametrize(
    ("family", "scope", "message"),
    [(quasipoisson, None, "no AIC"), (poisson, "~ z", "term x"), (poisson, {"lower": "~ g"}, "term g")],
)
def test_step_refuses_what_it_cannot_search(family, scope, message):
    with pytest.raises(StatclfError, match=message):
        step(glm("c ~ x", family, sample_data(0)), scope)


@pytest.mark.parametrize("terms", ["0 + g + t + I(t^2)", "g / (t + I(t^2))"])
def test_a_lost_square_is_reported_without_an_intercept_and_in_interactions(terms):
    d = sample_data(8, n=30).assign(t=1_700_000_000_000 + 1_000 * np.arange(30))
    with pytest.raises(StatclfError, match=r"I\(t\^2\).*poly"):
        lm(f"p ~ {terms}", d)


@pytest.mark.parametrize(("y", "family"), [("b * p", Gamma), ("2 * b - 1", poisson), ("factor(b * (1 + w))", binomial)])
def test_a_response_of_weight_zero_may_be_anything(y, family):
    d = sample_data(3).query("w < 3")
    weighted = glm(f"I({y}) ~ x", family, d, weights="b")
    dropped = glm(f"I({y}) ~ x", family, d[d.b == 1])
    np.testing.assert_allclose(coef(weighted), coef(dropped), atol=1e-12)


def test_a_model_far_wider_than_its_data_is_refused():
    d = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 27))).add_prefix("v")
    with pytest.raises(StatclfError, match="17,902 columns for 50 rows.*glmnet"):
        lm("v0 ~ .^4", d)


def test_fields_are_reached_as_after_rs_dollar():
    best = step(lm("mpg ~ wt + drat", data("mtcars")), trace=0)
    assert best["anova"].Step.tolist() == ["", "- drat"]
    pd.testing.assert_series_equal(best["coef"], coef(best))
    pd.testing.assert_series_equal(best["fitted"], fitted(best))


@pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-18, reason="this platform has no floats longer than doubles")
@pytest.mark.parametrize("model", [lm, glm])
def test_a_badly_conditioned_polynomial_keeps_its_digits(model):
    x = np.arange(21.0)
    # The ninth difference is orthogonal to every polynomial of degree 8, so these errors move no coefficient.
    errors = np.append([1, -9, 36, -84, 126, -126, 84, -36, 9, -1], np.zeros(11)) * 1e4
    d = {"x": x, "y": np.polyval(np.ones(9), x) + errors}
    np.testing.assert_allclose(coef(model("y ~ poly(x, 8, raw=TRUE)", data=d)), 1, rtol=1e-6)


@pytest.mark.parametrize("count", range(8, 16))
def test_a_summary_prints_the_quartiles_of_any_number_of_residuals(count):
    rng = np.random.default_rng(count)
    fit = lm("y ~ x", pd.DataFrame({"x": rng.normal(size=count), "y": rng.normal(size=count)}))
    printed = repr(fit.summary()).split("Max")[1].split()[:5]
    expected = np.quantile(fit.residuals(), [0, 0.25, 0.5, 0.75, 1])
    np.testing.assert_allclose(np.array(printed, dtype=float), expected, atol=1e-4)


def test_a_summary_prints_alike_once_its_table_is_read_and_shows_changes_to_it():
    found = glm("am ~ wt", "binomial", data("mtcars")).summary()
    before = repr(found)
    table = found.coefficients
    assert repr(found) == before
    table["Std. Error"] = [77.0, 88.0]
    assert "88.0" in repr(found)


def test_a_saturated_glm_has_blank_f_tests():
    fit = glm("y ~ x", "poisson", pd.DataFrame({"x": [0.0, 1.0], "y": [2, 9]}))
    table = Anova(fit, test_statistic="F")
    assert table["Sum Sq"]["x"] == pytest.approx(fit.null_deviance)
    assert table["Pr(>F)"].isna().all()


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
