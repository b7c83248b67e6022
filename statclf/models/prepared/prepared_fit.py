"""A fit that predicts in three steps: a formula makes columns, these are prepared, and another fit takes them.

The result of caret's `train` is one, and adds the scores that led to it. A saved file holds only what is here.
"""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, Literal, NoReturn, overload

import numpy as np
import pandas as pd

from statclf.base.row_labels import automatic_labels
from statclf.errors import StatclfError, one_of
from statclf.formulas.frame import ModelFrame
from statclf.formulas.request import as_na_action, na_action_name
from statclf.inputs.accepted import NaAction, NewData
from statclf.inputs.factors import labels_of
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit, classified, new_rows_of, over_rows, training_of
from statclf.models.core.interface import level_of
from statclf.models.core.levels import GivesMeans
from statclf.models.prepared.preparation import Preparation, predictors_of, variables_with_factors
from statclf.models.prepared.ties import ALWAYS_APPLIED, MODELS_OWN, TIE_RULES
from statclf.printing.printout import Printout


def keeps_gaps(na_action: NaAction) -> bool:
    return na_action_name(na_action) == "pass"


@frozen_dataclass
class PreparedEstimate(GivesMeans):
    """The `model` predicts from the columns that the `preparation` gives."""

    model: Fit
    preparation: Preparation | None
    ties: str  # the name of a rule in ties.py
    numbers_rows: bool  # With `like_r`, predictions lose the names of their rows, as R's do for some models.

    @property
    def keeps_missing_predictors(self) -> bool:  # type: ignore[override]
        fills_gaps = self.preparation is not None and self.preparation.fill is not None
        return fills_gaps or self.model._estimate.keeps_missing_predictors

    @property
    def holds_rows(self) -> bool:  # type: ignore[override]
        return self.model._estimate.holds_rows

    def _rows_for_model(self, rows: ModelFrame) -> ModelFrame:
        x = variables_with_factors(rows) if self.model.xlevels else predictors_of(rows)
        return new_rows_of(self.model, x if self.preparation is None else self.preparation.applied_to(x))

    def means(self, rows: ModelFrame) -> np.ndarray:
        own_rows = self._rows_for_model(rows)
        means = level_of(self.model, GivesMeans, "predict").means(own_rows)
        if self.classes is None and means.ndim == 2:
            means = means[:, -1]  # A binomial model takes 0 and 1 for classes, but to caret they are numbers.
        return own_rows.padded(means)[0]

    def check_sizes(self, rows: ModelFrame) -> None:
        if self.ties not in (*TIE_RULES, MODELS_OWN):
            raise ValueError("it has an unknown rule for ties")
        super().check_sizes(rows)

    def own_classes(self, rows: ModelFrame) -> np.ndarray | None:
        if self.ties != MODELS_OWN or self.classes is None or self.classes.cutoff is not None:
            return None
        own_rows = self._rows_for_model(rows)
        codes = level_of(self.model, GivesMeans, "predict").predicted(own_rows)
        return np.nan_to_num(own_rows.padded(codes.astype(float))[0], nan=-1).astype(int)

    def decided(self, probabilities: np.ndarray) -> np.ndarray:
        if self.classes is not None and self.classes.cutoff is not None:
            return super().decided(probabilities)
        if self.ties == MODELS_OWN:
            return level_of(self.model, GivesMeans, "predict").decided(probabilities)
        return TIE_RULES[self.ties](probabilities)


@frozen_dataclass
class _OfCompleteRows(PreparedEstimate):
    """It predicts no row that has a gap, even if the preparation could fill it or the model could do without."""

    keeps_missing_predictors = False


