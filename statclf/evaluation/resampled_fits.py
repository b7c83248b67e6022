"""Fit a model to bootstrap resamples of its rows, and score each fit on its resample and on the original rows.

A *resample* draws with replacement as many rows as the fit has, or if the rows come in groups as many whole groups. The
rows that it misses are *out of the bag*. `Refits` holds a fit's rows with their true responses, and can fit the same
model to any of them. It keeps the copies of a row or a group together in the folds of any search that it repeats.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, holding_warnings, warn
from statclf.evaluation.bootstrap import refuse_many_draws
from statclf.evaluation.fold_selection import Selector, selector
from statclf.evaluation.folds import groups_of
from statclf.evaluation.held_out import checked_cutoff, classes_of, cut_at, input_of_metric, scored_truth
from statclf.evaluation.metrics import Metric, as_metrics, is_floored
from statclf.evaluation.refits import Predictions, Refits
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.evaluation.validation_checks import check_metric
from statclf.inputs.groups import Members
from statclf.inputs.vectors import as_number
from statclf.internal import internal_dataclass
from statclf.models.core.fit import Fit
from statclf.numerics.glm.links import EPSILON
from statclf.random import sample_positions

# The resamples that fail, and the rows that a fit cannot predict, tend to be those on which the model would do worst.
# So to leave them out flatters it, and beyond these shares no result is given. A resample lacks any given row 37% of
# the time, so the first limit also refuses a model that hangs on one row.
_MOST_FAILED = 1 / 3  # of the resamples
_MOST_UNPREDICTED = 1 / 5  # of the rows that are out of the bag


@internal_dataclass(eq=False)
class Procedure:
    """All that leads from some rows to a model's predictions, and the metrics by which those are judged."""

    refits: Refits
    select: Selector | None
    cutoff: float | None
    metrics: list[Metric]

    @classmethod
    def of(
        cls,
        fit: object,
        metric: object,
        groups: Any,
        select: object,
        positive: object,
        cutoff: float | None,
        type: str | None,
        weights: str | None,
    ) -> "Procedure":
        """Read the arguments of `optimism`."""
        refits = Refits.of(fit, "optimism", every_column=select is not None, meaning=weights)
        group_of_row = groups_of(refits, groups)
        if group_of_row is not None:
            refits = refits.with_groups(group_of_row)
        metrics = as_metrics(metric, classes_of(refits), positive, type)
        for each in metrics:
            check_metric(each, refits, [])
        if cutoff is not None:
            cutoff = checked_cutoff(as_number(cutoff, "cutoff", 0, 1), refits)
        return cls(refits, selector(select, refits), cutoff, metrics)

    @cached_property
    def truth(self) -> pd.Series:
        return scored_truth(self.refits)

    @cached_property
    def members(self) -> Members:
        """The rows of each unit that is drawn, which is a group or else a single row."""
        groups = self.refits.groups
        return Members.of(np.arange(len(self.refits)) if groups is None else groups)

    @property
    def group_count(self) -> int | None:
        return None if self.refits.groups is None else len(self.members)

    def resample(self) -> np.ndarray:
        """The rows of a new resample, whose units are those of R's `sample(n, replace = TRUE)`."""
        count = len(self.members)
        return self.members.rows_of(sample_positions(count, count, replace=True))

    def predictions(self, training: np.ndarray | None = None) -> Predictions:
        """Predict all the rows by the model of the `training` rows. Without any, that is the model of them all."""
        every_row = np.arange(len(self.refits))
        chosen = self.refits
        model: Fit
        if self.select is not None:
            chosen, model = self.select(every_row if training is None else training)
        else:
            model = chosen.fit if training is None else chosen.fitted_to(training)
        found = chosen.predictions(model, every_row)
        return found if self.cutoff is None else cut_at(found, self.cutoff, self.refits.present)

    def scores(self, found: Predictions, *sets_of_rows: np.ndarray) -> np.ndarray:
        """A row of scores, one by each metric, for each set of rows. Only the rows that have a prediction count."""
        return np.array([[self._score(metric, found, rows) for metric in self.metrics] for rows in sets_of_rows])

    def scores_if_defined(self, found: Predictions, rows: np.ndarray) -> np.ndarray:
        """The score of these rows by each metric, for a check that must neither warn nor stop the estimate.

        The user's own metric may refuse a few rows that lack a class, say. Its score is then NaN.
        """
        scores = np.full(len(self.metrics), np.nan)
        for place, metric in enumerate(self.metrics):
            with suppress(ValueError, ArithmeticError, LookupError), holding_warnings(), np.errstate(all="ignore"):
                scores[place] = self._score(metric, found, rows)
        return scores

    def _score(self, metric: Metric, found: Predictions, rows: np.ndarray) -> float:
        rows = rows[~np.isnan(found.predicted[rows])]
        if not len(rows):
            return np.nan
        predicted = input_of_metric(self.refits, found, metric, self.truth.dtype)
        return metric.value(predicted.take(rows, axis=0), self.truth.take(rows))


