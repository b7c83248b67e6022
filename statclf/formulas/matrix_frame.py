"""The model frame of `x` and `y`, for every model that takes a matrix in place of a formula.

The whole of `x` becomes one variable of a design, so a model treats the frame just as it does that of a formula.

The *chosen* rows are those in the subset, the *complete* ones have no missing value, and the *used* rows are both. For
each of the three, None stands for all the rows.
"""

from collections.abc import Callable
from typing import Unpack

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.formulas.codings import Coding
from statclf.formulas.design import MATRIX, Design, MatrixLayout
from statclf.formulas.formula import Formula
from statclf.formulas.frame import ModelFrame
from statclf.formulas.options import FrameOptions
from statclf.formulas.request import as_na_action
from statclf.formulas.row_checks import WeightCheck
from statclf.formulas.terms import Terms
from statclf.formulas.used_rows import take_rows_of, used_places
from statclf.formulas.variable_contents import VariableContents, kind_of_value
from statclf.inputs.accepted import MatrixLike
from statclf.inputs.additive_counts import Labelled
from statclf.inputs.factors import labels_of
from statclf.inputs.features import Features, as_features, finite_column
from statclf.inputs.matrices import are_names, dense, numeric_frame, refuse_not_finite
from statclf.inputs.rows import row_positions
from statclf.inputs.vectors import as_numbers, check_lengths
from statclf.printing.cells import are_classes
from statclf.rlang.state import Memory
from statclf.rlang.tree import Name
from statclf.rlang.values import Value, missing


def numbered_name(place: int, count: int) -> str:
    """R's usual name for the column at this place (from 0), if the columns have no names: V1, V2…

    `count`, the number of columns, is unused here. It is there for the other rules that `made_up_name` can be.
    """
    return f"V{place + 1}"


def matrix_frame(
    x: MatrixLike,
    y: Value | None,
    y_name: str = "y",
    *,
    intercept: bool = True,
    keeps_sparse: bool = False,
    made_up_name: Callable[[int, int], str] = numbered_name,
    **options: Unpack[FrameOptions],
) -> ModelFrame:
    """The frame of the predictors `x` and the response `y`, which the caller has read as its model wants it.

    As in R, a missing value is refused unless `na_action` allows it. `made_up_name` names the columns of an array,
    since R's packages differ in that. The caller must have refused the options that only a formula can use.
    """
    features = as_features(x, "x", finite=False)
    row_count, column_count = features.matrix.shape
    if not column_count:
        raise StatclfError("x has no columns.")
    vectors = _weights_and_offset(options)
    lengths = {name: len(vector) for name, vector in ({y_name: y} | vectors).items() if vector is not None}
    check_lengths({"x": row_count} | lengths)

    subset = options.get("subset")
    chosen = None if subset is None else row_positions(subset, row_count, "subset", missing_is_false=True)
    features = Features(take_rows_of(features.matrix, chosen), features.columns, take_rows_of(features.rows, chosen))
    na_action = "fail" if options.get("na_action") is None else as_na_action(options["na_action"])
    complete = _complete_in_x_and_y(features, take_rows_of(y, chosen), y_name, may_be_missing=na_action != "fail")
    used = used_places(chosen, complete)
    labels = take_rows_of(features.rows, complete)
    if not len(labels):
        raise StatclfError("No rows are left to fit." if row_count else "x has no rows.")

    vectors = _checked_in_used_rows(vectors, used, labels)
    names = _column_names(features.columns, made_up_name)
    missing_counts = {} if complete is None else _missing_counts(features, names, take_rows_of(y, chosen), y_name)
    y = take_rows_of(y, used)
    if isinstance(y, np.ndarray):
        finite_column(y, y_name, labels)

    image_shape = x.shape[1:] if isinstance(x, np.ndarray) and x.ndim > 2 else ()
    layout = MatrixLayout(features.columns, image_shape, keeps_sparse)
    terms = _terms_of_matrix(None if y is None else Name(y_name), intercept)
    codings = {MATRIX: Coding("numeric", names)}
    design = Design(terms, codings, Memory(), offset="offset" in vectors, weights="weights" in vectors, layout=layout)
    matrix = take_rows_of(features.matrix, used_places(None, complete))
    return ModelFrame(
        design,
        {MATRIX: matrix if keeps_sparse else dense(matrix, "x")},
        y,
        vectors.get("weights"),
        vectors.get("offset"),
        features.rows,
        complete,
        used,
        pads=na_action == "exclude",
        response_contents=None if y is None else VariableContents.of(y_name, y_name, y, kind_of_value(y)),
        missing_counts=missing_counts,
    )


