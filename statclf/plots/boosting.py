"""The pictures of a `gbm`: the bars of its summary, its partial dependence, and its errors by iteration.

The *partial dependence* on some predictors is the model's mean prediction at each place of a grid of their values,
where the mean is over the other predictors.
"""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from statclf.base.console import message
from statclf.base.flags import as_flag
from statclf.errors import ArgumentError, StatclfError, UnsupportedError, one_of, suggestion
from statclf.inputs.accepted import VectorLike
from statclf.inputs.vectors import as_count
from statclf.limits import MAX_CELLS
from statclf.models.boosting.estimate import GbmEstimate, Variable
from statclf.models.boosting.gbm import as_boosted
from statclf.models.boosting.gbm_fit import Gbm, Influences
from statclf.models.core.interface import level_of
from statclf.plots import marks
from statclf.plots.canvas import (
    LITERAL,
    drawn,
    ink,
    legend,
    legend_width,
    name_axes,
    name_ticks,
    one_axes,
    several_axes,
    whole_ticks,
)
from statclf.plots.graphics.bars import barplot
from statclf.rlang.kinds import COUNT
from statclf.rlang.records import r_function

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PANELS = 16
_PANEL_SIZE = (4.4, 3.4)


def plot_influences(influences: Influences, *, ax: Any = None, **options: Any) -> Any:
    """A horizontal bar for each predictor. The `options` are those of `barplot`."""
    bars = influences.bars
    ax = one_axes(ax, (6.4, float(np.clip(1 + 0.2 * len(bars), 3, 10))))
    usual: dict[str, Any] = {"col": marks.BLUE, "xlab": "Relative influence", "las": 1}
    return barplot(bars.iloc[::-1], horiz=True, ax=ax, **usual | options)


# Partial dependence


def plot_partial(
    fit: Gbm,
    i_var: VectorLike | str | float | None = None,
    n_trees: float | None = None,
    continuous_resolution: float = 100,
    return_grid: bool = False,
    type: str = "link",
    *,
    contour: bool = False,
    i: VectorLike | str | float | None = None,
    ax: Any = None,
) -> Any:
    """The partial dependence on one or two predictors, which `i_var` names or numbers from 1. The book calls it `i`.

    A number is taken at `continuous_resolution` points of its range. `return_grid` gives the values as a frame, for any
    number of predictors, and draws nothing. `contour` adds lines to the picture of two numbers.
    """
    estimate = level_of(fit, GbmEstimate, "plot")
    if i is not None and i_var is not None:
        raise ArgumentError("i is short for i_var. Give only one of them.")
    places = _chosen_places(estimate.variables, i if i_var is None else i_var)
    count = fit.n_trees if n_trees is None else estimate.count_within(n_trees)
    type = one_of(type, "type", ("link", "response"))
    wants_grid = as_flag(return_grid, "return_grid")
    if len(places) > 2 and not wants_grid:
        raise UnsupportedError("plot draws one or two predictors of a gbm. For more, give return_grid=True.")
    variables = [estimate.variables[place] for place in places]
    points = _points(variables, as_count(continuous_resolution, "continuous_resolution", 2))
    values = estimate.partial_scores(dict(zip(places, points, strict=True)), count)
    if type == "response":
        values = estimate.loss.means(values)
    classes = estimate.classes.groups if estimate.classes and len(values) > 1 else [""]
    if wants_grid:
        return _grid_frame(variables, points, values, classes)
    label = _value_label(estimate, fit.response_name, type)
    if len(places) == 1:
        ax = one_axes(ax, (6.4 + legend_width(classes), 4.4))
        _draw_curves(ax, variables[0], points[0], values, classes, fit.response_name)
        name_axes(ax, variables[0].name, label)
        return ax
    axes = _panel_for_each_class(ax, classes, variables[1])
    for panel, name, own in zip(axes, classes, values, strict=True):
        _draw_pair(panel, variables, points, own.reshape(len(points[1]), -1), label, as_flag(contour, "contour"))
        if name:
            panel.set_title(name, fontsize="medium", **LITERAL)
    return drawn(axes)


def _chosen_places(variables: list[Variable], chosen: VectorLike | str | float | None) -> list[int]:
    """The places, from 0, of the predictors that the user has named or has numbered from 1."""
    names = [variable.name for variable in variables]
    places = []
    for each in np.ravel(np.array(1 if chosen is None else chosen, dtype=object)):
        if not isinstance(each, str):
            places.append(as_count(each, "i_var, which counts the predictors from 1,", 1, len(names)) - 1)
        elif each in names:
            places.append(names.index(each))
        else:
            raise StatclfError(f"i_var names '{each}', which is not a predictor of the fit.{suggestion(each, names)}")
    if not places or len(set(places)) < len(places):
        raise StatclfError("i_var must have at least one predictor, and none twice.")
    return places


