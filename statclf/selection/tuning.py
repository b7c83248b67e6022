"""`tune`, which chooses the arguments of any model by cross-validation.

A *grid* has some values for each of some arguments, and a *candidate* is the model with one value of each. The grid is
read in tuning_grid.py, and the candidates are scored in tuner.py.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from statclf.arguments import public_function
from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.evaluation.cross_validation import MetricLike, Selection
from statclf.evaluation.folds import DEFAULT_FOLDS, make_folds
from statclf.evaluation.given_folds import GivenFolds
from statclf.evaluation.search_folds import folds_by_default, folds_to_remember
from statclf.evaluation.validation_results import fold_labels, left_out_count, scheme_text
from statclf.inputs.accepted import Scalar, VectorLike
from statclf.models.core.fit import Fit
from statclf.models.core.interface import SomeFit, fit_of, kind_of_result
from statclf.selection.tuning_result import Tuning

if TYPE_CHECKING:
    from statclf.selection.tuner import Scores


@public_function
def tune(
    fit: SomeFit | Tuning[SomeFit],
    K: float | str = DEFAULT_FOLDS,
    metric: MetricLike | Sequence[MetricLike] | None = None,
    *,
    rule: str = "best",
    grid: Mapping[str, object] | pd.DataFrame | None = None,
    stratify: bool | str | VectorLike = False,
    repeats: float = 1,
    folds: GivenFolds | None = None,
    select: Selection | None = None,
    maximize: bool | None = None,
    positive: Scalar = None,
    cutoff: float | VectorLike | None = None,
    type: str | None = None,
    groups: str | VectorLike | None = None,
    weights: str | None = None,
    **arguments: object,
) -> Tuning[SomeFit]:
    """Cross-validate a fit with each value of some of its arguments, on shared folds, and fit the best to all the rows.

    Give each argument the values to try, as in `k=[1, 5, 25]` or `formula=["y ~ x", "y ~ poly(x, 2)"]`. Each candidate
    is what `update` makes of the fit. Several arguments give every combination, with the last changing fastest. A list
    as `cutoff` is tuned too, and so are the `s` of `glmnet` and the `id` of `regsubsets`. `grid` takes the same as a
    dict, for an argument such as `weights` whose name `tune` uses itself; or a frame with a row for each candidate.

    `rule="best"` takes the best mean score, and of equals the first. `rule="one_se"` takes the first candidate within
    one standard error of that, so list the simplest first. Of a list of metrics, the first decides. `maximize` says
    that a high score is better, where the metric doesn't show it. The other arguments are as in `cross_validate`.

    The result has the `results`, the `best` values and their `fit`, and it predicts and plots. The best score is
    optimistic. `cross_validate` of the result, or of its `fit`, gives an honest one by tuning again in each fold.

    R: none; nearest are `caret::train` and e1071's function of this name, which has other arguments.

    >>> set_seed(1)
    >>> tuned = tune(knn_model("mpg ~ wt + hp", data("mtcars"), scale=True), k=[1, 3, 9])
    >>> tuned.best
    {'k': 3}
    """
    from statclf.selection.tuner import Tuner
    from statclf.selection.tuning_folds import FoldScheme
    from statclf.selection.tuning_grid import has_several_values, settings_of

    start = _fit_to_tune(fit, K, weights)
    rule = one_of(rule, "rule", ("best", "one_se"))
    fixed_cutoff = None if has_several_values(cutoff) else cast(float | None, cutoff)
    given = settings_of(grid, arguments | {"cutoff": cutoff} if has_several_values(cutoff) else arguments)
    if fixed_cutoff is not None and "cutoff" in given[0]:
        raise StatclfError("cutoff is given both in grid and beside it. Give it once.")
    settings = given if fixed_cutoff is None else [setting | {"cutoff": fixed_cutoff} for setting in given]
    is_high = None if maximize is None else as_flag(maximize, "maximize")
    tuner = Tuner(settings, metric, positive, type, is_high, rule, select)

    candidates = tuner.grid_of(start, weights)
    refits = candidates.refits
    folds, groups = folds_by_default([refits], K, stratify, repeats, folds, groups)
    splits = make_folds(refits, K, stratify, repeats, folds, groups)
    scores = tuner.scores(candidates, splits)
    scheme = FoldScheme.of(refits, splits, K, stratify, folds)
    model = tuner.remembered_in(
        tuner.fitted(start, scores.chosen), candidates, scheme, folds_to_remember(splits, folds)
    )

    heading = scheme_text(splits, left_out_count(splits, scores.is_scored), fixed_cutoff)
    return Tuning(
        results=_results(given, scores),
        best=dict(given[scores.chosen]),
        fit=cast(SomeFit, model),
        metric=scores.metrics[0].name,
        rule=rule,
        folds=fold_labels(refits, splits),
        labels=[each.label for each in scores.metrics],
        heading=f"Tuning of {start.call.name} by {heading[0].lower()}{heading[1:]}",
        _chosen=scores.chosen,
        _best_scoring=scores.best,
    )


def _fit_to_tune(given: object, K: object, weights: object) -> Fit:
    """The fit, after refusing the slips that would put values to try where `tune` expects something else."""
    fit = fit_of(given)
    if not isinstance(fit, Fit):
        raise StatclfError(
            f"tune() needs a fitted model, not {kind_of_result(fit)}. Fit the model once with any values, as in "
            'tune(knn_model("y ~ x", d), k=[1, 5, 25]).'
        )
    if pd.api.types.is_list_like(K):
        raise StatclfError(
            "K is the number of folds. Give the values to try under the name of the model's argument, as in "
            "k=[1, 5, 25], or as grid=."
        )
    if pd.api.types.is_list_like(weights):
        raise StatclfError(
            "weights says what the fit's own weights mean, as in cross_validate. To try several weights of the model, "
            'give grid={"weights": [first, second]}.'
        )
    return fit


def _results(settings: list[dict[str, Any]], scores: "Scores") -> pd.DataFrame:
    columns = {name: _column([setting[name] for setting in settings]) for name in settings[0]}
    for place, metric in enumerate(scores.metrics):
        suffix = f"_{metric.name}" if place else ""
        columns[f"mean{suffix}"] = pd.Series(scores.means[:, place])
        columns[f"se{suffix}"] = pd.Series(scores.errors[:, place])
    return pd.DataFrame(columns)


def _column(values: list[Any]) -> pd.Series:
    """A column with one value in each cell, even if that is a list or None."""
    cells = np.fromiter(values, dtype=object, count=len(values))
    column = pd.Series(cells, dtype=object)
    return column.infer_objects() if all(map(np.isscalar, values)) else column
