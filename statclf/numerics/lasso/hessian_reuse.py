"""A shortcut of the lasso: one Hessian serves many Newton steps, and even many lambdas.

For n cases and p active coefficients, the Hessian costs n p² operations and the score only n p. An outdated Hessian
makes the steps converge more slowly but to the same optimum, because the score is always exact. So a stored Hessian is
kept, and corrected after each step from the change in the score, until the steps become slow.

The *score* is minus the gradient of half the deviance. The *KKT violation* is how far the coefficients are from meeting
the Karush-Kuhn-Tucker conditions, which hold at the optimum.
"""

from functools import partial

import numpy as np

from statclf.compiling import compiled
from statclf.numerics.lasso.hessians import ImplicitHessian, StoredHessian
from statclf.numerics.lasso.problem import Point, Solver

_LEAST_PROGRESS = 5  # the factor by which a step must cut the worst KKT violation for its Hessian to be kept

_compiled = partial(compiled, reorders_sums=True)


def keep_or_drop_hessian(solver: Solver, step: int, violation_before: float, violation_after: float) -> None:
    """Have the next step compute a new Hessian if that is cheap, or if this step made too little progress.

    The first step at a lambda is excused, since it often uncovers coefficients that have yet to become active.
    """
    if solver.problem.loss.is_quadratic:
        return
    is_slow = step > 0 and violation_after > violation_before / _LEAST_PROGRESS
    if is_slow or isinstance(solver.hessian, ImplicitHessian):
        solver.hessian = None


def update_hessian(solver: Solver, before: Point) -> None:
    """Correct a stored Hessian by what the step from `before` to the solver's point has shown."""
    if isinstance(solver.hessian, StoredHessian) and not solver.problem.loss.is_quadratic:
        active = solver.active
        change = solver.point.beta[active] - before.beta[active]
        fall_in_score = before.score[active] - solver.point.score[active]
        bfgs_update(solver.hessian.matrix, change, fall_in_score)


@_compiled
def bfgs_update(hessian: np.ndarray, change: np.ndarray, fall_in_score: np.ndarray) -> None:
    """Change the Hessian in place by the BFGS formula, so that hessian @ change equals the observed fall in score."""
    predicted_fall = np.zeros(len(change))
    predicted_curvature = 0.0
    observed_curvature = 0.0
    for j in range(len(change)):
        for k in range(len(change)):
            predicted_fall[j] += hessian[j, k] * change[k]
        predicted_curvature += change[j] * predicted_fall[j]
        observed_curvature += change[j] * fall_in_score[j]
    # An observation far from the prediction comes of rounding or of a very long step, and would spoil the Hessian.
    if 0 < predicted_curvature / 4 < observed_curvature < predicted_curvature * 4:
        for j in range(len(change)):
            observed = fall_in_score[j] / observed_curvature
            predicted = predicted_fall[j] / predicted_curvature
            for k in range(len(change)):
                hessian[j, k] += observed * fall_in_score[k] - predicted * predicted_fall[k]
