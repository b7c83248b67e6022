"""The result of `lm`: its fields, its printout, its summary and its predictions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, overload

import numpy as np
import pandas as pd
import scipy

from statclf.errors import StatclfError, listing, one_of, warn
from statclf.formulas.frame import ModelFrame
from statclf.formulas.new_rows import new_weights
from statclf.inputs.accepted import NewData, PerRow, Vcov
from statclf.inputs.foreign import is_dask
from statclf.inputs.labels import check_same_order
from statclf.inputs.records import as_new_data
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_level, as_number
from statclf.internal import frozen_dataclass
from statclf.models.core.covariance import Covariance
from statclf.models.core.fit import lazy_figure, over_rows, training_of
from statclf.models.regression.family_estimate import HasFamily, Regression
from statclf.models.regression.lm_fields import contrasts_of, decomposition, effects_of, has_factors, variables_of
from statclf.models.regression.predictions import PredictionWithErrors
from statclf.models.regression.regression import Prediction, RegressionFit
from statclf.models.regression.sandwich import covariance_of
from statclf.models.regression.summary_parts import (
    ShownResiduals,
    WaldTests,
    coefficients_text,
)
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.rlang.tree import Expression, names_in

if TYPE_CHECKING:
    from statclf.models.regression.lm_summary import LmSummary


@frozen_dataclass
class LmFit(RegressionFit):
    """A fitted linear model.

    It has R's fields `coefficients`, `fitted_values`, `weights`, `offset`, `df_residual`, `rank` and `assign`.
    `deviance` is the residual sum of squares. R's `model`, `contrasts`, `qr` and `effects` are computed when read.
    """

    def _field_names(self) -> list[str]:
        """List the fields in R's order."""
        names = ["coefficients", "residuals"]
        if self._design.weights:
            names += ["fitted_values", "effects", "weights", "rank"]
        else:
            names += ["effects", "rank", "fitted_values"]
        names += ["assign", "qr", "df_residual"]
        if self._design.has_offset:
            names.append("offset")
        if self.contrasts:
            names.append("contrasts")
        return [*names, "xlevels", "call", "terms", "model"]

    @property
    def model(self) -> pd.DataFrame:
        """The response and the variables, for the rows of the fit."""
        return variables_of(training_of(self).rows)

    @property
    def contrasts(self) -> dict[str, pd.DataFrame]:
        """The columns that stand for the levels of each factor."""
        return contrasts_of(self._design)

    @property
    def qr(self) -> dict[str, object]:
        """The weighted model matrix as `q` times `r`, with its columns in the order `pivot`, and its `rank`."""
        return decomposition(training_of(self).rows, self.coefficients)

    @property
    def effects(self) -> pd.Series:
        """The weighted response in an orthonormal basis that starts with the columns of `qr["q"]`."""
        return effects_of(training_of(self).rows, self.coefficients)

    def __repr__(self) -> str:
        if self._design.column_names:
            coefficients = f"Coefficients:\n{coefficients_text(self.coefficients)}"
        else:
            coefficients = "No coefficients"
        return f"\nCall:\n{self.call.text()}\n\n{coefficients}\n"

    @property
    def weights(self) -> pd.Series | None:
        return self._field(lambda block, eta: block.weights) if self._design.weights else None

    @overload
    def residuals(self, type: Literal["partial"]) -> pd.DataFrame: ...
    @overload
    def residuals(self, type: str = ...) -> pd.Series: ...
    def residuals(self, type: str = "working") -> pd.Series | pd.DataFrame:
        """y minus the fit. The deviance and pearson types are times √weight; partial has a column a term."""
        return super().residuals(type)

    @one_blas_thread()
    def summary(self, *, vcov: Vcov | None = None) -> "LmSummary":  # type: ignore[override]
        """Coefficients with their t tests, the residual standard error, R² and the overall F test.

        `vcov` asks for other standard errors, such as "HC3" or "~ id". The F test is then Wald's, with the same ones.
        """
        from statclf.models.regression.lm_summary import LmSummary

        estimate = self._estimate
        if estimate.dispersion == 0:
            warn("The fit is essentially perfect, so there is no error left to test its coefficients against.")
        covariance = None if vcov is None else covariance_of(self, vcov)
        r_squared, adj_r_squared = self._r_squared()
        residuals, shown = self._summary_residuals()
        return LmSummary(
            call=self.call,
            sigma=estimate.dispersion**0.5,
            r_squared=r_squared,
            adj_r_squared=adj_r_squared,
            _tests=WaldTests.of(estimate, estimate.dispersion, self.df_residual, covariance),
            _design=self._design,
            _estimate=estimate,
            _covariance=covariance,
            _residuals=residuals,
            _shown_residuals=shown,
            _f_test=self._overall_f_test(covariance),
            _is_weighted=self._has_unequal_weights,
        )

    def _r_squared(self) -> tuple[float, float]:
        """Return R² and the adjusted R²."""
        intercept = self.terms.intercept
        if self.rank == intercept:
            return 0.0, 0.0
        if self._has_constant_response:
            # There is nothing to explain, and a share of that would be a ratio of rounding errors.
            return np.nan, np.nan
        explained = self._explained_squares
        with np.errstate(all="ignore"):
            r_squared = float(np.divide(explained, explained + self.deviance))
        if self.df_residual == 0:
            return r_squared, np.nan
        return r_squared, 1 - (1 - r_squared) * (self.nobs() - intercept) / self.df_residual

    def _overall_f_test(self, covariance: Covariance | None) -> tuple[float, int, int] | None:
        """Return F and its degrees of freedom for all the coefficients but the intercept, if there are any."""
        intercept = self.terms.intercept
        df_model = self.rank - intercept
        if df_model == 0:
            return None
        if covariance is None:
            with np.errstate(all="ignore"):
                f = np.divide(self._explained_squares, df_model * self._estimate.dispersion_to_divide_by)
        else:
            slopes = np.flatnonzero(covariance.parameters.is_estimated)[intercept:]
            f = covariance.wald_statistic(np.eye(len(covariance.root))[slopes]) / df_model
        return float(f), df_model, self.df_residual

    @property
    def _explained_squares(self) -> float:
        """The sum of squares that the terms explain beyond the intercept and any offset.

        With X = QR, the square of each entry of Rβ is what its column explains beyond the earlier columns.
        """
        solution = self._estimate.solution
        effects = solution.triangle @ solution.centred[solution.basis.kept]
        return np.sum(effects[self.terms.intercept :] ** 2)

    def _summary_residuals(self) -> tuple[pd.Series | None, ShownResiduals | None]:
        """Return all the weighted residuals, unless the fit has no data, and those that the summary prints."""
        if self._training is None:
            return None, ShownResiduals.as_saved(self._shown_residuals)
        if not self._in_memory():
            return self.residuals("pearson"), None
        residuals = self._counted_residuals("pearson")
        return residuals, ShownResiduals.of(residuals, self.df_residual)

    @lazy_figure
    def _has_constant_response(self) -> bool:
        total_squares = self._explained_squares + self.deviance
        return bool(Regression.of(self).problem.is_perfect(total_squares, self.terms.intercept))

    @lazy_figure
    def _shown_residuals(self) -> pd.Series | None:
        return self._residuals_to_save("pearson")

    @lazy_figure
    def _has_unequal_weights(self) -> bool:
        weights = Regression.of(self).blocks.weights if self._in_memory() else None
        return weights is not None and bool(np.ptp(weights[weights > 0]))

    @overload
    def predict(
        self,
        newdata: NewData | None = ...,
        se_fit: Literal[False] = ...,
        *,
        interval: Literal["none"] = ...,
        type: Literal["response"] = ...,
        unseen: str = ...,
    ) -> pd.Series: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = ...,
        *,
        interval: Literal["confidence", "prediction"],
        level: float = ...,
        weights: PerRow | float | None = ...,
        unseen: str = ...,
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = ...,
        *,
        type: Literal["terms"],
        terms: str | Sequence[str] | None = ...,
        unseen: str = ...,
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = ...,
        *,
        se_fit: Literal[True],
        interval: str = ...,
        level: float = ...,
        type: str = ...,
        terms: str | Sequence[str] | None = ...,
        weights: PerRow | float | None = ...,
        unseen: str = ...,
    ) -> PredictionWithErrors: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = ...,
        se_fit: bool = ...,
        *,
        interval: str = ...,
        level: float = ...,
        type: str = ...,
        terms: str | Sequence[str] | None = ...,
        weights: PerRow | float | None = ...,
        unseen: str = ...,
    ) -> Prediction | PredictionWithErrors: ...
    def predict(
        self,
        newdata: NewData | None = None,
        se_fit: bool = False,
        *,
        interval: str = "none",
        level: float = 0.95,
        type: str = "response",
        terms: str | Sequence[str] | None = None,
        weights: PerRow | float | None = None,
        unseen: str = "error",
    ) -> Prediction | PredictionWithErrors:
        """Fitted values; with a "confidence" or "prediction" `interval`, a frame of `fit`, `lwr` and `upr`.

        A prediction interval takes a new row's variance as σ² / `weights`. If the fit's weights were an expression,
        those of new rows follow from it; if they were a vector, give `weights`. `type="terms"` gives each term's share.
        With `se_fit`, the result has `fit`, `se_fit`, `df` and `residual_scale`. With `unseen="na"`, a row that has a
        new level of a factor gets NaN, where it would else be an error.
        """
        type = one_of(type, "type", ("response", "terms"))
        interval = one_of(interval, "interval", ("none", "confidence", "prediction"))
        level = as_level(level)
        if (terms is not None and type != "terms") or (interval != "none" and type == "terms"):
            raise StatclfError('terms applies only to type="terms", and interval only to type="response".')
        if weights is not None and interval != "prediction":
            raise StatclfError('weights applies only to interval="prediction".')
        estimate = self._estimate
        shares = self._term_shares(terms) if type == "terms" else None
        weights_of_rows = self._new_row_weights(newdata, weights) if interval == "prediction" else None

        def predicted(rows: ModelFrame) -> Prediction | PredictionWithErrors:
            if shares:
                fit = shares.shares(rows)
            elif interval == "none":
                fit = rows.labelled(estimate.linear_predictors(rows)[:, 0])
            else:
                fit = _intervals(estimate, rows, level, weights_of_rows(rows) if weights_of_rows else None)
            if not se_fit:
                return fit
            variance = estimate.dispersion
            errors = shares.errors(rows, variance) if shares else rows.labelled(estimate.link_errors(rows, variance))
            return PredictionWithErrors(fit=fit, se_fit=errors, df=estimate.df_residual, residual_scale=variance**0.5)

        return over_rows(self, newdata, predicted, unseen=unseen)

    def _new_row_weights(
        self, newdata: NewData | None, weights: PerRow | float | None
    ) -> Callable[[ModelFrame], np.ndarray | float]:
        """Return a function that gives the weights of the rows for which prediction intervals are wanted."""
        if weights is None and (newdata is None or not self._design.weights):
            return lambda rows: 1.0 if rows.weights is None else rows.weights
        given = self._weights_expression(newdata) if weights is None else weights
        data = training_of(self).arguments["data"] if newdata is None else newdata
        if not is_dask(data):
            check_same_order({"The data": data, "weights": given})
            return lambda rows: new_weights(given, rows, data)
        weight = as_number(given, "With a Dask frame, weights", least=0)
        return lambda rows: np.float64(weight)  # Dividing by NumPy's zero gives infinity, where Python's raises.

    def _weights_expression(self, newdata: NewData | None) -> Expression:
        """Return the expression for the fit's weights, or refuse if it cannot give the weights of the new rows."""
        given = self._design.weights  # True if they were a vector
        cure = "Give them to predict as weights=, on the scale of the fit's."
        if not isinstance(given, bool) and not is_dask(newdata):
            _, columns = as_new_data(newdata, names_in(given))
            absent = names_in(given) - self._design.memory.constants - set(columns)
            if not absent:
                return given
            cure = f"Add {listing(sorted(absent))} to the new data, or give predict weights= on the same scale."
        raise StatclfError(f"The fit is weighted, so a prediction interval needs the weights of the new rows. {cure}")


