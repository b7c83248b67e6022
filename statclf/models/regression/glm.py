"""Generalised linear models."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import ConvergenceWarning, SeparationWarning, StatclfError, listing, one_of, warn
from statclf.formulas.frame import ModelFrame
from statclf.inputs.factors import class_series, labels_of
from statclf.inputs.labels import by_label
from statclf.inputs.vectors import as_count, as_number, as_numbers
from statclf.models.core.any_frame import any_frame
from statclf.models.core.call import keeps_call
from statclf.models.regression.families import as_family, gaussian
from statclf.models.regression.glm_summary import GlmSummary
from statclf.models.regression.regression import PredictionWithErrors, Regression, centred_rows, refuse_lost_columns
from statclf.models.regression.responses import read_response
from statclf.models.regression.summary_parts import coefficients_text, nan_text, omitted_lines, shared_fields
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.firth import fit_firth
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.problem import DEFAULT_MAXIT, Problem
from statclf.numerics.linalg.aliasing import shifted
from statclf.printing.numbers import format_number, report_digits, signif


@keeps_call(dots=("epsilon", "maxit", "trace"))
def glm(
    formula: str,
    family: Any = gaussian,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = "na.omit",
    start: Any = None,
    *,
    offset: Any = None,
    method: str = "glm.fit",
    contrasts: Mapping[str, Any] | None = None,
    epsilon: float = 1e-8,
    maxit: int = DEFAULT_MAXIT,
    trace: bool = False,
    functions: Mapping[str, Callable[..., Any]] | None = None,
) -> "GlmFit":
    """Fit link(E[y]) = Xβ + offset by maximum likelihood, as R's `glm` does.

    A binomial response may be text, a factor, boolean or 0/1, where the second level is the success; proportions,
    with the trials as `weights`; or `cbind(successes, failures)`. `subset`, `weights` and `offset` take a vector or
    an R expression in a string. `method="firth"` gives finite binomial estimates even under separation.

    `family` may be bare, called or quoted: `binomial`, `binomial("probit")` or "binomial". `start` gives the first
    coefficients. The iteration stops when the deviance changes by less than the fraction `epsilon`, or after `maxit`
    steps; `trace` prints each deviance. `na_action`, `contrasts` and `functions` are as in `lm`.

    The fit works with `summary`, `coef`, `confint`, `anova` and `predict`, which gives the link unless
    `type="response"`.

    R: `stats::glm`.

    >>> fit = glm("Direction ~ Lag1 + Lag2", data=data("Smarket"), family=binomial, subset="Year < 2005")
    >>> rprint(predict(fit, {"Lag1": [1.2, 1.5], "Lag2": [1.1, -0.8]}, type="response"))
    [1] 0.4791462 0.4960939
    """
    family, method = as_family(family), one_of(method, "method", ("glm.fit", "firth"))
    if method == "firth" and not _suits_firth(family):
        raise StatclfError('method="firth" needs the binomial family, with a logit, probit, cloglog or cauchit link.')
    if not as_number(epsilon, "epsilon") > 0:
        raise StatclfError(f"epsilon must be positive, not {epsilon}.")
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
    response = read_response(frame, family)
    problem = Problem(centred_rows(frame, response), family, epsilon, as_count(maxit, "maxit"))
    start = _centred_start(start, problem, frame.design.column_names)
    estimate = fit_firth(problem, start) if method == "firth" else fit_glm(problem, start, finds_separation=True)
    fit = GlmFit(_frame=frame, _problem=problem, _estimate=estimate, _response=response, method=method)
    if trace:
        for iteration, deviance in enumerate(estimate.history, 1):
            print(f"Deviance = {format_number(deviance)} Iterations - {iteration}")
    refuse_lost_columns(estimate.solution.basis, frame.design.column_names)
    _warn_of_no_optimum(fit)
    return fit


def _suits_firth(family: Family) -> bool:
    return not family.is_quasi and family.curve.logs is not None


def _centred_start(start: Any, problem: Problem, names: list[str]) -> np.ndarray | None:
    if start is None:
        return None
    values = as_numbers(by_label(start, names, "start", "coefficient"), "start")
    if len(values) != len(names) or not np.isfinite(values).all():
        fault = f"has {len(values)}" if len(values) != len(names) else "has a missing or infinite one"
        raise StatclfError(f"start must have {len(names)} finite numbers, for {listing(names)}. It {fault}.")
    return shifted(values, problem.rows.columns.centre)


def _why_errors_are_missing(fit: "GlmFit") -> str:
    """What the warning and the summary say where some coefficients have no standard error, and else nothing."""
    family = fit.family
    test = "F" if family.has_free_dispersion else "Chisq"
    by_likelihood = f'Use drop1(fit, test="{test}") for tests and confint(fit) for limits.'
    if fit.separation:
        cause = "some means are fitted best by exactly zero"
        remedy = "For finite estimates, merge or leave out the groups of zeros."
        if family.distribution.has_trials:
            cause = "some outcomes are predicted perfectly"
            also = "" if _suits_firth(family) else " and binomial()"
            remedy = f'For Firth\'s finite estimates, use method="firth"{also}.'
        return (
            f"Separation: {cause}, so there is no finite estimate for {listing(fit.separation, 30)}. Each value shown "
            f"is where the iteration stopped, and has no standard error. {by_likelihood} {remedy}"
        )
    if fit.boundary:
        return (
            f"The optimum is on the boundary of the means that the {family.link} link allows, so the coefficients "
            f"have no standard errors. {by_likelihood}"
        )
    return ""


def _warn_of_no_optimum(fit: "GlmFit") -> None:
    if fit.separation:
        warn(_why_errors_are_missing(fit), SeparationWarning)
    elif fit.boundary:
        warn(_why_errors_are_missing(fit), ConvergenceWarning)
    if not fit.converged:
        cure = "raise maxit" if fit._problem.maxit < DEFAULT_MAXIT else "there may be none, so try another link"
        advice = "" if fit.separation else f" The estimates are not the optimum: {cure}."
        warn(f"glm did not converge in {fit.iter} iterations.{advice}", ConvergenceWarning)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GlmFit(Regression):
    """A fitted generalised linear model.

    It has R's fields `coefficients`, `fitted_values`, `linear_predictors`, `y`, `weights`, `prior_weights`, `family`,
    `deviance`, `df_residual`, `null_deviance`, `df_null`, `aic`, `rank`, `iter`, `converged` and `boundary`.
    `separation` lists the coefficients that have no finite estimate.
    """

    method: str

    @property
    def _classes(self) -> pd.Categorical | None:
        return self._response.classes

    def __repr__(self) -> str:
        def rounded(value: float) -> str:
            return nan_text(signif(value, report_digits()))

        coefficients = f"Coefficients:\n{coefficients_text(self.coefficients)}" if self._names else "No coefficients\n"
        lines = [
            f"\nCall:  {self.call.text()}\n\n{coefficients}\n",
            f"Degrees of Freedom: {self.df_null} Total (i.e. Null);  {self.df_residual} Residual",
            *omitted_lines(self._any_frame.omitted),
            f"Null Deviance:\t    {rounded(self.null_deviance)} ",
            f"Residual Deviance: {rounded(self.deviance)} \tAIC: {format_number(signif(self.aic, report_digits()))}",
        ]
        return "\n".join(lines)

    @property
    def family(self) -> Family:
        return self._problem.family

    @property
    def iter(self) -> int:
        return len(self._estimate.history)

    @property
    def converged(self) -> bool:
        return bool(self._estimate.converged)

    @property
    def boundary(self) -> bool:
        return bool(self._estimate.boundary)

    @property
    def separation(self) -> list[str]:
        """The coefficients that have no finite estimate; empty where the data is not separated."""
        return [self._names[column] for column in self._estimate.infinite]

    @property
    def aic(self) -> float:
        return self.AIC()

    @property
    def df_null(self) -> int:
        return self.nobs() - self.terms.intercept

    @cached_property
    def null_deviance(self) -> float:
        """The deviance with only the intercept, if there is one, and the offset."""
        self._check_data()
        if not self.terms.intercept:
            return self._problem.deviance(np.zeros(len(self._names)))
        if self._problem.rows.outline.offset is None:
            return self._problem.constant_deviance
        return fit_glm(self._problem.select(np.arange(1))).deviance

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
        return self._field(lambda block, eta: self._working_weights(block))

    @one_blas_thread()
    def summary(self, dispersion: float | None = None, *, show_residuals: bool = True) -> GlmSummary:
        """Coefficients with their tests, the deviances and the AIC. A given `dispersion` is taken as known."""
        is_known = dispersion is not None or not self.family.has_free_dispersion
        dispersion, residuals = self._given_dispersion(dispersion), self.residuals()
        return GlmSummary(
            **shared_fields(self, dispersion, is_known=is_known),
            _note=_why_errors_are_missing(self),
            family=self.family,
            deviance=self.deviance,
            aic=self.aic,
            df_residual=self.df_residual,
            null_deviance=self.null_deviance,
            df_null=self.df_null,
            iter=self.iter,
            deviance_resid=residuals,
            dispersion=dispersion,
            _shown_residuals=self._shown(residuals) if show_residuals else None,
        )

    def predict(
        self,
        newdata: Any = None,
        type: str = "link",
        se_fit: bool = False,
        dispersion: float | None = None,
        terms: Any = None,
    ) -> Any:
        """The linear predictor (`"link"`), the mean (`"response"`), or each term's share of the first (`"terms"`).

        With `se_fit`, the result has `fit`, `se_fit` and `residual_scale`. A row with a missing value gives NaN.
        """
        type, dispersion = one_of(type, "type", ("link", "response", "terms")), self._given_dispersion(dispersion)
        if terms is not None and type != "terms":
            raise StatclfError('terms applies only to type="terms".')

        def predicted(frame: ModelFrame) -> Any:
            if type == "terms":
                fit, errors = self._predict_terms(frame, terms, dispersion if se_fit else None)
            else:
                eta = self._per_row(lambda block, eta: eta, frame)
                fit = frame.labelled(eta if type == "link" else self.family.linkinv(eta))
                if se_fit:
                    with np.errstate(all="ignore"):
                        slope = 1.0 if type == "link" else np.abs(self.family.curve.slope(eta))
                    errors = frame.labelled(self._link_errors(frame, dispersion) * slope)
            return PredictionWithErrors(fit=fit, se_fit=errors, residual_scale=dispersion**0.5) if se_fit else fit

        return self._over_rows(newdata, predicted)

    def _given_dispersion(self, dispersion: float | None) -> float:
        return self._dispersion if dispersion is None else as_number(dispersion, "dispersion", least=0)

    def _predicted(self, newdata: Any) -> pd.Series:
        means = super()._predicted(newdata)
        if self._classes is None:
            return means
        codes = np.where(means.isna(), -1, self._classes.codes[(means > 0.5).to_numpy(int)])
        return class_series(codes, self._classes.categories, means.index)

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        if self._classes is None:
            return super()._probabilities(newdata)
        success = super()._predicted(newdata)
        values = np.zeros((len(success), len(self._classes.categories)))
        values[:, self._classes.codes] = np.column_stack([1 - success, success])
        return pd.DataFrame(values, success.index, labels_of(self._classes.categories))
