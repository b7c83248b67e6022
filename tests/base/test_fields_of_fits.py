"""`dollar` and `class_` give a fit's own fields and class."""

import pytest

from statclf import StatclfError, r


def test_a_fit_gives_its_own_fields_and_refuses_a_misspelt_one():
    fit = r.lm("mpg ~ wt", r.data("mtcars"))
    assert r.dollar(fit, "deviance") == r.element1(fit, "deviance") == r.deviance(fit)
    assert r.dollar(fit, "formula") == "mpg ~ wt"
    with pytest.raises(StatclfError, match="Did you mean"):
        r.dollar(r.t_test([1, 2, 4]), "pvalue")


def test_a_fit_has_one_class():
    assert r.class_(r.multinom("am ~ wt", r.data("mtcars"))) == "multinom"
    assert r.class_(r.glmnet("mpg ~ wt + hp", data=r.data("mtcars"))) == "glmnet"
