"""The predictors as the matrix that scikit-learn's boosting takes, and its trees as trees of the predictors again.

That *engine* takes only complete numbers in single precision, so each predictor is given to it as ranks. A tree needs
only the order of a predictor's values, and ranks keep values apart that single precision would merge.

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

from statclf.models.boosting.trees import Split, Tree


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
        """For each unordered factor the ranks of its levels, by the `gradient` and `weights` of the bag's rows."""
        ranks = {}
        for place, count in self._level_counts.items():
            codes = self._codes[place][bag]
            totals = np.bincount(codes, weights, count + 1)
            sums = np.bincount(codes, weights * gradient, count + 1)
            # Nothing is known of a level that the bag lacks, so it is taken to be an average one.
            means = np.full(count + 1, sums.sum() / totals.sum())
            np.divide(sums, totals, out=means, where=totals > 0)
            ranks[place] = np.argsort(np.argsort(means, kind="stable"))
        return ranks

    def matrix(self, bag: np.ndarray, level_ranks: dict[int, np.ndarray]) -> np.ndarray:
        """The engine's matrix for the rows of the bag."""
        ranks = self._ranks.take(bag, axis=1)
        for place, of_level in level_ranks.items():
            ranks[place] = of_level[self._codes[place][bag]]
        return ranks.T

    def tree(
        self, nodes: Any, steps: np.ndarray, unit: float, bag: np.ndarray, level_ranks: dict[int, np.ndarray]
    ) -> Tree:
        """The tree for the engine's `nodes`, which are the `tree_` of an estimator.

        `steps` has what each leaf adds to a score, and `unit` is that of the gradient to which the nodes were fitted.
        """
        lefts = nodes.children_left
        rights = nodes.children_right
        weights = nodes.weighted_n_node_samples
        squares = nodes.impurity * weights
        values = steps.copy()
        splits = []
        for node in np.flatnonzero(lefts >= 0).tolist()[::-1]:
            left = int(lefts[node])
            right = int(rights[node])
            column = int(nodes.feature[node])
            place = self._predictor_of_column[column]
            cut = float(nodes.threshold[node])
            rule = level_ranks[place] <= cut if place in level_ranks else self._value_at(place, cut)
            share = float(weights[left] / weights[node])
            improvement = max(0.0, float(squares[node] - squares[left] - squares[right])) * unit * unit
            splits.append(Split(node, left, right, place, rule, self._way_of_gaps(column, bag), share, improvement))
            values[node] = share * values[left] + (1 - share) * values[right]
        return Tree(splits[::-1], values)

    def _value_at(self, place: int, cut: float) -> float:
        """The number that parts a predictor's values as `cut` parts their ranks."""
        distinct = self._distinct[place]
        count_below = int(cut)
        # A cut beyond all the values parts them from the gaps.
        if count_below == 0:
            return -np.inf
        if count_below >= len(distinct):
            return np.inf
        below, above = distinct[count_below - 1 : count_below + 1].tolist()
        middle = below / 2 + above / 2
        return middle if middle < above else below  # No float lies between two neighbouring ones.

    def _way_of_gaps(self, column: int, bag: np.ndarray) -> str:
        place = self._predictor_of_column[column]
        if place not in self._gaps or not self._gaps[place][bag].any():
            return "stay"
        return "left" if column == place else "right"
