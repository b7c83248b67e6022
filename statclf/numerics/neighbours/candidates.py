"""What the two quick searches for nearest neighbours share: the form of their results, and the size of the data.

A query is a row whose k nearest training rows are wanted. A search finds its candidates, which include every training
row that is among the k nearest or might tie with the k-th. Queries and training rows are given by their positions.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Candidates(NamedTuple):
    """The candidates for a batch of queries."""

    clear: np.ndarray  # the queries that have exactly k candidates, which are therefore their neighbours
    nearest: np.ndarray  # those neighbours, as clear queries × k
    tied: np.ndarray  # the queries that have more than k candidates
    # The candidates of one tied query, ascending. There may be very many, so they are found only on request.
    candidates_of: Callable[[int], np.ndarray]


def exponent_above(*arrays: np.ndarray) -> int:
    """The least e for which 2ᵉ exceeds every absolute value in the arrays."""
    largest = max(array.max(initial=0) for array in arrays)
    smallest = min(array.min(initial=0) for array in arrays)
    _, exponent = np.frexp(max(largest, -smallest))
    return int(exponent)
