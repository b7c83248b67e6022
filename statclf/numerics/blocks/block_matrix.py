"""Some rows of a model matrix, and their products. A factor stays as codes, whose cross-products are counts."""

from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy

_PART_CELLS = 100_000


class Coded(NamedTuple):
    """Dummy columns, of which each row fills at most one."""

    cells: np.ndarray  # from 0
    columns: np.ndarray  # of each cell; -1, the place of a spare last column, where it has none
    values: np.ndarray | None  # of each row, if not 1

    def times(self, other: np.ndarray) -> np.ndarray:
        return other if self.values is None else (other.T * self.values).T

    def sums(self, values: np.ndarray) -> np.ndarray:
        """By cell, of a vector or of each column of a matrix."""
        if values.ndim == 1:
            return np.bincount(self.cells, self.times(values), len(self.columns))
        # A sparse product takes all the columns at once, while np.bincount keeps other threads waiting on each.
        entries = self.times(np.ones(len(values))), self.cells, np.arange(len(values) + 1)
        return scipy.sparse.csc_array(entries, (len(self.columns), len(values))) @ values

    def crossed(self, other: "Coded", weights: np.ndarray) -> np.ndarray:
        shape = len(self.columns), len(other.columns)
        pairs = self.cells * shape[1] + other.cells
        return np.bincount(pairs, self.times(other.times(weights)), shape[0] * shape[1]).reshape(shape)

    def of_rows(self, rows: slice | np.ndarray) -> "Coded":
        return Coded(self.cells[rows], self.columns, None if self.values is None else self.values[rows])


@dataclass(frozen=True)
class BlockMatrix:
    """Products use np.dot: where the result is small, the @ operator keeps other threads waiting."""

    width: int
    dense: np.ndarray
    dense_at: np.ndarray
    dummies: tuple[Coded, ...] | None

    def __matmul__(self, coefficients: np.ndarray) -> np.ndarray:
        if self.dummies is None:
            return self.dense @ coefficients
        product = self.dense @ coefficients[self.dense_at]
        padded = np.concatenate([coefficients, np.zeros((1, *coefficients.shape[1:]))])
        for group in self.dummies:
            product += group.times(padded[group.columns].take(group.cells, axis=0))
        return product

    def __abs__(self) -> "BlockMatrix":
        groups = [group if group.values is None else group._replace(values=abs(group.values)) for group in self._groups]
        return replace(self, dense=np.abs(self.dense), dummies=tuple(groups) or None)

    def __getitem__(self, rows: slice | np.ndarray) -> "BlockMatrix":
        groups = tuple(group.of_rows(rows) for group in self._groups)
        return replace(self, dense=self.dense[rows], dummies=groups or None)

    @property
    def _groups(self) -> tuple[Coded, ...]:
        return self.dummies or ()

    def squared_lengths(self, transform: np.ndarray) -> np.ndarray:
        """Of each row of the product with this matrix."""
        products = (self[part] @ transform for part in self._parts(transform.shape[1]))
        return np.concatenate([np.einsum("ij,ij->i", product, product) for product in products])

    def _parts(self, width: int) -> list[slice]:
        """So few rows at a time that a temporary array of this width stays in the cache."""
        size = max(_PART_CELLS // max(width, 1), 2_048)
        return [slice(start, start + size) for start in range(0, max(len(self.dense), 1), size)]

    def transposed_times(self, values: np.ndarray) -> np.ndarray:
        """X'v, for a vector or a matrix."""
        if self.dummies is None:
            return np.dot(self.dense.T, values)
        result = np.zeros((self.width + 1, *values.shape[1:]))
        result[self.dense_at] = np.dot(self.dense.T, values)
        for group in self.dummies:
            result[group.columns] = group.sums(values)
        return result[:-1]

    def gram(self, weights: np.ndarray, *, is_rough: bool = False) -> np.ndarray:
        """X'WX, for weights that are not negative. With `is_rough`, dense products are in single precision."""
        parts = self._parts(len(self.dense_at))
        if self.dummies is None and is_rough:
            root = np.sqrt(weights, dtype=np.float32)[:, None]
            weighted = (np.multiply(self.dense[part], root[part], dtype=np.float32) for part in parts)
            return sum((np.dot(part.T, part) for part in weighted), np.zeros((self.width, self.width)))
        if self.dummies is None:
            if len(weights) and weights[0] == weights[-1] and (weights == weights[0]).all():
                return weights[0] * np.dot(self.dense.T, self.dense)
            root = np.sqrt(weights)[:, None]
            weighted = (self.dense[part] * root[part] for part in parts)
            return reduce(np.add, (np.dot(part.T, part) for part in weighted))
        gram = np.zeros((self.width + 1, self.width + 1))
        # A sparse product would copy a matrix that is stored by column.
        weighted = (np.multiply(self.dense[part], weights[part, None], order="C") for part in parts)
        mixed = sum(self[part].transposed_times(values) for part, values in zip(parts, weighted, strict=True))
        gram[:-1, self.dense_at] = mixed
        gram[self.dense_at, :-1] = np.transpose(mixed)
        for group in self.dummies:
            gram[group.columns, group.columns] = group.sums(group.times(weights))
        for left, right in combinations(self.dummies, 2):
            table = left.crossed(right, weights)
            gram[np.ix_(left.columns, right.columns)] = table
            gram[np.ix_(right.columns, left.columns)] = table.T
        return gram[:-1, :-1]

    def toarray(self) -> np.ndarray:
        """The rows as one array, which callers must not change."""
        if self.dummies is None:
            return self.dense
        array = np.zeros((len(self.dense), self.width))
        array[:, self.dense_at] = self.dense
        for values, places in map(self._entries, self.dummies):
            array[places] = values
        return array

    def tocsr(self) -> "scipy.sparse.csr_array":
        dense = scipy.sparse.csr_array(self.dense)
        shape = (len(self.dense), self.width)
        spread = scipy.sparse.csr_array((dense.data, self.dense_at[dense.indices], dense.indptr), shape)
        return sum((scipy.sparse.csr_array(self._entries(group), shape) for group in self._groups), spread)

    @staticmethod
    def _entries(group: Coded) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
        columns = group.columns[group.cells]
        rows = np.flatnonzero(columns >= 0)
        return group.of_rows(rows).times(np.ones(len(rows))), (rows, columns[rows])
