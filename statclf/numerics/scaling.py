"""Centres and spreads of columns, from sums that add over partitions."""

import numpy as np


def present_sums(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column, the number of values that are not missing, and their sum.

    R adds in extended precision. The last bit matters, for it decides which scaled distances tie.
    """
    is_present = ~np.isnan(values)
    with np.errstate(all="ignore"):
        return is_present.sum(axis=0), np.asarray(np.sum(values, axis=0, dtype=np.longdouble, where=is_present))


def squares_about(values: np.ndarray, centre: np.ndarray | float) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.asarray(np.sum((values - centre) ** 2, axis=0, dtype=np.longdouble, where=~np.isnan(values)))


def mean_of(count: np.ndarray | int, sums: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.asarray(sums / count, dtype=float)


def spread_of(count: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """The root mean square as `scale` takes it, with divisor n − 1."""
    return np.sqrt(np.asarray(squares, dtype=float) / np.maximum(count - 1, 1))


def coarse(value: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """A nearby number of few binary digits. It centres a column as well as one of its values, and reveals none."""
    with np.errstate(all="ignore"):
        unit = np.ldexp(1.0, np.frexp(spread)[1] - 3)
        rounded = np.round(value / unit) * unit
    return np.where((spread > 0) & np.isfinite(spread) & np.isfinite(rounded), rounded, value)


def centres_and_spreads(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, for rows that are all at hand."""
    present, sums = present_sums(values)
    centre = mean_of(present, sums)
    return centre, spread_of(present, squares_about(values, centre))
