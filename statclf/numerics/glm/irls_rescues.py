"""Rescues for the fits on which plain IRLS (`irls.py`) fails, or stops short of the maximum likelihood.

R's result is kept wherever it is right. These are the ways in which it can be wrong, and what is done about each:

    A step leaves the range of valid means.            It is halved, as in R.
    The deviance looks settled, but is not.            The iteration goes on.
    The data is separated, so there is no optimum.     R's last iterate stands, and `separation.py` names the columns.
    The iteration fails, cycles or climbs.             The slower iteration of `safe_iteration.py` starts afresh.
    It stalls at an edge of the range, on a plateau,   The safe iteration is run too, and replaces R's result if it
    on a clamped probability or beside a far outlier.  finds a lower deviance.

η is the linear predictor. A step's decrement is the fall in deviance that the step promises. Functions whose names end
in `_later` return a function that gives their result, so that on Dask partitions several tests share one pass.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.final_check import FinalCheck
from statclf.numerics.glm.problem import DEFAULT_MAXIT, DEVIANCE_FLOOR, Optimum, Problem
from statclf.numerics.glm.safe_iteration import least_slack, safe_fit
from statclf.numerics.glm.separation import may_be_separated, separating_directions
from statclf.numerics.glm.working_regression import Iterations, WorkingRegression
from statclf.numerics.halving import halved
from statclf.numerics.linalg.least_squares import Solution, Step, refined_in_long_floats

# The largest decrement, in multiples of the tolerance, at which the iteration may stop. IRLS converges only linearly
# for links that are not canonical, so R's sound stops leave some. Smaller limits would cost R's iteration counts.
_DECREMENT_AT_ANY_STOP = 1_000
_DECREMENT_AT_FIRST_STOP = 30

# Relative changes in deviance. A rise below the first is rounding, and two fits within the second are the same fit.
_NO_RISE = 1e-6
_SAME_OPTIMUM = 1e-7

# A well-fitted row this many typical distances out makes the deviance look flat, so R's test stops too soon.
_FAR_OUTLIER = 1e3
# From this distance, its square outweighs the least weight that R gives a row, so R's standard errors are wrong too.
_OVERWHELMING_OUTLIER = 1e7
_STRICT_EPSILON = 1e-12  # This tolerance carries the safe iteration across such a flat stretch.
_TYPICAL_ROWS = 200  # These are enough for a column's typical size, and cost nothing beside a pass.
_SLOW_ITERATIONS = 10  # Ordinary fits take four to eight.

# Within this share of the range of η from an edge, step halving may be all that stopped the iteration.
_NEAR_EDGE = 1e-2
# Once a mean is this many times its response, an inverse Gaussian deviance hardly changes.
_PLATEAU_RATIO = 100
# One mispredicted row whose probability is clamped has a deviance of 55, so a fit with less than this has no such row.
_CLAMPED_ROW_DEVIANCE = 50


# During the iteration


def halve_into_range(
    regression: WorkingRegression, valid_beta: np.ndarray | None, invalid_beta: np.ndarray, invalid_step: Step
) -> tuple[np.ndarray, Step]:
    """Go back towards `valid_beta` until every mean is in range, and return those coefficients and the step from them.

    If no valid coefficients are known, or halving doesn't help, the invalid ones are returned as they came.
    """
    if valid_beta is None:
        return invalid_beta, invalid_step
    found = halved(
        (invalid_beta - valid_beta) / 2,
        evaluate=lambda change: regression.solve(valid_beta + change),
        accepts=lambda step: step.is_valid,
        tries=DEFAULT_MAXIT,
    )
    if found is None:
        return invalid_beta, invalid_step
    change, step = found
    return valid_beta + change, step


def is_false_convergence(problem: Problem, deviances: list[float], next_step: Step) -> bool:
    """Whether the iteration must go on although the last two deviances pass R's test.

    R is wrong to stop if the deviance is small only because of its units, or is flat far from the optimum.
    """
    tolerance = problem.epsilon * problem.deviance_scale(deviances[-1])
    has_settled = abs(deviances[-1] - deviances[-2]) < tolerance
    if has_settled and next_step.decrement < _DECREMENT_AT_ANY_STOP * tolerance:
        return False
    # Where R itself stops, a small decrement is enough, so that a sound fit keeps R's number of iterations.
    r_stopped_earlier = any(
        abs(after - before) < problem.epsilon * (abs(after) + DEVIANCE_FLOOR)
        for before, after in pairwise(deviances[:-1])
    )
    return r_stopped_earlier or not next_step.decrement < _DECREMENT_AT_FIRST_STOP * tolerance


# After the iteration


def rescued(
    problem: Problem,
    start: np.ndarray | None,
    iterations: Iterations | None,
    *,
    finds_separation: bool,
    fit: Callable[[Problem], Optimum],
) -> Optimum:
    """Return the result of IRLS if it is sound, and else a better one. `iterations` is None if IRLS failed.

    `fit` fits a model from the beginning. One rescue applies it to the rows without their outliers.
    """
    if iterations is None:
        safe = safe_fit(problem, start)
        if not finds_separation:
            return safe
        return replace(
            safe, separating_directions=separating_directions(problem, safe.solution.basis, safe.solution.centred)
        )
    plain = _as_optimum(problem, start, iterations)
    next_step = iterations.next_step
    if finds_separation:
        # A caller that asks about separation goes on to summarise the fit, so those sums join the passes below.
        problem.schedule_summary(plain)
    # This is the usual case: the last pass of IRLS has already shown that nothing is wrong.
    if isinstance(next_step, FinalCheck) and next_step.has_only_moderate_rows and plain.deviance <= min(plain.history):
        return plain

    outlier_distance = _outlier_distance_later(problem, plain, next_step.decrement)
    may_have_stalled = _may_have_stalled_later(problem, plain)
    if finds_separation:
        directions = separating_directions(problem, plain.solution.basis, plain.solution.centred, next_step)
        plain = replace(plain, separating_directions=directions)
    distance = outlier_distance()
    is_in_doubt = plain.converged and (distance > _FAR_OUTLIER or may_have_stalled())
    if _has_finished(problem, plain) and not is_in_doubt:
        return plain

    guesses = [start, plain.solution.centred]
    if distance > _OVERWHELMING_OUTLIER:
        guesses.append(_fit_without_outliers(problem, plain, next_step.decrement, fit))
    safe = safe_fit(replace(problem, epsilon=_STRICT_EPSILON) if distance > _FAR_OUTLIER else problem, *guesses)
    return _better_of(problem, plain, safe, distance)


def _as_optimum(problem: Problem, start: np.ndarray | None, iterations: Iterations) -> Optimum:
    """Put the end of the iteration in terms of all the columns, aliased ones included."""
    basis, beta, previous_beta, last_step, next_step, deviances, converged = iterations
    if problem.family.is_linear:
        # One solve is the whole of a linear fit, so the next step is only its rounding error, which this takes out.
        beta = refined_in_long_floats(problem.rows.select(basis.kept), beta + next_step.change, last_step.triangle)
    solution = Solution(basis, basis.with_aliased_zeros(beta), last_step.triangle)
    weighted_at = start if previous_beta is None else basis.with_aliased_zeros(previous_beta)
    return Optimum(solution, weighted_at, deviances, next_step.deviance, converged)


def _has_finished(problem: Problem, plain: Optimum) -> bool:
    """Whether IRLS ended as it should: at its lowest deviance, or where the user's small `maxit` told it to."""
    if not plain.converged and problem.maxit < DEFAULT_MAXIT:
        return True
    is_at_lowest = plain.deviance <= min(plain.history) + _NO_RISE * problem.deviance_scale(plain.deviance)
    # Separated data has no optimum to converge to, so R's last iterate is the answer.
    return is_at_lowest and (plain.converged or plain.separating_directions is not None)


