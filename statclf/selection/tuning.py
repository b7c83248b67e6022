"""`tune`, which chooses the arguments of any model by cross-validation.

A *grid* has some values for each of some arguments, and a *candidate* is the model with one value of each. The grid is
read in tuning_grid.py, and the candidates are scored in tuner.py. e1071's form of the call, which starts with a fitting
function in place of a fit, goes on in function_tuning.py.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, overload

import pandas as pd

from statclf.errors import ArgumentError, StatclfError
from statclf.evaluation.cross_validation import MetricLike, Selection
from statclf.evaluation.folds import DEFAULT_FOLDS
from statclf.evaluation.given_folds import GivenFolds
from statclf.inputs.accepted import FrameLike, MatrixLike, PerRow, Scalar, VectorLike
from statclf.models.core.fit import Fit
from statclf.models.core.interface import SomeFit, fit_of, kind_of_result
from statclf.rlang.records import Trait, r_function
from statclf.selection.tune_control import TuneControl
from statclf.selection.tuning_result import FunctionTuning, Tuning

if TYPE_CHECKING:
    from statclf.selection.tuning_request import Request


@overload
def tune(
    fit: SomeFit | Tuning[SomeFit],
    K: float | str = ...,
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
) -> Tuning[SomeFit]: ...
@overload
def tune(
    fit: Callable[..., SomeFit],
    train_x: str | MatrixLike = ...,
    train_y: VectorLike | FrameLike | None = None,
    *,
    data: FrameLike | None = None,
    ranges: Mapping[str, object] | None = None,
    predict_func: Callable[..., object] | None = None,
    tunecontrol: TuneControl | None = None,
    **arguments: object,
) -> FunctionTuning[SomeFit]: ...
@overload
def tune(
    fit: Callable[..., object] | str,
    train_x: str | MatrixLike = ...,
    train_y: VectorLike | FrameLike | None = None,
    *,
    data: FrameLike | None = None,
    ranges: Mapping[str, object] | None = None,
    predict_func: Callable[..., object] | None = None,
    tunecontrol: TuneControl | None = None,
    **arguments: object,
) -> FunctionTuning[Fit]: ...
@r_function(  # type: ignore[misc]  # Each overload has its own names for the arguments in `positional`.
    "e1071::tune",
    traits=Trait.DRAWS,
    formals="METHOD=fit train.x train.y data validation.x validation.y ranges predict.func tunecontrol ...",
)
def tune(
    fit: Fit | Tuning[Fit] | Callable[..., object] | str,
    *positional: object,
    K: float | str = DEFAULT_FOLDS,
    metric: MetricLike | Sequence[MetricLike] | None = None,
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
    weights: PerRow | None = None,
    ranges: Mapping[str, object] | None = None,
    predict_func: Callable[..., object] | None = None,
    tunecontrol: TuneControl | None = None,
    **arguments: object,
) -> Tuning[Fit]:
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

    In e1071's form, `fit` is a fitting function or its name, and after it come a formula and `data`, or x and y. The
    values to try are in the dict `ranges`, whose first argument changes fastest, and further keywords go to the
    function. `tunecontrol` says how to resample, by default in R's 10 folds, and `predict_func(fit, newdata)` may
    replace `predict`. The result prints as R's, and also has `best_parameters`, `best_performance`, `best_model`,
    `performances` and `train_ind`.

    >>> set_seed(1)
    >>> tuned = tune(knn_model("mpg ~ wt + hp", data("mtcars"), scale=True), k=[1, 3, 9])
    >>> tuned.best
    {'k': 3}
    >>> set_seed(1)
    >>> rprint(tune(naiveBayes, "Species ~ .", data=data("iris"), ranges={"laplace": [0, 1]}).best_performance)
    [1] 0.04
    """
    given = locals()
    from statclf.selection.tuning_request import Request

    request = Request(**{each.name: given[each.name] for each in fields(Request)})
    if isinstance(fit, str) or callable(fit):
        from statclf.selection.function_call import FunctionCall
        from statclf.selection.function_tuning import tuned_function

        return tuned_function(FunctionCall.of(fit, positional, arguments), request, ranges, tunecontrol, predict_func)
    if any(each is not None for each in (ranges, predict_func, tunecontrol)):
        raise ArgumentError(
            "ranges, predict_func and tunecontrol go with a fitting function, as in "
            'tune(svm, "y ~ x", data=d, ranges={"cost": [1, 10]}). Of a fit, write tune(fit, cost=[1, 10], K=5).'
        )
    return _tuned_fit(fit, _with_positional(request, positional), arguments)


def _with_positional(request: "Request", positional: tuple[object, ...]) -> "Request":
    """After a fit, the arguments that have no name are `K` and `metric`."""
    by_place: dict[str, Any] = dict(zip(("K", "metric"), positional, strict=False))
    is_repeated = ("K" in by_place and request.K is not DEFAULT_FOLDS) or (
        "metric" in by_place and request.metric is not None
    )
    if len(positional) > len(by_place) or is_repeated:
        raise ArgumentError("After a fit, tune() takes only K and metric without their names, and each only once.")
    return replace(request, **by_place)


def _tuned_fit(given: object, request: "Request", arguments: dict[str, object]) -> Tuning[Fit]:
    from statclf.selection.tuning_grid import settings_of
    from statclf.selection.tuning_request import tuning_of

    start = _fit_to_tune(given, request.K, request.weights)
    settings = settings_of(request.grid, arguments | request.cutoffs_to_try)
    tuner = request.tuner_of(settings)
    candidates = tuner.grid_of(start, request.weights)
    splits, scheme, own_folds = request.folds_of(candidates.refits)
    scores = tuner.scores(candidates, splits)
    model = tuner.remembered_in(tuner.fitted(start, scores.chosen), candidates, scheme, own_folds)
    return tuning_of(request, settings, scores, model, candidates.refits, splits)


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
