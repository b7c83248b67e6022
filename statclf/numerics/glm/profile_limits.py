"""The limits of a generalised linear model's profile likelihood intervals, all solved at once.

A coefficient's limit is the value at which the deviance, minimised over the other coefficients, has risen by a given
amount. `confint` could refit the model for many values of each. This shortcut instead improves every limit in the same
pass over the rows, after the idea of Venzon and Moolgavkar (1988), and leaves any that do not converge to the caller.

It works in *whitened* coordinates, where the estimate is the origin and its information is the identity. There the
rise in deviance is nearly a point's squared length, and each coefficient grows along one *direction*. So the first
guess at a limit lies on that direction, at the root of the wanted rise. Each round then makes two corrections:

1. a step *across* the direction, which leaves the coefficient as it is and minimises the deviance over the others;
2. a stretch *along* it, which brings the root of the rise to the wanted value by Newton's method.
"""

from dataclasses import dataclass, fields, replace

import numpy as np

from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.problem import Optimum, Problem

# A limit that needs more rounds than this is far from quadratic, and is better searched for alone.
_MOST_ROUNDS = 14
# A limit has converged once it changes by less than this share of its distance from the estimate.
_TOLERANCE = 1e-10
# An observed outcome that is given a smaller probability has lost the digits that a limit needs.
_LEAST_PROBABILITY = 1e-7
# The rows are taken so few at a time that their linear predictors, for all the limits, stay in the cache.
_CHUNK_CELLS = 30_000


@dataclass
class _OpenLimits:
    """The limits that are still sought. Every array has a row for each."""

    places: np.ndarray  # among the results
    directions: np.ndarray  # of length 1
    wanted_roots: np.ndarray  # of the rise in deviance
    points: np.ndarray
    # The last step across the direction, and the score that it answered, which together measure the curvature.
    last_steps: np.ndarray
    last_scores: np.ndarray

    def where(self, chosen: np.ndarray) -> "_OpenLimits":
        return _OpenLimits(*(getattr(self, field.name)[chosen] for field in fields(self)))


def profile_distances(problem: Problem, optimum: Optimum, columns: np.ndarray, signed_roots: np.ndarray) -> np.ndarray:
    """Find how far the coefficient of each of `columns` must move for the deviance to rise by its `signed_roots`².

    The sign of the root says which way to move. NaN marks a limit that has not converged, as where the profile is far
    from quadratic or leaves the valid means.
    """
    whitening = optimum.solution.root
    signs = np.sign(signed_roots)
    gradients = optimum.solution.basis.uncentred(whitening)[columns] * signs[:, None]
    standard_errors = np.hypot.reduce(gradients, axis=1)
    directions = gradients / standard_errors[:, None]
    wanted_roots = np.abs(signed_roots)
    points = directions * wanted_roots[:, None]
    zeros = np.zeros_like(points)
    limits = _OpenLimits(np.arange(len(points)), directions, wanted_roots, points, zeros, zeros)
    distances = np.full(len(points), np.nan)
    for _ in range(_MOST_ROUNDS):
        rises, scores = _rises_and_scores(problem, optimum, limits.points @ whitening.T)
        distances[limits.places], limits = _improve(limits, rises, scores @ whitening)
        if not len(limits.places):
            break
    return distances * standard_errors * signs


def _improve(limits: _OpenLimits, rises: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, _OpenLimits]:
    """Make one round's corrections. Return each limit's distance, or NaN until it converges, and those still open."""
    with np.errstate(all="ignore"):
        distances = _row_dots(limits.points, limits.directions)
        slopes_along = -_row_dots(scores, limits.directions)  # of half the deviance
        scores_across = scores + slopes_along[:, None] * limits.directions
        steps = _bfgs_steps(scores_across, limits.last_steps, limits.last_scores - scores_across)
        falls = _row_dots(steps, scores_across)  # in deviance, as the steps promise
        roots = np.sqrt(rises - falls)
        stretches = (limits.wanted_roots - roots) * roots / slopes_along / distances  # as shares of the distances
        has_converged = (np.abs(stretches) < _TOLERANCE) & (np.abs(falls) < _TOLERANCE * limits.wanted_roots**2)
        found = np.where(has_converged, distances * (1 + stretches), np.nan)
        # A limit is given up if its stretch is NaN, or so large that the profile is nothing like a quadratic.
        stays_open = ~has_converged & (np.abs(stretches) < 1)
        # A long stretch changes the scores too, and the step across then says little of the curvature.
        shows_curvature = (np.abs(stretches) * distances) ** 2 < falls
        improved = replace(
            limits,
            points=(limits.points + steps) * (1 + stretches)[:, None],
            last_steps=steps * shows_curvature[:, None],
            last_scores=scores_across,
        )
    return found, improved.where(stays_open)


def _row_dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, right)


def _bfgs_steps(scores: np.ndarray, last_steps: np.ndarray, score_falls: np.ndarray) -> np.ndarray:
    """Newton's steps under an identity Hessian with one BFGS update, for how the scores fell over the last steps."""
    curvatures = _row_dots(last_steps, score_falls)
    reciprocals = np.where(curvatures > 0, 1 / curvatures, 0)
    alphas = reciprocals * _row_dots(last_steps, scores)
    remainders = scores - alphas[:, None] * score_falls
    betas = reciprocals * _row_dots(score_falls, remainders)
    return remainders + (alphas - betas)[:, None] * last_steps


def _rises_and_scores(problem: Problem, optimum: Optimum, moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Compute the rise in deviance and the score after each move of the centred coefficients from the estimate.

    The rise is NaN where some mean is not usable.
    """
    family = problem.family
    distribution = family.distribution
    chunk_rows = max(_CHUNK_CELLS // len(moves), 64)

    def of_block(block: Block) -> tuple[np.ndarray, np.ndarray]:
        eta = problem.eta(block, optimum.solution.centred)
        at_estimate = distribution.deviance(block.y, family.link_function.mean(eta))
        rises = np.zeros(len(moves))
        scores = np.zeros(moves.T.shape)
        for start in range(0, len(eta), chunk_rows):
            at = slice(start, start + chunk_rows)
            x = block.x[at]
            y = block.y[at, None]
            weights = block.weights[at]
            mu, slope = family.link_function.mean_and_slope(x @ moves.T + eta[at, None])
            # Subtracting row by row keeps the digits that the difference of two large sums would lose.
            chunk_rises = np.dot(weights, distribution.deviance(y, mu) - at_estimate[at, None])
            rises += np.where(_are_usable(family, y, mu), chunk_rises, np.nan)
            row_scores = y - mu if family.is_logistic_or_log_linear else (y - mu) * slope / distribution.variance(mu)
            scores += x.transposed_times(weights[:, None] * row_scores)
        return rises, scores.T

    return problem.rows.total(of_block)


def _are_usable(family: Family, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """For each column of means, whether all are in range, and none makes its outcome all but impossible."""
    low, high = family.distribution.mean_range
    least = mu.min(axis=0)
    greatest = mu.max(axis=0)
    is_in_range = (low < least) & (greatest < high)
    are_probabilities = family.has_probability_link
    are_all_moderate = least.min() > _LEAST_PROBABILITY and greatest.max() < 1 - _LEAST_PROBABILITY
    if are_all_moderate or not are_probabilities:
        return is_in_range
    return is_in_range & ~family.is_clamped(y, mu, _LEAST_PROBABILITY).any(axis=0)
