"""The fits that `svm` returns, with the fields and the predictions of R's package e1071.

This file has what all types of machine share, and the fits of a number and of one class.
The fit of classes is in svm_classifier.py.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, Self, TypeVar, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.formulas.design import INTERCEPT
from statclf.formulas.frame import ModelFrame
from statclf.formulas.request import as_na_action
from statclf.inputs.accepted import NaAction, NewData
from statclf.inputs.foreign import refuse_dask
from statclf.inputs.labels import Positions
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit, over_rows
from statclf.models.core.replay import Replay
from statclf.models.svm.estimates import SvmEstimate, SvmMeans
from statclf.models.svm.scaling import Scaling
from statclf.models.svm.svm_printout import SvmSummary, cross_text, in_order_of_r, parameters_text
from statclf.printing.attached import with_attached
from statclf.printing.cells import counts_from_zero
from statclf.printing.numbers import format_number
from statclf.rownumbers import RowNumbers

Result = TypeVar("Result")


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
        if self._training is None:
            labels = pd.Index(machine.positions + 1)
        else:
            labels = self._numbered(self._training.rows).labels[machine.positions]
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
        return self._over_rows(None, self._labelled_decisions)

    def _labelled_decisions(self, rows: ModelFrame) -> pd.DataFrame:
        return rows.labelled(self._estimate.decision_values(rows), self._decision_names())

    def _decision_names(self) -> list[str]:
        """R names a decision value by its pair of classes, and keeps the stroke between them where there are none."""
        return ["/"]

    @property
    def _is_one_plane(self) -> bool:
        return self.kernel == "linear" and len(self._estimate.machine.rho) == 1

    def __dir__(self) -> list[str]:
        """Messages suggest only what is listed here, so `coef` is left out where it would be refused."""
        return [name for name in super().__dir__() if name != "coef" or self._is_one_plane]

    def coef(self) -> pd.Series:
        """The intercept and slopes of the decision value in the scaled columns, for a linear kernel."""
        machine = self._estimate.machine
        if not self._is_one_plane:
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

    def _over_rows(
        self,
        newdata: NewData | None,
        result: Callable[[ModelFrame], Result],
        na_action: NaAction | None = None,
        unseen: str = "error",
    ) -> Result:
        """Apply `result` to the training rows, or to new ones whose gaps are treated as `na_action` says."""
        default = "omit" if self._is_like_r else "exclude"
        action = as_na_action(na_action or default)

        def with_action(rows: ModelFrame) -> Result:
            if newdata is None:
                return result(self._numbered(rows))
            if self._is_like_r and self._design.has_formula and isinstance(newdata, pd.DataFrame):
                # R looks for gaps in every column, even the response and those that the model does not use.
                rows = rows.with_only_rows(newdata.notna().all(axis=1).to_numpy()[rows.places])
            if action == "fail" and rows.complete is not None and not rows.complete.all():
                raise StatclfError(f"Row {rows.chosen[rows.complete.argmin()]} of the new data has a missing value.")
            return result(replace(self._numbered(rows), pads=action != "omit"))

        return over_rows(self, newdata, with_action, unseen=unseen)

    def _numbered(self, rows: ModelFrame) -> ModelFrame:
        """R names the rows of a bare matrix 1, 2, 3…, so a fit that is like R does too."""
        is_renamed = self._is_like_r and counts_from_zero(rows.chosen)
        return replace(rows, chosen=Positions(1, len(rows.chosen) + 1)) if is_renamed else rows

    def _attaches(self, flag: bool, name: str, newdata: NewData | None) -> bool:
        """Read an argument of `predict` that asks for an attribute. Without new data, R attaches none."""
        if not as_flag(flag, name):
            return False
        refuse_dask(newdata, "newdata")
        return newdata is not None or not self._is_like_r

    def _type_of_prediction(self, type: str, types: tuple[str, ...]) -> str:
        """R's `predict` ignores `type`, so for a fit that is like R any word that we lack means the first type."""
        return types[0] if self._is_like_r and type not in types else one_of(type, "type", types)


def _centres_and_spreads(scaling: Scaling, labels: pd.Index) -> dict[str, pd.Series] | None:
    if not scaling.is_scaled.any():
        return None
    both = {"scaled:center": scaling.centres, "scaled:scale": scaling.spreads}
    return {name: pd.Series(values, labels)[scaling.is_scaled] for name, values in both.items()}


@frozen_dataclass
class SvmWithoutClasses(Svm):
    """A machine that has one decision value, from which each row's prediction follows."""

    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        decision_values: bool = False,
        probability: bool = False,
        *,
        type: Literal["response"] = "response",
        na_action: NaAction | None = None,
        unseen: str = "error",
    ) -> pd.Series: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        *,
        type: Literal["decision"],
        na_action: NaAction | None = None,
        unseen: str = "error",
    ) -> pd.DataFrame: ...
    def predict(
        self,
        newdata: NewData | None = None,
        decision_values: bool = False,
        probability: bool = False,
        *,
        type: str = "response",
        na_action: NaAction | None = None,
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame:
        """Predict the response, or for one-classification whether each row is like those of the fit.

        `type="decision"` gives the decision values instead, and `decision_values=True` attaches them to the
        predictions, for `attr(p, "decision.values")`. `probability` is only for classes.

        A row that lacks a predictor gets a missing value. `na_action="na.omit"` leaves it out, as R does by default.
        """
        if probability and not self._is_like_r:
            raise StatclfError(f"An svm of type {self.type} gives no probabilities.")
        if self._type_of_prediction(type, ("response", "decision")) == "decision":
            return self._over_rows(newdata, self._labelled_decisions, na_action, unseen)
        attaches = self._attaches(decision_values, "decision_values", newdata)

        def result(rows: ModelFrame) -> pd.Series:
            attached = {"decision.values": self._labelled_decisions(rows)} if attaches else {}
            return with_attached(self._labelled_predictions(rows), attached)

        return self._over_rows(newdata, result, na_action, unseen)

    def _labelled_predictions(self, rows: ModelFrame) -> pd.Series:
        raise NotImplementedError

    def fitted(self) -> pd.Series:
        """The predictions of the training rows."""
        return self._over_rows(None, self._labelled_predictions)


@frozen_dataclass
class SvmRegression(SvmWithoutClasses):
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

    def residuals(self) -> pd.Series:
        """The response less the fitted values."""
        estimate = self._estimate
        return self._over_rows(None, lambda rows: rows.labelled(estimate.observed(rows) - estimate.means(rows)))

    def _labelled_predictions(self, rows: ModelFrame) -> pd.Series:
        return rows.labelled(self._estimate.means(rows))


@frozen_dataclass
class SvmOneClass(SvmWithoutClasses):
    """An `svm` with no response, which finds the region where most of its rows lie."""

    def _summary_ending(self) -> str:
        return "\n\n\nNumber of Classes: 1\n\n\n"

    def _labelled_predictions(self, rows: ModelFrame) -> pd.Series:
        values = rows.labelled(self._estimate.decision_values(rows)[:, 0])
        is_within = values > 0
        return is_within.astype("boolean").mask(values.isna()) if values.hasnans else is_within
