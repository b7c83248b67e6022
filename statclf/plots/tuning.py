"""The picture of a result of `tune`: each candidate's mean score and its standard error."""

from typing import Any

import numpy as np
import pandas as pd

from statclf.plots.canvas import (
    caption,
    legend,
    legend_width,
    name_axes,
    name_ticks,
    one_axes,
    plain_log_ticks,
    whole_ticks,
)
from statclf.plots.marks import error_bars, ring, style
from statclf.selection.tuning_result import Tuning, chosen_row, grid_texts, is_numeric


def plot_tuning(result: Tuning[Any], *, ax: Any = None) -> Any:
    """Curves along the numeric argument that has most values, one for each setting of the others. Else a row each."""
    texts = grid_texts(result)
    counts = texts.nunique()
    varying = list(counts.index[counts > 1]) or list(texts)
    numeric = [name for name in varying if is_numeric(result, name) and np.isfinite(result.results[name]).all()]
    if numeric:
        along = max(numeric, key=counts.get)
        ax = _plot_curves(result, along, texts[[name for name in varying if name != along]], ax)
    else:
        ax = _plot_rows(result, texts[varying], ax)
    caption(ax, f"{result.heading}: mean ± se")
    return ax


def _names_of(texts: pd.DataFrame) -> np.ndarray:
    return np.array([", ".join(row) for row in texts.to_numpy()], dtype=object)


def _plot_curves(result: Tuning[Any], along: str, others: pd.DataFrame, ax: Any) -> Any:
    x, means, errors = (result.results[name].to_numpy(float) for name in (along, "mean", "se"))
    codes, names = pd.factorize(_names_of(others))
    ax = one_axes(ax, (6.4 + legend_width(list(names)), 4.4))
    lines = []
    for code in range(len(names)):
        rows = np.flatnonzero(codes == code)
        rows = rows[np.argsort(x[rows])]
        look = style(code, len(names))
        pen = {"color": look.color, "linestyle": look.linestyle, "marker": look.marker} if len(names) > 1 else {}
        lines.append(error_bars(ax, x[rows], means[rows], errors[rows], **pen))
    _scale_axis(ax, x)
    chosen = ring(ax, x[chosen_row(result)], means[chosen_row(result)])
    if len(names) > 1:
        legend(ax, [*lines, chosen], [*names, "chosen"], ", ".join(others))
    else:
        legend(ax, [chosen], ["chosen"], loc="best")
    name_axes(ax, along, result.labels[0])
    return ax


def _scale_axis(ax: Any, x: np.ndarray) -> None:
    """Values that crowd at the low end of a wide range, as penalties do, get a log scale."""
    positive = x[x > 0]
    if x.min() >= 0 and len(positive) and x.max() >= 100 * positive.min() and np.median(x) < x.max() / 4:
        if x.min() > 0:
            ax.set_xscale("log")
            plain_log_ticks(ax.xaxis, x.max() / x.min())
        else:
            ax.set_xscale("symlog", linthresh=positive.min())
            ax.xaxis.set_major_formatter("{x:g}")
    elif (x % 1 == 0).all():
        whole_ticks(ax.xaxis)


def _plot_rows(result: Tuning[Any], texts: pd.DataFrame, ax: Any) -> Any:
    means = result.results["mean"].to_numpy()
    count = len(means)
    ax = one_axes(ax, (7.2, float(np.clip(1.6 + 0.3 * count, 2.6, 12))))
    error_bars(ax, means, np.arange(count), None, xerr=result.results["se"].to_numpy(), linestyle="")
    legend(ax, [ring(ax, means[chosen_row(result)], chosen_row(result))], ["chosen"], loc="best")
    name_ticks(ax.yaxis, list(_names_of(texts)), most=60, letters=48)
    ax.set_ylim(count - 0.5, -0.5)
    name_axes(ax, result.labels[0], ", ".join(texts))
    return ax
