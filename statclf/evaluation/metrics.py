"""The metrics of cross-validation: those with a name, and the user's own.

A metric scores a fold's predictions against the `truth`, a Series of numbers or of classes. Predicted classes have the
same levels as the truth, so their codes can be compared. The `positive` class is the one that a rate such as recall or
specificity is about, and is given by its position among the levels.
"""

import inspect
import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, one_of
from statclf.evaluation.class_counts import ClassCounts
from statclf.evaluation.probabilities import brier
from statclf.evaluation.roc import auc
from statclf.evaluation.scores import accuracy, f1, level_position, precision, recall
from statclf.inputs.labels import class_axis
from statclf.internal import internal_dataclass
from statclf.models.penalised.glmnet_measures import weighted_auc
from statclf.numerics.glm.links import EPSILON


@internal_dataclass()
class Metric:
    """A way to score predictions. `score(predicted, truth)` gets as `predicted` whatever the metric `takes`.

    Numbers and classes come as a Series, and probabilities as an array with a column for each class. Unless it is
    `by_row` or the user's, `score` takes the rows' `weights` as a third argument.
    """

    name: str
    score: Callable[..., Any]
    takes: str | None = None  # numbers, deviances, classes or probabilities; None for whatever the fit predicts
    better_high: bool | None = None  # whether a higher score is better; None if that is not known
    by_row: bool = False  # `score` gives a value for each row, of which the metric is the mean
    about: str = ""  # the class that it is about, if there is one
    is_users: bool = False  # whether the user wrote it
    has_floor: bool = False  # whether it raises tiny probabilities to EPSILON before taking their logarithm

    @property
    def label(self) -> str:
        return f"{self.name} of {self.about}" if self.about else self.name

    def value(self, predicted: Any, truth: pd.Series, weights: np.ndarray | None = None) -> float:
        """The score of these rows, as one number. It is NaN if the metric is undefined on them."""
        if self.by_row:
            return float(np.average(self.score(predicted, truth), weights=weights))
        found = self.score(predicted, truth) if weights is None else self.score(predicted, truth, weights)
        return one_number(found, "metric")

    def of(self, predicted: Any, truth: pd.Series) -> float:
        """The score of these held-out rows, which must be defined."""
        value = self.value(predicted, truth)
        if np.isnan(value):
            raise StatclfError(
                f"{self.name} is undefined (NaN) on the held-out rows, as when they lack a class. "
                "Use another metric, or fewer folds. If K is a number, and you give no folds, stratify=True may help."
            )
        return value


def one_number(value: Any, name: str) -> float:
    """Read what the user's function `name` has returned, which must be a single number."""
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
    """Minus the logarithm of the probability of each row's true class, which counts as at least EPSILON.

    Without that floor, one certain mistake would make a model's loss infinite, whatever its other rows.
    """
    return -np.log(np.maximum(_of_true_class(probabilities, truth), EPSILON))


def is_floored(probabilities: np.ndarray, truth: pd.Series) -> np.ndarray:
    """The rows whose log loss is set by the floor, and not by the model."""
    return _of_true_class(probabilities, truth) < EPSILON


def _area(probabilities: np.ndarray, truth: pd.Series, weights: np.ndarray | None = None) -> float:
    """The area under the ROC curve, or NaN if the rows have only one class."""
    codes = truth.array.codes
    if np.ptp(codes) == 0:
        return np.nan
    if probabilities.shape[1] == 2:
        cases = np.ones(len(codes)) if weights is None else weights
        return float(weighted_auc(probabilities[:, 1], codes.astype(float), cases))
    return hand_till_area(probabilities, codes, weights)


