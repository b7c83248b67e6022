"""Error curves: by fold, by model, by the size of a subset and by the step of a search or a descent."""

import numbers
from typing import Any

import numpy as np

from statclf.errors import one_of
from statclf.evaluation.validation_results import Comparison, CrossValidation
from statclf.models.descent.logistic_gd import LogisticDescentFit
from statclf.models.descent.perceptron import PerceptronFit
from statclf.models.subsets.subsets_fit import SubsetsFit, SubsetsSummary
from statclf.plots.canvas import (
    caption,
    drawn,
    legend,
    name_axes,
    name_ticks,
    named_lines,
    one_axes,
    several_axes,
    whole_ticks,
)
from statclf.plots.marks import BLUE, GREY, RED, error_bars, points, ring, style
from statclf.selection.cross_validated import FeatureSelection

# By R's name of the scale: the summary's field, the axis's name, and the sign that makes lower better.
_CRITERIA = {
    "bic": ("bic", "BIC", 1),
    "Cp": ("cp", "Cp", 1),
    "adjr2": ("adjr2", "Adjusted R²", -1),
    "r2": ("rsq", "R²", -1),
    "rss": ("rss", "RSS", 1),
}
_MOST_NAMED_FOLDS = 30


def plot_folds(result: CrossValidation, *, ax: Any = None) -> Any:
    """Each fold's score, with their mean and its standard error, in a panel for each metric."""
    axes = _axes_of_metrics(ax, len(result.labels), (6.4, 4.4))
    figures = zip(result._scores_by_metric, np.atleast_1d(result.mean), np.atleast_1d(result.se), strict=True)
    for panel, label, (scores, mean, se) in zip(axes, result.labels, figures, strict=True):
        codes, folds = scores.index.get_level_values(-1).factorize()
        points(panel, codes + 1.0, scores.to_numpy(float), scale=1.6)
        panel.axhline(mean, color=RED, label="mean")
        if np.isfinite(se):
            panel.axhspan(mean - se, mean + se, color=RED, alpha=0.15, linewidth=0)
        if len(folds) <= _MOST_NAMED_FOLDS:
            name_ticks(panel.xaxis, list(map(str, folds)), np.arange(len(folds)) + 1)
        name_axes(panel, "Fold", label)
    caption(axes[0], f"{result.heading}: mean ± se")
    return drawn(axes)


def _axes_of_metrics(ax: Any, count: int, size: tuple[float, float]) -> list[Any]:
    """A panel for each metric. `size` is that of a single one, and several are narrower."""
    width, height = size
    columns = 2 if count == 4 else min(count, 3)
    return several_axes(ax, count, columns, size if count == 1 else (0.7 * width, 0.85 * height))


def plot_comparison(result: Comparison, *, ax: Any = None) -> Any:
    """Each fit's mean score and its standard error, in a panel for each metric.

    That is a curve if the fits are named by numbers, and else a row for each.
    """
    names = list(result)
    is_curve = all(isinstance(name, numbers.Real) and not isinstance(name, bool) for name in names)
    height = 4.4 if is_curve else float(np.clip(1.4 + 0.3 * len(names), 2.4, 12))
    axes = _axes_of_metrics(ax, len(result.labels), (6.4, height))
    draw = _scores_along_a_curve if is_curve else _scores_in_rows
    for panel, label, table in zip(axes, result.labels, result._tables, strict=True):
        draw(panel, names, table["mean"].to_numpy(), table["se"].to_numpy(), label)
    caption(axes[0], f"{result.heading}: mean ± se")
    return drawn(axes)


def _scores_along_a_curve(ax: Any, names: list[Any], means: np.ndarray, errors: np.ndarray, label: str) -> None:
    x = np.array(names, dtype=float)
    order = np.argsort(x)
    error_bars(ax, x[order], means[order], errors[order])
    if x.min() > 0 and x.max() >= 100 * x.min() and np.median(x) < x.max() / 4:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:g}")
    elif (x % 1 == 0).all():
        whole_ticks(ax.xaxis)
    name_axes(ax, "Model", label)


def _scores_in_rows(ax: Any, names: list[Any], means: np.ndarray, errors: np.ndarray, label: str) -> None:
    error_bars(ax, means, np.arange(len(names)), None, xerr=errors, linestyle="")
    name_ticks(ax.yaxis, list(map(str, names)), most=60)
    ax.set_ylim(len(names) - 0.5, -0.5)
    name_axes(ax, label, "")


