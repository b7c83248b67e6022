"""`avg_comparisons` makes the changes that it is asked for, and its ratios keep their digits."""

import math

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.special import expit, logit

import statclf as s

RNG = np.random.default_rng(27)
D = pd.DataFrame({"x": RNG.uniform(0, 4, 120), "z": RNG.normal(size=120), "g": np.tile(["a", "b", "c"], 40)})
D["y"] = (RNG.uniform(size=120) < expit(D.x - 2 + D.z)).astype(int)
D["grade"] = pd.cut(D.x + RNG.logistic(size=120), [-np.inf, 1, 3, np.inf], labels=["low", "middle", "high"])
D["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(120), "D")
FIT = s.glm("y ~ ns(x, 2) + z + g", s.binomial, D)
FIGURES = ["estimate", "std_error"]


def test_an_odds_ratio_is_that_of_the_mean_probabilities():
    low, high = (s.predict(FIT, D.assign(x=x), type="response").mean() for x in (1, 3))
    logs = s.avg_comparisons(FIT, variables={"x": [1, 3]}, comparison="lnor")
    assert_allclose(logs.estimate, logit(high) - logit(low))
    ratios = s.avg_comparisons(FIT, variables={"x": [1, 3]}, comparison="lnor", transform=np.exp)
    limits = ["estimate", "conf_low", "conf_high"]
    assert_allclose(ratios[limits], np.exp(logs[limits]))
    assert list(ratios) == ["term", "contrast", "estimate", "p_value", "conf_low", "conf_high"]
    inverted = s.avg_comparisons(FIT, variables={"x": [1, 3]}, comparison="lnor", transform=lambda x: np.exp(-x))
    assert_allclose(inverted.conf_low, 1 / ratios.conf_high)


@pytest.mark.parametrize("start", [-300, -50, 1, 50, 300])
def test_the_log_odds_ratio_of_a_lone_predictor_is_its_coefficient_however_far_out(start):
    for fit in (s.glm("y ~ x", s.binomial, D), s.multinom("y ~ x", D, trace=False), s.polr("grade ~ x", D)):
        expected = s.tidy(fit).set_index("term").loc["x", FIGURES].to_numpy(float)
        found = s.avg_comparisons(fit, variables={"x": [start, start + 1]}, comparison="lnor")
        assert_allclose(found[FIGURES].iloc[-1], expected, 1e-8)


def test_the_ratio_of_tiny_probabilities_is_their_odds_ratio():
    fit = s.glm("y ~ x", s.binomial, D)
    found = s.avg_comparisons(fit, variables={"x": [-60, -59]}, comparison="ratio")
    assert_allclose(found.estimate, np.exp(s.coef(fit)["x"]))


def test_a_variable_has_the_same_effect_whichever_others_are_asked_for():
    """R's effects change when one of the variables is in a spline."""
    asked = {"g": ["c", "a"], "x": [1, 3], "z": 2}
    alone = [s.avg_comparisons(FIT, variables={name: values}) for name, values in asked.items()]
    pd.testing.assert_frame_equal(s.avg_comparisons(FIT, variables=asked), pd.concat(alone, ignore_index=True))


def test_shares_of_trials_and_other_links_have_odds():
    counts = D.groupby("g").y.agg(wins="sum", losses=lambda y: (1 - y).sum()).reset_index()
    expected = s.summary(s.glm("y ~ g", s.binomial, D, epsilon=1e-14)).coefficients.iloc[1:, :2]
    for link in ("probit", "cloglog", "log", "identity"):
        fit = s.glm("cbind(wins, losses) ~ g", s.binomial(link), counts, epsilon=1e-14)
        assert_allclose(s.avg_comparisons(fit, comparison="lnor")[FIGURES], expected, 1e-5, 1e-9)


def test_two_dates_are_compared():
    fit = s.lm("z ~ day", D)
    found = s.avg_comparisons(fit, variables={"day": ["2020-01-11", "2020-01-01"]})
    assert found.contrast.tolist() == ["2020-01-11 - 2020-01-01"]
    assert_allclose(found.estimate, 10 * s.coef(fit)["day"])


def test_partitions_and_a_saved_model_give_the_same(tmp_path):
    asked = {"variables": {"x": [1, 3], "z": 0.5, "g": "pairwise"}, "comparison": "lnor"}
    expected = s.avg_comparisons(FIT, **asked)
    pd.testing.assert_frame_equal(s.avg_comparisons(FIT, dd.from_pandas(D, 2), **asked), expected)
    s.save_model(FIT, tmp_path / "fit.json")
    loaded = s.load_model(tmp_path / "fit.json")
    pd.testing.assert_frame_equal(s.avg_comparisons(loaded, D, **asked), expected)
    with pytest.raises(s.StatclfError, match="needs the rows of the fit"):
        s.avg_comparisons(loaded, D, {"x": "iqr"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"variables": {}}, "names no variable"),
        ({"variables": {"w": [1, 2]}}, "no variable 'w'"),
        ({"variables": {"x": [1, 2, 3]}}, "two values, one step"),
        ({"variables": {"x": "pairwise"}}, "two values, one step"),
        ({"variables": {"x": ["a", "b"]}}, "must be numeric"),
        ({"variables": {"x": [1, np.nan]}}, "missing value"),
        ({"variables": {"x": [1, np.inf]}}, "must be finite"),
        ({"variables": {"x": np.sqrt}}, "cannot be a function"),
        ({"variables": {"g": ["a", "d"]}}, "no level 'd'"),
        ({"variables": {"g": "all"}}, "two levels"),
        ({"variables": {"g": 1}}, "two levels"),
        ({"comparison": "lift"}, "comparison must be one of"),
        ({"comparison": "lnor", "type": "link"}, "Leave out one"),
        ({"comparison": "lnor", "variables": {"z": [0, 1e5]}}, "no log odds"),
        ({"comparison": "lnratio", "type": "link", "variables": {"x": [0, 4]}}, "signs differ"),
        ({"transform": np.mean}, "one number for each"),
    ],
)
def test_what_cannot_be_compared_is_refused(arguments, message):
    with pytest.raises(s.StatclfError, match=message):
        s.avg_comparisons(FIT, **arguments)


