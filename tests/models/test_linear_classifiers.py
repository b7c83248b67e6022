"""multinom, gradient descent, the perceptron and the losses."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

from statclf import (
    ConvergenceWarning,
    SeparationWarning,
    StatclfError,
    binomial,
    coef,
    cross_entropy,
    data,
    glm,
    logistic_gd,
    logistic_loss,
    model_matrix,
    multinom,
    perceptron,
    predict,
    set_seed,
    sigmoid,
    softmax,
    step,
    summary,
    zero_one_loss,
)


@pytest.mark.parametrize("decay", [0, 0.3])
def test_multinom_has_a_zero_score(decay):
    Auto = data("Auto")
    fit = multinom("factor(origin) ~ mpg + weight + year", Auto, weights="cylinders", decay=decay)
    score = fit.residuals().mul(Auto.cylinders, axis=0).T.to_numpy()[1:] @ model_matrix(fit).to_numpy()
    np.testing.assert_allclose(score, 2 * decay * coef(fit), atol=1e-6)


def test_multinom_of_two_classes_is_logistic_regression():
    Default = data("Default")
    ours = summary(multinom("default ~ .", Default))
    logistic = glm("default ~ .", binomial, Default, epsilon=1e-15)
    np.testing.assert_allclose(
        np.c_[ours.coefficients, ours.standard_errors], summary(logistic).coefficients.iloc[:, :2], rtol=1e-6
    )


@pytest.mark.parametrize(("unit", "origin"), [(1e-12, 0), (1e12, 0), (1e-200, 0), (1e200, 0), (1, 1e9)])
def test_multinom_does_not_depend_on_units(unit, origin):
    iris = data("iris").assign(x=lambda d: (10 * d["Sepal.Width"]).round())
    plain, moved = (multinom("Species ~ x", each) for each in (iris, iris.assign(x=iris.x * unit + origin)))
    np.testing.assert_allclose(moved.fitted(), plain.fitted())
    np.testing.assert_allclose(summary(moved).standard_errors.x * unit, summary(plain).standard_errors.x)


def test_multinom_aliases_a_repeated_column_and_steps():
    iris = data("iris").assign(twice=lambda d: 2 * d["Sepal.Width"], noise=np.arange(150) % 2)
    fit = multinom("Species ~ Sepal.Width + twice + noise", iris)
    assert coef(fit).twice.isna().all()
    assert step(fit, trace=0).formula == "Species ~ Sepal.Width"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Default", "default ~ ."),
        ("mtcars", "am ~ wt + hp"),
        ("Smarket", "Direction ~ Year + I(Year^2) + Lag1 + Volume"),
    ],
)
def test_gradient_descent_reaches_glm_without_a_rise(name, text):
    fit = logistic_gd(text, data(name))
    reference = glm(text, binomial, data(name))
    np.testing.assert_allclose(coef(fit), coef(reference), rtol=1e-5)
    assert (np.diff(fit.loss) <= 0).all()
    assert (fit.loss[0], fit.loss[-1]) == pytest.approx((np.log(2), reference.deviance / 2 / reference.nobs()))
    assert fit.path.shape == (len(fit.loss), len(coef(fit)))


def test_a_given_rate_is_the_textbook_iteration():
    mtcars = data("mtcars")
    with pytest.warns(ConvergenceWarning):
        fit = logistic_gd("I(2 * am - 1) ~ wt", mtcars, rate=0.1, maxit=5, standardize=False)
    x = model_matrix(fit).to_numpy()
    beta = np.zeros(2)
    for step_taken in fit.path.to_numpy():
        np.testing.assert_allclose(step_taken, beta, atol=1e-12)
        beta = beta - 0.1 * x.T @ (special.expit(x @ beta) - mtcars.am) / 32


def test_batches_follow_the_seed_and_come_close():
    Smarket = data("Smarket")
    fits = []
    for _ in range(2):
        set_seed(1)
        fits.append(logistic_gd("Direction ~ Lag1 + Volume", Smarket, batch_size=50))
    pd.testing.assert_frame_equal(fits[0].path, fits[1].path)
    np.testing.assert_allclose(coef(fits[0]), coef(glm("Direction ~ Lag1 + Volume", binomial, Smarket)), atol=5e-3)


@pytest.mark.parametrize("rate", [9, 1e3, 1e300])
def test_a_rate_that_diverges_gives_its_path_and_a_warning(rate):
    with pytest.warns(ConvergenceWarning, match="the loss rose"):
        fit = logistic_gd("Direction ~ Lag1", data("Smarket"), rate=rate, maxit=200)
    assert not fit.converged
    assert fit.loss[-1] > fit.loss[0]


def test_gradient_descent_reports_separation():
    with pytest.warns(SeparationWarning):
        assert not logistic_gd("Species == 'setosa' ~ Petal.Length", data("iris")).converged


@pytest.mark.parametrize("seed", range(3))
def test_the_perceptron_is_the_textbook_loop(seed):
    x = np.random.default_rng(seed).normal(size=(200, 2))
    y = np.sign(x @ [1, -2] + 0.3)
    d = pd.DataFrame({"u": x[:, 0] + 0.1 * y, "v": x[:, 1], "y": y})
    fit = perceptron("y ~ u + v", d)
    beta = np.zeros(3)
    mistakes = []
    while mistakes[-1:] != [0]:
        mistakes.append(0)
        for row, sign in zip(model_matrix(fit).to_numpy(), y, strict=True):
            if sign * row @ beta <= 0:
                beta = beta + sign * row
                mistakes[-1] = mistakes[-1] + 1
    assert (fit.mistakes.tolist(), fit.converged) == (mistakes, True)
    np.testing.assert_allclose(coef(fit), beta)
    assert (predict(fit) == d.y).all()


def test_the_perceptron_says_when_it_cannot_finish():
    with pytest.warns(ConvergenceWarning):
        fit = perceptron("Direction ~ Lag1", data("Smarket"), maxit=3)
    assert (len(fit.mistakes), fit.converged) == (3, False)
    with pytest.raises(StatclfError, match="two values.*3"):
        perceptron("Species ~ .", data("iris"))


def test_losses_are_stable_at_any_size():
    extremes = [-np.inf, -1e300, -800, 0, 40, 1e300, np.nan]
    np.testing.assert_allclose(sigmoid(extremes), [0, 0, 0, 0.5, 1, 1, np.nan])
    np.testing.assert_allclose(logistic_loss(extremes), [np.inf, 1e300, 800, np.log(2), np.exp(-40), 0, np.nan])
    np.testing.assert_array_equal(zero_one_loss(extremes), [1, 1, 1, 1, 0, 0, np.nan])
    np.testing.assert_allclose(softmax([[1e308, -1e308], [1000, 1000], [np.inf, 0]]), [[1, 0], [0.5, 0.5], [1, 0]])
    np.testing.assert_allclose(cross_entropy([[1000, 0], [50, 0]], truth=[1, 0]), [1000, np.exp(-50)])


def test_cross_entropy_finds_each_class_by_its_label():
    scores = pd.DataFrame([[1.0, 2.0], [0.5, -1.0]], ["p", "q"], ["up", "down"])
    expected = -np.log([softmax(scores).loc["p", "down"], softmax(scores).loc["q", "up"]])
    pd.testing.assert_series_equal(cross_entropy(scores, truth=["down", "up"]), pd.Series(expected, ["p", "q"]))
    with pytest.raises(StatclfError, match='class "flat"'):
        cross_entropy(scores, truth=["flat", "up"])


def test_losses_of_infinite_empty_and_ragged_scores():
    np.testing.assert_array_equal(softmax([1.5e308, 1e308]), [1, 0])
    np.testing.assert_array_equal(cross_entropy([[-np.inf, 2]] * 2, truth=[0, 1]), [np.inf, 0])
    np.testing.assert_allclose(cross_entropy([[0, 1]], truth=[True]), logistic_loss([1]))
    assert softmax([]).shape == (0,)
    for function in (sigmoid, softmax, lambda scores: cross_entropy(scores, truth=[0, 0])):
        with pytest.raises(StatclfError, match="differ in length"):
            function([[1, 2], [3]])


def test_errors_under_decay_are_those_of_the_likelihood():
    iris = data("iris").assign(x=lambda d: d["Sepal.Width"], zero=0.0)
    tiny = multinom("Species ~ I(x * 1e-9)", iris, decay=1)
    x = model_matrix(tiny).to_numpy() * [1, 1e9]
    information = np.kron(np.eye(2) / 3 - 1 / 9, x.T @ x)  # Every probability is a third.
    errors = np.sqrt(np.diag(np.linalg.inv(information))).reshape(2, 2) * [1, 1e9]
    np.testing.assert_allclose(summary(tiny).standard_errors, errors, rtol=1e-6)
    assert not summary(multinom("Species ~ zero + x", iris, decay=1)).standard_errors.zero.any()


def test_columns_that_cannot_be_used_are_refused():
    mtcars = data("mtcars").assign(zero=0.0, huge=1e200)
    with pytest.raises(StatclfError, match="zero"):
        multinom("am ~ 0 + zero", mtcars)
    with pytest.raises(StatclfError, match="huge are too large"):
        perceptron("am ~ wt + huge", mtcars)
    with pytest.raises(StatclfError, match="standardize must be True or False"):
        logistic_gd("am ~ wt", mtcars, standardize="no")


@pytest.mark.parametrize("seed", range(6))
def test_gradient_descent_reaches_glm_despite_outliers(seed):
    random = np.random.default_rng(seed)
    x = random.standard_cauchy((400, 5)) @ random.normal(size=(5, 5))
    d = pd.DataFrame(x).add_prefix("x").assign(y=random.random(400) < sigmoid(x.sum(axis=1)))
    np.testing.assert_allclose(coef(logistic_gd("y ~ .", d)), coef(glm("y ~ .", binomial, d)), rtol=1e-4)


def test_batches_at_a_fixed_rate_are_not_told_to_run_longer():
    with pytest.warns(ConvergenceWarning, match="lower it"):
        logistic_gd("am ~ wt", data("mtcars"), rate=0.5, maxit=20, batch_size=4)
