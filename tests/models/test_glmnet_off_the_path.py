"""glmnet fits afresh at a lambda that its path does not cover."""

import numpy as np
import pytest

from statclf import coef, cv_glmnet, data, glmnet, predict, tidy

MT = data("mtcars")
X = MT[["wt", "hp", "qsec", "drat"]]


@pytest.mark.parametrize("alpha", [0, 0.5, 1])
@pytest.mark.parametrize(("family", "y"), [("gaussian", MT.mpg), ("poisson", MT.carb), ("binomial", MT.vs)])
def test_glmnet_fits_a_lambda_beyond_its_path(family, y, alpha):
    fit = glmnet(X, y, family, alpha=alpha, lambda_=[0.2, 0.1])
    s = [0.01, 0.2, 3, 0.05]
    for place, each in enumerate(s):
        alone = glmnet(X, y, family, alpha=alpha, lambda_=each)
        np.testing.assert_allclose(coef(fit, s=s).iloc[:, place], coef(alone), rtol=1e-5, atol=1e-8)
        np.testing.assert_allclose(predict(fit, X, s=each), predict(alone, X), rtol=1e-5, atol=1e-7)
        np.testing.assert_allclose(tidy(fit, s=each, return_zeros=True).estimate, coef(alone), rtol=1e-5, atol=1e-8)
    assert list(fit.lambda_) == [0.2, 0.1]


def test_ridge_at_zero_is_least_squares():
    cv = cv_glmnet("mpg ~ wt + hp", data=MT, alpha=0, foldid=np.arange(32) % 4)
    np.testing.assert_allclose(coef(cv, s=0), [37.22727012, -3.87783074, -0.03177295], rtol=1e-6)


def test_glmnet_does_not_interpolate_across_a_wide_gap():
    hitters = data("Hitters")
    ends = glmnet("Salary ~ .", data=hitters, lambda_=[200, 0.1])
    np.testing.assert_allclose(ends.coef(s=20), glmnet("Salary ~ .", data=hitters, lambda_=20).coef(), atol=1e-6)
