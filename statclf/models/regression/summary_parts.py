"""What the summaries of `lm` and `glm` have in common, and pieces of text for the printouts of all regressions."""

import inspect
import textwrap
from collections.abc import Sequence
from dataclasses import fields
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.formulas.design import Design
from statclf.formulas.terms import Terms
from statclf.internal import frozen_dataclass
from statclf.models.core.call import Call
from statclf.models.core.covariance import Covariance, wald_headings, wald_tests
from statclf.models.core.record import Record
from statclf.models.regression.family_estimate import HasFamily
from statclf.printing.coefficients import coefficient_rows_text, coefficient_table_text
from statclf.printing.numbers import format_number, format_numbers, report_digits
from statclf.printing.vectors import named_cells_text
from statclf.settings import settings

_QUARTILE_NAMES = ("Min", "1Q", "Median", "3Q", "Max")
FEW_DF = 5  # With no more residual degrees of freedom than this, R shows every residual.


class ShownResiduals(NamedTuple):
    """The residuals that a summary prints: their quartiles, or all of a few."""

    labels: Sequence[str] | pd.Index
    values: np.ndarray

    @classmethod
    def of(cls, residuals: pd.Series, df_residual: int) -> "ShownResiduals":
        if df_residual <= FEW_DF:
            return cls(residuals.index, residuals.to_numpy())
        return cls(_QUARTILE_NAMES, _quartiles(residuals.to_numpy()))

    @classmethod
    def as_saved(cls, saved: pd.Series | None) -> "ShownResiduals | None":
        """Read the form in which a fit keeps them for a saved file."""
        return None if saved is None else cls(saved.index, saved.to_numpy())


class WaldTests(NamedTuple):
    """The estimate, standard error, statistic and p-value of each coefficient that is not aliased."""

    values: np.ndarray
    df: float  # infinite for z tests

    @classmethod
    def of(cls, estimate: HasFamily, dispersion: float, df: float, covariance: Covariance | None) -> "WaldTests":
        """The standard errors are those of `covariance` if there is one, and else the model's at this `dispersion`."""
        solution = estimate.solution
        if covariance is None:
            errors = np.sqrt(dispersion) * np.where(estimate.optimum.has_wald_error, solution.unscaled_errors, np.nan)
        else:
            errors = covariance.errors
        kept = solution.basis.kept
        return cls(wald_tests(solution.coefficients[kept], errors[kept], df), df)


@frozen_dataclass
class RegressionSummary(Record):
    """`coefficients` has the estimate, standard error, statistic and p-value of each one that is not `aliased`.

    `df` is the rank, the residual degrees of freedom and the number of columns. `cov_unscaled` is (X'WX)⁻¹. `call` and
    `terms` are the fit's.
    """

    call: Call
    _tests: WaldTests
    _design: Design
    _estimate: HasFamily
    _covariance: Covariance | None  # None unless the user asked for another than the model's own
    _shown_residuals: ShownResiduals | None  # None for a Dask frame
    _residuals: pd.Series | None  # None for a saved model
    _note: str = ""  # why some standard errors or tests are missing

    # Making frames would be much of the time of a small fit, so each is made when it is first read.

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        names = pd.Index(self._design.column_names).take(self._estimate.solution.basis.kept)
        return pd.DataFrame(self._tests.values, names, wald_headings(self._tests.df), copy=True)

    @cached_property
    def aliased(self) -> pd.Series:
        return pd.Series(~self._estimate.solution.basis.is_kept, self._design.column_names)

    @cached_property
    def cov_unscaled(self) -> pd.DataFrame:
        has_error = self._estimate.optimum.has_wald_error
        matrix = np.where(np.outer(has_error, has_error), self._estimate.solution.unscaled_covariance, np.nan)
        names = self._design.column_names
        return self._without_aliased(pd.DataFrame(matrix, names, names))

    @property
    def df(self) -> tuple[int, int, int]:
        return self._estimate.rank, self._estimate.df_residual, len(self._design.column_names)

    @property
    def terms(self) -> Terms:
        return self._design.terms

    def coef(self) -> pd.DataFrame:
        """Estimates, standard errors, statistics and p-values."""
        return self.coefficients

    def _field_names(self) -> list[str]:
        """List the fields for `names`: those of every summary, those that a subclass stores, and then the rest."""
        stored = [field.name for field in fields(self)]
        computed = [name for name in dir(type(self)) if isinstance(inspect.getattr_static(self, name), property)]
        names = dict.fromkeys(["call", "coefficients", "aliased", "df", "cov_unscaled", *stored, *computed])
        return [name for name in names if not name.startswith("_")]

    def _vcov(self, dispersion: float) -> pd.DataFrame:
        if self._covariance is None:
            return dispersion * self.cov_unscaled
        return self._without_aliased(self._covariance.to_pandas())

    def _without_aliased(self, matrix: pd.DataFrame) -> pd.DataFrame:
        kept = self._estimate.solution.basis.kept
        return matrix.iloc[kept, kept]

    def _every_residual(self) -> pd.Series:
        if self._residuals is None:
            raise StatclfError("A saved model has no data, so its summary has only the quartiles of the residuals.")
        return self._residuals

    def _coefficient_lines(self, digits: int) -> list[str]:
        errors_note = "" if self._covariance is None else covariance_note(self._covariance)
        return [*self._table_lines(digits), *note_lines(errors_note), *note_lines(self._note)]

    def _table_lines(self, digits: int) -> list[str]:
        rank, _, width = self.df
        if not width:
            return ["No Coefficients"]
        if rank < width:
            heading = f"Coefficients: ({width - rank} not defined because of singularities)"
            return [heading, coefficient_table_text(with_aliased(self), digits)]
        if "coefficients" in vars(self):
            # The frame has been made, and as in R the printout shows any change that the user has made to it.
            return ["Coefficients:", coefficient_table_text(self.coefficients, digits)]
        headings = wald_headings(self._tests.df)
        return ["Coefficients:", coefficient_rows_text(self._tests.values, self._design.column_names, headings, digits)]


