"""Sample quantiles, by the nine definitions of Hyndman and Fan (1996), which are numbered as in R.

Every definition takes a weighted mean of two neighbours among the sorted values. Types 1 to 3 are step functions of the
probability, and types 4 to 9 interpolate. NumPy has the same nine, but its results are NaN beside an infinite value.
"""

import numpy as np
from numpy.typing import ArrayLike

# For the continuous types, the k-th of n values is the quantile at (k − a) / (n + 1 − a − b). These are a and b.
_PLOTTING_POSITIONS = {
    4: (0, 1),
    5: (1 / 2, 1 / 2),
    6: (0, 0),
    7: (1, 1),
    8: (1 / 3, 1 / 3),
    9: (3 / 8, 3 / 8),
}
# A position this near a whole number differs from it by rounding, which must not give an infinite neighbour weight.
_ROUNDING = 4 * np.finfo(float).eps


def quantiles(values: np.ndarray, shares: ArrayLike, type: int = 7) -> np.ndarray:
    """Return the values below which these shares of the sample lie. `values` must have no NaN."""
    shares = np.asarray(shares, dtype=float)
    if not len(values):
        return np.full(len(shares), np.nan)
    locate = _locate_on_line if type in _PLOTTING_POSITIONS else _locate_on_steps
    rank, weight = locate(len(values), shares, type)
    places = np.clip([rank - 1, rank], 0, len(values) - 1).astype(int)
    below, above = np.sort(values)[places]
    with np.errstate(invalid="ignore"):
        between = (1 - weight) * below + weight * above
    # A neighbour with no weight must be left out, since zero times infinity is NaN.
    return np.select([(weight == 0) | (below == above), weight == 1], [below, above], between)


def _locate_on_line(count: int, shares: np.ndarray, type: int) -> tuple[np.ndarray, np.ndarray]:
    """For types 4 to 9, return the rank of each lower neighbour, from 1, and the weight of the upper one."""
    a, b = _PLOTTING_POSITIONS[type]
    position = a + shares * (count + 1 - a - b)
    rank = np.floor(position + _ROUNDING)
    return rank, np.where(position - rank < _ROUNDING, 0.0, position - rank)


def _locate_on_steps(count: int, shares: np.ndarray, type: int) -> tuple[np.ndarray, np.ndarray]:
    """Do the same for types 1 to 3, which jump at whole positions and differ in what they give there."""
    position = count * shares - 0.5 if type == 3 else count * shares
    rank = np.floor(position * (1 + _ROUNDING))
    if type == 3:
        # This type gives the neighbour whose rank is even.
        return rank, ((position != rank) | (rank % 2 == 1)).astype(float)
    weight_at_jump = 0.5 if type == 2 else 0.0
    return rank, np.where(position > rank, 1.0, weight_at_jump)
