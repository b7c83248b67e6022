"""The scan of `near_ties_as_in_r` (ties.py) as a loop for Numba, with the same results.

On data that is recorded to a few decimals, many distances differ only by rounding. Most queries then need that scan of
all the training rows for several values of k, and in Python it would cost far more than the search.
"""

import numpy as np

from statclf.compiling import CompiledOnceRepaid, compiled
from statclf.numerics.neighbours.ties import TIE_MARGIN


def _sum_over_near_ties(
    train: np.ndarray,
    values: np.ndarray,
    points: np.ndarray,
    left_out: np.ndarray,
    ks: np.ndarray,
    is_wanted: np.ndarray,
    results: np.ndarray,
) -> None:
    """Where `is_wanted`, as queries × values of k, replace `results` by the sum of `values` over R's neighbours."""
    n, width = train.shape
    distances = np.empty(n)
    # The shortlist, in rising order of distance. It has room for all the rows and for its empty places.
    listed = np.empty(2 * n + 1)
    listed_rows = np.empty(2 * n + 1, dtype=np.intp)
    for query in range(len(points)):
        if not is_wanted[query].any():
            continue
        for row in range(n):
            total = 0.0
            for column in range(width):
                difference = train[row, column] - points[query, column]
                total += difference * difference
            distances[row] = total
        for place in np.flatnonzero(is_wanted[query]):
            k = ks[place]
            size = 2 * k - 1
            listed[:size] = np.inf
            limit = np.inf
            for row in range(n):
                if distances[row] > limit or row == left_out[query]:
                    continue
                slot = size
                while slot > 0 and listed[slot - 1] > distances[row]:
                    listed[slot] = listed[slot - 1]
                    listed_rows[slot] = listed_rows[slot - 1]
                    slot -= 1
                listed[slot] = distances[row]
                listed_rows[slot] = row
                if listed[size] == listed[k - 1] < np.inf:  # The entry that was pushed out ties with the k-th.
                    size += 1
                limit = listed[k - 1] * TIE_MARGIN
            results[query, place] = 0.0
            for slot in range(size):
                if listed[slot] <= limit:
                    for column in range(values.shape[1]):
                        results[query, place, column] += values[listed_rows[slot], column]


SUM_OVER_NEAR_TIES = CompiledOnceRepaid(lambda: compiled(_sum_over_near_ties))
