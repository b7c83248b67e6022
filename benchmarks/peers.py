"""statclf beside its peers. Ours runs from a pandas frame and a formula to the printout; a peer gets its usual input.

Each benchmark yields (work, peer, target ratio, ours, theirs), once it has checked that the answers agree.
"""

from functools import partial

import numpy as np
import pandas as pd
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

from statclf import binomial, cv_glm, glm, knn, knn_model, lda, summary, tune


def printed(result):
    repr(result)
    return result


def our_logistic(data, formula="y ~ ."):
    """The answer is the table of coefficients."""
    ours = measure(lambda: printed(summary(glm(formula, binomial, data))))
    return ours._replace(answer=ours.answer.coefficients)


def logistic_data(rows, columns):
    """Independent columns of one scale, on which the peers' L-BFGS needs the fewest steps."""
    rng = np.random.default_rng(1)
    x = normal_columns(rng, rows, columns)
    return x, outcomes(rng, x @ rng.normal(size=columns) / np.sqrt(columns) - 0.3)


def factor_data(rows):
    """Five numbers, and text factors of 200, 50 and 10 levels."""
    rng = np.random.default_rng(1)
    x = normal_columns(rng, rows, 5)
    eta = x @ rng.normal(size=5) / 3
    factors = {}
    for name, levels in ("a", 200), ("b", 50), ("c", 10):
        codes = rng.integers(levels, size=rows)
        eta += rng.normal(size=levels)[codes] / 3
        factors[name] = np.array([f"{name}{level:03}" for level in range(levels)])[codes]
    return frame(x, outcomes(rng, eta)).assign(**factors)


def small():
    import statsmodels.api as sm
    import statsmodels.formula.api as smf

    data = frame(*logistic_data(1_250, 6))
    work = "Logistic, 1,250 × 6"
    formula = "y ~ " + " + ".join(data.columns[:-1])

    def statsmodels():
        fit = smf.glm(formula, data, family=sm.families.Binomial()).fit()
        str(fit.summary())
        return np.column_stack([fit.params, fit.bse])

    ours = our_logistic(data, formula)
    theirs = measure(statsmodels)
    require_close("estimates and errors", ours.answer.iloc[:, :2], theirs.answer, 1e-5)
    yield work, "statsmodels `glm` and `summary`", 4, ours, theirs
    script = f"""
    run <- function() {{ s <- summary(glm({formula}, binomial, d)); capture.output(print(s)); s }}
    numbers <- coef
    """
    if theirs := measure_r(script, d=data):
        require_close("coefficient tables", ours.answer.to_numpy().T.ravel(), theirs.answer, 1e-10)
    yield work, "R `glm` and `summary`", 1, ours, theirs


def dense_logistic(rows, columns, targets):
    from sklearn.linear_model import LogisticRegression

    x, y = logistic_data(rows, columns)
    data = frame(x, y)
    for _ in range(3):  # Numba starts only once a process has made a few large fits.
        glm("y ~ .", binomial, data)
    ours = our_logistic(data)
    for solver, target in targets.items():
        theirs = measure(partial(LogisticRegression(C=np.inf, tol=1e-8, solver=solver).fit, x, y))
        estimates = np.append(theirs.answer.intercept_, theirs.answer.coef_)
        require_close("estimates", ours.answer.Estimate, estimates, 1e-5)
        yield f"Logistic, {rows:,} × {columns}", f"scikit-learn, {solver}", target, ours, theirs


def factors():
    from glum import GeneralizedLinearRegressor

    data = factor_data(500_000)
    formula = "y ~ x0 + x1 + x2 + x3 + x4 + a + b + c"
    data = data.astype(dict.fromkeys("abc", "category"))

    def glum():
        model = GeneralizedLinearRegressor(family="binomial", alpha=0, formula=formula, drop_first=True, robust=False)
        table = model.fit(data).coef_table(data, data.y, dispersion=1.0)
        str(table)
        return table

    ours = our_logistic(data, formula)
    theirs = measure(glum)
    require_close("estimates", ours.answer.iloc[:, 0], theirs.answer.coef, 1e-3)
    require_close("standard errors", ours.answer.iloc[:, 1], theirs.answer.se, 1e-3)
    yield "Logistic, 500,000 rows, 5 numbers, factors of 200, 50 and 10", "glum with standard errors", 3, ours, theirs


