"""Histograms with R's breaks."""

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Unpack

import numpy as np

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, UnsupportedError, one_of, warn
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count, as_numbers
from statclf.plots.canvas import whole_ticks
from statclf.plots.graphics.bars import draw_bars
from statclf.plots.graphics.colours import as_colours
from statclf.plots.graphics.coordinates import label_of
from statclf.plots.graphics.panel import PANEL_ARGUMENTS, Panel, PanelOptions, axes_to_add_to, check_options
from statclf.plots.graphics.pens import Pen
from statclf.plots.graphics.pretty import pretty
from statclf.plots.graphics.tolerance import is_like_r, r_picture
from statclf.plots.graphics.values import Values, is_matrix
from statclf.printing.numbers import format_number, signif
from statclf.rlang.records import Trait

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BINS = 1_000_000
_MOST_LABELLED_BINS = 1_000
_FUZZ = 1e-7  # A value this near a break, as a share of a bin, counts as on it, so that 0.1 + 0.2 falls with 0.3.


@dataclass(frozen=True, eq=False)
class Histogram:
    """What `hist` counted, with R's fields, and the Axes on which it drew."""

    breaks: np.ndarray
    counts: np.ndarray
    density: np.ndarray
    mids: np.ndarray
    xname: str
    equidist: bool
    ax: "Axes | None" = field(default=None)

    def __repr__(self) -> str:
        return f"<Histogram of {self.xname}: {self.counts.sum()} values in {len(self.counts)} bins>"


@in_r.register
def _as_list(result: Histogram) -> ListInR:
    return ListInR(result, "histogram", "breaks counts density mids xname equidist", is_data=True)


@r_picture("graphics::hist", traits=Trait.IGNORES_NAMES | Trait.STARTS_PICTURE)
def hist(
    x: Values,
    breaks: Values = "Sturges",
    freq: bool | None = None,
    probability: bool | None = None,
    include_lowest: bool = True,
    right: bool = True,
    *,
    col: Values = "lightgray",
    border: Values = None,
    lty: Values = None,
    lwd: Values = None,
    plot: bool = True,
    labels: bool = False,
    nclass: int | None = None,
    add: bool = False,
    xname: str | None = None,
    **options: Unpack[PanelOptions],
) -> "Histogram | dict[str, object]":
    """Draw a histogram, and return its `breaks`, `counts`, `density` and `mids`, and the Axes as `ax`.

    `breaks` is a vector of them, a rough number of bins, or a rule for that number: "Sturges", "Scott" or "FD". A bin
    includes its right end unless `right=False`. Heights are counts where the bins are equally wide, and densities
    where they are not or with `freq=False`. Missing and infinite values are left out. `xname` names `x` in the titles.

    >>> h = hist(data("Auto").mpg, col=2, main="Miles per gallon")
    >>> rprint(h.breaks)
     [1]  5 10 15 20 25 30 35 40 45 50
    >>> rprint(h.counts)
    [1]  3 66 91 76 73 50 25  7  1
    """
    check_options("hist", options, PANEL_ARGUMENTS)
    result = counted(x, breaks if nclass is None else nclass, include_lowest, right)
    result = replace(result, xname=xname or label_of(x, "hist", 0, "x"))
    if as_flag(plot, "plot"):
        style = {"col": col, "border": border, "lty": lty, "lwd": lwd, "labels": labels, "add": add}
        result = replace(result, ax=plot_histogram(result, freq, probability, **style, **options))  # type: ignore[arg-type]
    return _as_list(result).value if is_like_r() else result


def counted(x: Values, breaks: Values = "Sturges", include_lowest: bool = True, right: bool = True) -> Histogram:
    values = as_numbers(np.asarray(x).ravel() if is_matrix(x) else x, "x")
    values = values[np.isfinite(values)]
    if not len(values):
        raise StatclfError("x has no finite value to count.")
    edges = _breaks(values, breaks)
    counts = _counts(values, edges, as_flag(include_lowest, "include_lowest"), as_flag(right, "right"))
    widths = np.diff(edges)
    return Histogram(
        breaks=edges,
        counts=counts,
        density=counts / (len(values) * widths),
        mids=edges[:-1] + widths / 2,
        xname="x",
        equidist=bool(np.ptp(widths) < _FUZZ * np.ptp(edges)),
    )


