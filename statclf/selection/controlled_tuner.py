"""Score the candidates of `tune` as a `tune_control` says, and with the random draws that e1071 would make.

A *sample* is one set of training rows, such as a fold's. Its *error* is the score of the rows that it holds out.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.summaries import mean, sd
from statclf.base.values import check_size
from statclf.errors import StatclfError
from statclf.evaluation.grid import Grid
from statclf.evaluation.held_out import classes_of
from statclf.evaluation.metrics import Metric, as_metrics, one_number
from statclf.evaluation.refits import Refits
from statclf.evaluation.splits import Split, times_held_out
from statclf.internal import internal_dataclass
from statclf.models.core.fit import Fit
from statclf.selection.tune_control import Summary, TuneControl
from statclf.selection.tuner import Scores, Tuner


@internal_dataclass(eq=False, kw_only=True)
class ControlledTuner(Tuner):
    """The tuner of a fitting function."""

    control: TuneControl
    predict_by: Callable[..., object] | None
    fits_draw: bool  # whether fitting takes random numbers, so that R's draws need a fit for each candidate

    # R takes the least mean even where two differ only by rounding. So we do the same sums, and allow no slack.
    rounding = 0.0

    def grid_of(self, fit: Fit, meaning: str | None) -> Grid:
        return replace(
            super().grid_of(fit, meaning),
            predict_by=self.predict_by,
            paths={} if self.fits_draw or self.predict_by is not None else None,
            draws_only_in_folds=True,
        )

    def scores(self, grid: Grid, splits: list[Split], counted: np.ndarray | None = None) -> Scores:
        if self.control.nrepeat == 1:
            return super().scores(grid, splits, counted)
        # Each fold becomes a split of its own, so that its repeats follow one another.
        check_size(sum(map(len, splits)) * self.control.nrepeat, len(grid.refits))
        singles = [_alone(fold.held_out, fold.training, split) for split in splits for fold in split.folds()]
        scores = super().scores(grid, [each for each in singles for _ in range(self.control.nrepeat)], counted)
        is_scored = np.any(scores.is_scored, axis=0)
        return scores._replace(is_scored=[is_scored & split.is_held_out for split in splits])

    def metrics_for(self, refits: Refits) -> list[Metric]:
        if self.control.error_fun is not None:
            score = partial(_with_truth_first, self.control.error_fun)
            return [Metric("error", score, better_high=False, is_users=True)]
        if self.metric is None and refits.has_classes:
            [usual] = as_metrics(None, classes_of(refits), self.positive, self.type)
            return [replace(usual, score=_error_rate, by_row=False, is_users=True)]
        return super().metrics_for(refits)

    def summarised(self, scores: pd.Series, splits: list[Split]) -> tuple[float, float]:
        errors = self._of_samples(scores)
        count = len(scores) / times_held_out(splits)
        standard_error = float(sd(errors) / np.sqrt(count)) if count > 1 and len(errors) > 1 else np.nan
        return _applied(self.control.sampling_aggregate or mean, errors, "sampling_aggregate"), standard_error

    def dispersion(self, scores: pd.Series) -> float:
        """The spread of one candidate's errors over the samples."""
        return _applied(self.control.sampling_dispersion or sd, self._of_samples(scores), "sampling_dispersion")

    def _of_samples(self, scores: pd.Series) -> np.ndarray:
        """Each sample's error, from the scores of its repeats."""
        by_sample = scores.to_numpy(float).reshape(-1, self.control.nrepeat)
        aggregate = self.control.repeat_aggregate or mean
        return np.array([_applied(aggregate, repeats, "repeat_aggregate") for repeats in by_sample])


def _alone(held_out: np.ndarray, training: np.ndarray, split: Split) -> Split:
    """A split that has only this fold of another."""
    codes = np.full(len(split.codes), -1)
    codes[held_out] = 0
    return Split(codes, split.labels[split.codes[held_out[:1]]], {0: training})


def _error_rate(predicted: pd.Series, truth: pd.Series) -> float:
    """As one minus the share that is right, which rounds as R's does."""
    return 1 - np.count_nonzero(predicted.array.codes == truth.array.codes) / len(truth)


def _with_truth_first(error_fun: Summary, predicted: pd.Series, truth: pd.Series) -> float:
    error = one_number(error_fun(truth, predicted), "error_fun")
    if np.isnan(error):
        raise StatclfError("error_fun is undefined (NaN) on the held-out rows, as when they lack a class.")
    return error


def _applied(summary: Callable[..., Any], errors: np.ndarray, name: str) -> float:
    return one_number(summary(errors.copy()), name)
