"""ROCR's `prediction`: scores and true classes, with the counts of right and wrong classes at every cutoff.

A row is classed as positive if its score is at least the cutoff. The cutoffs are infinity and then each distinct score,
falling. A *run* is one set of scores and classes, such as a fold of cross-validation. Each slot has an entry for each.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from statclf.base.classes import is_factor
from statclf.base.slots import HasSlots
from statclf.base.values import Cells, RValue, RVector, cells_of, make_list, name_texts
from statclf.errors import StatclfError, quoted
from statclf.evaluation.roc_coordinates import counts_at
from statclf.evaluation.scores import level_position
from statclf.inputs.collation import collation_key
from statclf.inputs.factors import as_class_vector, as_factor, labels_of, recoded
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import check_lengths
from statclf.internal import frozen_dataclass
from statclf.printing.lists import RList
from statclf.rlang.kinds import result
from statclf.rlang.records import Defaults, r_function
from statclf.rlang.results import Given


@frozen_dataclass
class Prediction(HasSlots):
    """The scores and classes of each run, its cutoffs, and the numbers of true and false positives and negatives."""

    predictions: RValue
    labels: RValue
    cutoffs: list[RVector]
    fp: list[np.ndarray]
    tp: list[np.ndarray]
    tn: list[np.ndarray]
    fn: list[np.ndarray]
    n_pos: list[np.int64]
    n_neg: list[np.int64]
    n_pos_pred: list[np.ndarray]
    n_neg_pred: list[np.ndarray]
    _like_r: bool = False

    _r_class = "prediction"
    _r_package = "ROCR"

    def __repr__(self) -> str:
        sizes = np.add(self.n_pos, self.n_neg)
        if len(sizes) == 1:
            return f"A prediction instance\n  with {sizes[0]} data points"
        lengths = "equal" if self._like_r or (sizes == sizes[0]).all() else "different"  # ROCR always says "equal".
        return f"A prediction instance\n  with {len(sizes)} cross validation runs ({lengths} lengths)"


class _Runs(NamedTuple):
    values: list[object]
    names: list[object] | None  # Only those of a list are kept.


def _like_r_if_factor_or_list(given: Given) -> Defaults:
    labels = given["labels"]
    is_sure = labels.is_vector and (labels.mode in ("number", "logical", "text") or "label_ordering" in given)
    return {} if is_sure else {"like_r": True}


@r_function("ROCR::prediction", returns=result("prediction"), r_defaults=_like_r_if_factor_or_list)
def prediction(
    predictions: object, labels: object, label_ordering: object = None, *, like_r: bool = False
) -> Prediction:
    """Count the true and false positives of the scores `predictions` at every cutoff, for `performance` to use.

    The scores come first, and then the true classes. For several runs, give a list, matrix or frame of each.

    A high score means the positive class, which is the second of `label_ordering`, or else the later one in sorted
    order. An ordered factor keeps its order. Another factor whose levels are not sorted needs `label_ordering`, unless
    `like_r` sorts them.

    >>> Default = data("Default")
    >>> prediction(Default.balance, Default.default)
    A prediction instance
      with 10000 data points
    """
    score_runs = _runs_of(predictions, "predictions")
    label_runs = _runs_of(labels, "labels")
    if len(score_runs.values) != len(label_runs.values):
        raise StatclfError(
            f"predictions has {len(score_runs.values)} columns or runs, but labels has {len(label_runs.values)}. If "
            "predictions has a column for each class, pass only that of the positive class."
        )
    check_same_order({"predictions": predictions, "labels": labels})
    scores = [_as_scores(each) for each in score_runs.values]
    factors = [as_factor(each, "labels") for each in label_runs.values]
    for run_scores, run_labels, factor in zip(score_runs.values, label_runs.values, factors, strict=True):
        check_lengths({"predictions": len(cells_of(run_scores)), "labels": len(factor)})
        check_same_order({"predictions": run_scores, "labels": run_labels})
    classes = _negative_and_positive(label_runs.values, factors, label_ordering, like_r)
    codes = [recoded(factor, classes)[0] for factor in factors]
    counted = [_counts(run, each == 1) for run, each in zip(scores, codes, strict=True)]
    ordered = [
        Cells(pd.Categorical.from_codes(each, classes, ordered=True), cells_of(given).names).to_vector()
        for each, given in zip(codes, label_runs.values, strict=True)
    ]
    return Prediction(
        predictions=make_list([each.to_vector() for each in scores], score_runs.names),
        labels=make_list(ordered, label_runs.names),
        **{name: RList(run[name] for run in counted) for name in counted[0]},
        _like_r=like_r,
    )


def _runs_of(given: object, name: str) -> _Runs:
    """The entries of a list, the columns of a frame or matrix, or one vector."""
    given = as_pandas(given)
    if isinstance(given, pd.DataFrame):
        runs = _Runs([column.array for _, column in given.items()], None)
    elif isinstance(given, Mapping):
        runs = _Runs(list(given.values()), list(given))
    elif isinstance(given, list | tuple) and not all(map(pd.api.types.is_scalar, given)):
        runs = _Runs(list(given), None)
    elif isinstance(given, np.ndarray) and given.ndim == 2:
        runs = _Runs(list(given.T), None)
    else:
        runs = _Runs([given], None)
    if not runs.values:
        raise StatclfError(f"{name} is empty.")
    return runs


def _as_scores(run: object) -> Cells:
    scores = cells_of(run, "predictions")
    if scores.kind not in ("numeric", "integer") or scores.ndim > 1:
        raise StatclfError(
            "predictions must be a vector of numbers, such as the probabilities of the positive class, and not "
            "predicted classes. The scores come first, and then the true classes: prediction(probabilities, truth)."
        )
    if count := int((~np.isfinite(scores.numbers())).sum()):
        raise StatclfError(
            f"predictions has {count} missing or infinite values. Leave those rows out of both predictions and labels."
        )
    return Cells(scores.values, scores.names)


def _negative_and_positive(
    given: list[object], factors: list[pd.Categorical], ordering: object, like_r: bool
) -> list[str]:
    """The labels of the two classes that occur in the runs."""
    if count := sum(int(factor.isna().sum()) for factor in factors):
        raise StatclfError(f"labels has {count} missing values. Leave those rows out of both predictions and labels.")
    used = {label for factor in factors for label in labels_of(factor.remove_unused_categories().categories)}
    levels = dict.fromkeys(label for factor in factors for label in labels_of(factor.categories))
    found = [label for label in levels if label in used]
    if len(found) != 2:
        raise StatclfError(
            f"labels must have two classes, but has {len(found)} ({quoted(found)}). The scores come first, and then "
            "the true classes: prediction(probabilities, truth)."
        )
    if ordering is not None:
        wanted = as_class_vector(ordering, "label_ordering").tolist()
        places = [level_position(each, found, "An entry of label_ordering") for each in wanted]
        if sorted(places) != [0, 1]:
            raise StatclfError(f"label_ordering must be the negative and then the positive of {quoted(found)}.")
        return [found[place] for place in places]
    if cells_of(given[0]).kind in ("numeric", "integer"):
        return sorted(found, key=float)
    by_text = sorted(found, key=collation_key)
    order = found if factors[0].ordered else by_text
    if not like_r:
        _refuse_other_orders([run for run, each in zip(factors, given, strict=True) if is_factor(each)], order)
    return order


def _refuse_other_orders(factors: list[pd.Categorical], order: list[str]) -> None:
    """`glm` gives the probability of a factor's second level. If ROCR takes the other, its curve is upside down."""
    for factor in factors:
        own = [label for label in labels_of(factor.categories) if label in order]
        if own == order[::-1]:
            raise StatclfError(
                f"The positive class of labels is unclear: it is '{own[1]}' by the order of the levels, as for glm, "
                f"but ROCR would take '{order[1]}'. Give label_ordering={own} if a high score means '{own[1]}', and "
                f"label_ordering={order} if it means '{order[1]}'."
            )


def _counts(run: Cells, is_positive: np.ndarray) -> dict[str, object]:
    """One run's entry of each slot that is computed."""
    scores = run.numbers()
    # Read backwards, each score's first row is its last, by whose name ROCR calls the cutoff.
    distinct, rows_from_end = np.unique(scores[::-1], return_index=True)
    cutoffs = np.append(np.inf, distinct[::-1])
    names = None
    if run.names is not None:
        names = pd.Index(["", *name_texts(run.names[::-1][rows_from_end[::-1]])], dtype=object)
    n_pos = is_positive.sum()
    n_neg = len(scores) - n_pos
    tn, tp = (each.astype(float) for each in counts_at(scores[~is_positive], scores[is_positive], cutoffs))
    fp = n_neg - tn
    fn = n_pos - tp
    counts = {"fp": fp, "tp": tp, "tn": tn, "fn": fn, "n_pos": n_pos, "n_neg": n_neg}
    return {"cutoffs": Cells(cutoffs, names).to_vector(), **counts, "n_pos_pred": tp + fp, "n_neg_pred": tn + fn}