def _better_of(problem: Problem, plain: Optimum, safe: Optimum, outlier_distance: float) -> Optimum:
    """Keep R's result if it is as good as that of the safe iteration, and has sound standard errors."""
    exact_deviance = problem.deviance(plain.solution.centred)
    is_as_good = exact_deviance <= safe.deviance + _SAME_OPTIMUM * problem.deviance_scale(exact_deviance)
    has_sound_errors = outlier_distance < _OVERWHELMING_OUTLIER or plain.separating_directions is not None
    if is_as_good and has_sound_errors and _has_finished(problem, plain):
        return replace(plain, deviance=exact_deviance, boundary=safe.boundary)
    return replace(safe, separating_directions=plain.separating_directions)


# Far outliers


def _outlier_distance_later(problem: Problem, plain: Optimum, decrement: float) -> Callable[[], float]:
    """Find how far out the almost perfectly fitted rows lie, in multiples of a column's typical size.

    A far row of that kind dominates X'WX, so the deviance looks flat long before the other rows are fitted well.
    """

    def distances(block: Block) -> np.ndarray:
        if not len(block.y):
            return block.y
        is_perfect = may_be_separated(problem, block, plain.solution.centred, decrement)
        farthest = np.abs(block.x.dense[is_perfect]).max(axis=0, initial=0.0)
        typical = _median_nonzero_sizes(block.x.dense[:_TYPICAL_ROWS])
        return (farthest / typical)[typical > 0]

    # Such a row slows the iteration, so a fit that converged quickly is spared the pass.
    is_slow = len(plain.history) >= _SLOW_ITERATIONS or 10 * decrement > np.ptp(plain.history[-2:])
    if is_slow and problem.family.can_be_separated:
        return problem.rows.greatest_later(distances)
    return lambda: 0.0


