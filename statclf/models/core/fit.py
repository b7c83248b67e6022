"""`Fit`, the base class of every fitted model, and the steps that the models' `predict` methods share.

A fit has four parts:

- its *call*, the text that R shows after "Call:";
- its *design*, which turns a frame of data into the columns of the model matrix;
- its *estimate*, the numbers that fitting found, whose methods are the primitives of levels.py;
- its *training*, the rows that it was fitted to and the means to fit again. A model that was loaded from a file, or
  stated by its parameters, has None here.

The first three are plain data, and are what `save_model` writes.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd

from statclf.arguments import public_function
from statclf.errors import StatclfError, one_of, quoted
from statclf.formulas.design import Design
from statclf.formulas.dropped_rows import warn_of_dropped_rows
from statclf.formulas.formula import Formula
from statclf.formulas.frame import Frame, ModelFrame
from statclf.formulas.new_rows import new_frame
from statclf.formulas.terms import Terms, updated
from statclf.inputs.accepted import NewData, VectorLike
from statclf.inputs.caller import caller_name
from statclf.inputs.vectors import as_number
from statclf.models.core.any_frame import over_new_rows
from statclf.models.core.call import Call
from statclf.models.core.classes import above_cutoff
from statclf.models.core.levels import Estimate, GivesMeans, IsPath, Predicts
from statclf.models.core.other_spellings import OTHER_NAMES, our_spelling
from statclf.models.core.record import Record
from statclf.models.core.replay import Replay
from statclf.models.core.training import Training
from statclf.numerics.blocks.row_blocks import FEW_PRODUCTS
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.printing.printout import Printout

if TYPE_CHECKING:
    from statclf.models.core.model_summary import ModelSummary

Result = TypeVar("Result")

CLASSIFIER_TYPES = ("class", "prob")


class lazy_figure(Generic[Result]):
    """A decorator for a property of a fit that costs a pass over the rows, such as the null deviance.

    The value is computed when it is first read, and kept in the fit's `_figures`. Saving a fit computes all of them,
    since a loaded model has no rows to compute them from.
    """

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self.compute = compute
        self.__doc__ = compute.__doc__

    @public_function
    def __get__(self, fit: "Fit | None", owner: type) -> Result:
        if fit is None:
            return self  # type: ignore[return-value]
        name = self.compute.__name__.lstrip("_")
        if name not in fit._figures:
            fit._figures[name] = self.compute(fit)
        return fit._figures[name]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Fit(Record):
    """A fitted model. It is frozen, and prints as in R."""

    call: Call = Call()
    _design: Design
    _estimate: Estimate
    _training: Training | None
    _figures: dict[str, Any] = field(default_factory=dict)

    def __init_subclass__(cls) -> None:
        if "__repr__" in vars(cls):
            cls.__repr__ = _ending_with_cutoff(cls, cls.__repr__)  # type: ignore[assignment, method-assign]
        super().__init_subclass__()

    @classmethod
    def _of(cls, frame: Frame, estimate: Estimate, **fields: Any) -> Self:
        """The fit that a fitting function returns. `keeps_call` then adds the call, through `_made_by`."""
        return cls(_design=frame.design, _estimate=estimate, _training=Training(frame=frame), **fields)

    def _made_by(self, replay: Replay) -> Self:
        """A copy that knows the call which made it."""
        training = None if self._training is None else replace(self._training, replay=replay)
        return replace(self, call=replay.call(), _training=training)

    def _warn_of_dropped_rows(self) -> None:
        if self._training is not None:
            warn_of_dropped_rows(self._training.frame)

    def _replayed(self) -> Replay:
        """The call that made this fit, in the form in which it can be run again."""
        return training_of(self, reads_rows=False).replay

    def __getitem__(self, name: str) -> Any:
        # As in R, the result of `step` has the table of its steps as the field "anova".
        steps = self._steps() if name == "anova" else None
        return super().__getitem__(name) if steps is None else steps

    # A type checker that saw this method would accept any attribute, however misspelt.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            # Unpickling and copying look for attributes before the fit has any, and are not among these names.
            if name not in OTHER_NAMES:
                return object.__getattribute__(self, name)  # Python's own error
            # With `obj` given, Python adds no "Did you mean" of its own.
            raise AttributeError(self._advice_for(name), obj=self)

    def _advice_for(self, name: str) -> str:
        """The message for an attribute that the fits of statsmodels or scikit-learn have."""
        missing = f"This {self.call.name} fit has no attribute '{name}'"
        has_rows = self._training is not None
        spelling = our_spelling(name, dir(self), self._estimate, has_rows, self._design.has_formula)
        if spelling is None:
            return f"{missing}, and statclf has nothing like it for this fit. Its help lists what it has."
        reason = " It is fitted already, and to fit it to other rows you" if name == "fit" else " In statclf,"
        caution = f" {spelling.caution}" if spelling.caution else ""
        return f"{missing}.{caution}{reason} write {spelling.ours.format(fit=caller_name(self) or 'fit')}"

    @property
    def _is_like_r(self) -> bool:
        """Whether the call asked for R's results where statclf's deliberately differ."""
        # A saved model has no arguments, and keeps this one among its figures.
        source = self._figures if self._training is None else self._training.arguments
        return bool(source.get("like_r"))

    def _steps(self) -> pd.DataFrame | Printout | None:
        """The table of the steps by which `step` came to this fit, or None if it was not found by a search."""
        if self._training is None or self._training.search is None:
            return None
        return self._training.search.steps

    @property
    def terms(self) -> Terms:
        """The terms of the formula: `term_labels`, `order` and `intercept`."""
        return self._formula_design().terms

    @property
    def formula(self) -> Formula:
        """The formula, with any dot written out."""
        return self.terms.formula

    @property
    def xlevels(self) -> dict[str, list[str]]:
        """The levels of each factor among the predictors."""
        return {label: list(each.names) for label, each in self._design.codings.items() if each.kind == "factor"}

    @property
    def cutoff(self) -> float | None:
        """The model's own cutoff, above which its second class is predicted, or None if it has none."""
        classes = self._estimate.classes if isinstance(self._estimate, Predicts) else None
        return None if classes is None else classes.cutoff

    def _formula_design(self) -> Design:
        """The design, or a refusal if the model was fitted to a matrix."""
        if not self._design.has_formula:
            raise StatclfError(f"This {self.call.name} fit was made from a matrix, and has no formula.")
        return self._design

    def nobs(self) -> int:
        """The number of rows that the fit used."""
        return self._estimate.count

    def model_matrix(self, data: NewData | None = None) -> pd.DataFrame:
        """The columns that the formula makes, for the rows of the fit or the complete rows of `data`."""
        self._formula_design()
        return over_rows(self, data, lambda frame: frame.matrix())

    def fitted(self) -> pd.Series | pd.DataFrame:
        """The fitted means of the training rows, which for a classifier are a column of probabilities for each class.

        A classifier that has no probabilities gives its classes.
        """
        estimate = self._estimate
        if not isinstance(estimate, Predicts):
            raise StatclfError(f"This {self.call.name} fit has no response, and so no fitted values. Use predict().")
        training_of(self)  # A missing choice from a path is the lesser fault, so this refusal comes first.
        model: Predicts = estimate.at(self, None) if isinstance(estimate, IsPath) else estimate
        if model.classes is None:
            return over_rows(self, None, lambda rows: rows.labelled(model.predicted(rows)))
        return classified(self, None, "prob" if isinstance(model, GivesMeans) else "class", estimate=model)

    def summary(self) -> "ModelSummary":
        """The fit's printout, and how well it predicts its training rows.

        A classifier's summary has the fields `confusion` and `error_rate`, and that of a model of numbers has `mse` and
        `r_squared`.
        """
        from statclf.models.core.model_summary import summary_of_model

        has_printout = type(self).__repr__ is not object.__repr__
        fit_text = repr(self) if has_printout else f"Call:\n{self.call}"
        return summary_of_model(self.call, fit_text, self._estimate, self._training_errors())

    def _training_errors(self) -> np.ndarray | None:
        """The errors that `Fit.summary` shows. A saved model has no rows, and keeps them among its figures."""
        from statclf.models.core.model_summary import training_errors

        if self._training is None:
            return self._figures.get("training_errors")
        return training_errors(self._estimate, training_of(self).frame)

    def update(self, formula: str | None = None, **changes: object) -> Self:
        """Fit again with other arguments. In `formula`, a dot stands for that side of the present one."""
        training = training_of(self, reads_rows=False)
        if formula is not None:
            changes = training.changes_for(updated(self.terms, formula)) | changes
        env = changes.get("env")
        if isinstance(env, Mapping):
            changes["env"] = {**training.arguments.get("env", {}), **env}
        return training.replay.changed_by_user(**changes).run_for_user()


