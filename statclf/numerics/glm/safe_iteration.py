"""The safe iteration: Newton steps from a valid start, halved until the deviance falls.

Where η has an edge, a logarithmic barrier that fades away keeps the steps inside, so they can slide along it.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from statclf.errors import StatclfError
from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.linear_programming import maximise
from statclf.numerics.glm.problem import LEAST_WEIGHT, Optimum, Problem
from statclf.numerics.halving import halved, is_near_optimum
from statclf.numerics.linalg.aliasing import Basis
from statclf.numerics.linalg.least_squares import Solution, Working, full_rank, weighted_step

ITERATIONS_PER_MAXIT = 20
_FADE = 0.03


def descend(whole: Problem, *guesses: np.ndarray | None) -> Optimum:
    """The optimum, from a start of its own, or from a guess that is better than where that leads."""
    plain_weights = weighted_step(whole.rows, lambda block: Working(block.weights, block.weights * 0))
    basis, _ = full_rank(plain_weights, whole.rows)
    problem = whole.select(basis.kept)
    estimate = _descend_from(problem, basis, own_start(problem))
    # A deviance that is not convex may have a lower basin. A barrier, though, must start well inside.
    for guess in (guess[basis.kept] for guess in guesses if guess is not None and not problem.family.edges):
        if _valid_deviance(problem, guess) < estimate.deviance - 1e-6 * problem.yardstick(estimate.deviance):
            estimate = _descend_from(problem, basis, guess)
    return estimate


def _descend_from(problem: Problem, basis: Basis, coefficients: np.ndarray) -> Optimum:
    history: list[float] = []
    slacks = []
    converged = True
    for barrier in _barriers(problem, problem.deviance(coefficients)):
        coefficients, converged = _minimise(problem, coefficients, barrier, history)
        slacks.append(least_slack(problem, coefficients))
    # A row that the optimum presses against the edge comes closer each time the barrier fades.
    boundary = len(slacks) > 1 and slacks[-1] < slacks[-2] / 2
    centred = basis.spread(coefficients)
    solution = Solution(basis, centred, problem.exact_triangle(coefficients))
    deviance = problem.deviance(coefficients)
    return Optimum(solution, centred, tuple(history), deviance, converged, boundary, is_exact=True)


def _barriers(problem: Problem, deviance: float) -> Iterator[float]:
    if not problem.family.edges:
        return iter([0.0])
    last = 1e-10 * problem.yardstick(deviance) / np.sqrt(len(problem.rows))
    count = int(np.log(1e-8 * np.sqrt(len(problem.rows))) / np.log(_FADE)) + 1
    return iter(last / _FADE ** np.arange(count, -1, -1))


def _minimise(problem: Problem, at: np.ndarray, barrier: float, history: list[float]) -> tuple[np.ndarray, bool]:
    def working(block: Block, coefficients: np.ndarray) -> Working:
        return newton(problem.family, block, problem.eta(block, coefficients), barrier)

    def step_from(coefficients: np.ndarray) -> tuple[np.ndarray, float, float]:
        step = weighted_step(problem.rows, lambda block: working(block, coefficients))
        rise = problem.rows.greatest(lambda block: block.x @ step.change) if problem.family.has_plateau else 0.0
        return step.change / max(1.0, rise), step.decrement, step.deviance

    def lowered(start: np.ndarray, change: np.ndarray, most: float, is_near: bool) -> np.ndarray | None:
        def objective(change: np.ndarray) -> float:
            return problem.rows.total(lambda block: working(block, start + change).deviance)

        found = halved(change, objective, lambda level: level <= most, is_near=is_near)
        return None if found is None else start + found[0]

    while len(history) < ITERATIONS_PER_MAXIT * problem.maxit:
        change, decrement, level = step_from(at)
        yardstick = problem.yardstick(history[-1] if history else problem.deviance(at))
        is_near = not barrier and is_near_optimum(decrement, yardstick)
        moved = lowered(at, change, level + 1e-15 * yardstick, is_near)
        if moved is None:
            return at, is_near or decrement < problem.epsilon * yardstick
        at = moved
        history.append(problem.deviance(at))
        if decrement < (barrier / 100 or max(1e-4 * problem.epsilon, 1e-15) * yardstick):
            return at, True
    return at, False


def newton(family: Family, block: Block, eta: np.ndarray, barrier: float = 0.0) -> Working:
    """Each row's observed curvature and score, where Fisher scoring has their expectations and may crawl or cycle."""
    y = block.y
    curve = family.curve
    expected, residuals, deviance = family.working(y, block.weights, eta)
    if curve.logs:
        log_mu, log_rest, log_slope = curve.logs(eta)
        rise = np.exp(log_slope - log_mu)
        fall = np.exp(log_slope - log_rest)
        bend = curve.bend(eta)
        # far out, the unused one may overflow
        rise = np.where(y > 0, rise, 0.0)
        fall = np.where(y < 1, fall, 0.0)
        score = block.weights * (y * rise - (1 - y) * fall)
        observed = block.weights * (y * rise * (rise - bend) + (1 - y) * fall * (fall + bend))
        # A held weight would slow a well-predicted row's steps, and is too light to limit a mispredicted row's.
        expected = np.clip(np.abs(score), LEAST_WEIGHT * block.weights, np.maximum(expected, 1e-3 * np.abs(score)))
        deviance = block.weights @ family.unit_deviances(y, eta)
    else:
        mu = curve.mean(eta)
        score = expected * residuals
        steepening = curve.slope(eta) * family.distribution.variance_slope(mu) / family.distribution.variance(mu)
        observed = expected - score * (curve.bend(eta) - steepening)
    # Where the deviance curves the wrong way, its size still says how far a step can be trusted.
    curvature = np.fmax(np.abs(observed), 1e-3 * expected)
    for inwards, slack, touches in _slacks(family, y, eta):
        score = score + touches * barrier * inwards / slack
        curvature = curvature + touches * barrier / slack**2
        deviance -= 2 * barrier * np.log(slack[touches]).sum()
    return Working(curvature, score / curvature, deviance)


