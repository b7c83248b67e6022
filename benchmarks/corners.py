"""Ordinary jobs beside the main fits: tuning, wide data, ties, mixtures, draws and intervals."""

import io
import warnings
from functools import partial

import numpy as np
import pandas as pd
from harness import frame, measure, measure_r, normal_columns, outcomes, require_close
from peers import logistic_data, printed

import statclf as s


def tuned_lasso():
    x, y = logistic_data(700, 20)
    folds = np.arange(700) % 10 + 1
    ours = measure(lambda: s.cv_glmnet(x, y, family="binomial", foldid=folds).cvm.min())
    script = """
    run <- function() glmnet::cv.glmnet(x, y, family = "binomial", foldid = f); numbers <- function(fit) min(fit$cvm)
    """
    if theirs := measure_r(script, x=x, y=y, f=folds):
        require_close("least deviances", [ours.answer], theirs.answer, 1e-4)
    yield "Binomial `cv_glmnet`, 700 × 20", "R, default", 1, ours, theirs


def lasso_path():
    rng = np.random.default_rng(1)
    x = normal_columns(rng, 50_000, 300, correlation=0.3)
    y = outcomes(rng, x[:, :30] @ rng.normal(size=30) / 5)
    ours = measure(lambda: s.glmnet(x, y, family="binomial").dev_ratio[:50])
    script = """
    run <- function() glmnet::glmnet(x, y, family = "binomial"); numbers <- function(fit) fit$dev.ratio[1:50]
    """
    if theirs := measure_r(script, x=x, y=y):
        require_close("shares of deviance", ours.answer, theirs.answer, 1e-3)
    yield "Binomial lasso path, 50,000 × 300", "R, default", 1.5, ours, theirs


def genes():
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    rng = np.random.default_rng(1)
    y = np.arange(100) % 3
    x = normal_columns(rng, 100, 2_000) + rng.normal(size=(3, 2_000))[y] / 4
    with warnings.catch_warnings(action="ignore"):
        ours = measure(partial(s.lda, x, y))
        theirs = measure(partial(LinearDiscriminantAnalysis().fit, x, y))
    require_close("posteriors", ours.answer.predict(x).posterior, theirs.answer.predict_proba(x), 0.05)
    yield "`lda`, 100 × 2,000", "scikit-learn", 1, ours, theirs

    data = frame(x, y)
    # pandas keeps each column that it has read from a file in an array of its own.
    from_file = pd.read_csv(io.StringIO(data.to_csv(index=False)))
    for work, table in ("by formula", data), ("by formula, on a frame from a file", from_file):
        with warnings.catch_warnings(action="ignore"):
            ours = measure(partial(s.lda, "y ~ .", table))
        require_close("posteriors", ours.answer.predict(table).posterior, theirs.answer.predict_proba(x), 0.05)
        yield f"`lda`, 100 × 2,000, {work}", "scikit-learn, on a ready array", 1, ours, theirs


def ties():
    from sklearn.neighbors import KNeighborsClassifier

    x, y = logistic_data(20_000, 2)
    x = x.round()
    ours = measure(partial(s.knn_cv, x, y, k=5))
    theirs = measure(lambda: KNeighborsClassifier(5).fit(x, y).predict(None))
    # The peer takes five of the tied rows where R takes all, so the reference is each point's own majority.
    cells = pd.DataFrame(x).assign(y=y).groupby([0, 1]).y
    others = cells.transform("size") - 1
    share = (cells.transform("sum") - y) / (cells.transform("size") - 1)
    is_clear = (others >= 5) & (share != 0.5)
    require_close("classes", np.asarray(ours.answer)[is_clear], share[is_clear] > 0.5, 0)
    yield "`knn_cv`, 20,000 rows of rounded values", "scikit-learn", 1, ours, theirs


def mixture():
    from sklearn.mixture import GaussianMixture

    rng = np.random.default_rng(1)
    x = normal_columns(rng, 3_000, 4) + 4 * rng.normal(size=(3, 4))[np.arange(3_000) % 3]

    def fit():
        s.set_seed(1)
        return s.gaussian_mixture(x, 6, "separate")

    ours = measure(fit)
    theirs = measure(partial(GaussianMixture(6, n_init=20, random_state=1).fit, x))
    if float(s.logLik(ours.answer)) < theirs.answer.score(x) * len(x):
        raise SystemExit("The mixture's likelihood is lower than the peer's.")
    yield "`gaussian_mixture`, 3,000 × 4, six components in three clusters", "scikit-learn, 20 starts", 1, ours, theirs


