"""The pictures by which probabilities are judged: precision against recall, and calibration."""

from typing import Any

import numpy as np

from statclf.evaluation.probabilities import Calibration, PrecisionRecall
from statclf.plots.canvas import caption, name_axes
from statclf.plots.graphics.values import Values
from statclf.plots.marks import GREY, error_bars
from statclf.plots.shared_axes import axes_for_curve, curves_on, given_look, name_curves, usual_look

_SIZE = (5.2, 4.8)


def plot_precision_recall(
    curve: PrecisionRecall,
    *,
    label: str | None = None,
    col: Values = None,
    lty: Values = None,
    lwd: Values = None,
    add: bool = False,
    ax: Any = None,
) -> Any:
    """Precision against recall, in the steps whose area is the average precision. Curves may share an Axes."""
    look = given_look(col, lty, lwd)
    ax = axes_for_curve(ax, add, _SIZE)
    look = usual_look(len(curves_on(ax, "precision"))) | look
    name = f"{label}: " if label else ""
    ax.plot(
        np.append(0, curve.recall),
        np.append(curve.precision[0], curve.precision),
        drawstyle="steps-pre",
        label=f"{name}average precision {curve.average_precision:.3f}",
        gid="precision",
        **look,
    )
    ax.axhline(curve.prevalence, color=GREY, linewidth=0.8, linestyle=":", label="_guessing")
    if not add:
        ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        name_axes(ax, f"Recall of {curve.positive}", f"Precision of {curve.positive}")
    name_curves(ax, "precision", "best")
    return ax


def plot_calibration(
    result: Calibration,
    *,
    label: str | None = None,
    col: Values = None,
    lty: Values = None,
    lwd: Values = None,
    add: bool = False,
    ax: Any = None,
) -> Any:
    """Each bin's observed share, with Wilson's 95% interval, against its mean probability, and a smooth line.

    The intercept and the slope stand above the picture, or in a legend where curves share an Axes.
    """
    look = given_look(col, lty, lwd)
    ax = axes_for_curve(ax, add, _SIZE)
    earlier = curves_on(ax, "calibration")
    look = {"linewidth": 1.5} | usual_look(len(earlier)) | look
    share = result.table["observed"].to_numpy()
    limits = _wilson_limits(share, result._effective_rows)
    places = result.table["probability"].to_numpy()
    error_bars(ax, places, share, np.abs(limits - share), linestyle="", color=look["color"])
    figures = f"intercept {result.intercept:.2g}, slope {result.slope:.3g}"
    name = figures if label is None else f"{label}: {figures}"
    smooth = result.smooth
    ax.plot(smooth["probability"].to_numpy(), smooth["observed"].to_numpy(), label=name, gid="calibration", **look)
    _draw_diagonal(ax, min(1.0, 1.1 * max(smooth.to_numpy().max(), limits.max())))
    if not add:
        name_axes(ax, f"Mean P({result.positive})", f"Observed share of {result.positive}")
    if not earlier and label is None:
        caption(ax, f"{figures.capitalize()}; 95% bars")
        return ax
    if ax.get_title().endswith("95% bars"):
        # The first curve's figures move from the last line of the title to the legend.
        ax.title.set_text(ax.get_title().rpartition("\n")[0])
    name_curves(ax, "calibration", "best")
    return ax


def _wilson_limits(share: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A row of lower limits, and one of upper limits."""
    weight = 1.96**2 / rows
    centre = (share + weight / 2) / (1 + weight)
    half = np.sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight)
    return np.array([centre - half, centre + half])


def _draw_diagonal(ax: Any, top: float) -> None:
    """One line of perfect calibration, which reaches as far as any of the curves."""
    for line in curves_on(ax, "diagonal"):
        top = max(top, line.get_xdata()[-1])
        line.remove()
    ax.plot([0, top], [0, top], color=GREY, linewidth=0.8, linestyle="--", zorder=0, gid="diagonal")
