"""A hypothesis may be spelt in several ways, and a malformed one is refused."""

import numpy as np
import pytest

import statclf as s

MT = s.data("mtcars")


@pytest.mark.parametrize(
    "text",
    [
        *("wt = 2 250", "wt = 2,250", "wt = 1.2.3", "wt 2 = 1", "2 3 wt", "2 wt 3", "wt hp", "wt * hp", "wt = 1e999"),
        *("wt === 1", "wt = = 1", "wt = hp = 0", "wt =", "= 1", "", "wt +", "wt *", "wt ** 2", "wt / 2", "wt >= 1"),
    ],
)
def test_a_malformed_hypothesis_is_refused(text):
    with pytest.raises(s.StatclfError, match='^In "'):
        s.linearHypothesis(s.lm("mpg ~ wt + hp", MT), text)


@pytest.mark.parametrize("text", ["2 wt = hp - 5", "2wt - hp == -.5e1", "wt * 2 + 5 = hp", "-hp + 4 * 0.5 wt = - 5"])
def test_spellings_of_one_hypothesis(text):
    fit = s.lm("mpg ~ wt + hp", MT)
    assert repr(s.linearHypothesis(fit, text)) == repr(s.linearHypothesis(fit, [0, 2, -1], -5))


def test_names_with_a_minus_or_an_equals_sign():
    fit = s.multinom("y ~ x", {"y": np.tile([-2, -1, 1], 40), "x": np.random.default_rng(5).normal(size=120)})
    for text, row in {"-1:x": [0, 1, 0, 0], "2 -1:x = 2": [0, 0, 0, -1], "1:x = -1:x": [0, -1, 0, 1]}.items():
        assert s.linearHypothesis(fit, text)["Chisq"].iloc[1] == s.linearHypothesis(fit, row)["Chisq"].iloc[1]
    raw = s.lm("mpg ~ poly(wt, 2, raw = TRUE)", MT)
    assert repr(s.linearHypothesis(raw, s.coef(raw).index[2], 1)) == repr(s.linearHypothesis(raw, [0, 0, 1], 1))
