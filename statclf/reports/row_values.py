"""The columns that `augment` adds for each model.

An *augmenter* takes a fit and `newdata`, which is None for the fit's own rows. Its keyword-only arguments are the
options that `augment` accepts for that model. Any model that predicts has a default one.
"""

from functools import singledispatch
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, holding_warnings, one_of
from statclf.formulas.frame import ModelFrame
from statclf.inference.influence import cooks_distance, hatvalues, rstandard
from statclf.inputs.accepted import NewData, VectorLike
from statclf.inputs.records import as_new_data
from statclf.inputs.vectors import as_level, as_numbers
from statclf.models.components.prcomp import Prcomp
from statclf.models.core.classes import Classes
from statclf.models.core.fit import Fit, over_rows
from statclf.models.core.interface import design_of, level_of, one_model, rows_of
from statclf.models.core.levels import GivesMeans, IsPath, Predicts
from statclf.models.descent.logistic_gd import LogisticDescentFit
from statclf.models.descent.perceptron import PerceptronFit
from statclf.models.discriminant.discriminant import LeaveOneOut
from statclf.models.discriminant.lda import Lda
from statclf.models.discriminant.normal_classes import NormalClassesFit
from statclf.models.forests.forest_fit import RandomForest
from statclf.models.penalised.cv_glmnet_fit import CvGlmnetFit
from statclf.models.penalised.glmnet_fit import GlmnetFit, is_least_squares
from statclf.models.regression.family_estimate import Regression
from statclf.models.regression.glm_fit import GlmFit
from statclf.models.regression.lm_fit import LmFit
from statclf.models.regression.predictions import PredictionWithErrors
from statclf.models.subsets.subsets_fit import SubsetsFit
from statclf.printing.numbers import as_character
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.tree import names_in
from statclf.rlang.values import numbers, plain

Added: TypeAlias = dict[str, Any]  # The vectors pair by position, and the first is a Series with the row labels.


@singledispatch
def augmenter(x: object, newdata: NewData | None) -> Added:
    raise NotImplementedError


def prefixed(prefix: str, table: pd.DataFrame) -> Added:
    """Return the columns of a table under names such as `.prob_Yes`."""
    return {prefix + as_character(label): column for label, column in table.items()}


def _residuals(x: Fit, newdata: NewData | None, fitted: pd.Series) -> Added:
    """Return `.resid`, the response less the prediction, or nothing if the rows do not have the response."""
    design = design_of(x)
    response = design.terms.response
    if newdata is None:
        observed = rows_of(x).padded(numbers(rows_of(x).response))[0]
    elif response is None or not design.has_formula:
        return {}
    else:
        data, every_name = as_new_data(newdata, {*names_in(response), *design.names})
        if not names_in(response) <= set(every_name):
            return {}
        values = Evaluator(data, design.memory, "the new data").per_row(response)
        observed = as_numbers(plain(values), "The response in newdata")
    return {".resid": observed - fitted.to_numpy()}


def _classes(x: Fit, newdata: NewData | None, offset: VectorLike | None = None) -> Added:
    """Return `.class` and any probabilities, which every classifier adds, or nothing for a numeric response."""
    estimate = level_of(x, Predicts, "augment")
    classes = estimate.classes
    if classes is None:
        return {}
    return over_rows(x, newdata, lambda rows: _class_columns(estimate, classes, rows), offset=offset)


@singledispatch
def _class_columns(estimate: Predicts, classes: Classes, rows: ModelFrame) -> Added:
    return {".class": classes.labelled(estimate.predicted(rows), rows)}


@_class_columns.register
def _class_and_probabilities(estimate: GivesMeans, classes: Classes, rows: ModelFrame) -> Added:
    """The probabilities are computed once, so that the class agrees with them even where they involve random draws."""
    probabilities, codes = estimate.probabilities_and_classes(rows)
    return {".class": classes.labelled(codes, rows)} | prefixed(".prob_", classes.for_every_level(probabilities, rows))


@augmenter.register(Predicts)
def _any_model(x: Fit, newdata: NewData | None) -> Added:
    estimate = level_of(x, Predicts, "augment")
    if estimate.classes is not None:
        added = _classes(x, newdata)
        return {".fitted": added[".class"]} | added
    fitted = over_rows(x, newdata, lambda rows: rows.labelled(estimate.predicted(rows)))
    return {".fitted": fitted} | _residuals(x, newdata, fitted)


@augmenter.register
def _forest(x: RandomForest, newdata: NewData | None) -> Added:
    """The rows of the fit are predicted out of bag, as by `predict` and `fitted`."""
    if newdata is not None:
        return _any_model(x, newdata)
    if x.type == "regression":
        return {".fitted": x.predicted, ".resid": x.residuals()}
    return {".fitted": x.predicted, ".class": x.predicted} | prefixed(".prob_", x.fitted())


def _influence(x: Fit, type: str | None) -> Added:
    """Return the measures of each row's influence. `type` is that of the standardised residual.

    The functions that compute them leave out rows of weight zero, which like missing rows have no influence.
    """
    model = Regression.of(x)
    deviance = model.estimate.optimum.deviance
    df = model.estimate.df_residual
    deviances = model.rows.padded(model.residuals("deviance"))[0]
    is_counted = model.rows.padded(model.estimate.weights(model.rows))[0] != 0

    def for_every_row(values: pd.Series, fill: float) -> np.ndarray:
        result = np.full(len(is_counted), fill)
        result[is_counted] = values.to_numpy()
        return result

    hat = for_every_row(hatvalues(x), 0.0)
    # A row that the fit must pass through takes a coefficient with it, and leaves the residuals as they are.
    matters = is_counted & ~np.isnan(deviances) & (hat < 1)
    with np.errstate(all="ignore"):
        variance = deviance / df if df else np.nan
        variances_without = (deviance - deviances**2 / (1 - hat)) / (np.nan if df == 1 else df - 1)
        sigma = np.sqrt(np.where(matters, variances_without, variance))
    return {
        ".hat": hat,
        ".sigma": sigma,
        ".cooksd": for_every_row(cooks_distance(x), 0.0),
        ".std_resid": for_every_row(rstandard(x, type=type), np.nan),
    }


