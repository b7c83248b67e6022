"""Which training rows tie for the last place among the k nearest neighbours of a point, as in R's `class::knn`.

R counts a row as tied if its squared distance is within a small margin of the k-th. It has limited room for such near
ties, so when there are many, those that vote depend on the order of the training rows.
"""

import bisect

import numpy as np

TIE_MARGIN = 1 + 1e-4  # A squared distance within this factor of the k-th may count as tied.

# Rows are scanned in chunks. These start small, while the k-th distance is still falling fast, and then grow.
_FIRST_CHUNK = 64
_LARGEST_CHUNK = 8_192


def squared_distances(rows: np.ndarray, point: np.ndarray) -> np.ndarray:
    """The squared distance of each row from the point, rounded as in R so that the same rows tie exactly."""
    # A cumulative sum adds the columns in order, where `sum` may add them in pairs.
    return np.cumsum((rows - point) ** 2, axis=1)[:, -1]


def near_ties_as_in_r(train: np.ndarray, point: np.ndarray, k: int, kth_distance: float, left_out: int) -> np.ndarray:
    """The positions of the neighbours that R would choose, given the k-th smallest squared distance.

    The training rows, other than the one at `left_out`, are scanned in order into a list that is sorted by distance. A
    row enters if it is within the margin of the k-th so far, and pushes the last entry out. The list starts with
    2k − 1 places, and gains one whenever the entry that would be pushed out ties exactly with the k-th.
    """
    empty_place = (np.inf, -1)
    shortlist = [empty_place] * (2 * k - 1)  # pairs of a squared distance and a row

    def current_kth() -> float:
        return shortlist[k - 1][0]

    start = 0
    chunk_size = _FIRST_CHUNK
    while start < len(train):
        distances = squared_distances(train[start : start + chunk_size], point)
        may_enter = np.flatnonzero(distances <= current_kth() * TIE_MARGIN)
        for distance, row in zip(distances[may_enter].tolist(), (start + may_enter).tolist(), strict=True):
            if row == left_out or distance > current_kth() * TIE_MARGIN:
                continue
            bisect.insort(shortlist, (distance, row))
            last_distance, _ = shortlist[-1]
            if last_distance > current_kth() or shortlist[-1] == empty_place:
                shortlist.pop()
        start += chunk_size
        chunk_size = min(4 * chunk_size, _LARGEST_CHUNK)
    return np.array([row for distance, row in shortlist if distance <= kth_distance * TIE_MARGIN])
