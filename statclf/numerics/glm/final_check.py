"""A shortcut of IRLS: confirm convergence without forming X'WX.

IRLS learns that it has converged only from the deviance at its final coefficients. The pass over the rows that finds
this deviance would also form X'WX for a step that is never taken, and X'WX is most of the work of a pass.

Under the logit link of the binomial family and the log link of the Poisson, a row whose linear predictor η moves by δ
keeps at least exp(−|δ|) of its working weight. So after a small step, the last X'WX times that factor is a lower bound
on the new one. With the new score, that gives an upper bound on the decrement, which is the fall in deviance that one
more step would bring. If even the bound is negligible, the fit has converged.
"""

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.glm.problem import Problem
from statclf.numerics.glm.working_regression import WorkingRegression
from statclf.numerics.linalg.least_squares import Step
from statclf.numerics.linalg.triangles import solve_triangle

# After a step that moves some η by more than this, the last X'WX says too little about the next.
_SMALL_MOVE = 0.5
# A row whose working weight is above this share of its prior weight has η above −23, and under the logit link below 23
# too. Its mean is then not clamped, and it is not fitted so well as to look separated.
_MODERATE_WEIGHT = 1e-10


@internal_dataclass()
class FinalCheck(Step):
    """Stands for the step after the last. Its deviance is exact, and its decrement is an upper bound."""

    # Whether it also shows that no row is separated or has a clamped probability, so that no rescue need look.
    has_only_moderate_rows: bool = False


def step_or_final_check(
    problem: Problem, regression: WorkingRegression, beta: np.ndarray, last_step: Step, *, is_first: bool
) -> Step:
    """Return the step from `beta`, or a cheaper `FinalCheck` if that shows that `last_step` ended the iteration."""
    # The full step is scheduled first so that, on Dask partitions, a check that fails costs no pass of its own.
    full_step = regression.solve_later(beta, expects_qr=last_step.used_qr)
    # The first solution is β itself and not a change in β, so it says nothing of how far η has moved.
    if (
        not is_first
        and problem.family.is_logistic_or_log_linear
        and last_step.decrement < problem.epsilon * last_step.deviance
    ):
        check = _final_check(problem, regression, beta, last_step)
        if check is not None:
            return check
    return full_step()


def _final_check(
    problem: Problem, regression: WorkingRegression, beta: np.ndarray, last_step: Step
) -> FinalCheck | None:
    """Return the check if it proves convergence, and None if there is any doubt."""
    score, deviance, extremes = regression.score_sums(beta, last_step.change)
    largest_move, minus_least_weight, minus_least_share = extremes.value.tolist()
    if not largest_move < _SMALL_MOVE:
        return None
    # R'R is the lower bound on the new X'WX, so the squared length of R⁻ᵀ score is the upper bound on the decrement.
    triangle = last_step.triangle * np.exp(-largest_move / 2)
    effects = solve_triangle(triangle, score, transposed=True)
    decrement = effects @ effects
    tolerance = problem.epsilon * problem.deviance_scale(deviance)
    # A decrement near the last fall in deviance means slow progress, which the rescues must judge from an exact step.
    if not 10 * decrement < abs(last_step.deviance - deviance) < tolerance:
        return None
    # Under separation some row has a squared Pearson residual below four times the decrement (see `separation.py`).
    # No row that could be separated has one below its working weight.
    is_moderate = bool(-minus_least_share > _MODERATE_WEIGHT and -minus_least_weight > 4 * decrement)
    return FinalCheck(triangle, effects, float(deviance), has_only_moderate_rows=is_moderate)
