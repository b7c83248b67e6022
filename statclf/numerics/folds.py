"""Draw the folds of cross-validation from R's random stream. Rows, groups, strata and folds are numbered from 0.

To *stratify* is to spread each set of like rows (a *stratum*, such as a class) evenly over the folds, whereas the rows
of a *group*, such as a patient's visits, all stay in one fold.
"""

import heapq
from typing import Any

import numpy as np

from statclf.random import sample_positions, uniforms

# Every exchange between this many groups is tried at each step, which takes about a millisecond.
_MOST_EXCHANGED = 200
# Even strata matter so many times more than even sizes, which they mostly bring about anyway.
_SIZE_MATTERS_LESS = 10


def random_folds(n: int, count: int, strata: np.ndarray | None = None) -> np.ndarray:
    """Give each of n rows one of `count` folds, so that their sizes differ by at most one."""
    shuffled = sample_positions(n, n)
    if strata is None:
        return shuffled % count  # These are the folds of R's `sample(rep(1:K, length = n))`.
    # The rows are lined up by stratum, in random order within each, and go to the folds in rotation.
    lined_up = np.lexsort((shuffled, strata))
    place_in_line = np.argsort(lined_up)
    return place_in_line % count


def grouped_folds(groups: np.ndarray, count: int, strata: np.ndarray | None = None) -> np.ndarray:
    """Give each row one of `count` folds, so that each group is in one fold and no fold is empty.

    `groups` has each row's group, and skips no number. There must be at least `count` groups. The folds are about
    equal in size, and with `strata` also in their share of each stratum.
    """
    sizes = np.bincount(groups)
    if strata is not None:
        return _by_even_strata(groups, count, strata)[groups]
    smallest_first = [(0, fold) for fold in range(count)]  # a heap of each fold's size and number
    fold_of_group = np.empty(len(sizes), dtype=int)
    for group in _mostly_largest_first(sizes):
        size, fold = smallest_first[0]
        fold_of_group[group] = fold
        heapq.heapreplace(smallest_first, (size + int(sizes[group]), fold))
    return fold_of_group[groups]


def _mostly_largest_first(sizes: np.ndarray) -> np.ndarray:
    """Large groups tend to go first, so that small ones can even the folds out. A random factor varies the order."""
    return np.argsort(-sizes * (0.5 + uniforms(len(sizes))), kind="stable")


def _by_even_strata(groups: np.ndarray, count: int, strata: np.ndarray) -> np.ndarray:
    """The fold of each group, chosen to make the *imbalance* small.

    That is the sum, over the folds and strata, of the square of the fold's share of the stratum, which is least when
    the shares are equal. Each group in turn goes where it adds least, and then exchanges mend what they can.
    """
    from scipy.sparse import csr_array

    # One more stratum has every row, so that the folds' sizes are evened out too.
    columns = np.concatenate([np.zeros(len(groups), dtype=int), np.unique(strata, return_inverse=True)[1] + 1])
    rows_in = csr_array((np.ones(len(columns), dtype=np.int64), (np.tile(groups, 2), columns)))
    rows_in.sum_duplicates()
    # A squared share is a squared count times this weight. Whole numbers make every machine break ties alike.
    sizes = np.bincount(columns)
    weights = np.maximum(2**58 // len(sizes) // sizes**2, 1)
    weights[0] = max(weights[0] // _SIZE_MATTERS_LESS, 1)
    weighted = csr_array((rows_in.data * weights[rows_in.indices], rows_in.indices, rows_in.indptr))

    order = _mostly_largest_first(np.sqrt((weighted * rows_in).sum(axis=1)))
    totals = np.zeros((len(sizes), count), dtype=np.int64)  # the rows of each stratum in each fold
    fold_of_group = np.empty(len(order), dtype=int)
    starts = rows_in.indptr.tolist()
    for group in order.tolist():
        entries = slice(starts[group], starts[group + 1])
        own_strata = rows_in.indices[entries]
        fold = weighted.data[entries].dot(totals.take(own_strata, axis=0)).argmin()
        totals[:, fold][own_strata] += rows_in.data[entries]
        fold_of_group[group] = fold

    movable = order[:: -(-len(order) // _MOST_EXCHANGED)]  # groups of every size
    fold_of_group[movable] = _exchanged(fold_of_group[movable], rows_in[movable], weighted[movable], totals)
    return fold_of_group


def _exchanged(folds: np.ndarray, rows_in: Any, weighted: Any, totals: np.ndarray) -> np.ndarray:
    """The folds of some groups, after moving one or exchanging two for as long as that lowers the imbalance.

    `rows_in` is a sparse matrix of each group's rows in each stratum, and `weighted` is that times the strata's
    weights. The *overlap* of two sets of rows is the sum over the strata of the product of their shares.
    """
    folds = folds.copy()
    with_group = (weighted @ rows_in.T).toarray()  # each group's overlap with each group
    with_fold = weighted @ totals  # and with each fold
    with_itself = with_group.diagonal()
    while True:
        # These are half the changes in the imbalance, if a group moves to a fold, or two groups change places.
        moves = with_fold - with_fold[np.arange(len(folds)), folds][:, None] + with_itself[:, None]
        exchanges = moves[:, folds] + moves[:, folds].T - 2 * with_group
        if min(moves.min(), exchanges.min()) >= 0:
            return folds
        if moves.min() <= exchanges.min():
            changes = [divmod(moves.argmin(), moves.shape[1])]
        else:
            first, second = divmod(exchanges.argmin(), len(folds))
            changes = [(first, folds[second]), (second, folds[first])]
        for group, fold in changes:
            with_fold[:, folds[group]] -= with_group[:, group]
            with_fold[:, fold] += with_group[:, group]
            folds[group] = fold
