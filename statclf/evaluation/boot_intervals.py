"""Confidence intervals from the bootstrap, as in Davison and Hinkley (1997), chapter 5.

As in R, `t0` is the statistic of the data, and `t` holds its values in the `R` resamples. The four intervals are:

    normal       t0 less the bootstrap's bias, plus or minus a normal quantile times the standard deviation of t
    percentile   two quantiles of t
    basic        those quantiles reflected about t0
    BCa          quantiles of t at levels that are corrected for bias and for skewness (the "acceleration")
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from statclf.base.values import make_matrix
from statclf.errors import StatclfError, UnsupportedError, one_of
from statclf.evaluation.bootstrap import Boot, mean_and_sd
from statclf.inputs.caller import argument_name
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count, as_level
from statclf.models.core.call import shown_as
from statclf.printing.numbers import format_number
from statclf.printing.printout import Printout
from statclf.rlang.deparser import deparse
from statclf.rlang.kinds import result
from statclf.rlang.records import r_function
from statclf.rlang.tree import Invocation, Verbatim


class _Type(NamedTuple):
    """How one type of interval is named."""

    field: str
    heading: str
    in_remarks: str


_TYPES = {
    "norm": _Type("normal", "      Normal        ", "normal"),
    "basic": _Type("basic", "      Basic         ", "basic"),
    "perc": _Type("percent", "     Percentile     ", "percentile"),
    "bca": _Type("bca", "       BCa          ", "BCa"),
}
_FEW_BEYOND = 10  # A limit with no more resamples than this beyond it is called unstable.


class BootIntervals(Printout):
    """`normal`, `basic`, `percent` and `bca`, those that were asked for. Each row ends with its two limits."""

    def __init__(self, R: int, t0: float, call: str, rows: dict[str, np.ndarray]) -> None:
        self.R = R
        self.t0 = t0
        self.call = call
        self._rows = rows
        for type, row in rows.items():
            columns = pd.Index(["conf", *[""] * (len(row) - 1)])
            setattr(self, _TYPES[type].field, make_matrix(row[None, :], None, columns))

    def __repr__(self) -> str:
        types = list(self._rows)
        largest = max(np.abs(row[-2:]).max() for row in self._rows.values())
        decimals = min(4, max(0, 4 - math.ceil(math.log10(largest or 1))))
        width = max(5, decimals + 3)
        blocks = []
        for block in (types[:2], types[2:]) if len(types) == 4 else (types,):
            limits = (", ".join(f"{end:{width}.{decimals}f}" for end in self._rows[type][-2:]) for type in block)
            level = f"{format_number(100 * self._rows[block[0]][0])}%"
            headings = "".join(_TYPES[type].heading for type in block)
            blocks.append(f"Level{headings}\n{level}   " + "   ".join(f"({each} )" for each in limits))
        lines = [
            "BOOTSTRAP CONFIDENCE INTERVAL CALCULATIONS",
            f"Based on {self.R} bootstrap replicates\n\nCALL : \n{self.call}\n\nIntervals : ",
            "\n\n".join(blocks),
            "Calculations and Intervals on Original Scale",
        ]
        for type in types:
            lines += self._remarks(type)
        return "\n".join(lines)

    def _remarks(self, type: str) -> list[str]:
        """R's warnings for an interval whose limits are among the most extreme resamples."""
        name = _TYPES[type].in_remarks
        ranks = self._rows[type][1:-2]
        beyond = min((min(rank, self.R + 1 - rank) for rank in ranks), default=math.inf)
        remarks = []
        if beyond <= 1:
            remarks.append(f"Warning : {name[0].upper()}{name[1:]} Intervals used Extreme Quantiles")
        if beyond <= _FEW_BEYOND:
            remarks.append(f"Some {name} intervals may be unstable")
        return remarks


@in_r.register
def _intervals_in_r(found: BootIntervals) -> ListInR:
    return ListInR(found, "bootci", " ".join(["R t0 call", *(_TYPES[type].field for type in found._rows)]))


