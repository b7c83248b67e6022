"""The held-out predictions of a cross-validation beside their truth, for `roc`, `calibration` and the like.

They are *pooled*: the rows of all the folds are taken together. A row that was held out several times still counts
once, with the mean of its predictions, since repeats add no rows and must not narrow an interval.
"""

from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import ArgumentError, StatclfError
from statclf.inputs.accepted import Scalar
from statclf.internal import internal_dataclass
from statclf.models.core.classes import above_cutoff


@internal_dataclass(eq=False)
class Pooled:
    """One prediction for each row of a result. It is missing if no fold held the row out, or could predict it."""

    truth: pd.Series
    predicted: pd.Series
    probabilities: pd.DataFrame | None  # a column for each level of the truth
    positive: Scalar  # the class that the result's metrics are about, or None if there is no one such class
    groups: np.ndarray | None  # the number of each row's group, if the folds kept groups whole
    positions: np.ndarray  # of the rows in the fit's data
    size: int  # of that data
    is_leave_one_out: bool

    @property
    def is_scored(self) -> np.ndarray:
        return self.predicted.notna().to_numpy()

    def class_probabilities(self, verb: str) -> pd.DataFrame:
        if self.probabilities is None:
            raise StatclfError(
                f"{verb} needs class probabilities, but the model that was cross-validated gives only classes. Use "
                "confusionMatrix."
            )
        return self.probabilities


class KnowsTruth:
    """A result that has held-out predictions and their truth. `verb` names the user's function, for messages."""

    def _pooled(self, verb: str) -> Pooled:
        raise NotImplementedError


def pooled_classes(result: KnowsTruth, verb: str, **left_out: object) -> Pooled:
    """The pooled predictions of a classifier. `left_out` has the arguments of `verb` that the result stands for."""
    given = [name for name, value in left_out.items() if value is not None]
    if given:
        raise ArgumentError(f"A result of cross_validate has both its predictions and its truth. Leave {given[0]} out.")
    pooled = result._pooled(verb)
    if not isinstance(pooled.truth.dtype, pd.CategoricalDtype):
        raise StatclfError(
            f"{verb} is for a classifier, but the model that was cross-validated predicts numbers. For its held-out "
            "predictions and residuals, use augment."
        )
    return pooled


def probabilities_to_score(first: Any, verb: str, positive: Scalar, **second: Any) -> tuple[Any, Any, Scalar]:
    """The truth, the probabilities and the positive class, from the first two arguments of a function such as `brier`.

    `second` is one keyword, `truth` or `prob`. If `first` is not a result of cross-validation, it is the other one.
    """
    if isinstance(first, KnowsTruth):
        pooled = pooled_classes(first, verb, **second)
        rows = pooled.is_scored
        return (
            pooled.truth[rows],
            pooled.class_probabilities(verb)[rows],
            pooled.positive if positive is None else positive,
        )
    given = _required(verb, **second)
    return (given, first, positive) if "truth" in second else (first, given, positive)


def classes_to_score(predicted: Any, truth: Any, verb: str, positive: Scalar = None) -> tuple[Any, Any, Scalar]:
    """The predicted classes, the true ones and the positive class, from the arguments of a function like `recall`."""
    if isinstance(predicted, KnowsTruth):
        pooled = pooled_classes(predicted, verb, truth=truth)
        rows = pooled.is_scored
        return pooled.predicted[rows], pooled.truth[rows], pooled.positive if positive is None else positive
    return predicted, _required(verb, truth=truth), positive


def _required(verb: str, **argument: Any) -> Any:
    [(name, value)] = argument.items()
    if value is None:
        raise ArgumentError(f"{verb} needs the argument '{name}', unless it is given a result of cross_validate.")
    return value


# Combining the repeats. `is_scored` is a mask with a row for each row of the result and a column for each repeat.


def mean_of_repeats(table: pd.Series | pd.DataFrame, is_scored: np.ndarray) -> np.ndarray:
    """Each row's means over the repeats that scored it, or NaN. The table has as many columns for each repeat."""
    values = table.to_numpy().reshape(*is_scored.shape, -1)
    totals = np.where(is_scored[:, :, None], values, 0).sum(axis=1)
    return totals / np.where(is_scored.any(axis=1), is_scored.sum(axis=1), np.nan)[:, None]


def class_of_repeats(
    codes: np.ndarray, is_scored: np.ndarray, probabilities: np.ndarray | None, cutoff: float | None
) -> np.ndarray:
    """The code of each row's class, or -1, from those that the repeats predicted.

    If they disagree, the row's mean `probabilities` decide. Without those the commonest class wins, and in a tie the
    one that was predicted first.
    """
    rows = np.arange(len(codes))
    votes = np.zeros((len(codes), codes.max() + 1), dtype=int)
    for of_repeat, mask in zip(codes.T, is_scored.T, strict=True):
        votes[rows[mask], of_repeat[mask]] += 1
    support = np.where(is_scored, votes[rows[:, None], codes], 0)
    chosen = codes[rows, support.argmax(axis=1)]
    if probabilities is not None:
        by_means = probabilities.argmax(axis=1) if cutoff is None else above_cutoff(probabilities, cutoff)
        chosen = np.where(support.max(axis=1) < is_scored.sum(axis=1), by_means, chosen)
    return np.where(is_scored.any(axis=1), chosen, -1)
