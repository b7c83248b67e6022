"""The measures of influence equal what refitting without each row gives."""

import numpy as np
import pytest

from statclf import r

mtcars = r.data("mtcars")


def test_dfbeta_is_the_change_without_each_row():
    data = mtcars.iloc[:12]
    fit = r.lm("mpg ~ wt + hp", data=data, weights="qsec")
    changes = [r.coef(fit) - r.coef(r.update(fit, data=data.drop(row))) for row in data.index]
    np.testing.assert_allclose(r.dfbeta(fit), changes, rtol=1e-7)


def test_studentized_residuals_and_cooks_distances_are_those_of_refits():
    data = mtcars.iloc[:12]
    fit = r.lm("mpg ~ wt + hp", data=data)
    for row in data.index:
        without = r.update(fit, data=data.drop(row))
        left_out = r.predict(without, data.loc[[row]], se_fit=True)
        error = np.hypot(left_out.se_fit.iloc[0], r.sigma(without))
        assert r.rstudent(fit)[row] == pytest.approx((data.mpg[row] - left_out.fit.iloc[0]) / error)
        moves = r.fitted(fit) - r.predict(without, data)
        assert r.cooks_distance(fit)[row] == pytest.approx(moves @ moves / (3 * r.sigma(fit) ** 2))
