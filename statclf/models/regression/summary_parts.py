"""The parts that the summaries of `lm` and `glm` have in common."""

import textwrap
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.formulas.design import Design
from statclf.formulas.terms import Terms
from statclf.models.core.call import Call
from statclf.models.core.covariance import Covariance, wald_headings, wald_tests
from statclf.models.core.record import Record
from statclf.models.regression.regression import RegressionFit
from statclf.printing.coefficients import coefficient_table_text
from statclf.printing.numbers import format_number, format_numbers, report_digits
from statclf.printing.vectors import named_cells_text
from statclf.settings import settings

_QUARTILES = pd.Index(["Min", "1Q", "Median", "3Q", "Max"])
_FEW_DF = 5  # With no more residual degrees of freedom than this, R shows every residual.


def coefficients_text(coefficients: pd.Series) -> str:
    return named_cells_text(coefficients.index, format_numbers(coefficients.to_numpy(), report_digits()), gap=2)


def nan_text(value: float, digits: int | None = None) -> str:
    """A number that, if it is missing, could not be computed."""
    return "NaN" if np.isnan(value) else format_number(value, digits)


def omitted_lines(count: int) -> list[str]:
    return [f"  ({count} observation{'s' * (count > 1)} deleted due to missingness)"] if count else []


def note_lines(note: str) -> list[str]:
    """A paragraph below a table, if there is anything to say."""
    return ["\n" + textwrap.fill(note, settings.width, break_on_hyphens=False, break_long_words=False)] if note else []


def quartiles(values: np.ndarray) -> np.ndarray:
    # Selecting one place at a time is several times faster than np.quantile.
    values = values.copy()
    inner = []
    for share in 0.5, 0.25, 0.75:
        place, beyond = divmod((len(values) - 1) * share, 1)
        values.partition(int(place))
        below = values[int(place)]
        rest = values[int(place) + 1 :]
        inner.append(below + beyond * (rest.min() - below) if beyond else below)
    return np.array([values.min(), *sorted(inner), values.max()])


def shown_residuals(residuals: pd.Series, df: int) -> pd.Series:
    if df <= _FEW_DF:
        return residuals
    return pd.Series(quartiles(residuals.to_numpy()), _QUARTILES, copy=False)


def covariance_note(covariance: Covariance) -> str:
    return f"Standard errors: {covariance.label}" if covariance.label else ""


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RegressionSummary(Record):
    """`coefficients` has the estimate, standard error, statistic and p-value of each one that is not `aliased`.

    `df` is the rank, the residual degrees of freedom and the number of columns. `cov_unscaled` is (X'WX)⁻¹. `call` and
    `terms` are the fit's.
    """

    call: Call
    _design: Design
    coefficients: pd.DataFrame
    aliased: pd.Series
    df: tuple[int, int, int]
    cov_unscaled: pd.DataFrame
    _omitted: int
    _shown_residuals: pd.Series | None  # their quartiles, or all of a few; None for a Dask frame
    _residuals: pd.Series | None  # None for a saved model
    _note: str = ""  # why some standard errors or tests are missing
    _errors_note: str = ""  # which they are, unless they are the model's own
    _covariance: pd.DataFrame | None = None  # likewise

    @property
    def terms(self) -> Terms:
        return self._design.terms

    def _every_residual(self) -> pd.Series:
        if self._residuals is None:
            raise StatclfError("A saved model has no data, so its summary has only the quartiles of the residuals.")
        return self._residuals

    def coef(self) -> pd.DataFrame:
        """Estimates, standard errors, statistics and p-values."""
        return self.coefficients

    def _coefficient_lines(self, digits: int) -> list[str]:
        return [*self._table_lines(digits), *note_lines(self._errors_note), *note_lines(self._note)]

    def _table_lines(self, digits: int) -> list[str]:
        if not len(self.aliased):
            return ["No Coefficients"]
        if not (aliased := self.aliased.to_numpy()).any():
            return ["Coefficients:", coefficient_table_text(self.coefficients, digits)]
        values = np.full((len(aliased), self.coefficients.shape[1]), np.nan)
        values[~aliased] = self.coefficients.to_numpy()
        table = pd.DataFrame(values, self.aliased.index, self.coefficients.columns, copy=False)
        heading = f"Coefficients: ({aliased.sum()} not defined because of singularities)"
        return [heading, coefficient_table_text(table, digits)]


def shared_fields(fit: RegressionFit, dispersion: float, df: float, covariance: Covariance | None) -> dict[str, Any]:
    """The tests are z where `df` is infinite, and else t. A `covariance` takes the place of the model's own."""
    estimate = fit._estimate
    solution = estimate.solution
    has_error = estimate.optimum.has_wald_error
    kept = solution.basis.kept
    names = pd.Index(fit._design.column_names)
    unscaled = np.where(np.outer(has_error, has_error), solution.unscaled_covariance, np.nan)[np.ix_(kept, kept)]
    errors = np.sqrt(dispersion) * np.where(has_error, solution.unscaled_errors, np.nan)
    chosen = {}
    if covariance is not None:
        errors = covariance.errors
        chosen = {"_errors_note": covariance_note(covariance), "_covariance": covariance.to_pandas().iloc[kept, kept]}
    table = wald_tests(solution.coefficients[kept], errors[kept], df)
    estimated = names if solution.basis.is_full else names.take(kept)
    return chosen | {
        "call": fit.call,
        "_design": fit._design,
        "coefficients": pd.DataFrame(table, estimated.view(), _headings(np.isinf(df)).copy(deep=True), copy=False),
        "aliased": pd.Series(~solution.basis.is_kept, names),
        "df": (fit.rank, fit.df_residual, len(names)),
        "cov_unscaled": pd.DataFrame(unscaled, estimated.view(), estimated.view(), copy=False),
        "_omitted": estimate.omitted,
    }


@cache
def _headings(is_known: bool) -> pd.Index:
    return pd.Index(wald_headings(np.inf if is_known else 1))
