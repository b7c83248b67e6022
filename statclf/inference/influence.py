"""How much each row sways a regression."""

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


def leverages(fit: Regression) -> np.ndarray:
    hat = fit.per_row(lambda block, eta: fit.estimate.working_weights(block) * fit.solution.unscaled_variances(block))
    return np.where(hat > 1 - 1e-10, 1.0, hat)


@r_function("stats::hatvalues", returns=NAMED_NUMBERS, traits=Trait.SWALLOWS, formals="... infl")
def hatvalues(model: Fit) -> pd.Series:
    """Each row's leverage, the diagonal of the hat matrix.

    >>> rprint(hatvalues(lm("mpg ~ wt", data=data("mtcars"))).nlargest(2))
    Lincoln Continental   Chrysler Imperial
              0.1953319           0.1837942
    """
    fit = Regression.of(model, "hatvalues")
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
    rest = _unexplained(fit)
    return _labelled(fit, residuals / (rest if type == "predictive" else np.sqrt(_dispersion(fit) * rest)))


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
    rest = _unexplained(fit) if _dispersion(fit) > 0 else np.full(len(deviance), np.nan)
    with np.errstate(all="ignore"):
        squares = deviance**2 + pearson**2 * (1 - rest) / rest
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
    rest = _unexplained(fit)
    with np.errstate(all="ignore"):
        return _labelled(
            fit, (fit.residuals("pearson") / rest) ** 2 * (1 - rest) / (_dispersion(fit) * fit.estimate.rank)
        )


def _sigmas_without(fit: Regression) -> np.ndarray:
    """The residual standard deviation of the fit without each row."""
    deviance = fit.residuals("deviance")
    with np.errstate(all="ignore"):
        return np.sqrt(
            (deviance @ deviance - deviance**2 / _unexplained(fit)) / (fit.estimate.df_residual - 1 or np.nan)
        )


@r_function("stats::dffits", returns=NAMED_NUMBERS)
def dffits(model: Fit) -> pd.Series:
    """How far each row's fitted value moves without that row, in standard errors."""
    fit = Regression.of(model, "dffits")
    rest = _unexplained(fit)
    return _labelled(fit, fit.residuals("deviance") * np.sqrt(1 - rest) / (_sigmas_without(fit) * rest))


def _changes(fit: Regression, scales: np.ndarray | float) -> pd.DataFrame:
    solution = fit.solution
    root = solution.basis.uncentred(solution.root)
    weights = fit.per_row(lambda block, eta: fit.estimate.working_weights(block))
    directions = fit.per_row(lambda block, eta: block.x.toarray() @ solution.root) @ root.T
    steps = np.nan_to_num(np.sqrt(weights) * fit.residuals("deviance") / _unexplained(fit))
    with np.errstate(all="ignore"):
        changes = directions * steps[:, None] / scales
    columns = {fit.design.column_names[at]: _labelled(fit, changes[:, at]) for at in solution.basis.kept}
    # A row that `na.exclude` left out changes nothing.
    is_used = _labelled(fit, np.ones(len(changes))).notna()
    return marked_as_matrix(pd.DataFrame(columns).where(is_used, 0.0, axis=0))


@r_function("stats::dfbeta", returns=NAMED_MATRIX)
def dfbeta(model: Fit) -> pd.DataFrame:
    """How far each coefficient falls without each row; for a `glm`, approximately."""
    return _changes(Regression.of(model, "dfbeta"), 1.0)


@r_function("stats::dfbetas", returns=NAMED_MATRIX)
def dfbetas(model: Fit) -> pd.DataFrame:
    """`dfbeta` in standard errors, which are those of the fit without the row."""
    fit = Regression.of(model, "dfbetas")
    return _changes(fit, np.outer(_sigmas_without(fit), fit.solution.unscaled_errors))


@r_function("stats::lm.influence", returns=LIST)
def lm_influence(model: Fit) -> dict[str, pd.Series | pd.DataFrame]:
    """Each row's leverage `hat`, its `coefficients` from `dfbeta`, the `sigma` without it, and its residual."""
    fit = Regression.of(model, "lm_influence")
    return {
        "hat": hatvalues(model),
        "coefficients": dfbeta(model),
        "sigma": _labelled(fit, _sigmas_without(fit)).fillna(np.sqrt(model["deviance"] / fit.estimate.df_residual)),
        "wt.res": _labelled(fit, fit.residuals("deviance")),
    }


def _dispersion(fit: Regression) -> float:
    """NaN for a perfect fit, whose residuals are rounding errors that would look like outliers beside a zero."""
    return fit.estimate.dispersion or np.nan


def _unexplained(fit: Regression) -> np.ndarray:
    """1 − h, or NaN for a row that the fit must pass through."""
    rest = 1 - leverages(fit)
    return np.where(rest > 0, rest, np.nan)


def _labelled(fit: Regression, values: np.ndarray) -> pd.Series:
    """As in R, rows of weight zero are left out."""
    frame = fit.rows
    weights = fit.blocks.weights
    series = frame.labelled(values)
    return series if weights is None else series[frame.padded(weights)[0] != 0]
