"""How many near ties R has room for, worked out for many queries and several values of k at once.

`near_ties_as_in_r` (ties.py) scans the training rows into a shortlist. That list ends as the nearest rows, with equal
distances in the order of their positions, so its size alone says which rows are neighbours. The size starts at 2k − 1,
and grows to hold all the rows that are as near as the k-th so far. It never shrinks, so far rows that tied early in the
scan still count.

A row *enters* if fewer than k earlier rows are nearer. Suppose that t rows enter at a distance beyond the final k-th.
Just before they are overtaken, the list holds them and k − 1 nearer rows, so its size is at least k − 1 + t.

On data that is recorded to a few decimals, many distances differ only by rounding. Most queries then need this size for
several values of k, and a scan for each would cost far more than the search.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from statclf.numerics.neighbours.candidates import candidate_distances, padded
from statclf.numerics.neighbours.tree import RADIUS_MARGIN, build_tree

if TYPE_CHECKING:
    from scipy.spatial import KDTree

_BLOCK_CELLS = 100_000  # More distances than this would leave the cache.
_LEAST_BUNDLES = 32  # NumPy is slow to take minima over shorter runs.
_MOST_WITHOUT_TREES = 8_000  # With no more training rows, importing k-d trees costs more than they save.
_FIRST_ROWS = 512  # Of more, only so many are all measured. Trees find the few later ones that may enter.
_GROWTH = 4  # The scan is followed in stretches, each of which makes the number of rows so far this much larger.


class Shortlists:
    """The training rows, made ready for scans."""

    def __init__(self, train: np.ndarray, largest_k: int) -> None:
        self.train = train
        self.first_rows = len(train) if len(train) <= _MOST_WITHOUT_TREES else max(_FIRST_ROWS, 2 * largest_k)
        self.trees: dict[int, KDTree] = {}  # of the later stretches, by their first rows

    def sizes(
        self,
        points: np.ndarray,
        left_out: np.ndarray,
        nearest: np.ndarray,
        distances: np.ndarray,
        is_wanted: np.ndarray,
    ) -> np.ndarray:
        """The final size of each query's shortlist, as queries × (k = 1, 2, 3…). It is right only where `is_wanted`.

        `nearest` has a row of training rows for each of the `points`, and `distances` their rising squared distances.
        They include all the neighbours for the largest k. A query's row in `left_out` counts as infinitely far.
        """
        ks = np.arange(1, is_wanted.shape[1] + 1)
        least_ks = ks[is_wanted.argmax(axis=1)]
        largest_ks = (is_wanted * ks).max(axis=1)
        # Once the scan has met k of the neighbours, only other neighbours can enter. So it is followed only that far.
        neighbours = np.where(distances <= distances[:, len(ks) - 1, None], nearest, len(self.train))
        stops = _kth_least(neighbours, largest_ks) + 1
        sizes = np.zeros(is_wanted.shape, dtype=int)
        for block in _blocks(largest_ks, stops, self.first_rows, nearest.shape[1]):
            k = largest_ks[block].max()
            early, end = self._scan(points[block], left_out[block], largest_ks[block], stops[block].max())
            late = np.where(nearest[block] < end, np.inf, distances[block])
            scanned = np.hstack([early, np.take_along_axis(late, nearest[block].argsort(axis=1), axis=1)])
            sizes[block, :k] = _sizes_for_early_ties(scanned, ks[:k], least_ks[block])
        return np.maximum(sizes, np.maximum(2 * ks - 1, _counts_with_exact_ties(distances)[:, : len(ks)]))

    def _scan(self, points: np.ndarray, left_out: np.ndarray, ks: np.ndarray, stop: int) -> tuple[np.ndarray, int]:
        """The distances of the rows that may enter, in order and up to at least `stop`; and where those rows end."""
        end = min(stop, self.first_rows)
        scanned = _those_that_may_enter(_all_distances(self.train[:end], points, left_out), ks)
        while end < stop:
            if end not in self.trees:
                self.trees[end] = build_tree(self.train[end : _GROWTH * end])
            radii = np.sqrt(_kth_least(scanned, ks)) * RADIUS_MARGIN
            rows = padded(self.trees[end].query_ball_point(points, radii, return_sorted=True), shift=end)
            scanned = np.hstack([scanned, candidate_distances(self.train, points, rows, left_out)])
            end *= _GROWTH
        return scanned, end


def _counts_with_exact_ties(distances: np.ndarray) -> np.ndarray:
    """For each of a query's rising distances, how many are no greater."""
    width = distances.shape[1]
    counts = np.full(distances.shape, width)
    counts[:, :-1] = np.where(distances[:, :-1] < distances[:, 1:], np.arange(1, width), width)
    return np.minimum.accumulate(counts[:, ::-1], axis=1)[:, ::-1]


