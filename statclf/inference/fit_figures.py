"""Small functions of R that read a fit: `sigma`, `extractAIC`, `lrtest`, `model_frame` and `model_response`.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from dataclasses import replace
from functools import singledispatch

import numpy as np
import pandas as pd

from statclf.base.surroundings import complete_call
from statclf.base.values import Cells, RValue, column_cells, is_frame
from statclf.errors import StatclfError, UnsupportedError
from statclf.formulas import frame as frames
from statclf.formulas.formula import formula_text
from statclf.inference.table import AnovaTable, chi_square_p, with_blank_first_row
from statclf.inputs.accepted import Env, FrameLike
from statclf.inputs.factors import labels_of
from statclf.inputs.vectors import as_number
from statclf.models.core.fit import Fit
from statclf.models.core.interface import level_of, rows_of
from statclf.models.core.levels import HasDeviance
from statclf.models.core.likelihood import HasLikelihood, LogLik
from statclf.models.regression.estimates import LmEstimate
from statclf.models.regression.family_estimate import HasFamily
from statclf.models.regression.lm_fields import variables_of
from statclf.rlang.kinds import FRAME, NUMBER, NUMBERS, Kind
from statclf.rlang.records import Trait, r_function


@r_function("stats::sigma", returns=NUMBER)
def sigma(object: Fit) -> float:
    """The residual standard deviation of an `lm`, or the root of a `glm`'s dispersion.

    >>> rprint(sigma(lm("mpg ~ wt", data=data("mtcars"))))
    [1] 3.045882
    """
    return float(level_of(object, HasFamily, "sigma").dispersion ** 0.5)


@r_function("stats::extractAIC", returns=replace(NUMBERS, size=2), formals="fit scale k", dropped="scale=0.0")
def extractAIC(fit: Fit, *, k: float = 2) -> np.ndarray:
    """The number of coefficients, and the AIC as `step` shows it, which for an `lm` lacks a constant of `AIC`."""
    estimate = level_of(fit, HasDeviance, "extractAIC")
    return np.array(_parameters_and_aic(estimate, fit, as_number(k, "k", 0)))


@singledispatch
def _parameters_and_aic(estimate: HasDeviance, fit: Fit, k: float) -> tuple[float, float]:
    likelihood = _likelihood(fit)
    return likelihood.df, k * likelihood.df - 2 * likelihood


@_parameters_and_aic.register
def _of_family(estimate: HasFamily, fit: Fit, k: float) -> tuple[float, float]:
    """As in R, only the coefficients cost `k`. A dispersion costs 2, and the theta of `glm_nb` nothing."""
    return estimate.rank, fit["aic"] + (k - 2) * estimate.rank - 2 * estimate.uncounted_parameters


@_parameters_and_aic.register
def _of_lm(estimate: LmEstimate, fit: Fit, k: float) -> tuple[float, float]:
    count = len(rows_of(fit))
    return estimate.rank, count * np.log(estimate.optimum.deviance / count) + k * estimate.rank


@r_function("lmtest::lrtest", returns=Kind(r_class="anova"))
def lrtest(object: Fit, *others: Fit | str) -> AnovaTable:
    """Test the likelihood of each fit against that of the one before. One fit is tested against its intercept alone.

    The fits must be nested. A formula, or the label of a term to drop, stands for that update of the fit before.
    """
    level_of(object, HasDeviance, "lrtest")
    fits = [object]
    for other in others or [". ~ 1"]:
        if isinstance(other, str):
            fits.append(fits[-1].update(other if "~" in other else f". ~ . - {other}"))
        else:
            level_of(other, HasDeviance, "lrtest")
            fits.append(other)
    if len({fit.nobs() for fit in fits}) > 1:
        raise StatclfError(
            "lrtest compares fits of the same rows. Fit each model to the rows that are complete for all."
        )
    likelihoods = [_likelihood(fit) for fit in fits]
    counts = np.array([each.df for each in likelihoods], dtype=float)
    values = np.array(likelihoods, dtype=float)
    df = with_blank_first_row(np.diff(counts))
    statistic = with_blank_first_row(2 * np.abs(np.diff(values)))
    columns = {"#Df": counts, "LogLik": values, "Df": df, "Chisq": statistic}
    # Where two models have as many parameters, lmtest gives a p-value of 1 if their likelihoods are equal, and else 0.
    columns["Pr(>Chisq)"] = np.where(df == 0, statistic == 0, chi_square_p(statistic, np.abs(df)))
    models = [f"Model {number}: {fit.formula!r}" for number, fit in enumerate(fits, 1)]
    formulas = tuple(fit.formula for fit in fits)
    heading = "\n".join(["Likelihood ratio test\n", *models])
    return AnovaTable(heading, columns, list(range(1, len(fits) + 1)), formulas=formulas)


@r_function(
    "stats::model.frame",
    returns=replace(FRAME, has_further_attributes=True),
    traits=Trait.NEEDS_ROWS,
    formals="formula=object data",
    formula_formals="object data",
)
def model_frame(object: Fit | str, data: FrameLike | None = None, *, env: Env | None = None) -> pd.DataFrame:
    """The variables of a fit or a formula, the response first, for the rows that are complete."""
    formula = formula_text(object)
    if isinstance(formula, str):
        given = complete_call({"formula": formula, "data": data, "env": env})
        rows = frames.model_frame(**given, needs_response=False, keeps_unused_levels=True)
    elif data is None and isinstance(object, Fit):
        rows = rows_of(object)
    else:
        raise StatclfError("model_frame takes a fit, or else a formula and data.")
    design = rows.design
    has_matrix = any(not coding.is_factor and len(coding.names) > 1 for coding in design.codings.values())
    if has_matrix or design.weights or design.has_offset:
        raise UnsupportedError("statclf's model_frame cannot hold a variable of several columns, weights or an offset.")
    variables = variables_of(rows)
    return variables if design.terms.response else variables.iloc[:, 1:]


@r_function("stats::model.response", formals="data type", dropped="type=any type=numeric")
def model_response(data: pd.DataFrame) -> RValue:
    """The first column of the result of `model_frame`, named by its rows."""
    if not is_frame(data) or not data.shape[1]:
        raise StatclfError("model_response takes the result of model_frame.")
    return Cells(column_cells(data, 0).values, pd.Index(labels_of(data.index))).to_vector()


def _likelihood(fit: Fit) -> LogLik:
    assert isinstance(fit, HasLikelihood)  # Every model with a deviance has one.
    return fit.logLik()
