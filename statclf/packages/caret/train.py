"""caret's `train`: score each candidate of a grid on resamples of the rows, choose one, and fit it to all of them.

`train` checks the arguments, and `_trained` does the work. A seed gives caret's results, because the random stream is
used as caret uses it. One number is drawn to seed the resamples. Then a seed is drawn for each fit, and the stream is
left where the seed of the final fit puts it.
"""

from typing import Any

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.values import check_size
from statclf.errors import ArgumentError, StatclfError, UnsupportedError, listing, quoted, suggestion, warn
from statclf.inputs.accepted import (
    Contrasts,
    Env,
    FrameLike,
    Functions,
    MatrixLike,
    NaAction,
    PerRow,
    Subset,
    VectorLike,
)
from statclf.inputs.frames import as_data
from statclf.inputs.names import valid_names
from statclf.inputs.vectors import as_count
from statclf.internal import internal_dataclass
from statclf.models.core.any_frame import frame_options, is_formula_form
from statclf.models.core.replay import keeps_call
from statclf.packages.caret.choosing import chosen_row, metric_and_direction, numbered_rows, of_chosen, results_table
from statclf.packages.caret.control import Resample, TrainControl, resamples_of, trainControl
from statclf.packages.caret.methods import METHODS, Arguments, Method, Outcome
from statclf.packages.caret.preprocess import checked_methods
from statclf.packages.caret.resampling import HeldOut, Resampling, batches_of, prediction_frame, scores_of, seed_numbers
from statclf.packages.caret.train_data import TrainData, frame_of_columns, frame_of_formula, prepared
from statclf.packages.caret.train_fit import ImputingEstimate, Train, TrainEstimate
from statclf.packages.caret.train_kinds import kind_of_train, note_on_train
from statclf.printing.cells import format_cells, label_texts
from statclf.progress import print_trace
from statclf.random import reseed, sample_positions, stream_from, stream_state, uniforms
from statclf.rlang.records import Trait, r_function
from statclf.rlang.state import within_fold

_LARGEST_INTEGER = 2**31 - 1
_LARGEST_SEED = 1_000_000
_TRIAL_ROWS = 10


@internal_dataclass(eq=False, kw_only=True)
class _Plan:
    """The arguments of `train` that say nothing of the rows, and so stay the same when it is run on other ones."""

    method_name: str
    step_names: list[str]
    metric: str | None
    maximize: bool | None
    control: TrainControl
    grid: pd.DataFrame | None
    length: int
    options: Arguments


@r_function(
    "caret::train",
    returns=kind_of_train,
    traits=Trait.NEEDS_ROWS | Trait.DRAWS,
    formula_formals="x data method preProcess",
    among_columns="subset weights",
    note=note_on_train,
    r_defaults={"like_r": True},
)
def train(
    x: str | MatrixLike | None = None,
    y: FrameLike | VectorLike | None = None,
    method: str = "rf",
    preProcess: str | VectorLike | None = None,
    *,
    form: str | None = None,
    data: FrameLike | None = None,
    weights: PerRow | None = None,
    metric: str | None = None,
    maximize: bool | None = None,
    trControl: TrainControl | None = None,
    tuneGrid: FrameLike | None = None,
    tuneLength: float | None = None,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    like_r: bool = False,
    **options: object,
) -> Train:
    """Tune a model by resampling, and fit the best candidate to all the rows.

    It takes a formula and data, or `x` and `y`. A numeric response asks for a regression, even if it is 0 and 1.
    `method` is "glm", "lm", "lda", "qda", "knn", "glmnet" or "multinom", and further keywords go to that model.

    `tuneGrid` has a row for each candidate. Without it, each parameter gets `tuneLength` values, by default 3.
    `trControl` says how to resample, by default with 25 bootstrap samples. The candidate with the best mean `metric` is
    chosen, by default the accuracy or the RMSE. `preProcess` names steps of `preProcess`, which are learnt again in
    each resample. A missing value is refused, unless `na_action` is "omit", or "pass" with the step "medianImpute".

    With `like_r`, `predict` drops the rows that have a missing value, and terms such as `scale(x)` are learnt only
    once. The manual's page on caret lists the other differences.

    >>> set_seed(1)
    >>> fit = train("Species ~ .", data("iris"), method="knn", trControl=trainControl("cv", 5))
    >>> rprint(fit.results[["k", "Accuracy"]])
      k  Accuracy
    1 5 0.9666667
    """
    if isinstance(x, str) and form is None:
        form, x = x, None
    if form is not None and data is None:
        data, y = y, None  # type: ignore[assignment]
    if preProcess is None:
        preProcess = options.pop("preProc", None)  # type: ignore[assignment]
    control = trainControl() if trControl is None else trControl
    if not isinstance(control, TrainControl):
        raise StatclfError("trControl must be a result of trainControl().")
    if tuneLength is None:
        tuneLength = 1 if control.method == "none" else 3
    check_method(method, [*options, *(["weights"] if weights is not None else [])])
    plan = _Plan(
        method_name=method,
        step_names=[] if preProcess is None else checked_methods(preProcess),
        metric=metric,
        maximize=None if maximize is None else as_flag(maximize, "maximize"),
        control=control,
        grid=None if tuneGrid is None else _checked_grid(tuneGrid, METHODS[method]),
        length=as_count(tuneLength, "tuneLength", 1, 1000),
        options=options,
    )
    like_r = as_flag(like_r, "like_r")
    of_frame: dict[str, Any] = {**frame_options(locals())}
    return _trained(formula=form, data=data, x=x, y=y, plan=plan, like_r=like_r, **of_frame)