def order_quantiles(values: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """The quantiles of the values at the probabilities `tails`, by the rule of R's package boot.

    The k-th smallest of R values is the quantile at k / (R + 1). Between those, it interpolates on the normal scale.
    """
    places = np.arange(1, len(values) + 1) / (len(values) + 1)
    return np.interp(scipy.special.ndtri(tails), scipy.special.ndtri(places), np.sort(values))


@r_function("boot::boot.ci", returns=result("bootci"))
def boot_ci(
    boot_out: Boot, conf: float = 0.95, type: str | Sequence[str] = "all", index: float | None = None
) -> BootIntervals:
    """Intervals for the statistic number `index` of `boot`, of the types "norm", "basic", "perc" and "bca", or "all".

    BCa needs an ordinary bootstrap without strata, and more resamples than rows. With `groups` it takes the influence
    of whole groups, and needs more resamples than those. There is no studentized interval.
    """
    if not isinstance(boot_out, Boot):
        raise StatclfError("boot_ci takes the result of boot.")
    level = as_level(conf, "conf")
    asked = {one_of(each, "type", ("all", *_TYPES)) for each in np.atleast_1d(type).tolist()}
    if index is None and "all" in asked and boot_out.t.shape[1] > 1:
        raise UnsupportedError(
            "R would take the second statistic for the variance of the first. Choose one with index."
        )
    column = 0 if index is None else as_count(index, "index", 1, boot_out.t.shape[1]) - 1
    t0 = float(np.ravel(boot_out.t0)[column])
    is_finite = np.isfinite(boot_out.t[:, column])
    t = boot_out.t[is_finite, column]
    if not len(t) or not np.ptp(t):
        raise StatclfError("The statistic is the same in every resample, so it has no interval.")
    rows = {}
    for each in _TYPES:
        if each in asked or "all" in asked:
            frequencies = boot_out.frequencies()[is_finite] if each == "bca" else None
            rows[each] = _interval(each, level, t0, t, frequencies)
    given = {"conf": None if conf == 0.95 else conf, "type": None if asked == {"all"} else type, "index": index}
    shown = [(name, shown_as(name, value)) for name, value in given.items() if value is not None]
    call = Invocation("boot.ci", (("boot.out", Verbatim(argument_name(boot_out) or "<boot>")), *shown))
    return BootIntervals(len(t), t0, deparse(call, 70), rows)


def _interval(type: str, level: float, t0: float, t: np.ndarray, frequencies: np.ndarray | None) -> np.ndarray:
    """R's row for one interval: the level, the ranks among t of the quantiles that it uses, and the two limits.

    `frequencies` says how often each row or group is in each resample. It is given for BCa alone.
    """
    tails = np.array([1 - level, 1 + level]) / 2
    if type == "norm":
        mean, error = mean_and_sd(t)
        return np.array([level, *(2 * t0 - mean + error * scipy.special.ndtri(tails))])
    if frequencies is not None:
        tails = _bca_tails(tails, t0, t, frequencies)
    if type == "basic":
        tails = tails[::-1]
        limits = 2 * t0 - order_quantiles(t, tails)
    else:
        limits = order_quantiles(t, tails)
    ranks = np.round((len(t) + 1) * tails, 2)
    return np.array([level, *ranks, *limits])


def _bca_tails(tails: np.ndarray, t0: float, t: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """The tails of the BCa interval. A row's or group's influence is the slope of the statistic on its frequency."""
    bias = scipy.special.ndtri(np.mean(t < t0))
    if not np.isfinite(bias):
        raise StatclfError('Every resample lies on one side of the statistic, so BCa fails. Use type="perc".')
    influence = np.linalg.lstsq(frequencies, t, rcond=None)[0]
    influence -= influence.mean()
    acceleration = np.sum(influence**3) / (6 * np.sum(influence**2) ** 1.5)
    z = bias + scipy.special.ndtri(tails)
    return scipy.special.ndtr(bias + z / (1 - acceleration * z))
