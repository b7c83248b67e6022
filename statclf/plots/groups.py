"""Normal groups: the linear discriminants of `lda`, and the components of a mixture."""

from typing import Any

import numpy as np

from statclf.errors import StatclfError, UnsupportedError, one_of
from statclf.inputs.factors import labels_of
from statclf.inputs.vectors import as_count, as_vector
from statclf.models.core.interface import level_of, rows_of
from statclf.models.core.levels import Predicts
from statclf.models.discriminant.gaussian_mixture import GaussianMixture
from statclf.models.discriminant.lda import Lda
from statclf.plots.canvas import (
    LITERAL,
    caption,
    drawn,
    halo,
    ink,
    legend,
    legend_width,
    name_axes,
    one_axes,
    several_axes,
    shortened,
    space_ticks,
)
from statclf.plots.columns import Column, factor_column
from statclf.plots.graphics.pretty import round_step
from statclf.plots.marks import GREY, marker_keys, points, style
from statclf.plots.notebooks import shown_once
from statclf.plots.pairs import MOST_COLUMNS, scatter_matrix
from statclf.plots.predictions import PlottedModel, response_name

_FIRST_FEW = 3  # discriminants. More would make panels too small to read.
_SHARES = (0.5, 0.95)  # of a component, within its ellipses
_MOST_HISTOGRAMS = 48
_COLUMN = 12  # histograms that stand one above another


def plot_lda(
    fit: Lda, dimen: float | None = None, *, type: str = "histogram", nbins: float = 25, ax: Any = None
) -> Any:
    """The rows on the first `dimen` linear discriminants, by default up to three.

    One gives a histogram for each group, or with `type` their "density" in one panel, or "both". Two give a scatter
    plot, and more a matrix of them.
    """
    type = one_of(type, "type", ("histogram", "density", "both"))
    nbins = as_count(nbins, "nbins", 1, 1_000)
    codes = level_of(fit, Predicts, "plot").observed(rows_of(fit))
    labels = labels_of(fit.prior.index)
    scores = fit.scores(_FIRST_FEW if dimen is None else dimen).dropna()
    # As in MASS, the origin is the plain mean of the groups' means, whatever the prior.
    scores = scores - scores.groupby(codes).mean().mean()
    columns = [Column(name, values.to_numpy()) for name, values in scores.items()]
    groups = factor_column(response_name(fit), codes, labels)
    if len(columns) == 1:
        return (
            _densities(columns[0], groups, ax)
            if type == "density"
            else _histograms(columns[0], groups, type, nbins, ax)
        )
    if (type, nbins) != ("histogram", 25):
        raise StatclfError("type and nbins apply to a plot of one discriminant. Give dimen=1.")
    if len(columns) > MOST_COLUMNS:
        raise StatclfError(f"The fit has {len(columns)} discriminants. Choose at most {MOST_COLUMNS} with dimen=.")
    if len(columns) > 2:
        return shown_once(scatter_matrix(columns, groups, ax)[0, 0].figure)
    ax = _scatter(columns, groups, ax)
    ax.set_aspect("equal", adjustable="datalim")
    return ax


def _scatter(columns: list[Column], groups: Column, ax: Any) -> Any:
    ax = one_axes(ax, (5.8 + legend_width(groups.labels), 4.8))
    points(ax, columns[0].places, columns[1].places, groups.codes, groups.labels)
    name_axes(ax, columns[0].name, columns[1].name)
    space_ticks(ax)
    legend(ax, marker_keys(len(groups.labels)), groups.labels, groups.name)
    return ax


def _breaks(values: np.ndarray, count: int) -> np.ndarray:
    """Round numbers, moved a little to the left as in MASS, so that no rounded value lies on one."""
    width = round_step(np.ptp(values) / count)
    first = np.floor(values.min() / width + 0.001)
    last = np.ceil(values.max() / width + 0.001)
    return (np.arange(first, last + 1) - 0.001) * width


