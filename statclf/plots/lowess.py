"""Robust locally weighted regression (Cleveland 1979), with the defaults that R's `lowess` documents."""

import numpy as np

_SPAN = 2 / 3
_MOST_ROWS = 50_000


def lowess(x: np.ndarray, y: np.ndarray, iterations: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted x, and the smooth there. Of very many rows it takes some, evenly spaced in the order of x."""
    order = np.argsort(x, kind="stable")
    order = order[np.linspace(0, len(x) - 1, min(len(x), _MOST_ROWS)).round().astype(int)]
    x, y = x[order], y[order]
    anchors, trust = _anchors(x), np.ones(len(x))
    neighbours = min(len(x), max(2, int(_SPAN * len(x) + 1e-7)))
    radii = [np.partition(np.abs(x - x[at]), neighbours - 1)[neighbours - 1] for at in anchors]
    for _ in range(iterations + 1):
        heights = [_local_line(x, y, trust, at, radius) for at, radius in zip(anchors, radii, strict=True)]
        smooth = np.interp(x, x[anchors], heights)
        misses = np.abs(y - smooth)
        cutoff = 6 * np.median(misses)
        if cutoff <= 1e-7 * misses.mean():
            break
        trust = _taper(misses, cutoff, 2)
    return x, smooth


def _anchors(x: np.ndarray) -> list[int]:
    """Where a line is fitted: at the ends, and at steps of up to a hundredth of the range."""
    anchors, step = [0], (x[-1] - x[0]) / 100
    while x[anchors[-1]] < x[-1]:
        next_value, beyond_step = np.searchsorted(x, [x[anchors[-1]], x[anchors[-1]] + step], side="right")
        anchors.append(int(max(next_value, beyond_step - 1)))
    return anchors


def _taper(distances: np.ndarray, radius: float, power: int) -> np.ndarray:
    """The biweight for power 2, and the tricube for 3."""
    if not radius:
        return (distances == 0).astype(float)
    shares = distances / radius
    return np.where(shares <= 0.001, 1, np.where(shares > 0.999, 0, (1 - shares**power) ** power))


def _local_line(x: np.ndarray, y: np.ndarray, trust: np.ndarray, at: int, radius: float) -> float:
    weights = trust * _taper(np.abs(x - x[at]), radius, 3)
    if not weights.any():
        return y[at]
    weights /= weights.sum()
    gaps = x - weights @ x
    variance = weights @ gaps**2
    has_slope = radius > 0 and np.sqrt(variance) > 0.001 * (x[-1] - x[0])
    return weights @ y + (gaps[at] * (weights * gaps) @ y / variance if has_slope else 0)
