"""Box plots with R's hinges."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.formula_variables import formula_variables, is_formula
from statclf.base.values import cells_of
from statclf.errors import StatclfError
from statclf.inputs.accepted import FrameLike, Subset
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.matrices import are_names, as_matrix
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import Vector, as_number, as_numbers, as_vector, kind_of
from statclf.plots.canvas import name_ticks
from statclf.plots.graphics.colours import as_colours
from statclf.plots.graphics.coordinates import Coordinates
from statclf.plots.graphics.panel import PEN_ARGUMENTS, Panel, PlotOptions, axes_to_add_to, pen_options
from statclf.plots.graphics.pens import Pen
from statclf.plots.graphics.tolerance import is_like_r, r_picture
from statclf.plots.graphics.values import Values, as_labels, as_places, cycled, is_matrix
from statclf.rlang.records import Trait

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BOXES = 2_000
_NOTCH = 1.58  # Medians whose notches of this many hinge spreads over √n don't overlap differ at about the 5% level.


@dataclass(frozen=True, eq=False)
class Boxes:
    """What `boxplot` drew, with R's fields, and the Axes."""

    stats: np.ndarray  # a column for each box: its lower whisker, lower hinge, median, upper hinge and upper whisker
    n: np.ndarray
    conf: np.ndarray  # the ends of each notch
    out: np.ndarray  # the values beyond the whiskers
    group: np.ndarray  # the box of each of those, counting from 1
    names: list[str]
    ax: "Axes | None" = None

    def __repr__(self) -> str:
        return f"<Box plot of {self.n.sum()} values in {len(self.n)} groups>"


@in_r.register
def _as_list(boxes: Boxes, out_names: pd.Index | None = None) -> ListInR:
    forms: dict[str, Callable[[], object]] = {
        "n": lambda: boxes.n.astype(float),
        "out": lambda: boxes.out if out_names is None or not len(out_names) else pd.Series(boxes.out, out_names),
        "group": lambda: boxes.group.astype(float),
        "names": lambda: np.array(boxes.names, dtype=object),
    }
    return ListInR(boxes, "list", "stats n conf out group names", forms, is_data=True)


def _result(boxes: Boxes, x: object, samples: "GroupedValues") -> "Boxes | dict[str, object]":
    """In R's list, the outliers of a single vector keep their names."""
    if not is_like_r():
        return boxes
    names = cells_of(x).names if isinstance(x, pd.Series) and len(samples.values) == 1 else None
    return _as_list(boxes, None if names is None else names[np.isin(samples.values[0], boxes.out)]).value


@dataclass(frozen=True)
class GroupedValues:
    """The values of each box, with the default titles of the axis of groups and the axis of values."""

    values: list[np.ndarray]
    names: list[str] | None
    titles: tuple[str, str] = ("", "")

    @classmethod
    def by_groups(cls, values: Vector, groups: Mapping[str, Vector], value_title: str) -> "GroupedValues":
        """A box for each combination of levels, with the first factor varying fastest."""
        numbers = _numbers(values, value_title)
        factors = [as_factor(group, name) for name, group in groups.items()]
        if not factors:
            return cls([numbers], None, ("", value_title))
        shape = [len(factor.categories) for factor in factors]
        _check_count(int(np.prod(shape, dtype=float)))
        known = np.all([factor.codes >= 0 for factor in factors], axis=0)
        cells = np.ravel_multi_index([factor.codes[known] for factor in factors], shape, order="F")
        combinations = itertools.product(*(labels_of(factor.categories) for factor in reversed(factors)))
        names = [".".join(reversed(combination)) for combination in combinations]
        ends = np.cumsum(np.bincount(cells, minlength=len(names)))
        in_order = numbers[known][np.argsort(cells, kind="stable")]
        return cls(np.split(in_order, ends[:-1]), names, (" : ".join(groups), value_title))

    @classmethod
    def of(cls, found: Coordinates) -> "GroupedValues":
        return cls.by_groups(found.y, {found.xlab: found.x}, found.ylab)


def _check_count(count: int) -> None:
    if not 1 <= count <= _MOST_BOXES:
        raise StatclfError(f"A box plot has from 1 to {_MOST_BOXES:,} boxes, but this would have {count:,}.")