@dataclass
class ResampledScores:
    """The scores by each metric, and a tally of what may bias them. The frames have a row for each resample scored."""

    apparent: pd.Series
    own: Predictions  # of all the rows, by the model of them all
    fits_perfectly: bool  # whether those have no error
    on_resample: pd.DataFrame = field(init=False)
    on_data: pd.DataFrame = field(init=False)
    on_unseen: pd.DataFrame = field(init=False)  # the rows out of the bag; NaN where they are too few for a metric
    repeated: RepeatedWarnings = field(default_factory=RepeatedWarnings)
    failures: list[StatclfError] = field(default_factory=list)
    unseen: int = 0  # the rows out of the bag, added over the resamples
    unpredicted: int = 0  # likewise
    floored: int = 0  # the resamples whose log loss depends on the floor that it puts under probabilities

    @cached_property
    def replicates(self) -> pd.DataFrame:
        """The optimism in each resample."""
        return self.on_resample - self.on_data

    @cached_property
    def optimism(self) -> pd.Series:
        return self.replicates.mean(skipna=False)

    @cached_property
    def corrected(self) -> pd.Series:
        return self.apparent - self.optimism

    @cached_property
    def out_of_bag(self) -> pd.Series:
        return self.on_unseen.mean()

    @property
    def unpredicted_share(self) -> float:
        return self.unpredicted / max(self.unseen, 1)

    @property
    def _failure_text(self) -> str:
        total = len(self.on_data) + len(self.failures)
        return f"{len(self.failures)} of {total} resamples could not be fitted or scored"

    def notes(self) -> list[str]:
        """The remarks for the printout."""
        notes = []
        if self.failures:
            notes.append(f"{self._failure_text}, and are left out")
        if self.unpredicted:
            share = f"{100 * self.unpredicted_share:.2g}%"
            notes.append(f"{share} of the rows outside a resample are left out: it lacks a level or a value they need")
        if self.floored:
            notes.append(
                f"in {self.floored} of the resamples a true class had a probability below {EPSILON:.2g}, "
                "which counts as that"
            )
        return notes

    def give_warnings(self) -> None:
        self.repeated.report()
        if self.failures:
            warn(f"{self._failure_text}. They are left out, which may flatter the model. {self.failures[0]}")


def resampled_scores(procedure: Procedure, R: int, advance: Callable[[int], None]) -> ResampledScores:
    """Score the model of all the rows, and those of `R` resamples. `advance` is told of each that is done."""
    n = len(procedure.refits)
    refuse_many_draws(R, n)
    names = [metric.name for metric in procedure.metrics]
    own = procedure.predictions()
    [apparent] = _defined(procedure.scores(own, np.arange(n)), procedure, "on the fit's own rows")
    result = ResampledScores(pd.Series(apparent, names), own, _are_perfect(own, procedure.refits))
    scores = {}
    for number in range(1, R + 1):
        try:
            with result.repeated.within(f"resample {number}"):
                scores[number] = _of_one_resample(procedure, result)
        except StatclfError as error:
            result.failures.append(error)
            _refuse_many_failures(result.failures, number, R)
        advance(1)
    if result.unpredicted_share > _MOST_UNPREDICTED:
        raise StatclfError(
            f"The resamples' models cannot predict {result.unpredicted_share:.0%} of the rows outside them, whose "
            "levels they lack or whose coefficients they leave undetermined. To leave out so many would hide much of "
            "the optimism. Merge rare levels, fit a model with fewer columns, or use glmnet."
        )
    numbers = pd.Index(list(scores), name="resample")
    result.on_resample = pd.DataFrame([each[0] for each in scores.values()], numbers, names)
    result.on_data = pd.DataFrame([each[1] for each in scores.values()], numbers, names)
    result.on_unseen = pd.DataFrame([each[2] for each in scores.values()], numbers, names)
    return result


def _are_perfect(found: Predictions, refits: Refits) -> bool:
    """Whether every class is right, or every number but for rounding."""
    truth = refits.coded_truth
    return bool(np.allclose(found.predicted, truth, rtol=0, atol=1e-9 * np.ptp(truth)))


def _of_one_resample(procedure: Procedure, tally: ResampledScores) -> np.ndarray:
    """Draw a resample and fit it. Give that model's scores on the resample, on all the rows and out of the bag."""
    refits = procedure.refits
    rows = procedure.resample()
    classes = classes_of(refits)
    if classes is not None and np.ptp(codes := procedure.truth.array.codes[rows]) == 0:
        raise StatclfError(f"Every row that was drawn is of the class '{classes[codes[0]]}'.")
    found = procedure.predictions(rows)
    scores = _defined(procedure.scores(found, rows, np.arange(len(refits))), procedure, "on these rows")
    unseen = np.delete(np.arange(len(refits)), rows)
    tally.unseen += len(unseen)
    tally.unpredicted += int(np.isnan(found.predicted).sum())
    if found.probabilities is not None and any(metric.has_floor for metric in procedure.metrics):
        tally.floored += bool(is_floored(found.probabilities, refits.truth).any())
    return np.vstack([scores, procedure.scores_if_defined(found, unseen)])


def _defined(scores: np.ndarray, procedure: Procedure, where: str) -> np.ndarray:
    """Refuse scores of which some are NaN."""
    for metric, column in zip(procedure.metrics, scores.T, strict=True):
        if np.isnan(column).any():
            raise StatclfError(f"{metric.label} is undefined (NaN) {where}.")
    return scores


def _refuse_many_failures(failures: list[StatclfError], tried: int, R: int) -> None:
    if len(failures) > _MOST_FAILED * R:
        raise StatclfError(
            f"{len(failures)} of the first {tried} resamples could not be fitted or scored, and the others alone would "
            f"flatter the model. Try a simpler model, or cross_validate, whose folds keep more rows. {failures[0]}"
        )