def check_method(name: object, options: list[str]) -> None:
    """Refuse a method that statclf lacks, or further arguments that its model does not take."""
    if not isinstance(name, str) or name not in METHODS:
        raise UnsupportedError(f"statclf's train has no method '{name}'. It has {quoted(METHODS)}.")
    method = METHODS[name]
    for option in options:
        if option.rstrip("_") in method.parameters and option not in method.options:
            raise ArgumentError(f"{option} is a tuning parameter of {name}. Give its values in tuneGrid.")
        if option not in method.options:
            hint = suggestion(option, [*method.options, "trControl", "tuneGrid", "tuneLength", "preProcess"])
            raise ArgumentError(f"train has no argument {option} for the method {name}.{hint}")


def _checked_grid(given: FrameLike, method: Method) -> pd.DataFrame:
    """Its distinct rows. Old scripts start the names of the columns with a dot."""
    grid = as_data(given, "tuneGrid").rename(columns=lambda name: str(name).removeprefix(".").removesuffix("_"))
    if sorted(grid.columns) != sorted(method.parameters) or not len(grid):
        raise StatclfError(f"tuneGrid must have the columns {listing(method.parameters)}, and at least one row.")
    if grid.isna().any(axis=None):
        raise StatclfError("tuneGrid has a missing value.")
    return grid[list(method.parameters)].drop_duplicates().reset_index(drop=True)


@keeps_call(name="train")
def _trained(
    *,
    formula: str | None = None,
    data: FrameLike | None = None,
    x: Any = None,
    y: Any = None,
    plan: _Plan,
    weights: PerRow | None = None,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    like_r: bool = False,
) -> Train:
    """The call that a result keeps, and that `cross_validate` repeats on the training rows of each fold."""
    options: dict[str, Any] = {**frame_options(locals()), "like_r": like_r}
    if is_formula_form("train", "y", x, y, formula, data=data, contrasts=contrasts, functions=functions, env=env):
        assert formula is not None
        source = {"formula": formula, "data": data, "options": options}
        rows = TrainData(frame_of_formula(formula, data, options), plan.step_names, source, like_r)
    else:
        rows = TrainData(frame_of_columns(x, y, options), plan.step_names, None, like_r)
    return _tuned(rows, plan)


def _tuned(data: TrainData, plan: _Plan) -> Train:
    method = METHODS[plan.method_name]
    control = plan.control
    _check_response(data, plan)
    steps = data.steps_for(data.x)
    x = prepared(data.x, steps)
    grid = method.grid(x, data.y, plan.length) if plan.grid is None else plan.grid
    options = plan.options | ({} if data.frame.weights is None else {"weights": data.frame.weights})
    resamples = _drawn_resamples(control, data.y)

    if resamples:
        seeds, final_seed = _drawn_seeds(method, grid, resamples, data)
        work = Resampling(
            method_name=plan.method_name,
            data=data,
            x=x,
            grid=grid,
            options=options,
            control=control,
            resamples=resamples,
            seeds=seeds,
        )
        fields = _chosen(work, plan)
        reseed(final_seed)
    else:
        fields = _without_resampling(data, grid, plan)

    [best] = fields["bestTune"].to_dict("records")
    if control.verboseIter:
        print_trace(_last_line_of_trace(fields["bestTune"], is_tuned=len(grid) > 1 or not resamples))
    if data.like_r and method.has_fitted_values:  # R's final model has valid names for its rows, as X1 for 1.
        x = x.set_axis(valid_names(label_texts(x.index)))
    kind = ImputingEstimate if "medianImpute" in plan.step_names else TrainEstimate
    estimate = kind(
        count=len(x),
        classes=data.classes,
        method_name=plan.method_name,
        model=method.fit(x, data.y, best, options, data.like_r),
        best=best,
        steps=steps,
        draws_ties=data.like_r or method.always_draws_ties,
    )
    return Train._of(data.frame, estimate, _control=control, _resamples=resamples, **fields)