def _numbers(values: object, name: str) -> np.ndarray:
    """As in R, a factor stands for the numbers of its levels, so that every column of a frame gets a box."""
    vector = as_vector(values, name)
    return as_places(vector, name) if kind_of(vector) == "factor" else as_numbers(vector, name)


def grouped_values(x: object, more: tuple[object, ...], data: object, subset: object) -> GroupedValues:
    if isinstance(x, GroupedValues):
        return x
    if is_formula(x):
        if len(more) > (data is None):
            raise StatclfError("After a formula and its data, name the arguments of boxplot().")
        found = formula_variables(str(x), more[0] if more else data, subset)
        if len(found.left) != 1:
            raise StatclfError('boxplot() takes a formula with two sides, as in "mpg ~ cylinders".')
        [(title, values)] = found.left.items()
        return GroupedValues.by_groups(values, found.right, title)
    if data is not None or subset is not None:
        raise StatclfError('data and subset go with a formula, as in boxplot("y ~ group", data=d).')
    x = as_pandas(x)
    if more:
        parts = list(enumerate((x, *more), 1))
    elif isinstance(x, Mapping):
        parts = list(x.items())
    elif isinstance(x, pd.DataFrame) or is_matrix(x):
        frame = as_matrix(x, "x")
        parts = list(frame.items() if are_names(frame.columns) else enumerate(frame.to_numpy().T, 1))
    elif isinstance(x, list | tuple) and not all(map(pd.api.types.is_scalar, x)):
        parts = list(enumerate(x, 1))
    else:
        return GroupedValues([_numbers(x, "x")], None)
    _check_count(len(parts))
    return GroupedValues(
        [_numbers(values, f"Group {name}") for name, values in parts], labels_of(name for name, _ in parts)
    )


