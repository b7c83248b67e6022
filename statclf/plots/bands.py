"""Pointwise confidence limits for a fitted response, for the bands of `plot_effect`.

They are Wald's limits on an unbounded scale, mapped back, so that they stay within the range of the response.
"""

from functools import singledispatch

import numpy as np
import scipy

from statclf.formulas.frame import ModelFrame
from statclf.models.core.covariance import Covariance, quantile
from statclf.models.core.levels import HasParameters
from statclf.models.regression.family_estimate import HasFamily


def band(estimate: HasParameters, covariance: Covariance, rows: ModelFrame, level: float) -> np.ndarray:
    """Return the lower and the upper limits, each with a column for each of the estimate's `reported_means`."""
    parameters = covariance.parameters
    eta = estimate.linear_predictors(rows)
    x = rows.columns().block()
    # Each linear predictor's gradient with respect to the parameters, times the root of their covariance.
    roots = parameters.by_column(covariance.root)
    gradients = np.stack([x @ roots[:-1, j] + roots[-1, j] for j in range(eta.shape[1])], axis=1)
    multiple = quantile((1 + level) / 2, parameters.df)
    limits = _limits(estimate, covariance, rows, eta, gradients, multiple)
    return np.array([rows.padded(side)[0] for side in limits])


@singledispatch
def _limits(
    estimate: HasParameters,
    covariance: Covariance,
    rows: ModelFrame,
    eta: np.ndarray,
    gradients: np.ndarray,
    multiple: np.ndarray,
) -> np.ndarray:
    """Give each class's probability limits that lie a `multiple` of its standard error away on the logit scale.

    The huge variances of separated coefficients widen such a band to all of 0 to 1.
    """
    p = estimate.inverse_link(eta)
    # The sum of the other classes' probabilities keeps the digits that 1 − p would lose.
    others = p @ (1 - np.eye(p.shape[1]))
    logit_slopes = estimate.link_slopes(eta) / np.maximum(p * others, 1e-300)[..., None]
    half_widths = multiple * covariance.errors_along(logit_slopes @ gradients)
    logits = scipy.special.logit(np.clip(p, 1e-300, 1 - 1e-16))
    return scipy.special.expit([logits - half_widths, logits + half_widths])


@_limits.register
def _limits_by_link(
    estimate: HasFamily,
    covariance: Covariance,
    rows: ModelFrame,
    eta: np.ndarray,
    gradients: np.ndarray,
    multiple: np.ndarray,
) -> np.ndarray:
    """With one linear predictor, the limits are made on the scale of the model's own link."""
    errors = np.where(estimate.lacks_error(rows), np.nan, covariance.errors_along(gradients[:, 0]))
    return estimate.limits_of_mean(eta, multiple * errors)[..., None]
