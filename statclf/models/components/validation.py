"""How the error of a `pcr` or `plsr` fit changes with its number of components: `MSEP`, `RMSEP`, `R2` and `explvar`.

As in R's package pls, an *estimate* is a way of measuring that error: "train" on the rows of the fit, "CV" by
cross-validation, "adjCV" the same with its bias corrected, and "test" on new rows. A model's *size* is its number of
components, and the model of size 0 predicts the mean.
"""

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table
from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.inputs.accepted import NewData, VectorLike
from statclf.inputs.records import as_new_data
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.components.regression_estimate import model_names
from statclf.models.components.regression_fit import ComponentRegression
from statclf.models.core.fit import new_rows_of
from statclf.models.core.interface import kind_of_result
from statclf.models.core.record import Record
from statclf.printing.matrices import matrix_text
from statclf.printing.vectors import named_vector_text
from statclf.rlang.evaluator import NEW_DATA, Evaluator
from statclf.rlang.kinds import Kind, result
from statclf.rlang.records import r_function
from statclf.rlang.tree import names_in
from statclf.rlang.values import numbers

CURVES = result("mvrVal", val=Kind(printout_differs="R gives each model's numbers their own decimals."))


@frozen_dataclass
class ValidationCurves(Record):
    """As in R, `val` has three dimensions: the estimate, the response and the model. `comps` are the models' sizes."""

    val: Table
    type: str  # "MSEP", "RMSEP" or "R2"
    comps: np.ndarray

    def __repr__(self) -> str:
        estimates, _, models = self.val.labels
        values = self.val.to_numpy(float)[:, 0]
        if len(estimates) == 1:
            return named_vector_text(models, values[0], 4, gap=2)
        return matrix_text(pd.DataFrame(values, list(estimates), list(models)), digits=4, gap=2)


@in_r.register
def _curves_in_r(curves: ValidationCurves) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    return ListInR(curves, "mvrVal", "val type comps cumulative call", {"cumulative": lambda: True})


@r_function("pls::MSEP", returns=CURVES)
def MSEP(
    object: ComponentRegression,
    estimate: str | VectorLike | None = None,
    newdata: NewData | None = None,
    ncomp: VectorLike | float | None = None,
    *,
    intercept: bool = True,
) -> ValidationCurves:
    """The mean squared error of prediction of a `pcr` or `plsr` fit, for each number of components.

    `estimate` is any of "train", "CV", "adjCV" and "test", or "all". By default it is "test" if there is `newdata`, and
    else that of cross-validation if the fit had one.

    >>> MSEP(pcr("mpg ~ disp + hp", data=data("mtcars"), validation="LOO"))
           (Intercept)  1 comps  2 comps
    CV            37.5    10.30    10.75
    adjCV         37.5    10.28    10.72
    """
    return validation_curves("MSEP", object, estimate, newdata, ncomp, intercept)


@r_function("pls::RMSEP", returns=CURVES)
def RMSEP(
    object: ComponentRegression,
    estimate: str | VectorLike | None = None,
    newdata: NewData | None = None,
    ncomp: VectorLike | float | None = None,
    *,
    intercept: bool = True,
) -> ValidationCurves:
    """The square root of `MSEP`.

    >>> RMSEP(pcr("mpg ~ disp + hp", data=data("mtcars"), validation="LOO"))
           (Intercept)  1 comps  2 comps
    CV           6.123    3.209    3.279
    adjCV        6.123    3.205    3.274
    """
    return validation_curves("RMSEP", object, estimate, newdata, ncomp, intercept)


def R2(
    object: ComponentRegression,
    estimate: str | VectorLike | None = None,
    newdata: NewData | None = None,
    ncomp: VectorLike | float | None = None,
    *,
    intercept: bool = True,
) -> ValidationCurves:
    """The form of the public `R2` that takes a fit: the share of variance explained, estimated as by `MSEP`."""
    return validation_curves("R2", object, estimate, newdata, ncomp, intercept)


@r_function("pls::explvar")
def explvar(object: ComponentRegression) -> pd.Series:
    """The percentage of the predictors' variance that each component holds.

    >>> rprint(explvar(pcr("mpg ~ disp + hp", data=data("mtcars"))))
       Comp 1    Comp 2
    92.758288  7.241712
    """
    fit = _as_component_regression(object, "explvar")
    return 100 * fit.Xvar / fit.Xtotvar


def validation_curves(
    measure: str,
    object: object,
    estimate: str | VectorLike | None,
    newdata: NewData | None,
    ncomp: VectorLike | float | None,
    intercept: bool,
) -> ValidationCurves:
    """The result of `MSEP`, `RMSEP` or `R2`, whichever `measure` names."""
    fit = _as_component_regression(object, measure)
    errors = dict(fit._mean_squared_errors)
    # R² compares an error with the variance of the response in the same rows.
    variances = dict.fromkeys(errors, errors["train"][0])
    if newdata is not None:
        errors["test"], variances["test"] = _test_errors(fit, newdata)

    if measure == "R2":
        # pls has no adjusted R².
        by_estimate = {name: 1 - errors[name] / variances[name] for name in errors if name != "adjCV"}
    elif measure == "RMSEP":
        by_estimate = {name: np.sqrt(errors[name]) for name in errors}
    else:
        by_estimate = errors
    estimates = _read_estimates(estimate, list(by_estimate))
    sizes = fit._estimate.read_sizes(ncomp)
    if as_flag(intercept, "intercept"):
        sizes = np.append(0, sizes)

    values = np.array([by_estimate[name] for name in estimates])[:, None, sizes]
    labels = [estimates, [fit._design.response_label], model_names(sizes)]
    return ValidationCurves(val=Table(values, labels, ("estimate", "response", "model")), type=measure, comps=sizes)


def _as_component_regression(fit: object, verb: str) -> ComponentRegression:
    if not isinstance(fit, ComponentRegression):
        raise StatclfError(f"{verb}() needs a fit of pcr or plsr, not {kind_of_result(fit)}.")
    return fit


def _read_estimates(given: str | VectorLike | None, available: list[str]) -> list[str]:
    """The estimates that were asked for, or by default the most honest of those available."""
    if given is None:
        if "test" in available:
            return ["test"]
        cross_validated = [name for name in available if name != "train"]
        return cross_validated if cross_validated else ["train"]
    names = np.atleast_1d(np.asarray(given)).tolist()
    if names == ["all"]:
        return available
    return [one_of(name, "estimate, for this fit and data,", available) for name in names]


def _test_errors(fit: ComponentRegression, newdata: NewData) -> tuple[np.ndarray, float]:
    """The mean squared error of each size on the complete new rows, and the variance of their response."""
    rows = new_rows_of(fit, newdata)
    y = _new_response(fit, newdata)[rows.places]
    predictions = rows.of_predictors(fit._estimate.predictions)
    errors = (predictions - y[:, None])[~np.isnan(y)]
    if not len(errors):
        raise StatclfError("newdata has no complete row.")
    return np.mean(errors**2, axis=0), float(np.nanvar(y))


def _new_response(fit: ComponentRegression, newdata: NewData) -> np.ndarray:
    """The left side of the fit's formula, such as log(y), evaluated in every new row."""
    response = fit.terms.response
    assert response is not None
    table, names = as_new_data(newdata, names_in(response))
    evaluator = Evaluator(table, fit._design.memory, NEW_DATA, every_name=names)
    return numbers(evaluator.per_row(response))
