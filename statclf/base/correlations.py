"""Correlations and covariances."""

import itertools
from collections.abc import Sequence
from typing import Any, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.shapes import is_flat
from statclf.base.summaries import variance_in_formula
from statclf.base.values import RValue, make_matrix, matrix_cells, matrix_of
from statclf.errors import StatclfError, one_of, warn
from statclf.inputs.accepted import MatrixLike
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import numeric_frame
from statclf.inputs.ties import with_ties
from statclf.inputs.vectors import as_numbers, check_lengths
from statclf.numerics.scaling import counts_and_sums, mean_of
from statclf.printing.matrices import marked_as_matrix
from statclf.printing.numbers import UNDEFINED
from statclf.rlang.kinds import NUMBER, NUMERIC_MATRIX, UNKNOWN, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given

_USES = ("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs")


def _kind_of_moment(given: Given) -> Kind:
    if given["x"].is_vector and ("y" not in given or given["y"].is_vector):
        return NUMBER
    return NUMERIC_MATRIX if given["x"].shape == "frame" or given["x"].is_matrix else UNKNOWN


@overload
def cor(x: MatrixLike, y: None = None, use: str = "everything", method: str = "pearson") -> pd.DataFrame: ...
@overload
def cor(
    x: pd.DataFrame, y: MatrixLike | None = None, use: str = "everything", method: str = "pearson"
) -> pd.DataFrame: ...
@overload
def cor(x: MatrixLike, y: pd.DataFrame, use: str = "everything", method: str = "pearson") -> pd.DataFrame: ...
@overload
def cor(
    x: pd.Series | Sequence[float], y: pd.Series | Sequence[float], use: str = "everything", method: str = "pearson"
) -> float: ...
@overload
def cor(
    x: MatrixLike, y: MatrixLike | None = None, use: str = "everything", method: str = "pearson"
) -> float | pd.DataFrame: ...
@r_function("stats::cor", returns=_kind_of_moment, traits=Trait.IGNORES_NAMES)
def cor(
    x: MatrixLike, y: MatrixLike | None = None, use: str = "everything", method: str = "pearson"
) -> float | pd.DataFrame:
    """The correlation of two vectors, or a frame of those between the columns of `x` and of `y` (by default `x`).

    `method` is "pearson", "kendall" or "spearman". With `use="everything"` a missing value gives NaN; "all.obs"
    refuses it; "complete.obs" and "na.or.complete" drop its row, and "pairwise.complete.obs" does so for each pair.

    >>> mtcars = data("mtcars")
    >>> rprint(cor(mtcars.mpg, mtcars.wt))
    [1] -0.8676594
    """
    use = one_of(use, "use", _USES)
    method = one_of(method, "method", ("pearson", "kendall", "spearman"))
    x = as_pandas(x)
    y = as_pandas(y)
    if y is None and is_flat(x):
        raise StatclfError("cor needs two vectors, or a matrix or data frame.")
    left = _columns(x, "x")
    right = left if y is None else _columns(y, "y")
    check_same_order({"x": x, "y": y})
    check_lengths({"x": len(left), "y": len(right)})
    a = left.to_numpy()
    b = a if y is None else right.to_numpy()
    pairwise = use == "pairwise.complete.obs"
    r, constant = _pairwise(a, b, method) if pairwise else _correlations(*_usable_rows(a, b, use), method)
    if constant:
        warn("The standard deviation is zero, so a correlation is missing.")
    return (
        float(r[0, 0]) if is_flat(x) and is_flat(y) else marked_as_matrix(pd.DataFrame(r, left.columns, right.columns))
    )


def _columns(values: Any, name: str) -> pd.DataFrame:
    return numeric_frame(as_numbers(values, name) if is_flat(values) else values, name, finite=False)


def _usable_rows(a: np.ndarray, b: np.ndarray, use: str) -> tuple[np.ndarray, np.ndarray, bool]:
    complete = ~(np.isnan(a).any(axis=1) | np.isnan(b).any(axis=1))
    if use == "all.obs" and not complete.all():
        raise StatclfError(f'Row {complete.argmin() + 1} has a missing value, which use="all.obs" refuses.')
    if use == "complete.obs" and not complete.any():
        raise StatclfError("No row is complete: each has a missing value.")
    return (a, b, a is b) if use == "everything" or complete.all() else (a[complete], b[complete], a is b)


def _pairwise(a: np.ndarray, b: np.ndarray, method: str) -> tuple[np.ndarray, bool]:
    r = np.empty((a.shape[1], b.shape[1]))
    any_constant = False
    for i, j in np.ndindex(r.shape):
        if a is b and j < i:
            r[i, j] = r[j, i]
            continue
        pair, constant = _correlations(*_usable_rows(a[:, [i]], b[:, [j]], "na.or.complete"), method)
        r[i, j] = pair.item()
        any_constant = any_constant or constant
    return r, any_constant


