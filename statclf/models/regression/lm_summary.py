"""The result of `summary` for a linear model, and its printout, which is R's."""

import pandas as pd
import scipy

from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.regression.summary_parts import FEW_DF, RegressionSummary, ShownResiduals, nan_text, omitted_lines
from statclf.printing.numbers import format_pvalues, report_digits, signif, zapsmall
from statclf.printing.vectors import named_vector_text


@frozen_dataclass
class LmSummary(RegressionSummary):
    """The summary of an `lm` fit.

    Beside `coefficients` and the other fields of `RegressionSummary`, it has `residuals`, their standard error `sigma`,
    `r_squared`, `adj_r_squared` and `fstatistic`.
    """

    sigma: float
    r_squared: float
    adj_r_squared: float
    _f_test: tuple[float, int, int] | None  # F and its two degrees of freedom; None if the model has no terms
    _is_weighted: bool

    @property
    def residuals(self) -> pd.Series:
        return self._every_residual()

    @property
    def fstatistic(self) -> pd.Series | None:
        return None if self._f_test is None else pd.Series(self._f_test, ["value", "numdf", "dendf"])

    def vcov(self) -> pd.DataFrame:
        """The covariance of the coefficients that are not aliased."""
        return self._vcov(self.sigma**2)

    def __repr__(self) -> str:
        return self._printout(None)

    def _printout(self, digits: int | None) -> str:
        digits = report_digits(digits)
        lines = [
            f"\nCall:\n{self.call.text()}\n",
            *self._residual_lines(digits),
            *self._coefficient_lines(digits),
            f"\nResidual standard error: {nan_text(signif(self.sigma, digits))} on {self.df[1]} degrees of freedom",
            *omitted_lines(self._estimate.omitted),
        ]
        if self._f_test is not None:
            f, model_df, residual_df = self._f_test
            r_squared = _in_c_style(self.r_squared, digits)
            adjusted = _in_c_style(self.adj_r_squared, digits)
            p = format_pvalues([scipy.special.fdtrc(model_df, residual_df, f)], digits)[0]
            lines.append(f"Multiple R-squared:  {r_squared},\tAdjusted R-squared:  {adjusted} ")
            lines.append(f"F-statistic: {_in_c_style(f, digits)} on {model_df} and {residual_df} DF,  p-value: {p}")
        return "\n".join(lines) + "\n"

    def _residual_lines(self, digits: int) -> list[str]:
        if self._shown_residuals is None:
            return []
        title = "Weighted Residuals:" if self._is_weighted else "Residuals:"
        return [title, self._residual_text(self._shown_residuals, digits) + "\n"]

    def _residual_text(self, shown: ShownResiduals, digits: int) -> str:
        rank, df_residual, _ = self.df
        if df_residual == 0:
            return f"ALL {rank} residuals are 0: no residual degrees of freedom!"
        values = zapsmall(shown.values, digits + 1) if df_residual > FEW_DF else shown.values
        return named_vector_text(shown.labels, values, digits)


@in_r.register
def _summary_in_r(summary: LmSummary) -> ListInR:
    """Describe the summary as the list that R would hold, for `names`, `str` and `$`."""
    explained = "adj.r.squared r.squared" if summary._f_test is None else "r.squared adj.r.squared fstatistic"
    entries = f"call terms weights residuals coefficients aliased sigma df {explained} cov.unscaled na.action"
    has = {"weights": summary._design.weights, "na.action": summary._estimate.omitted}
    return ListInR(summary, "summary.lm", entries, has=has)


def _in_c_style(value: float, digits: int) -> str:
    """Format a number as R's `formatC` does, whose default width is one more than the digits."""
    return f"{value:{digits + 1}.{digits}g}".replace("nan", "NaN").replace("inf", "Inf")
