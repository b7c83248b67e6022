"""Confidence intervals for coefficients."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import scipy

from statclf.errors import StatclfError, listing, suggestion
from statclf.formulas.frame import Frame
from statclf.inputs.accepted import Vcov
from statclf.inputs.rows import row_positions
from statclf.inputs.vectors import as_level
from statclf.models.core.covariance import Covariance, quantile
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import level_of
from statclf.models.core.levels import HasDeviance, HasParameters, Parameters
from statclf.models.regression.columns import holding
from statclf.models.regression.family_estimate import HasFamily, Regression
from statclf.models.regression.sandwich import covariance_of
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.firth import maximise_penalised
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.profile_limits import profile_distances
from statclf.numerics.glm.separation import separating_cone
from statclf.printing.matrices import marked_as_matrix
from statclf.rlang.kinds import Kind, LateDigits
from statclf.rlang.records import Trait, r_function, r_method
from statclf.rownumbers import RowNumbers

Parm: TypeAlias = str | Sequence[str] | RowNumbers


@r_function(
    "stats::confint",
    traits=Trait.GENERIC | Trait.SWALLOWS,
    formals="object parm level trace test",
    dropped="trace=False",
)
def confint(object: Fit, parm: Parm | None = None, level: float = 0.95, *, vcov: Vcov | None = None) -> pd.DataFrame:
    """Intervals for the coefficients named in `parm`, or for all: by t for an `lm`, by profile likelihood for a `glm`.

    `glm_nb` and `polr` are profiled too, and `multinom` has Wald's intervals. So has any fit with `vcov`, such as "HC3"
    or "~ id". A coefficient that separation sends to infinity has an infinite profile limit on that side.

    >>> rprint(confint(lm("mpg ~ wt", data=data("mtcars"))))
                    2.5 %    97.5 %
    (Intercept) 33.450500 41.119753
    wt          -6.486308 -4.202635
    """
    estimate = level_of(object, HasParameters, "confint")
    covariance = covariance_of(object, vcov)
    parameters = covariance.parameters
    # As in MASS, cut points have no intervals unless they are asked for.
    chosen = chosen_parameters(parameters, parm, default=parameters.of_columns(np.arange(len(parameters.places) - 1)))
    if vcov is not None or not is_profiled(estimate):
        return wald_limits(covariance, chosen, level, parameters.df)
    tails = _tails(level)
    places = np.repeat(chosen, 2)
    quantiles = np.tile(scipy.special.ndtri(tails), len(chosen))
    limits = _joint_limits(object, parameters, places, quantiles)
    # The cauchit's likelihood has local peaks. A search that stays on one stops short, so the further of two is taken.
    has_peaks = isinstance(estimate, HasFamily) and estimate.link == "cauchit"
    for at in np.flatnonzero(np.isnan(limits) | has_peaks):
        further = np.fmax if quantiles[at] > 0 else np.fmin
        limits[at] = further(limits[at], _profile_limit(object, parameters, places[at], quantiles[at]))
    return _frame(np.reshape(limits, (-1, 2)), parameters, chosen, tails)


def is_profiled(estimate: HasParameters) -> bool:
    is_lm = isinstance(estimate, HasFamily) and estimate.is_lm
    return isinstance(estimate, HasDeviance) and estimate.is_profiled and not is_lm


@r_function("stats::confint.default")
def confint_default(object: Fit, parm: Parm | None = None, level: float = 0.95) -> pd.DataFrame:
    """Wald intervals: each estimate ± a normal quantile times its standard error, or NaN where it has none.

    >>> rprint(confint_default(glm("am ~ wt", data=data("mtcars"), family=binomial)))
                    2.5 %    97.5 %
    (Intercept)  3.201508 20.879231
    wt          -6.839293 -1.208647
    """
    level_of(object, HasParameters, "confint_default")
    covariance = covariance_of(object, None)
    return wald_limits(covariance, chosen_parameters(covariance.parameters, parm), level, np.inf)


def _tails(level: float) -> np.ndarray:
    outside = (1 - as_level(level)) / 2
    return np.array([outside, 1 - outside])


def chosen_parameters(parameters: Parameters, parm: Any, default: np.ndarray | None = None) -> np.ndarray:
    names = parameters.names
    if parm is None and default is not None:
        return default
    if parm is None or isinstance(parm, RowNumbers):
        return np.arange(len(names)) if parm is None else row_positions(parm, len(names), "parm")
    wanted = list(parm) if pd.api.types.is_list_like(parm) else [parm]
    for name in wanted:
        if name not in names:
            hint = (
                suggestion(name, names) if isinstance(name, str) else " Give its name, or RowNumbers to count from 1."
            )
            raise StatclfError(f"The fit has no coefficient {name!r}.{hint}")
        if names.count(name) > 1:
            places = [place for place, each in enumerate(names, 1) if each == name]
            raise StatclfError(
                f"Coefficients {listing(places)} are all named {name!r}. Choose one, as in RowNumbers([{places[0]}]), "
                "or rename a column."
            )
    return np.array([names.index(name) for name in wanted], dtype=int)


def wald_limits(covariance: Covariance, chosen: np.ndarray, level: float, df: float) -> pd.DataFrame:
    tails = _tails(level)
    parameters = covariance.parameters
    limits = parameters.values[chosen, None] + np.outer(covariance.errors[chosen], quantile(tails, df))
    return _frame(limits, parameters, chosen, tails)


def _frame(limits: np.ndarray, parameters: Parameters, columns: np.ndarray, tails: np.ndarray) -> pd.DataFrame:
    decimals = max(
        len(np.format_float_positional(100 * tail, 3, fractional=False, trim="-").partition(".")[2]) for tail in tails
    )
    return marked_as_matrix(
        pd.DataFrame(limits, np.array(parameters.names)[columns], [f"{100 * tail:.{decimals}f} %" for tail in tails])
    )


@one_blas_thread()
def _joint_limits(fit: Fit, parameters: Parameters, places: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Those of an ordinary `glm` that settle together. The others are NaN, and need a search of their own."""
    limits = np.full(len(places), np.nan)
    model = level_of(fit, HasDeviance, "confint")
    if not isinstance(model, HasFamily) or model.estimates_family or model.method == "firth" or model.optimum.infinite:
        return limits
    is_plain = parameters.has_error[places] & (quantiles != 0) & (model.dispersion > 0) & model.optimum.converged
    if is_plain.any():
        reaches = quantiles[is_plain] * np.sqrt(model.dispersion)
        distances = profile_distances(Regression.of(fit).problem, model.optimum, places[is_plain], reaches)
        limits[is_plain] = parameters.values[places[is_plain]] + distances
    return limits


