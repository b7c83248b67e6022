"""`coeftest` and `coefci`: a Wald test and interval for each coefficient, under any covariance, as in R's lmtest."""

from dataclasses import dataclass
from functools import singledispatch

import numpy as np
import pandas as pd

from statclf.inference.intervals import Parm, chosen_parameters, wald_limits
from statclf.inference.robust import is_for_a_sample
from statclf.inference.table import AnovaTable
from statclf.inputs.accepted import Vcov
from statclf.inputs.results import DataInR, in_r
from statclf.inputs.vectors import as_number
from statclf.models.core.covariance import wald_headings, wald_tests
from statclf.models.core.fit import Fit
from statclf.models.core.interface import level_of
from statclf.models.core.levels import HasDeviance, HasParameters, Parameters
from statclf.models.regression.estimates import LmEstimate
from statclf.models.regression.family_estimate import HasFamily
from statclf.models.regression.multinom_estimate import MultinomEstimate
from statclf.models.regression.sandwich import as_matrix_or_name, covariance_of
from statclf.printing.coefficients import coefficient_table_text
from statclf.printing.matrices import marked_as_matrix
from statclf.rlang.records import r_function
from statclf.settings import settings


@dataclass(frozen=True, repr=False, eq=False)
class CoefficientTests(AnovaTable):
    """Estimates, standard errors, statistics and p-values. Read a column as `table["Std. Error"]`."""

    def _printout(self, digits: int | None) -> str:
        return self._part_text(self.to_pandas(), digits)

    def _part_text(self, part: pd.DataFrame, digits: int | None) -> str:
        digits = max(3, settings.digits - 2) if digits is None else digits
        return f"{self.heading}\n{coefficient_table_text(part, digits)}\n"


@in_r.register
def _tests_in_r(tests: CoefficientTests) -> DataInR:
    return DataInR("coeftest", tests._with_own_printout(marked_as_matrix(tests.to_pandas())))


@r_function("lmtest::coeftest")
def coeftest(x: Fit, vcov: Vcov | None = None, df: float | None = None) -> CoefficientTests:
    """Test each coefficient with the standard errors of `vcov`: a matrix, a function, "HC3" or "~ id".

    The tests are t for `lm` and `polr`, and else z, unless `df` gives the degrees of freedom.

    >>> rprint(coeftest(lm("mpg ~ wt", data=data("mtcars")), "HC3")["Std. Error"], digits=4)
    (Intercept)          wt
         2.4268      0.7381
    """
    estimate = level_of(x, HasParameters, "coeftest")
    vcov = as_matrix_or_name(x, vcov)
    df = _degrees_of_freedom(estimate, df, vcov)
    covariance = covariance_of(x, vcov)
    shown = _estimated_coefficients(covariance.parameters)
    table = wald_tests(covariance.parameters.values[shown], covariance.errors[shown], df)
    letter = "z" if np.isinf(df) else "t"
    heading = f"\n{letter} test of coefficients:\n"
    names = [covariance.parameters.names[place] for place in shown]
    return CoefficientTests(heading, dict(zip(wald_headings(df), table.T, strict=True)), names)


@r_function("lmtest::coefci")
def coefci(
    x: Fit, parm: Parm | None = None, level: float = 0.95, vcov: Vcov | None = None, df: float | None = None
) -> pd.DataFrame:
    """Wald intervals to go with `coeftest`, for the coefficients named in `parm` or for all.

    >>> rprint(coefci(lm("mpg ~ wt", data=data("mtcars")), vcov="HC3"), digits=4)
                 2.5 % 97.5 %
    (Intercept) 32.329 42.241
    wt          -6.852 -3.837
    """
    estimate = level_of(x, HasParameters, "coefci")
    vcov = as_matrix_or_name(x, vcov)
    df = _degrees_of_freedom(estimate, df, vcov)
    covariance = covariance_of(x, vcov)
    chosen = chosen_parameters(covariance.parameters, parm, _estimated_coefficients(covariance.parameters))
    return wald_limits(covariance, chosen, level, df)


def _estimated_coefficients(parameters: Parameters) -> np.ndarray:
    """Return the places of the parameters that are neither aliased nor cut points."""
    places = parameters.coefficient_places
    return places[parameters.is_estimated[places]]


def _degrees_of_freedom(estimate: HasParameters, given: float | None, vcov: Vcov | None) -> float:
    """Read the argument `df`. Infinity means z tests."""
    if given is None:
        return _default_df(estimate, vcov)
    # As in lmtest, zero stands for a z test too.
    return np.inf if given in (0, np.inf) else as_number(given, "df", least=0)


@singledispatch
def _default_df(estimate: HasParameters, vcov: Vcov | None) -> float:
    """lmtest makes t tests wherever a fit has residual degrees of freedom, and else z tests."""
    return np.inf


@_default_df.register
def _residual_df(estimate: HasDeviance, vcov: Vcov | None) -> float:
    rank = estimate.as_refit().rank
    # The degrees of freedom of `polr` count the sum of its weights, whose scale means nothing in a sample.
    df = estimate.count - rank if is_for_a_sample(vcov) else estimate.df_of(rank)
    return df if df > 0 else np.inf


@_default_df.register
def _z_tests(estimate: HasFamily | MultinomEstimate, vcov: Vcov | None) -> float:
    """lmtest makes an exception of `glm`, and R's `multinom` has no residual degrees of freedom."""
    return np.inf


@_default_df.register
def _df_of_lm(estimate: LmEstimate, vcov: Vcov | None) -> float:
    return estimate.df_residual
