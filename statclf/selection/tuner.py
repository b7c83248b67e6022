"""The work of `tune`: score every candidate, choose one, and fit it; and do all that again on other rows.

A *setting* is a dict of arguments, and a *candidate* is the model with one setting. Their held-out predictions come
from evaluation/grid.py. The chosen fit keeps a `_Retuning` as a stage of its search, by which cross-validation and the
bootstrap tune again on each set of training rows.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.evaluation.fold_selection import selected_on_all_rows, selection_on_rows
from statclf.evaluation.grid import Grid, Setting, candidate_fit, changed_arguments, setting_for_rows, setting_text
from statclf.evaluation.held_out import classes_of, fold_scores, mean_and_error, predicted_by_all, scored_truth
from statclf.evaluation.metrics import Metric, as_metrics, is_better_high
from statclf.evaluation.refits import Predictions, Refits, places_among
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.evaluation.splits import Split
from statclf.evaluation.validation_checks import check_metric, check_one_deviance
from statclf.internal import internal_dataclass
from statclf.models.core.cutoffs import with_cutoff
from statclf.models.core.fit import Fit
from statclf.models.core.interface import as_found_by, replay_of
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.choice import first_best, first_within_one_error
from statclf.progress import progress
from statclf.selection.tuning_folds import FoldScheme

# A candidate that can predict less than this share of the rows that another can would spoil the scores of all.
_LEAST_PREDICTED = 0.5


class Scores(NamedTuple):
    """The candidates' scores by each metric, of which the first has decided."""

    metrics: list[Metric]
    means: np.ndarray  # as candidates × metrics
    errors: np.ndarray  # their standard errors
    by_fold: list[pd.Series]  # each candidate's scores in the folds, by the first metric
    is_scored: list[np.ndarray]  # for each split, the rows that every candidate could predict
    best: int  # the place in the grid of the best score
    chosen: int  # and of the candidate that the rule takes


@internal_dataclass(eq=False)
class Tuner:
    """The settings to try, and the arguments of `tune` that say how to choose among them."""

    settings: Sequence[Setting]
    metric: object
    positive: object
    type: str | None
    maximize: bool | None
    rule: str
    select: object

    rounding = 1e-10  # Scores that differ by less, relatively, tie.

    def grid_of(self, fit: Fit, meaning: str | None) -> Grid:
        return Grid(fit, self.settings, "tune", meaning, self.select)

    def scores(self, grid: Grid, splits: list[Split], counted: np.ndarray | None = None) -> Scores:
        """Score the candidates on these folds, and choose. With the mask `counted`, only those rows are scored."""
        refits = grid.refits
        metrics = self.metrics_for(refits)
        self._check_tells_cutoffs_apart(metrics[0])
        is_high = is_better_high(metrics[0], scored_truth(refits)) if self.maximize is None else self.maximize

        def check(candidate: Refits) -> None:
            for metric in metrics:
                check_metric(metric, candidate, splits)
            if any(metric.takes == "deviances" for metric in metrics):
                check_one_deviance([refits.fit, candidate.fit], are_searched=False)

        repeated = RepeatedWarnings()
        with one_blas_thread(), progress("tune", grid.fit_count(splits), "folds") as advance:
            found = grid.held_out(splits, repeated, advance, check)
        names = list(map(setting_text, self.settings))
        _check_predicts_enough(found, names)
        is_scored = [mask if counted is None else mask & counted for mask in predicted_by_all(found)]
        figures = np.empty((len(found), len(metrics), 2))
        by_fold = []
        for place, column in np.ndindex(len(found), len(metrics)):
            scores = fold_scores(refits, splits, found[place], is_scored, metrics[column], repeated, names[place])
            figures[place, column] = self.summarised(scores, splits)
            if column == 0:
                by_fold.append(scores)
        repeated.report()
        means = figures[..., 0]
        errors = figures[..., 1]
        losses = -means[:, 0] if is_high else means[:, 0]
        best, chosen = _best_and_chosen(losses, errors[:, 0], self.rule, self.rounding)
        return Scores(metrics, means, errors, by_fold, is_scored, best, chosen)

    def metrics_for(self, refits: Refits) -> list[Metric]:
        return as_metrics(self.metric, classes_of(refits), self.positive, self.type)

    def summarised(self, scores: pd.Series, splits: list[Split]) -> tuple[float, float]:
        """One candidate's score and its standard error, from its scores in the folds."""
        return mean_and_error(scores, splits)

    def fitted(self, fit: Fit, chosen: int) -> Fit:
        """The candidate at this place in the grid, fitted to all the rows."""
        setting = self.settings[chosen]
        model = candidate_fit(fit, setting)
        if self.select is not None:
            model = selected_on_all_rows(self.select, model)
        return model if setting.get("cutoff") is None else with_cutoff(model, setting["cutoff"])

    def remembered_in(self, model: Fit, grid: Grid, scheme: FoldScheme, own_folds: object) -> Fit:
        """The chosen `model` with a record of this tuning, so that its own cross-validation tunes again."""
        refits = grid.refits
        model = (refits if scheme.groups is None else refits.with_groups(scheme.groups)).marked(model)
        again = _Retuning(self, scheme, refits.replay.origins_of_rows, refits.positions)
        changed = changed_arguments(grid.fit, self.settings[0])
        if self.select is not None:
            changed += ["formula", "x", "penalty_factor"]
        return as_found_by(model, grid.fit, again, changed=changed, own_folds=own_folds)

    def _check_tells_cutoffs_apart(self, metric: Metric) -> None:
        cutoffs = {str(setting.get("cutoff")) for setting in self.settings}
        if len(cutoffs) > 1 and metric.takes == "probabilities":
            raise StatclfError(
                f"The metric {metric.name} scores probabilities, which no cutoff changes. To tune cutoff, use a metric "
                'of classes, such as "balanced_accuracy" or "f1".'
            )


