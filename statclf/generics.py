"""R's generic verbs. Each calls the fit's method of the same name, so the two spellings are one implementation.

A verb's keywords and result depend on the kind of fit. Editors read them from generics.pyi, which `make reference`
writes from the signatures of the fits' methods.
"""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from statclf.arguments import bound_arguments
from statclf.base.contingency_table import Table
from statclf.base.flags import as_flag
from statclf.base.surroundings import complete_call
from statclf.errors import StatclfError, warn
from statclf.formulas.formula import Formula, formula_text, sides, two_sided
from statclf.formulas.frame import model_frame
from statclf.formulas.terms import Terms, expand, updated
from statclf.inputs.accepted import Contrasts, Env, FrameLike, Functions, VectorLike
from statclf.inputs.caller import caller_name
from statclf.inputs.frames import column_names
from statclf.inputs.results import GivesDataFrames, ListInR, in_r
from statclf.models.core.fit import Fit
from statclf.models.core.interface import HoldsFit
from statclf.models.core.likelihood import LogLik
from statclf.models.core.record import TERMS, Record
from statclf.printing.cells import counts_from_zero
from statclf.printing.matrices import marked_as_matrix
from statclf.printing.printout import Printout
from statclf.rlang.kinds import COUNT, NAMED_MATRIX, NUMBER, UNKNOWN, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given
from statclf.rownumbers import RowNumbers

# What a fit gives for its rows or its coefficients. A list has an entry for each of several models.
Values: TypeAlias = pd.Series | pd.DataFrame | list[pd.Series]


