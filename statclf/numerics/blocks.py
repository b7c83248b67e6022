"""Row blocks: the one thing a fit asks of its data is to apply a function to each block and add the results."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, NamedTuple, TypeVar

import numpy as np

from statclf.numerics.columns import BlockMatrix, Columns, Rows
from statclf.numerics.threads import in_threads

Result = TypeVar("Result")

_BLOCK_CELLS = 500_000  # larger blocks leave the cache, and smaller ones make the threads queue for the interpreter
_KEPT_CELLS = 2_000_000  # a matrix this small is built once


class Block(NamedTuple):
    x: BlockMatrix
    y: np.ndarray
    weights: np.ndarray
    offset: np.ndarray | float
    trials: np.ndarray  # of a response of successes and failures, and else the weights
    rows: Rows  # where these rows stand among all


def _add(left: Any, right: Any) -> Any:
    return tuple(map(operator.add, left, right)) if isinstance(left, tuple) else left + right


@dataclass(frozen=True)
class RowBlocks:
    """Rows in memory, visited by a thread a core. Results come in row order, so they don't depend on the cores."""

    columns: Columns
    y: np.ndarray | None = None
    weights: np.ndarray | None = None
    offset: np.ndarray | None = None
    visited: np.ndarray | None = None  # the rows to visit, if not all
    trials: np.ndarray | None = None  # of a response of successes and failures; the weights include them

    def __len__(self) -> int:
        return self.columns.length if self.visited is None else len(self.visited)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name in self.__dataclass_fields__}

    @property
    def places(self) -> np.ndarray:
        return np.arange(len(self)) if self.visited is None else self.visited

    def total(self, function: Callable[[Block], Result]) -> Result:
        """The sum of the function's results; tuples add entry by entry."""
        return self._combine(function, lambda results: reduce(_add, results))

    def per_row(self, function: Callable[[Block], np.ndarray]) -> np.ndarray:
        return self._combine(function, lambda results: np.concatenate(list(results)))

    def select(self, columns: np.ndarray) -> "RowBlocks":
        every = np.array_equal(columns, np.arange(self.columns.width))
        return self if every else replace(self, columns=self.columns.select(columns))

    def weighted_only(self) -> "RowBlocks":
        """Without the rows of weight zero, which must act as if they weren't there."""
        return (
            self if self.weights is None or self.weights.all() else replace(self, visited=np.flatnonzero(self.weights))
        )

    def centred(self) -> "RowBlocks":
        """With an intercept, shift each dense column by a middle value of its own.

        That is exact for timestamps and counts, and unlike the mean it is not dragged off by an outlier.
        """
        columns = self.columns.centred(None)
        if not columns.has_intercept or not len(self):
            return replace(self, columns=columns)
        sampled = np.arange(0, len(self), len(self) // 200 + 1)
        sample = columns.block(sampled if self.visited is None else self.visited[sampled])
        centre = np.zeros(columns.width)
        centre[sample.dense_at[1:]] = np.sort(sample.dense[:, 1:], axis=0)[len(sampled) // 2]
        return replace(self, columns=columns.centred(centre))

    @cached_property
    def _pieces(self) -> list[Rows] | list[Block]:
        most = 16_384 if self.columns.dummies else 32_768  # some passes make a block's dummies dense
        size = int(np.clip(_BLOCK_CELLS // max(len(self.columns.products), 1), 2_048, most))
        slices = [slice(start, start + size) for start in range(0, max(len(self), 1), size)]
        pieces: list[Rows] = [rows if self.visited is None else self.visited[rows] for rows in slices]
        small = len(self) * (len(self.columns.products) + 4) <= _KEPT_CELLS
        return [self._block(rows) for rows in pieces] if small else pieces

    def _block(self, rows: Rows) -> Block:
        x = self.columns.block(rows)
        y = np.zeros(len(x.dense)) if self.y is None else self.y[rows]
        weights = np.ones(len(y)) if self.weights is None else self.weights[rows]
        trials = weights if self.trials is None else self.trials[rows]
        return Block(x, y, weights, 0.0 if self.offset is None else self.offset[rows], trials, rows)

    def _combine(self, function: Callable[[Block], Any], merge: Callable[[Iterator[Any]], Any]) -> Any:
        def visit(piece: Rows | Block) -> Any:
            return function(piece if isinstance(piece, Block) else self._block(piece))

        return in_threads(visit, self._pieces, merge)
