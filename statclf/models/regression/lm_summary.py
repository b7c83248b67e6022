"""The summary of a linear model."""

from dataclasses import dataclass

import pandas as pd
import scipy

from statclf.models.regression.summary_parts import RegressionSummary, nan_text, omitted_lines, quartiles
from statclf.printing.numbers import format_pvalues, report_digits, signif, zapsmall
from statclf.printing.vectors import named_vector_text


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LmSummary(RegressionSummary):
    """The summary of an `lm` fit.

    Beside `coefficients` and the other fields of `RegressionSummary`, it has `residuals`, their standard error `sigma`,
    `r_squared`, `adj_r_squared` and `fstatistic`.
    """

    residuals: pd.Series
    sigma: float
    r_squared: float
    adj_r_squared: float
    _f: tuple[float, int, int] | None
    _is_weighted: bool

    @property
    def fstatistic(self) -> pd.Series | None:
        return None if self._f is None else pd.Series(self._f, ["value", "numdf", "dendf"])

    def vcov(self) -> pd.DataFrame:
        """The covariance of the coefficients that are not aliased."""
        return self.sigma**2 * self.cov_unscaled

    def __repr__(self) -> str:
        digits = report_digits()
        lines = [
            f"\nCall:\n{self.call.text()}\n",
            *self._residual_lines(digits),
            *self._coefficient_lines(),
            f"\nResidual standard error: {nan_text(signif(self.sigma, digits))} on {self.df[1]} degrees of freedom",
            *omitted_lines(self._omitted),
        ]
        if self._f is not None:
            f, model_df, residual_df = self._f
            r_squared, adjusted, value = (_in_c_style(x, digits) for x in (self.r_squared, self.adj_r_squared, f))
            p = format_pvalues([scipy.special.fdtrc(model_df, residual_df, f)], digits)[0]
            lines.append(f"Multiple R-squared:  {r_squared},\tAdjusted R-squared:  {adjusted} ")
            lines.append(f"F-statistic: {value} on {model_df} and {residual_df} DF,  p-value: {p}")
        return "\n".join(lines) + "\n"

    def _residual_lines(self, digits: int) -> list[str]:
        if not isinstance(self.residuals, pd.Series):  # They are lazy.
            return []
        return ["Weighted Residuals:" if self._is_weighted else "Residuals:", self._residual_text(digits) + "\n"]

    def _residual_text(self, digits: int) -> str:
        if self.df[1] > 5:
            names, values = quartiles(self.residuals.to_numpy())
            return named_vector_text(names, zapsmall(values, digits + 1), digits)
        if self.df[1] > 0:
            return named_vector_text(self.residuals.index, self.residuals.to_numpy(), digits)
        return f"ALL {self.df[0]} residuals are 0: no residual degrees of freedom!"


def _in_c_style(value: float, digits: int) -> str:
    """R's `formatC`, whose default width is one more than the digits."""
    return f"{value:{digits + 1}.{digits}g}".replace("nan", "NaN").replace("inf", "Inf")
