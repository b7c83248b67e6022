"""Candidates for the nearest neighbours from matrix products, which is the quicker search for many columns.

The squared distance from a query q to a training row t is d = |t|² − 2 t·q + |q|². The last term is the same for all
training rows, so one matrix product ranks them for a whole batch of queries. The product is taken in single precision,
which is twice as fast, and a bound on its rounding error makes sure that no true neighbour is lost.

For p columns and the machine precision ε, let e = (p + 8) ε. The score of t for q is (1 − e)|t|² − 2 t·q. Its p + 1
terms have absolute values that add up to at most 2(|t|² + |q|²), so in any order their sum errs by less than
(p + 2) ε (|t|² + |q|²). Rounding the rows adds less than 3 ε times the same. Since |t|² ≤ 2|q|² + 2d, it follows that

    (1 − 4e) d − 6e |q|²  ≤  score + (1 − e)|q|²  ≤  d.

The left side turns the k-th least score into a bound on the k-th distance. The right side turns that bound into a limit
on the score of every row that might be a neighbour. The rows within the limit are the query's candidates.

Two devices make this quick. The training rows are scored a tile at a time, so that the scores stay in the cache. And
the rows of a tile are dealt into small bundles, so that a bundle whose least score is too high is dismissed at once.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from statclf.numerics.blocks.long_work import batches_of, in_waves
from statclf.numerics.blocks.threads import in_threads
from statclf.numerics.neighbours.candidates import Candidates, exponent_above
from statclf.numerics.neighbours.ties import TIE_MARGIN

_TILE_ROWS = 4_096  # The scores of a larger tile would leave the cache.
_BUNDLE_ROWS = 32  # at most
_BUNDLES_PER_NEIGHBOUR = 8  # With fewer in a tile, neighbours would often share a bundle, which loosens the limits.
_MOST_PRODUCTS = 1e10  # multiplications in a batch, for all of which Ctrl-C must wait
_MOST_SINGLE_PRECISION_COLUMNS = 10_000  # With more, the error bound e would let too many candidates through.
_PADDING_SCORE = 1e30  # for the rows that fill up the last tile, so that they are never candidates
_UNDERFLOW = 1e-36  # more than a squared difference can lose to underflow in single precision
_CHUNK_CELLS = 200_000  # Rows are converted this many numbers at a time, so that no large copy is made.


def candidates_by_products(train: np.ndarray, test: np.ndarray, k: int, batch_cells: int) -> Iterator[Candidates]:
    """For each batch of test rows, the training rows that are among the k nearest or may tie with the k-th.

    A batch takes memory for about `batch_cells` numbers.
    """
    search = _ProductSearch(train, test, k, batch_cells)
    return in_waves(search.search, batches_of(np.arange(len(test)), search.batch_size))


class _Pairs(NamedTuple):
    """Pairs of a query, by its position in the batch, and a training row, with the score of each pair."""

    queries: np.ndarray
    rows: np.ndarray
    scores: np.ndarray


class _ProductSearch:
    """The training rows, made ready to be scored against batches of the test rows."""

    def __init__(self, train: np.ndarray, test: np.ndarray, k: int, batch_cells: int) -> None:
        n, width = train.shape
        self.test = test
        self.k = k
        self.dtype = np.float32 if width < _MOST_SINGLE_PRECISION_COLUMNS else np.float64
        self.error = (width + 8) * float(np.finfo(self.dtype).eps)

        # The error grows with the lengths of the rows, so they are centred. Scaling them to ±1 prevents overflow.
        self.centre = np.median(train[:: n // 200 + 1], axis=0)
        exponent = exponent_above(train.max(axis=0) - self.centre, train.min(axis=0) - self.centre, test - self.centre)
        self.scale = 2.0 ** -max(exponent, -1000)

        self.bundle_rows = int(np.clip(n // (_BUNDLES_PER_NEIGHBOUR * k), 1, _BUNDLE_ROWS))
        n_tiles = max(1, n // max(_TILE_ROWS, _BUNDLES_PER_NEIGHBOUR * k * self.bundle_rows))
        self.tile_rows = math.ceil(n / (n_tiles * self.bundle_rows)) * self.bundle_rows
        self.tile_starts = range(0, n, self.tile_rows)

        # A row of this matrix is (t, (1 − e)|t|²), so its product with (−2q, 1) is the score.
        shape = (n_tiles * self.tile_rows, width + 1)
        self.train = np.zeros(shape, self.dtype, order="F" if np.isfortran(train) else "C")
        self.train[n:, -1] = _PADDING_SCORE
        tiles = [slice(start, min(start + self.tile_rows, n)) for start in self.tile_starts]
        in_threads(lambda tile: self._convert(train[tile], out=self.train[tile]), tiles, list)

        self.batch_size = max(16, int(min(batch_cells / self.tile_rows, _MOST_PRODUCTS / train.size)))
        self.most_pairs = max(2 * batch_cells // self.batch_size, 8 * k)  # that are stored for one query

    def search(self, batch: np.ndarray) -> Candidates:
        """The candidates of a batch of consecutive test rows."""
        first = batch[0]
        queries: np.ndarray = np.empty((len(batch), self.train.shape[1]), self.dtype)
        squared_lengths = self._convert(self.test[first : first + len(batch)], out=queries)
        queries *= -2
        queries[:, -1] = 1
        pairs, limits, has_too_many = self._scan_tiles(queries, squared_lengths)

        # The limits fall from tile to tile, so the final ones rule out some of the earlier pairs.
        is_kept = (pairs.scores <= limits[pairs.queries]) & ~has_too_many[pairs.queries]
        # One sort of a combined key puts the pairs in order of query, and then of training row.
        keys = np.sort(pairs.queries[is_kept] * len(self.train) + pairs.rows[is_kept])
        query_of_pair, rows = np.divmod(keys, len(self.train))
        counts = np.bincount(query_of_pair, minlength=len(batch))
        ends = np.cumsum(counts)

        def candidates_of(query: int) -> np.ndarray:
            position = query - first
            if has_too_many[position]:  # Its pairs were not stored, so its scores are computed again.
                # A slice keeps the limit in double precision for the comparison.
                return np.flatnonzero(self.train @ queries[position] <= limits[position : position + 1])
            return rows[ends[position] - counts[position] : ends[position]]

        is_clear = counts == self.k
        nearest = rows[is_clear[query_of_pair]].reshape(-1, self.k)
        return Candidates(batch[is_clear], nearest, batch[~is_clear], candidates_of)

    def _scan_tiles(self, queries: np.ndarray, squared_lengths: np.ndarray) -> tuple[_Pairs, np.ndarray, np.ndarray]:
        """Score every training row against the queries, and store the pairs that are within the limits so far.

        Returns the pairs, each query's final limit, and which queries tie with too many rows to store them all.
        """
        n_queries = len(queries)
        scores: np.ndarray = np.empty((self.tile_rows, n_queries), self.dtype)
        bundled = scores.reshape(self.bundle_rows, -1, n_queries)  # a view, as members × bundles × queries
        # The k least minima of bundles belong to k different rows, so the last of them bounds the k-th least score.
        least_minima: np.ndarray = np.full((n_queries, self.k), np.inf, self.dtype)
        pair_counts = np.zeros(n_queries, dtype=int)
        found = []
        for start in self.tile_starts:
            np.matmul(self.train[start : start + self.tile_rows], queries.T, out=scores)
            minima = bundled.min(axis=0)
            all_minima = np.concatenate([least_minima, minima.T], axis=1)
            least_minima = np.partition(all_minima, self.k - 1, axis=1)[:, : self.k]
            limits = self._score_limits(least_minima[:, -1], squared_lengths)
            limits_for_storing = np.where(pair_counts > self.most_pairs, -np.inf, limits)
            pairs = _pairs_within(limits_for_storing, bundled, minima, start)
            found.append(pairs)
            pair_counts += np.bincount(pairs.queries, minlength=n_queries)
        all_pairs = _Pairs(*(np.concatenate(field) for field in zip(*found, strict=True)))
        return all_pairs, limits, pair_counts > self.most_pairs

    def _score_limits(self, kth_scores: np.ndarray, squared_lengths: np.ndarray) -> np.ndarray:
        """The highest score that a neighbour of each query can have, by the inequalities at the top of the file."""
        kth_distance_bounds = (kth_scores + (1 + 5 * self.error) * squared_lengths) / (1 - 4 * self.error)
        return kth_distance_bounds * TIE_MARGIN - (1 - self.error) * squared_lengths + _UNDERFLOW * len(self.centre)

    def _convert(self, rows: np.ndarray, out: np.ndarray) -> np.ndarray:
        """Write each row t, centred and scaled, into `out` as (t, (1 − e)|t|²). Returns the squared lengths |t|²."""
        chunk_rows = 1 + _CHUNK_CELLS // rows.shape[1]
        for start in range(0, len(rows), chunk_rows):
            chunk = rows[start : start + chunk_rows] - self.centre
            chunk *= self.scale
            out[start : start + chunk_rows, :-1] = chunk
        squared_lengths = np.einsum("ij,ij->i", out[:, :-1], out[:, :-1], dtype=float)
        out[:, -1] = (1 - self.error) * squared_lengths
        return squared_lengths


def _pairs_within(limits: np.ndarray, bundled: np.ndarray, minima: np.ndarray, first_row: int) -> _Pairs:
    """The pairs of one tile whose score is within the query's limit.

    `bundled` has the scores as members × bundles × queries, and `minima` the least of each bundle for each query.
    Member m of bundle b is row m × bundles + b of the tile.
    """
    n_members, n_bundles, n_queries = bundled.shape
    # Flat positions and `divmod` are quicker than `np.nonzero` of a matrix.
    promising = np.flatnonzero(minima <= limits)
    bundles, queries = np.divmod(promising, n_queries)
    scores = bundled.reshape(n_members, -1).take(promising, axis=1)  # members × promising bundles
    members, hits = np.divmod(np.flatnonzero(scores <= limits[queries]), max(len(promising), 1))
    rows = first_row + members * n_bundles + bundles[hits]
    return _Pairs(queries[hits], rows, scores[members, hits])
