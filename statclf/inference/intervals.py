"""Confidence intervals for coefficients."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.arguments import checks_arguments
from statclf.errors import StatclfError, listing, suggestion
from statclf.inference.table import regression
from statclf.inputs.rows import row_positions
from statclf.models.regression.glm import GlmFit
from statclf.models.regression.multinom import MultinomFit
from statclf.models.regression.regression import Regression, confidence_level
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.glm.firth import maximise_penalised
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.separation import Cone, separating_cone
from statclf.rownumbers import RowNumbers


@checks_arguments
def confint(object: Any, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
    """Intervals for the coefficients named in `parm`, or for all: by t for an `lm`, by profile likelihood for a `glm`.

    A coefficient that separation sends to infinity has an infinite limit on that side.

    R: `stats::confint`.

    >>> rprint(confint(lm("mpg ~ wt", data=data("mtcars"))))
                    2.5 %    97.5 %
    (Intercept) 33.450500 41.119753
    wt          -6.486308 -4.202635
    """
    if isinstance(object, MultinomFit):
        return confint_default(object, parm, level)
    fit, tails = regression(object, "confint"), _tails(level)
    columns = _columns(fit, parm)
    if not isinstance(fit, GlmFit):
        return _symmetric(fit, columns, tails, scipy.special.stdtrit(fit.df_residual, tails))
    fit._check_data()
    cone = separating_cone(fit._problem, fit._solution.basis, fit._solution.centred) if fit.separation else None
    limits = [[_profile_limit(fit, column, z, cone) for z in scipy.special.ndtri(tails)] for column in columns]
    return _frame(np.reshape(limits, (-1, 2)), fit, columns, tails)


@checks_arguments
def confint_default(object: Any, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
    """Wald intervals: each estimate ± a normal quantile times its standard error, or NaN where it has none.

    R: `stats::confint.default`.

    >>> rprint(confint_default(glm("am ~ wt", data=data("mtcars"), family=binomial)))
                    2.5 %    97.5 %
    (Intercept)  3.201508 20.879231
    wt          -6.839293 -1.208647
    """
    fit, tails = object if isinstance(object, MultinomFit) else regression(object, "confint_default"), _tails(level)
    return _symmetric(fit, _columns(fit, parm), tails, scipy.special.ndtri(tails))


def _tails(level: float) -> np.ndarray:
    outside = (1 - confidence_level(level)) / 2
    return np.array([outside, 1 - outside])


def _columns(fit: Regression | MultinomFit, parm: Any) -> np.ndarray:
    names = fit._names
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


def _symmetric(
    fit: Regression | MultinomFit, columns: np.ndarray, tails: np.ndarray, quantiles: np.ndarray
) -> pd.DataFrame:
    limits = fit.coefficients.to_numpy().ravel()[columns, None] + np.outer(fit._errors[columns], quantiles)
    return _frame(limits, fit, columns, tails)


def _frame(limits: np.ndarray, fit: Regression | MultinomFit, columns: np.ndarray, tails: np.ndarray) -> pd.DataFrame:
    decimals = max(
        len(np.format_float_positional(100 * tail, 3, fractional=False, trim="-").partition(".")[2]) for tail in tails
    )
    return pd.DataFrame(limits, np.array(fit._names)[columns], [f"{100 * tail:.{decimals}f} %" for tail in tails])


def _profile_limit(fit: GlmFit, column: int, z: float, cone: Cone | None) -> float:
    """Where the least deviance with this coefficient held has risen by z² dispersions, on the side of z."""
    from scipy.optimize import brentq

    estimate = fit._solution.coefficients[column]
    # Even where the curvature gives no standard error, it is a first guess at how far to look.
    error = fit._dispersion**0.5 * fit._solution.unscaled_errors[column]
    if not error > 0:
        return estimate if error == 0 else np.nan
    if cone and cone.reaches(fit._solution.basis.is_kept[:column].sum(), np.sign(z)):
        return np.sign(z) * np.inf
    rise = (_penalised_profile if fit.method == "firth" else _profile)(fit, column)

    @cache
    def excess(distance: float) -> float:
        risen = min(max(rise(np.sign(z) * distance), 0), 1e12) if distance else 0.0
        return np.sqrt(risen / fit._dispersion) - abs(z)

    # Under separation that guess is huge, and says nothing about where the limit is.
    escapes = column in fit._estimate.infinite
    near = 0.0
    far = min(abs(z) * error, abs(estimate) / 4 or np.inf) if escapes else 1.05 * abs(z) * error
    while excess(far) < 0:
        if far > 1e6 * error:
            return np.sign(z) * np.inf
        near, far = far, 2 * far
    return estimate + np.sign(z) * brentq(excess, near, far, xtol=1e-9 * far)


def _profile(fit: GlmFit, column: int) -> Callable[[float], float]:
    """The rise in deviance when a coefficient is held at a distance from its estimate."""
    solution, rows = fit._solution, fit._problem.rows
    kept, estimate = solution.basis.kept, solution.coefficients[column]
    others = kept[kept != column]
    covariance = solution.root @ solution.basis.uncentred(solution.root)[column]
    coefficients = solution.centred
    if column == 0 and rows.columns.centre is not None:
        # A held intercept cannot absorb the centring.
        rows = rows.centred_at(None)
        coefficients, covariance = map(solution.basis.uncentred, (coefficients, covariance))
    drift = covariance[others] / solution.unscaled_errors[column] ** 2

    def rise(distance: float) -> float:
        def held(part: RowBlocks) -> RowBlocks:
            values = part.columns.select(np.array([column])).block().toarray()[:, 0]
            return replace(part, offset=(estimate + distance) * values + (0.0 if part.offset is None else part.offset))

        free = rows.map(held, same_rows=True).select(others)
        problem = replace(fit._problem, rows=free, epsilon=1e-10, maxit=max(fit._problem.maxit, 25))
        try:
            return fit_glm(problem, coefficients[others] + distance * drift).deviance - fit.deviance
        except StatclfError:  # no valid means are left
            return np.inf

    return rise


def _penalised_profile(fit: GlmFit, column: int) -> Callable[[float], float]:
    """The same for Firth's fit, whose penalty is always that of the whole model (Heinze and Schemper, 2002)."""
    solution = fit._solution
    kept = solution.basis.kept
    holding = solution.basis.uncentred(np.eye(len(solution.centred)))[column, kept]
    drift = solution.root[kept] @ (holding @ solution.root[kept]) / solution.unscaled_errors[column] ** 2
    problem, solved = replace(fit._problem.select(kept), epsilon=1e-6), {0.0: solution.centred[kept]}

    def rise(distance: float) -> float:
        # The penalised likelihood may have several peaks, so follow this one from the nearest point known.
        known = min(solved, key=lambda other: abs(other - distance))
        solved[distance], history, _ = maximise_penalised(problem, solved[known] + (distance - known) * drift, holding)
        return history[-1] - fit._estimate.history[-1]

    return rise