@frozen_dataclass
class PreparedFit(Fit):
    """A result of `train` as `load_model` gives it. It predicts and prints as that did, and has its `finalModel`."""

    _estimate: PreparedEstimate
    _text: str = ""  # the printout

    def __repr__(self) -> str:
        return self._text

    @property
    def finalModel(self) -> Any:
        """The chosen candidate, fitted to all the rows. It takes dummies and prepared columns, and not the data."""
        return self._estimate.model

    def summary(self) -> Printout:  # type: ignore[override]
        """The summary of the final model."""
        if self._is_like_r and type(self.finalModel).summary is Fit.summary:
            return self._listed_entries()
        return self.finalModel.summary()

    def _listed_entries(self) -> Printout:
        raise StatclfError("R's summary lists this model's entries, which a saved file lacks. Print its finalModel.")

    def update(self, formula: str | None = None, **changes: object) -> NoReturn:
        """A result of `train` cannot be updated."""
        raise StatclfError("update() does not apply to a result of train(). Call train again with the new arguments.")

    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        type: Literal["raw", "class"] = "raw",
        na_action: NaAction | None = None,
        *,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        type: Literal["prob"] = ...,
        na_action: NaAction | None = None,
        *,
        unseen: str = "error",
    ) -> pd.DataFrame: ...
    def predict(
        self,
        newdata: NewData | None = None,
        type: str = "raw",
        na_action: NaAction | None = None,
        *,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame:
        """Each row's class or number, or with `type="prob"` a column of probabilities for each class.

        A row with a missing value gets a missing prediction, unless "medianImpute" fills it or the model is "rpart" or
        "gbm". `na_action="omit"` leaves it out. Of two classes, the second is predicted where its probability is above
        `cutoff`. With `unseen="na"`, a row that has a new level of a factor gets a missing value.
        """
        type = one_of(type, "type", ("raw", "prob", "class"))
        if newdata is None and self._is_like_r and self._design.has_formula:
            newdata = training_of(self).data
        elif na_action is None and self._is_like_r and self._design.has_formula:
            na_action = "omit"
        omits = newdata is not None and not keeps_gaps(na_action or "pass")
        if not omits:
            return self._as_in_r(self._predicted(newdata, type, cutoff, unseen))
        one_of(as_na_action(na_action), "na_action", ("omit", "pass"))
        return self._as_in_r(self._for_complete_rows()._predicted(newdata, type, cutoff, unseen).dropna())

    def _for_complete_rows(self) -> "PreparedFit":
        return _narrowed(self, PreparedFit, _estimate=_OfCompleteRows(**_fields_of(self._estimate, PreparedEstimate)))

    def _predicted(self, newdata: NewData | None, type: str, cutoff: float | None, unseen: str) -> Any:
        estimate = self._estimate
        if estimate.classes is None and type == "raw" and cutoff is None:
            return over_rows(self, newdata, lambda rows: rows.labelled(estimate.means(rows)), unseen=unseen)
        return classified(self, newdata, "prob" if type == "prob" else "class", cutoff, unseen)

    def _as_in_r(self, predicted: Any) -> Any:
        """With `like_r`, make R's draws for probabilities, label their columns by text, and name the rows as R does."""
        estimate = self._estimate
        if not self._is_like_r:
            return predicted
        if isinstance(predicted, pd.Series):
            has_names = estimate.classes is None and not estimate.numbers_rows
            return predicted if has_names else predicted.reset_index(drop=True)
        if estimate.ties in ALWAYS_APPLIED:
            estimate.decided(predicted.dropna().to_numpy())
        predicted = predicted.set_axis(labels_of(predicted.columns), axis=1)
        return predicted.set_axis(automatic_labels(len(predicted))) if estimate.numbers_rows else predicted


def for_saving(fit: PreparedFit, without_data: Callable[[Fit], Fit]) -> PreparedFit:
    """The fit with nothing that a subclass adds but its printout, and with its model made ready by `without_data`."""
    estimate = _narrowed(fit._estimate, PreparedEstimate, model=without_data(fit._estimate.model))
    return _narrowed(fit, PreparedFit, _estimate=estimate, _text=fit._text or repr(fit))


def _narrowed(instance: object, base: Any, **changes: object) -> Any:
    """An instance of a base class, with the same values for the fields that it has."""
    return base(**_fields_of(instance, base) | changes)


def _fields_of(instance: object, base: Any) -> dict[str, Any]:
    return {each.name: getattr(instance, each.name) for each in fields(base)}
