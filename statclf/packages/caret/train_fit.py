"""The result of `train`: the final model with the steps that prepare its data, and the scores that led to it.

It is a fit like any other, whose call includes the tuning. So `cross_validate` trains again in each fold.
"""

from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from statclf.base.tibbles import marked
from statclf.errors import StatclfError
from statclf.formulas.matrix_frame import with_text_names
from statclf.inputs.accepted import MaybeNone
from statclf.inputs.matrices import as_matrix
from statclf.inputs.results import GivesDataFrames, ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.call import Call
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of
from statclf.models.core.list_summary import ListSummary
from statclf.models.core.replay import Replay
from statclf.models.prepared.prepared_fit import PreparedEstimate, PreparedFit
from statclf.packages.caret.control import Resample, TrainControl, with_resamples
from statclf.packages.caret.method import OUTCOME, Method
from statclf.packages.caret.methods import METHODS
from statclf.packages.caret.preprocess import PreProcess
from statclf.packages.caret.train_printout import train_text
from statclf.rlang.tree import Constant, Invocation, Name, parts


@frozen_dataclass
class TrainEstimate(PreparedEstimate):
    """It also has what the resampling used, for the functions that report on it."""

    method_name: str
    final: Fit  # the `model` with what caret adds to it
    steps: PreProcess | None
    control: TrainControl
    resamples: list[Resample]
    confusions: np.ndarray | None  # the chosen candidate's counts, by resample, predicted class and true class
    is_like_r: bool

    ability = "comes straight from train(), with its resamples"

    @property
    def method(self) -> Method:
        return METHODS[self.method_name]


@frozen_dataclass
class Train(GivesDataFrames, PreparedFit):
    """`results` has each candidate's mean scores, `bestTune` the chosen row's parameters, and `finalModel` its fit.

    `resample` has the scores in each resample, and `pred` the held-out predictions if they were saved. The other fields
    are `method`, `modelType`, `metric`, `maximize`, `perfNames`, `levels`, `control`, `preProcess`, `coefnames` and
    `trainingData`.
    """

    results: pd.DataFrame
    bestTune: pd.DataFrame
    resample: pd.DataFrame | MaybeNone
    pred: pd.DataFrame | MaybeNone
    metric: str
    maximize: bool
    perfNames: np.ndarray
    _estimate: TrainEstimate

    def _made_by(self, replay: Replay) -> Self:
        shown = {name: text for name, text in replay.shown.items() if name != "plan"}
        call = replace(replay, shown=shown).call()
        assert isinstance(call.shown, Invocation)
        arguments = (*call.shown.arguments, ("method", Constant(self.method)))
        return replace(super()._made_by(replay), call=Call("train", Invocation("train", arguments)))

    @property
    def method(self) -> str:
        return self._estimate.method_name

    @property
    def finalModel(self) -> Any:
        """The chosen candidate, fitted to all the rows. It takes dummies and prepared columns, and not the data."""
        return self._estimate.final

    @property
    def preProcess(self) -> PreProcess | MaybeNone:
        return self._estimate.steps

    @property
    def modelType(self) -> str:
        return "Regression" if self._estimate.classes is None else "Classification"

    @property
    def levels(self) -> np.ndarray | MaybeNone:
        classes = self._estimate.classes
        return None if classes is None else np.array(classes.groups, dtype=object)

    @property
    def coefnames(self) -> np.ndarray:
        return np.array(self._design.predictor_names, dtype=object)

    @property
    def control(self) -> TrainControl:
        """The `trControl`, with the rows of each resample as `index` and `indexOut`."""
        return with_resamples(self._estimate.control, self._estimate.resamples, self.nobs())

    @property
    def trainingData(self) -> pd.DataFrame:
        """The variables that the formula names, with the response as ".outcome". R's has the unused rows too."""
        training = training_of(self)
        if self._design.has_formula:
            data = training.data
            terms = self._design.terms
            expressions = [terms.response, *terms.variables.values()]
            names = (part.name for each in expressions if each for part in parts(each) if isinstance(part, Name))
            response, *predictors = (name for name in dict.fromkeys(names) if name in data.columns)
            data = data[[response, *predictors]].rename(columns={response: OUTCOME})
        else:
            data = with_text_names(as_matrix(training.arguments["x"], "x")).copy()
            data[OUTCOME] = pd.Series(training.arguments["y"]).array
            data = marked(data, is_tibble=False)
        return data if self._is_like_r else data.iloc[training.rows.places]

    def __repr__(self) -> str:
        return self._printout()

    def _printout(self, digits: int | None = None) -> str:
        return train_text(self, self._estimate.method, self._estimate.control, self._estimate.resamples, digits)

    def _listed_entries(self) -> ListSummary:
        """R's summary of a model that has none of its own lists its entries, to which caret adds five."""
        model = in_r(self.finalModel)
        assert isinstance(model, ListInR)
        added = {
            "xNames": np.array(design_of(self.finalModel).predictor_names, dtype=object),
            "problemType": self.modelType,
            "tuneValue": self.bestTune,
            "obsLevels": np.array([True]) if self.levels is None else self.levels,
            "param": {},
        }
        forms = {name: partial(added.get, name) for name in added}
        return ListSummary.of(ListInR(None, "list", " ".join(added), forms).after(model))

    def fitted(self) -> pd.Series | pd.DataFrame:
        """The final model's fitted values if it has any in R, and else the predictions for the rows of the fit."""
        if self._estimate.method.has_fitted_values:
            return self.finalModel.fitted()
        return self._as_in_r(self._predicted(None, "raw", None, "error"))

    def residuals(self) -> pd.Series | pd.DataFrame:
        """The final model's residuals, for a numeric response."""
        if self._estimate.classes is not None:
            raise StatclfError("train has residuals only for a numeric response. Ask its finalModel.")
        method = self._estimate.method
        if method.has_fitted_values or method.has_residuals:
            return self.finalModel.residuals()
        rows = training_of(self).rows
        if not self._is_like_r:
            return self._estimate.observed(rows) - self.fitted()
        observed = self.trainingData[OUTCOME].to_numpy()  # R takes the variable, even where the response is its log.
        if len(observed) != len(rows):
            raise StatclfError("R's residuals would pair the wrong rows here. Leave rows out before calling train.")
        return observed - self.fitted()


@in_r.register
def _train_in_r(fit: Train) -> ListInR:
    entries = (
        "method modelInfo modelType results pred bestTune call dots metric control finalModel preProcess trainingData "
        "ptype resample resampledCM perfNames maximize yLimits times levels terms coefnames "
        "na.action contrasts xlevels"
    )
    has_formula = design_of(fit).has_formula
    has: dict[str, object] = dict.fromkeys(("terms", "coefnames", "xlevels"), has_formula)
    has["contrasts"] = has_formula and fit.xlevels
    has["na.action"] = training_of(fit).frame.omitted
    return ListInR(fit, "train train.formula" if has_formula else "train", entries, {"call": None}, has)
