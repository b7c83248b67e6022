"""`vcovHC` and `vcovCL`: covariance matrices of the coefficients that do not rely on the model's variance.

Both are sandwich estimators (Zeileis 2006), which models/regression/sandwich.py computes. This file checks the user's
arguments, and turns the result into the labelled matrix that R gives.

A *unit* is one independent observation. Where a fit's weights count copies of a row, each copy is a *case* and a unit.
Otherwise each row is a unit, and the number `cases` is None. A `Covariance` is kept as a *root* A, whose product AA' is
the model's own covariance.
"""

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.inputs.accepted import Vcov, VectorLike
from statclf.models.core.counts import MEANINGS
from statclf.models.core.covariance import Covariance
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of, level_of
from statclf.models.core.levels import HasDeviance
from statclf.models.regression.sandwich import (
    TYPES,
    clustered,
    count_of_cases,
    covariance_of_matrix,
    heteroskedastic,
    spare_units,
    stands_for_type,
)
from statclf.rlang.records import r_function


@r_function("sandwich::vcovHC")
def vcovHC(x: Fit, type: str = "HC3", *, weights: str | None = None) -> pd.DataFrame:
    """The covariance of the coefficients, whatever the variance of each row.

    `type` is "HC0" (White's), "HC1" (times n / (n − k)), "HC2" or "HC3" (each residual enlarged for its leverage), or
    "const" for the model's own.

    `weights` says what the fit's weights mean. With "sampling", each row is one independent unit, which is R's rule
    and the default for `lm`, `glm` and `glm_nb`. With "cases", the result is that of the rows repeated so often. A
    weighted `polr` or `multinom` needs one of the two.

    >>> rprint(vcovHC(lm("mpg ~ wt", data=data("mtcars"))), digits=4)
                (Intercept)      wt
    (Intercept)       5.889 -1.7419
    wt               -1.742  0.5448
    """
    level_of(x, HasDeviance, "vcovHC")  # This refuses a model that is not fitted by maximum likelihood.
    type = one_of(type, "type", TYPES)
    if type == "const":
        return _as_matrix(_model_covariance(x, weights), weights)
    cases = count_of_cases(x, weights, cure="Give vcovHC")
    return _as_matrix(heteroskedastic(x, type, cases), weights)


# Where `vcov=vcovHC` is passed, the sandwich is then made directly, which keeps more digits than this matrix does.
stands_for_type(vcovHC, "HC3")


@r_function("sandwich::vcovCL")
def vcovCL(
    x: Fit,
    cluster: str | VectorLike | pd.DataFrame | None = None,
    type: str | None = None,
    *,
    cadjust: bool = True,
    fix: bool = False,
    weights: str | None = None,
) -> pd.DataFrame:
    """The covariance of the coefficients where rows of one cluster may be correlated.

    `cluster` is a formula such as "~ id", or "~ id + site" for two ways; or a vector, or a frame of two, with a value
    for each row of the data. `type` is "HC1" (the default for `lm`) or "HC0". `cadjust` multiplies by G / (G − 1) for G
    clusters. Two ways can give a negative variance, and `fix` sets the negative eigenvalues of the matrix to zero.
    `weights` is as in `vcovHC`; the cases of a row are all in its cluster.

    >>> rprint(vcovCL(lm("mpg ~ wt", data=data("mtcars")), cluster="~ hp"), digits=4)
                (Intercept)      wt
    (Intercept)       5.067 -1.4687
    wt               -1.469  0.4552
    """
    level_of(x, HasDeviance, "vcovCL")
    fix = as_flag(fix, "fix")
    cases = count_of_cases(x, weights, cure="Give vcovCL")
    covariance = clustered(x, cluster, type, as_flag(cadjust, "cadjust"), cases)
    if fix and covariance.is_indefinite:
        covariance = _without_negative_eigenvalues(covariance)
    return _as_matrix(covariance, weights)


def is_for_a_sample(vcov: Vcov | None) -> bool:
    """Whether `vcov` is a matrix that was made with weights="sampling", under which a test counts rows, not cases."""
    return isinstance(vcov, pd.DataFrame) and vcov.attrs.get("weights") == "sampling"


def _model_covariance(fit: Fit, weights_meaning: str | None) -> Covariance:
    """Return the model's own covariance, which is type="const"."""
    estimate = level_of(fit, HasDeviance, "vcovHC")
    parameters = estimate.parameters(design_of(fit))
    if weights_meaning is None:
        return Covariance.of_model(parameters)
    if one_of(weights_meaning, "weights", MEANINGS) == "sampling":
        raise StatclfError('type="const" gives the model\'s own errors, which allow for no sampling. Use type="HC0".')
    cases = count_of_cases(fit, weights_meaning, cure="")
    has_known_dispersion = np.isinf(parameters.df)  # Such a model has z tests.
    if cases is None or has_known_dispersion:
        return Covariance.of_model(parameters)
    # Repeating the rows would give the estimate of the dispersion more degrees of freedom.
    df_of_cases = spare_units(cases, parameters)
    return Covariance(parameters, parameters.root * np.sqrt(parameters.df / df_of_cases))


def _without_negative_eigenvalues(covariance: Covariance) -> Covariance:
    """Set negative eigenvalues to zero in the coefficients' own units, as Cameron, Gelbach and Miller (2011) do."""
    matrix = covariance.to_pandas().to_numpy()
    places = np.flatnonzero(covariance.parameters.has_error)
    # With the largest variances first, the small eigenvalues keep their digits where the units differ widely.
    places = places[np.argsort(-np.abs(np.diag(matrix)[places]))]
    eigenvalues, eigenvectors = np.linalg.eigh(matrix[np.ix_(places, places)])
    repaired = eigenvectors * np.maximum(eigenvalues, 0) @ eigenvectors.T
    return covariance_of_matrix(covariance.parameters, places, repaired)


def _as_matrix(covariance: Covariance, weights_meaning: str | None) -> pd.DataFrame:
    """Label the matrix, without the aliased coefficients. A variance that is zero but for rounding becomes zero."""
    matrix = covariance.to_pandas()
    # Asking for the errors also warns of any variance that is zero or negative.
    if np.isnan(covariance.errors).any():
        is_zero = covariance.has_zero_variance
        matrix = matrix.mask(np.logical_or.outer(is_zero, is_zero) & matrix.notna(), 0.0)
    is_estimated = covariance.parameters.is_estimated
    matrix = matrix.iloc[is_estimated, is_estimated]
    if weights_meaning is not None:
        matrix.attrs["weights"] = one_of(weights_meaning, "weights", MEANINGS)
    return matrix
