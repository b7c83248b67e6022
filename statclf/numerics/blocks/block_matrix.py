"""A block of rows of a design matrix X, and the products with it that fits need.

Most columns are held as an ordinary dense array. The dummy columns of a factor with many levels are not: they stay as
one integer code for each row. Their products are then sums by code, which cost the same however many levels there are.

Products whose results are small use np.dot, because there the @ operator keeps other threads waiting.
"""

import math
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy

from statclf.internal import internal_dataclass

# Temporary arrays are made for a part of the rows at a time. With more cells than this they would leave the cache,
# but with fewer rows than this BLAS would be slow.
_PART_CELLS = 100_000
_LEAST_PART_ROWS = 2_000
# NumPy sends columns that are shorter than its buffer through that buffer, which doubles the time to weight them.
_SMALL_BUFFER = 512
# Weights that differ by less than this share differ only by rounding, as those that start a logistic regression do.
_SAME_WEIGHT = 1e-15


class CodedDummies(NamedTuple):
    """Dummy columns of which each row fills at most one. A cell is a level, or a combination of several levels."""

    cells: np.ndarray  # the cell of each row, counted from 0
    # The column of X for each cell. A cell with none, such as the baseline, has -1, so results are given a spare last
    # entry, which takes whatever falls to those cells and is then dropped.
    columns: np.ndarray
    values: np.ndarray | None  # the entry of each row in its column, as in a factor's interaction with a number; else 1

    def times(self, other: np.ndarray) -> np.ndarray:
        """Multiply each row of a vector or a matrix by that row's entry."""
        return other if self.values is None else (other.T * self.values).T

    def sums(self, other: np.ndarray) -> np.ndarray:
        """Return D'v for these dummies D, with a row for each cell. v may be a vector or a matrix."""
        if other.ndim == 1:
            return np.bincount(self.cells, self.times(other), len(self.columns))
        # A sparse product takes all the columns at once, while np.bincount keeps other threads waiting on each.
        count = len(other)
        entries = self.times(np.ones(count))
        transposed = scipy.sparse.csc_array((entries, self.cells, np.arange(count + 1)), (len(self.columns), count))
        return transposed @ other

    def crossed(self, other: "CodedDummies", weights: np.ndarray) -> np.ndarray:
        """Return D'WE for these dummies D and the others E, which is a weighted table of the two factors."""
        height = len(self.columns)
        width = len(other.columns)
        pairs = self.cells * width + other.cells
        return np.bincount(pairs, self.times(other.times(weights)), height * width).reshape(height, width)

    def of_rows(self, rows: slice | np.ndarray) -> "CodedDummies":
        return CodedDummies(self.cells[rows], self.columns, None if self.values is None else self.values[rows])

    def absolute(self) -> "CodedDummies":
        return self if self.values is None else self._replace(values=np.abs(self.values))

    def entries(self) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
        """Return the filled entries of X, and their row and column numbers."""
        columns = self.columns[self.cells]
        rows = np.flatnonzero(columns >= 0)
        values = np.ones(len(rows)) if self.values is None else self.values[rows].astype(float)
        return values, (rows, columns[rows])


