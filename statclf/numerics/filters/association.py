"""The share of each column's variance that a response explains, for ranking variables in `filter_features`.

The response is given as orthonormal *directions*: one standardised column if it is a number, or one indicator for each
class. A column's R² is then the squared length of its projection on them, over its sum of squares. Columns are taken
in sparse *chunks*, so that a wide sparse matrix never needs a dense copy.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import scipy

from statclf.numerics.glm.links import EPSILON

# A chunk holds about this many numbers, which bounds the memory of everything that is computed from it.
_CHUNK_CELLS = 1_000_000
# Every column counts as at least this many numbers. A chunk then has so few columns that 16 bits can number them, and
# such small integers sort quickly.
_LEAST_CELLS_OF_COLUMN = 32


def explained_shares(chunk: scipy.sparse.csc_array, directions: np.ndarray | scipy.sparse.csr_array) -> np.ndarray:
    """Compute the R² of each column on the directions. It is 0 for a column that is constant but for rounding."""
    n, width = chunk.shape
    columns = column_of_entries(chunk)
    values = _rescaled_entries(chunk, columns)
    zeros = n - np.diff(chunk.indptr)
    means = np.bincount(columns, values, width) / n
    total_squares = np.bincount(columns, (values - means[columns]) ** 2, width) + zeros * means**2
    projections = scipy.sparse.csc_array((values, chunk.indices, chunk.indptr), chunk.shape).T @ directions
    if scipy.sparse.issparse(projections):
        projections = projections.toarray()
    # Centring the columns would fill in their zeros, so their means are taken out of the projections instead.
    centred_projections = projections - np.outer(means, directions.sum(axis=0))
    explained_squares = (centred_projections**2).sum(axis=1)
    return explained_squares / np.where(total_squares > n * EPSILON**2, total_squares, np.inf)


def _rescaled_entries(chunk: scipy.sparse.csc_array, columns: np.ndarray) -> np.ndarray:
    """Return the stored entries, with each column scaled and shifted so that its sum of squares keeps its digits."""
    # Dividing by a power of two changes no digit, and keeps the squares from overflowing.
    _, exponents = np.frexp(abs(chunk).max(axis=0).toarray().ravel())
    values = np.ldexp(chunk.data, -exponents[columns])
    # Only a column with no zeros can lie far from zero for its spread, and shifting such a column fills in nothing.
    has_no_zeros = np.diff(chunk.indptr) == chunk.shape[0]
    first_of_column = values[chunk.indptr[columns]]
    values -= np.where(has_no_zeros[columns], first_of_column, 0)
    return values


def shares_by_class(values: np.ndarray, codes: np.ndarray) -> float:
    """Compute the share of a standardised vector's variance that lies between classes, none of which is empty."""
    return float(np.sum(np.bincount(codes, values) ** 2 / np.bincount(codes)))


def standardised(values: np.ndarray) -> np.ndarray:
    """Centre each column and scale it to a length of 1. One that is constant but for rounding becomes all zeros."""
    _, exponents = np.frexp(np.abs(values).max(axis=0))
    values = np.ldexp(values, -exponents)
    # Subtracting one of its own values is exact for a column that lies far from zero, and subtracting the mean is not.
    values = values - values[0]
    values -= values.mean(axis=0)
    varies = np.abs(values).max(axis=0) > 2 * EPSILON
    return values / np.where(varies, np.linalg.norm(values, axis=0), np.inf)


def class_directions(codes: np.ndarray) -> scipy.sparse.csr_array:
    """Make an indicator column for each class, scaled to a length of 1."""
    heights = np.bincount(codes)[codes] ** -0.5
    return scipy.sparse.csr_array((heights, codes, np.arange(len(codes) + 1)))


def column_chunks(matrix: np.ndarray | scipy.sparse.csr_array, classes: int) -> Iterator[scipy.sparse.csc_array]:
    """Yield a few columns at a time, with no stored zeros.

    Each column counts towards the size of its chunk with its entries and with its projection on each of the `classes`.
    """
    if scipy.sparse.issparse(matrix):
        matrix = scipy.sparse.csc_array(matrix)
        entries = np.diff(matrix.indptr)
    else:
        entries = np.full(matrix.shape[1], len(matrix))
    chunk_of_column = np.cumsum(entries + max(classes, _LEAST_CELLS_OF_COLUMN)) // _CHUNK_CELLS
    starts = np.flatnonzero(np.diff(chunk_of_column, prepend=-1))
    for start, stop in pairwise([*starts, matrix.shape[1]]):
        chunk = scipy.sparse.csc_array(matrix[:, start:stop])
        chunk.eliminate_zeros()
        yield chunk


def column_of_entries(chunk: scipy.sparse.csc_array) -> np.ndarray:
    """Number the column of each stored entry."""
    return np.repeat(np.arange(chunk.shape[1], dtype=np.int16), np.diff(chunk.indptr))
