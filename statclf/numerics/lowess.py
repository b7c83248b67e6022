"""Robust locally weighted regression (Cleveland 1979), as R's `lowess` documents it."""

import numpy as np

from statclf.numerics.blocks.threads import one_blas_thread


@one_blas_thread()
def lowess(
    x: np.ndarray, y: np.ndarray, iterations: int, span: float = 2 / 3, step: float | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The sorted x, and the smooth there. Lines are fitted up to `step` apart, by default a hundredth of the range."""
    order = np.argsort(x, kind="stable")
    x = x[order]
    y = y[order]
    anchors = _anchors(x, (x[-1] - x[0]) / 100 if step is None else step)
    trust = np.ones(len(x))
    neighbours = min(len(x), max(2, int(span * len(x) + 1e-7)))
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


def _anchors(x: np.ndarray, step: float) -> list[int]:
    """Where a line is fitted: at the ends, and up to `step` apart."""
    anchors = [0]
    while x[anchors[-1]] < x[-1]:
        next_value, beyond_step = np.searchsorted(x, [x[anchors[-1]], x[anchors[-1]] + step], side="right")
        anchors.append(int(max(next_value, beyond_step - 1)))
    return anchors


def _taper(distances: np.ndarray, radius: float, power: int) -> np.ndarray:
    """The biweight for power 2, and the tricube for 3."""
    if not radius:
        return (distances == 0).astype(float)

    def raised(values: np.ndarray) -> np.ndarray:
        return values * values * values if power == 3 else values * values  # far quicker than ** 3

    shares = distances / radius
    weights = raised(1 - raised(shares))
    weights[shares <= 0.001] = 1
    weights[shares > 0.999] = 0
    return weights


def _local_line(x: np.ndarray, y: np.ndarray, trust: np.ndarray, at: int, radius: float) -> float:
    near = slice(np.searchsorted(x, x[at] - radius), np.searchsorted(x, x[at] + radius, side="right"))
    gaps = x[near] - x[at]
    weights = trust[near] * _taper(np.abs(gaps), radius, 3)
    if not weights.any():
        return y[at]
    weights /= weights.sum()
    centre = weights @ gaps
    gaps -= centre
    variance = weights @ gaps**2
    has_slope = radius > 0 and np.sqrt(variance) > 0.001 * (x[-1] - x[0])
    return weights @ y[near] - (centre * ((weights * gaps) @ y[near]) / variance if has_slope else 0)
