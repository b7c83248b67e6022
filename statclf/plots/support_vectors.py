"""`plot` of a support vector machine: the regions of its classes in two variables, with the support vectors marked.

The layout and the defaults are those of R's package e1071. A *slice* holds the other variables at fixed values. The
regions are those of that slice alone, whereas the points are all the rows, whatever their other variables are.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, warn
from statclf.formulas.formula import sides
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import FrameLike, Scalar
from statclf.inputs.factors import as_class_vector, recoded
from statclf.inputs.frames import as_data
from statclf.inputs.vectors import as_count, single_value
from statclf.models.core.any_frame import rows_that_count
from statclf.models.core.fit import new_rows_of
from statclf.models.core.interface import design_of, has_level, has_rows, level_of, replay_of, rows_of
from statclf.models.svm.estimates import SvmVotes
from statclf.models.svm.svm_fit import Svm
from statclf.plots.boundary import grid_edges, grid_scores, set_axes, shade, tint
from statclf.plots.canvas import LITERAL, legend, legend_width, one_axes
from statclf.plots.columns import Column
from statclf.plots.devices import library
from statclf.plots.graphics.colours import as_colours
from statclf.plots.graphics.pens import Pen
from statclf.plots.graphics.symbols import symbol_of
from statclf.plots.graphics.values import Values, cycled
from statclf.plots.marks import GREY, points, style
from statclf.plots.predictions import PlottedModel
from statclf.rlang.evaluator import NEW_DATA, Evaluator
from statclf.rlang.tree import Name, names_in
from statclf.rlang.values import plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_svm(
    fit: Svm,
    data: FrameLike | None = None,
    formula: str | None = None,
    fill: bool = True,
    grid: int = 150,
    slice: Mapping[str, Scalar] | None = None,
    symbolPalette: Values = None,
    svSymbol: str | int = "x",
    dataSymbol: str | int = "o",
    *,
    col: Values = None,
    color_palette: Callable[[int], Values] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Shade the region of each class, and draw the rows of `data` or of the fit. The support vectors are crosses.

    `formula`, such as "up ~ across", names the axes if there are more than two variables. The others are held as
    `slice` says, and else at 0 or their first level. `col` or `color_palette` colours the regions.
    """
    is_like_r = has_rows(fit) and bool(replay_of(fit).arguments.get("like_r"))
    if not has_level(fit, SvmVotes):
        message = f"plot() shows the classes of an svm, but this one is of type {fit.type}."
        if not is_like_r:
            raise StatclfError(f"{message} For a regression, use plot_effect().")
        warn(f"{message} As in R, nothing is drawn.")
        return one_axes(ax)
    model = PlottedModel.of(fit, None, "plot")
    classes = model.classes or []
    variables = model.variables
    across, up = _axes_variables(model, formula)
    held = _slice(model, [across, up], slice, ignores_others=is_like_r)
    cells = as_count(grid, "grid", 2, 1_000)
    if data is None:
        rows = rows_that_count(rows_of(fit))
        codes = model.observed()
    else:
        rows = new_rows_of(fit, data)
        across, up, codes = _points_of(model, data, rows, across, up)
    is_support = _are_support_vectors(fit, rows, codes)

    point_colours = _colours(symbolPalette, [style(code, len(classes)).color for code in range(len(classes))])
    chosen = col if col is not None or color_palette is None else color_palette(len(classes))
    region_colours = _colours(chosen, [_hex(tint(code, len(classes))) for code in range(len(classes))])
    ax = one_axes(ax, (5.8 + legend_width([*classes, "support vector"]), 4.8))
    title = "SVM classification plot"
    if as_flag(fill, "fill"):
        edges = [grid_edges(column, cells, variables) for column in (across, up)]
        centres = [(each[1:] + each[:-1]) / 2 for each in edges]
        shade(ax, edges, centres, grid_scores(model, held, [across, up], centres, None), classes, list(region_colours))
        title = f"{title}\n{variables.held_text(held)}".strip()
    symbols = np.array([dataSymbol, svSymbol], dtype=object)
    pen = Pen.of(col=point_colours[codes], pch=list(symbols[is_support.astype(int)]))
    points(ax, across.jittered(), up.jittered(skip=1), codes, pen=pen)
    set_axes(ax, across, up, variables)
    ax.set_title(title, fontsize="medium", **LITERAL)
    _add_legend(ax, model, point_colours, region_colours if fill else None, symbols)
    return ax


