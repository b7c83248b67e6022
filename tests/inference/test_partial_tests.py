"""Tests of type III are refused where aliased columns or empty cells leave them undefined."""

import pytest

import statclf as s

MT = s.data("mtcars")


@pytest.mark.parametrize("model", [s.lm, lambda formula, data: s.glm(formula, s.poisson, data)])
@pytest.mark.parametrize("formula", ["carb ~ factor(cyl) * factor(gear)", "carb ~ wt + I(2 * wt)"])
def test_type_3_refuses_aliased_columns(model, formula):
    with pytest.raises(s.StatclfError, match="aliased.*type=2"):
        s.Anova(model(formula, MT), type=3)


def test_type_3_with_an_empty_cell_advises_no_test_that_is_refused_too():
    with pytest.raises(s.StatclfError, match="Leave out the terms"):
        s.Anova(s.lm("mpg ~ factor(cyl) * factor(gear)", MT), type=3, vcov="HC0")
