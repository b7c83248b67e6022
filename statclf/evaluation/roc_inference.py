"""Intervals and tests for the area under a ROC curve (DeLong, DeLong and Clarke-Pearson 1988), and its best cutoff.

The rows of one class are the *cases*, and the others the *controls*. A row's *placement* is the share of the other
class against which its score is rightly ordered. The area is the mean placement of either class (see `delong.py`).
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, UnsupportedError, one_of
from statclf.evaluation.delong import AucInterval, area_variance, auc_interval, placements
from statclf.evaluation.roc import Roc
from statclf.inference.test_result import TestResult, as_alternative, tail_probability
from statclf.inputs.accepted import VectorLike
from statclf.inputs.caller import caller_name
from statclf.inputs.factors import recoded
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_level, as_numbers
from statclf.models.core.covariance import quantile
from statclf.models.core.interface import kind_of_result
from statclf.rlang.records import r_function


def _as_curve(given: object, verb: str) -> Roc:
    if not isinstance(given, Roc):
        raise StatclfError(f"{verb}() takes the result of roc(), not {kind_of_result(given)}.")
    return given


@r_function("pROC::ci.auc", dropped="method=delong")
def ci_auc(roc: Roc, conf_level: float = 0.95) -> AucInterval:
    """DeLong's confidence interval for the area under a curve from `roc`.

    >>> mtcars = data("mtcars")
    >>> ci_auc(roc(mtcars.am, mtcars.mpg))
    95% CI: 0.6783-0.9816 (DeLong)
    """
    return auc_interval(_as_curve(roc, "ci_auc"), as_level(conf_level, "conf_level"))


@r_function("pROC::roc.test", dropped="method=delong", r_defaults={"like_r": True})
def roc_test(
    roc1: Roc,
    roc2: Roc,
    *,
    alternative: str = "two.sided",
    paired: bool | None = None,
    conf_level: float = 0.95,
    data_names: Sequence[str] | None = None,
    like_r: bool = False,
) -> TestResult:
    """DeLong's test of whether two curves from `roc` have the same area.

    Curves of the same responses in the same order are taken as `paired`, being scores of the same rows. So are two
    curves from `controls` and `cases` that have as many of each. For independent samples, give `paired=False`.
    With `like_r`, curves of opposite directions are refused, since pROC tests those by the bootstrap.
    `data_names` are what the printout calls the curves.

    >>> mtcars = data("mtcars")
    >>> rprint(roc_test(roc(mtcars.am, mtcars.mpg), roc(mtcars.am, mtcars.drat)).p_value, digits=3)
    [1] 0.318
    """
    first = _as_curve(roc1, "roc_test")
    second = _as_curve(roc2, "roc_test")
    if like_r and first.direction != second.direction:
        raise UnsupportedError(
            "The curves have opposite directions, which pROC tests by a bootstrap that statclf lacks."
        )
    alternative = as_alternative(alternative)
    level = as_level(conf_level, "conf_level")
    if first.percent != second.percent:
        raise StatclfError("One curve is in percent and the other is not. Make both with the same percent=.")
    shared = _on_shared_rows(first, second) if paired is None or as_flag(paired, "paired") else None
    if paired and shared is None:
        raise StatclfError(
            "Paired curves need the same responses in the same order, or as many controls and as many cases. "
            "Make both in the same way from the same rows."
        )
    is_paired = shared is not None
    ours, theirs = map(placements, shared or (first, second))
    areas = pd.Series({"AUC of roc1": ours[0].mean(), "AUC of roc2": theirs[0].mean()})
    difference = areas.iloc[0] - areas.iloc[1]
    fields: dict[str, Any] = {"method": "DeLong's test for two correlated ROC curves"}
    if is_paired:
        variance = area_variance(a - b for a, b in zip(ours, theirs, strict=True))
        df = np.inf
        half_width = quantile((1 + level) / 2, df) * variance**0.5
        fields |= {"conf_int": difference + np.array([-half_width, half_width]), "conf_level": level}
    else:
        variance, df = _unpaired_variance(ours, theirs)
        fields = {"method": "DeLong's test for two ROC curves", "parameter": pd.Series({"df": df})}
    statistic = _standardised(difference, variance)
    entries_of_kind = "statistic method conf.int" if is_paired else "statistic method parameter"
    shown = [caller_name(roc1) or "roc1", caller_name(roc2) or "roc2"] if data_names is None else data_names
    return TestResult(
        **fields,
        data_name=" and ".join(shown),
        statistic=pd.Series({"Z" if is_paired else "D": statistic}),
        p_value=tail_probability(statistic, df, alternative),
        estimate=areas * (100 if first.percent else 1),
        null_value=pd.Series({"difference in AUC": 0.0}),
        alternative=alternative,
        _entries=f"alternative data.names estimate null.value {entries_of_kind} p.value roc1 roc2",
    )


def _unpaired_variance(*placements_of_curves: tuple[np.ndarray, np.ndarray]) -> tuple[float, float]:
    """The variance of the difference of two independent areas, and Welch's degrees of freedom for it."""
    variances = np.array([area_variance(each) for each in placements_of_curves])
    sizes = np.array([len(cases) + len(controls) for cases, controls in placements_of_curves])
    variance = float(variances.sum())
    df = variance**2 / np.sum(variances**2 / (sizes - 1)) if variance else np.nan
    return variance, df


