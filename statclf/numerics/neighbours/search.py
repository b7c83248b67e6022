"""Finding the k nearest training rows of each query row, by Euclidean distance and with R's rules for ties.

The rule is in `_nearest_among`: measure the squared distance to each row, find the k-th smallest, and take every row
that is as near as that. So a query has more than k neighbours if several rows tie for the last place.

To measure every distance in that way would be slow. So a quicker search first narrows the training rows down to a few
candidates for each query: a k-d tree (tree.py) for few columns, or matrix products (products.py) for many. Where it
leaves exactly k candidates they are the neighbours, and where it leaves more the rule decides among them.
"""

from collections.abc import Callable, Iterator

import numpy as np

from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.neighbours.candidates import NO_ROW, Candidates, exponent_above
from statclf.numerics.neighbours.products import candidates_by_products
from statclf.numerics.neighbours.repeated_rows import summarise_repeated_rows
from statclf.numerics.neighbours.ties import TIE_MARGIN, near_ties_as_in_r, squared_distances
from statclf.numerics.neighbours.tree import candidates_by_tree
from statclf.progress import progress

_TREE_DIMENSIONS = 8  # With more columns a k-d tree must visit most of the rows, and products are faster.
_TREE_PAIRS = 5e6  # With fewer pairs of a training row and a query, a tree doesn't repay its building.
_BATCH_CELLS = 1_000_000  # about how many numbers a thread holds for one batch of queries
# Squared distances neither underflow nor overflow if the largest value lies between these powers of two.
_LEAST_EXPONENT = -300
_GREATEST_EXPONENT = 480


def _nearest_among(train: np.ndarray, point: np.ndarray, candidates: np.ndarray, k: int, left_out: int) -> np.ndarray:
    """The positions of the k candidates nearest to `point`, and of any that tie with the k-th.

    The training row at `left_out` is never a neighbour.
    """
    candidates = candidates[candidates != left_out]
    distances = squared_distances(train[candidates], point)
    kth_distance = np.partition(distances, k - 1)[k - 1]
    is_near = distances <= kth_distance * TIE_MARGIN
    # R keeps up to 2k − 1 near rows, and any number of exact ties. Beyond that, the order of the rows decides.
    if is_near.sum() >= 2 * k and distances[is_near].max() > kth_distance:
        return near_ties_as_in_r(train, point, k, kth_distance, left_out)
    return candidates[is_near]


def summarise_neighbours(
    train: np.ndarray, test: np.ndarray | None, k: int, summary: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """A summary of each test row's neighbours, such as their votes.

    With no `test`, each training row is a query, and its neighbours are found among the other training rows.

    `summary` takes a matrix that has, for each of some queries, a row with the positions of its neighbours. It returns
    a row of results for each. With no `test` the results must be sums over the neighbours.
    """
    leaves_one_out = test is None
    train, test = in_safe_range(train, train if test is None else test)
    example = summary(np.zeros((1, k), dtype=int))
    results = np.empty((len(test), example.shape[1]), example.dtype)
    with one_blas_thread():
        if leaves_one_out:
            _summarise_training_rows(train, k, summary, results)
        else:
            _summarise_test_rows(train, test, k, summary, results)
    return results


def _summarise_test_rows(
    train: np.ndarray, test: np.ndarray, k: int, summary: Callable[[np.ndarray], np.ndarray], results: np.ndarray
) -> None:
    """Fill in `results` for each test row."""
    # Ties come with coarse data, in which test rows repeat. So a tie is settled only for the first of equal rows.
    first_of_value: dict[bytes, int] = {}
    with progress("knn", len(test), "rows") as advance:
        for batch in find_candidates(train, test, k):
            results[batch.clear] = summary(batch.nearest)
            for query in batch.tied.tolist():
                first = first_of_value.setdefault(test[query].tobytes(), query)
                if first == query:
                    neighbours = _nearest_among(train, test[query], batch.candidates_of(query), k, left_out=NO_ROW)
                    results[query] = summary(neighbours[None])[0]
                else:
                    results[query] = results[first]
            advance(len(batch.clear) + len(batch.tied))


def _summarise_training_rows(
    train: np.ndarray, k: int, summary: Callable[[np.ndarray], np.ndarray], results: np.ndarray
) -> None:
    """Fill in `results` for each training row, from its neighbours among the others."""
    remaining = summarise_repeated_rows(train, k, summary, results)
    queries = train if len(remaining) == len(train) else train[remaining]
    with progress("knn", len(queries), "rows") as advance:
        # Each row is its own nearest, so the search looks for one more.
        for batch in find_candidates(train, queries, k + 1):
            clear_rows = remaining[batch.clear]
            is_another_row = batch.nearest != clear_rows[:, None]
            results[clear_rows] = summary(batch.nearest[is_another_row].reshape(-1, k))
            for query in batch.tied.tolist():
                row = int(remaining[query])
                neighbours = _nearest_among(train, train[row], batch.candidates_of(query), k, left_out=row)
                results[row] = summary(neighbours[None])[0]
            advance(len(batch.clear) + len(batch.tied))


def find_candidates(train: np.ndarray, queries: np.ndarray, k: int) -> Iterator[Candidates]:
    """Narrow down the neighbours of the queries by the quicker of the two searches, a batch of queries at a time."""
    if not len(queries):
        return iter(())
    suits_tree = train.shape[1] <= _TREE_DIMENSIONS and len(train) * len(queries) > _TREE_PAIRS
    search = candidates_by_tree if suits_tree else candidates_by_products
    return search(train, queries, k, _BATCH_CELLS)


def in_safe_range(train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rescale values whose squares would overflow or vanish. A power of two rounds nothing, so no tie changes."""
    exponent = exponent_above(train, test)
    if _LEAST_EXPONENT < exponent < _GREATEST_EXPONENT:
        return train, test
    shift = _GREATEST_EXPONENT - exponent
    return np.ldexp(train, shift), np.ldexp(test, shift)
