"""Firth's penalised binomial regression (Biometrika 80, 1993), whose estimates are finite even under separation.

The fit maximises the log-likelihood plus half the log-determinant of the information X'WX. That is, it minimises the

    penalised deviance = deviance − log det(X'WX).

The score of the penalty is exact and cheap, since it needs only each row's leverage. Its Hessian is not, so each step
starts from an approximation and corrects it by how the score changed over the last steps (L-BFGS).
"""

from typing import NamedTuple

import numpy as np

from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.problem import LEAST_WEIGHT, Optimum, Problem
from statclf.numerics.glm.safe_iteration import ITERATIONS_PER_MAXIT, newton_regression
from statclf.numerics.halving import halved, is_near_optimum
from statclf.numerics.linalg.least_squares import Solution, Step, Working, full_rank, weighted_step
from statclf.numerics.linalg.triangles import solve_triangle

# L-BFGS corrects the Hessian by this many past steps.
_REMEMBERED_STEPS = 8
# A row with a greater leverage can raise a second peak of the penalised likelihood.
_HIGH_LEVERAGE = 0.25
# A step moves no linear predictor by more than this, or than the largest one so far. A longer step could leap to where
# the probabilities have no digits left.
_LONGEST_MOVE = 5.0
# An unpenalised estimate may be on its way to infinity, so as a start it is shrunk until no η is larger than this.
_LARGEST_STARTING_ETA = 100


class PenalisedPeak(NamedTuple):
    coefficients: np.ndarray
    history: tuple[float, ...]  # the penalised deviance after each iteration
    converged: bool


class _Point(NamedTuple):
    coefficients: np.ndarray
    penalised_deviance: float
    triangle: np.ndarray  # R, where R'R = X'WX


def fit_firth(problem: Problem, start: np.ndarray | None = None) -> Optimum:
    """Fit by Firth's method, from `start` for the centred columns or else from R's usual first guess at η."""

    def regression_of_start(block: Block) -> Working:
        return Working(problem.working(block, None).weights, problem.eta(block, start) - block.offset)

    basis, first = full_rank(weighted_step(problem.rows, regression_of_start), problem.rows)
    unaliased = problem.select(basis.kept)
    peak = maximise_penalised(unaliased, first.change)
    if _greatest_leverage(unaliased, peak.coefficients) > _HIGH_LEVERAGE:
        peak = _higher_of_two_peaks(unaliased, peak)
    centred = basis.with_aliased_zeros(peak.coefficients)
    solution = Solution(basis, centred, unaliased.exact_triangle(peak.coefficients))
    deviance = unaliased.deviance(peak.coefficients)
    return Optimum(solution, centred, peak.history, deviance, peak.converged, is_exact=True)


def firth_without(problem: Problem, solution: Solution, columns: np.ndarray) -> tuple[float, int]:
    """Refit a `solution` without all but these `columns`, and return the penalised deviance and the rank.

    The other coefficients are held at zero, and the penalty stays that of the whole model, as in the likelihood ratio
    test of Heinze and Schemper (2002).
    """
    basis = solution.basis
    unaliased = problem.select(basis.kept)
    zeros = np.zeros(basis.rank)
    is_dropped = ~np.isin(basis.kept, columns)
    if is_dropped.all():
        return _evaluate(unaliased, zeros).penalised_deviance, 0
    # It is the coefficients of the columns as given that must be zero, and these rows give them from the centred ones.
    uncentring = basis.uncentred(np.eye(len(basis.is_kept)))
    constraints = uncentring[np.ix_(basis.kept[is_dropped], basis.kept)]
    peak = maximise_penalised(unaliased, zeros, constraints if is_dropped.any() else None)
    return peak.history[-1], int(basis.rank - is_dropped.sum())


def maximise_penalised(problem: Problem, start: np.ndarray, constraints: np.ndarray | None = None) -> PenalisedPeak:
    """Climb to the nearest peak, keeping `constraints @ coefficients` as it is at the start."""
    here = _evaluate(problem, start)
    history: list[float] = []
    moves: list[np.ndarray] = []
    scores: list[np.ndarray] = []
    while len(history) < ITERATIONS_PER_MAXIT * problem.maxit:
        step = _approximate_newton_step(problem, here)
        scores.append(step.triangle.T @ step.effects)
        change = _lbfgs_step(step.triangle, moves[-_REMEMBERED_STEPS:], scores[-_REMEMBERED_STEPS - 1 :], constraints)
        decrement = change @ scores[-1]  # the fall in penalised deviance that the step promises
        is_near = is_near_optimum(decrement, abs(here.penalised_deviance) + 1)
        found = _descend(problem, here, change, is_near)
        if found is None:
            history.append(here.penalised_deviance)
            return PenalisedPeak(here.coefficients, tuple(history), is_near or decrement < problem.epsilon)
        move, here = found
        moves.append(move)
        history.append(here.penalised_deviance)
        if decrement < max(problem.epsilon**2, 1e-24) * (abs(here.penalised_deviance) + 1):
            return PenalisedPeak(here.coefficients, tuple(history), True)
    return PenalisedPeak(here.coefficients, tuple(history), decrement < problem.epsilon)