def _standardised(difference: float, variance: float) -> float:
    """The test statistic. With no variance it is 0 for equal areas, and undefined for others."""
    if variance:
        return difference / variance**0.5
    return np.nan if difference else 0.0


def _on_shared_rows(first: Roc, second: Roc) -> tuple[Roc, Roc] | None:
    """Two curves of the same responses, without any row that either has lost. None if the responses differ."""
    if first._given_groups and second._given_groups:
        return _on_shared_members(first, second)
    ours = first.original_response
    theirs = second.original_response
    if ours is None or theirs is None or len(ours) != len(theirs) or first.levels != second.levels:
        return None
    check_same_order({"The response of roc1": ours, "that of roc2": theirs})
    codes = recoded(ours.array, first.levels)[0]
    if not np.array_equal(codes, recoded(theirs.array, first.levels)[0]):
        return None
    scores = np.array([first.original_predictor, second.original_predictor], dtype=float)
    codes = np.where(np.isnan(scores).any(axis=0), -1, codes)
    return (
        replace(first, controls=scores[0, codes == 0], cases=scores[0, codes == 1]),
        replace(second, controls=scores[1, codes == 0], cases=scores[1, codes == 1]),
    )


def _on_shared_members(first: Roc, second: Roc) -> tuple[Roc, Roc] | None:
    """`_on_shared_rows` for curves made from `controls` and `cases`, whose scores are paired by position."""
    shared = []
    for name, ours, theirs in zip(("controls", "cases"), first._given_groups, second._given_groups, strict=True):
        check_same_order({f"The {name} of roc1": ours, "those of roc2": theirs})
        # As in pROC, scores that have missing values pair with scores from which those rows have been removed.
        if len(ours) != len(theirs) and ours.count() == theirs.count() == min(len(ours), len(theirs)):
            shared.append(np.array([ours.dropna(), theirs.dropna()]))
        elif len(ours) == len(theirs):
            scores = np.array([ours, theirs])
            shared.append(scores[:, ~np.isnan(scores).any(axis=0)])
        else:
            return None
    controls, cases = shared
    return replace(first, controls=controls[0], cases=cases[0]), replace(second, controls=controls[1], cases=cases[1])


