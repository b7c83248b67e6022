"""Shortcuts of the lasso for data with many columns, all of which keep the active set small.

The work of a Newton step grows with the number of active coefficients, and most coefficients of a wide model stay at
zero. So it pays to guess which will not. No guess can change the result, since `lasso.solve` checks the optimality
(KKT) conditions of every coefficient. Where `Solver.screens` is false, all allowed columns are active throughout.

The *score* of a coefficient is minus the derivative of half the deviance. A coefficient leaves zero when the size of
its score exceeds its l1 penalty.
"""

import numpy as np

from statclf.numerics.lasso.hessians import ALWAYS_STORED
from statclf.numerics.lasso.problem import Penalty, Solver

_STAGE_RATIO = 0.7  # of each stage's lambda to the one before
_LEAST_DIRECT_RATIO = 0.6  # A lambda that is at least this share of the one before needs no stage.
_LOWEST_STAGE = 1e-4  # as a share of lambda_max; without this limit the stages would never reach a lambda of zero


class Screening:
    """Remembers how far down the path the solver has come, to prepare it for each next lambda."""

    def __init__(self, solver: Solver, penalty_per_lambda: Penalty, lambda_max: float) -> None:
        self.solver = solver
        self.penalty_per_lambda = penalty_per_lambda
        self.lambda_max = lambda_max
        self.last_lambda = lambda_max
        self.beta_before_last = solver.point.beta

    def stages_down_to(self, lambda_: float) -> list[float]:
        """Lambdas to solve at loosely on the way to one that is far below the last. Usually there are none.

        After a long jump nearly every column violates its KKT condition, although few belong in the solution.
        """
        stages: list[float] = []
        if not self.solver.screens or not self.penalty_per_lambda.l1.any():
            return stages
        target = max(lambda_, self.lambda_max * _LOWEST_STAGE)
        stage = self.last_lambda
        while stage * _LEAST_DIRECT_RATIO > target:
            stage *= _STAGE_RATIO
            stages.append(stage)
        return stages

    def prepare_for(self, lambda_: float) -> np.ndarray:
        """Improve the solver's warm start for this lambda, and return a mask of the likely nonzero coefficients."""
        solver = self.solver
        if not solver.screens:
            return solver.allowed
        candidates = self._strong_rule(lambda_) & solver.allowed
        last_beta = solver.point.beta
        self._extrapolate(self.penalty_per_lambda.times(lambda_))
        self.beta_before_last = last_beta
        self.last_lambda = min(self.last_lambda, lambda_)
        return candidates

    def _strong_rule(self, lambda_: float) -> np.ndarray:
        """The sequential strong rule of Tibshirani and others (2012), JRSS B 74(2): keep |score| ≥ 2 λ − λ_last.

        After a long step that bound would keep nearly everything, so it is never below 0.9 λ.
        """
        bound = max(2 * lambda_ - self.last_lambda, 0.9 * lambda_)
        return np.abs(self.solver.point.score) >= self.penalty_per_lambda.l1 * bound

    def _extrapolate(self, penalty: Penalty) -> None:
        """Repeat the move between the last two solutions, if that lowers the objective under the next penalty."""
        solver = self.solver
        last = solver.point
        if not solver.active.any() or np.array_equal(self.beta_before_last, last.beta):
            return
        beta = 2 * last.beta - self.beta_before_last
        beta = np.where(beta * last.beta > 0, beta, 0)  # A coefficient that would change its sign stops at zero.
        guess = solver.point_at(beta[solver.active])
        if guess.deviance / 2 + penalty.of(guess.beta) < last.deviance / 2 + penalty.of(last.beta):
            solver.point = guess


def first_active_set(solver: Solver, penalty: Penalty) -> np.ndarray:
    """A mask of the coefficients that are nonzero or have no l1 penalty; without screening, of all that are allowed."""
    always_active = solver.allowed & (penalty.l1 == 0) if solver.screens else solver.allowed
    return (solver.point.beta != 0) | always_active


def enlarged(active: np.ndarray, candidates: np.ndarray, violations: np.ndarray) -> np.ndarray:
    """The active set with the candidates added. If they would more than double it, only the worst violators are.

    Of many correlated candidates, the first few to enter the model leave nothing for the others to explain.
    """
    entering = np.flatnonzero(candidates & ~active)
    room = max(active.sum(), ALWAYS_STORED // 2)
    if len(entering) > room:
        worst = np.argpartition(-violations.flat[entering], room)[:room]
        entering = entering[worst]
    larger = active.copy()
    larger.flat[entering] = True
    return larger
