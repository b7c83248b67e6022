"""`glm`: generalised linear models, from the user's call to the fit.

The formula and data become a model frame, and its response becomes numbers in the family's range (responses.py). The
rows and the family make a `Problem`, which iteratively reweighted least squares solves (numerics/glm/irls.py). What it
finds is kept as an estimate (estimates.py) inside the `GlmFit` that the user gets (glm_fit.py).

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from dataclasses import replace
from typing import TypedDict, Unpack, cast, overload

import numpy as np

from statclf.base.flags import as_flag
from statclf.errors import SeparationWarning, StatclfError, listing, one_of, warn
from statclf.formulas.design import Design
from statclf.inputs.accepted import (
    Contrasts,
    Env,
    FrameLike,
    Functions,
    NaAction,
    PerLabel,
    PerRow,
    Subset,
)
from statclf.inputs.vectors import as_count, as_number
from statclf.models.core.any_frame import any_frame, frame_options
from statclf.models.core.record import TERMS
from statclf.models.core.replay import keeps_call
from statclf.models.regression.columns import as_start, refuse_lost_columns
from statclf.models.regression.estimates import GLM_METHODS
from statclf.models.regression.families import FamilyLike, as_family, gaussian
from statclf.models.regression.family_estimate import centred_rows
from statclf.models.regression.glm_fit import GlmFit
from statclf.models.regression.glm_warnings import separated_names, warn_of_no_optimum
from statclf.models.regression.port_rules import as_r_fits
from statclf.models.regression.responses import read_response
from statclf.numerics.glm.problem import DEFAULT_MAXIT, Optimum, Problem
from statclf.numerics.linalg.aliasing import shifted
from statclf.printing.numbers import format_number
from statclf.progress import print_trace
from statclf.rlang.kinds import COUNT, NAMED_NUMBERS, NUMBER, result
from statclf.rlang.records import Trait, r_function


class _Keywords(TypedDict, total=False):
    offset: PerRow | None
    method: str
    contrasts: Contrasts | None
    epsilon: float
    maxit: int
    trace: bool
    functions: Functions | None
    env: Env | None
    like_r: bool


# The family comes second, as in R. The data may stand there instead, since a frame can't be a family.
@overload
def glm(
    formula: str,
    family: FamilyLike = gaussian,
    data: FrameLike | None = None,
    weights: PerRow | None = None,
    subset: Subset | None = None,
    na_action: NaAction = "na.omit",
    start: PerLabel | None = None,
    **keywords: Unpack[_Keywords],
) -> GlmFit: ...
@overload
def glm(
    formula: str,
    data: FrameLike,
    /,
    family: FamilyLike = gaussian,
    weights: PerRow | None = None,
    subset: Subset | None = None,
    na_action: NaAction = "na.omit",
    start: PerLabel | None = None,
    **keywords: Unpack[_Keywords],
) -> GlmFit: ...
@r_function(  # type: ignore[misc]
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
    family: FamilyLike | FrameLike = gaussian,
    data: FrameLike | FamilyLike | None = None,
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
) -> GlmFit:
    """Fit link(E[y]) = Xβ + offset by maximum likelihood, as R's `glm` does.

    A binomial response may be text, a factor, boolean or 0/1, where the second level is the success; proportions,
    with the trials as `weights`; or `cbind(successes, failures)`. `subset`, `weights` and `offset` take a vector or
    an R expression in a string. `method="firth"` gives finite binomial estimates even under separation.

    `family` may be bare, called or quoted: `binomial`, `binomial("probit")` or "binomial". `start` gives the first
    coefficients. The iteration stops when the deviance changes by less than the fraction `epsilon`, or after `maxit`
    steps; `trace` prints each deviance. `na_action`, `contrasts` and `functions` are as in `lm`. The data may also come
    second, as in `glm("y ~ x", d)` or `glm("y ~ x", d, binomial)`.

    The fit works with `summary`, `coef`, `confint`, `anova` and `predict`, which gives the link unless
    `type="response"`.

    `like_r` is as in `lm`, and also gives R's huge standard errors to the coefficients of separated data.
    Rows of weight zero then count in `logLik`, as in R.

    >>> fit = glm("Direction ~ Lag1 + Lag2", data=data("Smarket"), family=binomial, subset="Year < 2005")
    >>> rprint(predict(fit, {"Lag1": [1.2, 1.5], "Lag2": [1.1, -0.8]}, type="response"))
    [1] 0.4791462 0.4960939
    """
    family = as_family(family)
    method = one_of(method, "method", GLM_METHODS)
    estimate_class = GLM_METHODS[method]
    estimate_class.check_family(family)
    check_epsilon(epsilon)
    data = cast(FrameLike | None, data)  # `keeps_call` has put the data and the family in their own places.

    frame = any_frame(formula, data, like_r=like_r, **frame_options(locals()))
    design = frame.design
    response = read_response(frame, family)
    problem = Problem(centred_rows(frame, response), family, epsilon, as_count(maxit, "maxit"))
    centred_start = _centred_start(start, problem, design)
    # On a Dask frame, the sums of the response that the summary needs then share the first pass over the rows.
    problem.schedule_totals()
    optimum = estimate_class.solve(problem, centred_start)
    if trace:
        for iteration, deviance in enumerate(optimum.history, 1):
            print_trace(f"Deviance = {format_number(deviance)} Iterations - {iteration}")
    refuse_lost_columns(optimum.solution.basis, design.column_names)
    if as_flag(like_r, "like_r"):
        optimum = _with_separation_ignored(optimum, design)

    estimate = estimate_class.of(frame, response, problem, optimum, method)
    warn_of_no_optimum(estimate, design, "glm")
    fit = GlmFit._of_problem(frame, problem, estimate)
    if like_r and len(frame) > estimate.count:
        fit._figures["weightless_rows"] = len(frame) - estimate.count
    return fit


def check_epsilon(epsilon: float) -> None:
    if not as_number(epsilon, "epsilon") > 0:
        raise StatclfError(f"epsilon must be positive, not {epsilon}.")


def _centred_start(start: PerLabel | None, problem: Problem, design: Design) -> np.ndarray | None:
    """Turn the user's starting coefficients, if any, into those of the centred columns on which the solver works."""
    if start is None:
        return None
    return shifted(as_start(start, design.column_names), problem.rows.columns.centre)


def _with_separation_ignored(optimum: Optimum, design: Design) -> Optimum:
    """Warn of any separation and then forget it, so that the coefficients get R's huge standard errors."""
    names = separated_names(optimum, design)
    if not names:
        return optimum
    warn(f"Separation: there is no finite estimate for {listing(names, 30)}, so the tests mislead.", SeparationWarning)
    return replace(optimum, separating_directions=None)