def with_aliased(summary: RegressionSummary) -> pd.DataFrame:
    """Return the coefficients with a row of NaN for each aliased one. Names may repeat, so rows go by position."""
    values = np.full((len(summary.aliased), summary.coefficients.shape[1]), np.nan)
    values[~summary.aliased.to_numpy(bool)] = summary.coefficients.to_numpy()
    return pd.DataFrame(values, summary.aliased.index, summary.coefficients.columns)


def _quartiles(values: np.ndarray) -> np.ndarray:
    """Return the minimum, the quartiles and the maximum of more than five values.

    Selecting the median, and then a quartile within each half, is several times faster than `np.quantile`.
    """
    values = values.copy()
    last = len(values) - 1
    median = _select(values, last / 2)
    lower_half = values[: last // 2 + 1]
    upper_half = values[len(lower_half) :]
    first_quartile = _select(lower_half, last / 4)
    third_quartile = _select(upper_half, last * 0.75 - len(lower_half))
    return np.array([lower_half.min(), first_quartile, median, third_quartile, upper_half.max()])


def _select(values: np.ndarray, position: float) -> float:
    """Return the value at a position of the sorted order, interpolated as in R. It partitions `values` in place."""
    place = int(position)
    values.partition(place)
    below = values[place]
    if place == position:
        return below
    above = values[place + 1 :].min()
    return below + (position - place) * (above - below)


def coefficients_text(coefficients: pd.Series) -> str:
    """Lay out the coefficients under their names, as the printout of a fit does."""
    return named_cells_text(coefficients.index, format_numbers(coefficients.to_numpy(), report_digits()), gap=2)


def nan_text(value: float, digits: int | None = None) -> str:
    """Format a computed number, which shows as NaN, and not as NA, if it could not be computed."""
    return "NaN" if np.isnan(value) else format_number(value, digits)


def omitted_lines(count: int) -> list[str]:
    """Return R's line about rows with missing values, or no line if there were none."""
    if not count:
        return []
    noun = "observation" if count == 1 else "observations"
    return [f"  ({count} {noun} deleted due to missingness)"]


def note_lines(note: str) -> list[str]:
    """Return a note as a paragraph below a table, or no line if it is empty."""
    if not note:
        return []
    return ["\n" + textwrap.fill(note, settings.width, break_on_hyphens=False, break_long_words=False)]


def covariance_note(covariance: Covariance) -> str:
    """Say which standard errors a table has, unless they are the model's own."""
    return f"Standard errors: {covariance.label}" if covariance.label else ""
