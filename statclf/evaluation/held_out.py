"""Each row's prediction by the model that was fitted without its fold, and the scores of those predictions."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.evaluation.fold_selection import Selector
from statclf.evaluation.folds import held_out_rows, other_rows
from statclf.evaluation.leave_one_out.choice import shortcut_for
from statclf.evaluation.leave_one_out.shortcut import Shortcut
from statclf.evaluation.metrics import Metric
from statclf.evaluation.refits import Predictions, Refits
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.inputs.factors import labels_of
from statclf.models.core.fit import above_cutoff, as_cutoff
from statclf.models.core.interface import kind_of_result, level_of
from statclf.models.core.levels import GivesMeans


def held_out(
    refits: Refits,
    splits: list[pd.Categorical],
    repeated: RepeatedWarnings,
    advance: Callable[[int], None],
    select: Selector | None = None,
    name: str = "",
    cutoff: float | None = None,
) -> list[Predictions]:
    """For each repeat. `advance` is told of each fold that is done, and `name` is the model's, for messages."""
    if cutoff is not None and not refits.has_probabilities:
        raise StatclfError(f"cutoff needs class probabilities, which {kind_of_result(refits.fit)} does not give.")
    found = [
        _of_one_split(refits, folds, select, repeated, _place(repeat, splits, name), advance)
        for repeat, folds in enumerate(splits, 1)
    ]
    if cutoff is None:
        return found
    cut = as_cutoff(cutoff, classes_of(refits) or [])
    return [_cut_at(each, cut or 0.0, refits.present) for each in found]


def classes_of(refits: Refits) -> list[str] | None:
    return labels_of(refits.truth.array.categories[refits.present]) if refits.has_classes else None


def scored_truth(refits: Refits) -> pd.Series:
    """The truth as metrics get it, without any level that has no rows."""
    truth = refits.truth
    return truth.cat.set_categories(truth.array.categories[refits.present]) if refits.has_classes else truth


def _place(repeat: int, splits: list[pd.Categorical], name: str) -> str:
    return (f" of repeat {repeat}" if len(splits) > 1 else "") + (f" for {name}" if name else "")


def _cut_at(found: Predictions, cutoff: float, present: np.ndarray) -> Predictions:
    assert found.probabilities is not None
    return found._replace(predicted=np.append(present, np.nan)[above_cutoff(found.probabilities[:, present], cutoff)])


def _of_one_split(
    refits: Refits,
    folds: pd.Categorical,
    select: Selector | None,
    repeated: RepeatedWarnings,
    place: str,
    advance: Callable[[int], None],
) -> Predictions:
    n = len(refits)
    with repeated.within(f"all the rows{place}"):
        shortcut = Shortcut(n) if select else shortcut_for(refits, len(folds.categories))
    means = shortcut.held_out_means(advance)
    found = _of_means(refits, means)
    needs_refit = np.isnan(means.reshape(n, -1)).any(axis=1)
    for fold, rows in held_out_rows(folds, needs_refit):
        with repeated.within(f"fold {fold}{place}"):
            training = other_rows(rows, n)
            chosen, model = select(training) if select else (refits, refits.fitted_to(training))
            for every, own in zip(found, chosen.predictions(model, rows), strict=True):
                if every is not None:
                    every[rows] = np.nan if own is None else own
        advance(1)
    return found


def _of_means(refits: Refits, means: np.ndarray) -> Predictions:
    """Predictions for all the rows from a shortcut's means, with NaN for the rows that it has left to a refit."""
    if not refits.has_probabilities and refits.has_classes:
        return Predictions(means.copy())
    estimate = level_of(refits.fit, GivesMeans, "cross_validate")
    if not refits.has_classes:
        return Predictions(means.copy(), None, refits.deviances(estimate, means, np.arange(len(means))))
    probabilities = np.zeros((len(means), len(refits.truth.array.categories)))
    if means.ndim == 1:  # the probability of the second of two classes
        probabilities[:, refits.present[:2]] = np.column_stack([1 - means, means])[:, : len(refits.present)]
        return _cut_at(Predictions(means, probabilities), 0.5, refits.present[[0, -1]])
    probabilities[:, refits.present] = means
    is_known = ~np.isnan(means).any(axis=1)
    predicted = np.full(len(means), np.nan)
    predicted[is_known] = refits.present[estimate.decided(means[is_known])]
    return Predictions(predicted, probabilities)


def fold_scores(
    refits: Refits,
    splits: list[pd.Categorical],
    found: list[Predictions],
    is_scored: list[np.ndarray],
    metric: Metric,
    repeated: RepeatedWarnings,
    name: str = "",
) -> pd.Series:
    """Each fold's score on its rows that are scored. A fold that has none is left out."""
    scores = {}
    for repeat, (folds, each, mask) in enumerate(zip(splits, found, is_scored, strict=True), 1):
        if not mask.any():
            raise StatclfError(
                "No row can be predicted from the other folds, which lack its levels or leave its coefficients "
                "undetermined. Fit a model with fewer columns, or use glmnet."
            )
        rows = np.flatnonzero(mask)
        truth = scored_truth(refits).take(rows)
        answers = _answers(refits, each, metric, truth.dtype).take(rows, axis=0)
        scores[repeat] = _scores(folds[rows], metric, answers, truth, repeated, _place(repeat, splits, name))
    return pd.concat(scores, names=["repeat", "fold"]) if len(splits) > 1 else scores[1]


def _answers(refits: Refits, found: Predictions, metric: Metric, dtype: Any) -> Any:
    if metric.takes == "probabilities":
        assert found.probabilities is not None
        return found.probabilities[:, refits.present]
    if metric.takes == "deviances":
        return found.deviances
    predicted = refits.labelled(found.predicted)
    return predicted.cat.set_categories(dtype.categories) if refits.has_classes else predicted


def _scores(
    folds: pd.Categorical, metric: Metric, answers: Any, truth: pd.Series, repeated: RepeatedWarnings, place: str
) -> pd.Series:
    folds = folds.remove_unused_categories()
    if metric.by_row:
        totals = np.bincount(folds.codes, metric.score(answers, truth))
        return pd.Series(totals / np.bincount(folds.codes), folds.categories)
    # One row has no precision. Its root mean square is only its absolute error.
    is_pooled = len(folds.categories) == len(folds) and not metric.is_users
    scores = {}
    for fold, rows in [("all", np.arange(len(folds)))] if is_pooled else held_out_rows(folds):
        with repeated.within(f"{'all folds' if is_pooled else f'fold {fold}'}{place}"):
            scores[fold] = metric.of(answers.take(rows, axis=0), truth.take(rows))
    return pd.Series(scores)


def mean_and_error(scores: pd.Series) -> tuple[float, float]:
    """Repeats reuse the same rows, so they don't add to the number of folds in the standard error."""
    repeats = scores.index.get_level_values(0).nunique() if scores.index.nlevels > 1 else 1
    count = len(scores) / repeats
    return float(scores.mean()), float(scores.std() / np.sqrt(count)) if count > 1 else np.nan
