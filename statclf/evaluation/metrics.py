"""The metrics of cross-validation: those with a name, and the user's own."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, one_of
from statclf.evaluation.probabilities import brier
from statclf.evaluation.roc import area, auc
from statclf.evaluation.scores import accuracy, f1, level_position, precision, ratio, recall
from statclf.inputs.labels import class_axis
from statclf.internal import internal_dataclass
from statclf.numerics.glm.links import EPSILON


@internal_dataclass()
class Metric:
    """`score(predicted, truth)` gets Series, or for `predicted` an array with a column a class."""

    name: str
    score: Callable[[Any, pd.Series], Any]
    takes: str | None = None  # numbers, deviances, classes or probabilities; None for whatever the fit predicts
    better_high: bool | None = None
    by_row: bool = False  # `score` gives a value for each row, of which the metric is the mean
    about: str = ""  # the class that it is about, if there is one
    is_users: bool = False
    has_floor: bool = False  # under the probabilities of which it takes the logarithm

    @property
    def label(self) -> str:
        return f"{self.name} of {self.about}" if self.about else self.name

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


def _of_true_class(probabilities: np.ndarray, truth: pd.Series) -> np.ndarray:
    return probabilities[np.arange(len(truth)), truth.array.codes]


def _log_losses(probabilities: np.ndarray, truth: pd.Series) -> np.ndarray:
    """Without a floor, one certain mistake would make a model's loss infinite, whatever its other rows."""
    return -np.log(np.maximum(_of_true_class(probabilities, truth), EPSILON))


def is_floored(probabilities: np.ndarray, truth: pd.Series) -> np.ndarray:
    """The rows whose log loss is set by the floor, and not by the model."""
    return _of_true_class(probabilities, truth) < EPSILON


def _area(probabilities: np.ndarray, truth: pd.Series) -> float:
    is_case = truth.array.codes == 1
    return area(probabilities[~is_case, 1], probabilities[is_case, 1]) if 0 < is_case.mean() < 1 else np.nan


def _briers(probabilities: np.ndarray, truth: pd.Series) -> np.ndarray:
    """Of two classes, the squared error of one's probability. Of more, Brier's own sum over all of them."""
    squares = (probabilities - np.eye(probabilities.shape[1])[truth.array.codes]) ** 2
    return squares[:, 1] if squares.shape[1] == 2 else squares.sum(axis=1)


def _of_each_class(name: str, predicted: pd.Series, truth: pd.Series) -> np.ndarray:
    """Each class's precision, recall or F1, which is NaN only for a class that does not occur."""
    count = len(truth.array.categories)
    occurring, guessed = (np.bincount(each.array.codes, minlength=count) for each in (truth, predicted))
    right = np.bincount(truth.array.codes[~_is_wrong(predicted, truth)], minlength=count)
    values = ratio(right, {"precision": guessed, "recall": occurring, "f1": (guessed + occurring) / 2}[name])
    # A class that occurs and is never predicted has no precision. To leave it out would reward ignoring it.
    return np.where(np.isnan(values) & (occurring > 0), 0, values)


def _over_classes(name: str, positive: int | None, predicted: pd.Series, truth: pd.Series) -> float:
    """For the positive class, or without one the mean over those that have a value."""
    values = _of_each_class(name, predicted, truth)
    return float(pd.Series(values).mean() if positive is None else values[positive])


_OF_A_CLASS = ("precision", "recall", "f1")
_NAMED = {
    metric.name: metric
    for metric in (
        Metric("error", _is_wrong, "classes", False, by_row=True),
        Metric("accuracy", lambda p, truth: ~_is_wrong(p, truth), "classes", True, by_row=True),
        Metric("balanced_accuracy", partial(_over_classes, "recall", None), "classes", True),
        *(Metric(name, partial(_over_classes, name, None), "classes", True) for name in _OF_A_CLASS),
        Metric("auc", _area, "probabilities", True),
        Metric("log_loss", _log_losses, "probabilities", False, by_row=True, has_floor=True),
        Metric("brier", _briers, "probabilities", False, by_row=True),
        Metric(
            "deviance", lambda p, truth: 2 * _log_losses(p, truth), "probabilities", False, by_row=True, has_floor=True
        ),
        Metric("mse", lambda p, truth: _errors(p, truth) ** 2, "numbers", False, by_row=True),
        Metric("rmse", lambda p, truth: np.mean(_errors(p, truth) ** 2) ** 0.5, "numbers", False),
        Metric("mae", lambda p, truth: np.abs(_errors(p, truth)), "numbers", False, by_row=True),
    )
}
_DEVIANCE_OF_NUMBERS = Metric("deviance", lambda deviances, truth: deviances, "deviances", False, by_row=True)


