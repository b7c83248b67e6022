"""Margins and plots work on a column that the formula imputes, and take a row that lacks it to hold the fill."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import statclf as s

RNG = np.random.default_rng(3)
N = 61
WHOLE = pd.DataFrame(
    {
        "x": RNG.lognormal(size=N),
        "g": RNG.choice(list("abc"), N, p=[0.2, 0.6, 0.2]),
        "code": RNG.choice([1, 5, 9], N, p=[0.45, 0.25, 0.3]),
        "flag": RNG.binomial(1, 0.3, N),
        "y": RNG.binomial(1, 0.5, N),
    }
)
D = WHOLE.assign(**{name: WHOLE[name].mask(WHOLE.index % 4 == at) for at, name in enumerate(WHOLE.columns[:4])})
FILLED = D.fillna({"x": D.x.median(), "g": "b", "code": D.code.mode()[0], "flag": 0})


def logistic(terms: str, data: pd.DataFrame = D):
    return s.glm(f"y ~ {terms}", s.binomial, data)


@pytest.mark.parametrize(
    ("terms", "plain", "by"),
    [
        ("ns(impute(x), 2) + impute(flag) + impute(g)", "ns(x, 2) + flag + g", "g"),
        ("impute(log(x)) + impute(factor(code))", "log(x) + factor(code)", "code"),
    ],
)
def test_margins_are_those_of_the_filled_data(terms, plain, by):
    fit = logistic(terms)
    expected = logistic(plain, FILLED)
    for margin in (s.avg_slopes, s.avg_comparisons, s.avg_predictions):
        pd.testing.assert_frame_equal(margin(fit, by=by), margin(expected, by=by))


def test_the_effect_of_a_step_leaves_out_that_of_being_missing():
    fit = s.lm("y ~ impute(x) + is.na(x)", D)
    for margin in (s.avg_slopes, s.avg_comparisons):
        assert_allclose(margin(fit).estimate, s.coef(fit)["impute(x)"])


def test_a_saved_model_needs_a_fill_of_the_column_itself(tmp_path):
    path = tmp_path / "model.json"
    fit = logistic("log(impute(x)) + impute(g)")
    s.save_model(fit, path)
    pd.testing.assert_frame_equal(s.avg_slopes(s.load_model(path), D), s.avg_slopes(fit))
    s.save_model(logistic("impute(log(x))"), path)
    with pytest.raises(s.StatclfError, match="Some rows lack x"):
        s.avg_slopes(s.load_model(path), D)


@pytest.mark.parametrize(("draw", "names"), [(s.plot_effect, ("x", "g")), (s.plot_boundary, ("x", "code"))])
def test_plots_are_those_of_the_filled_data(draw, names):
    def drawn(fit):
        ax = draw(fit, *names, ax=Figure().subplots())
        points = [*(line.get_xydata() for line in ax.lines), *(each.get_offsets() for each in ax.collections)]
        return np.concatenate(points), ax.get_xscale(), ax.get_xlabel()

    points, *axis = drawn(logistic("log(impute(x)) + impute(g) + impute(factor(code))"))
    expected_points, *expected_axis = drawn(logistic("log(x) + g + factor(code)", FILLED))
    assert_allclose(points, expected_points)
    assert axis == expected_axis
