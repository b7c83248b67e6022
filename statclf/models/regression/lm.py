"""Linear models by least squares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.errors import StatclfError, listing, one_of, warn
from statclf.formulas.frame import ModelFrame, new_weights
from statclf.inputs.frames import column_names, is_dask
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_number
from statclf.models.core.any_frame import any_frame
from statclf.models.core.call import keeps_call
from statclf.models.regression.families import gaussian
from statclf.models.regression.lm_summary import LmSummary
from statclf.models.regression.regression import (
    PredictionWithErrors,
    Regression,
    centred_rows,
    confidence_level,
    refuse_lost_columns,
)
from statclf.models.regression.responses import read_response
from statclf.models.regression.summary_parts import coefficients_text, shared_fields
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.problem import Estimate, Problem
from statclf.numerics.linalg.least_squares import least_squares
from statclf.rlang.parser import parse
from statclf.rlang.tree import names_in


@keeps_call()
def lm(
    formula: str,
    data: Any = None,
    subset: Any = None,
    weights: Any = None,
    na_action: Any = "na.omit",
    *,
    contrasts: Mapping[str, Any] | None = None,
    offset: Any = None,
    functions: Mapping[str, Callable[..., Any]] | None = None,
) -> "LmFit":
    """Minimise Σ w (y − Xβ − offset)², as R's `lm` does.

    `subset`, `weights` and `offset` take a vector or an R expression in a string.

    `formula` is a string in R's syntax, and its variables are columns of `data`. `na_action` says what becomes of
    incomplete rows: "na.omit" drops them, "na.exclude" also gives them NaN in fitted values and residuals, and
    "na.fail" refuses them. `contrasts` sets the coding of factors, as in `{"g": "contr.sum"}`. `functions` holds your
    own functions for the formula to call, by name.

    The fit works with `summary`, `coef`, `confint`, `anova` and `predict`.

    R: `stats::lm`.

    >>> fit = lm("mpg ~ poly(horsepower, 2)", data=data("Auto"))
    >>> rprint(coef(fit))
             (Intercept) poly(horsepower, 2)1 poly(horsepower, 2)2
                23.44592           -120.13774             44.08953
    """
    frame = any_frame(
        formula,
        data,
        subset=subset,
        weights=weights,
        offset=offset,
        na_action=na_action,
        contrasts=contrasts,
        functions=functions,
    )
    response = read_response(frame, gaussian())
    problem = Problem(centred_rows(frame, response), gaussian())
    solution, squares = least_squares(problem.rows)
    refuse_lost_columns(solution.basis, frame.design.column_names)
    estimate = Estimate(solution, solution.centred, (), squares, True)
    return LmFit(_frame=frame, _problem=problem, _estimate=estimate, _response=response)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LmFit(Regression):
    """A fitted linear model.

    It has R's fields `coefficients`, `fitted_values`, `weights`, `offset`, `df_residual`, `rank` and `assign`.
    `deviance` is the residual sum of squares.
    """

    def __repr__(self) -> str:
        coefficients = f"Coefficients:\n{coefficients_text(self.coefficients)}" if self._names else "No coefficients"
        return f"\nCall:\n{self.call.text()}\n\n{coefficients}\n"

    @property
    def weights(self) -> pd.Series | None:
        return None if self._problem.rows.outline.weights is None else self._field(lambda block, eta: block.weights)

    def residuals(self, type: str = "working") -> Any:
        """y minus the fit. The deviance and pearson types are times √weight; partial has a column a term."""
        return super().residuals(type)

    @one_blas_thread()
    def summary(self) -> LmSummary:
        """Coefficients with their t tests, the residual standard error, R² and the overall F test."""
        model_df = self.rank - self.terms.intercept
        # What the terms explain beyond the intercept and any offset: the first column's effect is the mean's.
        effects = self._solution.triangle @ self._solution.centred[self._solution.basis.kept]
        explained = np.sum(effects[self.terms.intercept :] ** 2)
        if self._dispersion == 0:
            warn("The fit is essentially perfect, so there is no error left to test its coefficients against.")
        with np.errstate(all="ignore"):
            # A constant response leaves nothing to explain, and a share of that would be one of rounding errors.
            is_constant = self._problem.is_perfect(explained + self.deviance, self.terms.intercept)
            total = np.nan if is_constant else explained + self.deviance
            r_squared = explained / total if model_df else 0.0
            adjusted = 1 - np.divide((1 - r_squared) * (self.nobs() - self.terms.intercept), self.df_residual or np.nan)
            statistic = np.divide(explained, model_df * self._dispersion or np.nan)
        residuals = self.residuals("pearson")
        shown = self._shown(residuals)
        return LmSummary(
            **shared_fields(self, self._dispersion, is_known=False),
            residuals=residuals if shown is None else shown,
            sigma=self._dispersion**0.5,
            r_squared=float(r_squared),
            adj_r_squared=float(adjusted) if model_df else 0.0,
            _f=(float(statistic), model_df, self.df_residual) if model_df else None,
            _is_weighted=shown is not None and self._has_unequal_weights(),
        )

    def _has_unequal_weights(self) -> bool:
        weights = self._row_blocks.weights
        return weights is not None and bool(np.ptp(weights[weights > 0]))

    def predict(
        self,
        newdata: Any = None,
        se_fit: bool = False,
        *,
        interval: str = "none",
        level: float = 0.95,
        type: str = "response",
        terms: Any = None,
        weights: Any = None,
    ) -> Any:
        """Fitted values; with a "confidence" or "prediction" `interval`, a frame of `fit`, `lwr` and `upr`.

        A prediction interval takes a new row's variance as σ² / `weights`. If the fit's weights were an expression,
        those of new rows follow from it; if they were a vector, give `weights`. `type="terms"` gives each term's share.
        With `se_fit`, the result has `fit`, `se_fit`, `df` and `residual_scale`.
        """
        type = one_of(type, "type", ("response", "terms"))
        interval, level = one_of(interval, "interval", ("none", "confidence", "prediction")), confidence_level(level)
        if (terms is not None and type != "terms") or (interval != "none" and type == "terms"):
            raise StatclfError('terms applies only to type="terms", and interval only to type="response".')
        if weights is not None and interval != "prediction":
            raise StatclfError('weights applies only to interval="prediction".')
        dispersion = self._dispersion if se_fit or interval != "none" else None
        new_row_weights = self._new_row_weights(newdata, weights) if interval == "prediction" else None

        def predicted(frame: ModelFrame) -> Any:
            if type == "terms":
                fit, errors = self._predict_terms(frame, terms, dispersion)
            else:
                means = self._per_row(lambda block, eta: eta, frame)
                fit = frame.labelled(means)
                if dispersion is not None:
                    spread = self._link_errors(frame, dispersion)
                    errors = frame.labelled(spread)
                if interval != "none":
                    with np.errstate(divide="ignore"):
                        noise = 0.0 if new_row_weights is None else self._dispersion / new_row_weights(frame)
                    half = scipy.special.stdtrit(self.df_residual, (1 + level) / 2) * np.sqrt(spread**2 + noise)
                    fit = frame.labelled(np.column_stack([means, means - half, means + half]), ["fit", "lwr", "upr"])
            if not se_fit:
                return fit
            return PredictionWithErrors(
                fit=fit, se_fit=errors, df=self.df_residual, residual_scale=self._dispersion**0.5
            )

        return self._over_rows(newdata, predicted)

    def _new_row_weights(self, newdata: Any, weights: Any) -> Callable[[ModelFrame], np.ndarray | float]:
        is_weighted = self._any_frame.outline.weights is not None
        if weights is None and (newdata is None or not is_weighted):
            return lambda frame: 1.0 if frame.weights is None else frame.weights
        if weights is None:
            weights = self._weights_that_follow(newdata)
        data = self.call.arguments["data"] if newdata is None else newdata
        if not is_dask(data):
            check_same_order({"The data": data, "weights": weights})
            return lambda frame: new_weights(weights, frame, data)
        weight = as_number(weights, "With a Dask frame, weights", least=0)
        return lambda frame: np.float64(weight)

    def _weights_that_follow(self, newdata: Any) -> str:
        """The expression for the fit's weights, provided that it can give those of the new rows."""
        given = self.call.arguments["weights"]
        cure = "Give them to predict as weights=, on the scale of the fit's."
        if isinstance(given, str) and not is_dask(newdata):
            constants = {name for name, is_column in self._design.memory.is_column.items() if not is_column}
            absent = names_in(parse(given)) - constants - set(column_names(newdata, "newdata"))
            if not absent:
                return given
            cure = f"Add {listing(sorted(absent))} to the new data, or give predict weights= on the same scale."
        raise StatclfError(f"The fit is weighted, so a prediction interval needs the weights of the new rows. {cure}")
