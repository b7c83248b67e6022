"""The functions `pcr` and `plsr`: principal components regression and partial least squares, as in R's package pls.

Each fits a linear model for every *size*, which is a number of components, and may cross-validate them. As in pls, the
folds are called *segments*. The components come from `numerics/components.py`, and the result is in
`regression_fit.py`.

The calls of `r_function` and `r_method` tell the porter, which translates R scripts, how R's versions map to ours.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from statclf.base.draws.univariate import sample
from statclf.base.flags import as_flag
from statclf.errors import StatclfError, listing, one_of
from statclf.formulas.frame import ModelFrame, model_frame
from statclf.formulas.refills import Refills
from statclf.inputs.accepted import Contrasts, Env, FrameLike, Functions, NaAction, Subset
from statclf.inputs.matrices import dense
from statclf.inputs.vectors import as_count
from statclf.models.components.regression_estimate import fit_components
from statclf.models.components.regression_fit import ComponentRegression
from statclf.models.core.any_frame import frame_options
from statclf.models.core.classes import refuse_no_predictors, refuse_offset
from statclf.models.core.record import TERMS
from statclf.models.core.replay import keeps_call
from statclf.rlang.kinds import NAMED_MATRIX, Kind, OtherLayout, result
from statclf.rlang.records import Trait, r_function, r_method
from statclf.rlang.results import Given
from statclf.rlang.values import Matrix, numbers

# From the places of a segment's rows, to the predictors of all the rows for the model that is fitted without those.
_Predictors: TypeAlias = Callable[[np.ndarray], np.ndarray]

# A `Kind` describes an R result to the porter, and `_FORMALS` lists the arguments of R's functions in their order.
_AS_ARRAY = Kind(printout_differs=OtherLayout("R holds these numbers in an array of three dimensions."))
_FORMALS = "formula ncomp ... Y.add method center model x y weights segment.type length.seg jackknife trace stripped"


def _kind_of_fit(r_class: str, given: Given) -> Kind:
    """What the porter knows of the result, and of where its printouts differ from R's."""
    abridged = replace(NAMED_MATRIX, printout_differs="R prints the scores and loadings in a form of their own.")
    coefficients = replace(NAMED_MATRIX, printout_differs=_AS_ARRAY.printout_differs)
    kind = result(r_class, coefficients=coefficients, terms=TERMS, loadings=abridged, scores=abridged)
    if "subset" in given:
        return replace(kind, printout_differs="R's summary of this fit calls the rows outside the subset missing.")
    return kind


@r_function(
    "pls::pcr",
    returns=partial(_kind_of_fit, "pcr"),
    dropped="method=svdpc",
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS,
    formals=_FORMALS,
    among_columns="subset",
)
@keeps_call(name="pls::pcr", first=("formula", "ncomp"))
def pcr(
    formula: str,
    data: FrameLike | None = None,
    *,
    ncomp: float | None = None,
    subset: Subset | None = None,
    na_action: NaAction = "na.omit",
    scale: bool = False,
    validation: str = "none",
    segments: float | None = None,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
) -> ComponentRegression:
    """Regress on the first 1, 2… `ncomp` principal components of the predictors.

    `scale` gives each predictor unit variance first, and again within each fold. `validation` is "none", "LOO" or "CV",
    which has 10 random `segments`. The fit works with `summary`, `coef`, `predict`, `MSEP` and `validationplot`.

    >>> fit = pcr("mpg ~ disp + hp + wt", data=data("mtcars"), scale=True)
    >>> rprint(coef(fit, ncomp=1))
         disp        hp        wt
    -2.049783 -1.859877 -1.949431
    """
    frame = model_frame(formula, data, **frame_options(locals()))
    return _fit("svdpc", frame, data, ncomp, validation, scale, segments)


@r_function(
    "pls::plsr",
    returns=partial(_kind_of_fit, "plsr"),
    dropped="method=kernelpls",
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS,
    formals=_FORMALS,
    among_columns="subset",
)
@keeps_call(name="pls::plsr", first=("formula", "ncomp"))
def plsr(
    formula: str,
    data: FrameLike | None = None,
    *,
    ncomp: float | None = None,
    subset: Subset | None = None,
    na_action: NaAction = "na.omit",
    scale: bool = False,
    validation: str = "none",
    segments: float | None = None,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
) -> ComponentRegression:
    """Partial least squares: as `pcr`, but each component is chosen to covary with the response.

    >>> fit = plsr("mpg ~ disp + hp + wt", data=data("mtcars"), scale=True)
    >>> rprint(coef(fit, ncomp=1))
         disp        hp        wt
    -1.995714 -1.827630 -2.043062
    """
    frame = model_frame(formula, data, **frame_options(locals()))
    return _fit("kernelpls", frame, data, ncomp, validation, scale, segments)


