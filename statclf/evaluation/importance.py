"""`permutation_importance`: how much worse any model predicts when one variable is shuffled among the rows.

Shuffling breaks the variable's tie to the response and keeps its distribution, so the loss shows how much the model
relies on it. The rows are read in scored_rows.py.
"""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from statclf.arguments import public_function
from statclf.base.flags import as_flag
from statclf.errors import StatclfError, holding_warnings, listing, warn
from statclf.evaluation.cross_validation import MetricLike
from statclf.evaluation.metrics import Metric, as_metrics, is_better_high
from statclf.evaluation.refits import is_supervised
from statclf.inputs.accepted import NewData, PerRow, Scalar, VectorLike
from statclf.inputs.factors import labels_of
from statclf.inputs.vectors import as_count
from statclf.models.core.cutoffs import with_cutoff
from statclf.models.core.fit import Fit
from statclf.models.core.interface import HoldsFit, fit_of, has_level, kind_of_result, lack_of_probabilities, one_model
from statclf.models.core.levels import GivesMeans
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.progress import progress
from statclf.random import sample_positions

if TYPE_CHECKING:
    from statclf.evaluation.scored_rows import ScoredRows

_MOST_REPEATS = 10_000


@public_function
def permutation_importance(
    fit: Fit | HoldsFit,
    newdata: NewData | None = None,
    metric: MetricLike | None = None,
    *,
    repeats: float = 5,
    y: VectorLike | None = None,
    weights: PerRow | None = None,
    newoffset: VectorLike | None = None,
    s: float | str | None = None,
    positive: Scalar = None,
    cutoff: float | None = None,
    type: str | None = None,
    maximize: bool | None = None,
) -> pd.Series:
    """For each variable of any model, the mean worsening of a metric on `newdata` when that variable is shuffled.

    A variable is a column of the data, so all the terms that use it change together. Each is shuffled `repeats` times,
    and the model is not fitted again. A larger value always means a more important variable, even for a metric such as
    "auc" that is better high. `newdata` must have the response; for a fit to a matrix, give that as `y`. Without
    `newdata` the training rows are used, on which a variable can seem important only because the model overfits it.

    `metric`, `positive`, `cutoff` and `type` are as in `cross_validate`, and `maximize` is as in `tune`. Rows with no
    response or no prediction are left out. Each row counts once, or as much as its `weights` say. `s` chooses one model
    of a path, such as the lambda of `glmnet`. `newoffset` is for a fit whose offset was a vector.

    R: none; nearest is the `importance` of a `randomForest`.

    >>> set_seed(1)
    >>> Auto = data("Auto")
    >>> fit = lm("mpg ~ poly(weight, 2) + year", Auto.iloc[::2])
    >>> rprint(permutation_importance(fit, Auto.iloc[1::2], metric="rmse"))
      weight     year
    5.824267 2.085622
    """
    from statclf.evaluation.scored_rows import ScoredRows

    given = fit_of(fit)
    if not is_supervised(given):
        raise StatclfError(
            f"permutation_importance needs a fit that predicts a response for new rows, not {kind_of_result(given)}."
        )
    count = as_count(repeats, "repeats", 1, _MOST_REPEATS)
    model = one_model(given, s)
    if cutoff is not None:
        model = with_cutoff(model, cutoff)
    with one_blas_thread():
        rows = ScoredRows.of(model, newdata, y, weights, newoffset)
        measure = _checked_metric(rows, metric, positive, type)
        is_high = is_better_high(measure, rows.truth) if maximize is None else as_flag(maximize, "maximize")
        changes = _mean_changes(rows, measure, count)
    # Adding zero turns the −0 of a variable that makes no difference into 0.
    return pd.Series((-changes if is_high else changes) + 0.0, rows.variables)


def _checked_metric(rows: "ScoredRows", metric: object, positive: object, type: str | None) -> Metric:
    if isinstance(metric, list | tuple):
        raise StatclfError("permutation_importance takes one metric at a time. Call it once for each.")
    labels = labels_of(rows.truth.array.categories) if rows.has_classes else None
    [measure] = as_metrics(metric, labels, positive, type)
    if measure.takes == "probabilities" and not has_level(rows.fit, GivesMeans):
        raise StatclfError(lack_of_probabilities(rows.fit))
    if measure.is_users and rows.weights is not None:
        raise StatclfError("A metric of your own is given no weights. Use a named metric, or leave weights out.")
    return measure


def _mean_changes(rows: "ScoredRows", metric: Metric, repeats: int) -> np.ndarray:
    """For each variable, the mean over the shuffles of the score with it shuffled less the score without."""
    every_row = np.arange(len(rows.truth))
    usual_score = rows.score(metric, rows.predictions, every_row)
    changes = np.empty((len(rows.variables), repeats))
    losing_rows = []
    with progress("permutation_importance", changes.size, "shuffles") as advance:
        for place, repeat in np.ndindex(changes.shape):
            with holding_warnings():  # The rows as they are have given theirs, and lost rows get one below.
                found = rows.predicted_with(place, _donors(len(every_row), rows.weights))
            # Shuffling can make a row that has no prediction, as for log(a - b). Both scores must be of the same rows.
            kept = np.flatnonzero(~np.isnan(found.predicted))
            if not len(kept):
                raise StatclfError(f"The model can predict no row once {rows.variables[place]} is shuffled.")
            before = usual_score
            if len(kept) < len(every_row):
                losing_rows.append(rows.variables[place])
                before = rows.score(metric, rows.predictions, kept)
            changes[place, repeat] = rows.score(metric, found, kept) - before
            advance(1)
    if losing_rows:
        warn(
            f"Shuffling {listing(dict.fromkeys(losing_rows))} makes rows that the model cannot predict. Each such "
            "shuffle is scored on the other rows."
        )
    return changes.mean(axis=1)


def _donors(count: int, weights: np.ndarray | None) -> np.ndarray:
    """For each row, the row whose value of the variable it gets.

    A row of weight 3 stands for three, so its value must turn up three times as often, which no shuffle can give. With
    unequal weights the donors are therefore drawn with replacement.
    """
    if weights is None or np.ptp(weights) == 0:
        return sample_positions(count, count)
    return sample_positions(count, count, replace=True, prob=weights)
