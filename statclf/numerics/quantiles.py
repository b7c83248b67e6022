"""Sample quantiles, by the nine definitions of Hyndman and Fan (1996). NumPy's are NaN beside an infinite value."""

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
    """The values below which these shares lie. `values` has no NaN, and `type` is numbered as in R."""
    shares = np.asarray(shares, dtype=float)
    if not len(values):
        return np.full(len(shares), np.nan)
    rank, weight = _rank_and_weight(len(values), shares, type)
    places = np.clip([rank - 1, rank], 0, len(values) - 1).astype(int)
    below, above = np.sort(values)[places]
    with np.errstate(invalid="ignore"):
        between = (1 - weight) * below + weight * above
    return np.select([(weight == 0) | (below == above), weight == 1], [below, above], between)


def _rank_and_weight(count: int, shares: np.ndarray, type: int) -> tuple[np.ndarray, np.ndarray]:
    """Each quantile lies between the value of this rank, counted from 1, and the next, which gets this weight."""
    if type in _PLOTTING_POSITIONS:
        a, b = _PLOTTING_POSITIONS[type]
        position = a + shares * (count + 1 - a - b)
        rank = np.floor(position + _ROUNDING)
        return rank, np.where(position - rank < _ROUNDING, 0.0, position - rank)
    # The first three types jump at whole positions, and differ in what they give there.
    position = count * shares - (0.5 if type == 3 else 0)
    rank = np.floor(position * (1 + _ROUNDING))
    at_jump = 0.0 if type == 1 else 0.5 if type == 2 else (position != rank) | (rank % 2 == 1)
    return rank, np.where(position > rank, 1.0, at_jump)
