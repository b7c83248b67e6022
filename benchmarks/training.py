"""`train` beside caret's, on the same resamples."""

from functools import partial

import numpy as np
from harness import SKIPPED, duration, frame, heading, line, measure, measure_r, normal_columns, outcomes, require_close

from statclf.r import set_seed, train, trainControl

_R_TRAIN = """
suppressMessages(library(caret))
d$y <- factor(d$y)
run <- function() {{
  set.seed(1)
  steps <- c("center", "scale")
  train(y ~ ., d, method = "{}", tuneLength = {}, preProcess = steps, trControl = trainControl("cv"){})
}}
numbers <- function(fit) fit$results$Accuracy
"""


def _trained(data, method, length):
    set_seed(1)
    control = trainControl("cv")
    return train("factor(y) ~ .", data, method, ["center", "scale"], tuneLength=length, trControl=control)


def training():
    heading("caret's train", "Method", "Rows", "Candidates", "statclf", "R", "Ratio")
    for method, length in ("glm", 1), ("lda", 1), ("knn", 10), ("glmnet", 3), ("multinom", 3):
        for rows in 500, 5_000:
            rng = np.random.default_rng(1)
            x = normal_columns(rng, rows, 10, correlation=0.2)
            data = frame(x, outcomes(rng, x[:, :4] @ rng.normal(size=4)))
            ours = measure(partial(_trained, data, method, length))
            cells = (SKIPPED, "")
            options = ", trace = FALSE" if method == "multinom" else ""
            if theirs := measure_r(_R_TRAIN.format(method, length, options), d=data):
                require_close("accuracies", ours.answer.results["Accuracy"], theirs.answer, 0.01)
                cells = duration(theirs.seconds), f"{theirs.seconds / ours.seconds:.1f}"
            line(method, f"{rows:,}", str(len(ours.answer.results)), duration(ours.seconds), *cells)
