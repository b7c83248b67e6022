"""A matrix of scatter plots."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from statclf.base.formula_variables import formula_variables
from statclf.errors import StatclfError, UnsupportedError, listing, suggestion
from statclf.formulas.matrix_frame import with_text_names
from statclf.inputs.accepted import FrameLike, MatrixLike, Scalar, Subset, VectorLike
from statclf.inputs.caller import caller_name
from statclf.inputs.frames import as_data, column_names
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import as_matrix
from statclf.inputs.vectors import as_vector, check_lengths
from statclf.plots.canvas import LITERAL, legend, legend_width, several_axes, shortened, space_ticks
from statclf.plots.devices import library
from statclf.plots.graphics.panel import PANEL_ARGUMENTS, PEN_ARGUMENTS, Panel, PlotOptions, check_options
from statclf.plots.graphics.pens import Pen
from statclf.plots.graphics.tolerance import like_r_if_recycled, r_picture
from statclf.plots.graphics.values import as_labels
from statclf.plots.marks import MOST_POINTS, marker_keys, pen_for_points, points, style
from statclf.plots.notebooks import shown_once
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Defaults, Trait
from statclf.rlang.results import Given

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from statclf.plots.columns import Column

_ARGUMENTS = ("main", "cex_main", "xlim", "ylim", "col", "pch", "cex", "lwd", "bg", "ax")
MOST_COLUMNS = 20
_MOST_VALUES = 10  # of a numeric `by` that are each a group
_MOST_GROUPS = 100
_ALL_POINTS = 400_000  # shared among the panels


def _like_r_if_styled(given: Given) -> Defaults:
    is_ignored = any(name in (*PANEL_ARGUMENTS, *PEN_ARGUMENTS) and name not in _ARGUMENTS for name in given)
    return {"like_r": True} if is_ignored else like_r_if_recycled(given)


@r_picture(
    "graphics::pairs",
    returns=NO_VALUE,
    r_defaults=_like_r_if_styled,
    traits=Trait.IGNORES_NAMES | Trait.STARTS_PICTURE | Trait.NEEDS_ROWS,
    formals="x labels",
    formula_formals="x data",
    among_columns="subset col pch cex bg lty lwd",
)
def pairs(
    x: MatrixLike | str,
    by: VectorLike | Scalar = None,
    *,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    labels: VectorLike | None = None,
    **options: Unpack[PlotOptions],
) -> "Figure":
    """Plot each column of a frame or matrix against each other, with histograms between, and return the Figure.

    `by` is a column's name or a vector, and colours the rows; numbers of more than ten values are cut at their
    quartiles. Without it, R's `col`, `pch`, `cex`, `lwd` and `bg` style the points. `x` may be a formula such as
    "~ mpg + log(weight)", with `data` and `subset`. `labels` renames the columns, `main` is the title, `xlim` and
    `ylim` apply to every panel, and `ax` is a square array of Axes.

    >>> len(pairs(data("iris"), by="Species").axes)
    16
    """
    from statclf.plots.columns import Column

    check_options("pairs", options, _ARGUMENTS)
    ax = options.pop("ax", None)
    panel = Panel.of("pairs", options, PEN_ARGUMENTS)
    if isinstance(x, str) and data is None and isinstance(by, pd.DataFrame):
        data = by  # As in R, the frame may follow the formula.
        by = None
    by = str(by) if np.isscalar(by) else by  # A column may be called 2021.
    check_same_order({"The data": x if data is None else data, "by": by})
    if isinstance(x, str):
        found = formula_variables(x, data, subset)
        values = [*found.left.items(), *found.right.items()]
        rows = found.rows
        length = found.data_length
        frame = _with_column(data, by) if isinstance(by, str) and data is not None else None
    elif data is not None or subset is not None:
        raise StatclfError('data goes with a formula, as does subset: pairs("~ a + b", data=d).')
    else:
        frame = as_matrix(x, "x")
        values = [(name, frame.iloc[:, at]) for at, name in enumerate(with_text_names(frame).columns)]
        values = [(name, column) for name, column in values if not (isinstance(by, str) and name == by)]
        rows = None
        length = len(frame)
    if not 2 <= len(values) <= MOST_COLUMNS:
        raise StatclfError(
            f"pairs() draws from 2 to {MOST_COLUMNS} columns, but has {len(values)}. Choose the columns."
        )
    if not length:
        raise StatclfError("The data has no rows.")
    names = [name for name, _ in values] if labels is None else as_labels(labels, "labels")
    if len(names) != len(values):
        raise StatclfError(f"labels has {len(names)} values, but there are {len(values)} columns.")
    columns = [Column.of(column, name) for name, (_, column) in zip(names, values, strict=True)]

    groups = None if by is None else _groups(by, frame, rows, length)
    pen = pen_for_points(length, options)
    if groups is not None and pen is not None:
        raise StatclfError("by gives each group its colour and symbol. Give either by, or col, pch, cex and bg.")
    axes = scatter_matrix(columns, groups, ax, pen=pen if pen is None or rows is None else pen.for_rows(rows))
    for each in axes.flat:
        panel.set_limits(each)
    panel.title_page(axes[0, 0].figure)
    return shown_once(axes[0, 0].figure)


def _with_column(data: FrameLike, name: str) -> pd.DataFrame:
    """The data, of which only this column need be converted if it is there."""
    return as_data(data, "data", {name} if name in column_names(data, "data") else None)


def _groups(by: VectorLike | Scalar, frame: pd.DataFrame | None, rows: np.ndarray | None, length: int) -> "Column":
    """The groups of the `rows` that are drawn, of data that has `length` in all."""
    from statclf.plots.columns import Column, factor_column

    if isinstance(by, str):
        names = [] if frame is None else with_text_names(frame).columns.tolist()
        if frame is None or by not in names:
            raise StatclfError(f"There is no column '{by}'.{suggestion(by, names)} The columns are {listing(names)}.")
        name = by
        values = as_vector(frame.iloc[:, names.index(by)], name)
    else:
        name = str(getattr(by, "name", None) or caller_name(by) or "by")
        values = as_vector(by, name)
    check_lengths({"by": len(values), "the data": length})
    column = Column.of(values if rows is None else values[rows], name)
    if not column.is_factor:
        is_few = len(np.unique(column.known)) <= _MOST_VALUES
        column = Column.of(column.places, name, as_levels=True) if is_few else _quarters(column)
    if len(column.levels) > _MOST_GROUPS:
        raise UnsupportedError(f"{name} has {len(column.levels)} levels, and the limit for by is {_MOST_GROUPS}.")
    if np.isnan(column.places).any():
        return factor_column(name, np.where(column.codes < 0, len(column.levels), column.codes), [*column.labels, "NA"])
    return column


def _quarters(column: "Column") -> "Column":
    from statclf.plots.columns import factor_column

    cuts = np.unique(np.quantile(column.known, [0.25, 0.5, 0.75]))
    ends = [column.text_at(cut) for cut in cuts]
    labels = [f"≤ {ends[0]}", *(f"{low} to {high}" for low, high in zip(ends, ends[1:], strict=False)), f"> {ends[-1]}"]
    return factor_column(
        column.name, np.where(np.isnan(column.places), -1, np.searchsorted(cuts, column.places)), labels
    )


def scatter_matrix(
    columns: "Sequence[Column]", groups: "Column | None", ax: Any, margin: float = 0.05, pen: Pen | None = None
) -> np.ndarray:
    """The Axes, of which [i, j] has column i upwards and column j across."""
    count = len(columns)
    rows = len(columns[0].places)
    side = float(np.clip(8 / count, 1.1, 2.6))
    size = (side + (0 if groups is None else legend_width(groups.labels) / count), side)
    axes = np.array(several_axes(ax, count**2, count, size), dtype=object).reshape(count, count)
    codes, labels = (np.zeros(rows, dtype=int), [""]) if groups is None else (groups.codes, groups.labels)
    places = [each.jittered(skip=at) for at, each in enumerate(columns)]
    limits = [each.limits(margin) for each in columns]
    most = min(MOST_POINTS, max(1_000, _ALL_POINTS // (count * (count - 1))))
    for (i, j), panel in np.ndenumerate(axes):
        if i == j:
            _histograms(panel, columns[j], codes, len(labels))
        elif pen is not None:
            smaller = replace(pen, sizes=pen.sizes * min(1, side / 2.6))
            points(panel, places[j], places[i], pen=smaller, most=most, says_so=False)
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


def _edge(axis: Any, column: "Column", *, is_outer: bool, letters: int) -> None:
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


def _bin_edges(column: "Column") -> np.ndarray:
    """Each bin has room for equally many levels or whole numbers, or else the histogram would be a comb."""
    values = column.known
    bins = 30 if column.is_factor else int(np.clip(np.sqrt(len(values)) * 1.5, 5, 30))
    if (values % 1).any() or not 0 < np.ptp(values) < 100 * bins:
        return np.linspace(*column.limits(0), bins + 1)
    width = np.ceil((np.ptp(values) + 1) / bins)
    return values.min() - 0.5 + width * np.arange(np.ptp(values) // width + 2)


def _histograms(ax: Any, column: "Column", codes: np.ndarray, count: int) -> None:
    """Each group's shares, scaled to the panel, whose upward axis has the units of its row."""
    edges = _bin_edges(column)
    known = ~np.isnan(column.places)
    counts = np.array([np.histogram(column.places[known & (codes == group)], edges)[0] for group in range(count)])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    for group, heights in enumerate(0.92 * shares / (shares.max() or 1)):
        look = style(group, count)
        fill = library("colors").to_rgba(look.color, 0.25 if count <= 3 else 0.06)
        outline = {"facecolor": fill, "edgecolor": look.color, "linestyle": look.linestyle, "linewidth": 1}
        ax.stairs(heights, edges, fill=True, transform=ax.get_xaxis_transform(), **outline)