def _check_predicts_enough(found: list[list[Predictions]], names: list[str]) -> None:
    counts = np.array([np.count_nonzero(predicted_by_all([each])) for each in found])
    if counts.min() < _LEAST_PREDICTED * counts.max():
        raise StatclfError(
            f"The candidate with {names[counts.argmin()]} cannot predict most rows from the other folds, which lack "
            "their levels or leave its coefficients undetermined. Take it out of the grid."
        )


def _best_and_chosen(losses: np.ndarray, errors: np.ndarray, rule: str, rounding: float) -> tuple[int, int]:
    """The places of the first candidate with the least loss, and of the one that the rule takes."""
    if not np.isfinite(losses).any():
        raise StatclfError("No candidate has a finite score, so none can be chosen. Use another metric.")
    best = first_best(losses, rounding)
    if rule == "best":
        return best, best
    if not np.isfinite(errors[best]):
        raise StatclfError(
            'rule="one_se" needs the standard error of the score, and these folds give only one score for this metric. '
            'Use several folds of more than one row, such as K=10, or rule="best".'
        )
    return best, first_within_one_error(losses, errors, best, rounding)


@internal_dataclass(eq=False)
class _Retuning:
    """Does a tuning again, from a fit to some of its rows."""

    tuner: Tuner
    scheme: FoldScheme
    origins: np.ndarray  # of the rows of its data, as `Replay.origins_of_rows` gives them
    positions: np.ndarray  # in that data, of the rows that it scored

    def __call__(self, fit: Fit) -> Fit:
        rows_of_data = places_among(self.origins, replay_of(fit).origins_of_rows)
        settings = [setting_for_rows(setting, rows_of_data) for setting in self.tuner.settings]
        select: Any = self.tuner.select
        if select is not None and not callable(select):
            select = selection_on_rows(select, rows_of_data)
        tuner = replace(self.tuner, settings=settings, select=select)
        # Whatever tunes again has already asked what the weights mean.
        grid = tuner.grid_of(fit, "sampling")
        places = places_among(self.positions, rows_of_data[grid.refits.positions])
        splits = self.scheme.splits_for(grid.refits, places)
        counted = None
        if self.scheme.K == "loo":
            # The copies of a row are held out together. Scoring one of them keeps each fold a single row.
            counted = np.zeros(len(places), dtype=bool)
            counted[np.unique(places, return_index=True)[1]] = True
        return tuner.fitted(fit, tuner.scores(grid, splits, counted).chosen)
