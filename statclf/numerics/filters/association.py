"""How much of each column's variance a response explains, with no dense copy of a sparse matrix."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import scipy

from statclf.numerics.glm.links import EPSILON

_CHUNK_CELLS = 1_000_000


def column_chunks(matrix: np.ndarray | scipy.sparse.csr_array, classes: int) -> Iterator[scipy.sparse.csc_array]:
    """A few columns at a time, with no stored zero. Each takes room for its entries and for a number a class."""
    if scipy.sparse.issparse(matrix):
        matrix = scipy.sparse.csc_array(matrix)
        entries = np.diff(matrix.indptr)
    else:
        entries = np.full(matrix.shape[1], len(matrix))
    chunk_of = np.cumsum(entries + max(classes, 32)) // _CHUNK_CELLS
    starts = np.flatnonzero(np.diff(chunk_of, prepend=-1))
    for start, stop in zip(starts, [*starts[1:], matrix.shape[1]], strict=False):
        chunk = scipy.sparse.csc_array(matrix[:, start:stop])
        chunk.eliminate_zeros()
        yield chunk


def column_of_entries(chunk: scipy.sparse.csc_array) -> np.ndarray:
    return np.repeat(np.arange(chunk.shape[1], dtype=np.int16), np.diff(chunk.indptr))


def standardised(values: np.ndarray) -> np.ndarray:
    """Each column centred and of length 1, or all zeros if it is constant but for rounding."""
    values = np.ldexp(values, -np.frexp(np.abs(values).max(axis=0))[1])
    values = values - values[0]
    values -= values.mean(axis=0)
    lengths = np.linalg.norm(values, axis=0)
    return values / np.where(np.abs(values).max(axis=0) > 2 * EPSILON, lengths, np.inf)


def shares_by_class(values: np.ndarray, codes: np.ndarray) -> float:
    """The share of a standardised vector's variance that lies between the classes, none of which is empty."""
    return float(np.sum(np.bincount(codes, values) ** 2 / np.bincount(codes)))


def class_directions(codes: np.ndarray) -> scipy.sparse.csr_array:
    """An orthonormal column for each class."""
    return scipy.sparse.csr_array((np.bincount(codes)[codes] ** -0.5, codes, np.arange(len(codes) + 1)))


def explained_shares(chunk: scipy.sparse.csc_array, directions: np.ndarray | scipy.sparse.csr_array) -> np.ndarray:
    """The R² of each column on some orthonormal directions."""
    n = chunk.shape[0]
    entries = np.diff(chunk.indptr)
    columns = column_of_entries(chunk)

    def sums(values: np.ndarray) -> np.ndarray:
        return np.bincount(columns, values, chunk.shape[1])

    # A power of two changes no digit, and keeps the squares in range.
    largest = abs(chunk).max(axis=0).toarray().ravel()
    values = np.ldexp(chunk.data, -np.frexp(largest)[1][columns])
    # Only a column with no zero can lie far from zero for its spread, and a shift leaves that one as sparse.
    values -= np.where(entries[columns] == n, values[chunk.indptr[columns]], 0)
    means = sums(values) / n
    squares = sums((values - means[columns]) ** 2) + (n - entries) * means**2
    products = scipy.sparse.csc_array((values, chunk.indices, chunk.indptr), chunk.shape).T @ directions
    products = products.toarray() if scipy.sparse.issparse(products) else products
    explained = ((products - np.outer(means, directions.sum(axis=0))) ** 2).sum(axis=1)
    return explained / np.where(squares > n * EPSILON**2, squares, np.inf)
