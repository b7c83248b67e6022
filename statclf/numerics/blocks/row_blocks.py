"""The rows of a fit, as blocks. All that a fit asks of its data is to apply a function to each and add the results.

A block holds some rows of the design matrix with their response, weights and offset, and is small enough to stay in
the processor's cache. One visit to every block is called a pass. `Blocks` is the interface, and `RowBlocks` provides
it for data in memory, where threads share the blocks. `dask/frames.py` provides it for Dask, with a `RowBlocks` for
each partition. So an algorithm is written once, and serves both.

A pass over partitions reads all the data again, so passes must be few. A method whose name ends in `_later` schedules
a sum and returns a function that gives it. On partitions the sum is computed during the next pass, whoever makes that.
In memory it is computed only if the function is called, so scheduling a sum that may not be needed costs nothing.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import replace
from functools import cached_property, partial, reduce
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.blocks.block_matrix import BlockMatrix
from statclf.numerics.blocks.columns import Columns, Rows
from statclf.numerics.blocks.threads import has_one_blas_thread, in_threads
from statclf.numerics.blocks.totals import Greatest, add, column_medians
from statclf.numerics.scaling import rounded_to_spread

Result = TypeVar("Result")

# The size of a block. Large blocks leave the cache, and small ones make the threads queue for the interpreter.
_BLOCK_CELLS = 500_000
_LARGE_BLOCK_CELLS = 1_000_000
_LEAST_ROWS = 2_048
_MOST_ROWS = 65_536
_ENOUGH_BLOCKS = 16  # This many can be shared evenly enough among threads.
# No BLAS shares out so few multiplications, and holding it to one thread would cost more than the work.
FEW_PRODUCTS = 5_000
_KEPT_CELLS = 2_000_000  # The blocks of a matrix this small are built once and kept, and not again for each pass.
_CENTRING_ROWS = 200  # This many rows give a median that is near enough to centre by.

# True within a task of Dask's, which has a thread for each core already.
within_partition = ContextVar("within_partition", default=False)


class Block(NamedTuple):
    """Some rows of a fit."""

    x: BlockMatrix
    y: np.ndarray
    weights: np.ndarray
    offset: np.ndarray | float
    trials: np.ndarray  # successes plus failures if the response gives both, and else the weights
    rows: Rows  # where these rows stand among those in memory


class Blocks(ABC):
    """Rows in memory, or in partitions that are in memory one at a time. Rows in memory count as one partition.

    The functions given to these methods may run later, again, and in another process, so they must have no side
    effects.
    """

    columns: Columns  # the recipe of the design matrix; for partitions, one with no rows

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def gather(self, statistic: Callable[["RowBlocks"], Result]) -> Result:
        """Compute a statistic of each partition, and return their sum."""

    @abstractmethod
    def gather_later(self, statistic: Callable[["RowBlocks"], Result]) -> Callable[[], Result]:
        """Schedule `gather(statistic)`, and return a function that gives its result."""

    @abstractmethod
    def map(self, change: Callable[["RowBlocks"], "RowBlocks"], *, same_rows: bool = False) -> Self:
        """Apply a change to each partition. `same_rows` promises that it drops none, which spares counting them."""

    @property
    @abstractmethod
    def template(self) -> "RowBlocks":
        """Rows in memory, perhaps none, from which to learn without a pass if there are weights, offsets or trials."""

    @property
    @abstractmethod
    def sample_rows(self) -> "RowBlocks":
        """A sample of the rows that is in memory: all of them, or a few from each partition."""

    # Passes over the blocks

    def total(self, function: Callable[[Block], Result]) -> Result:
        """Return the sum of the function's results over all the blocks. Tuples add entry by entry."""
        return self.gather(partial(_total, function))

    def total_later(self, function: Callable[[Block], Result]) -> Callable[[], Result]:
        return self.gather_later(partial(_total, function))

    def greatest(self, function: Callable[[Block], np.ndarray]) -> Any:
        """Return the largest of the function's values, or the largest in each column if they form a matrix."""
        return self.greatest_later(function)()

    def greatest_later(self, function: Callable[[Block], np.ndarray]) -> Callable[[], Any]:
        total = self.total_later(lambda block: Greatest(function(block).max(axis=0, initial=-np.inf)))
        return lambda: total().value

    def count(self, test: Callable[[Block], np.ndarray]) -> int:
        """Return the number of rows that the test marks."""
        return self.count_later(test)()

    def count_later(self, test: Callable[[Block], np.ndarray]) -> Callable[[], int]:
        return self.total_later(lambda block: int(np.count_nonzero(test(block))))

    # Other views of the same data

    def where(self, test: Callable[[Block], np.ndarray]) -> Self:
        """Keep only the rows that the test marks."""
        return self.map(lambda rows: replace(rows, visited=rows.places[rows.per_row(test)]))

    def weighted_only(self) -> Self:
        """Leave out the rows of weight zero, which must act as if they weren't there."""

        def weighted(rows: RowBlocks) -> RowBlocks:
            if rows.weights is None or rows.weights.all():
                return rows
            return replace(rows, visited=np.flatnonzero(rows.weights))

        return self.map(weighted, same_rows=self.template.weights is None)

    def select(self, columns: np.ndarray) -> Self:
        """Keep only these columns, in this order."""
        if len(columns) == self.columns.width and np.array_equal(columns, np.arange(len(columns))):
            return self
        return self.map(lambda rows: replace(rows, columns=rows.columns.select(columns)), same_rows=True)

    def in_short_blocks(self, width: int | None = None) -> Self:
        """Use blocks so short that `width` numbers for each row take little memory. The default is every column.

        The usual blocks allow only for the dense columns, so code that writes out the dummies must ask for these.
        """
        if not self.columns.dummies:
            return self
        width = width or self.columns.width
        length = min(max(_BLOCK_CELLS // width, 2 * width), _MOST_ROWS)
        return self.map(lambda rows: replace(rows, block_length=length), same_rows=True)

    def centred_at(self, centre: np.ndarray | None) -> Self:
        """Subtract these numbers from the columns, in the place of any earlier centre."""
        return self.map(lambda rows: replace(rows, columns=rows.columns.centred(centre)), same_rows=True)

    def centred(self) -> Self:
        """If there is an intercept, shift each other dense column by a round number near its median.

        A column far from zero is nearly collinear with the intercept, which costs digits. A round number comes off
        timestamps and counts exactly, and the median, unlike the mean, is not dragged off by an outlier.
        """
        sample = self.sample_rows
        if not self.columns.has_intercept or not len(sample):
            return self.centred_at(None)
        chosen = np.arange(0, len(sample), len(sample) // _CENTRING_ROWS + 1)
        if sample.visited is not None:
            chosen = sample.visited[chosen]
        values = sample.columns.centred(None).block(chosen).dense[:, 1:]
        medians = column_medians(values)
        spreads = column_medians(np.abs(values - medians))
        centre = np.zeros(self.columns.width)
        centre[list(self.columns.products)[1:]] = rounded_to_spread(medians, spreads)
        return self.centred_at(centre)


def _total(function: Callable[[Block], Result], rows: "RowBlocks") -> Result:
    return rows._visit(function, partial(reduce, add))


@internal_dataclass()
class RowBlocks(Blocks):
    """Rows in memory. Threads share the blocks, but results come in row order, so they don't depend on the threads."""

    columns: Columns
    y: np.ndarray | None = None
    weights: np.ndarray | None = None
    offset: np.ndarray | None = None
    visited: np.ndarray | None = None  # the numbers of the rows to visit, if not all
    trials: np.ndarray | None = None  # successes plus failures, if the response gives both; the weights include them
    block_length: int | None = None  # if not the usual one

    def __len__(self) -> int:
        return self.columns.length if self.visited is None else len(self.visited)

    def __getstate__(self) -> dict[str, object]:
        """Leave any kept blocks out of a pickle."""
        return {name: value for name, value in vars(self).items() if name in self.__dataclass_fields__}

    def gather(self, statistic: Callable[["RowBlocks"], Result]) -> Result:
        return statistic(self)

    def gather_later(self, statistic: Callable[["RowBlocks"], Result]) -> Callable[[], Result]:
        computed: list[Result] = []

        def result() -> Result:
            if not computed:
                computed.append(statistic(self))
            return computed[0]

        return result

    def map(self, change: Callable[["RowBlocks"], "RowBlocks"], *, same_rows: bool = False) -> "RowBlocks":
        return change(self)

    @property
    def template(self) -> "RowBlocks":
        return self

    @property
    def sample_rows(self) -> "RowBlocks":
        return self

    @property
    def places(self) -> np.ndarray:
        """The numbers of the visited rows among all those in memory."""
        return np.arange(len(self)) if self.visited is None else self.visited

    def per_row(self, function: Callable[[Block], np.ndarray]) -> np.ndarray:
        """Join the function's results, which have an entry for each row of a block, into one array."""
        return self._visit(function, lambda results: np.concatenate(list(results)))

    def with_y(self, function: Callable[[Block], np.ndarray]) -> "RowBlocks":
        """Return the same rows, with the function's values in the place of the response."""
        values = self.per_row(function)
        if self.visited is None:
            return replace(self, y=values)
        y = np.zeros((self.columns.length, *values.shape[1:]))
        y[self.visited] = values
        return replace(self, y=y)

    def _visit(self, function: Callable[[Block], Any], merge: Callable[[Iterator[Any]], Any]) -> Any:
        """Make one pass: apply the function to each block, and merge the results."""

        def visit(piece: Rows | Block) -> Any:
            return function(piece if isinstance(piece, Block) else self._block(piece))

        pieces = self._pieces
        is_one_piece = len(pieces) == 1 and has_one_blas_thread()
        is_tiny = len(self) * max(self.columns.width, 1) ** 2 <= FEW_PRODUCTS
        if is_one_piece or within_partition.get() or is_tiny:
            with np.errstate(all="ignore"):
                return merge(map(visit, pieces))
        return in_threads(visit, pieces, merge)

    @cached_property
    def _pieces(self) -> list[Rows] | list[Block]:
        """The blocks themselves if they are small enough to keep, and else the rows from which to build each."""
        size = self.block_length or self._usual_block_length()
        slices = [slice(start, start + size) for start in range(0, max(len(self), 1), size)]
        pieces: list[Rows] = [rows if self.visited is None else self.visited[rows] for rows in slices]
        # Beside its dense columns, a row has a response, a weight, an offset and trials.
        cells = len(self) * (len(self.columns.products) + 4)
        return [self._block(rows) for rows in pieces] if cells <= _KEPT_CELLS else pieces

    def _usual_block_length(self) -> int:
        """Blocks grow once there are enough to share out. Their size must not depend on the number of threads."""
        width = max(len(self.columns.products), 1)
        shortest = max(min(_BLOCK_CELLS // width, _MOST_ROWS // 2), _LEAST_ROWS)
        longest = min(_LARGE_BLOCK_CELLS // width, _MOST_ROWS)
        size = max(shortest, min(math.ceil(len(self) / _ENOUGH_BLOCKS), longest))
        if not len(self):
            return size
        # The blocks are made equally long, so that the last is not a scrap.
        count = math.ceil(len(self) / size)
        return math.ceil(len(self) / count)

    def _block(self, rows: Rows) -> Block:
        x = self.columns.block(rows)
        y = np.zeros(len(x.dense)) if self.y is None else self.y[rows]
        weights = np.ones(len(y)) if self.weights is None else self.weights[rows]
        offset = 0.0 if self.offset is None else self.offset[rows]
        trials = weights if self.trials is None else self.trials[rows]
        return Block(x, y, weights, offset, trials, rows)
