"""`polr`: regression for ordered classes, as in R's MASS, from the user's call to the fit.

Newton's method is in numerics/glm/ordinal_regression.py. What it finds is kept as an estimate (polr_estimate.py, which
describes the model) inside the `PolrFit` that the user gets (polr_fit.py).

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from dataclasses import replace

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of, quoted
from statclf.formulas.frame import Frame
from statclf.inputs.accepted import Contrasts, Env, FrameLike, Functions, NaAction, PerRow, Subset
from statclf.inputs.vectors import as_count
from statclf.models.core.any_frame import any_frame, frame_options
from statclf.models.core.classes import Classes
from statclf.models.core.replay import keeps_call
from statclf.models.regression.class_reports import warn_of_no_optimum
from statclf.models.regression.columns import refuse_lost_columns, refuse_too_many_columns
from statclf.models.regression.polr_fit import PolrFit
from statclf.models.regression.port_rules import classes_or
from statclf.numerics.glm.latent_errors import LATENT_ERRORS
from statclf.rlang.kinds import Kind, LateDigits, result
from statclf.rlang.records import Trait, r_function, r_method

# Each level costs a parameter, and a response with more than this many is a measurement.
MOST_LEVELS = 1_000


@r_function(
    "MASS::polr",
    returns=replace(
        result("polr"), values_differ=LateDigits("R's polr stops short of the optimum, so late digits differ.")
    ),
    traits=Trait.NEEDS_ROWS,
    dropped="model=True",
    among_columns="subset weights",
    r_defaults={"like_r": True},
)
@keeps_call(cutoff=70)
def polr(
    formula: str,
    data: FrameLike | None = None,
    weights: PerRow | None = None,
    *,
    subset: Subset | None = None,
    na_action: NaAction = "na.omit",
    contrasts: Contrasts | None = None,
    Hess: bool = True,
    method: str = "logistic",
    maxit: int = 100,
    functions: Functions | None = None,
    env: Env | None = None,
    like_r: bool = False,
) -> PolrFit:
    """Fit P(class ≤ j) = F(ζ_j − x'β) to ordered classes, by Newton's method to the optimum.

    `method` gives F: "logistic" for proportional odds, "probit", "cloglog", "loglog" or "cauchit". The response is an
    ordered factor of three levels or more. `weights` says how many cases each row stands for. R needs `Hess=True` for
    standard errors, and here they are always kept.

    The fit has `coefficients` and the cut points `zeta`. `predict` gives classes, or probabilities with `type="prob"`.

    With `like_r`, `predict` draws among classes that are nearly tied, as R does, which moves the random stream,
    and a factor that is not ordered is taken in the order of its levels.

    >>> fit = polr("ordered(gear) ~ wt", data=data("mtcars"))
    >>> rprint(fit.zeta, digits=4)
       3|4    4|5
    -5.907 -3.300
    """
    from statclf.models.regression.polr_estimate import PolrEstimate, ordinal_rows
    from statclf.numerics.glm.ordinal_regression import OrdinalProblem

    method = one_of(method, "method", LATENT_ERRORS)
    as_flag(Hess, "Hess")
    frame = any_frame(formula, data, **frame_options(locals()))
    if not frame.design.terms.intercept:
        raise StatclfError("The cut points of polr take the place of an intercept, so leave out the - 1 or 0 +.")
    refuse_too_many_columns(frame)
    classes = _read_classes(frame, takes_any_order=like_r)
    problem = OrdinalProblem(
        ordinal_rows(frame, classes).centred(), LATENT_ERRORS[method], classes.counts.astype(float)
    )
    maxit = as_count(maxit, "maxit")
    optimum = problem.solve(maxit)
    refuse_lost_columns(optimum.basis, frame.design.column_names)
    estimate = PolrEstimate(
        count=len(problem.rows),
        classes=classes,
        method=method,
        basis=optimum.basis,
        slopes=optimum.slopes,
        cuts=optimum.cuts,
        root=optimum.root,
        infinite=problem.infinite(optimum),
        deviance=optimum.deviance,
        maxit=maxit,
    )
    fit = PolrFit._of(frame, estimate, iter=optimum.iterations, converged=optimum.converged, _omitted=frame.omitted)
    warn_of_no_optimum("polr", fit._separation_note, fit.converged, fit.iter)
    return fit


def _read_classes(frame: Frame, takes_any_order: bool) -> Classes:
    label = frame.response_label
    classes = Classes.of_response(frame)
    if not (classes.ordered or takes_any_order):
        raise StatclfError(
            f"The response {label} has no stated order. If its order is {quoted(classes.lev)}, write "
            f'ordered({label}). Else give it, as in ordered({label}, levels = c("low", "middle", "high")).'
        )
    if not 3 <= len(classes.groups) <= MOST_LEVELS:
        raise StatclfError(
            f"polr takes from 3 to {MOST_LEVELS:,} levels, but {label} has {len(classes.groups):,} in the rows of the "
            "fit. For two classes, use glm with family=binomial."
        )
    classes.check_groups()
    return classes


r_method("predict", "polr", returns=classes_or(Kind()))
