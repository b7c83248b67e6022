"""A forest's two measures of the importance of a variable, and its proximities between rows (Breiman 2001)."""

import numpy as np
import scipy

from statclf.models.forests.estimate import ForestEstimate
from statclf.models.forests.growing import over_trees
from statclf.models.forests.tallies import ScoredRows, mean_losses

# Proximities are added up for so many trees at a time, which bounds the memory that their leaves take.
_TREES_AT_ONCE = 50


def impurity_decreases(estimate: ForestEstimate) -> np.ndarray:
    """For each variable, how much its splits lower a tree's total impurity, on average over the trees.

    The total impurity of a node is its number of cases times its Gini index, or its sum of squares.
    """
    decreases = np.zeros(len(estimate.columns.names))
    for tree in estimate.kept_trees():
        nodes = tree.engine.tree_
        splits = tree.splits
        left = nodes.children_left[splits]
        right = nodes.children_right[splits]
        sizes = nodes.weighted_n_node_samples
        # The decrease is the sum of squares between the two sides, of their means or of their shares of each class.
        means = tree.outputs[:, None] if estimate.classes is None else nodes.value[:, 0]
        distances = ((means[left] - means[right]) ** 2).sum(axis=1)
        gains = sizes[left] * sizes[right] / sizes[splits] * distances
        decreases += np.bincount(nodes.feature[splits], gains, len(decreases))
    return decreases / len(estimate.trees)


def loss_increases(
    estimate: ForestEstimate, rows: ScoredRows, seed: int, shuffles: int
) -> tuple[np.ndarray, np.ndarray]:
    """How much a tree's out-of-bag error rises when each variable is shuffled: the mean over trees, and its error.

    Both have a row for each variable, and the columns of `mean_losses`.
    """
    trees = estimate.kept_trees()
    width = 1 if estimate.classes is None else 1 + len(estimate.classes.groups)

    def increases_in(number: int) -> np.ndarray:
        tree = trees[number]
        unseen = rows.unseen_by(number)
        unseen = unseen[rows.is_scored[unseen]]
        x = rows.x[unseen]
        y = rows.y[unseen]

        def losses() -> np.ndarray:
            predictions = tree.predictions(x)
            return (predictions - y) ** 2 if estimate.classes is None else (predictions != y).astype(float)

        generator = np.random.default_rng([seed, number, 1])  # The 1 sets these draws apart from those of growing.
        usual = losses()
        increases = np.zeros((x.shape[1], width))
        for place in np.unique(tree.engine.tree_.feature[tree.splits]):
            original = x[:, place].copy()
            for _ in range(shuffles):
                x[:, place] = generator.permutation(original)
                increases[place] += mean_losses(estimate, losses() - usual, y) / shuffles
            x[:, place] = original
        return np.nan_to_num(increases)  # A class with no row out of the bag adds nothing.

    by_tree = np.array(over_trees(increases_in, range(len(trees)), list, len(rows.x)))
    return by_tree.mean(axis=0), by_tree.std(axis=0) / np.sqrt(len(trees))


def proximities(estimate: ForestEstimate, rows: ScoredRows, *, is_out_of_bag: bool) -> np.ndarray:
    """For each pair of rows, the share of the trees in which they reach the same leaf.

    With `is_out_of_bag`, it is the share of those trees that saw neither row.
    """
    trees = estimate.kept_trees()
    count = len(rows.x)
    is_counted = np.ones((len(trees), count), dtype=bool)
    if is_out_of_bag:
        is_counted = np.array(rows.bags) == 0
    together = np.zeros((count, count))
    for first in range(0, len(trees), _TREES_AT_ONCE):
        memberships = []
        for number, tree in enumerate(trees[first : first + _TREES_AT_ONCE], first):
            places = (np.arange(count), tree.leaves(rows.x))
            memberships.append(scipy.sparse.csr_array((is_counted[number], places), dtype=np.float32))
        in_leaves = scipy.sparse.hstack(memberships, format="csr")
        together += (in_leaves @ in_leaves.T).toarray()
    counted = is_counted.astype(np.float32)
    together /= np.maximum(counted.T @ counted, 1)
    np.fill_diagonal(together, 1)
    return together