def hand_till_area(probabilities: np.ndarray, codes: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The mean area over the ordered pairs of classes (Hand and Till 2001). `codes` has each row's true column.

    The area of a pair is that of one class against the other, by the first one's probability. As in pROC, a class that
    has no rows is in no pair, and a missing probability is left out only of the areas that need it.
    """
    weights = np.ones(len(codes)) if weights is None else weights
    rows_by_class = {code: np.flatnonzero(codes == code) for code in np.unique(codes)}
    areas = []
    for control, case in itertools.permutations(rows_by_class, 2):
        rows = np.concatenate([rows_by_class[control], rows_by_class[case]])
        rows = rows[~np.isnan(probabilities[rows, case])]
        areas.append(weighted_auc(probabilities[rows, case], (codes[rows] == case).astype(float), weights[rows]))
    return float(np.mean(areas))


def _brier_scores(probabilities: np.ndarray, truth: pd.Series) -> np.ndarray:
    """For two classes, the squared error of the second's probability. For more, the sum of that over all classes."""
    squares = (probabilities - np.eye(probabilities.shape[1])[truth.array.codes]) ** 2
    return squares[:, 1] if squares.shape[1] == 2 else squares.sum(axis=1)


def _root_mean_square(predicted: pd.Series, truth: pd.Series, weights: np.ndarray | None = None) -> float:
    return np.average(_errors(predicted, truth) ** 2, weights=weights) ** 0.5


def _counts(predicted: pd.Series, truth: pd.Series, weights: np.ndarray | None) -> ClassCounts:
    return ClassCounts.of_codes(predicted.array.codes, truth.array.codes, len(truth.array.categories), weights)


def _kappa(predicted: pd.Series, truth: pd.Series, weights: np.ndarray | None = None) -> float:
    return _counts(predicted, truth, weights).kappa


def _precisions(counts: ClassCounts) -> np.ndarray:
    """A class that occurs and is never predicted has no precision. It gets 0, so that ignoring it has no reward."""
    return np.where((counts.claimed == 0) & (counts.actual > 0), 0, counts.precision)


# The rates that have a value for each class.
_OF_A_CLASS: dict[str, Callable[[ClassCounts], np.ndarray]] = {
    "precision": _precisions,
    "recall": lambda counts: counts.sensitivity,
    "f1": lambda counts: counts.f1,
    "sensitivity": lambda counts: counts.sensitivity,
    "specificity": lambda counts: counts.specificity,
}


def _over_classes(
    name: str, positive: int | None, predicted: pd.Series, truth: pd.Series, weights: np.ndarray | None = None
) -> float:
    """The rate `name` of the positive class. Without one, the mean over the classes that have a value."""
    values = _OF_A_CLASS[name](_counts(predicted, truth, weights))
    return float(pd.Series(values).mean() if positive is None else values[positive])


_NAMED = {
    metric.name: metric
    for metric in (
        Metric("error", _is_wrong, "classes", better_high=False, by_row=True),
        Metric("accuracy", lambda p, truth: ~_is_wrong(p, truth), "classes", better_high=True, by_row=True),
        Metric("balanced_accuracy", partial(_over_classes, "recall", None), "classes", better_high=True),
        *(Metric(name, partial(_over_classes, name, None), "classes", better_high=True) for name in _OF_A_CLASS),
        Metric("kappa", _kappa, "classes", better_high=True),
        Metric("auc", _area, "probabilities", better_high=True),
        Metric("log_loss", _log_losses, "probabilities", better_high=False, by_row=True, has_floor=True),
        Metric("brier", _brier_scores, "probabilities", better_high=False, by_row=True),
        Metric(
            "deviance",
            lambda p, truth: 2 * _log_losses(p, truth),
            "probabilities",
            better_high=False,
            by_row=True,
            has_floor=True,
        ),
        Metric("mse", lambda p, truth: _errors(p, truth) ** 2, "numbers", better_high=False, by_row=True),
        Metric("rmse", _root_mean_square, "numbers", better_high=False),
        Metric("mae", lambda p, truth: np.abs(_errors(p, truth)), "numbers", better_high=False, by_row=True),
    )
}
_DEVIANCE_OF_NUMBERS = Metric(
    "deviance", lambda deviances, truth: deviances, "deviances", better_high=False, by_row=True
)


def as_metrics(given: object, labels: list[str] | None, positive: object, type: str | None) -> list[Metric]:
    """Read the arguments `metric` (one or a list), `positive` and `type` of `cross_validate`.

    `labels` has the classes, or is None for a numeric response.
    """
    if labels is None and (positive is not None or type is not None):
        raise StatclfError("positive and type apply to a classifier, but this fit predicts numbers.")
    place = None if positive is None or labels is None else level_position(positive, labels, "positive")
    if place is None and labels is not None and len(labels) == 2:
        place = 1
    wants_probabilities = one_of(type or "class", "type", ("class", "prob")) == "prob"
    each = list(given) if isinstance(given, list | tuple) else [given]
    metrics = [_as_metric(one, labels, place, wants_probabilities) for one in each]
    if len({metric.name for metric in metrics}) < max(len(metrics), 1):
        raise StatclfError("A list of metrics must have one or more, with different names. Define each with def.")
    if wants_probabilities and not any(metric.is_users for metric in metrics):
        raise StatclfError('type="prob" says what your own metric is given. A named metric needs no type.')
    is_positive_unused = positive is not None and not any(metric.about or metric.is_users for metric in metrics)
    if is_positive_unused and len(labels or ()) > 2 and any(metric.name == "auc" for metric in metrics):
        raise StatclfError(
            "The auc of more than two classes is a mean over all their pairs, so positive does not apply. To set one "
            "class against the rest, fit a model of those two."
        )
    return metrics


def _as_metric(given: object, labels: list[str] | None, positive: int | None, wants_probabilities: bool) -> Metric:
    has_classes = labels is not None
    # The package's own functions stand for the metrics of the same names.
    if any(given is own for own in (accuracy, precision, recall, f1, auc, brier)):
        given = getattr(given, "__name__")  # noqa: B009
    if callable(given):
        return _users_metric(given, labels if wants_probabilities else None, positive)
    if given is None:
        given = "error" if has_classes else "mse"
    metric = _NAMED[one_of(given, "metric", _NAMED)]
    if metric.name == "deviance" and not has_classes:
        return _DEVIANCE_OF_NUMBERS
    if (metric.takes != "numbers") != has_classes:
        fitting = [name for name, each in _NAMED.items() if (each.takes != "numbers") == has_classes]
        raise StatclfError(
            f"The metric {metric.name} does not apply: the fit predicts {'classes' if has_classes else 'numbers'}. "
            f"Use one of {', '.join(fitting)}."
        )
    if metric.name == "auc" and len(labels or ()) < 2:
        raise StatclfError("The metric auc needs two classes or more, but the response has only one.")
    if metric.name in _OF_A_CLASS and labels is not None:
        about = "each class, averaged" if positive is None else labels[positive]
        return replace(metric, score=partial(_over_classes, metric.name, positive), about=about)
    return metric


def _users_metric(function: Callable[..., Any], labels: list[str] | None, positive: int | None) -> Metric:
    """Wrap the user's function as a metric.

    If `labels` is given, the function gets probabilities: those of the positive class if there are two classes, and
    else a frame of them all.
    """
    try:
        inspect.signature(function).bind(None, truth=None)
    except (TypeError, ValueError):
        raise StatclfError(
            "metric is called as metric(predicted, truth=…), so write it as lambda predicted, truth: … For a "
            "classifier, predicted holds classes and not probabilities, so it suits accuracy_score but not a score "
            'such as brier_score_loss or roc_auc_score. To give it probabilities, add type="prob".'
        ) from None
    name = getattr(getattr(function, "func", function), "__name__", "")  # A `partial` keeps its function in `func`.
    name = name if name.isidentifier() else "score"
    if labels is None:
        return Metric(name, lambda predicted, truth: function(predicted, truth=truth), is_users=True)

    def score(probabilities: np.ndarray, truth: pd.Series) -> Any:
        frame = pd.DataFrame(probabilities, truth.index, class_axis(truth.array.categories))
        return function(frame.iloc[:, positive] if len(labels) == 2 else frame, truth=truth)

    about = labels[positive] if positive is not None and len(labels) == 2 else ""
    return Metric(name, score, "probabilities", about=about, is_users=True)


def is_better_high(metric: Metric, truth: pd.Series) -> bool:
    """Whether a higher score is better. The user's metric is tried on perfect predictions and on wrong ones to see."""
    if metric.better_high is not None:
        return metric.better_high
    if isinstance(truth.dtype, pd.CategoricalDtype):
        wrong = pd.Categorical.from_codes((truth.array.codes + 1) % len(truth.array.categories), dtype=truth.dtype)
    else:
        ranks = np.argsort(np.argsort(truth.to_numpy()))
        wrong = np.sort(truth)[::-1][ranks]  # The least response is given the greatest, and so on.
    answers = [pd.Series(each, truth.index) for each in (truth.array, wrong)]
    if metric.takes == "probabilities":
        # The probabilities stop short of 0 and 1, since the metric may take their logarithm.
        count = len(truth.array.categories)
        answers = [0.9 * np.eye(count)[each.array.codes] + 0.1 / count for each in answers]
    with np.errstate(all="ignore"):
        best, worst = (one_number(metric.score(each, truth), "metric") for each in answers)
    if not (best > worst or best < worst):
        raise StatclfError("It is not clear whether a high or a low value of metric is better. Give maximize=.")
    return best > worst
