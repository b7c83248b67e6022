"""The regions in which a classifier predicts each class."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from statclf.arguments import public_function
from statclf.errors import StatclfError, listing
from statclf.inputs.accepted import Scalar
from statclf.inputs.vectors import as_number
from statclf.models.core.fit import Fit
from statclf.models.core.interface import HoldsFit, has_level
from statclf.models.core.levels import GivesMeans, IsPath
from statclf.plots.canvas import (
    LITERAL,
    caption,
    ink,
    legend,
    legend_width,
    name_axes,
    one_axes,
    plain_log_ticks,
    space_ticks,
)
from statclf.plots.devices import library
from statclf.plots.marks import GREY, marker_keys, points, style
from statclf.rlang.deparser import quoted_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from statclf.plots.columns import Column
    from statclf.plots.predictions import PlottedModel
    from statclf.plots.variables import PlotVariables

# The most and the fewest cells along an axis.
_FINEST = 250
_COARSEST = 30
_LINES = ("--", "-", ":", "-.", (0, (6, 1, 1, 1, 1, 1)))  # of overlaid fits. As in the book, the first is dashed.
_MOST_VALUES = 10_000_000  # in the grid's rows or in their scores, which makes it coarser for a wide model
_MOST_UNNAMED = 7  # regions that their colours alone tell apart


@public_function
def plot_boundary(
    fit: Fit | HoldsFit | Mapping[str, Fit],
    x: str | None = None,
    y: str | None = None,
    *,
    at: Mapping[str, Scalar] | None = None,
    threshold: float | None = None,
    s: float | str | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Shade the region of each class under the rows of the fit, and return the Axes.

    `x` and `y` name columns of the data, and may be left out if the classifier has only one or two. Other variables
    are held at their median or commonest level, or as in `at={"name": value}`. Of two classes, the second is predicted
    where its probability exceeds `threshold`, by default the model's own `cutoff` or else 0.5. `s` is the lambda of a
    `glmnet` or `cv_glmnet` fit.

    A dict of fits overlays their boundaries, on the rows of the first that has any. With one predictor it draws each
    class's histogram, and the normal densities of the first model that has them. A variable that enters only by its
    logarithm gets a log axis.

    R: none; nearest is `klaR::partimat`.

    >>> ax = plot_boundary(qda("Species ~ Petal.Length + Petal.Width", data=data("iris")))
    >>> ax.get_xlabel()
    'Petal.Length'
    """
    from statclf.plots.columns import factor_column

    if isinstance(fit, Mapping):
        if not fit:
            raise StatclfError("The dict of fits is empty.")
        if s is not None and not any(has_level(each, IsPath) for each in fit.values()):
            raise StatclfError("s is the lambda of a glmnet or cv_glmnet fit, and does not apply to any of these.")
        models = {str(name): _classifier(each, s if has_level(each, IsPath) else None) for name, each in fit.items()}
        return _overlay(models, x, y, at, threshold, ax)
    model = _classifier(fit, s)
    classes = model.classes or []
    variables = model.variables
    varying = _axes_variables(variables, x, y)
    observed = _observed_classes(model)
    if len(varying) == 1 and variables.used is None:
        return _overlay({"boundary": model}, x, y, at, threshold, ax)
    held = variables.held(varying, at)
    # With one variable, each class has a strip of its own.
    across, up = (*varying, factor_column(model.response, observed, classes))[:2]
    edges = [grid_edges(column, _cells(model), variables) for column in (across, up)]
    centres = [(each[1:] + each[:-1]) / 2 for each in edges]
    scores = grid_scores(model, held, varying, centres, threshold)
    scores = np.broadcast_to(scores, (len(centres[1]), *scores.shape[1:]))

    ax = one_axes(ax, (5.8 + legend_width(classes), 4.8 if len(varying) == 2 else min(2.4 + 0.35 * len(classes), 7)))
    shade(ax, edges, centres, scores, classes)
    if variables.used is not None:
        points(ax, across.jittered(), up.jittered(skip=1), observed, classes)
    set_axes(ax, across, up, variables)
    caption(ax, _threshold_text({"": model}, threshold), variables.held_text(held))
    tints = [library("patches").Patch(facecolor=tint(at, len(classes))) for at in range(len(classes))]
    legend(ax, list(zip(tints, marker_keys(len(classes)), strict=True)), classes, model.response)
    return ax


