"""Sums over the k nearest neighbours for several values of k, from one search.

A *query* is a row whose neighbours are wanted. The search of search.py is made for the largest k, which finds the
neighbours for every smaller k too. Once they are sorted by distance, and equal distances by position, the neighbours
for each k are the first few. So running totals give all the sums. The rule for ties is that of search.py.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.neighbours.candidates import NO_ROW, Candidates, candidate_distances, padded
from statclf.numerics.neighbours.repeated_rows import summarise_repeated_rows
from statclf.numerics.neighbours.search import find_candidates, in_safe_range
from statclf.numerics.neighbours.shortlist_sizes import Shortlists
from statclf.numerics.neighbours.ties import TIE_MARGIN
from statclf.progress import progress

_CHUNK_CELLS = 200_000  # The neighbours' values are gathered this many numbers at a time, to stay in the cache.


def sums_over_neighbours(
    train: np.ndarray, test: np.ndarray | None, ks: Sequence[int], values: np.ndarray
) -> np.ndarray:
    """Add up the training rows' `values` over each test row's neighbours, as values of k × test rows × columns.

    With no `test`, each training row is a query, and its neighbours are found among the other training rows.
    """
    leaves_one_out = test is None
    train, test = in_safe_range(train, train if test is None else test)
    sums = _Sums(train, np.array(ks), values, Shortlists(train, max(ks)))
    with one_blas_thread():
        results = sums.for_training_rows() if leaves_one_out else sums.for_test_rows(test)
    return results.transpose(1, 0, 2)


@internal_dataclass(eq=False)
class _Sums:
    """The training rows, the values of k, and what is to be added up. Sums are as queries × values of k × columns."""

    train: np.ndarray
    ks: np.ndarray
    values: np.ndarray
    shortlists: Shortlists

    def for_test_rows(self, test: np.ndarray) -> np.ndarray:
        """The sums for new rows. Ties come with coarse data, in which rows repeat, so equal ones share a search."""
        as_bytes = np.ascontiguousarray(test).view(f"V{test.itemsize * test.shape[1]}").ravel()
        _, firsts, place_of_row = np.unique(as_bytes, return_index=True, return_inverse=True)
        return self._searched(test[firsts], np.full(len(firsts), NO_ROW), self.ks.max())[place_of_row]

    def for_training_rows(self) -> np.ndarray:
        """The sums for each training row, over its neighbours among the others."""
        largest = self.ks.max()
        # A row with enough equals for the largest k has the same neighbours for every k.
        of_equals = np.zeros(self.values.shape)
        remaining = summarise_repeated_rows(self.train, largest, lambda rows: self.values[rows].sum(axis=1), of_equals)
        results = np.repeat(of_equals[:, None], len(self.ks), axis=1)
        # Each row is its own nearest, so the search looks for one more.
        results[remaining] = self._searched(self.train[remaining], remaining, largest + 1)
        return results

    def _searched(self, points: np.ndarray, left_out: np.ndarray, count: int) -> np.ndarray:
        """The sums from a search for the `count` nearest rows. Each point's row in `left_out` is no neighbour."""
        results = np.empty((len(points), len(self.ks), self.values.shape[1]))
        with progress("knn", len(points), "rows") as advance:
            for batch in find_candidates(self.train, points, int(count)):
                for queries, candidates in _in_matrices(batch, _CHUNK_CELLS // self.values.shape[1]):
                    results[queries] = self._among(candidates, points[queries], left_out[queries])
                    advance(len(queries))
        return results

    def _among(self, candidates: np.ndarray, points: np.ndarray, left_out: np.ndarray) -> np.ndarray:
        """The sums for some points, each of which has its neighbours in its row of `candidates`."""
        distances = candidate_distances(self.train, points, candidates, left_out)
        queries = np.arange(len(points))[:, None]
        order = distances.argsort(axis=1, kind="stable") + queries * candidates.shape[1]  # among all the cells
        distances = distances.take(order)
        nearest = candidates.take(order)

        counts = _near_counts(distances, self.ks)
        # R keeps up to 2k − 1 near rows, and any number of exact ties. Beyond that, the order of the rows decides.
        is_crowded = (counts >= 2 * self.ks) & (distances[queries, counts - 1] > distances[:, self.ks - 1])
        crowded = np.flatnonzero(is_crowded.any(axis=1))
        if len(crowded):
            is_wanted = np.zeros((len(crowded), self.ks.max()), dtype=bool)
            is_wanted[:, self.ks - 1] = is_crowded[crowded]
            sizes = self.shortlists.sizes(
                points[crowded], left_out[crowded], nearest[crowded], distances[crowded], is_wanted
            )
            counts[is_crowded] = np.minimum(counts[is_crowded], sizes[:, self.ks - 1][is_crowded[crowded]])
        running_totals = self.values.take(nearest, axis=0).cumsum(axis=1, dtype=float)
        return running_totals[queries, counts - 1]


def _near_counts(distances: np.ndarray, ks: np.ndarray) -> np.ndarray:
    """How many of each query's sorted distances are within the margin of the k-th, as queries × values of k."""
    limits = distances[:, ks - 1] * TIE_MARGIN
    counts = np.tile(ks, (len(distances), 1))
    has_next = ks < distances.shape[1]
    has_tie = (distances[:, ks[has_next]] <= limits[:, has_next]).any(axis=1)
    for query in np.flatnonzero(has_tie).tolist():
        counts[query] = distances[query].searchsorted(limits[query], side="right")
    return counts


def _in_matrices(batch: Candidates, most_cells: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield sets of queries, each with a matrix of their candidates in order of position, padded with `NO_ROW`.

    That is far quicker than to take the queries one by one. A query may have very many, so only some are held at once.
    """
    size = 1 + most_cells // batch.nearest.shape[1]
    for start in range(0, len(batch.clear), size):
        yield batch.clear[start : start + size], np.sort(batch.nearest[start : start + size], axis=1)
    queries: list[int] = []
    found: list[list[int]] = []
    width = 0
    for query in batch.tied.tolist():
        candidates = batch.candidates_of(query).tolist()
        if queries and (len(queries) + 1) * max(width, len(candidates)) > most_cells:
            yield np.array(queries), padded(found)
            queries = []
            found = []
            width = 0
        queries.append(query)
        found.append(candidates)
        width = max(width, len(candidates))
    if queries:
        yield np.array(queries), padded(found)
