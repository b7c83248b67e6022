"""The negative binomial likelihood at a given theta, with the best coefficients for that theta.

Fisher scoring cycles or runs away on sparse counts, where a row's observed curvature is far from its expectation. So
this is Newton's method, with steps halved until the deviance falls. Under the square root and identity links, a
logarithmic barrier keeps the means of the zero counts positive.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import scipy

from statclf.errors import StatclfError
from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.distributions import NegativeBinomial
from statclf.numerics.glm.problem import DEVIANCE_FLOOR, LEAST_WEIGHT, Problem
from statclf.numerics.glm.safe_iteration import ITERATIONS_PER_MAXIT
from statclf.numerics.halving import halved, is_near_optimum
from statclf.numerics.linalg.least_squares import Step, Working, weighted_step
from statclf.numerics.linalg.triangles import safe_cholesky, solve_triangle

# Beyond this, a row's deviance under the log link is a straight line in η, and the square of its mean may overflow.
_FARTHEST_ETA = 200.0
# A row's curvature is held above this share of its weight. A group of zeros then stops sinking once its mean is too
# small to matter, before it makes X'WX singular.
_LEAST_CURVATURE = 1e-12
# Where a row's deviance is a straight line, its curvature is held so that it asks for a move in η of at most this much
# beyond its distance from zero.
_LONGEST_MOVE = 1e4
# Under the other links, a curvature that passes through zero is held above this share of its usual size.
_LEAST_BEND = 1e-4
# Shares of the deviance. Rounding hides a fall below the first, and may hide one below the second.
_ROUNDING = 1e-14
_NEAR_ROUNDING = 1e-11
_TOWARDS_EDGE = 0.97  # of the way. A row that lands much closer takes many steps to leave again.
_MOST_HALVINGS = 50  # enough for a step that the least curvature has made a trillion times too long


@dataclass(frozen=True)
class Counts:
    """The distinct responses and the weight of each, so that the costly gamma functions are needed only for those."""

    values: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray) -> "Counts":
        distinct, places = np.unique(values, return_inverse=True)
        return cls(distinct, np.bincount(places, weights, len(distinct)))

    def __add__(self, other: "Counts") -> "Counts":
        return self.of(np.append(self.values, other.values), np.append(self.weights, other.weights))

    def saturated(self, theta: float) -> float:
        """The log-likelihood if every mean equalled its count. It rises with theta."""
        y = self.values
        if np.isinf(theta):
            return float(self.weights @ (scipy.special.xlogy(y, y) - y - scipy.special.gammaln(y + 1)))
        return float(NegativeBinomial(theta).log_likelihood(y, y, self.weights, 1.0).sum())

    def derivatives(self, theta: float) -> tuple[float, float]:
        """The share of the score for theta, and of its information, that does not depend on the means."""
        score = scipy.special.digamma(theta + self.values) - scipy.special.digamma(theta)
        information = scipy.special.zeta(2, theta) - scipy.special.zeta(2, theta + self.values)
        return float(self.weights @ score), float(self.weights @ information)


class ProfilePoint(NamedTuple):
    theta: float
    coefficients: np.ndarray
    deviance: float
    likelihood: float
    # These three are derivatives with respect to log theta, as the coefficients follow it.
    slope: float
    curvature: float  # positive at a peak
    drift: np.ndarray  # of the coefficients
    information: float  # for theta itself with the means held, which gives R's standard error
    converged: bool


class _RowTerms(NamedTuple):
    eta: np.ndarray
    mu: np.ndarray
    above: np.ndarray | float  # how far log μ lies above that of `mu`, which is held where it would overflow
    # The slope of the log-likelihood in η, and minus its second derivative.
    score: np.ndarray
    curvature: np.ndarray
    deviance: float  # of all the rows; NaN if any mean is not valid


class _Sums(NamedTuple):
    objective: float  # the deviance with the barrier
    deviance: float
    score: np.ndarray
    gram: np.ndarray  # X'WX, with every row's curvature taken as positive
    concavity: np.ndarray | None  # the part of that from rows whose curvature is negative
    theta_score: float
    theta_information: float
    coupling: np.ndarray  # the derivative of `score` with respect to log theta


@dataclass(frozen=True)
class _Pass:
    """What one pass over the rows learns at some coefficients."""

    coefficients: np.ndarray
    sums: _Sums
    careful_step: Callable[[], Step]  # by QR, at the cost of more passes

    @cached_property
    def root(self) -> np.ndarray:
        """A with AA' the inverse of the coefficients' information, in which any negative curvature is reversed."""
        triangle = safe_cholesky(self.sums.gram)
        if triangle is None:
            triangle = self.careful_step().triangle
        root = solve_triangle(triangle, np.eye(len(triangle)))
        if self.sums.concavity is None:
            return root
        shares, axes = np.linalg.eigh(root.T @ self.sums.concavity @ root)
        return root @ axes / np.sqrt(np.maximum(np.abs(1 - 2 * shares), _LEAST_BEND))

    @cached_property
    def effects(self) -> np.ndarray:
        """Newton's step is `root` times these."""
        return self.root.T @ self.sums.score

    @property
    def decrement(self) -> float:
        """The fall in deviance that the step promises."""
        return float(self.effects @ self.effects)


