"""Columns for a model that are learnt from all its rows: standardised ones, polynomials and splines."""

import math
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.shapes import dim
from statclf.base.values import RValue, check_size, make_matrix, numbers_of
from statclf.errors import StatclfError
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import by_label
from statclf.inputs.matrices import numeric_frame
from statclf.inputs.vectors import as_count, as_numbers
from statclf.numerics.scaling import mean_of, present_sums, spread_of, squares_about
from statclf.printing.matrices import marked_as_matrix
from statclf.rlang import bases
from statclf.rlang.kinds import NAMED_MATRIX
from statclf.rlang.records import r_function
from statclf.rlang.results import Given, each_number
from statclf.rlang.state import Memory, State


@r_function(
    "base::scale",
    returns=lambda given: NAMED_MATRIX if given.first.shape == "frame" else each_number(Given(x=given.first)),
)
def scale(x: Any, center: Any = True, scale: Any = True) -> Any:
    """Subtract each column's mean, then divide by its root mean square, leaving missing values out of both.

    `center` and `scale` may be False, or one number a column. A frame or Series keeps its labels.
    A constant column becomes NaN, as in R.

    >>> rprint(head(scale(data("faithful")), 2))
        eruptions    waiting
    1  0.09831763  0.5960248
    2 -1.47873278 -1.2428901
    """
    x = as_pandas(x)
    is_vector = dim(x) is None
    frame = numeric_frame(as_numbers(x, "x") if is_vector else x, "x", finite=False)
    centre, spread = centre_and_spread(frame, center, scale)
    with np.errstate(all="ignore"):
        columns = ((frame.to_numpy() - centre) / spread).T
    if isinstance(x, pd.Series):
        return pd.Series(columns[0], x.index, name=x.name, copy=False)
    if isinstance(x, pd.DataFrame):
        return marked_as_matrix(pd.DataFrame(columns.T, x.index, x.columns, copy=False))
    return columns[0] if is_vector else columns.T


def centre_and_spread(frame: pd.DataFrame, center: object, scale: object) -> tuple[np.ndarray, np.ndarray]:
    """What `scale` takes from each column, and what it then divides it by."""
    values = frame.to_numpy()
    present, sums = present_sums(values)
    centre = _per_column(by_label(center, frame.columns, "center", "column"), "center", mean_of(present, sums), 0)
    spread = spread_of(present, squares_about(values, centre))
    return centre, _per_column(by_label(scale, frame.columns, "scale", "column"), "scale", spread, 1)


def _per_column(given: object, name: str, learnt: np.ndarray, neutral: float) -> np.ndarray:
    if isinstance(given, bool | np.bool_):
        return learnt if given else np.full(len(learnt), neutral)
    values = as_numbers(given, name)
    if len(values) != len(learnt):
        raise StatclfError(f"{name} must be True, False or {len(learnt)} numbers, one a column, not {len(values)}.")
    return values


@r_function("stats::poly", returns=NAMED_MATRIX)
def poly(x: object, degree: float = 1, *, raw: bool = False) -> RValue:
    """Orthonormal polynomials of `x`, or with `raw` its powers. Within a formula they also serve new rows."""
    values = numbers_of(x)
    check_size(len(values), min(as_count(degree, "degree"), math.inf))
    basis = bases.poly(values, degree=degree, raw=raw, state=State(Memory(), "poly", None))
    return make_matrix(basis.values, None, pd.Index(basis.names))
