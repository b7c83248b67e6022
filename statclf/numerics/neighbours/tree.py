"""Candidates for the nearest neighbours from SciPy's k-d tree, which is the quicker search for few columns."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from statclf.compiling import interruptibly
from statclf.numerics.blocks.long_work import batches_of, in_waves
from statclf.numerics.neighbours.candidates import Candidates
from statclf.numerics.neighbours.ties import TIE_MARGIN

if TYPE_CHECKING:
    from scipy.spatial import KDTree

# The tree gives distances, not their squares, and rounds them in its own way. The slack covers that rounding.
RADIUS_MARGIN = np.sqrt(TIE_MARGIN + 1e-9)


def candidates_by_tree(train: np.ndarray, test: np.ndarray, k: int, batch_cells: int) -> Iterator[Candidates]:
    """For each batch of test rows, the training rows that are among the k nearest or may tie with the k-th.

    A batch takes memory for about `batch_cells` numbers.
    """
    tree = build_tree(train)
    radii = np.empty(len(test))  # within which each query's candidates lie

    def candidates_of(query: int) -> np.ndarray:
        return np.array(tree.query_ball_point(test[query], radii[query], return_sorted=True))

    def search(queries: np.ndarray) -> Candidates:
        # One extra neighbour shows whether the k-th has a rival.
        distances, nearest = tree.query(test[queries], k + 1)
        radii[queries] = distances[:, k - 1] * RADIUS_MARGIN
        is_clear = distances[:, k] > radii[queries]
        return Candidates(queries[is_clear], nearest[is_clear, :k], queries[~is_clear], candidates_of)

    # In the order of a tree's leaves, each query is near the one before, and finds its rows still in the cache.
    tree_of_queries = tree if test is train else build_tree(test)
    return in_waves(search, batches_of(tree_of_queries.indices, _batch_size(train, k, batch_cells)))


def build_tree(rows: np.ndarray) -> "KDTree":
    from scipy.spatial import KDTree  # It is slow to import, and small problems never need it.

    return interruptibly(lambda: KDTree(rows, leafsize=16, balanced_tree=False, compact_nodes=False))


def _batch_size(train: np.ndarray, k: int, batch_cells: int) -> int:
    """The number of queries in a batch."""
    within_memory = batch_cells // (8 * k)
    # Ctrl-C must wait for a whole batch, and at worst, among equal rows, each query visits all the training rows.
    within_time = max(32, 400 * batch_cells // train.size)
    return max(1, min(within_memory, within_time, 2_048))
