"""The columns that `augment` adds for each model, for new rows or, with None, for those of the fit."""

from functools import singledispatch
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, give_warnings, holding_warnings, one_of
from statclf.formulas.frame import ModelFrame
from statclf.inference.influence import cooks_distance, hatvalues, rstandard
from statclf.inputs.accepted import NewData, VectorLike
from statclf.inputs.records import as_new_data
from statclf.inputs.vectors import as_level, as_numbers
from statclf.models.components.prcomp import Prcomp
from statclf.models.core.fit import Fit, over_rows
from statclf.models.core.interface import design_of, level_of, one_model, rows_of
from statclf.models.core.levels import GivesMeans, IsPath, Predicts
from statclf.models.descent.logistic_gd import LogisticDescentFit
from statclf.models.descent.perceptron import PerceptronFit
from statclf.models.discriminant.discriminant import LeaveOneOut
from statclf.models.discriminant.gaussian_mixture import NormalClassesFit
from statclf.models.discriminant.lda import Lda
from statclf.models.penalised.cv_glmnet import CvGlmnetFit
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.regression.family_estimate import HasFamily, Regression
from statclf.models.regression.glm import GlmFit
from statclf.models.regression.lm import LmFit
from statclf.models.subsets.subsets_fit import SubsetsFit
from statclf.printing.numbers import as_character
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.tree import names_in
from statclf.rlang.values import numbers, plain

Added: TypeAlias = dict[str, Any]  # vectors that pair by position; the first is a Series


@singledispatch
def augmenter(x: Any, newdata: NewData | None) -> Added:
    raise NotImplementedError


def _each(prefix: str, table: pd.DataFrame) -> Added:
    return {prefix + as_character(label): column for label, column in table.items()}


def _residuals(x: Fit, newdata: NewData | None, fitted: pd.Series) -> Added:
    """The response less the prediction, where the response is known."""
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
        observed = as_numbers(
            plain(Evaluator(data, design.memory, "the new data").per_row(response)), "The response in newdata"
        )
    return {".resid": observed - fitted.to_numpy()}


def _classes(x: Fit, newdata: NewData | None, offset: VectorLike | None = None) -> Added:
    """What every classifier adds. The classes follow from the same probabilities, and so from the same draws."""
    estimate = level_of(x, Predicts, "augment")
    classes = estimate.classes
    if classes is None:
        return {}

    def of_rows(rows: ModelFrame) -> Added:
        if not isinstance(estimate, GivesMeans):
            return {".class": classes.labelled(estimate.predicted(rows), rows)}
        means = estimate.means(rows)
        return {".class": classes.labelled(estimate.decided(means), rows)} | _each(
            ".prob_", classes.for_every_level(means, rows)
        )

    with holding_warnings() as held:
        added = over_rows(x, newdata, of_rows, offset=offset)
    give_warnings(held if not isinstance(estimate, HasFamily) else ())  # A glm's own prediction gives them.
    return added


@augmenter.register(Predicts)
def _any_model(x: Fit, newdata: NewData | None) -> Added:
    estimate = level_of(x, Predicts, "augment")
    if estimate.classes is not None:
        added = _classes(x, newdata)
        return {".fitted": added[".class"]} | added
    fitted = over_rows(x, newdata, lambda rows: rows.labelled(estimate.predicted(rows)))
    return {".fitted": fitted} | _residuals(x, newdata, fitted)


