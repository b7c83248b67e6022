"""The recipe of a design matrix, from which any block of its rows can be built.

The whole matrix is never held in memory. The recipe refers to arrays that it shares with the user's data, and
`Columns.block` multiplies, centres and copies only the rows that it is asked for, into a `BlockMatrix`.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided

from statclf.internal import internal_dataclass
from statclf.numerics.blocks.block_matrix import BlockMatrix, CodedDummies

Rows: TypeAlias = slice | np.ndarray

# In a smaller matrix, looking for columns that can be copied together costs more than it saves.
_MANY_CELLS = 500_000
# In a block with fewer rows, a call to NumPy for each column costs more than copying all the values twice.
_FEW_ROWS = 1_000


class Source(NamedTuple):
    """A number for each row. `values` holds either the numbers, or a factor's codes, which `by_level` translates."""

    values: np.ndarray
    by_level: np.ndarray | None = None

    def at(self, rows: Rows) -> np.ndarray:
        return self.values[rows] if self.by_level is None else self.by_level.take(self.values[rows])


class Dummies(NamedTuple):
    """Many dummy columns, of which each row fills at most one. A cell is a level, or a combination of several."""

    cells: np.ndarray  # the cell of each row, where -1 stands for the last
    column_of_cell: np.ndarray  # -1 where the cell has no column
    times: tuple[Source, ...]  # numbers that multiply the dummies, in an interaction

    def at(self, rows: Rows) -> CodedDummies:
        # np.bincount takes no negative code, so every code goes up by one, and the last cell is repeated as the first.
        cells = np.add(self.cells[rows], 1, dtype=np.intp)
        columns = np.concatenate([self.column_of_cell[-1:], self.column_of_cell])
        return CodedDummies(cells, columns, _product(self.times, rows) if self.times else None)


@internal_dataclass()
class Columns:
    """The recipe of a design matrix. Each column is either dense or one of a group of `dummies`."""

    length: int
    width: int
    # The dense columns by number, in ascending order. Each is a product of sources; the empty product is the intercept.
    products: dict[int, tuple[Source, ...]]
    dummies: tuple[Dummies, ...] = ()
    centre: np.ndarray | None = None  # a number for each column, which is subtracted from the dense ones

    @classmethod
    def of_array(cls, matrix: np.ndarray, *, intercept: bool = False) -> "Columns":
        """Return the recipe of a matrix's own columns, after an intercept if one is asked for."""
        products: list[tuple[Source, ...]] = [()] if intercept else []
        products += [(Source(column),) for column in matrix.T]
        return cls(len(matrix), len(products), dict(enumerate(products)))

    @property
    def has_intercept(self) -> bool:
        return self.products.get(0) == ()

    def block(self, rows: Rows = slice(None)) -> BlockMatrix:
        """Build these rows of the matrix."""
        count = self._count(rows)
        dense_at = np.fromiter(self.products, dtype=int, count=len(self.products))
        centre = np.zeros(len(dense_at)) if self.centre is None else self.centre[dense_at]
        if count < _FEW_ROWS and self.products:
            dense = np.array(self.uncentred_columns(rows), dtype=float).T
            dense -= centre
        else:
            dense = self._centred_columns(rows, count, centre)
        dummies = tuple(group.at(rows) for group in self.dummies) if self.dummies else None
        return BlockMatrix(self.width, dense, dense_at, dummies)

    def uncentred_columns(self, rows: Rows) -> list[np.ndarray]:
        """Return these rows of each dense column. The arrays may be views of the data, so they must not be changed."""
        ones = np.ones(self._count(rows))
        return [_product(sources, rows) if sources else ones for sources in self.products.values()]

    def _count(self, rows: Rows) -> int:
        return len(range(self.length)[rows]) if isinstance(rows, slice) else len(rows)

    def _centred_columns(self, rows: Rows, count: int, centre: np.ndarray) -> np.ndarray:
        """Centre each dense column as it is copied, so that its values are read only once."""
        dense = np.empty((count, len(centre)), order="F")
        products = list(self.products.values())
        runs = self._runs if isinstance(rows, slice) else {}
        place = 0
        while place < len(products):
            if place in runs:
                end = place + runs[place].shape[1]
                np.subtract(runs[place][rows], centre[place:end], out=dense[:, place:end])
            else:
                end = place + 1
                values = _product(products[place], rows) if products[place] else 1.0
                np.subtract(values, centre[place], out=dense[:, place])
            place = end
        return dense

    @cached_property
    def _runs(self) -> dict[int, np.ndarray]:
        """The runs of dense columns that can be copied together, as matrices, by the place of their first column."""
        if self.length * len(self.products) < _MANY_CELLS:
            return {}
        return dict(_evenly_spaced_runs([_plain_values(sources) for sources in self.products.values()]))

    def __getstate__(self) -> dict[str, object]:
        """Leave the cached runs out of a pickle, which would hold a second copy of their values."""
        return {name: value for name, value in vars(self).items() if name in self.__dataclass_fields__}

    def select(self, kept: np.ndarray) -> "Columns":
        """Return the recipe of the given columns, in the given order."""
        # The spare last entry keeps -1, which means no column, as -1.
        new_numbers = np.full(self.width + 1, -1)
        new_numbers[kept] = np.arange(len(kept))
        old_numbers = np.asarray(kept).tolist()
        products = {new: self.products[old] for new, old in enumerate(old_numbers) if old in self.products}
        groups = [group._replace(column_of_cell=new_numbers[group.column_of_cell]) for group in self.dummies]
        dummies = tuple(group for group in groups if (group.column_of_cell >= 0).any())
        centre = None if self.centre is None else self.centre[kept]
        return Columns(self.length, len(kept), products, dummies, centre)

    def with_dense(self, at: np.ndarray, values: np.ndarray) -> "Columns":
        """Replace the columns numbered `at`, which must include all the dense ones, by values that need no centring."""
        dummies = []
        for group in self.dummies:
            is_replaced = np.isin(group.column_of_cell, at)
            dummies.append(group._replace(column_of_cell=np.where(is_replaced, -1, group.column_of_cell)))
        products = {int(number): (Source(column),) for number, column in zip(at, values.T, strict=True)}
        return Columns(self.length, self.width, dict(products), tuple(dummies))

    def centred(self, centre: np.ndarray | None) -> "Columns":
        return replace(self, centre=centre)


