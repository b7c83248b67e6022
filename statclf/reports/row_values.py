"""The columns that `augment` adds for each model, for new rows or, with None, for those of the fit."""

from functools import singledispatch
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.evaluation.cv_glmnet import CvGlmnetFit
from statclf.inference.influence import cooks_distance, hatvalues, rstandard
from statclf.inputs.frames import as_data, column_names
from statclf.inputs.vectors import as_number, as_numbers
from statclf.models.core.fit import Fit
from statclf.models.descent.logistic_gd import LogisticDescentFit
from statclf.models.descent.perceptron import PerceptronFit
from statclf.models.discriminant.discriminant import Discriminant, LeaveOneOut, Prediction
from statclf.models.discriminant.gaussian_mixture import GaussianMixture
from statclf.models.discriminant.lda import LdaPrediction
from statclf.models.discriminant.naive_bayes import NaiveBayes
from statclf.models.neighbours.knn_model import KnnClassifier, KnnRegression
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.regression.glm import GlmFit
from statclf.models.regression.lm import LmFit
from statclf.models.regression.multinom import MultinomFit
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.tree import names_in
from statclf.rlang.values import plain
from statclf.selection.subsets_fit import SubsetsFit

Added: TypeAlias = dict[str, Any]  # vectors that pair by position; the first is a Series


@singledispatch
def augmenter(x: Any, newdata: Any) -> Added:
    raise NotImplementedError


def _each(prefix: str, table: pd.DataFrame) -> Added:
    return {f"{prefix}{label}": column for label, column in table.items()}


def _residuals(x: Fit, newdata: Any, fitted: pd.Series) -> Added:
    """The response less the prediction, where the response is known."""
    if x._frame is None:
        if newdata is not None:
            return {}
        observed = as_numbers(x.call.arguments["y"], "y")
    elif newdata is None:
        observed = x._model_frame.padded(as_numbers(plain(x._model_frame.response), "The response"))[0]
    else:
        response = x.terms.response
        if response is None or not names_in(response) <= set(column_names(newdata, "newdata")):
            return {}
        evaluator = Evaluator(as_data(newdata, "newdata", names_in(response)), x._frame.design.memory, "the new data")
        observed = as_numbers(plain(evaluator.per_row(response)), "The response in newdata")
    return {".resid": observed - fitted.to_numpy()}


def _influence(x: LmFit | GlmFit, weights: pd.Series | None, type: str | None) -> Added:
    """The verbs leave out rows of weight zero. Those, like missing rows, have no sway on the fit."""
    deviances = x.residuals("deviance").to_numpy()
    counted = np.ones(len(deviances), bool) if weights is None else x._model_frame.padded(weights.to_numpy())[0] != 0

    def every(values: pd.Series, fill: float) -> np.ndarray:
        result = np.full(len(counted), fill)
        result[counted] = values.to_numpy()
        return result

    hat = every(hatvalues(x), 0.0)
    # A row that the fit must pass through takes a coefficient with it, and leaves the residuals as they are.
    matters = counted & ~np.isnan(deviances) & (hat < 1)
    with np.errstate(all="ignore"):
        without = (x.deviance - deviances**2 / (1 - hat)) / (x.df_residual - 1 or np.nan)
        sigma = np.sqrt(np.where(matters, without, x.deviance / (x.df_residual or np.nan)))
    return {
        ".hat": hat,
        ".sigma": sigma,
        ".cooksd": every(cooks_distance(x), 0.0),
        ".std_resid": every(rstandard(x, type=type), np.nan),
    }


@augmenter.register
def _lm(
    x: LmFit,
    newdata: Any,
    *,
    se_fit: bool = False,
    interval: str = "none",
    conf_level: float = 0.95,
    type_predict: str = "response",
) -> Added:
    one_of(type_predict, "For lm, type_predict", ("response",))
    result = x.predict(newdata, as_flag(se_fit, "se_fit"), interval=interval, level=as_level(conf_level))
    means = result.fit if se_fit else result
    added = {".fitted": means} if means.ndim == 1 else {".fitted": means.fit, ".lower": means.lwr, ".upper": means.upr}
    if se_fit:
        added[".se_fit"] = result.se_fit
    if newdata is not None:
        return added | _residuals(x, newdata, added[".fitted"])
    return added | {".resid": x.residuals()} | _influence(x, x.weights, None)


