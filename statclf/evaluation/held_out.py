"""Each row's prediction by the model that was fitted without its fold, and the scores of those predictions."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.evaluation.dependence import Dependence
from statclf.evaluation.fold_selection import Selector
from statclf.evaluation.folds import held_out_rows, other_rows
from statclf.evaluation.glm_deletions import GlmDeletions
from statclf.evaluation.leave_one_out import Deletions, has_shortcut
from statclf.evaluation.metrics import Metric
from statclf.evaluation.refits import Predictions, Refits
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.inputs.factors import labels_of
from statclf.models.core.fit import above_cutoff, as_cutoff
from statclf.models.core.interface import estimate_of, kind_of_result, level_of
from statclf.models.core.levels import GivesMeans
from statclf.models.regression.family_estimate import Regression, has_fixed_family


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
    leaves_one_out = len(folds.categories) == n and not select and refits.search is None
    if leaves_one_out and (known := _by_closed_form(refits)) is not None:
        found = known
        needs_refit = np.isnan(known.predicted)
        advance(n - int(needs_refit.sum()))
    else:
        means = _by_shortcut(refits, repeated, place, advance) if leaves_one_out else np.full(n, np.nan)
        found = _of_means(refits, means)
        needs_refit = np.isnan(means)
    for fold, rows in held_out_rows(folds, needs_refit):
        with repeated.within(f"fold {fold}{place}"):
            training = other_rows(rows, n)
            chosen, model = select(training) if select else (refits, refits.fitted_to(training))
            for every, own in zip(found, chosen.predictions(model, rows), strict=True):
                if every is not None:
                    every[rows] = np.nan if own is None else own
        advance(1)
    return found


def _by_closed_form(refits: Refits) -> Predictions | None:
    """For a model that knows what it would predict without each row. A row that needs a refit gets NaN."""
    estimate = estimate_of(refits.fit)
    rows = refits.training.rows
    if not isinstance(estimate, GivesMeans) or refits.formula is not None:
        return None
    design = rows.design
    dependence = Dependence(rows.design)
    if design.has_formula:
        is_fixed = all(dependence.is_rowwise(design.terms.variables[label]) for label in design.terms.predictors)
        # A level of one row would leave the other rows with other columns.
        has_lone_level = any(
            each.is_factor and np.bincount(rows.variables[label]).min() < 2 for label, each in design.codings.items()
        )
        if has_lone_level or not (is_fixed or (estimate.ignores_linear_maps and dependence.spans_the_same_space())):
            return None
    if (means := estimate.left_out_means(rows, refits.training.arguments)) is None:
        return None
    if estimate.classes is None:
        return _of_means(refits, means)
    # Without its only row a class is absent, which a refit reports.
    is_known = ~np.isnan(means).any(axis=1) & (estimate.classes.counts[estimate.classes.codes_in(rows)] > 1)
    predicted = np.full(len(means), np.nan)
    probabilities = np.zeros((len(means), len(refits.truth.array.categories)))
    predicted[is_known] = refits.present[estimate.decided(means[is_known])]
    probabilities[:, refits.present] = means
    return Predictions(predicted, probabilities)


def _by_shortcut(refits: Refits, repeated: RepeatedWarnings, place: str, advance: Callable[[int], None]) -> np.ndarray:
    """The leave-one-out means that follow from one fit to all the rows, and NaN for those that need a refit."""
    fit = refits.fit
    n = len(refits)
    if has_fixed_family(fit) and not refits.has_classes:
        if refits.formula is not None:
            with repeated.within(f"all the rows{place}"):
                fit = refits.fitted_to(np.arange(n))
        if has_shortcut(fit):
            deletions = Deletions(Regression.of(fit))
            means = np.where(deletions.doubtful, np.nan, deletions.predictions)
            means = means[refits.kept] if fit is refits.fit else means
            advance(int(np.isfinite(means).sum()))
            return means
    joint = GlmDeletions.of(refits)
    return np.full(n, np.nan) if joint is None else joint.held_out_means(advance)


def _of_means(refits: Refits, means: np.ndarray) -> Predictions:
    """Arrays for all rows, with those filled in whose mean, or probability of the second class, is known."""
    if not refits.has_classes:
        estimate = level_of(refits.fit, GivesMeans, "cross_validate")
        return Predictions(means.copy(), None, refits.deviances(estimate, means, np.arange(len(means))))
    if not refits.has_probabilities:
        return Predictions(means.copy())
    probabilities = np.zeros((len(means), len(refits.truth.array.categories)))
    probabilities[:, refits.present[:2]] = np.column_stack([1 - means, means])[:, : len(refits.present)]
    return _cut_at(Predictions(means, probabilities), 0.5, refits.present[[0, -1]])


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