def _classifier(fit: object, s: float | str | None) -> "PlottedModel":
    from statclf.plots.predictions import PlottedModel

    model = PlottedModel.of(fit, s, "plot_boundary")
    if model.classes is None:
        raise StatclfError(f"plot_boundary() needs a classifier, but {model.response} is numeric. Use plot_effect().")
    return model


def _observed_classes(model: "PlottedModel") -> np.ndarray:
    observed = model.observed()
    return observed.argmax(axis=1) if observed.ndim == 2 else observed


def _cells(model: "PlottedModel") -> int:
    width = max(len(model.variables.columns), len(model.classes or ()))
    return int(np.clip(math.sqrt(_MOST_VALUES / width), _COARSEST, _FINEST))


def grid_scores(
    model: "PlottedModel",
    held: dict[str, float],
    varying: "list[Column]",
    centres: list[np.ndarray],
    threshold: float | None,
) -> np.ndarray:
    """By row of the grid, column and class. A model that lacks one of the variables is flat along it."""
    from statclf.plots.predictions import warnings_of_a_plot

    shift = _threshold_shift(model, threshold)
    places: dict[str, Any] = dict(held)
    for column, grid in zip(varying, np.meshgrid(*centres[: len(varying)]), strict=True):
        own = model.variables.columns.get(column.name, column)
        if own.is_factor != column.is_factor or (own.is_factor and own.labels != column.labels):
            raise StatclfError(f"The fits do not take {column.name} alike, so they cannot share an axis for it.")
        places[column.name] = grid.ravel()
    with warnings_of_a_plot():
        rows = model.frame(places)
        scores = model.scores(rows)
        codes = model.estimate.own_classes(rows) if threshold is None else None
    if codes is not None:
        scores = _won_by(rows.padded(codes, -1)[0], scores)
    return scores.reshape(-1, len(centres[0]), scores.shape[1]) + shift


