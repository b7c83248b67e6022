"""The result of `cv_glmnet`: the cross-validated measure at each lambda, and the path fitted to all the rows."""

from dataclasses import replace
from functools import cached_property
from typing import Literal, overload

import numpy as np
import pandas as pd

from statclf.inputs.accepted import MatrixLike, NewData, VectorLike
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.call import Call
from statclf.models.core.fit import Fit, lazy_figure, training_of
from statclf.models.core.replay import Replay
from statclf.models.core.training import Training
from statclf.models.penalised.glmnet import glmnet
from statclf.models.penalised.glmnet_estimate import GlmnetEstimate, glmnet_replay
from statclf.models.penalised.glmnet_fit import GlmnetFit, call_line
from statclf.models.penalised.layouts import Lambdas, Nonzero
from statclf.printing.coefficients import anova_table_text
from statclf.printing.matrices import heading_of, marked_as_matrix, with_heading
from statclf.printing.numbers import report_digits
from statclf.rownumbers import RowNumbers


@frozen_dataclass
class TrainingWithFolds(Training):
    """The results that have a value for each row are kept with the training data, so that no saved file holds them."""

    foldid: np.ndarray
    held_out: pd.Series | pd.DataFrame | None


@frozen_dataclass
class CvGlmnetFit(Fit):
    """The measure `cvm` and its standard error `cvsd` for each lambda, and the path of all the rows."""

    cvm: np.ndarray
    cvsd: np.ndarray
    name: str  # the title of the measure
    _estimate: GlmnetEstimate
    _best_positions: tuple[int, int]  # of lambda_min and lambda_1se on the path, from 0

    @cached_property
    def glmnet_fit(self) -> GlmnetFit:
        """The path of all the rows, with the call of `glmnet` that gives it."""
        training = None
        if self._training is not None:
            training = Training(frame=self._training.frame, replay=glmnet_replay(self))
        return GlmnetFit(
            call=self._glmnet_call,
            _design=self._design,
            _estimate=replace(self._estimate, chosen=None, named_lambdas={}),
            _training=training,
            _figures={"like_r": True} if self._is_like_r else {},
        )

    @lazy_figure
    def _glmnet_call(self) -> Call:
        """The call that `glmnet_fit` prints. It is saved with the fit, since a loaded fit has no arguments."""
        return glmnet_replay(self).call()

    @property
    def _training_with_folds(self) -> TrainingWithFolds:
        training = training_of(self, reads_rows=False)
        assert isinstance(training, TrainingWithFolds)
        return training

    @property
    def foldid(self) -> np.ndarray:
        """The fold of each row."""
        return self._training_with_folds.foldid

    @property
    def fit_preval(self) -> pd.DataFrame | None:
        """With `keep=True`, the held-out linear predictors."""
        return self._training_with_folds.held_out

    @property
    def index(self) -> RowNumbers:
        """The positions of lambda_min and lambda_1se on the path, counted from 1."""
        return RowNumbers([position + 1 for position in self._best_positions])

    @property
    def lambda_(self) -> np.ndarray:
        """The lambdas of the path, in falling order."""
        return self._estimate.path.lambdas.copy()

    @property
    def lambda_min(self) -> float:
        """The largest lambda with the best measure."""
        return float(self.lambda_[self._best_positions[0]])

    @property
    def lambda_1se(self) -> float:
        """The largest lambda whose measure is within one standard error of the best."""
        return float(self.lambda_[self._best_positions[1]])

    @property
    def cvup(self) -> np.ndarray:
        """The measure plus its standard error."""
        return self.cvm + self.cvsd

    @property
    def cvlo(self) -> np.ndarray:
        """The measure less its standard error."""
        return self.cvm - self.cvsd

    @property
    def nzero(self) -> np.ndarray:
        """The number of nonzero coefficients; for a multinomial fit, its median over the classes, rounded up."""
        return np.ceil(np.median(self.glmnet_fit.dfmat, axis=0)).astype(int)

    def deviance(self) -> np.ndarray:
        """The deviance of the path of all the rows, at each lambda."""
        return self.glmnet_fit.deviance()

    def fitted(self, s: VectorLike | float | str = "lambda.1se") -> pd.Series | pd.DataFrame:
        """The fitted means or probabilities of the rows of the fit, at "lambda.1se", at "lambda.min" or at numbers."""
        return self.predict(None, s, type="response")

    def coef(
        self,
        s: VectorLike | float | str = "lambda.1se",
        exact: bool = False,
        *,
        x: MatrixLike | None = None,
        y: VectorLike | None = None,
    ) -> pd.Series | pd.DataFrame:
        """The coefficients at "lambda.1se", at "lambda.min" or at numbers, as for a `glmnet` fit."""
        return self.predict(s=s, type="coefficients", exact=exact, x=x, y=y)

    @overload
    def predict(
        self,
        newx: NewData | None = None,
        s: VectorLike | float | str = "lambda.1se",
        *,
        type: Literal["nonzero"],
        exact: bool = False,
        x: MatrixLike | None = None,
        y: VectorLike | None = None,
    ) -> Nonzero: ...

    @overload
    def predict(
        self,
        newx: NewData | None = None,
        s: VectorLike | float | str = "lambda.1se",
        type: str = "link",
        exact: bool = False,
        newoffset: VectorLike | None = None,
        *,
        x: MatrixLike | None = None,
        y: VectorLike | None = None,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame: ...

    def predict(
        self,
        newx: NewData | None = None,
        s: VectorLike | float | str = "lambda.1se",
        type: str = "link",
        exact: bool = False,
        newoffset: VectorLike | None = None,
        *,
        x: MatrixLike | None = None,
        y: VectorLike | None = None,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame | Nonzero:
        """Predictions at "lambda.1se", at "lambda.min" or at numbers, as for a `glmnet` fit."""
        lambdas = self._estimate.named_lambda(s) if isinstance(s, str) else s
        result = self.glmnet_fit.predict(newx, lambdas, type, exact, newoffset, x=x, y=y, cutoff=cutoff, unseen=unseen)
        if not isinstance(s, str):
            return result
        # As in R, a result at a named lambda is headed by that name, and not by the number.
        if self._is_like_r and isinstance(result, pd.DataFrame) and result.shape[1] == 1:
            return result.set_axis([s], axis=1)
        if isinstance(result, pd.Series) and heading_of(result):
            return with_heading(result, s)
        return result

    def _printout(self, digits: int | None = None) -> str:
        numbers = np.arange(1, len(self.cvm) + 1)
        every_lambda = pd.DataFrame(
            {"Lambda": self.lambda_, "Index": numbers, "Measure": self.cvm, "SE": self.cvsd, "Nonzero": self.nzero}
        )
        best = every_lambda.iloc[list(self._best_positions)].set_axis(["min", "1se"])
        return f"{call_line(self.call)}\n\nMeasure: {self.name}\n\n{anova_table_text(best, report_digits(digits))}"

    def __repr__(self) -> str:
        return self._printout()


@glmnet_replay.register
def _without_cross_validation(fit: CvGlmnetFit) -> Replay:
    """The call of `cv_glmnet` as a call of `glmnet`, without the arguments that concern the folds."""
    replay = training_of(fit).replay
    plain = Replay(glmnet)
    removals = dict.fromkeys(replay.arguments.keys() - plain.parameters, None)
    return replace(replay.changed(**removals), function=plain.function, style=plain.style)


@in_r.register
def _validation_in_r(fit: CvGlmnetFit) -> ListInR:
    """The fit as the list that it is in R, for ported scripts."""
    entries = "lambda cvm cvsd cvup cvlo nzero call name glmnet.fit fit.preval foldid lambda.min lambda.1se index"
    titles = fit._estimate.family.measures
    forms = {
        "name": lambda: pd.Series({measure: title for measure, title in titles.items() if title == fit.name}),
        "nzero": lambda: pd.Series(fit.nzero, Lambdas.of_path(fit.lambda_).labels),
        "index": lambda: marked_as_matrix(pd.DataFrame({"Lambda": fit.index.to_numpy()}, ["min", "1se"])),
    }
    is_kept = fit._training is not None and fit.fit_preval is not None
    return ListInR(fit, "cv.glmnet", entries, forms, {"fit.preval": is_kept, "foldid": is_kept})
