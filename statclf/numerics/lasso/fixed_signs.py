"""A shortcut of the lasso: a linear solve, for where coordinate descent is slow because columns are correlated.

While no coefficient changes its sign or leaves zero, the penalty l1 |β| is linear. The penalised quadratic is then an
ordinary quadratic in the nonzero coefficients, and one linear system gives its minimum. That minimum may lie beyond a
point where some coefficient crosses zero, so the step is cut short, and the solve repeated without that coefficient.
"""

import numpy as np

from statclf.numerics.lasso.hessians import Hessian
from statclf.numerics.lasso.problem import Penalty

_SHARES_TO_TRY = (1, 0.3, 0.1, 0.01)  # of a step along which some coefficient reaches zero


def solve_with_fixed_signs(
    hessian: Hessian, beta: np.ndarray, score: np.ndarray, penalty: Penalty, tolerance: float
) -> None:
    """Move `beta` towards the minimum among coefficients of the same signs. `beta` and `score` are changed in place.

    `score` is minus the gradient of the quadratic. The number of solves is limited, so that coordinate descent, which
    alone can make a coefficient leave zero, soon has its turn again.
    """
    for _ in range(hessian.sweeps_per_round // 4):
        was_cut_short = _step(hessian, beta, score, penalty, tolerance)
        if not was_cut_short:
            return


def _step(hessian: Hessian, beta: np.ndarray, score: np.ndarray, penalty: Penalty, tolerance: float) -> bool:
    """Take one Newton step in place. Return True if a coefficient stopped at zero, so that another step may help."""
    free = (beta != 0) | (penalty.l1 == 0)
    if not free.any():
        return False
    signs = np.sign(beta) * (penalty.l1 > 0)
    penalised_score = score - penalty.l2 * beta - penalty.l1 * signs
    step = hessian.solve(free, penalised_score, penalty.l2, tolerance)

    share_at_zero = np.where(step * signs < 0, -beta / step, np.inf)
    safe_share = min(share_at_zero.min(), 1.0)
    # Stopping where the first coefficient reaches zero is sure to help. Going further, with each coefficient stopped
    # at its own zero, often helps more, so that is tried first.
    longer_shares = [share for share in _SHARES_TO_TRY if share > safe_share]
    for share in [*longer_shares, safe_share]:
        change = np.where(share_at_zero <= share, -beta, share * step)
        fall_in_score = hessian.times(change)
        fall_in_objective = change @ (penalised_score - (fall_in_score + penalty.l2 * change) / 2)
        if fall_in_objective > 0:
            beta += change
            score -= fall_in_score
            return safe_share != 1
    return False