def as_metrics(given: object, labels: list[str] | None, positive: object, type: str | None) -> list[Metric]:
    """One metric or a list. `labels` has the classes, or is None for a numeric response."""
    if labels is None and (positive is not None or type is not None):
        raise StatclfError("positive and type apply to a classifier, but this fit predicts numbers.")
    place = None if positive is None or labels is None else level_position(positive, labels, "positive")
    place = 1 if place is None and labels is not None and len(labels) == 2 else place
    wants_probabilities = one_of(type or "class", "type", ("class", "prob")) == "prob"
    each = list(given) if isinstance(given, list | tuple) else [given]
    metrics = [_as_metric(one, labels, place, wants_probabilities) for one in each]
    if len({metric.name for metric in metrics}) < max(len(metrics), 1):
        raise StatclfError("A list of metrics must have one or more, with different names. Define each with def.")
    if wants_probabilities and not any(metric.is_users for metric in metrics):
        raise StatclfError('type="prob" says what your own metric is given. A named metric needs no type.')
    return metrics


def _as_metric(given: object, labels: list[str] | None, positive: int | None, wants_probabilities: bool) -> Metric:
    has_classes = labels is not None
    if any(given is own for own in (accuracy, precision, recall, f1, auc, brier)):
        given = getattr(given, "__name__")  # noqa: B009
    if callable(given):
        return _users(given, labels if wants_probabilities else None, positive)
    metric = _NAMED[("error" if has_classes else "mse") if given is None else one_of(given, "metric", _NAMED)]
    if metric.name == "deviance" and not has_classes:
        return _DEVIANCE_OF_NUMBERS
    if (metric.takes != "numbers") != has_classes:
        fitting = [name for name, each in _NAMED.items() if (each.takes != "numbers") == has_classes]
        raise StatclfError(
            f"The metric {metric.name} does not apply: the fit predicts {'classes' if has_classes else 'numbers'}. "
            f"Use one of {', '.join(fitting)}."
        )
    if metric.name == "auc" and len(labels or ()) != 2:
        raise StatclfError(f"The metric auc needs two classes, but the response has {len(labels or ())}.")
    if metric.name in _OF_A_CLASS and labels is not None:
        about = "each class, averaged" if positive is None else labels[positive]
        return replace(metric, score=partial(_over_classes, metric.name, positive), about=about)
    return metric


def _users(function: Callable[..., Any], labels: list[str] | None, positive: int | None) -> Metric:
    """With `labels`, it is given probabilities: those of the positive class of two, and else a frame."""
    try:
        inspect.signature(function).bind(None, truth=None)
    except (TypeError, ValueError):
        raise StatclfError(
            "metric is called as metric(predicted, truth=…), so write it as lambda predicted, truth: … For a "
            "classifier, predicted holds classes and not probabilities, so it suits accuracy_score but not a score "
            'such as brier_score_loss or roc_auc_score. To give it probabilities, add type="prob".'
        ) from None
    name = getattr(getattr(function, "func", function), "__name__", "")
    name = name if name.isidentifier() else "score"
    if labels is None:
        return Metric(name, lambda predicted, truth: function(predicted, truth=truth), is_users=True)

    def score(probabilities: np.ndarray, truth: pd.Series) -> Any:
        frame = pd.DataFrame(probabilities, truth.index, class_axis(truth.array.categories))
        return function(frame.iloc[:, positive] if len(labels) == 2 else frame, truth=truth)

    about = labels[positive] if positive is not None and len(labels) == 2 else ""
    return Metric(name, score, "probabilities", about=about, is_users=True)


def is_better_high(metric: Metric, truth: pd.Series) -> bool:
    """A user's metric shows its direction by how it scores the truth itself against predictions that are wrong."""
    if metric.better_high is not None:
        return metric.better_high
    if isinstance(truth.dtype, pd.CategoricalDtype):
        wrong = pd.Categorical.from_codes((truth.array.codes + 1) % len(truth.array.categories), dtype=truth.dtype)
    else:
        wrong = np.sort(truth)[::-1][np.argsort(np.argsort(truth.to_numpy()))]
    answers = [pd.Series(each, truth.index) for each in (truth.array, wrong)]
    if metric.takes == "probabilities":
        # Short of certainty, since a logarithm may be taken.
        count = len(truth.array.categories)
        answers = [0.9 * np.eye(count)[each.array.codes] + 0.1 / count for each in answers]
    with np.errstate(all="ignore"):
        best, worst = (one_number(metric.score(each, truth), "metric") for each in answers)
    if not (best > worst or best < worst):
        raise StatclfError("It is not clear whether a high or a low value of metric is better. Give maximize=.")
    return best > worst