def plot_selection(result: FeatureSelection, *, ax: Any = None) -> Any:
    """The score and its standard error at each step, or at each size of an exhaustive search."""
    ax = one_axes(ax)
    path = result.path
    is_exhaustive = result.heading.startswith("Exhaustive")
    x = path["size"].to_numpy() if is_exhaustive else np.arange(len(path))
    error_bars(ax, x, path["score"].to_numpy(), path["se"].to_numpy())
    chosen = path["size"].tolist().index(len(result.selected))
    legend(ax, [ring(ax, x[chosen], path["score"].iloc[chosen])], ["selected"], loc="best")
    if is_exhaustive:
        whole_ticks(ax.xaxis)
    else:
        name_ticks(ax.xaxis, list(path.index))
    name_axes(ax, "Number of terms" if is_exhaustive else "Step", result.label)
    caption(ax, result.heading)
    return ax


def plot_subsets(fit: SubsetsFit, *, scale: str = "bic", type: str = "curve", ax: Any = None) -> Any:
    """The criterion `scale` ("bic", "Cp", "adjr2", "r2" or "rss") of the models of each size.

    `type="table"` gives R's picture: a row for each model, the best on top, with its variables filled in.
    """
    field, name, sign = _CRITERIA[one_of(scale, "scale", _CRITERIA)]
    is_table = one_of(type, "type", ("curve", "table")) == "table"
    summary = fit.summary()
    values = summary[field]
    sizes = summary.which.index.to_numpy()
    order = np.argsort(sign * values, kind="stable")
    if is_table:
        return _subsets_table(summary, values, order, name, ax)
    ax = one_axes(ax)
    is_first = ~summary.which.index.duplicated()
    ax.plot(sizes[is_first], values[is_first], "o-", color=BLUE, markersize=4, label="best of its size")
    ax.plot(sizes[~is_first], values[~is_first], ".", color=GREY, label="others")
    # The fit to the training rows only ever improves with size, so it chooses nothing.
    if field not in ("rsq", "rss"):
        legend(ax, [ring(ax, sizes[order[0]], values[order[0]])], [f"best, of size {sizes[order[0]]}"], loc="best")
    whole_ticks(ax.xaxis)
    name_axes(ax, "Number of variables", name)
    return ax


def _subsets_table(summary: SubsetsSummary, values: np.ndarray, order: np.ndarray, name: str, ax: Any) -> Any:
    held = summary.which.to_numpy()[order]
    ax = one_axes(ax, (float(np.clip(2 + 0.26 * held.shape[1], 5, 16)), float(np.clip(2 + 0.2 * len(held), 4, 9))))
    shades = np.ma.masked_array(np.linspace(1, 0.3, len(held))[:, None] * held, ~held)
    ax.pcolormesh(*(np.arange(count + 1) - 0.5 for count in held.shape[::-1]), shades, cmap="Greys", vmin=0, vmax=1)
    ax.set_ylim(len(held) - 0.5, -0.5)
    name_ticks(ax.xaxis, list(summary.which.columns), most=60)
    name_ticks(ax.yaxis, [f"{value:.4g}" for value in values[order]])
    name_axes(ax, "", name)
    return ax


def plot_descent(fit: LogisticDescentFit, *, label: str | None = None, ax: Any = None) -> Any:
    """The mean logistic loss at the start and after each step."""
    return _by_step(
        np.arange(len(fit.loss)),
        fit.loss,
        "Step",
        "Mean logistic loss",
        label or f"rate = {fit.rate:.3g}",
        label is not None,
        ax,
    )


def plot_passes(fit: PerceptronFit, *, label: str | None = None, ax: Any = None) -> Any:
    """The mistakes in each pass."""
    ax = _by_step(
        np.arange(fit.iter) + 1, fit.mistakes, "Pass", "Mistakes", label or "perceptron", label is not None, ax
    )
    whole_ticks(ax.yaxis)
    return ax


def _by_step(
    steps: np.ndarray, values: np.ndarray, x_name: str, y_name: str, label: str, is_named: bool, ax: Any
) -> Any:
    """Descents drawn on the same Axes differ in colour and line, and get a legend."""
    ax = one_axes(ax)
    look = style(len(ax.lines), 1)
    ax.plot(
        steps,
        values,
        color=look.color,
        linestyle=look.linestyle,
        marker=look.marker if len(steps) <= 50 else "",
        markersize=4,
        label=label,
    )
    whole_ticks(ax.xaxis)
    name_axes(ax, x_name, y_name)
    if is_named or len(named_lines(ax)) > 1:
        legend(ax, named_lines(ax), [line.get_label() for line in named_lines(ax)], loc="best")
    return ax
