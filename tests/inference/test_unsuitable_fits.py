"""A test of a fit says why it cannot serve another kind of model, or other rows."""

import pytest

from statclf import r
from statclf.errors import StatclfError

mtcars = r.data("mtcars")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: r.bptest(r.glm("am ~ wt", r.binomial, mtcars)), "fit of lm"),
        (lambda: r.summary_lm(r.glm("am ~ wt", r.binomial, mtcars)), "lm or aov"),
        (lambda: r.lrtest(r.lm("mpg ~ wt", mtcars), r.lm("mpg ~ 1", mtcars.iloc[1:])), "same rows"),
    ],
)
def test_refusals_name_their_cause(call, message):
    with pytest.raises(StatclfError, match=message):
        call()
