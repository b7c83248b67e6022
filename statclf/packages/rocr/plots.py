"""The picture of a `performance`: a curve for each run, or their average."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.lists import unlist
from statclf.errors import StatclfError, UnsupportedError, one_of
from statclf.inputs.vectors import as_number, as_numbers
from statclf.packages.rocr.averaging import Coordinate, Curve, average, curves_of, even_places, stacked
from statclf.packages.rocr.performance import Performance
from statclf.plots.devices import library
from statclf.plots.drawers import drawer
from statclf.plots.graphics.colours import as_colours
from statclf.plots.graphics.panel import PEN_ARGUMENTS, Panel, PlotOptions, axes_to_add_to
from statclf.plots.graphics.pens import Pen, as_plot_type
from statclf.plots.graphics.values import Values
from statclf.plots.labels import write_adjusted
from statclf.printing.numbers import as_character

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# For each way of averaging, the coordinate at whose values the runs are compared.
_AVERAGES: dict[str, Coordinate | None] = {"none": None, "vertical": "x", "horizontal": "y", "threshold": "cutoffs"}
_SPREAD_PLACES = 11
_MOST_CUTOFFS = 2_000  # Far fewer texts already fill the picture.


class PerformanceOptions(PlotOptions, total=False):
    """The arguments of the picture."""

    type: str
    avg: str
    spread_estimate: str
    spread_scale: float
    show_spread_at: Values
    colorize: bool
    colorize_palette: Values
    colorkey: bool
    print_cutoffs_at: Values
    text_adj: Values
    text_cex: float
    text_col: Values


def plot_performance(result: Performance, *, add: bool = False, **options: Unpack[PerformanceOptions]) -> "Axes":
    """Draw each run's curve. `col`, `lty` and `lwd` may have a value for each."""
    return _draw(result, add, {name: value for name, value in options.items() if value is not None})


def _draw(result: Performance, add: bool, options: Mapping[str, Any]) -> "Axes":
    panel = Panel.of("plot", options, PerformanceOptions.__annotations__)
    styles = {name: unlist(options[name]) for name in PEN_ARGUMENTS if name in options}
    pen = Pen.of(**styles)
    type = as_plot_type(options.get("type", "l"))
    along = _AVERAGES[one_of(options.get("avg", "none"), "avg", _AVERAGES)]
    spread = one_of(
        options.get("spread_estimate", "none"), "spread_estimate", ("none", "stddev", "stderror", "boxplot")
    )
    is_coloured = as_flag(options.get("colorize", False), "colorize")
    if not result.alpha_values and (is_coloured or along == "cutoffs" or "print_cutoffs_at" in options):
        raise StatclfError(
            'colorize, print_cutoffs_at and avg="threshold" need a curve of two measures, such as "tpr" and "fpr".'
        )
    if along is None and spread != "none":
        raise StatclfError('spread_estimate shows the spread about an average, so it needs avg, such as "vertical".')
    runs = curves_of(result)
    curves = runs if along is None else [average(runs, along)]
    ax = axes_to_add_to("plot", panel.ax) if as_flag(add, "add") else _start(panel, result, runs, along)
    if is_coloured:
        _draw_coloured(ax, curves, pen, options, has_key=as_flag(options.get("colorkey", not add), "colorkey"))
    for index, curve in enumerate(curves):
        if not is_coloured:
            pen.for_line(index).draw(ax, curve.x, curve.y, type)
        if "print_cutoffs_at" in options:
            _mark_cutoffs(ax, curve, options)
    if along is not None and spread != "none":
        _draw_spread(ax, runs, along, spread, options)
    return ax if add else panel.finish(ax)


def _start(panel: Panel, result: Performance, runs: list[Curve], along: Coordinate | None) -> "Axes":
    xlab = f"Average {result.x_name.lower()}" if along in ("y", "cutoffs") else result.x_name
    ylab = f"Average {result.y_name.lower()}" if along in ("x", "cutoffs") else result.y_name
    x, y, _ = np.concatenate(runs, axis=1)
    return panel.start(x, y, xlab=xlab, ylab=ylab)


