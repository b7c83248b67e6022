"""Figures and axes, and text that is drawn exactly as the user spelt it."""

import math
import re
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from statclf.errors import StatclfError, brief
from statclf.plots.devices import library, new_figure, next_panel
from statclf.plots.notebooks import shown_once

# Without these, matplotlib reads what lies between two dollar signs as mathematics.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
# The id of a legend that a plot has made unasked, which gives way to one that the user adds.
AUTOMATIC_LEGEND = "automatic legend"
_LEGEND_ROWS = 18
_LEGEND_COLUMNS = 3
_LONGEST_KEY = 48
_LEGEND_ROW = 7  # keys side by side


def one_axes(ax: Any, size: tuple[float, float] = (6.4, 4.4)) -> Any:
    return several_axes(ax, 1, 1, size)[0]


def several_axes(ax: Any, count: int, columns: int, size: tuple[float, float]) -> list[Any]:
    """The user's Axes row by row, or those of a new figure with panels of that size in inches.

    A plot of one panel takes the next of those that `par` has laid out.
    """
    if ax is None and count == 1:
        return [next_panel(size)]
    if ax is None:
        rows = math.ceil(count / columns)
        figure = new_figure((size[0] * columns, size[1] * rows))
        grid = figure.add_gridspec(rows, columns)
        return [figure.add_subplot(grid[place]) for place in range(count)]
    given = list(np.asarray(ax, dtype=object).ravel())
    if not all(isinstance(each, library("axes").Axes) for each in given):
        raise StatclfError(f"ax must be a matplotlib Axes or an array of them, as from subplots(), not {brief(ax)}.")
    if len(given) != count:
        panels = "one panel, so ax must be one Axes" if count == 1 else f"{count} panels, so ax must hold {count} Axes"
        raise StatclfError(f"This plot has {panels}. It has {len(given)}.")
    return given


def legend_width(labels: Sequence[str]) -> float:
    """Roughly, in inches, for a new figure to make room."""
    columns = min(math.ceil(len(labels) / _LEGEND_ROWS), _LEGEND_COLUMNS)
    return columns * (0.6 + 0.065 * min(max(map(len, labels)), _LONGEST_KEY)) if len(labels) > 1 else 0.0


def drawn(axes: Sequence[Any]) -> Any:
    """What a plot returns: its Axes, or the Figure if it has several."""
    return axes[0] if len(axes) == 1 else shown_once(axes[-1].figure)


def name_axes(ax: Any, x: str, y: str, title: str = "") -> None:
    ax.set_xlabel(x, **LITERAL)
    ax.set_ylabel(y, **LITERAL)
    if title:
        ax.set_title(title, fontsize="medium", **LITERAL)


def caption(ax: Any, *sentences: str) -> None:
    """Small print above the panel, in lines that fit its width."""
    if text := ". ".join(filter(None, sentences)):
        letters = max(20, int(ax.bbox.width / ax.figure.dpi * 12))
        lines = textwrap.fill(re.sub(" ([=±]) ", "\xa0\\1\xa0", text), letters)  # A name stays with its value.
        ax.set_title(lines.replace("\xa0", " "), fontsize="small", **LITERAL)


def footnote(ax: Any, text: str) -> None:
    """Under the name of the x axis, where it covers no data."""
    ax.annotate(text, (1, 0), xycoords=("axes fraction", ax.xaxis.label), ha="right", va="top", fontsize="x-small")


def halo(ax: Any, width: float) -> list[Any]:
    """Path effects that set a line or a text off from the points beneath it, which still show through."""
    return [library("patheffects").withStroke(linewidth=width, foreground=ax.get_facecolor(), alpha=0.6)]


def ink(ax: Any) -> Any:
    """Black, unless the user's style is dark."""
    return ax.xaxis.label.get_color()


def name_ticks(axis: Any, labels: Sequence[str], places: Any = None, most: int = 45, letters: int = 32) -> None:
    """Ticks at 0, 1, 2… or at `places`. Of more than `most`, every so many are named."""
    every = math.ceil(len(labels) / most)
    places = (np.arange(len(labels)) if places is None else places)[::every]
    labels = [shortened(label, letters) for label in labels[::every]]
    room = axis.axes.bbox.width / axis.figure.dpi * 10.5  # letters
    is_crowded = axis.axis_name == "x" and len(labels) * max(map(len, labels)) > room
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    axis.set_ticks(places, labels, **slant, **LITERAL)


def whole_ticks(axis: Any) -> None:
    axis.set_major_locator(library("ticker").MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def plain_log_ticks(axis: Any, span: float) -> None:
    """Plain numbers on a log axis whose ends differ by this factor. A short one has too few powers of ten."""
    ticker = library("ticker")
    axis.set_major_locator(
        ticker.MaxNLocator(6) if span < 8 else ticker.LogLocator(subs=(1, 2, 5) if span < 1e3 else (1,))
    )
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(ticker.NullFormatter())


def space_ticks(ax: Any) -> None:
    """Fewer ticks along the x axis where its numbers would run together, for matplotlib takes them all to be short."""
    locator = ax.xaxis.get_major_locator()
    if not isinstance(locator, library("ticker").MaxNLocator):
        return
    points_per_unit = ax.bbox.width / ax.figure.dpi * 72 / np.ptp(ax.get_xlim())
    for bins in range(len(locator()) - 1, 0, -1):
        locator.set_params(nbins=bins)
        labels = ax.get_xticklabels()
        ticks = locator()
        widest = max((len(label.get_text()) * 0.64 * label.get_fontsize() for label in labels), default=0)
        if len(ticks) < 2 or (ticks[1] - ticks[0]) * points_per_unit > widest + 3:
            return


def shortened(label: str, most: int = 32) -> str:
    return label if len(label) <= most else f"{label[: most // 2]}…{label[-most // 2 + 1 :]}"


def named_lines(ax: Any) -> list[Any]:
    """The lines that belong in a legend."""
    return [line for line in ax.lines if not line.get_label().startswith("_")]


def legend(owner: Any, handles: Sequence[Any], labels: Sequence[str], title: str = "", loc: str | None = None) -> None:
    """A legend of an Axes or a Figure. By default it stands beside the data, if the figure's layout makes room.

    At the "upper center" it is a row, to fit in a figure's margin.
    """
    most = _LEGEND_ROWS * _LEGEND_COLUMNS
    if len(labels) > most:
        handles = [*handles[: most - 1], library("lines").Line2D([], [], linestyle="")]
        labels = [*labels[: most - 1], f"and {len(labels) - most + 1} more"]
    beside = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
    place = (
        {"loc": loc or "best", "frameon": not str(loc).startswith("outside")}
        if loc or owner.figure.get_layout_engine() is None
        else beside
    )
    columns = math.ceil(len(labels) / _LEGEND_ROWS)
    columns = min(len(labels), _LEGEND_ROW) if loc == "upper center" else columns
    size = "small" if columns == 1 else "x-small"
    # matplotlib leaves out a label that starts with an underscore, so the texts go in afterwards.
    box = owner.legend(handles, ["-"] * len(handles), ncols=columns, fontsize=size, handleheight=1.1, **place)
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set(text=shortened(label, _LONGEST_KEY), **LITERAL)
    if title:
        box.set_title(shortened(title), {"size": "small"})
        box.get_title().set(**LITERAL)
