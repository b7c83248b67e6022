"""One tree of a boosted model as plain data, and what it adds to the scores of some rows.

The rows come as `columns`, an array for each predictor. A number or the rank of an ordered level is a float, with NaN
for a *gap*, which is a missing value. The level of an unordered factor is its code, with −1 for a gap.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Split(NamedTuple):
    """How a node sends its rows to its two children. Nodes are numbered from 0, which is the root."""

    node: int
    left: int
    right: int
    predictor: int  # its place among the columns
    # A number goes left if it is at most this. A factor has two masks, of the levels that go left and right, whose last
    # entries are for gaps. Nothing is known of a level that the tree was grown without, so its rows stay at the node.
    rule: float | np.ndarray
    # Where a number's gap goes: "left" or "right". If the tree was grown without such gaps, the row can only "stay".
    gap_goes: str
    left_share: float  # of the node's weight in the rows that the tree was grown from
    improvement: float  # the fall in the sum of squares of the gradient

    def sides(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the values that go left, and of those that go right."""
        if isinstance(self.rule, np.ndarray):
            return self.rule[0][values], self.rule[1][values]
        # Every comparison with NaN is false.
        goes_left = ~(values > self.rule) if self.gap_goes == "left" else values <= self.rule
        goes_right = values > self.rule if self.gap_goes == "stay" else ~goes_left
        return goes_left, goes_right


def nodes_reached(splits: list[Split], columns: Sequence[np.ndarray]) -> np.ndarray:
    """The node at which each row ends. Among the `splits`, every parent is before its children."""
    nodes = np.zeros(len(columns[0]), dtype=np.intp)
    rows_of_node = {0: np.arange(len(nodes))}
    for split in splits:
        rows = rows_of_node.pop(split.node)
        goes_left, goes_right = split.sides(columns[split.predictor][rows])
        rows_of_node[split.left] = rows.compress(goes_left)
        rows_of_node[split.right] = rows.compress(goes_right)
        nodes[rows_of_node[split.left]] = split.left
        nodes[rows_of_node[split.right]] = split.right
    return nodes


class Tree(NamedTuple):
    """The splits, with every parent before its children, and what each node adds to the score of a row that ends there.

    That of a node with children is the weighted mean of theirs.
    """

    splits: list[Split]
    values: np.ndarray

    @classmethod
    def of(cls, splits: list[Split], steps: np.ndarray) -> "Tree":
        """The tree whose leaves add these `steps`, which have an entry for every node."""
        values = steps.copy()
        for split in reversed(splits):
            values[split.node] = split.left_share * values[split.left] + (1 - split.left_share) * values[split.right]
        return cls(splits, values)

    def scores(self, columns: Sequence[np.ndarray]) -> np.ndarray:
        """What the tree adds to the score of each row."""
        return self.values[nodes_reached(self.splits, columns)]

    def partial_scores(self, known: dict[int, np.ndarray]) -> np.ndarray | float:
        """The mean that the tree adds where only some predictors are `known`, by their places, and have no gaps.

        At a split on another predictor a row goes both ways, in the shares that the tree's own rows did (Friedman 2001,
        section 8.2). The arrays are broadcast together, so each may run along one axis of a grid.
        """
        values: list[np.ndarray | float] = list(self.values)
        for split in reversed(self.splits):
            left = values[split.left]
            right = values[split.right]
            if split.predictor in known:
                goes_left, goes_right = split.sides(known[split.predictor])
                stays = values[split.node]
                values[split.node] = np.where(goes_left, left, np.where(goes_right, right, stays))
            else:
                values[split.node] = split.left_share * left + (1 - split.left_share) * right
        return values[0]