def _five_numbers(values: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Tukey's hinges, which are medians of the halves and differ from quartiles in an even sample, and the outliers."""
    if not len(values):
        return np.full(5, np.nan), values
    ordered = np.sort(values)
    count = len(ordered)
    hinge = (count + 3) // 2 / 2
    depths = np.array([1, hinge, (count + 1) / 2, count + 1 - hinge, count]) - 1
    stats = (ordered[np.floor(depths).astype(int)] + ordered[np.ceil(depths).astype(int)]) / 2
    limit = reach * (stats[3] - stats[1]) if reach else np.inf
    is_outlier = (values < stats[1] - limit) | (values > stats[3] + limit)
    if is_outlier.any():
        stats[[0, 4]] = values[~is_outlier].min(), values[~is_outlier].max()
    return stats, values[is_outlier]


def _summarise(samples: GroupedValues, names: list[str], reach: float) -> Boxes:
    groups = [values[~np.isnan(values)] for values in samples.values]
    counts = np.array([len(values) for values in groups])
    with np.errstate(invalid="ignore", divide="ignore"):
        fives, outliers = zip(*(_five_numbers(values, reach) for values in groups), strict=True)
        stats = np.column_stack(fives)
        notches = stats[2] + np.outer([-_NOTCH, _NOTCH], (stats[3] - stats[1]) / np.sqrt(counts))
    group = np.repeat(np.arange(1, len(groups) + 1), [len(values) for values in outliers])
    return Boxes(stats, counts, notches, np.concatenate(outliers), group, names)


@r_picture(
    "graphics::boxplot",
    traits=Trait.STARTS_PICTURE,
    formula_formals="x data",
    among_columns="subset col pch cex bg lty lwd",
)
def boxplot(
    x: object,
    *more: object,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    range: float = 1.5,
    varwidth: bool = False,
    notch: bool = False,
    outline: bool = True,
    names: Values = None,
    plot: bool = True,
    border: Values = None,
    boxwex: float = 0.8,
    horizontal: bool = False,
    add: bool = False,
    at: Values = None,
    **options: Unpack[PlotOptions],
) -> "Boxes | dict[str, object]":
    """Draw a box for each group of a formula such as "y ~ g", for each of several vectors, or for each column.

    A box runs between Tukey's hinges, and its whiskers reach the farthest values within `range` box lengths. The boxes
    stand at 1, 2, 3… or `at`. `col` fills them, and `varwidth` makes their widths follow the roots of the groups'
    sizes. The result has R's `stats`, `n`, `conf`, `out`, `group` and `names`, and the Axes as `ax`.

    >>> boxes = boxplot("mpg ~ am", data=data("mtcars"), col="red", varwidth=True)
    >>> rprint(boxes.stats)
          [,1] [,2]
    [1,] 10.40 15.0
    [2,] 14.95 21.0
    [3,] 17.30 22.8
    [4,] 19.20 30.4
    [5,] 24.40 33.9
    """
    panel = Panel.of("boxplot", options, PEN_ARGUMENTS)
    samples = grouped_values(x, more, data, subset)
    count = len(samples.values)
    labels = samples.names if names is None else as_labels(names, "names")
    places = np.arange(1.0, count + 1) if at is None else as_numbers(at, "at")
    for name, given in (("names", labels), ("at", places)):
        if given is not None and len(given) != count:
            raise StatclfError(f"{name} has {len(given)} values, but there are {count} boxes.")
    boxes = _summarise(samples, labels or [""], as_number(range, "range", 0))
    if not as_flag(plot, "plot"):
        return _result(boxes, x, samples)
    fill = options.get("col", "lightgray")
    fills = cycled(as_colours(np.nan if fill is None else fill), np.arange(count))
    pen = Pen.of(**pen_options({"lty": "dashed", **options, "col": border}))
    widths = np.full(count, as_number(boxwex, "boxwex", 0) / (2 if count == 1 else 1))
    if as_flag(varwidth, "varwidth"):
        widths *= np.sqrt(boxes.n / max(boxes.n.max(), 1))
    is_notched = as_flag(notch, "notch")
    shows_outliers = as_flag(outline, "outline")
    order = slice(None, None, -1 if as_flag(horizontal, "horizontal") else 1)

    if as_flag(add, "add"):
        ax = axes_to_add_to("boxplot", panel.ax)
    else:
        shown: list[Any] = [
            boxes.stats.ravel(),
            boxes.out if shows_outliers else [],
            boxes.conf.ravel() if is_notched else [],
        ]
        extents = (np.append(places - 0.5, places + 0.5), np.concatenate(shown))[order]
        xlab, ylab = list(samples.titles)[order]
        ax = panel.start(*extents, xlab=xlab, ylab=ylab)
        axis = [ax.xaxis, ax.yaxis][order][0]
        axis.set_ticks([])
        if labels is not None:
            name_ticks(axis, labels, places)
    for index in np.flatnonzero(boxes.n):
        _draw_box(ax, boxes, int(index), places[index], widths[index], fills[index], pen, is_notched, order)
    if shows_outliers and len(boxes.out):
        pen.for_rows(boxes.group - 1).points(ax, *(places[boxes.group - 1], boxes.out)[order])
    return _result(replace(boxes, ax=panel.finish(ax)), x, samples)


def _draw_box(
    ax: "Axes",
    boxes: Boxes,
    index: int,
    place: float,
    width: float,
    fill: np.ndarray,
    pen: Pen,
    is_notched: bool,
    order: slice,
) -> None:
    """`order` swaps the two coordinates of everything in a horizontal plot."""
    lowest, lower, median, upper, highest = boxes.stats[:, index]
    waist = width / (4 if is_notched else 2)
    side = [(width / 2, lower), (width / 2, upper)]
    if is_notched:
        side[1:1] = [(width / 2, boxes.conf[0, index]), (waist, median), (width / 2, boxes.conf[1, index])]
    offsets, heights = np.transpose(side)
    outline = (place + np.append(offsets, -offsets[::-1]), np.append(heights, heights[::-1]))
    look = pen.line(index)
    ax.fill(*outline[order], facecolor=fill, edgecolor=look["color"], linewidth=look["linewidth"])
    middle = ([place - waist, place + waist], [median, median])
    ax.plot(*middle[order], color=look["color"], linewidth=3 * look["linewidth"], solid_capstyle="butt")
    for hinge, end in ((lower, lowest), (upper, highest)):
        ax.plot(*([place, place], [hinge, end])[order], **look)
        cap = ([place - width / 4, place + width / 4], [end, end])
        ax.plot(*cap[order], color=look["color"], linewidth=look["linewidth"])
