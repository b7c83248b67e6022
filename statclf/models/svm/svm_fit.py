"""The fits that `svm` returns, with the fields and the predictions of R's package e1071.

A machine of classes orders them by their first appearance in the training rows, as R does. That order, which `labels`
gives, is the one of `nSV`, `SV`, `coefs`, `rho` and the decision values.
"""

from dataclasses import replace
from typing import Literal, Self, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of, warn
from statclf.formulas.design import INTERCEPT
from statclf.formulas.frame import ModelFrame
from statclf.formulas.request import as_na_action
from statclf.inputs.accepted import NaAction, NewData
from statclf.inputs.foreign import refuse_dask
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import above_cutoff
from statclf.models.core.fit import Fit, as_cutoff, classified, over_rows
from statclf.models.core.replay import Replay
from statclf.models.svm.estimates import SvmEstimate, SvmMeans, SvmProbabilities, SvmVotes
from statclf.models.svm.scaling import Scaling
from statclf.models.svm.svm_printout import SvmSummary, classes_text, cross_text, in_order_of_r, parameters_text
from statclf.numerics.svm.machine import class_pairs
from statclf.printing.attached import with_attached
from statclf.printing.numbers import format_number
from statclf.rownumbers import RowNumbers


@frozen_dataclass
class Svm(Fit):
    """A support vector machine. `SV` has the support vectors after scaling, and `index` their row numbers."""

    _estimate: SvmEstimate
    type: str
    cost: float
    nu: float
    epsilon: float

    def _made_by(self, replay: Replay) -> Self:
        fit = super()._made_by(replay)
        return replace(fit, call=in_order_of_r(fit.call, list(replay.shown)))

    @property
    def kernel(self) -> str:
        return self._estimate.machine.kernel.name

    @property
    def gamma(self) -> float:
        return self._estimate.machine.kernel.gamma

    @property
    def degree(self) -> int:
        return self._estimate.machine.kernel.degree

    @property
    def coef0(self) -> float:
        return self._estimate.machine.kernel.coef0

    @property
    def scaled(self) -> np.ndarray:
        """Whether each column was scaled."""
        return self._estimate.scaling.is_scaled.copy()

    @property
    def x_scale(self) -> dict[str, pd.Series] | None:
        """The "scaled:center" and "scaled:scale" of the scaled columns, or None if there are none."""
        return _centres_and_spreads(self._estimate.scaling, self._design.predictor_labels)

    @property
    def tot_nSV(self) -> int:
        """The number of support vectors."""
        return len(self._estimate.machine.vectors)

    @property
    def index(self) -> RowNumbers | np.ndarray:
        """The numbers of the support vectors among the rows of the fit, counting from 1.

        If the fit left out rows of the data, these would select the wrong ones. They are then a plain array, which
        `rows` refuses; the index of `SV` has the labels of the right ones.
        """
        numbers = self._estimate.machine.positions + 1
        has_every_row = self._training is not None and self._training.rows.positions is None
        return RowNumbers(numbers) if has_every_row else numbers

    @property
    def SV(self) -> pd.DataFrame:
        """The support vectors, as scaled rows of the model matrix. In a loaded model their labels are their `index`."""
        machine = self._estimate.machine
        labels = machine.positions + 1 if self._training is None else self._training.rows.labels[machine.positions]
        return pd.DataFrame(machine.vectors, labels, self._design.predictor_labels, copy=True)

    @property
    def coefs(self) -> np.ndarray:
        """A row for each support vector, with its coefficient against each other class, or else its only one."""
        return self._estimate.machine.coefs.copy()

    @property
    def rho(self) -> np.ndarray:
        """Minus the intercept of each decision value."""
        return self._estimate.machine.rho.copy()

    @property
    def decision_values(self) -> pd.DataFrame:
        """The decision values of the training rows."""
        return over_rows(self, None, self._labelled_decisions)

    def _labelled_decisions(self, rows: ModelFrame) -> pd.DataFrame:
        return rows.labelled(self._estimate.decision_values(rows), self._decision_names())

    def _decision_names(self) -> list[str]:
        """R names a decision value by its pair of classes, and keeps the stroke between them where there are none."""
        return ["/"]

    def coef(self) -> pd.Series:
        """The intercept and slopes of the decision value in the scaled columns, for a linear kernel."""
        machine = self._estimate.machine
        if self.kernel != "linear" or len(machine.rho) > 1:
            raise StatclfError(
                'An svm has coefficients only with kernel="linear" and at most two classes. For the weights of the '
                "support vectors, read fit.coefs."
            )
        return pd.Series(np.append(-machine.rho, machine.slopes()), [INTERCEPT, *self._design.predictor_names])

    def summary(self) -> SvmSummary:  # type: ignore[override]
        """The printout, with the support vectors of each class and the results of `cross`."""
        return SvmSummary(fit=self, _text=f"{self!r}\n{self._summary_ending()}\n")

    def _summary_ending(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"{self._heading()}\nNumber of Support Vectors:  {self.tot_nSV}\n"

    def _heading(self) -> str:
        parameters = parameters_text(self.type, self._estimate.machine.kernel, self.cost, self.nu, self.epsilon)
        return f"\nCall:\n{self.call.text()}\n\n\n{parameters}"

    def _predictions(
        self, newdata: NewData | None, decision_values: bool, probability: bool, na_action: NaAction, unseen: str
    ) -> pd.Series:
        """R's predictions, with the matrices that were asked for as attributes."""
        decision_values = as_flag(decision_values, "decision_values")
        probability = as_flag(probability, "probability")
        na_action = as_na_action(na_action)
        if decision_values or probability:
            refuse_dask(newdata, "newdata")
        if newdata is None and self._is_like_r:  # R then gives the fitted values, whatever was asked for.
            decision_values = probability = False

        def result(rows: ModelFrame) -> pd.Series:
            if newdata is not None:
                rows = _with_na_action(rows, na_action)
            attached = {"decision.values": self._labelled_decisions(rows)} if decision_values else {}
            predictions, more = self._labelled_predictions(rows, probability)
            return with_attached(predictions, attached | more)

        return over_rows(self, newdata, result, unseen=unseen)

    def _labelled_predictions(self, rows: ModelFrame, probability: bool) -> tuple[pd.Series, dict[str, pd.DataFrame]]:
        """The predictions of some rows, and what `probability` attaches to them."""
        raise NotImplementedError


def _centres_and_spreads(scaling: Scaling, labels: pd.Index) -> dict[str, pd.Series] | None:
    if not scaling.is_scaled.any():
        return None
    both = {"scaled:center": scaling.centres, "scaled:scale": scaling.spreads}
    return {name: pd.Series(values, labels)[scaling.is_scaled] for name, values in both.items()}


def _with_na_action(rows: ModelFrame, na_action: str) -> ModelFrame:
    """New rows, of which those that lack a predictor are refused, left out or given a missing prediction."""
    if na_action == "fail" and rows.complete is not None:
        raise StatclfError(f"Row {rows.chosen[rows.complete.argmin()]} of the new data has a missing value.")
    return replace(rows, pads=na_action != "omit")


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
        return classified(self, None, "class")

    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        decision_values: bool = False,
        probability: bool = False,
        *,
        type: Literal["class"] = "class",
        cutoff: float | None = None,
        na_action: NaAction = "na.exclude",
        unseen: str = "error",
    ) -> pd.Series: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        *,
        type: Literal["prob", "decision"],
        na_action: NaAction = "na.exclude",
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
        na_action: NaAction = "na.exclude",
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
        na_action: NaAction = "na.exclude",
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame:
        """Predict classes, or a frame of probabilities with `type="prob"` or of decision values with `type="decision"`.

        The decision value "a/b" is positive where class a beats class b. Probabilities need a fit with
        `probability=True`. Of two classes, the second is then predicted where its probability is above `cutoff`.

        As in R, `decision_values` and `probability` attach those frames to the classes, for `attr(p, "decision.values")`
        and `attr(p, "probabilities")`. With `probability`, the most probable class is predicted in place of the voted one.

        A row that lacks a predictor gets a missing value. `na_action="na.omit"` leaves it out, as R does by default.
        """
        type = one_of(type, "type", ("class", "prob", "decision"))
        if (probability or type == "prob" or cutoff is not None) and not self.compprob:
            if not (self._is_like_r and probability):
                raise StatclfError("This svm fit gives classes, and no probabilities. Fit it with probability=True.")
            warn("SVM has not been trained using `probability = TRUE`, probabilities not available for predictions.")
        if type == "class" and cutoff is None:
            return self._predictions(newdata, decision_values, probability, na_action, unseen)
        if decision_values or probability:
            raise StatclfError(
                "decision_values and probability go with neither type nor cutoff. Ask for one at a time."
            )
        cutoff = as_cutoff(cutoff, self._estimate.classes.groups, type)
        action = as_na_action(na_action)

        def result(rows: ModelFrame) -> pd.Series | pd.DataFrame:
            rows = rows if newdata is None else _with_na_action(rows, action)
            estimate = self._estimate
            if type == "decision":
                return self._labelled_decisions(rows)
            assert isinstance(estimate, SvmProbabilities)
            if cutoff is None:
                return estimate.classes.for_every_level(estimate.means(rows), rows)
            return estimate.classes.labelled(above_cutoff(estimate.means(rows), cutoff), rows)

        return over_rows(self, newdata, result, unseen=unseen)

    def _labelled_predictions(self, rows: ModelFrame, probability: bool) -> tuple[pd.Series, dict[str, pd.DataFrame]]:
        estimate = self._estimate
        classes = estimate.classes
        if not (probability and isinstance(estimate, SvmProbabilities)):
            return classes.labelled(estimate.predicted(rows), rows), {}
        probabilities = estimate.means(rows)
        # R has the columns in the machine's order, in which a tie also goes to the first.
        in_order = probabilities[:, estimate.order]
        codes = estimate.order[in_order.argmax(axis=1)] if classes.cutoff is None else estimate.decided(probabilities)
        labelled = rows.labelled(in_order, classes.group_axis[estimate.order])
        return classes.labelled(codes, rows), {"probabilities": labelled}


