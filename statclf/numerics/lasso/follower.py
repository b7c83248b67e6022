"""A shortcut of the lasso for dense data with many rows and one linear predictor: follow the path by Newton steps.

On such data nearly all the time goes into passes over the rows, or for a small problem into calls of NumPy. The
solutions at neighbouring lambdas are so close that full Newton steps, with one Hessian of all the columns, nearly
always converge. So this version of `lasso.solve` has no active set and no step halving, makes each pass in one
compiled loop, and saves passes by predicting the first and the last step. If it fails, `lasso.solve` takes over.

The *score* is minus the gradient of half the deviance. The *violation* of a point is its largest distance from the
optimality (KKT) conditions, and must come below the tolerance.
"""

import itertools
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from statclf.numerics.blocks.threads import in_threads
from statclf.numerics.blocks.totals import add
from statclf.numerics.lasso.dense_pass import pass_over_rows, worst_violation
from statclf.numerics.lasso.hessian_reuse import bfgs_update
from statclf.numerics.lasso.hessians import StoredHessian
from statclf.numerics.lasso.lasso import NO_STEP_NEEDED, coordinate_descent, minimise_quadratic
from statclf.numerics.lasso.problem import Penalty, Point, Solver

_MOST_STEPS = 12  # at one lambda, where two or three are usual
_CELLS_PER_THREAD = 2_000_000  # A smaller piece of x takes less time than handing it to a thread does.
_SLOW_STEP = 0.05  # A step that leaves more than this share of the violation calls for a new Hessian.
_INEXACTNESS = 1e-4  # the share of the violation that coordinate descent may leave in a step
_SAFETY_FACTOR = 2  # An unchecked last step must converge even if it gains this many times less than the one before.


class _Iterate(NamedTuple):
    """A `Point` of the single linear predictor, so with flat arrays, and its violation."""

    beta: np.ndarray
    eta: np.ndarray
    score: np.ndarray
    deviance: float  # without the terms that depend on y alone
    violation: float


def can_follow(solver: Solver) -> bool:
    """Whether the columns are dense and all kept active, and the compiled pass knows the loss."""
    problem = solver.problem
    return isinstance(problem.x, np.ndarray) and problem.loss.compiled_code is not None and not solver.screens


