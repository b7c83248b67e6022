"""The scores that the summary function of `trainControl` gives to held-out predictions."""

import inspect
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, quoted
from statclf.evaluation.class_counts import ClassCounts
from statclf.inputs.vectors import as_numbers
from statclf.packages.caret.control import SummaryFunction, TrainControl
from statclf.packages.caret.scores import (
    class_scores,
    defaultSummary,
    number_scores,
    two_class_scores,
    twoClassSummary,
)
from statclf.packages.caret.train_data import TrainData


class HeldOut(NamedTuple):
    """One candidate's predictions of the held-out rows of one resample, or for leave-one-out of them all."""

    resample: str
    candidate: int  # its position in the grid
    rows: np.ndarray
    predicted: np.ndarray  # numbers, or the codes of classes with -1 for none
    means: np.ndarray


def prediction_frame(found: HeldOut, data: TrainData, has_probabilities: bool) -> pd.DataFrame:
    """The predictions as a summary function gets them, and as `pred` shows them."""
    observed = data.y.array[found.rows]
    columns: dict[str, object] = {"pred": found.predicted, "obs": observed}
    if data.classes is not None:
        columns["pred"] = pd.Categorical.from_codes(found.predicted, dtype=observed.dtype, validate=False)
    if data.frame.weights is not None:
        columns["weights"] = data.frame.weights[found.rows]
    if data.classes is not None and has_probabilities:
        if clashes := [name for name in data.classes.groups if name in (*columns, "rowIndex")]:
            raise StatclfError(f"With classProbs each class names a column, so none may be called {quoted(clashes)}.")
        columns |= zip(data.classes.groups, found.means.T, strict=True)
    columns["rowIndex"] = found.rows + 1
    return pd.DataFrame(columns, pd.RangeIndex(1, len(found.rows) + 1), copy=False)


def scores_of(found: HeldOut, data: TrainData, control: TrainControl, method_name: str) -> dict[str, float]:
    """The summary function's named scores. A fit that failed has none."""
    if np.isnan(found.means).all() and found.means.size:
        return {}
    if (quick := _scores_of_arrays(found, data, control)) is not None:
        return quick
    levels = None if data.classes is None else np.array(data.classes.groups, dtype=object)
    arguments = (prediction_frame(found, data, control.classProbs), levels, method_name)
    scores = control.summaryFunction(*arguments[: _positional_count(control.summaryFunction)])
    if not isinstance(scores, pd.Series | Mapping) or not all(isinstance(name, str) for name in scores.keys()):  # noqa: SIM118
        raise StatclfError('summaryFunction must give numbers with names, as in {"Error": 0.1}.')
    values = scores.to_numpy() if isinstance(scores, pd.Series) else list(scores.values())
    return dict(zip(scores.keys(), as_numbers(values, "The result of summaryFunction").tolist(), strict=True))


def _scores_of_arrays(found: HeldOut, data: TrainData, control: TrainControl) -> dict[str, float] | None:
    """caret's own summaries, or None. Making a frame and checking it would take longer than most fits."""
    if np.isnan(found.means).any():
        return None
    if data.classes is None:
        is_default = control.summaryFunction is defaultSummary
        score = _forest_scores if control.method == "oob" else number_scores
        return score(found.predicted, data.y.to_numpy()[found.rows]) if is_default else None
    truth = data.y.array.codes[found.rows]
    counts = ClassCounts.of_codes(found.predicted, truth, len(data.classes.groups))
    if control.summaryFunction is twoClassSummary and control.classProbs and len(data.classes.groups) == 2:
        return two_class_scores(found.means[:, 0], truth, counts)
    return class_scores(counts) if control.summaryFunction is defaultSummary else None


def _forest_scores(predicted: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """Out of bag, caret gives a forest's own figures. Its R² is the share of the variance that is explained."""
    mse = float(np.mean((predicted - truth) ** 2))
    variance = float(np.var(truth))
    return {"RMSE": mse**0.5, "Rsquared": 1 - mse / variance if variance > 0 else np.nan}


def _positional_count(function: SummaryFunction) -> int | None:
    """How many arguments a summary function takes, or None for any number. It need not take those that it ignores."""
    kinds = [each.kind for each in inspect.signature(function).parameters.values()]
    if inspect.Parameter.VAR_POSITIONAL in kinds:
        return None
    return sum(kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD for kind in kinds)
