"""Pointwise confidence limits for a fitted response. They are made on the link's scale, so stay within its range."""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.models.regression.glm import GlmFit
from statclf.models.regression.lm import LmFit
from statclf.models.regression.multinom import MultinomFit

_POSITIVE_LINKS = ("inverse", "1/mu^2", "sqrt")  # whose inverses turn or break at zero


def has_band(fit: Any) -> bool:
    return isinstance(fit, LmFit | GlmFit | MultinomFit)


def band(fit: Any, rows: pd.DataFrame, means: np.ndarray, level: float) -> np.ndarray:
    """The lower and upper limits, each with a column for each of the last columns of `means`."""
    if isinstance(fit, LmFit):
        return fit.predict(rows, interval="confidence", level=level)[["lwr", "upr"]].to_numpy().T[..., None]
    if isinstance(fit, GlmFit):
        return _glm_band(fit, rows, level)[..., None]
    half = scipy.special.ndtri((1 + level) / 2) * _logit_errors(fit, rows, means)
    logits = scipy.special.logit(np.clip(means, 1e-300, 1 - 1e-16))
    return scipy.special.expit([logits - half, logits + half])


def _glm_band(fit: GlmFit, rows: pd.DataFrame, level: float) -> np.ndarray:
    """Student's quantile where the dispersion is estimated, as in the summary's tests."""
    p, link = (1 + level) / 2, fit.predict(rows, se_fit=True)
    quantile = scipy.special.stdtrit(fit.df_residual, p) if fit.family.has_free_dispersion else scipy.special.ndtri(p)
    eta = link.fit.to_numpy()
    ends = eta + np.outer([-quantile, quantile], link.se_fit)
    if fit.family.link in _POSITIVE_LINKS:
        ends = np.where(ends * eta < 0, np.copysign(1e-100, eta), ends)
    return np.sort([fit.family.linkinv(end) for end in ends], axis=0)


def _logit_errors(fit: MultinomFit, rows: pd.DataFrame, p: np.ndarray) -> np.ndarray:
    """By the delta method: the logit of class k moves with class j's score by 1 if j = k, else −p_j / (1 − p_k)."""
    x = np.nan_to_num(fit.model_matrix(rows).reindex(rows.index).to_numpy())
    # Unlike vcov, this keeps the huge variances of separated coefficients, which widen the band to all of 0 to 1.
    root = np.nan_to_num(fit._covariance_root)
    errors = np.empty(p.shape)
    for k in range(p.shape[1]):
        slopes = -p / np.maximum(np.delete(p, k, axis=1).sum(axis=1, keepdims=True), 1e-300)
        slopes[:, k] = 1
        gradient = (slopes[:, 1:, None] * x[:, None, :]).reshape(len(x), -1)
        errors[:, k] = np.hypot.reduce(gradient @ root, axis=1)
    return errors
