"""R's plain picture of a tree: `plot(fit)` draws the branches, and `text(fit)` labels them.

`text` draws the branches again, since only then is it known how much room the labels need.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import singledispatch
from typing import TYPE_CHECKING, Any, Literal
from weakref import WeakKeyDictionary

import numpy as np

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.inputs.vectors import as_count, as_number
from statclf.models.trees.rpart_fit import Rpart
from statclf.models.trees.tree_fit import TreeFit, tree_of, variables_of_tree
from statclf.numerics.trees.nodes import LEFT, RIGHT
from statclf.plots.devices import current_axes
from statclf.plots.graphics.colours import as_colours
from statclf.plots.graphics.panel import check_options
from statclf.plots.graphics.pens import Pen
from statclf.plots.graphics.tolerance import VALUE_LEFT_OUT
from statclf.plots.graphics.values import Values
from statclf.plots.trees.drawing import Drawing, Label, NodeLabels, draw_tree, start_panel
from statclf.plots.trees.layout import Skeleton, skeleton_of
from statclf.plots.trees.wording import (
    Shortener,
    column_texts,
    condition_of,
    count_text,
    events_of,
    listed,
    shortener,
)
from statclf.printing.abbreviations import as_letters
from statclf.printing.numbers import report_digits
from statclf.rlang.records import r_method

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FORMALS_FOR_RPART = "x uniform branch compress nspace margin minbranch branch.col branch.lty branch.lwd"
# What `plot` has drawn on each Axes, for `text` to add to.
_drawings: "WeakKeyDictionary[Axes, Drawing]" = WeakKeyDictionary()


r_method("plot", "rpart", returns=VALUE_LEFT_OUT, formals=_FORMALS_FOR_RPART, dropped="nspace")


def plot_tree(fit: TreeFit, type: str = "proportional", **options: object) -> "Axes":
    """The branches of a `tree`, as long as the fall in deviance or with `type="uniform"` all of one length."""
    is_uniform = one_of(type, "type", ("proportional", "uniform")) == "uniform"
    pen = Pen.of(**{name: options.pop(name) for name in ("col", "lty", "lwd") if name in options})  # type: ignore[arg-type]
    return _plot_branches(skeleton_of(tree_of(fit).nodes, is_uniform=is_uniform), pen, options)


def plot_rpart(
    fit: Rpart,
    uniform: bool = False,
    branch: float = 1,
    compress: bool = False,
    *,
    margin: float = 0,
    minbranch: float = 0.3,
    branch_col: Values = None,
    branch_lty: Values = None,
    branch_lwd: Values = None,
    **options: object,
) -> "Axes":
    """The branches of an `rpart` tree. `branch` is 1 for square shoulders, and 0 for a V."""
    skeleton = skeleton_of(
        tree_of(fit).nodes,
        is_uniform=as_flag(uniform, "uniform"),
        least_drop=as_number(minbranch, "minbranch", 0),
        shoulder=as_number(branch, "branch", 0, 1),
        is_compressed=as_flag(compress, "compress"),
        margin=as_number(margin, "margin", 0, 10),
    )
    return _plot_branches(skeleton, Pen.of(col=branch_col, lty=branch_lty, lwd=branch_lwd), options)


def _plot_branches(skeleton: Skeleton, pen: Pen, options: dict[str, object]) -> "Axes":
    ax, is_own_figure = start_panel("plot", options, skeleton)
    labels = [NodeLabels()] * len(skeleton.children)
    _drawings[ax] = Drawing(skeleton=skeleton, labels=labels, line=pen.line(), may_enlarge_figure=is_own_figure)
    draw_tree(ax, _drawings[ax])
    return ax


def label_tree(
    fit: TreeFit, options: dict[str, Any], *, cex: Values, col: Values, font: int, ax: "Axes | None"
) -> "Axes":
    """`text` of a tree. Where it writes no label, that of an earlier call stays."""
    colour = None if col is None else tuple(as_colours(col)[0])
    look = Label(text="", colour=colour, is_bold=font in (2, 4), is_italic=font in (3, 4))
    size = None if cex is None else as_number(cex, "cex", 0.01, 10)
    words_of = _labeller(fit)
    known = list(inspect.signature(words_of).parameters)[1:]
    check_options("text", options, known)
    labels = words_of(fit, **{name: options[name] for name in known if name in options})
    ax = current_axes("text") if ax is None else ax
    nodes = tree_of(fit).nodes
    drawing = _drawings.get(ax)
    if drawing is None or not np.array_equal(drawing.skeleton.children, np.column_stack([nodes.left, nodes.right])):
        raise StatclfError("text() labels the tree that plot() has drawn, which is not this one. Call plot(fit) first.")

    def styled(new: Sequence[Label], earlier: Sequence[Label]) -> Sequence[Label]:
        return [replace(look, text=each.text, is_condition=each.is_condition, box=each.box) for each in new] or earlier

    merged = [
        NodeLabels(
            on_branch=styled(new.on_branch, earlier.on_branch),
            above=styled(new.above, earlier.above),
            at=styled([new.at], ())[0] if new.at else earlier.at,
            below=styled(new.below, earlier.below),
        )
        for new, earlier in zip(labels, drawing.labels, strict=True)
    ]
    _drawings[ax] = replace(drawing, labels=merged, cex=size)
    draw_tree(ax, _drawings[ax])
    return ax


def _tree_labels(
    fit: TreeFit,
    splits: bool = True,
    label: Literal["yval", "yprob", "n", "dev"] | None = "yval",
    all: bool = False,
    pretty: int | None = None,
    digits: int | None = None,
) -> list[NodeLabels]:
    shorten = as_letters if pretty is None else shortener(as_count(_as_length(pretty, 1), "pretty", 0))
    is_leaf = tree_of(fit).nodes.is_leaf
    above = [""] * len(is_leaf)
    for node in np.flatnonzero(~is_leaf & as_flag(splits, "splits")).tolist():
        variable, levels, cut, _ = condition_of(fit, node, LEFT, shorten)
        name = variables_of_tree(fit)[variable].name
        if levels is None:
            above[node] = f"{name} < {cut:g}"
        else:
            above[node] = listed(f"{name}:", levels, "") if pretty is None else listed(f"{name}: ", levels, ",")
    below = [""] * len(is_leaf)
    if label is not None:
        shown = np.flatnonzero(is_leaf | as_flag(all, "all"))
        for node, words in zip(
            shown.tolist(), column_texts(tree_of(fit), label, shown, _as_digits(digits)), strict=True
        ):
            below[node] = words
    return [NodeLabels(above=_conditions(over), below=_labels(under)) for over, under in zip(above, below, strict=True)]


def _rpart_labels(
    fit: Rpart,
    splits: bool = True,
    all: bool = False,
    pretty: int | None = None,
    digits: int | None = None,
    use_n: bool = False,
    fancy: bool = False,
    minlength: int | None = None,
) -> list[NodeLabels]:
    if minlength is not None:
        length = as_count(minlength, "minlength", 0)
    else:
        # Of the numbers, R heeds only whether `pretty` is TRUE.
        length = 1 if pretty is None else 4 * (as_count(_as_length(pretty, -1), "pretty", -1) < 0)
    shorten = as_letters if length == 1 else shortener(length)
    nodes = tree_of(fit).nodes
    is_fancy = as_flag(fancy, "fancy")
    values = _rpart_values(fit, _as_digits(digits), as_flag(use_n, "use_n"))
    labels = [NodeLabels()] * len(nodes)
    for node in np.flatnonzero(nodes.is_leaf | as_flag(all, "all")).tolist():
        box = Label(text=values[node], box="square" if nodes.is_leaf[node] else "round")
        labels[node] = NodeLabels(at=box) if is_fancy else NodeLabels(below=_labels(values[node]))
    for node in np.flatnonzero(~nodes.is_leaf & as_flag(splits, "splits")).tolist():
        if is_fancy:
            for child, side in ((nodes.left[node], LEFT), (nodes.right[node], RIGHT)):
                labels[child] = replace(labels[child], on_branch=_conditions(_rpart_split(fit, node, side, shorten)))
        else:
            labels[node] = replace(labels[node], above=_conditions(_rpart_split(fit, node, LEFT, shorten)))
    return labels


def _rpart_split(fit: Rpart, node: int, side: int, shorten: Shortener) -> str:
    variable, levels, cut, is_below = condition_of(fit, node, side, shorten)
    name = variables_of_tree(fit)[variable].name
    if levels is not None:
        return listed(f"{name}=", levels, "" if shorten is as_letters else ",")
    return f"{name}{'< ' if is_below else '>='}{cut:.4g}"


def _rpart_values(fit: Rpart, digits: int, has_counts: bool) -> list[str]:
    estimate = tree_of(fit)
    if estimate.classes is None:
        values = [f"{mean:.{digits}g}" for mean in estimate.node_means]
        counts = [f"n={count}" for count in estimate.nodes.count]
    else:
        values = [estimate.classes.groups[code] for code in estimate.node_classes]
        counts = ["/".join(count_text(each, digits) for each in row) for row in estimate.nodes.value]
    if (events := events_of(estimate)) is not None:
        counts = [f"{count_text(each, digits)}/{n}" for each, n in zip(events, estimate.nodes.count, strict=True)]
    return [f"{value}\n{count}" for value, count in zip(values, counts, strict=True)] if has_counts else values


@singledispatch
def _labeller(fit: TreeFit) -> Callable[..., list[NodeLabels]]:
    """The function that words the labels of this kind of tree. Its parameters are those that `text` then takes."""
    return _tree_labels


_labeller.register(Rpart, lambda _: _rpart_labels)


def _labels(text: str) -> list[Label]:
    return [Label(text=text)] if text else []


def _conditions(text: str) -> list[Label]:
    return [Label(text=text, is_condition=True)] if text else []


def _as_length(pretty: object, if_true: int) -> object:
    """Scripts give `pretty` as TRUE or FALSE as well as a number."""
    return if_true * bool(pretty) if isinstance(pretty, bool | np.bool_) else pretty


def _as_digits(digits: int | None) -> int:
    return report_digits(None if digits is None else as_count(digits, "digits", 1, 22))
