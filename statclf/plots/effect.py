"""The fitted response along one variable."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from statclf.arguments import public_function
from statclf.base.flags import as_flag
from statclf.errors import StatclfError, UnsupportedError
from statclf.inputs.accepted import Scalar, Vcov
from statclf.inputs.vectors import as_level
from statclf.models.core.covariance import Covariance
from statclf.models.core.fit import Fit
from statclf.models.core.interface import HoldsFit, level_of
from statclf.models.core.levels import GivesMeans, HasParameters
from statclf.models.regression.sandwich import covariance_of
from statclf.plots import marks
from statclf.plots.canvas import caption, ink, legend, legend_width, name_axes, one_axes, space_ticks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from statclf.plots.columns import Column
    from statclf.plots.predictions import PlottedModel
    from statclf.plots.variables import PlotVariables

_STEPS = 200
_MOST_VALUES = 5  # of a numeric `by` that each get a curve
_MOST_CURVES = 100


class _Curve(NamedTuple):
    label: str
    look: marks.Style
    y: np.ndarray
    limits: np.ndarray | None


@public_function
def plot_effect(
    fit: Fit | HoldsFit,
    x: str | None = None,
    by: str | None = None,
    *,
    at: Mapping[str, Scalar] | None = None,
    level: float = 0.95,
    points: bool = True,
    s: float | str | None = None,
    vcov: Vcov | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw the fitted response against the column `x`, with a curve for each value of `by`, and return the Axes.

    A model with standard errors gets a pointwise confidence band, for which `vcov` may ask for other ones, such as
    "~ id". Other models get the curve alone. Of two classes, an `svm` or `sklearn_model` that has no probabilities
    gets its decision value, which is above 0 where the second class is favoured.

    A numeric `by` of more than five values is shown at its 10th, 50th and 90th percentiles. Other
    variables are held at their median or commonest level, or as in `at={"name": value}`. `points=False` leaves out
    the data, which is otherwise moved to the offset of the curves, so that counts are at one exposure.
    `s` is the lambda of a `glmnet` or `cv_glmnet` fit.

    R: none; nearest is `visreg::visreg(scale = "response")`.

    >>> fit = glm("default ~ balance + student", data=data("Default"), family=binomial)
    >>> plot_effect(fit, "balance", by="student").get_ylabel()
    'P(default = Yes)'
    """
    from statclf.plots.predictions import PlottedModel, warnings_of_a_plot

    model = PlottedModel.of(fit, s, "plot_effect")
    level = as_level(level)
    shows_data = as_flag(points, "points")
    if not (isinstance(model.estimate, GivesMeans) or model.has_only_decisions):
        refusal = f"This {model.fit.call.name} fit gives classes, and no probability to draw. Use plot_boundary()."
        raise StatclfError(f"{refusal} {model.estimate.way_to_probabilities}".rstrip())
    shows_data &= model.variables.used is not None
    has_band = isinstance(model.estimate, HasParameters)
    covariance = covariance_of(model.fit, vcov) if has_band or vcov is not None else None
    variables = model.variables
    along, split = _chosen(variables, x, by)
    held = variables.held([along, split] if split else [along], at)
    places = np.arange(len(along.levels)) if along.is_factor else np.linspace(*along.limits(0), _STEPS)
    groups = _groups(split)
    with warnings_of_a_plot():
        curves = _curves(model, held | {along.name: places}, split, groups, covariance, level)

    ax = one_axes(ax, (6 + legend_width([curve.label for curve in curves]), 4.4))
    observed = model.observed_at(held) if shows_data else np.empty(0)
    if model.has_only_decisions:
        ax.axhline(0, color=marks.GREY, linewidth=0.8, zorder=1.5, label="_zero")
    if shows_data:
        _draw_data(ax, model, observed, along, split, groups, curves)
    if along.is_factor:
        keys = [_draw_bars(ax, places + _dodge(at, len(curves)), curve) for at, curve in enumerate(curves)]
        ax.set_xlim(along.limits())
    else:
        keys = [_draw_line(ax, places, curve) for curve in curves]
    _bound_view(ax, curves, np.empty(0) if model.classes else observed)
    along.mark(ax.xaxis)
    name_axes(ax, along.name, model.y_name)
    space_ticks(ax)
    shown = f"{100 * level:g}% confidence {'intervals' if along.is_factor else 'band'}" if has_band else ""
    shown += f", {covariance.label}" if covariance and covariance.label else ""
    is_moved = shows_data and not model.classes and not np.allclose(observed, model.observed())
    caption(ax, shown, variables.held_text(held), "Points adjusted to the same offset" if is_moved else "")
    if len(curves) > 1:
        names = ([model.response] if _has_many_classes(model) else []) + ([split.name] if split else [])
        legend(ax, keys, [curve.label for curve in curves], ", ".join(names))
    return ax


def _chosen(variables: "PlotVariables", x: Any, by: Any) -> "tuple[Column, Column | None]":
    split = None if by is None else variables.named(by, "by")
    others = [name for name in variables.predictors if name != by]
    if x is None and len(others) != 1:
        raise StatclfError(f"Give x, the variable of the fit to draw the response against. {variables.choices}")
    along = variables.named(others[0] if x is None else x, "x")
    if along is split:
        raise StatclfError(f"x and by must be two different variables, but both are {by}.")
    return along, split


