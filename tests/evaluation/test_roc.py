"""The forms and the direction of `roc`."""

import numpy as np
import pytest

from statclf import StatclfError, StatclfWarning, auc, data, roc
from statclf.porting.port import Port

MT = data("mtcars")


@pytest.mark.parametrize("seed", range(5))
def test_probabilities_and_their_complements_have_complementary_areas(seed):
    rng = np.random.default_rng(seed)
    p = rng.uniform(size=200)
    y = rng.uniform(size=200) < p
    with pytest.warns(StatclfWarning, match="R would reverse"):
        reversed_area = auc(y, 1 - p)
    assert reversed_area == pytest.approx(1 - auc(y, p))
    assert auc(y, 1 - p, direction=">") == pytest.approx(auc(y, p))
    assert auc(y, 5 - p) == pytest.approx(auc(y, p))


def test_every_form_gives_the_same_curve():
    large = MT[MT.cyl > 4]
    expected = roc(large.am, large.hp)
    for curve in (
        roc("am ~ hp", MT, subset="cyl > 4"),
        roc(formula="am ~ hp", data=MT, subset=MT.cyl > 4),
        roc(MT.am, MT.hp, subset=MT.cyl > 4),
        roc(controls=[*large.hp[large.am == 0], None], cases=large.hp[large.am == 1]),
    ):
        np.testing.assert_array_equal(curve.thresholds, expected.thresholds)
        np.testing.assert_array_equal(curve.sensitivities, expected.sensitivities)


def test_the_other_forms_print_as_in_r():
    a = MT.qsec[MT.vs == 0]
    b = MT.qsec[MT.vs == 1]
    assert "roc.default(controls = a, cases = b)\n\nData: 18 controls < 14 cases.\n" in repr(roc(controls=a, cases=b))
    assert "roc.formula(formula = am ~ hp, data = MT, subset = cyl > 4)" in repr(roc("am ~ hp", MT, subset="cyl > 4"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"response": MT.cyl, "predictor": MT.wt}, "levels="),
        ({"controls": [1, 2]}, "cases="),
        ({"controls": [1, 2], "cases": [3], "response": MT.am}, "needs a response"),
        ({"controls": [1, 2], "cases": [np.nan]}, "cases has no score"),
        ({"controls": [1, np.nan], "cases": [2], "na_rm": False}, "missing value"),
        ({"response": MT.am, "predictor": MT.wt, "subset": "cyl > 4"}, "needs a formula"),
    ],
)
def test_roc_refuses_what_is_ambiguous(arguments, message):
    with pytest.raises(StatclfError, match=message):
        roc(**arguments)


@pytest.mark.parametrize(
    "other, is_paired_in_r",
    [("roc(am ~ hp, mtcars)", True), ("roc(mtcars$am, mtcars$hp)", False), ("roc(mtcars, 'am', 'hp')", False)],
)
def test_a_port_says_where_r_would_not_pair_curves_of_the_same_rows(other, is_paired_in_r):
    port = Port.of(f"library(pROC); a <- roc(am ~ wt, mtcars); b <- {other}; roc.test(a, b)")
    assert ("R does not pair" in port.script()) != is_paired_in_r
