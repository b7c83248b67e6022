"""The function `cv_glmnet`, which chooses the penalty of `glmnet` by cross-validation.

The path is fitted to all the rows, and again without each fold to predict that fold's rows. The held-out predictions
are scored in `glmnet_measures.py`, and the result is in `cv_glmnet_fit.py`.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of, warn
from statclf.formulas.refills import Refills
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
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.frames import as_data
from statclf.inputs.groups import first_parted_row, group_numbers, vector_or_column
from statclf.inputs.vectors import as_count, check_lengths
from statclf.models.core.counts import check_meaning, refuse_table_of_counts
from statclf.models.core.replay import keeps_call
from statclf.models.penalised.cv_glmnet_fit import CvGlmnetFit, TrainingWithFolds
from statclf.models.penalised.glmnet import LATE_DIGITS, estimate_path, fit_and_warn
from statclf.models.penalised.glmnet_inputs import PathInputs, check_response, read_inputs
from statclf.models.penalised.glmnet_measures import mean_and_standard_error
from statclf.models.penalised.layouts import Lambdas
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.choice import first_best, first_within_one_error
from statclf.numerics.folds import grouped_folds, random_folds
from statclf.numerics.glm.families import Family
from statclf.progress import progress
from statclf.rlang.kinds import NUMBER, NUMBERS, Inexact, Kind, result
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given
from statclf.rlang.state import within_fold

_ROUNDING = 1e-12  # Equal counts of mistakes must tie, although their means may differ relatively by this much.
_NEIGHBOUR = Inexact("R's glmnet stops short of the optimum, so on a flat curve it may choose a neighbouring lambda.")


def _kind_of_validation(given: Given) -> Kind:
    """What the porter of R scripts knows of the result, and of how it may differ from R's.

    The curve of ridge regression is smooth, but that of the lasso has steps as small as R's error.
    """
    is_ridge = given["alpha"].value == 0
    kind = result(
        "cv_glmnet",
        lambda_min=NUMBER if is_ridge else replace(NUMBER, values_differ=_NEIGHBOUR),
        lambda_1se=NUMBER,
        lambda_=NUMBERS,
        **dict.fromkeys(("cvm", "cvsd", "cvup", "cvlo"), replace(NUMBERS, values_differ=LATE_DIGITS)),
    )
    return replace(kind, printout_differs=LATE_DIGITS if is_ridge else _NEIGHBOUR)


@r_function(
    "glmnet::cv.glmnet",
    returns=_kind_of_validation,
    traits=Trait.NEEDS_ROWS | Trait.DRAWS | Trait.SWALLOWS,
    formals="... alignment gamma relax dfmax pmax exclude lower.limits upper.limits type.logistic "
    "standardize.response type.multinomial control",
    dropped="parallel trace.it type.gaussian",
    among_columns="subset weights offset",
    r_defaults={"like_r": True},
)
@keeps_call(
    name="cv.glmnet",
    dots=[
        "family",
        "alpha",
        "nlambda",
        "lambda_min_ratio",
        "standardize",
        "intercept",
        "thresh",
        "penalty_factor",
        "maxit",
    ],
)
def cv_glmnet(
    x: MatrixLike | None = None,
    y: VectorLike | None = None,
    weights: PerRow | None = None,
    offset: PerRow | None = None,
    lambda_: VectorLike | float | None = None,
    type_measure: str = "default",
    nfolds: int = 10,
    foldid: VectorLike | None = None,
    *,
    grouped: bool = True,
    keep: bool = False,
    family: Family | Callable[[], Family] | str = "gaussian",
    alpha: float = 1,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    standardize: bool = True,
    intercept: bool = True,
    thresh: float = 1e-18,
    penalty_factor: PerLabel | None = None,
    maxit: int = 100_000,
    formula: str | None = None,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    weights_are: str | None = None,
    groups: VectorLike | str | None = None,
    like_r: bool = False,
) -> CvGlmnetFit:
    """Cross-validate the path of `glmnet`, whose arguments it takes too. After `set_seed` the folds are R's.

    `type_measure` is "deviance", "mse", "mae", "class" or "auc". `foldid` gives each row's fold. With `grouped`, the
    standard error comes from the folds' means, and else from single rows. `keep` keeps the held-out linear predictors.
    `weights_are="sampling"` says that each row is one unit, where the rows look like a table of counts.

    `groups`, a vector or with a formula a column's name, keeps each subject's rows in one fold. `cross_validate` and
    `optimism` of the result keep them together too. Without `grouped`, the standard error comes from the subjects.

    The result's `lambda_min` has the best measure, and `lambda_1se` is the largest lambda within one standard error of
    it. `coef` and `predict` use the latter, unless `s` is "lambda.min" or numbers.

    With `like_r`, `predict` gives R's matrices, and for an `s` off the path its nearest end or a straight line.

    >>> set_seed(1)
    >>> cv = cv_glmnet("mpg ~ .", data=data("mtcars"), nfolds=5)
    >>> rprint([cv.lambda_min, cv.lambda_1se], digits=4)
    [1] 0.4175 1.1617
    """
    inputs = read_inputs(x, y, penalty_factor, locals())
    grouped = as_flag(grouped, "grouped")
    keep = as_flag(keep, "keep")
    if inputs.options.most_lambdas < 2:
        raise StatclfError("cv_glmnet needs more than one lambda to choose from.")
    _check_weights(inputs, weights_are)

    group_of_row = None if groups is None else _read_groups(groups, inputs, data)
    if foldid is None:
        fold_of_row = _draw_folds(nfolds, inputs, group_of_row)
    else:
        fold_of_row = _read_foldid(foldid, inputs, data, group_of_row)
    folds = _masks_by_label(fold_of_row)
    measure = _read_measure(type_measure, inputs, folds)
    for label, fold in folds.items():
        check_response(inputs, ~fold, f"The training set of fold {label}")
    if grouped and len(fold_of_row) < 3 * len(folds):
        warn("grouped=False is used, since there are fewer than 3 observations per fold.")
        grouped = False
    # The standard error comes from the spread among independent units. One row has no AUC, so that goes by fold.
    units = fold_of_row.codes if grouped or measure == "auc" else group_of_row
    return _cross_validate(inputs, data, fold_of_row, measure, units, keep=keep, like_r=like_r)


def _cross_validate(
    inputs: PathInputs,
    data: FrameLike | None,
    fold_of_row: pd.Categorical,
    measure: str,
    units: np.ndarray | None,
    *,
    keep: bool,
    like_r: bool,
) -> CvGlmnetFit:
    frame = inputs.frame
    refills = Refills.of(frame, data)
    folds = _masks_by_label(fold_of_row)
    with one_blas_thread(), progress("cv_glmnet", len(folds) + 1, "paths") as advance:
        estimate = estimate_path(inputs)
        lambdas = estimate.path.lambdas
        advance(1)
        eta = np.empty((len(inputs.cases.y), len(lambdas), len(frame)))  # by linear predictor, lambda and row
        for label, fold in folds.items():
            eta[..., fold] = _predict_fold(inputs, refills, fold, label, lambdas)
            advance(1)
        # A Poisson mean overflows at a held-out row that lies far from the others. Such a lambda is never the best.
        with np.errstate(over="ignore", invalid="ignore"):
            cvm, cvsd = mean_and_standard_error(measure, inputs.family, inputs.cases, eta, units)
    cvm[np.isnan(cvm)] = np.inf

    losses = -cvm if measure == "auc" else cvm
    best = first_best(losses, _ROUNDING)
    # R lets rounding decide for a loss that is exactly one standard error above the least.
    within_1se = first_within_one_error(losses, cvsd, best, 0 if like_r else _ROUNDING)
    named_lambdas = {"lambda.1se": float(lambdas[within_1se]), "lambda.min": float(lambdas[best])}
    held_out = None
    if keep:
        held_out = estimate.layout.predictions(eta.T.reshape(len(frame), -1), frame.labels, Lambdas.of_path(lambdas))
    return CvGlmnetFit(
        cvm=cvm,
        cvsd=cvsd,
        name=inputs.family.measures[measure],
        _best_positions=(best, within_1se),
        _design=frame.design,
        _estimate=replace(estimate, chosen=named_lambdas["lambda.1se"], named_lambdas=named_lambdas),
        _training=TrainingWithFolds(frame=frame, foldid=np.asarray(fold_of_row), held_out=held_out),
    )


def _predict_fold(
    inputs: PathInputs, refills: Refills | None, fold: np.ndarray, label: str, lambdas: np.ndarray
) -> np.ndarray:
    """The linear predictors of the rows in the mask `fold`, from a path that is fitted to the other rows.

    As in R, that path has lambdas of its own, and is interpolated at the `lambdas` of the path of all the rows.
    """
    cases = inputs.cases
    try:
        if refills is not None:
            refilled = refills.without(fold)
            offset = cases.offset if refilled.offset is None else refilled.offset[None]
            cases = replace(cases, x=refilled.features(), offset=offset)
        path = fit_and_warn(inputs, cases.take(np.flatnonzero(~fold)), f"The path of fold {label}")
    except StatclfError as error:
        raise StatclfError(f"In the training set of fold {label}: {error}") from None
    test = cases.take(np.flatnonzero(fold))
    return path.linear_predictors(test.x, test.offset, lambdas)


# Reading the arguments that `glmnet` lacks.


def _check_weights(inputs: PathInputs, weights_are: str | None) -> None:
    """Refuse rows that look like a table of counts, since a fold would then hold out whole cells and not cases."""
    check_meaning(weights_are, "cv_glmnet", "weights_are")
    if weights_are is None and inputs.has_one_class_per_row:
        cases = inputs.cases
        class_numbers = np.arange(1, len(cases.y) + 1) @ cases.y
        refuse_table_of_counts(cases.weights, cases.x, class_numbers, "cv_glmnet")


def _draw_folds(nfolds: int, inputs: PathInputs, groups: np.ndarray | None) -> pd.Categorical:
    """The fold of each row. Without groups they are drawn as by R's `sample(rep(seq(nfolds), length = n))`."""
    if groups is None:
        row_count = len(inputs.frame)
        return as_factor(random_folds(row_count, as_count(nfolds, "nfolds", 3, row_count)) + 1, "foldid")
    group_count = int(groups.max()) + 1
    if group_count < 3:
        raise StatclfError("cv_glmnet needs at least 3 folds, and so groups must name at least 3 groups.")
    if within_fold.get():
        # The training rows of an outer fold or a resample have only some of the user's groups.
        nfolds = min(as_count(nfolds, "nfolds", 3), group_count)
    count = as_count(nfolds, f"nfolds, for {group_count} groups,", 3, group_count)
    return as_factor(grouped_folds(groups, count) + 1, "foldid")


