"""Stepwise selection and lasso paths, beside R's `step` and glmnet.

A path's error is its largest violation of the optimality conditions, as a share of the first lambda. It is computed
here for both programs, from their coefficients.
"""

from functools import partial

import numpy as np
from harness import (
    SKIPPED,
    duration,
    frame,
    heading,
    line,
    measure,
    measure_r,
    normal_columns,
    outcomes,
    require_close,
    size,
)
from scipy import sparse
from scipy.special import expit, softmax

from statclf import bag_of_words, coef, glm, glmnet, lm, step

_R_STEP = """
fit <- {}
run <- function() step(fit, direction = "{}", trace = 0)
numbers <- function(best) names(d) %in% labels(terms(best))
"""
# The answer is each lambda, then each coefficient that is not zero: its row, its column and its value.
_R_PATH = """
suppressMessages(library(glmnet))
{}
run <- function() glmnet(x, y, "{}", control = list(thresh = {}, maxit = 1e7))
numbers <- function(fit) c(length(fit$lambda), fit$lambda, unlist(Matrix::summary(do.call(cbind, c(coef(fit))))))
"""
_MEANS = {"gaussian": lambda eta: eta, "binomial": expit, "multinomial": partial(softmax, axis=1)}


def stepwise():
    heading("Stepwise selection", "Model", "Rows", "Direction", "statclf", "R", "Ratio")
    for model, r_fit in ("Linear", "lm(y ~ ., d)"), ("Logistic", "glm(y ~ ., binomial, d)"):
        for rows, direction in (1_000, "backward"), (1_000, "both"), (10_000, "backward"):
            rng = np.random.default_rng(1)
            x = normal_columns(rng, rows, 30, correlation=0.2)
            eta = x[:, :8] @ rng.normal(size=8) / 2
            data = frame(x, eta + rng.normal(size=rows) if model == "Linear" else outcomes(rng, eta))
            fit = lm("y ~ .", data) if model == "Linear" else glm("y ~ .", "binomial", data)
            ours = measure(partial(step, fit, direction=direction, trace=0))
            cells = (SKIPPED, "")
            if theirs := measure_r(_R_STEP.format(r_fit, direction), d=data):
                require_close("chosen terms", data.columns.isin(ours.answer.terms.term_labels), theirs.answer, 0)
                cells = duration(theirs.seconds), f"{theirs.seconds / ours.seconds:.0f}"
            line(model, f"{rows:,}", direction, duration(ours.seconds), *cells)


def _violation(x, y, family, lambdas, coefficients):
    """`coefficients` has a column for each class and lambda, with lambda running fastest."""
    targets = np.eye(y.max() + 1)[y] if family == "multinomial" else y[:, None]
    mean = x.mean(axis=0)[:, None]
    scale = np.sqrt((x**2).mean(axis=0)[:, None] - mean**2)
    worst = 0
    for place, lambda_ in enumerate(lambdas):
        beta = coefficients[:, place :: len(lambdas)]
        residuals = targets - _MEANS[family](beta[0] + x @ beta[1:])
        slope = (x.T @ residuals - mean * residuals.sum(axis=0)) / len(y) / scale
        worst = max(worst, (np.abs(slope - lambda_ * np.sign(beta[1:])) - lambda_ * (beta[1:] == 0)).max())
    return worst / lambdas[0]


def _paths(title, given, x, y, family, tight):
    """`given` is what statclf gets, and `x` its matrix. `tight` is a threshold at which R still finishes."""
    heading(title, "Program", "Time", "Memory", "Error")

    def report(program, measured, lambdas, coefficients):
        error = _violation(x, y, family, lambdas, coefficients)
        line(program, duration(measured.seconds), size(measured.peak), f"{error:.0e}")

    for program, options in ("statclf, default", {}), ("statclf, `thresh=1e-7`", {"thresh": 1e-7}):
        ours = measure(partial(glmnet, given, y, family, **options))
        report(program, ours, ours.answer.lambda_, coef(ours.answer).to_numpy())
    reading = ""
    matrix = x
    if sparse.issparse(x):
        reading = "x <- sparseMatrix(x[, 1] + 1, x[, 2] + 1, x = x[, 3])"
        matrix = np.column_stack(sparse.find(x))
    for program, thresh in ("R, default", 1e-7), (f"R, `thresh = {tight}`", tight):
        if not (theirs := measure_r(_R_PATH.format(reading, family, thresh), x=matrix, y=y)):
            line(program, SKIPPED, "", "")
            continue
        lambdas, entries = np.split(theirs.answer[1:], [int(theirs.answer[0])])
        rows, columns, values = entries.reshape(3, -1)
        coefficients = np.zeros((x.shape[1] + 1, int(columns.max())))
        coefficients[rows.astype(int) - 1, columns.astype(int) - 1] = values
        report(program, theirs, lambdas, coefficients)


def lasso():
    """Correlated columns, of which 30 matter."""
    rng = np.random.default_rng(1)
    x = normal_columns(rng, 50_000, 300, correlation=0.3)
    eta = x[:, :30] @ rng.normal(size=30) / 3
    _paths("Gaussian lasso, 50,000 × 300", x, x, eta + 2 * rng.normal(size=len(x)), "gaussian", 1e-16)
    _paths("Binomial lasso, 50,000 × 300", x, x, outcomes(rng, eta), "binomial", 1e-10)


def text():
    """Words follow Zipf's law. One in fifty is drawn from the 200 words of the text's class."""
    rng = np.random.default_rng(1)
    classes = rng.integers(3, size=5_000)
    chances = 1 / np.arange(1, 120_001)
    words = rng.choice(len(chances), (len(classes), 120), p=chances / chances.sum())
    topical = 300 + 200 * classes[:, None] + rng.integers(200, size=words.shape)
    words = np.where(rng.random(words.shape) < 0.02, topical, words)
    bag = bag_of_words([" ".join(f"w{word}" for word in row) for row in words.tolist()])
    title = f"Three-class lasso, {len(bag):,} generated texts, {len(bag.vocabulary):,} words"
    _paths(title, bag, bag.matrix, classes, "multinomial", 1e-10)
