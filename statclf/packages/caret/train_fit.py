"""The result of `train`: the final model with the steps that prepare its data, and the scores that led to it.

It is a fit like any other, whose call includes the tuning. So `cross_validate` trains again in each fold.
"""

from dataclasses import replace
from functools import partial
from typing import Any, Literal, NoReturn, Self, overload

import numpy as np
import pandas as pd

from statclf.base.row_labels import automatic_labels
from statclf.errors import StatclfError, one_of
from statclf.evaluation.paths import paths_of
from statclf.formulas.frame import ModelFrame
from statclf.formulas.matrix_frame import with_text_names
from statclf.formulas.request import as_na_action
from statclf.inputs.accepted import MaybeNone, NaAction, NewData
from statclf.inputs.matrices import as_matrix
from statclf.inputs.results import GivesDataFrames, ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.call import Call
from statclf.models.core.classes import most_probable
from statclf.models.core.fit import Fit, classified, new_rows_of, over_rows, training_of
from statclf.models.core.interface import design_of, level_of
from statclf.models.core.levels import GivesMeans
from statclf.models.core.list_summary import ListSummary
from statclf.models.core.replay import Replay
from statclf.packages.caret.control import Resample, TrainControl, with_resamples
from statclf.packages.caret.methods import METHODS, OUTCOME, Candidate, Method, Outcome
from statclf.packages.caret.preprocess import PreProcess
from statclf.packages.caret.train_data import keeps_gaps, predictors_of, prepared
from statclf.packages.caret.train_printout import train_text
from statclf.printing.printout import Printout
from statclf.rlang.tree import Constant, Invocation, Name, parts


@frozen_dataclass
class TrainEstimate(GivesMeans):
    """The final model, which predicts by the `best` candidate once the `steps` have prepared the rows.

    It also has what the resampling used, for the functions that report on it.
    """

    method_name: str
    model: Fit
    best: Candidate
    steps: PreProcess | None
    control: TrainControl
    resamples: list[Resample]
    confusions: np.ndarray | None  # the chosen candidate's counts, by resample, predicted class and true class
    is_like_r: bool

    ability = "comes from train()"

    @property
    def method(self) -> Method:
        return METHODS[self.method_name]

    def means(self, rows: ModelFrame) -> np.ndarray:
        own_rows = new_rows_of(self.model, prepared(predictors_of(rows), self.steps))
        path = self.method.path
        if path:
            [means] = paths_of(self.model)[path].means(self.model, own_rows, [self.best[path]])
        else:
            means = level_of(self.model, GivesMeans, "predict").means(own_rows)
        if self.classes is None and means.ndim == 2:
            means = means[:, -1]  # A binomial model takes 0 and 1 for classes, but to caret they are numbers.
        return own_rows.padded(means)[0]

    def decided(self, probabilities: np.ndarray) -> np.ndarray:
        draws_ties = self.is_like_r or self.method.always_draws_ties
        return self.method.decide(probabilities) if draws_ties else most_probable(probabilities)


@frozen_dataclass
class ImputingEstimate(TrainEstimate):
    """One whose steps fill the gaps in new rows."""

    keeps_missing_predictors = True


