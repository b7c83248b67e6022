"""caret's `train`: score each candidate of a grid on resamples of the rows, choose one, and fit it to all of them.

`train` checks the arguments, and `_trained` does the work. A seed gives caret's results, because the random stream is
used as caret uses it. One number is drawn to seed the resamples. A default grid may draw next. Then a seed is drawn
for each fit, and the stream is left where the seed of the final fit puts it.
"""

from contextlib import nullcontext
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
from statclf.models.core.call import r_name
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of, estimate_of, with_parts
from statclf.models.core.replay import keeps_call
from statclf.models.core.training import Training
from statclf.packages.caret.balancing import balanced_rows
from statclf.packages.caret.choosing import fields_of_choice, fields_without_choice, numbered_rows
from statclf.packages.caret.control import Resample, TrainControl, resamples_of, trainControl
from statclf.packages.caret.method import Arguments, Candidate, Method, Outcome
from statclf.packages.caret.methods import METHODS
from statclf.packages.caret.out_of_bag import OutOfBag, out_of_bag_control
from statclf.packages.caret.preprocess import PreProcess, checked_methods
from statclf.packages.caret.resampling import Resampling, batches_of, in_order_of_fitting, seed_numbers
from statclf.packages.caret.train_data import TrainData, frame_of_columns, frame_of_formula, preparation_by, prepared
from statclf.packages.caret.train_fit import Train, TrainEstimate
from statclf.packages.caret.train_kinds import kind_of_train, note_on_train
from statclf.printing.cells import format_cells, label_texts
from statclf.progress import print_trace
from statclf.random import reseed, sample_positions, stream_from, stream_state
from statclf.rlang.records import Trait, r_function
from statclf.rlang.state import within_fold

