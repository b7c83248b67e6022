"""Tables of counts as shaded grids, and scores as bars."""

from typing import Any

import numpy as np

from statclf.base.contingency_table import Table
from statclf.errors import StatclfError
from statclf.evaluation.confusion import ConfusionMatrix
from statclf.inputs.vectors import as_count
from statclf.plots.canvas import caption, name_axes, name_ticks, one_axes
from statclf.plots.marks import BLUE
from statclf.selection.filters import Filtered

_MOST_NUMBERED = 20  # levels a side, beyond which a cell has no room for its count
_MOST_BARS = 100


def plot_table(table: Table, *, ax: Any = None) -> Any:
    """Bars for one way, and for two a grid in which each cell is shaded by its count."""
    labels = [["NA" if label is None else label for label in way] for way in table.labels]
    headings = table.headings or [""] * table.ndim
    counts = table.to_numpy(float)
    if table.ndim > 2 or not counts.size:
        raise StatclfError('plot() draws a table of one or two ways that has cells. Take a layer, as in t[:, :, "a"].')
    if table.ndim == 1:
        ax = one_axes(ax)
        ax.bar(np.arange(len(counts)), counts, color=BLUE)
        name_ticks(ax.xaxis, labels[0])
        name_axes(ax, headings[0], "Count" if (counts % 1 == 0).all() else "Value")
        return ax
    rows, columns = counts.shape
    ax = one_axes(ax, (float(np.clip(2.6 + 0.45 * columns, 4.4, 11)), float(np.clip(2.2 + 0.4 * rows, 3.6, 10))))
    # The root keeps a few mistakes visible beside a full diagonal.
    shades = np.sqrt(np.abs(np.nan_to_num(counts)) / (np.nanmax(np.abs(counts)) or 1))
    ax.imshow(shades, cmap="Blues", vmin=0, vmax=1.15, aspect="auto")
    if max(rows, columns) <= _MOST_NUMBERED:
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shades[row, column] > 0.7 else "black" if count else "0.65"
            text = f"{count:.0f}" if count % 1 == 0 else f"{count:.2g}"
            ax.text(
                column,
                row,
                text,
                ha="center",
                va="center",
                color=colour,
                fontsize="medium" if columns <= 10 else "x-small",
            )
    name_ticks(ax.xaxis, labels[1])
    name_ticks(ax.yaxis, labels[0])
    name_axes(ax, headings[1], headings[0])
    return ax


def plot_confusion(result: ConfusionMatrix, *, ax: Any = None) -> Any:
    """The table of predictions against the truth, with the accuracy."""
    ax = plot_table(result.table, ax=ax)
    caption(ax, f"Accuracy = {result.overall.iloc[0]:.3g}")
    return ax


def plot_filter(result: Filtered, top: int = 20, *, ax: Any = None) -> Any:
    """The `top` best scores as bars, with the selected variables in colour."""
    best = result.scores.sort_values(ascending=False, kind="stable").iloc[: as_count(top, "top", 1, _MOST_BARS)]
    is_selected = best.index.isin(result.selected)
    ax = one_axes(ax, (6.4, float(np.clip(1.4 + 0.22 * len(best), 2.4, 16))))
    finite = best[np.isfinite(best)]
    ax.barh(
        np.arange(len(best)),
        best.clip(upper=1.1 * finite.max() if len(finite) else 1),
        color=[BLUE if each else "0.75" for each in is_selected],
    )
    name_ticks(ax.yaxis, list(map(str, best.index)), most=_MOST_BARS)
    ax.set_ylim(len(best) - 0.4, -0.6)
    name_axes(ax, result.method.replace("_", " ").capitalize(), "")
    caption(
        ax, f"The best {len(best)} of {len(result.scores):,} variables", f"{len(result.selected):,} selected, in colour"
    )
    return ax