@r_function("pROC::coords", dropped="transpose=False input=threshold")
def coords(
    roc: Roc,
    x: str | VectorLike | float = "all",
    *,
    ret: str | Sequence[str] = ("threshold", "specificity", "sensitivity"),
    best_method: str = "youden",
    best_weights: VectorLike = (1, 0.5),
) -> pd.DataFrame:
    """The `threshold`, `specificity` and `sensitivity` of a curve's "best" points, of "all", or at given thresholds.

    The best maximises sensitivity + r × specificity, or with `best_method="closest.topleft"` minimises
    (1 − sensitivity)² + r × (1 − specificity)². `best_weights` has the cost of a false negative, relative to a false
    positive, and the prevalence of cases: r = (1 − prevalence) / (cost × prevalence).

    `ret` chooses the columns, also among `accuracy`, `tn`, `tp`, `fn`, `fp`, `npv`, `ppv`, `precision` and `recall`.

    >>> mtcars = data("mtcars")
    >>> rprint(coords(roc(mtcars.am, mtcars.wt), "best"), digits=3)
      threshold specificity sensitivity
    1      3.18       0.895       0.923
    """
    curve = _as_curve(roc, "coords")
    whole = 100 if curve.percent else 1
    table = np.column_stack([curve.thresholds, curve.specificities, curve.sensitivities])
    if not isinstance(x, str):
        table = _at_thresholds(curve, as_numbers(x, "x"))
    elif one_of(x, "x", ("all", "best")) == "best":
        table = table[_is_best(table[:, 1:] / whole, best_method, best_weights)]
    known = _figures_at(curve, *table.T)
    wanted = [one_of(name, "ret", known) for name in np.atleast_1d(ret).tolist()]
    # pROC labels a single row "threshold" if it has had to compute any further figure.
    is_labelled = len(table) == 1 and not set(wanted) <= {"threshold", "specificity", "sensitivity"}
    return pd.DataFrame(
        {name: known[name] for name in wanted}, ["threshold"] if is_labelled else range(1, len(table) + 1)
    )


def _at_thresholds(curve: Roc, thresholds: np.ndarray) -> np.ndarray:
    """A row for each of these thresholds, which holds it, its specificity and its sensitivity."""
    whole = 100 if curve.percent else 1
    sign = 1 if curve.direction == "<" else -1

    def share_called_controls(scores: np.ndarray) -> np.ndarray:
        return np.searchsorted(np.sort(sign * scores), sign * thresholds) / len(scores)

    specificities = share_called_controls(curve.controls)
    sensitivities = 1 - share_called_controls(curve.cases)
    return np.column_stack([thresholds, whole * specificities, whole * sensitivities])


def _is_best(rates: np.ndarray, method: str, best_weights: VectorLike) -> np.ndarray:
    """Mark the best points of a curve, given a row for each with its specificity and sensitivity from 0 to 1."""
    weights = as_numbers(best_weights, "best_weights")
    if len(weights) != 2 or not (weights[0] > 0 and 0 < weights[1] < 1):
        raise StatclfError("best_weights must be a positive cost, and a prevalence between 0 and 1.")
    cost, prevalence = weights
    power = 1 if one_of(method, "best_method", ("youden", "closest.topleft")) == "youden" else 2
    losses = (1 - rates) ** power @ [(1 - prevalence) / (cost * prevalence), 1]
    return np.isclose(losses, losses.min(), rtol=1e-12, atol=1e-15)


def _figures_at(
    curve: Roc, threshold: np.ndarray, specificity: np.ndarray, sensitivity: np.ndarray
) -> dict[str, np.ndarray]:
    """Every column that `coords` can give, by name, at these points of the curve."""
    whole = 100 if curve.percent else 1
    tn = np.round(specificity / whole * len(curve.controls))
    tp = np.round(sensitivity / whole * len(curve.cases))
    fn = len(curve.cases) - tp
    fp = len(curve.controls) - tn
    with np.errstate(invalid="ignore"):
        npv = whole * tn / (tn + fn)
        ppv = whole * tp / (tp + fp)
    accuracy = whole * (tn + tp) / (tn + tp + fn + fp)
    rates = {"threshold": threshold, "specificity": specificity, "sensitivity": sensitivity, "accuracy": accuracy}
    return rates | {
        "tn": tn,
        "tp": tp,
        "fn": fn,
        "fp": fp,
        "npv": npv,
        "ppv": ppv,
        "precision": ppv,
        "recall": sensitivity,
    }
