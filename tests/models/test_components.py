"""Principal components regression and partial least squares."""

import numpy as np
import pytest

from statclf import r


@pytest.mark.parametrize("model", [r.pcr, r.plsr])
def test_all_components_give_least_squares_even_of_collinear_columns(model):
    cars = r.data("mtcars").assign(again=lambda d: d.wt + d.hp, flat=1.0)
    fit = model("mpg ~ wt + hp + again + flat", cars, scale=True)
    np.testing.assert_allclose(r.fitted(fit, ncomp=4), r.fitted(r.lm("mpg ~ wt + hp", cars)))
    scores = [r.cross_validate(each, folds=np.arange(32) % 4).mean for each in (fit, r.lm("mpg ~ wt + hp", cars))]
    assert scores[0] == pytest.approx(scores[1])