def _predicted_columns(result: pd.Series | pd.DataFrame | PredictionWithErrors) -> Added:
    """Name the parts of what `predict` gives for an `lm` or a `glm`."""
    if isinstance(result, PredictionWithErrors):
        return _predicted_columns(result.fit) | {".se_fit": result.se_fit}
    if result.ndim == 1:
        return {".fitted": result}
    return {".fitted": result["fit"], ".lower": result["lwr"], ".upper": result["upr"]}


@augmenter.register
def _lm(
    x: LmFit,
    newdata: NewData | None,
    *,
    se_fit: bool = False,
    interval: str = "none",
    conf_level: float = 0.95,
    type_predict: str = "response",
) -> Added:
    one_of(type_predict, "For lm, type_predict", ("response",))
    result = x.predict(newdata, as_flag(se_fit, "se_fit"), interval=interval, level=as_level(conf_level, "conf_level"))
    added = _predicted_columns(result)
    if newdata is not None:
        return added | _residuals(x, newdata, added[".fitted"])
    return added | {".resid": x.residuals()} | _influence(x, None)


@augmenter.register
def _glm(
    x: GlmFit,
    newdata: NewData | None,
    *,
    type_predict: str = "link",
    type_residuals: str | None = None,
    se_fit: bool = False,
) -> Added:
    result = x.predict(newdata, one_of(type_predict, "type_predict", ("link", "response")), as_flag(se_fit, "se_fit"))
    added = _predicted_columns(result)
    with holding_warnings():  # The prediction has given them already.
        classes = _classes(x, newdata)
    if newdata is not None:
        if type_residuals is not None:
            raise StatclfError("type_residuals does not apply with newdata: a glm has residuals only for its own rows.")
        return added | classes
    type = one_of(type_residuals or "deviance", "type_residuals", ("deviance", "pearson"))
    return added | {".resid": x.residuals(type)} | _influence(x, type) | classes


@augmenter.register
def _lda(x: Lda, newdata: NewData | None) -> Added:
    with holding_warnings():  # The classes give the same ones.
        scores = x.predict(newdata).x
    return _any_model(x, newdata) | prefixed(".", scores)


@augmenter.register
def _left_out(x: LeaveOneOut, newdata: NewData | None) -> Added:
    if newdata is not None:
        raise StatclfError("A result of CV=True has predictions only for its own rows. For newdata, fit without it.")
    return {".fitted": x.class_, ".class": x.class_} | prefixed(".prob_", x.posterior)


@augmenter.register
def _components(x: Prcomp, newdata: NewData | None) -> Added:
    return prefixed(".fitted", x.predict(newdata))


@augmenter.register
def _mixture(x: NormalClassesFit, newdata: NewData | None) -> Added:
    result = x.predict(newdata)
    uncertainty = 1 - result.posterior.to_numpy().max(axis=1)
    return {".class": result.class_, ".uncertainty": uncertainty} | prefixed(".prob_", result.posterior)


@augmenter.register
def _descent(x: LogisticDescentFit, newdata: NewData | None, *, type_predict: str = "link") -> Added:
    type = one_of(type_predict, "type_predict", ("link", "response", "class"))
    return {".fitted": x.predict(newdata, type)} | _classes(x, newdata)


@augmenter.register
def _perceptron(x: PerceptronFit, newdata: NewData | None, *, type_predict: str = "class") -> Added:
    type = one_of(type_predict, "type_predict", ("class", "link"))
    return {".fitted": x.predict(newdata, type)} | _classes(x, newdata)


@augmenter.register
def _subsets(x: SubsetsFit, newdata: NewData | None, *, id: Any = None) -> Added:
    fitted = x.predict(newdata, id)
    if isinstance(fitted, list):
        raise StatclfError("augment() takes one model at a time. Give a single id.")
    return {".fitted": fitted} | _residuals(x, newdata, fitted)


@augmenter.register
def _glmnet(
    x: GlmnetFit, newdata: NewData | None, *, s: Any = None, type_predict: str = "link", newoffset: Any = None
) -> Added:
    type = one_of(type_predict, "type_predict", ("link", "response", "class"))
    if np.size(x.lambda_ if s is None else s) != 1:
        raise StatclfError("augment() takes one model of the path at a time. Give a single lambda as s.")
    chosen = None if s is None else np.ravel(s).item()
    fitted = x.predict(newdata, chosen, type, newoffset=newoffset)
    if x.classnames is None:
        residuals = _residuals(x, newdata, fitted) if is_least_squares(x) else {}
        return {".fitted": fitted} | residuals
    classes = _classes(one_model(x, chosen), newdata, newoffset)
    if fitted.ndim == 1:
        return {".fitted": fitted} | classes
    if type == "response":
        return classes  # The fitted values of a multinomial model would only repeat the probabilities.
    return prefixed(".fitted_", fitted) | classes


@augmenter.register
def _cv_glmnet(
    x: CvGlmnetFit, newdata: NewData | None, *, s: Any = "lambda.1se", type_predict: str = "link", newoffset: Any = None
) -> Added:
    chosen = level_of(x, IsPath, "augment").lambda_of(s)
    return _glmnet(x.glmnet_fit, newdata, s=chosen, type_predict=type_predict, newoffset=newoffset)
