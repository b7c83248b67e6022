"""Bar charts, and the spine plot of one factor against another variable."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Unpack, cast

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table
from statclf.base.flags import as_flag
from statclf.base.formula_variables import formula_variables, is_formula
from statclf.base.values import is_frame
from statclf.errors import StatclfError
from statclf.inputs.accepted import FrameLike, MatrixLike
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.matrices import are_names, numeric_frame
from statclf.inputs.vectors import as_numbers
from statclf.plots.canvas import legend as side_legend
from statclf.plots.canvas import name_ticks
from statclf.plots.devices import library
from statclf.plots.graphics.annotations import legend
from statclf.plots.graphics.colours import as_colours
from statclf.plots.graphics.panel import Panel, PanelOptions, axes_to_add_to
from statclf.plots.graphics.pens import Pen, magnitudes
from statclf.plots.graphics.tolerance import is_like_r, r_picture
from statclf.plots.graphics.values import Values, as_labels, cycled
from statclf.rlang.kinds import ANY_NUMBERS
from statclf.rlang.records import Trait

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GAMMA = 2.2  # R spaces its greys evenly in brightness, not in their codes.
_SPINE_GAP = 0.02  # between the columns of a spine plot, as a share of its width


def draw_bars(
    ax: "Axes",
    left: np.ndarray,
    right: np.ndarray,
    bottom: np.ndarray,
    top: np.ndarray,
    fills: np.ndarray,
    pen: Pen,
) -> None:
    """Rectangles, filled with `fills` in turn and outlined by `pen`. One with a missing side is left out."""
    corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]]).transpose(2, 0, 1)
    shown = np.flatnonzero(np.isfinite(corners).all(axis=(1, 2)))
    is_outlined = pen.dashes[0] != "None"
    bars = library("collections").PolyCollection(
        corners[shown],
        facecolors=cycled(fills, shown),
        edgecolors=cycled(pen.colours, shown),
        linewidths=pen.widths if is_outlined else 0,
        linestyles=[pen.dashes[0] if is_outlined else "-"],
    )
    ax.add_collection(bars)


def _greys(count: int) -> list[str]:
    """From dark to light, as R's `gray.colors`."""
    shades = np.linspace(0.3**_GAMMA, 0.9**_GAMMA, count) ** (1 / _GAMMA)
    return [library("colors").to_hex((shade,) * 3) for shade in shades]


def _heights(height: object) -> tuple[np.ndarray, list[str] | None, list[str] | None]:
    """A vector or matrix of heights, the names of its rows, and the names to write under the bars."""
    if isinstance(height, Table):
        if height.ndim > 2:
            raise StatclfError(f"barplot() draws a table of one or two ways, but this has {height.ndim}.")
        return height.to_numpy(float), labels_of(height.labels[0]), labels_of(height.labels[-1])
    height = as_pandas(height)
    if isinstance(height, pd.DataFrame) or (isinstance(height, np.ndarray) and height.ndim == 2):
        frame = numeric_frame(height, "height", finite=False)
        rows, columns = (labels_of(way) if are_names(way) else None for way in frame.axes)
        return frame.to_numpy(), rows, columns
    names = labels_of(height.index) if isinstance(height, pd.Series) and are_names(height.index) else None
    return as_numbers(height, "height"), names, names


