"""The model frame of `x` and `y`: the one way in for every model that takes a matrix in place of a formula."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.formulas.design import MATRIX, Coding, Design, MatrixLayout
from statclf.formulas.formula import Formula
from statclf.formulas.frame import ModelFrame, check_weights
from statclf.formulas.terms import Terms
from statclf.formulas.used_rows import as_na_action, taken
from statclf.formulas.variable_contents import VariableContents, kind_of_value
from statclf.inputs.accepted import MatrixLike, NaAction, PerRow, Subset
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
    return f"V{place + 1}"


def matrix_frame(
    x: MatrixLike,
    y: Value | None,
    y_name: str = "y",
    *,
    subset: Subset | None = None,
    weights: PerRow | None = None,
    offset: PerRow | None = None,
    na_action: NaAction | None = None,
    intercept: bool = True,
    keeps_sparse: bool = False,
    made_up_name: Callable[[int, int], str] = numbered_name,
) -> ModelFrame:
    """`y` has been read as the model wants it. As in R, a missing value is refused unless `na_action` allows it.

    `made_up_name` names the columns of an array by their place and number, since R's packages differ in that.
    """
    features = as_features(x, "x", finite=False)
    count, width = features.matrix.shape
    if not width:
        raise StatclfError("x has no columns.")
    vectors = {name: as_numbers(v, name) for name, v in (("weights", weights), ("offset", offset)) if v is not None}
    check_lengths({"x": count} | {name: len(v) for name, v in ({y_name: y} | vectors).items() if v is not None})
    chosen = None if subset is None else row_positions(subset, count, "subset", missing_is_false=True)
    features = Features(taken(features.matrix, chosen), features.columns, taken(features.rows, chosen))
    action = "fail" if na_action is None else as_na_action(na_action)
    complete = _complete(features, taken(y, chosen), y_name, may_be_missing=action != "fail")
    kept = None if complete is None else np.flatnonzero(complete)
    used = chosen if kept is None else kept if chosen is None else chosen[kept]
    labels = taken(features.rows, kept)
    if not len(labels):
        raise StatclfError("No rows are left to fit." if count else "x has no rows.")
    vectors = {name: finite_column(taken(values, used), name, labels) for name, values in vectors.items()}
    if weights is not None:
        check_weights(vectors["weights"], labels)
    y = taken(y, used)
    if isinstance(y, np.ndarray):
        finite_column(y, y_name, labels)

    columns = features.columns
    names = tuple(map(str, columns)) if are_names(columns) else tuple(made_up_name(j, width) for j in range(width))
    terms = Terms(Formula("~ x"), None if y is None else Name(y_name), intercept, {MATRIX: Name("x")}, ((MATRIX,),), ())
    layout = MatrixLayout(columns, x.shape[1:] if isinstance(x, np.ndarray) and x.ndim > 2 else (), keeps_sparse)
    codings = {MATRIX: Coding("numeric", names)}
    design = Design(terms, codings, Memory(), offset is not None, weights=weights is not None, layout=layout)
    matrix = taken(features.matrix, kept)
    return ModelFrame(
        design,
        {MATRIX: matrix if keeps_sparse else dense(matrix, "x")},
        y,
        vectors.get("weights"),
        vectors.get("offset"),
        features.rows,
        complete,
        used,
        pads=action == "exclude",
        response_contents=None if y is None else VariableContents.of(y_name, y_name, y, kind_of_value(y)),
    )


def complete_rows(features: Features, name: str, *, may_be_missing: bool) -> np.ndarray | None:
    """Which rows have no missing value, or None for all. An infinite value is refused."""
    matrix = features.matrix
    with np.errstate(all="ignore"):
        # Sparse input has been checked, and one sum spares dense input a search.
        if not isinstance(matrix, np.ndarray) or np.isfinite(matrix.sum()):
            return None
    complete = np.asarray(~np.isnan(matrix).any(axis=1))
    frame = pd.DataFrame(matrix, features.rows, features.columns, copy=False)
    numeric_frame(frame[complete] if may_be_missing else frame, name)  # It refuses the first bad value by its place.
    return None if complete.all() else complete


def _complete(features: Features, y: Value | None, y_name: str, *, may_be_missing: bool) -> np.ndarray | None:
    complete = complete_rows(features, "x", may_be_missing=may_be_missing)
    if y is None or not (gaps := missing(y)).any():
        return complete
    if not may_be_missing:
        refuse_not_finite(np.nan, y_name, f"row {features.rows[gaps.argmax()]}")
    return ~gaps if complete is None else complete & ~gaps


def with_text_names(x: pd.DataFrame) -> pd.DataFrame:
    """For a model that reads the columns of `x` as the variables of a formula."""
    if are_classes(x.columns):
        return x.set_axis(labels_of(x.columns), axis=1)
    return x.set_axis([str(name) if are_names(x.columns) else numbered_name(name, 0) for name in x.columns], axis=1)
