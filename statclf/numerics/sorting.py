"""Shell's sort, for the places where the order that R gives to equal values shows in its results."""

import math

import numpy as np


def shell_order(values: np.ndarray) -> np.ndarray:
    """The order that Shell's sort gives to finite values, with the gaps 1, 4, 13, 40… It is not stable.

    Each pass sorts the values that lie a gap apart, which are the columns of a matrix as wide as the gap.
    """
    size = len(values)
    gap = 1
    while gap <= size // 9:
        gap = 3 * gap + 1
    # The last row of the matrix is filled up with infinities, which stay there.
    padded = np.append(values, np.full(gap, np.inf))
    order = np.arange(len(padded))
    while gap:
        matrix = order[: math.ceil(size / gap) * gap].reshape(-1, gap)
        matrix[:] = np.take_along_axis(matrix, padded[matrix].argsort(axis=0, kind="stable"), axis=0)
        gap //= 3
    return order[:size]
