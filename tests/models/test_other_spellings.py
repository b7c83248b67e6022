"""The advice for an attribute of scikit-learn gives the same quantity, or says how it differs."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import statclf as s

cars = s.data("mtcars")
X = cars[["wt", "hp"]]


def message(fit, name):
    with pytest.raises(AttributeError) as caught:
        getattr(fit, name)
    return str(caught.value)


def test_the_coefficients_named_for_an_lda_are_scikit_learns():
    # scikit-learn's "lsqr" solver divides the pooled covariance by the number of rows.
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(X, cars.am)
    fit = s.lda(X, cars.am, method="mle")
    assert message(fit, "coef_").endswith("write boundary(fit)")
    assert message(fit, "intercept_").endswith("write boundary(fit)")
    plane = s.boundary(fit)
    np.testing.assert_allclose(plane[["wt", "hp"]], theirs.coef_)
    np.testing.assert_allclose(plane["(Intercept)"], theirs.intercept_)


def test_a_choice_from_a_path_is_explained():
    assert "id is the number of predictors" in message(s.regsubsets("mpg ~ wt + hp", cars), "coef_")
    assert "let cv_glmnet choose" in message(s.glmnet(X, cars.vs, family="binomial"), "predict_proba")


def test_a_mixture_is_not_scored_against_true_classes():
    s.set_seed(1)
    assert message(s.gaussian_mixture(s.data("faithful"), 2), "score").endswith("write logLik(fit)")