def _fit(
    method: str,
    frame: ModelFrame,
    data: FrameLike | None,
    ncomp: float | None,
    validation: str,
    scale: bool,
    segments: float | None,
) -> ComponentRegression:
    """Fit and validate a model of each size. `method` is pls's name: "svdpc" for `pcr`, or "kernelpls" for `plsr`."""
    x, y = _predictors_and_response(frame)
    scale = as_flag(scale, "scale")
    # Centred predictors have at most one component fewer than they have rows.
    most = min(len(y) - 1, x.shape[1])
    wanted = most if ncomp is None else as_count(ncomp, "ncomp", 1, most)
    held_out, segments_text = _segments(len(y), validation, segments)
    fewest_training_rows = len(y) - max(map(len, held_out), default=0)
    largest_size = min(wanted, fewest_training_rows - 1)
    if largest_size < 1:
        raise StatclfError(f"{len(y)} rows are too few to fit a component.")

    # The path holds the models of all sizes from 0, and its predictions have a column for each.
    path, components = fit_components(x, y, method, largest_size, scale)
    errors = {"train": np.mean((path.predictions(x) - y[:, None]) ** 2, axis=0)}
    if held_out:
        errors |= _cross_validated_errors(
            _predictors_by_segment(frame, data, x), y, held_out, method, scale, errors["train"]
        )
    return ComponentRegression._of(
        frame,
        path,
        method=method,
        # These are R's names for the predictors' sum of squares that each component explains, and for their total.
        Xvar=pd.Series(components.x_squares, [f"Comp {number}" for number in range(1, largest_size + 1)]),
        Xtotvar=float(np.sum(path.scaled(x) ** 2)),
        _projection=components.projection,
        _loadings=components.loadings,
        _mean_squared_errors=errors,
        _segments_text=segments_text,
        _omitted_count=frame.omitted,
    )


def _predictors_and_response(frame: ModelFrame) -> tuple[np.ndarray, np.ndarray]:
    contents = frame.response_contents
    if isinstance(frame.response, Matrix) or contents is None or contents.kind not in ("numeric", "logical"):
        raise StatclfError(f"The response {frame.response_label} must be one column of numbers.")
    refuse_offset(frame, "A regression on components")
    refuse_no_predictors(frame)
    return dense(frame.features(), "x"), numbers(frame.response)


def _segments(row_count: int, validation: str, segments: float | None) -> tuple[list[np.ndarray], str]:
    """The rows of each segment, and the words for them in a printout. Without validation there are none."""
    validation = one_of(validation, "validation", ("none", "CV", "LOO"))
    if segments is not None and validation != "CV":
        raise StatclfError('segments goes with validation="CV".')
    if validation == "none":
        return [], ""
    count = row_count
    if validation == "CV":
        count = as_count(min(10, row_count) if segments is None else segments, "segments", 2, row_count)
    if count == row_count:
        return [np.array([row]) for row in range(row_count)], f"{row_count} leave-one-out"
    # As in pls, the shuffled rows are dealt out to the segments in turn.
    shuffled = sample(row_count).to_numpy() - 1
    return [shuffled[first::count] for first in range(count)], f"{count} random"


def _predictors_by_segment(frame: ModelFrame, data: FrameLike | None, x: np.ndarray) -> _Predictors:
    """Every segment has the fit's own predictors `x`, unless `impute` must fill their gaps without its rows."""
    refills = Refills.of(frame, data)
    if refills is None:
        return lambda rows: x

    def refilled(rows: np.ndarray) -> np.ndarray:
        try:
            return dense(refills.without(rows).features(), "x")
        except StatclfError as error:
            raise StatclfError(f"Without row {listing(frame.labels[rows])}: {error}") from None

    return refilled


def _cross_validated_errors(
    predictors_without: _Predictors,
    y: np.ndarray,
    held_out: list[np.ndarray],
    method: str,
    scale: bool,
    training_errors: np.ndarray,
) -> dict[str, np.ndarray]:
    """The mean squared error of prediction for each size from 0, by two estimates.

    "CV" is the error on the held-out rows. It is too high, because each of its models lacked some rows. "adjCV" takes
    away how much worse those models are, on all the rows, than the full fit is (Mevik and Cederkvist 2004).
    """
    n = len(y)
    largest_size = len(training_errors) - 1
    on_held_out = np.zeros(largest_size + 1)
    on_all_rows = np.zeros(largest_size + 1)
    for rows in held_out:
        x = predictors_without(rows)
        path, _ = fit_components(np.delete(x, rows, axis=0), np.delete(y, rows), method, largest_size, scale)
        squared_errors = (path.predictions(x) - y[:, None]) ** 2
        on_held_out += squared_errors[rows].sum(axis=0) / n
        on_all_rows += squared_errors.mean(axis=0) * len(rows) / n
    adjusted = on_held_out + training_errors - on_all_rows
    # As in pls, the model with no component always has its leave-one-out error, which has this closed form.
    error_of_mean = training_errors[0] * (n / (n - 1)) ** 2
    on_held_out[0] = error_of_mean
    adjusted[0] = error_of_mean
    return {"CV": on_held_out, "adjCV": adjusted}


# What the porter knows of R's methods for these fits.

r_method(
    "predict",
    "pcr",
    "plsr",
    returns=_AS_ARRAY,
    traits=Trait.SWALLOWS,
    formals="object newdata ncomp comps type na.action",
    dropped="type=response",
)
r_method("summary", "pcr", "plsr", returns=lambda given: Kind(printout_differs=given.first.printout_differs))
r_method("coef", "pcr", "plsr", returns=_AS_ARRAY)
r_method("fitted", "pcr", "plsr", returns=_AS_ARRAY)
r_method("residuals", "pcr", "plsr", returns=_AS_ARRAY)
