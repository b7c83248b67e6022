"""How much each row sways a regression."""

from typing import Any

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.errors import one_of
from statclf.inference.table import regression
from statclf.models.regression.glm import GlmFit
from statclf.models.regression.regression import Regression


def leverages(fit: Regression) -> np.ndarray:
    hat = fit._per_row(lambda block, eta: fit._working_weights(block) * fit._solution.unscaled_variances(block))
    return np.where(hat > 1 - 1e-10, 1.0, hat)


@checks_arguments
def hatvalues(model: Any) -> pd.Series:
    """Each row's leverage, the diagonal of the hat matrix.

    R: `stats::hatvalues`.

    >>> rprint(hatvalues(lm("mpg ~ wt", data=data("mtcars"))).nlargest(2))
    Lincoln Continental   Chrysler Imperial
              0.1953319           0.1837942
    """
    fit = regression(model, "hatvalues")
    return _labelled(fit, leverages(fit)).fillna(0.0)


@checks_arguments
def rstandard(model: Any, *, type: str | None = None) -> pd.Series:
    """Residuals over their standard errors, r / √(dispersion × (1 − h)).

    For a `glm`, `type` is "deviance" or "pearson". For an `lm`, "predictive" gives the leave-one-out errors.

    R: `stats::rstandard`.

    >>> rprint(rstandard(lm("mpg ~ wt", data=data("mtcars"))).nlargest(2))
          Fiat 128 Toyota Corolla
          2.334902       2.217083
    """
    fit = regression(model, "rstandard")
    types = ("deviance", "pearson") if isinstance(fit, GlmFit) else ("sd.1", "predictive")
    type = one_of(type or types[0], "type", types)
    residuals = fit._residuals("deviance" if type == "deviance" else "pearson")
    rest = _unexplained(fit)
    return _labelled(fit, residuals / (rest if type == "predictive" else np.sqrt(_dispersion(fit) * rest)))


@checks_arguments
def rstudent(model: Any) -> pd.Series:
    """Residuals as a fit without their own row would judge them; for a `glm`, by Williams's approximation.

    R: `stats::rstudent`.

    >>> rprint(rstudent(lm("mpg ~ wt", data=data("mtcars"))).nlargest(2))
          Fiat 128 Toyota Corolla
          2.537801       2.383844
    """
    fit = regression(model, "rstudent")
    deviance = fit._residuals("deviance")
    pearson = fit._residuals("pearson")
    rest = _unexplained(fit) if _dispersion(fit) > 0 else np.full(len(deviance), np.nan)
    with np.errstate(all="ignore"):
        squares = deviance**2 + pearson**2 * (1 - rest) / rest
        if fit._problem.family.has_free_dispersion:
            squares /= (deviance @ deviance - deviance**2 / rest) / (fit.df_residual - 1 or np.nan)
        return _labelled(fit, np.sign(deviance) * np.sqrt(squares))


@checks_arguments
def cooks_distance(model: Any) -> pd.Series:
    """How far the coefficients move without each row, in units of their covariance.

    R: `stats::cooks.distance`.

    >>> rprint(cooks_distance(lm("mpg ~ wt", data=data("mtcars"))).nlargest(2))
    Chrysler Imperial    Toyota Corolla
            0.5319056         0.2598750
    """
    fit = regression(model, "cooks_distance")
    rest = _unexplained(fit)
    with np.errstate(all="ignore"):
        return _labelled(fit, (fit._residuals("pearson") / rest) ** 2 * (1 - rest) / (_dispersion(fit) * fit.rank))


def _dispersion(fit: Regression) -> float:
    """NaN for a perfect fit, whose residuals are rounding errors that would look like outliers beside a zero."""
    return fit._dispersion or np.nan


def _unexplained(fit: Regression) -> np.ndarray:
    """1 − h, or NaN for a row that the fit must pass through."""
    rest = 1 - leverages(fit)
    return np.where(rest > 0, rest, np.nan)


def _labelled(fit: Regression, values: np.ndarray) -> pd.Series:
    """As in R, rows of weight zero are left out."""
    frame, weights = fit._model_frame, fit._row_blocks.weights
    series = frame.labelled(values)
    return series if weights is None else series[frame.padded(weights)[0] != 0]