def _apply(verb: str, fit: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Call the method, or read the field where R has one of the verb's name."""
    if not isinstance(fit, Record | LogLik) or not (hasattr(type(fit), verb) or verb in vars(fit)):
        kind = f"the result of {fit.call.name}()" if isinstance(fit, Fit) else f"a {type(fit).__name__}"
        cure = " Give it the chosen model, which is the result's .fit." if isinstance(fit, HoldsFit) else ""
        raise StatclfError(f"{verb}() does not apply to {kind}.{cure}")
    found = getattr(fit, verb)
    method: Callable[..., Any] = found if inspect.ismethod(found) else lambda: found
    try:
        result = method(*args, **kwargs)
    except TypeError:
        bound_arguments(verb, inspect.signature(method), args, kwargs)
        raise
    if isinstance(fit, GivesDataFrames):
        return result
    # R gives a matrix wherever these verbs give a frame. Rows that count from 0 print better in a frame.
    is_labelled = isinstance(result, pd.DataFrame) and not counts_from_zero(result.index)
    return marked_as_matrix(result.copy(deep=False)) if is_labelled else result


@r_function(
    "stats::predict",
    "stats::predict.lm",
    "stats::predict.glm",
    "glmnet::predict.glmnet",
    traits=Trait.GENERIC | Trait.NEEDS_ROWS,
)
def predict(object: Record, *args: object, **kwargs: object) -> Values | Record:
    """Predictions for `newdata`, or for the rows of the fit.

    `newdata` is a frame or a dict of columns, and the result keeps its row labels. By default `lm` gives means, `glm`
    and `glmnet` the link, `multinom` and `naiveBayes` classes, and `lda` and `qda` both `class_` and `posterior`. For a
    `glm`, `type="response"` gives means, which for a binomial one are probabilities.

    Every classifier takes `type="prob"` and `type="class"`, and with two classes a `cutoff`. `newdata` may also be one
    record or a list of records, and `unseen="na"` gives a missing value for a row with a new level of a factor.

    The same as `fit.predict`, whose help lists the arguments for that kind of fit.

    >>> fit = lm("mpg ~ wt", data=data("mtcars"))
    >>> rprint(predict(fit, {"wt": [2.5, 3.5]}, interval="confidence"))
           fit      lwr      upr
    1 23.92395 22.55284 25.29506
    2 18.57948 17.43342 19.72553
    """
    return _apply("predict", object, *args, **kwargs)


@r_function("stats::coef", "stats::coefficients", "glmnet::coef.glmnet", traits=Trait.GENERIC | Trait.SHARES_MEMORY)
def coef(object: Record, *args: object, **kwargs: object) -> Values:
    """The coefficients, with NaN for an aliased one.

    The same as `fit.coef`, whose help lists the arguments for that kind of fit.

    >>> rprint(coef(lm("mpg ~ wt", data=data("mtcars"))))
    (Intercept)          wt
      37.285126   -5.344472
    """
    return _apply("coef", object, *args, **kwargs)


@r_function("stats::vcov", returns=NAMED_MATRIX, traits=Trait.SHARES_MEMORY)
def vcov(object: Record, *args: object, **kwargs: object) -> pd.DataFrame | list[pd.DataFrame]:
    """The covariance matrix of the coefficients.

    The same as `fit.vcov`, whose help lists the arguments for that kind of fit.

    >>> rprint(vcov(lm("mpg ~ wt", data=data("mtcars"))))
                (Intercept)        wt
    (Intercept)    3.525484 -1.005693
    wt            -1.005693  0.312594
    """
    return _apply("vcov", object, *args, **kwargs)


@r_function("stats::fitted", "stats::fitted.values", traits=Trait.GENERIC)
def fitted(object: Record, *args: object, like_r: bool = False, **kwargs: object) -> pd.Series | pd.DataFrame | None:
    """The fitted means of the training rows, on the scale of the response.

    A classifier such as `lda` gives a column of probabilities for each class, and one with no probabilities gives the
    classes. With `like_r`, a fit that has no fitted values in R gives None, as R gives NULL.

    The same as `fit.fitted`, whose help lists the arguments for that kind of fit.

    >>> rprint(head(fitted(glm("am ~ wt", data=data("mtcars"), family=binomial)), 3))
        Mazda RX4 Mazda RX4 Wag    Datsun 710
        0.8172115     0.6157283     0.9373069
    """
    if as_flag(like_r, "like_r") and isinstance(object, Fit):
        held = in_r(object)
        if isinstance(held, ListInR) and "fitted.values" not in held.names:
            return None
    return _apply("fitted", object, *args, **kwargs)


@r_function("stats::residuals", "stats::resid", "stats::residuals.lm", "stats::residuals.glm", traits=Trait.GENERIC)
def residuals(object: Record, *args: object, **kwargs: object) -> pd.Series | pd.DataFrame:
    """Residuals of a `type`: deviance, pearson, working, response or partial.

    The same as `fit.residuals`, whose help lists the arguments for that kind of fit.

    >>> rprint(head(residuals(lm("mpg ~ wt", data=data("mtcars"))), 3))
        Mazda RX4 Mazda RX4 Wag    Datsun 710
       -2.2826106    -0.9197704    -2.0859521
    """
    return _apply("residuals", object, *args, **kwargs)


@r_function("stats::deviance", returns=NUMBER)
def deviance(object: Record, *args: object, **kwargs: object) -> float | np.ndarray:
    """The residual deviance; for a linear model, the residual sum of squares.

    The same as `fit.deviance`, whose help lists the arguments for that kind of fit.

    >>> rprint(deviance(glm("am ~ wt", data=data("mtcars"), family=binomial)))
    [1] 19.17608
    """
    return _apply("deviance", object, *args, **kwargs)


@r_function("stats::df.residual")
def df_residual(object: Record, *args: object, **kwargs: object) -> float:
    """The residual degrees of freedom.

    The same as `fit.df_residual`, whose help lists the arguments for that kind of fit.

    >>> df_residual(lm("mpg ~ wt", data=data("mtcars")))
    30
    """
    return _apply("df_residual", object, *args, **kwargs)


@r_function("stats::nobs", returns=COUNT)
def nobs(object: Record, *args: object, **kwargs: object) -> float:
    """The number of rows that the fit used.

    The same as `fit.nobs`, whose help lists the arguments for that kind of fit.

    >>> nobs(lm("Salary ~ Hits", data=data("Hitters")))
    263
    """
    return _apply("nobs", object, *args, **kwargs)


@r_function("stats::logLik")
def logLik(object: Record, *args: object, **kwargs: object) -> LogLik:
    """The log-likelihood: a number with `df` and `nobs`.

    The same as `fit.logLik`, whose help lists the arguments for that kind of fit.

    >>> logLik(lm("mpg ~ wt", data=data("mtcars")))
    'log Lik.' -80.01471 (df=3)
    """
    return _apply("logLik", object, *args, **kwargs)


@r_function(
    "base::summary",
    "stats::summary.glm",
    dropped="na.rm",
    traits=Trait.IGNORES_NAMES | Trait.GENERIC,
)
def summary(object: Record | FrameLike | VectorLike, *args: object, like_r: bool = False, **kwargs: object) -> Printout:
    """R's summary of a fit, a data frame, a table or a column. It prints as in R, and has R's fields.

    Of a model that R has no summary for, such as `lda` or `cv_glmnet`, it shows the fit and its errors on the training
    rows. `like_r` gives what R prints for those: the length and type of each entry.

    >>> summary(data("faithful").waiting)
       Min. 1st Qu.  Median    Mean 3rd Qu.    Max.
       43.0    58.0    76.0    70.9    82.0    96.0
    >>> rprint(summary(lm("mpg ~ wt", data=data("mtcars"))).r_squared)
    [1] 0.7528328
    """
    from statclf.base.column_summaries import summarise
    from statclf.inference.classical.table_summary import TableSummary
    from statclf.models.core.list_summary import ListSummary

    wants_rs_list = as_flag(like_r, "like_r") and getattr(type(object), "summary", None) is Fit.summary
    if not args and not kwargs:
        held = in_r(object) if wants_rs_list or not hasattr(object, "summary") else None
        if isinstance(held, ListInR):
            return ListSummary.of(held)
        if held is not None:
            return summarise(held.value)
        if isinstance(object, Table):
            return TableSummary.of(object)
        # Any other dict may be meant as a frame, but one of row numbers is a list of folds or samples.
        if isinstance(object, dict) and object and all(isinstance(each, RowNumbers) for each in object.values()):
            return ListSummary.of_entries(object)
    if isinstance(object, Record):
        return _apply("summary", object, *args, **kwargs)
    bound_arguments("summary", inspect.signature(summarise), (object, *args), kwargs)
    return summarise(object, *args, **kwargs)  # type: ignore[arg-type]


@r_function(
    "stats::update",
    returns=lambda given: (
        given.first
        if given.first.shape == "result"
        else Kind(r_class="formula")
        if given.first.r_class == "formula"
        else UNKNOWN
    ),
    among_columns="subset weights offset",
)
def update(object: Record | str, formula: str | None = None, **changes: object) -> Record | str:
    """Fit again with changes, as in `update(fit, ". ~ . - x")` or `update(fit, data=other)`; or update a formula.

    >>> fit = lm("mpg ~ wt", data=data("mtcars"))
    >>> rprint(coef(update(fit, ". ~ . + hp")))
    (Intercept)          wt          hp
    37.22727012 -3.87783074 -0.03177295
    """
    if isinstance(object, str) and not changes:
        return updated(expand(object), formula)
    return _apply("update", object, formula, **changes)


def _kind_of_formula(given: Given) -> Kind:
    is_terms = given.first.r_class in ("multinom", "polr", "lda", "qda")
    return Kind(r_class="formula", printout_differs="R also prints the attributes of its terms." if is_terms else "")


@r_function("stats::formula", returns=_kind_of_formula)
def formula(x: Record | str) -> Formula:
    """A fit's formula, with any dot written out: a string that prints as in R.

    >>> formula(lm("waiting ~ .", data=data("faithful")))
    waiting ~ eruptions
    """
    return two_sided(*sides(x)) if isinstance(x, str) else _apply("formula", x)


@r_function("stats::terms", returns=TERMS, formula_formals="x")
def terms(x: Record | str, data: FrameLike | None = None) -> Terms:
    """The terms of a fit or a formula: `term_labels`, `order`, `intercept`. A dot needs `data`.

    >>> rprint(terms("mpg ~ wt * hp").term_labels)
    [1] "wt"    "hp"    "wt:hp"
    """
    if isinstance(x, str):
        return expand(x, None if data is None else column_names(data, "data"))
    return _apply("terms", x, **({} if data is None else {"data": data}))


@r_function(
    "stats::model.matrix",
    returns=replace(NAMED_MATRIX, printout_differs="R also prints the attributes assign and contrasts."),
    traits=Trait.NEEDS_ROWS | Trait.SHARES_MEMORY | Trait.SWALLOWS,
    formals="object data contrasts.arg=contrasts xlev",
    formula_formals="object data",
)
def model_matrix(
    object: Fit | str,
    data: FrameLike | None = None,
    *,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
) -> pd.DataFrame:
    """The columns of a fit, or those that a formula makes of the complete rows of `data`.

    >>> rprint(head(model_matrix("mpg ~ wt + factor(cyl)", data("mtcars")), 2))
                  (Intercept)    wt factor(cyl)6 factor(cyl)8
    Mazda RX4               1 2.620            1            0
    Mazda RX4 Wag           1 2.875            1            0
    """
    if isinstance(formula := formula_text(object), str):
        given = complete_call({"formula": formula, "data": data, "env": env})
        frame = model_frame(
            **given, contrasts=contrasts, functions=functions, needs_response=False, keeps_unused_levels=True
        )
        return marked_as_matrix(frame.matrix())
    if contrasts is not None or functions is not None or env is not None:
        raise StatclfError("A fit has its own contrasts, functions and env. Give them with a formula, or use update().")
    return _apply("model_matrix", object, data)


def _as_r_compares(given: Given) -> dict[str, bool]:
    return {} if len(given.keys() - {"k"}) == 1 else {"like_r": True}


@r_function("stats::AIC", r_defaults=_as_r_compares)
def AIC(object: Fit | LogLik, *others: Fit, k: float = 2, like_r: bool = False) -> float | pd.DataFrame:
    """Akaike's criterion, −2 logLik + k × parameters. For several fits, a frame with `df` and `AIC`.

    Several fits must have the same rows and the same response: `mpg` cannot be compared with `log(mpg)`.
    With `like_r` that is only a warning.

    >>> rprint(AIC(lm("mpg ~ wt", data=data("mtcars"))))
    [1] 166.0294
    """
    return _criterion("AIC", [object, *others], like_r, k=k)


@r_function("stats::BIC", r_defaults=_as_r_compares)
def BIC(object: Fit | LogLik, *others: Fit, like_r: bool = False) -> float | pd.DataFrame:
    """Schwarz's criterion, −2 logLik + log(rows) × parameters. For several fits, a frame with `df` and `BIC`.

    `like_r` is as in `AIC`.

    >>> small = lm("mpg ~ wt", data=data("mtcars"))
    >>> large = update(small, ". ~ . + hp")
    >>> rprint(BIC(small, large))
          df      BIC
    small  3 170.4266
    large  4 162.5153
    """
    return _criterion("BIC", [object, *others], like_r)


def _criterion(name: str, fits: list[Any], only_warns: bool, **options: float) -> Any:
    values = [_apply(name, fit, **options) for fit in fits]
    if len(fits) == 1:
        return values[0]
    # Loaded here because it loads every model that has a likelihood, which `summary` and `predict` don't need.
    from statclf.inference.comparable import why_not_comparable

    if not all(isinstance(fit, Fit) for fit in fits):
        raise StatclfError(f"{name} compares fits, so that it can check their rows. Give the fits, not their logLik.")
    if fault := why_not_comparable(fits):
        message = f"{name} compares fits of the same rows and response. {fault}"
        if not only_warns:
            raise StatclfError(message)
        warn(message)
    likelihoods = [fit.logLik() for fit in fits]
    labels = [caller_name(fit) or f"Model {number}" for number, fit in enumerate(fits, 1)]
    return pd.DataFrame({"df": [likelihood.df for likelihood in likelihoods], name: values}, labels)
