"""The forest plot: estimates with their intervals."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from statclf.arguments import public_function
from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.inputs.accepted import Vcov
from statclf.inputs.vectors import as_level
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of, level_of
from statclf.models.core.levels import HasParameters
from statclf.plots.canvas import legend, legend_width, name_axes, name_ticks, one_axes, plain_log_ticks
from statclf.plots.marks import GREY, style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_TERMS = 100


@public_function
def plot_coef(
    fit: Fit | Sequence[Fit] | Mapping[str, Fit],
    exponentiate: bool = False,
    *,
    level: float = 0.95,
    vcov: Vcov | None = None,
    intercept: bool = False,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw each coefficient with its confidence interval, for one fit or for a list or dict of them.

    `exponentiate` shows odds or rate ratios, on a log axis. `vcov` asks for other standard errors, such as "~ id".
    Intercepts and cut points are left out unless `intercept` is true. An interval that has no end runs off the edge.

    R: none; nearest is `modelsummary::modelplot`.

    >>> fit = glm("am ~ wt + hp", data=data("mtcars"), family=binomial)
    >>> [label.get_text() for label in plot_coef(fit).get_yticklabels()]
    ['wt', 'hp']
    """
    from statclf.reports.kable_contents import named_fits

    fits = named_fits(fit) or [("", fit)]
    exponentiate = as_flag(exponentiate, "exponentiate")
    intercept = as_flag(intercept, "intercept")
    level = as_level(level)
    tables = [_estimates(each, exponentiate, level, vcov, intercept) for _, each in fits]
    terms = list(dict.fromkeys(term for table in tables for term in table.index))
    if not 0 < len(terms) <= _MOST_TERMS:
        raise StatclfError(f"plot_coef() draws from 1 to {_MOST_TERMS} coefficients, and there are {len(terms):,}.")
    titles = [str(title) for title, _ in fits]
    ax = one_axes(
        ax, (6 + legend_width(titles), float(np.clip(1.6 + 0.22 * len(terms) * (len(fits) + 1) / 1.5, 2.6, 18)))
    )
    null = 1.0 if exponentiate else 0.0
    low, high = _view(tables, null, exponentiate)
    keys = []
    for number, table in enumerate(tables):
        look = style(number, len(tables))
        places = np.array([terms.index(term) for term in table.index]) + (number - (len(tables) - 1) / 2) * 0.6 / len(
            tables
        )
        ax.hlines(places, table.conf_low.clip(low, high), table.conf_high.clip(low, high), color=look.color)
        keys += ax.plot(
            table.estimate, places, linestyle="", marker=look.marker, color=look.color, label=titles[number]
        )
    ax.axvline(null, color=GREY, linewidth=0.8, linestyle="--", zorder=0)
    if exponentiate:
        ax.set_xscale("log")
        plain_log_ticks(ax.xaxis, high / low)
    ax.set(xlim=(low, high), ylim=(len(terms) - 0.5, -0.5))
    name_ticks(ax.yaxis, [name for name, _ in terms], most=_MOST_TERMS)
    name_axes(ax, f"{'Ratio' if exponentiate else 'Estimate'} with {100 * level:g}% confidence interval", "")
    if len(fits) > 1:
        legend(ax, keys, titles)
    return ax


def _estimates(fit: Any, exponentiate: bool, level: float, vcov: Vcov | None, intercept: bool) -> pd.DataFrame:
    """Labelled by name and occurrence, since two columns can have one name. A separated estimate has no point."""
    from statclf.reports.kable_contents import Inference

    parameters = level_of(fit, HasParameters, "plot_coef").parameters(design_of(fit))
    table = Inference(exponentiate, conf_int=True, conf_level=level, vcov=vcov).tidied(fit)
    table["estimate"] = table.estimate.where(parameters.has_error)
    names = pd.Series(parameters.names)
    table.index = pd.MultiIndex.from_arrays([names, names.groupby(names).cumcount()])
    slopes = parameters.of_columns(np.flatnonzero(design_of(fit).assign > 0))
    shown = np.arange(len(names)) if intercept else slopes
    return table.iloc[shown[parameters.is_estimated[shown]]]


def _view(tables: list[pd.DataFrame], null: float, on_log_scale: bool) -> tuple[float, float]:
    values = np.concatenate(
        [[null], *(table[["estimate", "conf_low", "conf_high"]].to_numpy().ravel() for table in tables)]
    )
    with np.errstate(divide="ignore"):
        values = np.log(values) if on_log_scale else values
    low = values[np.isfinite(values)].min()
    high = values[np.isfinite(values)].max()
    room = 0.08 * (high - low) or 1
    return (np.exp(low - room), np.exp(high + room)) if on_log_scale else (low - room, high + room)
