"""Random forests beside scikit-learn's own, with trees of the same size and as many threads, and beside R."""

import numpy as np
from harness import frame, measure, measure_r, normal_columns, outcomes, require_close

from statclf import options, set_seed
from statclf.r import randomForest

# In a bootstrap sample, the engine's 4 different rows are on average the 6 draws at which R splits a node.
SMALLEST_SPLIT = 4


def forest(rows, columns, ntree, *, has_classes):
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    rng = np.random.default_rng(1)
    x = normal_columns(rng, rows, columns).round(2)
    signal = x[:, 0] + x[:, 1] * x[:, 2]
    y = outcomes(rng, 2 * signal) if has_classes else signal + rng.normal(size=rows)
    data = frame(x, y)
    formula = "factor(y) ~ ." if has_classes else "y ~ ."
    work = f"Forest of {ntree} {'classification' if has_classes else 'regression'} trees, {rows:,} × {columns}"

    def out_of_bag_error():
        set_seed(1)
        fit = randomForest(formula, data, ntree=ntree)
        repr(fit)
        return fit.err_rate.iloc[-1, 0] if has_classes else fit.mse[-1]

    def engine():
        shared = {"n_estimators": ntree, "oob_score": True, "n_jobs": options()["threads"], "random_state": 1}
        if has_classes:
            return 1 - RandomForestClassifier(**shared).fit(x, y).oob_score_
        model = RandomForestRegressor(max_features=columns // 3, min_samples_split=SMALLEST_SPLIT, **shared)
        return np.mean((model.fit(x, y).oob_prediction_ - y) ** 2)

    ours = measure(out_of_bag_error)
    theirs = measure(engine)
    require_close("out-of-bag errors", ours.answer, theirs.answer, 0.1)
    yield work, "scikit-learn, with out-of-bag error", 1 / 1.2, ours, theirs
    script = f"""
    run <- function() {{ set.seed(1); randomForest::randomForest({formula}, d, ntree = {ntree}) }}
    numbers <- function(fit) {"fit$err.rate[fit$ntree, 1]" if has_classes else "fit$mse[fit$ntree]"}
    """
    if theirs := measure_r(script, d=data):
        require_close("out-of-bag errors", [ours.answer], np.ravel(theirs.answer), 0.1)
        yield work, "R `randomForest`", None, ours, theirs


ROWS = {
    "forest": lambda: forest(500, 12, 500, has_classes=False),
    "forest-large": lambda: forest(10_000, 20, 50, has_classes=False),
    "forest-classes": lambda: forest(10_000, 20, 50, has_classes=True),
}
