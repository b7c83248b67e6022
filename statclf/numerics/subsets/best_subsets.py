"""The best subsets of each size that a search has found so far, and the rules for ties among them.

Subsets are ranked by their residual sum of squares (RSS), as a share of the response's own sum of squares.
"""

import bisect
from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np

_PERFECT_FIT = 1e-27  # An RSS no larger than this is only rounding error.
_TIE = 1e-11  # Two values of the RSS that are relatively this close may differ by rounding alone.

Subset: TypeAlias = tuple[int, ...]


class BestSubsets:
    """The `nbest` best subsets of each size up to `largest`, among those that have been offered.

    A search also calls `count_fits` with each number of subsets that it has fitted, for the progress bar.
    """

    def __init__(self, largest: int, nbest: int, count_fits: Callable[[int], None]) -> None:
        self.largest = largest
        self.nbest = nbest
        self.count_fits = count_fits
        # Both of these are indexed by size.
        self.ranked: list[list[tuple[float, Subset]]] = [[] for _ in range(largest + 1)]  # with their RSS, best first
        self.rss_to_beat = np.full(largest + 1, np.inf)
        self._seen: set[Subset] = set()

    def offer(self, rss: float, columns: Iterable[int]) -> None:
        """Keep this subset if it is among the best of its size."""
        subset = tuple(sorted(map(int, columns)))
        size = len(subset)
        if size > self.largest or rss >= self.rss_to_beat[size] or subset in self._seen:
            return
        self._seen.add(subset)
        ranked = self.ranked[size]
        bisect.insort(ranked, (zero_if_perfect(rss), subset))
        del ranked[self.nbest :]
        if len(ranked) == self.nbest:
            # A tie does not count as better, or a search would have to visit every subset that ties.
            worst_rss, _ = ranked[-1]
            self.rss_to_beat[size] = worst_rss * (1 - _TIE) - _PERFECT_FIT


def zero_if_perfect(rss: float) -> float:
    """The RSS, or exactly zero if it is only rounding error."""
    return float(rss) if rss > _PERFECT_FIT else 0.0


def first_of_least(rss: np.ndarray) -> int:
    """The first position whose RSS ties with the least."""
    return int(np.argmax(rss <= rss.min() * (1 + _TIE) + _PERFECT_FIT))
