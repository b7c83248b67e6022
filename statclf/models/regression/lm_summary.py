"""The summary of a linear model."""

from dataclasses import dataclass

import pandas as pd
import scipy

from statclf.inputs.results import ListInR, in_r
from statclf.models.regression.summary_parts import RegressionSummary, nan_text, omitted_lines
from statclf.printing.numbers import format_pvalues, report_digits, signif, zapsmall
from statclf.printing.vectors import named_vector_text


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LmSummary(RegressionSummary):
    """The summary of an `lm` fit.

    Beside `coefficients` and the other fields of `RegressionSummary`, it has `residuals`, their standard error `sigma`,
    `r_squared`, `adj_r_squared` and `fstatistic`.
    """

    sigma: float
    r_squared: float
    adj_r_squared: float
    _f: tuple[float, int, int] | None
    _is_weighted: bool

    @property
    def residuals(self) -> pd.Series:
        return self._every_residual()

    @property
    def fstatistic(self) -> pd.Series | None:
        return None if self._f is None else pd.Series(self._f, ["value", "numdf", "dendf"])

    def vcov(self) -> pd.DataFrame:
        """The covariance of the coefficients that are not aliased."""
        return self.sigma**2 * self.cov_unscaled if self._covariance is None else self._covariance

    def __repr__(self) -> str:
        return self._printout(None)

    def _printout(self, digits: int | None) -> str:
        digits = report_digits(digits)
        lines = [
            f"\nCall:\n{self.call.text()}\n",
            *self._residual_lines(digits),
            *self._coefficient_lines(digits),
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
        if self._shown_residuals is None:
            return []
        title = "Weighted Residuals:" if self._is_weighted else "Residuals:"
        return [title, self._residual_text(self._shown_residuals, digits) + "\n"]

    def _residual_text(self, shown: pd.Series, digits: int) -> str:
        if self.df[1] > 0:
            values = zapsmall(shown.to_numpy(), digits + 1) if self.df[1] > 5 else shown.to_numpy()
            return named_vector_text(shown.index, values, digits)
        return f"ALL {self.df[0]} residuals are 0: no residual degrees of freedom!"


@in_r.register
def _summary_in_r(summary: LmSummary) -> ListInR:
    shares = "adj.r.squared r.squared" if summary._f is None else "r.squared adj.r.squared fstatistic"
    entries = f"call terms weights residuals coefficients aliased sigma df {shares} cov.unscaled na.action"
    return ListInR(
        summary, "summary.lm", entries, has={"weights": summary._design.weights, "na.action": summary._omitted}
    )


def _in_c_style(value: float, digits: int) -> str:
    """R's `formatC`, whose default width is one more than the digits."""
    return f"{value:{digits + 1}.{digits}g}".replace("nan", "NaN").replace("inf", "Inf")