def _evaluate(problem: Problem, coefficients: np.ndarray) -> _Point:
    triangle = problem.exact_triangle(coefficients)
    with np.errstate(all="ignore"):
        log_determinant = 2 * np.log(np.abs(np.diag(triangle))).sum()
        penalised_deviance = problem.deviance(coefficients) - log_determinant
    return _Point(coefficients, penalised_deviance if np.isfinite(penalised_deviance) else np.inf, triangle)


def _approximate_newton_step(problem: Problem, here: _Point) -> Step:
    """Sum the exact penalised score, and a Hessian in which each row has extra trials, as many as its leverage."""
    inverse_triangle = solve_triangle(here.triangle, np.eye(len(here.triangle)))
    link = problem.family.link_function

    def working(block: Block) -> Working:
        assert link.logs
        eta = problem.eta(block, here.coefficients)
        weights = problem.exact_weights(block, here.coefficients)
        leverages = weights * block.x.squared_lengths(inverse_triangle)
        # A row's weight is μ′² / (μ (1 − μ)). The penalty's score is its leverage times half the slope of log(weight).
        log_mu, log_complement, log_slope = link.logs(eta)
        half_slope = (
            link.relative_curvature(eta) - (np.exp(log_slope - log_mu) - np.exp(log_slope - log_complement)) / 2
        )
        half_slope[weights <= LEAST_WEIGHT * block.weights] = 0  # There the weight is held constant.
        own_curvature, own_target, _ = newton_regression(problem.family, block, eta)
        score = own_curvature * own_target + leverages * half_slope
        curvature = own_curvature + leverages * weights / block.weights
        return Working(curvature, score / curvature)

    return weighted_step(problem.rows, working)


def _lbfgs_step(
    triangle: np.ndarray, moves: list[np.ndarray], scores: list[np.ndarray], constraints: np.ndarray | None
) -> np.ndarray:
    """The step under the Hessian R'R, corrected by how the score fell over each of the last moves.

    This is the two-loop recursion of Nocedal and Wright (Numerical Optimization, algorithm 7.4).
    """
    falls = -np.diff(scores, axis=0)
    # A move along which the objective curves the wrong way would make the corrected Hessian indefinite.
    pairs = [(move, fall) for move, fall in zip(moves, falls, strict=True) if move @ fall > 0]
    direction = scores[-1].copy()
    alphas = []
    for move, fall in reversed(pairs):
        alpha = move @ direction / (move @ fall)
        direction -= alpha * fall
        alphas.append(alpha)
    direction = _solve_within_constraints(triangle, direction, constraints)
    for (move, fall), alpha in zip(pairs, reversed(alphas), strict=True):
        beta = fall @ direction / (move @ fall)
        direction = direction + move * (alpha - beta)
    return direction


def _solve_within_constraints(triangle: np.ndarray, score: np.ndarray, constraints: np.ndarray | None) -> np.ndarray:
    """Newton's step under the Hessian R'R, among the directions that leave `constraints @ coefficients` unchanged."""
    effects = solve_triangle(triangle, score, transposed=True)
    if constraints is not None:
        forbidden = np.linalg.qr(solve_triangle(triangle, np.atleast_2d(constraints).T, transposed=True))[0]
        effects = effects - forbidden @ (forbidden.T @ effects)
    return solve_triangle(triangle, effects)


def _descend(problem: Problem, here: _Point, change: np.ndarray, is_near: bool) -> tuple[np.ndarray, _Point] | None:
    """Cap the change, and halve it until the penalised deviance is no higher. Return it with the point it reaches."""
    longest = max(_LONGEST_MOVE, _largest_eta(problem, here.coefficients))
    capped = change / max(1.0, _largest_eta(problem, change) / longest)
    # The determinant is no more exact than this.
    highest = here.penalised_deviance + 1e-10 * (abs(here.penalised_deviance) + 1)
    return halved(
        capped,
        lambda change: _evaluate(problem, here.coefficients + change),
        lambda there: there.penalised_deviance <= highest,
        is_near=is_near,
        tries=30,
    )


def _largest_eta(problem: Problem, coefficients: np.ndarray) -> float:
    """The largest size of a linear predictor, without the offset."""
    return problem.rows.greatest(lambda block: np.abs(block.x @ coefficients))


# A rescue: the peak that was climbed may be one that a single row of high leverage has raised.


def _greatest_leverage(problem: Problem, coefficients: np.ndarray) -> float:
    inverse_triangle = solve_triangle(problem.exact_triangle(coefficients), np.eye(len(coefficients)))

    def leverages(block: Block) -> np.ndarray:
        return problem.exact_weights(block, coefficients) * block.x.squared_lengths(inverse_triangle)

    return problem.rows.greatest(leverages)


def _higher_of_two_peaks(problem: Problem, peak: PenalisedPeak) -> PenalisedPeak:
    """Climb again from the unpenalised estimate, which lies on the side of the other peak if there is one."""
    unpenalised = fit_glm(problem).solution.centred
    start = unpenalised / max(1.0, _largest_eta(problem, unpenalised) / _LARGEST_STARTING_ETA)
    other = maximise_penalised(problem, start)
    clearly_lower = peak.history[-1] - 1e-6 * (abs(peak.history[-1]) + 1)
    return other if other.converged and other.history[-1] < clearly_lower else peak
