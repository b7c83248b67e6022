"""A shortcut of IRLS for very many rows: the arithmetic of a pass, in loops that Numba compiles.

NumPy makes a temporary array for each operation, and BLAS is slow to form X'WX from only a few columns. Two loops
avoid both costs. One forms the cross-products, for any family. The other gives the working weights, working residuals
and deviance of a logistic regression. They agree with the code in `irls.py` but for rounding.

Numba is optional and slow to start, so the loops are used only once they would repay that (see `compiling.py`). Each
call covers one block of rows and takes a few milliseconds, so Ctrl-C is heard between calls.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from statclf.compiling import CompiledOnceRepaid, compiled
from statclf.numerics.blocks.block_matrix import BlockMatrix
from statclf.numerics.blocks.row_blocks import Block, RowBlocks
from statclf.numerics.glm.links import EPSILON, LARGEST_LOGIT
from statclf.numerics.glm.problem import Problem
from statclf.numerics.glm.working_regression import WorkingRegression
from statclf.numerics.linalg.least_squares import Working

# A smaller fit would gain only a few milliseconds. It always uses NumPy, so not even its last digits depend on what
# the process has run before.
_LEAST_ROWS = 100_000
_MOST_COLUMNS = 64  # With more, BLAS forms X'WX as fast as the loop does.
# The seconds that the loops save in a whole fit on two cores. The number of threads is left out on purpose, since the
# choice of the loops, and so the rounding of the result, must not depend on it.
_SAVED_PER_CELL = 2.5e-9
_SAVED_PER_LOGISTIC_ROW = 20e-9
# The rows that are weighted and multiplied at a time. More would leave the cache, and fewer make the inner loop short.
_CHUNK = 512
# A probability is at least 1e-16, so a product above this can take one more factor without underflow.
_SMALLEST_PRODUCT = 1e-280


class _Loops(NamedTuple):
    """The compiled forms of `_weighted_products_loop` and `_logistic_loop`."""

    weighted_products: Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray], None]
    logistic: Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray], float]


def compiled_if_worthwhile(regression: WorkingRegression, problem: Problem) -> WorkingRegression:
    """Return the same regression, with compiled loops for the parts that they suit if the fit is large enough."""
    rows = regression.rows
    # On Dask partitions, reading the data sets the time, and every worker would have to start Numba.
    if not isinstance(rows, RowBlocks) or len(rows) < _LEAST_ROWS:
        return regression
    is_narrow = rows.columns.width <= _MOST_COLUMNS and not rows.columns.dummies
    is_logistic = problem.family.link == "logit" and problem.is_binary
    saved_per_row = is_narrow * rows.columns.width * _SAVED_PER_CELL + is_logistic * _SAVED_PER_LOGISTIC_ROW
    loops = _LOOPS.get(seconds_saved=len(rows) * saved_per_row) if saved_per_row else None
    if loops is None:
        return regression
    if is_narrow:
        regression = regression._replace(cross_products=partial(_cross_products, loops))
    if is_logistic:
        regression = regression._replace(linearise=partial(_linearise_logistic, loops, problem))
    return regression


def _cross_products(
    loops: _Loops, x: BlockMatrix, weights: np.ndarray, response: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return X'WX and X'Wz, like `BlockMatrix.cross_products`."""
    width = x.width
    # The response is one more column, and columns of zeros make the number up to a multiple of three.
    padded_width = 3 * (width // 3 + 1)
    chunk = np.zeros((padded_width, _CHUNK))
    products = np.zeros((padded_width, padded_width))
    loops.weighted_products(_plain(x.dense.T), np.sqrt(weights), _plain(response), chunk, products)
    upper = np.triu(products[:width, :width])
    return upper + np.triu(upper, 1).T, products[:width, width]


def _linearise_logistic(
    loops: _Loops, problem: Problem, block: Block, beta: np.ndarray | None, is_first: bool
) -> Working:
    """Return what `linearise` in `irls.py` does, for the logit link and outcomes of 0 or 1."""
    eta = problem.eta(block, beta)
    weights = np.exp(eta)
    residuals = np.empty(len(eta))
    deviance = loops.logistic(_plain(block.y), _plain(block.weights), _plain(eta), weights, residuals)
    response = eta - block.offset + residuals if is_first else residuals
    return Working(weights, response, deviance)


def _plain(values: np.ndarray) -> np.ndarray:
    """Return contiguous, read-only floats. Numba would compile a loop again for each other kind of array."""
    view = np.require(values, float, ["C_CONTIGUOUS", "ALIGNED"]).view()
    view.flags.writeable = False
    return view


def _weighted_products_loop(
    columns: np.ndarray, root_weights: np.ndarray, response: np.ndarray, chunk: np.ndarray, products: np.ndarray
) -> None:
    """Add [X z]'W[X z] to the upper triangle of `products`. `columns` is X transposed, and `chunk` is working space."""
    width, length = columns.shape
    for start in range(0, length, _CHUNK):
        count = min(_CHUNK, length - start)
        roots = root_weights[start : start + count]
        for column in range(width + 1):
            values = columns[column, start : start + count] if column < width else response[start : start + count]
            for row in range(count):
                chunk[column, row] = values[row] * roots[row]
        # Three columns meet three others at a time. The nine sums fit in registers, and each value read serves three.
        for i in range(0, width, 3):
            for j in range(i, width + 1, 3):
                s00 = s01 = s02 = s10 = s11 = s12 = s20 = s21 = s22 = 0.0
                for row in range(count):
                    s00 += chunk[i, row] * chunk[j, row]
                    s01 += chunk[i, row] * chunk[j + 1, row]
                    s02 += chunk[i, row] * chunk[j + 2, row]
                    s10 += chunk[i + 1, row] * chunk[j, row]
                    s11 += chunk[i + 1, row] * chunk[j + 1, row]
                    s12 += chunk[i + 1, row] * chunk[j + 2, row]
                    s20 += chunk[i + 2, row] * chunk[j, row]
                    s21 += chunk[i + 2, row] * chunk[j + 1, row]
                    s22 += chunk[i + 2, row] * chunk[j + 2, row]
                for place, total in enumerate((s00, s01, s02, s10, s11, s12, s20, s21, s22)):
                    products[i + place // 3, j + place % 3] += total


def _logistic_loop(
    y: np.ndarray, prior_weights: np.ndarray, eta: np.ndarray, weights: np.ndarray, residuals: np.ndarray
) -> float:
    """Fill in the working weights and residuals, and return the deviance. `weights` must come in holding exp(η)."""
    # A logarithm costs more than all the rest, so one serves the product of a run of probabilities of equal weight.
    log_likelihood = 0.0
    product = 1.0
    weight_of_run = 0.0
    for row in range(len(y)):
        odds = weights[row]
        slope = odds / ((1 + odds) * (1 + odds))
        if abs(eta[row]) > LARGEST_LOGIT:
            odds = EPSILON if eta[row] < 0 else 1 / EPSILON
            slope = EPSILON
        mu = odds / (1 + odds)
        weights[row] = prior_weights[row] * (slope * slope) / (mu * (1 - mu))
        residuals[row] = (y[row] - mu) / slope
        if prior_weights[row] != weight_of_run or product < _SMALLEST_PRODUCT:
            log_likelihood += weight_of_run * np.log(product)
            product = 1.0
            weight_of_run = prior_weights[row]
        product *= abs(1 - y[row] - mu)
    return -2 * (log_likelihood + weight_of_run * np.log(product))


def _compile_loops() -> _Loops:
    """Compile both loops, or load them from Numba's cache. Numba does that at the first call, so each is called."""
    loops = _Loops(compiled(_weighted_products_loop, reorders_sums=True), compiled(_logistic_loop))
    ones = _plain(np.ones(2))
    loops.weighted_products(_plain(np.ones((2, 2))), np.ones(2), ones, np.zeros((3, _CHUNK)), np.zeros((3, 3)))
    loops.logistic(ones, ones, ones, np.ones(2), np.ones(2))
    return loops


_LOOPS = CompiledOnceRepaid(_compile_loops)
