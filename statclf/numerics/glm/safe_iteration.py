"""The safe iteration, which fits a generalised linear model where plain IRLS (`irls.py`) fails or stalls.

It is Newton's method from a start that is known to be valid, with each step halved until the deviance falls. So it
cannot diverge or cycle, but it takes more passes over the rows than IRLS.

Some links allow only part of the line for the linear predictor η, and the optimum may lie on the edge of that range.
A row's slack is its distance from the edge. There the iteration minimises

    deviance − 2 × barrier × Σ log(slack)

for smaller and smaller values of `barrier`. That keeps the steps inside, and lets them slide along the edge.
A step's decrement is the fall in this objective that the step promises.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from statclf.errors import StatclfError
from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.families import Edge, Family
from statclf.numerics.glm.linear_programming import Bounds, maximise
from statclf.numerics.glm.problem import LEAST_WEIGHT, Optimum, Problem
from statclf.numerics.halving import halved, is_near_optimum
from statclf.numerics.linalg.aliasing import Basis
from statclf.numerics.linalg.least_squares import Solution, Working, prior_basis, weighted_step

# Halved steps and a series of barriers need many more iterations than IRLS, so each unit of `maxit` allows this many.
ITERATIONS_PER_MAXIT = 20
_BARRIER_RATIO = 0.03  # Each barrier is this share of the one before.
# A row's curvature is kept above this share of its working weight, so that a flat stretch gives no endless step.
_LEAST_CURVATURE = 1e-3


def safe_fit(problem: Problem, *guesses: np.ndarray | None) -> Optimum:
    """Return the optimum from a start of its own, or from any of the guesses that is better than where that leads."""
    basis = prior_basis(problem.rows)
    problem = problem.select(basis.kept)
    estimate = _fit_from(problem, basis, valid_start(problem))
    if problem.family.edges:
        return estimate  # A barrier must start well inside the range, and a guess may lie on its edge.
    # A deviance that is not convex may have a lower minimum elsewhere.
    for guess in guesses:
        if guess is None:
            continue
        start = guess[basis.kept]
        if _deviance_if_valid(problem, start) < estimate.deviance - 1e-6 * problem.deviance_scale(estimate.deviance):
            estimate = _fit_from(problem, basis, start)
    return estimate


def _fit_from(problem: Problem, basis: Basis, coefficients: np.ndarray) -> Optimum:
    """Minimise under each barrier in turn. `problem` has only the columns that `basis` keeps."""
    history: list[float] = []
    slacks = []
    converged = True
    for barrier in _barriers(problem, problem.deviance(coefficients)):
        coefficients, converged = _minimise(problem, coefficients, barrier, history)
        slacks.append(least_slack(problem, coefficients))
    # A row that the optimum presses against the edge comes closer each time the barrier is lowered.
    boundary = len(slacks) > 1 and slacks[-1] < slacks[-2] / 2
    centred = basis.with_aliased_zeros(coefficients)
    solution = Solution(basis, centred, problem.exact_triangle(coefficients))
    deviance = problem.deviance(coefficients)
    return Optimum(solution, centred, tuple(history), deviance, converged, boundary, is_exact=True)


def _barriers(problem: Problem, deviance: float) -> np.ndarray:
    """Return the falling series of barriers, or a single 0 if η has no edge.

    The first is at least a hundredth of the deviance per row, and the last is too small to show in any result. `count`
    is the number of falls by `_BARRIER_RATIO` that lead from the one to the other.
    """
    if not problem.family.edges:
        return np.zeros(1)
    root_of_rows = np.sqrt(len(problem.rows))
    last = 1e-10 * problem.deviance_scale(deviance) / root_of_rows
    count = int(np.log(1e-8 * root_of_rows) / np.log(_BARRIER_RATIO)) + 1
    return last / _BARRIER_RATIO ** np.arange(count, -1, -1)


def _minimise(
    problem: Problem, coefficients: np.ndarray, barrier: float, history: list[float]
) -> tuple[np.ndarray, bool]:
    """Take Newton steps under one barrier. Return the last coefficients, and whether they converged.

    The deviance after each step is appended to `history`.
    """
    while len(history) < ITERATIONS_PER_MAXIT * problem.maxit:
        change, decrement, objective = _newton_step(problem, barrier, coefficients)
        scale = problem.deviance_scale(history[-1] if history else problem.deviance(coefficients))
        is_near = not barrier and is_near_optimum(decrement, scale)
        moved = _line_search(problem, barrier, coefficients, change, objective + 1e-15 * scale, is_near)
        if moved is None:
            return coefficients, is_near or decrement < problem.epsilon * scale
        coefficients = moved
        history.append(problem.deviance(coefficients))
        # Under a barrier there is no use in being much more exact than the barrier is.
        tolerance = barrier / 100 if barrier else max(1e-4 * problem.epsilon, 1e-15) * scale
        if decrement < tolerance:
            return coefficients, True
    return coefficients, False


def _newton_step(problem: Problem, barrier: float, coefficients: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Return Newton's change in the coefficients, its decrement, and the objective before the change."""
    step = weighted_step(problem.rows, partial(_newton_at, problem, barrier, coefficients))
    change = step.change
    if problem.family.has_plateau:
        # A long step could land where the deviance is flat, so no η may rise by more than 1.
        largest_rise = problem.rows.greatest(lambda block: block.x @ step.change)
        change = change / max(1.0, largest_rise)
    return change, step.decrement, step.deviance


