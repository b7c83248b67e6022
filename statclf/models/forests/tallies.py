"""A forest's predictions and errors as its trees are added one by one, for its own rows or for a test set.

A row of the fit is *out of bag* for a tree that did not draw it. Predicting each row by only those trees gives the
out-of-bag error, which estimates the error on new rows with no refitting.
"""

from collections.abc import Iterator

import numpy as np

from statclf.formulas.frame import ModelFrame
from statclf.internal import internal_dataclass
from statclf.models.forests.estimate import ForestEstimate
from statclf.models.forests.growing import over_trees


@internal_dataclass(eq=False)
class ScoredRows:
    """Rows by which a forest is judged: those of the fit, or a test set."""

    frame: ModelFrame  # Only its row labels are read.
    x: np.ndarray  # the trees' matrix
    y: np.ndarray  # numbers, or the codes of groups
    is_scored: np.ndarray  # false for a row that has no weight, or whose response is not known
    bags: list[np.ndarray] | None  # for each tree, the number of times that it drew each row; None for a test set

    def unseen_by(self, number: int) -> np.ndarray:
        """The positions of the rows on which the tree of this number was not grown."""
        return np.arange(len(self.x)) if self.bags is None else np.flatnonzero(self.bags[number] == 0)


@internal_dataclass(eq=False)
class Tally:
    """What the trees say of the rows that they did not see."""

    rows: ScoredRows
    totals: np.ndarray  # each row's sum of numbers, or its votes for each group
    times: np.ndarray  # the number of trees that predicted each row
    # A row for each number of trees. It has the mean squared error, or the error rate and then that within each group.
    errors: np.ndarray

    @classmethod
    def of(cls, estimate: ForestEstimate, rows: ScoredRows) -> "Tally":
        trees = estimate.kept_trees()

        def predicted_by(number: int) -> tuple[np.ndarray, np.ndarray]:
            unseen = rows.unseen_by(number)
            return unseen, trees[number].predictions(rows.x.take(unseen, axis=0))

        def tallied(results: Iterator[tuple[np.ndarray, np.ndarray]]) -> "Tally":
            totals = estimate.no_totals(len(rows.x))
            times = np.zeros(len(rows.x), dtype=int)
            losses = np.zeros(len(rows.x))
            errors = []
            for unseen, predictions in results:
                estimate.add(totals, unseen, predictions)
                times[unseen] += 1
                losses[unseen] = _losses(estimate, _averages(totals[unseen], times[unseen]), rows.y[unseen])
                is_counted = rows.is_scored & (times > 0)
                errors.append(mean_losses(estimate, losses[is_counted], rows.y[is_counted]))
            return cls(rows, totals, times, np.array(errors))

        return over_trees(predicted_by, range(len(trees)), tallied, len(rows.x))

    @property
    def means(self) -> np.ndarray:
        """Each row's prediction, or its share of the votes for each group. It is NaN if every tree saw the row."""
        return _averages(self.totals, self.times)

    @property
    def variance(self) -> float:
        """The variance of a numeric response, with which R compares the mean squared error. It is NaN if it is 0."""
        return float(np.var(self.rows.y[self.rows.is_scored])) or np.nan


def mean_losses(estimate: ForestEstimate, losses: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The mean loss, and for a classifier also that within each group. It is NaN where there are no rows."""
    sums = np.array([losses.sum()])
    counts = np.array([len(losses)])
    if estimate.classes is not None:
        group_count = len(estimate.classes.groups)
        sums = np.append(sums, np.bincount(y, losses, group_count))
        counts = np.append(counts, np.bincount(y, minlength=group_count))
    return _averages(sums, counts)


def _losses(estimate: ForestEstimate, means: np.ndarray, y: np.ndarray) -> np.ndarray:
    return (means - y) ** 2 if estimate.classes is None else estimate.decided(means) != y


def _averages(totals: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return (totals.T / np.where(counts > 0, counts, np.nan)).T
