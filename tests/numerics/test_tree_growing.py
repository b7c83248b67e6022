"""The tree grower, router and pruner, against searches by brute force."""

from itertools import combinations

import numpy as np
import pytest

from statclf.numerics.trees.criteria import ClassImpurity, SquaredError, gini
from statclf.numerics.trees.growing import grow
from statclf.numerics.trees.pruning import complexities, subtree
from statclf.numerics.trees.routing import final_nodes
from statclf.numerics.trees.rules import Predictors, Rules


def problem(seed, classes):
    random = np.random.default_rng(seed)
    values = np.array([random.normal(size=60), random.integers(6, size=60), random.integers(5, size=60)])
    values[random.random(values.shape) < 0.1] = np.nan
    weights = random.uniform(0.5, 2, 60)
    if classes:
        codes = random.integers(classes, size=60)
        criterion = ClassImpurity(codes, classes, weights, gini, lambda value: value.sum() - value.max())
        columns = np.eye(classes)[codes]
    else:
        columns = random.normal(size=(60, 1))
        criterion = SquaredError(columns[:, 0], weights)
    return Predictors(values, np.array([0, 0, 5])), criterion, columns


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_each_variable_gets_its_best_split(classes):
    predictors, criterion, columns = problem(classes, classes)

    def squares(rows):
        # The Gini index is the sum of squares of the classes' indicators.
        weights = criterion.weights[rows]
        return weights @ ((columns[rows] - np.average(columns[rows], axis=0, weights=weights)) ** 2).sum(axis=1)

    nodes = grow(predictors, criterion, Rules(min_split=2, min_leaf=1, max_depth=1, competitors=2)).nodes
    assert len(nodes.splits) == 3
    for split in [nodes.primary(0), *nodes.competitors_of(0)]:
        x = predictors.values[split.variable]
        known = ~np.isnan(x)
        if split.sides is None:
            lefts = [x < cut for cut in np.unique(x[known])[1:]]
        else:
            lefts = [np.isin(x, levels) for size in (1, 2) for levels in combinations(range(5), size)]
        best = max(squares(known) - squares(left) - squares(known & ~left) for left in lefts)
        assert split.merit == pytest.approx(best)


@pytest.mark.parametrize("use_surrogates", [False, True])
def test_rows_are_routed_to_where_they_were_grown(use_surrogates):
    predictors, criterion, _ = problem(1, 3)
    grown = grow(predictors, criterion, Rules(min_split=6, min_leaf=2, surrogates=2, use_surrogates=use_surrogates))
    assert len(grown.nodes) > 9
    assert (final_nodes(grown.nodes, predictors.values, use_surrogates=use_surrogates) == grown.where).all()


def test_pruning_gives_the_subtree_of_least_cost():
    predictors, criterion, _ = problem(2, 0)
    nodes = grow(predictors, criterion, Rules(min_split=4, min_leaf=2)).nodes

    def least_cost(position, alpha):
        as_leaf = nodes.risk[position] + alpha
        if nodes.is_leaf[position]:
            return as_leaf
        return min(as_leaf, least_cost(nodes.left[position], alpha) + least_cost(nodes.right[position], alpha))

    for alpha in np.linspace(0, 12, 25):
        pruned, _ = subtree(nodes, complexities(nodes, nodes.risk) > alpha)
        assert (pruned.risk[pruned.is_leaf] + alpha).sum() == pytest.approx(least_cost(0, alpha))
