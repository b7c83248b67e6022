"""The model frame of new rows, such as those to predict, coded by the design of a fit.

Nothing is learnt from new rows: factors keep the levels that they had in the fit, and transforms reuse what they learnt
there. A row with a missing value is incomplete, and its result will be missing.

A variable's *label* is its text in the formula, such as `log(x)`. Its *gaps* are a mask of the rows in which it is
missing.
"""

from typing import TypeAlias, cast

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnpredictedWarning, listing, warn
from statclf.formulas.design import MATRIX, Design, MatrixLayout
from statclf.formulas.frame import ModelFrame
from statclf.formulas.matrix_frame import complete_rows, with_text_names
from statclf.formulas.request import RowArgument, parsed_argument
from statclf.formulas.row_checks import WeightCheck, infinite_rows, refuse_infinite
from statclf.formulas.used_rows import (
    Predictors,
    numeric_argument,
    offsets_of,
    take_rows_of,
    take_rows_of_each,
    total_offset,
    undefined_rows,
    used_places,
)
from statclf.inputs.accepted import NewData, PerRow, VectorLike
from statclf.inputs.features import as_rows, finite_column, new_features
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import dense, matching_columns
from statclf.inputs.records import NamedColumns, as_new_columns, as_new_data
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import NEW_DATA, Evaluator
from statclf.rlang.state import UnseenLevel
from statclf.rlang.tree import Expression, Invocation, Name, children, names_in
from statclf.rlang.values import missing, surely_finite

_Table: TypeAlias = pd.DataFrame | NamedColumns
# How many rows a message names.
_ROWS_LISTED = 3


def new_frame(
    design: Design,
    newdata: NewData,
    *,
    offset: VectorLike | None = None,
    skips_unseen: bool = False,
    keeps_missing_predictors: bool = False,
) -> ModelFrame:
    """The frame of `newdata`. `offset` has the offsets of its rows, for a fit whose own were given as a vector.

    A level that the fit has not seen is refused, or with `skips_unseen` makes its row incomplete. With
    `keeps_missing_predictors`, a row that lacks only predictors counts as complete.
    """
    if design.offset is True and offset is None:
        _refuse_without_offset(design)
    if design.layout is not None:
        if design.is_one_matrix:
            return _of_matrix(design, design.layout, newdata, offset)
        newdata = _named_as_in_fit(newdata, design.layout.labels)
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
        knows_rows = error.rows is not None and len(error.rows) == len(data)
        where = f" It is in row {listing(data.index[error.rows], _ROWS_LISTED)}." if knows_rows else ""
        raise StatclfError(f'{error}{where} To score the other rows, give predict unseen="na".') from None


def _refuse_without_offset(design: Design) -> None:
    if design.has_formula:
        cure = 'Refit with an expression, such as offset="log(exposure)".'
    else:
        cure = "Give theirs as newoffset."
    raise StatclfError(f"The fit's offset was given as an array, which says nothing about new rows. {cure}")


def _named_as_in_fit(newdata: NewData, labels: pd.Index) -> pd.DataFrame:
    """New rows for a model that was given `x`, but read each of its columns as a variable of a formula."""
    matched = matching_columns(as_rows(newdata, len(labels), "newdata"), labels, "newdata")
    return with_text_names(matched.set_axis(labels, axis=1))


def _of_columns(
    design: Design, data: _Table, every_name: list[str], given_offset: VectorLike | None, keeps_missing: bool
) -> ModelFrame:
    """The frame of new rows for a fit that has a formula. `every_name` has the names that a message may suggest."""
    evaluator = Evaluator(data, design.memory, NEW_DATA, every_name=every_name)
    predictors = Predictors.of(design.terms, evaluator)
    offsets = offsets_of(design.terms, _offset_argument(design, given_offset), evaluator)
    variables = design.encode(predictors.values)
    for call in design.imputing_calls:
        [argument] = children(call)
        if not isinstance(argument, Name):
            _warn_if_undefined(argument, missing(evaluator.per_row(argument)), evaluator)

    to_check = predictors.to_check | offsets
    factors = {label for label in predictors.to_check if design.codings[label].is_factor}
    numbers = {label: value for label, value in to_check.items() if label not in factors}
    finite = surely_finite(numbers) if numbers else set()
    complete = np.ones(len(data), dtype=bool)
    for label, value in to_check.items():
        if label in finite:
            continue
        gaps = variables[label] < 0 if label in factors else missing(value)
        if gaps.any():
            _warn_if_undefined(design.terms.variables.get(label, design.offset), gaps, evaluator)
            if label in offsets or not keeps_missing:
                complete &= ~gaps

    frame = _frame_of_complete_rows(design, variables, total_offset(offsets), data.index, complete)
    may_be_infinite = {
        label: take_rows_of(value, frame.positions) for label, value in numbers.items() if label not in finite
    }
    refuse_infinite(infinite_rows(may_be_infinite, frame))
    return frame


