"""R's generic verbs. Each calls the fit's method of the same name, so the two spellings are one implementation."""

import inspect
from collections.abc import Callable
from typing import Any

import pandas as pd

from statclf.base.summaries import summarise
from statclf.errors import StatclfError, warn
from statclf.formulas.formula import Formula, sides, two_sided
from statclf.formulas.frame import model_frame
from statclf.formulas.terms import Terms, expand, updated
from statclf.inputs.caller import caller_name
from statclf.inputs.frames import as_data
from statclf.models.call import matched
from statclf.models.fit import Fit, Record


def _apply(verb: str, fit: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Call the method, or read the field where R has one of the verb's name."""
    if not isinstance(fit, Record) or not (hasattr(type(fit), verb) or verb in vars(fit)):
        kind = f"the result of {fit.call.function.__name__}()" if isinstance(fit, Fit) else f"a {type(fit).__name__}"
        raise StatclfError(f"{verb}() does not apply to {kind}.")
    found = getattr(fit, verb)
    method: Callable[..., Any] = found if inspect.ismethod(found) else lambda: found
    matched(verb, inspect.signature(method), args, kwargs)
    return method(*args, **kwargs)


def _generic(verb: str, doc: str) -> Callable[..., Any]:
    def generic(object: Any, *args: Any, **kwargs: Any) -> Any:
        return _apply(verb, object, *args, **kwargs)

    generic.__name__ = generic.__qualname__ = verb
    generic.__doc__ = f"{doc}\n\nThe same as `fit.{verb}`, whose help lists the arguments for that kind of fit."
    return generic


predict = _generic("predict", "Predictions for `newdata`, or for the rows of the fit.")
coef = _generic("coef", "The coefficients, with NaN for an aliased one.")
vcov = _generic("vcov", "The covariance matrix of the coefficients.")
fitted = _generic("fitted", "The fitted means, on the scale of the response.")
residuals = _generic("residuals", "Residuals of a `type`: deviance, pearson, working, response or partial.")
deviance = _generic("deviance", "The residual deviance; for a linear model, the residual sum of squares.")
df_residual = _generic("df_residual", "The residual degrees of freedom.")
nobs = _generic("nobs", "The number of rows that the fit used.")
logLik = _generic("logLik", "The log-likelihood: a number with `df` and `nobs`.")


def summary(object: Any, *args: Any, **kwargs: Any) -> Any:
    """R's summary of a fit, a data frame or a column. It prints as in R, and has R's fields."""
    if isinstance(object, Record):
        return _apply("summary", object, *args, **kwargs)
    matched("summary", inspect.signature(summarise), (object, *args), kwargs)
    return summarise(object, *args, **kwargs)


def update(object: Any, formula: str | None = None, **changes: Any) -> Any:
    """Fit again with changes, as in `update(fit, ". ~ . - x")` or `update(fit, data=other)`; or update a formula."""
    if isinstance(object, str) and not changes:
        return updated(expand(object), formula)
    return _apply("update", object, formula, **changes)


def formula(x: Any) -> Formula:
    """A fit's formula, with any dot written out: a string that prints as in R."""
    return two_sided(*sides(x)) if isinstance(x, str) else _apply("formula", x)


def terms(x: Any, data: Any = None) -> Terms:
    """The terms of a fit or a formula: `term_labels`, `order`, `intercept`. A dot needs `data`."""
    if isinstance(x, str):
        return expand(x, None if data is None else map(str, as_data(data, "data").columns))
    return _apply("terms", x, **({} if data is None else {"data": data}))


def model_matrix(object: Any, data: Any = None, *, contrasts: Any = None, functions: Any = None) -> pd.DataFrame:
    """The columns of a fit, or those that a formula makes of the complete rows of `data`."""
    if isinstance(object, str):
        frame = model_frame(
            object, data, contrasts=contrasts, functions=functions, needs_response=False, keeps_unused_levels=True
        )
        return frame.matrix()
    if contrasts is not None or functions is not None:
        raise StatclfError("A fit has its own contrasts and functions. Give them with a formula, or use update().")
    return _apply("model_matrix", object, data)


def AIC(object: Any, *others: Any, k: float = 2) -> Any:
    """Akaike's criterion, −2 logLik + k × parameters. For several fits, a frame with `df` and `AIC`."""
    return _criterion("AIC", [object, *others], k=k)


def BIC(object: Any, *others: Any) -> Any:
    """Schwarz's criterion, −2 logLik + log(rows) × parameters. For several fits, a frame with `df` and `BIC`."""
    return _criterion("BIC", [object, *others])


def _criterion(name: str, fits: list[Any], **options: float) -> Any:
    values = [_apply(name, fit, **options) for fit in fits]
    if len(fits) == 1:
        return values[0]
    likelihoods = [fit.logLik() for fit in fits]
    if len({likelihood.nobs for likelihood in likelihoods}) > 1:
        warn(f"The fits do not all use the same number of rows, so their {name}s cannot be compared.")
    labels = [caller_name(fit) or f"Model {number}" for number, fit in enumerate(fits, 1)]
    return pd.DataFrame({"df": [likelihood.df for likelihood in likelihoods], name: values}, labels)