def _points(variables: list[Variable], resolution: int) -> list[np.ndarray]:
    """For each predictor the codes of its levels, or evenly spaced numbers from its least to its greatest."""
    size = math.prod(resolution if each.levels is None else len(each.levels) for each in variables)
    # The frame has a column for each predictor, and finding its values takes a few more.
    if size * (len(variables) + 4) > MAX_CELLS:
        raise StatclfError(f"The grid would have {size:,} places, which is too many. Lower continuous_resolution.")
    points = []
    for name, levels, _, deciles in variables:
        if np.isnan(deciles).any():
            raise StatclfError(f"The predictor {name} is missing in every row of the fit, so it has no range to draw.")
        points.append(np.linspace(deciles[0], deciles[-1], resolution) if levels is None else np.arange(len(levels)))
    return points


def _grid_frame(
    variables: list[Variable], points: list[np.ndarray], values: np.ndarray, classes: list[str]
) -> pd.DataFrame:
    """R's grid: a column for each predictor, and then "y", or for the multinomial loss "y.class" for each class."""
    columns = []
    for variable, grid in zip(variables, np.meshgrid(*points, indexing="ij"), strict=True):
        flat = grid.ravel(order="F")
        column = flat if variable.levels is None else pd.Categorical.from_codes(flat, pd.Index(variable.levels))
        columns.append(pd.Series(column, name=variable.name))
    columns += [pd.Series(own, name=f"y.{name}" if name else "y") for name, own in zip(classes, values, strict=True)]
    return pd.concat(columns, axis=1).set_axis(pd.RangeIndex(1, values.shape[1] + 1))


def _value_label(estimate: GbmEstimate, response: str, type: str) -> str:
    if estimate.classes is None:
        return response
    is_of_each_class = len(estimate.boosted.trees[0]) > 1
    event = "each class" if is_of_each_class else f"{response} = {estimate.classes.groups[1]}"
    return f"Probability of {event}" if type == "response" else f"Link for {event}"


def _panel_for_each_class(ax: Any, classes: list[str], second: Variable) -> list[Any]:
    if len(classes) > _MOST_PANELS:
        raise StatclfError(f"There are {len(classes)} classes, too many for a panel each. Give return_grid=True.")
    width, height = (6.4, 4.4) if len(classes) == 1 else _PANEL_SIZE
    room = legend_width(second.levels) if second.levels else 0
    return several_axes(ax, len(classes), min(len(classes), 3), (width + room, height))


def _draw_curves(ax: Any, along: Variable, points: np.ndarray, curves: np.ndarray, names: list[str], by: str) -> None:
    """A line for each of the `curves`, or points along a factor. If there are several, a legend has their `names`."""
    handles = []
    for place, curve in enumerate(curves):
        look = marks.style(place, len(curves))
        pen = {"linestyle": look.linestyle} if along.levels is None else {"marker": look.marker, "linestyle": ""}
        handles += ax.plot(points, curve, color=look.color, **pen)
    if along.levels is not None:
        name_ticks(ax.xaxis, along.levels)
        ax.set_xlim(-0.5, len(points) - 0.5)
    if len(curves) > 1:
        legend(ax, handles, names, by)


def _draw_pair(
    ax: Any, variables: list[Variable], points: list[np.ndarray], values: np.ndarray, label: str, has_contours: bool
) -> None:
    """Colours for two numbers, and else a curve for each level of a factor. `values` has a column for each x."""
    first, second = variables
    if second.levels is not None:
        _draw_curves(ax, first, points[0], values, list(second.levels), second.name)
        name_axes(ax, first.name, label)
    elif first.levels is not None:
        _draw_pair(ax, [second, first], points[::-1], values.T, label, has_contours)
    else:
        cells = ax.pcolormesh(*points, values, cmap="viridis", shading="nearest", rasterized=True)
        ax.figure.colorbar(cells, ax=ax).set_label(label, **LITERAL)
        if has_contours and np.ptp(values):
            ax.contour(*points, values, colors="white", linewidths=0.6)
        name_axes(ax, first.name, second.name)


# The best number of trees