def _offset_argument(design: Design, given: VectorLike | None) -> RowArgument:
    """What the fit's argument `offset` is for new rows: the same expression, or the vector that came with them."""
    if isinstance(design.offset, bool):
        return given if design.offset else None
    return design.offset


def _of_matrix(design: Design, layout: MatrixLayout, x: NewData, given_offset: VectorLike | None) -> ModelFrame:
    """The frame of new rows for a fit to a numeric matrix, or to an array of images."""
    if isinstance(x, np.ndarray) and layout.image_shape:
        if x.shape == layout.image_shape:
            x = x[None]  # One image is one row.
        if x.ndim > 2 and x.shape[1:] != layout.image_shape:
            raise StatclfError(f"The new images have the shape {x.shape[1:]}, and the fit's {layout.image_shape}.")
    check_same_order({"newdata": x, "newoffset": given_offset})
    features = new_features(x, layout.labels, "newdata")
    matrix = features.matrix if layout.keeps_sparse else dense(features.matrix, "newdata")
    offset = None if given_offset is None else finite_column(given_offset, "newoffset", features.rows)
    complete = complete_rows(features, "newdata", may_be_missing=True)
    return _frame_of_complete_rows(design, {MATRIX: matrix}, offset, features.rows, complete)


def _frame_of_complete_rows(
    design: Design,
    variables: dict[str, np.ndarray],
    offset: np.ndarray | None,
    labels: pd.Index,
    complete: np.ndarray | None,
) -> ModelFrame:
    """The frame that uses the `complete` ones among the rows that have these `labels`. None stands for all."""
    if complete is not None and complete.all():
        complete = None
    used = used_places(None, complete)
    return ModelFrame(
        design, take_rows_of_each(variables, used), None, None, take_rows_of(offset, used), labels, complete, used
    )


def _warn_if_undefined(variable: Expression | bool, gaps: np.ndarray, evaluator: Evaluator) -> None:
    """Warn of the `gaps` that a transform has made, since log(-1) would give NaN with no sign of why."""
    if isinstance(variable, bool):  # an offset that came as a vector
        return
    match variable:
        case Invocation("cut", ((None | "x", argument), *_)):  # It has its own warning for a value beyond its breaks.
            variable = argument
            gaps = missing(evaluator.per_row(argument))
    is_undefined = undefined_rows(variable, gaps, evaluator)
    if is_undefined.any():
        label = deparse(variable)
        rows = f"row {listing(evaluator.data.index[is_undefined], _ROWS_LISTED)} of the new data"
        warn(f"{label} is undefined (NaN) in {rows}, and counts as missing there.", about=label, new_rows=rows)


def _without_unseen(
    design: Design, data: _Table, offset: VectorLike | None, keeps_missing: bool, first_error: UnseenLevel
) -> ModelFrame:
    """The frame in which each row that has a new level is incomplete.

    Evaluation stops at the first variable that has one, so the rows that are left are evaluated until none does.
    """
    kept = np.arange(len(data))
    error = first_error
    while True:
        if error.rows is None or len(error.rows) != len(kept):
            raise error
        kept = kept[~error.rows]
        kept_offset = None if offset is None else np.asarray(offset)[kept]
        try:
            part = _of_columns(design, data.take(kept), [], kept_offset, keeps_missing)
            break
        except UnseenLevel as further_error:
            error = further_error
    rows = f"row {listing(data.index.delete(kept), _ROWS_LISTED)} of the new data"
    warn(f"There is no prediction for {rows}. {first_error}", UnpredictedWarning, new_rows=rows)
    used = kept[part.places]
    complete = np.zeros(len(data), dtype=bool)
    complete[used] = True
    return ModelFrame(design, part.variables, None, None, part.offset, data.index, complete, used)


def new_weights(weights: PerRow | Expression | float, frame: ModelFrame, data: NewData | None) -> np.ndarray:
    """Weights for the used rows of a frame, from one number, a vector, or an expression in the frame's `data`."""
    given = parsed_argument(weights)
    table, every_name = as_new_data(data, names_in(given) if isinstance(given, Expression) else ())
    is_one_number = not isinstance(given, Expression) and np.ndim(cast(np.ndarray, given)) == 0
    argument = np.full(len(table), given) if is_one_number else given
    # What the fit learnt still holds, so that `w / sum(w)` stays on the fit's scale. What is learnt here is not kept.
    evaluator = Evaluator(table, frame.design.memory.copy(), every_name=every_name)
    values = numeric_argument(argument, "weights", evaluator)
    assert values is not None
    if isinstance(given, Expression):
        _warn_if_undefined(given, np.isnan(values), evaluator)
    values = take_rows_of(values, frame.positions)
    WeightCheck.of(values, frame).check()
    return values
