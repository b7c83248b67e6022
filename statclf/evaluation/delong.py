"""The variance of the area under a ROC curve, and its confidence interval (DeLong, DeLong and Clarke-Pearson 1988).

A case's *placement* is the share of the controls that it outscores, and a control's is the share of the cases that
outscore it. The area is the mean of either, and its variance is the sum of the variances of those two means.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import scipy

from statclf.errors import StatclfError, warn
from statclf.inputs.results import DataInR, in_r
from statclf.printing.numbers import format_number, report_digits, signif
from statclf.printing.printout import Printout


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


@dataclass(frozen=True, repr=False, eq=False)
class AucInterval(Printout):
    """The `lower` limit, the `auc` and the `upper` limit. It unpacks, and is indexed, as those three."""

    lower: float
    auc: float
    upper: float
    conf_level: float
    percent: bool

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
        return f"{format_number(100 * self.conf_level)}% CI: {ends[0]}-{ends[1]} (DeLong)"


@in_r.register
def _interval_in_r(interval: AucInterval) -> DataInR:
    return DataInR("ci.auc ci numeric", np.asarray(interval))


def auc_interval(curve: Curve, level: float) -> AucInterval:
    """The normal interval for the curve's area, cut off at the ends of its range."""
    whole = 100 if curve.percent else 1
    error = area_variance(placements(curve)) ** 0.5
    if not error:
        warn(
            "The classes don't overlap, or all scores are equal, so DeLong's interval has no width, and is too narrow."
        )
    half = whole * error * scipy.special.ndtri((1 + level) / 2)
    area = float(curve.auc)
    return AucInterval(float(max(area - half, 0)), area, float(min(area + half, whole)), level, curve.percent)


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


def area_variance(both_placements: Iterable[np.ndarray]) -> float:
    """The variance of an area; or, given the differences of two curves' placements, that of the areas' difference."""
    return float(sum(np.var(each, ddof=1) / len(each) for each in both_placements))
