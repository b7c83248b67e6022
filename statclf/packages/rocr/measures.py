"""The arithmetic of ROCR's measures, for one run of a `prediction`.

A *measure by cutoff* has a value at each cutoff, and any two of them make a curve. A *summary* has one value for the
run, or brings x values of its own.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from statclf.errors import StatclfError, quoted
from statclf.evaluation.roc import area
from statclf.evaluation.roc_coordinates import ratio


class Run(NamedTuple):
    """The counts have an entry for each cutoff, and the scores and classes one for each row."""

    cutoffs: np.ndarray
    tp: np.ndarray
    fp: np.ndarray
    tn: np.ndarray
    fn: np.ndarray
    scores: np.ndarray
    classes: pd.Categorical  # The second level is the positive class.

    @property
    def is_positive(self) -> np.ndarray:
        return self.classes.codes == 1


class Summary(NamedTuple):
    y: np.ndarray
    x: np.ndarray | None = None


class Measure(NamedTuple):
    name: str
    compute: Callable[..., np.ndarray | Summary]
    options: tuple[str, ...] = ()  # the arguments of `performance` that it takes, perhaps with `like_r`


def _accuracy(run: Run) -> np.ndarray:
    return (run.tp + run.tn) / len(run.scores)


def _true_positive_rate(run: Run) -> np.ndarray:
    return ratio(run.tp, run.tp + run.fn)


def _false_positive_rate(run: Run) -> np.ndarray:
    return ratio(run.fp, run.fp + run.tn)


def _true_negative_rate(run: Run) -> np.ndarray:
    return ratio(run.tn, run.fp + run.tn)


def _false_negative_rate(run: Run) -> np.ndarray:
    return ratio(run.fn, run.tp + run.fn)


def _precision(run: Run) -> np.ndarray:
    return ratio(run.tp, run.tp + run.fp)


def _share_called_positive(run: Run) -> np.ndarray:
    return (run.tp + run.fp) / len(run.scores)


def _phi(run: Run) -> np.ndarray:
    margins = (run.tp + run.fn) * (run.tn + run.fp) * (run.tp + run.fp) * (run.tn + run.fn)
    return ratio(run.tp * run.tn - run.fp * run.fn, np.sqrt(margins))


def _mutual_information(run: Run) -> np.ndarray:
    """In bits. Like phi, it is undefined where every row is given the same class."""

    def entropy(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        share = ratio(first, first + second)
        return (scipy.special.entr(share) + scipy.special.entr(1 - share)) / np.log(2)

    called = _share_called_positive(run)
    left = called * entropy(run.tp, run.fp) + (1 - called) * entropy(run.fn, run.tn)
    return ratio(entropy(run.tp + run.fn, run.fp + run.tn) - left, 1)


def _f_measure(run: Run, alpha: float = 0.5) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return ratio(1, alpha * ratio(1, _precision(run)) + (1 - alpha) * ratio(1, _true_positive_rate(run)))


def _cost(run: Run, cost_fp: float = 1, cost_fn: float = 1) -> np.ndarray:
    return (cost_fp * run.fp + cost_fn * run.fn) / len(run.scores)


def _sar(run: Run) -> np.ndarray:
    return (_accuracy(run) + _roc_area(run).y + 1 - _root_mean_square_error(run).y) / 3


def _check_both_classes(run: Run) -> None:
    if run.is_positive.all() or not run.is_positive.any():
        raise StatclfError(f"A run has only the class '{run.classes[0]}', but this measure needs both in every run.")


def _roc_area(run: Run, fpr_stop: float = 1) -> Summary:
    """The area up to the false positive rate `fpr_stop`."""
    _check_both_classes(run)
    if fpr_stop == 1:
        return Summary(np.array([area(run.scores[~run.is_positive], run.scores[run.is_positive])]))
    x = _false_positive_rate(run)
    y = _true_positive_rate(run)
    kept = int(np.searchsorted(x, fpr_stop, "right"))
    last = np.interp(fpr_stop, x[kept - 1 : kept + 1], y[kept - 1 : kept + 1])
    return Summary(np.array([np.trapezoid(np.append(y[:kept], last), np.append(x[:kept], fpr_stop))]))


def _precision_recall_area(run: Run, like_r: bool = False) -> Summary:
    """Trapezoids through the highest precision at each recall, starting from a precision of 1.

    Precision is not linear between two points. So where tied scores add over two true positives at once, a point is
    put in for each, with the false positives spread evenly over them (Davis and Goadrich 2006).

    With several such steps ROCR has the points out of order, so that its curve runs back over itself. `like_r` does so.
    """
    _check_both_classes(run)
    tp, first = np.unique(run.tp, return_index=True)
    hits = _points_in_rocrs_order(tp.astype(int))
    if not like_r:
        hits.sort()
    precision = hits / (hits + np.interp(hits, tp, run.fp[first]))
    return Summary(np.array([np.trapezoid(np.append(1, precision), np.append(0, hits) / tp[-1])]))


def _points_in_rocrs_order(tp: np.ndarray) -> np.ndarray:
    """The numbers of true positives after the first, and those within each long step.

    ROCR's areas are those that result if each step's points go in at the place which the step had to begin with,
    although the points of earlier steps have moved it along.
    """
    placed: list[int] = []
    waiting = deque(tp[1:].tolist())
    for step in np.flatnonzero(np.diff(tp) > 2):
        while len(placed) < step:
            placed.append(waiting.popleft())
        waiting.extendleft(range(tp[step + 1], tp[step], -1))
    return np.array([*placed, *waiting])


def _break_even(run: Run, like_r: bool = False) -> Summary:
    """The cutoffs at which precision equals recall, and that value. Both are taken as linear between two cutoffs.

    Between two cutoffs ROCR gives their difference, which is 0, in place of that value.
    """
    _check_both_classes(run)
    cutoffs = run.cutoffs[1:]
    recall = _true_positive_rate(run)[1:]
    gap = _precision(run)[1:] - recall
    before = np.flatnonzero(gap[:-1] * gap[1:] < 0)
    crossings = before + gap[before] / (gap[before] - gap[before + 1])
    places = np.sort(np.concatenate([np.flatnonzero(gap == 0), crossings]))
    if not len(places):
        raise StatclfError("Precision and recall are equal at no cutoff, since too many rows share the highest score.")
    positions = np.arange(len(cutoffs))
    values = np.interp(places, positions, recall)
    if like_r:
        values[np.isin(places, crossings)] = 0
    return Summary(values, np.interp(places, positions, cutoffs))


def _probabilities(run: Run, measure: str) -> np.ndarray:
    if run.scores.min() < 0 or run.scores.max() > 1:
        raise StatclfError(f"The measure '{measure}' needs probabilities, but predictions has values outside 0 to 1.")
    return run.scores


def _calibration_error(run: Run, window_size: int = 100) -> Summary:
    """How far the mean probability is from the share of positives, in a window that slides down the sorted rows."""
    if window_size > len(run.scores):
        raise StatclfError(f"window_size is {window_size}, but a run has only {len(run.scores)} rows.")
    order = np.argsort(_probabilities(run, "cal"), kind="stable")[::-1]
    scores = run.scores[order]
    excess = np.append(0, np.cumsum(scores - run.is_positive[order]))
    starts = np.arange(len(scores) - window_size + 1)
    medians = (scores[starts + (window_size - 1) // 2] + scores[starts + window_size // 2]) / 2
    return Summary(np.abs(excess[starts + window_size] - excess[starts]) / window_size, medians)


def _cross_entropy(run: Run) -> Summary:
    chances = _probabilities(run, "mxe")
    with np.errstate(divide="ignore"):
        losses = -np.log(np.where(run.is_positive, chances, 1 - chances))
    return Summary(np.array([losses.mean() + 0.0]))  # Adding zero turns −0 into 0.


def _root_mean_square_error(run: Run) -> Summary:
    """It compares the scores with the labels themselves."""
    labels = pd.to_numeric(run.classes.categories, errors="coerce").to_numpy(float)
    if np.isnan(labels).any():
        raise StatclfError(
            f"The measures 'rmse' and 'sar' need labels that are numbers, not {quoted(run.classes.categories)}. For "
            "probabilities, use 1 for the positive class and 0 for the other."
        )
    return Summary(np.array([np.sqrt(np.mean((labels[run.classes.codes] - run.scores) ** 2))]))


BY_CUTOFF = {
    "acc": Measure("Accuracy", _accuracy),
    "err": Measure("Error Rate", _cost),
    "fpr": Measure("False positive rate", _false_positive_rate),
    "fall": Measure("Fallout", _false_positive_rate),
    "tpr": Measure("True positive rate", _true_positive_rate),
    "rec": Measure("Recall", _true_positive_rate),
    "sens": Measure("Sensitivity", _true_positive_rate),
    "fnr": Measure("False negative rate", _false_negative_rate),
    "miss": Measure("Miss", _false_negative_rate),
    "tnr": Measure("True negative rate", _true_negative_rate),
    "spec": Measure("Specificity", _true_negative_rate),
    "ppv": Measure("Positive predictive value", _precision),
    "prec": Measure("Precision", _precision),
    "npv": Measure("Negative predictive value", lambda run: ratio(run.tn, run.tn + run.fn)),
    "pcfall": Measure("Prediction-conditioned fallout", lambda run: ratio(run.fp, run.tp + run.fp)),
    "pcmiss": Measure("Prediction-conditioned miss", lambda run: ratio(run.fn, run.tn + run.fn)),
    "rpp": Measure("Rate of positive predictions", _share_called_positive),
    "rnp": Measure("Rate of negative predictions", lambda run: (run.tn + run.fn) / len(run.scores)),
    "phi": Measure("Phi correlation coefficient", _phi),
    "mat": Measure("Matthews correlation coefficient", _phi),
    "mi": Measure("Mutual information", _mutual_information),
    "chisq": Measure("Chi-square test statistic", lambda run: len(run.scores) * _phi(run) ** 2),
    "odds": Measure("Odds ratio", lambda run: ratio(run.tp * run.tn, run.fn * run.fp)),
    "lift": Measure("Lift value", lambda run: ratio(_true_positive_rate(run), _share_called_positive(run))),
    "f": Measure("Precision-Recall F measure", _f_measure, ("alpha",)),
    "sar": Measure("SAR", _sar),
    "cost": Measure("Explicit cost", _cost, ("cost_fp", "cost_fn")),
}
SUMMARIES = {
    "auc": Measure("Area under the ROC curve", _roc_area, ("fpr_stop",)),
    "aucpr": Measure("Area under the Precision/Recall curve", _precision_recall_area, ("like_r",)),
    "prbe": Measure("Precision/recall break-even point", _break_even, ("like_r",)),
    "cal": Measure("Calibration error", _calibration_error, ("window_size",)),
    "mxe": Measure("Mean cross-entropy", _cross_entropy),
    "rmse": Measure("Root-mean-square error", _root_mean_square_error),
}
