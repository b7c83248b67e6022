"""Weakest-link pruning (Breiman, Friedman, Olshen and Stone 1984).

If each leaf costs alpha, the best subtree has the least risk plus cost. As alpha rises, the best subtrees shrink and
are nested. A node's *complexity* is the alpha at which it stops being split.
"""

import heapq

import numpy as np

from statclf.numerics.trees.nodes import Flags, Floats, Nodes


def complexities(nodes: Nodes, risk: Floats) -> Floats:
    """The complexity of each node, by this risk of each. It is never more than its parent's, and is 0 for a leaf."""
    own = np.zeros(len(nodes))
    # For each branch, a heap of the steps by which it is pruned, last step first: -alpha, the risk added, splits lost.
    steps: dict[int, list[tuple[float, float, int]]] = {}
    for position in np.flatnonzero(~nodes.is_leaf)[::-1].tolist():
        left = nodes.left[position]
        right = nodes.right[position]
        below = steps.pop(left, []) + steps.pop(right, [])
        heapq.heapify(below)
        saved = risk[position] - risk[left] - risk[right]
        splits = 1
        # Splits that are worth more than this one last as long as it does, and so count towards its worth.
        while below and -below[0][0] > saved / splits:
            _, more_saved, more_splits = heapq.heappop(below)
            saved += more_saved
            splits += more_splits
        own[position] = saved / splits
        steps[position] = [*below, (-own[position], saved, splits)]
    return np.where(nodes.is_leaf, 0.0, capped_by_ancestors(nodes, own))


def capped_by_ancestors(nodes: Nodes, values: Floats) -> Floats:
    """The least of each node's value and those of the nodes above it."""
    capped = values.copy()
    for depth in range(1, nodes.depth.max() + 1):
        level = nodes.depth == depth
        capped[level] = np.minimum(capped[level], capped[nodes.parent[level]])
    return capped


def subtree(nodes: Nodes, stays_split: Flags) -> tuple[Nodes, Flags]:
    """The tree in which every other node becomes a leaf or is lost, and which of the nodes it keeps."""
    is_inner = capped_by_ancestors(nodes, (stays_split & ~nodes.is_leaf).astype(float)) > 0
    kept = is_inner[nodes.parent]
    kept[0] = True
    pruned = Nodes(
        number=nodes.number[kept],
        count=nodes.count[kept],
        weight=nodes.weight[kept],
        risk=nodes.risk[kept],
        value=nodes.value[kept],
        competitors=(nodes.competitors * is_inner)[kept],
        surrogates=(nodes.surrogates * is_inner)[kept],
        splits=nodes.splits.where(np.repeat(is_inner, nodes.split_counts)),
    )
    return pruned, kept