def discriminant():
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    rng = np.random.default_rng(1)
    y = rng.integers(3, size=1_000_000)
    x = normal_columns(rng, len(y), 20, correlation=0.3) + rng.normal(size=(3, 20))[y] / 3
    data = frame(x, y)
    ours = measure(lambda: printed(lda("y ~ .", data=data)))
    theirs = measure(partial(LinearDiscriminantAnalysis(solver="lsqr").fit, x, y))
    # The peer divides the scatter by the rows, and R by the rows less the groups.
    posterior = ours.answer.predict(data[:10_000]).posterior
    require_close("posteriors", posterior, theirs.answer.predict_proba(x[:10_000]), 1e-5)
    yield "`lda`, 1,000,000 × 20", "scikit-learn, lsqr", 4, ours, theirs


def neighbours(training, test, columns, target):
    from sklearn.neighbors import KNeighborsClassifier

    x, y = logistic_data(training + test, columns)
    known = x[:training]
    new = x[training:]
    classes = y[:training]
    ours = measure(partial(knn, pd.DataFrame(known), pd.DataFrame(new), pd.Series(classes), k=5))
    theirs = measure(lambda: KNeighborsClassifier(5, n_jobs=-1).fit(known, classes).predict(new))
    # As in R, a row within a relative 1e-4 of the fifth squared distance may vote too. All other votes must agree.
    if (differs := np.asarray(ours.answer) != theirs.answer).any():
        distances = KNeighborsClassifier(6).fit(known, classes).kneighbors(new[differs])[0]
        require_close("classes", (distances[:, 5] / distances[:, 4]) ** 2, np.ones(len(distances)), 1e-4)
    yield f"`knn`, {training:,} and {test:,} rows, {columns} dimensions", "scikit-learn", target, ours, theirs


def tuning(rows, columns):
    from sklearn.model_selection import GridSearchCV, PredefinedSplit
    from sklearn.neighbors import KNeighborsClassifier

    x, y = logistic_data(rows, columns)
    data = frame(x, np.where(y, "yes", "no"))
    ks = list(range(1, 60, 2))  # An odd number of voters has no tie to break.
    folds = np.arange(rows) % 10
    ours = measure(lambda: printed(tune(knn_model("y ~ .", data), k=ks, folds=folds)))
    theirs = measure(
        lambda: GridSearchCV(KNeighborsClassifier(), {"n_neighbors": ks}, cv=PredefinedSplit(folds)).fit(x, y)
    )
    # As in R, a row that nearly ties with the k-th neighbour votes too, which changes a few predictions.
    require_close("accuracies", 1 - ours.answer.results["mean"], theirs.answer.cv_results_["mean_test_score"], 0.01)
    yield f"`tune` of `knn_model`, 30 values on 10 folds, {rows:,} × {columns}", "`GridSearchCV`", 5, ours, theirs


def leave_one_out():
    data = frame(*logistic_data(1_000, 6))
    ours = measure(lambda: cv_glm(data, glm("y ~ .", binomial, data)).delta)
    script = "run <- function() boot::cv.glm(d, glm(y ~ ., binomial, d))$delta; numbers <- identity"
    if theirs := measure_r(script, d=data):
        require_close("errors", ours.answer, theirs.answer, 1e-8)
    yield "Leave-one-out `cv_glm`, logistic, 1,000 × 6", "R `cv.glm`", 10, ours, theirs


ROWS = {
    "small": small,
    "tall": partial(dense_logistic, 1_000_000, 20, {"lbfgs": 3}),
    "wide": partial(dense_logistic, 50_000, 300, {"newton-cholesky": 3.5, "lbfgs": None}),
    "factors": factors,
    "lda": discriminant,
    "knn4": partial(neighbours, 200_000, 50_000, 4, 2),
    "knn100": partial(neighbours, 50_000, 5_000, 100, 1),
    "tune": partial(tuning, 300, 4),
    "tune-large": partial(tuning, 5_000, 10),
    "loo": leave_one_out,
}


def report(benchmarks):
    heading("Beside the peers", "Work", "Peer", "statclf", "Peer's time", "Ratio", "Target", "Memory", "Peer's memory")
    for benchmark in benchmarks:
        for work, peer, target, ours, theirs in benchmark():
            if theirs is None:
                line(work, peer, duration(ours.seconds), SKIPPED, "", f"{target:g}", size(ours.peak), "")
                continue
            ratio = theirs.seconds / ours.seconds
            goal = "none" if target is None else f"{target:.2g}{', not reached' if ratio < target else ''}"
            times = map(duration, (ours.seconds, theirs.seconds))
            peaks = map(size, (ours.peak, theirs.peak))
            line(work, peer, *times, f"{ratio:.2f}", goal, *peaks)
