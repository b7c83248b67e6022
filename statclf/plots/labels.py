"""Names beside points, clear of each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from statclf.errors import StatclfError, brief
from statclf.inputs.vectors import as_numbers
from statclf.plots.canvas import LITERAL, halo, shortened
from statclf.plots.devices import library
from statclf.plots.graphics.values import Values

# The height of a line and the width of a letter in small print, in points.
_LINE = 10.0
_LETTER = 4.5
_LONGEST = 24


def label_width(labels: Sequence[str]) -> np.ndarray:
    """Roughly, in points, with the gap before each."""
    return 12 + _LETTER * np.array([min(len(label), _LONGEST) for label in labels])


def name_points(ax: Any, x: np.ndarray, y: np.ndarray, labels: Sequence[str], *, side: int = 0) -> None:
    """To the right for `side` 1, to the left for −1, and by default inwards. A label that had to move gets a leader."""
    ax.get_xlim(), ax.get_ylim()  # Settles the limits, which the transform needs.
    to_points = 72 / ax.figure.dpi
    across, up = ((ax.transData.transform(np.column_stack([x, y])) - ax.bbox.min) * to_points).T
    width, height = ax.bbox.size * to_points
    lengths = label_width(labels)
    sides = np.full(len(x), side) if side else np.where(across < width / 2, 1, -1)
    # A label starts beyond any other named point that it would cover.
    ahead = (across - across[:, None]) * sides[:, None]
    skips = (ahead * ((ahead < lengths[:, None]) & (np.abs(up - up[:, None]) < _LINE))).max(axis=1)
    spans = np.sort([across + sides * skips, across + sides * (skips + lengths)], axis=0).T
    untied = up - 1e-6 * np.arange(len(up))
    shifts = (_pushed_down(untied, spans, height) + height - _pushed_down(height - untied, spans, height)) / 2 - up
    for at, label in enumerate(labels):
        has_moved = abs(shifts[at]) > 2 or skips[at] > 2
        leader = {"arrowstyle": "-", "linewidth": 0.4, "color": "0.4", "relpos": (sides[at] < 0, 0.5), "shrinkA": 0}
        text = ax.annotate(
            shortened(label, _LONGEST),
            (x[at], y[at]),
            (sides[at] * (skips[at] + (10 if has_moved else 4)), shifts[at]),
            textcoords="offset points",
            arrowprops=leader if has_moved else None,
            ha="left" if sides[at] > 0 else "right",
            va="center",
            fontsize="x-small",
            path_effects=halo(ax, 2),
            **LITERAL,
        )
        text.set_in_layout(False)


def write_adjusted(ax: Any, x: float, y: float, words: str, adj: Values, *, cex: float = 1, colour: Any = None) -> None:
    """Write so that the point lies at the shares `adj` of the text's width and height, which may be outside 0 to 1."""
    shares = np.append(as_numbers(adj, "adj"), 0.5)
    if len(shares) not in (2, 3) or not np.isfinite(shares).all():
        raise StatclfError(f"A text's adj must be one or two numbers, not {brief(adj)}.")
    size = cex * library("pyplot").rcParams["font.size"]
    # The text is aligned at its nearest edge or its middle, and moved by the rest of its estimated extent.
    nearest = np.clip(np.rint(2 * shares[:2]), 0, 2).astype(int)
    shift = (nearest / 2 - shares[:2]) * size * [0.55 * len(words), 0.75]
    text = ax.annotate(words, (x, y), shift, textcoords="offset points", fontsize=size, color=colour, **LITERAL)
    text.set(ha=("left", "center", "right")[nearest[0]], va=("baseline", "center", "top")[nearest[1]], in_layout=False)


def _pushed_down(heights: np.ndarray, spans: np.ndarray, top: float) -> np.ndarray:
    """Down until none overlap, and then back up from the foot of the panel."""
    overlap = (spans[:, 0] < spans[:, 1, None]) & (spans[:, 1] > spans[:, 0, None])
    placed = heights.copy()
    order = np.argsort(-heights)
    for rank, at in enumerate(order):
        above = order[:rank][overlap[at, order[:rank]]]
        placed[at] = min(placed[at], placed[above].min(initial=top + _LINE / 2) - _LINE)
    for rank, at in reversed(list(enumerate(order))):
        below = order[rank + 1 :][overlap[at, order[rank + 1 :]]]
        placed[at] = max(placed[at], placed[below].max(initial=-_LINE / 2) + _LINE)
    return placed