def _histograms(score: Column, groups: Column, type: str, nbins: int, ax: Any) -> Any:
    """A panel for each group, or all in one if that is what `ax` holds."""
    count = len(groups.labels)
    breaks = _breaks(score.places, nbins)
    is_overlaid = ax is not None and np.size(ax) == 1
    if count > _MOST_HISTOGRAMS and not is_overlaid:
        raise UnsupportedError(
            f'{count} groups are more than the limit of {_MOST_HISTOGRAMS} panels. Use type="density".'
        )
    columns = -(-count // _COLUMN)
    size = (6.4 if columns == 1 else 3.6, float(np.clip(4.6 / count, 1.1, 2.3)))
    axes = [one_axes(ax)] * count if is_overlaid else several_axes(ax, count, columns, size)
    keys = []
    for group, (panel, label) in enumerate(zip(axes, groups.labels, strict=True)):
        values = score.places[groups.codes == group]
        look = style(group, count)
        fill = {"color": look.color, "edgecolor": "white", "linewidth": 0.5, "alpha": 0.55 if is_overlaid else 0.8}
        keys.append(panel.hist(values, breaks, density=True, label=label, **fill)[2][0])
        if type == "both":
            panel.plot(*_density(values, score.limits(0)), color=ink(panel), linestyle=look.linestyle, linewidth=1)
        is_lowest = is_overlaid or group >= count - columns
        name_axes(panel, score.name if is_lowest else "", "Density")
        # The user's panels may lie side by side.
        panel.tick_params(labelbottom=is_lowest or ax is not None)
        if not is_overlaid:
            panel.set_title(f"{groups.name} = {shortened(label)}", fontsize="medium", **LITERAL)
    top = max(panel.get_ylim()[1] for panel in axes)
    for panel in axes:
        panel.set(xlim=(breaks[0], breaks[-1]), ylim=(0, top))
    if is_overlaid:
        legend(axes[0], keys, groups.labels, groups.name)
    return drawn(axes[:1] if is_overlaid else axes)


def _density(values: np.ndarray, limits: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    """A normal kernel with Silverman's bandwidth. A discriminant's spread within groups is 1, if a group has none."""
    from scipy import ndimage

    quartiles = np.quantile(values, [0.25, 0.75])
    width = 0.9 * (min(values.std(), np.ptp(quartiles) / 1.34) or 1) * len(values) ** -0.2
    heights, edges = np.histogram(values, 1024, (limits[0] - 3 * width, limits[1] + 3 * width), density=True)
    return (edges[1:] + edges[:-1]) / 2, ndimage.gaussian_filter1d(heights, width / np.diff(edges)[0], mode="constant")


def _densities(score: Column, groups: Column, ax: Any) -> Any:
    ax = one_axes(ax, (5.8 + legend_width(groups.labels), 4.4))
    keys = []
    for group, label in enumerate(groups.labels):
        curve = _density(score.places[groups.codes == group], score.limits(0))
        look = style(group, len(groups.labels))
        keys += ax.plot(*curve, color=look.color, linestyle=look.linestyle, label=label)
    name_axes(ax, score.name, "Density")
    legend(ax, keys, groups.labels, groups.name)
    return ax


def plot_mixture(fit: GaussianMixture, variables: Any = None, *, ax: Any = None) -> Any:
    """The components over the data, in the named `variables`, by default all.

    One gives their densities over a histogram. Two or more give ellipses that hold 50% and 95% of each.
    """
    model = PlottedModel.of(fit, None, "plot")
    every = model.variables.predictors
    names = every if variables is None else list(dict.fromkeys(as_vector(variables, "variables").tolist()))
    columns = [model.variables.named(name, "Each of variables") for name in names]
    if not 1 <= len(columns) <= MOST_COLUMNS:
        raise StatclfError(
            f"The plot takes from 1 to {MOST_COLUMNS} columns, not {len(columns)}. Choose with variables=."
        )
    chosen = [every.index(name) for name in names]
    labels = list(fit.prior.index)
    matrices = [fit.covariance[label] if isinstance(fit.covariance, dict) else fit.covariance for label in labels]
    means = fit.means.to_numpy()[:, chosen]
    covariances = np.array([m.iloc[chosen, chosen] for m in matrices])
    if len(columns) == 1:
        return _components(columns[0], fit.prior.to_numpy(), means[:, 0], np.sqrt(covariances[:, 0, 0]), ax)
    groups = factor_column(model.response, model.observed(), labels_of(labels))
    if len(columns) == 2:
        ax = _scatter(columns, groups, ax)
        _ellipses(ax, means, covariances)
        caption(ax, "Ellipses hold 50% and 95% of each component")
        return ax
    axes = scatter_matrix(columns, groups, ax, margin=0.15)
    for (i, j), panel in np.ndenumerate(axes):
        if i != j:
            _ellipses(panel, means[:, [j, i]], covariances[:, [j, i]][:, :, [j, i]])
    return shown_once(axes[0, 0].figure)


def _components(column: Column, prior: np.ndarray, means: np.ndarray, sds: np.ndarray, ax: Any) -> Any:
    ax = one_axes(ax)
    bins = int(np.clip(2 * np.sqrt(len(column.places)), 8, 80))
    ax.hist(column.places, _breaks(column.places, bins), density=True, color=GREY, alpha=0.3, edgecolor="white")
    # A narrow component needs steps of its own.
    x = np.union1d(np.linspace(*column.limits(0.1), 300), means + np.outer(np.linspace(-3, 3, 61), sds))
    densities = prior * np.exp(-(((x[:, None] - means) / sds) ** 2) / 2) / (sds * np.sqrt(2 * np.pi))
    keys = ax.plot(x, densities.sum(axis=1), color="0.3", linewidth=3.5, alpha=0.5, label="mixture")
    for index, density in enumerate(densities.T):
        look = style(index, len(prior))
        keys += ax.plot(x, density, color=look.color, linestyle=look.linestyle, label=str(index + 1))
    name_axes(ax, column.name, "Density")
    space_ticks(ax)
    legend(ax, keys, [key.get_label() for key in keys], "component")
    return ax


def _ellipses(ax: Any, means: np.ndarray, covariances: np.ndarray) -> None:
    angles = np.linspace(0, 2 * np.pi, 121)
    for index, (mean, covariance) in enumerate(zip(means, covariances, strict=True)):
        circle = np.linalg.cholesky(covariance) @ [np.cos(angles), np.sin(angles)]
        look = style(index, len(means))
        line = {"color": look.color, "linestyle": look.linestyle, "linewidth": 1.2, "path_effects": halo(ax, 2.6)}
        for share in _SHARES:
            outline = mean[:, None] + np.sqrt(-2 * np.log(1 - share)) * circle
            ax.plot(*outline, label=f"{index + 1}: {share:.0%}", **line)
