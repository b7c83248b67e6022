"""A robust variance that is negative, or zero but for rounding, gives no test."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import statclf as s

RNG = np.random.default_rng(5)
PANEL = pd.DataFrame({"id": np.arange(120) // 5, "x": RNG.normal(size=120), "y": RNG.normal(size=120)})
PANEL["k"] = RNG.poisson(6, 120)
PANEL["grade"] = np.tile(["a", "b", "c", "a", "b"], 24)
MT = s.data("mtcars")

NUMBERS = {
    "coeftest": lambda fit, vcov: s.coeftest(fit, vcov).to_pandas().iloc[0, 1:],
    "coefci": lambda fit, vcov: s.coefci(fit, vcov=vcov).iloc[0],
    "confint": lambda fit, vcov: s.confint(fit, vcov=vcov).iloc[0],
    "tidy": lambda fit, vcov: s.tidy(fit, True, vcov=vcov).iloc[0, 2:],
    "summary": lambda fit, vcov: s.summary(fit, vcov=vcov).coefficients.iloc[0, 1:],
    "linearHypothesis": lambda fit, vcov: s.linearHypothesis(fit, "(Intercept)", vcov=vcov).to_pandas().iloc[1, -2:],
    "Anova": lambda fit, vcov: s.Anova(fit, 3, vcov=vcov).to_pandas().iloc[0, -2:],
    "margins": lambda fit, vcov: s.avg_predictions(fit, vcov=vcov).iloc[0, 1:],
}


def chessboard(unit=1.0):
    """The errors cancel within each row and each column, so that two ways give the intercept a negative variance."""
    row, column = np.divmod(np.arange(22 * 22), 22)
    x = np.sin(np.arange(22 * 22))
    y = (-1.0) ** (row + column) + x * np.cos(row)
    return s.lm("y ~ x", pd.DataFrame({"row": row, "column": column, "x": x * unit, "y": y}))


@pytest.mark.parametrize("numbers", NUMBERS.values(), ids=NUMBERS)
@pytest.mark.parametrize("response", ["y", "I(1e-30 * y)", "I(1e30 * y)", "I(y + 1e11)"])
def test_a_mean_for_each_cluster_has_no_clustered_test(numbers, response):
    fit = s.lm(f"{response} ~ factor(id)", PANEL)
    with pytest.warns(s.StatclfWarning, match="zero but for rounding"):
        matrix = s.vcovCL(fit, "~ id")
    for vcov in ("~ id", matrix):
        with pytest.warns(s.StatclfWarning, match="zero but for rounding"):
            assert numbers(fit, vcov).isna().all()


@pytest.mark.parametrize("numbers", NUMBERS.values(), ids=NUMBERS)
@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_a_negative_variance_has_no_test(numbers, unit):
    fit = chessboard(unit)
    with pytest.warns(s.StatclfWarning, match=r"\(Intercept\) is negative.*fix=True"):
        matrix = s.vcovCL(fit, "~ row + column")
    assert matrix.iloc[0, 0] < 0
    for vcov in ("~ row + column", matrix):
        with pytest.warns(s.StatclfWarning, match="negative"):
            assert numbers(fit, vcov).isna().all()


@pytest.mark.parametrize(
    "fit",
    [
        lambda: s.glm("k ~ factor(id)", s.poisson, PANEL),
        lambda: s.glm("I(k + 1) ~ factor(id)", s.Gamma("log"), PANEL),
        lambda: s.glm("I(grade == 'a') ~ factor(id)", s.binomial("cloglog"), PANEL),
        lambda: s.multinom("grade ~ factor(id)", PANEL),
    ],
)
def test_the_end_of_an_iteration_is_no_variance_either(fit):
    with pytest.warns(s.StatclfWarning, match="zero but for rounding"):
        assert s.tidy(fit(), vcov="~ id").p_value.isna().all()


def test_rounding_in_a_given_matrix_is_found():
    fit = s.lm("y ~ factor(id)", PANEL)
    with pytest.warns(s.StatclfWarning, match="zero but for rounding"):
        assert s.tidy(fit, vcov=s.vcov(fit) * 1e-31).p_value.isna().all()


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_only_the_tests_that_lack_a_variance_are_lost(unit):
    fit = s.lm("y ~ x + factor(id)", PANEL.assign(x=PANEL.x * unit))
    expected = s.coeftest(s.lm("y ~ x + factor(id)", PANEL), "~ id")["Pr(>|t|)"]["x"]
    for vcov in ("~ id", s.vcovCL(fit, "~ id")):
        with pytest.warns(s.StatclfWarning, match="combination of the tested coefficients is zero"):
            p = s.Anova(fit, vcov=vcov)["Pr(>F)"]
        assert p["x"] == pytest.approx(expected)
        assert np.isnan(p["factor(id)"])
        with pytest.warns(s.StatclfWarning, match="zero but for rounding"):
            assert np.isnan(s.summary(fit, vcov=vcov).fstatistic.iloc[0])


def test_equal_responses_have_no_variance_but_close_ones_do():
    groups = np.repeat(["equal", "close", "wide"], 40)
    y = 0.1 + PANEL.y * np.repeat([0, 1e-5, 1], 40)
    with pytest.warns(s.StatclfWarning, match="of gequal is zero"):
        errors = s.coeftest(s.lm("y ~ 0 + g", {"y": y, "g": groups}), "HC0")["Std. Error"]
    assert np.isnan(errors["gequal"])
    assert errors["gclose"] == pytest.approx(np.std(y[40:80]) / 40**0.5, rel=1e-4)


def test_plots_and_tables_say_why():
    fit = s.lm("y ~ g", PANEL.assign(g=PANEL.id.astype(str)))
    for show in (
        lambda: s.plot_coef(fit, vcov="~ id", ax=Figure().subplots()),
        lambda: s.plot_effect(fit, vcov="~ id", ax=Figure().subplots()),
        lambda: s.kable(fit, vcov="~ id"),
        lambda: s.kable([fit, fit], vcov="~ id"),
    ):
        with pytest.warns(s.StatclfWarning, match="zero but for rounding"):
            show()


def test_fix_sets_negative_eigenvalues_to_zero_and_leaves_a_sound_matrix():
    fit = chessboard()
    with pytest.warns(s.StatclfWarning, match="negative"):
        sizes = np.linalg.eigvalsh(s.vcovCL(fit, "~ row + column"))
    fixed = s.vcovCL(fit, "~ row + column", fix=True)
    assert_allclose(np.linalg.eigvalsh(fixed), [0, sizes[1]], atol=1e-14)
    assert s.tidy(fit, vcov=fixed).p_value.notna().all()
    wide = chessboard(1e12)
    assert s.vcovCL(wide, "~ row", fix=True).equals(s.vcovCL(wide, "~ row"))


@pytest.mark.filterwarnings("ignore:.*only 3 clusters")
@pytest.mark.parametrize(
    ("response", "family"), [("carb", s.poisson), ("am", s.binomial("probit")), ("mpg", s.Gamma("log"))]
)
def test_a_given_matrix_is_judged_by_where_the_iteration_ended(response, family):
    fit = s.glm(f"{response} ~ drat + factor(cyl)", family, MT)
    matrix = s.vcovCL(fit, "~ cyl")
    with pytest.warns(s.StatclfWarning, match="zero but for rounding"):
        tests = s.Anova(fit, vcov=matrix).to_pandas().Chisq
    assert tests.isna().tolist() == [False, True]
