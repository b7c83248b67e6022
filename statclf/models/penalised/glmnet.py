"""The lasso, ridge regression and the elastic net."""

from typing import Any

import numpy as np

from statclf.errors import ConvergenceWarning, SeparationWarning, warn
from statclf.models.core.call import keeps_call
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.penalised.glmnet_inputs import Task, read_task
from statclf.numerics.lasso.path import Cases, Path, Plan, fit_path


@keeps_call()
def glmnet(
    x: Any = None,
    y: Any = None,
    family: Any = "gaussian",
    weights: Any = None,
    offset: Any = None,
    alpha: float = 1,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    lambda_: Any = None,
    standardize: bool = True,
    intercept: bool = True,
    thresh: float = 1e-18,
    *,
    penalty_factor: Any = None,
    maxit: int = 100_000,
    formula: str | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
    contrasts: Any = None,
    functions: Any = None,
) -> GlmnetFit:
    """Minimise deviance / 2n + λ Σ (α |β| + (1 − α) β² / 2) along a falling sequence of λ.

    `alpha=1` is the lasso and `alpha=0` ridge regression. The family is gaussian, binomial, poisson or multinomial.
    `x` is a frame, an array, a sparse matrix or a bag of words; or give a formula and data in place of `x` and `y`.

    The path has up to `nlambda` values, down to the share `lambda_min_ratio` of the first, unless `lambda_` gives them.
    `standardize` penalises the coefficients of columns scaled to unit variance; results are always on the original
    scale. `penalty_factor` multiplies each column's penalty. `thresh` is the tolerance, and `maxit` limits the sweeps
    of the whole path. `coef` and `predict` take the lambda to use as `s`.

    R: `glmnet::glmnet`.

    >>> fit = glmnet("mpg ~ wt + hp + drat + gear", data=data("mtcars"))
    >>> rprint(coef(fit, s=2), digits=4)
    (Intercept)          wt          hp        drat        gear
       30.57841    -2.62584    -0.01391     0.00000     0.00000
    """
    return fit_task(read_task(locals()))


def fit_task(task: Task) -> GlmnetFit:
    """The fit without its call."""
    return GlmnetFit(
        family=task.plan.family,
        offset=task.has_offset,
        _classes=task.classes,
        _path=checked_path(task.cases, task.plan, "The path"),
        _features=task.features._replace(matrix=None),
        _frame=task.frame,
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
