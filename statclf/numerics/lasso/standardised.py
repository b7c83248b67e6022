"""Columns of unit variance for a penalised fit. A sparse matrix stays sparse."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import scipy

from statclf.errors import StatclfError


class Standardised(NamedTuple):
    """`x` is (original − shift) / scale in the columns `kept`, after a first column of ones or of zeros."""

    x: Any
    kept: np.ndarray
    shift: np.ndarray
    scale: np.ndarray

    def select(self, chosen: np.ndarray) -> Standardised:
        if chosen.all():
            return self
        x = self.x[:, np.flatnonzero(np.append(True, chosen))]
        return Standardised(x, self.kept[chosen], self.shift[chosen], self.scale[chosen])


def standardise(x: Any, weights: np.ndarray, wanted: np.ndarray, intercept: bool) -> Standardised:
    """The wanted columns that vary. The weights are positive and sum to 1."""
    is_sparse = scipy.sparse.issparse(x)
    x = scipy.sparse.csc_array(x) if is_sparse else x
    varies = x.max(axis=0) != x.min(axis=0)
    kept = np.flatnonzero(wanted & (varies.toarray().ravel() if is_sparse else varies))
    if not len(kept):
        raise StatclfError("Every column of x is constant or excluded, so there is nothing to fit.")
    x = x if len(kept) == x.shape[1] else x[:, kept]
    scaled, shift, scale = (_sparse if is_sparse else _dense)(x, weights, intercept)
    for column in kept[~(np.isfinite(scale) & (scale > 1e-150))][:1]:
        raise StatclfError(f"Column {column + 1} of x is too large or too small to square. Change its unit.")
    return Standardised(scaled, kept, shift, scale)


def _dense(x: np.ndarray, weights: np.ndarray, intercept: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    mean = weights @ x
    scaled = np.empty((len(x), x.shape[1] + 1), order="F")
    body = scaled[:, 1:]
    scaled[:, 0] = intercept
    # A few rows at a time, since a transposing copy is slow once it outgrows the cache.
    for start in range(0, len(x), 512):
        np.subtract(x[start : start + 512], mean, out=body[start : start + 512])
    scale = np.sqrt(np.einsum("i,ij,ij->j", weights, body, body))
    np.divide(body if intercept else x, scale, out=body)
    return scaled, mean * intercept, scale


def _sparse(x: scipy.sparse.csc_array, weights: np.ndarray, intercept: bool) -> tuple[Any, np.ndarray, np.ndarray]:
    """Only columns that are mostly filled are centred. The others are far enough from the intercept as they are."""
    ones = scipy.sparse.csc_array(np.ones((x.shape[0], 1)))
    shift = np.where(np.diff(x.indptr) > x.shape[0] / 2, weights @ x, 0)
    shifted = x - ones @ scipy.sparse.csc_array(shift[None, :])
    scale = np.sqrt(weights @ shifted**2 - (weights @ shifted) ** 2)
    scaled = scipy.sparse.csc_array(
        scipy.sparse.hstack([ones * float(intercept), shifted if intercept else x], format="csc")
    )
    scaled.data /= np.repeat(np.append(1, scale), np.diff(scaled.indptr))
    if max(scaled.nnz, *scaled.shape) < 2**31:  # products are quicker with short indices
        scaled.indices, scaled.indptr = scaled.indices.astype(np.int32), scaled.indptr.astype(np.int32)
    return scaled, shift * intercept, scale


def repeats(columns: Standardised, penalties: np.ndarray, intercept: bool) -> np.ndarray:
    """Which columns equal an earlier one of the same penalty, but for their sign and what the intercept absorbs.

    Columns are told apart by their products with two fixed vectors that have no pattern.
    """
    probes = np.random.default_rng(0).normal(size=(columns.x.shape[0], 2))
    probes -= probes.mean(axis=0) * intercept
    marks = np.column_stack([np.abs(columns.x.T @ probes)[1:] / np.sqrt(len(probes)), np.log(penalties + 1e-300)])
    order = np.argsort(marks.sum(axis=1))
    group = np.empty(len(order), dtype=int)
    group[order] = np.append(0, np.cumsum(np.abs(np.diff(marks[order], axis=0)).max(axis=1) > 1e-12))
    return np.unique(group, return_index=True)[1][group] != np.arange(len(group))
