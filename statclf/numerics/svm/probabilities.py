"""Class probabilities from the decision values of a support vector machine.

For each pair of classes, a *sigmoid* 1 / (1 + exp(a·d + b)) turns the decision value d into the probability of the
pair's first class. It is fitted by Platt's method, as Lin, Lin and Weng (2007) set it out. The pairs' probabilities are
then *coupled* into one for each class, by the second method of Wu, Lin and Weng (2004).

Both iterations stop where LIBSVM's do (Chang and Lin 2011), which is a little short of the optimum, since the
probabilities would otherwise differ from R's in the third digit.
"""

import numpy as np
from scipy.special import expit

from statclf.numerics.svm.machine import class_pairs

_MOST_ITERATIONS = 100
_SMALL_GRADIENT = 1e-5
_SHORTEST_STEP = 1e-10
_RIDGE = 1e-12  # keeps the Hessian invertible when all decision values are equal
_LEAST_PROBABILITY = 1e-7  # of a class within a pair; the coupling has a unique solution only if none is zero


def fit_sigmoid(decision_values: np.ndarray, is_first: np.ndarray) -> np.ndarray:
    """The a and b that maximise the likelihood, by Newton's method. `is_first` marks the rows of the first class."""
    firsts = is_first.sum()
    seconds = len(is_first) - firsts
    # Targets a little within 0 and 1 keep a and b finite when the decision values separate the classes.
    targets = np.where(is_first, (firsts + 1) / (firsts + 2), 1 / (seconds + 2))
    x = np.column_stack([decision_values, np.ones(len(targets))])

    def loss(parameters: np.ndarray) -> float:
        exponents = x @ parameters
        return float(np.sum(targets * exponents + np.logaddexp(0, -exponents)))

    parameters = np.array([0, np.log((seconds + 1) / (firsts + 1))])
    for _ in range(_MOST_ITERATIONS):
        probabilities = expit(-x @ parameters)
        gradient = x.T @ (targets - probabilities)
        if np.abs(gradient).max() < _SMALL_GRADIENT:
            break
        hessian = (x.T * (probabilities * (1 - probabilities))) @ x + _RIDGE * np.eye(2)
        direction = -_solve_two(hessian, gradient)
        present_loss = loss(parameters)
        step = 1.0
        while not loss(parameters + step * direction) < present_loss + 1e-4 * step * (gradient @ direction):
            step /= 2
            if step < _SHORTEST_STEP:
                return parameters
        parameters = parameters + step * direction
    return parameters


def _solve_two(matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solve two symmetric equations. If they are singular to rounding, the result is zero and so ends the search."""
    (a, b), (_, d) = matrix
    determinant = a * d - b * b
    if not determinant:
        return np.zeros(2)
    return np.array([d * right[0] - b * right[1], a * right[1] - b * right[0]]) / determinant


def class_probabilities(decision_values: np.ndarray, sigmoids: np.ndarray, class_count: int) -> np.ndarray:
    """A column of probabilities for each class. `sigmoids` has a row of a and b for each pair."""
    a, b = sigmoids.T
    of_first = np.clip(expit(-(a * decision_values + b)), _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    if class_count == 2:
        return np.column_stack([of_first, 1 - of_first])
    # The coupling takes a square matrix for each row, so it is done in blocks to bound the memory.
    block_count = 1 + len(of_first) * class_count**2 // 2**20
    return np.concatenate([_coupled(block, class_count) for block in np.array_split(of_first, block_count)])


def _coupled(of_first: np.ndarray, class_count: int) -> np.ndarray:
    """For each row, the probabilities p that minimise Σ (r_ji p_i − r_ij p_j)², which is written p′Qp.

    Here r_ij is the probability of class i within its pair with j. At the minimum every entry of Qp equals p′Qp, and
    each sweep makes that so for one class after another.
    """
    q = np.zeros((len(of_first), class_count, class_count))
    for (first, second), r in zip(class_pairs(class_count), of_first.T, strict=True):
        q[:, first, first] += (1 - r) ** 2
        q[:, second, second] += r**2
        q[:, first, second] = q[:, second, first] = -r * (1 - r)

    probabilities = np.full((len(q), class_count), 1 / class_count)
    unsettled = np.arange(len(q))
    for _ in range(max(_MOST_ITERATIONS, class_count)):
        p = probabilities[unsettled]
        qp = np.einsum("nij,nj->ni", q, p)
        goes_on = np.abs(qp - (p * qp).sum(axis=1, keepdims=True)).max(axis=1) >= 0.005 / class_count
        if not goes_on.any():
            break
        unsettled = unsettled[goes_on]
        q = q[goes_on]
        probabilities[unsettled] = _swept(p[goes_on], q, qp[goes_on])
    return probabilities


def _swept(p: np.ndarray, q: np.ndarray, qp: np.ndarray) -> np.ndarray:
    """Update each class's probability in turn, keeping their sum at 1 and `qp` equal to Qp."""
    for each in range(p.shape[1]):
        change = ((p * qp).sum(axis=1) - qp[:, each]) / q[:, each, each]
        total = (1 + change)[:, None]
        p[:, each] += change
        p /= total
        qp = (qp + change[:, None] * q[:, each]) / total
    return p
