"""Candidates for the nearest neighbours, from products in single precision with a bound on their error.

The score of a training row t for a query q is (1 − e)|t|² − 2 t·q, where e = (p + 8) ε for p columns. Its p + 1 terms
have absolute values that add up to at most 2(|t|² + |q|²), so in any order their sum errs by less than
(p + 2) ε (|t|² + |q|²). Rounding the rows adds less than
3 ε times the same. With d = |t − q|² and |t|² ≤ 2|q|² + 2d, it follows that

    (1 − 4e) d − 6e |q|²  ≤  score + (1 − e)|q|²  ≤  d.

The left side turns the k-th least score into a bound on the k-th distance. The right side turns that into a limit on
the score of every row that might vote.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from statclf.numerics.blocks.long_work import batches_of
from statclf.numerics.blocks.threads import in_threads

_TILE = 4_096  # training rows whose scores stay in the cache
_FOLD = 32  # scores that are passed over together if the least of them is too large
_MOST_PRODUCTS = 1e10  # in a batch, which Ctrl-C must wait for
_PADDING = 1e30


class Batch(NamedTuple):
    """Queries with exactly the wanted number of candidates, and others with more."""

    clear: np.ndarray
    nearest: np.ndarray  # a row for each clear query
    crowded: np.ndarray
    candidates: Callable[[int], np.ndarray]  # of a crowded query, ascending


def exponent_above(*arrays: np.ndarray) -> int:
    """The power of two just above every absolute value."""
    return int(np.frexp(max(max(array.max(initial=0), -array.min(initial=0)) for array in arrays))[1])


class Screen:
    """Finds every row whose squared distance is within `margin` times the `count`-th, with about `cells` of memory."""

    def __init__(self, train: np.ndarray, test: np.ndarray, count: int, margin: float, cells: int) -> None:
        self.test = test
        self.count = count
        self.margin = margin
        rows, width = train.shape
        self.precision = np.float32 if width < 10_000 else np.float64
        self.error = (width + 8) * float(np.finfo(self.precision).eps)
        self.centre = np.median(train[:: rows // 200 + 1], axis=0)
        exponent = exponent_above(train.max(axis=0) - self.centre, train.min(axis=0) - self.centre, test - self.centre)
        self.unit = 2.0 ** -max(exponent, -1000)
        self.fold = int(np.clip(rows // (8 * count), 1, _FOLD))
        tiles = max(1, rows // max(_TILE, 8 * count * self.fold))
        height = -(-rows // (tiles * self.fold)) * self.fold
        self.right = np.zeros((tiles * height, width + 1), self.precision, order="F" if np.isfortran(train) else "C")
        self.right[rows:, -1] = _PADDING
        self.tiles = [slice(start, min(start + height, rows)) for start in range(0, rows, height)]
        in_threads(lambda tile: self._fill(train[tile], self.right[tile]), self.tiles, list)
        self.height = height
        size = max(16, int(min(cells / height, _MOST_PRODUCTS / train.size)))
        self.batches = batches_of(np.arange(len(test)), size)
        self.most_listed = max(2 * cells // size, 8 * count)

    def _fill(self, x: np.ndarray, into: np.ndarray) -> np.ndarray:
        """Write the rows, about the centre and within ±1, and (1 − e) times their squared lengths. Returns those."""
        step = 1 + 200_000 // x.shape[1]
        for start in range(0, len(x), step):
            part = x[start : start + step] - self.centre
            part *= self.unit
            into[start : start + step, :-1] = part
        lengths = np.einsum("ij,ij->i", into[:, :-1], into[:, :-1], dtype=float)
        into[:, -1] = (1 - self.error) * lengths
        return lengths

    def _limits(self, kth: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        bound = (kth + (1 + 5 * self.error) * lengths) / (1 - 4 * self.error)
        underflow = 1e-36 * len(self.centre)
        return bound * self.margin - (1 - self.error) * lengths + underflow

    def search(self, queries: np.ndarray) -> Batch:
        """One of `batches`. The limits fall from tile to tile, so the last ones sift what was listed before."""
        first = queries[0]
        size = len(queries)
        left: np.ndarray = np.empty((size, self.right.shape[1]), self.precision)
        lengths = self._fill(self.test[first : first + size], left)
        left *= -2
        left[:, -1] = 1
        scores: np.ndarray = np.empty((self.height, size), self.precision)
        folded = scores.reshape(self.fold, -1, size)
        best: np.ndarray = np.full((size, self.count), np.inf, self.precision)
        listed = []
        totals = np.zeros(size, dtype=int)
        for tile in self.tiles:
            np.matmul(self.right[tile.start : tile.start + self.height], left.T, out=scores)
            least = folded.min(axis=0)
            best = np.partition(np.concatenate([best, least.T], axis=1), self.count - 1, axis=1)[:, : self.count]
            limits = self._limits(best[:, -1], lengths)
            # A query that ties with very many rows lists no more of them. Its scores are computed again when asked for.
            owners, rows, values = _below(folded, least, np.where(totals > self.most_listed, -np.inf, limits))
            listed.append((owners, rows + tile.start, values))
            totals += np.bincount(owners, minlength=size)
        is_swamped = totals > self.most_listed
        owners, rows, values = map(np.concatenate, zip(*listed, strict=True))
        kept = (values <= limits[owners]) & ~is_swamped[owners]
        owners, rows = np.divmod(np.sort(owners[kept] * len(self.right) + rows[kept]), len(self.right))
        found = np.bincount(owners, minlength=size)
        ends = np.cumsum(found)
        clear = found == self.count

        def candidates(query: int) -> np.ndarray:
            at = query - first
            if is_swamped[at]:
                return np.flatnonzero(self.right @ left[at] <= limits[at : at + 1])
            return rows[ends[at] - found[at] : ends[at]]

        return Batch(queries[clear], rows[clear[owners]].reshape(-1, self.count), queries[~clear], candidates)


def _below(folded: np.ndarray, least: np.ndarray, limits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The query, row and value of each score within its query's limit. `least` says where to look."""
    cells = np.flatnonzero(least <= limits)
    places, queries = np.divmod(cells, len(limits))
    values = folded.reshape(len(folded), -1).take(cells, axis=1)
    layers, hits = np.divmod(np.flatnonzero(values <= limits[queries]), max(len(cells), 1))
    return queries[hits], layers * len(least) + places[hits], values[layers, hits]
