"""Negative binomial regression with theta estimated too, which is the arithmetic of `glm_nb`.

A count with the mean μ has the variance μ + μ² / theta, so an infinite theta gives Poisson's model. The fit takes
three steps:

1. Fit Poisson's model, and estimate theta from its residuals by the method of moments (here).
2. For any one theta, find the best coefficients. Their likelihood is the *profile* likelihood (`theta_profile.py`).
3. Find the theta at which that profile is highest (`theta_search.py`). If none beats Poisson's fit, theta is infinite.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.blocks.totals import Greatest
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.problem import Optimum, Problem
from statclf.numerics.glm.theta_profile import DistinctCounts, negative_binomial_family
from statclf.numerics.glm.theta_search import Peak, highest_peak
from statclf.numerics.linalg.least_squares import Solution

# A mean of this many times the largest count is so poor a fit that no theta near Poisson's model can be the best.
_ABSURD_MEAN = 100
# The log link clips its means to keep them above zero. Those below this may have been clipped.
_TINY_MEAN = 1e-50
# A huge count or offset can make the estimate by moments absurdly small, or NaN. The search then starts here.
_LEAST_FIRST_THETA = 0.01


class NegativeBinomialOptimum(NamedTuple):
    problem: Problem  # with the family at the estimate
    optimum: Optimum
    theta: float  # infinite where no finite value is better
    theta_error: float  # its standard error
    likelihood: float  # the logarithm


@one_blas_thread()
def fit_negative_binomial(poisson: Problem) -> NegativeBinomialOptimum:
    """Fit the rows of a Poisson regression, under its link, with the best theta."""
    poisson_fit = fit_glm(poisson, finds_separation=True)
    likelihood, peak = _maximise_over_theta(poisson, poisson_fit)
    if peak is None:
        return NegativeBinomialOptimum(poisson, poisson_fit, np.inf, np.nan, likelihood)
    point = peak.point
    basis = poisson_fit.solution.basis
    family = negative_binomial_family(point.theta, poisson.family.link, is_estimated=True)
    # Fisher scoring converges only linearly in this family, so other fits of it, such as the null model's, go further.
    problem = replace(poisson, family=family, epsilon=min(poisson.epsilon, 1e-11))
    centred = basis.with_aliased_zeros(point.coefficients)
    optimum = Optimum(
        solution=Solution(basis, centred, peak.profile.fisher_triangle(point)),
        weighted_at=centred,
        history=(point.deviance,),
        deviance=point.deviance,
        converged=point.converged,
        boundary=peak.is_on_boundary,
        separating_directions=poisson_fit.separating_directions,  # Groups of zeros are separated whatever theta is.
        is_exact=True,
    )
    theta_error = point.information**-0.5 if point.information > 0 else np.nan
    return NegativeBinomialOptimum(problem, optimum, point.theta, theta_error, likelihood)


@one_blas_thread()
def negative_binomial_likelihood(poisson: Problem) -> tuple[float, int]:
    """Return only the log-likelihood and the rank of `fit_negative_binomial`, which are all that a test needs."""
    poisson_fit = fit_glm(poisson)
    likelihood, _ = _maximise_over_theta(poisson, poisson_fit)
    return likelihood, poisson_fit.solution.basis.rank


class _PoissonSums(NamedTuple):
    """Weighted sums over the rows at Poisson's fit."""

    excess_variance: float  # Σ (y − μ)² − y, which is twice the slope of the log-likelihood in 1 / theta at zero
    squared_means: float
    clipped_loss: float  # by which the clipping of tiny means overstates the log-likelihood
    largest_mean: Greatest
    counts: DistinctCounts


def _maximise_over_theta(poisson: Problem, poisson_fit: Optimum) -> tuple[float, Peak | None]:
    """Return the highest log-likelihood and its peak, which is None if that is Poisson's fit."""
    kept = poisson_fit.solution.basis.kept
    problem = poisson.select(kept)
    coefficients = poisson_fit.solution.centred[kept]
    sums = problem.rows.total(lambda block: _poisson_sums(problem, coefficients, block))
    counts = sums.counts
    poisson_likelihood = counts.saturated_likelihood(np.inf) - poisson_fit.deviance / 2 - sums.clipped_loss
    if np.isnan(poisson_likelihood):
        poisson_likelihood = -np.inf
    if not counts.values.any():
        return float(poisson_likelihood), None
    largest_count = max(counts.values.max(), 1)
    largest_mean = np.fmin(sums.largest_mean.value, _ABSURD_MEAN * largest_count)
    scale = float(np.fmax(largest_count, largest_mean))
    peak = highest_peak(problem, counts, coefficients, float(poisson_likelihood), _theta_by_moments(sums), scale)
    return float(poisson_likelihood) if peak is None else peak.point.likelihood, peak


def _poisson_sums(problem: Problem, coefficients: np.ndarray, block: Block) -> _PoissonSums:
    eta = problem.eta(block, coefficients)
    mu = problem.family.link_function.mean(eta)
    is_clipped = (mu < _TINY_MEAN) & (block.y > 0) & (problem.family.link == "log")
    return _PoissonSums(
        excess_variance=block.weights @ ((block.y - mu) ** 2 - block.y),
        squared_means=block.weights @ mu**2,
        clipped_loss=(block.weights * block.y)[is_clipped] @ (np.log(mu[is_clipped]) - eta[is_clipped]),
        largest_mean=Greatest(mu.max(initial=0.0)),
        counts=DistinctCounts.of(block.y, block.weights),
    )


def _theta_by_moments(sums: _PoissonSums) -> float:
    """Equate the excess variance to Σ μ² / theta. With no excess, Poisson's fit is a peak and theta is infinite."""
    if sums.excess_variance <= 0:
        return np.inf
    theta = float(sums.squared_means) / float(sums.excess_variance)
    return theta if theta > _LEAST_FIRST_THETA else _LEAST_FIRST_THETA
