"""Confidence limits from the profile of the likelihood.

Hold one coefficient at some distance from its estimate, and fit all the others. The deviance then rises, and that rise
as a function of the distance is the coefficient's *profile*. The limit for a normal quantile z lies on the side of z,
where the rise is z² times the dispersion.

Any model with a deviance can be profiled by refitting. Models with a family register profiles that start each refit
from a good guess, and a plain `glm` also has a shortcut that finds most of its limits together.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial, singledispatch
from typing import NamedTuple, TypeAlias

import numpy as np

from statclf.errors import StatclfError
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, level_of
from statclf.models.core.levels import HasDeviance, Parameters
from statclf.models.regression.columns import with_fixed_coefficient
from statclf.models.regression.estimates import FirthEstimate, GlmEstimate
from statclf.models.regression.family_estimate import HasFamily, Regression
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.firth import maximise_penalised
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.profile_limits import profile_distances
from statclf.numerics.glm.separation import separating_cone

# A limit that is not found within this many standard errors is taken to be infinite.
_FURTHEST_ERRORS = 1e6
# The root finder needs finite values, so an infinite rise in deviance counts as this.
_LARGEST_RISE = 1e12

_Rise: TypeAlias = Callable[[float], float]  # from the distance of a coefficient to the rise in deviance


def profile_limits(fit: Fit, parameters: Parameters, chosen: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Return a row for each of the `chosen` parameters, with its limit for each of the normal `quantiles`."""
    estimate = level_of(fit, HasDeviance, "confint")
    places = np.repeat(chosen, len(quantiles))
    z = np.tile(quantiles, len(chosen))
    with one_blas_thread():
        limits = _limits_together(estimate, fit, parameters, places, z)
    # A search that stays on a local maximum of the likelihood stops short, so the further of two results is taken.
    needs_search = np.isnan(limits) | estimate.has_local_maxima
    for at in np.flatnonzero(needs_search):
        further = np.fmax if z[at] > 0 else np.fmin
        limits[at] = further(limits[at], _one_limit(estimate, fit, parameters, places[at], z[at]))
    return limits.reshape(-1, len(quantiles))


class _Profile(NamedTuple):
    """One coefficient's profile, with what a search along it should know."""

    rise: _Rise
    dispersion: float = 1.0
    is_separated: bool = False  # whether the coefficient has no finite estimate
    is_on_boundary: bool = False  # whether some fitted mean is at the end of its range


def _one_limit(estimate: HasDeviance, fit: Fit, parameters: Parameters, place: int, z: float) -> float:
    value = parameters.values[place]
    # Even where the curvature gives no standard error, it is a first guess at how far to look.
    error = np.hypot.reduce(parameters.root[place], initial=0.0)
    if error == 0:
        return value
    if np.isnan(value) or np.isnan(error):
        return np.nan
    columns = np.flatnonzero(parameters.places[:-1, 0] == place)
    if not len(columns):
        # A cut point belongs to no column, and has Wald's limits.
        return value + z * error if parameters.has_error[place] else np.nan
    side = np.sign(z)
    profile = _profile(estimate, fit, int(columns[0]), side)
    if profile is None:
        return side * np.inf
    return value + side * _distance_of_limit(profile, z, error, value)


def _distance_of_limit(profile: _Profile, z: float, error: float, value: float) -> float:
    """Step away from the estimate until the limit is passed, and then find it by Brent's method."""
    from scipy.optimize import brentq

    @cache
    def excess(distance: float) -> float:
        """The square root of the rise is nearly linear in the distance, which makes its root easy to find."""
        rise = profile.rise(np.sign(z) * distance) if distance else 0.0
        return np.sqrt(min(max(rise, 0), _LARGEST_RISE) / profile.dispersion) - abs(z)

    near = 0.0
    if not profile.is_separated:
        far = 1.05 * abs(z) * error  # This is just beyond Wald's limit.
    elif value:
        # Under separation the standard error is huge, and says nothing about where the limit is.
        far = min(abs(z) * error, abs(value) / 4)
    else:
        far = abs(z) * error
    while excess(far) < 0:
        share = 1 + excess(far) / abs(z)  # of the way to the limit, if the profile were a parabola
        # A mean that is pressed against an edge has an enormous weight, which makes the error far too small.
        if profile.is_on_boundary and share < 0.1:
            error = max(error, far)
        if far > _FURTHEST_ERRORS * error:
            return np.inf
        near = far
        far /= np.clip(share, 0.01, 0.5) if profile.is_on_boundary else 0.5
    return brentq(excess, near, far, xtol=1e-9 * far)


@singledispatch
def _profile(estimate: HasDeviance, fit: Fit, column: int, side: float) -> _Profile | None:
    """Return the profile of a column's coefficient, or None if separation leaves it no limit on this side."""
    parameters = estimate.parameters(design_of(fit))
    place = parameters.places[column, 0]
    is_separated = not parameters.has_error[place]
    if is_separated and side == np.sign(parameters.values[place]):
        return None
    return _Profile(_rise(estimate, fit, column), is_separated=is_separated)


