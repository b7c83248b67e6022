"""The estimates and fits of `sklearn_model`, which ask a fitted estimator of scikit-learn for their predictions.

The *engine* is that estimator. Its classes are in its own order, and everything here is in that of the factor's levels.
A *group* is a level of the response that has training rows, and a *code* is a group's position among the groups.
"""

from typing import TYPE_CHECKING, Any, Literal, Protocol, overload

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, one_of
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import MaybeNone, NewData
from statclf.inputs.caller import caller_name
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import Classes
from statclf.models.core.fit import CLASSIFIER_TYPES, Fit, classified, over_rows
from statclf.models.core.levels import GivesMeans, Predicts
from statclf.models.engines.engine import engine_errors, in_group_order
from statclf.printing.vectors import named_vector_text

if TYPE_CHECKING:
    from statclf.models.engines.estimator_inputs import Form


class Estimator(Protocol):
    """An object that follows scikit-learn's conventions for an estimator."""

    def get_params(self, deep: bool = True) -> object: ...


@frozen_dataclass
class EngineEstimate(Predicts):
    """A fitted estimator, and the form in which it takes rows."""

    engine: Any
    form: "Form"
    unseeded: Any  # for printing: the unfitted estimator, without the seeds that were drawn for it
    passes_gaps: bool  # whether the engine gets rows that lack a predictor

    @property
    def keeps_missing_predictors(self) -> bool:  # type: ignore[override]
        return self.passes_gaps

    def ask(self, method: str, rows: ModelFrame) -> np.ndarray:
        x = self.form.x(rows)
        with engine_errors(f"{type(self.engine).__name__} could not predict"):
            return np.asarray(getattr(self.engine, method)(x))


@frozen_dataclass
class EngineOfNumbers(EngineEstimate, GivesMeans):
    """A regressor."""

    def means(self, rows: ModelFrame) -> np.ndarray:
        # An estimator refuses to predict no rows, which is what is left if every row has a gap.
        return self.ask("predict", rows).astype(float).reshape(len(rows)) if len(rows) else np.empty(0)


@frozen_dataclass
class EngineOfClasses(EngineEstimate):
    """A classifier that gives no probabilities."""

    classes: Classes
    has_decisions: bool  # whether its `decision_function` gives a score for each class

    way_to_probabilities = "For probabilities, wrap its estimator in scikit-learn's CalibratedClassifierCV."

    @property
    def has_decision_value(self) -> bool:
        return self.has_decisions and len(self.classes.groups) == 2

    def own_classes(self, rows: ModelFrame) -> np.ndarray | None:
        if self.classes.cutoff is not None:
            return None
        return self.form.codes(self.ask("predict", rows)) if len(rows) else np.empty(0, dtype=int)

    def scores(self, rows: ModelFrame) -> np.ndarray:
        if self.has_decisions:
            return self.decisions(rows)
        return np.equal.outer(self.predicted(rows), np.arange(len(self.classes.groups))).astype(float)

    def decisions(self, rows: ModelFrame) -> np.ndarray:
        """The engine's `decision_function`, with a column for each group. Of two, one is minus the other."""
        return self._by_group("decision_function", rows)

    def _by_group(self, method: str, rows: ModelFrame) -> np.ndarray:
        count = len(self.classes.groups)
        if not len(rows):
            return np.empty((0, count))
        values = self.ask(method, rows).reshape(len(rows), -1)
        if method == "decision_function" and values.shape[1] == 1:
            values = np.hstack([-values, values])
        codes = self.form.codes(self.engine.classes_)
        if values.shape[1] != len(codes):
            raise StatclfError(
                f"The {method} of {type(self.engine).__name__} must give a column for each of its {len(codes)} "
                f"classes, but gave {values.shape[1]}."
            )
        return in_group_order(values, codes, count)


@frozen_dataclass
class EngineOfProbabilities(EngineOfClasses, GivesMeans):
    """A classifier that has `predict_proba`."""

    def means(self, rows: ModelFrame) -> np.ndarray:
        return self._by_group("predict_proba", rows)

    def scores(self, rows: ModelFrame) -> np.ndarray:
        return GivesMeans.scores(self, rows)


