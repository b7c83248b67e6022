"""The means and standard deviations of columns, skipping missing values.

They are built from counts and sums, because those can be added over the partitions of a large frame. The sums are in
extended precision, as R's are. The last bit matters, for it decides which distances between scaled rows tie.
"""

import numpy as np


def centres_and_spreads(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, for rows that are all in memory."""
    counts, sums = counts_and_sums(values)
    means = mean_of(counts, sums)
    return means, spread_of(counts, squares_about(values, means))


def counts_and_sums(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column, the number of values that are not missing, and their sum."""
    is_present = ~np.isnan(values)
    with np.errstate(all="ignore"):
        sums = np.sum(values, axis=0, dtype=np.longdouble, where=is_present)
    return is_present.sum(axis=0), np.asarray(sums)


def squares_about(values: np.ndarray, centre: np.ndarray | float) -> np.ndarray:
    """For each column, the sum of the squared distances of its values from its centre."""
    with np.errstate(all="ignore"):
        return np.asarray(np.sum((values - centre) ** 2, axis=0, dtype=np.longdouble, where=~np.isnan(values)))


def mean_of(count: np.ndarray | int, sums: np.ndarray) -> np.ndarray:
    """The means in ordinary precision. The mean of no values is NaN."""
    with np.errstate(all="ignore"):
        return np.asarray(sums / count, dtype=float)


def spread_of(count: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """The root mean square as R's `scale` takes it, with the divisor n − 1."""
    return np.sqrt(np.asarray(squares, dtype=float) / np.maximum(count - 1, 1))


def rounded_to_spread(value: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """The value rounded to a multiple of a power of 2 that is between an eighth and a quarter of the spread.

    A median that is rounded in this way centres its column just as well. Unlike the median itself it is no row's own
    value, which a saved model must not reveal. The value stays as it is if the spread is zero or not finite.
    """
    with np.errstate(all="ignore"):
        _, exponent = np.frexp(spread)
        unit = np.ldexp(1.0, exponent - 3)
        rounded = np.round(value / unit) * unit
    is_usable = (spread > 0) & np.isfinite(spread) & np.isfinite(rounded)
    return np.where(is_usable, rounded, value)
