"""`gbm` beside scikit-learn's boosting alone, whose time it may exceed by a fifth, and beside R's gbm."""

import numpy as np
from harness import frame, measure, measure_r, normal_columns, outcomes, require_close
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.metrics import log_loss, mean_squared_error

from statclf.r import gbm, set_seed

_IN_R = """
suppressMessages(library(gbm))
set.seed(1)
run <- function() gbm(y ~ ., "{distribution}", data, n.trees = 100, interaction.depth = 3)
numbers <- function(fit) fit$train.error[100]
"""
_SAME_SETTINGS = {"n_estimators": 100, "max_leaf_nodes": 4, "min_samples_leaf": 10, "subsample": 0.5}


def _training_error(engine, x, y):
    """The mean squared error or deviance of all the rows. The engine's own figure is that of its last bag."""
    if isinstance(engine, GradientBoostingClassifier):
        return 2 * log_loss(y, engine.predict_proba(x))
    return mean_squared_error(y, engine.predict(x))


def _beside_engine_and_r(distribution, engine, rows):
    rng = np.random.default_rng(1)
    x = normal_columns(rng, rows, 20, correlation=0.2)
    eta = x[:, :4] @ rng.normal(size=4)
    data = frame(x, outcomes(rng, eta) if distribution == "bernoulli" else eta + rng.normal(size=rows))
    set_seed(1)
    ours = measure(lambda: gbm("y ~ .", distribution, data, n_trees=100, interaction_depth=3))
    alone = measure(lambda: engine(**_SAME_SETTINGS, random_state=1).fit(x, data.y))
    in_r = measure_r(_IN_R.format(distribution=distribution), data=data)
    # Each draws its own bags, so the three agree only roughly.
    require_close("training errors", ours.answer.train_error[-1], _training_error(alone.answer, x, data.y), 0.1)
    work = f"`gbm`, {distribution}, 100 trees, {rows:,} × 20"
    yield work, "scikit-learn's boosting alone", 1 / 1.2, ours, alone
    if in_r:
        require_close("training errors", ours.answer.train_error[-1:], in_r.answer, 0.1)
        yield work, "R's `gbm`", None, ours, in_r


def boosting():
    yield from _beside_engine_and_r("gaussian", GradientBoostingRegressor, 250)
    yield from _beside_engine_and_r("gaussian", GradientBoostingRegressor, 5_000)
    yield from _beside_engine_and_r("bernoulli", GradientBoostingClassifier, 5_000)


ROWS = {"boosting": boosting}
