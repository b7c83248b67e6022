"""What the functions of `lasso.py` work on: the data, the penalty, and the state of the solver.

A multinomial model has a linear predictor η for each class, and any other model has one. So arrays of coefficients
are indexed by linear predictor and column, and arrays about the cases by linear predictor and case. Column 0 is the
intercept's.
"""

from typing import NamedTuple

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.lasso.hessians import MOST_STORED, Hessian, linear_predictors
from statclf.numerics.lasso.losses import Loss
from statclf.numerics.lasso.standardised import DenseOrSparse


class Penalty(NamedTuple):
    """The elastic-net penalty Σ l1 |β| + l2 β² / 2. Both arrays have an entry for each column."""

    l1: np.ndarray
    l2: np.ndarray

    def of(self, beta: np.ndarray) -> float:
        """The value of the penalty at these coefficients."""
        size = np.abs(beta)
        return np.vdot(size, self.l1 + self.l2 / 2 * size)

    def times(self, factor: float) -> "Penalty":
        return Penalty(self.l1 * factor, self.l2 * factor)

    def restricted_to(self, active: np.ndarray) -> "Penalty":
        """The penalty of the flat vector `beta[active]`, with an entry for each of its coefficients."""
        columns = active.nonzero()[-1]
        return Penalty(self.l1[columns], self.l2[columns])


class Point(NamedTuple):
    """Coefficients, together with what a pass over the cases finds at them."""

    beta: np.ndarray
    eta: np.ndarray  # the linear predictors, with the offset
    score: np.ndarray  # X'W(y − μ), which is minus the gradient of half the deviance
    deviance: float  # a weighted mean over the cases


@internal_dataclass()
class PenalisedProblem:
    """Standardised data, and the loss to minimise on it."""

    x: DenseOrSparse  # stored by columns; the first is all ones, or all zeros if there is no intercept
    y: np.ndarray
    weights: np.ndarray
    offset: np.ndarray
    loss: Loss

    def evaluate(self, beta: np.ndarray, eta: np.ndarray) -> Point:
        """The score and the deviance at coefficients whose linear predictors are `eta`."""
        residuals = self.weights * (self.y - self.loss.mean(eta))
        score = np.ascontiguousarray((self.x.T @ residuals.T).T)
        return Point(beta, eta, score, self.weights @ self.loss.deviance(self.y, eta))


class Solver:
    """The state that the algorithm carries from one step to the next, and from one lambda to the next."""

    def __init__(self, problem: PenalisedProblem, start: np.ndarray, most_sweeps: int) -> None:
        self.problem = problem
        self.point = problem.evaluate(start, problem.offset + (problem.x @ start.T).T)
        self.sweeps_left = most_sweeps  # of coordinate descent, for the whole path
        self.allowed = np.ones(start.shape[1], dtype=bool)  # the columns whose coefficients may leave zero
        self.active = np.zeros(start.shape, dtype=bool)
        self.active_columns: list[DenseOrSparse] = []  # a matrix for each linear predictor
        self.hessian: Hessian | None = None  # of the active coefficients; None if the next step must compute it
        # With many rows and few columns all columns are kept active, because one Hessian of them all then serves the
        # whole path, and costs less than screening would.
        self.screens = start.size > MOST_STORED or problem.x.size < start.shape[1] ** 2

    def set_active(self, active: np.ndarray) -> None:
        """Make this mask the active set. The Hessian is kept if the set has not changed."""
        if np.array_equal(active, self.active):
            return
        x = self.problem.x
        self.active = active
        self.active_columns = [x if mask.all() else x[:, np.flatnonzero(mask)] for mask in active]
        self.hessian = None

    def point_at(self, active_beta: np.ndarray) -> Point:
        """The point where the active coefficients have these values, and all others are zero."""
        beta = np.zeros(self.active.shape)
        beta[self.active] = active_beta
        eta = linear_predictors(self.active_columns, active_beta) + self.problem.offset
        return self.problem.evaluate(beta, eta)
