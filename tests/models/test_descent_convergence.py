"""What the perceptron and gradient descent return when they do not converge."""

import numpy as np
import pytest

from statclf import (
    ConvergenceWarning,
    accuracy,
    data,
    logistic_gd,
    perceptron,
    predict,
)

MT = data("mtcars")


@pytest.mark.parametrize("maxit", [1, 7, 40])
def test_the_perceptron_keeps_its_best(maxit):
    d = data("Default")
    with pytest.warns(ConvergenceWarning, match="best coefficients"):
        fit = perceptron("default ~ balance + income", d, maxit)
    of_passes = ((d.default == "Yes").to_numpy() == (fit.model_matrix().to_numpy() @ fit.path.to_numpy().T > 0).T).mean(
        1
    )
    assert accuracy(predict(fit), truth=d.default) >= max(0.96, of_passes.max())


@pytest.mark.parametrize("maxit", [1, 5, 50, 300])
def test_a_descent_that_swings_and_then_settles_does_not_diverge(maxit):
    whole = logistic_gd("am ~ wt", MT, rate=1, standardize=False, maxit=100_000)
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        fit = logistic_gd("am ~ wt", MT, rate=1, standardize=False, maxit=maxit)
    assert whole.converged
    np.testing.assert_array_equal(fit.loss, whole.loss[: maxit + 1])


@pytest.mark.parametrize("rate", [3, 10, 100])
def test_a_descent_that_never_settles_diverges(rate):
    with pytest.warns(ConvergenceWarning, match="the loss rose"):
        assert not logistic_gd("am ~ wt", MT, rate=rate, standardize=False, maxit=50).converged