def _read_groups(groups: VectorLike | str, inputs: PathInputs, data: FrameLike | None) -> np.ndarray:
    """The group of each row of the fit, numbered from 0."""
    factor = _for_each_row(vector_or_column(groups, data, "groups"), "groups", inputs, data)
    return group_numbers(factor, inputs.frame.labels)


def _read_foldid(
    foldid: VectorLike, inputs: PathInputs, data: FrameLike | None, groups: np.ndarray | None
) -> pd.Categorical:
    """The fold of each row of the fit. The folds must keep any groups whole."""
    folds = _for_each_row(foldid, "foldid", inputs, data).remove_unused_categories()
    if folds.isna().any() or len(folds.categories) < 3:
        raise StatclfError("foldid must give every row a fold, and name at least 3 folds.")
    row = None if groups is None else first_parted_row(groups, folds.codes)
    if row is not None:
        raise StatclfError(
            f"foldid puts row {inputs.frame.labels[row]} in another fold than the first row of its group. "
            "Leave foldid out, so that the folds are drawn with each group whole."
        )
    return folds


def _for_each_row(values: VectorLike, name: str, inputs: PathInputs, data: FrameLike | None) -> pd.Categorical:
    """A label for each row of the fit. With a formula, the vector may also cover the rows that the fit leaves out."""
    factor = as_factor(values, name)
    frame = inputs.frame
    if frame.positions is not None and len(factor) == len(as_data(data, "data", ())):
        factor = factor[frame.positions]
    check_lengths({name: len(factor), "the data": len(frame)})
    return factor


