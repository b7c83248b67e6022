"""Scores of predicted numbers against the observed ones."""

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.values import RMatrix, make_matrix, matrix_cells
from statclf.errors import one_of
from statclf.evaluation.class_counts import ratio
from statclf.inputs.accepted import MatrixLike
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_numbers, check_lengths


def paired_numbers(pred: MatrixLike | float, obs: MatrixLike, *, na_rm: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Both as numbers that pair by position. A single prediction, such as a mean, stands for that of every row."""
    check_same_order({"pred": pred, "obs": obs})
    predicted = as_numbers(pred, "pred")
    observed = as_numbers(obs, "obs")
    if len(predicted) == 1:
        predicted = np.repeat(predicted, len(observed))
    check_lengths({"pred": len(predicted), "obs": len(observed)})
    if not as_flag(na_rm, "na_rm"):
        return predicted, observed
    is_complete = ~(np.isnan(predicted) | np.isnan(observed))
    return predicted[is_complete], observed[is_complete]


def root_mean_square(errors: np.ndarray) -> float:
    return float(np.sqrt(ratio(np.sum(errors**2), len(errors))))


def mean_size(errors: np.ndarray) -> float:
    return float(ratio(np.sum(np.abs(errors)), len(errors)))


def squared_correlation(predicted: np.ndarray, observed: np.ndarray) -> float:
    """It is missing if either has a missing value or does not vary."""
    for values in (predicted, observed):
        if not len(values) or not np.isfinite(values).all() or values.min() == values.max():
            return np.nan
    return float(np.corrcoef(predicted, observed)[0, 1] ** 2)


def R2(
    pred: MatrixLike | float, obs: MatrixLike, formula: str = "corr", na_rm: bool = False, *, like_r: bool = False
) -> float | RMatrix:
    """The form of the public `R2` that takes predictions. With `like_r`, the correlation of a matrix is a matrix."""
    predicted, observed = paired_numbers(pred, obs, na_rm=na_rm)
    if one_of(formula, "formula", ("corr", "traditional")) == "traditional":
        deviations = observed - ratio(observed.sum(), len(observed))
        return float(1 - ratio(np.sum((observed - predicted) ** 2), np.sum(deviations**2)))
    r_squared = squared_correlation(predicted, observed)
    if as_flag(like_r, "like_r"):
        sides = matrix_cells(obs), matrix_cells(pred)
        if any(side.ndim == 2 for side in sides):
            names = [side.names_along(1) if side.ndim == 2 else None for side in sides]
            return make_matrix(np.array([[r_squared]]), *names)
    return r_squared