class Follower:
    """Moves a solver from one lambda's solution to the next, and keeps its own Hessian all along the path."""

    def __init__(self, solver: Solver, tolerance: float) -> None:
        problem = solver.problem
        assert problem.loss.compiled_code is not None
        self.loss_code = problem.loss.compiled_code
        self.solver = solver
        self.tolerance = tolerance
        self.is_quadratic = problem.loss.is_quadratic
        self.columns = np.ascontiguousarray(problem.x.T)
        self.cases = np.array([problem.y[0], problem.weights, problem.offset[0]])
        self.pieces = _pieces_for_threads(*problem.x.shape)
        _, _, partial_deviance = self._pass_over_rows(solver.point.beta[0])
        self.deviance_constant = solver.point.deviance - partial_deviance
        self.hessian = self._hessian_at(solver.point.eta[0])
        self.last_overshoot = np.zeros(problem.x.shape[1])  # how far the first step missed at the last lambda

    def try_to_solve(self, penalty: Penalty) -> bool:
        """Move the solver to the optimum at this penalty and return True, or else leave it where it is."""
        point = self.solver.point
        violation = worst_violation(point.beta[0], point.score[0], penalty.l1, penalty.l2)
        if violation <= self.tolerance * NO_STEP_NEEDED:
            return True
        if self.solver.sweeps_left <= 0:
            return False
        start = _Iterate(point.beta[0], point.eta[0], point.score[0], np.nan, violation)

        # The path bends smoothly, so the first step tends to miss by as much as it did at the last lambda.
        first_step = self._newton_step(start, penalty, self._inner_tolerance(start))
        corrected = np.where(first_step != 0, first_step - self.last_overshoot, 0)
        end = self._converge(start, self._evaluate(corrected, penalty), penalty)
        if end is None:
            self.hessian = self._hessian_at(start.eta)
            self.last_overshoot = np.zeros(len(start.beta))
            return False
        if not self.is_quadratic:
            self.last_overshoot = first_step - end.beta
        self.solver.point = Point(end.beta[None], end.eta[None], end.score[None], end.deviance + self.deviance_constant)
        return True

    def _converge(self, start: _Iterate, current: _Iterate, penalty: Penalty) -> _Iterate | None:
        """Go on from the first step to the optimum. None if a step raises the violation, or the steps run out."""
        if not current.violation < np.inf:
            return None
        self._update_hessian(start, current)
        for _ in range(_MOST_STEPS - 1):
            if current.violation <= self.tolerance or self.solver.sweeps_left <= 0:
                break
            previous = current
            beta = self._newton_step(previous, penalty, self._inner_tolerance(previous))
            current = self._evaluate(beta, penalty)
            if not current.violation < previous.violation:
                return None
            self._update_hessian(previous, current)
            if self._is_one_step_away(previous, current):
                current = self._last_step(current, penalty)
            if current.violation > max(self.tolerance, _SLOW_STEP * previous.violation):
                self.hessian = self._hessian_at(current.eta)
        return current if current.violation <= self.tolerance else None

    def _is_one_step_away(self, previous: _Iterate, current: _Iterate) -> bool:
        """Whether one more step is needed and will do, given that each cuts the violation by about the same factor."""
        if current.violation <= self.tolerance:
            return False
        return current.violation < self.tolerance * previous.violation / current.violation / _SAFETY_FACTOR

    def _last_step(self, current: _Iterate, penalty: Penalty) -> _Iterate:
        """A step so short that the quadratic approximation gives its score and deviance, which saves a pass.

        The linear predictors are left as they were. They only serve to compute a Hessian, which need not be exact.
        """
        beta = self._newton_step(current, penalty, self.tolerance / 4)
        change = beta - current.beta
        score = current.score - self.hessian.times(change)
        deviance = current.deviance - (current.score + score) @ change
        return _Iterate(beta, current.eta, score, deviance, worst_violation(beta, score, penalty.l1, penalty.l2))

    def _inner_tolerance(self, current: _Iterate) -> float:
        if self.is_quadratic:
            return self.tolerance / 2
        return max(self.tolerance / 2, current.violation * _INEXACTNESS)

    def _newton_step(self, current: _Iterate, penalty: Penalty, tolerance: float) -> np.ndarray:
        """The coefficients that minimise the penalty plus the quadratic approximation at the current point."""
        hessian = self.hessian
        beta = current.beta.copy()
        score = current.score.copy()
        # One round of sweeps usually converges, and calling it directly spares a check in NumPy.
        most = hessian.sweeps_per_round
        sweeps = coordinate_descent(hessian.matrix, beta, score, penalty.l1, penalty.l2, tolerance / 4, most)
        if sweeps == most:
            left = self.solver.sweeps_left
            beta, sweeps = minimise_quadratic(hessian, current.beta, current.score, penalty, tolerance, left)
        self.solver.sweeps_left -= sweeps
        return beta

    def _evaluate(self, beta: np.ndarray, penalty: Penalty) -> _Iterate:
        eta, score, deviance = self._pass_over_rows(beta)
        return _Iterate(beta, eta, score, deviance, worst_violation(beta, score, penalty.l1, penalty.l2))

    def _pass_over_rows(self, beta: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """The linear predictors, the score, and the deviance less a constant."""
        eta = np.empty(self.cases.shape[1])
        if len(self.pieces) == 1:
            score, deviance = self._pass_over_piece(beta, eta, self.pieces[0])
        else:
            of_piece = partial(self._pass_over_piece, beta, eta)
            score, deviance = in_threads(of_piece, self.pieces, partial(reduce, add))
        return eta, score, deviance

    def _pass_over_piece(self, beta: np.ndarray, eta: np.ndarray, piece: tuple[int, int]) -> tuple[np.ndarray, float]:
        """Fill in `eta` for one range of rows, and return their parts of the score and the deviance."""
        first_row, end_row = piece
        score = np.zeros(len(beta))
        deviance = pass_over_rows(self.columns, self.cases, self.loss_code, beta, eta, score, first_row, end_row)
        return score, deviance

    def _hessian_at(self, eta: np.ndarray) -> StoredHessian:
        problem = self.solver.problem
        return StoredHessian([problem.x], problem.loss.working_weights(eta[None], problem.weights))

    def _update_hessian(self, before: _Iterate, after: _Iterate) -> None:
        if not self.is_quadratic:
            bfgs_update(self.hessian.matrix, after.beta - before.beta, before.score - after.score)


def _pieces_for_threads(rows: int, columns: int) -> list[tuple[int, int]]:
    """The start and the end of each range of rows. There is one range or an even number, to keep two threads busy.

    The ranges do not depend on the number of threads, and so neither does the rounding of the sums.
    """
    pairs = rows * columns // _CELLS_PER_THREAD // 2
    edges = np.linspace(0, rows, max(2 * pairs, 1) + 1).astype(int)
    return list(itertools.pairwise(edges.tolist()))
