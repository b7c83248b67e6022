"""The pictures of a result of `train`, and of its `varImp`."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, one_of
from statclf.inputs.vectors import as_count
from statclf.models.core.interface import level_of
from statclf.packages.caret.control import SCHEMES
from statclf.packages.caret.importance import Importance
from statclf.packages.caret.train_fit import Train, TrainEstimate
from statclf.plots.canvas import drawn, legend, name_axes, name_ticks, several_axes, whole_ticks
from statclf.plots.drawers import drawer
from statclf.plots.marks import BLUE, GREY, ring, style

_MOST_PANELS = 36


class TuningAxes(NamedTuple):
    """What a picture of the tuning shows, as columns of `results`, and the labels of its axes and legend."""

    along: str  # the parameter that has most values
    by_line: str | None  # the next, with a line for each of its values
    by_panel: list[str]  # any others that vary, with a panel for each combination of their values
    metric: str
    x_label: str
    y_label: str
    legend_title: str


def tuning_axes(fit: Train, metric: str | None) -> TuningAxes:
    estimate = level_of(fit, TrainEstimate, "plot")
    parameters = estimate.method.parameters
    counts = fit.results[list(parameters)].nunique()
    tuned = list(counts[counts > 1].sort_values(ascending=False, kind="stable").index)
    if not tuned:
        raise StatclfError("No tuning parameter has more than one value, so there is nothing to draw.")
    metric = fit.metric if metric is None else one_of(metric, "metric", list(fit.perfNames))
    along = tuned[0]
    by_line = tuned[1] if len(tuned) > 1 else None
    y_label = f"{metric} ({SCHEMES[estimate.control.method]})"
    legend_title = "" if by_line is None else parameters[by_line].label
    return TuningAxes(along, by_line, tuned[2:], metric, parameters[along].label, y_label, legend_title)


@drawer.register
def plot_training(fit: Train, *, metric: str | None = None, ax: Any = None) -> Any:
    """The mean `metric` against the parameter that has most values. A second has lines, and any others have panels."""
    shown = tuning_axes(fit, metric)
    results = fit.results
    panels = dict(iter(results.groupby(shown.by_panel))) if shown.by_panel else {(): results}
    if len(panels) > _MOST_PANELS:
        raise StatclfError(f"The picture would have {len(panels)} panels. Draw a part of the fit's results yourself.")
    columns = min(results[shown.by_panel[-1]].nunique(), 4) if shown.by_panel else 1
    axes = several_axes(ax, len(panels), columns, (6.4, 4.4) if len(panels) == 1 else (4.0, 3.2))
    line_values = [] if shown.by_line is None else sorted(results[shown.by_line].unique())
    lines: dict[float, Any] = {}
    for panel, (values, rows) in zip(axes, panels.items(), strict=True):
        lines |= _draw_lines(panel, rows, shown, line_values)
        if (chosen := fit.bestTune.index[0]) in rows.index:
            ring(panel, float(rows.at[chosen, shown.along]), rows.at[chosen, shown.metric])
        panel.update_datalim(results[[shown.along, shown.metric]].dropna().to_numpy(float))  # They share one scale.
        if (results[shown.along] % 1 == 0).all():
            whole_ticks(panel.xaxis)
        title = ", ".join(f"{name} = {value:.4g}" for name, value in zip(shown.by_panel, values, strict=True))
        name_axes(panel, shown.x_label, shown.y_label, title)
    if line_values:
        labels = [f"{value:.4g}" for value in line_values]
        legend(axes[:columns][-1], [lines[value] for value in line_values], labels, shown.legend_title)
    return drawn(axes)


def _draw_lines(ax: Any, rows: pd.DataFrame, shown: TuningAxes, line_values: list[float]) -> dict[float, Any]:
    """Draw one panel's lines, and return them by their values. A value has the same colour in every panel."""
    groups = {0.0: rows} if shown.by_line is None else dict(iter(rows.groupby(shown.by_line)))
    lines = {}
    for value, points in groups.items():
        colour = style(line_values.index(value), len(line_values)).color if line_values else BLUE
        points = points.sort_values(shown.along)
        x = points[shown.along].to_numpy(float)
        [lines[value]] = ax.plot(x, points[shown.metric].to_numpy(), "o-", color=colour, markersize=4)
    return lines


@drawer.register
def plot_importance(found: Importance, top: float | None = None, *, ax: Any = None) -> Any:
    """A needle for each of the `top` predictors, by default all, with a panel for each class that has a column."""
    table = found.ranked().iloc[: None if top is None else as_count(top, "top")]
    count = table.shape[1]
    size = (6.4 if count == 1 else 3.2, float(np.clip(1.4 + 0.25 * len(table), 2.4, 12)))
    axes = several_axes(ax, count, min(count, 3), size)
    places = np.arange(len(table))
    for panel, (name, values) in zip(axes, table.items(), strict=False):
        panel.hlines(places, 0, values.to_numpy(), color=GREY)
        panel.plot(values.to_numpy(), places, "o", color=BLUE, markersize=5)
        panel.update_datalim([(np.nan_to_num(table.max(axis=None)), 0)])  # The panels share one scale.
        name_ticks(panel.yaxis, list(map(str, table.index)), most=60)
        panel.set_ylim(len(table) - 0.5, -0.5)
        name_axes(panel, "Importance", "", str(name) if count > 1 else "")
    return drawn(axes)
