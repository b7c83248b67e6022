"""A matrix of scatter plots."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.errors import StatclfError, listing, suggestion
from statclf.formulas.formula import names_in_texts
from statclf.formulas.matrix_frame import with_text_names
from statclf.formulas.terms import expand
from statclf.inputs.caller import caller_name
from statclf.inputs.frames import as_data, column_names
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import as_matrix
from statclf.inputs.vectors import check_lengths
from statclf.plots.canvas import LITERAL, legend, legend_width, library, several_axes, shortened, space_ticks
from statclf.plots.columns import Column, factor_column
from statclf.plots.marks import MOST_POINTS, marker_keys, points, style
from statclf.rlang.deparser import plain_name
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.state import Memory
from statclf.rlang.values import Matrix, plain

MOST_COLUMNS = 20
_MOST_VALUES = 10  # of a numeric `by` that are each a group
_MOST_GROUPS = 100
_ALL_POINTS = 400_000  # shared among the panels


@checks_arguments
def pairs(x: Any, by: Any = None, *, data: Any = None, ax: Any = None) -> Any:
    """Plot each column of a frame or matrix against each other, with histograms between, and return the Figure.

    `by` is a column's name or a vector, and colours the rows; numbers of more than ten values are cut at their
    quartiles. `x` may be a formula such as "~ mpg + log(weight)", with `data`. `ax` is a square array of Axes.

    R: `graphics::pairs`.

    >>> len(pairs(data("iris"), by="Species").axes)
    16
    """
    if data is not None and not isinstance(x, str):
        raise StatclfError('data goes with a formula, as in pairs("~ a + b", data=d).')
    if isinstance(x, str):
        known, grouping = column_names(data, "data"), {str(by)} if np.isscalar(by) else set()
        used = names_in_texts(expand(x, known).formula) | grouping
        frame = as_data(data, "data", used if used <= set(known) else None)
    else:
        frame = as_matrix(x, "x")
    names = list(with_text_names(frame).columns)
    by = str(by) if np.isscalar(by) else by  # A column may be called 2021.
    if isinstance(x, str):
        values = _formula_values(x, frame)
    else:
        values = [
            (name, frame.iloc[:, at]) for at, name in enumerate(names) if not (isinstance(by, str) and name == by)
        ]
    if not 2 <= len(values) <= MOST_COLUMNS:
        raise StatclfError(
            f"pairs() draws from 2 to {MOST_COLUMNS} columns, but has {len(values)}. Choose the columns."
        )
    if not len(frame):
        raise StatclfError("The data has no rows.")
    groups = None if by is None else _groups(by, frame, names)
    return scatter_matrix([Column.of(column, name) for name, column in values], groups, ax)[0, 0].figure


def _formula_values(formula: str, frame: pd.DataFrame) -> list[tuple[str, Any]]:
    terms, evaluator = expand(formula, map(str, frame.columns)), Evaluator(frame, Memory())
    variables = ([terms.response] if terms.response else []) + [terms.variables[label] for label in terms.predictors]
    values: list[tuple[str, Any]] = []
    for each in variables:
        name, value = plain_name(each), evaluator.per_row(each)
        if isinstance(value, Matrix) and len(value.names) > 1:
            values += [(name + part, column) for part, column in zip(value.names, value.values.T, strict=True)]
        else:
            values.append((name, plain(value)))
    return values


def _groups(by: Any, frame: pd.DataFrame, names: list[str]) -> Column:
    if isinstance(by, str) and by not in names:
        raise StatclfError(f"There is no column '{by}'.{suggestion(by, names)} The columns are {listing(names)}.")
    name = by if isinstance(by, str) else str(getattr(by, "name", None) or caller_name(by) or "by")
    column = Column.of(frame.iloc[:, names.index(by)] if isinstance(by, str) else by, name)
    check_same_order({"The data": frame, "by": by})
    check_lengths({"by": len(column.places), "the data": len(frame)})
    if not column.is_factor:
        is_few = len(np.unique(column.known)) <= _MOST_VALUES
        column = Column.of(column.places, name, as_levels=True) if is_few else _quarters(column)
    if len(column.levels) > _MOST_GROUPS:
        raise StatclfError(f"{name} has {len(column.levels)} levels, and the limit for by is {_MOST_GROUPS}.")
    if np.isnan(column.places).any():
        return factor_column(name, np.where(column.codes < 0, len(column.levels), column.codes), [*column.labels, "NA"])
    return column


def _quarters(column: Column) -> Column:
    cuts = np.unique(np.quantile(column.known, [0.25, 0.5, 0.75]))
    ends = [column.text_at(cut) for cut in cuts]
    labels = [f"≤ {ends[0]}", *(f"{low} to {high}" for low, high in zip(ends, ends[1:], strict=False)), f"> {ends[-1]}"]
    return factor_column(
        column.name, np.where(np.isnan(column.places), -1, np.searchsorted(cuts, column.places)), labels
    )


def scatter_matrix(columns: Sequence[Column], groups: Column | None, ax: Any, margin: float = 0.05) -> np.ndarray:
    """The Axes, of which [i, j] has column i upwards and column j across."""
    count, rows = len(columns), len(columns[0].places)
    side = float(np.clip(8 / count, 1.1, 2.6))
    size = (side + (0 if groups is None else legend_width(groups.labels) / count), side)
    axes = np.array(several_axes(ax, count**2, count, size), dtype=object).reshape(count, count)
    codes, labels = (np.zeros(rows, dtype=int), [""]) if groups is None else (groups.codes, groups.labels)
    places, limits = (
        [each.jittered(skip=at) for at, each in enumerate(columns)],
        [each.limits(margin) for each in columns],
    )
    most = min(MOST_POINTS, max(1_000, _ALL_POINTS // (count * (count - 1))))
    for (i, j), panel in np.ndenumerate(axes):
        if i == j:
            _histograms(panel, columns[j], codes, len(labels))
        else:
            points(panel, places[j], places[i], codes, labels, scale=side / 4, most=most, says_so=False)
        panel.set(xlim=limits[j], ylim=limits[i])
        _edge(panel.xaxis, columns[j], is_outer=i == count - 1, letters=int(side * 13))
        _edge(panel.yaxis, columns[i], is_outer=j == 0, letters=int(side * 13))
    for panel in axes[-1]:
        space_ticks(panel)
    figure = axes[0, 0].figure
    if rows > most:
        figure.supxlabel(f"Each panel draws about {most:,} of {rows:,} rows, and the outliers", fontsize="x-small")
    if ax is None:
        figure.get_layout_engine().set(w_pad=0.02, h_pad=0.02, wspace=0, hspace=0)
    if groups is not None:
        place = "outside right upper" if figure.get_constrained_layout() else "upper center"
        legend(figure, marker_keys(len(labels)), labels, groups.name, place)
    return axes


def _edge(axis: Any, column: Column, *, is_outer: bool, letters: int) -> None:
    """Only the panels at the left and the foot have ticks and names."""
    if not is_outer:
        axis.set_ticks([])
        return
    axis.set_major_locator(library("ticker").MaxNLocator(4, steps=[1, 2, 5, 10], min_n_ticks=2))
    column.mark(axis, most=5, letters=10)
    for label in axis.get_ticklabels() if column.is_factor else ():
        if label.get_rotation():
            label.set(rotation=90, va="center")  # A slant would reach under the next panel.
    axis.set_tick_params(labelsize="x-small")
    axis.get_offset_text().set_fontsize("x-small")
    axis.set_label_text(shortened(column.name, letters), fontsize="small", **LITERAL)


def _bin_edges(column: Column) -> np.ndarray:
    """Each bin has room for equally many levels or whole numbers, or else the histogram would be a comb."""
    values = column.known
    bins = 30 if column.is_factor else int(np.clip(np.sqrt(len(values)) * 1.5, 5, 30))
    if (values % 1).any() or not 0 < np.ptp(values) < 100 * bins:
        return np.linspace(*column.limits(0), bins + 1)
    width = np.ceil((np.ptp(values) + 1) / bins)
    return values.min() - 0.5 + width * np.arange(np.ptp(values) // width + 2)


def _histograms(ax: Any, column: Column, codes: np.ndarray, count: int) -> None:
    """Each group's shares, scaled to the panel, whose upward axis has the units of its row."""
    edges, known = _bin_edges(column), ~np.isnan(column.places)
    counts = np.array([np.histogram(column.places[known & (codes == group)], edges)[0] for group in range(count)])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    for group, heights in enumerate(0.92 * shares / (shares.max() or 1)):
        look = style(group, count)
        fill = library("colors").to_rgba(look.color, 0.25 if count <= 3 else 0.06)
        outline = {"facecolor": fill, "edgecolor": look.color, "linestyle": look.linestyle, "linewidth": 1}
        ax.stairs(heights, edges, fill=True, transform=ax.get_xaxis_transform(), **outline)
