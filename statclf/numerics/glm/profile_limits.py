"""All the limits of a generalised linear model's profile intervals at once, a pass over the rows for each round.

In coordinates where the information at the estimate is the identity, the deviance is nearly a squared length. A limit
is the point furthest along one direction at which the deviance has risen by the given amount. From the quadratic
guess, each round steps across that direction towards the least deviance, and along it towards the right rise.
"""

import numpy as np

from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.problem import Optimum, Problem

_ROUNDS = 14
_TOLERANCE = 1e-10  # of the last change in a limit, relative to its distance from the estimate
_HELD = 1e-7  # A wrong prediction this sure has lost the digits that a limit needs.
_PART_CELLS = 30_000  # which stay in the cache


def profile_distances(problem: Problem, optimum: Optimum, columns: np.ndarray, reaches: np.ndarray) -> np.ndarray:
    """How far each of these coefficients must move for the signed root of the rise in deviance to be its `reaches`.

    NaN marks a limit that has not settled, as where the profile is far from quadratic or leaves the valid means.
    """
    solution = optimum.solution
    directions = solution.basis.uncentred(solution.root)[columns] * np.sign(reaches)[:, None]
    errors = np.hypot.reduce(directions, axis=1)
    directions = directions / errors[:, None]
    goals = np.abs(reaches)
    points = directions * goals[:, None]
    found = np.full(len(goals), np.nan)
    open_ = np.arange(len(goals))
    last_steps = np.zeros_like(points)
    last_pulls = np.zeros_like(points)
    for _ in range(_ROUNDS):
        rises, scores = _rises_and_scores(problem, optimum, points @ solution.root.T)
        scores = scores @ solution.root
        with np.errstate(all="ignore"):
            along = _dots(points, directions)
            slopes = -_dots(scores, directions)
            pulls = scores + slopes[:, None] * directions
            steps = _secant_steps(pulls, last_steps, last_pulls - pulls)
            gains = _dots(steps, pulls)
            roots = np.sqrt(rises - gains)
            growth = (goals - roots) * roots / slopes / along
            is_done = (np.abs(growth) < _TOLERANCE) & (np.abs(gains) < _TOLERANCE * goals**2)
            found[open_[is_done]] = (along * (1 + growth))[is_done]
            goes_on = ~is_done & (np.abs(growth) < 1)
        # A long move along the direction changes the pulls too, so the step across then says little of the curvature.
        is_telling = (np.abs(growth) * along) ** 2 < gains
        points = (points + steps) * (1 + growth)[:, None]
        last_steps = (steps * is_telling[:, None])[goes_on]
        last_pulls = pulls[goes_on]
        points = points[goes_on]
        directions = directions[goes_on]
        goals = goals[goes_on]
        open_ = open_[goes_on]
        if not len(open_):
            break
    return found * errors * np.sign(reaches)


def _dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, right)


def _secant_steps(pulls: np.ndarray, steps: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """Newton's steps under the identity, corrected by BFGS for how the pulls responded to the last `steps`."""
    curvatures = _dots(steps, responses)
    shares = np.where(curvatures > 0, 1 / curvatures, 0)
    first = shares * _dots(steps, pulls)
    rest = pulls - first[:, None] * responses
    return rest + (first - shares * _dots(responses, rest))[:, None] * steps


def _rises_and_scores(problem: Problem, optimum: Optimum, moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """After each move from the estimate. The rise in deviance is NaN if some mean is out of range or held."""
    family = problem.family
    distribution = problem.family.distribution
    length = max(_PART_CELLS // len(moves), 64)

    def of_block(block: Block) -> tuple[np.ndarray, np.ndarray]:
        eta = problem.eta(block, optimum.solution.centred)
        before = distribution.deviance(block.y, family.curve.mean(eta))
        rises = np.zeros(len(moves))
        scores = np.zeros(moves.T.shape)
        for start in range(0, len(eta), length):
            at = slice(start, start + length)
            x = block.x[at]
            y = block.y[at, None]
            weights = block.weights[at]
            mu, slope = family.curve.mean_and_slope(x @ moves.T + eta[at, None])
            rises += np.where(
                _are_sound(family, y, mu), np.dot(weights, distribution.deviance(y, mu) - before[at, None]), np.nan
            )
            errors = y - mu if family.is_steady else (y - mu) * slope / distribution.variance(mu)
            scores += x.transposed_times(weights[:, None] * errors)
        return rises, scores.T

    return problem.rows.total(of_block)


def _are_sound(family: Family, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    (low, high) = family.distribution.mean_range
    least = mu.min(axis=0)
    most = mu.max(axis=0)
    is_inside = (low < least) & (most < high)
    may_be_held = family.curve.logs is not None and not _HELD < least.min() <= most.max() < 1 - _HELD
    return is_inside & ~family.is_held(y, mu, _HELD).any(axis=0) if may_be_held else is_inside
