"""The ROC curve."""

from typing import Any

import numpy as np

from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.evaluation.probabilities import Calibration, PrecisionRecall
from statclf.evaluation.roc import Roc
from statclf.plots.canvas import caption, legend, name_axes, named_lines, one_axes
from statclf.plots.graphics.colours import as_colours
from statclf.plots.graphics.values import Values
from statclf.plots.marks import BLUE, GREY, error_bars, style


def plot_roc(
    curve: Roc, *, legacy_axes: bool = False, label: str | None = None, col: Values = None, ax: Any = None
) -> Any:
    """Sensitivity against falling specificity, or with `legacy_axes` against 1 − specificity.

    Curves drawn on the same Axes share a legend of their areas, in which `label` names this one.
    """
    is_legacy = as_flag(legacy_axes, "legacy_axes")
    whole = 100 if curve.percent else 1
    unit = " (%)" if curve.percent else ""
    ax = one_axes(ax, (4.8, 4.8))
    x_name = f"{whole} − " * is_legacy + f"Specificity{unit}"
    earlier = [line for line in ax.lines if line.get_gid() == "roc"]
    if earlier and ax.get_xlabel() not in (x_name, "") and "Specificity" in ax.get_xlabel():
        raise StatclfError("The curves on one Axes must agree in legacy_axes and in percent.")
    ends = (0, whole) if is_legacy else (whole, 0)
    if not earlier:
        ax.plot(ends, (0, whole), color=GREY, linestyle=":", linewidth=1)
    area = f"AUC {float(curve.auc):.1f}%" if curve.percent else f"AUC {float(curve.auc):.3f}"
    x = whole - curve.specificities if is_legacy else curve.specificities
    look = style(len(earlier), 1)
    name = area if label is None else f"{label}: {area}"
    colour = look.color if col is None else tuple(as_colours(col)[0])
    lines = ax.plot(x, curve.sensitivities, color=colour, linestyle=look.linestyle, label=name, gid="roc")
    margin = (ends[1] - ends[0]) / 50
    ax.set(xlim=(ends[0] - margin, ends[1] + margin), ylim=(-abs(margin), whole + abs(margin)), aspect="equal")
    name_axes(ax, x_name, f"Sensitivity{unit}")
    legend(ax, earlier + lines, [line.get_label() for line in earlier + lines], loc="lower right")
    return ax


def plot_precision_recall(curve: PrecisionRecall, *, label: str | None = None, ax: Any = None) -> Any:
    """Precision against recall, in the steps whose area is the average precision. Curves may share an Axes."""
    ax = one_axes(ax, (5.2, 4.8))
    look = style(len(named_lines(ax)), 1)
    name = f"{label}: " if label else ""
    ax.plot(
        np.append(0, curve.recall),
        np.append(curve.precision[0], curve.precision),
        drawstyle="steps-pre",
        color=look.color,
        linestyle=look.linestyle,
        label=f"{name}average precision {curve.average_precision:.3f}",
    )
    ax.axhline(curve.prevalence, color=GREY, linewidth=0.8, linestyle=":", label="_guessing")
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    name_axes(ax, f"Recall of {curve.positive}", f"Precision of {curve.positive}")
    legend(ax, named_lines(ax), [line.get_label() for line in named_lines(ax)], loc="best")
    return ax


def plot_calibration(result: Calibration, *, ax: Any = None) -> Any:
    """Each bin's observed share, with Wilson's 95% interval, against its mean probability, and a smooth line."""
    ax = one_axes(ax, (5.2, 4.8))
    table = result.table
    share = table["observed"].to_numpy()
    weight = 1.96**2 / table["rows"].to_numpy()
    centre = (share + weight / 2) / (1 + weight)
    half = np.sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight)
    errors = np.abs([centre - half - share, centre + half - share])
    error_bars(ax, table["probability"].to_numpy(), share, errors, linestyle="")
    smooth = result.smooth
    ax.plot(smooth["probability"].to_numpy(), smooth["observed"].to_numpy(), color=BLUE, linewidth=1.5)
    top = min(1.0, 1.1 * max(smooth.to_numpy().max(), (centre + half).max()))
    ax.plot([0, top], [0, top], color=GREY, linewidth=0.8, linestyle="--", zorder=0)
    name_axes(ax, f"Mean P({result.positive})", f"Observed share of {result.positive}")
    caption(ax, f"Intercept {result.intercept:.2g}, slope {result.slope:.3g}; 95% bars")
    return ax
