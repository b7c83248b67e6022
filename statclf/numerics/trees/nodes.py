"""A grown tree, as flat arrays.

The nodes are listed in the order of R's printouts: a node, then all of its left branch, then all of its right branch.
A node's *position* is its place in that list, from 0. Its *number* is R's: 1 for the root, and 2k and 2k + 1 for the
children of node k.

An inner node has a *primary* split, which sends its rows left or right. It may also have *competitors*, which are the
best splits on other variables and are only shown, and *surrogates*, which stand in where the primary cannot decide.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from statclf.internal import frozen_dataclass, internal_dataclass

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Flags = NDArray[np.bool_]
Sides = NDArray[np.int8]

LEFT = -1
UNDECIDED = 0
RIGHT = 1


@internal_dataclass(eq=False, kw_only=True)
class Split:
    """One rule that sends rows left or right by one variable."""

    variable: int
    cut: float = np.nan
    """For a number or an ordered factor, the value that parts the sides. It is NaN for a split by levels."""
    below: int = LEFT
    """The side of the values below the cut."""
    sides: Sides | None = None
    """For a split by levels, the side of each level. One that the node lacked is UNDECIDED."""
    merit: float
    """The fall in impurity, or for a surrogate the share of rows on which it agrees with the primary split."""
    adjusted: float = 0.0
    """For a surrogate, the share that it gets right of what going with the majority gets wrong."""
    count: int = 0
    """The rows that have the variable, or for a surrogate the rows whose side it decided."""

    def sides_of(self, values: Floats) -> Sides:
        """The side of each of these values of the variable. A missing value is UNDECIDED."""
        if self.sides is None:
            return (values < self.cut) * np.int8(self.below) - (values >= self.cut) * np.int8(self.below)
        codes = np.where(values >= 0, values, len(self.sides)).astype(np.intp)
        return np.append(self.sides, np.int8(UNDECIDED)).take(codes, mode="clip")


@frozen_dataclass
class Splits:
    """The splits of a tree. Each array has an entry for each, and means what that field of `Split` does."""

    variable: Integers
    cut: Floats
    below: Sides
    merit: Floats
    adjusted: Floats
    count: Integers
    sides: Sides
    """A row for each split by levels, in order, padded with UNDECIDED."""

    @classmethod
    def of(cls, splits: Sequence[Split]) -> "Splits":
        by_levels = [split.sides for split in splits if split.sides is not None]
        sides = np.zeros((len(by_levels), max(map(len, by_levels), default=0)), np.int8)
        for row, each in zip(sides, by_levels, strict=True):
            row[: len(each)] = each
        return cls(
            variable=np.array([split.variable for split in splits], np.intp),
            cut=np.array([split.cut for split in splits], float),
            below=np.array([split.below for split in splits], np.int8),
            merit=np.array([split.merit for split in splits], float),
            adjusted=np.array([split.adjusted for split in splits], float),
            count=np.array([split.count for split in splits], np.intp),
            sides=sides,
        )

    @cached_property
    def row_of_sides(self) -> Integers:
        """Each split's row of `sides`, or -1 if it has a cut."""
        by_levels = np.isnan(self.cut)
        return np.where(by_levels, np.cumsum(by_levels) - 1, -1)

    def __len__(self) -> int:
        return len(self.variable)

    def __getitem__(self, index: int) -> Split:
        row = self.row_of_sides[index]
        return Split(
            variable=int(self.variable[index]),
            cut=float(self.cut[index]),
            below=int(self.below[index]),
            sides=self.sides[row] if row >= 0 else None,
            merit=float(self.merit[index]),
            adjusted=float(self.adjusted[index]),
            count=int(self.count[index]),
        )

    def where(self, kept: Flags) -> "Splits":
        return Splits(
            variable=self.variable[kept],
            cut=self.cut[kept],
            below=self.below[kept],
            merit=self.merit[kept],
            adjusted=self.adjusted[kept],
            count=self.count[kept],
            sides=self.sides[kept[self.row_of_sides >= 0]],
        )


@frozen_dataclass
class Nodes:
    """A tree. Each array has an entry for each node, by position."""

    number: Integers
    count: Integers
    """How many rows reached the node."""
    weight: Floats
    """The sum of their weights."""
    risk: Floats
    """The node's loss if it were a leaf, as the criterion measures it."""
    value: Floats
    """A row for each node, of what the criterion records: the mean, or the weight of each class."""
    competitors: Integers
    surrogates: Integers
    splits: Splits
    """Node by node: the primary split, then its competitors, then its surrogates. A leaf has none."""

    def __len__(self) -> int:
        return len(self.number)

    @cached_property
    def left(self) -> Integers:
        """The position of each node's left child, or -1 for a leaf."""
        return self.positions_of(2 * self.number)

    @cached_property
    def right(self) -> Integers:
        return self.positions_of(2 * self.number + 1)

    @cached_property
    def parent(self) -> Integers:
        """The position of each node's parent, or -1 for the root."""
        return self.positions_of(self.number // 2)

    @cached_property
    def is_leaf(self) -> Flags:
        return self.left < 0

    @cached_property
    def depth(self) -> Integers:
        """The number of splits above each node."""
        return np.frexp(self.number)[1].astype(np.intp) - 1

    @cached_property
    def split_counts(self) -> Integers:
        return ~self.is_leaf + self.competitors + self.surrogates

    @cached_property
    def first_split(self) -> Integers:
        """Where in `splits` each inner node has its primary split."""
        return np.cumsum(self.split_counts) - self.split_counts

    def positions_of(self, numbers: Integers) -> Integers:
        """The position of the node with each number, or -1 if there is none."""
        order = np.argsort(self.number)
        found = order.take(np.searchsorted(self.number[order], numbers), mode="clip")
        return np.where(self.number[found] == numbers, found, -1)

    def primary(self, position: int) -> Split:
        return self.splits[self.first_split[position]]

    def competitors_of(self, position: int) -> list[Split]:
        start = self.first_split[position] + 1
        return [self.splits[index] for index in range(start, start + self.competitors[position])]

    def surrogates_of(self, position: int) -> list[Split]:
        start = self.first_split[position] + 1 + self.competitors[position]
        return [self.splits[index] for index in range(start, start + self.surrogates[position])]
