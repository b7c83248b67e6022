"""Pointwise confidence limits for a fitted response. They are made on the link's scale, so stay within its range."""

import numpy as np
import scipy

from statclf.formulas.frame import ModelFrame
from statclf.models.core.covariance import Covariance, quantile
from statclf.models.core.levels import HasParameters
from statclf.models.regression.family_estimate import HasFamily


def band(estimate: HasParameters, covariance: Covariance, rows: ModelFrame, level: float) -> np.ndarray:
    """The lower and upper limits, each with a column for each of the last columns of the means."""
    parameters = covariance.parameters
    eta = estimate.linear_predictors(rows)
    x = rows.columns().block()
    roots = parameters.by_column(covariance.root)
    moves = np.stack([x @ roots[:-1, j] + roots[-1, j] for j in range(eta.shape[1])], axis=1)
    size = quantile((1 + level) / 2, parameters.df)
    if isinstance(estimate, HasFamily):
        errors = np.where(estimate.lacks_error(rows), np.nan, covariance.errors_along(moves[:, 0]))
        limits = estimate.limits_of_mean(eta, size * errors)[..., None]
    else:
        # Each class's probability gets its band on the logit scale. The huge variances of separated coefficients
        # widen that to all of 0 to 1.
        p = estimate.inverse_link(eta)
        spread = np.maximum(p * (p @ (1 - np.eye(p.shape[1]))), 1e-300)
        half = size * covariance.errors_along((estimate.link_slopes(eta) / spread[..., None]) @ moves)
        logits = scipy.special.logit(np.clip(p, 1e-300, 1 - 1e-16))
        limits = scipy.special.expit([logits - half, logits + half])
    return np.array([rows.padded(side)[0] for side in limits])
