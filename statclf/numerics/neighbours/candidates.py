"""What the two quick searches for nearest neighbours share: the form of their results, and the size of the data.

A query is a row whose k nearest training rows are wanted. A search finds its candidates, which include every training
row that is among the k nearest or might tie with the k-th. Queries and training rows are given by their positions.
"""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

NO_ROW = -1


class Candidates(NamedTuple):
    """The candidates for a batch of queries."""

    clear: np.ndarray  # the queries that have exactly k candidates, which are therefore their neighbours
    nearest: np.ndarray  # those neighbours, as clear queries × k
    tied: np.ndarray  # the queries that have more than k candidates
    # The candidates of one tied query, ascending. There may be very many, so they are found only on request.
    candidates_of: Callable[[int], np.ndarray]


def padded(candidates: Sequence[Sequence[int]], shift: int = 0) -> np.ndarray:
    """A matrix with each query's candidates in a row, with `shift` added. `NO_ROW` fills the places left over."""
    lengths = np.array(list(map(len, candidates)))
    matrix = np.full((len(candidates), lengths.max()), NO_ROW)
    matrix[np.arange(lengths.max()) < lengths[:, None]] = np.fromiter(chain.from_iterable(candidates), int) + shift
    return matrix


def candidate_distances(train: np.ndarray, points: np.ndarray, rows: np.ndarray, left_out: np.ndarray) -> np.ndarray:
    """The squared distances of each point's `rows`, rounded as in R. Those of padding or a left-out row are inf."""
    distances = np.zeros(rows.shape)
    for of_rows, of_points in zip(train.T, points.T, strict=True):
        distances += (of_rows[rows] - of_points[:, None]) ** 2
    distances[(rows == NO_ROW) | (rows == left_out[:, None])] = np.inf
    return distances


def exponent_above(*arrays: np.ndarray) -> int:
    """The least e for which 2ᵉ exceeds every absolute value in the arrays."""
    largest = max(array.max(initial=0) for array in arrays)
    smallest = min(array.min(initial=0) for array in arrays)
    _, exponent = np.frexp(max(largest, -smallest))
    return int(exponent)
