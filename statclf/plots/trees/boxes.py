"""`rpart_plot` and `prp`: a tree with its nodes in boxes. They are one picture, with different defaults."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, cast

import numpy as np

from statclf.base.flags import as_flag
from statclf.inputs.vectors import as_count, as_number
from statclf.models.core.interface import fit_of, level_of
from statclf.models.trees.tree_fit import TreeEstimate, TreeFit, tree_of, variables_of_tree
from statclf.numerics.trees.nodes import LEFT, RIGHT
from statclf.plots.canvas import legend
from statclf.plots.devices import library
from statclf.plots.graphics.colours import as_colours
from statclf.plots.graphics.panel import check_options
from statclf.plots.graphics.pens import Pen
from statclf.plots.graphics.tolerance import VALUE_LEFT_OUT, r_picture
from statclf.plots.graphics.values import Values, cycled
from statclf.plots.trees.box_colours import colours_by_class, colours_by_value
from statclf.plots.trees.box_words import SplitWording, as_extra, node_words, whole_ranges
from statclf.plots.trees.drawing import TITLE_ARGUMENTS, Colour, Drawing, Label, NodeLabels, draw_tree, start_panel
from statclf.plots.trees.layout import skeleton_of
from statclf.plots.trees.wording import shortener
from statclf.printing.abbreviations import as_letters
from statclf.rlang.records import Trait
from statclf.settings import settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SMALL_PRINT = 0.8  # the size of what stands under a box, and of a node's number


class BoxOptions(TypedDict, total=False):
    """The arguments of `rpart_plot` and `prp` that are given by name."""

    digits: int
    varlen: int
    faclen: int
    roundint: bool
    cex: float | None
    tweak: float
    clip_facs: bool
    clip_right_labs: bool
    box_palette: Values
    box_col: Values
    border_col: Values
    shadow_col: Values
    col: Values
    split_col: Values
    split_cex: float
    nn: bool
    yesno: int
    branch: float
    branch_col: Values
    branch_lty: Values
    branch_lwd: Values
    uniform: bool
    compress: bool
    main: Values
    sub: Values
    cex_main: float
    ax: "Axes | None"


_TRAITS = Trait.STARTS_PICTURE | Trait.INVISIBLE


@r_picture("rpart.plot::rpart.plot", returns=VALUE_LEFT_OUT, traits=_TRAITS)
def rpart_plot(
    x: TreeFit,
    type: int = 2,
    extra: int | str = "auto",
    under: bool = False,
    fallen_leaves: bool = True,
    **options: Unpack[BoxOptions],
) -> "Axes":
    """Draw a tree with a coloured box for each node, which has its fitted value and its share of the rows.

    With two classes a box also has the probability of the second, and with more that of each. A row goes left where
    the condition holds. `type` 0 boxes only the leaves; 1 and 2 box every node, under or over its condition; 3 and 4
    write a condition on each branch; and 5 puts the variable in the box. `extra` chooses the figures: 1 for counts, 2
    for the right classifications, 4 for all probabilities, 6 for the second class's, and 100 more for the share. The
    manual's page on trees lists the other values and arguments.

    >>> ax = rpart_plot(rpart("Species ~ .", data=data("iris")))
    >>> [label.get_text() for label in ax.texts][:2]
    ['setosa\\n.33  .33  .33\\n100%', 'Petal.Length < 2.5']
    """
    defaults = {"varlen": 0, "faclen": 0, "box_palette": "auto"}
    return _draw_boxes("rpart_plot", x, type, extra, under, fallen_leaves, defaults | options)


@r_picture("rpart.plot::prp", returns=VALUE_LEFT_OUT, traits=_TRAITS)
def prp(
    x: TreeFit,
    type: int = 0,
    extra: int | str = 0,
    under: bool = False,
    fallen_leaves: bool = False,
    **options: Unpack[BoxOptions],
) -> "Axes":
    """Draw a tree as `rpart_plot` does, but by default with no colour, shortened names, and only the leaves' values.

    >>> ax = prp(rpart("Species ~ .", data=data("iris")), extra=1)
    >>> ax.texts[-1].get_text()
    'virginic\\n0  1  45'
    """
    defaults = {"varlen": -8, "faclen": 3, "box_palette": 0}
    return _draw_boxes("prp", x, type, extra, under, fallen_leaves, defaults | options)


def _draw_boxes(
    function: str, fit: TreeFit, type: int, extra: int | str, under: bool, fallen: bool, options: Mapping[str, Any]
) -> "Axes":
    check_options(function, options, BoxOptions.__annotations__)
    fit = cast("TreeFit", fit_of(fit))
    estimate = level_of(fit, TreeEstimate, function)
    fallen = as_flag(fallen, "fallen_leaves")
    skeleton = skeleton_of(
        estimate.nodes,
        is_uniform=as_flag(options.get("uniform", True), "uniform"),
        least_drop=0.3,
        shoulder=as_number(options.get("branch", 1 if fallen else 0.2), "branch", 0, 1),
        is_compressed=as_flag(options.get("compress", True), "compress"),
        has_fallen_leaves=fallen,
    )
    fills, class_colours = _fills(estimate, options)
    boxes = _boxes(estimate, as_extra(extra, estimate), as_flag(under, "under"), fills, options)
    pen = Pen.of(col=options.get("branch_col"), lty=options.get("branch_lty"), lwd=options.get("branch_lwd"))
    drawing = Drawing(
        skeleton=skeleton,
        labels=_arranged(fit, as_count(type, "type", 0, 5), boxes, options),
        line=pen.line(),
        cex=None if options.get("cex") is None else as_number(options["cex"], "cex", 0.01, 10),
        tweak=as_number(options.get("tweak", 1), "tweak", 0.01, 10),
    )
    titles = {name: options[name] for name in TITLE_ARGUMENTS if name in options}
    ax, is_own_figure = start_panel(function, titles, skeleton)
    if class_colours:
        keys = [library("patches").Patch(color=colour) for colour in class_colours.values()]
        legend(ax, keys, list(class_colours))
    draw_tree(ax, replace(drawing, may_enlarge_figure=is_own_figure))
    return ax


def _fills(estimate: TreeEstimate, options: Mapping[str, Any]) -> tuple[list[Colour | None], dict[str, Colour]]:
    """The colour of each node's box, and that of each class if they need a legend."""
    count = len(estimate.nodes)
    palette = options["box_palette"]
    if not _is_off(options.get("box_col")) or _is_off(palette):
        return _colours_of_nodes(options, "box_col", count), {}
    means = estimate.node_means
    if estimate.classes is None or len(estimate.classes.groups) <= 2:
        values = means if estimate.classes is None else means[:, -1]
        return list(map(tuple, colours_by_value(palette, values, are_probabilities=means.ndim == 2))), {}
    codes = estimate.node_classes
    groups = estimate.classes.groups
    fills, darkest = colours_by_class(palette, codes, means[np.arange(count), codes], len(groups))
    keys: dict[str, Colour] = {groups[code]: tuple(darkest[code]) for code in np.unique(codes)}
    return list(map(tuple, fills)), keys if len(set(keys.values())) > 1 else {}


