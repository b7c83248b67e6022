"""Principal components: their variances, and rows and variables on two of them."""

from functools import singledispatch
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from statclf.errors import StatclfError, one_of
from statclf.inputs.accepted import NewData, VectorLike
from statclf.inputs.vectors import as_count, as_number, as_numbers
from statclf.models.components.prcomp import Prcomp
from statclf.models.components.regression_fit import ComponentRegression
from statclf.models.components.validation import ValidationCurves, validation_curves
from statclf.models.core.interface import kind_of_result
from statclf.plots.canvas import LITERAL, halo, legend, name_axes, one_axes, shortened, whole_ticks
from statclf.plots.graphics.panel import PlotOptions
from statclf.plots.graphics.tolerance import r_picture
from statclf.plots.marks import BLUE, RED, points
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Trait

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NAMED_ROWS = 100
_MOST_ARROWS = 20


def plot_variances(fit: Prcomp, npcs: int = 10, type: str = "barplot", *, ax: Any = None) -> Any:
    """The variances of the first `npcs` components, as bars or with `type="lines"` as a line."""
    variances = fit.sdev[: as_count(npcs, "npcs")] ** 2
    has_bars = one_of(type, "type", ("barplot", "lines")) == "barplot"
    ax = one_axes(ax)
    places = np.arange(len(variances)) + 1
    if has_bars:
        ax.bar(places, variances, color=BLUE)
    else:
        ax.plot(places, variances, "o-", color=BLUE)
    whole_ticks(ax.xaxis)
    name_axes(ax, "Component", "Variance")
    return ax


@r_picture("stats::biplot", returns=NO_VALUE, traits=Trait.STARTS_PICTURE)
def biplot(x: Prcomp, choices: VectorLike = (1, 2), scale: float = 1, *, ax: "Axes | None" = None) -> "Axes":
    """The rows on two principal components, with an arrow for each variable, whose axes are at the top and right.

    `choices` numbers the components from 1. With `scale=0` the points are the scores and the arrows the loadings. With
    1, the points have equal spread on both axes. Of many variables, the 20 longest arrows are drawn.

    >>> biplot(prcomp(data("USArrests"), scale=True), scale=0).get_xlabel()
    'PC1 (62%)'
    """
    return _biplot(x, choices, scale, ax)


@singledispatch
def _biplot(fit: object, choices: VectorLike, scale: float, ax: Any) -> Any:
    raise StatclfError(f"biplot() takes the result of prcomp, not {kind_of_result(fit)}.")


@_biplot.register
def _of_components(fit: Prcomp, choices: VectorLike, scale: float, ax: Any) -> Any:
    rotation = fit.rotation
    chosen = [as_count(each, "Each of choices", 1, rotation.shape[1]) - 1 for each in as_numbers(choices, "choices")]
    if len(chosen) != 2:
        raise StatclfError("choices must number two components.")
    stretch = (np.maximum(fit.sdev[chosen], 1e-300) * np.sqrt(fit.nobs())) ** as_number(scale, "scale", 0, 1)
    scores = fit.x.iloc[:, chosen].dropna() / stretch
    arrows = rotation.iloc[:, chosen] * stretch
    arrows = arrows.iloc[np.argsort(-np.hypot(*arrows.to_numpy().T), kind="stable")[:_MOST_ARROWS]]
    ax = one_axes(ax, (6, 6))
    reach = np.abs(scores.to_numpy()).max() or 1
    ratio = 0.8 * reach / (np.abs(arrows.to_numpy()).max() or 1)
    if len(scores) <= _MOST_NAMED_ROWS:
        for label, place in zip(scores.index, scores.to_numpy(), strict=True):
            ax.text(
                *place, shortened(str(label), 16), ha="center", va="center", fontsize="x-small", color=BLUE, **LITERAL
            )
    else:
        points(ax, scores.iloc[:, 0].to_numpy(), scores.iloc[:, 1].to_numpy())
    for label, end in zip(arrows.index, arrows.to_numpy() * ratio, strict=True):
        ax.annotate("", end, (0, 0), arrowprops={"arrowstyle": "->", "color": RED, "shrinkA": 0})
        ax.text(
            *end * 1.08,
            shortened(str(label), 16),
            ha="center",
            va="center",
            color=RED,
            path_effects=halo(ax, 3),
            **LITERAL,
        )
    ax.set(xlim=(-1.15 * reach, 1.15 * reach), ylim=(-1.15 * reach, 1.15 * reach), aspect="equal")
    both_ways = (lambda value: value / ratio, lambda value: value * ratio)
    for axis in (ax.secondary_xaxis("top", functions=both_ways), ax.secondary_yaxis("right", functions=both_ways)):
        axis.tick_params(colors=RED, labelsize="small")
    shares = fit.sdev**2 / np.sum(fit.sdev**2)
    name_axes(ax, *(f"PC{place + 1} ({shares[place]:.0%})" for place in chosen))
    return ax


def plot_validation(x: ValidationCurves, **options: Unpack[PlotOptions]) -> "Axes":
    """A line for each estimate of the error, against the number of components."""
    from statclf.plots.graphics.coordinates import Coordinates
    from statclf.plots.graphics.scatter import lines, scatter_plot

    (first, *others), (response,), _ = x.val.labels
    values = x.val.to_numpy(float)[:, 0]
    usual = {"type": "l", "main": response, "ylim": (np.nanmin(values), np.nanmax(values))} | dict(options)
    ax = scatter_plot(Coordinates(x.comps, values[0], "number of components", x.type), usual.pop("type"), usual)
    for number, line in enumerate(values[1:], 2):
        lines(x.comps, line, col=number, lty=number, ax=ax)
    whole_ticks(ax.xaxis)
    if others and len(ax.lines) > len(others):
        legend(ax, ax.lines[-len(values) :], [str(first), *map(str, others)], loc="best")
    return ax


@r_picture("pls::validationplot", formals="... type", returns=NO_VALUE, traits=Trait.STARTS_PICTURE)
def validationplot(
    object: ComponentRegression,
    val_type: str = "RMSEP",
    estimate: str | VectorLike | None = None,
    newdata: NewData | None = None,
    ncomp: VectorLike | float | None = None,
    *,
    intercept: bool = True,
    **options: Unpack[PlotOptions],
) -> "Axes":
    """Draw the "RMSEP", "MSEP" or "R2" of a `pcr` or `plsr` fit against its number of components.

    >>> validationplot(pcr("mpg ~ .", data=data("mtcars"), validation="LOO"), val_type="MSEP").get_ylabel()
    'MSEP'
    """
    kind = one_of(val_type, "val_type", ("RMSEP", "MSEP", "R2"))
    return plot_validation(validation_curves(kind, object, estimate, newdata, ncomp, intercept), **options)
