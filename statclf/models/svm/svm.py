"""`svm`: the support vector machines of R's package e1071, from the arguments of a call to its fit.

The columns are built and scaled as R does it, and LIBSVM finds the machine (solver.py). Only the machine's arrays are
kept, so that predicting needs no scikit-learn. `probability` and `cross` each take further fits (folds.py).
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Unpack, cast

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table
from statclf.base.flags import as_flag
from statclf.errors import ArgumentError, StatclfError, one_of, quoted, suggestion, warn
from statclf.formulas.frame import ModelFrame, model_frame
from statclf.formulas.matrix_frame import matrix_frame
from statclf.formulas.options import FrameOptions
from statclf.inputs.accepted import (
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
from statclf.inputs.class_labels import as_classes
from statclf.inputs.foreign import refuse_dask
from statclf.inputs.labels import label_texts
from statclf.inputs.matrices import dense
from statclf.inputs.vectors import as_count, as_number, as_numbers, as_vector, kind_of, single_value
from statclf.models.core.any_frame import frame_options, is_formula_form, rows_that_count, with_exact_classes
from statclf.models.core.classes import Classes, has_counts, refuse_no_predictors, refuse_offset, weights_of
from statclf.models.core.replay import keeps_call
from statclf.models.svm import folds
from statclf.models.svm.estimates import SvmEstimate, SvmMeans, SvmProbabilities, SvmVotes
from statclf.models.svm.port_rules import kind_of_fit
from statclf.models.svm.scaling import Scaling, scaling_of_columns, scaling_of_response
from statclf.models.svm.solver import CLASSIFICATIONS, REGRESSIONS, TYPES, Settings, solve, solve_for_classes
from statclf.models.svm.svm_classifier import SvmClassifier
from statclf.models.svm.svm_fit import Svm, SvmOneClass, SvmRegression
from statclf.numerics.svm.machine import HIGHEST_DEGREE, KERNELS, Kernel, Machine
from statclf.rlang.records import Trait, r_function
from statclf.rlang.values import Value, numbers

if TYPE_CHECKING:

    class AnySvm(SvmClassifier, SvmRegression):  # type: ignore[misc]
        """An editor cannot see which type of machine the data gives, so it is told of the fields of them all."""

else:
    AnySvm = SvmClassifier | SvmRegression | SvmOneClass


@r_function(
    "e1071::svm",
    returns=kind_of_fit,
    traits=Trait.SWALLOWS | Trait.DRAWS,
    # R has no `weights`, so a port leaves them out.
    formals="x y scale type kernel degree gamma coef0 cost nu class.weights cachesize tolerance epsilon shrinking "
    "cross probability ... data subset na.action",
    formula_formals="x data",
    among_columns="subset",
    dropped="fitted=True",
    r_defaults={"like_r": True},
)
@keeps_call(cutoff=64)
def svm(
    x: MatrixLike | str | None = None,
    y: VectorLike | FrameLike | None = None,
    scale: bool | PerLabel = True,
    type: str | None = None,
    kernel: str = "radial",
    degree: float = 3,
    gamma: float | None = None,
    coef0: float = 0,
    cost: float = 1,
    nu: float = 0.5,
    class_weights: PerLabel | Table | str | None = None,
    cachesize: float = 200,
    tolerance: float = 0.001,
    epsilon: float = 0.1,
    shrinking: bool = True,
    cross: float = 0,
    probability: bool = False,
    *,
    formula: str | None = None,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    weights: PerRow | None = None,
    na_action: NaAction | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    like_r: bool = False,
) -> AnySvm:
    """A support vector machine, as `svm("Species ~ .", data=iris)` or `svm(x, y)`. Fitting needs scikit-learn.

    `type` is by default "C-classification" for classes, "eps-regression" for numbers, and "one-classification" with no
    response. The others are "nu-classification" and "nu-regression". `cost` is the price of violating the margin, and
    `epsilon` the error that a regression ignores. `nu` is a lower bound on the share of rows that are support vectors.

    `kernel` is "linear" (u′v), "polynomial" ((gamma u′v + coef0)^degree), "radial" (exp(−gamma |u − v|²)) or "sigmoid"
    (tanh(gamma u′v + coef0)). By default `gamma` is 1 over the number of columns.

    Numeric columns and a numeric response are standardised, unless `scale` is false. It may have a flag for each term
    of the formula, or column of `x`. `class_weights` multiplies the cost by class, as in `{"Yes": 3}`, and "inverse"
    divides it by each class's size.

    `weights` multiplies the cost by row, in C-classification and eps-regression without `probability` or `cross`. Rows
    of weight zero are no part of the fit, and the others count alike in the scaling.

    `probability=True` lets `predict` give probabilities, and `cross=k` adds k-fold cross-validation to the summary.
    Both draw folds, which after `set_seed` are R's.

    With `like_r`, arguments that do not apply are ignored, and `predict` leaves out each row that has a gap in any
    column, as in R.

    >>> fit = svm("Species ~ Petal.Length + Petal.Width", data=data("iris"), kernel="linear", cost=10)
    >>> rprint(predict(fit, {"Petal.Length": [1.5, 5.5], "Petal.Width": [0.3, 2]}))
    [1] setosa    virginica
    Levels: setosa versicolor virginica
    """
    type = None if type is None else one_of(type, "type", TYPES)
    if like_r and weights is not None:
        raise ArgumentError("R's svm ignores weights. Leave them out, or leave out like_r=True to weight the rows.")
    frame = _frame(x, y, formula, data, type, like_r, **frame_options(locals()))
    type = _type_for(frame, type)
    columns = dense(rows_that_count(frame).features(), "the model matrix")
    # As in R, a sparse matrix is not scaled, since its columns are usually counts of which many are nearly constant.
    scaling = scaling_of_columns(columns, frame.design, False if _is_sparse(x) else scale, like_r=like_r)
    settings = Settings(
        type=type,
        kernel=Kernel(
            name=one_of(single_value(kernel), "kernel", KERNELS),
            gamma=1 / columns.shape[1] if gamma is None else as_number(gamma, "gamma", 0),
            degree=as_count(degree, "degree", 0, HIGHEST_DEGREE),
            coef0=as_number(coef0, "coef0"),
        ),
        cost=_positive(cost, "cost"),
        nu=_positive(nu, "nu", most=1),
        epsilon=as_number(epsilon, "epsilon", 0),
        tolerance=_positive(tolerance, "tolerance"),
        shrinking=as_flag(shrinking, "shrinking"),
        cachesize=_positive(cachesize, "cachesize", most=100_000),
    )
    cross = _fold_count(cross, len(frame))
    probability = as_flag(probability, "probability")
    if class_weights is not None and type != "C-classification" and not like_r:
        raise StatclfError(f'class_weights has no effect on {type}. It goes with type="C-classification".')
    if weights is not None:
        _check_use_of_weights(type, cross, probability)
    scaled = scaling.applied(columns)
    fit: Svm
    if type in CLASSIFICATIONS:
        fit = _classifier(frame, scaled, scaling, settings, class_weights, cross, probability)
    elif type in REGRESSIONS:
        fit = _regression(frame, scaled, scaling, settings, cross, probability)
    elif cross or probability:
        raise StatclfError("cross and probability need a response, which one-classification does not have.")
    else:
        estimate = SvmEstimate(count=len(frame), machine=solve(settings, scaled, None), scaling=scaling)
        fit = SvmOneClass._of(frame, estimate, **_shown(settings))
    return cast(AnySvm, fit)


def _classifier(
    frame: ModelFrame,
    x: np.ndarray,
    scaling: Scaling,
    settings: Settings,
    class_weights: object,
    cross: int,
    probability: bool,
) -> SvmClassifier:
    """Fit a machine of classes to `x`, which has the scaled columns of the rows that count."""
    rows = rows_that_count(frame)
    classes = Classes.of_response(frame)
    classes.check_groups()
    codes = classes.codes_in(rows)
    by_class = _weights_of_groups(class_weights, classes)
    machine, order = solve_for_classes(settings, x, codes, by_class, rows.weights)
    machine = _numbered_among_all(machine, frame)
    if settings.type == "nu-classification":
        _warn_of_no_margin(machine, settings)
    estimate = SvmVotes(count=len(frame), classes=classes, machine=machine, scaling=scaling, order=order)
    if probability:
        estimate = SvmProbabilities(**vars(estimate), sigmoids=folds.fit_sigmoids(settings, x, codes, order, by_class))
    validated = folds.class_accuracies(settings, x, codes, by_class, cross, probability) if cross else {}
    return SvmClassifier._of(frame, estimate, **_shown(settings), **validated)


def _warn_of_no_margin(machine: Machine, settings: Settings) -> None:
    """Warn if `nu` allows too few violations for classes that overlap, so that the margin has shrunk to nothing.

    The solver finds coefficients of at most 1, and divides them by its margin. If that is below the tolerance, the
    direction of the boundary is left to chance.
    """
    if np.abs(machine.coefs).max(initial=0) * settings.tolerance > 1:
        warn(
            f"With nu = {settings.nu:g} the margin is narrower than the solver's tolerance, so the boundary may be "
            'arbitrary. The classes overlap too much for this nu: raise it, or use type="C-classification".',
            about="svm's margin",
        )


def _regression(
    frame: ModelFrame, x: np.ndarray, scaling: Scaling, settings: Settings, cross: int, probability: bool
) -> SvmRegression:
    """Fit a machine of a number to `x`, which has the scaled columns of the rows that count."""
    rows = rows_that_count(frame)
    response = numbers(rows.response)
    response_scaling = scaling_of_response(response, scaling)
    y = response_scaling.applied(response)
    machine = _numbered_among_all(solve(settings, x, y, weights=rows.weights), frame)
    estimate = SvmMeans(
        count=len(frame),
        classes=None,
        machine=machine,
        scaling=scaling,
        response_scaling=response_scaling,
        mean_response=float(np.average(response, weights=rows.weights)),
    )
    sigma = folds.laplace_scale(settings, x, y) if probability else None
    unit = response_scaling.spreads[0]
    validated = folds.regression_errors(settings, x, y, unit, cross, probability) if cross else {}
    return SvmRegression._of(frame, estimate, sigma=sigma, **_shown(settings), **validated)


def _numbered_among_all(machine: Machine, frame: ModelFrame) -> Machine:
    """Give the support vectors their positions in the frame, whose rows of weight zero the solver never saw."""
    return replace(machine, positions=np.flatnonzero(weights_of(frame))[machine.positions])


def _shown(settings: Settings) -> dict[str, str | float]:
    """The settings that are fields of the fit, although predicting does not need them."""
    return {"type": settings.type, "cost": settings.cost, "nu": settings.nu, "epsilon": settings.epsilon}


# Reading the arguments


def _frame(
    x: MatrixLike | str | None,
    y: object,
    formula: str | None,
    data: FrameLike | None,
    type: str | None,
    like_r: bool,
    **options: Unpack[FrameOptions],
) -> ModelFrame:
    """The rows of either form of the call. As in R, the columns have no intercept, and unused levels keep theirs."""
    formula_only = {"data": data, "functions": options.get("functions"), "env": options.get("env")}
    # A matrix may come with no y, for one-classification.
    if not is_formula_form("svm", "y", x, x if y is None else y, formula, **formula_only):
        assert x is not None
        options["na_action"] = options.get("na_action") or "na.omit"
        return matrix_frame(x, None if y is None else _response(y, type), intercept=False, **options)
    refuse_dask(data, "data")
    frame = model_frame(formula, data, needs_response=False, keeps_unused_levels=True, like_r=like_r, **options)
    refuse_offset(frame, "svm")
    # With no intercept, the first factor has a dummy for every level.
    frame = replace(frame, design=replace(frame.design, terms=replace(frame.design.terms, intercept=False)))
    refuse_no_predictors(frame)
    return with_exact_classes(frame, data) if type in CLASSIFICATIONS else frame


def _response(y: object, type: str | None) -> Value:
    """Read the `y` of `svm(x, y)`. Numbers are classes only if `type` says so."""
    vector = as_vector(y, "y")
    return vector if kind_of(vector) == "numeric" and type not in CLASSIFICATIONS else as_classes(y, "y")


def _type_for(frame: ModelFrame, type: str | None) -> str:
    """The type of machine: the one that was asked for if it suits the response, and by default the usual one."""
    contents = frame.response_contents
    if contents is None:
        if type not in (None, "one-classification"):
            raise StatclfError(f"{type} needs a response. Write one before the ~, or give y.")
        return "one-classification"
    if has_counts(frame):
        raise StatclfError(f"The response {frame.response_label} has several columns. svm predicts one.")
    if contents.kind == "numeric":
        return type or "eps-regression"
    if type in REGRESSIONS:
        raise StatclfError(f"{type} needs a numeric response, but {frame.response_label} holds classes.")
    return type or "C-classification"


def _check_use_of_weights(type: str, cross: int, probability: bool) -> None:
    """Refuse weights where they would not simply multiply the cost, or where svm's own folds would ignore them."""
    if type not in ("C-classification", "eps-regression"):
        raise StatclfError(f'weights does not apply to {type}. It goes with "C-classification" and "eps-regression".')
    if cross:
        raise StatclfError("weights does not go with cross. Leave cross out, and give the fit to cross_validate().")
    if probability:
        raise StatclfError(
            "weights does not go with probability=True. For probabilities of weighted rows, give scikit-learn's "
            "CalibratedClassifierCV(SVC()) to sklearn_model()."
        )


