"""`svm` beside scikit-learn's solver alone, on columns that are already scaled. The target is 1.2 times its time."""

import numpy as np
from harness import frame, measure, normal_columns, outcomes, require_close
from sklearn.svm import SVC, SVR

from statclf.r import predict, svm


def _standardised(values):
    return (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)


def _classes(kernel, engine_kernel, rows):
    rng = np.random.default_rng(1)
    x = normal_columns(rng, rows, 20, correlation=0.2)
    y = outcomes(rng, x[:, :4] @ rng.normal(size=4))
    data = frame(x, y)
    scaled = np.ascontiguousarray(_standardised(x))
    ours = measure(lambda: svm("y ~ .", data, type="C-classification", kernel=kernel))
    # As in R, the class of the first row comes first, since the solver's path depends on that.
    theirs = measure(lambda: SVC(kernel=engine_kernel, gamma=1 / 20).fit(scaled, y != y[0]))
    decisions = predict(ours.answer, data.head(500), type="decision").iloc[:, 0]
    require_close("decision values", decisions, -theirs.answer.decision_function(scaled[:500]), 0.01)
    return f"`svm`, {kernel}, {rows:,} × 20", "scikit-learn's SVC", 1 / 1.2, ours, theirs


def _regression(rows):
    rng = np.random.default_rng(1)
    x = normal_columns(rng, rows, 20, correlation=0.2)
    y = np.sin(x[:, 0]) + x[:, 1] + rng.normal(size=rows)
    data = frame(x, y)
    scaled = np.ascontiguousarray(_standardised(x))
    ours = measure(lambda: svm("y ~ .", data))
    theirs = measure(lambda: SVR(gamma=1 / 20).fit(scaled, _standardised(y)))
    decisions = predict(ours.answer, data.head(500), type="decision").iloc[:, 0]
    require_close("decision values", decisions, theirs.answer.predict(scaled[:500]), 0.01)
    return f"`svm`, regression, {rows:,} × 20", "scikit-learn's SVR", 1 / 1.2, ours, theirs


def machines():
    yield _classes("radial", "rbf", 5_000)
    yield _classes("linear", "linear", 2_000)
    yield _regression(4_000)


ROWS = {"svm": machines}
