"""Margins for a model that has no parameters to differentiate by, such as a tree or a forest.

Its predictions can be averaged and compared, but the averages have no standard errors. The *outcomes* are the mean of a
numeric response, or the probability of each class. A classifier that gives no probabilities counts as certain of its
classes, so its averages are the shares of the rows that it puts in each class.
"""

from collections.abc import Hashable
from dataclasses import replace
from typing import ClassVar, Literal, TypeAlias

import numpy as np

from statclf.formulas.frame import ModelFrame
from statclf.inference.margin_sums import MarginCalculus, Sums
from statclf.internal import internal_dataclass
from statclf.models.core.levels import GivesMeans, Predicts


@internal_dataclass(eq=False)
class MeansAlone:
    """Takes the place of a `MarginCalculus`, and makes sums whose gradients are empty."""

    estimate: Predicts
    has_complements: bool = False  # whether the probabilities p are followed by each 1 − p

    on_link: ClassVar[bool] = False

    def with_tails(self, tails: Literal["lower", "both"]) -> "MeansAlone":
        return replace(self, has_complements=tails == "both")

    def predictions(self, rows: ModelFrame, weights: np.ndarray) -> Sums:
        if isinstance(self.estimate, GivesMeans):
            outcomes = self.estimate.means(rows).reshape(len(rows), -1)
        else:
            outcomes = np.equal.outer(self.estimate.predicted(rows), np.arange(len(self.outcome_labels())))
        if self.has_complements:
            outcomes = np.hstack([outcomes, 1 - outcomes])
        return Sums(weights @ outcomes, np.empty((0, outcomes.shape[1])))

    def outcome_labels(self) -> list[Hashable]:
        """Label the outcomes. The label of a lone mean is None."""
        classes = self.estimate.classes
        return [None] if classes is None else classes.group_axis.tolist()


Calculus: TypeAlias = MarginCalculus | MeansAlone
