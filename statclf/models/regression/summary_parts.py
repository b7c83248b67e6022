"""The parts that the summaries of `lm` and `glm` have in common."""

import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.formulas.design import Design
from statclf.formulas.terms import Terms
from statclf.models.core.call import Call
from statclf.models.core.fit import Record
from statclf.models.regression.regression import Regression
from statclf.printing.coefficients import coefficient_table_text
from statclf.printing.numbers import format_number, format_numbers, report_digits
from statclf.printing.vectors import named_cells_text
from statclf.settings import settings

_HEADINGS = {letter: pd.Index(["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"]) for letter in "zt"}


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


def quartiles(values: np.ndarray) -> tuple[list[str], np.ndarray]:
    # Selecting one place at a time is several times faster than np.quantile.
    values, inner = values.copy(), []
    for share in 0.5, 0.25, 0.75:
        place, beyond = divmod((len(values) - 1) * share, 1)
        values.partition(int(place))
        below, rest = values[int(place)], values[int(place) + 1 :]
        inner.append(below + beyond * (rest.min() - below) if beyond else below)
    return ["Min", "1Q", "Median", "3Q", "Max"], np.array([values.min(), *sorted(inner), values.max()])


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
    _note: str = ""  # why some standard errors or tests are missing

    @property
    def terms(self) -> Terms:
        return self._design.terms

    def coef(self) -> pd.DataFrame:
        """Estimates, standard errors, statistics and p-values."""
        return self.coefficients

    def _coefficient_lines(self) -> list[str]:
        return [*self._table_lines(), *note_lines(self._note)]

    def _table_lines(self) -> list[str]:
        if not len(self.aliased):
            return ["No Coefficients"]
        if not (aliased := self.aliased.to_numpy()).any():
            return ["Coefficients:", coefficient_table_text(self.coefficients)]
        values = np.full((len(aliased), self.coefficients.shape[1]), np.nan)
        values[~aliased] = self.coefficients.to_numpy()
        table = pd.DataFrame(values, self.aliased.index, self.coefficients.columns, copy=False)
        return [f"Coefficients: ({aliased.sum()} not defined because of singularities)", coefficient_table_text(table)]


def shared_fields(fit: Regression, dispersion: float, *, is_known: bool) -> dict[str, Any]:
    """With a known dispersion the tests are z, and else t."""
    solution = fit._solution
    kept, names = solution.basis.kept, pd.Index(fit._names)
    covariance = fit._unscaled_covariance[np.ix_(kept, kept)]
    estimates = solution.coefficients[kept]
    errors = np.sqrt(dispersion) * fit._unscaled_errors[kept]
    # A perfect fit has errors of zero, and a coefficient that is only rounding would look highly significant.
    statistics = estimates / np.where(errors > 0, errors, np.nan)
    tail = (
        scipy.special.ndtr(-np.abs(statistics))
        if is_known
        else scipy.special.stdtr(fit.df_residual, -np.abs(statistics))
    )
    table = np.column_stack([estimates, errors, statistics, 2 * tail])
    headings, estimated = _HEADINGS["z" if is_known else "t"], names if solution.basis.is_full else names.take(kept)
    return {
        "call": fit.call,
        "_design": fit._design,
        "coefficients": pd.DataFrame(table, estimated.view(), headings.copy(deep=True), copy=False),
        "aliased": pd.Series(~solution.basis.is_kept, names),
        "df": (fit.rank, fit.df_residual, len(names)),
        "cov_unscaled": pd.DataFrame(covariance, estimated.view(), estimated.view(), copy=False),
        "_omitted": fit._any_frame.omitted,
    }
