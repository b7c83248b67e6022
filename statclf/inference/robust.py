"""`vcovHC` and `vcovCL`: robust covariances as matrices. models/regression/sandwich.py computes them."""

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
from statclf.models.regression.sandwich import covariance_of as covariance_of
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
    level_of(x, HasDeviance, "vcovHC")
    type = one_of(type, "type", TYPES)
    if type == "const":
        return _of_estimated(_constant(x, weights), weights)
    return _of_estimated(heteroskedastic(x, type, count_of_cases(x, weights, "Give vcovHC")), weights)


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
    cases = count_of_cases(x, weights, "Give vcovCL")
    covariance = clustered(x, cluster, type, as_flag(cadjust, "cadjust"), cases)
    if fix and covariance.is_indefinite:
        covariance = _without_negative_eigenvalues(covariance)
    return _of_estimated(covariance, weights)


stands_for_type(vcovHC, "HC3")


def _without_negative_eigenvalues(covariance: Covariance) -> Covariance:
    """The repair of Cameron, Gelbach and Miller (2011), which is made in the coefficients' own units."""
    matrix = covariance.to_pandas().to_numpy()
    places = np.flatnonzero(covariance.parameters.has_error)
    # With the largest variances first, the small eigenvalues keep their digits where the units differ widely.
    places = places[np.argsort(-np.abs(np.diag(matrix)[places]))]
    sizes, axes = np.linalg.eigh(matrix[np.ix_(places, places)])
    return covariance_of_matrix(covariance.parameters, places, axes * np.maximum(sizes, 0) @ axes.T)


def _of_estimated(covariance: Covariance, meaning: str | None) -> pd.DataFrame:
    """As in R, aliased coefficients are left out. A variance that is zero but for rounding is exactly zero."""
    is_estimated = covariance.parameters.is_estimated
    matrix = covariance.to_pandas()
    if np.isnan(covariance.errors).any():  # which warns of any variance that is zero or negative
        is_zero = covariance.has_zero_variance
        matrix = matrix.mask(np.logical_or.outer(is_zero, is_zero) & matrix.notna(), 0.0)
    matrix = matrix.iloc[is_estimated, is_estimated]
    if meaning is not None:
        matrix.attrs["weights"] = one_of(meaning, "weights", MEANINGS)
    return matrix


def is_for_a_sample(vcov: Vcov | None) -> bool:
    """Whether it is a matrix that was made with weights="sampling", under which the rows are the units of a test."""
    return isinstance(vcov, pd.DataFrame) and vcov.attrs.get("weights") == "sampling"


def _constant(fit: Fit, meaning: str | None) -> Covariance:
    """The model's own covariance. Repeated rows would give a dispersion more degrees of freedom."""
    estimate = level_of(fit, HasDeviance, "vcovHC")
    parameters = estimate.parameters(design_of(fit))
    if meaning is None:
        return Covariance.of_model(parameters)
    if one_of(meaning, "weights", MEANINGS) == "sampling":
        raise StatclfError('type="const" gives the model\'s own errors, which allow for no sampling. Use type="HC0".')
    cases = count_of_cases(fit, meaning, "")
    if cases is None or np.isinf(parameters.df):
        return Covariance.of_model(parameters)
    return Covariance(parameters, parameters.root * np.sqrt(parameters.df / spare_units(cases, parameters)))