def _line_search(
    problem: Problem, barrier: float, start: np.ndarray, change: np.ndarray, ceiling: float, is_near: bool
) -> np.ndarray | None:
    """Halve the change until the objective is at most `ceiling`. Return the coefficients there, or else None."""

    def objective(change: np.ndarray) -> float:
        return problem.rows.total(lambda block: _newton_at(problem, barrier, start + change, block).deviance)

    found = halved(change, objective, lambda value: value <= ceiling, is_near=is_near)
    return None if found is None else start + found[0]


# The derivatives of each row's log-likelihood with respect to η


def _newton_at(problem: Problem, barrier: float, coefficients: np.ndarray, block: Block) -> Working:
    return newton_regression(problem.family, block, problem.eta(block, coefficients), barrier)


def newton_regression(family: Family, block: Block, eta: np.ndarray, barrier: float = 0.0) -> Working:
    """Return the weighted regression that gives a step of Newton's method, and the block's share of the objective.

    The weights are each row's observed curvature. IRLS uses the expected curvature, and so may crawl or cycle.
    """
    derivatives = _probability_derivatives if family.has_probability_link else _mean_derivatives
    score, observed, expected, objective = derivatives(family, block, eta)
    # Where the deviance curves the wrong way, the size of the curvature still says how far a step can be trusted.
    curvature = np.fmax(np.abs(observed), _LEAST_CURVATURE * expected)
    for inwards, slack, can_touch in _slacks(family, block.y, eta):
        score = score + can_touch * barrier * inwards / slack
        curvature = curvature + can_touch * barrier / slack**2
        objective -= 2 * barrier * np.log(slack[can_touch]).sum()
    return Working(curvature, score / curvature, objective)