def _check_response(data: TrainData, plan: _Plan) -> None:
    """Refuse a response that the method or the metric does not suit."""
    name = plan.method_name
    method = METHODS[name]
    outcome = Outcome.of_response(data.y)
    response = data.frame.response_label if data.frame.design.has_formula else "y"
    is_number = outcome is Outcome.NUMBER
    if outcome not in method.outcomes:
        suited = quoted(other for other, each in METHODS.items() if outcome in each.outcomes)
        kind = "is numeric" if is_number else f"has {len(data.y.cat.categories)} classes"
        cure = f" If its values are classes, write factor({response})." if is_number else ""
        raise StatclfError(f"{response} {kind}, which the method {name} cannot predict. Use one of {suited}.{cure}")
    if plan.metric in (("Accuracy", "Kappa", "ROC") if is_number else ("RMSE", "Rsquared")):
        cure = f" If its values are classes, write factor({response})." if is_number else ""
        raise StatclfError(f"The metric {plan.metric} does not apply to the response {response}.{cure}")
    if plan.metric == "ROC" and not plan.control.classProbs:
        raise StatclfError("The metric ROC needs trainControl(classProbs=True, summaryFunction=twoClassSummary).")
    if data.factor_columns and not method.takes_factors:
        raise StatclfError(f"The method {name} needs numbers in x. To make dummies of its factors, use a formula.")
    if is_number and data.y.nunique() == 2:
        warn(f"This is a regression, but {response} has only two values. To classify, write factor({response}).")
    if is_number and plan.control.classProbs:
        warn("A regression has no class probabilities, so classProbs has no effect.")


def _drawn_resamples(control: TrainControl, y: pd.Series) -> list[Resample]:
    """They are drawn from a seed of their own, so they take only that seed from the stream."""
    if control.index is not None and within_fold.get():
        raise StatclfError("The index of trainControl is for all the rows. To train again in each fold, leave it out.")
    [seed] = sample_positions(_LARGEST_INTEGER, 1) + 1
    with stream_from(stream_state()):
        reseed(seed)
        return resamples_of(control, y)


def _drawn_seeds(
    method: Method, grid: pd.DataFrame, resamples: list[Resample], data: TrainData
) -> tuple[np.ndarray, int]:
    """A seed for each resample and candidate, and one for the final fit."""
    width = 1 if data.classes is None else len(data.classes.groups)
    check_size(sum(len(each.held_out) for each in resamples), len(grid) * width)
    numbers = seed_numbers(method, batches_of(method, grid))
    count = len(resamples) * (numbers.max() + 1) + 1
    seeds = sample_positions(_LARGEST_SEED, count, replace=count > _LARGEST_SEED) + 1
    return seeds[:-1].reshape(len(resamples), -1)[:, numbers], seeds[-1]


def _default_metric(data: TrainData) -> str:
    return "RMSE" if data.classes is None else "Accuracy"


def _chosen(work: Resampling, plan: _Plan) -> dict[str, Any]:
    """Resample, score and choose. It gives the fields of the result that tell of this."""
    data, grid, control = work.data, work.grid, work.control
    found = work.held_out()
    if control.verboseIter:
        print_trace("Aggregating results" + "\nSelecting tuning parameters" * (len(grid) > 1))
    is_pooled = control.method == "LOOCV"
    scores = pd.DataFrame(
        [scores_of(each, data, control, plan.method_name) for each in found], [each.candidate for each in found]
    )
    names = list(scores.columns)
    metric, maximize = metric_and_direction(plan.metric or _default_metric(data), plan.maximize, names)
    results = results_table(grid, scores, has_spread=not is_pooled)
    row = chosen_row(results, work.method, metric, maximize, control.selectionFunction, len(work.resamples))
    best = results.loc[[row], grid.columns]
    [place] = np.flatnonzero((grid == best.iloc[0]).all(axis=1))
    return {
        "results": results,
        "bestTune": best,
        "resample": None if is_pooled else _resample_table(work, found, scores, best),
        "pred": _saved_predictions(work, found, best),
        "metric": metric,
        "maximize": maximize,
        "perfNames": np.array(names, dtype=object),
        "_confusions": None if is_pooled else _confusions([each for each in found if each.candidate == place], data),
    }


