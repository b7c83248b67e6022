"""The measures by which `cv_glmnet` judges held-out predictions, and their means and standard errors.

The held-out linear predictors `eta` are indexed by linear predictor, lambda and case. A multinomial model has a linear
predictor for each class, and any other model has one.
"""

import numpy as np

from statclf.inputs.groups import positions_by_code
from statclf.models.penalised.families import GlmnetFamily
from statclf.numerics.lasso.path import Cases


def mean_and_standard_error(
    measure: str, family: GlmnetFamily, cases: Cases, eta: np.ndarray, units: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The measure at each lambda, and its standard error.

    The error comes from the spread among independent *units*, such as folds or subjects. `units` numbers each case's
    unit from 0. If it is None each case is a unit, which the AUC does not allow.
    """
    weights = cases.weights
    if units is None:
        return _weighted_mean_and_error(_case_losses(measure, family, cases.y, eta), weights)
    members = [rows for rows in positions_by_code(units) if weights[rows].any()]
    unit_weights = np.array([weights[rows].sum() for rows in members])
    if measure == "auc":
        areas = [[weighted_auc(scores[rows], cases.y[0, rows], weights[rows]) for rows in members] for scores in eta[0]]
        return _weighted_mean_and_error(np.array(areas), unit_weights)
    losses = _case_losses(measure, family, cases.y, eta)
    totals = np.column_stack([losses[:, rows] @ weights[rows] for rows in members])
    return _weighted_mean_and_error(totals / unit_weights, unit_weights)


def _weighted_mean_and_error(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each row of `values`, and its standard error."""
    mean = np.average(values, axis=1, weights=weights)
    variance = np.average((values - mean[:, None]) ** 2, axis=1, weights=weights)
    return mean, np.sqrt(variance / (len(weights) - 1))


def _case_losses(measure: str, family: GlmnetFamily, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
    """The loss by lambda and case. As in R, squared and absolute errors add over all classes, even if there are two."""
    y = y[:, None, :]
    if measure == "deviance":
        return family.held_out_deviance(y, eta)
    observed = family.for_every_outcome(y)
    predicted = family.for_every_outcome(family.loss.mean(eta))
    if measure == "class":
        most_probable = predicted.argmax(axis=0)
        share_correct = np.take_along_axis(observed, most_probable[None], axis=0)[0]
        return 1 - share_correct
    power = {"mse": 2, "mae": 1}[measure]
    return (np.abs(observed - predicted) ** power).sum(axis=0)


def weighted_auc(scores: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    """The chance that a case of the second class (y = 1) outscores one of the first, with half for a tie."""
    _, ranks = np.unique(scores, return_inverse=True)
    first_by_rank = np.bincount(ranks, weights * (1 - y))
    second_by_rank = np.bincount(ranks, weights * y)
    first_outscored = np.cumsum(first_by_rank) - first_by_rank / 2
    return second_by_rank @ first_outscored / (first_by_rank.sum() * second_by_rank.sum())
