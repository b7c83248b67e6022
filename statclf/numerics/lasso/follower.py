"""The quick way from one lambda to the next, for dense columns and one linear predictor.

Neighbouring solutions are so close that whole Newton steps, with one Hessian of all the columns, nearly always arrive.
So there is no working set and no halving, and a step is one compiled pass. Where that fails, the solver takes over.
"""

from functools import reduce

import numpy as np

from statclf.numerics.blocks.threads import in_threads
from statclf.numerics.blocks.totals import add
from statclf.numerics.lasso.elastic_net import Penalty, Point, Solver, minimise
from statclf.numerics.lasso.hessians import StoredHessian, start_numba

_MOST_STEPS = 12
_PIECE_CELLS = 2_000_000  # that are worth a thread
_SLOW = 0.05  # A step that leaves more of the error than this calls for a fresh Hessian.
_CAUTION = 2  # A last step is trusted if it could gain this many times less than the one before, and still arrive.
_ROUGHNESS = 1e-4  # the share of its error that coordinate descent may leave in a step


class Follower:
    def __init__(self, solver: Solver, family: str) -> None:
        start_numba()
        from statclf.numerics.lasso import sweeps

        self.solver = solver
        self.loops = sweeps
        problem = solver.problem
        self.family = {"gaussian": sweeps.GAUSSIAN, "binomial": sweeps.BINOMIAL, "poisson": sweeps.POISSON}[family]
        self.columns = np.ascontiguousarray(problem.x.T)
        self.cases = np.array([problem.y[0], problem.weights, problem.offset[0]])
        edges = np.linspace(0, len(problem.x), 2 * (problem.x.size // _PIECE_CELLS // 2) + 1).astype(int).tolist()
        self.pieces = list(zip(edges, edges[1:], strict=False)) or [(0, len(problem.x))]
        self.constant = solver.point.deviance - self._visit(solver.point.beta[0])[2]
        self.hessian = self._hessian_at(solver.point.eta[0])
        self.overshoot = np.zeros(problem.x.shape[1])

    def _hessian_at(self, eta: np.ndarray) -> StoredHessian:
        problem = self.solver.problem
        return StoredHessian([problem.x], problem.loss.curvature(eta[None], problem.weights))

    def _visit(self, beta: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        eta = np.empty(self.cases.shape[1])

        def visit(piece: tuple[int, int]) -> tuple[np.ndarray, float]:
            slope = np.zeros(len(beta))
            return slope, self.loops.visit_rows(self.columns, self.cases, self.family, beta, eta, slope, *piece)

        if len(self.pieces) == 1:
            return eta, *visit(self.pieces[0])
        slope, deviance = in_threads(visit, self.pieces, lambda each: reduce(add, each))
        return eta, slope, deviance

    def _newton(self, beta: np.ndarray, slope: np.ndarray, penalty: Penalty, goal: float) -> np.ndarray:
        end = beta.copy()
        patience = self.hessian.patience
        passes = self.loops.sweep_hessian(self.hessian.matrix, end, slope.copy(), *penalty, goal / 4, patience)
        if passes == patience:
            end, passes = minimise(self.hessian, beta, slope, penalty, goal, min(self.solver.passes_left, 1000))
        self.solver.passes_left -= passes
        return end

    def arrives(self, penalty: Penalty, tolerance: float) -> bool:
        """Move the solver to the optimum at this penalty, or else leave it where it is."""
        loops = self.loops
        point = self.solver.point
        beta = point.beta[0]
        slope = point.slope[0]
        deviance = point.deviance
        worst = loops.worst_violation(beta, slope, *penalty)
        if worst <= tolerance / 10_000:
            return True
        for step in range(_MOST_STEPS):
            if self.solver.passes_left <= 0:
                return False
            end = self._newton(
                beta, slope, penalty, tolerance / 2 if self.solver.quadratic else max(tolerance / 2, worst * _ROUGHNESS)
            )
            if not step:
                # The first step tends to miss by as much as it did at the last lambda.
                guess = end
                end = np.where(end != 0, end - self.overshoot, 0)
            eta, new_slope, deviance = self._visit(end)
            left = loops.worst_violation(end, new_slope, *penalty)
            if not left < (worst if step else np.inf):
                break
            if not self.solver.quadratic:
                loops.learn_secant(self.hessian.matrix, end - beta, slope - new_slope)
            if step and tolerance < left < tolerance * worst / left / _CAUTION:
                # Steps gain about as much as the one before, so the next will arrive, and needs no pass to show it.
                last = self._newton(end, new_slope, penalty, tolerance / 4)
                last_slope = new_slope - self.hessian.times(last - end)
                deviance -= (new_slope + last_slope) @ (last - end)
                end = last
                new_slope = last_slope
                left = loops.worst_violation(last, last_slope, *penalty)
            if left <= tolerance:
                self.overshoot = np.zeros(len(end)) if self.solver.quadratic else guess - end
                self.solver.point = Point(end[None], eta[None], new_slope[None], deviance + self.constant)
                return True
            if step and left > _SLOW * worst:
                self.hessian = self._hessian_at(eta)
            beta = end
            slope = new_slope
            worst = left
        self.hessian = self._hessian_at(point.eta[0])
        self.overshoot = np.zeros(len(beta))
        return False
