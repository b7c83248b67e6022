"""The compiled loops of `follower.py`: a pass over dense rows, and the check of the optimality conditions.

They compute what `PenalisedProblem.evaluate` and `lasso.kkt_violations` do in NumPy, for one linear predictor. NumPy
reads the whole of x twice, for the linear predictor η = offset + Xβ and then for the score X'W(y − μ). Here both come
from one block of rows while it is in the cache. Results are written into the caller's arrays, because Ctrl-C while
Numba returns a new array would come out as a SystemError.
"""

import math
from functools import partial

import numpy as np

from statclf.compiling import compiled
from statclf.numerics.lasso.losses import BINOMIAL_CODE, POISSON_CODE

# More rows would leave the cache between their two uses. Above 1,023 a product of factors up to 2 could also overflow.
_BLOCK_ROWS = 1_000

_compiled = partial(compiled, reorders_sums=True)


@_compiled
def pass_over_rows(
    columns: np.ndarray,
    cases: np.ndarray,
    loss_code: int,
    beta: np.ndarray,
    eta: np.ndarray,
    score: np.ndarray,
    first_row: int,
    end_row: int,
) -> float:
    """For a range of rows: fill in `eta`, add to `score`, and return the deviance without its terms in y alone.

    `columns` is the transpose of x. The three rows of `cases` are the responses, the weights and the offsets.
    """
    deviance = 0.0
    residuals = np.empty(_BLOCK_ROWS)
    nonzero = np.flatnonzero(beta)
    for start in range(first_row, end_row, _BLOCK_ROWS):
        stop = min(start + _BLOCK_ROWS, end_row)
        block_eta = eta[start:stop]
        block_eta[:] = cases[2, start:stop]
        _add_columns(block_eta, columns, beta, nonzero, start, stop)
        deviance += _residuals_and_deviance(loss_code, cases[0, start:stop], cases[1, start:stop], block_eta, residuals)
        for j in range(len(beta)):
            column = columns[j, start:stop]
            total = 0.0
            for i in range(len(column)):
                total += column[i] * residuals[i]
            score[j] += total
    return deviance


@_compiled
def _add_columns(
    eta: np.ndarray, columns: np.ndarray, beta: np.ndarray, nonzero: np.ndarray, start: int, stop: int
) -> None:
    """Add Xβ for a block of rows to `eta`. Reading four columns at a time keeps the memory busier than one does."""
    in_fours = len(nonzero) // 4 * 4
    for position in range(0, in_fours, 4):
        a, b, c, d = nonzero[position : position + 4]
        x_a = columns[a, start:stop]
        x_b = columns[b, start:stop]
        x_c = columns[c, start:stop]
        x_d = columns[d, start:stop]
        beta_a = beta[a]
        beta_b = beta[b]
        beta_c = beta[c]
        beta_d = beta[d]
        for i in range(len(eta)):
            eta[i] += beta_a * x_a[i] + beta_b * x_b[i] + beta_c * x_c[i] + beta_d * x_d[i]
    for j in nonzero[in_fours:]:
        coefficient = beta[j]
        column = columns[j, start:stop]
        for i in range(len(eta)):
            eta[i] += coefficient * column[i]


@_compiled
def _residuals_and_deviance(
    loss_code: int, y: np.ndarray, weights: np.ndarray, eta: np.ndarray, residuals: np.ndarray
) -> float:
    """Fill `residuals` with weight × (y − mean) for a block of rows, and return its deviance less a constant."""
    deviance = 0.0
    # A binomial row adds log(1 + exp(−|η|)) to the loss. Logarithms are slow, so the rows that weigh as much as the
    # first multiply their terms together and share one.
    shared_product = 1.0
    for i in range(len(eta)):
        if loss_code == BINOMIAL_CODE:
            odds = math.exp(-abs(eta[i]))  # of the less likely class, so that they cannot overflow
            mean = (1.0 if eta[i] > 0 else odds) / (1 + odds)
            loss = max(eta[i], 0.0) - y[i] * eta[i]
            if weights[i] == weights[0]:
                shared_product *= 1 + odds
            else:
                loss += math.log1p(odds)
        elif loss_code == POISSON_CODE:
            mean = math.exp(eta[i])
            loss = mean - y[i] * eta[i]
        else:
            mean = eta[i]
            loss = (y[i] - eta[i]) ** 2 / 2
        residuals[i] = weights[i] * (y[i] - mean)
        deviance += 2 * weights[i] * loss
    return deviance + 2 * weights[0] * math.log(shared_product)


@_compiled
def worst_violation(beta: np.ndarray, score: np.ndarray, l1: np.ndarray, l2: np.ndarray) -> float:
    """The furthest that any coefficient is from its optimality condition. It is infinite if a score is undefined."""
    worst = 0.0
    for j in range(len(beta)):
        if beta[j] == 0:
            violation = abs(score[j]) - l1[j]
        else:
            violation = abs(score[j] - l2[j] * beta[j] - math.copysign(l1[j], beta[j]))
        if math.isnan(violation):
            return math.inf
        worst = max(worst, violation)
    return worst