_LARGEST_INTEGER = 2**31 - 1
_LARGEST_SEED = 1_000_000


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
    `method` is "glm", "lm", "lda", "qda", "knn", "glmnet", "multinom", "rpart", "rf", "gbm", "svmLinear" or
    "svmRadial", and further keywords go to that model.

    `tuneGrid` has a row for each candidate. Without it, each parameter gets `tuneLength` values, by default 3.
    `trControl` says how to resample, by default with 25 bootstrap samples. The candidate with the best mean `metric` is
    chosen, by default the accuracy or the RMSE. `preProcess` names steps of `preProcess`, which are learnt again in
    each resample. A missing value is refused, unless `na_action` is "omit", or "pass" with the step "medianImpute" or
    the method "rpart" or "gbm".

    With `like_r`, `predict` drops the rows that have a missing value, and terms such as `scale(x)` are learnt only
    once. The manual's page on caret lists the other differences.

    >>> set_seed(1)
    >>> fit = train("Species ~ .", data("iris"), method="knn", trControl=trainControl("cv", 5))
    >>> rprint(fit.results[["k", "Accuracy"]])
      k  Accuracy
    1 5 0.9600000
    2 7 0.9800000
    3 9 0.9733333
    """
    if isinstance(x, str) and form is None:
        form = x
        x = None
    if form is not None and data is None:
        data = y  # type: ignore[assignment]
        y = None
    if preProcess is None:
        preProcess = options.pop("preProc", None)  # type: ignore[assignment]
    control = trainControl() if trControl is None else trControl
    if not isinstance(control, TrainControl):
        raise StatclfError("trControl must be a result of trainControl().")
    if tuneLength is None:
        tuneLength = 1 if control.method == "none" else 3
    check_method(method, [*options, *(["weights"] if weights is not None else [])])
    like_r = as_flag(like_r, "like_r")
    plan = _Plan(
        method_name=method,
        step_names=[] if preProcess is None else checked_methods(preProcess),
        metric=metric,
        maximize=None if maximize is None else as_flag(maximize, "maximize"),
        control=out_of_bag_control(control, method, like_r) if control.method == "oob" else control,
        grid=None if tuneGrid is None else _checked_grid(tuneGrid, METHODS[method]),
        length=as_count(tuneLength, "tuneLength", 1, 1000),
        options=options,
    )
    of_frame: dict[str, Any] = {**frame_options(locals())}
    return _trained(formula=form, data=data, x=x, y=y, plan=plan, like_r=like_r, **of_frame)


def check_method(name: object, options: list[str]) -> None:
    """Refuse a method that statclf lacks, or further arguments that its model does not take."""
    if not isinstance(name, str) or name not in METHODS:
        raise UnsupportedError(f"statclf's train has no method '{name}'. It has {quoted(METHODS, len(METHODS))}.")
    method = METHODS[name]
    for option in options:
        if r_name(option) in method.parameters and option not in method.options:
            raise ArgumentError(f"{option} is a tuning parameter of {name}. Give its values in tuneGrid.")
        if option not in method.options:
            hint = suggestion(option, [*method.options, "trControl", "tuneGrid", "tuneLength", "preProcess"])
            raise ArgumentError(f"train has no argument {option} for the method {name}.{hint}")


def _checked_grid(given: FrameLike, method: Method) -> pd.DataFrame:
    """Its distinct rows. Old scripts start the names of the columns with a dot, which a keyword spells as _."""
    grid = as_data(given, "tuneGrid").rename(columns=lambda name: r_name(str(name).lstrip("._")))
    if sorted(grid.columns) != sorted(method.parameters) or not len(grid):
        raise StatclfError(f"tuneGrid must have the columns {listing(method.parameters)}, and at least one row.")
    if grid.isna().any(axis=None):
        raise StatclfError("tuneGrid has a missing value.")
    if not method.keeps_order_of_grid:
        grid = grid[list(method.parameters)]
    return grid.drop_duplicates().reset_index(drop=True)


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
    method = METHODS[plan.method_name]
    if is_formula_form("train", "y", x, y, formula, data=data, contrasts=contrasts, functions=functions, env=env):
        assert formula is not None
        source = {"formula": formula, "data": data, "options": options}
        rows = TrainData(frame_of_formula(formula, data, options), plan.step_names, source, like_r, method)
    else:
        rows = TrainData(frame_of_columns(x, y, options), plan.step_names, None, like_r, method)
    return _tuned(rows, plan)


def _tuned(data: TrainData, plan: _Plan) -> Train:
    method = METHODS[plan.method_name]
    control = plan.control
    _check_response(data, plan)
    steps = data.steps_for(data.x)
    x = prepared(data.x, steps)
    options = plan.options | ({} if data.frame.weights is None else {"weights": data.frame.weights})
    resamples = _drawn_resamples(control, data.y)
    grid = method.grid(x, data.y, plan.length) if plan.grid is None else plan.grid
    grid = in_order_of_fitting(method, grid)

    if resamples:
        seeds, final_seed = _drawn_seeds(method, grid, control, resamples, data)
        kind_of_work = OutOfBag if control.method == "oob" else Resampling
        work = kind_of_work(
            method_name=plan.method_name,
            data=data,
            x=x,
            grid=grid,
            options=method.for_probabilities | options if control.classProbs else options,
            control=control,
            resamples=resamples,
            seeds=seeds,
        )
        fields = fields_of_choice(work, plan.metric, plan.maximize)
        reseed(final_seed)
    else:
        fields = fields_without_choice(data, grid, control, plan.method_name, plan.metric, plan.maximize)

    [best] = fields["bestTune"].to_dict("records")
    if control.verboseIter:
        print_trace(_last_line_of_trace(fields["bestTune"], is_tuned=len(grid) > 1 or not resamples))
    y = data.y
    if control.sampling is not None:
        x, y, steps = _balanced(data, control.sampling)
    elif data.like_r and (method.has_fitted_values or method.has_residuals):
        # R's final model has valid names for its rows, as X1 for 1.
        x = x.set_axis(valid_names(label_texts(x.index)))
    # The result always has probabilities. Where R would fit none, their random folds take nothing from the stream.
    is_extra = bool(method.for_probabilities) and not control.classProbs
    with stream_from(stream_state()) if is_extra else nullcontext():
        needed = method.for_probabilities if data.classes is not None else {}
        model, final = _final_models(method, method.fit(x, y, best, options | needed, data.like_r), best)
    estimate = TrainEstimate(
        count=len(data.y),
        classes=data.classes,
        model=model,
        preparation=preparation_by(steps, data.x),
        ties=method.tie_rule(data.like_r, control.classProbs) if data.like_r or method.ties_are_common else "first",
        numbers_rows=Outcome.of_response(data.y) in method.drops_row_names or method.lacks_row_names(final),
        method_name=plan.method_name,
        final=final,
        steps=steps,
        control=control,
        resamples=resamples,
        confusions=fields.pop("confusions"),
        is_like_r=data.like_r,
    )
    return Train(_design=data.frame.design, _estimate=estimate, _training=Training(frame=data.frame), **fields)


def _balanced(data: TrainData, sampling: str) -> tuple[pd.DataFrame, pd.Series, PreProcess | None]:
    """The prepared predictors and the classes of the rows that `sampling` draws, and the steps as learnt from those."""
    drawn = balanced_rows(sampling, data.y.array, data.x.shape[1])
    x = numbered_rows(data.x.iloc[drawn])
    steps = data.steps_for(x)
    return prepared(x, steps), data.y.iloc[drawn].set_axis(x.index), steps


def _final_models(method: Method, fit: Fit, best: Candidate) -> tuple[Fit, Fit]:
    """The fit made to predict by the `best` candidate, and the fit as caret's `finalModel` has it."""
    final = method.finished(fit, best)
    if not method.path:
        return fit, final
    chosen = method.path_of(final).chosen(final, best[method.path])
    return with_parts(fit, design_of(fit), estimate_of(chosen)), final