def _product(sources: tuple[Source, ...], rows: Rows) -> np.ndarray:
    """Multiply one or more sources, in these rows."""
    product = sources[0].at(rows)
    for source in sources[1:]:
        product = product * source.at(rows)
    return product


# A shortcut: most frames hold their columns side by side in one array, so one call can copy many of them. A call for
# each column would make the threads queue for the interpreter, which costs a wide fit a fifth of its time.


def _plain_values(sources: tuple[Source, ...]) -> np.ndarray | None:
    """Return the array of a column that is simply one of the data's, and None for any other column."""
    if len(sources) == 1 and sources[0].by_level is None:
        return sources[0].values
    return None


def _evenly_spaced_runs(columns: list[np.ndarray | None]) -> Iterator[tuple[int, np.ndarray]]:
    """Yield the place of each run of columns that lie evenly spaced in one array, and a view of the run as a matrix."""
    spacings = [_spacing(left, right) for left, right in pairwise(columns)]
    first_free = 0
    for spacing, group in groupby(range(len(spacings)), key=spacings.__getitem__):
        gaps = list(group)  # Gap i lies between columns i and i + 1.
        start = max(gaps[0], first_free)  # The run before may have taken the first column.
        stop = gaps[-1] + 2
        first = columns[start]
        if spacing is not None and first is not None:
            yield start, as_strided(first, (len(first), stop - start), (*first.strides, spacing), writeable=False)
            first_free = stop


def _spacing(left: np.ndarray | None, right: np.ndarray | None) -> int | None:
    """Return the bytes from one column to the next if they are like views of one array, and else None."""
    if left is None or right is None or left.base is None or left.base is not right.base:
        return None
    if left.strides != right.strides or left.dtype != right.dtype:
        return None
    return right.ctypes.data - left.ctypes.data
