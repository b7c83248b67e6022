"""What all fits share. A fit is its call, its design and its estimate, and perhaps its training data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.errors import StatclfError, one_of, quoted
from statclf.formulas.design import Design
from statclf.formulas.formula import Formula
from statclf.formulas.frame import Frame, ModelFrame
from statclf.formulas.new_rows import new_frame
from statclf.formulas.terms import Terms, updated
from statclf.inputs.accepted import NewData, VectorLike
from statclf.inputs.vectors import as_number
from statclf.models.core.any_frame import over_new_rows
from statclf.models.core.call import Call
from statclf.models.core.classes import drawn_most_probable
from statclf.models.core.levels import Estimate, GivesMeans, Predicts
from statclf.models.core.record import Record
from statclf.models.core.replay import Replay
from statclf.models.core.training import Training
from statclf.numerics.blocks.row_blocks import FEW_PRODUCTS
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.printing.printout import Printout

Result = TypeVar("Result")

CLASSIFIER_TYPES = ("class", "prob")


class figure(Generic[Result]):
    """A property of a fit that costs a pass over its rows. It is found when first read, and at the latest on saving."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self.compute = compute
        self.__doc__ = compute.__doc__

    @checks_arguments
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

    @classmethod
    def _of(cls, frame: Frame, estimate: Estimate, **fields: Any) -> Self:
        return cls(_design=frame.design, _estimate=estimate, _training=Training(frame=frame), **fields)

    def _made_by(self, replay: Replay) -> Self:
        return replace(self, call=replay.call(), _training=self._training and replace(self._training, replay=replay))

    def _replayed(self) -> Replay:
        return training_of(self, reads_rows=False).replay

    def __getitem__(self, name: str) -> Any:
        if name == "anova" and (steps := self._steps()) is not None:
            return steps
        return super().__getitem__(name)

    @property
    def _is_like_r(self) -> bool:
        """Whether its call asked for R's results where statclf's deliberately differ."""
        return bool((self._figures if self._training is None else self._training.arguments).get("like_r"))

    def _steps(self) -> pd.DataFrame | Printout | None:
        """The steps by which `step` came to this fit."""
        return self._training.search.steps if self._training and self._training.search else None

    @property
    def terms(self) -> Terms:
        return self._formula_design().terms

    @property
    def formula(self) -> Formula:
        """The formula, with any dot written out."""
        return self.terms.formula

    @property
    def xlevels(self) -> dict[str, list[str]]:
        """The levels of each factor among the predictors."""
        return {label: list(each.names) for label, each in self._design.codings.items() if each.kind == "factor"}

    def _formula_design(self) -> Design:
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

    def update(self, formula: str | None = None, **changes: Any) -> Self:
        """Fit again with other arguments. In `formula`, a dot stands for that side of the present one."""
        training = training_of(self, reads_rows=False)
        if formula is not None:
            changes = training.changes_for(updated(self.terms, formula)) | changes
        if isinstance(changes.get("env"), Mapping):
            changes["env"] = {**training.arguments.get("env", {}), **changes["env"]}
        return training.replay.changed_by_user(**changes).run()


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Classifier(Fit):
    """A fit whose `predict` has no arguments of its own."""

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
    """The one way to a fit's rows and arguments."""
    if fit._training is None:
        raise StatclfError(
            f"This needs the rows that the model was fitted to, but this {fit.call.name} model has no data: it was "
            "loaded from a file, or stated and not fitted. To predict, give newdata. Else fit a model to data."
        )
    if reads_rows:
        # A large frame shares its memory with the user's.
        fit._training.replay.check_data()
    return fit._training


def new_rows_of(fit: Fit, newdata: NewData, *, offset: VectorLike | None = None, unseen: str = "error") -> ModelFrame:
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
    """A result for each new row, or each of the fit's own. It is lazy where they are a Dask frame."""
    unseen = one_of(unseen, "unseen", ("error", "na"))

    def on_one_thread(rows: ModelFrame) -> Result:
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
    """What every classifier answers to `type="class"` and `type="prob"`. `estimate` stands in for the fit's own."""
    model = estimate or fit._estimate
    if not isinstance(model, Predicts) or model.classes is None:
        raise StatclfError(
            f'type="{type}" needs a classifier, but the response of this {fit.call.name} fit is a number.'
        )
    classes = model.classes
    if not isinstance(model, GivesMeans) and (type == "prob" or cutoff is not None):
        raise StatclfError(f"A {fit.call.name} fit gives classes, and no probabilities.")
    cutoff = as_cutoff(cutoff, classes.groups, type)

    def result(rows: ModelFrame) -> pd.Series | pd.DataFrame:
        if type == "prob" or cutoff is not None:
            assert isinstance(model, GivesMeans)
            if cutoff is None:
                return classes.for_every_level(model.means(rows), rows)
            return classes.labelled(above_cutoff(model.means(rows), cutoff), rows)
        return classes.labelled(model.predicted(rows), rows)

    return over_rows(fit, newdata, result, offset=offset, unseen=unseen)


def drawn_classes(fit: Fit, newdata: NewData | None, unseen: str) -> pd.Series:
    """The most probable classes, with R's draws for those that are nearly tied."""
    model = fit._estimate
    assert isinstance(model, GivesMeans) and model.classes is not None
    classes = model.classes
    return over_rows(
        fit, newdata, lambda rows: classes.labelled(drawn_most_probable(model.means(rows)), rows), unseen=unseen
    )


def as_cutoff(cutoff: float | None, groups: list[str], type: str = "class") -> float | None:
    if cutoff is None:
        return None
    if type != "class":
        raise StatclfError('cutoff turns probabilities into classes, so it needs type="class".')
    if len(groups) != 2:
        raise StatclfError(f"cutoff needs two classes, but the fit has {len(groups)}: {quoted(groups)}.")
    return as_number(cutoff, "cutoff", 0, 1)


def above_cutoff(probabilities: np.ndarray, cutoff: float) -> np.ndarray:
    return np.where(np.isnan(probabilities[:, 1]), -1, probabilities[:, 1] > cutoff)
