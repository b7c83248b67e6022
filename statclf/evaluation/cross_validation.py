"""Cross-validation of any supervised fit, or of several on the same folds.

`cross_validate` takes four steps:

    1. Make each fit's `Refits`, which can fit its model to any of its rows (`refits.py`).
    2. Draw the *splits*, each of which has the folds of one repeat (`folds.py`).
    3. Predict each fold's held-out rows by the model that is fitted to its training rows (`held_out.py`).
    4. Score each fold by each metric (`metrics.py`), on the rows that every model could predict.

The results are in `validation_results.py`.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar, overload

import numpy as np

from statclf.arguments import public_function
from statclf.errors import StatclfError, listing
from statclf.evaluation.folds import DEFAULT_FOLDS, make_folds
from statclf.evaluation.given_folds import GivenFolds
from statclf.evaluation.metrics import Metric, as_metrics, is_better_high
from statclf.evaluation.refits import Refits
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.evaluation.search_folds import folds_by_default
from statclf.evaluation.validation_results import Comparison, CrossValidation, validation_result
from statclf.inputs.accepted import Scalar, VectorLike
from statclf.inputs.vectors import as_number
from statclf.models.core.fit import Fit
from statclf.models.core.interface import HoldsFit
from statclf.models.core.record import Replayable
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.progress import progress

# The type of the names under which several fits are compared.
Label = TypeVar("Label", bound=Hashable)
# `select`: a function that chooses a model from a fit, or the result of a selection, which is repeated in each fold.
Selection: TypeAlias = Callable[[Fit], object] | Replayable

MetricLike: TypeAlias = str | Callable[..., object]


@overload
def cross_validate(
    fit: Fit | HoldsFit,
    K: float | str = DEFAULT_FOLDS,
    metric: MetricLike | Sequence[MetricLike] | None = None,
    stratify: bool | str | VectorLike = False,
    repeats: float = 1,
    folds: GivenFolds | None = None,
    select: Selection | None = None,
    *,
    positive: Scalar = None,
    cutoff: float | None = None,
    type: str | None = None,
    groups: str | VectorLike | None = None,
    weights: str | None = None,
) -> CrossValidation: ...
@overload
def cross_validate(
    fit: Mapping[Label, Fit | HoldsFit],
    K: float | str = DEFAULT_FOLDS,
    metric: MetricLike | Sequence[MetricLike] | None = None,
    stratify: bool | str | VectorLike = False,
    repeats: float = 1,
    folds: GivenFolds | None = None,
    select: Selection | Mapping[Label, object] | None = None,
    *,
    positive: Scalar = None,
    cutoff: float | None = None,
    type: str | None = None,
    groups: str | VectorLike | None = None,
    weights: str | None = None,
) -> Comparison: ...
@public_function
def cross_validate(
    fit: Fit | HoldsFit | Mapping[Label, Fit | HoldsFit],
    K: float | str = DEFAULT_FOLDS,
    metric: MetricLike | Sequence[MetricLike] | None = None,
    stratify: bool | str | VectorLike = False,
    repeats: float = 1,
    folds: GivenFolds | None = None,
    select: Selection | Mapping[Label, object] | None = None,
    *,
    positive: Scalar = None,
    cutoff: float | None = None,
    type: str | None = None,
    groups: str | VectorLike | None = None,
    weights: str | None = None,
) -> CrossValidation | Comparison:
    """Score a fit, or a dict of fits on the same folds, by refitting without each fold and predicting it.

    `K` is a number of folds or "loo", and `repeats` is how many times to draw them. `groups` keeps each subject's rows
    in one fold, and `stratify=True` spreads the response evenly over the folds. Each may be a vector or the name of a
    column. Or `folds` gives your own: a label for each row, a list of (train, test) pairs of positions in the data,
    from 0, or a scikit-learn splitter such as `TimeSeriesSplit(5)`. `weights="sampling"` says that each row of a
    weighted classifier is one unit, where it might be a count.

    `metric` is "error" (the default for classes), "accuracy", "balanced_accuracy", "kappa", "precision", "recall",
    "f1", "sensitivity", "specificity", "auc", "log_loss", "brier", "deviance", "mse" (the default for numbers), "rmse",
    "mae", a function `(predicted, *, truth)`, or a list of these. With `type="prob"` a function gets probabilities.
    `positive` is the class that a metric such as recall is about: by default the second of two, and of more their mean.
    Of two classes, the second is predicted where its probability is above `cutoff`.

    `select` chooses the variables inside each training fold. It is a result of `filter_features`, which is computed
    again there, or a function from the fold's fit to a fit or a formula, such as `lambda f: step(f, trace=0)`. In a
    comparison it may be a dict, for some of the fits. A fit from `step` or `select_features`, or a result of `tune`,
    needs none: its search is done again in each fold.

    The result has each fold's `scores`, their `mean` and `se`, and each row's `truth` and held-out `predictions`,
    `probabilities` and `folds`. `roc`, `confusionMatrix`, `calibration`, `augment` and `plot` take it. For a dict of
    fits, it has such a result under each name. A row that some fold's model cannot predict, as when only that row has
    its level, is left out of every fit's score.

    R: none; nearest is `caret::train`.

    >>> set_seed(1)
    >>> cross_validate(lda("Species ~ .", data=data("iris")), K=5)
    5-fold cross-validation on 150 rows
    <BLANKLINE>
       error       se
    0.020000 0.008165
    """
    from statclf.evaluation.fold_selection import selector
    from statclf.evaluation.held_out import classes_of, fold_scores, held_out, predicted_by_all
    from statclf.evaluation.validation_checks import check_metrics, comparable_refits, refits_to_split

    fits = fit if isinstance(fit, Mapping) else {"": fit}
    selections = _selections_by_name(select, fits, isinstance(fit, Mapping))
    refits_by_name = comparable_refits(fits, selections, isinstance(fit, Mapping), weights)
    first = next(iter(refits_by_name.values()))
    repeated = RepeatedWarnings()
    # Fits may label the same classes differently, so each has its own metrics.
    metrics = {name: as_metrics(metric, classes_of(refits), positive, type) for name, refits in refits_by_name.items()}
    cutoff = None if cutoff is None else as_number(cutoff, "cutoff", 0, 1)
    folds, groups = folds_by_default(refits_by_name.values(), K, stratify, repeats, folds, groups)
    to_split = refits_to_split(refits_by_name) if groups is None and folds is None else first
    splits = make_folds(to_split, K, stratify, repeats, folds, groups)
    check_metrics(metrics, refits_by_name, splits)
    total = len(refits_by_name) * sum(map(len, splits))
    with one_blas_thread(), progress("cross_validate", total, "folds") as advance:
        found = {}
        for name, refits in refits_by_name.items():
            select_in_fold = selector(selections.get(name), refits)
            found[name] = held_out(refits, splits, repeated, advance, select_in_fold, str(name), cutoff)

    is_scored = predicted_by_all(found.values())
    is_list = isinstance(metric, list | tuple)
    results = {}
    for name, refits in refits_by_name.items():
        scores = [
            fold_scores(refits, splits, found[name], is_scored, each, repeated, str(name)) for each in metrics[name]
        ]
        results[name] = validation_result(
            refits, splits, found[name], is_scored, metrics[name], scores, cutoff, is_list=is_list, positive=positive
        )
    repeated.report()
    if not isinstance(fit, Mapping):
        return results[""]
    return Comparison(results, [sign_of_loss(each, first) for each in next(iter(metrics.values()))])


def sign_of_loss(metric: Metric, refits: Refits) -> float:
    """1 if a lower score is better, −1 if a higher one is, and NaN if that cannot be told."""
    from statclf.evaluation.held_out import scored_truth

    try:
        return -1.0 if is_better_high(metric, scored_truth(refits)) else 1.0
    except StatclfError:
        return np.nan


def _selections_by_name(select: object, fits: Mapping[Any, object], is_comparison: bool) -> Mapping[Any, object]:
    """The argument `select` for each fit. A dict may leave some fits out, and anything else applies to all."""
    if not isinstance(select, Mapping):
        return dict.fromkeys(fits, select)
    if not is_comparison:
        raise StatclfError("select may be a dict only where the fits are one.")
    unknown = [name for name in select if name not in fits]
    if unknown:
        raise StatclfError(f"select names {unknown[0]!r}, but the fits are {listing(fits)}.")
    return select
