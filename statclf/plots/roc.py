"""The picture of a ROC curve, in two looks that take the same arguments.

`plot(curve)` has statclf's look: curves differ in colour, and a legend gives their areas. `plot_roc` and ports have
pROC's look: a black line and no legend, so that a script's own legend matches what is drawn.

With `legacy_axes` the x axis shows 1 − specificity. In statclf's look that is then the x coordinate. In pROC's only the
ticks change, so a script's `text`, `legend` and `abline` are always placed by specificity.
"""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, Unpack

import numpy as np

from statclf.base.flags import as_flag
from statclf.errors import ArgumentError, StatclfError
from statclf.evaluation.roc import Roc, roc
from statclf.inputs.accepted import FrameLike, Subset, VectorLike
from statclf.plots.canvas import AUTOMATIC_LEGEND
from statclf.plots.graphics.panel import Panel, PlotOptions, pen_options
from statclf.plots.graphics.pens import Pen, as_plot_type
from statclf.plots.graphics.tolerance import is_like_r, r_picture
from statclf.plots.graphics.values import Values
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Trait

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIZE = (4.8, 4.8)


class RocExtras(TypedDict, total=False):
    """pROC's arguments for what is drawn beside the curve. `roc_extras.py` reads them."""

    identity: bool
    identity_col: Values
    identity_lty: Values
    identity_lwd: Values
    print_auc: bool
    print_auc_x: float
    print_auc_y: float
    print_auc_adj: Values
    print_auc_col: Values
    print_auc_cex: float
    print_auc_pattern: str
    print_thres: Values
    print_thres_pch: Values
    print_thres_adj: Values
    print_thres_col: Values
    print_thres_cex: float
    print_thres_pattern: str
    print_thres_best_method: str
    print_thres_best_weights: VectorLike
    grid: Values
    grid_col: Values
    grid_lty: Values
    grid_lwd: Values
    auc_polygon: bool
    auc_polygon_col: Values
    max_auc_polygon: bool
    max_auc_polygon_col: Values


class RocOptions(PlotOptions, RocExtras, total=False):
    """Every argument of the picture."""

    add: bool
    legacy_axes: bool
    type: str
    label: str


class _Scale(NamedTuple):
    """The coordinates of a picture, which its first curve sets for all."""

    whole: int  # 100 for percentages, and else 1
    is_mirrored: bool  # The x coordinate is 1 − specificity.

    @property
    def line_id(self) -> str:
        """Each curve carries this, so that one added later can find the scale."""
        return f"roc {self.whole}{' mirrored' * self.is_mirrored}"

    def placing(self, curve: Roc) -> Callable[[Any, Any], tuple[Any, Any]]:
        """A function from specificities and sensitivities in the curve's own unit to coordinates."""
        unit = self.whole / (100 if curve.percent else 1)

        def place(specificity: Any, sensitivity: Any) -> tuple[Any, Any]:
            x = unit * np.asarray(specificity)
            return self.whole - x if self.is_mirrored else x, unit * np.asarray(sensitivity)

        return place


@r_picture(
    "pROC::plot.roc",
    returns=NO_VALUE,
    traits=Trait.STARTS_PICTURE | Trait.IGNORES_NAMES,
    dropped="reuse.auc mar mgp",
)
def plot_roc(
    x: Roc | VectorLike | str,
    predictor: VectorLike | FrameLike | None = None,
    *,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    levels: VectorLike | None = None,
    percent: bool | None = None,
    direction: str | None = None,
    **options: Unpack[RocOptions],
) -> "Axes":
    """Draw a ROC curve as pROC does. `x` is a curve, or else the first arguments are those of `roc`.

    `add=True` draws on the current plot, in its coordinates. `col`, `lty` and `lwd` style the line. `legacy_axes` shows
    1 − specificity. `print_auc` writes the area at `print_auc_x` and `print_auc_y`, and `print_thres` marks the "best"
    threshold, or those that you give. `grid` and `auc_polygon` draw a grid and shade the area.

    >>> mtcars = data("mtcars")
    >>> ax = plot_roc(mtcars.am, mtcars.wt, col="blue", print_auc=True)
    >>> ax = plot_roc(roc(mtcars.am, mtcars.hp), col="red", add=True)
    """
    offered: dict[str, Any] = {"predictor": predictor, "data": data, "subset": subset, "levels": levels}
    offered |= {"percent": percent, "direction": direction}
    given = {name: value for name, value in offered.items() if value is not None}
    if not isinstance(x, Roc):
        x = roc(x, given.pop("predictor", None), **given)
    elif given:
        raise ArgumentError(f"The curve is already made, so give {next(iter(given))} to roc(), not to its plot.")
    return _draw(x, "plot_roc", options, like_proc=True)


