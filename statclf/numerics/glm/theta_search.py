"""The search for the negative binomial's theta: the highest peak of its profile likelihood.

To *climb* is to run Newton's method in log theta to the nearest peak, which in ordinary data is the answer. But sparse
counts, or one huge count, can give the profile several peaks, and one more at infinity, where the model is Poisson's.
So the search then *walks* away from the first peak in fixed strides, down and up, and climbs any other that it passes.

A bound ends each walk, usually after a few strides. The log-likelihood is that of the saturated model less half the
deviance, and both of those rise with theta.

Under the square root and identity links, the optimum may press the mean of a zero count against the *edge* at zero.
There the search runs with a barrier that keeps the means off the edge, and follows each peak as the barrier fades.
"""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from statclf.numerics.glm.edge_starts import edge_starts, is_near_edge
from statclf.numerics.glm.problem import Problem
from statclf.numerics.glm.safe_iteration import least_slack, valid_start
from statclf.numerics.glm.theta_profile import DistinctCounts, ProfilePoint, ThetaProfile, negative_binomial_family

# Beyond this multiple of the largest count or mean, the likelihood is nearly a parabola in 1 / theta, and so has at
# most one more peak.
_NEAR_POISSON = 20
# Beyond this multiple, theta changes the variances so little that its score is lost to rounding.
_SAME_AS_POISSON = 1e6
# Only an offset that forces absurd means asks for less, as when a profile interval tries a coefficient far out.
_LEAST_THETA = 1e-20

# A walk's stride in log theta. A row's likelihood bends over a few units, so no stride passes both a peak and a valley.
_STRIDE = 0.75
# A climb's longest step in log theta. The likelihood is flat far from its peak, where Newton's step would be huge.
_LONGEST_STEP = 2.0
# A climb has converged once its step in log theta is shorter than this.
_SHORTEST_STEP = 1e-7
_MOST_CLIMBING_STEPS = 100
# The thetas below a point are bounded in pieces, between these shares of its theta. One piece would bound too loosely.
_SHARES_OF_THETA = (1, 0.8, 0.6, 0.4, 0.2, 0)

# The coefficients at each theta are fitted to within these shares of the deviance. A walk needs only the slope's sign.
_WALKING_TOLERANCE = 1e-4
_CLIMBING_TOLERANCE = 1e-9

# A weaker barrier than this would make the walks creep along the edge.
_SEARCH_BARRIER = 1e-3
_FADING_BARRIERS = (1e-7, 1e-11)
# A peak of the coefficients whose log-likelihood is lower by more than this stays lower at its own best theta.
_HOPELESS_GAP = 2.0
# Two peaks whose log-likelihoods are closer than this are one peak that was reached twice.
_SAME_PEAK_GAP = 1e-4


class Peak(NamedTuple):
    profile: ThetaProfile
    point: ProfilePoint
    is_on_boundary: bool  # whether it presses some mean against zero


def highest_peak(
    problem: Problem,
    counts: DistinctCounts,
    poisson_coefficients: np.ndarray,
    poisson_likelihood: float,
    first_theta: float,
    scale: float,
) -> Peak | None:
    """Return the highest peak at a finite theta, or None if none is higher than Poisson's fit.

    `first_theta` is infinite if Poisson's fit is itself a peak. `scale` is the largest count or mean.
    """
    has_edge = bool(problem.family.edges)
    profile = ThetaProfile(problem, counts, _SEARCH_BARRIER if has_edge else 0.0)
    search = _Search(profile, scale, poisson_likelihood)
    is_overdispersed = np.isfinite(first_theta)
    start = profile.at(min(first_theta, _NEAR_POISSON * scale), [poisson_coefficients], _WALKING_TOLERANCE)
    if is_overdispersed:
        first_peak = search.climb(start)
        if first_peak is not None:
            start = first_peak
    search.walk(start, -1)
    end = search.walk(start, 1)
    # The likelihood falls on its way to Poisson's, so if it still rises where the walk ends, a last peak lies beyond.
    if is_overdispersed and end is not start and end.slope > 0 and search.is_near_poisson(end):
        search.climb(end)
    if has_edge and search.best is not None:
        search.try_starts_on_edge(search.best.point)
    return search.best


def _nearest_peak(profile: ThetaProfile, here: ProfilePoint, largest_theta: float) -> ProfilePoint | None:
    """Run Newton's method in log theta, bisecting if a step would leave the bracket. None if theta grows too large."""
    low = -np.inf
    high = np.inf
    for steps_taken in range(_MOST_CLIMBING_STEPS):
        log_theta = np.log(here.theta)
        step = here.slope / here.curvature if here.curvature > 0 else np.copysign(np.inf, here.slope)
        step = float(np.clip(step, -_LONGEST_STEP, _LONGEST_STEP))
        # The first point may be fitted loosely, with a slope of the wrong sign, so it cannot bracket the peak.
        if steps_taken:
            if here.slope > 0:
                low = log_theta
            else:
                high = log_theta
            if min(abs(step), high - low) < _SHORTEST_STEP:
                return here
        if here.theta < _LEAST_THETA and step < 0:
            break
        if not low < log_theta + step < high:
            step = (low + high) / 2 - log_theta
        if here.theta * np.exp(step) > largest_theta:
            return None
        here = _step_from(profile, here, step, min(_CLIMBING_TOLERANCE, profile.problem.epsilon))
    return here._replace(converged=False)


