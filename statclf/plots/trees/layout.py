"""Where the nodes of a tree go, so that no label covers another. Every picture of a tree has this one layout.

Nodes are listed as R prints them: each is followed by its left subtree and then by its right. All lengths are in ems,
the size of the type, so smaller type is the same as a larger page. Depths are measured down from the top of the page.

Depths are settled first. Then each pair of subtrees, from the leaves upwards, is pushed together until their outlines
touch, and their parent goes midway between them. Where the labels leave room, this is R's layout: the leaves are evenly
spaced, and the branches have the lengths that were asked for.
"""

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.trees.nodes import Nodes

_SHORTEST_BRANCH = 0.9  # Less would not show as a line between two labels.
_SHORTEST_SLOPE = 1.6  # A sloping branch needs more, or it would be nearly level.
_GAP = 0.6  # between labels that stand side by side
_LEAST_MARGIN = 0.015  # Without it, the labels of trees in neighbouring panels would touch.
_BANDS = 400  # An outline is known in this many horizontal bands, each far thinner than a label.
# The leaves are first given even shares of the width. They give up more and more of those to labels that need room.
_SHARES_OF_EVEN_SPACING = (1.0, 0.85, 0.7, 0.5, 0.0)


@internal_dataclass()
class Skeleton:
    """A tree's shape, and the style of its branches."""

    children: np.ndarray  # for each node, the positions of its left and right children, which are -1 for a leaf
    drops: np.ndarray  # for each node, the length of the branches below it, in any unit
    shoulder: float = 1.0  # the share of the way to a child that a branch runs level: 1 is square, and 0 is a V
    is_compressed: bool = False  # whether a leaf may stand over another part of the tree
    has_fallen_leaves: bool = False  # whether all leaves are at the foot of the picture
    margin: float = 0.0  # the free space at each edge, as a share of the tree's size

    @property
    def is_leaf(self) -> np.ndarray:
        return self.children[:, 0] < 0

    @property
    def splits(self) -> np.ndarray:
        """The positions of the nodes that are not leaves, each before those below it."""
        return np.flatnonzero(~self.is_leaf)


@internal_dataclass()
class Extents:
    """The room that each node's labels take, around the point from which its branches leave."""

    widths: np.ndarray
    above: np.ndarray
    below: np.ndarray
    # The size of a label on the branch that leads to the node. It stays in place if the node falls to the foot.
    branch_widths: np.ndarray
    branch_heights: np.ndarray


@internal_dataclass()
class Places:
    across: np.ndarray
    depths: np.ndarray
    branch_ends: np.ndarray  # the depth at which the branch to each node meets its first label, or turns straight down


def skeleton_of(
    nodes: Nodes,
    *,
    is_uniform: bool,
    least_drop: float = 0,
    shoulder: float = 1,
    is_compressed: bool = False,
    has_fallen_leaves: bool = False,
    margin: float = 0,
) -> Skeleton:
    """Unless they are uniform, branches are as long as the fall in deviance, and at least `least_drop` of the mean."""
    children = np.column_stack([nodes.left, nodes.right])
    drops = np.where(nodes.is_leaf, 0, nodes.risk - nodes.risk[children].sum(axis=1))
    if is_uniform or not (drops > 0).any():
        drops = np.ones(len(nodes))
    drops = np.maximum(drops, least_drop * drops.sum() / max((~nodes.is_leaf).sum(), 1))
    return Skeleton(children, drops, shoulder, is_compressed, has_fallen_leaves, margin + _LEAST_MARGIN)


def least_size(skeleton: Skeleton, extents: Extents, height: float) -> tuple[float, float]:
    """The width that the labels need on a page of this height, and the least height that they need."""
    spare = 1 + 2 * skeleton.margin
    least_height = _foot(_depths(skeleton, extents, 0.0), skeleton, extents)
    depths = _depths_within(skeleton, extents, max(height / spare, least_height))
    across = _packed(skeleton, extents, depths, 0.0)
    return _width(across, extents) * spare, least_height * spare


def places_on_page(skeleton: Skeleton, extents: Extents, width: float, height: float) -> Places:
    """The places that fill the page. If it is smaller than `least_size`, the labels overlap."""
    inner_width, inner_height = np.array([width, height]) / (1 + 2 * skeleton.margin)
    depths = _depths_within(skeleton, extents, inner_height)
    for share in _SHARES_OF_EVEN_SPACING:
        across = _packed(skeleton, extents, depths, share * inner_width / skeleton.is_leaf.sum())
        if _width(across, extents) <= inner_width:
            break
    half_widths = np.maximum(extents.widths, extents.branch_widths) / 2 + _GAP / 2
    across = _stretched(across, half_widths, inner_width)
    fallen = _fallen(depths, skeleton)
    ends = depths - extents.above - extents.branch_heights
    top = (height - inner_height) / 2
    # Labels that are too tall for the page are squeezed into it, and a lone root stands in its middle.
    scale = inner_height / _foot(depths, skeleton, extents) if len(depths) > 1 else 1.0
    top += 0 if len(depths) > 1 else (inner_height - _foot(depths, skeleton, extents)) / 2
    return Places(
        across=across + (width - inner_width) / 2, depths=top + fallen * scale, branch_ends=top + ends * scale
    )


