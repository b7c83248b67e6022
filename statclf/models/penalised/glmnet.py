"""The lasso, ridge regression and the elastic net."""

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
from statclf.models.core.any_frame import frame_options
from statclf.models.core.replay import keeps_call
from statclf.models.penalised.glmnet_estimate import GlmnetEstimate
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.penalised.glmnet_inputs import Task, glmnet_frame, read_plan, read_task
from statclf.numerics.glm.families import Family
from statclf.numerics.lasso.path import Cases, Path, Plan, fit_path
from statclf.rlang.kinds import ANY_NUMBERS, COMPLETE_NUMBERS, NAMED_MATRIX, UNKNOWN, Inexact, Kind, LateDigits, result
from statclf.rlang.records import Trait, r_function, r_method
from statclf.rlang.results import Given

LATE_DIGITS = LateDigits("R's glmnet stops short of the optimum, so late digits differ.")
# Correlated columns let the coefficients move far at little cost in fit.
_COEFFICIENTS = Inexact("R's glmnet stops short of the optimum, so coefficients may differ from the third digit on.")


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
    note=lambda given: "R's first lambda of so short a path is a placeholder." * (given["nlambda"].value in (1, 2)),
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
    frame = glmnet_frame(family, formula, data, x, y, **frame_options(locals()))
    plan = read_plan(
        frame.design,
        family,
        alpha,
        nlambda,
        lambda_min_ratio,
        lambda_,
        standardize,
        intercept,
        thresh,
        penalty_factor,
        maxit,
    )
    return GlmnetFit._of(frame, fit_task(read_task(frame, plan)))


def fit_task(task: Task) -> GlmnetEstimate:
    path = checked_path(task.cases, task.plan, "The path")
    return GlmnetEstimate(
        count=len(task.frame),
        classes=task.classes,
        family=task.plan.family,
        alpha=task.plan.alpha,
        path=path,
        chosen=float(path.lambdas[0]) if len(path.lambdas) == 1 else None,
    )


def checked_path(cases: Cases, plan: Plan, subject: str) -> Path:
    """The path, with a warning where it is not the optimum."""
    path = fit_path(cases, plan)
    if path.failed_at is not None:
        kept = "This solution is not the optimum" if path.failed_at == path.lambdas[0] else "It ends before that lambda"
        advice = f"Raise maxit, which is {plan.maxit}" if path.passes >= plan.maxit else "Use larger lambdas"
        warn(f"{subject} did not converge at lambda = {path.failed_at:.6g}. {kept}. {advice}.", ConvergenceWarning)
    elif plan.family in ("binomial", "multinomial") and (path.lambdas[-1] == 0 or not plan.penalty_factor.all()):
        # Only what is not penalised can run away, and it does so at lambda = 0 or from the start.
        step = -1 if path.lambdas[-1] == 0 else 0
        eta = path.linear_predictors(cases.x, cases.offset, path.lambdas[[step]])
        if path.dev_ratio[step] > 1 - 1e-6 or (np.abs(eta) if len(eta) == 1 else np.ptp(eta, axis=0)).max() > 30:
            warn(
                f"{subject} has fitted probabilities of 0 or 1 at lambda = {path.lambdas[step]:.6g}. If unpenalised "
                "columns separate the classes, their coefficients do not converge. Give every column a penalty.",
                SeparationWarning,
            )
    return path


def _kind_of_predictions(given: Given) -> Kind:
    wanted = given["type"].value
    are_coefficients = isinstance(wanted, str) and len(wanted) > 1 and "coefficients".startswith(wanted)
    if are_coefficients:
        return _SPARSE
    if "type" in given and wanted not in ("link", "response"):
        return UNKNOWN
    return replace(ANY_NUMBERS, storage="float", values_differ=LATE_DIGITS)


_SPARSE = Kind(mode="number", r_class="sparse", values_differ=_COEFFICIENTS)
r_method("coef", "glmnet", "cv_glmnet", returns=_SPARSE)
r_method(
    "predict",
    "glmnet",
    "cv_glmnet",
    returns=_kind_of_predictions,
    traits=Trait.SWALLOWS,
    formals="object newx s type exact newoffset gamma weights offset penalty.factor lower.limits upper.limits",
)
