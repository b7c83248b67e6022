"""The lasso's loops that Numba compiles: coordinate descent on a penalised quadratic, and a pass over dense rows.

Importing this module imports Numba, so only a fit does it. No loop here returns an array: Numba runs Python code to
make one, and Ctrl-C at that moment would come out as a SystemError.
"""

import math
from functools import partial

import numpy as np

from statclf.compiling import compiled

_compiled = partial(compiled, reorders_sums=True)
GAUSSIAN, BINOMIAL, POISSON = range(3)
_STRETCH = 1_000  # rows whose columns stay in the cache between their two uses


@_compiled
def _best_value(value: float, slope: float, curvature: float, l1: float, l2: float) -> float:
    """The soft threshold. A pull that beats the penalty by mere rounding leaves a zero at zero."""
    pull = slope + curvature * value
    excess = abs(pull) - l1
    if excess <= (1e-10 * l1 if value == 0 else 0.0):
        return 0.0
    return math.copysign(excess, pull) / (curvature + l2) if curvature + l2 > 0 else value


@_compiled
def sweep_hessian(
    hessian: np.ndarray,
    beta: np.ndarray,
    slope: np.ndarray,
    l1: np.ndarray,
    l2: np.ndarray,
    tolerance: float,
    most: int,
) -> int:
    """Update `beta` and `slope` until no slope that a sweep meets exceeds the tolerance. Returns the sweeps made."""
    for sweep in range(most):
        largest = 0.0
        for j in range(len(beta)):
            value = _best_value(beta[j], slope[j], hessian[j, j], l1[j], l2[j])
            change = value - beta[j]
            if change != 0:
                beta[j] = value
                largest = max(largest, abs(change) * (hessian[j, j] + l2[j]))
                for other in range(len(beta)):
                    slope[other] -= change * hessian[j, other]
        if largest <= tolerance:
            return sweep + 1
    return most


@_compiled
def sweep_columns(
    starts: np.ndarray,
    rows: np.ndarray,
    entries: np.ndarray,
    beta: np.ndarray,
    slope: np.ndarray,
    curvature: np.ndarray,
    l1: np.ndarray,
    l2: np.ndarray,
    spread: np.ndarray,
    share: np.ndarray,
    own: np.ndarray,
    common: np.ndarray,
) -> float:
    """One sweep over the compressed columns of one class; `rows` is empty if they are dense.

    `slope` is as it was before the sweeps. Since then a row's linear predictor has moved by `own`, and the mean of
    its predictors over the classes by `common`; both are kept up to date. Returns the largest slope met.
    """
    largest = 0.0
    dense = len(rows) == 0
    for j in range(len(beta)):
        column = entries[starts[j] : starts[j + 1]]
        at = rows[starts[j] : starts[j + 1]]
        spent = 0.0
        for entry in range(len(column)):
            i = np.uint32(entry) if dense else at[entry]
            spent += column[entry] * spread[i] * (own[i] - common[i])
        value = _best_value(beta[j], slope[j] - spent, curvature[j], l1[j], l2[j])
        change = value - beta[j]
        if change != 0:
            beta[j] = value
            largest = max(largest, abs(change) * (curvature[j] + l2[j]))
            for entry in range(len(column)):
                i = np.uint32(entry) if dense else at[entry]
                own[i] += change * column[entry]
                common[i] += change * column[entry] * share[i]
    return largest


@_compiled
def learn_secant(hessian: np.ndarray, change: np.ndarray, response: np.ndarray) -> None:
    """The BFGS update, which spares passes over the rows: make the Hessian turn `change` into `response`."""
    expected = np.zeros(len(change))
    foreseen = 0.0
    seen = 0.0
    for j in range(len(change)):
        for k in range(len(change)):
            expected[j] += hessian[j, k] * change[k]
        foreseen = foreseen + change[j] * expected[j]
        seen = seen + change[j] * response[j]
    if 0 < foreseen / 4 < seen < foreseen * 4:
        for j in range(len(change)):
            gained = response[j] / seen
            lost = expected[j] / foreseen
            for k in range(len(change)):
                hessian[j, k] += gained * response[k] - lost * expected[k]


@_compiled
def worst_violation(beta: np.ndarray, slope: np.ndarray, l1: np.ndarray, l2: np.ndarray) -> float:
    """The furthest that any coefficient is from its optimality condition; infinite if a slope is undefined."""
    worst = 0.0
    for j in range(len(beta)):
        size = (
            abs(slope[j]) - l1[j] if beta[j] == 0 else abs(slope[j] - l2[j] * beta[j] - math.copysign(l1[j], beta[j]))
        )
        worst = math.inf if math.isnan(size) else max(worst, size)
    return worst


@_compiled
def visit_rows(
    columns: np.ndarray,
    cases: np.ndarray,
    family: int,
    beta: np.ndarray,
    eta: np.ndarray,
    slope: np.ndarray,
    first: int,
    last: int,
) -> float:
    """For the rows from `first` to `last`: fill `eta`, add to `slope`, and return the deviance less a constant.

    `columns` has a row for each column of x, and `cases` has the responses, the weights and the offsets.
    """
    deviance = 0.0
    residuals = np.empty(_STRETCH)
    used = np.flatnonzero(beta)
    for start in range(first, last, _STRETCH):
        stop = min(start + _STRETCH, last)
        own = eta[start:stop]
        y = cases[0, start:stop]
        weights = cases[1, start:stop]
        own[:] = cases[2, start:stop]
        # Four columns at a time keep the memory busier than one does.
        for j in range(0, len(used) - 3, 4):
            a, b, c, d = used[j : j + 4]
            xa = columns[a, start:stop]
            xb = columns[b, start:stop]
            xc = columns[c, start:stop]
            xd = columns[d, start:stop]
            ba = beta[a]
            bb = beta[b]
            bc = beta[c]
            bd = beta[d]
            for i in range(len(own)):
                own[i] += ba * xa[i] + bb * xb[i] + bc * xc[i] + bd * xd[i]
        for j in used[len(used) // 4 * 4 :]:
            coefficient = beta[j]
            column = columns[j, start:stop]
            for i in range(len(own)):
                own[i] += coefficient * column[i]
        product = 1.0  # One logarithm serves all the rows that weigh as much as the first.
        for i in range(len(own)):
            if family == BINOMIAL:
                odds = math.exp(-abs(own[i]))
                mean = (1.0 if own[i] > 0 else odds) / (1 + odds)
                loss = max(own[i], 0.0) - y[i] * own[i]
                if weights[i] == weights[0]:
                    product *= 1 + odds
                else:
                    loss += math.log1p(odds)
            elif family == POISSON:
                mean = math.exp(own[i])
                loss = mean - y[i] * own[i]
            else:
                mean = own[i]
                loss = (y[i] - own[i]) ** 2 / 2
            residuals[i] = weights[i] * (y[i] - mean)
            deviance += 2 * weights[i] * loss
        deviance += 2 * weights[0] * math.log(product)
        for j in range(len(beta)):
            column = columns[j, start:stop]
            total = 0.0
            for i in range(len(own)):
                total += column[i] * residuals[i]
            slope[j] += total
    return deviance
