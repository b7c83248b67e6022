"""Further things to add to a picture: titles, ticks, guides, strokes and filled shapes."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.values import matrix_of
from statclf.errors import StatclfError, UnsupportedError
from statclf.inputs.accepted import MatrixLike
from statclf.inputs.vectors import as_count, as_number, as_numbers, check_lengths
from statclf.plots.canvas import LITERAL
from statclf.plots.devices import library, par
from statclf.plots.graphics.colours import as_colours
from statclf.plots.graphics.coordinates import read_coordinates
from statclf.plots.graphics.panel import Panel, axes_to_add_to, title_text
from statclf.plots.graphics.pens import Pen
from statclf.plots.graphics.tolerance import VALUE_LEFT_OUT, like_r_if_recycled, r_picture
from statclf.plots.graphics.values import Values, as_labels
from statclf.rlang.kinds import COUNT, NO_VALUE
from statclf.rlang.records import Trait, r_function

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CELLS = 1_000
_POINTS_PER_INCH = 72


@r_picture("graphics::title", returns=NO_VALUE, traits=Trait.ADDS_TO_PICTURE)
def title(
    main: Values = None,
    sub: Values = None,
    xlab: Values = None,
    ylab: Values = None,
    *,
    outer: bool = False,
    ax: "Axes | None" = None,
) -> "Axes":
    """Name the panel and its axes, or with `outer` the whole page."""
    ax = axes_to_add_to("title", ax)
    page = ax.figure
    if sub is not None:
        above = ax.get_xlabel() if xlab is None else title_text(xlab, "xlab")
        xlab = f"{above}\n{title_text(sub, 'sub')}".strip()
    setters: tuple[Callable[..., object], ...] = (
        (page.supxlabel, page.supylabel, page.suptitle)
        if as_flag(outer, "outer")
        else (ax.set_xlabel, ax.set_ylabel, ax.set_title)
    )
    for write, words in zip(setters, (xlab, ylab, main), strict=True):
        if words is not None:
            write(title_text(words, "A title"), **LITERAL)
    return ax


@r_picture(
    "graphics::mtext", formals="text side line outer", dropped="line", returns=NO_VALUE, traits=Trait.ADDS_TO_PICTURE
)
def mtext(text: Values, side: int = 3, *, outer: bool = False, ax: "Axes | None" = None) -> "Axes":
    """Write in the margin below (`side=1`), left (2), above (3) or right (4) of the panel, or with `outer` the page."""
    ax = axes_to_add_to("mtext", ax)
    side = as_count(side, "side", 1, 4)
    words = title_text(text, "text")
    if side == 4:
        ax.annotate(words, (1, 0.5), (6, 0), "axes fraction", "offset points", rotation=90, va="center", **LITERAL)
        return ax
    # It joins the text that is there, which it would else cover.
    present = "" if outer else (ax.get_xlabel(), ax.get_ylabel(), ax.get_title())[side - 1]
    return title(**{("xlab", "ylab", "main")[side - 1]: f"{present}\n{words}".strip()}, outer=outer, ax=ax)


@r_picture("graphics::axis", returns=VALUE_LEFT_OUT, traits=Trait.IGNORES_NAMES | Trait.ADDS_TO_PICTURE)
def axis(side: int, at: Values = None, labels: Values = None, *, ax: "Axes | None" = None) -> "Axes":
    """Put ticks `at` these places below (`side=1`), left (2), above (3) or right (4), with `labels` if given."""
    ax = axes_to_add_to("axis", ax)
    side = as_count(side, "side", 1, 4)
    owner = ax if side < 3 else ax.secondary_xaxis("top") if side == 3 else ax.secondary_yaxis("right")
    ruler = owner.xaxis if side % 2 else owner.yaxis
    places = np.asarray(ruler.get_ticklocs() if at is None else as_numbers(at, "at"))
    texts = as_labels(places if labels is None or labels is True else labels, "labels")
    texts = [""] * len(places) if labels is False or (texts == ["NA"] and labels != "NA") else texts
    check_lengths({"at": len(places), "labels": len(texts)})
    low, high = ruler.get_view_interval()
    ruler.set_visible(True)
    ruler.set_ticks(places, texts, **LITERAL)
    ruler.set_view_interval(low, high, ignore=True)
    return ax


@r_picture("graphics::grid", formals="nx ny col lty lwd equilogs", returns=VALUE_LEFT_OUT, traits=Trait.ADDS_TO_PICTURE)
def grid(
    nx: float | None = None,
    ny: float | None = None,
    *,
    col: Values = "lightgray",
    lty: Values = "dotted",
    lwd: Values = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw a line across the panel at each tick, or make `nx` by `ny` cells. A missing count draws no line."""
    ax = axes_to_add_to("grid", ax)
    look = Pen.of(col=col, lty=lty, lwd=lwd).line()
    for ruler, count in ((ax.xaxis, nx), (ax.yaxis, nx if ny is None else ny)):
        if count is None:
            ruler.grid(**look)
        elif not pd.isna(count):
            for share in np.linspace(0, 1, as_count(count, "The number of cells", 0, _MOST_CELLS) + 1)[1:-1]:
                ends = ([share, share], [0, 1])[:: 1 if ruler is ax.xaxis else -1]
                ax.plot(*ends, transform=ax.transAxes, zorder=0.5, **look)
    ax.set_axisbelow(True)
    return ax


