"""A shortcut for leave-one-out nearest neighbours on coarse data, in which many training rows are equal.

If k or more other rows equal a row, then its neighbours are exactly those rows, at distance zero. A search would list
all of them again for each of them, in time that grows with the square of their number. Here they take linear time.
"""

from collections.abc import Callable, Iterator

import numpy as np


def summarise_repeated_rows(
    rows: np.ndarray, k: int, summary: Callable[[np.ndarray], np.ndarray], results: np.ndarray
) -> np.ndarray:
    """Fill in `results` for each row that has at least k equals, and return the positions of the other rows.

    `summary` takes a row of neighbours' positions for each query, and must give sums over those neighbours.
    """
    is_remaining = np.ones(len(rows), dtype=bool)
    for equals in _sets_of_equal_rows(rows, least_size=k + 1):
        terms = summary(equals[:, None])
        # Each row gets the sum of the terms before its own and the sum of those after it. Subtracting its own term from
        # the total would lose the others to rounding if that one were huge.
        results[equals] = 0
        results[equals[1:]] += terms[:-1].cumsum(axis=0)
        results[equals[:-1]] += terms[1:][::-1].cumsum(axis=0)[::-1]
        is_remaining[equals] = False
    return np.flatnonzero(is_remaining)


def _sets_of_equal_rows(rows: np.ndarray, least_size: int) -> Iterator[np.ndarray]:
    """The positions of the rows in each large set of equal ones. A set that is missed is left to the usual search."""
    # The product with an arbitrary vector serves as a hash: equal rows share it, and others hardly ever do.
    arbitrary = np.random.default_rng(0).normal(size=rows.shape[1])
    hashes = np.einsum("ij,j->i", rows, arbitrary)
    order = np.argsort(hashes, kind="stable")
    boundaries = np.flatnonzero(np.diff(hashes[order], prepend=-np.inf, append=np.inf))
    for run in np.flatnonzero(np.diff(boundaries) >= least_size):
        members = order[boundaries[run] : boundaries[run + 1]]
        if (rows[members] == rows[members[0]]).all():
            yield members
