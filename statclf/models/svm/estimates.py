"""What fitting a support vector machine finds, for classes, for a number, and for telling usual rows from novel ones.

The machine numbers the classes in the order in which they first appear in the training rows, whereas everything else
uses the *codes* of `Classes`, which follow the order of the levels.
"""

import numpy as np

from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.inputs.matrices import dense
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import Classes
from statclf.models.core.levels import Estimate, GivesMeans, Predicts
from statclf.models.svm.scaling import Scaling
from statclf.numerics.svm.machine import Machine, class_scores, voted_classes
from statclf.numerics.svm.probabilities import class_probabilities


@frozen_dataclass
class SvmEstimate(Estimate):
    """A machine, and the scaling of the columns that it was fitted to. By itself it is a machine of one class."""

    machine: Machine
    scaling: Scaling

    holds_rows = True

    def scaled_columns(self, rows: ModelFrame) -> np.ndarray:
        return self.scaling.applied(dense(rows.features(), "the new data"))

    def decision_values(self, rows: ModelFrame) -> np.ndarray:
        return self.machine.decision_values(self.scaled_columns(rows))

    def check_sizes(self, rows: ModelFrame) -> None:
        width = len(rows.design.predictor_names)
        self.scaling.check_sizes(width)
        self.machine.check_sizes(width, self._class_count)
        self.decision_values(rows)

    @property
    def _class_count(self) -> int:
        return 0


@frozen_dataclass
class SvmVotes(SvmEstimate, Predicts):
    """A machine for classes, which predicts by the votes of their pairs."""

    classes: Classes
    order: np.ndarray  # the code of each of the machine's classes

    way_to_probabilities = "For probabilities, fit it with probability=True."

    @property
    def has_decision_value(self) -> bool:
        return len(self.order) == 2

    @property
    def _class_count(self) -> int:
        return len(self.classes.groups)

    def check_sizes(self, rows: ModelFrame) -> None:
        if self.order.dtype.kind != "i" or self._class_count < 2 or sorted(self.order) != [*range(self._class_count)]:
            raise ValueError("its order of classes does not fit its classes")
        super().check_sizes(rows)

    def predicted(self, rows: ModelFrame) -> np.ndarray:
        return self.order[voted_classes(self.decision_values(rows), len(self.order))]

    def scores(self, rows: ModelFrame) -> np.ndarray:
        return self.by_code(class_scores(self.decision_values(rows), len(self.order)))

    def by_code(self, values: np.ndarray) -> np.ndarray:
        """Put columns for the machine's classes in the order of their codes."""
        return values[:, np.argsort(self.order)]

    def planes(self, design: Design) -> np.ndarray | None:
        if self.machine.kernel.name != "linear" or len(self.order) > 2:
            return None
        slopes = self.machine.slopes()[:, 0] / self.scaling.spreads
        plane = np.append(-self.machine.rho - slopes @ self.scaling.centres, slopes)
        return self.by_code(np.column_stack([plane, np.zeros_like(plane)]))


@frozen_dataclass
class SvmProbabilities(SvmVotes, GivesMeans):
    """A machine for classes that also has probabilities. As in R, the votes still decide, unless it has a cutoff."""

    classes: Classes
    sigmoids: np.ndarray  # a row of a and b for each pair of classes

    def means(self, rows: ModelFrame) -> np.ndarray:
        return self.by_code(class_probabilities(self.decision_values(rows), self.sigmoids, len(self.order)))

    def own_classes(self, rows: ModelFrame) -> np.ndarray | None:
        return SvmVotes.predicted(self, rows) if self.classes.cutoff is None else None

    # Its first base class would otherwise pass over the probabilities, and so over any cutoff.
    predicted = GivesMeans.predicted
    scores = GivesMeans.scores

    def check_sizes(self, rows: ModelFrame) -> None:
        super().check_sizes(rows)
        if self.sigmoids.shape != (len(self.machine.rho), 2):
            raise ValueError("its sigmoids do not fit its classes")

    def planes(self, design: Design) -> None:
        """The sigmoid moves the line of equal probabilities away from that of the votes, so no one plane serves."""


@frozen_dataclass
class SvmMeans(SvmEstimate, GivesMeans):
    """A machine for a number. Its decision value is the prediction of the scaled response."""

    response_scaling: Scaling
    mean_response: float  # which `tidy` shows, even of a model that was saved without its rows

    def means(self, rows: ModelFrame) -> np.ndarray:
        return self.response_scaling.undone(self.decision_values(rows))[:, 0]

    def check_sizes(self, rows: ModelFrame) -> None:
        super().check_sizes(rows)
        self.response_scaling.check_sizes(1)
        self._check_columns(self.means(rows))
