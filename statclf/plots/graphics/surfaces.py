"""Pictures of a matrix of heights. As in R, its rows lie along the x axis and its columns along the y axis."""

from typing import TYPE_CHECKING, Unpack

import numpy as np

from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.inputs.matrices import numeric_frame
from statclf.inputs.vectors import as_count, as_number, as_numbers
from statclf.plots.canvas import LITERAL, one_axes
from statclf.plots.devices import library
from statclf.plots.graphics.colours import as_colours
from statclf.plots.graphics.coordinates import label_of
from statclf.plots.graphics.panel import Panel, PanelOptions, as_limits, axes_to_add_to, title_text
from statclf.plots.graphics.pens import Pen
from statclf.plots.graphics.pretty import pretty
from statclf.plots.graphics.tolerance import VALUE_LEFT_OUT, r_picture
from statclf.plots.graphics.values import Values, cycled
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Trait

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# R's default for images, from yellow for low values to red for high ones.
_HEAT = (
    *("#FFFFC8", "#FFF4B7", "#FBE49A", "#F8D074", "#F7BA3C", "#F5A100"),
    *("#F28400", "#ED6200", "#E13C00", "#C32200", "#A20706", "#7D0025"),
)
_MOST_LEVELS = 1_000
_MOST_FACETS_ALONG = 100  # of a surface, beyond which its lines would blacken it


