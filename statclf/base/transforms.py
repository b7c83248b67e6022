"""Columns for a model that are learnt from all its rows: standardised ones, polynomials and splines."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, overload

import numpy as np
import pandas as pd

from statclf.base.conversions import fresh_state, r_transform
from statclf.base.recycling import LIKE_R
from statclf.base.shapes import is_flat
from statclf.base.values import RValue, check_size, make_matrix, matrix_of, numbers_of
from statclf.errors import warn
from statclf.inputs.accepted import Labelled, MatrixLike, PerLabel
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import by_label
from statclf.inputs.matrices import numeric_frame
from statclf.inputs.vectors import as_count, as_numbers
from statclf.printing.matrices import marked_as_matrix
from statclf.printing.numbers import UNDEFINED
from statclf.rlang import bases
from statclf.rlang.kinds import NAMED_MATRIX, NUMERIC_MATRIX, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given, each_number
from statclf.rlang.state import State
from statclf.rlang.values import Matrix, Value, numbers, scalar


def _kind_of_scaled(given: Given) -> Kind:
    x = given.first
    kind = NAMED_MATRIX if x.shape == "frame" else replace(NUMERIC_MATRIX, size=x.size if x.is_vector else None)
    if x.is_matrix:
        kind = each_number(Given(x=x))
    return replace(kind, printout_differs="the centres and scales that R prints below the matrix are left out.")


@overload
def scale(
    x: Labelled, center: PerLabel | float = True, scale: PerLabel | float = True, *, like_r: Literal[False] = False
) -> Labelled: ...
@overload
def scale(
    x: np.ndarray | Sequence[float],
    center: PerLabel | float = True,
    scale: PerLabel | float = True,
    *,
    like_r: bool = False,
) -> np.ndarray: ...
@overload
def scale(
    x: MatrixLike, center: PerLabel | float = True, scale: PerLabel | float = True, *, like_r: bool = False
) -> pd.DataFrame | pd.Series | np.ndarray: ...
@r_function(
    "base::scale",
    returns=_kind_of_scaled,
    traits=Trait.LINEAR,
    r_defaults=lambda given: {} if given.first.is_matrix else LIKE_R,
    in_formula=bases.scale,
)
def scale(
    x: MatrixLike, center: PerLabel | float = True, scale: PerLabel | float = True, *, like_r: bool = False
) -> pd.DataFrame | pd.Series | np.ndarray:
    """Subtract each column's mean, then divide by its root mean square, leaving missing values out of both.

    `center` and `scale` may be False, or one number a column. A frame or Series keeps its labels.
    A constant column becomes NaN, as in R. With `like_r`, the result is always a matrix, named as by `as_matrix`.

    >>> rprint(head(scale(data("faithful")), 2))
        eruptions    waiting
    1  0.09831763  0.5960248
    2 -1.47873278 -1.2428901
    """
    x = as_pandas(x)
    is_vector = is_flat(x)
    frame = numeric_frame(as_numbers(x, "x") if is_vector else x, "x", finite=False)
    centre, spread = centre_and_spread(frame, center, scale)
    with np.errstate(all="ignore"):
        columns = ((frame.to_numpy() - centre) / spread).T
    columns[np.isnan(columns) & ~np.isnan(frame.to_numpy().T)] = UNDEFINED
    if like_r:
        return make_matrix(columns.T, *matrix_of(x)[1:])
    if isinstance(x, pd.Series):
        return pd.Series(columns[0], x.index, name=x.name, copy=False)
    if isinstance(x, pd.DataFrame):
        return marked_as_matrix(pd.DataFrame(columns.T, x.index, x.columns, copy=False))
    return columns[0] if is_vector else columns.T


def centre_and_spread(frame: pd.DataFrame, center: object, scale: object) -> tuple[np.ndarray, np.ndarray]:
    """What `scale` takes from each column, and what it then divides it by."""
    center = by_label(center, frame.columns, "center", "column")
    scale = by_label(scale, frame.columns, "scale", "column")
    return bases.centre_and_spread(frame.to_numpy(), center, scale, fresh_state("scale"))


_BASIS = replace(NAMED_MATRIX, printout_differs="the attributes that R prints below the basis are left out.")


@r_function("stats::poly", returns=_BASIS, traits=Trait.LINEAR, in_formula=bases.poly)
def poly(x: object, degree: float = 1, *, raw: bool = False) -> RValue:
    """Orthonormal polynomials of `x`, or with `raw` its powers. Within a formula they also serve new rows."""
    values = numbers_of(x)
    check_size(len(values), as_count(degree, "degree"))
    basis = bases.poly(values, degree=degree, raw=raw, state=fresh_state("poly"))
    return make_matrix(basis.values, None, pd.Index(basis.names))


@r_transform("splines::bs", returns=_BASIS)
def bs(
    x: Value,
    df: Value = None,
    knots: Value = None,
    degree: Value = 3,
    intercept: Value = False,
    Boundary_knots: Value = None,
    *,
    state: State,
) -> Matrix:
    """B-splines of `x`, with these inner `knots`, or with knots at quantiles that make `df` columns."""
    x = numbers(x)
    degree = as_count(scalar(degree), "degree", most=bases.MAX_DEGREE)
    intercept = bool(scalar(intercept))
    inner, boundary = bases.spline_knots(x, df, degree + intercept, knots, Boundary_knots, state)
    low, high = boundary
    if ((x < low) | (x > high)).any():
        warn(f"Some values lie beyond the boundary knots of bs(), {low:g} and {high:g}, where it extrapolates poorly.")
    return Matrix.numbered(bases.b_spline_values(x, inner, boundary, degree, intercept))


@r_transform("splines::ns", returns=_BASIS)
def ns(
    x: Value,
    df: Value = None,
    knots: Value = None,
    intercept: Value = False,
    Boundary_knots: Value = None,
    *,
    state: State,
) -> Matrix:
    """Natural cubic splines of `x`, which are straight beyond the boundary knots. `df` and `knots` are as for `bs`."""
    x = numbers(x)
    intercept = bool(scalar(intercept))
    inner, boundary = bases.spline_knots(x, df, 1 + intercept, knots, Boundary_knots, state)
    cubics = bases.b_splines(inner, boundary, 3, intercept)
    within = np.clip(x, *boundary)
    values = cubics(within)
    is_beyond = x != within
    values[is_beyond] += (x - within)[is_beyond, None] * cubics(within[is_beyond], nu=1)
    return Matrix.numbered(values @ bases.natural_combinations(cubics, boundary))
