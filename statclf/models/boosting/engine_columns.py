"""The predictors as the matrix that scikit-learn's trees take, and their splits as splits of the predictors again.

That *engine*, with its checks turned off, takes only complete numbers in single precision. So each predictor is given
to it as ranks. A tree needs only their order, and ranks keep values apart that single precision would merge.

- A number or an ordered factor has the rank of its value among the training rows, from 1.
- If it has *gaps*, which are missing values, it has two columns. The gaps rank below every value in one and above in
  the other, so each split can send them either way.
- The levels of an unordered factor are ranked afresh for each tree, by their mean gradient. The best split of the root
  into two sets of levels is then a cut of this ranking (Breiman and others 1984, section 9.4). Gaps are one more level.

The *bag* is the rows from which one tree is grown.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from statclf.models.boosting.trees import Split


class EngineColumns:
    """The training rows' predictors. `columns` are as trees.py describes them."""

    def __init__(self, columns: Sequence[np.ndarray], level_counts: dict[int, int]) -> None:
        """`level_counts` has the number of levels of each unordered factor, by its place among the columns."""
        self._level_counts = level_counts
        self._codes = {place: columns[place] % (count + 1) for place, count in level_counts.items()}
        self._distinct: dict[int, np.ndarray] = {}
        self._gaps: dict[int, np.ndarray] = {}
        ranks = []
        second_ranks = []
        for place, values in enumerate(columns):
            if place in level_counts:
                ranks.append(np.zeros(len(values)))
                continue
            gaps = np.isnan(values)
            self._distinct[place], inverse = np.unique(values[~gaps], return_inverse=True)
            own = np.zeros(len(values))
            own[~gaps] = inverse + 1
            ranks.append(own)
            if gaps.any():
                self._gaps[place] = gaps
                second_ranks.append(np.where(gaps, len(self._distinct[place]) + 1, own))
        # It has a row for each of the engine's columns, since the engine is quickest if each is in one piece.
        self._ranks = np.array(ranks + second_ranks, dtype=np.float32)
        self._predictor_of_column = [*range(len(columns)), *self._gaps]

    def level_ranks(self, bag: np.ndarray, gradient: np.ndarray, weights: np.ndarray) -> dict[int, np.ndarray]:
        """For each unordered factor the ranks of its levels, by the `gradient` and `weights` of the bag's rows.

        A level that the bag lacks has NaN.
        """
        ranks = {}
        for place, count in self._level_counts.items():
            codes = self._codes[place][bag]
            totals = np.bincount(codes, weights, count + 1)
            sums = np.bincount(codes, weights * gradient, count + 1)
            present = np.flatnonzero(totals)
            order = np.argsort(sums[present] / totals[present], kind="stable")
            ranks[place] = np.full(count + 1, np.nan)
            ranks[place][present[order]] = np.arange(len(present))
        return ranks

    def matrix(self, bag: np.ndarray, level_ranks: dict[int, np.ndarray]) -> np.ndarray:
        """The engine's matrix for the rows of the bag."""
        ranks = self._ranks.take(bag, axis=1)
        for place, of_level in level_ranks.items():
            ranks[place] = of_level[self._codes[place][bag]]
        return ranks.T

    def splits(
        self, nodes: Any, x: np.ndarray, bag: np.ndarray, level_ranks: dict[int, np.ndarray], unit: float
    ) -> list[Split]:
        """The splits of the engine's `nodes`, which are the `tree_` of an estimator that was fitted to the matrix `x`.

        `unit` is that of the gradient to which it was fitted.
        """
        lefts = nodes.children_left.tolist()
        rights = nodes.children_right.tolist()
        columns = nodes.feature.tolist()
        cuts = nodes.threshold.tolist()
        weights = nodes.weighted_n_node_samples.tolist()
        squares = (nodes.impurity * nodes.weighted_n_node_samples).tolist()
        rows_of_node = {0: np.arange(len(x))}
        splits = []
        for node, (left, right, column, cut) in enumerate(zip(lefts, rights, columns, cuts, strict=True)):
            if left < 0:
                continue
            rows = rows_of_node[node]
            ranks = x[:, column].take(rows)
            goes_left = ranks <= cut
            rows_of_node[left] = rows[goes_left]
            rows_of_node[right] = rows[~goes_left]

            place = self._predictor_of_column[column]
            if place in level_ranks:
                rule: float | np.ndarray = np.array([level_ranks[place] <= cut, level_ranks[place] > cut])
            else:
                # The cut is halfway between the last rank on its left and the first on its right.
                last_rank = int(ranks[goes_left].max())
                rule = self._value_between(place, last_rank, round(2 * cut) - last_rank)
            share = weights[left] / weights[node]
            improvement = max(0.0, squares[node] - squares[left] - squares[right]) * unit * unit
            splits.append(Split(node, left, right, place, rule, self._way_of_gaps(column, bag), share, improvement))
        return splits

    def _value_between(self, place: int, lower_rank: int, upper_rank: int) -> float:
        """The number halfway between a predictor's values of these ranks."""
        distinct = self._distinct[place]
        # If one of the ranks is that of the gaps, the split parts them from all the values.
        if lower_rank == 0:
            return -np.inf
        if upper_rank > len(distinct):
            return np.inf
        lower = float(distinct[lower_rank - 1])
        upper = float(distinct[upper_rank - 1])
        middle = lower / 2 + upper / 2
        return middle if middle < upper else lower  # No float lies between two neighbouring ones.

    def _way_of_gaps(self, column: int, bag: np.ndarray) -> str:
        place = self._predictor_of_column[column]
        if place not in self._gaps or not self._gaps[place][bag].any():
            return "stay"
        return "left" if column == place else "right"
