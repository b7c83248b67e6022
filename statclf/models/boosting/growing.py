"""Stochastic gradient boosting (Friedman 2002), each step of which is taken by scikit-learn's boosting.

In each iteration that *engine* is given a *bag*, which is a random share of the training rows, with their present
scores. It grows one tree on the gradient of the loss and finds the best step in each leaf. It is called once for each
tree because it cannot split a factor by sets of levels, so their ranking must change from tree to tree (see
engine_columns.py), and because it does not tell which rows were outside the bag.

losses.py defines *scores* and the shape of `y`, and trees.py the `columns`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from statclf.models.boosting.engine_columns import EngineColumns
from statclf.models.boosting.losses import Loss
from statclf.models.boosting.trees import Tree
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
        length = len(columns[0])
        scores = np.full((len(self.trees[0]), length), self.start)
        results = np.empty((len(counts), *scores.shape))
        done = 0
        for place in np.argsort(counts):
            for trees in self.trees[done : counts[place]]:
                scores += [tree.scores(columns, length) for tree in trees]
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
    grower = _Grower(EngineColumns([column[:size] for column in columns], rows.level_counts), loss, settings, random)

    start = loss.start(y[:, :size], weights[:size])
    scores = np.full(y.shape, start)
    errors = loss.errors(y, scores)
    all_trees = []
    curves = np.empty((3, settings.n_trees))
    for iteration in range(settings.n_trees):
        bag, out_of_bag = np.split(random.permutation(size), [bag_size])
        bag.sort()  # Rows in order are quicker to fetch.
        means = loss.means(scores[:, bag])
        trees = [grower.tree(bag, own_y[bag], own, weights[bag]) for own_y, own in zip(y, means, strict=True)]
        all_trees.append(trees)
        scores += [tree.scores(columns, len(used)) for tree in trees]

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


class _Grower:
    """Grows one tree at a time by the engine."""

    def __init__(self, columns: EngineColumns, loss: Loss, settings: Settings, random: np.random.RandomState) -> None:
        self._ensemble = sklearn_module("ensemble", "gbm")
        self._columns = columns
        self._loss = loss
        self._shrinkage = settings.shrinkage
        self._options = {
            "n_estimators": 1,
            "max_leaf_nodes": settings.interaction_depth + 1,  # R's depth is the number of splits.
            "max_depth": settings.interaction_depth,  # This spares the search for a split that could not be made.
            "min_samples_leaf": settings.n_minobsinnode,
            "random_state": random,
        }

    def tree(self, bag: np.ndarray, y: np.ndarray, means: np.ndarray, weights: np.ndarray) -> Tree:
        """The next tree for one score, from the response, the present means and the weights of the bag's rows."""
        import sklearn

        loss = self._loss
        level_ranks = self._columns.level_ranks(bag, loss.descent(y, means), weights)
        x = self._columns.matrix(bag, level_ranks)
        # The data and the arguments have been checked once, and checking them for each tree would be slow.
        unchecked = sklearn.config_context(assume_finite=True, skip_parameter_validation=True)
        with unchecked, engine_errors("gbm could not grow a tree"):
            engine, unit = loss.stepped(self._ensemble, x, y, means, weights, **self._options)
        nodes = engine.estimators_[0, 0].tree_
        steps = (self._shrinkage * unit * nodes.value[:, 0, 0]).clip(-loss.longest_step, loss.longest_step)
        return Tree.of(self._columns.splits(nodes, x, bag, level_ranks, loss.gradient_unit(unit)), steps)