@internal_dataclass()
class BlockMatrix:
    """Some rows of X. As with an array, `x @ b` multiplies, `x[rows]` takes rows and `abs(x)` drops the signs."""

    width: int
    dense: np.ndarray
    dense_at: np.ndarray  # the column of X for each column of `dense`
    dummies: tuple[CodedDummies, ...] | None  # None if every column is dense

    def __matmul__(self, coefficients: np.ndarray) -> np.ndarray:
        if self.dummies is None:
            return self.dense @ coefficients
        product = self.dense @ coefficients[self.dense_at]
        with_spare_zero = np.concatenate([coefficients, np.zeros((1, *coefficients.shape[1:]))])
        for group in self.dummies:
            by_cell = with_spare_zero[group.columns]
            product += group.times(by_cell.take(group.cells, axis=0))
        return product

    def __abs__(self) -> "BlockMatrix":
        dummies = None if self.dummies is None else tuple(group.absolute() for group in self.dummies)
        return replace(self, dense=np.abs(self.dense), dummies=dummies)

    def __getitem__(self, rows: slice | np.ndarray) -> "BlockMatrix":
        dummies = None if self.dummies is None else tuple(group.of_rows(rows) for group in self.dummies)
        return replace(self, dense=self.dense[rows], dummies=dummies)

    def transposed_times(self, values: np.ndarray) -> np.ndarray:
        """Return X'v, for a vector or a matrix v."""
        if self.dummies is None:
            return np.dot(self.dense.T, values)
        result = np.zeros((self.width + 1, *values.shape[1:]))
        result[self.dense_at] = np.dot(self.dense.T, values)
        for group in self.dummies:
            result[group.columns] = group.sums(values)
        return result[:-1]

    def gram(self, weights: np.ndarray) -> np.ndarray:
        """Return X'WX, for weights that are not negative."""
        if self.dummies is not None:
            return self._gram_with_dummies(self.dummies, weights)
        # Equal weights need no weighted copy. A large copy is worth sparing even if they are equal only to rounding.
        is_large = self.dense.size > _PART_CELLS
        if _are_equal(weights, tolerance=_SAME_WEIGHT if is_large else 0.0):
            return weights[0] * np.dot(self.dense.T, self.dense)
        # NumPy sees that A'A is symmetric, and asks BLAS for only half of it. So the weights go in as A = √W X.
        roots = np.sqrt(weights)[:, None]
        if not is_large:
            weighted = self.dense * roots
            return np.dot(weighted.T, weighted)
        gram = np.zeros((self.width, self.width))
        with np.errstate():  # Leaving this block restores the buffer's size.
            np.setbufsize(_SMALL_BUFFER)
            for part in self._parts(self.width):
                weighted = self.dense[part] * roots[part]
                gram += np.dot(weighted.T, weighted)
        return gram

    def _gram_with_dummies(self, dummies: tuple[CodedDummies, ...], weights: np.ndarray) -> np.ndarray:
        with_dense = np.zeros((self.width, len(self.dense_at)))
        for part in self._parts(len(self.dense_at)):
            # A sparse product would copy a matrix that is stored by column.
            weighted = np.multiply(self.dense[part], weights[part, None], order="C")
            with_dense += self[part].transposed_times(weighted)
        gram = np.zeros((self.width + 1, self.width + 1))
        gram[:-1, self.dense_at] = with_dense
        gram[self.dense_at, :-1] = with_dense.T
        # No row fills two dummies of one group, so a group's products with itself are diagonal.
        for group in dummies:
            gram[group.columns, group.columns] = group.sums(group.times(weights))
        for left, right in combinations(dummies, 2):
            table = left.crossed(right, weights)
            gram[np.ix_(left.columns, right.columns)] = table
            gram[np.ix_(right.columns, left.columns)] = table.T
        return gram[:-1, :-1]

    def squared_lengths(self, transform: np.ndarray) -> np.ndarray:
        """Return the squared length of each row of X times `transform`, without holding that product whole."""
        lengths = []
        for part in self._parts(transform.shape[1]):
            product = self[part] @ transform
            lengths.append(np.einsum("ij,ij->i", product, product))
        return np.concatenate(lengths)

    def _parts(self, width: int) -> list[slice]:
        """Split the rows into parts so short that a temporary array of this width stays in the cache."""
        size = max(_PART_CELLS // max(width, 1), _LEAST_PART_ROWS)
        return [slice(start, start + size) for start in range(0, max(len(self.dense), 1), size)]

    def toarray(self) -> np.ndarray:
        """Return the rows as one array, which callers must not change."""
        if self.dummies is None:
            return self.dense
        array = np.zeros((len(self.dense), self.width))
        array[:, self.dense_at] = self.dense
        for group in self.dummies:
            values, places = group.entries()
            array[places] = values
        return array

    def tocsr(self) -> "scipy.sparse.csr_array":
        """Return the rows as a sparse array."""
        shape = (len(self.dense), self.width)
        dense = scipy.sparse.csr_array(self.dense)
        matrix = scipy.sparse.csr_array((dense.data, self.dense_at[dense.indices], dense.indptr), shape)
        for group in self.dummies or ():
            matrix = matrix + scipy.sparse.csr_array(group.entries(), shape)
        return matrix


def _are_equal(weights: np.ndarray, tolerance: float) -> bool:
    """Whether there are weights, and all are within a relative tolerance. Two of them usually settle the matter."""
    if not len(weights) or not math.isclose(weights[0], weights[-1], rel_tol=tolerance):
        return False
    return math.isclose(weights.min(), weights.max(), rel_tol=tolerance)