def test_a_mean_that_is_no_probability_has_no_odds():
    for fit in (s.lm("y ~ x", D), s.glm("y ~ x", s.poisson, D)):
        with pytest.raises(s.StatclfError, match="needs a model of probabilities"):
            s.avg_comparisons(fit, comparison="lnor")


@pytest.mark.parametrize(
    ("formula", "family", "scale"),
    [
        ("y ~ ns(x, 2) + z", s.binomial, 'comparison="lnor"'),
        ("y ~ poly(x, 2):z", s.poisson, 'type="link"'),
    ],
)
def test_a_table_of_ratios_says_what_to_use_for_a_basis(formula, family, scale):
    fit = s.glm(formula, family, D)
    advice = rf'avg_comparisons\(fit, variables={{"x": \[low, high\]}}, {scale}, transform="exp"\)'
    for shown in (fit, [fit]):
        with pytest.warns(s.StatclfWarning, match=advice):
            s.kable(shown, exponentiate=True)
    with pytest.warns(s.StatclfWarning, match=advice):
        s.plot_coef(fit, exponentiate=True, ax=Figure().subplots())


def test_terms_that_the_user_wrote_out_are_no_basis():
    fit = s.glm("y ~ log(impute(x)) + is.na(x) + z * g + I(z^2)", s.binomial, D.assign(x=D.x.mask(D.index < 30)))
    assert "log(impute(x))" in str(s.kable(fit, exponentiate=True))  # A warning would fail the test.


def test_a_transform_must_take_an_array():
    with pytest.raises(s.StatclfError, match="transform must take an array"):
        s.avg_comparisons(FIT, variables="g", transform=math.exp)
