"""The result of `glm`: its fields, its printout, its summary and its predictions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, one_of, warn
from statclf.formulas.formula import sides, two_sided
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import (
    NewData,
    Vcov,
)
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_number
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import CLASSIFIER_TYPES, classified, lazy_figure, over_rows, training_of
from statclf.models.core.likelihood import LogLik
from statclf.models.regression.family_estimate import HasFamily, Regression
from statclf.models.regression.glm_summary import GlmSummary
from statclf.models.regression.glm_warnings import separated_names, why_errors_are_missing
from statclf.models.regression.predictions import PredictionWithErrors
from statclf.models.regression.regression import Prediction, RegressionFit
from statclf.models.regression.sandwich import covariance_of
from statclf.models.regression.summary_parts import (
    ShownResiduals,
    WaldTests,
    coefficients_text,
    nan_text,
    omitted_lines,
)
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.families import Family
from statclf.printing.numbers import format_number, report_digits, signif

# The entries with which R's list begins, for `glm` and `glm_nb` alike.
FIRST_ENTRIES = (
    "coefficients residuals fitted.values effects R rank qr family linear.predictors deviance aic null.deviance iter "
    "weights prior.weights df.residual df.null y converged boundary"
)


@frozen_dataclass
class GlmFit(RegressionFit):
    """A fitted generalised linear model.

    It has R's fields `coefficients`, `fitted_values`, `linear_predictors`, `y`, `weights`, `prior_weights`, `family`,
    `deviance`, `df_residual`, `null_deviance`, `df_null`, `aic`, `rank`, `iter`, `converged` and `boundary`.
    `separation` lists the coefficients that have no finite estimate.
    """

    def __repr__(self) -> str:
        def rounded(value: float) -> str:
            return nan_text(signif(value, report_digits()))

        if self._design.column_names:
            coefficients = f"Coefficients:\n{coefficients_text(self.coefficients)}"
        else:
            coefficients = "No coefficients\n"
        lines = [
            f"\nCall:  {self.call.text()}\n\n{coefficients}\n",
            f"Degrees of Freedom: {self.df_null} Total (i.e. Null);  {self.df_residual} Residual",
            *omitted_lines(self._estimate.omitted),
            f"Null Deviance:\t    {rounded(self.null_deviance)} ",
            f"Residual Deviance: {rounded(self.deviance)} \tAIC: {format_number(signif(self.aic, report_digits()))}",
        ]
        return "\n".join(lines)

    @property
    def family(self) -> Family:
        return self._estimate.family

    @property
    def method(self) -> str:
        return self._estimate.method

    @property
    def iter(self) -> int:
        return len(self._estimate.optimum.history)

    @property
    def converged(self) -> bool:
        return bool(self._estimate.optimum.converged)

    @property
    def boundary(self) -> bool:
        return bool(self._estimate.optimum.boundary)

    @property
    def separation(self) -> list[str]:
        """The coefficients that have no finite estimate; empty where the data is not separated."""
        return separated_names(self._estimate.optimum, self._design)

    def logLik(self) -> LogLik:
        """The log-likelihood; NaN for a quasi family. An estimated dispersion or theta counts as a parameter."""
        likelihood = super().logLik()
        weightless = self._figures.get("weightless_rows")  # Only a fit with `like_r` records these.
        if not weightless:
            return likelihood
        # R counts the rows of weight zero, and in a gaussian model takes the logarithm of their weights.
        value = -np.inf if self.family.distribution.has_constant_variance else float(likelihood)
        return LogLik(value, likelihood.df, likelihood.nobs + weightless)

    @property
    def aic(self) -> float:
        return self.AIC()

    @property
    def df_null(self) -> int:
        return self.nobs() - self.terms.intercept

    @lazy_figure
    def null_deviance(self) -> float:
        """The deviance with only the intercept, if there is one, and the offset."""
        from statclf.numerics.glm.irls import fit_glm

        problem = Regression.of(self).problem
        if not self.terms.intercept:
            return problem.deviance(np.zeros(len(self._design.column_names)))
        if self._design.has_offset:
            return fit_glm(problem.select(np.arange(1))).deviance
        return problem.constant_deviance

    @property
    def linear_predictors(self) -> pd.Series:
        return self._field(lambda block, eta: eta)

    @property
    def y(self) -> pd.Series:
        """The response as numbers; for a binomial model, the proportion of successes."""
        return self._field(lambda block, eta: block.y)

    @property
    def prior_weights(self) -> pd.Series:
        return self._field(lambda block, eta: block.weights)

    @property
    def weights(self) -> pd.Series:
        """The working weights of the last iteration."""
        return self._field(lambda block, eta: self._estimate.working_weights(block))

    @one_blas_thread()
    def summary(  # type: ignore[override]
        self, dispersion: float | None = None, *, show_residuals: bool = True, vcov: Vcov | None = None
    ) -> GlmSummary:
        """Coefficients with their tests, the deviances and the AIC. A given `dispersion` is taken as known.

        `vcov` asks for other standard errors, such as "HC3" or "~ id".
        """
        return GlmSummary(**self._summary_fields(dispersion, show_residuals, vcov))

    def _summary_fields(self, dispersion: float | None, show_residuals: bool, vcov: Vcov | None) -> dict[str, Any]:
        """Return the fields of a `GlmSummary`, to which the summary of `glm_nb` adds its own."""
        if dispersion is not None and vcov is not None:
            raise StatclfError("Give either dispersion or vcov, since each sets the standard errors.")
        is_known = dispersion is not None or not self.family.has_free_dispersion
        df = np.inf if is_known else self.df_residual
        dispersion = self._dispersion_or_own(dispersion)
        residuals, shown = self._summary_residuals(show_residuals)
        covariance = None if vcov is None else covariance_of(self, vcov)
        return {
            "call": self.call,
            "family": self.family,
            "deviance": self.deviance,
            "aic": self.aic,
            "df_residual": self.df_residual,
            "null_deviance": self.null_deviance,
            "df_null": self.df_null,
            "iter": self.iter,
            "dispersion": dispersion,
            "_tests": WaldTests.of(self._estimate, dispersion, df, covariance),
            "_design": self._design,
            "_estimate": self._estimate,
            "_covariance": covariance,
            "_residuals": residuals,
            "_shown_residuals": shown,
            "_note": why_errors_are_missing(self._estimate, self._design),
        }

    def _summary_residuals(self, are_shown: bool) -> tuple[pd.Series | None, ShownResiduals | None]:
        """Return all the deviance residuals, unless the fit has no data, and those that the summary prints."""
        has_data = self._training is not None
        if has_data and self._in_memory() and self.nobs() == len(training_of(self).rows.chosen):
            # Every row counts, so one pass gives both the residuals and their quartiles.
            residuals = self._counted_residuals("deviance")
            shown = ShownResiduals.of(residuals, self.df_residual) if are_shown else None
            return residuals, shown
        shown = ShownResiduals.as_saved(self._shown_residuals) if are_shown else None
        padded_residuals = self.residuals() if has_data else None
        return padded_residuals, shown

    @lazy_figure
    def _shown_residuals(self) -> pd.Series | None:
        return self._residuals_to_save("deviance")

    @overload
    def predict(
        self,
        newdata: NewData | None = ...,
        type: Literal["link", "response", "class"] = ...,
        se_fit: Literal[False] = ...,
        *,
        cutoff: float | None = ...,
        unseen: str = ...,
    ) -> pd.Series: ...
    @overload
    def predict(
        self,
        newdata: NewData | None,
        type: Literal["prob", "terms"],
        *,
        terms: str | Sequence[str] | None = ...,
        unseen: str = ...,
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = ...,
        *,
        type: Literal["prob", "terms"],
        terms: str | Sequence[str] | None = ...,
        unseen: str = ...,
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = ...,
        type: str = ...,
        *,
        se_fit: Literal[True],
        dispersion: float | None = ...,
        terms: str | Sequence[str] | None = ...,
        unseen: str = ...,
    ) -> PredictionWithErrors: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = ...,
        type: str = ...,
        se_fit: bool = ...,
        dispersion: float | None = ...,
        terms: str | Sequence[str] | None = ...,
        *,
        cutoff: float | None = ...,
        unseen: str = ...,
    ) -> Prediction | PredictionWithErrors: ...
    def predict(
        self,
        newdata: NewData | None = None,
        type: str = "link",
        se_fit: bool = False,
        dispersion: float | None = None,
        terms: str | Sequence[str] | None = None,
        *,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> Prediction | PredictionWithErrors:
        """The linear predictor (`"link"`), the mean (`"response"`), or each term's share of the first (`"terms"`).

        A fit of two classes also gives a column of probabilities for each (`"prob"`), or the `"class"`, which is the
        second where its probability is above `cutoff`, by default 0.5.

        With `se_fit`, the result has `fit`, `se_fit` and `residual_scale`. A row with a missing value gives NaN, and
        with `unseen="na"` so does a row that has a new level of a factor.
        """
        type = one_of(type, "type", ("link", "response", "terms", *CLASSIFIER_TYPES))
        if terms is not None and type != "terms":
            raise StatclfError('terms applies only to type="terms".')
        if type in CLASSIFIER_TYPES or cutoff is not None:
            if se_fit or dispersion is not None:
                raise StatclfError('se_fit and dispersion apply to type="link", "response" and "terms".')
            return classified(self, newdata, type, cutoff, unseen)
        estimate = self._estimate
        scale = self._dispersion_or_own(dispersion)
        shares = self._term_shares(terms) if type == "terms" else None

        def predicted(rows: ModelFrame) -> Prediction | PredictionWithErrors:
            fit = shares.shares(rows) if shares else rows.labelled(_predictions(estimate, rows, type))
            if not se_fit:
                return fit
            errors = shares.errors(rows, scale) if shares else rows.labelled(_errors(estimate, rows, type, scale))
            return PredictionWithErrors(fit=fit, se_fit=errors, residual_scale=scale**0.5, _is_linear=type == "link")

        return over_rows(self, newdata, predicted, unseen=unseen)

    def _dispersion_or_own(self, dispersion: float | None) -> float:
        return self._estimate.dispersion if dispersion is None else as_number(dispersion, "dispersion", least=0)


def _predictions(estimate: HasFamily, rows: ModelFrame, type: str) -> np.ndarray:
    """Return the linear predictors if `type` is "link", and else the means."""
    eta = estimate.linear_predictors(rows)[:, 0]
    if type == "link":
        return eta
    means = estimate.family.linkinv(eta)
    # The link 1/mu^2 has no mean for a negative linear predictor, which new rows can have.
    is_undefined = np.isnan(means) & ~np.isnan(eta)
    if is_undefined.any():
        named = f"row {listing(rows.labels[is_undefined], 3)} of the new data"
        warn(f"The mean is undefined (NaN) in {named}, whose linear predictor the link cannot reach.", new_rows=named)
    return means


def _errors(estimate: HasFamily, rows: ModelFrame, type: str, dispersion: float) -> np.ndarray:
    """Return the standard errors of `_predictions`. Those of the means come from the delta method."""
    errors = estimate.link_errors(rows, dispersion)
    if type == "link":
        return errors
    eta = estimate.linear_predictors(rows)[:, 0]
    with np.errstate(all="ignore"):
        slopes = np.abs(estimate.family.link_function.slope(eta))
    return errors * slopes


@in_r.register
def _glm_in_r(fit: GlmFit) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    last = "model na.action call formula terms data offset control method contrasts xlevels"
    in_list = fit._list_in_r("glm lm", f"{FIRST_ENTRIES} {last}", {})
    forms = {
        # R keeps the formula as it was typed, with any dot.
        "formula": lambda: two_sided(*sides(training_of(fit).arguments["formula"])),
        "data": lambda: training_of(fit).given_data,
    }
    return replace(in_list, forms={**in_list.forms, **forms})