@r_function("gbm::gbm.perf", returns=COUNT)
def gbm_perf(
    object: Gbm,
    plot_it: bool = True,
    oobag_curve: bool = False,
    overlay: bool = True,
    method: str | None = None,
    *,
    ax: "Axes | None" = None,
) -> int:
    """The best number of trees for a `gbm`, and with `plot_it` a picture of its errors by iteration.

    `method` is "test" for the rows that `train_fraction` held out, "cv" for `cv_folds`, or "OOB" for the rows outside
    each tree's bag, which tends to choose too few. By default it is the first of these that the fit has. `oobag_curve`
    draws the out-of-bag improvements in a second picture, and with `overlay` their running total in the first too.

    >>> fit = gbm("mpg ~ weight + year", "gaussian", data("Auto"), n_trees=8, cv_folds=2)
    >>> gbm_perf(fit, plot_it=False)
    8
    """
    fit = as_boosted(object, "gbm_perf")
    estimate = level_of(fit, GbmEstimate, "gbm_perf")
    best_by_method = {"test": estimate.best_by_test, "cv": estimate.best_by_cv}
    if method is None:
        method = next((name for name, best in best_by_method.items() if best), "OOB")
    method = one_of(method, "method", ("OOB", *best_by_method))
    draws = as_flag(plot_it, "plot_it")
    draws_improvements = as_flag(oobag_curve, "oobag_curve") and draws
    smooth = _smoothed_improvements(fit) if method == "OOB" or draws_improvements else np.empty(0)
    if method == "OOB":
        message('OOB tends to underestimate the best number of trees. cv_folds and method="cv" usually choose better.')
        best: int | None = int(np.cumsum(smooth).argmax()) + 1
    else:
        best = best_by_method[method]
    if best is None:
        needed = "a train_fraction below 1" if method == "test" else "cv_folds of 2 or more"
        raise StatclfError(f'method="{method}" needs a gbm that was fitted with {needed}.')
    if draws:
        ax = _draw_errors(one_axes(ax, (7.6, 4.4)), fit, estimate.loss.title, best)
    if draws_improvements:
        _draw_improvements(ax if as_flag(overlay, "overlay") else None, fit, smooth, estimate.loss.title, best)
    return best


def _smoothed_improvements(fit: Gbm) -> np.ndarray:
    """The out-of-bag improvements are noisy. Their smooth has about as many parameters as that which R reports."""
    from statclf.numerics.lowess import lowess

    improvements = fit.oobag_improve
    if np.isnan(improvements).any():
        raise StatclfError("With bag_fraction=1 no row is out of the bag. Choose the number of trees by cv_folds.")
    if len(improvements) < 4:
        return improvements
    parameters = np.clip(len(improvements) / 10, 4, 50)
    return lowess(np.arange(len(improvements), dtype=float), improvements, 0, span=2 / parameters)[1]


def _draw_errors(ax: Any, fit: Gbm, title: str, best: int) -> Any:
    """The errors in R's colours: black for training, red for the held-out rows and green for cross-validation."""
    iterations = np.arange(1, fit.n_trees + 1)
    curves = [
        ("Training", fit.train_error, ink(ax)),
        ("Test", fit.valid_error, marks.RED),
        ("Cross-validation", fit.cv_error, "#009E73"),
    ]
    handles = {}
    for name, errors, colour in curves:
        if errors is not None and not np.isnan(errors).all():
            [handles[name]] = ax.plot(iterations, errors, color=colour)
    handles[f"Best: {best}"] = ax.axvline(best, color=marks.BLUE, linestyle="--")
    legend(ax, list(handles.values()), list(handles), loc="best")
    whole_ticks(ax.xaxis)
    name_axes(ax, "Iteration", title)
    return ax


def _draw_improvements(errors_ax: Any, fit: Gbm, smooth: np.ndarray, title: str, best: int) -> None:
    """A new picture of the improvements and their smooth. Their running total goes on `errors_ax`, if there is one."""
    iterations = np.arange(1, fit.n_trees + 1)
    if errors_ax is not None:
        totals_ax = errors_ax.twinx()
        totals_ax.plot(iterations, np.cumsum(smooth), color=marks.BLUE)
        totals_ax.set_ylabel("Total OOB improvement", color=marks.BLUE)
    ax = one_axes(None)
    ax.plot(iterations, fit.oobag_improve, color=ink(ax), linewidth=0.8)
    ax.plot(iterations, smooth, color=marks.RED)
    ax.axhline(0, color=marks.GREY, linewidth=0.8)
    ax.axvline(best, color=marks.BLUE, linestyle="--")
    whole_ticks(ax.xaxis)
    name_axes(ax, "Iteration", f"OOB change in {title}")