@r_picture("graphics::barplot", returns=ANY_NUMBERS, traits=Trait.STARTS_PICTURE, formula_formals="height data")
def barplot(
    height: Values | MatrixLike | Table,
    width: Values = 1,
    space: Values = None,
    names_arg: Values = None,
    legend_text: Values = None,
    beside: bool = False,
    horiz: bool = False,
    *,
    col: Values = None,
    border: Values = None,
    lty: Values = None,
    lwd: Values = None,
    cex_names: float = 1,
    add: bool = False,
    plot: bool = True,
    data: FrameLike | None = None,
    **options: Unpack[PanelOptions],
) -> "Axes | np.ndarray":
    """Draw a bar for each value of a vector or table. The columns of a matrix are stacks, or with `beside` groups.

    `space` is the gap before each bar, in bar widths; with `beside` it may be the gaps within and between groups.
    `legend_text` names the rows of a matrix, and True takes their own names. Bars stand where R puts them: by default
    their middles are at 0.7, 1.9, 3.1…

    `height` may be a formula such as "y ~ group" of `data`. The result is the Axes, or with `plot=False` the middles.

    R: `graphics::barplot`, which always returns the middles.

    >>> cars = data("mtcars")
    >>> ax = barplot(table(cars.cyl), xlab="Cylinders")
    >>> ax = barplot(table(cars.am, cars.cyl), beside=True, legend_text=c("automatic", "manual"))
    """
    panel = Panel.of("barplot", options)
    if is_formula(height) and data is None and is_frame(width):  # As in R, the data may follow a formula.
        data = cast(FrameLike, width)
        width = 1
    heights, row_names, names = _heights(_by_group(str(height), data) if is_formula(height) else height)
    if not heights.size:
        raise StatclfError("height is empty, so there are no bars to draw.")
    is_matrix = heights.ndim == 2
    is_grouped = as_flag(beside, "beside") and is_matrix
    per_group = len(heights) if is_grouped else 1
    # From here each column is one bar, and its rows are the parts of the stack.
    stacks = heights if is_matrix and not is_grouped else heights.reshape(1, -1, order="F")
    left, right = _bar_sides(stacks.shape[1], width, space, per_group if is_grouped else None)
    middles = (left + right) / 2
    # R gives a column for each group, and counts the bars of a vector as one group.
    places = middles if is_matrix and not is_grouped else middles.reshape(len(heights), -1, order="F")
    if not as_flag(plot, "plot"):
        return places
    if names_arg is not None:
        names = as_labels(names_arg, "names_arg")
    if names is not None and len(names) not in (len(middles), len(middles) // per_group):
        raise StatclfError(f"names_arg has {len(names)} values, but there are {len(middles) // per_group} to name.")
    colours = col if col is not None else _greys(len(heights)) if is_matrix else "grey"
    fills = as_colours(colours)
    if len(stacks) > 1:
        fills = cycled(fills, np.arange(len(stacks)))
    pen = Pen.of(col=border, lty=lty, lwd=lwd)
    if isinstance(legend_text, bool | np.bool_):
        legend_text = row_names if legend_text else None
    name_size = magnitudes(cex_names, "cex_names")[0] * library("pyplot").rcParams["font.size"]

    tops = np.cumsum(stacks, axis=0)
    is_horizontal = as_flag(horiz, "horiz")
    way = "x" if is_horizontal else "y"
    if as_flag(add, "add"):
        ax = axes_to_add_to("barplot", panel.ax)
    else:
        reach = np.append(1.04 * tops, 0.9 * tops if way in panel.log else 0)
        extents = (np.append(left, right), reach)
        ax = panel.start(*(extents[::-1] if is_horizontal else extents), tight=way, box="l")
        axis = ax.yaxis if is_horizontal else ax.xaxis
        axis.set_ticks([])
        if names is not None:
            name_ticks(axis, names, middles.reshape(len(names), -1).mean(axis=1))
            axis.set_tick_params(length=0, labelsize=name_size)
    along = (np.repeat(left, len(stacks)), np.repeat(right, len(stacks)))
    upwards = ((tops - stacks).ravel("F"), tops.ravel("F"))
    first, second = (upwards, along) if is_horizontal else (along, upwards)
    draw_bars(ax, first[0], first[1], second[0], second[1], fills, pen)
    if legend_text is not None:
        legend("topright", legend=legend_text, fill=colours, ax=ax)
        ax.get_legend().set_loc("best")  # type: ignore[union-attr]
    panel.finish(ax)
    return places if is_like_r() else ax


def _by_group(formula: str, data: FrameLike | None) -> pd.Series:
    found = formula_variables(formula, data, None)
    if len(found.left) != 1 or len(found.right) != 1:
        raise StatclfError('barplot() takes a formula with one variable on each side, as in "y ~ group".')
    ((title, heights),) = found.left.items()
    ((name, groups),) = found.right.items()
    levels = as_factor(groups, name)
    if not np.array_equal(np.sort(levels.codes), np.arange(len(levels.categories))):
        raise StatclfError(f"barplot() needs one row for each value of {name}.")
    return pd.Series(as_numbers(heights, title)[np.argsort(levels.codes)], labels_of(levels.categories))


def _bar_sides(count: int, width: Values, space: Values, per_group: int | None) -> tuple[np.ndarray, np.ndarray]:
    every = np.arange(count)
    widths = cycled(magnitudes(width, "width"), every)
    gaps = magnitudes(space if space is not None else (0, 1) if per_group else 0.2, "space")
    if per_group and len(gaps) == 2:
        gaps = np.where(every % per_group, gaps[0], gaps[1])
    right = np.cumsum(cycled(gaps, every) * widths.mean() + widths)
    return right - widths, right


def spine_plot(
    counts: np.ndarray, labels: Sequence[Sequence[str]], titles: Sequence[str], options: Mapping[str, object]
) -> "Axes":
    """A column for each row of `counts`, as wide as its total and divided by its shares, the first at the top."""
    panel = Panel.of("plot", options, ("col", "border"))
    totals = counts.sum(axis=1)
    if not totals.sum() > 0:
        raise StatclfError("There is nothing to draw: no row has both values.")
    widths = totals / totals.sum()
    right = np.cumsum(widths + min(_SPINE_GAP, 0.2 / len(widths)))
    shares = counts[:, ::-1] / np.where(totals > 0, totals, np.nan)[:, None]
    tops = np.cumsum(shares, axis=1)
    levels = counts.shape[1]
    fills = cycled(as_colours(options.get("col", _greys(levels))), np.arange(levels))  # type: ignore[arg-type]
    pen = Pen.of(col=options.get("border"))  # type: ignore[arg-type]
    ax = panel.start((right[0] - widths[0], right[-1]), (0, 1), xlab=titles[0], ylab=titles[1], tight="xy")
    sides = (np.repeat(right - widths, levels), np.repeat(right, levels))
    draw_bars(ax, *sides, (tops - shares).ravel(), tops.ravel(), fills, pen)
    used = np.flatnonzero(totals)
    name_ticks(ax.xaxis, [labels[0][index] for index in used.tolist()], (right - widths / 2)[used])
    keys = [library("patches").Patch(facecolor=fill, edgecolor=pen.colours[0]) for fill in fills[::-1]]
    side_legend(ax, keys, labels[1])
    return panel.finish(ax)
