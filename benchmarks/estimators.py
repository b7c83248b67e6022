"""`sklearn_model` beside the same estimator alone, on a ready frame. The target is 1.2 times its time."""

import numpy as np
from harness import frame, measure, normal_columns, outcomes, require_close
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from statclf import predict, sklearn_model


def _beside_engine(work, estimator, rows):
    rng = np.random.default_rng(1)
    x = normal_columns(rng, rows, 20, correlation=0.2)
    data = frame(x, outcomes(rng, x[:, :4] @ rng.normal(size=4)))
    columns = data.drop(columns="y")
    ours = measure(lambda: sklearn_model(estimator, "y ~ .", data))
    theirs = measure(lambda: clone(estimator).fit(columns, data.y))
    chances = predict(ours.answer, data.head(500), type="prob")
    require_close("probabilities", chances, theirs.answer.predict_proba(columns.head(500)), 1e-6)
    return f"`sklearn_model`, {work}, {rows:,} × 20", "the estimator alone", 1 / 1.2, ours, theirs


def estimators():
    yield _beside_engine("a forest", RandomForestClassifier(30, random_state=1), 5_000)
    yield _beside_engine("boosting", HistGradientBoostingClassifier(random_state=1), 100_000)
    yield _beside_engine("scaled logistic", make_pipeline(StandardScaler(), LogisticRegression()), 100_000)


ROWS = {"estimator": estimators}
