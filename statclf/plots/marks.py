"""Colours, markers and line styles, and points that stay readable however many rows there are."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from statclf.plots.canvas import footnote
from statclf.plots.devices import library
from statclf.plots.graphics.panel import pen_options
from statclf.plots.graphics.pens import MOST_VECTOR_POINTS, Pen

# Two palettes made for colour-blind readers: Okabe and Ito's, and for more groups Paul Tol's "muted".
_FEW = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
_MANY = ("#332288", "#CC6677", "#117733", "#DDCC77", "#88CCEE", "#882255", "#44AA99", "#999933", "#AA4499", "#777777")
# The counts share no factor with the palettes', so a colour comes round again with another marker and line.
_MARKERS = ("o", "^", "s", "D", "v", "P", "X", "<", ">", "*", "p")
_AREAS = {"o": 1, "s": 0.85, "D": 0.75, "*": 2}  # which make the markers look equally large
_LINES = ("-", "--", "-.")
BLUE = _FEW[0]
RED = _FEW[5]
GREY = "#777777"

MOST_POINTS = 20_000
_CELLS = 40  # along each axis, when thinning


class Style(NamedTuple):
    color: str
    marker: str
    linestyle: Any


def style(index: int, count: int) -> Style:
    """Of one among `count` groups."""
    colours = _FEW if count <= len(_FEW) else _MANY
    lines = (*_LINES, ":", (0, (6, 1, 1, 1, 1, 1))) if count <= len(_FEW) else _LINES
    return Style(colours[index % len(colours)], _MARKERS[index % len(_MARKERS)], lines[index % len(lines)])


def marker_keys(count: int) -> list[Any]:
    """A legend's handle for each group's points."""
    looks = (style(index, count) for index in range(count))
    return [library("lines").Line2D([], [], color=each.color, marker=each.marker, linestyle="") for each in looks]


def private_random() -> np.random.Generator:
    """The same numbers at every call, and none from R's stream."""
    return np.random.default_rng(0)


def thinned(x: np.ndarray, y: np.ndarray, groups: Any = 0, most: int = MOST_POINTS) -> np.ndarray:
    """The rows to draw: a sample of `most`, and a row of each group wherever it has any, so that outliers stay."""
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(rows) <= most:
        return rows
    cells = np.broadcast_to(groups, len(x))[rows].astype(np.int64)
    for values in (x[rows], y[rows]):
        cells = cells * (_CELLS + 1) + ((values - values.min()) / (np.ptp(values) or 1) * _CELLS).astype(np.int64)
    sample = private_random().choice(len(rows), most, replace=False)
    occupant = np.full(cells.max() + 1, -1)
    occupant[cells] = np.arange(len(rows))
    occupant[cells[sample]] = sample
    return rows[np.union1d(sample, occupant[occupant >= 0])]


def note_thinning(ax: Any, shown: int, rows: int) -> None:
    if shown < rows:
        footnote(ax, f"{shown:,} of {rows:,} rows drawn")


def points(
    ax: Any,
    x: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray | None = None,
    labels: Sequence[str] = ("",),
    *,
    pen: Pen | None = None,
    scale: float = 1,
    opacity: float = 1,
    most: int = MOST_POINTS,
    says_so: bool = True,
) -> None:
    """Scatter up to about `most` rows, each in its group's style, or all with the user's own `pen`.

    A row with a missing value, or of group -1, is left out. `scale` and `opacity` adjust the groups' markers.
    """
    groups = np.zeros(len(x), dtype=int) if groups is None else groups
    x = np.where(groups < 0, np.nan, x)
    rows = thinned(x, y, groups, most)
    if pen is not None:
        pen.for_rows(rows).points(ax, x[rows], y[rows])
    else:
        counts = np.bincount(groups[rows], minlength=len(labels))
        layers = np.argsort(np.argsort(-counts, kind="stable"))  # A rare group lies on top.
        for group, label in enumerate(labels):
            own = rows[groups[rows] == group]
            crowd = min(len(own) * len(labels), len(rows))
            zorder = 1.1 + layers[group] / len(labels) / 2
            own_pen = _pen_of_group(style(group, len(labels)), crowd, scale, opacity)
            for dots in own_pen.points(ax, x[own], y[own]):
                dots.set(label=label, rasterized=len(rows) > MOST_VECTOR_POINTS, zorder=zorder)
    if says_so:
        note_thinning(ax, len(rows), int((np.isfinite(x) & np.isfinite(y)).sum()))


def _pen_of_group(look: Style, crowd: int, scale: float, opacity: float) -> Pen:
    """Markers get smaller and fainter as the `crowd` of points grows, so that its shape stays visible."""
    digits = np.log10(crowd + 1)
    area = scale * np.interp(digits, [2, 3, 4.3], [22, 11, 4]) * _AREAS.get(look.marker, 1.35)
    alpha = opacity * np.interp(digits, [2, 4.3], [0.9, 0.5])
    return Pen.solid(look.color, look.marker, area**0.5, float(alpha))


def pen_for_points(count: int, options: Mapping[str, object]) -> Pen | None:
    """The user's style for so many points, or None if the options leave them to `points`."""
    if all(options.get(name) is None for name in ("col", "pch", "cex", "bg")):
        return None
    return Pen.of(count, **pen_options({"col": BLUE, **options}))


def error_bars(ax: Any, x: Any, y: Any, errors: Any, **look: Any) -> Any:
    look = {"color": BLUE, "marker": "o", "markersize": 4, "capsize": 2, "elinewidth": 0.8} | look
    return ax.errorbar(x, y, errors, **look)


def ring(ax: Any, x: float, y: float) -> Any:
    """Mark the chosen model."""
    return ax.plot([x], [y], "o", markersize=12, fillstyle="none", color=RED, markeredgewidth=1.5, label="chosen")[0]
