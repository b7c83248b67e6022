"""`rpart` beside R's, with no cross-validation. The target is to be at least as fast."""

from functools import partial

import numpy as np
from harness import frame, measure, measure_r, normal_columns, require_close

from statclf.r import rpart

_R_TREE = """
run <- function() rpart::rpart(y ~ ., d, method = "{}", xval = 0, cp = {})
numbers <- function(fit) fit$frame$dev
"""


def _beside_r(work, data, method, cp, target):
    ours = measure(partial(rpart, "y ~ .", data, method=method, xval=0, cp=cp))
    if theirs := measure_r(_R_TREE.format(method, cp), d=data):
        require_close("the nodes' risks", ours.answer.frame["dev"], theirs.answer, 1e-9)
    return f"`rpart`, {work}", "R `rpart`", target, ours, theirs


def trees():
    rng = np.random.default_rng(1)
    x = normal_columns(rng, 100_000, 20, correlation=0.2)
    y = x[:, 0] + x[:, 1] * x[:, 2] + np.sin(2 * x[:, 3]) + rng.normal(size=len(x))
    yield _beside_r("numbers, 100,000 × 20", frame(x, y), "anova", 0.01, 1)
    yield _beside_r("two classes, 100,000 × 20", frame(x, (y > 0).astype(int)), "class", 0.01, 1)
    yield _beside_r("three classes, 100,000 × 20", frame(x, np.digitize(y, [-1, 1])), "class", 0.01, 1)
    yield _beside_r("numbers, 100,000 × 20, `cp=0.0001`", frame(x, y), "anova", 0.0001, None)
    yield _beside_r("numbers, 400 × 10", frame(x[:400, :10], y[:400]), "anova", 0.01, None)


ROWS = {"rpart": trees}
