"""The result of `summary` for a generalised linear model, and its printout, which is R's."""

import pandas as pd

from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.regression.lm_fields import contrast_names
from statclf.models.regression.summary_parts import RegressionSummary, nan_text, omitted_lines
from statclf.numerics.glm.families import Family
from statclf.printing.numbers import format_number, format_numbers, report_digits, zapsmall
from statclf.printing.vectors import named_cells_text, numbered_cells_text


@frozen_dataclass
class GlmSummary(RegressionSummary):
    """The summary of a `glm` fit.

    Beside `coefficients` and the other fields of `RegressionSummary`, it has `family`, `deviance`, `df_residual`,
    `null_deviance`, `df_null`, `aic`, `iter`, `deviance_resid`, `dispersion` and `cov_scaled`.
    """

    family: Family
    deviance: float
    aic: float
    df_residual: int
    null_deviance: float
    df_null: int
    iter: int
    dispersion: float

    @property
    def deviance_resid(self) -> pd.Series:
        return self._every_residual()

    @property
    def cov_scaled(self) -> pd.DataFrame:
        return self.dispersion * self.cov_unscaled

    def vcov(self) -> pd.DataFrame:
        """The covariance of the coefficients that are not aliased."""
        return self._vcov(self.dispersion)

    def __repr__(self) -> str:
        return self._printout(None)

    def _printout(self, digits: int | None) -> str:
        digits = report_digits(digits)
        # R formats each pair of numbers alike, so that the two lines of deviances are aligned.
        null, residual = format_numbers([self.null_deviance, self.deviance], max(5, digits + 1))
        df_null, df_residual = format_numbers([self.df_null, self.df_residual])
        lines = [
            f"\nCall:\n{self.call.text()}\n",
            *self._residual_lines(digits),
            *self._coefficient_lines(digits),
            f"\n(Dispersion parameter for {self.family.family} family taken to be {nan_text(self.dispersion)})\n",
            f"    Null deviance: {null}  on {df_null}  degrees of freedom",
            f"Residual deviance: {residual}  on {df_residual}  degrees of freedom",
            *omitted_lines(self._estimate.omitted),
            f"AIC: {format_number(self.aic, max(4, digits + 1))}\n",
            f"Number of Fisher Scoring iterations: {self.iter}\n",
        ]
        return "\n".join(lines)

    def _residual_lines(self, digits: int) -> list[str]:
        residuals = self._shown_residuals
        if residuals is None:
            return []
        cells = format_numbers(zapsmall(residuals.values, digits + 1), digits)
        if self.df_residual:
            return ["Deviance Residuals: ", named_cells_text(residuals.labels, cells, gap=2) + "\n"]
        # Of a saturated model, R prints the zeros without the names of their rows.
        return ["Deviance Residuals: ", numbered_cells_text(cells, right=True, gap=2) + "\n"]


@in_r.register
def glm_summary_in_r(summary: GlmSummary) -> ListInR:
    """Describe the summary as the list that R would hold, for `names`, `str` and `$`."""
    entries = (
        "call terms family deviance aic contrasts df.residual null.deviance df.null iter na.action deviance.resid "
        "coefficients aliased dispersion df cov.unscaled cov.scaled"
    )
    forms = {"contrasts": lambda: contrast_names(summary._design)}
    return ListInR(summary, "summary.glm", entries, forms, {"na.action": summary._estimate.omitted})