def _correlations(a: np.ndarray, b: np.ndarray, same: bool, method: str) -> tuple[np.ndarray, bool]:
    """The matrix, and whether a constant column left a gap in it."""
    if len(a) < 2:
        return np.full((a.shape[1], b.shape[1]), np.nan), False
    if method != "pearson":
        a = _tied_columns(a)
        b = a if same else _tied_columns(b)
    if method == "kendall":
        r = _kendall(a, b)
    else:
        units = _unit_columns(a, method)
        r = np.clip(units.T @ (units if same else _unit_columns(b, method)), -1, 1)
    has_no_value = [np.isnan(each).any(axis=0) | (each == each[0]).all(axis=0) for each in (a, b)]
    r = _with_marked_gaps(r, np.logical_or.outer(*has_no_value))
    if same:
        np.fill_diagonal(r, 1)
    return r, any(bool((m == m[0]).all(axis=0).any()) for m in (a, b)) and bool(np.isnan(r).any())


def _with_marked_gaps(moments: np.ndarray, is_missing: np.ndarray) -> np.ndarray:
    """A moment that has no value is R's NA where `is_missing`, and elsewhere, as beside an infinite value, its NaN."""
    return np.where(np.isnan(moments), np.where(is_missing, np.nan, UNDEFINED), moments)


def _tied_columns(matrix: np.ndarray) -> np.ndarray:
    """Ranks must not tell 0.4 − 0.1 from 1.5 − 1.2, or they would depend on the unit."""
    tied = matrix.copy()
    for at in np.flatnonzero(~np.isnan(matrix).any(axis=0)):
        tied[:, at] = with_ties(matrix[:, at])
    return tied


def _unit_columns(matrix: np.ndarray, method: str) -> np.ndarray:
    """Centred columns of length 1, whose products are correlations. A constant column becomes NaN."""
    if method == "spearman":
        matrix = np.where(np.isnan(matrix), np.nan, pd.DataFrame(matrix).rank().to_numpy())
    with np.errstate(all="ignore"):
        # Shifting first makes a constant column exactly 0, and rescaling keeps the squares in range.
        centred = matrix - matrix[0]
        centred -= centred.mean(axis=0)
        centred /= np.abs(centred).max(axis=0)
        return centred / np.linalg.norm(centred, axis=0)


def _kendall(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    from scipy.stats import kendalltau

    taus = [kendalltau(u, v).statistic for u, v in itertools.product(a.T, b.T)]
    return np.reshape(taus, (a.shape[1], b.shape[1]))


@r_function("stats::cov", returns=_kind_of_moment, traits=Trait.IGNORES_NAMES, dropped="method=pearson")
def cov(x: object, y: object = None, use: str = "everything") -> RValue:
    """The covariance of two vectors, or of the columns of matrices, with divisor n − 1.

    `use` is "everything", "complete.obs" or "pairwise.complete.obs".
    """
    use = one_of(use, "use", ("everything", "complete.obs", "na.or.complete", "pairwise.complete.obs"))
    check_same_order({"x": x, "y": y})
    left, _, rows = matrix_of(x)
    right, _, columns = matrix_of(x if y is None else y, "y")
    check_lengths({"x": len(left), "y": len(right)})
    if use == "pairwise.complete.obs":
        values = np.array([[cov(a, b, "complete.obs") for b in right.T] for a in left.T])
    else:
        kept = slice(None) if use == "everything" else ~(np.isnan(left).any(axis=1) | np.isnan(right).any(axis=1))
        gaps_left, gaps_right = (np.isnan(each[kept]).any(axis=0) for each in (left, right))
        with np.errstate(all="ignore"):
            left, right = (each[kept] - mean_of(*counts_and_sums(each[kept])) for each in (left, right))
            values = left.T @ right / (len(left) - 1 if len(left) > 1 else np.nan)
        values = _with_marked_gaps(values, np.logical_or.outer(gaps_left, gaps_right) | (len(left) < 2))
    are_vectors = all(len(matrix_cells(each).dim or ()) < 2 for each in (x, y))
    return float(values[0, 0]) if are_vectors else make_matrix(values, rows, columns)


@r_function(
    "stats::var", returns=_kind_of_moment, traits=Trait.IGNORES_NAMES | Trait.SUMMARY, in_formula=variance_in_formula
)
def var(x: object, y: object = None, na_rm: bool = False, use: str | None = None) -> RValue:
    """The variance with divisor n − 1. Of two vectors or of a frame, it is the covariance."""
    return cov(x, y, use or ("complete.obs" if as_flag(na_rm, "na_rm") else "everything"))
