"""The regions in which a classifier predicts each class."""

import math
from typing import Any

import numpy as np

from statclf.arguments import checks_arguments
from statclf.errors import StatclfError
from statclf.inputs.vectors import as_number
from statclf.models.descent.perceptron import PerceptronFit
from statclf.plots.canvas import LITERAL, caption, legend, legend_width, library, name_axes, one_axes, space_ticks
from statclf.plots.columns import Column, factor_column
from statclf.plots.marks import marker_keys, points, style
from statclf.plots.predictions import Model, warnings_of_a_plot
from statclf.plots.variables import Variables

_FINEST, _COARSEST = 250, 30  # cells along an axis
_MOST_VALUES = 10_000_000  # in the grid's rows or in their scores, which makes it coarser for a wide model
_MOST_UNNAMED = 7  # regions that their colours alone tell apart


@checks_arguments
def plot_boundary(
    fit: Any,
    x: str | None = None,
    y: str | None = None,
    *,
    at: Any = None,
    threshold: float | None = None,
    s: Any = None,
    ax: Any = None,
) -> Any:
    """Shade the region of each class under the rows of the fit, and return the Axes.

    `x` and `y` name columns of the data, and may be left out if the classifier has only one or two. Other variables
    are held at their median or commonest level, or as in `at={"name": value}`. Of two classes, the second is predicted
    where its probability exceeds `threshold`, by default 0.5. `s` is the lambda of a `glmnet` or `cv_glmnet` fit.

    R: none; nearest is `klaR::partimat`.

    >>> ax = plot_boundary(qda("Species ~ Petal.Length + Petal.Width", data=data("iris")))
    >>> ax.get_xlabel()
    'Petal.Length'
    """
    model = Model.of(fit, s, "plot_boundary")
    if model.classes is None:
        raise StatclfError(f"plot_boundary() needs a classifier, but {model.response} is numeric. Use plot_effect().")
    classes, variables, shift = model.classes, model.variables, _threshold_shift(model, threshold)
    varying, observed = _axes_variables(variables, x, y), model.observed()
    observed = observed.argmax(axis=1) if observed.ndim == 2 else observed
    held = variables.held(varying, at)
    cells = int(np.clip(math.sqrt(_MOST_VALUES / max(len(variables.columns), len(classes))), _COARSEST, _FINEST))
    # With one variable, each class has a strip of its own.
    across, up = (*varying, factor_column(model.response, observed, classes))[:2]
    edges = [_edges(column, cells, variables) for column in (across, up)]
    centres = [(each[1:] + each[:-1]) / 2 for each in edges]
    grid = {
        each.name: places.ravel() for each, places in zip(varying, np.meshgrid(*centres[: len(varying)]), strict=True)
    }
    with warnings_of_a_plot():
        scores = model.scores(variables.new_rows(held | grid)).reshape(-1, len(centres[0]), len(classes)) + shift
    scores = np.broadcast_to(scores, (len(centres[1]), *scores.shape[1:]))

    ax = one_axes(ax, (5.8 + legend_width(classes), 4.8 if len(varying) == 2 else min(2.4 + 0.35 * len(classes), 7)))
    _shade(ax, edges, centres, scores, classes)
    points(ax, across.jittered(), up.jittered(skip=1), observed, classes)
    ax.set(xlim=across.limits(), ylim=up.limits())
    across.mark(ax.xaxis)
    up.mark(ax.yaxis)
    name_axes(ax, across.name, up.name)
    space_ticks(ax)
    caption(ax, "" if threshold is None else f"Threshold = {threshold:g}", variables.held_text(held))
    tints = [library("patches").Patch(facecolor=_tint(at, len(classes))) for at in range(len(classes))]
    legend(ax, list(zip(tints, marker_keys(len(classes)), strict=True)), classes, model.response)
    return ax


def _axes_variables(variables: Variables, x: Any, y: Any) -> list[Column]:
    if x is None and y is None:
        if len(variables.predictors) not in (1, 2):
            advice = 'Name two for the axes, as in plot_boundary(fit, "{}", "{}"). ' if variables.predictors else ""
            raise StatclfError(
                f"The fit has {len(variables.predictors)} variables. {advice.format(*variables.predictors)}"
                f"{variables.choices}"
            )
        return [variables.columns[name] for name in variables.predictors]
    chosen = [variables.named(x, "x")] + ([] if y is None else [variables.named(y, "y")])
    if x == y:
        raise StatclfError(f"x and y must be two different variables, but both are {x}.")
    return chosen


def _threshold_shift(model: Model, threshold: Any) -> Any:
    """What to add to the log probabilities, so that the two classes tie at the threshold."""
    if threshold is None:
        return 0.0
    if len(model.classes or ()) != 2 or isinstance(model.fit, PerceptronFit):
        raise StatclfError("threshold applies only to a fit that gives the probabilities of two classes.")
    if not 0 < as_number(threshold, "threshold") < 1:
        raise StatclfError(f"threshold must lie between 0 and 1, not {threshold}.")
    return -np.log([1 - threshold, threshold])


def _edges(column: Column, cells: int, variables: Variables) -> np.ndarray:
    if column.is_factor:
        cells = len(column.levels) * math.ceil(cells / len(column.levels))
    return np.linspace(*column.limits(0 if column.name in variables.bounded else 0.05), cells + 1)


def _tint(index: int, count: int) -> tuple[float, ...]:
    return tuple(0.78 + 0.22 * np.array(library("colors").to_rgb(style(index, count).color)))


def _shade(ax: Any, edges: list[np.ndarray], centres: list[np.ndarray], scores: np.ndarray, classes: list[str]) -> None:
    """The regions, with a line round each. Where a transform is undefined, nothing is predicted."""
    count = len(classes)
    winners = np.ma.masked_array(scores.argmax(axis=2), np.isnan(scores).any(axis=2))
    colours = library("colors").ListedColormap([_tint(index, count) for index in range(count)])
    ax.pcolormesh(*edges, winners, cmap=colours, vmin=-0.5, vmax=count - 0.5, rasterized=True, zorder=0)
    present = np.unique(winners.compressed())
    if len(present) < 2:
        return
    second, best = np.moveaxis(np.sort(scores, axis=2)[..., -2:], 2, 0)
    for index in present[:-1]:
        wins = winners.filled(-1) == index
        # A tie goes to the first class, so no lead is exactly zero.
        lead = np.where(wins, best - second + 1e-9, scores[..., index] - best - 1e-9)
        ax.contour(*centres, np.ma.masked_invalid(lead), [0], colors="0.25", linewidths=0.8, zorder=1.8)
    if count > _MOST_UNNAMED:
        _name_regions(ax, centres, winners.filled(-1), classes)


def _name_regions(ax: Any, centres: list[np.ndarray], winners: np.ndarray, classes: list[str]) -> None:
    """At the point of each region that lies farthest from its edge, if the name fits there."""
    from scipy import ndimage

    box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 1}
    for index in np.unique(winners[winners >= 0]):
        depth = ndimage.distance_transform_edt(np.pad(winners == index, 1))[1:-1, 1:-1]
        row, column = np.unravel_index(depth.argmax(), depth.shape)
        if depth[row, column] / winners.shape[1] > 0.015 + 0.006 * len(classes[index]):
            place = centres[0][column], centres[1][row]
            ax.text(
                *place, classes[index], ha="center", va="center", fontsize="small", color="black", bbox=box, **LITERAL
            )
