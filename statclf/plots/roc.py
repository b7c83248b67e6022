"""The ROC curve."""

from typing import Any

from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.evaluation.roc import Roc
from statclf.plots.canvas import legend, name_axes, one_axes
from statclf.plots.marks import GREY, style


def plot_roc(curve: Roc, *, legacy_axes: bool = False, label: str | None = None, ax: Any = None) -> Any:
    """Sensitivity against falling specificity, or with `legacy_axes` against 1 − specificity.

    Curves drawn on the same Axes share a legend of their areas, in which `label` names this one.
    """
    is_legacy, whole, unit = as_flag(legacy_axes, "legacy_axes"), *((100, " (%)") if curve.percent else (1, ""))
    ax = one_axes(ax, (4.8, 4.8))
    x_name = f"{whole} − " * is_legacy + f"Specificity{unit}"
    earlier = [line for line in ax.lines if line.get_gid() == "roc"]
    if earlier and ax.get_xlabel() not in (x_name, "") and "Specificity" in ax.get_xlabel():
        raise StatclfError("The curves on one Axes must agree in legacy_axes and in percent.")
    ends = (0, whole) if is_legacy else (whole, 0)
    if not earlier:
        ax.plot(ends, (0, whole), color=GREY, linestyle=":", linewidth=1)
    area = f"AUC {float(curve.auc):.1f}%" if curve.percent else f"AUC {float(curve.auc):.3f}"
    x, look = whole - curve.specificities if is_legacy else curve.specificities, style(len(earlier), 1)
    name = area if label is None else f"{label}: {area}"
    lines = ax.plot(x, curve.sensitivities, color=look.color, linestyle=look.linestyle, label=name, gid="roc")
    margin = (ends[1] - ends[0]) / 50
    ax.set(xlim=(ends[0] - margin, ends[1] + margin), ylim=(-abs(margin), whole + abs(margin)), aspect="equal")
    name_axes(ax, x_name, f"Sensitivity{unit}")
    legend(ax, earlier + lines, [line.get_label() for line in earlier + lines], loc="lower right")
    return ax
