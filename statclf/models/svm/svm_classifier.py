"""The fit that `svm` returns for classes.

The machine orders the classes by their first appearance in the training rows, as R does. That order, which `labels`
gives, is the one of `nSV`, `SV`, `coefs`, `rho` and the decision values.
"""

from dataclasses import replace
from typing import Literal, overload

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, warn
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import NaAction, NewData
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import as_cutoff
from statclf.models.svm.estimates import SvmProbabilities, SvmVotes
from statclf.models.svm.svm_fit import Svm
from statclf.models.svm.svm_printout import classes_text, cross_text
from statclf.numerics.svm.machine import class_pairs
from statclf.printing.attached import with_attached
from statclf.printing.cells import counts_from_zero, marked_as_named


@frozen_dataclass
class SvmClassifier(Svm):
    """An `svm` of classes. With `cross`, `accuracies` and `tot_accuracy` are the percentages classed rightly."""

    _estimate: SvmVotes
    accuracies: np.ndarray | None = None
    tot_accuracy: float | None = None

    @property
    def levels(self) -> list[str]:
        return list(self._estimate.classes.lev)

    @property
    def nclasses(self) -> int:
        """The number of classes that have rows."""
        return len(self._estimate.order)

    @property
    def labels(self) -> np.ndarray:
        """The machine's classes in its own order, as numbers of levels that count from 1."""
        return self._estimate.classes.present[self._estimate.order] + 1

    @property
    def nSV(self) -> np.ndarray:
        """The number of support vectors of each class, in the order of `labels`."""
        return self._estimate.machine.class_sizes.copy()

    @property
    def compprob(self) -> bool:
        """Whether the fit has probabilities."""
        return isinstance(self._estimate, SvmProbabilities)

    @property
    def probA(self) -> np.ndarray | None:
        """For each pair of classes, the a of the first one's probability 1 / (1 + exp(a × decision value + b))."""
        return self._estimate.sigmoids[:, 0].copy() if isinstance(self._estimate, SvmProbabilities) else None

    @property
    def probB(self) -> np.ndarray | None:
        """For each pair of classes, the b that goes with `probA`."""
        return self._estimate.sigmoids[:, 1].copy() if isinstance(self._estimate, SvmProbabilities) else None

    def _decision_names(self) -> list[str]:
        names = [self._estimate.classes.groups[code] for code in self._estimate.order]
        return [f"{names[first]}/{names[second]}" for first, second in class_pairs(len(names))]

    def _summary_ending(self) -> str:
        totals = {"Total Accuracy": self.tot_accuracy}
        return classes_text(self.nSV, self.levels) + cross_text(totals, "Single Accuracies", self.accuracies)

    def fitted(self) -> pd.Series:
        """The predicted classes of the training rows."""
        return self.predict()

    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        decision_values: bool = False,
        probability: bool = False,
        *,
        type: Literal["class"] = "class",
        cutoff: float | None = None,
        na_action: NaAction | None = None,
        unseen: str = "error",
    ) -> pd.Series: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        *,
        type: Literal["prob", "decision"],
        na_action: NaAction | None = None,
        unseen: str = "error",
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        decision_values: bool = False,
        probability: bool = False,
        *,
        type: str = "class",
        cutoff: float | None = None,
        na_action: NaAction | None = None,
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame: ...
    def predict(
        self,
        newdata: NewData | None = None,
        decision_values: bool = False,
        probability: bool = False,
        *,
        type: str = "class",
        cutoff: float | None = None,
        na_action: NaAction | None = None,
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame:
        """Predict classes, or a frame of probabilities with `type="prob"` or of decision values with `type="decision"`.

        The decision value "a/b" is positive where class a beats class b. Probabilities need a fit with
        `probability=True`. Of two classes, the second is then predicted where its probability is above `cutoff`.

        As in R, `decision_values` and `probability` attach such frames to the classes, from which
        `attr(p, "decision.values")` and `attr(p, "probabilities")` read them. With `probability`, the most probable
        class is predicted in place of the one that wins the votes.

        A row that lacks a predictor gets a missing value. `na_action="na.omit"` leaves it out, as R does by default.
        """
        is_as_in_r = self._is_like_r and (decision_values or probability)
        type = "class" if is_as_in_r else self._type_of_prediction(type, ("class", "prob", "decision"))
        if not self.compprob and (probability or type == "prob" or cutoff is not None):
            message = "This svm fit gives classes, and no probabilities. For those, fit it with probability=True."
            if not is_as_in_r:
                raise StatclfError(message)
            warn(message)
            probability = False
        estimate = self._estimate
        cutoff = as_cutoff(cutoff, estimate.classes.groups, type)
        if cutoff is not None:
            estimate = estimate.with_classes(replace(estimate.classes, cutoff=cutoff))
        if type != "class":
            if decision_values or probability:
                raise StatclfError(f'type="{type}" goes with neither decision_values nor probability.')
            frame_of = self._labelled_decisions if type == "decision" else self._labelled_probabilities
            return self._over_rows(newdata, frame_of, na_action, unseen)
        with_decisions = self._attaches(decision_values, "decision_values", newdata)
        with_probabilities = self._attaches(probability, "probability", newdata)

        def result(rows: ModelFrame) -> pd.Series:
            attached = {"decision.values": self._labelled_decisions(rows)} if with_decisions else {}
            if with_probabilities:
                codes, attached["probabilities"] = _by_probability(estimate, rows)
            else:
                codes = estimate.predicted(rows)
            classes = estimate.classes.labelled(codes, rows)
            # Unlike most of R's classifiers, this one prints its classes under the names of their rows.
            return with_attached(classes if counts_from_zero(classes.index) else marked_as_named(classes), attached)

        return self._over_rows(newdata, result, na_action, unseen)

    def _labelled_probabilities(self, rows: ModelFrame) -> pd.DataFrame:
        assert isinstance(self._estimate, SvmProbabilities)
        return self._estimate.classes.for_every_level(self._estimate.means(rows), rows)


def _by_probability(estimate: SvmVotes, rows: ModelFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """The codes of the classes that the probabilities choose, and those as R has them: in the machine's order."""
    assert isinstance(estimate, SvmProbabilities)
    probabilities = estimate.means(rows)
    in_order = probabilities[:, estimate.order]
    labelled = rows.labelled(in_order, estimate.classes.group_axis[estimate.order])
    if estimate.classes.cutoff is not None:
        return estimate.decided(probabilities), labelled
    return estimate.order[in_order.argmax(axis=1)], labelled
