"""How the error of `pcr` or `plsr` changes with the number of components."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table
from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.inputs.accepted import NewData, VectorLike
from statclf.inputs.records import as_new_data
from statclf.inputs.results import ListInR, in_r
from statclf.models.components.regression import ComponentRegression, model_names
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

_CURVES = result("mvrVal", val=Kind(printout_differs="R gives each model's numbers their own decimals."))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ValidationCurves(Record):
    """As in R, `val` has three ways: the estimate, the response and the model. `comps` are the models' sizes."""

    val: Table
    type: str
    comps: np.ndarray

    def __repr__(self) -> str:
        estimates, _, models = self.val.labels
        values = self.val.to_numpy(float)[:, 0]
        if len(estimates) == 1:
            return named_vector_text(models, values[0], 4, gap=2)
        return matrix_text(pd.DataFrame(values, list(estimates), list(models)), digits=4, gap=2)


@in_r.register
def _curves_in_r(curves: ValidationCurves) -> ListInR:
    return ListInR(curves, "mvrVal", "val type comps cumulative call", {"cumulative": lambda: True})


def _checked(fit: object, verb: str) -> ComponentRegression:
    if not isinstance(fit, ComponentRegression):
        raise StatclfError(f"{verb}() needs a fit of pcr or plsr, not {kind_of_result(fit)}.")
    return fit


def _test_errors(fit: ComponentRegression, newdata: NewData) -> tuple[np.ndarray, float]:
    """The mean squares on the complete new rows, and the variance of their response."""
    rows = new_rows_of(fit, newdata)
    response = fit.terms.response
    assert response is not None
    table, names = as_new_data(newdata, names_in(response))
    y = numbers(Evaluator(table, fit._design.memory, NEW_DATA, every_name=names).per_row(response))[rows.places]
    errors = (rows.of_predictors(fit._estimate.predictions) - y[:, None])[~np.isnan(y)]
    if not len(errors):
        raise StatclfError("newdata has no complete row.")
    return np.mean(errors**2, axis=0), float(np.nanvar(y))


def curves(
    kind: str,
    object: object,
    estimate: object,
    newdata: NewData | None,
    ncomp: VectorLike | float | None,
    intercept: bool,
) -> ValidationCurves:
    fit = _checked(object, kind)
    errors = dict(fit._errors)
    variances = dict.fromkeys(errors, errors["train"][0])
    if newdata is not None:
        errors["test"], variances["test"] = _test_errors(fit, newdata)
    if kind == "R2":
        errors.pop("adjCV", None)
    if estimate is None:
        chosen = ["test"] if "test" in errors else [name for name in errors if name != "train"] or ["train"]
    else:
        given = np.atleast_1d(np.asarray(estimate)).tolist()
        chosen = (
            list(errors)
            if given == ["all"]
            else [one_of(name, "estimate, for this fit and data,", errors) for name in given]
        )
    sizes = fit._estimate.sizes(ncomp)
    sizes = np.append(0, sizes) if as_flag(intercept, "intercept") else sizes
    values = np.array([1 - errors[name] / variances[name] if kind == "R2" else errors[name] for name in chosen])
    values = (np.sqrt(values) if kind == "RMSEP" else values)[:, None, sizes]
    labels = [chosen, [fit._design.response_label], model_names(sizes)]
    return ValidationCurves(val=Table(values, labels, ("estimate", "response", "model")), type=kind, comps=sizes)


@r_function("pls::MSEP", returns=_CURVES)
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
    return curves("MSEP", object, estimate, newdata, ncomp, intercept)


@r_function("pls::RMSEP", returns=_CURVES)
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
    return curves("RMSEP", object, estimate, newdata, ncomp, intercept)


@r_function("pls::R2", returns=_CURVES)
def R2(
    object: ComponentRegression,
    estimate: str | VectorLike | None = None,
    newdata: NewData | None = None,
    ncomp: VectorLike | float | None = None,
    *,
    intercept: bool = True,
) -> ValidationCurves:
    """The share of variance that is explained, estimated as by `MSEP`.

    >>> R2(pcr("mpg ~ disp + hp", data=data("mtcars"), validation="LOO"))
    (Intercept)      1 comps      2 comps
       -0.06556      0.70738      0.69454
    """
    return curves("R2", object, estimate, newdata, ncomp, intercept)


@r_function("pls::explvar")
def explvar(object: ComponentRegression) -> pd.Series:
    """The percentage of the predictors' variance that each component holds.

    >>> rprint(explvar(pcr("mpg ~ disp + hp", data=data("mtcars"))))
       Comp 1    Comp 2
    92.758288  7.241712
    """
    fit = _checked(object, "explvar")
    return 100 * fit.Xvar / fit.Xtotvar
