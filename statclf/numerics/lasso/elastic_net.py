"""The elastic-net optimum at one penalty after another, by proximal Newton steps on a working set.

Coordinate descent finds which coefficients are nonzero. Where it is slow, because columns are correlated, a linear
solve in those coefficients finishes the step. A solution must meet the optimality conditions in all columns.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from statclf.numerics.halving import halved
from statclf.numerics.lasso.hessians import ImplicitHessian, StoredHessian, products
from statclf.numerics.lasso.losses import Loss

MOST_STORED = 2_000  # coefficients whose Hessian may be stored
_FEW = 150  # coefficients whose Hessian is always worth storing
_MOST_STEPS = 200  # Newton steps at one penalty


class Penalty(NamedTuple):
    """l1 |β| + l2 β²/2, with an entry for each column or coefficient."""

    l1: np.ndarray
    l2: np.ndarray

    def of(self, beta: np.ndarray) -> float:
        size = np.abs(beta)
        return np.vdot(size, self.l1 + self.l2 / 2 * size)

    def violations(self, beta: np.ndarray, slope: np.ndarray) -> np.ndarray:
        """How far each coefficient is from its optimality condition; negative where it holds with room to spare."""
        return np.abs(slope - self.l2 * beta - self.l1 * np.sign(beta)) - self.l1 * (beta == 0)


class Point(NamedTuple):
    """`beta` and `slope`, which is minus the gradient of half the deviance, have a row for each linear predictor."""

    beta: np.ndarray
    eta: np.ndarray
    slope: np.ndarray
    deviance: float


@dataclass(frozen=True)
class PenalisedProblem:
    x: Any  # dense or compressed, by columns, with the intercept's column if there is one
    y: np.ndarray
    weights: np.ndarray
    offset: np.ndarray
    loss: Loss

    def at(self, beta: np.ndarray, eta: np.ndarray) -> Point:
        residuals = self.weights * (self.y - self.loss.mean(eta))
        slope = np.ascontiguousarray((self.x.T @ residuals.T).T)
        return Point(beta, eta, slope, self.weights @ self.loss.deviance(self.y, eta))


class Solver:
    """Each solution is the warm start of the next, and so is the Hessian while the working set stays the same."""

    def __init__(self, problem: PenalisedProblem, start: np.ndarray, passes: int, *, quadratic: bool) -> None:
        self.problem = problem
        self.passes_left = passes
        self.quadratic = quadratic
        # With many rows, one Hessian of all the columns that serves the whole path costs less than screening does.
        self.screens = start.size > MOST_STORED or problem.x.size < start.shape[1] ** 2
        self.point = problem.at(start, problem.offset + (problem.x @ start.T).T)
        self.working = np.zeros(start.shape, dtype=bool)
        self.blocks: list[Any] = []
        self.hessian: StoredHessian | ImplicitHessian | None = None

    def solve(self, penalty: Penalty, likely: np.ndarray, tolerance: float, allowed: np.ndarray) -> bool:
        """Move to the optimum in the allowed columns, trying the likely coefficients first. False on failure."""
        violations = penalty.violations(self.point.beta, self.point.slope) * allowed
        working = (self.point.beta != 0) | (allowed & (penalty.l1 == 0) if self.screens else allowed)
        if violations.max() <= tolerance / 10_000:
            return True
        for step in range(_MOST_STEPS):
            if self.passes_left <= 0:
                return False
            worst = violations.max()
            working = _widened(working, violations > tolerance if step else likely, violations)
            if not working.any():
                return True
            self._work_on(working)
            self._step(penalty, worst, tolerance)
            violations = penalty.violations(self.point.beta, self.point.slope) * allowed
            if violations.max() <= tolerance:
                return True
            lags = step > 0 and violations.max() > worst / 5
            if not self.quadratic and (lags or isinstance(self.hessian, ImplicitHessian)):
                self.hessian = None
        return False

    def extrapolate(self, earlier: np.ndarray, penalty: Penalty) -> None:
        """Repeat the move from the earlier solution, with no change of sign, if that suits the next penalty better."""
        old = self.point
        beta = np.where((2 * old.beta - earlier) * old.beta > 0, 2 * old.beta - earlier, 0)
        if self.working.any():
            new = self._moved_to(beta[self.working])
            if new.deviance / 2 + penalty.of(new.beta) < old.deviance / 2 + penalty.of(old.beta):
                self.point = new

    def _work_on(self, working: np.ndarray) -> None:
        x = self.problem.x
        if not np.array_equal(working, self.working):
            self.working = working
            self.hessian = None
            self.blocks = [x if chosen.all() else x[:, np.flatnonzero(chosen)] for chosen in working]
        if self.hessian is None:
            count = working.sum()
            entries = sum(block.size for block in self.blocks)
            stored = count <= _FEW or (count <= MOST_STORED and count**2 <= 4 * entries)
            curvature = self.problem.loss.curvature(self.point.eta, self.problem.weights)
            self.hessian = (StoredHessian if stored else ImplicitHessian)(self.blocks, curvature)

    def _step(self, penalty: Penalty, worst: float, tolerance: float) -> None:
        """Go to the optimum of the quadratic model, or part of the way if that is no improvement."""
        assert self.hessian is not None
        old = self.point
        working = self.working
        penalty = Penalty(*(np.broadcast_to(part, working.shape)[working] for part in penalty))
        # The model of a curved loss is only approximate, so its exact optimum is not worth having.
        goal = max(tolerance / 2, 0 if self.quadratic else worst * self.hessian.roughness)
        start = old.beta[working]
        end, passes = minimise(self.hessian, start, old.slope[working], penalty, goal, min(self.passes_left, 1000))
        self.passes_left -= passes

        def moved(change: np.ndarray) -> tuple[np.ndarray, Point]:
            return start + change, self._moved_to(start + change)

        def is_better(trial: tuple[np.ndarray, Point]) -> bool:
            values, new = trial
            if self.quadratic or new.deviance / 2 + penalty.of(values) <= old.deviance / 2 + penalty.of(start):
                return True
            # Near the optimum the objective changes by less than its rounding, but the slopes still tell.
            is_level = abs((values - start) @ old.slope[working]) < 1e-9 * old.deviance
            return is_level and penalty.violations(values, new.slope[working]).max() <= max(worst, tolerance)

        if (found := halved(end - start, moved, is_better)) is None:
            return
        end, self.point = found[1]
        if isinstance(self.hessian, StoredHessian) and not self.quadratic:
            self.hessian.learn(end - start, (old.slope - self.point.slope)[working])

    def _moved_to(self, values: np.ndarray) -> Point:
        beta = np.zeros(self.working.shape)
        beta[self.working] = values
        return self.problem.at(beta, products(self.blocks, values) + self.problem.offset)


def _widened(working: np.ndarray, candidates: np.ndarray, violations: np.ndarray) -> np.ndarray:
    """The set at most doubles. Of many correlated candidates, the first few to enter leave nothing for the rest."""
    new = np.flatnonzero(candidates & ~working)
    room = max(working.sum(), _FEW // 2)
    widened = working.copy()
    widened.flat[new if len(new) <= room else new[np.argpartition(-violations.flat[new], room)[:room]]] = True
    return widened


def minimise(
    hessian: StoredHessian | ImplicitHessian,
    start: np.ndarray,
    slope: np.ndarray,
    penalty: Penalty,
    tolerance: float,
    most: int,
) -> tuple[np.ndarray, int]:
    """The optimum of the penalised quadratic that has this slope at `start`, and the passes that it took."""
    beta = start.copy()
    slope = slope.copy()
    passes = 0
    while True:
        passes += hessian.descend(beta, slope, *penalty, tolerance / 4, min(hessian.patience, most - passes))
        if passes >= most or not penalty.violations(beta, slope).max() > tolerance:
            return beta, passes
        for _ in range(hessian.patience // 4):
            if _solve_with_signs(hessian, beta, slope, penalty, tolerance):
                break


def _solve_with_signs(
    hessian: StoredHessian | ImplicitHessian, beta: np.ndarray, slope: np.ndarray, penalty: Penalty, tolerance: float
) -> bool:
    """Update `beta` and `slope` by the Newton step that is exact while no sign changes. False if one would have."""
    signs = np.sign(beta) * (penalty.l1 > 0)
    free = (beta != 0) | (penalty.l1 == 0)
    if not free.any():
        return True
    net_slope = slope - penalty.l2 * beta - penalty.l1 * signs
    step = hessian.solve(free, net_slope, penalty.l2, tolerance)
    reach = np.where(step * signs < 0, -beta / step, np.inf)  # the share of the step at which a coefficient is zero
    first = min(reach.min(), 1.0)
    # Stopping at the first zero is sure to help. Going on, with each coefficient held at its zero, often helps more.
    for share in [*(share for share in (1, 0.3, 0.1, 0.01) if share > first), first]:
        change = np.where(reach <= share, -beta, share * step)
        response = hessian.times(change)
        if change @ (net_slope - (response + penalty.l2 * change) / 2) > 0:
            beta += change
            slope -= response
            return first == 1
    return True
