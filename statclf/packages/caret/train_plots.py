"""The pictures of a result of `train`, and of its `varImp`."""

from typing import Any, NamedTuple

import numpy as np

from statclf.errors import StatclfError, one_of
from statclf.inputs.vectors import as_count
from statclf.models.core.interface import level_of
from statclf.packages.caret.control import SCHEMES
from statclf.packages.caret.importance import Importance
from statclf.packages.caret.train_fit import Train, TrainEstimate
from statclf.plots.canvas import drawn, legend, name_axes, name_ticks, one_axes, several_axes, whole_ticks
from statclf.plots.drawers import drawer
from statclf.plots.marks import BLUE, GREY, ring, style


class TuningAxes(NamedTuple):
    """What a picture of the tuning shows, as columns of `results`, and the labels of its axes and legend."""

    along: str  # the parameter that has most values
    others: list[str]  # any other parameters that vary, with a line for each of their values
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
    along, *others = tuned
    y_label = f"{metric} ({SCHEMES[estimate.control.method]})"
    legend_title = ", ".join(parameters[name].label for name in others)
    return TuningAxes(along, others, metric, parameters[along].label, y_label, legend_title)


@drawer.register
def plot_training(fit: Train, *, metric: str | None = None, ax: Any = None) -> Any:
    """The mean `metric` against the parameter that has most values, with a line for each value of any other."""
    along, others, metric, x_label, y_label, legend_title = tuning_axes(fit, metric)
    results = fit.results
    ax = one_axes(ax)
    groups = dict(iter(results.groupby(others))) if others else {(): results}
    lines = []
    for place, rows in enumerate(groups.values()):
        colour = style(place, len(groups)).color if others else BLUE
        lines += ax.plot(rows[along].to_numpy(float), rows[metric].to_numpy(), "o-", color=colour, markersize=4)
    chosen = results.loc[fit.bestTune.index[0]]
    ring(ax, float(chosen[along]), chosen[metric])
    if others:
        labels = [", ".join(f"{value:.4g}" for value in values) for values in groups]
        legend(ax, lines, labels, legend_title)
    if (results[along] % 1 == 0).all():
        whole_ticks(ax.xaxis)
    name_axes(ax, x_label, y_label)
    return ax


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
