"""Confidence intervals from the bootstrap, as in Davison and Hinkley (1997), chapter 5."""

import math
from collections.abc import Sequence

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

# For each type, its field, its heading, and its name in a remark.
_TYPES = {
    "norm": ("normal", "      Normal        ", "normal"),
    "basic": ("basic", "      Basic         ", "basic"),
    "perc": ("percent", "     Percentile     ", "percentile"),
    "bca": ("bca", "       BCa          ", "BCa"),
}
_FEW_BEYOND = 10  # resamples beyond a limit, which leave it unstable


class BootIntervals(Printout):
    """`normal`, `basic`, `percent` and `bca`, those that were asked for. Each row ends with its two limits."""

    def __init__(self, R: int, t0: float, call: str, rows: dict[str, np.ndarray]) -> None:
        self.R = R
        self.t0 = t0
        self.call = call
        self._rows = rows
        for type, row in rows.items():
            setattr(self, _TYPES[type][0], make_matrix(row[None, :], None, pd.Index(["conf", *[""] * (len(row) - 1)])))

    def __repr__(self) -> str:
        types = list(self._rows)
        largest = max(np.abs(row[-2:]).max() for row in self._rows.values())
        decimals = min(4, max(0, 4 - math.ceil(math.log10(largest or 1))))
        width = max(5, decimals + 3)
        blocks = []
        for block in (types[:2], types[2:]) if len(types) == 4 else (types,):
            limits = (", ".join(f"{end:{width}.{decimals}f}" for end in self._rows[type][-2:]) for type in block)
            level = f"{format_number(100 * self._rows[block[0]][0])}%"
            headings = "".join(_TYPES[type][1] for type in block)
            blocks.append(f"Level{headings}\n{level}   " + "   ".join(f"({each} )" for each in limits))
        lines = [
            "BOOTSTRAP CONFIDENCE INTERVAL CALCULATIONS",
            f"Based on {self.R} bootstrap replicates\n\nCALL : \n{self.call}\n\nIntervals : ",
            "\n\n".join(blocks),
            "Calculations and Intervals on Original Scale",
        ]
        for type in types:
            name = _TYPES[type][2]
            beyond = min((min(rank, self.R + 1 - rank) for rank in self._rows[type][1:-2]), default=math.inf)
            lines += [f"Warning : {name[0].upper()}{name[1:]} Intervals used Extreme Quantiles"] * int(beyond <= 1)
            lines += [f"Some {name} intervals may be unstable"] * int(beyond <= _FEW_BEYOND)
        return "\n".join(lines)


@in_r.register
def _intervals_in_r(found: BootIntervals) -> ListInR:
    return ListInR(found, "bootci", " ".join(["R t0 call", *(_TYPES[type][0] for type in found._rows)]))


def order_quantiles(values: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """The k-th of R values stands at k / (R + 1), and between them the scale is that of normal quantiles."""
    places = np.arange(1, len(values) + 1) / (len(values) + 1)
    return np.interp(scipy.special.ndtri(tails), scipy.special.ndtri(places), np.sort(values))


@r_function("boot::boot.ci", returns=result("bootci"))
def boot_ci(
    boot_out: Boot, conf: float = 0.95, type: str | Sequence[str] = "all", index: float | None = None
) -> BootIntervals:
    """Intervals for the statistic number `index` of `boot`, of the types "norm", "basic", "perc" and "bca", or "all".

    BCa needs an ordinary bootstrap without strata, and more resamples than rows. There is no studentized interval.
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
    tails = np.array([1 - level, 1 + level]) / 2
    rows = {}
    for each in (each for each in _TYPES if each in asked or "all" in asked):
        if each == "norm":
            mean, error = mean_and_sd(t)
            rows[each] = np.array([level, *(2 * t0 - mean + error * scipy.special.ndtri(tails))])
            continue
        shares = _corrected(tails, t0, t, boot_out.frequencies()[is_finite]) if each == "bca" else tails
        shares = shares[::-1] if each == "basic" else shares
        ends = order_quantiles(t, shares)
        rows[each] = np.array(
            [level, *np.round((len(t) + 1) * shares, 2), *(2 * t0 - ends if each == "basic" else ends)]
        )
    given = {"conf": None if conf == 0.95 else conf, "type": None if asked == {"all"} else type, "index": index}
    shown = [(name, shown_as(name, value)) for name, value in given.items() if value is not None]
    call = Invocation("boot.ci", (("boot.out", Verbatim(argument_name(boot_out) or "<boot>")), *shown))
    return BootIntervals(len(t), t0, deparse(call, 70), rows)


def _corrected(tails: np.ndarray, t0: float, t: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """The tails of the BCa interval. Each row's influence is found by regressing the statistic on its frequency."""
    bias = scipy.special.ndtri(np.mean(t < t0))
    if not np.isfinite(bias):
        raise StatclfError('Every resample lies on one side of the statistic, so BCa fails. Use type="perc".')
    influence = np.linalg.lstsq(frequencies, t, rcond=None)[0]
    influence -= influence.mean()
    acceleration = np.sum(influence**3) / (6 * np.sum(influence**2) ** 1.5)
    z = bias + scipy.special.ndtri(tails)
    return scipy.special.ndtr(bias + z / (1 - acceleration * z))
