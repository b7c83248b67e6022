"""broom's three verbs as a script knows them: tibbles with R's columns, in R's spelling and order."""

import re
from dataclasses import replace
from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.frames import is_numbering
from statclf.base.tibbles import is_tibble
from statclf.errors import one_of
from statclf.evaluation.bootstrap import Boot
from statclf.evaluation.confusion import ConfusionMatrix
from statclf.inference.coefficient_tests import CoefficientTests
from statclf.inference.multiple_comparisons import TukeyIntervals
from statclf.inference.table import AnovaTable
from statclf.inference.test_result import TestResult
from statclf.inputs.frames import as_data
from statclf.models.components.prcomp import Prcomp
from statclf.models.core.interface import rows_of
from statclf.models.penalised.cv_glmnet_fit import CvGlmnetFit
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.regression.aov import AovFit
from statclf.models.regression.glm_fit import GlmFit
from statclf.models.regression.lm_fields import variables_of
from statclf.models.regression.multinom_fit import MultinomFit
from statclf.models.regression.polr_fit import PolrFit
from statclf.models.subsets.subsets_fit import SubsetsFit
from statclf.packages.dplyr.frames import Frame
from statclf.packages.tibble.making import columns_of, new_tibble
from statclf.packages.tibble.row_names import label_texts
from statclf.reports import broom
from statclf.rlang.kinds import NUMBER, TIBBLE, Kind
from statclf.rlang.records import METHODS, tidyverse_function
from statclf.rlang.results import Given
from statclf.rlang.values import Matrix

_SCORES = ("u", "samples", "scores", "x")
_LOADINGS = ("v", "rotation", "loadings", "variables")
_VARIANCES = ("d", "eigenvalues", "pcs")


def _as_tibble(table: Frame) -> Frame:
    return new_tibble(columns_of(table), "minimal", len(table))


def _with_dots(table: Frame) -> Frame:
    return table.rename(columns=lambda name: "X.Df" if name == "#Df" else name.replace("_", "."))


def _kind_of_tidy(given: Given) -> Kind:
    intervals = METHODS.get(("confint", given.first.r_class))
    has_limits = intervals is not None and "conf_int" in given and given["conf_int"].value is not False
    kind = replace(TIBBLE, values_differ=intervals.kind(given).values_differ) if intervals and has_limits else TIBBLE
    if given.first.r_class not in ("lm", "glm"):
        return kind
    numbers = dict.fromkeys(["estimate", "std.error", "statistic", "p.value"], NUMBER.values())
    return replace(kind, entries={"term": Kind(mode="text", is_complete=True), **numbers})


def _given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


@tidyverse_function("broom::tidy", "generics::tidy", returns=_kind_of_tidy)
def tidy(
    x: object,
    conf_int: bool | str = False,
    conf_level: float = 0.95,
    exponentiate: bool = False,
    *,
    conf_method: str | None = None,
    return_zeros: bool | None = None,
    by_class: bool | None = None,
    matrix: str | None = None,
) -> Frame:
    """A tibble with a row for each parameter of a model or each test, under R's names, such as `p.value`.

    Of `prcomp`, `matrix` chooses the "scores", "loadings" or "eigenvalues". The rest is as for `statclf.tidy`.
    """
    options = _given(conf_method=conf_method, return_zeros=return_zeros, by_class=by_class, matrix=matrix)
    return _as_tibble(_tidied(x, conf_int=conf_int, conf_level=conf_level, exponentiate=exponentiate, **options))


@singledispatch
def _tidied(x: object, **options: Any) -> Frame:
    """A result is registered here if R gives it other columns than statclf's own `tidy` does, or another order."""
    return _own_table(x, options)


def _own_table(x: object, options: dict[str, Any], columns: str = "") -> Frame:
    """With only those of the `columns` that it has, if any are listed."""
    table = _with_dots(broom.tidy(x, **options))
    return table[[name for name in columns.split() if name in table.columns]] if columns else table


@_tidied.register
def _test(x: TestResult | AnovaTable | AovFit | TukeyIntervals, **options: Any) -> Frame:
    """R ignores `conf.int` here, since a test has its limits in any case or has no estimates."""
    return _own_table(x, options if isinstance(x, CoefficientTests) else options | {"conf_int": False})


@_tidied.register
def _multinom(x: MultinomFit, **options: Any) -> Frame:
    return _own_table(x, options, "y.level term estimate std.error statistic p.value conf.low conf.high")


@_tidied.register
def _polr(x: PolrFit, **options: Any) -> Frame:
    table = _own_table(x, options, "term estimate std.error statistic conf.low conf.high coef.type")
    limits = table.filter(like="conf.")
    return table.assign(**{name: limits[name].mask(table["coef.type"] == "scale") for name in limits.columns})


@_tidied.register
def _glmnet(x: GlmnetFit, **options: Any) -> Frame:
    return _own_table(x, options, "class term step estimate lambda dev.ratio")


@_tidied.register
def _cv_glmnet(x: CvGlmnetFit, **options: Any) -> Frame:
    return _own_table(x, options | {"conf_int": False}, "lambda estimate std.error conf.low conf.high nzero")