@frozen_dataclass
class SvmRegression(Svm):
    """An `svm` of a number.

    With `cross`, `MSE` and `tot_MSE` are the mean squared errors of held-out rows, and `scorrcoeff` is the squared
    correlation of their predictions with the response. With `probability`, `sigma` is the scale of a Laplace
    distribution for the errors of the scaled response.
    """

    _estimate: SvmMeans
    sigma: float | None = None
    MSE: np.ndarray | None = None
    tot_MSE: float | None = None
    scorrcoeff: float | None = None

    @property
    def y_scale(self) -> dict[str, float] | None:
        """The "scaled:center" and "scaled:scale" of the response, or None if it was not scaled."""
        both = _centres_and_spreads(self._estimate.response_scaling, pd.RangeIndex(1))
        return both and {name: float(values.iloc[0]) for name, values in both.items()}

    def _heading(self) -> str:
        gap = "\n" if self.type == "eps-regression" else ""
        sigma = "" if self.sigma is None or not gap else f"Sigma:  {format_number(self.sigma)}\n\n"
        return f"{super()._heading()}{gap}{sigma}"

    def _summary_ending(self) -> str:
        totals = {"Total Mean Squared Error": self.tot_MSE, "Squared Correlation Coefficient": self.scorrcoeff}
        return "\n\n" + cross_text(totals, "Mean Squared Errors", self.MSE)

    def fitted(self) -> pd.Series:
        """The predictions of the training rows."""
        return self.predict()

    def residuals(self) -> pd.Series:
        """The response less the fitted values."""
        estimate = self._estimate
        return over_rows(self, None, lambda rows: rows.labelled(estimate.observed(rows) - estimate.means(rows)))

    def predict(
        self,
        newdata: NewData | None = None,
        decision_values: bool = False,
        *,
        na_action: NaAction = "na.exclude",
        unseen: str = "error",
    ) -> pd.Series:
        """Predict the response. `decision_values` attaches its scaled form, for `attr(p, "decision.values")`.

        A row that lacks a predictor gets a missing value. `na_action="na.omit"` leaves it out, as R does by default.
        """
        return self._predictions(newdata, decision_values, False, na_action, unseen)

    def _labelled_predictions(self, rows: ModelFrame, probability: bool) -> tuple[pd.Series, dict[str, pd.DataFrame]]:
        return rows.labelled(self._estimate.means(rows)), {}


@frozen_dataclass
class SvmOneClass(Svm):
    """An `svm` with no response, which finds the region where most of its rows lie."""

    def _summary_ending(self) -> str:
        return "\n\n\nNumber of Classes: 1\n\n\n"

    def fitted(self) -> pd.Series:
        """Whether each training row is within the region."""
        return self.predict()

    def predict(
        self,
        newdata: NewData | None = None,
        decision_values: bool = False,
        *,
        na_action: NaAction = "na.exclude",
        unseen: str = "error",
    ) -> pd.Series:
        """Whether each row is within the region, where the value that `decision_values` attaches is positive.

        A row that lacks a predictor gets a missing value. `na_action="na.omit"` leaves it out, as R does by default.
        """
        return self._predictions(newdata, decision_values, False, na_action, unseen)

    def _labelled_predictions(self, rows: ModelFrame, probability: bool) -> tuple[pd.Series, dict[str, pd.DataFrame]]:
        values = rows.labelled(self._estimate.decision_values(rows)[:, 0])
        is_within = values > 0
        return (is_within.astype("boolean").mask(values.isna()) if values.hasnans else is_within), {}
