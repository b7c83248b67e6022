"""The profile likelihood of the negative binomial's theta: the likelihood at a given theta with the best coefficients.

A count y with the mean μ and the variance μ + μ² / θ has the log-likelihood

    log Γ(θ + y) − log Γ(θ) − log y! + y log μ + θ log θ − (θ + y) log(θ + μ),

whose derivatives are in Lawless (1987, "Negative binomial and mixed Poisson regression"). The link gives μ from the
linear predictor η. A row's *score* is the slope of its log-likelihood in η, and its *curvature* is minus the second
derivative. A step's *decrement* is the fall in deviance that it promises.

Fisher scoring cycles or runs away on sparse counts, where a row's curvature is far from its expectation. So this is
Newton's method, with steps halved until the deviance falls. Under the square root and identity links, a logarithmic
*barrier* is added to the deviance, to keep the means of the zero counts positive.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import scipy

from statclf.errors import StatclfError
from statclf.internal import internal_dataclass
from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.distributions import NegativeBinomial
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.problem import DEVIANCE_FLOOR, LEAST_WEIGHT, Problem
from statclf.numerics.glm.safe_iteration import ITERATIONS_PER_MAXIT
from statclf.numerics.halving import halved, is_near_optimum
from statclf.numerics.linalg.least_squares import Step, Working, weighted_step
from statclf.numerics.linalg.triangles import safe_cholesky, solve_triangle

# Rounding hides a fall in deviance below the first share of it, and may hide one below the second.
_ROUNDING = 1e-14
_NEAR_ROUNDING = 1e-11
# This is enough for a step that the least curvature has made a trillion times too long.
_MOST_HALVINGS = 50

# Beyond this, a row's deviance under the log link is a straight line in η, and the square of its mean may overflow.
_LARGEST_ETA = 200.0
# On such a straight line, the curvature is raised until the row asks to move η by at most this much more than |η|.
_LONGEST_MOVE = 1e4
# A row's curvature is kept above this share of its weight. The mean of a group of zeros then stops sinking once it is
# too small to matter, before it makes X'WX singular.
_LEAST_CURVATURE = 1e-12

# Under the other links, a curvature that passes through zero is kept above this share of its usual size.
_LEAST_RELATIVE_CURVATURE = 1e-4
# A step takes no η more than this share of the way to zero. A row that lands much closer takes many steps to leave.
_MOST_OF_WAY_TO_EDGE = 0.97


def negative_binomial_family(theta: float, link: str, *, is_estimated: bool = False) -> Family:
    """Make the family for one theta, under the name that R gives it. An infinite theta gives Poisson's."""
    if np.isinf(theta):
        return Family("poisson", link)
    parameters = (("theta", theta), ("is_estimated", float(is_estimated)))
    return Family(f"Negative Binomial({round(theta, 4):.7g})", link, parameters)


@internal_dataclass()
class DistinctCounts:
    """The distinct responses and the weight of each, so that the costly gamma functions are needed only for those."""

    values: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray) -> "DistinctCounts":
        distinct, places = np.unique(values, return_inverse=True)
        return cls(distinct, np.bincount(places, weights, len(distinct)))

    def __add__(self, other: "DistinctCounts") -> "DistinctCounts":
        return self.of(np.append(self.values, other.values), np.append(self.weights, other.weights))

    def saturated_likelihood(self, theta: float) -> float:
        """The log-likelihood if every mean equalled its count."""
        y = self.values
        if np.isinf(theta):
            return float(self.weights @ (scipy.special.xlogy(y, y) - y - scipy.special.gammaln(y + 1)))
        return float(NegativeBinomial(theta).log_likelihood(y, y, self.weights, 1.0).sum())

    def gamma_derivatives(self, theta: float) -> tuple[float, float]:
        """What the gamma functions add to the score for theta and to its information."""
        score = scipy.special.digamma(theta + self.values) - scipy.special.digamma(theta)
        # Hurwitz's zeta function of order 2 is the trigamma function.
        information = scipy.special.zeta(2, theta) - scipy.special.zeta(2, theta + self.values)
        return float(self.weights @ score), float(self.weights @ information)


