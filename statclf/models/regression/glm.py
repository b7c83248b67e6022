"""Generalised linear models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import ConvergenceWarning, SeparationWarning, StatclfError, listing, one_of, warn
from statclf.formulas.formula import sides, two_sided
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import (
    Contrasts,
    Env,
    FrameLike,
    Functions,
    NaAction,
    NewData,
    PerLabel,
    PerRow,
    Subset,
    Vcov,
)
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count, as_number
from statclf.models.core.any_frame import any_frame, frame_options
from statclf.models.core.fit import CLASSIFIER_TYPES, classified, figure, over_rows, training_of
from statclf.models.core.likelihood import LogLik
from statclf.models.core.record import TERMS
from statclf.models.core.replay import keeps_call
from statclf.models.regression.columns import as_start, refuse_lost_columns
from statclf.models.regression.estimates import ESTIMATE_OF_METHOD
from statclf.models.regression.families import as_family, gaussian
from statclf.models.regression.family_estimate import Regression, centred_rows
from statclf.models.regression.glm_summary import GlmSummary
from statclf.models.regression.regression import PredictionWithErrors, RegressionFit, as_r_fits, kind_of_predictions
from statclf.models.regression.responses import read_response
from statclf.models.regression.sandwich import covariance_of
from statclf.models.regression.summary_parts import (
    coefficients_text,
    nan_text,
    omitted_lines,
    shared_fields,
    shown_residuals,
)
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.firth import fit_firth
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.problem import DEFAULT_MAXIT, Problem
from statclf.numerics.linalg.aliasing import shifted
from statclf.printing.numbers import format_number, report_digits, signif
from statclf.rlang.kinds import COUNT, NAMED_MATRIX, NAMED_NUMBERS, NUMBER, result
from statclf.rlang.records import Trait, r_function, r_method

# of R's list, for every generalised linear model
FIRST_ENTRIES = (
    "coefficients residuals fitted.values effects R rank qr family linear.predictors deviance aic null.deviance iter "
    "weights prior.weights df.residual df.null y converged boundary"
)


@r_function(
    "stats::glm",
    returns=result(
        "glm",
        terms=TERMS,
        **dict.fromkeys(("coefficients", "fitted_values", "linear_predictors"), NAMED_NUMBERS),
        **dict.fromkeys(("deviance", "null_deviance", "aic"), NUMBER),
        **dict.fromkeys(("df_residual", "df_null"), COUNT),
    ),
    traits=Trait.NEEDS_ROWS,
    dropped="model=True x=False y=True singular.ok=True",
    among_columns="subset weights offset",
    r_defaults=as_r_fits,
)
@keeps_call(dots=("epsilon", "maxit", "trace"))
def glm(
    formula: str,
    family: Family | Callable[[], Family] | str = gaussian,
    data: FrameLike | None = None,
    weights: PerRow | None = None,
    subset: Subset | None = None,
    na_action: NaAction = "na.omit",
    start: PerLabel | None = None,
    *,
    offset: PerRow | None = None,
    method: str = "glm.fit",
    contrasts: Contrasts | None = None,
    epsilon: float = 1e-8,
    maxit: int = DEFAULT_MAXIT,
    trace: bool = False,
    functions: Functions | None = None,
    env: Env | None = None,
    like_r: bool = False,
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

    `like_r` is as in `lm`, and also gives R's huge standard errors to the coefficients of separated data.
    Rows of weight zero then count in `logLik`, as in R.

    >>> fit = glm("Direction ~ Lag1 + Lag2", data=data("Smarket"), family=binomial, subset="Year < 2005")
    >>> rprint(predict(fit, {"Lag1": [1.2, 1.5], "Lag2": [1.1, -0.8]}, type="response"))
    [1] 0.4791462 0.4960939
    """
    family = as_family(family)
    method = one_of(method, "method", ("glm.fit", "firth"))
    if method == "firth" and not _suits_firth(family):
        raise StatclfError('method="firth" needs the binomial family, with a logit, probit, cloglog or cauchit link.')
    if not as_number(epsilon, "epsilon") > 0:
        raise StatclfError(f"epsilon must be positive, not {epsilon}.")
    frame = any_frame(formula, data, like_r=like_r, **frame_options(locals()))
    response = read_response(frame, family)
    problem = Problem(centred_rows(frame, response), family, epsilon, as_count(maxit, "maxit"))
    start = _centred_start(start, problem, frame.design.column_names)
    problem.announce_totals()
    optimum = fit_firth(problem, start) if method == "firth" else fit_glm(problem, start, finds_separation=True)
    if trace:
        for iteration, deviance in enumerate(optimum.history, 1):
            print(f"Deviance = {format_number(deviance)} Iterations - {iteration}")
    refuse_lost_columns(optimum.solution.basis, frame.design.column_names)
    if as_flag(like_r, "like_r") and len(optimum.infinite):
        names = listing([frame.design.column_names[column] for column in optimum.infinite], 30)
        warn(f"Separation: there is no finite estimate for {names}, so the tests mislead.", SeparationWarning)
        optimum = replace(optimum, escapes=None)
    fit = GlmFit._of_problem(frame, problem, ESTIMATE_OF_METHOD[method].of(frame, response, problem, optimum, method))
    if like_r and len(frame) > fit.nobs():
        fit._figures["weightless_rows"] = len(frame) - fit.nobs()
    warn_of_no_optimum(fit)
    return fit