def _is_sparse(x: object) -> bool:
    return hasattr(x, "tocsr") or hasattr(x.__class__, "_as_features")


def _positive(value: object, name: str, most: float = np.inf) -> float:
    number = as_number(value, name, 0, most)
    if not number:
        raise StatclfError(f"{name} must be above 0.")
    return number


def _fold_count(cross: object, row_count: int) -> int:
    count = as_count(cross, "cross", 0)
    if count == 1 or count > row_count:
        raise StatclfError(f"cross must be 0, or a number of folds from 2 to the {row_count:,} rows, not {count}.")
    return count


def _weights_of_groups(given: object, classes: Classes) -> np.ndarray:
    """The factor by which the cost of each class that has rows is multiplied. It is 1 for a class that is not named."""
    if given is None:
        return np.ones(len(classes.groups))
    if isinstance(given, str):
        one_of(given, "class_weights", ("inverse",))
        return 1 / classes.counts
    labelled = given.to_pandas() if isinstance(given, Table) else given
    labelled = pd.Series(dict(labelled)) if isinstance(labelled, Mapping) else labelled
    if not isinstance(labelled, pd.Series):
        raise StatclfError(f'class_weights must name its classes, as in {{"{classes.lev[-1]}": 2}}, or be "inverse".')
    names = label_texts(labelled.index)
    for name in names:
        if name not in classes.lev:
            raise StatclfError(
                f'class_weights names "{name}", which is not a level of {classes.name}: {quoted(classes.lev)}.'
                f"{suggestion(name, classes.lev)}"
            )
    if len(set(names)) < len(names):
        raise StatclfError(f"class_weights names a class twice: {quoted(names)}.")
    by_name = dict(zip(names, as_numbers(labelled, "class_weights"), strict=True))
    return np.array([_positive(by_name.get(group, 1), f'The weight of class "{group}"') for group in classes.groups])
