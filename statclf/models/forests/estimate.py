"""A grown forest as a model: its trees vote for a class, or their numbers are averaged."""

from collections.abc import Iterator

import numpy as np

from statclf.errors import StatclfError
from statclf.formulas.frame import ModelFrame
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import most_probable
from statclf.models.core.levels import GivesMeans
from statclf.models.forests.columns import ForestColumns
from statclf.models.forests.growing import Tree, over_trees
from statclf.numerics.probabilities import log_of


@frozen_dataclass
class ForestEstimate(GivesMeans):
    """The trees, and how rows become their matrix. `classes` is None for a regression."""

    columns: ForestColumns
    trees: list[Tree]  # empty after `keep_forest=False`
    # R's `cutoff`, with a share for each group. The group whose votes are largest in relation to its share wins.
    cutoffs: np.ndarray | None = None

    @property
    def keeps_missing_predictors(self) -> bool:  # type: ignore[override]
        return self.columns.fills is not None

    def kept_trees(self) -> list[Tree]:
        """The trees, or the refusal for a forest that has none."""
        if not self.trees:
            raise StatclfError("This forest has not kept its trees. Fit it again without keep_forest=False.")
        return self.trees

    def means(self, rows: ModelFrame) -> np.ndarray:
        """The mean of the trees' numbers, or the share of the trees that vote for each group."""
        return self.totals(self.columns.matrix(rows)) / len(self.trees)

    def totals(self, x: np.ndarray) -> np.ndarray:
        """The sum of the trees' numbers, or the votes for each group, for each row of the trees' matrix."""

        def added(predictions: Iterator[np.ndarray]) -> np.ndarray:
            totals = self.no_totals(len(x))
            every = np.arange(len(x))
            for each in predictions:
                self.add(totals, every, each)
            return totals

        return over_trees(lambda tree: tree.predictions(x), self.kept_trees(), added, len(x))

    def no_totals(self, row_count: int) -> np.ndarray:
        """The `totals` of so many rows before any tree has predicted them."""
        return np.zeros(row_count if self.classes is None else (row_count, len(self.classes.groups)))

    def add(self, totals: np.ndarray, rows: np.ndarray, predictions: np.ndarray) -> None:
        """Add one tree's predictions of the rows at these positions to the `totals`."""
        if self.classes is None:
            totals[rows] += predictions
        else:
            totals[rows, predictions] += 1

    def scores(self, rows: ModelFrame) -> np.ndarray:
        scores = super().scores(rows)
        return scores if self.cutoffs is None else scores - log_of(self.cutoffs)

    def decided(self, probabilities: np.ndarray) -> np.ndarray:
        assert self.classes is not None
        if self.cutoffs is None or self.classes.cutoff is not None:
            return super().decided(probabilities)
        return most_probable(probabilities / self.cutoffs)
