"""Pictures of counts as areas: pies and mosaics."""

from typing import TYPE_CHECKING, Unpack

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.formula_variables import formula_variables, is_formula
from statclf.base.tables import table
from statclf.base.values import matrix_cells
from statclf.errors import StatclfError
from statclf.inputs.accepted import FrameLike, MatrixLike
from statclf.plots.canvas import LITERAL, name_ticks
from statclf.plots.graphics.colours import as_colours, foreground
from statclf.plots.graphics.palettes import gray_colors
from statclf.plots.graphics.panel import Panel, PanelOptions
from statclf.plots.graphics.tolerance import r_picture
from statclf.plots.graphics.values import Values, as_labels
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Trait

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SLICES = ("white", "lightblue", "mistyrose", "lightcyan", "lavender", "cornsilk")
_MOST_PARTS = 2_500
_GAPS = 0.06  # the share of each axis of a mosaic that is left between its tiles


def _check_counts(counts: np.ndarray) -> None:
    if counts.size > _MOST_PARTS or not (np.isfinite(counts) & (counts >= 0)).all() or not counts.any():
        raise StatclfError(f"x must have up to {_MOST_PARTS:,} counts: none missing or negative, and not all zero.")


@r_picture("graphics::pie", returns=NO_VALUE, traits=Trait.STARTS_PICTURE)
def pie(
    x: Values, labels: Values = None, *, clockwise: bool = False, col: Values = None, **options: Unpack[PanelOptions]
) -> "Axes":
    """Draw a slice for each count, labelled by its name or by `labels`."""
    panel = Panel.of("pie", {"axes": False, "asp": 1, **options})
    cells = matrix_cells(x)
    counts = cells.numbers()
    _check_counts(counts)
    given = cells.names if labels is None else labels
    texts = as_labels(np.arange(1, len(counts) + 1) if given is None else given, "labels")
    is_clockwise = as_flag(clockwise, "clockwise")
    colours = as_colours(_SLICES if col is None else col)
    ax = panel.start((-1.1, 1.1), (-1.1, 1.1))
    ax.pie(
        counts,
        labels=[*texts, *[""] * len(counts)][: len(counts)],
        colors=list(colours),
        startangle=90 * is_clockwise,
        counterclock=not is_clockwise,
        wedgeprops={"edgecolor": foreground(), "linewidth": 0.8},
        textprops=dict(LITERAL),
    )
    return panel.finish(ax)


@r_picture(
    "graphics::mosaicplot",
    returns=NO_VALUE,
    traits=Trait.STARTS_PICTURE,
    formula_formals="x data",
    formals="x ... col=color",
)
def mosaicplot(
    x: MatrixLike | str, data: FrameLike | None = None, *, color: Values = None, **options: Unpack[PanelOptions]
) -> "Axes":
    """Draw a table of two ways as tiles whose areas are its counts, with a column of them for each of its rows.

    `x` may be a formula, "~ a + b". `color` has a colour for each level of the second way, or is true for greys.
    """
    panel = Panel.of("mosaicplot", options)
    if is_formula(x):
        found = formula_variables(str(x), data)
        x = table(**found.left, **found.right)
    cells = matrix_cells(x)
    if cells.ndim != 2:
        raise StatclfError(f"mosaicplot() draws a table of two ways, and this has {cells.ndim}.")
    counts = cells.numbers().reshape(cells.shape, order="F")
    _check_counts(counts)
    colours = as_colours(
        gray_colors(counts.shape[1]) if color is True else "grey" if color is None or color is False else color
    )
    across, up = cells.headings or ("", "")
    ax = panel.start((0, 1), (1, 0), xlab=across, ylab=up, tight="xy")
    lefts, widths = _tiles(counts.sum(axis=1))
    for left, width, row in zip(lefts, widths, counts, strict=True):
        tops, heights = _tiles(row)
        ax.bar(
            left,
            heights,
            width,
            tops,
            align="edge",
            color=colours,
            edgecolor=foreground(),
            linewidth=0.6,
            clip_on=False,
        )
    tops, heights = _tiles(counts[0])
    name_ticks(ax.xaxis, cells.texts_along(0), lefts + widths / 2)
    name_ticks(ax.yaxis, cells.texts_along(1), tops + heights / 2)
    ax.set(ylim=(1, 0), frame_on=False)
    ax.tick_params(length=0)
    return panel.finish(ax)


def _tiles(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each starts between 0 and 1, and its size."""
    sizes = (1 - _GAPS) * counts / (counts.sum() or 1)
    return np.cumsum(sizes) - sizes + np.linspace(0, _GAPS, len(counts)), sizes
