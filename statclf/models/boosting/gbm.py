"""The functions `gbm`, `gbm_fit` and `relative_influence` of R's package gbm.

The functions read their arguments into a model frame, and fitting.py does the rest.
"""

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import ArgumentError, StatclfError, UnsupportedError
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import Env, FrameLike, Functions, MatrixLike, NaAction, PerRow, Subset, VectorLike
from statclf.inputs.factors import as_factor
from statclf.inputs.frames import as_data
from statclf.inputs.groups import group_numbers, vector_or_column
from statclf.inputs.vectors import as_count, as_numbers, as_vector, check_lengths
from statclf.models.boosting.fitting import Validation, as_share, fit_boosted, read_settings
from statclf.models.boosting.gbm_fit import Gbm
from statclf.models.boosting.port_rules import NOTE, kind_of_fit
from statclf.models.boosting.response import Distribution
from statclf.models.core.any_frame import frame_options
from statclf.models.core.interface import kind_of_result
from statclf.models.core.predictors import frame_of_columns
from statclf.models.core.replay import keeps_call
from statclf.models.trees.variables import tree_frame
from statclf.progress import print_trace
from statclf.rlang.kinds import NAMED_NUMBERS
from statclf.rlang.records import Trait, r_function
from statclf.rlang.state import within_fold


@r_function("gbm::gbm", returns=kind_of_fit, traits=Trait.NEEDS_ROWS | Trait.DRAWS, among_columns="weights", note=NOTE)
@keeps_call()
def gbm(
    formula: str,
    distribution: Distribution | None = None,
    data: FrameLike | None = None,
    weights: PerRow | None = None,
    var_monotone: VectorLike | None = None,
    n_trees: float = 100,
    interaction_depth: float = 1,
    n_minobsinnode: float = 10,
    shrinkage: float = 0.1,
    bag_fraction: float = 0.5,
    train_fraction: float = 1,
    cv_folds: float = 0,
    keep_data: bool = True,
    verbose: bool = False,
    class_stratify_cv: bool | None = None,
    n_cores: float | None = None,
    *,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    groups: VectorLike | str | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
) -> Gbm:
    """Gradient boosting: a sum of `n_trees` small trees, each fitted to what the earlier ones have left unexplained.

    `distribution` is "gaussian", "laplace" or `{"name": "quantile", "alpha": 0.9}` for numbers, "bernoulli" or
    "adaboost" for 0s and 1s or a factor of two classes, and "multinomial" for more. Without it, R's choice is made and
    printed. A row with missing predictors is used, and is predicted.

    Each tree is grown from a random `bag_fraction` of the rows. It has `interaction_depth` splits, at least
    `n_minobsinnode` rows in a leaf, and is multiplied by `shrinkage`. The rows after the first `train_fraction` are
    held out to give `valid_error`. `cv_folds` gives `cv_error`, in `n_cores` threads, and keeps any `groups` of rows
    whole. With `keep_data=False` the fit has no rows, so it can't be refitted. `var_monotone` may have only zeros.

    It needs scikit-learn. The numbers are near R's, and are not the same after the same seed.

    >>> fit = gbm("mpg ~ weight + year", "gaussian", data("Auto"), n_trees=20)
    >>> summary(fit, plotit=False)["var"].tolist()
    ['weight', 'year']
    """
    frame = tree_frame("gbm", formula, data, keeps_gaps=True, **frame_options(locals()))
    _refuse_monotone(var_monotone)
    settings = read_settings(n_trees, interaction_depth, n_minobsinnode, shrinkage, bag_fraction)
    share = as_share(train_fraction, "train_fraction")
    fold_count = as_count(cv_folds, "cv_folds", 0)
    validation = Validation(
        fold_count if fold_count > 1 else 0,
        None if class_stratify_cv is None else as_flag(class_stratify_cv, "class_stratify_cv"),
        None if groups is None else _read_groups(groups, frame, data, fold_count),
        None if n_cores is None else as_count(n_cores, "n_cores"),
    )
    keeps_rows = as_flag(keep_data, "keep_data")
    training_count = int(share * len(frame))
    fit = fit_boosted(frame, distribution, settings, training_count, share, validation, as_flag(verbose, "verbose"))
    return fit if keeps_rows else fit._without_rows()


def _refuse_monotone(var_monotone: VectorLike | None) -> None:
    if var_monotone is not None and as_numbers(var_monotone, "var_monotone").any():
        raise UnsupportedError(
            "statclf's gbm has no monotone effects, so var_monotone may have only zeros. Give sklearn_model one of "
            "scikit-learn's HistGradientBoosting estimators, with monotonic_cst."
        )