@dataclass(frozen=True)
class ThetaProfile:
    problem: Problem  # Poisson's, with no aliased column
    counts: Counts
    barrier: float = 0.0  # for each unit of a zero count's weight

    @property
    def mean_weight(self) -> float:
        return float(self.counts.weights.sum()) / len(self.problem.rows)

    def at(self, theta: float, starts: list[np.ndarray], tolerance: float) -> ProfilePoint:
        """Iterate from the first valid start, until a step would lower the deviance by less than that share of it."""
        passes = (self._pass(theta, start) for start in starts)
        here = next((each for each in passes if np.isfinite(each.sums.objective)), None)
        if here is None:
            raise StatclfError(
                f"The offset gives some row a mean that is not valid under the {self.problem.family.link} link. "
                "Add an intercept, or choose another link."
            )
        for _ in range(ITERATIONS_PER_MAXIT * self.problem.maxit):
            size = abs(here.sums.deviance) + DEVIANCE_FLOOR * self.mean_weight
            # A row close to the edge moves away by small steps, each of which gains about as much as the barrier.
            enough = min(tolerance * size, self.barrier * self.mean_weight / 100 or np.inf)
            if here.decrement < max(enough, _ROUNDING * size):
                return self._point(theta, here, converged=True)
            lower = self._lower(theta, here, is_near=here.decrement < _NEAR_ROUNDING * size)
            if lower is None:
                return self._point(theta, here, converged=is_near_optimum(here.decrement, size))
            here = lower
        return self._point(theta, here, converged=False)

    def fisher_triangle(self, point: ProfilePoint) -> np.ndarray:
        """The factor of the expected information for the coefficients, which gives R's standard errors."""

        def working(block: Block) -> Working:
            terms = self._row_terms(point.theta, point.coefficients, block)
            slope = terms.mu if self.problem.family.link == "log" else self.problem.family.curve.slope(terms.eta)
            return Working(block.weights * slope**2 / NegativeBinomial(point.theta).variance(terms.mu), 0 * block.y)

        return weighted_step(self.problem.rows, working).triangle

    def _lower(self, theta: float, here: _Pass, is_near: bool) -> _Pass | None:
        change = here.root @ here.effects
        found = halved(
            self._inside(here.coefficients, change) if self.barrier else change,
            lambda change: self._pass(theta, here.coefficients + change),
            lambda there: there.sums.objective < here.sums.objective,
            is_near=is_near,
            tries=_MOST_HALVINGS,
        )
        return None if found is None else found[1]

    def _inside(self, coefficients: np.ndarray, change: np.ndarray) -> np.ndarray:
        """The change, cut short if it would take some η to zero."""
        fall = self.problem.rows.greatest(lambda block: -(block.x @ change) / self.problem.eta(block, coefficients))
        return change / max(1.0, fall / _TOWARDS_EDGE)

    def _point(self, theta: float, here: _Pass, converged: bool) -> ProfilePoint:
        """A last step that is so short needs no pass to check it, unless it might cross an edge."""
        effects = here.effects * (converged and not self.barrier)
        score, information = self.counts.derivatives(theta)
        score += here.sums.theta_score
        information += here.sums.theta_information
        coupling = here.root.T @ here.sums.coupling
        deviance = here.sums.deviance - float(effects @ effects)
        return ProfilePoint(
            theta=theta,
            coefficients=here.coefficients + here.root @ effects,
            deviance=deviance,
            likelihood=self.counts.saturated(theta) - deviance / 2,
            slope=theta * score + float(coupling @ here.effects),
            curvature=theta**2 * information - theta * score - float(coupling @ coupling),
            drift=here.root @ coupling,
            information=information,
            converged=converged,
        )

    def _pass(self, theta: float, coefficients: np.ndarray) -> _Pass:
        def working(block: Block) -> Working:
            return self._working(theta, block, self._row_terms(theta, coefficients, block))

        def sums(block: Block) -> _Sums:
            terms = self._row_terms(theta, coefficients, block)
            curvature, target, objective = self._working(theta, block, terms)
            total = terms.mu + theta
            excess = (terms.mu - block.y) / total
            return _Sums(
                objective=objective,
                deviance=terms.deviance,
                score=block.x.transposed_times(curvature * target),
                gram=block.x.gram(curvature),
                concavity=block.x.gram(np.maximum(-terms.curvature, 0)) if self.barrier else None,
                theta_score=block.weights @ (excess - np.log1p(terms.mu / theta) - terms.above),
                theta_information=block.weights @ ((excess - terms.mu / theta) / total),
                coupling=block.x.transposed_times(terms.score * terms.mu / total),
            )

        return _Pass(coefficients, self.problem.rows.total(sums), partial(weighted_step, self.problem.rows, working))

    def _working(self, theta: float, block: Block, terms: _RowTerms) -> Working:
        """The rows' least-squares problem, with the barrier, and with every curvature made positive."""
        if not self.barrier:
            by_score = np.abs(terms.score) / (_LONGEST_MOVE + np.abs(terms.eta))
            least = np.maximum(by_score, _LEAST_CURVATURE * min(theta, 1) * block.weights)
            curvature = np.maximum(terms.curvature, least)
            return Working(curvature, terms.score / curvature, terms.deviance)
        strength = self.barrier * block.weights * (block.y == 0)
        least = _LEAST_BEND * np.abs(terms.score) / terms.eta + LEAST_WEIGHT
        # The barrier is log(1 + reach / η). A plain logarithm would keep pushing, and at a tiny theta nothing resists.
        reach = self._barrier_reach
        push = strength * reach / (terms.eta * (terms.eta + reach))
        curvature = np.maximum(np.abs(terms.curvature), least) + push * (1 / terms.eta + 1 / (terms.eta + reach))
        objective = terms.deviance + 2 * strength @ np.log1p(reach / terms.eta)
        return Working(curvature, (terms.score + push) / curvature, objective)

    @cached_property
    def _barrier_reach(self) -> float:
        """The η of the mean count."""
        return float(self.problem.family.linkfun(np.average(self.counts.values, weights=self.counts.weights))[0])

    def _row_terms(self, theta: float, coefficients: np.ndarray, block: Block) -> _RowTerms:
        y = block.y
        weights = block.weights
        family = self.problem.family
        eta = self.problem.eta(block, coefficients)
        is_far = family.link == "log" and np.abs(eta).max(initial=0.0) > _FARTHEST_ETA
        held = np.clip(eta, -_FARTHEST_ETA, _FARTHEST_ETA) if is_far else eta
        mu = family.curve.mean(held)
        share = weights * theta / (mu + theta)
        # These are the derivatives with respect to log μ.
        score = share * (y - mu)
        curvature = share * mu * ((y + theta) / (mu + theta))
        deviance = float(weights @ NegativeBinomial(theta).deviance(y, mu))
        if is_far:
            beyond = eta - held
            return _RowTerms(eta, mu, np.maximum(beyond, 0), score, curvature, deviance - 2 * score @ beyond)
        if family.link == "log":
            return _RowTerms(eta, mu, 0.0, score, curvature, deviance)
        growth = family.curve.slope(eta) / mu
        curvature = growth * (growth * curvature + score * (growth - family.curve.bend(eta)))
        return _RowTerms(eta, mu, 0.0, score * growth, curvature, deviance if (eta > 0).all() else np.nan)