def _influence(x: Fit, type: str | None) -> Added:
    """The verbs leave out rows of weight zero. Those, like missing rows, have no sway on the fit."""
    model = Regression.of(x)
    deviance = model.estimate.optimum.deviance
    df = model.estimate.df_residual
    deviances = model.rows.padded(model.residuals("deviance"))[0]
    counted = model.rows.padded(model.estimate.weights(model.rows))[0] != 0

    def every(values: pd.Series, fill: float) -> np.ndarray:
        result = np.full(len(counted), fill)
        result[counted] = values.to_numpy()
        return result

    hat = every(hatvalues(x), 0.0)
    # A row that the fit must pass through takes a coefficient with it, and leaves the residuals as they are.
    matters = counted & ~np.isnan(deviances) & (hat < 1)
    with np.errstate(all="ignore"):
        without = (deviance - deviances**2 / (1 - hat)) / (df - 1 or np.nan)
        sigma = np.sqrt(np.where(matters, without, deviance / (df or np.nan)))
    return {
        ".hat": hat,
        ".sigma": sigma,
        ".cooksd": every(cooks_distance(x), 0.0),
        ".std_resid": every(rstandard(x, type=type), np.nan),
    }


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
    means = result.fit if se_fit else result
    added = {".fitted": means} if means.ndim == 1 else {".fitted": means.fit, ".lower": means.lwr, ".upper": means.upr}
    if se_fit:
        added[".se_fit"] = result.se_fit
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
    added = {".fitted": result.fit, ".se_fit": result.se_fit} if se_fit else {".fitted": result}
    if newdata is not None:
        if type_residuals is not None:
            raise StatclfError("type_residuals does not apply with newdata: a glm has residuals only for its own rows.")
        return added | _classes(x, newdata)
    type = one_of(type_residuals or "deviance", "type_residuals", ("deviance", "pearson"))
    return added | {".resid": x.residuals(type)} | _influence(x, type) | _classes(x, None)


@augmenter.register
def _lda(x: Lda, newdata: NewData | None) -> Added:
    with holding_warnings():
        scores = x.predict(newdata).x
    return _any_model(x, newdata) | _each(".", scores)


@augmenter.register
def _left_out(x: LeaveOneOut, newdata: NewData | None) -> Added:
    if newdata is not None:
        raise StatclfError("A result of CV=True has predictions only for its own rows. For newdata, fit without it.")
    return {".fitted": x.class_, ".class": x.class_} | _each(".prob_", x.posterior)


@augmenter.register
def _components(x: Prcomp, newdata: NewData | None) -> Added:
    return _each(".fitted", x.predict(newdata))


@augmenter.register
def _mixture(x: NormalClassesFit, newdata: NewData | None) -> Added:
    result = x.predict(newdata)
    doubt = 1 - result.posterior.to_numpy().max(axis=1)
    return {".class": result.class_, ".uncertainty": doubt} | _each(".prob_", result.posterior)


@augmenter.register
def _descent(x: LogisticDescentFit, newdata: NewData | None, *, type_predict: str = "link") -> Added:
    return {
        ".fitted": x.predict(newdata, one_of(type_predict, "type_predict", ("link", "response", "class")))
    } | _classes(x, newdata)


@augmenter.register
def _perceptron(x: PerceptronFit, newdata: NewData | None, *, type_predict: str = "class") -> Added:
    return {".fitted": x.predict(newdata, one_of(type_predict, "type_predict", ("class", "link")))} | _classes(
        x, newdata
    )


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
    fitted = x.predict(newdata, None if s is None else np.ravel(s).item(), type, newoffset=newoffset)
    if x.classnames is None:
        return {".fitted": fitted} | (_residuals(x, newdata, fitted) if x.family == "gaussian" else {})
    own = {".fitted": fitted} if fitted.ndim == 1 else {} if type == "response" else _each(".fitted_", fitted)
    return own | _classes(one_model(x, None if s is None else np.ravel(s).item()), newdata, newoffset)


@augmenter.register
def _cv_glmnet(
    x: CvGlmnetFit, newdata: NewData | None, *, s: Any = "lambda.1se", type_predict: str = "link", newoffset: Any = None
) -> Added:
    chosen = level_of(x, IsPath, "augment").lambda_of(s)
    return _glmnet(x.glmnet_fit, newdata, s=chosen, type_predict=type_predict, newoffset=newoffset)
