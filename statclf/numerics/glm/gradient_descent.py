"""First-order learning of a linear classifier. A row of `signed` is a row of the model matrix times its class, ±1."""

from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

import numpy as np
import scipy

from statclf.numerics.blocks.threads import one_blas_thread
from statclf.random import sample_positions


class Iterate(NamedTuple):
    coefficients: np.ndarray
    loss: float
    gradient: np.ndarray
    converged: bool = False


def logistic_losses(margins: np.ndarray) -> np.ndarray:
    return -scipy.special.log_expit(margins)


def _on_one_core(signed: np.ndarray) -> AbstractContextManager[None]:
    """BLAS starts no threads for a small matrix, where setting its limit would cost as much as a step."""
    return one_blas_thread() if signed.size > 8_000 else nullcontext()


def _gradient(signed: np.ndarray, margins: np.ndarray) -> np.ndarray:
    return -scipy.special.expit(-margins) @ signed / len(signed)


def _at(signed: np.ndarray, coefficients: np.ndarray, tolerance: float) -> Iterate:
    with _on_one_core(signed):
        margins = signed @ coefficients
        gradient = _gradient(signed, margins)
    return Iterate(coefficients, logistic_losses(margins).mean(), gradient, bool(np.linalg.norm(gradient) < tolerance))


@one_blas_thread()
def safe_rate(signed: np.ndarray, batch_size: int | None) -> float:
    """The reciprocal of the loss's greatest curvature, at which a step on all rows cannot raise it."""
    sizes = np.linalg.eigvalsh(signed.T @ signed / len(signed))
    return 4 / (sizes.max() + (sizes.sum() / batch_size if batch_size else 0.0))


def descend(
    signed: np.ndarray, start: np.ndarray, rate: float, batch_size: int | None, *, adapts: bool
) -> Iterator[Iterate]:
    """The start, and then the point after each step; with batches, after each pass over the rows."""
    # Sampling noise sets how small a gradient batches can reach, and rounding how small a fall a fixed rate can show.
    tolerance = 1e-4 if batch_size else 1e-10 if adapts else 1e-7
    point = _at(signed, start, tolerance)
    least = rate
    recent: deque[float] = deque(maxlen=10)
    yield point
    while not point.converged:
        moved = (
            _pass(signed, point.coefficients, rate, batch_size)
            if batch_size
            else point.coefficients - rate * point.gradient
        )
        trial = _at(signed, moved, tolerance)
        if not adapts:
            point = trial
        # The loss is convex, so if it still slopes the same way it has fallen, even by less than rounding can show.
        elif trial.loss < point.loss or (not batch_size and trial.gradient @ point.gradient > 0):
            trial = trial._replace(loss=min(trial.loss, point.loss))
            rate = 1.1 * rate if batch_size else max(least, _secant_rate(point, trial, recent))
            point = trial
        elif batch_size:
            rate /= 2
        elif rate > least:
            rate = max(least, rate / 4)
            continue
        else:
            point = point._replace(converged=True)
        yield point


def _secant_rate(before: Iterate, after: Iterate, recent: deque[float]) -> float:
    """The reciprocal of the curvature along the last step, of which Barzilai and Borwein (1988) give two estimates.

    Where they disagree, the least of the `recent` short ones damps the steep directions, so that a long step can
    follow (Frassoldati, Zanghirati and Zanni, 2008).
    """
    moved = after.coefficients - before.coefficients
    turned = after.gradient - before.gradient
    if not moved @ turned > 0:
        return 0.0
    long = float(moved @ moved / (moved @ turned))
    short = float(moved @ turned / (turned @ turned))
    recent.append(short)
    return long if short > 0.8 * long else min(recent)


def _pass(signed: np.ndarray, coefficients: np.ndarray, rate: float, batch_size: int) -> np.ndarray:
    shuffled = signed[sample_positions(len(signed), len(signed))]
    with _on_one_core(signed):
        for start in range(0, len(signed), batch_size):
            batch = shuffled[start : start + batch_size]
            # A short last batch takes a short step, so that every row counts equally.
            coefficients = coefficients - rate * len(batch) / batch_size * _gradient(batch, batch @ coefficients)
    return coefficients
