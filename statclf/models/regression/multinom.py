"""`multinom`: multinomial logistic (softmax) regression, as in R's nnet, from the user's call to the fit.

Newton's method is in numerics/glm/softmax_regression.py. What it finds is kept as an estimate (multinom_estimate.py)
inside the `MultinomFit` that the user gets (multinom_fit.py).

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from dataclasses import replace

from statclf.errors import StatclfError
from statclf.formulas.frame import Frame
from statclf.inputs.accepted import (
    Contrasts,
    Env,
    FrameLike,
    Functions,
    MatrixLike,
    NaAction,
    PerRow,
    Subset,
    VectorLike,
)
from statclf.inputs.vectors import as_count, as_number
from statclf.models.core.any_frame import frame_of_call, frame_options
from statclf.models.core.classes import Classes, refuse_offset
from statclf.models.core.replay import keeps_call
from statclf.models.regression.class_reports import warn_of_no_optimum
from statclf.models.regression.columns import refuse_lost_columns
from statclf.models.regression.multinom_estimate import MultinomEstimate, softmax_rows
from statclf.models.regression.multinom_fit import MultinomFit
from statclf.models.regression.port_rules import classes_or
from statclf.rlang.kinds import Inexact, Kind, LateDigits, result
from statclf.rlang.records import Trait, r_function, r_method

# Newton's method factors a square matrix of this size at each step, and beyond it takes too much time and memory.
MAX_COEFFICIENTS = 5_000
_SHORT_OF_OPTIMUM = "R's multinom stops short of the optimum, so"
_PROBABILITIES = Kind(values_differ=LateDigits(f"{_SHORT_OF_OPTIMUM} late digits differ."))


@r_function(
    "nnet::multinom",
    returns=replace(
        result("multinom"), values_differ=Inexact(f"{_SHORT_OF_OPTIMUM} its estimates and their errors differ.")
    ),
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS,
    formals="... Hess summ censored model size Wts mask linout entropy softmax skip rang MaxNWts abstol reltol",
    dropped="Hess model MaxNWts",
    note=lambda given: "" if given["trace"].value in (False, 0) else "R prints the progress of its optimiser.",
    among_columns="subset weights",
    r_defaults={"like_r": True},
)
@keeps_call(dots=("decay", "maxit", "trace"), cutoff=70)
def multinom(
    formula: str | MatrixLike | None = None,
    data: FrameLike | VectorLike | None = None,
    weights: PerRow | None = None,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    contrasts: Contrasts | None = None,
    *,
    decay: float = 0,
    maxit: int = 100,
    trace: bool = False,
    functions: Functions | None = None,
    env: Env | None = None,
    x: MatrixLike | None = None,
    y: VectorLike | None = None,
    like_r: bool = False,
) -> MultinomFit:
    """Fit P(class k) ∝ exp(x'β_k), with β = 0 for the first class, by Newton's method to the optimum.

    It takes a formula and data, or a matrix and classes as `multinom(x, y)`.

    The response is a class for each row, or `cbind()` of each class's counts. `decay` adds decay × Σβ², intercepts
    included, to the negative log-likelihood, which gives finite estimates even for separable classes.

    `weights` says how many cases each row stands for, and `maxit` limits the steps. `predict` gives classes, or
    probabilities with `type="prob"`.

    With `like_r`, `predict` draws among classes that are nearly tied, as R does, which moves the random stream.

    >>> fit = multinom("Species ~ Sepal.Width", data=data("iris"))
    >>> rprint(coef(fit), digits=4)
               (Intercept) Sepal.Width
    versicolor       18.86      -6.119
    virginica        13.00      -4.079
    """
    from statclf.numerics.glm.softmax_regression import SoftmaxProblem, covariance_root

    if trace:
        raise StatclfError("multinom has no trace of its iterations. Read fit.iter and fit.converged.")
    frame = frame_of_call("multinom", formula, data, x, y, takes_dask=True, **frame_options(locals()))
    refuse_offset(frame, "multinom")
    classes = _read_classes(frame)
    problem = SoftmaxProblem(softmax_rows(frame, classes).centred(), as_number(decay, "decay", least=0))
    maxit = as_count(maxit, "maxit")
    optimum = problem.solve(maxit)
    estimate = MultinomEstimate(
        count=len(problem.rows),
        classes=classes,
        basis=optimum.basis,
        centred=optimum.centred,
        root=covariance_root(optimum, problem.decay > 0),
        infinite=problem.infinite(optimum),
        deviance=optimum.deviance,
        decay=problem.decay,
        maxit=maxit,
    )
    fit = MultinomFit._of(frame, estimate, iter=optimum.iterations, converged=optimum.converged)
    if not problem.decay:  # Under a penalty, no column is dropped.
        refuse_lost_columns(optimum.basis, frame.design.column_names)
    warn_of_no_optimum("multinom", fit._separation_note, fit.converged, fit.iter)
    return fit


def _read_classes(frame: Frame) -> Classes:
    classes = Classes.of_response(frame, takes_counts=True)
    classes.check_groups()
    size = (len(classes.groups) - 1) * len(frame.design.column_names)
    if not 0 < size <= MAX_COEFFICIENTS:
        raise StatclfError(
            f"multinom takes from 1 to {MAX_COEFFICIENTS:,} coefficients, and {len(classes.groups):,} classes of "
            f'{classes.name} need {size:,}. For more, use glmnet with family="multinomial".'
        )
    return classes


r_method("predict", "multinom", returns=classes_or(_PROBABILITIES))
r_method("fitted", "multinom", returns=_PROBABILITIES)
