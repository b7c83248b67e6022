"""The held-out predictions of a cross-validation beside their truth, for `roc`, `calibration` and the like.

They are *pooled*: the predictions of all the folds are taken together, one repeat after another. A row's repeats are
not averaged, since that would score an ensemble of models, which is better than any one of them. They are no new rows
either, so intervals and tests treat them as one group, as they do the rows of one subject.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statclf.errors import ArgumentError, StatclfError
from statclf.inputs.accepted import Scalar
from statclf.internal import internal_dataclass


@internal_dataclass(eq=False)
class Pooled:
    """A prediction for each row in each repeat. It is missing if no fold held the row out, or could predict it."""

    truth: pd.Series
    predicted: pd.Series
    probabilities: pd.DataFrame | None  # a column for each level of the truth
    positive: Scalar  # the class that the result's metrics are about, or None if there is no one such class
    repeats: int
    subjects: np.ndarray | None  # the number of each row's group, if the folds kept groups whole
    positions: np.ndarray  # of the rows in the fit's data
    size: int  # of that data
    leaves_one_out: bool  # whether each fold holds out one row, or one subject, and some fold then has a single class

    @property
    def is_scored(self) -> np.ndarray:
        return self.predicted.notna().to_numpy()

    @property
    def groups(self) -> np.ndarray | None:
        """A number that predictions share if they are of one subject or of one row. None if all are independent."""
        if self.subjects is None and self.repeats > 1:
            return np.tile(np.arange(len(self.truth) // self.repeats), self.repeats)
        return self.subjects

    def check_can_be_ranked(self, verb: str) -> None:
        """Refuse a curve that would compare rows whose models differ by having lost those very rows."""
        if self.leaves_one_out:
            raise StatclfError(
                f"{verb} cannot pool the predictions of leave-one-out, or of other folds that part the classes. To "
                "hold out rows of one class lowers the probability of that class, so that even a model with no "
                "predictors seems worse than chance. Cross-validate with larger folds, such as those of K=10 with "
                "stratify=True, and give any subjects as groups."
            )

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


class ScoredGroups(NamedTuple):
    """The group of each scored prediction, and the remark by which a printout says that it allows for them."""

    groups: np.ndarray
    note: str


def scored_groups(given: object, verb: str) -> ScoredGroups | None:
    """The groups of a result's scored predictions. None if they are independent, or if `given` is no result."""
    if not isinstance(given, KnowsTruth):
        return None
    pooled = given._pooled(verb)
    if pooled.groups is None:
        return None
    groups = pooled.groups[pooled.is_scored]
    units = f"{len(np.unique(groups)):,} {'rows' if pooled.subjects is None else 'groups'}"
    note = f"Intervals and tests take only the {units} to be independent."
    if pooled.repeats > 1:
        note = f"The counts add up {pooled.repeats:,} repeats. {note}"
    return ScoredGroups(groups, note)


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