@_tidied.register
def _confusion(x: ConfusionMatrix, **options: Any) -> Frame:
    return _own_table(x, options, "term class estimate conf.low conf.high p.value")


@_tidied.register
def _boot(x: Boot, **options: Any) -> Frame:
    names = "term" if isinstance(x.t0, pd.Series) else ""
    table = _own_table(x, options, f"{names} estimate bias std.error conf.low conf.high")
    return table.rename(columns={"estimate": "statistic"})


@_tidied.register
def _subsets(x: SubsetsFit, **options: Any) -> Frame:
    """The other columns are named for the user's variables, and R has an underscore in mallows_cp."""
    return broom.tidy(x.summary(), **options).rename(
        columns={"r_squared": "r.squared", "adj_r_squared": "adj.r.squared"}
    )


@_tidied.register
def _components(x: Prcomp, *, conf_int: bool | str, matrix: str = "u", **options: Any) -> Frame:
    matrix = conf_int if isinstance(conf_int, str) else matrix  # It is R's second argument here.
    numbers = np.arange(1.0, len(x.sdev) + 1)
    if one_of(matrix, "matrix", (*_SCORES, *_LOADINGS, *_VARIANCES)) in _VARIANCES:
        deviations, shares, totals = x.summary().importance.to_numpy()
        return new_tibble([("PC", numbers), ("std.dev", deviations), ("percent", shares), ("cumulative", totals)])
    key, table = ("row", x.x) if matrix in _SCORES else ("column", x.rotation)
    labels = np.arange(1, len(table) + 1) if is_numbering(table.index) else label_texts(table.index)
    components = np.tile(numbers[: table.shape[1]], len(table))
    return new_tibble([(key, labels.repeat(table.shape[1])), ("PC", components), ("value", table.to_numpy().ravel())])


@tidyverse_function("broom::glance", "generics::glance", returns=replace(TIBBLE, size=1))
def glance(x: object) -> Frame:
    """A tibble with one row of figures for a whole model or test, under R's names, such as `adj.r.squared`."""
    return tidy(x) if isinstance(x, TestResult) else _as_tibble(_with_dots(broom.glance(x)))


@tidyverse_function("broom::augment", "generics::augment", returns=TIBBLE)
def augment(
    x: Any,
    data: object = None,
    newdata: object = None,
    *,
    type_predict: str | None = None,
    type_residuals: str | None = None,
    se_fit: bool | None = None,
    interval: str | None = None,
    conf_level: float | None = None,
) -> Frame:
    """A tibble of a fit's variables, its `data` or `newdata`, with columns such as `.fitted` and `.std.resid`.

    Row labels that say more than 1, 2, 3… come first, as `.rownames`. The rest is as for `statclf.augment`.
    """
    options = _given(
        type_predict=type_predict,
        type_residuals=type_residuals,
        se_fit=se_fit,
        interval=interval,
        conf_level=conf_level,
    )
    given = data if newdata is None else newdata
    rows = _variables(x) if given is None else as_data(given, "data")
    if given is not None:
        options["data" if newdata is None else "newdata"] = rows.drop(columns=_dotted(rows))
    added = _added(x, options)
    has_labels = not (is_tibble(rows) or is_numbering(added.index))
    labels = {".rownames": label_texts(added.index)} if has_labels else {}
    # As in R, a column from an earlier call is replaced where it stands.
    return new_tibble(list((labels | dict(columns_of(rows)) | dict(columns_of(added))).items()))


def _dotted(table: Frame) -> list[str]:
    return [name for name in table.columns if str(name).startswith(".")]


@singledispatch
def _added(x: Any, options: dict[str, Any]) -> Frame:
    """The new columns, with the labels of their rows."""
    table = broom.augment(x, **options)
    return _with_dots(table[_dotted(table)])


@_added.register
def _without_classes(x: GlmFit | PolrFit, options: dict[str, Any]) -> Frame:
    table = _added.dispatch(object)(x, options)
    return table.loc[:, ~table.columns.str.match(r"\.(class$|prob\.)")]


@_added.register
def _scores(x: Prcomp, options: dict[str, Any]) -> Frame:
    """R shows the rows' labels even if they only count."""
    table = _added.dispatch(object)(x, options)
    return table.set_axis(label_texts(table.index))


@singledispatch
def _variables(x: Any) -> Frame:
    """The variables of the formula, as R's model frame has them."""
    rows = rows_of(x)
    frame = variables_of(rows).rename(columns=lambda label: re.sub("^`([^`]*)`$", r"\1", label))
    if isinstance(response := rows.response, Matrix):
        names = [f"{rows.response_label}.{name}" for name in response.names]
        frame = pd.concat([pd.DataFrame(response.values, frame.index, names), frame.iloc[:, 1:]], axis=1)
    offsets = rows.design.terms.offsets
    others = {offsets[0] if len(offsets) == 1 else "(offset)": rows.offset, "(weights)": rows.weights}
    return frame.assign(**_given(**others))


@_variables.register
def _no_variables(x: Prcomp) -> Frame:
    return pd.DataFrame()
