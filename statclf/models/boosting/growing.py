"""Stochastic gradient boosting (Friedman 2002) of scikit-learn's regression trees.

In each iteration that *engine* finds the splits of one tree from a *bag*, which is a random share of the training rows.
scikit-learn's own boosting would not do: it cannot rank a factor's levels afresh for each tree (see engine_columns.py),
and it does not tell which rows were outside the bag.

losses.py defines *scores*, *descent*, *steps* and the shape of `y`, and trees.py the `columns`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from statclf.models.boosting.engine_columns import EngineColumns
from statclf.models.boosting.losses import Loss
from statclf.models.boosting.trees import Split, Tree, nodes_reached
from statclf.models.engines.engine import engine_errors, sklearn_module


class Settings(NamedTuple):
    """The arguments of `gbm` that shape the trees."""

    n_trees: int
    interaction_depth: int
    n_minobsinnode: int
    shrinkage: float
    bag_fraction: float


class Rows(NamedTuple):
    """All the rows of a fit, whether they are for training or are held out."""

    columns: Sequence[np.ndarray]
    level_counts: dict[int, int]  # of each unordered factor, by its place among the columns
    y: np.ndarray
    weights: np.ndarray


class Boosted(NamedTuple):
    """A boosted model. Each field but the first has an entry for each iteration."""

    start: float  # the score of every row before the first tree
    trees: list[list[Tree]]  # one for each score
    train_error: np.ndarray
    held_out_error: np.ndarray  # NaN if no rows were held out
    out_of_bag_improvement: np.ndarray  # NaN if the bag has all the training rows

    def first(self, count: int) -> "Boosted":
        """The model as it was after `count` iterations."""
        curves = (self.train_error, self.held_out_error, self.out_of_bag_improvement)
        return Boosted(self.start, self.trees[:count], *(curve[:count] for curve in curves))

    def scores(self, columns: Sequence[np.ndarray], counts: Sequence[int]) -> np.ndarray:
        """The scores of some rows after each of several numbers of iterations, which are in the first axis."""
        scores = np.full((len(self.trees[0]), len(columns[0])), self.start)
        results = np.empty((len(counts), *scores.shape))
        done = 0
        for place in np.argsort(counts):
            for trees in self.trees[done : counts[place]]:
                scores += [tree.scores(columns) for tree in trees]
            results[place] = scores
            done = counts[place]
        return results


def boost(
    rows: Rows,
    training: np.ndarray,
    held_out: np.ndarray,
    loss: Loss,
    settings: Settings,
    seed: int,
    report: Callable[[int, np.ndarray], None] | None = None,
) -> Boosted:
    """Boost on the rows at the places `training`, and measure the error on those at `held_out` too.

    After each iteration, `report` gets its number and its entries in the three curves of the result.
    """
    used = np.concatenate([training, held_out])
    columns = [column[used] for column in rows.columns]
    y = rows.y[:, used]
    weights = rows.weights[used] / rows.weights[training].mean()
    size = len(training)
    bag_size = int(settings.bag_fraction * size)
    # The engine draws the order in which it tries the predictors, and takes only this older kind of generator.
    random = np.random.RandomState(seed)
    engine = _Engine(EngineColumns([column[:size] for column in columns], rows.level_counts), settings, random)

    start = loss.start(y[:, :size], weights[:size])
    scores = np.full(y.shape, start)
    errors = loss.errors(y, scores)
    all_trees = []
    curves = np.empty((3, settings.n_trees))
    for iteration in range(settings.n_trees):
        bag, out_of_bag = np.split(random.permutation(size), [bag_size])
        bag.sort()  # Rows in order are quicker to fetch.
        bag_y = y.take(bag, axis=1)
        bag_scores = scores.take(bag, axis=1)
        bag_weights = weights[bag]
        trees = []
        for score, descent, residuals in zip(scores, loss.descent(bag_y, bag_scores), bag_y - bag_scores, strict=True):
            splits = engine.splits(bag, descent, bag_weights)
            nodes = nodes_reached(splits, columns)
            steps = settings.shrinkage * loss.steps(nodes[bag], residuals, descent, bag_weights)
            trees.append(Tree.of(splits, steps.clip(-loss.longest_step, loss.longest_step)))
            score += trees[-1].values[nodes]
        all_trees.append(trees)

        error_before = _mean(errors, weights, out_of_bag)
        errors = loss.errors(y, scores)
        curves[:, iteration] = (
            _mean(errors, weights, slice(size)),
            _mean(errors, weights, slice(size, None)),
            loss.improvement_scale * (error_before - _mean(errors, weights, out_of_bag)),
        )
        if report is not None:
            report(iteration + 1, curves[:, iteration])
    return Boosted(start, all_trees, *curves)


def _mean(values: np.ndarray, weights: np.ndarray, rows: np.ndarray | slice) -> float:
    """The weighted mean over some rows, or NaN if there are none."""
    total = weights[rows].sum()
    return float(values[rows] @ weights[rows] / total) if total else np.nan


class _Engine:
    """scikit-learn's regression tree, which is fitted again to each bag."""

    def __init__(self, columns: EngineColumns, settings: Settings, random: np.random.RandomState) -> None:
        self._columns = columns
        self._regressor = sklearn_module("tree", "gbm").DecisionTreeRegressor(
            max_leaf_nodes=settings.interaction_depth + 1,  # R's depth is the number of splits.
            max_depth=settings.interaction_depth,  # This spares the search for a split that could not be made.
            min_samples_leaf=settings.n_minobsinnode,
            random_state=random,
        )

    def splits(self, bag: np.ndarray, descent: np.ndarray, weights: np.ndarray) -> list[Split]:
        """The splits of the tree that best fits the `descent` of the bag's rows, which have these `weights`."""
        import sklearn

        level_ranks = self._columns.level_ranks(bag, descent, weights)
        x = self._columns.matrix(bag, level_ranks)
        # The engine splits no node whose variance is below a fixed size, so it gets numbers of a size near 1.
        unit = float(np.abs(descent).max()) or 1.0
        # On a few hundred rows, the engine's checks of its input and of any weights take longer than the tree.
        unequal_weights = None if (weights == 1).all() else weights
        unchecked = sklearn.config_context(assume_finite=True, skip_parameter_validation=True)
        with unchecked, engine_errors("gbm could not grow a tree"):
            self._regressor.fit(x, descent / unit, unequal_weights, check_input=False)
        return self._columns.splits(self._regressor.tree_, x, bag, level_ranks, unit)