def _profile_limit(fit: Fit, parameters: Parameters, place: int, z: float) -> float:
    """Where the least deviance with this coefficient held has risen by z² dispersions, on the side of z."""
    from scipy.optimize import brentq

    estimate = parameters.values[place]
    # Even where the curvature gives no standard error, it is a first guess at how far to look.
    error = np.hypot.reduce(parameters.root[place], initial=0.0)
    if np.isnan(estimate) or not error > 0:
        return estimate if error == 0 else np.nan
    model = level_of(fit, HasDeviance, "confint")
    column = int(np.argmax(parameters.places[:, 0] == place))
    if parameters.places[column, 0] != place or column == len(parameters.places) - 1:
        return estimate + z * error if parameters.has_error[place] else np.nan  # A cut point has Wald's limits.
    dispersion = 1.0
    escapes = not parameters.has_error[place]
    rise: Callable[[float], float] = partial(_rise_by_refitting, model, training_of(fit).frame, column, estimate)
    if isinstance(model, HasFamily):
        regression = Regression.of(fit)
        dispersion = model.dispersion
        escapes = column in model.optimum.infinite
        if escapes and _reaches_infinity(regression, column, np.sign(z)):
            return np.sign(z) * np.inf
        if not model.estimates_family:
            rise = (_penalised_profile if model.method == "firth" else _profile)(regression, column)
    elif escapes and np.sign(z) == np.sign(estimate):
        return np.sign(z) * np.inf

    @cache
    def excess(distance: float) -> float:
        risen = min(max(rise(np.sign(z) * distance), 0), 1e12) if distance else 0.0
        return np.sqrt(risen / dispersion) - abs(z)

    # Under separation that guess is huge, and says nothing about where the limit is.
    near = 0.0
    far = min(abs(z) * error, abs(estimate) / 4 or np.inf) if escapes else 1.05 * abs(z) * error
    is_on_edge = isinstance(model, HasFamily) and model.optimum.boundary
    while excess(far) < 0:
        share = 1 + excess(far) / abs(z)  # of the way to the limit, if the profile were a parabola
        # A mean that is pressed against an edge has an enormous weight, which makes the error far too small.
        if is_on_edge and share < 0.1:
            error = max(error, far)
        if far > 1e6 * error:
            return np.sign(z) * np.inf
        near = far
        far /= np.clip(share, 0.01, 0.5) if is_on_edge else 0.5
    return estimate + np.sign(z) * brentq(excess, near, far, xtol=1e-9 * far)