def _is_off(colour: Values) -> bool:
    """In R, the colour 0 is the background."""
    return colour is None or (isinstance(colour, int | float | np.number) and colour == 0)


def _colours_of_nodes(options: Mapping[str, Any], name: str, count: int) -> list[Colour | None]:
    """An option that is one colour, or several that the nodes take in turn."""
    if _is_off(options.get(name)):
        return [None] * count
    return [tuple(each) if each[3] else None for each in cycled(as_colours(options[name], name), np.arange(count))]


def _digits(options: Mapping[str, Any]) -> int:
    return as_count(options.get("digits", 2), "digits", -22, 22) or settings.digits


def _boxes(
    estimate: TreeEstimate, extra: int, is_under: bool, fills: list[Colour | None], options: Mapping[str, Any]
) -> list[tuple[Label, list[Label]]]:
    """Each node's box, and what stands under it."""
    groups = estimate.classes.groups if estimate.classes else []
    class_names = list(shortener(as_count(options["varlen"], "varlen", -np.inf))(groups))
    inks, borders, shadows = (
        _colours_of_nodes(options, name, len(fills)) for name in ("col", "border_col", "shadow_col")
    )
    boxes = []
    for node, (value, figures) in enumerate(node_words(estimate, class_names, extra, _digits(options), is_under)):
        stands_under = bool(is_under and value and figures)
        box = Label(
            text=value if stands_under else "\n".join(filter(None, (value, figures))),
            box="round",
            fill=fills[node],
            colour=inks[node],
            border=borders[node] or inks[node],
            shadow=shadows[node],
        )
        boxes.append((box, [Label(text=figures, scale=_SMALL_PRINT)] if stands_under else []))
    return boxes


