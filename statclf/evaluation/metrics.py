"""The metrics of cross-validation: those with a name, and the user's own."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, one_of
from statclf.evaluation.roc import area, auc
from statclf.evaluation.scores import accuracy, f1, precision, recall
from statclf.printing.numbers import EPSILON


@dataclass(frozen=True)
class Metric:
    """`score(predicted, truth)` gets Series, or for `predicted` an array with a column a class."""

    name: str
    score: Callable[[Any, pd.Series], Any]
    takes: str | None = None  # numbers, classes or probabilities; None for whatever the fit predicts
    better_high: bool | None = None
    by_row: bool = False  # `score` gives a value for each row, of which the metric is the mean

    def of(self, predicted: Any, truth: pd.Series) -> float:
        value = self.score(predicted, truth)
        value = float(np.mean(value)) if self.by_row else one_number(value, "metric")
        if np.isnan(value):
            raise StatclfError(
                f"{self.name} is undefined (NaN) on the held-out rows, as when they lack a class. "
                "Use stratify=True, fewer folds or another metric."
            )
        return value


def one_number(value: Any, name: str) -> float:
    array = np.asarray(value)
    if array.size != 1 or array.dtype.kind not in "fiub":
        found = f"{array.size} values" if array.size != 1 else repr(value)
        raise StatclfError(f"{name} must return one number, not {found}.")
    return float(array.item())


def _is_wrong(predicted: pd.Series, truth: pd.Series) -> np.ndarray:
    return predicted.array.codes != truth.array.codes


def _errors(predicted: pd.Series, truth: pd.Series) -> np.ndarray:
    return truth.to_numpy() - predicted.to_numpy()


def _log_losses(probabilities: np.ndarray, truth: pd.Series) -> np.ndarray:
    return -np.log(np.maximum(probabilities[np.arange(len(truth)), truth.array.codes], EPSILON))


def _area(probabilities: np.ndarray, truth: pd.Series) -> float:
    is_case = truth.array.codes == 1
    return area(probabilities[~is_case, 1], probabilities[is_case, 1]) if 0 < is_case.mean() < 1 else np.nan


def _over_classes(score: Callable[..., Any]) -> Metric:
    """For the second of two classes, and for more the mean over those that have a value."""

    def mean_score(predicted: pd.Series, truth: pd.Series) -> float:
        occurs = np.bincount(truth.array.codes, minlength=len(truth.array.categories)) > 0
        values = np.atleast_1d(score(predicted, truth=truth))
        # A class that occurs and is never predicted has no precision. To leave it out would reward ignoring it.
        values = np.where(np.isnan(values) & occurs[-len(values) :], 0, values)
        return pd.Series(values).mean()

    return Metric(score.__name__, mean_score, "classes", True)


_NAMED = {
    metric.name: metric
    for metric in (
        Metric("error", _is_wrong, "classes", False, by_row=True),
        Metric("accuracy", lambda p, truth: ~_is_wrong(p, truth), "classes", True, by_row=True),
        *map(_over_classes, (precision, recall, f1)),
        Metric("auc", _area, "probabilities", True),
        Metric("log_loss", _log_losses, "probabilities", False, by_row=True),
        Metric("mse", lambda p, truth: _errors(p, truth) ** 2, "numbers", False, by_row=True),
        Metric("rmse", lambda p, truth: np.mean(_errors(p, truth) ** 2) ** 0.5, "numbers", False),
        Metric("mae", lambda p, truth: np.abs(_errors(p, truth)), "numbers", False, by_row=True),
    )
}


def as_metric(given: Any, truth: pd.Series) -> Metric:
    has_classes = isinstance(truth.dtype, pd.CategoricalDtype)
    if any(given is own for own in (accuracy, precision, recall, f1, auc)):
        given = given.__name__
    if callable(given):
        return _users(given)
    metric = _NAMED[("error" if has_classes else "mse") if given is None else one_of(given, "metric", _NAMED)]
    if (metric.takes != "numbers") != has_classes:
        fitting = [name for name, each in _NAMED.items() if (each.takes != "numbers") == has_classes]
        raise StatclfError(
            f"The metric {metric.name} does not apply: the fit predicts {'classes' if has_classes else 'numbers'}. "
            f"Use one of {', '.join(fitting)}."
        )
    if metric.name == "auc" and truth.nunique() != 2:
        raise StatclfError(f"The metric auc needs two classes, but the response has {truth.nunique()}.")
    return metric


def _users(function: Callable[..., Any]) -> Metric:
    try:
        inspect.signature(function).bind(None, truth=None)
    except (TypeError, ValueError):
        raise StatclfError(
            "metric is called as metric(predicted, truth=…), so write it as lambda predicted, truth: … For a "
            "classifier, predicted holds classes and not probabilities, so it suits accuracy_score but not a score "
            'such as brier_score_loss or roc_auc_score. To score probabilities, use metric="log_loss" or "auc".'
        ) from None
    name = getattr(getattr(function, "func", function), "__name__", "")
    return Metric(name if name.isidentifier() else "score", lambda predicted, truth: function(predicted, truth=truth))


def is_better_high(metric: Metric, truth: pd.Series) -> bool:
    """A user's metric shows its direction by how it scores the truth itself against predictions that are wrong."""
    if metric.better_high is not None:
        return metric.better_high
    if isinstance(truth.dtype, pd.CategoricalDtype):
        truth = truth.cat.remove_unused_categories()
        wrong = pd.Categorical.from_codes((truth.array.codes + 1) % len(truth.array.categories), dtype=truth.dtype)
    else:
        wrong = np.sort(truth)[::-1][np.argsort(np.argsort(truth.to_numpy()))]
    with np.errstate(all="ignore"):
        best, worst = (
            one_number(metric.score(pd.Series(p, truth.index), truth), "metric") for p in (truth.array, wrong)
        )
    if not (best > worst or best < worst):
        raise StatclfError("It is not clear whether a high or a low value of metric is better. Give maximize=.")
    return best > worst
