"""Iteratively reweighted least squares (IRLS), which fits a generalised linear model by maximum likelihood.

The model says that the mean μ of a response y is a function of the linear predictor η = Xβ + offset, and that the
variance of y is proportional to V(μ). Each iteration replaces the model by a straight line at the current β, and
solves the weighted least-squares problem that results:

    working response    z = η − offset + (y − μ) / μ′        where μ′ is the slope dμ/dη
    working weights     w = prior weight × μ′² / V(μ)
    new coefficients    β = (X'WX)⁻¹ X'Wz

It stops when the deviance no longer changes. `irls` is that algorithm, with the starting values and the convergence
test of R's `glm`, so that the number of iterations and the standard errors are R's. The sums X'WX and X'Wz are taken
over one `Block` of rows at a time, so X is never built whole.

The models call `fit_glm`. The rescues and shortcuts that it and `irls` use stand in other files:

    irls_rescues.py      for the rare fits on which the plain algorithm fails, or stops short of the optimum
    final_check.py       a shortcut that spares the last iteration its X'WX
    compiled_pass.py     a shortcut that does the same arithmetic in a compiled loop, for a large logistic regression
"""

import numpy as np

from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.compiled_pass import compiled_if_worthwhile
from statclf.numerics.glm.final_check import step_or_final_check
from statclf.numerics.glm.irls_rescues import halve_into_range, is_false_convergence, rescued
from statclf.numerics.glm.problem import DEVIANCE_FLOOR, Optimum, Problem
from statclf.numerics.glm.working_regression import Iterations, WorkingRegression
from statclf.numerics.linalg.aliasing import find_basis
from statclf.numerics.linalg.least_squares import Solution, Working


def irls(problem: Problem, start: np.ndarray | None) -> Iterations | None:
    """Iterate from the coefficients `start`, or else from means near y. Return None where R stops with an error.

    A `step` is one solved regression. It has the deviance at the β that gave its weights, and is not valid if some mean
    there is out of range, as a negative Poisson mean would be.
    """
    family = problem.family

    def linearise(block: Block, beta: np.ndarray | None, is_first: bool) -> Working:
        eta = problem.eta(block, beta)  # Xβ + offset, or the link of the starting means if there is no β yet
        mu, slope = family.link_function.mean_and_slope(eta)  # the inverse of the link, and its derivative
        weights = block.weights * slope**2 / family.distribution.variance(mu)
        residuals = (block.y - mu) / slope
        # After the first regression we take z − Xβ for z, and so solve for the change in β, which keeps more digits.
        response = eta - block.offset + residuals if is_first else residuals
        return Working(weights, response, family.total_deviance(block.y, mu, block.weights))

    regression = compiled_if_worthwhile(WorkingRegression(problem.rows, linearise), problem)
    step = regression.solve(start, is_first=True)
    if not step.is_valid:
        return None
    # A column that is a combination of earlier ones is aliased, and is dropped. `basis` records which are kept.
    basis, regression, step = regression.without_aliased_columns(step)
    previous_beta = start if basis.is_full else None
    beta = step.change  # The first regression solves for β itself.
    deviances = [step.deviance]
    while True:
        # One pass over the rows gives the deviance at β, and the weighted least-squares step from there.
        next_step = step_or_final_check(problem, regression, beta, step, is_first=len(deviances) == 1)
        if not next_step.is_valid:
            beta, next_step = halve_into_range(regression, previous_beta, beta, next_step)
        if not next_step.is_valid:
            return None
        deviances.append(next_step.deviance)
        converged = abs(deviances[-1] - deviances[-2]) < problem.epsilon * (abs(deviances[-1]) + DEVIANCE_FLOOR)
        converged = converged and not is_false_convergence(problem, deviances, next_step)
        if converged or len(deviances) > problem.maxit:
            return Iterations(basis, beta, previous_beta, step, next_step, tuple(deviances[1:]), converged)
        previous_beta = beta
        beta = beta + next_step.change
        step = next_step


@one_blas_thread()
def fit_glm(problem: Problem, start: np.ndarray | None = None, *, finds_separation: bool = False) -> Optimum:
    """Return the maximum-likelihood fit: the result of `irls` if that is sound, and else a rescued one.

    `start` holds coefficients of the problem's own columns, which are centred. With `finds_separation`, the result also
    says which coefficients have no finite estimate, as happens when a combination of columns parts the classes exactly.
    """
    if not problem.rows.columns.width:
        return _fit_without_columns(problem)
    return rescued(problem, start, irls(problem, start), finds_separation=finds_separation, fit=fit_glm)


def _fit_without_columns(problem: Problem) -> Optimum:
    """A model such as `y ~ 0 + offset(e)` has nothing to estimate, but still has a deviance."""
    beta = np.empty(0)
    triangle = np.empty((0, 0))
    solution = Solution(find_basis(triangle, None), beta, triangle)
    return Optimum(solution, weighted_at=beta, history=(), deviance=problem.deviance(beta), converged=True)
