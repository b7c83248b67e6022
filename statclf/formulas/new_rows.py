"""New rows, coded as the fit's were. Results for the incomplete ones are missing."""

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnpredictedWarning, listing, warn
from statclf.formulas.design import MATRIX, Design, MatrixLayout
from statclf.formulas.frame import ModelFrame, parsed_argument
from statclf.formulas.matrix_frame import complete_rows, with_text_names
from statclf.formulas.row_checks import WeightCheck, infinite_rows, refuse_infinite
from statclf.formulas.used_rows import numeric_argument, offsets_of, taken, undefined_rows
from statclf.inputs.accepted import NewData, PerRow, VectorLike
from statclf.inputs.features import as_rows, finite_column, new_features
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import dense, matching_columns
from statclf.inputs.records import NamedColumns, as_new_columns, as_new_data
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import NEW_DATA, Evaluator
from statclf.rlang.state import UnseenLevel
from statclf.rlang.tree import Expression, Invocation, names_in
from statclf.rlang.values import missing, surely_finite


def new_frame(
    design: Design,
    newdata: NewData,
    *,
    offset: VectorLike | None = None,
    skips_unseen: bool = False,
    keeps_missing_predictors: bool = False,
) -> ModelFrame:
    """`offset` is for a fit whose own was a vector. With `skips_unseen`, a row with a new level is incomplete."""
    if design.offset is True and offset is None:
        cure = 'Refit with an expression, such as offset="log(exposure)".'
        raise StatclfError(
            "The fit's offset was given as an array, which says nothing about new rows. "
            + (cure if design.has_formula else "Give theirs as newoffset.")
        )
    if design.layout is not None and design.is_one_matrix:
        return _of_matrix(design, design.layout, newdata, offset)
    if design.layout is not None:
        labels = design.layout.labels
        newdata = matching_columns(as_rows(newdata, len(labels), "newdata"), labels, "newdata")
        newdata = with_text_names(newdata.set_axis(labels, axis=1))
    if design.row_dependent:
        raise StatclfError(
            f"{design.row_dependent[0]} gives each row a value that depends on the other rows, so new rows would be "
            "put on another scale than the fit's. Use scale(), mean() and sd() in the formula, which remember the "
            "fit's values, or give your function fixed numbers."
        )
    data, every_name = as_new_columns(newdata, design.names)
    try:
        return _of_columns(design, data, every_name, offset, keeps_missing_predictors)
    except UnseenLevel as error:
        if skips_unseen:
            return _without_unseen(design, data, offset, keeps_missing_predictors, error)
        is_by_row = error.rows is not None and len(error.rows) == len(data)
        where = f" It is in row {listing(data.index[error.rows], 3)}." if is_by_row else ""
        raise StatclfError(f'{error}{where} To score the other rows, give predict unseen="na".') from None


def _of_columns(
    design: Design,
    data: pd.DataFrame | NamedColumns,
    every_name: list[str],
    given: VectorLike | None,
    keeps_missing: bool,
) -> ModelFrame:
    evaluator = Evaluator(data, design.memory, NEW_DATA, every_name=every_name)
    values = {label: evaluator.per_row(design.terms.variables[label]) for label in design.codings}
    offsets = offsets_of(design.terms, given if design.offset is True else design.offset or None, evaluator)
    variables = {label: design.encode(label, value) for label, value in values.items()}
    factors = {label for label, coding in design.codings.items() if coding.is_factor}
    numeric = {label: value for label, value in (values | offsets).items() if label not in factors}
    finite = surely_finite(numeric)
    complete = np.ones(len(data), dtype=bool)
    for label, value in (values | offsets).items():
        if label in finite:
            continue
        gaps = variables[label] < 0 if label in factors else missing(value)
        if gaps.any():
            _warn_if_undefined(design.terms.variables.get(label, design.offset), gaps, evaluator)
        if label in offsets or not keeps_missing:
            complete &= ~gaps
    used = None if complete.all() else np.flatnonzero(complete)
    variables = {label: taken(variable, used) for label, variable in variables.items()}
    offset = taken(sum(offsets.values()) if offsets else None, used)
    frame = ModelFrame(design, variables, None, None, offset, data.index, None if used is None else complete, used)
    if unsure := {label: taken(value, used) for label, value in numeric.items() if label not in finite}:
        refuse_infinite(infinite_rows(unsure, frame, finite))
    return frame


