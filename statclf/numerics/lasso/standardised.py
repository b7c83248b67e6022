"""The columns that the lasso's solver works on: centred, of unit variance, and led by a column for the intercept.

A sparse matrix stays sparse. Throughout, the weights of the rows are positive and sum to 1.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
import scipy

from statclf.errors import StatclfError

DenseOrSparse: TypeAlias = "np.ndarray | scipy.sparse.sparray"

_BLOCK_ROWS = 512  # A copy from row order to column order is slow once it outgrows the cache.
_LEAST_SCALE = 1e-150  # The square of a smaller number would lose digits to underflow.


class Standardised(NamedTuple):
    """`x` has a first column of ones, or of zeros if there is no intercept. The rest is (original − shift) / scale."""

    x: DenseOrSparse
    kept: np.ndarray  # the position in the original matrix of each column after the first
    shift: np.ndarray
    scale: np.ndarray

    def select(self, chosen: np.ndarray) -> "Standardised":
        """The intercept's column, and those of the others that are in the mask."""
        if chosen.all():
            return self
        x = self.x[:, np.flatnonzero(np.append(True, chosen))]
        return Standardised(x, self.kept[chosen], self.shift[chosen], self.scale[chosen])


def standardise(x: DenseOrSparse, weights: np.ndarray, wanted: np.ndarray, has_intercept: bool) -> Standardised:
    """Standardise the columns in the mask `wanted`, leaving out any that are constant.

    Without an intercept the columns are not shifted, but they are still divided by their standard deviations.
    """
    if isinstance(x, np.ndarray):
        varies = x.max(axis=0) != x.min(axis=0)
        scale_columns = _scale_dense
    else:
        sparse = scipy.sparse.csc_array(x)
        varies = (sparse.max(axis=0) != sparse.min(axis=0)).toarray().ravel()
        x = sparse
        scale_columns = _scale_sparse
    kept = np.flatnonzero(wanted & varies)
    if not len(kept):
        raise StatclfError("Every column of x is constant or excluded, so there is nothing to fit.")
    if len(kept) < x.shape[1]:
        x = x[:, kept]
    scaled, shift, scale = scale_columns(x, weights, has_intercept)
    is_in_range = np.isfinite(scale) & (scale > _LEAST_SCALE)
    if not is_in_range.all():
        column = kept[~is_in_range][0]
        raise StatclfError(f"Column {column + 1} of x is too large or too small to square. Change its unit.")
    return Standardised(scaled, kept, shift, scale)


def _scale_dense(
    x: np.ndarray, weights: np.ndarray, has_intercept: bool
) -> tuple[DenseOrSparse, np.ndarray, np.ndarray]:
    """The solver's matrix, the shifts and the scales. The matrix is filled in place, so that x is copied only once."""
    mean = weights @ x
    scaled = np.empty((len(x), x.shape[1] + 1), order="F")
    scaled[:, 0] = has_intercept
    predictors = scaled[:, 1:]
    for start in range(0, len(x), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        np.subtract(x[rows], mean, out=predictors[rows])
    scale = np.sqrt(np.einsum("i,ij,ij->j", weights, predictors, predictors))
    np.divide(predictors if has_intercept else x, scale, out=predictors)
    return scaled, mean * has_intercept, scale


def _scale_sparse(
    x: "scipy.sparse.csc_array", weights: np.ndarray, has_intercept: bool
) -> tuple[DenseOrSparse, np.ndarray, np.ndarray]:
    """The solver's matrix, the shifts and the scales.

    Centring fills a column, so only columns that are more than half filled already are centred. The others are far
    enough from collinear with the intercept as they are.
    """
    ones = scipy.sparse.csc_array(np.ones((x.shape[0], 1)))
    is_mostly_filled = np.diff(x.indptr) > x.shape[0] / 2
    shift = np.where(is_mostly_filled, weights @ x, 0)
    shifted = x - ones @ scipy.sparse.csc_array(shift[None, :])
    scale = np.sqrt(weights @ shifted**2 - (weights @ shifted) ** 2)

    predictors = shifted if has_intercept else x
    scaled = scipy.sparse.csc_array(scipy.sparse.hstack([ones * float(has_intercept), predictors], format="csc"))
    scaled.data /= np.repeat(np.append(1, scale), np.diff(scaled.indptr))
    if max(scaled.nnz, *scaled.shape) < 2**31:
        # Products are quicker with short indices.
        scaled.indices = scaled.indices.astype(np.int32)
        scaled.indptr = scaled.indptr.astype(np.int32)
    return scaled, shift * has_intercept, scale


def repeated_columns(columns: Standardised, penalties: np.ndarray, has_intercept: bool) -> np.ndarray:
    """A mask of the columns that equal an earlier one with the same penalty, up to sign and a shift of the intercept.

    Comparing all pairs would be slow. Instead each column gets a fingerprint, made of its penalty and its products
    with two fixed pseudo-random vectors, and sorting brings equal fingerprints together.
    """
    probes = np.random.default_rng(0).normal(size=(columns.x.shape[0], 2))
    if has_intercept:
        probes -= probes.mean(axis=0)
    products = np.abs(columns.x.T @ probes)[1:] / np.sqrt(len(probes))
    fingerprints = np.column_stack([products, np.log(penalties + 1e-300)])

    order = np.argsort(fingerprints.sum(axis=1))
    differs_from_previous = np.abs(np.diff(fingerprints[order], axis=0)).max(axis=1) > 1e-12
    groups = np.empty(len(order), dtype=int)
    groups[order] = np.append(0, np.cumsum(differs_from_previous))
    _, first_of_group = np.unique(groups, return_index=True)
    return first_of_group[groups] != np.arange(len(groups))
