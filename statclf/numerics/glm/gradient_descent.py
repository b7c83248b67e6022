"""Gradient descent on the mean logistic loss, for `logistic_gd`.

Each row x of the model matrix has a class y of +1 or −1. The functions here take `signed`, whose rows are y·x, so that
the margins `signed @ β` are positive where the coefficients β classify rightly. The loss of a row is
log(1 + exp(−margin)), and a step is β ← β − rate × gradient.

`descend` is that method at a fixed rate. The functions at the end of the file take the same steps, but adjust the rate
as they go, which needs far fewer steps and no choice from the user.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

import numpy as np
import scipy

from statclf.numerics.blocks.threads import one_blas_thread
from statclf.random import sample_positions

# A descent has converged when its gradient is shorter than its tolerance. With batches, sampling noise keeps the
# gradient from getting smaller. At a fixed rate, rounding would hide the fall in the loss from a smaller gradient.
_BATCH_TOLERANCE = 1e-4
_FIXED_RATE_TOLERANCE = 1e-7
_ADAPTIVE_TOLERANCE = 1e-10
_CELLS_WORTH_THREADS = 8_000  # BLAS starts no threads for a smaller matrix.


class Iterate(NamedTuple):
    """The coefficients at one point of the descent, with the mean loss and its gradient there."""

    coefficients: np.ndarray
    loss: float
    gradient: np.ndarray
    converged: bool


def descend(signed: np.ndarray, start: np.ndarray, rate: float, batch_size: int | None) -> Iterator[Iterate]:
    """Yield the start, and then the point after each step at a fixed rate, until the gradient vanishes.

    With a `batch_size`, a step is a whole pass of stochastic gradient descent.
    """
    tolerance = _BATCH_TOLERANCE if batch_size else _FIXED_RATE_TOLERANCE
    point = _evaluate(signed, start, tolerance)
    yield point
    while not point.converged:
        point = _evaluate(signed, _step(signed, point, rate, batch_size), tolerance)
        yield point


def _step(signed: np.ndarray, point: Iterate, rate: float, batch_size: int | None) -> np.ndarray:
    """The coefficients after one step downhill, or after one step for each batch of the shuffled rows."""
    if not batch_size:
        return point.coefficients - rate * point.gradient
    coefficients = point.coefficients
    shuffled = signed[sample_positions(len(signed), len(signed))]
    with _on_one_thread(signed):
        for start in range(0, len(signed), batch_size):
            batch = shuffled[start : start + batch_size]
            # A short last batch takes a short step, so that every row counts equally.
            batch_rate = rate * len(batch) / batch_size
            coefficients = coefficients - batch_rate * _gradient(batch, batch @ coefficients)
    return coefficients


def _evaluate(signed: np.ndarray, coefficients: np.ndarray, tolerance: float) -> Iterate:
    with _on_one_thread(signed):
        margins = signed @ coefficients
        gradient = _gradient(signed, margins)
    converged = bool(np.linalg.norm(gradient) < tolerance)
    return Iterate(coefficients, logistic_losses(margins).mean(), gradient, converged)


def logistic_losses(margins: np.ndarray) -> np.ndarray:
    """log(1 + exp(−margin)) for each margin, without overflow."""
    return -scipy.special.log_expit(margins)


def _gradient(signed: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """The gradient of the mean loss: each row pulls in proportion to the probability of its wrong class."""
    return -scipy.special.expit(-margins) @ signed / len(signed)


def _on_one_thread(signed: np.ndarray) -> AbstractContextManager[None]:
    """Keep BLAS from rounding sums differently by its number of threads. On small data that would only cost time."""
    return one_blas_thread() if signed.size > _CELLS_WORTH_THREADS else nullcontext()


@one_blas_thread()
def safe_rate(signed: np.ndarray, batch_size: int | None) -> float:
    """The reciprocal of the loss's greatest curvature. A step on all rows at this rate cannot raise the loss.

    The Hessian is at most X'X / 4n. A batch can be more curved than the whole, by about the mean squared length of a
    row, which is the sum of the eigenvalues, over the size of the batch.
    """
    eigenvalues = np.linalg.eigvalsh(signed.T @ signed / len(signed))
    allowance_for_batches = eigenvalues.sum() / batch_size if batch_size else 0.0
    return 4 / (eigenvalues.max() + allowance_for_batches)


def descend_adaptively(signed: np.ndarray, start: np.ndarray, rate: float, batch_size: int | None) -> Iterator[Iterate]:
    """As `descend`, but beginning at the safe `rate` and adjusting it, so that the loss never rises."""
    if batch_size:
        return _descend_by_trial_and_error(signed, start, rate, batch_size)
    return _descend_by_curvature(signed, start, rate)


def _descend_by_trial_and_error(
    signed: np.ndarray, start: np.ndarray, rate: float, batch_size: int
) -> Iterator[Iterate]:
    """Raise the rate a little after a pass that lowers the loss. Undo any other pass, and halve the rate."""
    point = _evaluate(signed, start, _BATCH_TOLERANCE)
    yield point
    while not point.converged:
        trial = _evaluate(signed, _step(signed, point, rate, batch_size), _BATCH_TOLERANCE)
        if trial.loss < point.loss:
            point = trial
            rate *= 1.1
        else:
            rate /= 2
        yield point


def _descend_by_curvature(signed: np.ndarray, start: np.ndarray, least_rate: float) -> Iterator[Iterate]:
    """Set each rate from the curvature along the last step. A step that raises the loss is tried again, shorter."""
    rate = least_rate
    recent_short_rates: deque[float] = deque(maxlen=10)
    point = _evaluate(signed, start, _ADAPTIVE_TOLERANCE)
    yield point
    while not point.converged:
        trial = _evaluate(signed, _step(signed, point, rate, batch_size=None), _ADAPTIVE_TOLERANCE)
        # The loss is convex, so if it still slopes the same way it has fallen, even by less than rounding can show.
        has_fallen = trial.loss < point.loss or trial.gradient @ point.gradient > 0
        if has_fallen:
            rate = max(least_rate, _barzilai_borwein_rate(point, trial, recent_short_rates))
            point = trial._replace(loss=min(trial.loss, point.loss))
            yield point
        elif rate > least_rate:
            rate = max(least_rate, rate / 4)
        else:  # Even the safe rate gains nothing, so this is the minimum as far as rounding can tell.
            point = point._replace(converged=True)
            yield point


def _barzilai_borwein_rate(before: Iterate, after: Iterate, recent_short_rates: deque[float]) -> float:
    """The reciprocal of the curvature along the last step, or zero if no curvature can be seen.

    Barzilai and Borwein (1988) give two estimates, a long one and a short one. Where they disagree, the least of the
    recent short ones damps the steep directions, so that a long step can follow (Frassoldati, Zanghirati and Zanni,
    2008). This step's short rate is added to `recent_short_rates`.
    """
    step = after.coefficients - before.coefficients
    gradient_change = after.gradient - before.gradient
    product = step @ gradient_change
    if not product > 0:
        return 0.0
    long_rate = float(step @ step / product)
    short_rate = float(product / (gradient_change @ gradient_change))
    recent_short_rates.append(short_rate)
    return long_rate if short_rate > 0.8 * long_rate else min(recent_short_rates)
