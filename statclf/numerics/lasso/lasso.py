"""The lasso and the elastic net by coordinate descent, after Friedman, Hastie and Tibshirani (2010), "Regularization
paths for generalized linear models via coordinate descent", Journal of Statistical Software 33(1).

For each lambda of a falling sequence, the coefficients β minimise

    deviance(β) / 2 + Σⱼ (l1ⱼ |βⱼ| + l2ⱼ βⱼ² / 2)

where the deviance is a mean over the cases, and l1 and l2 are proportional to lambda. The paper's three nested loops
are these functions:

    outer    `lasso_path`           lower lambda, and start from the last solution
    middle   `solve`                approximate the deviance by a quadratic, until the KKT conditions hold
    inner    `coordinate_descent`   minimise that quadratic plus the penalty, one coefficient at a time

The *score* is minus the gradient of half the deviance, X'W(y − μ). The *active set* holds the coefficients that the
inner loop may change; all others are zero. A *sweep* updates each active coefficient once. The
Karush-Kuhn-Tucker (KKT) conditions hold at the minimum and nowhere else, so `tolerance` limits how far they may fail.

A `Solver` is the state of the search: its `point` (β, with the score and the deviance there), its active set, its
Hessian, and a mask of the columns that are `allowed` into the model. β has a row for each linear predictor, which
means one row unless the model is multinomial.

Importing this module imports Numba, so it is imported only when a fit begins. No compiled loop returns an array:
Numba runs Python code to make one, and Ctrl-C at that moment would come out as a SystemError.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from statclf.compiling import compiled
from statclf.numerics.halving import halved
from statclf.numerics.lasso.fixed_signs import solve_with_fixed_signs
from statclf.numerics.lasso.hessian_reuse import keep_or_drop_hessian, update_hessian
from statclf.numerics.lasso.hessians import Hessian, ImplicitHessian, StoredHessian, hessian_of
from statclf.numerics.lasso.problem import Penalty, Point, Solver
from statclf.numerics.lasso.screening import Screening, enlarged, first_active_set

# A warm start is accepted without a step only if it is within this share of the tolerance. A start that only just
# passes would make neighbouring lambdas share one solution.
NO_STEP_NEEDED = 1e-4
_MOST_STEPS = 200  # Newton steps at one lambda; a fit that converges takes a handful
_MOST_SWEEPS = 1_000  # for one quadratic, so that a poor approximation cannot use up the sweeps of the whole path

_compiled = partial(compiled, reorders_sums=True)


def lasso_path(
    solver: Solver,
    penalty_per_lambda: Penalty,
    lambdas: Iterable[float],
    lambda_max: float,
    tolerance: float,
    shortcut: Callable[[Penalty], bool] | None = None,
) -> Iterator[tuple[Point, bool]]:
    """The outer loop: yield the solution at each of the falling lambdas, and whether it converged.

    The solver starts at the solution for `lambda_max`, the least lambda at which all penalised coefficients are zero.
    It stays at each solution, which is thus the warm start of the next. A `shortcut` either moves the solver to the
    optimum by other means and returns True, or leaves the solver alone.
    """
    screening = Screening(solver, penalty_per_lambda, lambda_max)
    for lambda_ in lambdas:
        penalty = penalty_per_lambda.times(lambda_)
        if shortcut is not None and shortcut(penalty):
            yield solver.point, True
            continue
        # A long fall in lambda is made in stages. They only give warm starts, so half the digits are enough.
        for stage in screening.stages_down_to(lambda_):
            solve(solver, penalty_per_lambda.times(stage), screening.prepare_for(stage), tolerance**0.5)
        converged = solve(solver, penalty, screening.prepare_for(lambda_), tolerance)
        yield solver.point, converged


def solve(solver: Solver, penalty: Penalty, candidates: np.ndarray, tolerance: float) -> bool:
    """The middle loop: move the solver to the optimum for one penalty, and return whether it got there.

    The mask `candidates` is a guess of which coefficients will be nonzero. A wrong guess only costs time, because every
    coefficient is checked after each step, and those that violate the KKT conditions join the active set.
    """
    violations = kkt_violations(solver.point.beta, solver.point.score, penalty) * solver.allowed
    if violations.max() <= tolerance * NO_STEP_NEEDED:
        return True
    active = first_active_set(solver, penalty)
    for step in range(_MOST_STEPS):
        if solver.sweeps_left <= 0:
            return False
        active = enlarged(active, candidates, violations)  # The worst violators among the candidates join first.
        if not active.any():
            return True
        solver.set_active(active)
        worst_before = violations.max()
        newton_step(solver, penalty.restricted_to(active), worst_before, tolerance)

        violations = kkt_violations(solver.point.beta, solver.point.score, penalty) * solver.allowed
        if violations.max() <= tolerance:
            return True
        candidates = violations > tolerance
        keep_or_drop_hessian(solver, step, worst_before, violations.max())
    return False


def kkt_violations(beta: np.ndarray, score: np.ndarray, penalty: Penalty) -> np.ndarray:
    """How far each coefficient is from its Karush-Kuhn-Tucker condition. None is above zero at the optimum.

    A nonzero coefficient needs score = l2 β + l1 sign(β), and one that is zero needs |score| ≤ l1.
    """
    imbalance = np.abs(score - penalty.l2 * beta - penalty.l1 * np.sign(beta))
    return imbalance - penalty.l1 * (beta == 0)


def newton_step(solver: Solver, penalty: Penalty, worst_violation: float, tolerance: float) -> None:
    """Move the active coefficients to the minimum of their penalty plus a quadratic approximation of the deviance.

    For a change d from the present coefficients, half the deviance changes by about −score·d + d'Hd / 2. The Hessian H
    is X'WX with the working weights of IRLS, so this is the paper's penalised weighted least-squares problem.
    """
    problem = solver.problem
    before = solver.point
    if solver.hessian is None:
        working_weights = problem.loss.working_weights(before.eta, problem.weights)
        solver.hessian = hessian_of(solver.active_columns, working_weights)
    beta = before.beta[solver.active]
    score = before.score[solver.active]

    inner_tolerance = tolerance / 2  # This leaves a margin, so that the check after the step passes.
    if not problem.loss.is_quadratic:
        # The quadratic is only an approximation, so its exact minimum is not worth having.
        inner_tolerance = max(inner_tolerance, worst_violation * solver.hessian.inexactness)
    minimum, sweeps = minimise_quadratic(solver.hessian, beta, score, penalty, inner_tolerance, solver.sweeps_left)
    solver.sweeps_left -= sweeps

    after = _without_overshoot(solver, minimum - beta, penalty, max(worst_violation, tolerance))
    if after is not None:
        solver.point = after
        update_hessian(solver, before)


def minimise_quadratic(
    hessian: Hessian, start: np.ndarray, score: np.ndarray, penalty: Penalty, tolerance: float, sweeps_left: int
) -> tuple[np.ndarray, int]:
    """The minimum of the penalty plus the quadratic with this Hessian and this score at `start`, and the sweeps made.

    Coordinate descent soon finds which coefficients are nonzero, but is slow to settle their values if columns are
    correlated. So whenever a round of sweeps has not finished, a linear solve takes the values further.
    """
    beta = start.copy()
    score = score.copy()
    most_sweeps = min(sweeps_left, _MOST_SWEEPS)
    # Later updates in a sweep disturb the earlier ones, so updates must be smaller than the violation that is allowed.
    update_limit = tolerance / 4
    sweeps = 0
    while True:
        in_round = min(hessian.sweeps_per_round, most_sweeps - sweeps)
        if isinstance(hessian, StoredHessian):
            sweeps += coordinate_descent(hessian.matrix, beta, score, penalty.l1, penalty.l2, update_limit, in_round)
        else:
            sweeps += _naive_coordinate_descent(hessian, beta, score, penalty, update_limit, in_round)
        is_unfinished = kkt_violations(beta, score, penalty).max() > tolerance
        if sweeps >= most_sweeps or not is_unfinished:
            return beta, sweeps
        solve_with_fixed_signs(hessian, beta, score, penalty, tolerance)


@_compiled
def coordinate_descent(
    hessian: np.ndarray,
    beta: np.ndarray,
    score: np.ndarray,
    l1: np.ndarray,
    l2: np.ndarray,
    tolerance: float,
    most_sweeps: int,
) -> int:
    """The inner loop: sweep until no update is larger than the tolerance, and return the number of sweeps.

    `beta` and `score` are changed in place. These are the paper's "covariance updates" (section 2.2): a row of the
    Hessian keeps the score up to date, so the cases are never visited. Updates are measured in units of the score.
    """
    for sweep in range(most_sweeps):
        largest_update = 0.0
        for j in range(len(beta)):
            value = coordinate_minimum(beta[j], score[j], hessian[j, j], l1[j], l2[j])
            change = value - beta[j]
            if change != 0:
                beta[j] = value
                largest_update = max(largest_update, abs(change) * (hessian[j, j] + l2[j]))
                for other in range(len(beta)):
                    score[other] -= change * hessian[j, other]
        if largest_update <= tolerance:
            return sweep + 1
    return most_sweeps


@_compiled
def coordinate_minimum(value: float, score: float, curvature: float, l1: float, l2: float) -> float:
    """The best value of one coefficient while the others stay fixed: S(score + curvature β, l1) / (curvature + l2).

    `value` is its present value β, and `curvature` its diagonal entry of the Hessian.
    """
    shrunk = soft_threshold(score + curvature * value, l1)
    # A coefficient does not enter the model if its score exceeds the penalty by mere rounding.
    if shrunk == 0 or (value == 0 and abs(shrunk) <= 1e-10 * l1):
        return 0.0
    # The curvature is zero if the working weights have underflowed, and then no value is best.
    return shrunk / (curvature + l2) if curvature + l2 > 0 else value


@_compiled
def soft_threshold(z: float, threshold: float) -> float:
    """S(z, threshold): z moved towards zero by the threshold, but not past zero."""
    if abs(z) <= threshold:
        return 0.0
    return math.copysign(abs(z) - threshold, z)


# The inner loop for an active set whose Hessian is too large to store.


def _naive_coordinate_descent(
    hessian: ImplicitHessian, beta: np.ndarray, score: np.ndarray, penalty: Penalty, tolerance: float, most_sweeps: int
) -> int:
    """`coordinate_descent` by the paper's "naive updates" (section 2.1), which get each score from its column."""
    weights, probabilities = hessian.working_weights
    eta_change = np.zeros(weights.shape)
    mean_eta_change = np.zeros(weights.shape[1])
    sweeps = 0
    largest_update = np.inf
    while sweeps < most_sweeps and largest_update > tolerance:
        sweeps += 1
        largest_update = 0.0
        for k, span in enumerate(hessian.spans):
            by_coefficient = (beta[span], score[span], hessian.diagonal[span], penalty.l1[span], penalty.l2[span])
            by_case = (weights[k], probabilities[k], eta_change[k], mean_eta_change)
            update = _naive_sweep(*hessian.compressed_columns[k], *by_coefficient, *by_case)
            largest_update = max(largest_update, update)
    score -= hessian.fall_in_score(eta_change)
    return sweeps


