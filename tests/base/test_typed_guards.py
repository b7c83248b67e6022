"""What a person types keeps its meaning and its guards, where a port asks for R's."""

import numpy as np
import pytest

from statclf import StatclfError, r


@pytest.mark.parametrize(
    ("pattern", "expected", "in_r"),
    [
        (r"[^\w]", "abcw1", "w"),
        (r"[\s,]", "ab-cw[1]", "ab-c w[1]"),
        (r"[\d]", "ab-c w[]", "ab-c w[1]"),
        (r"[\[\]]", "ab-c w1", "ab-c w[1]"),
        (r"[a\-c]", "b w[1]", "- w[1"),
    ],
)
def test_a_backslash_within_brackets_escapes(pattern, expected, in_r):
    assert r.gsub(pattern, "", "ab-c w[1]") == expected
    assert r.gsub(pattern, "", "ab-c w[1]", like_r=True) == in_r


def test_several_patterns_and_a_factor_as_a_number_are_refused():
    with pytest.raises(StatclfError, match="one text"):
        r.grepl(["a", "b"], ["a"])
    with pytest.raises(StatclfError, match="cannot show"):
        r.sprintf("%d", r.factor(["u", "v"]))


def test_counts_of_characters_can_take_a_fraction():
    assert r.nchar(["ab", "c"]).dtype == np.float64


def test_a_fit_gives_its_own_fields_and_catches_a_slip():
    fit = r.lm("mpg ~ wt", r.data("mtcars"))
    assert r.dollar(fit, "deviance") == r.element1(fit, "deviance") == r.deviance(fit)
    assert r.dollar(fit, "formula") == "mpg ~ wt"
    with pytest.raises(StatclfError, match="Did you mean"):
        r.dollar(r.t_test([1, 2, 4]), "pvalue")


def test_a_fit_has_one_class():
    assert r.class_(r.multinom("am ~ wt", r.data("mtcars"))) == "multinom"
    assert r.class_(r.glmnet("mpg ~ wt + hp", data=r.data("mtcars"))) == "glmnet"
