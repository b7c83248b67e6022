"""The parts that the summaries of `lm` and `glm` have in common."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.formulas.terms import Terms
from statclf.models.call import Call
from statclf.models.fit import Record
from statclf.models.regression import Regression
from statclf.printing.coefficients import coefficient_table_text
from statclf.printing.numbers import format_number, format_numbers, report_digits
from statclf.printing.vectors import named_cells_text


def coefficients_text(coefficients: pd.Series) -> str:
    return named_cells_text(coefficients.index, format_numbers(coefficients.to_numpy(), report_digits()), gap=2)


def nan_text(value: float, digits: int | None = None) -> str:
    """A number that, if it is missing, could not be computed."""
    return "NaN" if np.isnan(value) else format_number(value, digits)


def omitted_lines(count: int) -> list[str]:
    return [f"  ({count} observation{'s' * (count > 1)} deleted due to missingness)"] if count else []


def quartiles(values: np.ndarray) -> tuple[list[str], np.ndarray]:
    return ["Min", "1Q", "Median", "3Q", "Max"], np.quantile(values, [0, 0.25, 0.5, 0.75, 1])


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RegressionSummary(Record):
    call: Call
    terms: Terms
    coefficients: pd.DataFrame
    aliased: pd.Series
    df: tuple[int, int, int]
    cov_unscaled: pd.DataFrame
    _omitted: int

    def coef(self) -> pd.DataFrame:
        """Estimates, standard errors, statistics and p-values."""
        return self.coefficients

    def _coefficient_lines(self) -> list[str]:
        if not len(self.aliased):
            return ["No Coefficients"]
        table = pd.DataFrame(np.nan, self.aliased.index, self.coefficients.columns)
        table.iloc[np.flatnonzero(~self.aliased)] = self.coefficients.to_numpy()
        note = f" ({self.aliased.sum()} not defined because of singularities)" if self.aliased.any() else ""
        return [f"Coefficients:{note}", coefficient_table_text(table)]


def shared_fields(fit: Regression, dispersion: float, *, is_known: bool) -> dict[str, Any]:
    """With a known dispersion the tests are z, and else t."""
    solution = fit._solution
    kept, names = solution.basis.kept, pd.Index(fit._names)
    covariance = solution.unscaled_covariance[np.ix_(kept, kept)]
    estimates, errors = solution.coefficients[kept], np.sqrt(dispersion) * solution.unscaled_errors[kept]
    with np.errstate(all="ignore"):
        statistics = estimates / errors
    tail = (
        scipy.special.ndtr(-np.abs(statistics))
        if is_known
        else scipy.special.stdtr(fit.df_residual, -np.abs(statistics))
    )
    letter = "z" if is_known else "t"
    table = {"Estimate": estimates, "Std. Error": errors, f"{letter} value": statistics, f"Pr(>|{letter}|)": 2 * tail}
    return {
        "call": fit.call,
        "terms": fit.terms,
        "coefficients": pd.DataFrame(table, names[kept]),
        "aliased": pd.Series(~solution.basis.is_kept, names),
        "df": (fit.rank, fit.df_residual, len(names)),
        "cov_unscaled": pd.DataFrame(covariance, names[kept], names[kept]),
        "_omitted": fit._any_frame.omitted,
    }
