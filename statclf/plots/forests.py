"""Pictures of a random forest: its errors by the number of trees, its variables' importance, and their effects."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.inference.forest_dependence import forest_dependence
from statclf.inputs.accepted import FrameLike, MatrixLike, Scalar, VectorLike
from statclf.inputs.caller import caller_name
from statclf.inputs.vectors import as_count
from statclf.models.forests.forest_fit import RandomForest
from statclf.models.forests.inspecting import as_forest, importance
from statclf.plots.canvas import drawn, legend, name_ticks, several_axes, whole_ticks
from statclf.plots.graphics.additions import rug as add_rug
from statclf.plots.graphics.bars import barplot
from statclf.plots.graphics.panel import PANEL_ARGUMENTS, PEN_ARGUMENTS, Panel, PlotOptions, pen_options
from statclf.plots.graphics.scatter import lines, points
from statclf.plots.graphics.series import matplot
from statclf.plots.graphics.tolerance import is_like_r, r_picture
from statclf.rlang.kinds import NAMED_MATRIX
from statclf.rlang.records import Trait

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def plot_forest(x: RandomForest, type: str = "l", **options: Unpack[PlotOptions]) -> "Axes | pd.DataFrame":
    """The out-of-bag error against the number of trees, with that of each class and that of any test set."""
    errors = _error_curves(x)
    titles: PlotOptions = {"main": caller_name(x) or "", "xlab": "trees", "ylab": "Error"}
    ax = matplot(np.arange(1, x.ntree + 1), errors.to_numpy(), type, **(titles | options))
    whole_ticks(ax.xaxis)
    if is_like_r():  # R has no legend, and scripts add their own.
        return errors
    if errors.shape[1] > 1 and type == "l":
        legend(ax, ax.lines[-errors.shape[1] :], list(errors.columns))
    return ax


def _error_curves(forest: RandomForest) -> pd.DataFrame:
    """A column for each line. As in R, a test set's error takes the place of the errors of each class."""
    test = forest.test
    if forest.type == "regression":
        errors = pd.DataFrame({"OOB": forest.mse})
        return errors if test is None or test.mse is None else errors.assign(Test=test.mse)
    if test is None or test.err_rate is None:
        return forest.err_rate
    return pd.DataFrame({"OOB": forest.err_rate.iloc[:, 0], "Test": test.err_rate.iloc[:, 0]})


@r_picture("randomForest::varImpPlot", returns=NAMED_MATRIX, traits=Trait.STARTS_PICTURE)
def varImpPlot(
    x: RandomForest,
    sort: bool = True,
    n_var: float = 30,
    type: float | None = None,
    class_: Scalar = None,
    scale: bool = True,
    **options: Unpack[PlotOptions],
) -> "Axes | Figure | pd.DataFrame":
    """Draw a dot for the importance of each of a random forest's `n_var` most important variables.

    There is a panel for each measure that the forest has. `type`, `class_` and `scale` are as in `importance`. Without
    `sort`, all the variables are shown in their own order.

    >>> fit = randomForest("mpg ~ .", data=data("mtcars"), ntree=10)
    >>> varImpPlot(fit).get_xlabel()
    'IncNodePurity'
    """
    measures = importance(as_forest(x, "varImpPlot"), type, class_, scale).iloc[:, -2:]
    is_sorted = as_flag(sort, "sort")
    count = min(as_count(n_var, "n_var"), len(measures)) if is_sorted else len(measures)
    given = {"main": caller_name(x) or "", **options}
    own_axes = given.pop("ax", None)
    panel = Panel.of("varImpPlot", given, PEN_ARGUMENTS)
    size = (6.4 if measures.shape[1] == 1 else 4.4, min(max(3.2, 1.2 + 0.2 * count), 10))
    axes = several_axes(own_axes, measures.shape[1], 2, size)
    for ax, (name, values) in zip(axes, measures.items(), strict=True):
        shown = values.sort_values(kind="stable").tail(count) if is_sorted else values
        _draw_dots(shown, str(name), replace(panel if len(axes) == 1 else panel.untitled(), ax=ax), options)
    if len(axes) > 1:
        panel.title_page(axes[0].figure)
    return measures if is_like_r() else drawn(axes)


def _draw_dots(values: pd.Series, measure: str, panel: Panel, options: PlotOptions) -> None:
    """R's dot chart, whose first value is at the bottom. A measure of impurity is shown from zero."""
    heights = np.arange(1, len(values) + 1)
    reach = [0, *values] if measure in ("IncNodePurity", "MeanDecreaseGini") else list(values)
    ax = panel.start(reach, (0.3, len(values) + 0.7), xlab=measure, tight="y")
    name_ticks(ax.yaxis, list(values.index), heights)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y", linestyle=":")
    ax.set_axisbelow(True)
    points(values.to_numpy(), heights, ax=ax, **pen_options(options))
    panel.finish(ax)


@r_picture(
    "randomForest::partialPlot",
    traits=Trait.STARTS_PICTURE,
    formals="x pred.data x.var which.class w plot add n.pt rug xlab ylab main ...",
)
def partialPlot(
    x: RandomForest,
    pred_data: FrameLike | MatrixLike,
    x_var: str,
    which_class: Scalar = None,
    w: VectorLike | None = None,
    plot: bool = True,
    add: bool = False,
    n_pt: float | None = None,
    rug: bool = True,
    **options: Unpack[PlotOptions],
) -> "Axes | dict[str, np.ndarray]":
    """Draw a random forest's mean prediction for the rows of `pred_data`, as the variable `x_var` is varied in all.

    For classes it is the log of the share of votes for `which_class`, by default the first, less the mean of those logs
    over all classes. `w` weights the rows. A number takes `n_pt` values, and the `rug` marks its deciles. The result is
    the Axes, or with `plot=False` the points as `x` and `y`.

    >>> cars = data("mtcars")
    >>> fit = randomForest("mpg ~ wt + hp", data=cars, ntree=10)
    >>> partialPlot(fit, cars, "wt").get_title()
    'Partial Dependence on wt'
    """
    panel = Panel.of("partialPlot", options, PEN_ARGUMENTS)
    is_added = as_flag(add, "add")
    has_rug = as_flag(rug, "rug")
    curve = forest_dependence(as_forest(x, "partialPlot"), pred_data, x_var, which_class, w, n_pt)
    result = {"x": curve.points, "y": curve.means}
    if not as_flag(plot, "plot"):
        return result
    titles = {"main": f"Partial Dependence on {x_var}", "xlab": x_var}
    if curve.deciles is None:
        styles: dict[str, Any] = {"col": "blue", **titles, **options}
        styles = {name: value for name, value in styles.items() if name in (*PANEL_ARGUMENTS, "col")}
        ax = cast("Axes", barplot(curve.means, names_arg=curve.points, add=is_added, **styles))
    else:
        target = panel.ax if is_added else panel.finish(panel.start(curve.points, curve.means, **titles))
        ax = lines(curve.points, curve.means, ax=target, **pen_options(options))
        if has_rug:
            add_rug(curve.deciles, ax=ax)
    return result if is_like_r() else ax