def _intervals(estimate: HasFamily, rows: ModelFrame, level: float, weights: np.ndarray | float | None) -> pd.DataFrame:
    """Return confidence intervals for the means or, given the rows' `weights`, prediction intervals."""
    means = estimate.linear_predictors(rows)[:, 0]
    variances = estimate.link_errors(rows, estimate.dispersion) ** 2
    if weights is not None:
        with np.errstate(divide="ignore"):
            variances = variances + estimate.dispersion / weights
    half_widths = scipy.special.stdtrit(estimate.df_residual, (1 + level) / 2) * np.sqrt(variances)
    return rows.labelled(np.column_stack([means, means - half_widths, means + half_widths]), ["fit", "lwr", "upr"])


@in_r.register
def _lm_in_r(fit: LmFit) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    design = fit._design
    first = "fitted.values effects weights rank" if design.weights else "effects rank fitted.values"
    last = "na.action offset contrasts xlevels call terms model formula"
    has: dict[str, object] = {
        "offset": design.has_offset,
        "contrasts": has_factors(design),
        "formula": fit._steps() is not None,
    }
    in_list = fit._list_in_r("lm", f"coefficients residuals {first} assign qr df.residual {last}", has)
    unnamed = {"weights": lambda: np.asarray(fit.weights), "offset": lambda: np.asarray(fit.offset)}
    return replace(in_list, forms={**in_list.forms, **unnamed})