def plot_histogram(
    result: Histogram,
    freq: bool | None = None,
    probability: bool | None = None,
    *,
    col: Values = "lightgray",
    border: Values = None,
    lty: Values = None,
    lwd: Values = None,
    labels: bool = False,
    add: bool = False,
    **options: Unpack[PanelOptions],
) -> "Axes":
    """Draw what `hist` counted."""
    panel = Panel.of("hist", options)
    edges = result.breaks
    counts = result.counts
    shows_counts = _shows_counts(result, freq, probability)
    heights = result.counts if shows_counts else result.density
    fills = as_colours(np.nan if col is None else col)
    pen = Pen.of(col=border, lty=lty, lwd=lwd)
    if as_flag(labels, "labels") and len(counts) > _MOST_LABELLED_BINS:
        raise UnsupportedError(
            f"labels=True takes at most {_MOST_LABELLED_BINS:,} bins, but there are {len(counts):,}."
        )
    if as_flag(add, "add"):
        ax = axes_to_add_to("hist", panel.ax)
    else:
        top = heights.max() * (1.05 if labels else 1)
        ylab = "Frequency" if shows_counts else "Density"
        main = f"Histogram of {result.xname}"
        ax = panel.start(edges, np.append(heights, [0, top]), xlab=result.xname, ylab=ylab, main=main, box="l")
        if shows_counts and "y" not in panel.log:
            whole_ticks(ax.yaxis)
    draw_bars(ax, edges[:-1], edges[1:], np.zeros(len(heights)), heights, fills, pen)
    if labels:
        for middle, height in zip(result.mids, heights, strict=True):
            ax.text(middle, height, format_number(height, 3), ha="center", va="bottom", fontsize="small")
    return panel.finish(ax)


def _shows_counts(result: Histogram, freq: bool | None, probability: bool | None) -> bool:
    asked = {as_flag(freq, "freq")} if freq is not None else set()
    if probability is not None:
        asked.add(not as_flag(probability, "probability"))
    if len(asked) > 1:
        raise StatclfError("probability is the opposite of freq. Give only one of them.")
    if asked == {True} and not result.equidist:
        warn("The bins differ in width, so the areas of bars of counts mislead. freq=False draws densities.")
    return asked.pop() if asked else result.equidist


def _breaks(values: np.ndarray, breaks: Values) -> np.ndarray:
    given = _bin_count(values, breaks) if isinstance(breaks, str) else as_numbers(breaks, "breaks")
    if np.size(given) == 1:
        return pretty(values.min(), values.max(), as_count(np.floor(given), "breaks", 1, _MOST_BINS), 1)
    edges = np.sort(given)
    if not len(edges) or not np.isfinite(edges).all() or not np.diff(edges).all():
        raise StatclfError("breaks must be finite numbers that all differ.")
    return edges


def _bin_count(values: np.ndarray, rule: str) -> int:
    rule = one_of(rule.lower(), "breaks", ("sturges", "scott", "fd", "freedman-diaconis"))
    if rule == "sturges" or len(values) == 1:
        return math.ceil(math.log2(len(values)) + 1)
    spread = 3.5 * values.std(ddof=1)
    if rule != "scott":
        # Where the quartiles coincide, quantiles further out stand in for them, and at last Scott's rule.
        rounded = signif(values, 5)
        for tail in 0.5 ** np.arange(2, 10):
            if between := np.ptp(np.quantile(rounded, [tail, 1 - tail])):
                spread = 2 * between if tail == 0.25 else between / (1 - 2 * tail)
                break
    return min(math.ceil(np.ptp(values) / spread * len(values) ** (1 / 3)), _MOST_BINS) if spread else 1


def _counts(values: np.ndarray, edges: np.ndarray, include_lowest: bool, right: bool) -> np.ndarray:
    widths = np.diff(edges)
    scale = np.median(widths) if len(edges) > 5 else np.ptp(values) if len(edges) <= 3 else widths.min()
    shifts = np.full(len(edges), _FUZZ * scale if right else -_FUZZ * scale)
    outer = 0 if right else -1
    if include_lowest:
        shifts[outer] *= -1
    moved = edges + shifts
    bins = np.searchsorted(moved, values, "left" if right else "right") - 1
    if include_lowest:
        bins[values == moved[outer]] = 0 if right else len(widths) - 1
    if outside := int(((bins < 0) | (bins >= len(widths))).sum()):
        raise StatclfError(
            f"The breaks run from {edges[0]:g} to {edges[-1]:g}, which leaves out {outside} of the values: x runs from "
            f"{values.min():g} to {values.max():g}. Widen the breaks, and use xlim to show a part."
        )
    return np.bincount(bins, minlength=len(widths))