def _suits_firth(family: Family) -> bool:
    return not family.is_quasi and family.curve.logs is not None


def _centred_start(start: PerLabel | None, problem: Problem, names: list[str]) -> np.ndarray | None:
    return None if start is None else shifted(as_start(start, names), problem.rows.columns.centre)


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


def warn_of_no_optimum(fit: "GlmFit", model: str = "glm") -> None:
    if fit.separation:
        warn(_why_errors_are_missing(fit), SeparationWarning)
    elif fit.boundary:
        warn(_why_errors_are_missing(fit), ConvergenceWarning)
    if not fit.converged:
        cure = "raise maxit" if fit._estimate.maxit < DEFAULT_MAXIT else "there may be none, so try another link"
        advice = "" if fit.separation else f" The estimates are not the optimum: {cure}."
        warn(f"{model} did not converge in {fit.iter} iterations.{advice}", ConvergenceWarning)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GlmFit(RegressionFit):
    """A fitted generalised linear model.

    It has R's fields `coefficients`, `fitted_values`, `linear_predictors`, `y`, `weights`, `prior_weights`, `family`,
    `deviance`, `df_residual`, `null_deviance`, `df_null`, `aic`, `rank`, `iter`, `converged` and `boundary`.
    `separation` lists the coefficients that have no finite estimate.
    """

    def __repr__(self) -> str:
        def rounded(value: float) -> str:
            return nan_text(signif(value, report_digits()))

        coefficients = (
            f"Coefficients:\n{coefficients_text(self.coefficients)}"
            if self._design.column_names
            else "No coefficients\n"
        )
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
        return [self._design.column_names[column] for column in self._estimate.optimum.infinite]

    def logLik(self) -> LogLik:
        """The log-likelihood; NaN for a quasi family. An estimated dispersion or theta counts as a parameter."""
        likelihood = super().logLik()
        if not (weightless := self._figures.get("weightless_rows")):
            return likelihood
        # R counts these rows, and in a gaussian model takes the logarithm of their weights.
        value = -np.inf if self.family.family == "gaussian" else float(likelihood)
        return LogLik(value, likelihood.df, likelihood.nobs + weightless)

    @property
    def aic(self) -> float:
        return self.AIC()

    @property
    def df_null(self) -> int:
        return self.nobs() - self.terms.intercept

    @figure
    def null_deviance(self) -> float:
        """The deviance with only the intercept, if there is one, and the offset."""
        problem = Regression.of(self).problem
        if not self.terms.intercept:
            return problem.deviance(np.zeros(len(self._design.column_names)))
        return fit_glm(problem.select(np.arange(1))).deviance if self._design.has_offset else problem.constant_deviance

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
    def summary(
        self, dispersion: float | None = None, *, show_residuals: bool = True, vcov: Vcov | None = None
    ) -> GlmSummary:
        """Coefficients with their tests, the deviances and the AIC. A given `dispersion` is taken as known.

        `vcov` asks for other standard errors, such as "HC3" or "~ id".
        """
        return GlmSummary(**self._summary_fields(dispersion, show_residuals, vcov))

    def _summary_fields(self, dispersion: float | None, show_residuals: bool, vcov: Vcov | None) -> dict[str, Any]:
        if dispersion is not None and vcov is not None:
            raise StatclfError("Give either dispersion or vcov, since each sets the standard errors.")
        is_known = dispersion is not None or not self.family.has_free_dispersion
        dispersion = self._given_dispersion(dispersion)
        if self._training and self._in_memory() and self.nobs() == len(training_of(self).rows.chosen):
            # Every row counts, so one pass gives both the residuals and their quartiles.
            residuals = self._counted_residuals("deviance")
            shown = shown_residuals(residuals, self.df_residual) if show_residuals else None
        else:
            residuals = self.residuals() if self._training else None
            shown = self._shown_residuals if show_residuals else None
        covariance = None if vcov is None else covariance_of(self, vcov)
        return shared_fields(self, dispersion, np.inf if is_known else self.df_residual, covariance) | {
            "_note": _why_errors_are_missing(self),
            "family": self.family,
            "deviance": self.deviance,
            "aic": self.aic,
            "df_residual": self.df_residual,
            "null_deviance": self.null_deviance,
            "df_null": self.df_null,
            "iter": self.iter,
            "dispersion": dispersion,
            "_residuals": residuals,
            "_shown_residuals": shown,
        }

    @figure
    def _shown_residuals(self) -> pd.Series | None:
        """The quartiles of partitions could only be approximate, so are left out."""
        return shown_residuals(self._counted_residuals("deviance"), self.df_residual) if self._in_memory() else None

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
    ) -> Any:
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
        scale = self._given_dispersion(dispersion)
        of_terms = self._terms_predictor(terms, scale if se_fit else None) if type == "terms" else None

        def predicted(frame: ModelFrame) -> Any:
            if of_terms is not None:
                fit, errors = of_terms(frame)
            else:
                eta = estimate.linear_predictors(frame)[:, 0]
                fit = frame.labelled(eta if type == "link" else _means(estimate.family, eta, frame))
                if se_fit:
                    with np.errstate(all="ignore"):
                        slope = 1.0 if type == "link" else np.abs(estimate.family.curve.slope(eta))
                    errors = frame.labelled(estimate.link_errors(frame, scale) * slope)
            if not se_fit:
                return fit
            return PredictionWithErrors(fit=fit, se_fit=errors, residual_scale=scale**0.5, _is_linear=type == "link")

        return over_rows(self, newdata, predicted, unseen=unseen)

    def _given_dispersion(self, dispersion: float | None) -> float:
        return self._estimate.dispersion if dispersion is None else as_number(dispersion, "dispersion", least=0)


