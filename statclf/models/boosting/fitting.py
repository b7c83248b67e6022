"""From a model frame to the result of `gbm`: which rows train the trees, the folds, and the trace.

The *training* rows are the first `train_fraction` of the frame's, and the others are *held out*. Cross-validation
divides only the training rows. A row of weight zero is neither. A *bag* is the rows from which one tree is grown.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from typing import NamedTuple

import numpy as np

from statclf.errors import StatclfError, quoted, warn
from statclf.formulas.frame import ModelFrame
from statclf.inputs.vectors import as_count, as_number
from statclf.limits import MAX_CELLS
from statclf.models.boosting.estimate import GbmEstimate, Variable, columns_of, learn_variables
from statclf.models.boosting.gbm_fit import Fold, Gbm
from statclf.models.boosting.growing import Rows, Settings, boost
from statclf.models.boosting.losses import AdaBoost, Bernoulli, ClassLoss, Loss, Multinomial
from statclf.models.boosting.response import Distribution, class_response, numeric_response, read_loss
from statclf.models.core.classes import Classes, refuse_no_predictors, weights_of
from statclf.models.core.predictors import with_lone_levels_coded
from statclf.models.engines.engine import drawn_seed
from statclf.numerics.folds import grouped_folds, random_folds
from statclf.progress import print_trace, progress
from statclf.rlang.state import within_fold

# A tree takes the memory of at least this many numbers.
_CELLS_OF_TREE = 100


class Validation(NamedTuple):
    """The arguments of `gbm` that concern its own cross-validation."""

    folds: int = 0
    stratifies: bool | None = None  # None leaves it to the loss
    groups: np.ndarray | None = None  # a number for each row of the frame
    threads: int | None = None


def read_settings(n_trees: float, depth: float, minobs: float, shrinkage: float, bag_fraction: float) -> Settings:
    return Settings(
        as_count(n_trees, "n_trees", 1, MAX_CELLS // _CELLS_OF_TREE),
        as_count(depth, "interaction_depth", 1, 49),  # R has the same limit.
        as_count(minobs, "n_minobsinnode"),
        as_number(shrinkage, "shrinkage", 0, 1),
        as_share(bag_fraction, "bag_fraction"),
    )


def as_share(value: float, name: str) -> float:
    share = as_number(value, name, 0, 1)
    if not share:
        raise StatclfError(f"{name} must be above 0.")
    return share


def fit_boosted(
    frame: ModelFrame,
    distribution: Distribution | None,
    settings: Settings,
    training_count: int,
    train_fraction: float,
    validation: Validation,
    verbose: bool,
) -> Gbm:
    """Boost on the first `training_count` rows of the frame."""
    frame = with_lone_levels_coded(frame)
    refuse_no_predictors(frame)
    loss = read_loss(distribution, frame)
    y, classes = class_response(frame, loss) if isinstance(loss, ClassLoss) else (numeric_response(frame, loss), None)
    variables = learn_variables(frame)
    level_counts = {place: each.level_count for place, each in enumerate(variables) if each.level_count}
    rows = Rows(columns_of(frame, variables), level_counts, y, weights_of(frame))
    counted = np.flatnonzero(rows.weights)
    training, held_out = np.split(counted, [np.searchsorted(counted, training_count)])
    _check_training(rows, training, loss, settings, "The training rows")
    if not within_fold.get():
        _warn_of_constants(rows, variables)
        if classes is not None and isinstance(loss, Multinomial):
            _warn_of_unlearnt_classes(y, classes, training, held_out)

    # The seed of the fit itself is drawn first, so that asking for cross-validation leaves its trees as they were.
    seed = drawn_seed()
    with progress("gbm", settings.n_trees * (1 + validation.folds), "trees") as advance:
        folds = _cross_validate(rows, training, loss, settings, validation, advance) if validation.folds else []
        report = partial(_report, settings, advance, verbose and not within_fold.get())
        boosted = boost(rows, training, held_out, loss, settings, seed, report)
    cv_error = None
    if folds:
        fold_weights = [rows.weights[fold.held_out].sum() for fold in folds]
        cv_error = np.average([fold.boosted.held_out_error for fold in folds], axis=0, weights=fold_weights)
    estimate = GbmEstimate(
        count=len(frame), classes=classes, loss=loss, variables=variables, boosted=boosted, cv_error=cv_error
    )
    return Gbm._of(
        frame,
        estimate,
        distribution={"name": loss.name, **asdict(loss)},
        interaction_depth=settings.interaction_depth,
        n_minobsinnode=settings.n_minobsinnode,
        shrinkage=settings.shrinkage,
        bag_fraction=settings.bag_fraction,
        train_fraction=train_fraction,
        nTrain=training_count,
        cv_folds=validation.folds,
        verbose=verbose,
        response_name=frame.response_label,
        _folds=folds,
    )


def _check_training(rows: Rows, training: np.ndarray, loss: Loss, settings: Settings, subject: str) -> None:
    """Refuse rows that are too few for a tree to split, by R's rule, or that lack one of two classes."""
    bag_size = len(training) * settings.bag_fraction
    needed = 2 * settings.n_minobsinnode + 1
    if bag_size <= needed:
        raise StatclfError(
            f"{subject} are too few: bag_fraction gives each tree {bag_size:g} of the {len(training)}, and it needs "
            f"more than 2 * n_minobsinnode + 1 = {needed}. Lower n_minobsinnode, or raise bag_fraction."
        )
    if isinstance(loss, Bernoulli | AdaBoost) and np.ptp(rows.y[0, training]) == 0:
        raise StatclfError(
            f"{subject} are all of one class. train_fraction takes the first rows, so shuffle data that is sorted by "
            "class. With cv_folds, give class_stratify_cv=True."
        )