def _mean_derivatives(
    family: Family, block: Block, eta: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Return each row's score, observed curvature and expected curvature, and the block's deviance."""
    link = family.link_function
    distribution = family.distribution
    expected, residuals, deviance = family.working(block.y, block.weights, eta)
    mu = link.mean(eta)
    score = expected * residuals
    log_variance_slope = link.slope(eta) * distribution.variance_slope(mu) / distribution.variance(mu)
    observed = expected - score * (link.relative_curvature(eta) - log_variance_slope)
    return score, observed, expected, deviance


def _probability_derivatives(
    family: Family, block: Block, eta: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Return what `_mean_derivatives` does, from logarithms that stay exact where the link clamps a probability μ."""
    assert family.link_function.logs is not None
    y = block.y
    log_mu, log_rest, log_slope = family.link_function.logs(eta)
    slope_growth = family.link_function.relative_curvature(eta)  # μ″ / μ′
    # These are the slopes of log μ and of −log(1 − μ). Far out, the one that a row doesn't use may overflow.
    rise = np.where(y > 0, np.exp(log_slope - log_mu), 0.0)
    fall = np.where(y < 1, np.exp(log_slope - log_rest), 0.0)
    score = block.weights * (y * rise - (1 - y) * fall)
    observed = block.weights * (y * rise * (rise - slope_growth) + (1 - y) * fall * (fall + slope_growth))
    # A clamped working weight would slow a well-predicted row's steps, and is too light to limit a mispredicted row's.
    # So the size of the score stands in for it, between these limits.
    working_weights = family.working(y, block.weights, eta).weights
    upper_limit = np.maximum(working_weights, _LEAST_CURVATURE * np.abs(score))
    expected = np.clip(np.abs(score), LEAST_WEIGHT * block.weights, upper_limit)
    return score, observed, expected, block.weights @ family.unit_deviances(y, eta)


# Edges


def _slacks(family: Family, y: np.ndarray, eta: np.ndarray) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
    """For each edge, yield the sign of a move inwards, each row's slack, and a mask of the rows that can touch it."""
    for edge in family.edges:
        can_touch = np.full(len(y), True) if edge.response is None else y == edge.response
        yield edge.inwards, edge.inwards * (eta - edge.eta), can_touch


def least_slack(problem: Problem, coefficients: np.ndarray) -> float:
    """Return how near any row comes to an edge that it can touch, relative to the row that is farthest from one."""
    if not problem.family.edges:
        return np.inf

    def extremes(block: Block) -> np.ndarray:
        by_edge = []
        for _, slack, can_touch in _slacks(problem.family, block.y, problem.eta(block, coefficients)):
            by_edge.append((-slack[can_touch].min(initial=np.inf), slack.max(initial=-np.inf)))
        return np.array(by_edge)

    minus_nearest, farthest = problem.rows.greatest(extremes)
    # If the response has only one value, every row may be at the edge, and the farthest is no measure.
    return -minus_nearest / (farthest if problem.constant_deviance else 1.0)


# The start


def valid_start(problem: Problem) -> np.ndarray:
    """Return coefficients that give every row a valid mean, as near to the mean response as is easy to find."""
    typical_eta = _typical_eta(problem)
    deviance = partial(_deviance_if_valid, problem)

    def nearest_to_typical(share_of_offset: float) -> np.ndarray:
        def working(block: Block) -> Working:
            return Working(block.weights, np.full(len(block.y), typical_eta) - share_of_offset * block.offset)

        return weighted_step(problem.rows, working).change

    # The first candidate tries to cancel the offset, and the second leaves it alone.
    best = min([nearest_to_typical(1), nearest_to_typical(0)], key=deviance)
    if np.isinf(deviance(best)):
        best = _interior_point(problem, typical_eta)
    if np.isinf(deviance(best)):
        raise StatclfError(
            f"No coefficients give valid means for every row under the {problem.family.link} link of the "
            f"{problem.family.family} family. Add an intercept, or choose another link."
        )
    return best


def _deviance_if_valid(problem: Problem, coefficients: np.ndarray) -> float:
    """Return the exact deviance, or infinity if any mean is out of range."""
    as_in_irls = problem.rows.total(lambda block: problem.working(block, coefficients).deviance)
    return problem.deviance(coefficients) if np.isfinite(as_in_irls) else np.inf


def _typical_eta(problem: Problem) -> float:
    """Return the link of the mean response. If that is not valid, try the mean size of the response, and then 1/2."""
    family = problem.family
    mean_size = problem.rows.total(lambda block: np.abs(block.y).sum()) / len(problem.rows)
    low, high = family.distribution.mean_range
    with np.errstate(all="ignore"):
        etas = [family.linkfun(mean)[0] for mean in (problem.mean, mean_size, 0.5) if low < mean < high]
    return next(eta for eta in etas if np.isfinite(eta) and np.isfinite(family.linkinv(eta)[0]))


def _interior_point(problem: Problem, typical_eta: float) -> np.ndarray:
    """Return coefficients that keep every η as far inside its range as they can, up to a margin of |typical_eta|.

    This is a linear programme. Its unknowns are the coefficients, a constant 1 that carries the offset, and the margin.
    """
    # A link with no edge that an optimum can touch may still need η to be positive.
    edges = problem.family.edges or [Edge(0.0, 1.0, None)]
    width = problem.rows.columns.width

    def constraints(block: Block) -> np.ndarray:
        x = block.x.toarray()
        ones = np.ones(len(block.y))
        slack_less_margin = [
            np.column_stack([edge.inwards * x, edge.inwards * (block.offset - edge.eta) * ones, -ones])
            for edge in edges
        ]
        return np.vstack(slack_less_margin)

    unbounded = [(None, None)] * width
    bounds: Bounds = [*unbounded, (1, 1), (None, abs(typical_eta))]
    objective = np.append(np.zeros(width), [0, 1])
    guess = np.append(np.zeros(width), [1, 0])
    return maximise(objective, problem.rows.in_short_blocks(), constraints, bounds, guess, 1e-6)[:width]