@frozen_dataclass
class Train(GivesDataFrames, Fit):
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
    def _is_like_r(self) -> bool:
        return self._estimate.is_like_r

    @property
    def method(self) -> str:
        return self._estimate.method_name

    @property
    def finalModel(self) -> Any:
        """The chosen candidate, fitted to all the rows. It takes dummies and prepared columns, and not the data."""
        return self._estimate.model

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
        return data if self._is_like_r else data.iloc[training.rows.places]

    def __repr__(self) -> str:
        return self._printout()

    def _printout(self, digits: int | None = None) -> str:
        return train_text(self, self._estimate.method, self._estimate.control, self._estimate.resamples, digits)

    def summary(self) -> Printout:  # type: ignore[override]
        """The summary of the final model."""
        if self._is_like_r and type(self.finalModel).summary is Fit.summary:
            return self._listed_entries()
        return self.finalModel.summary()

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

        A row with a missing value gets a missing prediction, unless "medianImpute" fills it or `na_action="omit"`
        leaves it out. Of two classes, the second is predicted where its probability is above `cutoff`. With
        `unseen="na"`, a row that has a new level of a factor gets a missing value.
        """
        type = one_of(type, "type", ("raw", "prob", "class"))
        if newdata is None and self._is_like_r and self._design.has_formula:
            newdata = training_of(self).data
        elif na_action is None and self._is_like_r and self._design.has_formula:
            na_action = "omit"
        fit = self
        if newdata is not None and not keeps_gaps(na_action or "pass"):
            one_of(as_na_action(na_action), "na_action", ("omit", "pass"))
            fit = replace(self, _estimate=TrainEstimate(**vars(self._estimate)))
        predicted = fit._predicted(newdata, type, cutoff, unseen)
        if fit is not self:
            predicted = predicted.dropna()
        return self._as_in_r(predicted) if self._is_like_r else predicted

    def _predicted(self, newdata: NewData | None, type: str, cutoff: float | None, unseen: str) -> Any:
        estimate = self._estimate
        if estimate.classes is None and type == "raw" and cutoff is None:
            return over_rows(self, newdata, lambda rows: rows.labelled(estimate.means(rows)), unseen=unseen)
        return classified(self, newdata, "prob" if type == "prob" else "class", cutoff, unseen)

    def _as_in_r(self, predicted: Any) -> Any:
        """Make the draws that R makes even for probabilities, and drop the row names where R has none."""
        method = self._estimate.method
        classes = self._estimate.classes
        is_frame = isinstance(predicted, pd.DataFrame)
        if is_frame and method.draws_for_probabilities:
            method.decide(predicted.dropna().to_numpy())
        outcome = Outcome.of(None if classes is None else len(classes.groups))
        if is_frame:
            is_renumbered = outcome in method.drops_row_names
            return predicted.set_axis(automatic_labels(len(predicted))) if is_renumbered else predicted
        has_names = classes is None and outcome not in method.drops_row_names
        return predicted if has_names else predicted.reset_index(drop=True)

    def fitted(self) -> pd.Series | pd.DataFrame:
        """The final model's fitted values if it has any in R, and else the predictions for the rows of the fit."""
        if self._estimate.method.has_fitted_values:
            return self.finalModel.fitted()
        predicted = self._predicted(None, "raw", None, "error")
        return self._as_in_r(predicted) if self._is_like_r else predicted

    def residuals(self) -> pd.Series | pd.DataFrame:
        """The final model's residuals, for a numeric response."""
        if self._estimate.classes is not None:
            raise StatclfError("train has residuals only for a numeric response. Ask its finalModel.")
        if self._estimate.method.has_fitted_values:
            return self.finalModel.residuals()
        rows = training_of(self).rows
        if self._is_like_r:  # R subtracts from the variable itself, even where the response is its log.
            return self.trainingData[OUTCOME].to_numpy()[rows.places] - self.fitted()
        return self._estimate.observed(rows) - self.fitted()


def train_result(frame: ModelFrame, estimate: TrainEstimate, **fields: Any) -> Train:
    return Train._of(frame, estimate, **fields)


@in_r.register
def _train_in_r(fit: Train) -> ListInR:
    entries = (
        "method modelInfo modelType results pred bestTune call dots metric control finalModel preProcess trainingData "
        "ptype resample resampledCM perfNames maximize yLimits times levels terms coefnames "
        "na.action contrasts xlevels"
    )
    has_formula = fit._design.has_formula
    has: dict[str, object] = dict.fromkeys(("terms", "coefnames", "xlevels"), has_formula)
    has["contrasts"] = has_formula and fit.xlevels
    has["na.action"] = training_of(fit).frame.omitted
    return ListInR(fit, "train train.formula" if has_formula else "train", entries, {"call": None}, has)