def _won_by(codes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The scores, with each row's best and that of the class in `codes` swapped, so that this class wins."""
    rows = np.flatnonzero((codes >= 0) & (codes != scores.argmax(axis=1)))
    leaders = scores[rows].argmax(axis=1)
    swapped = scores.copy()
    swapped[rows, leaders] = scores[rows, codes[rows]]
    swapped[rows, codes[rows]] = np.nextafter(scores[rows, leaders], np.inf)  # The least step up breaks a tie.
    return swapped


def set_axes(ax: "Axes", across: "Column", up: "Column", variables: "PlotVariables") -> None:
    for axis, column in (("x", across), ("y", up)):
        if column.name in variables.logged:
            low, high = _log_limits(column)
            ax.set(**{f"{axis}scale": "log", f"{axis}lim": (low, high)})
            plain_log_ticks(getattr(ax, f"{axis}axis"), high / low)
        else:
            ax.set(**{f"{axis}lim": column.limits()})
    across.mark(ax.xaxis)
    up.mark(ax.yaxis)
    name_axes(ax, across.name, up.name)
    space_ticks(ax)


def _overlay(
    models: "dict[str, PlottedModel]", x: str | None, y: str | None, at: Any, threshold: float | None, ax: Any
) -> "Axes":
    base = next((each for each in models.values() if each.variables.used is not None), next(iter(models.values())))
    variables = base.variables
    classes = base.classes or []
    varying = _axes_variables(variables, x, y)
    cells = _FINEST**2 // 20 if len(varying) == 1 else min(map(_cells, models.values()))
    edges = [grid_edges(column, cells, variables) for column in varying]
    centres = [(each[1:] + each[:-1]) / 2 for each in edges]
    held = variables.held(varying, at)
    ax = one_axes(ax, (5.8 + legend_width([*classes, *models]), 4.8))
    keys = []
    for number, (name, model) in enumerate(models.items()):
        own_held = _held_alike(name, model, base, varying, held)
        scores = grid_scores(model, own_held, varying, centres, threshold)
        line = {"color": ink(ax), "linestyle": _LINES[number % len(_LINES)], "linewidth": 1.5}
        if len(varying) == 1:
            for place in _crossings(centres[0], scores[0]):
                ax.axvline(place, **line)
        else:
            _outline(ax, centres, scores, colors=[line["color"]], linestyles=[line["linestyle"]], linewidths=1.5)
        keys.append(library("lines").Line2D([], [], **line))
    if len(varying) == 1:
        class_keys = _distributions(ax, list(models.values()), base, varying[0], centres[0])
    else:
        class_keys = marker_keys(len(classes)) if variables.used is not None else []
        if class_keys:
            points(ax, varying[0].jittered(), varying[1].jittered(skip=1), _observed_classes(base), classes)
        set_axes(ax, varying[0], varying[1], variables)
    caption(ax, _threshold_text(models, threshold), variables.held_text(held))
    legend(ax, [*keys, *class_keys], [*models, *classes[: len(class_keys)]])
    return ax


def _held_alike(
    name: str, model: "PlottedModel", base: "PlottedModel", varying: "list[Column]", held: dict[str, float]
) -> dict[str, float]:
    """The model's other variables: where the base model's are, or else at their own typical values."""
    names = [column.name for column in varying]
    own = model.variables.columns
    if not own.keys() & names:
        raise StatclfError(f"{name} has no variable {listing(names)}, so it has no boundary in this plot.")
    shared = {each: base.variables.columns[each].values_at(np.array([held[each]]))[0] for each in own.keys() & held}
    return model.variables.held([own[each] for each in names if each in own], shared)


def _crossings(places: np.ndarray, scores: np.ndarray) -> list[float]:
    """Where the winner changes along one variable."""
    winners = scores.argmax(axis=1)
    is_known = ~np.isnan(scores).any(axis=1)
    found = []
    for at in np.flatnonzero((winners[1:] != winners[:-1]) & is_known[1:] & is_known[:-1]):
        before, after = scores[at : at + 2, winners[at]] - scores[at : at + 2, winners[at + 1]]
        found.append(places[at] + (places[at + 1] - places[at]) * before / (before - after))
    return found


def _distributions(
    ax: Any, models: "list[PlottedModel]", base: "PlottedModel", column: "Column", places: np.ndarray
) -> list[Any]:
    """Each class's histogram and density. Both are weighted by its share, so that the curves cross at the boundary."""
    classes = base.classes or []
    if base.variables.used is not None:
        observed = _observed_classes(base)
        count = len(column.labels) if column.is_factor else int(np.clip(np.sqrt(len(observed)) * 2, 10, 50))
        bins = np.linspace(*column.limits(0), count + 1)
        for code in range(len(classes)):
            values = column.places[observed == code]
            weights = np.full(len(values), 1 / (len(observed) * (bins[1] - bins[0])))
            ax.hist(values, bins, weights=weights, color=style(code, len(classes)).color, alpha=0.35, edgecolor="white")
    for model in models:
        is_plain = not model.variables.design.has_formula or model.variables.design.column_names[1:] == [
            quoted_name(column.name)
        ]
        normals = model.estimate.normals() if is_plain and model.variables.predictors == [column.name] else None
        if normals is not None:
            with np.errstate(divide="ignore"):
                densities = np.exp(normals.log_joint(places[:, None]))
            for label, density in zip(model.classes or [], densities, strict=True):
                color = style(classes.index(label), len(classes)).color if label in classes else GREY
                ax.plot(places, density, color=color, linewidth=1.8, label=label)
            break
    ax.set(xlim=column.limits(), ylim=(0, None))
    column.mark(ax.xaxis)
    name_axes(ax, column.name, "Prior × density")
    return [
        library("patches").Patch(facecolor=style(code, len(classes)).color, alpha=0.6) for code in range(len(classes))
    ]


def _axes_variables(variables: "PlotVariables", x: Any, y: Any) -> "list[Column]":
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


def _threshold_shift(model: "PlottedModel", threshold: Any) -> Any:
    """What to add to the log probabilities, so that the two classes tie at the threshold."""
    if threshold is None:
        cutoff = model.fit.cutoff
        # A cutoff may be 0 or 1, so it has the same floor as the probabilities have in their scores.
        return 0.0 if cutoff is None else -np.log(np.maximum([1 - cutoff, cutoff], 1e-300))
    if len(model.classes or ()) != 2 or not isinstance(model.estimate, GivesMeans):
        raise StatclfError("threshold applies only to a fit that gives the probabilities of two classes.")
    if not 0 < as_number(threshold, "threshold") < 1:
        raise StatclfError(f"threshold must lie between 0 and 1, not {threshold}.")
    return -np.log([1 - threshold, threshold])


def _threshold_text(models: "Mapping[str, PlottedModel]", threshold: float | None) -> str:
    """Name the threshold that was given, or else the cutoff of each model that has its own."""
    if threshold is not None:
        return f"Threshold = {threshold:g}"
    cutoffs = {name: model.fit.cutoff for name, model in models.items() if model.fit.cutoff is not None}
    if len(models) == 1:
        return "".join(f"Threshold = {cutoff:g}" for cutoff in cutoffs.values())
    return ". ".join(f"Threshold of {name} = {cutoff:g}" for name, cutoff in cutoffs.items())


def grid_edges(column: "Column", cells: int, variables: "PlotVariables") -> np.ndarray:
    if column.is_factor:
        cells = len(column.levels) * math.ceil(cells / len(column.levels))
    if column.name in variables.logged:
        return np.geomspace(*_log_limits(column), cells + 1)
    return np.linspace(*column.limits(0 if column.name in variables.bounded else 0.05), cells + 1)


def _log_limits(column: "Column") -> tuple[float, float]:
    low = column.known.min()
    high = column.known.max()
    room = (high / low) ** 0.05 if high > low else 1.1
    return low / room, high * room


def tint(index: int, count: int) -> tuple[float, ...]:
    return tuple(0.78 + 0.22 * np.array(library("colors").to_rgb(style(index, count).color)))


def shade(
    ax: Any,
    edges: list[np.ndarray],
    centres: list[np.ndarray],
    scores: np.ndarray,
    classes: list[str],
    tints: list[Any] | None = None,
) -> None:
    """The regions, with a line round each. Where a transform is undefined, nothing is predicted."""
    count = len(classes)
    winners = np.ma.masked_array(scores.argmax(axis=2), np.isnan(scores).any(axis=2))
    colours = library("colors").ListedColormap(tints or [tint(index, count) for index in range(count)])
    ax.pcolormesh(*edges, winners, cmap=colours, vmin=-0.5, vmax=count - 0.5, rasterized=True, zorder=0)
    _outline(ax, centres, scores, colors="0.25", linewidths=0.8)
    if count > _MOST_UNNAMED and len(np.unique(winners.compressed())) > 1:
        _name_regions(ax, centres, winners.filled(-1), classes)


def _outline(ax: Any, centres: list[np.ndarray], scores: np.ndarray, **look: Any) -> None:
    """Each stretch of boundary is drawn once, since two dashed lines on top of each other would look solid."""
    winners = np.where(np.isnan(scores).any(axis=2), -1, scores.argmax(axis=2))
    present = np.unique(winners[winners >= 0])
    for place, index in enumerate(present[:-1]):
        # A tie goes to the first class, so no lead is exactly zero.
        lead = scores[..., index] - scores[..., present[place + 1 :]].max(axis=2) + 1e-9
        lead = np.ma.masked_where(np.isnan(lead) | np.isin(winners, present[:place]), lead)
        if lead.count() and lead.min() < 0 < lead.max():
            ax.contour(*centres, lead, [0], zorder=1.8, **look)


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
