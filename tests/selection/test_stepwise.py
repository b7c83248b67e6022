"""Stepwise selection with `step`."""

import pytest

from statclf import data, lm, multinom, step
from statclf.errors import StatclfError

CARS = data("mtcars")


@pytest.mark.parametrize("scope", [5, ("~ 1", "~ wt + hp"), {"upper": 5}])
def test_a_scope_that_is_no_formula_is_refused(scope):
    with pytest.raises(StatclfError, match="scope must be a formula"):
        step(lm("mpg ~ wt", CARS), scope)


def test_a_multinom_takes_no_scale():
    with pytest.raises(StatclfError, match="scale is a known error variance"):
        step(multinom("factor(gear) ~ qsec", CARS), scale=2)


def test_a_margin_is_added_beside_an_interaction_that_lacks_it():
    best = step(lm("mpg ~ wt:hp", CARS), {"lower": "~ .", "upper": "~ wt * hp"}, trace=0, steps=1)
    assert best.anova["Step"].tolist() == ["", "+ wt"]
    assert best.anova["Resid. Dev"][2] == pytest.approx(lm("mpg ~ wt + wt:hp", CARS).deviance)