def _reaches_infinity(fit: Regression, column: int, side: float) -> bool:
    cone = separating_cone(fit.problem, fit.solution.basis, fit.solution.centred)
    return cone is not None and cone.reaches(fit.solution.basis.is_kept[:column].sum(), side)


def _rise_by_refitting(model: HasDeviance, frame: Frame, column: int, estimate: float, distance: float) -> float:
    others = np.delete(np.arange(len(frame.design.column_names)), column)
    try:
        return model.refit(frame, others, (column, estimate + distance)).deviance - model.as_refit().deviance
    except StatclfError:  # no valid means are left
        return np.inf


def _profile(fit: Regression, column: int) -> Callable[[float], float]:
    """The rise in deviance when a coefficient is held at a distance from its estimate."""
    solution = fit.solution
    rows = fit.problem.rows
    kept = solution.basis.kept
    estimate = solution.coefficients[column]
    others = kept[kept != column]
    covariance = solution.root @ solution.basis.uncentred(solution.root)[column]
    coefficients = solution.centred
    if column == 0 and rows.columns.centre is not None:
        # A held intercept cannot absorb the centring.
        rows = rows.centred_at(None)
        coefficients, covariance = map(solution.basis.uncentred, (coefficients, covariance))
    drift = covariance[others] / solution.unscaled_errors[column] ** 2

    def rise(distance: float) -> float:
        free = rows.map(partial(holding, held=(column, estimate + distance)), same_rows=True).select(others)
        problem = replace(fit.problem, rows=free, epsilon=1e-10, maxit=max(fit.problem.maxit, 25))
        try:
            return fit_glm(problem, coefficients[others] + distance * drift).deviance - fit.estimate.optimum.deviance
        except StatclfError:  # no valid means are left
            return np.inf

    return rise


def _penalised_profile(fit: Regression, column: int) -> Callable[[float], float]:
    """The same for Firth's fit, whose penalty is always that of the whole model (Heinze and Schemper, 2002)."""
    solution = fit.solution
    kept = solution.basis.kept
    holding = solution.basis.uncentred(np.eye(len(solution.centred)))[column, kept]
    drift = solution.root[kept] @ (holding @ solution.root[kept]) / solution.unscaled_errors[column] ** 2
    problem = replace(fit.problem.select(kept), epsilon=1e-6)
    solved = {0.0: solution.centred[kept]}

    def rise(distance: float) -> float:
        # The penalised likelihood may have several peaks, so follow this one from the nearest point known.
        known = min(solved, key=lambda other: abs(other - distance))
        solved[distance], history, _ = maximise_penalised(problem, solved[known] + (distance - known) * drift, holding)
        return history[-1] - fit.estimate.optimum.history[-1]

    return rise


_INTERPOLATED = "R interpolates these confidence limits, where statclf solves for them, so late digits differ."
r_method("confint", "glm", "glm_nb", "polr", returns=Kind(values_differ=LateDigits(_INTERPOLATED)))