class ProfilePoint(NamedTuple):
    """The best fit at one theta."""

    theta: float
    coefficients: np.ndarray
    deviance: float
    likelihood: float  # the logarithm
    # These three are derivatives with respect to log theta, as the coefficients follow it.
    slope: float
    curvature: float  # positive at a peak
    coefficient_slopes: np.ndarray
    information: float  # for theta itself with the means fixed, which gives R's standard error
    converged: bool


class _RowTerms(NamedTuple):
    """The terms of each row in a block."""

    eta: np.ndarray
    mu: np.ndarray  # clipped where it would overflow
    log_mu_excess: np.ndarray | float  # how far the true log μ lies above that of `mu`
    score: np.ndarray
    curvature: np.ndarray
    deviance: float  # of all the rows; NaN if any mean is not valid


class _Sums(NamedTuple):
    """What one pass over the rows adds up."""

    objective: float  # the deviance with the barrier
    deviance: float
    score: np.ndarray  # for the coefficients
    gram: np.ndarray  # X'WX, where W has the size of each row's curvature
    negative_gram: np.ndarray | None  # the part of that from rows whose curvature is negative, if any can be
    # These two lack the gamma functions.
    theta_score: float
    theta_information: float
    cross_derivative: np.ndarray  # of `score` with respect to log theta


@internal_dataclass()
class _Iterate:
    """Some coefficients, with their sums and the Newton step from them, which is `inverse_root @ effects`."""

    coefficients: np.ndarray
    sums: _Sums
    step_by_qr: Callable[[], Step]  # for ill-conditioned columns, at the cost of more passes

    @cached_property
    def inverse_root(self) -> np.ndarray:
        """A, where AA' is the inverse of the information for the coefficients, made positive definite if need be."""
        triangle = safe_cholesky(self.sums.gram)
        if triangle is None:
            triangle = self.step_by_qr().triangle
        root = solve_triangle(triangle, np.eye(len(triangle)))
        if self.sums.negative_gram is None:
            return root
        # The true information is gram − 2 × negative_gram. Taking the sizes of its eigenvalues keeps the step downhill.
        negative_shares, axes = np.linalg.eigh(root.T @ self.sums.negative_gram @ root)
        eigenvalues = 1 - 2 * negative_shares
        return root @ axes / np.sqrt(np.maximum(np.abs(eigenvalues), _LEAST_RELATIVE_CURVATURE))

    @cached_property
    def effects(self) -> np.ndarray:
        return self.inverse_root.T @ self.sums.score

    @property
    def decrement(self) -> float:
        return float(self.effects @ self.effects)


