"""Cut a tree of scikit-learn back to where R's `randomForest` would have stopped growing it.

The two differ in two rules:

- If none of the `mtry` variables drawn at a node varies there, R makes the node a leaf, while scikit-learn draws more.
  Where the variables are factors or flags, R's trees are therefore much smaller.
- To meet a limit on the number of leaves, R splits nodes a depth at a time, while scikit-learn takes the best first.

The engine numbers its nodes depth first, so those below a node come directly after it. Likewise, once the rows are
sorted by their leaves, the rows of any node are one run. A tree's *stops* give, for each node, the one at which a row
on its way there stops: the node itself, or an ancestor that has become a leaf.
"""

import math
from typing import Any

import numpy as np


def chances_of_no_split(variable_count: int, mtry: int) -> np.ndarray:
    """The chance that `mtry` variables drawn at random are all constant, where 0, 1, 2… of all the variables are."""
    chances = np.zeros(variable_count + 1)
    # Each further constant variable multiplies the chance by c / (c − mtry), and it is 1 when all are constant.
    constant = np.arange(variable_count, mtry, -1)
    chances[mtry:] = np.cumprod([1, *((constant - mtry) / constant)])[::-1]
    return chances


def constant_counts(nodes: Any, splits: np.ndarray, x: np.ndarray, leaves: np.ndarray) -> np.ndarray:
    """The number of columns of `x` that are constant in each of the nodes `splits`. `leaves` has each row's leaf.

    A column varies in a node if any row of its run differs from the next. Those flags are packed 64 to a word, since
    a flag at a time would take longer than growing the tree.
    """
    ordered = x.take(np.argsort(leaves), axis=0)
    count, width = x.shape
    differs = np.zeros((count, 64 * math.ceil(width / 64)), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=differs[:-1, :width])
    words = np.packbits(differs).view(np.uint64).reshape(count, -1)
    firsts = _first_rows(nodes)[splits]
    lasts = firsts + nodes.n_node_samples[splits] - 1
    # `reduceat` also combines the rows between one run and the next, and those results are passed over.
    varies = np.bitwise_or.reduceat(words, np.column_stack([firsts, lasts]).ravel())[::2]
    return width - np.bitwise_count(varies).sum(axis=1, dtype=int)


def stops_of(nodes: Any, becomes_leaf: np.ndarray) -> np.ndarray:
    """The stops of the tree in which the nodes of this mask are leaves."""
    every = np.arange(nodes.node_count, dtype=np.int32)
    cuts = every[becomes_leaf]
    if not len(cuts):
        return every
    starts = _first_rows(nodes)
    # A node's descendants end before the first node whose rows come after its own.
    ends = np.searchsorted(starts, starts[cuts] + nodes.n_node_samples[cuts])
    is_outermost = cuts >= np.maximum.accumulate(np.append(0, ends[:-1]))
    cuts = cuts[is_outermost]
    ends = ends[is_outermost]
    last_cut = np.searchsorted(cuts, every, side="right") - 1
    return np.where((last_cut >= 0) & (every < ends[last_cut]), cuts[last_cut], every)


def splitting_nodes(nodes: Any, stops: np.ndarray) -> np.ndarray:
    """The nodes that still split their rows."""
    left = nodes.children_left
    return np.flatnonzero((left >= 0) & (stops[left] == left))


def by_depth(nodes: Any, some: np.ndarray) -> np.ndarray:
    """These nodes in the order in which R makes them: a depth at a time, from left to right."""
    return some[np.argsort(nodes.compute_node_depths()[some], kind="stable")]


def _first_rows(nodes: Any) -> np.ndarray:
    """Where the run of each node's rows starts."""
    leaf_sizes = np.where(nodes.children_left < 0, nodes.n_node_samples, 0)
    return np.cumsum(leaf_sizes) - leaf_sizes
