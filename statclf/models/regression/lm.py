"""Linear models by least squares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.errors import StatclfError, listing, one_of, warn
from statclf.formulas.frame import ModelFrame
from statclf.formulas.new_rows import new_weights
from statclf.inputs.accepted import Contrasts, Env, FrameLike, Functions, NaAction, NewData, PerRow, Subset, Vcov
from statclf.inputs.frames import is_dask
from statclf.inputs.labels import check_same_order
from statclf.inputs.records import as_new_data
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_level, as_number
from statclf.models.core.any_frame import any_frame, frame_options
from statclf.models.core.fit import figure, over_rows, training_of
from statclf.models.core.record import TERMS
from statclf.models.core.replay import keeps_call
from statclf.models.regression.columns import refuse_lost_columns
from statclf.models.regression.estimates import LmEstimate
from statclf.models.regression.families import gaussian
from statclf.models.regression.family_estimate import Regression, centred_rows
from statclf.models.regression.lm_fields import contrasts_of, decomposition, effects_of, has_factors, variables_of
from statclf.models.regression.lm_summary import LmSummary
from statclf.models.regression.regression import PredictionWithErrors, RegressionFit, as_r_fits, kind_of_predictions
from statclf.models.regression.responses import read_response
from statclf.models.regression.sandwich import covariance_of
from statclf.models.regression.summary_parts import coefficients_text, shared_fields, shown_residuals
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.problem import Optimum, Problem
from statclf.numerics.linalg.least_squares import least_squares
from statclf.rlang.kinds import COUNT, NAMED_MATRIX, NAMED_NUMBERS, NUMBER, result
from statclf.rlang.records import Trait, r_function, r_method
from statclf.rlang.tree import Expression, names_in

_TOLERANCE_IN_R = 1e-7  # It aliases sound columns, such as the cube of a calendar year.
LM_SUMMARY = result(
    "summary.lm", terms=TERMS, coefficients=NAMED_MATRIX, sigma=NUMBER, r_squared=NUMBER, adj_r_squared=NUMBER
)


@r_function(
    "stats::lm",
    returns=result("lm", coefficients=NAMED_NUMBERS, fitted_values=NAMED_NUMBERS, df_residual=COUNT, terms=TERMS),
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS,
    formals="... method model x y qr singular.ok tol",
    dropped="method=qr model=True x=False y=False qr=True singular.ok=True",
    among_columns="subset weights offset",
    r_defaults=as_r_fits,
)
@keeps_call()
def lm(
    formula: str,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    weights: PerRow | None = None,
    na_action: NaAction = "na.omit",
    *,
    contrasts: Contrasts | None = None,
    offset: PerRow | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    like_r: bool = False,
) -> "LmFit":
    """Minimise Σ w (y − Xβ − offset)², as R's `lm` does.

    `subset`, `weights` and `offset` take a vector or an R expression in a string.

    `formula` is a string in R's syntax, and its variables are columns of `data`, or with no `data` your own variables.
    `env` adds values by name, as in `{"degree": 2}`. `na_action` says what becomes of
    incomplete rows: "na.omit" drops them, "na.exclude" also gives them NaN in fitted values and residuals, and
    "na.fail" refuses them. `contrasts` sets the coding of factors, as in `{"g": "contr.sum"}`. `functions` holds your
    own functions for the formula to call, by name.

    The fit works with `summary`, `coef`, `confint`, `anova` and `predict`.

    With `like_r`, `x^2` is `x`, `- z` drops the rows that lack `z`, and `predict` takes an aliased coefficient as zero.
    Doubtful text is then a factor, and nearly collinear columns are aliased, all as in R.

    >>> fit = lm("mpg ~ poly(horsepower, 2)", data=data("Auto"))
    >>> rprint(coef(fit))
             (Intercept) poly(horsepower, 2)1 poly(horsepower, 2)2
                23.44592           -120.13774             44.08953
    """
    frame = any_frame(formula, data, like_r=like_r, **frame_options(locals()))
    response = read_response(frame, gaussian())
    problem = Problem(centred_rows(frame, response), gaussian())
    problem.announce_totals()
    solution, squares = least_squares(problem.rows, _TOLERANCE_IN_R if like_r else None)
    if not like_r:
        refuse_lost_columns(solution.basis, frame.design.column_names)
    optimum = Optimum(solution, solution.centred, (), squares, True)
    return LmFit._of_problem(frame, problem, LmEstimate.of(frame, response, problem, optimum, "qr"))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LmFit(RegressionFit):
    """A fitted linear model.

    It has R's fields `coefficients`, `fitted_values`, `weights`, `offset`, `df_residual`, `rank` and `assign`.
    `deviance` is the residual sum of squares. R's `model`, `contrasts`, `qr` and `effects` are computed when read.
    """

    def _field_names(self) -> list[str]:
        """In R's order."""
        first = (
            ["fitted_values", "effects", "weights", "rank"]
            if self._design.weights
            else ["effects", "rank", "fitted_values"]
        )
        optional = {"offset": self._design.has_offset, "contrasts": bool(self.contrasts)}
        others = [name for name, is_there in optional.items() if is_there]
        return [
            "coefficients",
            "residuals",
            *first,
            "assign",
            "qr",
            "df_residual",
            *others,
            "xlevels",
            "call",
            "terms",
            "model",
        ]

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
        coefficients = (
            f"Coefficients:\n{coefficients_text(self.coefficients)}" if self._design.column_names else "No coefficients"
        )
        return f"\nCall:\n{self.call.text()}\n\n{coefficients}\n"

    @property
    def weights(self) -> pd.Series | None:
        return self._field(lambda block, eta: block.weights) if self._design.weights else None

    def residuals(self, type: str = "working") -> pd.Series | pd.DataFrame:
        """y minus the fit. The deviance and pearson types are times √weight; partial has a column a term."""
        return super().residuals(type)

    @one_blas_thread()
    def summary(self, *, vcov: Vcov | None = None) -> LmSummary:
        """Coefficients with their t tests, the residual standard error, R² and the overall F test.

        `vcov` asks for other standard errors, such as "HC3" or "~ id". The F test is then Wald's, with the same ones.
        """
        dispersion = self._estimate.dispersion
        intercept = self.terms.intercept
        model_df = self.rank - intercept
        if dispersion == 0:
            warn("The fit is essentially perfect, so there is no error left to test its coefficients against.")
        with np.errstate(all="ignore"):
            # A constant response leaves nothing to explain, and a share of that would be one of rounding errors.
            total = np.nan if self._has_constant_response else self._explained + self.deviance
            r_squared = self._explained / total if model_df else 0.0
            adjusted = 1 - np.divide((1 - r_squared) * (self.nobs() - intercept), self.df_residual or np.nan)
            statistic = np.divide(self._explained, model_df * dispersion or np.nan)
        covariance = None if vcov is None else covariance_of(self, vcov)
        shared = shared_fields(self, dispersion, self.df_residual, covariance)
        if covariance is not None and model_df:
            slopes = np.flatnonzero(covariance.parameters.is_estimated)[intercept:]
            statistic = covariance.wald_statistic(np.eye(len(covariance.root))[slopes]) / model_df
        if self._training and self._in_memory():
            residuals = self._counted_residuals("pearson")
            shown = shown_residuals(residuals, self.df_residual)
        else:
            residuals = self.residuals("pearson") if self._training else None
            shown = self._shown_residuals
        return LmSummary(
            **shared,
            _residuals=residuals,
            _shown_residuals=shown,
            sigma=dispersion**0.5,
            r_squared=float(r_squared),
            adj_r_squared=float(adjusted) if model_df else 0.0,
            _f=(float(statistic), model_df, self.df_residual) if model_df else None,
            _is_weighted=self._has_unequal_weights,
        )

    @property
    def _explained(self) -> float:
        """What the terms explain beyond the intercept and any offset: the first column's effect is the mean's."""
        solution = self._estimate.solution
        effects = solution.triangle @ solution.centred[solution.basis.kept]
        return np.sum(effects[self.terms.intercept :] ** 2)

    @figure
    def _has_constant_response(self) -> bool:
        return bool(Regression.of(self).problem.is_perfect(self._explained + self.deviance, self.terms.intercept))

    @figure
    def _shown_residuals(self) -> pd.Series | None:
        """The quartiles of partitions could only be approximate, so are left out."""
        return shown_residuals(self._counted_residuals("pearson"), self.df_residual) if self._in_memory() else None

    @figure
    def _has_unequal_weights(self) -> bool:
        weights = Regression.of(self).blocks.weights if self._in_memory() else None
        return weights is not None and bool(np.ptp(weights[weights > 0]))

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
    ) -> Any:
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
        dispersion = estimate.dispersion if se_fit or interval != "none" else None
        new_row_weights = self._new_row_weights(newdata, weights) if interval == "prediction" else None
        of_terms = self._terms_predictor(terms, dispersion) if type == "terms" else None

        def predicted(frame: ModelFrame) -> Any:
            if of_terms is not None:
                fit, errors = of_terms(frame)
            else:
                means = estimate.linear_predictors(frame)[:, 0]
                fit = frame.labelled(means)
                if dispersion is not None:
                    spread = estimate.link_errors(frame, dispersion)
                    errors = frame.labelled(spread)
                if interval != "none":
                    with np.errstate(divide="ignore"):
                        noise = 0.0 if new_row_weights is None else estimate.dispersion / new_row_weights(frame)
                    half = scipy.special.stdtrit(estimate.df_residual, (1 + level) / 2) * np.sqrt(spread**2 + noise)
                    fit = frame.labelled(np.column_stack([means, means - half, means + half]), ["fit", "lwr", "upr"])
            if not se_fit:
                return fit
            scale = estimate.dispersion**0.5
            return PredictionWithErrors(fit=fit, se_fit=errors, df=estimate.df_residual, residual_scale=scale)

        return over_rows(self, newdata, predicted, unseen=unseen)

    def _new_row_weights(
        self, newdata: NewData | None, weights: PerRow | float | None
    ) -> Callable[[ModelFrame], np.ndarray | float]:
        if weights is None and (newdata is None or not self._design.weights):
            return lambda frame: 1.0 if frame.weights is None else frame.weights
        given = self._weights_that_follow(newdata) if weights is None else weights
        data = training_of(self).arguments["data"] if newdata is None else newdata
        if not is_dask(data):
            check_same_order({"The data": data, "weights": given})
            return lambda frame: new_weights(given, frame, data)
        weight = as_number(given, "With a Dask frame, weights", least=0)
        return lambda frame: np.float64(weight)

    def _weights_that_follow(self, newdata: NewData | None) -> Expression:
        """The expression for the fit's weights, provided that it can give those of the new rows."""
        given = self._design.weights
        cure = "Give them to predict as weights=, on the scale of the fit's."
        if not isinstance(given, bool) and not is_dask(newdata):
            absent = names_in(given) - self._design.memory.constants - set(as_new_data(newdata, names_in(given))[1])
            if not absent:
                return given
            cure = f"Add {listing(sorted(absent))} to the new data, or give predict weights= on the same scale."
        raise StatclfError(f"The fit is weighted, so a prediction interval needs the weights of the new rows. {cure}")


@in_r.register
def _lm_in_r(fit: LmFit) -> ListInR:
    design = fit._design
    first = "fitted.values effects weights rank" if design.weights else "effects rank fitted.values"
    last = "na.action offset contrasts xlevels call terms model formula"
    has: dict[str, object] = {
        "offset": design.has_offset,
        "contrasts": has_factors(design),
        "formula": fit._steps() is not None,
    }
    held = fit._list_in_r("lm", f"coefficients residuals {first} assign qr df.residual {last}", has)
    unnamed = {"weights": lambda: np.asarray(fit.weights), "offset": lambda: np.asarray(fit.offset)}
    return replace(held, forms={**held.forms, **unnamed})


r_method(
    "predict",
    "lm",
    returns=kind_of_predictions,
    traits=Trait.SWALLOWS,
    formals="object newdata se.fit scale df interval level type terms na.action pred.var weights rankdeficient",
    dropped="na.action=na.pass",
)
r_method(
    "summary",
    "lm",
    returns=LM_SUMMARY,
    traits=Trait.SWALLOWS,
    formals="object correlation symbolic.cor",
)
