"""Sums over the k nearest neighbours for several values of k, from one search.

A *query* is a row whose neighbours are wanted. The search of search.py is made for the largest k, which finds the
neighbours for every smaller k too. Once they are sorted by distance, the neighbours for each k are the first few, so
running totals give all the sums. The rule for ties is that of search.py.

Rows at equal distances are added in the order of their positions. So the sum for one k is the same to the last digit,
whatever other values are asked for.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.neighbours.compiled_ties import SUM_OVER_NEAR_TIES
from statclf.numerics.neighbours.repeated_rows import summarise_repeated_rows
from statclf.numerics.neighbours.search import NO_ROW, find_candidates, in_safe_range
from statclf.numerics.neighbours.ties import TIE_MARGIN, near_ties_as_in_r, squared_distances
from statclf.progress import progress

_CHUNK_CELLS = 200_000  # The neighbours' columns are gathered this many numbers at a time, to stay in the cache.
_SECONDS_PER_SCAN = 2e-4  # about what the compiled loop saves for one query and one k that has near ties


def sums_over_neighbours(
    train: np.ndarray, test: np.ndarray | None, ks: Sequence[int], values: np.ndarray
) -> np.ndarray:
    """Add up the training rows' `values` over each test row's neighbours, as values of k × test rows × columns.

    With no `test`, each training row is a query, and its neighbours are found among the other training rows.
    """
    leaves_one_out = test is None
    train, test = in_safe_range(train, train if test is None else test)
    sums = _Sums(train, np.array(ks), values)
    results = np.empty((len(test), len(ks), values.shape[1]))
    with one_blas_thread():
        if leaves_one_out:
            _sum_for_training_rows(sums, results)
        else:
            _sum_for_test_rows(sums, test, results)
    return results.transpose(1, 0, 2)


@internal_dataclass(eq=False)
class _Sums:
    """The training rows, the values of k, and what is to be added up."""

    train: np.ndarray
    ks: np.ndarray
    values: np.ndarray

    def among(self, points: np.ndarray, candidates: np.ndarray, left_out: np.ndarray) -> np.ndarray:
        """The sums for some queries, as queries × values of k × columns.

        `candidates` has a row of training rows for each of the `points`, which holds all its neighbours. `left_out` has
        for each the training row that cannot be its neighbour, and that is not among its candidates.
        """
        width = max(self.train.shape[1], self.values.shape[1])
        size = 1 + _CHUNK_CELLS // (candidates.shape[1] * width)
        if len(points) > size:
            chunks = [slice(start, start + size) for start in range(0, len(points), size)]
            return np.concatenate([self.among(points[each], candidates[each], left_out[each]) for each in chunks])
        queries = np.arange(len(points))[:, None]
        candidates = np.sort(candidates, axis=1)
        distances = squared_distances(self.train[candidates], points[:, None])
        order = distances.argsort(axis=1, kind="stable") + queries * candidates.shape[1]  # among all the cells
        distances = distances.take(order)
        running_totals = self.values.take(candidates.take(order), axis=0).cumsum(axis=1, dtype=float)

        counts = _neighbour_counts(distances, self.ks)
        results = running_totals[queries, counts - 1]
        # R keeps up to 2k − 1 near rows, and any number of exact ties. Beyond that, the order of the rows decides.
        kth_distances = distances[:, self.ks - 1]
        is_crowded = (counts >= 2 * self.ks) & (distances[queries, counts - 1] > kth_distances)
        scans = np.count_nonzero(is_crowded)
        loop = SUM_OVER_NEAR_TIES.get(scans * _SECONDS_PER_SCAN) if scans else None
        if loop is not None:
            loop(self.train, self.values, points, left_out, self.ks, is_crowded, results)
            return results
        for query, place in zip(*is_crowded.nonzero(), strict=True):
            k = int(self.ks[place])
            neighbours = near_ties_as_in_r(self.train, points[query], k, kth_distances[query, place], left_out[query])
            results[query, place] = self.values[neighbours].sum(axis=0)
        return results


def _neighbour_counts(distances: np.ndarray, ks: np.ndarray) -> np.ndarray:
    """How many of each query's sorted distances are as near as the k-th, as queries × values of k."""
    limits = distances[:, ks - 1] * TIE_MARGIN
    counts = np.tile(ks, (len(distances), 1))
    has_next = ks < distances.shape[1]
    has_tie = (distances[:, ks[has_next]] <= limits[:, has_next]).any(axis=1)
    for query in np.flatnonzero(has_tie).tolist():
        counts[query] = distances[query].searchsorted(limits[query], side="right")
    return counts


def _sum_for_test_rows(sums: _Sums, test: np.ndarray, results: np.ndarray) -> None:
    """Fill in `results` for each test row."""
    no_rows = np.full(len(test), NO_ROW)  # No training row is left out.
    # Ties come with coarse data, in which test rows repeat. So a tie is settled only for the first of equal rows.
    first_of_value: dict[bytes, int] = {}
    with progress("knn", len(test), "rows") as advance:
        for batch in find_candidates(sums.train, test, int(sums.ks.max())):
            results[batch.clear] = sums.among(test[batch.clear], batch.nearest, no_rows)
            firsts = [first_of_value.setdefault(test[query].tobytes(), query) for query in batch.tied.tolist()]
            unsettled = batch.tied[batch.tied == firsts]
            for queries, candidates in _in_matrices(unsettled, batch.candidates_of):
                results[queries] = sums.among(test[queries], candidates, no_rows)
            results[batch.tied] = results[firsts]
            advance(len(batch.clear) + len(batch.tied))


def _sum_for_training_rows(sums: _Sums, results: np.ndarray) -> None:
    """Fill in `results` for each training row, from its neighbours among the others."""
    train = sums.train
    largest = int(sums.ks.max())
    # A row with enough equals for the largest k has the same neighbours for every k.
    of_equals = np.zeros((len(train), sums.values.shape[1]))
    remaining = summarise_repeated_rows(train, largest, lambda rows: sums.values[rows].sum(axis=1), of_equals)
    results[:] = of_equals[:, None]
    queries = train if len(remaining) == len(train) else train[remaining]
    with progress("knn", len(queries), "rows") as advance:
        # Each row is its own nearest, so the search looks for one more.
        for batch in find_candidates(train, queries, largest + 1):
            tied = _in_matrices(batch.tied, batch.candidates_of)
            for places, candidates in chain([(batch.clear, batch.nearest)], tied):
                rows = remaining[places]
                others = candidates[candidates != rows[:, None]].reshape(len(rows), candidates.shape[1] - 1)
                results[rows] = sums.among(train[rows], others, rows)
            advance(len(batch.clear) + len(batch.tied))


def _in_matrices(
    queries: np.ndarray, candidates_of: Callable[[int], np.ndarray]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield sets of queries that have equally many candidates, each with the matrix of those.

    That is far quicker than to take the queries one by one. A query may have very many, so only some are held at once.
    """
    by_count: dict[int, dict[int, np.ndarray]] = {}
    cells = 0
    for done, query in enumerate(queries.tolist(), 1):
        candidates = candidates_of(query)
        by_count.setdefault(len(candidates), {})[query] = candidates
        cells += len(candidates)
        if cells > _CHUNK_CELLS or done == len(queries):
            for alike in by_count.values():
                yield np.array(list(alike)), np.array(list(alike.values()))
            by_count = {}
            cells = 0
