"""A negative binomial regression whose theta is estimated too.

The likelihood may have several peaks in theta, and one at infinity, where the model is Poisson's. So the search climbs
to the nearest peak, and then walks away from it on both sides, and climbs any other that it passes. Two facts end the
walks, in ordinary data after a few steps. The log-likelihood is that of the saturated model less half the deviance,
and both of those rise with theta.
"""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.blocks.totals import Greatest
from statclf.numerics.glm.edge_starts import edge_starts, is_near_edge
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.problem import Optimum, Problem
from statclf.numerics.glm.safe_iteration import least_slack, own_start
from statclf.numerics.glm.theta_profile import Counts, ProfilePoint, ThetaProfile
from statclf.numerics.linalg.least_squares import Solution

# Multiples of the largest count or mean. Beyond the first, the likelihood is nearly a parabola in 1 / theta, and so has
# at most one more peak. Beyond the second, theta changes no variance by more than rounding lets its score show.
_NEAR_POISSON = 20
_AS_POISSON = 1e6
_ABSURD_MEAN = 100  # times the largest count. With a larger mean, no theta near Poisson's fit can be the best.
_TINY_MEAN = 1e-50
_LEAST_FIRST_THETA = 0.01
# Only an offset that forces absurd means asks for less, as when a profile interval tries a coefficient far out.
_LEAST_THETA = 1e-20
# Steps in log theta. A row's likelihood bends over a few units, so a stride cannot pass both a peak and a valley.
_STRIDE = 0.75
_LONGEST_STEP = 2.0  # The likelihood is flat far from its peak, where Newton's step would be huge.
_SHARES_OF_THETA = (1, 0.8, 0.6, 0.4, 0.2, 0)
_SETTLED = 1e-7
_MOST_STEPS = 100
# Shares of the deviance that the coefficients may leave: on a walk, which needs only the slope's sign, and on a climb.
_ROUGH = 1e-4
_FINE = 1e-9
# The barrier of the search, and those by which it then fades. A weaker one would make the walks creep along the edge.
_SEARCH_BARRIER = 1e-3
_FADING_BARRIERS = (1e-7, 1e-11)
# Differences in log-likelihood. A peak of the coefficients that is lower by the first stays lower at its own theta, and
# two that are within the second are one peak reached twice.
_WITHIN_REACH = 2.0
_SAME_PEAK = 1e-4


def negative_binomial_family(theta: float, link: str, *, is_estimated: bool = False) -> Family:
    """R names the family with its theta."""
    if np.isinf(theta):
        return Family("poisson", link)
    parameters = (("theta", theta), ("is_estimated", float(is_estimated)))
    return Family(f"Negative Binomial({round(theta, 4):.7g})", link, parameters)


class NegativeBinomialOptimum(NamedTuple):
    problem: Problem  # with the family at the estimate
    optimum: Optimum
    theta: float  # infinite where no finite value is better
    theta_error: float
    likelihood: float


class _Peak(NamedTuple):
    profile: ThetaProfile
    point: ProfilePoint
    boundary: bool  # whether it presses some mean against zero


@one_blas_thread()
def fit_negative_binomial(poisson: Problem) -> NegativeBinomialOptimum:
    plain = fit_glm(poisson, finds_separation=True)
    likelihood, peak = _best_peak(poisson, plain)
    if peak is None:
        return NegativeBinomialOptimum(poisson, plain, np.inf, np.nan, likelihood)
    point = peak.point
    basis = plain.solution.basis
    family = negative_binomial_family(point.theta, poisson.family.link, is_estimated=True)
    # Fisher scoring converges only linearly in this family, so other fits of it, such as the null model's, go further.
    problem = replace(poisson, family=family, epsilon=min(poisson.epsilon, 1e-11))
    centred = basis.spread(point.coefficients)
    optimum = Optimum(
        solution=Solution(basis, centred, peak.profile.fisher_triangle(point)),
        weighted_at=centred,
        history=(point.deviance,),
        deviance=point.deviance,
        converged=point.converged,
        boundary=peak.boundary,
        escapes=plain.escapes,  # Groups of zeros separate whatever theta is.
        is_exact=True,
    )
    error = point.information**-0.5 if point.information > 0 else np.nan
    return NegativeBinomialOptimum(problem, optimum, point.theta, error, likelihood)