def _median_nonzero_sizes(rows: np.ndarray) -> np.ndarray:
    """For each column, the median size of the values that are not zero, or zero if all are."""
    sizes = np.sort(np.abs(rows), axis=0)
    zeros = (sizes == 0).sum(axis=0)
    middle = (zeros + len(sizes) - 1) // 2
    return sizes[middle, np.arange(len(middle))]


def _fit_without_outliers(
    problem: Problem, plain: Optimum, decrement: float, fit: Callable[[Problem], Optimum]
) -> np.ndarray | None:
    """Fit the rows that are not fitted almost perfectly, or return None if that means all of them or none.

    If these coefficients also put the far rows on their own side, they are the optimum, however far those rows are.
    """
    others = problem.rows.where(lambda block: ~may_be_separated(problem, block, plain.solution.centred, decrement))
    if not 0 < len(others) < len(problem.rows):
        return None
    return fit(replace(problem, rows=others)).solution.centred


# Edges, plateaus and clamped probabilities


def _may_have_stalled_later(problem: Problem, plain: Optimum) -> Callable[[], object]:
    """Find whether the deviance may have stopped changing for some other reason than being at its minimum."""
    family = problem.family
    beta = plain.solution.centred

    def is_on_plateau(block: Block) -> np.ndarray:
        return problem.eta(block, beta) > np.log(_PLATEAU_RATIO * block.y)

    def is_clamped(block: Block) -> np.ndarray:
        return family.is_clamped(block.y, family.link_function.mean(problem.eta(block, beta)))

    if family.edges:
        return lambda: least_slack(problem, beta) < _NEAR_EDGE
    if family.has_plateau:
        return problem.rows.count_later(is_on_plateau)
    # A small weight can hide a clamped row's deviance.
    has_weights = problem.rows.template.weights is not None
    if family.has_probability_link and (plain.deviance > _CLAMPED_ROW_DEVIANCE or has_weights):
        return problem.rows.count_later(is_clamped)
    return lambda: False