def _slacks(family: Family, y: np.ndarray, eta: np.ndarray) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
    for edge, inwards, response in family.edges:
        yield inwards, inwards * (eta - edge), np.full(len(y), True) if response is None else y == response


def least_slack(problem: Problem, coefficients: np.ndarray) -> float:
    """How near a row comes to an edge that it can touch, relative to the farthest row."""

    def extremes(block: Block) -> np.ndarray:
        slacks = _slacks(problem.family, block.y, problem.eta(block, coefficients))
        return np.array(
            [(-slack[touches].min(initial=np.inf), slack.max(initial=-np.inf)) for _, slack, touches in slacks]
        )

    if not problem.family.edges:
        return np.inf
    minus_nearest, farthest = problem.rows.greatest(extremes)
    # If every row is at the edge, the farthest is no measure.
    return -minus_nearest / (farthest if problem.constant_deviance else 1.0)


def _valid_deviance(problem: Problem, coefficients: np.ndarray) -> float:
    held = problem.rows.total(lambda block: problem.working(block, coefficients).deviance)
    return problem.deviance(coefficients) if np.isfinite(held) else np.inf


def own_start(problem: Problem) -> np.ndarray:
    def nearest_constant(share_of_offset: float) -> np.ndarray:
        def working(block: Block) -> Working:
            return Working(block.weights, np.full(len(block.y), level) - share_of_offset * block.offset)

        return weighted_step(problem.rows, working).change

    level = _typical_eta(problem)
    deviance = partial(_valid_deviance, problem)
    best = min([nearest_constant(1), nearest_constant(0)], key=deviance)
    if np.isinf(deviance(best)):
        best = _interior_point(problem, level)
    if np.isinf(deviance(best)):
        raise StatclfError(
            f"No coefficients give valid means for every row under the {problem.family.link} link of the "
            f"{problem.family.family} family. Add an intercept, or choose another link."
        )
    return best


def _typical_eta(problem: Problem) -> float:
    """The link of the mean response, or of something near it that is valid."""
    family = problem.family
    size = problem.rows.total(lambda block: np.abs(block.y).sum()) / len(problem.rows)
    low, high = family.distribution.mean_range
    with np.errstate(all="ignore"):
        etas = [family.linkfun(mean)[0] for mean in (problem.mean, size, 0.5) if low < mean < high]
    return next(eta for eta in etas if np.isfinite(eta) and np.isfinite(family.linkinv(eta)[0]))


def _interior_point(problem: Problem, level: float) -> np.ndarray:
    """Coefficients that keep every η as far inside its range as they can, up to the distance of `level`."""
    edges = [(edge, inwards) for edge, inwards, _ in problem.family.edges] or [(0.0, 1.0)]
    width = problem.rows.columns.width

    def constraints(block: Block) -> np.ndarray:
        """On the coefficients, a constant 1 and the margin."""
        x = block.x.toarray()
        ones = np.ones(len(block.y))
        return np.vstack([np.column_stack([way * x, way * (block.offset - edge) * ones, -ones]) for edge, way in edges])

    bounds: list[tuple[float | None, float | None]] = [*[(None, None)] * width, (1, 1), (None, abs(level))]
    objective = np.append(np.zeros(width), [0, 1])
    guess = np.append(np.zeros(width), [1, 0])
    return maximise(objective, problem.rows.narrowed(), constraints, bounds, guess, 1e-6)[:width]
