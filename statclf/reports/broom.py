"""broom's three verbs, `tidy`, `glance` and `augment`, which turn a result into a plain frame.

Each verb has a version for each kind of result, which versions.py finds. The versions load when a verb is first called.
"""

import inspect

import pandas as pd

from statclf.arguments import public_function
from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.evaluation.pooled import KnowsTruth
from statclf.inputs.accepted import FrameLike, NewData
from statclf.inputs.vectors import as_level
from statclf.models.core.fit import Fit
from statclf.models.core.interface import HoldsFit, fit_of, kind_of_result, rows_of
from statclf.rlang.records import r_function

_TIDY_ARGUMENTS = ["conf_int", "conf_level", "exponentiate"]


@r_function()
def tidy(
    x: object, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False, **options: object
) -> pd.DataFrame:
    """A row for each parameter of a model, starting with `term`, `estimate` and `std_error`; or of another result.

    `conf_int` adds `conf_low` and `conf_high`, as `confint` gives them. `exponentiate` turns the estimates and limits
    into odds or rate ratios. Further options: `vcov` and `conf_method="wald"` for a model with standard errors, `s`
    and `return_zeros` for `glmnet` and `cv_glmnet`, `conf_method` for `boot`, and `by_class` for `confusionMatrix`.

    R: `broom::tidy`.

    >>> fit = glm("am ~ wt", data=data("mtcars"), family=binomial)
    >>> tidy(fit).round(4)
              term  estimate  std_error  statistic  p_value
    0  (Intercept)   12.0404     4.5097     2.6699   0.0076
    1           wt   -4.0240     1.4364    -2.8014   0.0051
    """
    from statclf.reports.versions import version_for

    function = version_for("tidy", x, options, _TIDY_ARGUMENTS)
    level = as_level(conf_level, "conf_level")
    takes = inspect.signature(function).parameters
    if as_flag(conf_int, "conf_int"):
        if "conf_level" not in takes:
            raise StatclfError(
                f"conf_int does not apply to {kind_of_result(x)}. It is for fits with standard errors, and for boot, "
                "which gives intervals for any statistic."
            )
        options["conf_level"] = level
    if as_flag(exponentiate, "exponentiate"):
        if "exponentiate" not in takes:
            raise StatclfError(
                f"exponentiate does not apply to {kind_of_result(x)}, which has no regression coefficients."
            )
        options["exponentiate"] = True
    return function(x, **options)


@r_function()
def glance(x: object) -> pd.DataFrame:
    """One row of figures for a whole model or result, such as `r_squared`, `AIC` and `nobs`.

    R: `broom::glance`.

    >>> fit = lm("mpg ~ wt", data=data("mtcars"))
    >>> glance(fit)[["r_squared", "sigma", "AIC", "nobs"]].round(3)
       r_squared  sigma      AIC  nobs
    0      0.753  3.046  166.029    32
    """
    from statclf.reports.versions import version_for

    return version_for("glance", x, {}, [])(x)


@public_function
def augment(
    x: KnowsTruth | Fit | HoldsFit,
    data: FrameLike | None = None,
    newdata: NewData | None = None,
    **options: object,
) -> pd.DataFrame:
    """The rows of a fit, or `newdata`, with their labels and new columns such as `.fitted`, `.resid` and `.hat`.

    Every classifier adds its `.class`, and a column such as `.prob_Yes` for each class if it has probabilities. Of a
    result of `cross_validate`, these are the held-out predictions, beside each row's `.fold`.

    `data` is the fit's own data, perhaps with more columns. Further options: `se_fit`, `interval` and `conf_level` for
    `lm`; `type_predict`, `type_residuals` and `se_fit` for `glm`; `type_predict` for `logistic_gd` and `perceptron`;
    `s`, `type_predict` and `newoffset` for `glmnet` and `cv_glmnet`; and `id` for `regsubsets`.

    R: `broom::augment`.

    >>> fit = glm("am ~ wt", data=data("mtcars"), family=binomial)
    >>> augment(fit, newdata={"wt": [2.5, 3.5]}, type_predict="response").round(3)
        wt  .fitted .class  .prob_0  .prob_1
    0  2.5    0.879      1    0.121    0.879
    1  3.5    0.115      0    0.885    0.115
    """
    from statclf.reports.held_out_rows import augment_held_out
    from statclf.reports.joining import beside, new_rows, own_rows
    from statclf.reports.versions import version_for

    if isinstance(x, KnowsTruth):
        return augment_held_out(x, data, {"newdata": newdata} | options)
    fit = fit_of(x)
    function = version_for("augment", fit, options, ["data", "newdata"])
    if data is not None and newdata is not None:
        raise StatclfError("Give either data, the fit's own rows, or newdata, but not both.")
    if newdata is None:
        rows_of(fit)  # A fit whose rows are not in memory says so before any work is done.
    added = function(fit, newdata, **options)
    labels = next(iter(added.values())).index
    rows = own_rows(fit, data, labels) if newdata is None else new_rows(fit, newdata, labels)
    return beside(rows, added)
