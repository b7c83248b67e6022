"""`plot` of data rather than of a result: the kinds of x and y choose the picture, as in R."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pandas as pd

from statclf.base.formula_variables import formula_variables, is_formula
from statclf.errors import UnsupportedError
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.vectors import as_numbers
from statclf.plots.devices import current_axes
from statclf.plots.graphics.bars import barplot, spine_plot
from statclf.plots.graphics.boxes import GroupedValues, boxplot
from statclf.plots.graphics.coordinates import (
    Coordinates,
    formula_coordinates,
    read_coordinates,
)
from statclf.plots.graphics.histogram import counted
from statclf.plots.graphics.panel import PEN_ARGUMENTS
from statclf.plots.graphics.scatter import scatter_plot
from statclf.plots.graphics.values import is_grouping
from statclf.plots.pairs import pairs
from statclf.printing.numbers import format_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_CELLS = 100_000  # of a spine plot


Drawn = TypeVar("Drawn")


def plot_data(
    x: object,
    y: object = None,
    type: object = None,
    *,
    data: object = None,
    subset: object = None,
    **options: object,
) -> "Axes | Figure":
    """Draw vectors, a formula or a frame."""
    if type is not None:
        options["type"] = type
    if is_formula(x):
        return _plot_formula(str(x), y if data is None else data, subset, options)
    if y is None and data is None and subset is None:
        frame = as_pandas(x)
        if isinstance(frame, pd.DataFrame) and frame.shape[1] > 2:
            return _call(pairs, frame, options)
    found = read_coordinates("plot", x, y, data, subset)
    if y is None and found.xlab == "Index" and is_grouping(found.y):
        counts = pd.Series(as_factor(found.y, "x")).value_counts(sort=False)
        options = {name: value for name, value in options.items() if name not in ("type", "pch", "cex", "bg")}
        bars = _call(barplot, counts.to_numpy(), {"names_arg": labels_of(counts.index), **options})
        return current_axes("plot") if isinstance(bars, np.ndarray) else bars
    return _plot_pair(found, options, is_model=False)


def _call(draw: Callable[..., Drawn], x: object, options: Mapping[str, object]) -> Drawn:
    """Each picture checks the user's options itself, so their types are not known here."""
    return draw(x, **options)


def _plot_formula(formula: str, data: object, subset: object, options: Mapping[str, object]) -> "Axes | Figure":
    """As in R, each variable on the right gets a panel, and more than two with no response get a matrix of them."""
    variables = formula_variables(formula, data, subset)
    if not variables.left and len(variables.right) > 2:
        return _call(pairs, formula, {"data": data, "subset": subset, **options})
    panels = [_plot_pair(found, options, is_model=True) for found in formula_coordinates(variables)]
    return panels[-1]


def _plot_pair(found: Coordinates, options: Mapping[str, object], *, is_model: bool) -> "Axes":
    """In a formula, a factor on the left is a response, whose shares are drawn. Otherwise its levels are heights."""
    others = {name: value for name, value in options.items() if name != "type"}
    # R draws boxes and spines whatever the type, but one who asks for lines or points gets them here.
    if "type" in options or not (is_grouping(found.x) or (is_model and is_grouping(found.y))):
        others = {name: value for name, value in others.items() if name not in ("varwidth", "horizontal", "add")}
        return scatter_plot(found, options.get("type", "p"), others)
    if not is_grouping(found.y):
        boxes = _call(boxplot, GroupedValues.of(found), others)
        return getattr(boxes, "ax", None) or current_axes("plot")
    across = as_factor(found.x, found.xlab) if is_grouping(found.x) else _binned(as_numbers(found.x, found.xlab))
    up = as_factor(found.y, found.ylab)
    shape = (len(across.categories), len(up.categories))
    if shape[0] * shape[1] > _MOST_CELLS:
        raise UnsupportedError(f"The factors have {shape[0]:,} and {shape[1]:,} levels, which are too many to draw.")
    known = (across.codes >= 0) & (up.codes >= 0)
    counts = np.zeros(shape)
    np.add.at(counts, (across.codes[known], up.codes[known]), 1)
    labels = (labels_of(across.categories), labels_of(up.categories))
    others = {name: value for name, value in others.items() if name == "col" or name not in PEN_ARGUMENTS}
    return spine_plot(counts, labels, (found.xlab, found.ylab), others)


def _binned(values: np.ndarray) -> pd.Categorical:
    """The histogram's bin of each value."""
    breaks = counted(values).breaks
    ends = [format_number(each, 12) for each in breaks]
    codes = np.where(np.isfinite(values), np.searchsorted(breaks[1:-1], values), -1)
    return pd.Categorical.from_codes(codes, [f"{low} to {high}" for low, high in zip(ends, ends[1:], strict=False)])
