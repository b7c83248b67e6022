"""Draw a tree's branches and labels on an Axes, in the largest type at which no label covers another.

The labels of a node are stacked around its anchor, the point from which its branches leave. Lengths are in ems, the
size of the type, as in layout.py.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from statclf.errors import UnsupportedError
from statclf.internal import internal_dataclass
from statclf.plots.canvas import LITERAL, ink
from statclf.plots.devices import blank_axes, has_panels, library, page_inches
from statclf.plots.graphics.panel import Panel, check_options
from statclf.plots.graphics.pens import LineLook, Pen
from statclf.plots.trees.layout import Extents, Places, Skeleton, least_size, places_on_page

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Colour: TypeAlias = str | tuple[float, ...]

TREE_PART = "part of a tree"  # the id of everything that is drawn here, by which it can be drawn again
MOST_LEAVES = 1000  # Each label is an object of its own, and far fewer already cannot be read.
TITLE_ARGUMENTS = ("main", "sub", "cex_main", "ax")  # A tree has no axes to name or limit.
_LARGEST_FIGURE_INCHES = np.array([16.0, 11.0])
# A panel shrinks to about this share of its size if another on the page is later given axes and titles.
_SHARE_BESIDE_OTHERS = 0.87
_SMALLEST_TYPE = 1.0  # in points; matplotlib draws none smaller
_LEGIBLE_SHARE = 0.75  # Type that is smaller than this share of the usual is worth a less tidy tree.
_AFTER_VARIABLE = re.compile(r"(?<=[\w)]) ?(?=[<>=])|(?<=:) ?")
_LINE_HEIGHT = 1.2
_BOX_PADDING = 0.35
_PLAIN_PADDING = 0.2
_ANSWER_SCALE = 0.85


@internal_dataclass(kw_only=True)
class Label:
    text: str
    is_condition: bool = False
    scale: float = 1.0  # its type's size, beside the rest
    is_bold: bool = False
    is_italic: bool = False
    colour: Colour | None = None  # None is the foreground.
    box: str | None = None  # "round" or "square"
    fill: Colour | None = None  # None is the background.
    border: Colour | None = None
    shadow: Colour | None = None
    answers: tuple[str, str] | None = None  # the words, such as yes and no, that stand to its left and right


@internal_dataclass(kw_only=True)
class NodeLabels:
    """From the top down. `at` is centred on the anchor."""

    on_branch: Sequence[Label] = ()
    above: Sequence[Label] = ()
    at: Label | None = None
    below: Sequence[Label] = ()


@internal_dataclass(kw_only=True)
class Drawing:
    skeleton: Skeleton
    labels: Sequence[NodeLabels]
    line: LineLook = field(default_factory=lambda: Pen.of().line())
    cex: float | None = None  # the size of the type beside the usual; None is the largest that fits, up to the usual
    tweak: float = 1.0  # a factor on that size
    may_enlarge_figure: bool = False


def start_panel(function: str, options: Mapping[str, object], skeleton: Skeleton) -> tuple["Axes", bool]:
    """An empty panel with its titles, and whether its figure is ours alone, so that it may grow to suit the tree."""
    check_options(function, options, TITLE_ARGUMENTS)
    panel = Panel.of(function, {name: options[name] for name in TITLE_ARGUMENTS if name in options})
    if (leaves := int(skeleton.is_leaf.sum())) > MOST_LEAVES:
        raise UnsupportedError(
            f"This tree has {leaves:,} leaves, and a picture can hold {MOST_LEAVES:,}. Prune it first."
        )
    is_own_figure = not (panel.ax or blank_axes() or has_panels() or page_inches())
    ax = panel.start((0, 1), (0, 1))
    ax.set(xticks=[], yticks=[], frame_on=False)
    return ax, is_own_figure


def draw_tree(ax: "Axes", drawing: Drawing) -> None:
    """Draw the tree, in the place of any that these Axes already have."""
    for artist in [*ax.collections, *ax.texts]:
        if artist.get_gid() == TREE_PART:
            artist.remove()
    drawing, extents, size = _fitted(ax, drawing)
    page = _page_points(ax)
    width, height = page / size
    places = places_on_page(drawing.skeleton, extents, width, height)
    ax.set(xlim=(0, width), ylim=(height, 0))
    _draw_branches(ax, drawing, extents, places)
    for node, labels in enumerate(drawing.labels):
        across = places.across[node]
        _write_stack(ax, labels.on_branch, (across, places.branch_ends[node]), 0, size)
        stack = [*labels.above, *filter(None, [labels.at]), *labels.below]
        _write_stack(ax, stack, (across, places.depths[node]), -extents.above[node], size)


def _fitted(ax: "Axes", drawing: Drawing) -> tuple[Drawing, Extents, float]:
    """The drawing as it suits the Axes, the room that its labels take, and the size of their type in points."""
    extents = _extents(drawing.labels)
    wanted = library("pyplot").rcParams["font.size"] * (drawing.cex or 1)
    if drawing.may_enlarge_figure:
        _enlarge_figure(ax, drawing.skeleton, extents, wanted)
    page = _page_points(ax)
    size = _largest_type(drawing.skeleton, extents, page, wanted)
    if size < wanted * (1 if drawing.cex else _LEGIBLE_SHARE):
        narrow = _narrowed(drawing)
        narrow_extents = _extents(narrow.labels)
        narrow_size = _largest_type(narrow.skeleton, narrow_extents, page, wanted)
        if narrow_size > size:
            drawing = narrow
            extents = narrow_extents
            size = narrow_size
    return drawing, extents, max((wanted if drawing.cex else size) * drawing.tweak, _SMALLEST_TYPE)


def _narrowed(drawing: Drawing) -> Drawing:
    """The tree for a narrow page: leaves may stand over other parts, and each condition takes two lines."""

    def broken(label: Label) -> Label:
        return replace(label, text=_AFTER_VARIABLE.sub("\n", label.text, count=1)) if label.is_condition else label

    labels = [
        replace(
            each,
            on_branch=list(map(broken, each.on_branch)),
            above=list(map(broken, each.above)),
            at=each.at and broken(each.at),
        )
        for each in drawing.labels
    ]
    return replace(drawing, skeleton=replace(drawing.skeleton, is_compressed=True), labels=labels)


def _page_points(ax: "Axes") -> np.ndarray:
    """The width and height of the Axes, once the figure has made room for titles."""
    figure: Any = ax.figure.figure  # The Axes may belong to a subfigure.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    share = _SHARE_BESIDE_OTHERS if has_panels() or len(figure.axes) > 1 else 1
    return share * np.array(ax.bbox.size) * 72 / figure.dpi


def _enlarge_figure(ax: "Axes", skeleton: Skeleton, extents: Extents, size: float) -> None:
    """Grow the figure until the labels fit in type of this size, or it is as large as a screen."""
    figure: Any = ax.figure
    page = _page_points(ax)
    # More than the least height leaves room for the branches to show their different lengths.
    is_even = np.ptp(skeleton.drops[skeleton.splits]) == 0 if len(skeleton.splits) else True
    height = max(least_size(skeleton, extents, 0)[1] * (1.1 if is_even else 1.6), page[1] / size)
    width = least_size(skeleton, extents, height)[0] * 1.05
    inches = figure.get_size_inches()
    wanted = inches + np.maximum(np.array([width, height]) * size - page, 0) / 72
    figure.set_size_inches(np.minimum(wanted, np.maximum(inches, _LARGEST_FIGURE_INCHES)))


def _largest_type(skeleton: Skeleton, extents: Extents, page: np.ndarray, size: float) -> float:
    """The size in points, up to `size`, at which the tree fits the page."""
    while size > _SMALLEST_TYPE:
        crowding = (least_size(skeleton, extents, page[1] / size) / (page / size)).max()
        if crowding <= 1:
            break
        # Smaller type also lets labels pass each other, so the shortfall is made up only in part.
        size *= min(0.97, crowding**-0.5)
    return size


def _draw_branches(ax: "Axes", drawing: Drawing, extents: Extents, places: Places) -> None:
    skeleton = drawing.skeleton
    across = places.across
    ends = places.depths - extents.above
    branches = []
    for node in skeleton.splits:
        for child in skeleton.children[node]:
            shoulder = across[node] + skeleton.shoulder * (across[child] - across[node])
            xs = [across[node], shoulder, across[child], across[child]]
            ys = [places.depths[node], places.depths[node], places.branch_ends[child], ends[child]]
            branches.append(np.column_stack([xs, ys]))
    lines = library("collections").LineCollection(branches, gid=TREE_PART, clip_on=False, zorder=1, **drawing.line)
    ax.add_collection(lines, autolim=False)
    lines.set_in_layout(False)


def _write_stack(ax: "Axes", labels: Sequence[Label], point: tuple[float, float], top: float, size: float) -> None:
    """Write labels one under another, beginning `top` ems below the point."""
    for label in labels:
        width, height = _size_of_text(label)
        middle = top + height / 2
        _write(ax, label, point, (0, middle), size)
        for side, answer in zip((-1, 1), _answers(label), strict=False):
            _write(ax, answer, point, (side * (width / 2 + _size_of_text(answer)[0] / 2 + 0.2), middle), size)
        top += height


def _write(ax: "Axes", label: Label, point: tuple[float, float], offset: tuple[float, float], size: float) -> None:
    """Every label hides the branches behind it. `offset` is rightwards and downwards."""
    shapes = {
        None: f"square,pad={_PLAIN_PADDING / 4}",
        "square": f"round,pad={_BOX_PADDING * 0.7},rounding_size=0.1",
        "round": f"round,pad={_BOX_PADDING},rounding_size=0.6",
    }
    box = {
        "boxstyle": shapes[label.box],
        "facecolor": label.fill or ax.get_facecolor(),
        "edgecolor": (label.border or ink(ax)) if label.box else "none",
        "linewidth": min(0.8, size / 12),
    }
    if label.shadow:
        effects = library("patheffects")
        box["path_effects"] = [effects.withSimplePatchShadow((size / 4, -size / 4), label.shadow, alpha=1)]
    ax.annotate(
        label.text,
        point,
        (offset[0] * size, -offset[1] * size),
        textcoords="offset points",
        ha="center",
        va="center",
        fontproperties=_font(label, max(size * label.scale, _SMALLEST_TYPE)),
        color=label.colour or ("black" if label.fill else ink(ax)),
        bbox=box,
        annotation_clip=False,
        in_layout=False,
        gid=TREE_PART,
        zorder=4 if label.box else 3,
        **LITERAL,
    )


def _answers(label: Label) -> list[Label]:
    return [Label(text=word, scale=_ANSWER_SCALE, is_italic=True, box="square") for word in label.answers or ()]


def _font(label: Label, size: float) -> Any:
    weight = "bold" if label.is_bold else "normal"
    return library("font_manager").FontProperties(
        size=size, weight=weight, style="italic" if label.is_italic else "normal"
    )


def _size_of_text(label: Label) -> tuple[float, float]:
    """The width and height of a label with its box."""
    lines = label.text.split("\n")
    measure = library("textpath").text_to_path.get_text_width_height_descent
    font = _font(label, 1)
    padding = 2 * (_BOX_PADDING if label.box else _PLAIN_PADDING)
    # Small type is drawn a little wider than its outlines, since each letter is fitted to whole pixels.
    width = 1.05 * max(measure(line, font, ismath=False)[0] for line in lines)
    return (width + padding) * label.scale, (len(lines) * _LINE_HEIGHT - 0.1 + padding) * label.scale


def _size_of_stack(labels: Sequence[Label]) -> tuple[float, float]:
    widths = [0.0]
    height = 0.0
    for label in labels:
        width, own_height = _size_of_text(label)
        widths.append(width + 2 * max((_size_of_text(answer)[0] + 0.2 for answer in _answers(label)), default=0))
        height += own_height
    return max(widths), height


def _extents(nodes: Sequence[NodeLabels]) -> Extents:
    parts = [(each.on_branch, each.above, [each.at] if each.at else [], each.below) for each in nodes]
    sizes = np.array([[_size_of_stack(labels) for labels in node] for node in parts])
    widths = sizes[..., 0]
    on_branch, above, at, below = sizes[..., 1].T
    return Extents(
        widths=widths[:, 1:].max(axis=1),
        above=above + at / 2,
        below=below + at / 2,
        branch_widths=widths[:, 0],
        branch_heights=np.where(on_branch > 0, on_branch + 0.7, 0),  # A little of the branch shows under its label.
    )
