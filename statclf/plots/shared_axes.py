"""Curves that share one Axes: each gets a style of its own, and a line in a common legend."""

from collections.abc import Callable, Mapping
from typing import Any

from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.inputs.vectors import one_dimensional
from statclf.plots.canvas import AUTOMATIC_LEGEND, legend, one_axes
from statclf.plots.devices import current_axes
from statclf.plots.graphics.pens import Pen
from statclf.plots.graphics.values import Values
from statclf.plots.marks import style

_STYLES = ("col", "lty", "lwd")


def axes_for_curve(ax: Any, add: bool, size: tuple[float, float]) -> Any:
    """The given Axes, or with `add` the current ones, or else new ones of this size."""
    return current_axes("plot") if as_flag(add, "add") and ax is None else one_axes(ax, size)


def curves_on(ax: Any, kind: str) -> list[Any]:
    """The lines that were drawn with this `kind` at the start of their id."""
    return [line for line in ax.lines if (line.get_gid() or "").startswith(kind)]


def given_look(col: Values, lty: Values, lwd: Values) -> dict[str, Any]:
    """matplotlib's arguments for those of R's styles that the user gave."""
    given = {"color": col, "linestyle": lty, "linewidth": lwd}
    look = Pen.of(col=col, lty=lty, lwd=lwd).line()
    return {name: value for name, value in look.items() if given[name] is not None}


def usual_look(index: int) -> dict[str, Any]:
    """The style of a curve that has so many before it."""
    look = style(index, 1)
    return {"color": look.color, "linestyle": look.linestyle}


def name_curves(ax: Any, kind: str, place: str) -> None:
    """Give the curves of this kind a legend of their labels, unless the user has made one."""
    present = ax.get_legend()
    if present is None or present.get_gid() == AUTOMATIC_LEGEND:
        lines = curves_on(ax, kind)
        legend(ax, lines, [line.get_label() for line in lines], loc=place)
        ax.get_legend().set_gid(AUTOMATIC_LEGEND)


def plot_named(
    draw: Callable[[object, dict[str, Any]], Any], curves: Mapping[object, object], options: Mapping[str, object]
) -> Any:
    """Draw each curve under its key. `col`, `lty` and `lwd` have one value, or one for each curve."""
    if "label" in options:
        raise StatclfError("The keys of the dict name its curves, so plot() takes no label with it.")
    styles = {name: _one_each(options[name], name, len(curves)) for name in _STYLES if options.get(name) is not None}
    ax = options.get("ax")
    for index, (key, curve) in enumerate(curves.items()):
        own = {name: values[index % len(values)] for name, values in styles.items()}
        # Each title that is given joins those that are there, so only the last curve brings them.
        is_last = index == len(curves) - 1
        common = {name: value for name, value in options.items() if is_last or name not in ("main", "sub")}
        ax = draw(curve, {**common, **own, "label": str(key), "ax": ax})
    return ax


def _one_each(style: object, name: str, count: int) -> Any:
    values = one_dimensional(style, name)
    if len(values) not in (1, count):
        raise StatclfError(f"{name} has {len(values)} values, but there are {count} curves. Give one, or one for each.")
    return values