def _read_groups(
    groups: VectorLike | str, frame: ModelFrame, data: FrameLike | None, fold_count: int
) -> np.ndarray | None:
    """The number of each row's group, from a column's name or a vector for all the data."""
    if fold_count < 2:
        # Every refit is told of the groups of its rows, whether or not it has folds.
        if within_fold.get():
            return None
        raise ArgumentError("groups keeps rows together in the folds of cv_folds, and has no use without them.")
    factor = as_factor(vector_or_column(groups, data, "groups"), "groups")
    check_lengths({"groups": len(factor), "the data": len(as_data(data, "data", ()))})
    return group_numbers(factor[frame.places], frame.labels)


@r_function(
    "gbm::gbm.fit",
    returns=kind_of_fit,
    traits=Trait.NEEDS_ROWS | Trait.DRAWS,
    formals="x y offset misc distribution w=weights var.monotone n.trees interaction.depth n.minobsinnode shrinkage "
    "bag.fraction nTrain train.fraction keep.data verbose var.names response.name group",
    note=NOTE,
)
@keeps_call(name="gbm.fit")
def gbm_fit(
    x: MatrixLike,
    y: VectorLike,
    *,
    distribution: Distribution = "bernoulli",
    weights: VectorLike | None = None,
    var_monotone: VectorLike | None = None,
    n_trees: float = 100,
    interaction_depth: float = 1,
    n_minobsinnode: float = 10,
    shrinkage: float = 0.001,
    bag_fraction: float = 0.5,
    nTrain: float | None = None,
    train_fraction: float | None = None,
    keep_data: bool = True,
    verbose: bool = True,
) -> Gbm:
    """`gbm` for the predictors `x`, which may have factors and missing values, and the response `y`.

    As in R, its defaults for `distribution`, `shrinkage` and `verbose` differ from those of `gbm`. `nTrain` is a number
    of rows, in place of `train_fraction`.

    >>> Auto = data("Auto")
    >>> gbm_fit(Auto[["weight", "year"]], Auto.mpg, distribution="gaussian", n_trees=5, verbose=False).n_trees
    5
    """
    frame = frame_of_columns(
        x, as_vector(y, "y"), weights=weights, keeps_missing_predictors=True, keeps_unused_levels=True
    )
    _refuse_monotone(var_monotone)
    settings = read_settings(n_trees, interaction_depth, n_minobsinnode, shrinkage, bag_fraction)
    if nTrain is None:
        share = 1.0 if train_fraction is None else as_share(train_fraction, "train_fraction")
        training_count = int(share * len(frame))
    elif train_fraction is None:
        training_count = as_count(nTrain, "nTrain", 1, len(frame))
        share = training_count / len(frame)
    else:
        raise ArgumentError("Give nTrain or train_fraction, and not both.")
    keeps_rows = as_flag(keep_data, "keep_data")
    fit = fit_boosted(frame, distribution, settings, training_count, share, Validation(), as_flag(verbose, "verbose"))
    return fit if keeps_rows else fit._without_rows()


def as_boosted(object: object, verb: str) -> Gbm:
    """The argument of a function that takes only a boosted model."""
    if not isinstance(object, Gbm):
        raise StatclfError(f"{verb}() takes the result of gbm, not {kind_of_result(object)}.")
    return object


@r_function("gbm::relative.influence", returns=NAMED_NUMBERS, formals="object n.trees scale. sort.")
def relative_influence(object: Gbm, n_trees: float | None = None, scale: bool = False, sort: bool = False) -> pd.Series:
    """For each predictor of a `gbm`, the fall in squared error by its splits in the first `n_trees` trees.

    By default these are the trees that `predict` uses. `scale` divides by the largest, and `sort` puts that first.

    >>> fit = gbm("mpg ~ year + weight", "gaussian", data("Auto"), n_trees=20)
    >>> relative_influence(fit, 20, sort=True).index.tolist()
    ['weight', 'year']
    """
    fit = as_boosted(object, "relative_influence")
    if n_trees is None:
        n_trees = fit._estimate.best_count
        print_trace(f"n.trees not given. Using {n_trees} trees.")
    influences = pd.Series(fit._estimate.influences(fit._estimate.count_within(n_trees)), fit.var_names.tolist())
    if as_flag(scale, "scale") and influences.any():
        influences /= influences.max()
    return influences.sort_values(ascending=False, kind="stable") if as_flag(sort, "sort") else influences