def _depths(skeleton: Skeleton, extents: Extents, scale: float) -> np.ndarray:
    """Each branch is `scale` times as long as was asked, or longer if the labels at its ends need that."""
    heads = extents.above + extents.branch_heights
    shortest = _SHORTEST_BRANCH if skeleton.shoulder == 1 else _SHORTEST_SLOPE
    needed = extents.below + shortest + heads[skeleton.children].max(axis=1)
    lengths = np.maximum(scale * skeleton.drops, needed).tolist()
    depths = [float(heads[0])] * len(heads)
    for node, (left, right) in enumerate(skeleton.children.tolist()):
        if left >= 0:
            depths[left] = depths[right] = depths[node] + lengths[node]
    return np.array(depths)


def _depths_within(skeleton: Skeleton, extents: Extents, height: float) -> np.ndarray:
    """The depths at the largest scale that fits the height, which is found by bisection."""
    low = 0.0
    high = height / (skeleton.drops[skeleton.splits].max(initial=0) or 1)
    for _ in range(16):
        middle = (low + high) / 2
        if _foot(_depths(skeleton, extents, middle), skeleton, extents) <= height:
            low = middle
        else:
            high = middle
    return _depths(skeleton, extents, low)


def _fallen(depths: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    return np.where(skeleton.is_leaf, depths.max(), depths) if skeleton.has_fallen_leaves else depths


def _foot(depths: np.ndarray, skeleton: Skeleton, extents: Extents) -> float:
    return float((_fallen(depths, skeleton) + extents.below).max())


def _width(across: np.ndarray, extents: Extents) -> float:
    half_widths = np.maximum(extents.widths, extents.branch_widths) / 2 + _GAP / 2
    return float((across + half_widths).max() - (across - half_widths).min())


class _Outline:
    """How far a subtree reaches to the left and to the right of its root, in each band of the page.

    One more band, after the last, holds every leaf. It keeps leaves of different depths from passing each other.
    """

    def __init__(self, band_height: float) -> None:
        self.band_height = band_height
        self.left = np.full(_BANDS + 2, np.inf)
        self.right = np.full(_BANDS + 2, -np.inf)

    def cover(self, width: float, top: float, bottom: float) -> None:
        """Take in a rectangle that is centred on the root."""
        bands = slice(max(int(top / self.band_height), 0), int(bottom / self.band_height) + 1)
        self.left[bands] = np.minimum(self.left[bands], -width / 2)
        self.right[bands] = np.maximum(self.right[bands], width / 2)

    def join(self, other: "_Outline") -> float:
        """Take in the subtree to the right, as close as it can stand, and give the distance between the two roots."""
        distance = float((self.right - other.left).max())
        self.left = np.minimum(self.left - distance / 2, other.left + distance / 2)
        self.right = np.maximum(self.right - distance / 2, other.right + distance / 2)
        return distance


def _packed(skeleton: Skeleton, extents: Extents, depths: np.ndarray, leaf_spacing: float) -> np.ndarray:
    """Each node's distance to the right of the root, with the subtrees as close as their labels allow."""
    band_height = (_foot(depths, skeleton, extents) or 1) / _BANDS
    fallen = _fallen(depths, skeleton)
    ends = depths - extents.above - extents.branch_heights
    distances = np.zeros(len(depths))
    outlines: dict[int, _Outline] = {}
    for node in reversed(range(len(depths))):
        left, right = skeleton.children[node]
        if left < 0:
            outline = _Outline(band_height)
            outline.cover(max(leaf_spacing, _GAP), fallen[node], fallen[node])
            if not skeleton.is_compressed:
                outline.right[-1] = max(leaf_spacing, _GAP) / 2
                outline.left[-1] = -outline.right[-1]
        else:
            outline = outlines.pop(left)
            distances[node] = outline.join(outlines.pop(right))
            outline.cover(distances[node] + _GAP, depths[node], max(ends[left], ends[right]))
        outline.cover(_GAP, ends[node], fallen[node])
        outline.cover(extents.branch_widths[node] + _GAP, ends[node], ends[node] + extents.branch_heights[node])
        top = fallen[node] - extents.above[node]
        outline.cover(extents.widths[node] + _GAP, top, fallen[node] + extents.below[node])
        outlines[node] = outline
    across = np.zeros(len(depths))
    for node in skeleton.splits:
        across[skeleton.children[node]] = across[node] + distances[node] * np.array([-0.5, 0.5])
    return across


def _stretched(across: np.ndarray, half_widths: np.ndarray, width: float) -> np.ndarray:
    """The places, spread or squeezed until the outermost labels touch the edges of the page."""
    low = 0.0
    high = width / (np.ptp(across) or 1)
    for _ in range(20):
        middle = (low + high) / 2
        if (middle * across + half_widths).max() - (middle * across - half_widths).min() <= width:
            low = middle
        else:
            high = middle
    # If one label is wider than the page, nothing fits, and the tree should still not shrink to a line.
    spread = across * max(low, width / 2 / (np.ptp(across) or 1))
    return spread + (width - (spread + half_widths).max() - (spread - half_widths).min()) / 2
