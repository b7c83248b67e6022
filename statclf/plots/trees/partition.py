"""`partition_tree`: the regions into which a tree of one or two numeric variables divides them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

import numpy as np

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, listing
from statclf.inputs.vectors import as_number
from statclf.models.core.interface import level_of, rows_of
from statclf.models.trees.tree_fit import TreeEstimate, TreeFit, tree_of, variables_of_tree
from statclf.models.trees.variables import values_of
from statclf.numerics.trees.nodes import LEFT, Nodes
from statclf.plots.canvas import LITERAL
from statclf.plots.devices import library
from statclf.plots.graphics.panel import Panel, PanelOptions, axes_to_add_to
from statclf.plots.graphics.pens import Pen
from statclf.plots.graphics.tolerance import r_picture
from statclf.plots.graphics.values import Values, as_labels
from statclf.plots.trees.wording import column_texts
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Trait

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@r_picture("tree::partition.tree", returns=NO_VALUE, traits=Trait.STARTS_PICTURE | Trait.INVISIBLE)
def partition_tree(
    tree: TreeFit,
    label: str = "yval",
    add: bool = False,
    ordvars: Values = None,
    *,
    cex: float = 1,
    col: Values = None,
    lty: Values = None,
    lwd: Values = None,
    **options: Unpack[PanelOptions],
) -> "Axes":
    """Draw the regions of a tree that splits on two numeric variables, each with its `label`, as for `text`.

    `ordvars` names the variables of the x and y axes. For one variable the picture is the fitted value, or the
    probability of the first class, as steps. With `add` it goes on the current plot.

    >>> fit = tree("Species ~ Petal.Length + Petal.Width", data=data("iris"))
    >>> partition_tree(fit).texts[0].get_text()
    'setosa'
    """
    estimate = level_of(tree, TreeEstimate, "partition_tree")
    panel = Panel.of("partition_tree", options)
    pen = Pen.of(col=col, lty=lty, lwd=lwd)
    size = as_number(cex, "cex", 0.1, 10) * library("pyplot").rcParams["font.size"]
    variables = _variables_on_axes(tree, ordvars)
    leaves = np.flatnonzero(estimate.nodes.is_leaf)
    words = column_texts(estimate, label, leaves, 3)
    heights = estimate.node_means.reshape(len(estimate.nodes), -1)[leaves, 0]
    ax = axes_to_add_to("partition_tree", panel.ax) if as_flag(add, "add") else _start(tree, variables, heights, panel)
    edges = np.sort([ax.get_xlim(), ax.get_ylim()])
    regions = _regions(estimate.nodes, variables, edges)
    if len(variables) == 1:
        order = np.argsort(regions[leaves, 0].sum(axis=1))
        ax.plot(regions[leaves[order], 0].ravel(), np.repeat(heights[order], 2), **pen.line())
        return panel.finish(ax)
    for node in np.flatnonzero(~estimate.nodes.is_leaf).tolist():
        split = estimate.nodes.primary(node)
        ends = regions[node].copy()
        ends[variables.index(split.variable)] = split.cut
        ax.plot(*ends, **pen.line())
    for region, text in zip(regions[leaves], words, strict=True):
        if np.ptp(region, axis=1).all():
            look = {"ha": "center", "va": "center", "fontsize": size, "color": pen.line()["color"], **LITERAL}
            ax.text(region[0].mean(), region[1].mean(), text, in_layout=False, **look)
    return panel.finish(ax)


def _variables_on_axes(tree: TreeFit, ordvars: Values) -> list[int]:
    """The positions of the variables that the tree splits on: as they first appear, or in the order that was given."""
    nodes = tree_of(tree).nodes
    used = list(dict.fromkeys(nodes.primary(node).variable for node in np.flatnonzero(~nodes.is_leaf).tolist()))
    names = [variable.name for variable in variables_of_tree(tree)]
    if ordvars is not None:
        given = as_labels(ordvars, "ordvars")
        if len(set(given)) != 2 or len(given) != 2 or not {names[each] for each in used} <= set(given) <= set(names):
            raise StatclfError(f"ordvars must name the tree's two variables, not {listing(given)}.")
        used = [names.index(name) for name in given]
    if len(used) not in (1, 2) or any(variables_of_tree(tree)[each].levels for each in used):
        raise StatclfError(
            f"partition_tree() needs a tree that splits on one or two numeric variables, but this one splits on "
            f"{listing([names[each] for each in used]) or 'none'}. Use plot_boundary() or plot_effect()."
        )
    return used


def _start(tree: TreeFit, variables: Sequence[int], heights: np.ndarray, panel: Panel) -> "Axes":
    """A panel that spans the training rows."""
    rows = rows_of(tree)
    values = values_of(rows)[list(variables)]
    names = [variables_of_tree(tree)[each].name for each in variables]
    if len(variables) == 2:
        return panel.start(values[0], values[1], xlab=names[0], ylab=names[1])
    if (classes := tree_of(tree).classes) is not None:
        return panel.start(values[0], [0, 1], xlab=names[0], ylab=f"P({classes.name} = {classes.groups[0]})")
    return panel.start(
        values[0], np.append(heights, np.asarray(rows.response)), xlab=names[0], ylab=rows.response_label
    )


def _regions(nodes: Nodes, variables: list[int], edges: np.ndarray) -> np.ndarray:
    """For each node and each axis, the two ends of the node's region within the `edges` of the panel."""
    regions = np.tile(edges, (len(nodes), 1, 1))
    for node in np.flatnonzero(~nodes.is_leaf).tolist():
        split = nodes.primary(node)
        axis = variables.index(split.variable)
        children = [nodes.left[node], nodes.right[node]]
        lower, upper = children if split.below == LEFT else children[::-1]
        regions[children] = regions[node]
        regions[lower, axis, 1] = regions[upper, axis, 0] = np.clip(split.cut, *regions[node, axis])
    return regions