def _axes_variables(model: PlottedModel, formula: str | None) -> tuple[Column, Column]:
    """The variables across and up. As in R, the first of only two goes up."""
    variables = model.variables
    if formula is None:
        if len(variables.predictors) != 2:
            raise StatclfError(
                'plot() of an svm needs two variables for its axes, as in plot(fit, formula="up ~ across"). '
                f"{variables.choices} plot_boundary() also takes one."
            )
        up, across = variables.predictors
        return variables.columns[across], variables.columns[up]
    match sides(formula):
        case Name(up), Name(across) if up != across:
            return variables.named(across, "formula"), variables.named(up, "formula")
    raise StatclfError(f'formula must name two variables, as in "up ~ across", not {formula}. {variables.choices}')


def _slice(
    model: PlottedModel, varying: list[Column], given: Mapping[str, Scalar] | None, *, ignores_others: bool
) -> dict[str, float]:
    """The places of the variables that are on no axis. R ignores any other name in `slice`."""
    if not isinstance(given, Mapping | None) and len(given):
        raise StatclfError('slice must be a dict of values by variable, such as {"x": 1}.')
    others = {name: 0.0 for name, column in model.variables.columns.items() if column not in varying}
    for name, value in dict(given or {}).items():
        if name in others:
            others[name] = model.variables.columns[name].place_of(single_value(value))
        elif not ignores_others:
            model.variables.named(name, "A key of slice")
            raise StatclfError(f"{name} is on an axis of the plot, so slice cannot hold it.")
    return others


def _points_of(
    model: PlottedModel, data: FrameLike, rows: ModelFrame, across: Column, up: Column
) -> tuple[Column, Column, np.ndarray]:
    """For the complete `rows` of `data`: the variables of the two axes, and the codes of their classes."""
    design = design_of(model.fit)
    response = design.terms.response
    if not design.has_formula or response is None:
        raise StatclfError("This svm was fitted to x and y, so it can draw only those. Leave data out.")
    table = as_data(data, "data", {*design.names, *names_in(response)})
    observed = Evaluator(table, design.memory.copy(), NEW_DATA).per_row(response)
    codes, _ = recoded(plain(observed), model.classes or [])
    used = table.iloc[rows.places]
    return _with_places(across, used), _with_places(up, used), codes[rows.places]


def _with_places(column: Column, data: pd.DataFrame) -> Column:
    """The axis with the places of other rows. A factor keeps the fit's levels, for which the regions are computed."""
    if not column.is_factor:
        return Column.of(data[column.name], column.name, scale=column.scale)
    codes, _ = recoded(as_class_vector(data[column.name], column.name), column.labels)
    return replace(column, places=np.where(codes < 0, np.nan, codes))


def _are_support_vectors(fit: Svm, rows: ModelFrame, codes: np.ndarray) -> np.ndarray:
    """Find them by their values and classes, since the rows need not be those of the fit, nor in the same order."""
    estimate = level_of(fit, SvmVotes, "plot")
    machine = estimate.machine
    own_codes = np.repeat(estimate.order, machine.class_sizes)
    unseen = Counter(_keys(machine.vectors, own_codes))
    is_support = np.zeros(len(rows), dtype=bool)
    for place, key in enumerate(_keys(estimate.scaled_columns(rows), codes)):
        is_support[place] = unseen[key] > 0
        unseen[key] -= 1
    return is_support


def _keys(columns: np.ndarray, codes: np.ndarray) -> list[tuple[float, ...]]:
    """The values are rounded, since a basis such as `poly` may give the same row other last digits when it is new."""
    return list(map(tuple, np.column_stack([columns.round(10), codes]).tolist()))


def _hex(colour: tuple[float, ...]) -> str:
    return library("colors").to_hex(colour, keep_alpha=True)


def _colours(given: Values, default: list[str]) -> np.ndarray:
    """A colour for each class."""
    colours = cycled(as_colours(default if given is None else given), np.arange(len(default)))
    return np.array([_hex(tuple(colour)) for colour in colours], dtype=object)


def _add_legend(
    ax: "Axes", model: PlottedModel, point_colours: np.ndarray, region_colours: np.ndarray | None, symbols: np.ndarray
) -> None:
    """Each class's symbol on the colour of its region, and then the symbol of the support vectors."""
    keys: list[object] = [_key(symbols[0], colour) for colour in point_colours]
    if region_colours is not None:
        patches = [library("patches").Patch(facecolor=colour) for colour in region_colours]
        keys = list(zip(patches, keys, strict=True))
    legend(ax, [*keys, _key(symbols[1], GREY)], [*(model.classes or []), "support vector"], model.response)


def _key(pch: str | int, colour: str) -> object:
    symbol = symbol_of(pch)
    inside = colour if symbol.filled_with == "col" else "none"
    look = {"markersize": symbol.size, "markerfacecolor": inside, "markeredgewidth": float(symbol.has_edge)}
    return library("lines").Line2D([], [], color=colour, marker=symbol.marker, linestyle="", **look)
