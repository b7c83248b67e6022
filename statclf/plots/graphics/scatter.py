"""Points and lines: `plot` of your own data, `points`, `lines` and `curve`."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Unpack

import numpy as np

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, brief, warn
from statclf.evaluation.roc import Roc
from statclf.inputs.accepted import FrameLike, MatrixLike, Subset
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.vectors import as_count, as_number, as_numbers
from statclf.plots.canvas import name_ticks
from statclf.plots.graphics.coordinates import Coordinates, label_of, read_coordinates
from statclf.plots.graphics.panel import PEN_ARGUMENTS, Panel, PlotOptions, axes_to_add_to, check_options, pen_options
from statclf.plots.graphics.pens import Pen, PenOptions, as_plot_type
from statclf.plots.graphics.tolerance import is_like_r, like_r_if_recycled, r_picture
from statclf.plots.graphics.values import Values, is_grouping
from statclf.plots.roc import plot_roc
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Trait

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CURVE_POINTS = 10_000_000


def _pen_for(found: Coordinates, type: str, options: Mapping[str, object]) -> Pen:
    """With a formula, a style such as `col=Auto.origin` has a value for each row of the data, not of the subset."""
    count = len(found.x) if found.data_length is None else found.data_length
    # A line has the first of the styles, however many there are.
    pen = Pen.of(count if type in "pboh" else None, **pen_options(options))
    return pen if found.rows is None or not len(found.rows) else pen.for_rows(found.rows)


def scatter_plot(found: Coordinates, type: object, options: Mapping[str, object], function: str = "plot") -> "Axes":
    """Start a panel with these points or lines."""
    panel = Panel.of(function, options, PEN_ARGUMENTS)
    type = as_plot_type(type)
    pen = _pen_for(found, type, options)
    x, y = found.numbers()
    x = _positive(x, "x") if "x" in panel.log else x
    y = _positive(y, "y") if "y" in panel.log else y
    ax = panel.start(x, y, xlab=found.xlab, ylab=found.ylab)
    for axis, values in ((ax.xaxis, found.x), (ax.yaxis, found.y)):
        if is_grouping(values):
            levels = labels_of(as_factor(values, "The factor").categories)
            name_ticks(axis, levels, np.arange(1, len(levels) + 1))
    for way in found.dated:
        getattr(ax, f"{way}axis").axis_date()
    pen.draw(ax, x, y, type)
    return panel.finish(ax)


def _positive(values: np.ndarray, way: str) -> np.ndarray:
    if count := int((values <= 0).sum()):
        warn(f"The logarithmic axis leaves out {count} of the {way} values, which are not positive.")
    return np.where(values > 0, values, np.nan)


def _add(function: str, found: Coordinates, type: str, ax: "Axes | None", options: Mapping[str, object]) -> "Axes":
    check_options(function, options, PEN_ARGUMENTS)
    type = as_plot_type(type)
    pen = _pen_for(found, type, options)
    ax = axes_to_add_to(function, ax)
    pen.draw(ax, *found.numbers(), type)
    return ax


@r_picture(
    "graphics::points",
    returns=NO_VALUE,
    r_defaults=like_r_if_recycled,
    traits=Trait.IGNORES_NAMES | Trait.ADDS_TO_PICTURE,
    formula_formals="x data",
    among_columns="subset col pch cex bg lty lwd",
)
def points(
    x: Values | MatrixLike,
    y: Values = None,
    type: str = "p",
    *,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    ax: "Axes | None" = None,
    **options: Unpack[PenOptions],
) -> "Axes":
    """Add points to the current plot, styled by `col`, `pch`, `cex`, `lwd` and `bg`. `x` and `y` are as for `plot`.

    >>> errors = c(9, 4, 2, 3, 5)
    >>> ax = plot(errors, type="l")
    >>> ax = points(which_min(errors), min_(errors), col="red", cex=2, pch=20)
    """
    return _add("points", read_coordinates("points", x, y, data, subset), type, ax, options)


@r_picture(
    "graphics::lines",
    returns=NO_VALUE,
    r_defaults=like_r_if_recycled,
    traits=Trait.IGNORES_NAMES | Trait.ADDS_TO_PICTURE,
    formula_formals="x data",
    among_columns="subset col pch cex bg lty lwd",
)
def lines(
    x: Values | MatrixLike | Roc,
    y: Values = None,
    type: str = "l",
    *,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    ax: "Axes | None" = None,
    **options: Unpack[PenOptions],
) -> "Axes":
    """Add a line through the points in their order, styled by `col`, `lty` and `lwd`. A missing value breaks it.

    `x` may also be a curve from `roc`.

    >>> ax = plot(c(1, 2, 3), c(4, 6, 5))
    >>> ax = lines(c(1, 3), c(4.5, 5.5), col="blue", lty=2)
    """
    if isinstance(x, Roc):
        return plot_roc(x, y, type=type, add=True, data=data, subset=subset, ax=ax, **options)
    return _add("lines", read_coordinates("lines", x, y, data, subset), type, ax, options)


@r_picture("graphics::curve", traits=Trait.IGNORES_NAMES | Trait.STARTS_PICTURE, calls={"expr": None})
def curve(
    expr: Callable[[np.ndarray], Values],
    from_: float | None = None,
    to: float | None = None,
    n: int = 101,
    add: bool = False,
    type: str = "l",
    **options: Unpack[PlotOptions],
) -> "Axes | dict[str, np.ndarray]":
    """Draw a function, which is called once with a vector of `n` values from `from_` to `to`.

    The ends default to `xlim`, then with `add` to the range of the current plot, and otherwise to 0 and 1.

    R: `graphics::curve`, which takes an expression in x where this takes a function.

    >>> ax = curve(dnorm, -3, 3)
    >>> ax = curve(lambda x: dt(x, df=3), add=True, col="red")
    """
    if not callable(expr):
        raise StatclfError(f"curve() takes a function of one argument, such as lambda x: x**2, not {brief(expr)}.")
    panel = Panel.of("curve", options, PEN_ARGUMENTS)
    ax = axes_to_add_to("curve", panel.ax) if as_flag(add, "add") else None
    is_log = "x" in panel.log if ax is None else ax.get_xscale() == "log"
    ends = panel.limits.get("x", (0, 1) if ax is None else ax.get_xlim())
    first = ends[0] if from_ is None else as_number(from_, "from_")
    last = ends[1] if to is None else as_number(to, "to")
    if is_log and min(first, last) <= 0:
        raise StatclfError("from_ and to must be positive on a logarithmic axis.")
    x = (np.geomspace if is_log else np.linspace)(first, last, as_count(n, "n", 2, _MOST_CURVE_POINTS))
    with np.errstate(all="ignore"):
        y = as_numbers(expr(x.copy()), "The function's result")
    if len(y) != len(x):
        raise StatclfError(f"The function must return a value for each of the {len(x)} in x, but returned {len(y)}.")
    if ax is not None:
        _add("curve", Coordinates(x, y), type, ax, pen_options(options))
    else:
        name = label_of(expr, "curve", 0, "expr")
        ylab = name.partition(": ")[2] if name.startswith("lambda ") else "f(x)" if name == "expr" else f"{name}(x)"
        ax = scatter_plot(Coordinates(x, y, "x", ylab), type, options, "curve")
    return {"x": x, "y": y} if is_like_r() else ax
