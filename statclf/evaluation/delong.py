"""The variance of the area under a ROC curve, and its confidence interval (DeLong, DeLong and Clarke-Pearson 1988).

A case's *placement* is the share of the controls that it outscores, and a control's is the share of the cases that
outscore it. The area is the mean of either, and its variance is the sum of the variances of those two means.

If rows come in *groups*, such as the visits of one patient, only the groups are independent. Then the placements are
summed within each group, and the two means have a covariance, since a group may have both cases and controls
(Obuchowski 1997).
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from statclf.errors import StatclfError, warn
from statclf.inputs.results import DataInR, in_r
from statclf.models.core.covariance import quantile
from statclf.printing.numbers import format_number, report_digits, signif
from statclf.printing.printout import Printout

# Obuchowski's interval is a normal one. With fewer groups than this it would be too narrow by 4% or more.
_ENOUGH_GROUPS = 30


class Curve(Protocol):
    """What the method needs of the result of `roc`."""

    @property
    def cases(self) -> np.ndarray: ...
    @property
    def controls(self) -> np.ndarray: ...
    @property
    def direction(self) -> str: ...
    @property
    def auc(self) -> float: ...
    @property
    def percent(self) -> bool: ...
    def _groups_by_class(self) -> tuple[np.ndarray, np.ndarray] | None: ...


@dataclass(frozen=True, repr=False, eq=False)
class AucInterval(Printout):
    """The `lower` limit, the `auc` and the `upper` limit. It unpacks, and is indexed, as those three."""

    lower: float
    auc: float
    upper: float
    conf_level: float
    percent: bool
    _method: str = "DeLong"

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array([self.lower, self.auc, self.upper], dtype)

    def __len__(self) -> int:
        return 3

    def __getitem__(self, place: int) -> float:
        return (self.lower, self.auc, self.upper)[place]

    def __repr__(self) -> str:
        ends = [
            format_number(signif(end, report_digits())) + ("%" if self.percent else "")
            for end in (self.lower, self.upper)
        ]
        return f"{format_number(100 * self.conf_level)}% CI: {ends[0]}-{ends[1]} ({self._method})"


@in_r.register
def _interval_in_r(interval: AucInterval) -> DataInR:
    return DataInR("ci.auc ci numeric", np.asarray(interval))


def auc_interval(curve: Curve, level: float) -> AucInterval:
    """The symmetric interval for the curve's area, cut off at the ends of its range."""
    whole = 100 if curve.percent else 1
    groups = curve._groups_by_class()
    error = area_variance(placements(curve), groups) ** 0.5
    if not error:
        warn(
            "The classes don't overlap, or all scores are equal, so DeLong's interval has no width, and is too narrow."
        )
    half = whole * error * quantile((1 + level) / 2, degrees_of_freedom(curve))
    area = float(curve.auc)
    method = "DeLong" if groups is None else f"Obuchowski, {independent_count(curve):,} groups"
    return AucInterval(float(max(area - half, 0)), area, float(min(area + half, whole)), level, curve.percent, method)


def degrees_of_freedom(curve: Curve) -> float:
    """Those of the area's variance. They are infinite, which means the normal distribution, unless groups are few."""
    has_few_groups = curve._groups_by_class() is not None and independent_count(curve) < _ENOUGH_GROUPS
    return independent_count(curve) - 1 if has_few_groups else np.inf


def independent_count(curve: Curve) -> int:
    """The number of the curve's groups, or if it has none of its rows."""
    groups = curve._groups_by_class()
    return len(curve.cases) + len(curve.controls) if groups is None else len(np.union1d(*groups))


def placements(curve: Curve) -> tuple[np.ndarray, np.ndarray]:
    """The placements of the cases, and those of the controls."""
    sign = 1 if curve.direction == "<" else -1
    cases = sign * curve.cases
    controls = sign * curve.controls
    if min(len(cases), len(controls)) < 2:
        raise StatclfError("The variance of an area needs at least two cases and two controls.")
    return _share_below(cases, controls), 1 - _share_below(controls, cases)


def _share_below(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each value, the share of the others that lie below it. A tie counts half."""
    others = np.sort(others)
    return (np.searchsorted(others, values) + np.searchsorted(others, values, "right")) / (2 * len(others))


def area_variance(both_placements: Iterable[np.ndarray], groups: tuple[np.ndarray, np.ndarray] | None) -> float:
    """The variance of an area; or, given the differences of two curves' placements, that of the areas' difference.

    `groups` has the number of each case's group, and that of each control's.
    """
    if groups is None:
        return float(sum(np.var(each, ddof=1) / len(each) for each in both_placements))
    with_cases, with_controls = (len(np.unique(each)) for each in groups)
    if min(with_cases, with_controls) < 2:
        raise StatclfError("The variance of an area needs cases in at least two groups, and controls in at least two.")
    count = len(np.union1d(*groups))
    size = max(each.max() for each in groups) + 1
    # These are each group's shares of the error in the cases' mean placement, and in that of the controls.
    by_cases, by_controls = (
        np.bincount(numbers, values - values.mean(), size) / len(values)
        for values, numbers in zip(both_placements, groups, strict=True)
    )
    variance = (
        with_cases / (with_cases - 1) * (by_cases @ by_cases)
        + with_controls / (with_controls - 1) * (by_controls @ by_controls)
        + 2 * count / (count - 1) * (by_cases @ by_controls)
    )
    return max(float(variance), 0.0)  # It is below zero only by rounding.
