"""How a tree's error changes as it is pruned: `plotcp`, and `plot` of a result of `prune_tree` or `cv_tree`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

import numpy as np

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.models.core.interface import kind_of_result
from statclf.models.trees.rpart_fit import Rpart
from statclf.models.trees.tree_sequence import TreeSequence
from statclf.plots.canvas import whole_ticks
from statclf.plots.graphics.panel import PEN_ARGUMENTS, Panel, PanelOptions, pen_options
from statclf.plots.graphics.pens import Pen, as_plot_type
from statclf.plots.graphics.tolerance import r_picture
from statclf.plots.graphics.values import Values
from statclf.printing.numbers import as_character, signif
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Trait

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

_UPPER_TITLES = {"size": "size of tree", "splits": "number of splits", "none": ""}
_LETTER_WIDTH = 0.64  # of a digit, as a share of the type's size


@r_picture("rpart::plotcp", returns=NO_VALUE, traits=Trait.STARTS_PICTURE | Trait.INVISIBLE)
def plotcp(
    x: Rpart,
    minline: bool = True,
    lty: Values = 3,
    col: Values = None,
    upper: str = "size",
    **options: Unpack[PanelOptions],
) -> "Axes":
    """Draw the cross-validated error of each pruning of an `rpart` tree, plus and minus its standard error.

    Each is placed at the geometric mean of the values of `cp` that give it. The line, in `lty` and `col`, is one
    standard error above the lowest error, and the leftmost point below it is a good choice. `upper` names the top axis:
    "size" for the leaves, "splits", or "none".

    >>> set_seed(1)
    >>> plotcp(rpart("medv ~ .", data=data("Boston"))).get_ylabel()
    'X-val Relative Error'
    """
    table = getattr(x, "cptable", None)
    if table is None:
        raise StatclfError(f"plotcp() needs a fit of rpart(), not {kind_of_result(x)}.")
    if "xerror" not in table:
        raise StatclfError("This tree was not cross-validated, so it has no errors to draw. Fit it with xval=10.")
    panel = Panel.of("plotcp", options)
    upper = one_of(upper, "upper", _UPPER_TITLES)
    line = Pen.of(col=col, lty=lty).line()
    has_line = as_flag(minline, "minline")
    cp, splits, errors, spreads = (table[name].to_numpy(float) for name in ("CP", "nsplit", "xerror", "xstd"))
    places = np.arange(1.0, len(table) + 1)
    heights = np.concatenate([errors - spreads - 0.1, errors + spreads + 0.1])
    ax = panel.start(places, heights, xlab="cp", ylab="X-val Relative Error")
    pen = Pen.of()
    pen.draw(ax, places, errors, "o")
    ax.vlines(places, errors - spreads, errors + spreads, **pen.line())
    if has_line:
        ax.axhline((errors + spreads)[np.argmin(errors)], **line)
    means = [np.inf, *np.sqrt(cp[1:] * cp[:-1])]
    _name_places(ax.xaxis, places, [as_character(signif(mean, 2)) for mean in means])
    if upper != "none":
        top = ax.secondary_xaxis("top", xlabel=_UPPER_TITLES[upper])
        _name_places(top.xaxis, places, [f"{count:.0f}" for count in splits + (upper == "size")], ax)
    return panel.finish(ax)


def plot_sequence(x: TreeSequence, *, type: str = "l", order: str = "increasing", **options: object) -> "Axes":
    """The deviance or the errors against the number of leaves, as steps. The top axis has the penalty, `k`."""
    panel = Panel.of("plot", options, PEN_ARGUMENTS)
    type = as_plot_type(type)
    pen = Pen.of(**pen_options(options))
    is_decreasing = one_of(order, "order", ("increasing", "decreasing")) == "decreasing"
    sizes, errors = (np.asarray(each, dtype=float) for each in (x.size, x.dev))
    ax = panel.start(sizes, errors, xlab="size", ylab=x.method)
    # The sizes fall, and a tree's error holds for every size up to that of the next larger one.
    pen.draw(ax, sizes, errors, "S" if type == "l" else type)
    whole_ticks(ax.xaxis)
    penalties = [as_character(signif(k, 2)) for k in np.asarray(x.k)]
    _name_places(ax.secondary_xaxis("top").xaxis, sizes[::-1], penalties[::-1], ax)
    if is_decreasing:
        ax.invert_xaxis()
    return panel.finish(ax)


def _name_places(axis: "Axis", places: np.ndarray, names: Sequence[str], ax: "Axes | None" = None) -> None:
    """A tick at each of the rising places, named unless the name would run into the one before. `ax` has the scale."""
    ax = ax or axis.axes
    points = ax.transData.transform(np.column_stack([places, np.ones(len(places))]))[:, 0] * 72 / ax.figure.dpi
    letter = _LETTER_WIDTH * ax.xaxis.get_major_ticks()[0].label1.get_fontproperties().get_size_in_points()
    shown = []
    free_from = -np.inf
    for point, name in zip(points, names, strict=True):
        half_width = letter * (len(name) + 1) / 2
        shown.append(name if point - half_width >= free_from else "")
        free_from = point + half_width if shown[-1] else free_from
    axis.set_ticks(places, shown)
