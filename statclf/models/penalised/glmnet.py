"""The function `glmnet`, which fits the lasso, ridge regression or the elastic net along a path of penalties.

Its arguments are read in `glmnet_inputs.py`, its algorithm is in `numerics/lasso/lasso.py`, and its result is in
`glmnet_fit.py`.

The calls of `r_function` and `r_method` tell the porter, which translates R scripts, how R's versions map to ours.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from statclf.errors import ConvergenceWarning, SeparationWarning, warn
from statclf.inputs.accepted import (
    Contrasts,
    Env,
    FrameLike,
    Functions,
    MatrixLike,
    NaAction,
    PerLabel,
    PerRow,
    Subset,
    VectorLike,
)
from statclf.models.core.replay import keeps_call
from statclf.models.penalised.families import GlmnetFamily
from statclf.models.penalised.glmnet_estimate import GlmnetEstimate
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.penalised.glmnet_inputs import PathInputs, read_inputs
from statclf.numerics.glm.families import Family
from statclf.numerics.lasso.path import Cases, Path, PathOptions
from statclf.rlang.kinds import ANY_NUMBERS, COMPLETE_NUMBERS, NAMED_MATRIX, UNKNOWN, Inexact, Kind, LateDigits, result
from statclf.rlang.records import Trait, r_function, r_method
from statclf.rlang.results import Given

_CERTAIN_LOG_ODDS = 30  # Beyond this a probability is within 1e-13 of 0 or 1.

LATE_DIGITS = LateDigits("R's glmnet stops short of the optimum, so late digits differ.")
# Correlated columns let the coefficients move far at little cost in fit.
_COEFFICIENTS = Inexact("R's glmnet stops short of the optimum, so coefficients may differ from the third digit on.")


def _note_on_short_path(given: Given) -> str:
    """The comment that a ported call gets, if any."""
    return "R's first lambda of so short a path is a placeholder." if given["nlambda"].value in (1, 2) else ""


@r_function(
    "glmnet::glmnet",
    returns=result(
        "glmnet",
        lambda_=COMPLETE_NUMBERS,
        beta=replace(NAMED_MATRIX, values_differ=_COEFFICIENTS),
        **dict.fromkeys(("a0", "dev_ratio", "npasses"), Kind(values_differ=LATE_DIGITS)),
    ),
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS,
    formals="x y family weights offset alpha nlambda lambda.min.ratio lambda standardize intercept thresh dfmax pmax "
    "exclude penalty.factor lower.limits upper.limits maxit type.gaussian type.logistic standardize.response "
    "type.multinomial relax",
    dropped="parallel trace.it type.gaussian",
    note=_note_on_short_path,
    r_defaults={"like_r": True},
    among_columns="subset weights offset",
)
@keeps_call()
def glmnet(
    x: MatrixLike | None = None,
    y: VectorLike | None = None,
    family: Family | Callable[[], Family] | str = "gaussian",
    weights: PerRow | None = None,
    offset: PerRow | None = None,
    alpha: float = 1,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    lambda_: VectorLike | float | None = None,
    standardize: bool = True,
    intercept: bool = True,
    thresh: float = 1e-18,
    *,
    penalty_factor: PerLabel | None = None,
    maxit: int = 100_000,
    formula: str | None = None,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    like_r: bool = False,
) -> GlmnetFit:
    """Minimise deviance / 2n + λ Σ (α |β| + (1 − α) β² / 2) along a falling sequence of λ.

    `alpha=1` is the lasso and `alpha=0` ridge regression. The family is gaussian, binomial, poisson or multinomial.
    `x` is a frame, an array, a sparse matrix or a bag of words; or give a formula and data in place of `x` and `y`.

    The path has up to `nlambda` values, down to the share `lambda_min_ratio` of the first, unless `lambda_` gives them.
    `standardize` penalises the coefficients of columns scaled to unit variance; results are always on the original
    scale. `penalty_factor` multiplies each column's penalty. `thresh` is the tolerance, and `maxit` limits the sweeps
    of the whole path. `coef` and `predict` take the lambda to use as `s`.

    With `like_r`, `predict` gives R's matrices, and for an `s` off the path its nearest end or a straight line.

    >>> fit = glmnet("mpg ~ wt + hp + drat + gear", data=data("mtcars"))
    >>> rprint(coef(fit, s=2), digits=4)
    (Intercept)          wt          hp        drat        gear
       30.57841    -2.62584    -0.01391     0.00000     0.00000
    """
    inputs = read_inputs(x, y, penalty_factor, locals())
    return GlmnetFit._of(inputs.frame, estimate_path(inputs))


def estimate_path(inputs: PathInputs) -> GlmnetEstimate:
    """Fit the path to all the rows. If it has only one lambda, that one is chosen."""
    path = fit_and_warn(inputs, inputs.cases, "The path")
    return GlmnetEstimate(
        count=len(inputs.frame),
        classes=inputs.classes,
        family=inputs.family,
        alpha=inputs.options.alpha,
        path=path,
        chosen=float(path.lambdas[0]) if len(path.lambdas) == 1 else None,
    )


def fit_and_warn(inputs: PathInputs, cases: Cases, subject: str) -> Path:
    """Fit the path to these cases, and warn if it is not the optimum. `subject` names the path in a warning."""
    from statclf.numerics.lasso.fit_path import fit_path

    path = fit_path(cases, inputs.options)
    if path.failed_at is not None:
        _warn_of_failure(path, inputs.options, subject)
    elif inputs.classes is not None:
        _warn_if_separated(path, cases, inputs.family, inputs.options, subject)
    return path


def _warn_of_failure(path: Path, options: PathOptions, subject: str) -> None:
    is_first = path.failed_at == path.lambdas[0]
    outcome = "This solution is not the optimum" if is_first else "It ends before that lambda"
    advice = f"Raise maxit, which is {options.maxit}" if path.passes >= options.maxit else "Use larger lambdas"
    warn(f"{subject} did not converge at lambda = {path.failed_at:.6g}. {outcome}. {advice}.", ConvergenceWarning)


def _warn_if_separated(path: Path, cases: Cases, family: GlmnetFamily, options: PathOptions, subject: str) -> None:
    """Warn if some coefficients seem to be infinite at the optimum, because their columns separate the classes.

    A penalty keeps its coefficient finite. So this can happen only at lambda = 0, or else to a column with a penalty
    factor of zero, where it shows from the first lambda on.
    """
    if path.lambdas[-1] == 0:
        step = -1
    elif not options.penalty_factor.all():
        step = 0
    else:
        return
    eta = path.linear_predictors(cases.x, cases.offset, path.lambdas[[step]])
    largest_log_odds = np.ptp(family.class_scores(eta), axis=0).max()
    if path.dev_ratio[step] > 1 - 1e-6 or largest_log_odds > _CERTAIN_LOG_ODDS:
        warn(
            f"{subject} has fitted probabilities of 0 or 1 at lambda = {path.lambdas[step]:.6g}. If unpenalised "
            "columns separate the classes, their coefficients do not converge. Give every column a penalty.",
            SeparationWarning,
        )


# What the porter knows of R's `coef` and `predict` for these fits.

_SPARSE = Kind(mode="number", r_class="sparse", values_differ=_COEFFICIENTS)


def _kind_of_predictions(given: Given) -> Kind:
    """The kind of value that a call of `predict` gives, which depends on its `type`. R lets that be abbreviated."""
    wanted = given["type"].value
    if isinstance(wanted, str) and len(wanted) > 1 and "coefficients".startswith(wanted):
        return _SPARSE
    if "type" in given and wanted not in ("link", "response"):
        return UNKNOWN
    return replace(ANY_NUMBERS, storage="float", values_differ=LATE_DIGITS)


r_method("coef", "glmnet", "cv_glmnet", returns=_SPARSE)
r_method(
    "predict",
    "glmnet",
    "cv_glmnet",
    returns=_kind_of_predictions,
    traits=Trait.SWALLOWS,
    formals="object newx s type exact newoffset gamma weights offset penalty.factor lower.limits upper.limits",
)
