"""Nearest neighbours with R's rules for ties.

A k-d tree or blocked products find the candidates. Where more than k are about equally near, squared distances
summed in column order decide among them, so that the same rows tie as in R.
"""

import bisect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from statclf.compiling import interruptibly
from statclf.numerics.blocks.long_work import batches_of, in_waves
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.neighbours.candidates import Batch, Screen, exponent_above
from statclf.progress import progress

MARGIN = 1 + 1e-4  # a squared distance within this factor of the k-th may count as tied
_TREE_DIMENSIONS = 8  # up to here a k-d tree is the faster search
_TREE_PAIRS = 5e6  # below this a tree doesn't repay its building
_BATCH_CELLS = 1_000_000


def over_neighbours(
    train: np.ndarray, test: np.ndarray | None, k: int, summary: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """`summary` of each test row's neighbours; with no `test`, of each training row's among the others.

    `summary` takes a matrix of training positions, a row a query, and gives a row for each. With no `test` it must be
    a sum over the neighbours, since equal rows share their partial sums.
    """
    leaves_out = test is None
    train, test = _in_safe_range(train, train if test is None else test)
    results = summary(np.zeros((1, k), dtype=int))[np.zeros(len(test), dtype=int)]
    known: dict[bytes, int] = {}
    open_ = _settle_repeats(train, k, summary, results) if leaves_out else np.arange(len(test))
    queries = test if len(open_) == len(test) else test[open_]
    with one_blas_thread(), progress("knn", len(queries), "rows") as advance:
        for clear, nearest, crowded, candidates in _search(train, queries, k + leaves_out) if len(queries) else ():
            clear = open_[clear]
            results[clear] = summary(nearest[nearest != clear[:, None]].reshape(-1, k) if leaves_out else nearest)
            for place, query in zip(crowded.tolist(), open_[crowded].tolist(), strict=True):
                # Ties come with coarse data, whose test rows repeat.
                twin = query if leaves_out else known.setdefault(test[query].tobytes(), query)
                if twin == query:
                    voters = _voters(train, test[query], candidates(place), k, query if leaves_out else -1)
                    results[query] = summary(voters[None])[0]
                else:
                    results[query] = results[twin]
            advance(len(clear) + len(crowded))
    return results


def _settle_repeats(
    rows: np.ndarray, k: int, summary: Callable[[np.ndarray], np.ndarray], results: np.ndarray
) -> np.ndarray:
    """Fill in the rows that have k equals or more, which are just their neighbours. Returns the other rows."""
    is_open = np.ones(len(rows), dtype=bool)
    # Equal rows have equal products with a vector that has no pattern, and others hardly ever do.
    marks = np.einsum("ij,j->i", rows, np.random.default_rng(0).normal(size=rows.shape[1]))
    order = np.argsort(marks, kind="stable")
    edges = np.flatnonzero(np.diff(marks[order], prepend=-np.inf, append=np.inf))
    for start, stop in np.column_stack([edges[:-1], edges[1:]])[np.diff(edges) > k].tolist():
        group = order[start:stop]
        if (rows[group] == rows[group[0]]).all():
            # Taking a row off the group's sum would lose the others beside a huge one.
            own = summary(group[:, None])
            results[group] = 0
            is_open[group] = False
            results[group[1:]] += own[:-1].cumsum(axis=0)
            results[group[:-1]] += own[:0:-1].cumsum(axis=0)[::-1]
    return np.flatnonzero(is_open)


def _in_safe_range(train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rescale by a power of two, which changes no tie, where squares would overflow or vanish."""
    exponent = exponent_above(train, test)
    return (train, test) if -300 < exponent < 480 else (np.ldexp(train, 480 - exponent), np.ldexp(test, 480 - exponent))


def _search(train: np.ndarray, test: np.ndarray, count: int) -> Iterator[Batch]:
    if train.shape[1] <= _TREE_DIMENSIONS and len(train) * len(test) > _TREE_PAIRS:
        return _tree_search(train, test, count)
    screen = Screen(train, test, count, MARGIN, _BATCH_CELLS)
    return in_waves(screen.search, screen.batches)


def _tree_of(rows: np.ndarray) -> Any:
    from scipy.spatial import KDTree

    return interruptibly(lambda: KDTree(rows, leafsize=16, balanced_tree=False, compact_nodes=False))


def _tree_search(train: np.ndarray, test: np.ndarray, count: int) -> Iterator[Batch]:
    tree = _tree_of(train)
    reach = np.empty(len(test))

    def candidates(query: int) -> np.ndarray:
        return np.array(tree.query_ball_point(test[query], reach[query], return_sorted=True))

    def search(queries: np.ndarray) -> Batch:
        distances, nearest = tree.query(test[queries], count + 1)
        reach[queries] = distances[:, -2] * np.sqrt(MARGIN + 1e-9)
        clear = distances[:, -1] > reach[queries]
        return Batch(queries[clear], nearest[clear, :-1], queries[~clear], candidates)

    # In the order of a tree's leaves, a query finds in the cache the rows that the one before it visited.
    order = (tree if test is train else _tree_of(test)).indices
    # Among equal rows a query visits them all, and Ctrl-C must wait for the batch.
    size = max(1, min(_BATCH_CELLS // (8 * count), max(32, 400 * _BATCH_CELLS // train.size), 2_048))
    return in_waves(search, batches_of(order, size))


def _squared_distances(rows: np.ndarray, point: np.ndarray) -> np.ndarray:
    # A cumulative sum adds in order, where `sum` may add in pairs.
    return np.cumsum((rows - point) ** 2, axis=1)[:, -1]


def _voters(train: np.ndarray, point: np.ndarray, candidates: np.ndarray, k: int, left_out: int) -> np.ndarray:
    candidates = candidates[candidates != left_out]
    distances = _squared_distances(train[candidates], point)
    kth = np.partition(distances, k - 1)[k - 1]
    near = distances <= kth * MARGIN
    if near.sum() < 2 * k or distances[near].max() == kth:
        return candidates[near]
    return np.array([row for distance, row in _shortlist(train, point, k, left_out) if distance <= kth * MARGIN])


def _shortlist(train: np.ndarray, point: np.ndarray, k: int, left_out: int) -> list[tuple[float, int]]:
    """R's list of near rows, which decides a near tie and depends on the order of the training rows.

    It stays sorted, and admits a row within the margin of the k-th so far. It starts with 2k − 1 places, and gains
    one whenever the entry that would fall off ties exactly with the k-th.
    """
    listed = [(np.inf, -1)] * (2 * k - 1)
    start = 0
    size = 64
    while start < len(train):
        distances = _squared_distances(train[start : start + size], point)
        hopeful = np.flatnonzero(distances <= listed[k - 1][0] * MARGIN)
        for entry in zip(distances[hopeful].tolist(), (start + hopeful).tolist(), strict=True):
            if entry[0] <= listed[k - 1][0] * MARGIN and entry[1] != left_out:
                bisect.insort(listed, entry)
                if listed[-1][0] > listed[k - 1][0] or listed[-1][1] < 0:
                    listed.pop()
        start = start + size
        size = min(4 * size, 8192)
    return listed