@one_blas_thread()
def best_likelihood(poisson: Problem) -> tuple[float, int]:
    """The log-likelihood of that fit and the rank of its columns, which is all that a test needs."""
    plain = fit_glm(poisson)
    return _best_peak(poisson, plain)[0], plain.solution.basis.rank


def _best_peak(poisson: Problem, plain: Optimum) -> tuple[float, _Peak | None]:
    """The best log-likelihood, and its peak unless that is Poisson's fit."""
    kept = plain.solution.basis.kept
    problem = poisson.select(kept)
    coefficients = plain.solution.centred[kept]

    def moments(block: Block) -> tuple[float, float, float, Greatest, Counts]:
        eta = problem.eta(block, coefficients)
        mu = problem.family.curve.mean(eta)
        excess = block.weights @ ((block.y - mu) ** 2 - block.y)
        # The log link holds a mean off zero, which hides some of the misfit of a count that has such a mean.
        is_held = (mu < _TINY_MEAN) & (block.y > 0) & (problem.family.link == "log")
        hidden = (block.weights * block.y)[is_held] @ (np.log(mu[is_held]) - eta[is_held])
        return excess, block.weights @ mu**2, hidden, Greatest(mu.max(initial=0.0)), Counts.of(block.y, block.weights)

    # The excess is twice the slope of the likelihood in 1 / theta at zero, and gives a first estimate by moments.
    excess, squares, hidden, largest_mean, counts = problem.rows.total(moments)
    limit = float(np.fmax(counts.saturated(np.inf) - plain.deviance / 2 - hidden, -np.inf))
    if not counts.values.any():
        return limit, None
    profile = ThetaProfile(problem, counts, _SEARCH_BARRIER if problem.family.edges else 0.0)
    largest_count = max(counts.values.max(), 1)
    largest = np.fmax(largest_count, np.fmin(largest_mean.value, _ABSURD_MEAN * largest_count))
    search = _Search(profile, float(largest), limit)
    # A huge count or offset can make that estimate absurdly small, or NaN.
    by_moments = np.inf if excess <= 0 else float(squares) / float(excess)
    search.run(coefficients, by_moments if by_moments > _LEAST_FIRST_THETA else _LEAST_FIRST_THETA)
    return search.likelihood, search.best


