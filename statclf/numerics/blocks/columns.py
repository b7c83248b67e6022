"""A model matrix that is built a block of rows at a time, from arrays that it shares with the data."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided

from statclf.numerics.blocks.block_matrix import BlockMatrix, Coded

Rows: TypeAlias = slice | np.ndarray

_MANY_CELLS = 500_000


class Source(NamedTuple):
    """A value for each row: a number, or a level's code with the number that each level stands for."""

    values: np.ndarray
    by_level: np.ndarray | None = None

    def at(self, rows: Rows) -> np.ndarray:
        return self.values[rows] if self.by_level is None else self.by_level.take(self.values[rows])


class Dummies(NamedTuple):
    """Many columns of which each row fills at most one, so that no dense copy of them is needed."""

    cells: np.ndarray  # -1 is the last
    column_of_cell: np.ndarray  # -1 where the cell has no column
    times: tuple[Source, ...]

    def at(self, rows: Rows) -> Coded:
        cells = np.add(self.cells[rows], 1, dtype=np.intp)
        values = _product(self.times, rows)
        columns = np.concatenate([self.column_of_cell[-1:], self.column_of_cell])
        return Coded(cells, columns, values if isinstance(values, np.ndarray) else None)


def _product(sources: tuple[Source, ...], rows: Rows) -> np.ndarray | float:
    product = sources[0].at(rows) if sources else 1.0
    for source in sources[1:]:
        product = product * source.at(rows)
    return product


def _matrices(columns: list[np.ndarray | None]) -> Iterator[tuple[int, np.ndarray]]:
    """Views of the runs of columns that lie evenly spaced in one array, as most frames' do, with their positions.

    One call copies a whole run. A call for each column would make the threads queue for the interpreter.
    """

    def spacing(slot: int) -> int | None:
        left = columns[slot]
        right = columns[slot + 1]
        if left is None or right is None or left.base is None or left.base is not right.base:
            return None
        return (
            right.ctypes.data - left.ctypes.data if (left.strides, left.dtype) == (right.strides, right.dtype) else None
        )

    free = 0
    for step, neighbours in groupby(range(len(columns) - 1), spacing):
        slots = list(neighbours)
        start = max(slots[0], free)
        stop = slots[-1] + 2
        if step is not None and (first := columns[start]) is not None:
            yield start, as_strided(first, (len(first), stop - start), (*first.strides, step), writeable=False)
            free = stop


@dataclass(frozen=True)
class Columns:
    """The recipe of a model matrix. A dense column is a product of sources; the empty product is the intercept."""

    length: int
    width: int
    products: dict[int, tuple[Source, ...]]  # by column, ascending
    dummies: tuple[Dummies, ...] = ()
    centre: np.ndarray | None = None  # subtracted from dense columns

    @classmethod
    def of_array(cls, matrix: np.ndarray, *, intercept: bool = False) -> "Columns":
        products = [()] * intercept + [(Source(column),) for column in matrix.T]
        return cls(len(matrix), len(products), dict(enumerate(products)))

    @property
    def has_intercept(self) -> bool:
        return self.products.get(0) == ()

    def block(self, rows: Rows = slice(None)) -> BlockMatrix:
        count = len(range(self.length)[rows]) if isinstance(rows, slice) else len(rows)
        at = np.fromiter(self.products, dtype=int, count=len(self.products))
        dense = np.empty((count, len(at)), order="F")
        centre = np.zeros(len(at)) if self.centre is None else self.centre[at]
        runs = self._runs if isinstance(rows, slice) else {}
        for slot, sources in enumerate(self.products.values()):
            if slot not in runs:
                np.subtract(_product(sources, rows), centre[slot], out=dense[:, slot])
            elif (run := runs[slot]) is not None:
                slots = slice(slot, slot + run.shape[1])
                np.subtract(run[rows], centre[slots], out=dense[:, slots])
        return BlockMatrix(self.width, dense, at, tuple(group.at(rows) for group in self.dummies) or None)

    @cached_property
    def _runs(self) -> dict[int, np.ndarray | None]:
        """By slot, matrices that the dense columns are part of, and None in the slots that continue one."""
        runs: dict[int, np.ndarray | None] = {}
        if self.length * len(self.products) >= _MANY_CELLS:
            plain = [
                each[0].values if len(each) == 1 and each[0].by_level is None else None
                for each in self.products.values()
            ]
            for slot, matrix in _matrices(plain):
                runs |= dict.fromkeys(range(slot, slot + matrix.shape[1])) | {slot: matrix}
        return runs

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name in self.__dataclass_fields__}

    def select(self, kept: np.ndarray) -> "Columns":
        """The given columns, in the given order."""
        renumbered = np.full(self.width + 1, -1)
        renumbered[kept] = np.arange(len(kept))
        products = {new: self.products[old] for new, old in enumerate(kept) if old in self.products}
        groups = [group._replace(column_of_cell=renumbered[group.column_of_cell]) for group in self.dummies]
        dummies = tuple(group for group in groups if (group.column_of_cell >= 0).any())
        return Columns(self.length, len(kept), products, dummies, None if self.centre is None else self.centre[kept])

    def with_dense(self, at: np.ndarray, values: np.ndarray) -> "Columns":
        """With these columns, which include all the dense ones, replaced by values that need no centring."""
        groups = [
            group._replace(column_of_cell=np.where(np.isin(group.column_of_cell, at), -1, group.column_of_cell))
            for group in self.dummies
        ]
        products = {int(column): (Source(each),) for column, each in zip(at, values.T, strict=True)}
        return Columns(self.length, self.width, dict(products), tuple(groups))

    def centred(self, centre: np.ndarray | None) -> "Columns":
        return replace(self, centre=centre)
