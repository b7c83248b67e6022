"""How much each row sways a regression: leverages, scaled residuals, and what would change without the row.

Nothing here refits the model. For least squares, the effect of leaving a row out follows exactly from its residual r
and its leverage h, the diagonal of the hat matrix (Belsley, Kuh and Welsch 1980). For a `glm` the same formulas are
applied to the last weighted least-squares step, and are approximations.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from functools import singledispatch

import numpy as np
import pandas as pd

from statclf.errors import one_of
from statclf.models.core.fit import Fit
from statclf.models.regression.estimates import LmEstimate
from statclf.models.regression.family_estimate import HasFamily, Regression
from statclf.printing.matrices import marked_as_matrix
from statclf.rlang.kinds import LIST, NAMED_MATRIX, NAMED_NUMBERS
from statclf.rlang.records import Trait, r_function

# A leverage this near 1 is 1 but for rounding: the fit passes through the row whatever its response is.
_FULL_LEVERAGE = 1 - 1e-10


def leverages(fit: Regression) -> np.ndarray:
    """Compute h = w x'(X'WX)⁻¹x for each row of the fit, where w is its working weight."""
    hat = fit.per_row(lambda block, eta: fit.estimate.working_weights(block) * fit.solution.unscaled_variances(block))
    return np.where(hat > _FULL_LEVERAGE, 1.0, hat)


@r_function("stats::hatvalues", returns=NAMED_NUMBERS, traits=Trait.SWALLOWS, formals="... infl")
def hatvalues(model: Fit) -> pd.Series:
    """Each row's leverage, the diagonal of the hat matrix.

    >>> rprint(hatvalues(lm("mpg ~ wt", data=data("mtcars"))).nlargest(2))
    Lincoln Continental   Chrysler Imperial
              0.1953319           0.1837942
    """
    fit = Regression.of(model, "hatvalues")
    # A row that `na.exclude` left out has no leverage.
    return _labelled(fit, leverages(fit)).fillna(0.0)


@r_function("stats::rstandard", returns=NAMED_NUMBERS, traits=Trait.SWALLOWS, formals="... infl sd")
def rstandard(model: Fit, *, type: str | None = None) -> pd.Series:
    """Residuals over their standard errors, r / √(dispersion × (1 − h)).

    For a `glm`, `type` is "deviance" or "pearson". For an `lm`, "predictive" gives the leave-one-out errors.

    >>> rprint(rstandard(lm("mpg ~ wt", data=data("mtcars"))).nlargest(2))
          Fiat 128 Toyota Corolla
          2.334902       2.217083
    """
    fit = Regression.of(model, "rstandard")
    types = _standardised_types(fit.estimate)
    type = one_of(type or types[0], "type", types)
    residuals = fit.residuals("deviance" if type == "deviance" else "pearson")
    one_less_h = _one_less_leverages(fit)
    if type == "predictive":
        return _labelled(fit, residuals / one_less_h)
    return _labelled(fit, residuals / np.sqrt(fit.estimate.dispersion_to_divide_by * one_less_h))


@singledispatch
def _standardised_types(estimate: HasFamily) -> tuple[str, ...]:
    """Return the types that R's `rstandard` takes for this kind of model, with the default first."""
    return ("deviance", "pearson")


@_standardised_types.register
def _standardised_types_of_lm(estimate: LmEstimate) -> tuple[str, ...]:
    return ("sd.1", "predictive")


@r_function("stats::rstudent", returns=NAMED_NUMBERS, traits=Trait.SWALLOWS, formals="... infl res")
def rstudent(model: Fit) -> pd.Series:
    """Residuals as a fit without their own row would judge them; for a `glm`, by Williams's approximation.

    >>> rprint(rstudent(lm("mpg ~ wt", data=data("mtcars"))).nlargest(2))
          Fiat 128 Toyota Corolla
          2.537801       2.383844
    """
    fit = Regression.of(model, "rstudent")
    deviance = fit.residuals("deviance")
    pearson = fit.residuals("pearson")
    # The residuals of a perfect fit are rounding errors, which would look like outliers.
    has_residual_variance = fit.estimate.dispersion > 0
    one_less_h = _one_less_leverages(fit) if has_residual_variance else np.full(len(deviance), np.nan)
    with np.errstate(all="ignore"):
        # This is the fall in deviance without the row. For an `lm` it is r² / (1 − h).
        squares = deviance**2 + pearson**2 * (1 - one_less_h) / one_less_h
        if fit.family.has_free_dispersion:
            squares /= _sigmas_without(fit) ** 2
        return _labelled(fit, np.sign(deviance) * np.sqrt(squares))


