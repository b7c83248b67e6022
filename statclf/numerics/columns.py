"""A model matrix that is built a block of rows at a time, from arrays that it shares with the data."""

from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from statclf.numerics.block_matrix import BlockMatrix, Coded

Rows: TypeAlias = slice | np.ndarray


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
        cells, values = np.add(self.cells[rows], 1, dtype=np.intp), _product(self.times, rows)
        columns = np.concatenate([self.column_of_cell[-1:], self.column_of_cell])
        return Coded(cells, columns, values if isinstance(values, np.ndarray) else None)


def _product(sources: tuple[Source, ...], rows: Rows) -> np.ndarray | float:
    product = sources[0].at(rows) if sources else 1.0
    for source in sources[1:]:
        product = product * source.at(rows)
    return product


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
        dense = np.empty((count, len(self.products)), order="F")
        for slot, (column, sources) in enumerate(self.products.items()):
            np.subtract(
                _product(sources, rows), 0.0 if self.centre is None else self.centre[column], out=dense[:, slot]
            )
        at = np.fromiter(self.products, dtype=int, count=len(self.products))
        return BlockMatrix(self.width, dense, at, tuple(group.at(rows) for group in self.dummies) or None)

    def select(self, kept: np.ndarray) -> "Columns":
        """The given columns, in the given order."""
        renumbered = np.full(self.width + 1, -1)
        renumbered[kept] = np.arange(len(kept))
        products = {new: self.products[old] for new, old in enumerate(kept) if old in self.products}
        groups = [group._replace(column_of_cell=renumbered[group.column_of_cell]) for group in self.dummies]
        dummies = tuple(group for group in groups if (group.column_of_cell >= 0).any())
        return Columns(self.length, len(kept), products, dummies, None if self.centre is None else self.centre[kept])

    def centred(self, centre: np.ndarray | None) -> "Columns":
        return replace(self, centre=centre)
