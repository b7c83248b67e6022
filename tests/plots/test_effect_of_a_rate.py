"""The points and the predictions of `plot_effect` are on one scale."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from statclf import glm, glmnet, lm, plot_effect, poisson

D = pd.DataFrame({"x": np.repeat([0.0, 1, 2], 4), "years": np.repeat([5000.0, 500, 100], 4) * np.tile([1, 2, 3, 4], 3)})
D["claims"] = D.years * 0.25 * 2**D.x
D["total"] = D.years + 3 * D.x


def dots(ax):
    points = np.concatenate([each.get_offsets() for each in ax.collections if isinstance(each, PathCollection)])
    return points[np.argsort(points[:, 0]), 1]


@pytest.mark.parametrize(
    ("fit", "at"),
    [
        (lambda: glm("claims ~ x + offset(log(years))", poisson, D), {"years": 8}),
        (lambda: glm("claims ~ x", poisson, D, offset="log(years)"), {"years": 8}),
        (lambda: glm("claims ~ x", poisson, D, offset=np.log(D.years)), {"(offset)": np.log(8)}),
        (lambda: glmnet(D[["x"]], D.claims, poisson, offset=np.log(D.years), lambda_=0), {"(offset)": np.log(8)}),
    ],
)
def test_counts_are_scaled_to_the_exposure_of_the_curve(fit, at):
    ax = plot_effect(fit(), "x", at=at, ax=Figure().subplots())
    np.testing.assert_allclose(dots(ax), 2 * 2**D.x)
    assert "adjusted" in ax.get_title()


def test_an_additive_offset_is_moved_too():
    ax = plot_effect(lm("total ~ x + offset(years)", D), "x", at={"years": 10}, ax=Figure().subplots())
    np.testing.assert_allclose(dots(ax), 10 + 3 * D.x)


def test_counts_stay_as_they_are_along_the_exposure():
    ax = plot_effect(glm("claims ~ x + offset(log(years))", poisson, D), "years", ax=Figure().subplots())
    np.testing.assert_allclose(np.sort(dots(ax)), np.sort(D.claims))
    assert "adjusted" not in ax.get_title()