def plot_curve(curve: Roc, *, label: str | None = None, add: bool = False, **options: object) -> "Axes":
    """What `plot` does with a curve. Curves on one Axes share a legend of their areas, in which `label` names each."""
    return _draw(curve, "plot", {**options, "label": label, "add": add}, like_proc=is_like_r())


def _draw(curve: Roc, function: str, options: Mapping[str, Any], *, like_proc: bool) -> "Axes":
    from statclf.plots.roc_extras import draw_above, draw_beneath
    from statclf.plots.shared_axes import axes_for_curve, curves_on, given_look, name_curves, usual_look

    options = {name: value for name, value in options.items() if value is not None}
    panel = Panel.of(function, options, RocOptions.__annotations__)
    if panel.log:
        raise StatclfError("A ROC curve starts at 0, so it cannot be drawn with log=.")
    pen = Pen.of(**pen_options({"lwd": 2, **options}))
    type = as_plot_type(options.get("type", "l"))
    add = as_flag(options.get("add", False), "add")
    ax = axes_for_curve(panel.ax, add, _SIZE)
    earlier = curves_on(ax, "roc")
    is_new = not (earlier or add)
    scale = _scale_for(curve, ax, earlier, options, like_proc=like_proc)
    if is_new:
        _start(ax, scale, as_flag(options.get("legacy_axes", False), "legacy_axes"), like_proc=like_proc)
    else:
        ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    if not add:
        panel.restyle(ax)
    look: dict[str, Any] = dict(pen.line())
    if not like_proc:
        look = usual_look(len(earlier)) | given_look(options.get("col"), options.get("lty"), options.get("lwd"))
    place = scale.placing(curve)
    draw_beneath(ax, curve, place, {"identity": is_new, "identity_lty": 1 if like_proc else 3} | options)
    x, y = place(curve.specificities, curve.sensitivities)
    name = _name_with_area(curve, options.get("label"))
    # Even a line that is not shown is drawn, since it carries the scale.
    ax.plot(x, y, label=name, gid=scale.line_id, visible=type == "l", **look)
    if type != "l":
        pen.draw(ax, x, y, type)
    draw_above(ax, curve, place, options, look["color"])
    has_legend = ax.get_legend() is not None and ax.get_legend().get_gid() == AUTOMATIC_LEGEND
    if has_legend or "label" in options or not like_proc:
        name_curves(ax, "roc", "lower right")
    return ax


def _scale_for(curve: Roc, ax: Any, earlier: list[Any], options: Mapping[str, Any], *, like_proc: bool) -> _Scale:
    """The scale of the curves that are there already, or else the one that this curve asks for."""
    is_mirrored = as_flag(options.get("legacy_axes", False), "legacy_axes") and not like_proc
    if not earlier:
        return _Scale(100 if curve.percent else 1, is_mirrored)
    _, whole, *mirrored = earlier[0].get_gid().split()
    if "legacy_axes" in options and not like_proc and is_mirrored != bool(mirrored):
        raise StatclfError("The curves on one Axes must agree in legacy_axes. Give it for the first curve only.")
    return _Scale(int(whole), bool(mirrored))


def _start(ax: Any, scale: _Scale, is_legacy: bool, *, like_proc: bool) -> None:
    """Set the limits of a new picture, and name its axes."""
    whole = scale.whole
    margin = whole * (0.04 if like_proc else 0.02)
    limits = (-margin, whole + margin)
    unit = " (%)" if whole == 100 else ""
    ax.set(xlim=limits if scale.is_mirrored else limits[::-1], ylim=limits, aspect="equal")
    ax.set(xlabel=f"{whole} − " * is_legacy + f"Specificity{unit}", ylabel=f"Sensitivity{unit}")
    if is_legacy and not scale.is_mirrored:
        ax.xaxis.set_major_formatter(lambda specificity, _: f"{round(whole - specificity, 10) + 0.0:g}")


def _name_with_area(curve: Roc, label: str | None) -> str:
    area = f"AUC {float(curve.auc):.1f}%" if curve.percent else f"AUC {float(curve.auc):.3f}"
    return area if label is None else f"{label}: {area}"