def _warn_of_constants(rows: Rows, variables: list[Variable]) -> None:
    for variable, column in zip(variables, rows.columns, strict=True):
        if np.ptp(column) == 0 or np.isnan(column).all():
            warn(f"The predictor {variable.name} has no variation, so no tree can split on it.")


def _warn_of_unlearnt_classes(y: np.ndarray, classes: Classes, training: np.ndarray, held_out: np.ndarray) -> None:
    is_unlearnt = y[:, held_out].any(axis=1) & ~y[:, training].any(axis=1)
    names = [classes.groups[place] for place in np.flatnonzero(is_unlearnt)]
    if names:
        warn(
            f"No training row is of the class {quoted(names)}, so the fit will never "
            "predict it. train_fraction takes the first rows, so shuffle data that is sorted by class."
        )


def _cross_validate(
    rows: Rows,
    training: np.ndarray,
    loss: Loss,
    settings: Settings,
    validation: Validation,
    advance: Callable[[int], None],
) -> list[Fold]:
    """Boost without each fold of the training rows. All the seeds are drawn first, so threads change no result."""
    fold_of_row = _draw_folds(rows, training, loss, validation)
    seeds = [drawn_seed() for _ in range(validation.folds)]
    for number in range(validation.folds):
        others = training[fold_of_row != number]
        _check_training(rows, others, loss, settings, f"The training rows of fold {number + 1} of cv_folds")

    def boosted_without(number: int) -> Fold:
        held_out = training[fold_of_row == number]
        return Fold(held_out, boost(rows, training[fold_of_row != number], held_out, loss, settings, seeds[number]))

    folds = []
    with ThreadPoolExecutor(validation.threads or 1) as pool:
        # Work in the main thread can be interrupted at any time.
        mapping = map if validation.threads in (None, 1) else pool.map
        for number, fold in enumerate(mapping(boosted_without, range(validation.folds)), 1):
            if validation.threads == 1 and not within_fold.get():
                print_trace(f"CV: {number} ")  # R prints this unless its folds run in other processes.
            advance(settings.n_trees)
            folds.append(fold)
    return folds


def _draw_folds(rows: Rows, training: np.ndarray, loss: Loss, validation: Validation) -> np.ndarray:
    """The fold of each training row, from 0."""
    stratifies = isinstance(loss, Multinomial) if validation.stratifies is None else validation.stratifies
    strata = None
    if stratifies:
        if not isinstance(loss, ClassLoss):
            raise StatclfError(f"class_stratify_cv needs classes, and the distribution '{loss.name}' has none.")
        strata = np.unique(rows.y[:, training], axis=1, return_inverse=True)[1].ravel()
    if validation.groups is None:
        count = as_count(validation.folds, f"cv_folds, for {len(training)} rows,", 2, len(training))
        return random_folds(len(training), count, strata)
    distinct, groups = np.unique(validation.groups[training], return_inverse=True)
    count = as_count(validation.folds, f"cv_folds, for {len(distinct)} groups,", 2, len(distinct))
    return grouped_folds(groups, count, strata)


def _report(
    settings: Settings, advance: Callable[[int], None], verbose: bool, iteration: int, figures: np.ndarray
) -> None:
    """Move the progress bar, and if `verbose` print R's line for the first ten iterations and every twentieth."""
    advance(1)
    if not verbose:
        return
    if iteration == 1:
        print_trace("Iter   TrainDeviance   ValidDeviance   StepSize   Improve")
    train, held_out, improvement = figures
    is_last = iteration == settings.n_trees
    if iteration <= 10 or iteration % 20 == 0 or is_last:
        print_trace(f"{iteration:6d} {train:13.4f} {held_out:15.4f} {settings.shrinkage:10.4f} {improvement:9.4f}")
    if is_last:
        print_trace("")