@r_picture("graphics::box", returns=NO_VALUE, traits=Trait.ADDS_TO_PICTURE)
def box(*, col: Values = None, lty: Values = None, lwd: Values = None, ax: "Axes | None" = None) -> "Axes":
    """Draw a frame round the panel."""
    ax = axes_to_add_to("box", ax)
    for side in ax.spines.values():
        side.set(visible=True, **Pen.of(col=col, lty=lty, lwd=lwd).line())
    return ax


@r_picture("graphics::rug", returns=NO_VALUE, traits=Trait.IGNORES_NAMES | Trait.ADDS_TO_PICTURE)
def rug(x: Values, *, col: Values = None, lwd: Values = 0.5, ax: "Axes | None" = None) -> "Axes":
    """Mark each value with a short stroke above the x axis."""
    ax = axes_to_add_to("rug", ax)
    look = Pen.of(col=col, lwd=lwd).line()
    limits = ax.get_xlim()
    ax.vlines(as_numbers(x, "x"), 0, 0.03, transform=ax.get_xaxis_transform(), **look)
    ax.set_xlim(limits)
    return ax


@r_picture(
    "graphics::segments",
    returns=NO_VALUE,
    r_defaults=like_r_if_recycled,
    traits=Trait.IGNORES_NAMES | Trait.ADDS_TO_PICTURE,
)
def segments(
    x0: Values,
    y0: Values,
    x1: Values = None,
    y1: Values = None,
    *,
    col: Values = None,
    lty: Values = None,
    lwd: Values = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Join each point (x0, y0) to (x1, y1). A single number stands for all."""
    strokes = _pairs_of_points(x0=x0, y0=y0, x1=x0 if x1 is None else x1, y1=y0 if y1 is None else y1)
    pen = Pen.of(len(strokes), col=col, lty=lty, lwd=lwd)
    ax = axes_to_add_to("segments", ax)
    lines = library("collections").LineCollection(
        strokes, colors=pen.colours, linewidths=pen.widths, linestyles=pen.line()["linestyle"]
    )
    ax.add_collection(lines, autolim=False)
    return ax


def _pairs_of_points(**given: Values) -> np.ndarray:
    ends = {name: as_numbers(values, name) for name, values in given.items()}
    check_lengths({name: len(values) for name, values in ends.items() if len(values) != 1})
    return np.column_stack(np.broadcast_arrays(*ends.values())).reshape(-1, 2, 2)


@r_picture("graphics::arrows", returns=NO_VALUE, traits=Trait.IGNORES_NAMES | Trait.ADDS_TO_PICTURE)
def arrows(
    x0: Values,
    y0: Values,
    x1: Values = None,
    y1: Values = None,
    length: float = 0.25,
    angle: float = 30,
    code: int = 2,
    col: Values = None,
    lty: Values = None,
    lwd: Values = None,
    *,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw `segments` with a head at the start (`code=1`), the end (2) or both (3).

    Each side of a head is `length` inches long, at `angle` degrees to the shaft. 90 makes error bars.
    """
    strokes = _pairs_of_points(x0=x0, y0=y0, x1=x0 if x1 is None else x1, y1=y0 if y1 is None else y1)
    pen = Pen.of(col=col, lty=lty, lwd=lwd)
    ax = axes_to_add_to("arrows", ax)
    # matplotlib's head has no direction if it has no depth at all.
    slant = np.radians(min(as_number(angle, "angle", 0, 180), 89.9))
    side = _POINTS_PER_INCH * as_number(length, "length", 0)
    heads = ("-", "<-", "->", "<->")[as_count(code, "code", 0, 3) if side else 0]
    size = {"head_length": side * np.cos(slant), "head_width": side * np.sin(slant)} if heads != "-" else {}
    patches = library("patches")
    style = patches.ArrowStyle(heads, **size)
    for at, (start, end) in enumerate(strokes):
        if np.isfinite([start, end]).all() and (start != end).any():
            ax.add_artist(patches.FancyArrowPatch(start, end, arrowstyle=style, shrinkA=0, shrinkB=0, **pen.line(at)))
    return ax


@r_picture("graphics::rect", returns=NO_VALUE, traits=Trait.IGNORES_NAMES | Trait.ADDS_TO_PICTURE)
def rect(
    xleft: Values,
    ybottom: Values,
    xright: Values,
    ytop: Values,
    *,
    col: Values = np.nan,
    border: Values = None,
    lty: Values = None,
    lwd: Values = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw rectangles, filled with `col`."""
    corners = _pairs_of_points(xleft=xleft, ybottom=ybottom, xright=xright, ytop=ytop)
    pen = Pen.of(col=border, lty=lty, lwd=lwd)
    ax = axes_to_add_to("rect", ax)
    shapes = library("collections").PolyCollection(
        corners[:, [[0, 0], [1, 0], [1, 1], [0, 1]], [0, 1]],
        facecolors=as_colours(col),
        edgecolors=pen.colours,
        linewidths=pen.widths,
        linestyles=pen.line()["linestyle"],
    )
    ax.add_collection(shapes, autolim=False)
    return ax


@r_picture("graphics::plot.new", returns=NO_VALUE, traits=Trait.STARTS_PICTURE)
def plot_new(*, ax: "Axes | None" = None) -> "Axes":
    """Start an empty panel with no axes, from 0 to 1 each way."""
    panel = Panel.of("plot_new", {"axes": False, "ax": ax})
    return panel.finish(panel.start((0, 1), (0, 1)))


@r_function("graphics::layout", returns=COUNT, traits=Trait.INVISIBLE)
def layout(mat: MatrixLike | float) -> int:
    """`par(mfrow=)` or `par(mfcol=)`, for a matrix that numbers the panels by row or by column."""
    order = matrix_of(mat, "mat")[0]
    for name, way in (("mfrow", order), ("mfcol", order.T)):
        if np.array_equal(way.ravel(), np.arange(1, order.size + 1)):
            par({name: order.shape})
            return order.size
    raise StatclfError("mat must number equal panels by row or by column. For others, use pyplot's subplot_mosaic.")


@r_picture("graphics::polygon", returns=NO_VALUE, traits=Trait.IGNORES_NAMES | Trait.ADDS_TO_PICTURE)
def polygon(
    x: Values,
    y: Values = None,
    *,
    border: Values = None,
    col: Values = np.nan,
    lty: Values = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw the shape that has these corners, filled with `col`."""
    corners = np.column_stack(read_coordinates("polygon", x, y).numbers())
    ax = axes_to_add_to("polygon", ax)
    look = Pen.of(col=border, lty=lty).line()
    shape = library("patches").Polygon(
        corners, facecolor=as_colours(col)[0], edgecolor=look["color"], linestyle=look["linestyle"]
    )
    ax.add_artist(shape)
    return ax


@r_picture("graphics::symbols", returns=NO_VALUE, traits=Trait.IGNORES_NAMES | Trait.ADDS_TO_PICTURE)
def symbols(
    x: Values,
    y: Values = None,
    circles: Values = None,
    *,
    inches: float = True,
    add: bool = False,
    fg: Values = None,
    bg: Values = np.nan,
    lty: Values = None,
    lwd: Values = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Add circles to a picture, with these centres and the radii `circles`. It needs `add=True`.

    With `inches=False` the radii are in the units of the x axis. Otherwise the largest is that many inches.
    """
    if circles is None or not as_flag(add, "add"):
        raise UnsupportedError("symbols only adds circles to a picture. Start one with plot(), then give add=True.")
    centres = np.column_stack(read_coordinates("symbols", x, y).numbers())
    radii = as_numbers(circles, "circles")
    check_lengths({"x": len(centres), "circles": len(radii)})
    if (radii < 0).any():
        raise StatclfError("circles has a negative radius.")
    longest = as_number(inches, "inches", 0)
    if longest and (radii > 0).any():
        radii = radii * longest / np.nanmax(radii)
    pen = Pen.of(col=fg, lty=lty, lwd=lwd)
    ax = axes_to_add_to("symbols", ax)
    shapes = library("collections").EllipseCollection(
        widths=2 * radii,
        heights=2 * radii,
        angles=0,
        units="inches" if longest else "x",
        offsets=centres,
        offset_transform=ax.transData,
        facecolors=as_colours(bg),
        edgecolors=pen.colours,
        linewidths=pen.widths,
        linestyles=pen.line()["linestyle"],
    )
    ax.add_collection(shapes, autolim=False)
    return ax