@internal_dataclass()
class ThetaProfile:
    """The profile likelihood of some rows, as a function of theta."""

    problem: Problem  # Poisson's, with no aliased column
    counts: DistinctCounts
    barrier: float = 0.0  # its strength for each unit of a zero count's weight

    def at(self, theta: float, starts: list[np.ndarray], tolerance: float) -> ProfilePoint:
        """Iterate from the first valid start, until the decrement is less than `tolerance` times the deviance."""
        here = self._first_valid(theta, starts)
        for _ in range(ITERATIONS_PER_MAXIT * self.problem.maxit):
            size = abs(here.sums.deviance) + DEVIANCE_FLOOR * self.mean_weight
            small_enough = tolerance * size
            if self.barrier:
                # A row close to the edge moves away by small steps, each of which gains about as much as the barrier.
                small_enough = min(small_enough, self.barrier * self.mean_weight / 100)
            if here.decrement < max(small_enough, _ROUNDING * size):
                return self._profile_point(theta, here, converged=True)
            lower = self._descend(theta, here, is_near=here.decrement < _NEAR_ROUNDING * size)
            if lower is None:
                return self._profile_point(theta, here, converged=is_near_optimum(here.decrement, size))
            here = lower
        return self._profile_point(theta, here, converged=False)

    def fisher_triangle(self, point: ProfilePoint) -> np.ndarray:
        """The triangular factor of the expected information for the coefficients, which gives R's standard errors."""
        family = self.problem.family

        def working(block: Block) -> Working:
            terms = self._row_terms(point.theta, point.coefficients, block)
            slope = terms.mu if family.link == "log" else family.link_function.slope(terms.eta)
            variance = NegativeBinomial(point.theta).variance(terms.mu)
            return Working(block.weights * slope**2 / variance, np.zeros(len(block.y)))

        return weighted_step(self.problem.rows, working).triangle

    @property
    def mean_weight(self) -> float:
        """Thresholds on the likelihood are multiplied by this, so that the unit of the weights does not matter."""
        return float(self.counts.weights.sum()) / len(self.problem.rows)

    def _first_valid(self, theta: float, starts: list[np.ndarray]) -> _Iterate:
        for start in starts:
            iterate = self._evaluate(theta, start)
            if np.isfinite(iterate.sums.objective):
                return iterate
        raise StatclfError(
            f"The offset gives some row a mean that is not valid under the {self.problem.family.link} link. "
            "Add an intercept, or choose another link."
        )

    def _descend(self, theta: float, here: _Iterate, is_near: bool) -> _Iterate | None:
        """Take Newton's step, halved until the objective falls. None if it never does."""
        change = here.inverse_root @ here.effects
        if self.barrier:
            change = self._short_of_edge(here.coefficients, change)
        found = halved(
            change,
            lambda change: self._evaluate(theta, here.coefficients + change),
            lambda there: there.sums.objective < here.sums.objective,
            is_near=is_near,
            tries=_MOST_HALVINGS,
        )
        return None if found is None else found[1]

    def _profile_point(self, theta: float, here: _Iterate, converged: bool) -> ProfilePoint:
        """Describe the profile at the last iterate.

        Its derivatives are those with the coefficients fixed, corrected for how the best coefficients move with theta.
        """
        # After convergence the next step is too short to need a pass that checks it, unless it might cross an edge.
        takes_last_step = converged and not self.barrier
        last_effects = here.effects * takes_last_step
        deviance = here.sums.deviance - float(last_effects @ last_effects)
        score, information = self.counts.gamma_derivatives(theta)
        score += here.sums.theta_score
        information += here.sums.theta_information
        cross_effects = here.inverse_root.T @ here.sums.cross_derivative
        return ProfilePoint(
            theta=theta,
            coefficients=here.coefficients + here.inverse_root @ last_effects,
            deviance=deviance,
            likelihood=self.counts.saturated_likelihood(theta) - deviance / 2,
            slope=theta * score + float(cross_effects @ here.effects),
            curvature=theta**2 * information - theta * score - float(cross_effects @ cross_effects),
            coefficient_slopes=here.inverse_root @ cross_effects,
            information=information,
            converged=converged,
        )

    def _evaluate(self, theta: float, coefficients: np.ndarray) -> _Iterate:
        """Make one pass over the rows."""
        least_squares_of = self._working_with_barrier if self.barrier else partial(_working, theta)

        def working(block: Block) -> Working:
            return least_squares_of(block, self._row_terms(theta, coefficients, block))

        def sums(block: Block) -> _Sums:
            terms = self._row_terms(theta, coefficients, block)
            curvature, target, objective = least_squares_of(block, terms)
            mu_plus_theta = terms.mu + theta
            relative_error = (terms.mu - block.y) / mu_plus_theta
            return _Sums(
                objective=objective,
                deviance=terms.deviance,
                score=block.x.transposed_times(curvature * target),
                gram=block.x.gram(curvature),
                negative_gram=block.x.gram(np.maximum(-terms.curvature, 0)) if self.barrier else None,
                theta_score=block.weights @ (relative_error - np.log1p(terms.mu / theta) - terms.log_mu_excess),
                theta_information=block.weights @ ((relative_error - terms.mu / theta) / mu_plus_theta),
                cross_derivative=block.x.transposed_times(terms.score * terms.mu / mu_plus_theta),
            )

        rows = self.problem.rows
        return _Iterate(coefficients, rows.total(sums), partial(weighted_step, rows, working))

    def _row_terms(self, theta: float, coefficients: np.ndarray, block: Block) -> _RowTerms:
        family = self.problem.family
        eta = self.problem.eta(block, coefficients)
        if family.link == "log" and np.abs(eta).max(initial=0.0) > _LARGEST_ETA:
            return self._row_terms_far_out(theta, eta, block)
        mu = family.link_function.mean(eta)
        score, curvature, deviance = _derivatives_in_log_mu(theta, mu, block)
        if family.link == "log":
            return _RowTerms(eta, mu, 0.0, score, curvature, deviance)
        # Under another link, the chain rule leads from log μ to η.
        log_mu_slope = family.link_function.slope(eta) / mu
        curvature = log_mu_slope * (
            log_mu_slope * curvature + score * (log_mu_slope - family.link_function.relative_curvature(eta))
        )
        return _RowTerms(eta, mu, 0.0, score * log_mu_slope, curvature, deviance if (eta > 0).all() else np.nan)

    # Rescues: for means that would overflow under the log link, and for the edge at zero under the others.

    def _row_terms_far_out(self, theta: float, eta: np.ndarray, block: Block) -> _RowTerms:
        """Compute the terms at a clipped η, and extend the deviance from there along its straight line."""
        clipped = np.clip(eta, -_LARGEST_ETA, _LARGEST_ETA)
        beyond = eta - clipped
        mu = self.problem.family.link_function.mean(clipped)
        score, curvature, deviance = _derivatives_in_log_mu(theta, mu, block)
        return _RowTerms(eta, mu, np.maximum(beyond, 0), score, curvature, deviance - 2 * score @ beyond)

    def _short_of_edge(self, coefficients: np.ndarray, change: np.ndarray) -> np.ndarray:
        """Shorten the change if it would take some η to zero, or nearly so."""
        problem = self.problem
        share_of_way = problem.rows.greatest(lambda block: -(block.x @ change) / problem.eta(block, coefficients))
        return change / max(1.0, share_of_way / _MOST_OF_WAY_TO_EDGE)

    def _working_with_barrier(self, block: Block, terms: _RowTerms) -> Working:
        """Write Newton's step as least squares, with a barrier of log(1 + typical η / η) for each zero count.

        A plain −log η would keep pushing the means up however large they are, and at a tiny theta nothing resists.
        """
        eta = terms.eta
        typical = self._eta_of_mean_count
        strength = self.barrier * block.weights * (block.y == 0)
        barrier_score = strength * typical / (eta * (eta + typical))
        barrier_curvature = barrier_score * (1 / eta + 1 / (eta + typical))
        least_curvature = _LEAST_RELATIVE_CURVATURE * np.abs(terms.score) / eta + LEAST_WEIGHT
        curvature = np.maximum(np.abs(terms.curvature), least_curvature) + barrier_curvature
        objective = terms.deviance + 2 * strength @ np.log1p(typical / eta)
        return Working(curvature, (terms.score + barrier_score) / curvature, objective)

    @cached_property
    def _eta_of_mean_count(self) -> float:
        mean_count = np.average(self.counts.values, weights=self.counts.weights)
        return float(self.problem.family.linkfun(mean_count)[0])


def _derivatives_in_log_mu(theta: float, mu: np.ndarray, block: Block) -> tuple[np.ndarray, np.ndarray, float]:
    """Return each row's score and curvature with respect to log μ, and the deviance of all the rows."""
    damped_weights = block.weights * theta / (mu + theta)
    score = damped_weights * (block.y - mu)
    curvature = damped_weights * mu * ((block.y + theta) / (mu + theta))
    deviance = float(block.weights @ NegativeBinomial(theta).deviance(block.y, mu))
    return score, curvature, deviance


def _working(theta: float, block: Block, terms: _RowTerms) -> Working:
    """Write Newton's step under the log link as least squares, with each row's curvature kept away from zero."""
    for_bounded_move = np.abs(terms.score) / (_LONGEST_MOVE + np.abs(terms.eta))
    least_curvature = np.maximum(for_bounded_move, _LEAST_CURVATURE * min(theta, 1) * block.weights)
    curvature = np.maximum(terms.curvature, least_curvature)
    return Working(curvature, terms.score / curvature, terms.deviance)
