"""The measures of `cv_glmnet`. Arrays are indexed by linear predictor, lambda and case."""

import numpy as np
import scipy

from statclf.models.penalised.glmnet_inputs import class_shares
from statclf.numerics.lasso.losses import LOSSES

_ERRORS = {"mse": "Mean-Squared Error", "mae": "Mean Absolute Error"}
_CLASS = {"class": "Misclassification Error"}
# Each family's measures and their names, with the default first.
MEASURES = {
    "gaussian": _ERRORS | {"deviance": "Mean-squared Error"},
    "binomial": {"deviance": "Binomial Deviance", "auc": "AUC"} | _CLASS | _ERRORS,
    "poisson": {"deviance": "Poisson Deviance"} | _ERRORS,
    "multinomial": {"deviance": "Multinomial Deviance"} | _CLASS | _ERRORS,
}
_LEAST_PROBABILITY = 1e-5  # as in R, so that one confident mistake does not decide the deviance


def case_losses(measure: str, family: str, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
    """The loss by lambda and case. Squared and absolute errors add over the classes, both of a binomial too."""
    loss = LOSSES[family]
    y = y[:, None, :]
    mean = loss.mean(eta)
    has_classes = family in ("binomial", "multinomial")
    if has_classes:
        y = class_shares(y)
        mean = class_shares(mean)
    if measure in _ERRORS:
        return (np.abs(y - mean) ** (2 if measure == "mse" else 1)).sum(axis=0)
    if measure == "class":
        return 1 - np.take_along_axis(y, mean.argmax(axis=0)[None], axis=0)[0]
    if has_classes:
        return 2 * scipy.special.rel_entr(y, mean.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)).sum(axis=0)
    return loss.deviance(y, eta)


def weighted_auc(scores: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    """The chance that a case of the second class outscores one of the first, with half for a tie."""
    ranks = np.unique(scores, return_inverse=True)[1]
    first = np.bincount(ranks, weights * (1 - y))
    second = np.bincount(ranks, weights * y)
    return second @ (np.cumsum(first) - first / 2) / (first.sum() * second.sum())
