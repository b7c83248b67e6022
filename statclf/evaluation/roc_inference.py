"""Intervals and tests for the area under a ROC curve (DeLong, DeLong and Clarke-Pearson 1988).

The rows of one class are the *cases*, and the others the *controls*. A row's *placement* is the share of the other
class against which its score is rightly ordered. The area is the mean placement of either class (see `delong.py`).
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, UnsupportedError
from statclf.evaluation.delong import (
    AucInterval,
    area_variance,
    auc_interval,
    degrees_of_freedom,
    independent_count,
    placements,
)
from statclf.evaluation.roc import Roc
from statclf.evaluation.roc_groups import grouped_curve
from statclf.inference.test_result import TestResult, as_alternative, tail_probability
from statclf.inputs.accepted import VectorLike
from statclf.inputs.caller import caller_name
from statclf.inputs.factors import recoded
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_level
from statclf.models.core.covariance import quantile
from statclf.models.core.interface import kind_of_result
from statclf.rlang.records import r_function


def _as_curve(given: object, verb: str) -> Roc:
    if not isinstance(given, Roc):
        raise StatclfError(f"{verb}() takes the result of roc(), not {kind_of_result(given)}.")
    return given


@r_function("pROC::ci.auc", dropped="method=delong")
def ci_auc(roc: Roc, conf_level: float = 0.95, *, groups: VectorLike | str | None = None) -> AucInterval:
    """DeLong's confidence interval for the area under a curve from `roc`.

    `groups` marks the rows of each subject, which are not independent, and the interval is then Obuchowski's. It is a
    vector, or a column's name if the curve is of a formula or a cross-validation. The latter knows its own groups.

    >>> mtcars = data("mtcars")
    >>> ci_auc(roc(mtcars.am, mtcars.mpg))
    95% CI: 0.6783-0.9816 (DeLong)
    """
    return auc_interval(grouped_curve(_as_curve(roc, "ci_auc"), groups), as_level(conf_level, "conf_level"))


@r_function("pROC::roc.test", dropped="method=delong", r_defaults={"like_r": True})
def roc_test(
    roc1: Roc,
    roc2: Roc,
    *,
    alternative: str = "two.sided",
    paired: bool | None = None,
    conf_level: float = 0.95,
    groups: VectorLike | str | None = None,
    data_names: Sequence[str] | None = None,
    like_r: bool = False,
) -> TestResult:
    """DeLong's test of whether two curves from `roc` have the same area.

    Curves of the same responses in the same order are taken as `paired`, being scores of the same rows. So are two
    curves from `controls` and `cases` that have as many of each. For independent samples, give `paired=False`.
    With `like_r`, curves of opposite directions are refused, since pROC tests those by the bootstrap.
    `groups` is as in `ci_auc`, for paired curves. `data_names` are what the printout calls the curves.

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
    if groups is not None and not is_paired:
        raise StatclfError("groups applies to paired curves, which have the same rows, but these two are not paired.")
    first, second = shared or (first, second)
    first = grouped_curve(first, groups)
    ours = placements(first)
    theirs = placements(second)
    areas = pd.Series({"AUC of roc1": ours[0].mean(), "AUC of roc2": theirs[0].mean()})
    difference = areas.iloc[0] - areas.iloc[1]
    author = "DeLong" if first._groups is None and second._groups is None else "Obuchowski"
    fields: dict[str, Any] = {"method": f"{author}'s test for two correlated ROC curves"}
    if is_paired:
        differences = [a - b for a, b in zip(ours, theirs, strict=True)]
        variance = area_variance(differences, first._groups_by_class() or second._groups_by_class())
        df = min(degrees_of_freedom(first), degrees_of_freedom(second))
        if np.isfinite(df):
            fields["parameter"] = pd.Series({"df": df})
        half_width = quantile((1 + level) / 2, df) * variance**0.5
        fields |= {"conf_int": difference + np.array([-half_width, half_width]), "conf_level": level}
    else:
        variance, df = _unpaired_variance(first, second)
        fields = {"method": f"{author}'s test for two ROC curves", "parameter": pd.Series({"df": df})}
    statistic = _standardised(difference, variance)
    entries_of_kind = "statistic method conf.int" if is_paired else "statistic method parameter"
    shown = [caller_name(roc1) or "roc1", caller_name(roc2) or "roc2"] if data_names is None else data_names
    return TestResult(
        **fields,
        data_name=" and ".join(shown),
        statistic=pd.Series({"D" if "parameter" in fields else "Z": statistic}),
        p_value=tail_probability(statistic, df, alternative),
        estimate=areas * (100 if first.percent else 1),
        null_value=pd.Series({"difference in AUC": 0.0}),
        alternative=alternative,
        _entries=f"alternative data.names estimate null.value {entries_of_kind} p.value roc1 roc2",
    )


def _unpaired_variance(*curves: Roc) -> tuple[float, float]:
    """The variance of the difference of two independent areas, and Welch's degrees of freedom for it."""
    variances = np.array([area_variance(placements(curve), curve._groups_by_class()) for curve in curves])
    sizes = np.array([independent_count(curve) for curve in curves])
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
    scores[:, np.isnan(scores).any(axis=0)] = np.nan
    codes = np.where(np.isnan(scores[0]), -1, codes)
    first, second = (
        replace(curve, original_predictor=own, controls=own[codes == 0], cases=own[codes == 1])
        for curve, own in zip((first, second), scores, strict=True)
    )
    return first, second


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