@frozen_dataclass
class SklearnFit(Fit):
    """The result of `sklearn_model`. `estimator` is the fitted clone, with attributes such as `coef_`."""

    _estimate: EngineEstimate

    @property
    def estimator(self) -> Estimator | MaybeNone:
        """The fitted clone of the estimator. The fit predicts by this very object, so do not change it."""
        return self._estimate.engine

    def _advice_for(self, name: str) -> str:
        if not (name.endswith("_") and hasattr(self.estimator, name)):
            return super()._advice_for(name)
        fit = caller_name(self) or "fit"
        return f"This fit has no attribute '{name}', but its estimator has, so write {fit}.estimator.{name}"

    def _printout_start(self, task: str) -> str:
        from statclf.models.engines.estimators import text_of

        width = len(self._design.predictor_names)
        size = f"{self.nobs()} rows and {width} {'columns' if width > 1 else 'column'}"
        return f"Call:\n{self.call.text()}\n\n{task} on {size} by\n{text_of(self._estimate.unseeded)}"


@frozen_dataclass
class SklearnRegression(SklearnFit):
    """A `sklearn_model` of numbers. `estimator` is the fitted regressor."""

    def predict(self, newdata: NewData | None = None, type: str = "response", *, unseen: str = "error") -> pd.Series:
        """Predict each row's response."""
        one_of(type, "For a regressor, type", ("response",))
        return over_rows(self, newdata, lambda rows: rows.labelled(self._estimate.predicted(rows)), unseen=unseen)

    def residuals(self) -> pd.Series:
        """The response less the prediction, for the training rows."""
        estimate = self._estimate
        return over_rows(self, None, lambda rows: rows.labelled(estimate.observed(rows) - estimate.predicted(rows)))

    def __repr__(self) -> str:
        return self._printout_start("Regression")


@frozen_dataclass
class SklearnClassifier(SklearnFit):
    """A `sklearn_model` of classes. `estimator` is the fitted classifier, and `lev` has the levels of the response."""

    _estimate: EngineOfClasses
    lev: list[str]

    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        type: Literal["class"] = "class",
        *,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series: ...
    @overload
    def predict(
        self, newdata: NewData | None = None, type: Literal["prob"] = ..., *, unseen: str = "error"
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self, newdata: NewData | None = None, type: str = "class", *, cutoff: float | None = None, unseen: str = "error"
    ) -> pd.Series | pd.DataFrame: ...
    def predict(
        self, newdata: NewData | None = None, type: str = "class", *, cutoff: float | None = None, unseen: str = "error"
    ) -> pd.Series | pd.DataFrame:
        """The estimator's classes; with `type="prob"` its probabilities; or with `type="link"` its decision scores.

        Of two classes, the second is predicted where its probability is above `cutoff`, and `type="link"` gives one
        score, which is high for the second. Of more classes it gives a column for each.
        """
        type = one_of(type, "type", (*CLASSIFIER_TYPES, "link"))
        if type == "prob" or cutoff is not None:
            self._check_has_probabilities()
        if type == "link" and cutoff is None:
            return self._decisions(newdata, unseen)
        return classified(self, newdata, type, cutoff, unseen)

    def _decisions(self, newdata: NewData | None, unseen: str) -> pd.Series | pd.DataFrame:
        estimate = self._estimate
        if not estimate.has_decisions:
            raise StatclfError(
                f'type="link" needs a decision_function with a score for each class, which this '
                f"{type(self.estimator).__name__} does not have."
            )

        def result(rows: ModelFrame) -> pd.Series | pd.DataFrame:
            scores = estimate.decisions(rows)
            if scores.shape[1] == 2:
                return rows.labelled(scores[:, 1])
            return rows.labelled(scores, estimate.classes.group_axis)

        return over_rows(self, newdata, result, unseen=unseen)

    def _check_has_probabilities(self) -> GivesMeans:
        if isinstance(self._estimate, GivesMeans):
            return self._estimate
        scores = ' For its scores, give predict type="link".' if self._estimate.has_decisions else ""
        raise StatclfError(
            f"This {type(self.estimator).__name__} has no predict_proba, so it gives no probabilities.{scores} For "
            "probabilities, wrap it in scikit-learn's CalibratedClassifierCV."
        )

    def residuals(self) -> pd.DataFrame:
        """For each training row and class, 1 if the row is of that class and else 0, less its probability."""
        estimate = self._check_has_probabilities()
        classes = self._estimate.classes

        def result(rows: ModelFrame) -> pd.DataFrame:
            return classes.for_every_level(classes.shares_in(rows)[0] - estimate.means(rows), rows)

        return over_rows(self, None, result)

    def __repr__(self) -> str:
        classes = self._estimate.classes
        heading = "Weight of each class" if self._design.weights else "Rows in each class"
        counts = named_vector_text(classes.groups, classes.counts)
        return f"{self._printout_start('Classification')}\n\n{heading}:\n{counts}"
