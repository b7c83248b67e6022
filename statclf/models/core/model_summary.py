"""The summary of a model that has no table of coefficients to show, such as `lda`, `knn_model` or `cv_glmnet`.

It is the fit's own printout, followed by how well the model predicts the rows that it was fitted to. R has no such
summary: it lists the entries of the fitted object, which list_summary.py does for ports.
"""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table
from statclf.formulas.frame import Frame, ModelFrame
from statclf.inputs.accepted import MaybeNone
from statclf.internal import frozen_dataclass
from statclf.models.core.call import Call
from statclf.models.core.classes import Classes, has_counts, most_probable
from statclf.models.core.levels import Estimate, GivesMeans, IsPath, Predicts
from statclf.models.core.record import Record
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.printing.numbers import format_number, report_digits
from statclf.printing.vectors import named_vector_text

_OPTIMISM = "Errors on the training rows are optimistic. cross_validate estimates those on new rows."


@frozen_dataclass
class ModelSummary(Record):
    """A fit's printout, and how well it predicts its training rows. A field that doesn't apply is None.

    A classifier has `confusion`, a table of predicted against actual classes, and `error_rate`. A tie goes to the first
    class. A model of numbers has `mse`, the mean squared error, and `r_squared`. A mixture, which has no response, has
    `sizes`: the number of rows that each component wins. As in `cross_validate`, each row counts once.
    """

    call: Call
    confusion: Table | MaybeNone = None
    error_rate: float | MaybeNone = None
    mse: float | MaybeNone = None
    r_squared: float | MaybeNone = None
    sizes: pd.Series | MaybeNone = None
    _fit_text: str
    _note: str = ""

    def __repr__(self) -> str:
        digits = report_digits()
        parts = [self._fit_text]
        if self.confusion is not None and self.error_rate is not None:
            parts.append(f"Classes of the training rows:\n{self.confusion!r}")
            parts.append(f"Training error rate: {format_number(self.error_rate, digits)}")
        if self.mse is not None and self.r_squared is not None:
            mse = format_number(self.mse, digits)
            parts.append(f"Training mean squared error: {mse},  R-squared: {format_number(self.r_squared, digits)}")
        if self.sizes is not None:
            parts.append(f"Rows by their most probable component:\n{named_vector_text(self.sizes.index, self.sizes)}")
        return "\n\n".join(parts) + (f"\n{self._note}" if self._note else "")


def summary_of_model(call: Call, fit_text: str, estimate: Estimate, errors: np.ndarray | None) -> ModelSummary:
    """The summary of a fit that prints as `fit_text`. `errors` is from `training_errors`, or None if not known."""
    summary = ModelSummary(call=call, _fit_text=fit_text.rstrip("\n"))
    if not isinstance(estimate, Predicts):
        return summary
    note = _OPTIMISM
    if isinstance(estimate, IsPath):
        if estimate.chosen is None:
            return replace(summary, _note="\nThis is a path of models, so it has no one training error.")
        note = f"These are the errors of the model that predict uses by default.\n{note}"
    if errors is None:
        return replace(summary, _note="\nThe model has no training rows to score: it was loaded, or stated.")
    if estimate.classes is None:
        mse, r_squared = errors.tolist()
        return replace(summary, mse=mse, r_squared=r_squared, _note=note)
    return _with_classes(summary, estimate.classes, errors, note)


def training_errors(estimate: Estimate, frame: Frame) -> np.ndarray | None:
    """All that a summary needs from the training rows, and so what a saved model keeps of them.

    For a classifier that is the counts of `_confusion_counts`, and for a model of numbers the mean squared error and
    R². It is None if there is no one model that predicts.
    """
    if not isinstance(estimate, Predicts) or (isinstance(estimate, IsPath) and estimate.chosen is None):
        return None
    with one_blas_thread():
        if estimate.classes is None:
            return np.array(_squared_errors(estimate, frame))
        return frame.gather(lambda rows: _confusion_counts(estimate, rows))


def _with_classes(summary: ModelSummary, classes: Classes, counts: np.ndarray, note: str) -> ModelSummary:
    """The summary with the figures that follow from the counts of `_confusion_counts`."""
    if not (counts % 1).any():
        counts = counts.astype(int)
    if counts.ndim == 1:
        return replace(summary, sizes=pd.Series(counts, classes.group_axis))
    confusion = Table(counts, [classes.group_axis, classes.group_axis], ["predicted", "actual"])
    wrong = counts.sum() - np.trace(counts)
    return replace(summary, confusion=confusion, error_rate=float(wrong / counts.sum()), _note=note)


def _confusion_counts(estimate: Predicts, rows: ModelFrame) -> np.ndarray:
    """The number of rows by predicted and actual class; or, if there is no response, by predicted class alone."""
    assert estimate.classes is not None
    # `predicted` may break ties at random, and looking at a summary must not change later random numbers.
    scores = estimate.means(rows) if isinstance(estimate, GivesMeans) else estimate.scores(rows)
    codes = np.arange(len(estimate.classes.groups))
    if rows.response is None:
        return (most_probable(scores)[:, None] == codes).sum(axis=0)
    own = estimate.own_classes(rows)
    predicted = estimate.classes.chosen(scores) if own is None else own
    is_predicted = predicted[:, None] == codes
    shares, cases = estimate.classes.shares_in(rows)
    if not has_counts(rows):
        cases = cases > 0
    return is_predicted.T @ (shares * cases[:, None])


def _squared_errors(estimate: Predicts, frame: Frame) -> tuple[float, float]:
    """The mean squared error and R² over the rows that have a positive weight."""

    def responses(rows: ModelFrame) -> np.ndarray:
        return estimate.observed(rows)[estimate.weights(rows) > 0]

    def totals(rows: ModelFrame) -> np.ndarray:
        y = responses(rows)
        residuals = y - estimate.predicted(rows)[estimate.weights(rows) > 0]
        return np.array([len(y), y.sum(), residuals @ residuals])

    count, total, residual_squares = frame.gather(totals)
    # A second pass about the mean keeps the digits that a sum of y² would lose.
    total_squares = frame.gather(lambda rows: np.sum((responses(rows) - total / count) ** 2))
    r_squared = 1 - residual_squares / total_squares if total_squares > 0 else math.nan
    return float(residual_squares / count), float(r_squared)
