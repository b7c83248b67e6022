"""The fits of a generalised linear model without each row, many at a time, as matrix products.

Leave-one-out needs one fit for each row, and for small data most of the time of each would go to Python. Here a batch
of fits runs IRLS together: a row is left out by giving it weight zero, and every array has a row for each fit. They
start where R starts and stop by R's rule, so each has the digits of an ordinary refit. A fit that might need one
of the ordinary fit's safeguards is given up, and the caller refits it.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.glm.families import Family

_BATCH_CELLS = 60_000  # in each array of a batch, so that they stay in the processor's cache
_MOST_PAIR_CELLS = 4_000_000  # in the table of the products of each pair of columns, which takes 32 MB at that size
_MOST_STEPS = 15  # An ordinary fit takes four to eight. A slower one is probably separated.
_CERTAIN = 1e-10  # A wrong prediction whose probability is this near 0 or 1 has lost its digits.
_LEAST_CURVATURE = 0.01  # in any direction, relative to the fit to all the rows. With less, a column is nearly lost.


class _Steps(NamedTuple):
    """The Fisher scoring step of each fit in a batch."""

    information: np.ndarray  # each row's working weight
    scores: np.ndarray  # each row's derivative of the log-likelihood with respect to its linear predictor
    deviance: np.ndarray  # before the step
    gram: np.ndarray  # X'WX
    change: np.ndarray  # in the coefficients
    decrement: np.ndarray  # Newton's: the fall in deviance that the step expects


@internal_dataclass(eq=False)
class JointRefits:
    x: np.ndarray  # of full rank, with X'WX = I in the fit to all the rows, so that every system is well conditioned
    y: np.ndarray
    weights: np.ndarray
    offset: np.ndarray
    trials: np.ndarray
    outliers: np.ndarray  # rows so far out that they can make the iteration stop too soon
    family: Family
    epsilon: float
    maxit: int

    @property
    def batch_size(self) -> int:
        return max(1, _BATCH_CELLS // max(len(self.y), self.x.shape[1] ** 2))

    def without(self, rows: np.ndarray) -> np.ndarray:
        """The coefficients of the fit without each of these rows; NaN where it needs an ordinary refit."""
        found = np.full((len(rows), self.x.shape[1]), np.nan)
        running = np.arange(len(rows))
        weights = np.tile(self.weights, (len(rows), 1))
        weights[running, rows] = 0

        eta = self.family.starting_eta(self.y, self.trials)[None]
        information, scores, previous = self._working(eta, weights)
        beta = _solved(self._grams(information), (scores + information * (eta - self.offset)) @ self.x)
        for iteration in range(min(self.maxit, _MOST_STEPS)):
            step = self._step(beta, weights)
            fall = previous - step.deviance
            stops = np.abs(fall) < self.epsilon * (np.abs(step.deviance) + 0.1)
            if stops.any():
                is_sound = self._is_sound(stops, step, fall)
                found[running[is_sound]] = beta[is_sound]
            # The start is no fit of the model, so the first step alone may raise the deviance.
            goes_on = ~stops & np.isfinite(step.decrement + fall) & ((fall > 0) | (iteration == 0))
            if not goes_on.any():
                break
            running = running[goes_on]
            beta = (beta + step.change)[goes_on]
            previous = step.deviance[goes_on]
            weights = weights if goes_on.all() else weights[goes_on]
        return found

    def _step(self, beta: np.ndarray, weights: np.ndarray) -> _Steps:
        eta = beta @ self.x.T
        eta += self.offset
        information, scores, deviance = self._working(eta, weights)
        gram = self._grams(information)
        score = scores @ self.x
        change = _solved(gram, score)
        return _Steps(information, scores, deviance, gram, change, np.einsum("ij,ij->i", change, score))

    def _is_sound(self, stops: np.ndarray, step: _Steps, fall: np.ndarray) -> np.ndarray:
        """Which of the fits that R's rule stops are at a well-determined optimum, by the tests of an ordinary fit."""
        tolerance = self.epsilon * (step.deviance + 0.1 * (step.deviance >= 1))
        has_converged = (np.abs(fall) < tolerance) & (step.decrement < 1_000 * tolerance)
        has_risen = fall <= -1e-6 * step.deviance
        is_sound = stops & has_converged & ~has_risen
        is_sound[is_sound] = np.linalg.eigvalsh(step.gram[is_sound])[:, 0] > _LEAST_CURVATURE
        return is_sound & ~self._may_be_separated(step)

    def _working(self, eta: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's Fisher weight and share in the score; and the deviance, NaN if a mean is at or past its limit."""
        if self._signs is not None:
            return _logistic_working(eta, weights, self._signs)
        family = self.family
        distribution = self.family.distribution
        mu = family.link_function.mean(eta)
        low, high = distribution.mean_range
        least = mu.min(axis=1)
        most = mu.max(axis=1)
        is_valid = (low < least) & (most < high)
        if family.has_probability_link and not _CERTAIN < least.min() <= most.max() < 1 - _CERTAIN:
            is_valid &= ~family.is_clamped(self.y, mu, _CERTAIN).any(axis=1)
        deviance = np.where(is_valid, np.einsum("ij,ij->i", weights, distribution.deviance(self.y, mu)), np.nan)
        slope = distribution.variance(mu)
        if not family.is_canonical:
            variance = slope
            slope = family.link_function.slope(eta)
            weights = weights * slope / variance
        return weights * slope, weights * (self.y - mu), deviance

    @cached_property
    def _signs(self) -> np.ndarray | None:
        """In a logistic model of single trials, −1 for a success and 1 for a failure."""
        is_plain = self.family.link == "logit" and (self.weights == 1).all()
        return 1 - 2 * self.y if is_plain and not (self.y * (1 - self.y)).any() else None

    @cached_property
    def _pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The product of each pair of columns, and which of those belongs in each cell of X'WX."""
        first, second = np.triu_indices(self.x.shape[1])
        places = np.empty((self.x.shape[1],) * 2, dtype=int)
        places[first, second] = places[second, first] = np.arange(len(first))
        return self.x[:, first] * self.x[:, second], places

    def _grams(self, information: np.ndarray) -> np.ndarray:
        """X'WX of each fit. Where the table of pairs is small, they all come from one matrix product."""
        if self.x.size * self.x.shape[1] / 2 <= _MOST_PAIR_CELLS:
            products, places = self._pairs
            return (information @ products)[:, places]
        scaled = (self.x * root[:, None] for root in np.sqrt(information))
        return np.array([np.dot(rows.T, rows) for rows in scaled])

    def _may_be_separated(self, step: _Steps) -> np.ndarray:
        """Whether a fit may be separated, or stalled by an outlier that it fits almost perfectly.

        The scores that the next step leaves sum to zero in every column. While they keep their signs, no direction
        fits some rows better and none worse (see `separation.py`).
        """
        family = self.family
        far = self.outliers
        if not family.can_be_separated:
            return np.zeros(len(step.scores), dtype=bool)
        may_change_sign = 2 * np.abs(step.change @ self.x.T) * step.information > np.abs(step.scores)
        doubts = may_change_sign & (family.separable_sides(self.y) != 0)
        # An outlier is fitted almost perfectly if its squared Pearson residual is small beside the decrement.
        least = np.maximum(40 * step.decrement[:, None], 1e-9 * self.weights[far])
        doubts[:, far] |= step.scores[:, far] ** 2 <= least * step.information[:, far]
        return doubts.any(axis=1)


def _logistic_working(
    eta: np.ndarray, weights: np.ndarray, signs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The commonest case in few passes, from the odds against each row's outcome. The weights are 0 or 1."""
    odds = np.multiply(eta, signs, out=np.empty(weights.shape))
    np.exp(odds, out=odds)
    odds *= weights
    totals = odds + 1
    # A logarithm costs as much as ten products, so take one for every eight rows.
    whole = len(signs) // 8 * 8
    products = totals[:, :whole].reshape(len(totals), 8, -1).prod(axis=1)
    deviance = 2 * (np.log(products).sum(axis=1) + np.log(totals[:, whole:]).sum(axis=1))
    deviance[odds.max(axis=1) > 1 / _CERTAIN] = np.nan
    errors = np.divide(odds, totals, out=odds)
    information = np.divide(errors, totals, out=totals)
    scores = np.multiply(errors, -signs, out=errors)
    return information, scores, deviance


def _solved(grams: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each system's solution; NaN if it is singular."""
    try:
        return np.linalg.solve(grams, scores[..., None])[..., 0]
    except np.linalg.LinAlgError:
        if len(grams) == 1:
            return np.full(scores.shape, np.nan)
        return np.concatenate([_solved(gram[None], score[None]) for gram, score in zip(grams, scores, strict=True)])
