"""What `calibration` makes of probabilities at or near 0 and 1, and its smooth line."""

import numpy as np
import pytest
import scipy

import statclf as s
from statclf.numerics.lowess import lowess


@pytest.mark.parametrize("seed", range(5))
def test_probabilities_of_zero_and_one_do_not_move_the_line(seed):
    rng = np.random.default_rng(seed)
    chance = rng.integers(0, 6, 300) / 5
    event = rng.random(300) < 0.1 + 0.8 * chance
    is_certain = chance % 1 == 0
    d = {"event": event[~is_certain], "logit": scipy.special.logit(chance[~is_certain])}
    result = s.calibration(event, chance, 5)
    assert result.slope == pytest.approx(s.coef(s.glm("event ~ logit", s.binomial, d))["logit"])
    assert result.intercept == pytest.approx(s.coef(s.glm("event ~ offset(logit)", s.binomial, d)).item(), abs=1e-7)
    assert result.table["rows"].sum() == 300
    wrong = np.sum(event[is_certain] != chance[is_certain])
    assert f"({is_certain.sum()} rows with a probability of 0 or 1 left out of these two; {wrong} wrong)" in repr(
        result
    )


def test_tiny_probabilities_keep_their_logits():
    result = s.calibration([1, 0, 0, 0, 1, 1, 1, 0], np.repeat([1e-100, 1e-40], 4), 2)
    assert result.left_out == 0 and "left out" not in repr(result)
    assert result.slope == pytest.approx(2 * np.log(3) / (60 * np.log(10)))
    # With one row of the four at 1e-40 positive, the others are too unlikely to count.
    assert s.calibration([0] * 7 + [1], np.repeat([1e-100, 1e-40], 4), 2).intercept == pytest.approx(
        40 * np.log(10) - np.log(3)
    )


@pytest.mark.parametrize(
    ("chances", "reason"),
    [([0, 1, 0, 1], "no probability lies"), ([0, 0.5, 0.7, 1], "one class"), ([0.5, 0.5, 0.5, 0], "all equal")],
)
def test_too_few_logits_give_no_slope_and_say_why(chances, reason):
    result = s.calibration([0, 1, 1, 0], chances, 2)
    assert np.isnan(result.slope) and reason in repr(result)


@pytest.mark.parametrize("decimals", [0, 1, 15])
def test_the_smooth_is_lowess_of_every_row_without_robust_repeats(decimals):
    rng = np.random.default_rng(decimals)
    chance = rng.beta(0.5, 2, 3000).round(decimals)
    event = rng.uniform(size=3000) < 0.02 + 0.9 * chance**2
    smooth = s.calibration(event, chance).smooth
    expected = np.interp(smooth.probability, *lowess(chance, event.astype(float), iterations=0))
    np.testing.assert_allclose(smooth.observed, expected.clip(0, 1), atol=1e-3)
    np.testing.assert_allclose(smooth.probability.iloc[[0, -1]], [chance.min(), chance.max()], atol=1e-3)


def test_the_smooth_of_one_probability_is_its_share():
    assert s.calibration([0, 0, 0, 1], [0.5] * 4, 2).smooth.to_numpy().tolist() == [[0.5, 0.25]]


def test_the_plot_shows_the_whole_smooth():
    from matplotlib.figure import Figure

    chance = np.linspace(0, 0.95, 400) ** 8
    result = s.calibration(np.random.default_rng(0).uniform(size=400) < chance, chance, 3)
    ax = s.plot(result, ax=Figure().subplots())
    assert any(np.array_equal(line.get_xydata(), result.smooth) for line in ax.lines)
    assert ax.get_xlim()[1] > chance.max()