@in_r.register
def _glm_in_r(fit: GlmFit) -> ListInR:
    last = "model na.action call formula terms data offset control method contrasts xlevels"
    held = fit._list_in_r("glm lm", f"{FIRST_ENTRIES} {last}", {})
    # R keeps the formula as it was typed, with any dot.
    forms = {"formula": lambda: two_sided(*sides(training_of(fit).arguments["formula"]))}
    return replace(held, forms={**held.forms, **forms, "data": lambda: training_of(fit).given_data})


def _means(family: Family, eta: np.ndarray, rows: ModelFrame) -> np.ndarray:
    """The link 1/mu^2 has no mean for a negative linear predictor, which new rows can have."""
    means = family.linkinv(eta)
    if (is_undefined := np.isnan(means) & ~np.isnan(eta)).any():
        named = f"row {listing(rows.labels[is_undefined], 3)} of the new data"
        warn(f"The mean is undefined (NaN) in {named}, whose linear predictor the link cannot reach.", new_rows=named)
    return means


r_method(
    "predict",
    "glm",
    returns=kind_of_predictions,
    traits=Trait.SWALLOWS,
    formals="object newdata type se.fit dispersion terms na.action",
    dropped="na.action=na.pass",
)
r_method(
    "summary",
    "glm",
    returns=result("summary.glm", terms=TERMS, coefficients=NAMED_MATRIX, deviance=NUMBER, aic=NUMBER),
    traits=Trait.SWALLOWS,
    formals="object dispersion correlation symbolic.cor",
)
