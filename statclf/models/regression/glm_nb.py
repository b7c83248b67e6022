"""`glm_nb`: negative binomial regression, for counts that vary more than Poisson's.

For a given theta it is a generalised linear model, so its estimate, fit and summary add theta to those of `glm`.
numerics/glm/negative_binomial.py maximises the likelihood over both theta and the coefficients.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from dataclasses import replace

import numpy as np

from statclf.errors import one_of, warn
from statclf.formulas.frame import Frame
from statclf.inputs.accepted import Contrasts, Env, FrameLike, Functions, NaAction, PerRow, Subset, Vcov
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count
from statclf.internal import frozen_dataclass
from statclf.models.core.any_frame import any_frame, frame_options
from statclf.models.core.levels import Refit
from statclf.models.core.replay import keeps_call
from statclf.models.regression.columns import refuse_lost_columns
from statclf.models.regression.family_estimate import HasFamily, centred_rows
from statclf.models.regression.glm import check_epsilon
from statclf.models.regression.glm_fit import FIRST_ENTRIES, GlmFit
from statclf.models.regression.glm_summary import GlmSummary, glm_summary_in_r
from statclf.models.regression.glm_warnings import warn_of_no_optimum
from statclf.models.regression.lm_fields import has_factors
from statclf.models.regression.responses import read_response
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.problem import DEFAULT_MAXIT, Problem
from statclf.rlang.kinds import Kind, LateDigits, result
from statclf.rlang.records import Trait, r_function, r_method


@r_function(
    "MASS::glm.nb",
    returns=replace(
        result("glm_nb"), values_differ=LateDigits("R's glm.nb stops short of the optimum, so late digits differ.")
    ),
    traits=Trait.NEEDS_ROWS,
    dropped="model=True x=False y=True init.theta",
    among_columns="subset weights offset",
)
@keeps_call(name="glm.nb")
def glm_nb(
    formula: str,
    data: FrameLike | None = None,
    weights: PerRow | None = None,
    subset: Subset | None = None,
    na_action: NaAction = "na.omit",
    *,
    contrasts: Contrasts | None = None,
    link: str = "log",
    offset: PerRow | None = None,
    epsilon: float = 1e-8,
    maxit: int = DEFAULT_MAXIT,
    functions: Functions | None = None,
    env: Env | None = None,
) -> "NegativeBinomialFit":
    """Fit counts whose variance is μ + μ² / theta, with the coefficients and theta by maximum likelihood.

    `link` is "log", "sqrt" or "identity", and the other arguments are as in `glm`. The fit has all that a `glm` has,
    and `theta` with its standard error `SE_theta`. Where the counts are not overdispersed, theta is infinite, and the
    fit is Poisson's.

    >>> fit = glm_nb("bikers ~ temp + workingday", data=data("Bikeshare"))
    >>> rprint([fit.theta, fit.SE_theta], digits=4)
    [1] 1.02229 0.01414
    """
    from statclf.numerics.glm.negative_binomial import fit_negative_binomial

    poisson = Family("poisson", one_of(link, "link", ("log", "sqrt", "identity")))
    check_epsilon(epsilon)
    frame = any_frame(formula, data, **frame_options(locals()))
    response = read_response(frame, poisson)
    problem = Problem(centred_rows(frame, response), poisson, epsilon, as_count(maxit, "maxit"))
    found = fit_negative_binomial(problem)
    refuse_lost_columns(found.optimum.solution.basis, frame.design.column_names)
    estimate = NegativeBinomialEstimate.of(
        frame,
        response,
        found.problem,
        found.optimum,
        "glm.fit",
        theta=found.theta,
        theta_error=found.theta_error,
        log_likelihood=found.likelihood,
    )
    if np.isinf(found.theta):
        warn("The counts are not overdispersed, so theta is infinite, and the fit is that of family=poisson.")
    warn_of_no_optimum(estimate, frame.design, "glm_nb")
    return NegativeBinomialFit._of_problem(frame, found.problem, estimate)


@frozen_dataclass
class NegativeBinomialEstimate(HasFamily):
    """Each refit estimates its own theta. Deviances at two thetas cannot be compared, so tests use likelihoods."""

    theta: float
    theta_error: float
    log_likelihood: float

    estimates_family = True
    uncounted_parameters = 1  # MASS does not count theta.
    title = "Negative Binomial Models"

    def as_refit(self) -> Refit:
        return Refit(-2 * self.log_likelihood, self.rank + 1)

    def refit(self, frame: Frame, columns: np.ndarray | None = None, fixed: tuple[int, float] | None = None) -> Refit:
        from statclf.numerics.glm.negative_binomial import negative_binomial_likelihood

        poisson = Family("poisson", self.family.link)
        rows = self.rows_for_refit(frame, columns, fixed)
        likelihood, rank = negative_binomial_likelihood(Problem(rows, poisson, self.epsilon, self.maxit))
        return Refit(-2 * likelihood, rank + 1)

    def df_of(self, rank: int) -> float:
        """Theta is in the rank, but as in MASS it costs no residual degree of freedom."""
        return self.count - rank + 1

    def extra_anova_columns(self) -> dict[str, float]:
        return {"theta": self.theta}


@frozen_dataclass
class NegativeBinomialSummary(GlmSummary):
    """The summary of a `glm`, with `theta`, `SE_theta` and `twologlik`."""

    theta: float
    SE_theta: float
    twologlik: float

    def __repr__(self) -> str:
        # As in MASS, theta has the decimals that show three digits of its error.
        decimals = max(2 - int(np.floor(np.log10(self.SE_theta))), 0) if self.SE_theta > 0 else 0
        theta = f"{self.theta:.{decimals}f}".replace("inf", "Inf")
        error = f"{self.SE_theta:.{decimals}f}".replace("inf", "Inf").replace("nan", "NA")
        return (
            f"{super().__repr__()}\n\n              Theta:  {theta} \n          Std. Err.:  {error} \n\n"
            f" 2 x log-likelihood:  {self.twologlik:.3f} "
        )


@in_r.register
def _summary_in_r(summary: NegativeBinomialSummary) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    in_list = glm_summary_in_r(summary)
    # MASS's list ends with an entry that has no value, under a missing name.
    return replace(
        in_list, classes="summary.negbin summary.glm", entries=f"{in_list.entries} theta SE.theta twologlik <NA>"
    )


@frozen_dataclass
class NegativeBinomialFit(GlmFit):
    """A fit of `glm_nb`. Beside the fields of a `glm`, it has `theta`, `SE_theta` and `twologlik`."""

    _estimate: NegativeBinomialEstimate

    @property
    def theta(self) -> float:
        return self._estimate.theta

    @property
    def SE_theta(self) -> float:
        return self._estimate.theta_error

    @property
    def twologlik(self) -> float:
        return 2 * self._estimate.log_likelihood

    @property
    def _log_likelihood(self) -> float:  # type: ignore[override]
        return self._estimate.log_likelihood

    @one_blas_thread()
    def summary(  # type: ignore[override]
        self, dispersion: float | None = None, *, show_residuals: bool = True, vcov: Vcov | None = None
    ) -> NegativeBinomialSummary:
        """As for a `glm`, with theta and its standard error."""
        shared = self._summary_fields(dispersion, show_residuals, vcov)
        return NegativeBinomialSummary(**shared, theta=self.theta, SE_theta=self.SE_theta, twologlik=self.twologlik)


@in_r.register
def _fit_in_r(fit: NegativeBinomialFit) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    last = "terms call model na.action theta SE.theta twologlik contrasts xlevels method control offset"
    has: dict[str, object] = {"contrasts": has_factors(fit._design), "offset": fit._design.has_offset}
    in_list = fit._list_in_r("negbin glm lm", f"{FIRST_ENTRIES} {last}", has)
    return replace(in_list, forms={**in_list.forms, "iter": None})


_AT_OWN_THETA = Kind(
    r_class="anova",
    values_differ="R holds theta fixed for the terms of a fit, and statclf estimates it for each model.",
)
r_method("summary", "glm_nb", returns=Kind(r_class="summary.glm_nb"))
r_method("anova", "glm_nb", returns=_AT_OWN_THETA)
r_method("drop1", "glm_nb", returns=_AT_OWN_THETA)
r_method("add1", "glm_nb", returns=_AT_OWN_THETA)