def _ending_with_cutoff(owner: type, printout: Callable[[Fit], str]) -> Callable[[Fit], str]:
    """Make the `__repr__` of a class of fits end with any cutoff, so that no model need think of that."""

    @wraps(printout)
    def with_ending(fit: Fit) -> str:
        text = printout(fit)
        # A subclass may build its printout on this one, and then has the ending itself.
        if fit.cutoff is None or type(fit).__repr__ is not owner.__repr__:
            return text
        assert isinstance(fit._estimate, Predicts) and fit._estimate.classes is not None
        second = fit._estimate.classes.groups[1]
        return f"{text.rstrip()}\n\nCutoff: {second} is predicted where its probability is above {fit.cutoff:.7g}."

    return with_ending


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Classifier(Fit):
    """A fit of classes, for a model whose `predict` needs no arguments but the usual ones."""

    _estimate: Predicts

    def predict(
        self, newdata: NewData | None = None, type: str = "class", *, cutoff: float | None = None, unseen: str = "error"
    ) -> pd.Series | pd.DataFrame:
        """Each row's class, or with `type="prob"` a column of probabilities for each class.

        Of two classes, the second is predicted where its probability is above `cutoff`. With `unseen="na"`, a row
        that has a new level of a factor gets a missing value, where it would else be an error.
        """
        return classified(self, newdata, one_of(type, "type", CLASSIFIER_TYPES), cutoff, unseen)