def _blocks(ks: np.ndarray, stops: np.ndarray, first_rows: int, width: int) -> Iterator[np.ndarray]:
    """Sets of queries that are alike in k and in the length of their scan, since each costs as much as the worst.

    A query holds the distances of at most `first_rows` rows, and of about `width` neighbours.
    """
    magnitudes = np.log2(ks).astype(int) // 2
    for magnitude in np.unique(magnitudes):
        waiting = np.flatnonzero(magnitudes == magnitude)
        waiting = waiting[np.argsort(-stops[waiting])]
        while len(waiting):
            cells = min(stops[waiting[0]], first_rows) + width
            block, waiting = np.split(waiting, [1 + _BLOCK_CELLS // cells])
            yield block


def _all_distances(rows: np.ndarray, points: np.ndarray, left_out: np.ndarray) -> np.ndarray:
    """The squared distances as points × rows, rounded as by `squared_distances`. A left-out row's is infinite."""
    columns = np.ascontiguousarray(rows.T)
    distances = (columns[0] - points[:, :1]) ** 2
    differences = np.empty_like(distances)
    for of_rows, of_points in zip(columns[1:], points.T[1:], strict=True):
        np.subtract(of_rows, of_points[:, None], out=differences)
        distances += np.square(differences, out=differences)
    queries = np.flatnonzero((left_out >= 0) & (left_out < len(rows)))
    distances[queries, left_out[queries]] = np.inf
    return distances


def _kth_least(values: np.ndarray, ks: np.ndarray) -> np.ndarray:
    """The k-th least of each query's values, where each query has its own k."""
    return np.sort(values, axis=1)[np.arange(len(ks)), ks - 1]


def _those_that_may_enter(distances: np.ndarray, ks: np.ndarray) -> np.ndarray:
    """Each query's distances in the same order, without most of those that cannot enter, and padded with infinity."""
    may_enter = np.ones(distances.shape, dtype=bool)
    # The earlier rows are dealt into bundles. The k-th least of the bundles' minima bounds the k-th distance so far.
    bundles = max(4 * ks.max(), _LEAST_BUNDLES)
    start = bundles
    while start < distances.shape[1]:
        minima = distances[:, :start].reshape(len(distances), -1, bundles).min(axis=1)
        bounds = _kth_least(minima, ks)[:, None]
        np.less_equal(distances[:, start : _GROWTH * start], bounds, out=may_enter[:, start : _GROWTH * start])
        start *= _GROWTH
    cells = np.flatnonzero(may_enter)
    counts = np.bincount(cells // distances.shape[1])
    kept = np.full((len(distances), counts.max()), np.inf)
    kept[np.arange(counts.max()) < counts[:, None]] = distances.take(cells)
    return kept


def _sizes_for_early_ties(scanned: np.ndarray, ks: np.ndarray, least_ks: np.ndarray) -> np.ndarray:
    """For each query and k, the greatest size k − 1 + t, given its distances in the order of the scan.

    A *tie* is a set of a query's equal distances. Only one that has more than k rows takes the size beyond 2k − 1.
    """
    rising = np.sort(scanned, axis=1)
    is_first = np.isfinite(rising)
    is_first[:, 1:] &= rising[:, 1:] > rising[:, :-1]
    queries, nearer_in_all = is_first.nonzero()
    least = least_ks[queries]
    tied_distances = rising[queries, nearer_in_all]
    is_large = rising[queries, np.minimum(nearer_in_all + least, rising.shape[1] - 1)] == tied_distances
    matters = is_large & (nearer_in_all >= least)
    queries = queries[matters]

    # From here on, each tie that matters has a row.
    distances = scanned[queries]
    nearer_so_far = np.cumsum(distances < tied_distances[matters, None], axis=1, dtype=np.int32)
    members = np.flatnonzero(distances == tied_distances[matters, None])
    by_nearer = np.zeros((len(queries), len(ks) + 1), dtype=int)  # how many members come after 0, 1, 2… nearer rows
    np.add.at(by_nearer, (members // scanned.shape[1], np.minimum(nearer_so_far.take(members), len(ks))), 1)
    entering = by_nearer[:, :-1].cumsum(axis=1)
    is_beyond_kth = nearer_in_all[matters, None] >= ks
    sizes = np.zeros((len(scanned), len(ks)), dtype=int)
    np.maximum.at(sizes, queries, (ks - 1 + entering) * is_beyond_kth)
    return sizes