@_compiled
def _naive_sweep(
    starts: np.ndarray,
    rows: np.ndarray,
    entries: np.ndarray,
    beta: np.ndarray,
    first_score: np.ndarray,
    curvature: np.ndarray,
    l1: np.ndarray,
    l2: np.ndarray,
    weights: np.ndarray,
    probabilities: np.ndarray,
    eta_change: np.ndarray,
    mean_eta_change: np.ndarray,
) -> float:
    """Sweep once over the coefficients of one linear predictor, and return the largest update.

    The first three arrays are its columns in compressed form, where `rows` is empty if they are dense. `first_score` is
    the score before any sweep. Since then each case's linear predictor has moved by `eta_change`, and the mean of its
    predictors under the class probabilities by `mean_eta_change`. Those two and `beta` are changed in place.
    """
    largest_update = 0.0
    is_dense = len(rows) == 0
    for j in range(len(beta)):
        column = entries[starts[j] : starts[j + 1]]
        column_rows = rows[starts[j] : starts[j + 1]]
        fall_in_score = 0.0
        for entry in range(len(column)):
            i = np.uint32(entry) if is_dense else column_rows[entry]
            fall_in_score += column[entry] * weights[i] * (eta_change[i] - mean_eta_change[i])
        value = coordinate_minimum(beta[j], first_score[j] - fall_in_score, curvature[j], l1[j], l2[j])
        change = value - beta[j]
        if change != 0:
            beta[j] = value
            largest_update = max(largest_update, abs(change) * (curvature[j] + l2[j]))
            for entry in range(len(column)):
                i = np.uint32(entry) if is_dense else column_rows[entry]
                eta_change[i] += change * column[entry]
                mean_eta_change[i] += change * column[entry] * probabilities[i]
    return largest_update


# The rescue of a Newton step that goes too far.


def _without_overshoot(solver: Solver, step: np.ndarray, penalty: Penalty, most_violation: float) -> Point | None:
    """The point after the step, which is halved until it does not raise the objective. None if no halving helps.

    Far from the optimum the quadratic can be a poor guide, as when a Poisson mean grows exponentially along the step.
    """
    active = solver.active
    before = solver.point
    start = before.beta[active]

    def is_no_worse(after: Point) -> bool:
        if solver.problem.loss.is_quadratic:
            return True
        end = after.beta[active]
        if after.deviance / 2 + penalty.of(end) <= before.deviance / 2 + penalty.of(start):
            return True
        # Near the optimum the objective changes by less than its rounding error, so the KKT conditions judge instead.
        is_tiny = abs((end - start) @ before.score[active]) < 1e-9 * before.deviance
        return is_tiny and kkt_violations(end, after.score[active], penalty).max() <= most_violation

    accepted = halved(step, lambda change: solver.point_at(start + change), is_no_worse)
    if accepted is None:
        return None
    _, after = accepted
    return after
