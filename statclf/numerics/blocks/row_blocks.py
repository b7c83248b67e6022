"""Row blocks: the one thing a fit asks of its data is to apply a function to each block and add the results."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from statclf.numerics.blocks.block_matrix import BlockMatrix
from statclf.numerics.blocks.columns import Columns, Rows
from statclf.numerics.blocks.threads import in_threads
from statclf.numerics.blocks.totals import Greatest, Middles, add
from statclf.numerics.scaling import coarse

Result = TypeVar("Result")

# Large blocks leave the cache, and small ones make the threads queue for the interpreter.
_BLOCK_CELLS = 500_000
_LARGE_BLOCK_CELLS = 1_000_000
_MOST_ROWS = 65_536
_BLOCKS = 16
FEW_PRODUCTS = 5_000  # No BLAS shares out so little work, and holding it to one thread would cost more than the work.
_KEPT_CELLS = 2_000_000  # a matrix this small is built once
# Dask has a thread for each core already.
within_partition = ContextVar("within_partition", default=False)


class Block(NamedTuple):
    x: BlockMatrix
    y: np.ndarray
    weights: np.ndarray
    offset: np.ndarray | float
    trials: np.ndarray  # of a response of successes and failures, and else the weights
    rows: Rows  # where these rows stand among those in memory


class Blocks(ABC):
    """Rows in memory, or in partitions that are in memory one at a time. No algorithm knows which.

    The functions given here may run later, again, and in another process, so they must have no side effects.
    """

    columns: Columns  # of partitions, the recipe with no rows

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def gather(self, statistic: Callable[["RowBlocks"], Result]) -> Result:
        """The sum of a statistic of each partition."""

    @abstractmethod
    def map(self, change: Callable[["RowBlocks"], "RowBlocks"], *, same_rows: bool = False) -> Self:
        """With each partition changed."""

    @property
    @abstractmethod
    def outline(self) -> "RowBlocks":
        """Rows, perhaps none, that have weights, an offset and trials if these do."""

    @property
    @abstractmethod
    def specimen(self) -> "RowBlocks":
        """Rows in memory that are typical of these: all of them, or a few from each partition."""

    @abstractmethod
    def gather_later(self, statistic: Callable[["RowBlocks"], Result]) -> Callable[[], Result]:
        """A function that gives `gather(statistic)`. On partitions the work rides on the next pass.

        In memory it is done only if it is asked for. So whatever may be needed can be announced at no cost.
        """

    def total(self, function: Callable[[Block], Result]) -> Result:
        """The sum of the function's results; tuples add entry by entry."""
        return self.gather(partial(_total, function))

    def total_later(self, function: Callable[[Block], Result]) -> Callable[[], Result]:
        return self.gather_later(partial(_total, function))

    def greatest_later(self, function: Callable[[Block], np.ndarray]) -> Callable[[], Any]:
        found = self.total_later(lambda block: Greatest(function(block).max(axis=0, initial=-np.inf)))
        return lambda: found().value

    def count_later(self, test: Callable[[Block], np.ndarray]) -> Callable[[], int]:
        return self.total_later(lambda block: int(np.count_nonzero(test(block))))

    def greatest(self, function: Callable[[Block], np.ndarray]) -> Any:
        """The largest of the function's values, or of each column of them."""
        return self.greatest_later(function)()

    def count(self, test: Callable[[Block], np.ndarray]) -> int:
        return self.count_later(test)()

    def where(self, test: Callable[[Block], np.ndarray]) -> Self:
        return self.map(lambda rows: replace(rows, visited=rows.places[rows.per_row(test)]))

    def select(self, columns: np.ndarray) -> Self:
        if np.array_equal(columns, np.arange(self.columns.width)):
            return self
        return self.map(lambda rows: replace(rows, columns=rows.columns.select(columns)), same_rows=True)

    def narrowed(self, width: int | None = None) -> Self:
        """In blocks so short that this many numbers for each row take little memory: by default, dense dummies."""
        if not self.columns.dummies:
            return self
        width = width or self.columns.width
        length = min(max(_BLOCK_CELLS // width, 2 * width), _MOST_ROWS)
        return self.map(lambda rows: replace(rows, block_length=length), same_rows=True)

    def weighted_only(self) -> Self:
        """Without the rows of weight zero, which must act as if they weren't there."""

        def weighted(rows: RowBlocks) -> RowBlocks:
            weights = rows.weights
            return rows if weights is None or weights.all() else replace(rows, visited=np.flatnonzero(weights))

        return self.map(weighted, same_rows=self.outline.weights is None)

    def centred_at(self, centre: np.ndarray | None) -> Self:
        return self.map(lambda rows: replace(rows, columns=rows.columns.centred(centre)), same_rows=True)

    def centred(self) -> Self:
        """With an intercept, shift each dense column by a round number near its median.

        That is exact for timestamps and counts, and unlike the mean it is not dragged off by an outlier.
        """

        rows = self.specimen
        if not self.columns.has_intercept or not len(rows):
            return self.centred_at(None)
        sampled = np.arange(0, len(rows), len(rows) // 200 + 1)
        values = (
            rows.columns.centred(None).block(sampled if rows.visited is None else rows.visited[sampled]).dense[:, 1:]
        )
        middle = Middles(values).value
        centre = np.zeros(self.columns.width)
        centre[list(self.columns.products)[1:]] = coarse(middle, Middles(np.abs(values - middle)).value)
        return self.centred_at(centre)


def _total(function: Callable[[Block], Result], rows: "RowBlocks") -> Result:
    return rows._combine(function, lambda results: reduce(add, results))


@dataclass(frozen=True)
class RowBlocks(Blocks):
    """Rows in memory, visited by a thread a core. Results come in row order, so they don't depend on the cores."""

    columns: Columns
    y: np.ndarray | None = None
    weights: np.ndarray | None = None
    offset: np.ndarray | None = None
    visited: np.ndarray | None = None  # the rows to visit, if not all
    trials: np.ndarray | None = None  # of a response of successes and failures; the weights include them
    block_length: int | None = None  # if not the usual one

    def __len__(self) -> int:
        return self.columns.length if self.visited is None else len(self.visited)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name in self.__dataclass_fields__}

    def gather(self, statistic: Callable[["RowBlocks"], Result]) -> Result:
        return statistic(self)

    def gather_later(self, statistic: Callable[["RowBlocks"], Result]) -> Callable[[], Result]:
        found: list[Result] = []

        def result() -> Result:
            found[:] = found or [statistic(self)]
            return found[0]

        return result

    def map(self, change: Callable[["RowBlocks"], "RowBlocks"], *, same_rows: bool = False) -> "RowBlocks":
        return change(self)

    @property
    def outline(self) -> "RowBlocks":
        return self

    @property
    def specimen(self) -> "RowBlocks":
        return self

    @property
    def places(self) -> np.ndarray:
        return np.arange(len(self)) if self.visited is None else self.visited

    def per_row(self, function: Callable[[Block], np.ndarray]) -> np.ndarray:
        return self._combine(function, lambda results: np.concatenate(list(results)))

    def with_y(self, function: Callable[[Block], np.ndarray]) -> "RowBlocks":
        """With the function's values in the place of the response."""
        values = self.per_row(function)
        if self.visited is None:
            return replace(self, y=values)
        y = np.zeros((self.columns.length, *values.shape[1:]))
        y[self.visited] = values
        return replace(self, y=y)

    @cached_property
    def _pieces(self) -> list[Rows] | list[Block]:
        size = self.block_length or self._usual_length()
        slices = [slice(start, start + size) for start in range(0, max(len(self), 1), size)]
        pieces: list[Rows] = [rows if self.visited is None else self.visited[rows] for rows in slices]
        small = len(self) * (len(self.columns.products) + 4) <= _KEPT_CELLS
        return [self._block(rows) for rows in pieces] if small else pieces

    def _usual_length(self) -> int:
        """Blocks grow once there are enough to share out. Their size must not depend on the number of threads."""
        width = max(len(self.columns.products), 1)
        least = max(min(_BLOCK_CELLS // width, _MOST_ROWS // 2), 2_048)
        most = min(_LARGE_BLOCK_CELLS // width, _MOST_ROWS)
        size = max(least, min(math.ceil(len(self) / _BLOCKS), most))
        return math.ceil(len(self) / math.ceil(len(self) / size)) if len(self) else size

    def _block(self, rows: Rows) -> Block:
        x = self.columns.block(rows)
        y = np.zeros(len(x.dense)) if self.y is None else self.y[rows]
        weights = np.ones(len(y)) if self.weights is None else self.weights[rows]
        trials = weights if self.trials is None else self.trials[rows]
        return Block(x, y, weights, 0.0 if self.offset is None else self.offset[rows], trials, rows)

    def _combine(self, function: Callable[[Block], Any], merge: Callable[[Iterator[Any]], Any]) -> Any:
        def visit(piece: Rows | Block) -> Any:
            return function(piece if isinstance(piece, Block) else self._block(piece))

        if within_partition.get() or len(self) * self.columns.width**2 <= FEW_PRODUCTS:
            with np.errstate(all="ignore"):
                return merge(map(visit, self._pieces))
        return in_threads(visit, self._pieces, merge)