def as_level(conf_level: Any) -> float:
    if not 0 < as_number(conf_level, "conf_level") < 1:
        raise StatclfError(f"conf_level must lie between 0 and 1, such as 0.95, not {conf_level}.")
    return float(conf_level)


@augmenter.register
def _glm(
    x: GlmFit, newdata: Any, *, type_predict: str = "link", type_residuals: str | None = None, se_fit: bool = False
) -> Added:
    result = x.predict(newdata, one_of(type_predict, "type_predict", ("link", "response")), as_flag(se_fit, "se_fit"))
    added = {".fitted": result.fit, ".se_fit": result.se_fit} if se_fit else {".fitted": result}
    if newdata is not None:
        if type_residuals is not None:
            raise StatclfError("type_residuals does not apply with newdata: a glm has residuals only for its own rows.")
        return added
    type = one_of(type_residuals or "deviance", "type_residuals", ("deviance", "pearson"))
    return added | {".resid": x.residuals(type)} | _influence(x, x.prior_weights, type)


def _posterior(result: Prediction) -> Added:
    scores = _each(".", result.x) if isinstance(result, LdaPrediction) else {}
    return {".fitted": result.class_} | _each(".prob_", result.posterior) | scores


@augmenter.register
def _discriminant(x: Discriminant, newdata: Any) -> Added:
    return _posterior(x.predict(newdata))


@augmenter.register
def _left_out(x: LeaveOneOut, newdata: Any) -> Added:
    if newdata is not None:
        raise StatclfError("A result of CV=True has predictions only for its own rows. For newdata, fit without it.")
    return _posterior(x)


@augmenter.register
def _classifier(x: MultinomFit | NaiveBayes | KnnClassifier, newdata: Any) -> Added:
    return {".fitted": x._predicted(newdata)} | _each(".prob_", x._probabilities(newdata))


@augmenter.register
def _mixture(x: GaussianMixture, newdata: Any) -> Added:
    result = x.predict(newdata)
    doubt = 1 - result.posterior.to_numpy().max(axis=1)
    return {".class": result.class_, ".uncertainty": doubt} | _each(".prob_", result.posterior)


@augmenter.register
def _descent(x: LogisticDescentFit, newdata: Any, *, type_predict: str = "link") -> Added:
    return {".fitted": x.predict(newdata, one_of(type_predict, "type_predict", ("link", "response", "class")))}


@augmenter.register
def _perceptron(x: PerceptronFit, newdata: Any, *, type_predict: str = "class") -> Added:
    return {".fitted": x.predict(newdata, one_of(type_predict, "type_predict", ("class", "link")))}


@augmenter.register
def _knn_regression(x: KnnRegression, newdata: Any) -> Added:
    fitted = x.predict(newdata)
    return {".fitted": fitted} | _residuals(x, newdata, fitted)


@augmenter.register
def _subsets(x: SubsetsFit, newdata: Any, *, id: Any = None) -> Added:
    fitted = x.predict(newdata, id)
    if isinstance(fitted, list):
        raise StatclfError("augment() takes one model at a time. Give a single id.")
    return {".fitted": fitted} | _residuals(x, newdata, fitted)


@augmenter.register
def _glmnet(x: GlmnetFit, newdata: Any, *, s: Any = None, type_predict: str = "link", newoffset: Any = None) -> Added:
    type = one_of(type_predict, "type_predict", ("link", "response", "class"))
    if np.size(x.lambda_ if s is None else s) != 1:
        raise StatclfError("augment() takes one model of the path at a time. Give a single lambda as s.")
    fitted = x.predict(newdata, None if s is None else np.ravel(s).item(), type, newoffset=newoffset)
    if fitted.ndim == 2:
        return _each(".prob_" if type == "response" else ".fitted_", fitted)
    return {".fitted": fitted} | (_residuals(x, newdata, fitted) if x.family == "gaussian" else {})


@augmenter.register
def _cv_glmnet(
    x: CvGlmnetFit, newdata: Any, *, s: Any = "lambda.1se", type_predict: str = "link", newoffset: Any = None
) -> Added:
    return _glmnet(x.glmnet_fit, newdata, s=x._lambda(s), type_predict=type_predict, newoffset=newoffset)