def _masks_by_label(fold_of_row: pd.Categorical) -> dict[str, np.ndarray]:
    """A mask of the rows of each fold."""
    return {label: fold_of_row.codes == code for code, label in enumerate(labels_of(fold_of_row.categories))}


def _read_measure(type_measure: str, inputs: PathInputs, folds: dict[str, np.ndarray]) -> str:
    """The measure to use, which must be one of the family's and be defined in every fold."""
    family = inputs.family
    cases = inputs.cases
    measure = one_of(type_measure, f"For the {family.name} family, type_measure", ["default", *family.measures])
    if measure == "default":
        measure = next(iter(family.measures))
    if measure == "auc" and len(cases.weights) < 10 * len(folds):
        warn("There are too few (< 10) observations per fold for the AUC, so the deviance is used. Use fewer folds.")
        measure = "deviance"
    for label, fold in folds.items():
        if not cases.weights[fold].any():
            raise StatclfError(f"Every row of fold {label} has the weight zero. Leave those rows out, or give foldid.")
        if measure == "auc":
            class_weights = family.for_every_outcome(cases.y) @ (cases.weights * fold)
            if not class_weights.all():
                raise StatclfError(
                    f"Fold {label} holds only one class, so it has no AUC. Use fewer folds, or give foldid."
                )
    return measure