def _grid(x: Values, y: Values, z: Values, *, takes_edges: bool = False) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The places of the rows and of the columns, by default from 0 to 1, and the heights."""
    if z is None and y is None:
        z = x
        x = None
    if np.ndim(z) != 2:  # type: ignore[arg-type]
        raise StatclfError("z must be a matrix with a row for each x and a column for each y, as from outer(x, y, f).")
    heights = numeric_frame(np.asarray(z), "z", finite=False).to_numpy()
    if not np.isfinite(heights).any():
        raise StatclfError("z has no finite value to draw.")
    if not takes_edges and min(heights.shape) < 2:
        raise StatclfError("z must have at least two rows and two columns.")
    places = []
    for name, given, count, part in (("x", x, len(heights), "rows"), ("y", y, heights.shape[1], "columns")):
        values = np.linspace(0, 1, count) if given is None else as_numbers(given, name)
        if len(values) != count and not (takes_edges and len(values) == count + 1):
            raise StatclfError(f"{name} has {len(values)} values, but z has {count} {part}.")
        if not (np.isfinite(values).all() and (np.diff(values) > 0).all()):
            raise StatclfError(f"The values of {name} must be finite and increase.")
        places.append(values)
    return places[0], places[1], np.where(np.isfinite(heights), heights, np.nan)


def _height_range(z: np.ndarray, zlim: Values) -> np.ndarray:
    return np.array([np.nanmin(z), np.nanmax(z)]) if zlim is None else np.sort(as_limits(zlim, "zlim"))


@r_picture("graphics::contour", returns=NO_VALUE, traits=Trait.IGNORES_NAMES | Trait.STARTS_PICTURE)
def contour(
    x: Values = None,
    y: Values = None,
    z: Values = None,
    nlevels: int = 10,
    levels: Values = None,
    *,
    zlim: Values = None,
    labcex: float = 0.7,
    drawlabels: bool = True,
    col: Values = None,
    lty: Values = None,
    lwd: Values = None,
    add: bool = False,
    **options: Unpack[PanelOptions],
) -> "Axes":
    """Draw lines of equal height of the matrix `z`, at `levels` or at about `nlevels` round heights.

    >>> x = seq(-3, 3, by=0.25)
    >>> ax = contour(x, x, outer(x, x, lambda a, b: cos(b) / (1 + a**2)), nlevels=15)
    """
    panel = Panel.of("contour", options)
    across, up, heights = _grid(x, y, z)
    if levels is None:
        count = as_count(nlevels, "nlevels", 1, _MOST_LEVELS)
        low, high = _height_range(heights, zlim)
        levels = pretty(low, high, count, count // 3)
    chosen, first_places = np.unique(as_numbers(levels, "levels"), return_index=True)
    if not 1 <= len(chosen) <= 3 * _MOST_LEVELS or not np.isfinite(chosen).all():
        raise StatclfError(f"levels must be from 1 to {3 * _MOST_LEVELS:,} finite numbers.")
    pen = Pen.of(col=col, lty=lty, lwd=lwd)
    looks = [pen.line(place) for place in first_places]
    label_size = as_number(labcex, "labcex", 0.1, 10) * library("pyplot").rcParams["font.size"]
    has_labels = as_flag(drawlabels, "drawlabels")
    ax = axes_to_add_to("contour", panel.ax) if as_flag(add, "add") else panel.start(across, up)
    drawn = ax.contour(
        across,
        up,
        heights.T,
        levels=chosen,
        colors=[look["color"] for look in looks],
        linewidths=[0 if look["linestyle"] == "None" else look["linewidth"] for look in looks],
        linestyles=["-" if look["linestyle"] == "None" else look["linestyle"] for look in looks],
    )
    if has_labels:
        ax.clabel(drawn, fontsize=label_size, fmt=lambda level: f"{level:.6g}")
    return panel.finish(ax)


@r_picture("graphics::image", returns=NO_VALUE, traits=Trait.IGNORES_NAMES | Trait.STARTS_PICTURE)
def image(
    x: Values = None,
    y: Values = None,
    z: Values = None,
    zlim: Values = None,
    *,
    col: Values = None,
    breaks: Values = None,
    add: bool = False,
    **options: Unpack[PanelOptions],
) -> "Axes":
    """Colour a rectangle for each value of the matrix `z`. `x` and `y` are the rectangles' middles, or their edges.

    The colours in `col` share the range `zlim` equally, or lie between `breaks`. Values outside are left blank.

    >>> x = seq(-3, 3, by=0.25)
    >>> ax = image(x, x, outer(x, x, lambda a, b: cos(b) / (1 + a**2)))
    """
    panel = Panel.of("image", options)
    across, up, heights = _grid(x, y, z, takes_edges=True)
    colours = as_colours(_HEAT if col is None else col)
    if breaks is None:
        low, high = _height_range(heights, zlim)
        room = 0 if high > low else abs(low) or 1
        cuts = np.linspace(low - room, high + room, len(colours) + 1)
    else:
        cuts = np.sort(as_numbers(breaks, "breaks"))
    if len(cuts) != len(colours) + 1 or np.isnan(cuts).any():
        raise StatclfError(f"breaks needs {len(colours) + 1} numbers, one more than there are colours.")
    bands = np.searchsorted(cuts[1:-1], heights, "right" if breaks is None else "left")
    bands = np.ma.masked_where(~((cuts[0] <= heights) & (heights <= cuts[-1])), bands)
    edges = _edges(across, heights.shape[0]), _edges(up, heights.shape[1])
    if as_flag(add, "add"):
        ax = axes_to_add_to("image", panel.ax)
    else:
        titles = ("", "") if y is None else (label_of(x, "image", 0, "x"), label_of(y, "image", 1, "y"))
        ax = panel.start(*edges, xlab=titles[0], ylab=titles[1], tight="xy")
    palette = library("colors").ListedColormap(colours)
    ax.pcolormesh(*edges, bands.T, cmap=palette, vmin=-0.5, vmax=len(colours) - 0.5, rasterized=True)
    return panel.finish(ax)


def _edges(places: np.ndarray, count: int) -> np.ndarray:
    if len(places) > count:
        return places
    if count == 1:
        return places + [-0.5, 0.5]
    between = (places[1:] + places[:-1]) / 2
    return np.concatenate([[2 * places[0] - between[0]], between, [2 * places[-1] - between[-1]]])


@r_picture("graphics::persp", returns=VALUE_LEFT_OUT, traits=Trait.IGNORES_NAMES | Trait.STARTS_PICTURE)
def persp(
    x: Values = None,
    y: Values = None,
    z: Values = None,
    *,
    xlab: str | None = None,
    ylab: str | None = None,
    zlab: str | None = None,
    main: str = "",
    theta: float = 0,
    phi: float = 15,
    expand: float = 1,
    col: Values = "white",
    border: Values = None,
) -> "Axes":
    """Draw the matrix `z` as a surface, turned by `theta` degrees and seen from `phi` degrees above.

    `expand` scales its height.

    >>> x = seq(-3, 3, by=0.25)
    >>> ax = persp(x, x, outer(x, x, lambda a, b: cos(b) / (1 + a**2)), theta=30, phi=20)
    """
    across, up, heights = _grid(x, y, z)
    titles = [
        title_text(given, f"{way}lab") if given is not None else label_of(values, "persp", position, way)
        for position, (way, given, values) in enumerate((("x", xlab, x), ("y", ylab, y), ("z", zlab, z)))
    ]
    if y is None and xlab is None:
        titles[0] = "x"
    # R's theta = 0 looks along the y axis, which is matplotlib's azimuth of −90.
    view = {"elev": as_number(phi, "phi"), "azim": as_number(theta, "theta") - 90}
    tallness = as_number(expand, "expand", 0.01, 100)
    fills = as_colours(col)
    edge = as_colours(border, "border")[0]
    flat = one_axes(None)
    ax = flat.figure.add_subplot(flat.get_subplotspec(), projection="3d", **view)
    flat.remove()
    facet_rows, facet_columns = np.subtract(heights.shape, 1)
    facets = np.arange(facet_rows * facet_columns).reshape(facet_rows, facet_columns, order="F")
    surface = ax.plot_surface(
        *np.meshgrid(across, up, indexing="ij"),
        heights,
        facecolors=cycled(fills, facets),
        shade=False,
        linewidth=0.4,
        rcount=_MOST_FACETS_ALONG,
        ccount=_MOST_FACETS_ALONG,
    )
    surface.set_edgecolor(edge)
    ax.set_box_aspect((1, 1, tallness), zoom=0.9)
    ax.set(xticks=[], yticks=[], zticks=[])
    for axis, title in zip((ax.xaxis, ax.yaxis, ax.zaxis), titles, strict=True):
        axis.set_label_text(title, **LITERAL)
        axis.labelpad = -10
    ax.set_title(title_text(main, "main"), fontweight="bold", **LITERAL)
    return ax