def _groups(split: "Column | None") -> np.ndarray:
    """The places of `by` that get a curve."""
    if split is None:
        return np.zeros(1)
    distinct = np.unique(split.known)
    if split.is_factor or len(distinct) <= _MOST_VALUES:
        return distinct
    deciles = np.unique(np.quantile(split.known, [0.1, 0.5, 0.9]))
    return deciles if len(deciles) > 1 else np.unique([distinct[0], *deciles, distinct[-1]])


def _has_many_classes(model: "PlottedModel") -> bool:
    return len(model.classes or ()) > 2


def _curves(
    model: "PlottedModel",
    places: dict,
    split: "Column | None",
    groups: np.ndarray,
    covariance: Covariance | None,
    level: float,
) -> list[_Curve]:
    """One for each group; with more than two classes, one for each class and group, coloured by class."""
    from statclf.plots.bands import band

    classes = list(model.classes or ()) if _has_many_classes(model) else [""]
    if len(classes) * len(groups) > _MOST_CURVES:
        raise UnsupportedError(
            f"The plot would have {len(classes) * len(groups)} curves, and the limit is {_MOST_CURVES}."
        )
    curves = []
    for group, place in enumerate(groups):
        rows = model.frame(places | ({split.name: place} if split else {}))
        means = model.scores(rows) if model.has_only_decisions else model.means(rows)
        limits = None
        if covariance is not None:
            limits = band(level_of(model.fit, HasParameters, "plot_effect"), covariance, rows, level)
        for index, name in enumerate(classes):
            look = marks.style(group, len(groups))
            column = index - len(classes)
            if name:
                own = marks.style(index, len(classes))
                look = look._replace(color=own.color) if split else own
            label = ", ".join(filter(None, [name, split.text_at(place) if split else None]))
            curves.append(_Curve(label, look, means[:, column], None if limits is None else limits[..., column]))
    return curves


def _dodge(index: Any, count: int) -> Any:
    return (index - (count - 1) / 2) * 0.7 / count


def _draw_line(ax: Any, places: np.ndarray, curve: _Curve) -> Any:
    color, _, linestyle = curve.look
    if curve.limits is not None:
        ax.fill_between(places, *curve.limits, color=color, alpha=0.22, linewidth=0, zorder=1.8)
    return ax.plot(places, curve.y, color=color, linestyle=linestyle, linewidth=1.8, label=curve.label)[0]


def _draw_bars(ax: Any, places: np.ndarray, curve: _Curve) -> Any:
    errors = None if curve.limits is None else np.abs(curve.limits - curve.y)
    look = {"color": curve.look.color, "marker": curve.look.marker, "markeredgecolor": ink(ax), "ecolor": ink(ax)}
    return marks.error_bars(ax, places, curve.y, errors, linestyle="", markersize=7, label=curve.label, **look)


def _draw_data(
    ax: Any,
    model: "PlottedModel",
    y: np.ndarray,
    along: "Column",
    split: "Column | None",
    groups: np.ndarray,
    curves: list[_Curve],
) -> None:
    """The observed responses. Two classes are at 0 and 1, or else below and above all the decision values.

    More classes have no place on the axis, so are a rug.
    """
    if _has_many_classes(model):
        if not along.is_factor:
            x = along.places[marks.thinned(along.places, along.places, most=2_000)]
            ax.plot(x, np.full(len(x), -0.03), "|", color=marks.GREY, alpha=0.5, label="_rug")
        return
    y = y[:, -1] if y.ndim == 2 else y
    member = np.zeros(len(y), dtype=int)
    if split:
        member = np.where(np.isnan(split.places), -1, np.searchsorted((groups[1:] + groups[:-1]) / 2, split.places))
    x = along.jittered(0.45 / len(groups)) + (_dodge(member, len(groups)) if along.is_factor else 0)
    if model.classes and not along.is_factor and np.isin(y, (0, 1)).all():
        # On one line, the last group would hide the rest.
        y = y + (2 * y - 1) * member * min(0.025, 0.1 / len(groups))
    if model.has_only_decisions:
        values = np.concatenate([[0], *(curve.y for curve in curves)])
        low = np.nanmin(values)
        height = np.nanmax(values) - low or 1
        y = low + (1.2 * y - 0.1) * height
    marks.points(ax, x, y, member, [""] * len(groups), opacity=0.5)


def _bound_view(ax: Any, curves: list[_Curve], observed: np.ndarray) -> None:
    """A band that runs off towards infinity must not flatten the rest."""
    values = np.concatenate([observed, *(curve.y for curve in curves)])
    if not np.isfinite(values).any():
        return
    low = values[np.isfinite(values)].min()
    high = values[np.isfinite(values)].max()
    room = max(high - low, abs(high), abs(low)) or 1
    bottom, top = ax.get_ylim()
    if top - bottom > 100 * room:
        ax.set_ylim(low - (room if ax.dataLim.ymin < low - room else room / 20), high + room)