@r_function(
    "stats::cooks.distance", returns=NAMED_NUMBERS, traits=Trait.SWALLOWS, formals="... infl res sd hat dispersion"
)
def cooks_distance(model: Fit) -> pd.Series:
    """How far the coefficients move without each row, in units of their covariance.

    >>> rprint(cooks_distance(lm("mpg ~ wt", data=data("mtcars"))).nlargest(2))
    Chrysler Imperial    Toyota Corolla
            0.5319056         0.2598750
    """
    fit = Regression.of(model, "cooks_distance")
    one_less_h = _one_less_leverages(fit)
    h = 1 - one_less_h
    with np.errstate(all="ignore"):
        left_out_residuals = fit.residuals("pearson") / one_less_h
        distances = left_out_residuals**2 * h / (fit.estimate.dispersion_to_divide_by * fit.estimate.rank)
    return _labelled(fit, distances)


@r_function("stats::dffits", returns=NAMED_NUMBERS)
def dffits(model: Fit) -> pd.Series:
    """How far each row's fitted value moves without that row, in standard errors."""
    fit = Regression.of(model, "dffits")
    one_less_h = _one_less_leverages(fit)
    h = 1 - one_less_h
    return _labelled(fit, fit.residuals("deviance") * np.sqrt(h) / (_sigmas_without(fit) * one_less_h))


@r_function("stats::dfbeta", returns=NAMED_MATRIX)
def dfbeta(model: Fit) -> pd.DataFrame:
    """How far each coefficient falls without each row; for a `glm`, approximately."""
    return _coefficient_changes(Regression.of(model, "dfbeta"), 1.0)


@r_function("stats::dfbetas", returns=NAMED_MATRIX)
def dfbetas(model: Fit) -> pd.DataFrame:
    """`dfbeta` in standard errors, which are those of the fit without the row."""
    fit = Regression.of(model, "dfbetas")
    return _coefficient_changes(fit, np.outer(_sigmas_without(fit), fit.solution.unscaled_errors))


@r_function("stats::lm.influence", returns=LIST)
def lm_influence(model: Fit) -> dict[str, pd.Series | pd.DataFrame]:
    """Each row's leverage `hat`, its `coefficients` from `dfbeta`, the `sigma` without it, and its residual."""
    fit = Regression.of(model, "lm_influence")
    # Where a row has no sigma of its own, leaving it out changes nothing.
    sigma_of_fit = np.sqrt(model["deviance"] / fit.estimate.df_residual)
    return {
        "hat": hatvalues(model),
        "coefficients": dfbeta(model),
        "sigma": _labelled(fit, _sigmas_without(fit)).fillna(sigma_of_fit),
        "wt.res": _labelled(fit, fit.residuals("deviance")),
    }


def _one_less_leverages(fit: Regression) -> np.ndarray:
    """Compute 1 − h. It is NaN where h is 1, since the other rows then cannot predict that row."""
    one_less_h = 1 - leverages(fit)
    return np.where(one_less_h > 0, one_less_h, np.nan)


def _sigmas_without(fit: Regression) -> np.ndarray:
    """Compute the residual standard deviation of the fit without each row."""
    residuals = fit.residuals("deviance")
    df = fit.estimate.df_residual - 1
    if df == 0:
        return np.full(len(residuals), np.nan)
    with np.errstate(all="ignore"):
        deviances = residuals @ residuals - residuals**2 / _one_less_leverages(fit)
        return np.sqrt(deviances / df)


def _coefficient_changes(fit: Regression, units: np.ndarray | float) -> pd.DataFrame:
    """Compute (X'WX)⁻¹ x √w r / (1 − h) for each row, which is how far the coefficients fall without it."""
    solution = fit.solution
    # (X'WX)⁻¹ is root @ root.T. The rows are centred, and the coefficients are wanted for the columns as given.
    whitened_rows = fit.per_row(lambda block, eta: block.x.toarray() @ solution.root)
    directions = whitened_rows @ solution.basis.uncentred(solution.root).T
    weights = fit.per_row(lambda block, eta: fit.estimate.working_weights(block))
    lengths = np.nan_to_num(np.sqrt(weights) * fit.residuals("deviance") / _one_less_leverages(fit))
    with np.errstate(all="ignore"):
        changes = directions * lengths[:, None] / units
    columns = {fit.design.column_names[column]: _labelled(fit, changes[:, column]) for column in solution.basis.kept}
    # A row that `na.exclude` left out changes nothing.
    is_used = _labelled(fit, np.ones(len(changes))).notna()
    return marked_as_matrix(pd.DataFrame(columns).where(is_used, 0.0, axis=0))


def _labelled(fit: Regression, values: np.ndarray) -> pd.Series:
    """Give a value for each row its label. As in R, rows of weight zero are left out."""
    series = fit.rows.labelled(values)
    weights = fit.blocks.weights
    if weights is None:
        return series
    weight_of_each_label = fit.rows.padded(weights)[0]
    return series[weight_of_each_label != 0]
