"""Grow the trees of a random forest (Breiman 2001), each by one decision tree of scikit-learn, its *engine*.

A tree is grown on a *bag* of rows (sampling.py), and each of its splits is the best among `mtry` variables drawn at
random. scikit-learn's own forests are not used, since they have none of R's ways of sampling, and since each tree here
reads the factors in its own way.

The engine can split only a number. So each tree ranks a factor's levels by their mean response in its bag, and splits
on those ranks. At the root that finds the best of all subsets of levels, for a number or two classes (Breiman et al.
1984). The rows that are out of the bag have no say in the ranks, so their errors stay honest.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from statclf.errors import from_extra
from statclf.internal import internal_dataclass
from statclf.models.engines.engine import engine_errors, sklearn_module
from statclf.models.forests.columns import ForestColumns
from statclf.models.forests.stopping import by_depth, chances_of_no_split, constant_counts, splitting_nodes, stops_of
from statclf.numerics.blocks.threads import in_threads
from statclf.random import LARGEST_INTEGER

Item = TypeVar("Item")
Result = TypeVar("Result")

# With fewer rows, a tree's time is spent in Python, where threads would only wait for one another.
_ROWS_FOR_THREADS = 400
# Random numbers up to this size decide between classes that have equal shares of a leaf.
_TIE_BREAKER = 1e-12


@internal_dataclass(eq=False)
class Tree:
    """One tree of a forest. Its methods take the matrix of `ForestColumns`."""

    engine: Any
    level_ranks: dict[int, np.ndarray]  # by the place of a factor's column, the rank of each of its levels
    stops: np.ndarray  # for each node of the engine, the one at which a row stops (see stopping.py)
    outputs: np.ndarray  # each node's prediction: a number, or the code of a class

    def leaves(self, x: np.ndarray) -> np.ndarray:
        """The node at which each row stops."""
        return self.stops[self.engine.apply(with_ranks(x, self.level_ranks), check_input=False)]

    def predictions(self, x: np.ndarray) -> np.ndarray:
        return self.outputs[self.leaves(x)]

    @property
    def splits(self) -> np.ndarray:
        """The nodes that split their rows."""
        return splitting_nodes(self.engine.tree_, self.stops)


@internal_dataclass(eq=False)
class Grower:
    """The rows of a fit and the settings of `randomForest`, from which any number of trees can be grown."""

    columns: ForestColumns
    x: np.ndarray
    y: np.ndarray  # numbers, or the codes of classes
    class_weights: np.ndarray | None  # what a row of each class counts for; None for a regression
    mtry: int
    nodesize: int
    maxnodes: int | None

    def tree(self, bag: np.ndarray, generator: np.random.Generator) -> Tree:
        """Grow a tree on a bag, which has the number of times that each row was drawn."""
        rows = np.flatnonzero(bag)
        y = self._target[rows]
        weights = bag[rows].astype(float)
        if self.class_weights is not None:
            weights *= self.class_weights[y]
        x = self.x.take(rows, axis=0)
        level_ranks = {
            place: self._ranks_of_levels(x[:, place].astype(int), count, y, weights)
            for place, count in self.columns.level_counts.items()
            if count > 2
        }
        x = with_ranks(x, level_ranks)
        engine = self._engine(bag.sum() / len(rows), int(generator.integers(LARGEST_INTEGER)))
        # The settings have been checked once, and checking them again would be a good part of a small tree's time.
        unchecked = from_extra("sklearn", "sklearn", "randomForest").config_context(skip_parameter_validation=True)
        with unchecked, engine_errors("A tree of the forest could not be grown"):
            engine.fit(x, y, sample_weight=weights, check_input=False)
        return Tree(engine, level_ranks, self._stops(engine, x, generator), self._outputs(engine, generator))

    @cached_property
    def centre_and_unit(self) -> tuple[float, float]:
        """The engine gets a numeric response less this centre and over this unit.

        Its sums of squares would lose the digits of a response with a large mean, and it takes a tiny variance for 0.
        """
        centre = float(np.median(self.y))
        return centre, float(np.abs(self.y - centre).mean()) or 1.0

    @cached_property
    def _target(self) -> np.ndarray:
        if self.class_weights is not None:
            return self.y
        centre, unit = self.centre_and_unit
        return (self.y - centre) / unit

    def _ranks_of_levels(self, codes: np.ndarray, count: int, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Rank a factor's levels by their mean response in a bag. One that the bag lacks counts as average.

        For classes, the ranks follow the first principal component of the levels' shares of each class (Coppersmith,
        Hong and Hosking 1999).
        """
        totals = np.bincount(codes, weights, count)
        if self.class_weights is None:
            sums = np.bincount(codes, weights * y, count)[:, None]
        else:
            width = len(self.class_weights)
            sums = np.bincount(codes * width + y, weights, count * width).reshape(count, width)
        deviations = (sums - np.outer(totals, sums.sum(axis=0) / totals.sum())) / np.where(totals, totals, 1)[:, None]
        scores = deviations[:, -1]
        if deviations.shape[1] > 2:
            axis = np.linalg.eigh(deviations.T * totals @ deviations).eigenvectors[:, -1]
            scores = deviations @ (axis * np.sign(axis[np.abs(axis).argmax()]))  # LAPACK may give either sign.
        return scores.argsort(kind="stable").argsort().astype(np.float32)

    def _engine(self, draws_per_row: float, seed: int) -> Any:
        """A tree that is yet to be fitted. As in R, it does not split a node of `nodesize` rows or fewer."""
        trees = sklearn_module("tree", "randomForest")
        if self.class_weights is None:
            # In a regression, R counts a row as often as it was drawn, and the engine counts it once.
            smallest_split = max(2, round((self.nodesize + 1) / draws_per_row))
            kind = trees.DecisionTreeRegressor
        else:
            smallest_split = self.nodesize + 1
            kind = trees.DecisionTreeClassifier
        # A tree that is grown a depth at a time has its leaves long before twice the depth of a balanced one.
        depth = None if self.maxnodes is None else min(self.maxnodes - 1, 2 * math.ceil(math.log2(self.maxnodes)))
        return kind(max_features=self.mtry, min_samples_split=smallest_split, max_depth=depth, random_state=seed)

    def _stops(self, engine: Any, x: np.ndarray, generator: np.random.Generator) -> np.ndarray:
        """Cut the engine's tree back by R's rules (see stopping.py). `x` has the rows that it was grown on."""
        nodes = engine.tree_
        becomes_leaf = np.zeros(nodes.node_count, dtype=bool)
        # A node that splits has a column that varies, and only a column with ties can be constant in it.
        if self.mtry <= min(self.columns.tied_count, x.shape[1] - 1):
            splits = np.flatnonzero(nodes.children_left >= 0)
            constant = constant_counts(nodes, splits, x, engine.apply(x, check_input=False))
            becomes_leaf[splits] = generator.random(len(splits)) < self._chances_of_no_split[constant]
        if self.maxnodes is not None:
            splits = by_depth(nodes, splitting_nodes(nodes, stops_of(nodes, becomes_leaf)))
            becomes_leaf[splits[self.maxnodes - 1 :]] = True
        return stops_of(nodes, becomes_leaf)

    @cached_property
    def _chances_of_no_split(self) -> np.ndarray:
        return chances_of_no_split(self.x.shape[1], self.mtry)

    def _outputs(self, engine: Any, generator: np.random.Generator) -> np.ndarray:
        """Each node's mean response, or its commonest class."""
        values = engine.tree_.value[:, 0]
        if self.class_weights is None:
            centre, unit = self.centre_and_unit
            return centre + unit * values[:, 0]
        return engine.classes_[(values + _TIE_BREAKER * generator.random(values.shape[1])).argmax(axis=1)]


def with_ranks(x: np.ndarray, level_ranks: dict[int, np.ndarray]) -> np.ndarray:
    """The matrix with the codes of these factors replaced by the ranks of their levels."""
    if not level_ranks:
        return x
    ranked = x.copy()
    for place, ranks in level_ranks.items():
        ranked[:, place] = ranks[x[:, place].astype(int)]
    return ranked


def over_trees(
    function: Callable[[Item], Any], items: Sequence[Item], merge: Callable[[Iterator[Any]], Result], row_count: int
) -> Result:
    """Apply a function to an item for each tree, and merge the results in order, so that threads change nothing."""
    if row_count < _ROWS_FOR_THREADS:
        return merge(map(function, items))
    return in_threads(function, items, merge)