def _check_response(data: TrainData, plan: _Plan) -> None:
    """Refuse a response that the method or the metric does not suit."""
    name = plan.method_name
    method = METHODS[name]
    outcome = Outcome.of_response(data.y)
    response = data.frame.response_label if data.frame.design.has_formula else "y"
    is_number = outcome is Outcome.NUMBER
    if outcome not in method.outcomes:
        suited = quoted((other for other, each in METHODS.items() if outcome in each.outcomes), len(METHODS))
        kind = "is numeric" if is_number else f"has {len(data.y.cat.categories)} classes"
        cure = f" If its values are classes, write factor({response})." if is_number else ""
        raise StatclfError(f"{response} {kind}, which the method {name} cannot predict. Use one of {suited}.{cure}")
    if plan.metric in (("Accuracy", "Kappa", "ROC") if is_number else ("RMSE", "Rsquared")):
        cure = f" If its values are classes, write factor({response})." if is_number else ""
        raise StatclfError(f"The metric {plan.metric} does not apply to the response {response}.{cure}")
    if plan.metric == "ROC" and not plan.control.classProbs:
        raise StatclfError("The metric ROC needs trainControl(classProbs=True, summaryFunction=twoClassSummary).")
    if plan.control.sampling is not None and (is_number or data.frame.weights is not None):
        raise StatclfError("The sampling of trainControl balances classes. It takes no numeric response or weights.")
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
    method: Method, grid: pd.DataFrame, control: TrainControl, resamples: list[Resample], data: TrainData
) -> tuple[np.ndarray, int]:
    """A seed for each resample and candidate, and one for the final fit."""
    width = 1 if data.classes is None else len(data.classes.groups)
    check_size(sum(len(each.held_out) for each in resamples), len(grid) * width)
    numbers = seed_numbers(method, batches_of(method, grid, control))
    count = len(resamples) * (numbers.max() + 1) + 1
    seeds = sample_positions(_LARGEST_SEED, count, replace=count > _LARGEST_SEED) + 1
    return seeds[:-1].reshape(len(resamples), -1)[:, numbers], seeds[-1]


def _last_line_of_trace(best: pd.DataFrame, *, is_tuned: bool) -> str:
    settings = ", ".join(f"{name} = {format_cells(values, 3)[0]}" for name, values in best.items())
    return f"Fitting {settings if is_tuned else 'final model'} on full training set"
