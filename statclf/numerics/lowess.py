"""Robust locally weighted regression (Cleveland 1979), as R's `lowess` documents it.

The smooth at a point is the height there of a line fitted to its nearest neighbours, with tricube weights that fall
with distance. The whole smooth is then repeated a few times with *robustness weights*, which fall with the size of
each row's residual, so that outliers lose their pull. To save time, lines are fitted only at some *anchors*, and the
smooth between them is interpolated.

Without the robust repeats, rows that share an x matter only through their count and their mean. `PooledRows` uses that
to smooth any number of rows quickly.
"""

from typing import NamedTuple

import numpy as np

from statclf.numerics.blocks.threads import one_blas_thread

_SPAN = 2 / 3  # R's default
# Rows are pooled in so many cells along the range of x. A cell is then narrower than a pixel of any plot.
_CELLS = 4_000


@one_blas_thread()
def lowess(
    x: np.ndarray, y: np.ndarray, iterations: int, span: float = _SPAN, step: float | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted x and the smooth there.

    `iterations` counts the robust repeats, and `span` is the share of the rows that each line uses. Anchors are up to
    `step` apart, by default a hundredth of the range.
    """
    order = np.argsort(x, kind="stable")
    x = x[order]
    y = y[order]
    if step is None:
        step = (x[-1] - x[0]) / 100
    anchors = _anchors(x, step)
    neighbours = _neighbour_count(len(x), span)
    radii = [np.partition(np.abs(x - x[anchor]), neighbours - 1)[neighbours - 1] for anchor in anchors]
    robustness = np.ones(len(x))
    for _ in range(iterations + 1):
        heights = [_local_line(x, y, robustness, at, radius) for at, radius in zip(anchors, radii, strict=True)]
        smooth = np.interp(x, x[anchors], heights)
        residual_sizes = np.abs(y - smooth)
        cutoff = 6 * np.median(residual_sizes)  # Cleveland gives no weight to a residual larger than this.
        # If most residuals are zero but for rounding, they give no scale by which to judge the others.
        if cutoff <= 1e-7 * residual_sizes.mean():
            break
        robustness = _tapered_weights(residual_sizes, cutoff, power=2)
    return x, smooth


class PooledRows(NamedTuple):
    """Rows pooled in narrow cells of x. Each cell that has rows, from left to right, has their means and count."""

    x: np.ndarray
    y: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray) -> "PooledRows":
        cells = ((x - x.min()) / (np.ptp(x) or 1) * _CELLS).astype(np.intp)
        counts = np.bincount(cells)
        used = counts > 0
        return cls(np.bincount(cells, x)[used] / counts[used], np.bincount(cells, y)[used] / counts[used], counts[used])

    def lowess(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the anchors, and the smooth there that `lowess` gives with no robust repeats."""
        x, y, counts = self
        anchors = _anchors(x, (x[-1] - x[0]) / 100)
        neighbours = _neighbour_count(counts.sum(), _SPAN)
        heights = []
        for anchor in anchors:
            distances = np.abs(x - x[anchor])
            nearest_first = np.argsort(distances, kind="stable")
            farthest = nearest_first[np.searchsorted(np.cumsum(counts[nearest_first]), neighbours)]
            heights.append(_local_line(x, y, counts, anchor, distances[farthest]))
        return x[anchors], np.array(heights)


def _neighbour_count(rows: int, span: float) -> int:
    # The 1e-7 keeps a product that should be whole from being rounded down.
    return min(rows, max(2, int(span * rows + 1e-7)))


def _anchors(x: np.ndarray, step: float) -> list[int]:
    """Choose the first row, and then each last row within `step` of the one before, or else the next larger value."""
    anchors = [0]
    while x[anchors[-1]] < x[-1]:
        last = x[anchors[-1]]
        next_larger, first_beyond_step = np.searchsorted(x, [last, last + step], side="right")
        anchors.append(int(max(next_larger, first_beyond_step - 1)))
    return anchors


def _local_line(x: np.ndarray, y: np.ndarray, row_weights: np.ndarray, anchor: int, radius: float) -> float:
    """Fit a weighted line to the rows within the radius of an anchor, and return its height at the anchor."""
    near = slice(np.searchsorted(x, x[anchor] - radius), np.searchsorted(x, x[anchor] + radius, side="right"))
    offsets = x[near] - x[anchor]
    weights = row_weights[near] * _tapered_weights(np.abs(offsets), radius, power=3)
    if not weights.any():
        return y[anchor]
    weights /= weights.sum()
    mean_y = weights @ y[near]
    mean_offset = weights @ offsets
    offsets -= mean_offset
    variance = weights @ offsets**2
    # Rows that are bunched this closely would give a wild slope.
    has_slope = radius > 0 and np.sqrt(variance) > 0.001 * (x[-1] - x[0])
    if not has_slope:
        return mean_y
    covariance = (weights * offsets) @ y[near]
    return mean_y - mean_offset * covariance / variance


def _tapered_weights(distances: np.ndarray, radius: float, power: int) -> np.ndarray:
    """Compute (1 − (distance / radius)^power)^power, which is the biweight for a power of 2 and the tricube for 3."""
    if not radius:
        return (distances == 0).astype(float)

    def raised(values: np.ndarray) -> np.ndarray:
        # Products are far quicker than NumPy's ** 3.
        return values * values * values if power == 3 else values * values

    shares = distances / radius
    weights = raised(1 - raised(shares))
    # As in R, a distance within a thousandth of either end counts as being at that end.
    weights[shares <= 0.001] = 1
    weights[shares > 0.999] = 0
    return weights
