"""Summaries of vectors and of the margins of matrices. A missing value gives NaN, unless `na_rm`."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.base.contingency_table import Table
from statclf.base.everyday.asking import sort_keys
from statclf.base.flags import as_flag
from statclf.base.values import Cells, RValue, cells_of, joined, make_matrix, matrix_cells, matrix_of, numbers_of
from statclf.errors import StatclfError, one_of, warn
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_count, check_lengths
from statclf.numerics.quantiles import quantiles
from statclf.numerics.scaling import mean_of, present_sums
from statclf.printing.numbers import format_number


def _numbers(values: tuple[object, ...], na_rm: bool) -> np.ndarray:
    numbers = np.concatenate([np.empty(0), *map(numbers_of, values)])
    return numbers[~np.isnan(numbers)] if as_flag(na_rm, "na_rm") else numbers


@checks_arguments
def sum_(*values: object, na_rm: bool = False) -> float:
    """The sum of all the values. Booleans count as 0 and 1.

    R: `base::sum`.
    """
    total = float(_numbers(values, na_rm).sum(dtype=np.longdouble))
    are_whole = all(matrix_cells(each).kind in ("logical", "integer") for each in values)
    return int(total) if are_whole and abs(total) < 2**53 else total


@checks_arguments
def prod(*values: object, na_rm: bool = False) -> float:
    """The product of all the values.

    R: `base::prod`.
    """
    with np.errstate(all="ignore"):
        return float(_numbers(values, na_rm).prod(dtype=np.longdouble))


def _extreme(values: tuple[object, ...], na_rm: bool, sign: float) -> RValue:
    cells = joined([matrix_cells(each) for each in values])
    if cells.kind == "factor" and not cells.is_ordered:
        raise StatclfError("A factor that is not ordered has no least or greatest value.")
    keys = sign * sort_keys(cells)
    known = np.flatnonzero(~np.isnan(keys))
    if len(known) < len(keys) and not as_flag(na_rm, "na_rm"):
        return np.nan
    if not len(known):
        warn("There is no value to take the least or greatest of, so the result is infinite.")
        return sign * np.inf
    found = cells.take(known[[keys[known].argmin()]])
    return int(found.numbers()[0]) if cells.kind == "logical" else found.to_result()


@checks_arguments
def min_(*values: object, na_rm: bool = False) -> RValue:
    """The least of all the values.

    R: `base::min`.
    """
    return _extreme(values, na_rm, 1)


@checks_arguments
def max_(*values: object, na_rm: bool = False) -> RValue:
    """The greatest of all the values.

    R: `base::max`.
    """
    return _extreme(values, na_rm, -1)


@checks_arguments
def range_(*values: object, na_rm: bool = False) -> RValue:
    """The least and the greatest of all the values.

    R: `base::range`.
    """
    return joined([cells_of(_extreme(values, na_rm, sign)) for sign in (1, -1)]).to_python()


@checks_arguments
def median(x: object, na_rm: bool = False) -> float:
    """The middle value, or the mean of the middle two.

    R: `stats::median`.
    """
    values = _numbers((x,), na_rm)
    with np.errstate(invalid="ignore"):  # The middle of −∞ and ∞ is NaN, as in R.
        return float(np.median(values)) if len(values) else np.nan


@checks_arguments
def mad(x: object, *, constant: float = 1.4826, na_rm: bool = False) -> float:
    """The median distance from the median, scaled to estimate a normal standard deviation.

    R: `stats::mad`.
    """
    values = _numbers((x,), na_rm)
    with np.errstate(invalid="ignore"):
        return constant * median(np.abs(values - median(values)))


@checks_arguments
def quantile(
    x: object, probs: object = (0, 0.25, 0.5, 0.75, 1), na_rm: bool = False, names: bool = True, type: float = 7
) -> RValue:
    """The values below which these shares of `x` lie. `type` is one of R's nine definitions.

    R: `stats::quantile`.
    """
    values, shares = _numbers((x,), na_rm), numbers_of(probs, "probs")
    if np.isnan(values).any():
        raise StatclfError("x has missing values. To leave them out, pass na_rm=True.")
    if not ((shares >= -1e-14) & (shares <= 1 + 1e-14)).all():
        raise StatclfError("probs must lie from 0 to 1.")
    found = quantiles(values, shares.clip(0, 1), as_count(type, "type", 1, 9))
    labels = pd.Index([f"{format_number(100 * share, 7)}%" for share in shares]) if as_flag(names, "names") else None
    return Cells(found, labels).to_result()


@checks_arguments
def IQR(x: object, na_rm: bool = False) -> float:
    """The distance between the quartiles.

    R: `stats::IQR`.
    """
    lower, upper = np.asarray(quantile(x, [0.25, 0.75], na_rm, names=False)).tolist()
    return upper - lower


@checks_arguments
def weighted_mean(x: object, w: object, na_rm: bool = False) -> float:
    """The mean with the weights `w`.

    R: `stats::weighted.mean`.
    """
    check_same_order({"x": x, "w": w})
    values, weights = numbers_of(x), numbers_of(w, "w")
    check_lengths({"x": len(values), "w": len(weights)})
    kept = (weights != 0) & ~(np.isnan(values) & as_flag(na_rm, "na_rm"))
    with np.errstate(all="ignore"):
        return float(values[kept] @ weights[kept] / weights[kept].sum())


@checks_arguments
def cov(x: object, y: object = None, use: str = "everything") -> RValue:
    """The covariance of two vectors, or of the columns of matrices, with divisor n − 1.

    `use` is "everything", "complete.obs" or "pairwise.complete.obs".

    R: `stats::cov`.
    """
    use = one_of(use, "use", ("everything", "complete.obs", "na.or.complete", "pairwise.complete.obs"))
    check_same_order({"x": x, "y": y})
    (left, _, rows), (right, _, columns) = matrix_of(x), matrix_of(x if y is None else y, "y")
    check_lengths({"x": len(left), "y": len(right)})
    if use == "pairwise.complete.obs":
        values = np.array([[cov(a, b, "complete.obs") for b in right.T] for a in left.T])
    else:
        kept = slice(None) if use == "everything" else ~(np.isnan(left).any(axis=1) | np.isnan(right).any(axis=1))
        with np.errstate(all="ignore"):
            left, right = (each[kept] - mean_of(*present_sums(each[kept])) for each in (left, right))
            values = left.T @ right / (len(left) - 1 if len(left) > 1 else np.nan)
    are_vectors = all(len(matrix_cells(each).dim or ()) < 2 for each in (x, y))
    return float(values[0, 0]) if are_vectors else make_matrix(values, rows, columns)


@checks_arguments
def var(x: object, y: object = None, na_rm: bool = False, use: str | None = None) -> RValue:
    """The variance with divisor n − 1. Of two vectors or of a frame, it is the covariance.

    R: `stats::var`.
    """
    return cov(x, y, use or ("complete.obs" if as_flag(na_rm, "na_rm") else "everything"))


def _running(x: object, accumulate: Callable[[np.ndarray], np.ndarray]) -> RValue:
    cells = matrix_cells(x)
    with np.errstate(all="ignore"):
        return Cells(accumulate(cells.numbers().astype(np.longdouble)).astype(float), cells.names).to_python()


@checks_arguments
def cumsum(x: object) -> RValue:
    """The running sum.

    R: `base::cumsum`.
    """
    return _running(x, np.cumsum)


@checks_arguments
def cumprod(x: object) -> RValue:
    """The running product.

    R: `base::cumprod`.
    """
    return _running(x, np.cumprod)


@checks_arguments
def cummax(x: object) -> RValue:
    """The greatest value so far.

    R: `base::cummax`.
    """
    return _running(x, np.maximum.accumulate)


@checks_arguments
def cummin(x: object) -> RValue:
    """The least value so far.

    R: `base::cummin`.
    """
    return _running(x, np.minimum.accumulate)


@checks_arguments
def diff(x: object, lag: float = 1, differences: float = 1) -> RValue:
    """Each value, or row, less the one `lag` before it.

    R: `base::diff`.
    """
    values, rows, columns = matrix_of(x)
    step = as_count(lag, "lag")
    for _ in range(min(as_count(differences, "differences"), len(values))):
        values, rows = values[step:] - values[:-step], None if rows is None else rows[step:]
    is_matrix = len(matrix_cells(x).dim or ()) == 2
    return make_matrix(values, rows, columns) if is_matrix else Cells(values[:, 0], rows).to_python()


def _margin(x: object, axis: int, na_rm: bool, *, is_mean: bool) -> RValue:
    if len(matrix_cells(x).dim or ()) != 2:
        raise StatclfError("x must be a matrix or a frame. For a vector, use sum_ or mean.")
    values, rows, columns = matrix_of(x)
    counts, sums = present_sums(values if axis == 0 else values.T)
    found = np.asarray(mean_of(counts, sums) if is_mean else sums, dtype=float)
    found = found if as_flag(na_rm, "na_rm") else np.where(counts < values.shape[axis], np.nan, found)
    return Cells(found, columns if axis == 0 else rows).to_python()


@checks_arguments
def colSums(x: object, na_rm: bool = False) -> RValue:
    """The sum of each column.

    R: `base::colSums`.
    """
    return _margin(x, 0, na_rm, is_mean=False)


@checks_arguments
def colMeans(x: object, na_rm: bool = False) -> RValue:
    """The mean of each column.

    R: `base::colMeans`.
    """
    return _margin(x, 0, na_rm, is_mean=True)


@checks_arguments
def rowSums(x: object, na_rm: bool = False) -> RValue:
    """The sum of each row.

    R: `base::rowSums`.
    """
    return _margin(x, 1, na_rm, is_mean=False)


@checks_arguments
def rowMeans(x: object, na_rm: bool = False) -> RValue:
    """The mean of each row.

    R: `base::rowMeans`.
    """
    return _margin(x, 1, na_rm, is_mean=True)


@checks_arguments
def addmargins(A: object, margin: object = None) -> RValue:
    """A table with a level "Sum" along each way, or along those in `margin`, which count from 1.

    R: `stats::addmargins`.
    """
    cells = matrix_cells(A)
    if cells.dim is None:
        raise StatclfError("addmargins takes a table or a matrix.")
    table = replace(cells, is_table=True).to_python()
    counts, labels = table.to_numpy(float), list(table.labels)
    for way in range(1, table.ndim + 1) if margin is None else numbers_of(margin, "margin"):
        axis = as_count(way, "margin", 1, table.ndim) - 1
        counts = np.concatenate([counts, counts.sum(axis=axis, keepdims=True)], axis=axis)
        labels[axis] = (*labels[axis], "Sum")
    return Table(counts.astype(np.int64) if table.counts.dtype.kind == "i" else counts, labels, table.headings)