def _resample_table(
    work: Resampling, found: list[HeldOut], scores: pd.DataFrame, best: pd.DataFrame
) -> pd.DataFrame | None:
    if work.control.returnResamp == "none":
        return None
    candidates = work.grid.iloc[scores.index]
    parts = [candidates, scores] if work.method.shares_fits_in_r else [scores, candidates]
    table = pd.concat(map(numbered_rows, parts), axis=1).assign(Resample=[each.resample for each in found])
    if work.control.returnResamp == "all":
        return table
    return of_chosen(table, best, work.data.like_r).drop(columns=best.columns)


def _saved_predictions(work: Resampling, found: list[HeldOut], best: pd.DataFrame) -> pd.DataFrame | None:
    """caret keeps those of leave-one-out even if it is not asked to."""
    control = work.control
    is_pooled = control.method == "LOOCV"
    if control.savePredictions == "none" and not is_pooled:
        return None
    sizes = [len(each.rows) for each in found]
    predictions = pd.concat([prediction_frame(each, work.data, control.classProbs) for each in found])
    candidates = work.grid.iloc[np.repeat([each.candidate for each in found], sizes)]
    table = pd.concat(map(numbered_rows, (predictions, candidates)), axis=1)
    if is_pooled:
        table = numbered_rows(table.sort_values("rowIndex", kind="stable"))
    else:
        table["Resample"] = np.repeat([each.resample for each in found], sizes)
    return of_chosen(table, best, work.data.like_r) if control.savePredictions == "final" else table


def _confusions(found: list[HeldOut], data: TrainData) -> np.ndarray | None:
    if data.classes is None:
        return None
    count = len(data.classes.groups)
    tables = np.zeros((len(found), count + 1, count))  # The last row takes the rows that have no prediction.
    for table, each in zip(tables, found, strict=True):
        np.add.at(table, (each.predicted, data.y.array.codes[each.rows]), 1)
    return tables[:, :count]


def _without_resampling(data: TrainData, grid: pd.DataFrame, plan: _Plan) -> dict[str, Any]:
    if len(grid) > 1:
        raise StatclfError('With method="none" there is no way to choose among candidates. Give tuneGrid one row.')
    names = list(scores_of(_trial_predictions(data, plan.control.classProbs), data, plan.control, plan.method_name))
    metric, maximize = metric_and_direction(plan.metric or _default_metric(data), plan.maximize, names)
    return {
        "results": pd.DataFrame(columns=[*names, *grid.columns]),
        "bestTune": numbered_rows(grid),
        "resample": None,
        "pred": None,
        "metric": metric,
        "maximize": maximize,
        "perfNames": np.array(names, dtype=object),
        "_confusions": None,
    }


def _trial_predictions(data: TrainData, has_probabilities: bool) -> HeldOut:
    """Random predictions, whose scores show the names of the metrics. They take the draws that caret's do."""
    n = len(data.y)
    size = min(n, _TRIAL_ROWS)
    for _ in ("pred", "obs"):
        sample_positions(n if data.classes is None else size, size)
    width = 0 if data.classes is None else len(data.classes.groups)
    shares = uniforms(size * width).reshape(size, width) if has_probabilities else np.ones((size, width))
    if data.frame.weights is not None:
        sample_positions(n, size)
    rows = sample_positions(n, size)
    if data.classes is None:
        return HeldOut("", 0, rows, data.y.to_numpy()[rows[::-1]], shares)
    return HeldOut("", 0, rows, shares.argmax(axis=1), shares / shares.sum(axis=1, keepdims=True))


def _last_line_of_trace(best: pd.DataFrame, *, is_tuned: bool) -> str:
    settings = ", ".join(f"{name} = {format_cells(values, 3)[0]}" for name, values in best.items())
    return f"Fitting {settings if is_tuned else 'final model'} on full training set"