def _draw_coloured(ax: "Axes", curves: list[Curve], pen: Pen, options: Mapping[str, Any], *, has_key: bool) -> None:
    """Colour each piece of the curves by its cutoff, by default through the hues from blue to red."""
    colours = library("colors")
    if "colorize_palette" in options:
        palette = as_colours(options["colorize_palette"], "colorize_palette")
    else:
        palette = colours.hsv_to_rgb([(hue, 1, 1) for hue in np.linspace(2 / 3, 0, 256)])
    scale = colours.Normalize(*even_places(curves, "cutoffs", 2))
    for index, curve in enumerate(curves):
        points = np.column_stack([curve.x, curve.y])
        look = pen.line(index)
        pieces = library("collections").LineCollection(
            np.stack([points[:-1], points[1:]], axis=1),
            array=(curve.cutoffs[:-1] + curve.cutoffs[1:]) / 2,
            cmap=colours.ListedColormap(palette),
            norm=scale,
            linewidths=look["linewidth"],
            linestyles=[look["linestyle"]],
            capstyle="round",
        )
        ax.add_collection(pieces, autolim=False)
    if has_key:
        # A key within the same Axes leaves it the current one, to which later calls add.
        ax.figure.colorbar(pieces, cax=ax.inset_axes((1.01, 0, 0.025, 1)))


def _mark_cutoffs(ax: "Axes", curve: Curve, options: Mapping[str, Any]) -> None:
    cutoffs = as_numbers(options["print_cutoffs_at"], "print_cutoffs_at")
    if len(cutoffs) > _MOST_CUTOFFS:
        raise UnsupportedError(f"That would mark {len(cutoffs):,} cutoffs, and the limit is {_MOST_CUTOFFS:,}.")
    cex = as_number(options.get("text_cex", 1), "text_cex", 0.1, 10)
    colour = Pen.of(col=options.get("text_col")).line()["color"]
    points = curve.at("cutoffs", cutoffs)
    Pen.of().points(ax, points.x, points.y)
    for x, y, cutoff in zip(points.x, points.y, cutoffs, strict=True):
        write_adjusted(ax, x, y, as_character(round(cutoff, 2)), options.get("text_adj", 0.5), cex=cex, colour=colour)


def _draw_spread(ax: "Axes", runs: list[Curve], along: Coordinate, spread: str, options: Mapping[str, Any]) -> None:
    """Bars or boxes for how the runs differ, in each direction in which they were averaged."""
    if len(runs) < 2:
        raise StatclfError("spread_estimate needs several runs, but this performance has one.")
    places = as_numbers(options.get("show_spread_at", even_places(runs, along, _SPREAD_PLACES)), "show_spread_at")
    if len(places) > _MOST_CUTOFFS:
        raise UnsupportedError(f"That would show {len(places):,} spreads, and the limit is {_MOST_CUTOFFS:,}.")
    x, y, _ = stacked(runs, along, places).transpose(1, 0, 2)
    factor = as_number(options.get("spread_scale", 1), "spread_scale", 0)
    factor /= len(runs) ** 0.5 if spread == "stderror" else 1
    for way, varying, other in (("x", x, y), ("y", y, x)):
        if way == along:
            continue
        if spread == "boxplot":
            _draw_boxes(ax, varying, other.mean(axis=0), way)
        else:
            errors: dict[str, Any] = {f"{way}err": factor * varying.std(axis=0, ddof=1)}
            ax.errorbar(x.mean(axis=0), y.mean(axis=0), fmt="none", ecolor="black", elinewidth=0.9, capsize=3, **errors)


def _draw_boxes(ax: "Axes", values: np.ndarray, places: np.ndarray, way: str) -> None:
    """For each column of `values`, a box between its quartiles, split at its median, on a line through its range."""
    is_across = way == "x"
    lines = ax.hlines if is_across else ax.vlines
    bars: Callable[..., object] = ax.barh if is_across else ax.bar
    thickness = np.ptp(ax.get_ylim() if is_across else ax.get_xlim()) / 40
    low, first, median, third, high = np.quantile(values, [0, 0.25, 0.5, 0.75, 1], axis=0)
    lines(places, low, high, colors="black", linewidth=0.9, zorder=1)
    for start, end in ((first, median), (median, third)):
        bars(places, end - start, thickness, start, color="lightgrey", edgecolor="black", linewidth=0.9, zorder=1.5)


drawer.register(Performance, plot_performance)