def _weights_and_offset(options: FrameOptions) -> dict[str, np.ndarray]:
    """Those of the two that were given, by name."""
    given = {"weights": options.get("weights"), "offset": options.get("offset")}
    return {name: as_numbers(vector, name) for name, vector in given.items() if vector is not None}


def _checked_in_used_rows(
    vectors: dict[str, np.ndarray], used: np.ndarray | None, labels: pd.Index
) -> dict[str, np.ndarray]:
    """The weights and the offset in the used rows, where both must be finite and no weight may be negative."""
    checked = {name: finite_column(take_rows_of(vector, used), name, labels) for name, vector in vectors.items()}
    if "weights" in checked:
        WeightCheck.of(checked["weights"], Labelled(labels)).check()
    return checked


def _terms_of_matrix(response: Name | None, intercept: bool) -> Terms:
    return Terms(Formula("~ x"), response, intercept, variables={MATRIX: Name("x")}, products=((MATRIX,),), offsets=())


def _column_names(labels: pd.Index, made_up_name: Callable[[int, int], str]) -> tuple[str, ...]:
    if are_names(labels):
        return tuple(map(str, labels.tolist()))
    count = len(labels)
    return tuple(made_up_name(place, count) for place in range(count))


def complete_rows(features: Features, name: str, *, may_be_missing: bool) -> np.ndarray | None:
    """A mask of the rows that have no missing value, or None if all are complete. An infinite value is refused."""
    matrix = features.matrix
    with np.errstate(all="ignore"):
        # Sparse input has been checked, and a finite sum spares dense input a search.
        if not isinstance(matrix, np.ndarray) or np.isfinite(matrix.sum()):
            return None
    complete = np.asarray(~np.isnan(matrix).any(axis=1))
    frame = pd.DataFrame(matrix, features.rows, features.columns, copy=False)
    # This refuses the first value that is not finite, by its row and column.
    numeric_frame(frame[complete] if may_be_missing else frame, name)
    return None if complete.all() else complete


def _complete_in_x_and_y(x: Features, y: Value | None, y_name: str, *, may_be_missing: bool) -> np.ndarray | None:
    complete = complete_rows(x, "x", may_be_missing=may_be_missing)
    if y is None:
        return complete
    lacks_y = missing(y)
    if not lacks_y.any():
        return complete
    if not may_be_missing:
        refuse_not_finite(np.nan, y_name, f"row {x.rows[lacks_y.argmax()]}")
    return ~lacks_y if complete is None else complete & ~lacks_y


def _missing_counts(x: Features, names: tuple[str, ...], y: Value | None, y_name: str) -> dict[str, int]:
    """The number of missing values in each column that has any, and in the response. A sparse `x` has none."""
    counts = {} if y is None else {y_name: int(missing(y).sum())}
    if isinstance(x.matrix, np.ndarray):
        counts |= dict(zip(names, np.isnan(x.matrix).sum(axis=0).tolist(), strict=True))
    return {name: count for name, count in counts.items() if count}


def with_text_names(x: pd.DataFrame) -> pd.DataFrame:
    """The frame with text for its column labels, for a model that reads them as the variables of a formula."""
    if are_classes(x.columns):
        names = labels_of(x.columns)
    elif are_names(x.columns):
        names = [str(label) for label in x.columns]
    else:
        names = [numbered_name(place, x.shape[1]) for place in x.columns]
    return x.set_axis(names, axis=1)