def epochs():
    from sklearn.linear_model import Perceptron

    x, y = logistic_data(5_000, 10)
    with warnings.catch_warnings(action="ignore"):
        ours = measure(partial(s.perceptron, "y ~ .", frame(x, y), maxit=1_000))
        theirs = measure(partial(Perceptron(max_iter=1_000, tol=None, shuffle=False).fit, x, y))
    yield "`perceptron`, 5,000 × 10, 1,000 epochs", "scikit-learn", 1, ours, theirs


def closed_forms():
    data = frame(*logistic_data(2_000, 6))
    fit = s.lda("y ~ .", data)
    ours = measure(lambda: s.cross_validate(fit, "loo").predictions)
    theirs = measure(lambda: s.lda("y ~ .", data, CV=True).class_)
    # `CV=True` keeps the priors of all the rows, which moves a few rows across the boundary.
    require_close("shares that agree", [(ours.answer == theirs.answer).mean()], [1], 0.01)
    yield "Leave-one-out `cross_validate` of `lda`, 2,000 rows", "our `lda(CV=True)`", 0.5, ours, theirs


def draws():
    size = 1_000_000
    weights = np.random.default_rng(1).random(size)
    calls = {"plain": ({}, ""), "weighted": ({"replace": True, "prob": weights}, ", replace = TRUE, prob = w")}
    for kind, (arguments, in_r) in calls.items():

        def draw(arguments=arguments):
            s.set_seed(1)
            return s.sample(size, **arguments)

        ours = measure(draw)
        script = f"run <- function() {{ set.seed(1); sample({size}{in_r}) }}; numbers <- identity"
        if theirs := measure_r(script, w=weights):
            require_close("draws", ours.answer.to_numpy(), theirs.answer, 0)
        yield f"`sample` of 1,000,000, {kind}", "R", 1 / 3, ours, theirs


def profiles():
    data = frame(*logistic_data(5_000, 80))
    ours = measure(partial(s.confint, s.glm("y ~ .", s.binomial, data)))
    script = "fit <- glm(y ~ ., binomial, d); run <- function() suppressMessages(confint(fit)); numbers <- identity"
    if theirs := measure_r(script, d=data):
        require_close("limits", ours.answer.to_numpy().T.ravel(), theirs.answer, 1e-4)
    yield "`confint`, logistic, 5,000 × 80", "R", 5, ours, theirs


def classes():
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(1)
    x = normal_columns(rng, 200_000, 20)
    y = (x @ rng.normal(size=(20, 5)) / 4 + rng.gumbel(size=(len(x), 5))).argmax(axis=1)
    data = frame(x, y)
    ours = measure(lambda: printed(s.summary(s.multinom("y ~ .", data))).coefficients)
    theirs = measure(partial(LogisticRegression(C=np.inf, tol=1e-8).fit, x, y))
    require_close("slopes", ours.answer.iloc[:, 1:], theirs.answer.coef_[1:] - theirs.answer.coef_[0], 1e-4)
    yield "`multinom` and its summary, 200,000 × 20, five classes", "scikit-learn, lbfgs", 2, ours, theirs


def naive():
    from sklearn.naive_bayes import GaussianNB

    x, y = logistic_data(1_000_000, 20)
    data = frame(x, y)
    ours = measure(lambda: printed(s.naiveBayes("y ~ .", data)))
    theirs = measure(partial(GaussianNB().fit, x, y))
    require_close(
        "posteriors", ours.answer.predict(data[:999], type="prob"), theirs.answer.predict_proba(x[:999]), 1e-4
    )
    yield "`naiveBayes`, 1,000,000 × 20", "scikit-learn", 4, ours, theirs


ROWS = {
    "multinom": classes,
    "naiveBayes": naive,
    "path": lasso_path,
    "cv_glmnet": tuned_lasso,
    "genes": genes,
    "ties": ties,
    "mixture": mixture,
    "perceptron": epochs,
    "lda_loo": closed_forms,
    "sample": draws,
    "confint": profiles,
}