@dataclass
class _Search:
    profile: ThetaProfile
    largest: float  # of the counts and of Poisson's means
    likelihood: float  # the best so far, which at first is Poisson's
    best: _Peak | None = None
    climbed: list[ProfilePoint] = field(default_factory=list)  # every peak so far, under the barrier of the search

    def run(self, poisson: np.ndarray, by_moments: float) -> None:
        """`by_moments` is a first theta, which is infinite if Poisson's fit is itself a peak."""
        theta = min(by_moments, _NEAR_POISSON * self.largest)
        first = self.profile.at(theta, [poisson], _ROUGH)
        if np.isfinite(by_moments):
            first = self._climb(first) or first
        self._walk(first, -1)
        last = self._walk(first, 1)
        if np.isfinite(by_moments) and last is not first and last.slope > 0 and self._is_near_poisson(last):
            self._climb(last)
        if self.profile.barrier and self.best is not None:
            self._try_edges(self.best.point)

    def _walk(self, here: ProfilePoint, side: int) -> ProfilePoint:
        """Stride down or up in theta, and climb wherever the likelihood stops rising. It gives the last point."""
        is_rising = here.slope * side > 0 and not self.climbed
        while self._may_gain_beyond(here, side):
            there = _moved(self.profile, here, side * _STRIDE, _ROUGH)
            if is_rising and there.slope * side <= 0:
                self._climb(here if here.likelihood > there.likelihood else there)
            is_rising = there.slope * side > 0
            here = there
        return here

    def _may_gain_beyond(self, here: ProfilePoint, side: int) -> bool:
        saturated = self.profile.counts.saturated
        if side < 0:
            # The deviance falls no faster than theta does, which bounds the likelihood between each two shares.
            bounds = (
                saturated(here.theta * upper) - lower * here.deviance / 2 for upper, lower in pairwise(_SHARES_OF_THETA)
            )
            return here.theta > _LEAST_THETA and any(bound > self.likelihood for bound in bounds)
        return not self._is_near_poisson(here) and saturated(np.inf) - here.deviance / 2 > self.likelihood

    def _is_near_poisson(self, point: ProfilePoint) -> bool:
        return point.theta >= _NEAR_POISSON * self.largest

    def _try_edges(self, peak: ProfilePoint) -> None:
        """Under a link with an edge, the coefficients too may have several peaks."""
        problem = self.profile.problem
        problem = replace(problem, family=negative_binomial_family(peak.theta, problem.family.link))
        if not is_near_edge(problem, peak.coefficients):
            return
        level = own_start(problem)
        tried = list(self.climbed)
        for start in edge_starts(problem, level):
            point = self.profile.at(peak.theta, [start, level], _ROUGH)
            if point.likelihood > self.likelihood - _WITHIN_REACH * self.profile.mean_weight:
                if not self._is_among(point, tried):
                    self._climb(point)
                tried.append(point)

    def _is_among(self, point: ProfilePoint, others: list[ProfilePoint]) -> bool:
        return any(abs(point.likelihood - each.likelihood) < _SAME_PEAK * self.profile.mean_weight for each in others)

    def _climb(self, start: ProfilePoint) -> ProfilePoint | None:
        """The nearest peak, which is kept if it is the best so far. None if the climb leads to Poisson's fit."""
        point = _summit(self.profile, start, _AS_POISSON * self.largest)
        if point is None or (self.profile.barrier and self._is_among(point, self.climbed)):
            return point
        self.climbed.append(point)
        peak = self._without_barrier(point) if self.profile.barrier else _Peak(self.profile, point, boundary=False)
        if peak is not None and peak.point.likelihood > self.likelihood:
            self.likelihood = peak.point.likelihood
            self.best = peak
        return point

    def _without_barrier(self, point: ProfilePoint) -> _Peak | None:
        """Follow a peak as the barrier fades. None if it cannot be the best, or turns into Poisson's fit."""
        profile = self.profile
        slacks = []
        for barrier in _FADING_BARRIERS:
            # A barrier costs the likelihood at most its own strength for each row.
            if point.likelihood + profile.barrier * profile.counts.weights.sum() < self.likelihood:
                return None
            profile = replace(profile, barrier=barrier)
            found = _summit(profile, profile.at(point.theta, [point.coefficients], _FINE), _AS_POISSON * self.largest)
            if found is None:
                return None
            point = found
            slacks.append(least_slack(profile.problem, point.coefficients))
        # A row that the optimum presses against the edge comes closer each time the barrier fades.
        return _Peak(profile, point, boundary=bool(slacks[-1] < slacks[-2] / 2))


def _moved(profile: ThetaProfile, here: ProfilePoint, step: float, tolerance: float) -> ProfilePoint:
    """The point a step away in log theta. The coefficients' drift is a good guess only over a short step."""
    guesses = [here.coefficients + step * here.drift] if abs(step) < _STRIDE / 2 else []
    return profile.at(here.theta * float(np.exp(step)), [*guesses, here.coefficients], tolerance)


def _summit(profile: ThetaProfile, here: ProfilePoint, most: float) -> ProfilePoint | None:
    """Newton's method in log theta, which stays between points that lie on either side. None if it passes `most`."""
    low = -np.inf
    high = np.inf
    for count in range(_MOST_STEPS):
        at = np.log(here.theta)
        step = here.slope / here.curvature if here.curvature > 0 else np.copysign(np.inf, here.slope)
        step = float(np.clip(step, -_LONGEST_STEP, _LONGEST_STEP))
        # The first point may be rough, and so on the other side than its slope says.
        if count and here.slope > 0:
            low = at
        elif count:
            high = at
        if count and min(abs(step), high - low) < _SETTLED:
            return here
        if here.theta < _LEAST_THETA and step < 0:
            break
        if not low < at + step < high:
            step = (low + high) / 2 - at
        if here.theta * np.exp(step) > most:
            return None
        here = _moved(profile, here, step, min(_FINE, profile.problem.epsilon))
    return here._replace(converged=False)
