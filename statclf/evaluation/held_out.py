"""Each row's prediction by the model that was fitted without its fold, and the scores of those predictions.

A `Split` has the folds of one repeat. `Refits` holds a fit's rows with their true responses, and can fit the same model
to any of them. A predicted class is stored as a float: its position among the levels of the truth, or NaN for a row
that is not held out or cannot be predicted. `refits.present` has the positions of the levels that occur.

For leave-one-out, many models have a `Shortcut` that gives the held-out predictions without a refit for each row. Any
row that it cannot answer is refitted as usual.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.evaluation.fold_selection import Selector
from statclf.evaluation.leave_one_out.choice import shortcut_for
from statclf.evaluation.leave_one_out.shortcut import Shortcut
from statclf.evaluation.metrics import Metric
from statclf.evaluation.refits import Predictions, Refits
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.evaluation.splits import Split, times_held_out
from statclf.inputs.factors import labels_of
from statclf.models.core.classes import above_cutoff
from statclf.models.core.fit import as_cutoff
from statclf.models.core.interface import kind_of_result, level_of
from statclf.models.core.levels import GivesMeans


def held_out(
    refits: Refits,
    splits: list[Split],
    repeated: RepeatedWarnings,
    advance: Callable[[int], None],
    select: Selector | None = None,
    name: str = "",
    cutoff: float | None = None,
) -> list[Predictions]:
    """Return the held-out predictions of all the rows, for each split.

    `repeated` collects the warnings of the folds, `advance` is told of each fold that is done, and `name` is the
    model's, for messages. `select` chooses the variables in each fold. With a `cutoff`, the second of two classes is
    predicted where its probability is above that.
    """
    cutoff = None if cutoff is None else checked_cutoff(cutoff, refits)
    found = [
        _of_one_split(refits, split, select, repeated, place_of(repeat, splits, name), advance)
        for repeat, split in enumerate(splits, 1)
    ]
    return found if cutoff is None else [cut_at(each, cutoff, refits.present) for each in found]


def checked_cutoff(cutoff: float, refits: Refits) -> float:
    """Read a cutoff, which needs a fit that gives the probabilities of two classes."""
    if not refits.has_probabilities:
        raise StatclfError(f"cutoff needs class probabilities, which {kind_of_result(refits.fit)} does not give.")
    return as_cutoff(cutoff, classes_of(refits) or []) or 0.0


def classes_of(refits: Refits) -> list[str] | None:
    """The labels of the classes that occur, or None for a numeric response."""
    return labels_of(refits.truth.array.categories[refits.present]) if refits.has_classes else None


def scored_truth(refits: Refits) -> pd.Series:
    """The truth as metrics get it, without any level that has no rows."""
    truth = refits.truth
    return truth.cat.set_categories(truth.array.categories[refits.present]) if refits.has_classes else truth


def place_of(repeat: int, splits: list[Split], name: str) -> str:
    """The words that follow "fold 3" in a message, such as " of repeat 2 for lda"."""
    of_repeat = f" of repeat {repeat}" if len(splits) > 1 else ""
    for_model = f" for {name}" if name else ""
    return of_repeat + for_model


def cut_at(found: Predictions, cutoff: float, present: np.ndarray) -> Predictions:
    """Predict the second of the two `present` classes where its probability is above the cutoff, and else the first."""
    assert found.probabilities is not None
    choices = above_cutoff(found.probabilities[:, present], cutoff)
    # A row that has no probabilities has the choice -1, which picks the NaN.
    return found._replace(predicted=np.append(present, np.nan)[choices])


def _of_one_split(
    refits: Refits,
    split: Split,
    select: Selector | None,
    repeated: RepeatedWarnings,
    place: str,
    advance: Callable[[int], None],
) -> Predictions:
    """Take what predictions a shortcut gives, and get the others by a refit without each fold."""
    n = len(refits)
    with repeated.within(f"all the rows{place}"):
        # The plain `Shortcut` predicted no row. No other applies if each fold chooses its own variables.
        shortcut = Shortcut(n) if select else shortcut_for(refits, split)
    means = shortcut.held_out_means(advance)
    found = predictions_of_means(refits, means)
    needs_refit = np.isnan(means.reshape(n, -1)).any(axis=1)
    for fold, rows, training in split.folds(needs_refit):
        with repeated.within(f"fold {fold}{place}"):
            if select:
                chosen, model = select(training)
            else:
                chosen = refits
                model = refits.fitted_to(training)
            _fill_in(found, rows, chosen.predictions(model, rows))
        advance(1)
    return found


def _fill_in(whole: Predictions, rows: np.ndarray, part: Predictions) -> None:
    """Write the predictions of one fold into those of all the rows, field by field."""
    for of_all_rows, of_fold in zip(whole, part, strict=True):
        if of_all_rows is not None:
            of_all_rows[rows] = np.nan if of_fold is None else of_fold


def predictions_of_means(refits: Refits, means: np.ndarray, order: np.ndarray | None = None) -> Predictions:
    """Predictions for all the rows from their held-out means, with NaN for the rows that have none.

    Tied classes may be decided by random draws, so `order` can list the rows in the order in which they are to draw.
    """
    if not refits.has_probabilities and refits.has_classes:
        return Predictions(means.copy())
    estimate = level_of(refits.fit, GivesMeans, "cross_validate")
    if not refits.has_classes:
        return Predictions(means.copy(), None, refits.deviances(estimate, means, np.arange(len(means))))
    probabilities = np.zeros((len(means), len(refits.truth.array.categories)))
    is_known = ~np.isnan(means.reshape(len(means), -1)).any(axis=1)
    probabilities[~is_known] = np.nan
    if means.ndim == 1:  # the probability of the second of two classes
        of_both = np.column_stack([1 - means, means])
        # The slices allow for data in which only one class occurs.
        probabilities[:, refits.present[:2]] = of_both[:, : len(refits.present)]
        return cut_at(Predictions(means, probabilities), 0.5, refits.present[[0, -1]])
    probabilities[:, refits.present] = means
    predicted = np.full(len(means), np.nan)
    known = np.flatnonzero(is_known) if order is None else order[is_known[order]]
    predicted[known] = refits.present[estimate.decided(means[known])]
    return Predictions(predicted, probabilities)


def predicted_by_all(found: Iterable[list[Predictions]]) -> list[np.ndarray]:
    """For each repeat, the rows that every model has predicted."""
    by_repeat = (np.array([each.predicted for each in repeat]) for repeat in zip(*found, strict=True))
    return [np.asarray(~np.isnan(predicted).any(axis=0)) for predicted in by_repeat]


def fold_scores(
    refits: Refits,
    splits: list[Split],
    found: list[Predictions],
    is_scored: list[np.ndarray],
    metric: Metric,
    repeated: RepeatedWarnings,
    name: str = "",
) -> pd.Series:
    """Score each fold on its rows that `is_scored` marks. A fold that has none is left out.

    `found` and `is_scored` have an entry for each split. The result is indexed by fold, or by repeat and fold.
    """
    if not any(mask.any() for mask in is_scored):
        raise StatclfError(
            "No row can be predicted from the other folds, which lack its levels or leave its coefficients "
            "undetermined. If the folds or groups follow a factor, such as the site or the subject, leave that factor "
            "out of the formula. Otherwise fit a model with fewer columns, or use glmnet."
        )
    scores = {}
    for repeat, (split, predictions, mask) in enumerate(zip(splits, found, is_scored, strict=True), 1):
        if not mask.any():
            continue
        rows = np.flatnonzero(mask)
        truth = scored_truth(refits).take(rows)
        predicted = input_of_metric(refits, predictions, metric, truth.dtype).take(rows, axis=0)
        folds = split.of_rows(rows)
        scores[repeat] = _scores(folds, metric, predicted, truth, repeated, place_of(repeat, splits, name))
    return pd.concat(scores, names=["repeat", "fold"]) if len(splits) > 1 else scores[1]


def input_of_metric(refits: Refits, found: Predictions, metric: Metric, dtype: Any) -> Any:
    """What the metric takes for each row: class probabilities, a deviance, or the predicted class or number."""
    if metric.takes == "probabilities":
        assert found.probabilities is not None
        return found.probabilities[:, refits.present]
    if metric.takes == "deviances":
        return found.deviances
    predicted = refits.labelled(found.predicted)
    return predicted.cat.set_categories(dtype.categories) if refits.has_classes else predicted


def _scores(
    folds: Split, metric: Metric, predicted: Any, truth: pd.Series, repeated: RepeatedWarnings, place: str
) -> pd.Series:
    """The score of each fold of one split, or for leave-one-out perhaps one score of all the rows."""
    if metric.by_row:
        totals = np.bincount(folds.codes, metric.score(predicted, truth))
        return pd.Series(totals / np.bincount(folds.codes), folds.labels)
    # A metric such as precision or root mean squared error makes no sense for a single row. So under leave-one-out a
    # built-in metric scores all the predictions together.
    if folds.has_single_rows and not metric.is_users:
        with repeated.within(f"all folds{place}"):
            return pd.Series({"all": metric.of(predicted, truth)})
    scores = {}
    for fold, rows in folds.held_out_rows():
        with repeated.within(f"fold {fold}{place}"):
            scores[fold] = metric.of(predicted.take(rows, axis=0), truth.take(rows))
    return pd.Series(scores)


def mean_and_error(scores: pd.Series, splits: list[Split]) -> tuple[float, float]:
    """The mean of the folds' scores, and its standard error.

    To hold out the same rows again tells nothing about other rows. So the standard error counts only as many folds as
    the held-out rows would make if each were held out once, which for repeats of K folds is K.
    """
    count = len(scores) / times_held_out(splits)
    standard_error = float(scores.std() / np.sqrt(count)) if count > 1 else np.nan
    return float(scores.mean()), standard_error