@_profile.register
def _profile_of_family(estimate: HasFamily, fit: Fit, column: int, side: float) -> _Profile | None:
    """The cone of all separating directions tells exactly on which sides a coefficient can go to infinity."""
    is_separated = column in estimate.optimum.infinite
    if is_separated:
        solution = estimate.solution
        cone = separating_cone(Regression.of(fit).problem, solution.basis, solution.centred)
        place_among_kept = solution.basis.is_kept[:column].sum()
        if cone is not None and cone.reaches(place_among_kept, side):
            return None
    return _Profile(_rise(estimate, fit, column), estimate.dispersion, is_separated, estimate.optimum.boundary)


@singledispatch
def _rise(estimate: HasDeviance, fit: Fit, column: int) -> _Rise:
    """Return the rise in deviance as a function of the distance at which a column's coefficient is fixed."""
    frame = training_of(fit).frame
    parameters = estimate.parameters(frame.design)
    value = parameters.values[parameters.places[column, 0]]
    others = np.delete(np.arange(len(frame.design.column_names)), column)

    def rise(distance: float) -> float:
        try:
            return estimate.refit(frame, others, (column, value + distance)).deviance - estimate.as_refit().deviance
        except StatclfError:  # No valid means are left at this distance.
            return np.inf

    return rise


@_rise.register
def _rise_of_glm(estimate: GlmEstimate, fit: Fit, column: int) -> _Rise:
    """Start each refit where the other coefficients would be if the likelihood were quadratic."""
    solution = estimate.solution
    problem = Regression.of(fit).problem
    rows = problem.rows
    kept = solution.basis.kept
    others = kept[kept != column]
    value = solution.coefficients[column]
    coefficients = solution.centred
    covariances = solution.root @ solution.basis.uncentred(solution.root)[column]
    if column == 0 and rows.columns.centre is not None:
        # A fixed intercept cannot absorb the centring of the other columns.
        rows = rows.centred_at(None)
        coefficients = solution.basis.uncentred(coefficients)
        covariances = solution.basis.uncentred(covariances)
    slopes = covariances[others] / solution.unscaled_errors[column] ** 2

    def rise(distance: float) -> float:
        fix_coefficient = partial(with_fixed_coefficient, fixed=(column, value + distance))
        free = rows.map(fix_coefficient, same_rows=True).select(others)
        restricted = replace(problem, rows=free, epsilon=1e-10, maxit=max(problem.maxit, 25))
        try:
            return fit_glm(restricted, coefficients[others] + distance * slopes).deviance - estimate.optimum.deviance
        except StatclfError:  # No valid means are left at this distance.
            return np.inf

    return rise


@_rise.register
def _penalised_rise(estimate: FirthEstimate, fit: Fit, column: int) -> _Rise:
    """The penalty stays that of the whole model, with the fixed column in it (Heinze and Schemper, 2002)."""
    solution = estimate.solution
    kept = solution.basis.kept
    # The coefficient that users see is this combination of the centred ones.
    combination = solution.basis.uncentred(np.eye(len(solution.centred)))[column, kept]
    root = solution.root[kept]
    slopes = root @ (combination @ root) / solution.unscaled_errors[column] ** 2
    problem = replace(Regression.of(fit).problem.select(kept), epsilon=1e-6)
    solved = {0.0: solution.centred[kept]}

    def rise(distance: float) -> float:
        # The penalised likelihood may have several peaks, so follow this one from the nearest point known.
        nearest = min(solved, key=lambda other: abs(other - distance))
        start = solved[nearest] + (distance - nearest) * slopes
        coefficients, deviances, _ = maximise_penalised(problem, start, combination)
        solved[distance] = coefficients
        return deviances[-1] - estimate.as_refit().deviance

    return rise


@singledispatch
def _limits_together(
    estimate: HasDeviance, fit: Fit, parameters: Parameters, places: np.ndarray, z: np.ndarray
) -> np.ndarray:
    """Return the limits that a shortcut can find, with NaN for each that needs its own search. By default all do."""
    return np.full(len(places), np.nan)


@_limits_together.register
def _limits_of_glm(
    estimate: GlmEstimate, fit: Fit, parameters: Parameters, places: np.ndarray, z: np.ndarray
) -> np.ndarray:
    """At an ordinary peak of the likelihood, all the limits can be solved for in the same passes over the rows."""
    limits = np.full(len(places), np.nan)
    optimum = estimate.optimum
    is_ordinary = optimum.converged and not optimum.infinite and estimate.dispersion > 0
    is_solved = parameters.has_error[places] & (z != 0) & is_ordinary
    if is_solved.any():
        root_rises = z[is_solved] * np.sqrt(estimate.dispersion)
        distances = profile_distances(Regression.of(fit).problem, optimum, places[is_solved], root_rises)
        limits[is_solved] = parameters.values[places[is_solved]] + distances
    return limits