def _wording(fit: TreeFit, options: Mapping[str, Any]) -> SplitWording:
    faclen = as_count(options["faclen"], "faclen", -np.inf)
    shorten_names = shortener(as_count(options["varlen"], "varlen", -np.inf))
    # Only the names that are shown need to stay distinct.
    nodes = tree_of(fit).nodes
    names = [variable.name for variable in variables_of_tree(fit)]
    used = [names[each] for each in np.unique(nodes.splits.variable[nodes.first_split[~nodes.is_leaf]])]
    short = dict(zip(used, shorten_names(used), strict=True))
    return SplitWording(
        fit=fit,
        names=[short.get(name, "") for name in names],
        shorten_levels=as_letters if faclen == 1 else shortener(faclen),
        digits=_digits(options),
        ranges=whole_ranges(fit) if as_flag(options.get("roundint", True), "roundint") else {},
        names_factors=not as_flag(options.get("clip_facs", False), "clip_facs"),
    )


def _arranged(
    fit: TreeFit, type: int, boxes: list[tuple[Label, list[Label]]], options: Mapping[str, Any]
) -> list[NodeLabels]:
    """The boxes and the conditions, in the places that `type` gives them."""
    nodes = tree_of(fit).nodes
    wording = _wording(fit, options)
    has_numbers = as_flag(options.get("nn", False), "nn")
    yesno = options.get("yesno", 1)
    yesno = as_count(int(yesno) if isinstance(yesno, bool) else yesno, "yesno", 0, 2)
    names_right = type != 5 and not as_flag(options.get("clip_right_labs", True), "clip_right_labs")
    split_look = Label(
        text="", is_condition=True, is_bold=True, scale=as_number(options.get("split_cex", 1), "split_cex", 0.1, 10)
    )
    split_colours = _colours_of_nodes(options, "split_col", len(nodes))

    def condition(node: int, side: int, is_named: bool = True) -> Label:
        return replace(split_look, text=wording.words(node, side, is_named=is_named), colour=split_colours[node])

    labels = []
    for node, (box, under) in enumerate(boxes):
        number = [Label(text=str(nodes.number[node]), scale=_SMALL_PRINT, box="square")] if has_numbers else []
        if nodes.is_leaf[node] or type == 4:
            own = NodeLabels(above=number, at=box, below=under)
        elif type == 3:
            own = NodeLabels(above=number)
        elif type == 5:
            own = NodeLabels(above=number, at=Label(text=wording.names[nodes.primary(node).variable], box="square"))
        else:
            split = replace(condition(node, LEFT), answers=("yes", "no") if yesno > bool(node) else None)
            own = (
                NodeLabels(above=number, at=split),
                NodeLabels(above=[split, *number], at=box, below=under),
                NodeLabels(above=[*number, box, *under], at=split),
            )[type]
        if type >= 3 and node:
            parent = nodes.parent[node]
            is_left = nodes.left[parent] == node
            label = condition(parent, LEFT, type != 5) if is_left else condition(parent, RIGHT, names_right)
            own = replace(own, on_branch=[label])
        labels.append(own)
    return labels