def training_of(fit: Fit, *, reads_rows: bool = True) -> Training:
    """A fit's rows and arguments, or the refusal for a model that has none.

    It also checks that the user has not overwritten the data since the fit. A caller that needs only the arguments
    skips that check with `reads_rows=False`.
    """
    if fit._training is None:
        raise StatclfError(
            f"This needs the rows that the model was fitted to, but this {fit.call.name} model has no data: it was "
            "loaded from a file, stated and not fitted, or told to keep none. To predict, give newdata. Else fit a "
            "model to data."
        )
    if reads_rows:
        # A large frame shares its memory with the user's.
        fit._training.replay.check_data()
    return fit._training


def new_rows_of(fit: Fit, newdata: NewData, *, offset: VectorLike | None = None, unseen: str = "error") -> ModelFrame:
    """The model frame of new rows. Those that the fit cannot predict are marked as incomplete, unless it is like R."""
    estimate = fit._estimate
    rows = new_frame(
        fit._design,
        newdata,
        offset=offset,
        skips_unseen=unseen == "na",
        keeps_missing_predictors=estimate.keeps_missing_predictors,
    )
    return rows if fit._is_like_r else estimate.estimable(rows)


def over_rows(
    fit: Fit,
    newdata: NewData | None,
    result: Callable[[ModelFrame], Result],
    *,
    offset: VectorLike | None = None,
    unseen: str = "error",
) -> Result:
    """Apply `result` to the model frame of `newdata`, or else of the training rows. For a Dask frame it is lazy."""
    unseen = one_of(unseen, "unseen", ("error", "na"))

    def on_one_thread(rows: ModelFrame) -> Result:
        # BLAS never splits so small a product among threads, and limiting them would cost more than the prediction.
        if len(rows) == 1 and len(rows.design.column_names) ** 2 <= FEW_PRODUCTS:
            return result(rows)
        with one_blas_thread():
            return result(rows)

    if newdata is None:
        return training_of(fit).frame.per_row(on_one_thread)
    return over_new_rows(newdata, lambda data: new_rows_of(fit, data, offset=offset, unseen=unseen), on_one_thread)


def classified(
    fit: Fit,
    newdata: NewData | None,
    type: str,
    cutoff: float | None = None,
    unseen: str = "error",
    *,
    estimate: Predicts | None = None,
    offset: VectorLike | None = None,
) -> Any:
    """A classifier's predictions: a Series for `type="class"`, or a frame of probabilities for `type="prob"`.

    `estimate` is used in place of the fit's own, as for one model of a path or for other prior probabilities.
    """
    model = estimate or fit._estimate
    if not isinstance(model, Predicts) or model.classes is None:
        raise StatclfError(
            f'type="{type}" needs a classifier, but the response of this {fit.call.name} fit is a number.'
        )
    classes = model.classes
    if not isinstance(model, GivesMeans) and (type == "prob" or cutoff is not None):
        raise StatclfError(f"This {fit.call.name} fit gives classes, and no probabilities.")
    cutoff = as_cutoff(cutoff, classes.groups, type)

    def result(rows: ModelFrame) -> pd.Series | pd.DataFrame:
        if type != "prob" and cutoff is None:
            return classes.labelled(model.predicted(rows), rows)
        assert isinstance(model, GivesMeans)
        probabilities = model.means(rows)
        if cutoff is None:
            return classes.for_every_level(probabilities, rows)
        return classes.labelled(above_cutoff(probabilities, cutoff), rows)

    return over_rows(fit, newdata, result, offset=offset, unseen=unseen)


def drawn_classes(fit: Fit, newdata: NewData | None, unseen: str) -> pd.Series:
    """Each row's most probable class. As in R, classes that are nearly tied are decided by a random draw."""
    model = fit._estimate
    assert isinstance(model, GivesMeans) and model.classes is not None
    classes = model.classes

    def result(rows: ModelFrame) -> pd.Series:
        return classes.labelled(classes.chosen(model.means(rows), draws_ties=True), rows)

    return over_rows(fit, newdata, result, unseen=unseen)


def as_cutoff(cutoff: float | None, groups: list[str], type: str = "class") -> float | None:
    """The argument `cutoff` as a probability, after checking that it applies to these classes and this `type`."""
    if cutoff is None:
        return None
    if type != "class":
        raise StatclfError('cutoff turns probabilities into classes, so it needs type="class".')
    if len(groups) != 2:
        raise StatclfError(f"cutoff needs two classes, but the fit has {len(groups)}: {quoted(groups)}.")
    return as_number(cutoff, "cutoff", 0, 1)
