"""Values by group: each as a point, or their means as lines."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd

from statclf.base.applying import tapply
from statclf.base.flags import as_flag
from statclf.base.formula_variables import is_formula
from statclf.base.summaries import mean
from statclf.base.values import matrix_cells
from statclf.errors import one_of
from statclf.inputs.accepted import FrameLike, MatrixLike
from statclf.inputs.vectors import as_number
from statclf.plots.canvas import legend, name_ticks
from statclf.plots.graphics.boxes import grouped_values
from statclf.plots.graphics.coordinates import label_of
from statclf.plots.graphics.panel import PEN_ARGUMENTS, Panel, PlotOptions, axes_to_add_to, pen_options, title_text
from statclf.plots.graphics.pens import Pen, as_plot_type
from statclf.plots.graphics.tolerance import r_picture
from statclf.plots.graphics.values import Values
from statclf.random import uniforms
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Trait

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STACKED = 0.04  # between tied points, where the groups are 1 apart


@r_picture(
    "graphics::stripchart",
    returns=NO_VALUE,
    traits=Trait.STARTS_PICTURE | Trait.DRAWS,
    formula_formals="x data",
)
def stripchart(
    x: Values | MatrixLike,
    *,
    data: FrameLike | None = None,
    method: str = "overplot",
    jitter: float = 0.1,
    vertical: bool = False,
    add: bool = False,
    **options: Unpack[PlotOptions],
) -> "Axes":
    """Draw each value as a point, in a strip for its group. `x` is as for `boxplot`, and `col` has a colour a group.

    With `method="jitter"` the points are moved at random by up to `jitter`, and with "stack" ties are piled up.
    """
    panel = Panel.of("stripchart", options, PEN_ARGUMENTS)
    method = one_of(method, "method", ("overplot", "jitter", "stack"))
    groups = grouped_values(x, (), data, None)
    pen = Pen.of(**pen_options({"pch": 0, **options}))
    is_vertical = as_flag(vertical, "vertical")
    order = 1 if is_vertical else -1
    if as_flag(add, "add"):
        ax = axes_to_add_to("stripchart", panel.ax)
    else:
        across, up = ((0.6, len(groups.values) + 0.4), np.concatenate(groups.values))[::order]
        xlab, ylab = ("", groups.titles[1])[::order]
        ax = panel.start(across, up, xlab=xlab, ylab=ylab)
        name_ticks(ax.xaxis if is_vertical else ax.yaxis, groups.names or [""], np.arange(len(groups.values)) + 1)
    for at, values in enumerate(groups.values):
        # R draws a number for each value, but a formula has left out the missing ones by then.
        values = values[~np.isnan(values)] if is_formula(x) else values
        shifts = np.zeros(len(values))
        if method == "jitter":
            shifts = as_number(jitter, "jitter", 0) * (2 * uniforms(len(values)) - 1)
        elif method == "stack":
            shifts = _STACKED * pd.Series(values).groupby(values).cumcount().to_numpy()
        pen.for_rows(np.array([at])).points(ax, *(at + 1 + shifts, values)[::order])
    return panel.finish(ax)


@r_picture(
    "stats::interaction.plot",
    returns=NO_VALUE,
    traits=Trait.STARTS_PICTURE | Trait.IGNORES_NAMES,
    calls={"fun": None},
)
def interaction_plot(
    x_factor: Values,
    trace_factor: Values,
    response: Values,
    fun: Callable[..., object] = mean,
    type: str = "l",
    *,
    trace_label: str | None = None,
    **options: Unpack[PlotOptions],
) -> "Axes":
    """Draw the mean `response`, or another `fun` of it, against one factor, with a line for each level of another."""
    panel = Panel.of("interaction_plot", options, PEN_ARGUMENTS)
    type = as_plot_type(type)
    cells = matrix_cells(tapply(response, {"x": x_factor, "trace": trace_factor}, fun))
    means = cells.numbers().reshape(cells.shape, order="F")
    given = {"x_factor": x_factor, "trace_factor": trace_factor, "response": response}
    across, trace, up = (label_of(each, "interaction_plot", at, name) for at, (name, each) in enumerate(given.items()))
    pen = Pen.of(**pen_options({"lty": np.arange(means.shape[1], 0, -1), **options}))
    places = np.arange(1.0, len(means) + 1)
    ax = panel.start(places, means.ravel(), xlab=across, ylab=f"mean of {up}" if fun is mean else up)
    name_ticks(ax.xaxis, cells.texts_along(0), places)
    lines = [ax.plot(places, column, **pen.line(at))[0] for at, column in enumerate(means.T)]
    for at, column in enumerate(means.T if type in "pbo" else ()):
        pen.for_rows(np.array([at])).points(ax, places, column)
    legend(ax, lines, cells.texts_along(1), title_text(trace_label or trace, "trace_label"), loc="best")
    return panel.finish(ax)