def _warn_if_undefined(variable: Expression | bool, gaps: np.ndarray, evaluator: Evaluator) -> None:
    """A missing value speaks for itself, but the log of a negative number would give NaN with no sign of why."""
    match variable:
        case Invocation("cut", ((None | "x", argument), *_)):  # It has its own warning for a value beyond its breaks.
            variable = argument
            gaps = missing(evaluator.per_row(argument))
    if isinstance(variable, bool) or not (is_undefined := undefined_rows(variable, gaps, evaluator)).any():
        return
    label = deparse(variable)
    named = f"row {listing(evaluator.data.index[is_undefined], 3)} of the new data"
    warn(f"{label} is undefined (NaN) in {named}, and counts as missing there.", about=label, new_rows=named)


def _without_unseen(
    design: Design,
    data: pd.DataFrame | NamedColumns,
    offset: VectorLike | None,
    keeps_missing: bool,
    first: UnseenLevel,
) -> ModelFrame:
    """Each variable in turn may find new levels, so the rows that are left are evaluated until none does."""
    kept = np.arange(len(data))
    error = first
    while True:
        if error.rows is None or len(error.rows) != len(kept):
            raise error
        kept = kept[~error.rows]
        try:
            part = _of_columns(
                design, data.take(kept), [], None if offset is None else np.asarray(offset)[kept], keeps_missing
            )
            break
        except UnseenLevel as further:
            error = further
    named = f"row {listing(data.index.delete(kept), 3)} of the new data"
    warn(f"There is no prediction for {named}. {first}", UnpredictedWarning, new_rows=named)
    complete = np.zeros(len(data), dtype=bool)
    complete[kept[part.places]] = True
    return ModelFrame(design, part.variables, None, None, part.offset, data.index, complete, kept[part.places])


def _of_matrix(design: Design, layout: MatrixLayout, x: NewData, given: VectorLike | None) -> ModelFrame:
    if isinstance(x, np.ndarray) and layout.image_shape:
        x = x[None] if x.shape == layout.image_shape else x
        if x.ndim > 2 and x.shape[1:] != layout.image_shape:
            raise StatclfError(f"The new images have the shape {x.shape[1:]}, and the fit's {layout.image_shape}.")
    check_same_order({"newdata": x, "newoffset": given})
    features = new_features(x, layout.labels, "newdata")
    matrix = features.matrix if layout.keeps_sparse else dense(features.matrix, "newdata")
    offset = None if given is None else finite_column(given, "newoffset", features.rows)
    complete = complete_rows(features, "newdata", may_be_missing=True)
    used = None if complete is None else np.flatnonzero(complete)
    variables = {MATRIX: taken(matrix, used)}
    return ModelFrame(design, variables, None, None, taken(offset, used), features.rows, complete, used)


def new_weights(weights: PerRow | Expression | float, frame: ModelFrame, data: NewData | None) -> np.ndarray:
    """Weights for the used rows of a frame: one number, a vector, or an expression in the frame's `data`."""
    weights = parsed_argument(weights)
    table, every_name = as_new_data(data, names_in(weights) if isinstance(weights, Expression) else ())
    given = np.full(len(table), weights) if not isinstance(weights, Expression) and np.ndim(weights) == 0 else weights
    # What the fit learnt still holds, so that `w / sum(w)` stays on the fit's scale. What is learnt here is not kept.
    evaluator = Evaluator(table, frame.design.memory.copy(), every_name=every_name)
    values = numeric_argument(given, "weights", evaluator)
    assert values is not None
    if isinstance(given, Expression):
        _warn_if_undefined(given, np.isnan(values), evaluator)
    values = taken(values, frame.positions)
    WeightCheck.of(values, frame).check()
    return values