def _step_from(profile: ThetaProfile, here: ProfilePoint, step: float, tolerance: float) -> ProfilePoint:
    """Fit the point that is a step away in log theta."""
    starts = [here.coefficients]
    # Extrapolating the coefficients gives a better start, but only over a short step.
    if abs(step) < _STRIDE / 2:
        starts.insert(0, here.coefficients + step * here.coefficient_slopes)
    return profile.at(here.theta * float(np.exp(step)), starts, tolerance)


@dataclass
class _Search:
    """The peaks that have been found so far, and the moves that find more."""

    profile: ThetaProfile
    scale: float  # the largest count or mean
    best_likelihood: float  # which at first is Poisson's
    best: Peak | None = None
    climbed: list[ProfilePoint] = field(default_factory=list)  # every peak so far, before any barrier faded

    def climb(self, start: ProfilePoint) -> ProfilePoint | None:
        """Return the nearest peak, and keep it if it is the best so far. None if the climb leads to Poisson's fit."""
        point = _nearest_peak(self.profile, start, _SAME_AS_POISSON * self.scale)
        if point is None:
            return None
        if not self.profile.barrier:
            peak: Peak | None = Peak(self.profile, point, is_on_boundary=False)
        elif self._is_among(point, self.climbed):
            return point
        else:
            peak = self._fade_barrier(point)
        self.climbed.append(point)
        if peak is not None and peak.point.likelihood > self.best_likelihood:
            self.best_likelihood = peak.point.likelihood
            self.best = peak
        return point

    def walk(self, here: ProfilePoint, side: int) -> ProfilePoint:
        """Stride down (−1) or up (1) in theta, climbing wherever the likelihood stops rising. Return the end."""
        # At a peak that has been climbed, the slope's sign is only rounding.
        was_rising = here.slope * side > 0 and not self.climbed
        may_gain = self._may_gain_above if side > 0 else self._may_gain_below
        while may_gain(here):
            there = _step_from(self.profile, here, side * _STRIDE, _WALKING_TOLERANCE)
            if was_rising and there.slope * side <= 0:
                self.climb(here if here.likelihood > there.likelihood else there)
            was_rising = there.slope * side > 0
            here = there
        return here

    def is_near_poisson(self, point: ProfilePoint) -> bool:
        return point.theta >= _NEAR_POISSON * self.scale

    def _may_gain_above(self, here: ProfilePoint) -> bool:
        """At a larger theta the deviance is no lower than here, and the saturated likelihood is at most Poisson's."""
        if self.is_near_poisson(here):
            return False
        return self.profile.counts.saturated_likelihood(np.inf) - here.deviance / 2 > self.best_likelihood

    def _may_gain_below(self, here: ProfilePoint) -> bool:
        """The deviance falls no faster than theta does, which bounds the likelihood between any two shares of theta."""
        if here.theta <= _LEAST_THETA:
            return False
        for upper, lower in pairwise(_SHARES_OF_THETA):
            bound = self.profile.counts.saturated_likelihood(here.theta * upper) - lower * here.deviance / 2
            if bound > self.best_likelihood:
                return True
        return False

    # Rescues for the links whose means have an edge at zero.

    def try_starts_on_edge(self, peak: ProfilePoint) -> None:
        """Near the edge the coefficients too may have several peaks, so climb from other starts at the same theta."""
        poisson = self.profile.problem
        problem = replace(poisson, family=negative_binomial_family(peak.theta, poisson.family.link))
        if not is_near_edge(problem, peak.coefficients):
            return
        inside = valid_start(problem)
        tried = list(self.climbed)
        for start in edge_starts(problem, inside):
            point = self.profile.at(peak.theta, [start, inside], _WALKING_TOLERANCE)
            if point.likelihood > self.best_likelihood - _HOPELESS_GAP * self.profile.mean_weight:
                if not self._is_among(point, tried):
                    self.climb(point)
                tried.append(point)

    def _is_among(self, point: ProfilePoint, others: list[ProfilePoint]) -> bool:
        least_gap = _SAME_PEAK_GAP * self.profile.mean_weight
        return any(abs(point.likelihood - other.likelihood) < least_gap for other in others)

    def _fade_barrier(self, point: ProfilePoint) -> Peak | None:
        """Follow a peak as the barrier fades. None if it cannot be the best, or turns into Poisson's fit."""
        profile = self.profile
        distances_to_edge = []
        for barrier in _FADING_BARRIERS:
            # A barrier costs the likelihood at most its own strength for each row.
            if point.likelihood + profile.barrier * profile.counts.weights.sum() < self.best_likelihood:
                return None
            profile = replace(profile, barrier=barrier)
            start = profile.at(point.theta, [point.coefficients], _CLIMBING_TOLERANCE)
            found = _nearest_peak(profile, start, _SAME_AS_POISSON * self.scale)
            if found is None:
                return None
            point = found
            distances_to_edge.append(least_slack(profile.problem, point.coefficients))
        # A row that the optimum presses against the edge comes closer each time the barrier fades.
        return Peak(profile, point, is_on_boundary=bool(distances_to_edge[-1] < distances_to_edge[-2] / 2))
