"""The subsets of each size with the least residual sum of squares (RSS), by branch and bound.

The search walks a tree. A *node* has some *fixed* columns, which are in every subset below it, and some *free* ones.
With the free columns in order of rising importance, child i fixes column i too, and keeps only those before it free.
So each subset occurs once, and the children that lack the important columns are the easiest to rule out.

A child is skipped if a lower bound on the RSS below it is no better than the best subsets known. No subset below
child i fits better than the fixed columns with the first i + 1 free ones, and one QR factorisation gives that bound for
all the children. The columns that a subset of a given size must leave out raise the bound further.

One node is too little work for a call of NumPy, so nodes are visited in stacks, along the first axis of each array.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from statclf.numerics.linalg.triangles import triangle_of
from statclf.numerics.subsets.best_subsets import BestSubsets
from statclf.numerics.subsets.candidates import Candidates, project_out, rss_after_adding, rss_by_size, unit_rows
from statclf.numerics.subsets.stepwise import backward, forward

# The size of a stack's arrays. Smaller stacks spend their time in calls of NumPy. Larger ones outgrow the cache, and
# visit nodes that a better subset from an earlier stack would have ruled out.
_STACK_CELLS = 200_000
# The bounds are lowered by these relative amounts, so that rounding cannot rule out the best subset.
_COSINE_ERROR = 1e-13
_COST_ERROR = 1e-6


class Nodes(NamedTuple):
    """A stack of nodes with equally many fixed columns. A node with fewer free ones is padded with zero columns.

    `x` and `y` are residuals from the node's fixed columns, in coordinates of the node's own.
    """

    fixed: np.ndarray  # the numbers of each node's fixed columns
    free: np.ndarray  # the numbers of its free columns
    x: np.ndarray  # by node, free column and coordinate
    y: np.ndarray  # by node and coordinate
    rss_outside: np.ndarray  # the part of the RSS in coordinates that were dropped, since no free column has them


def exhaustive(candidates: Candidates, best: BestSubsets, most_work: float) -> bool:
    """Fill `best` with the best subsets of each size. Return False if that was given up at `most_work`."""
    # Good subsets at the start let the bounds cut from the start.
    forward(candidates, best)
    if best.largest > 3 and len(candidates.x) < len(candidates.y):
        backward(candidates, best)
    root = Nodes(
        fixed=np.empty((1, 0), dtype=int),
        free=np.arange(len(candidates.x))[None],
        x=candidates.x[None],
        y=candidates.y[None],
        rss_outside=np.zeros(1),
    )
    # The search is depth first. For each level of the tree, this list has an iterator over the stacks still to visit.
    unvisited = [iter([root])]
    work = 0.0
    while unvisited and work <= most_work:
        nodes = next(unvisited[-1], None)
        if nodes is None:
            unvisited.pop()
        else:
            work += _work_of_visit(nodes, best)
            unvisited.append(_visit(nodes, best, candidates.tolerances))
    return not unvisited


def _visit(nodes: Nodes, best: BestSubsets, tolerances: np.ndarray) -> Iterator[Nodes]:
    """Offer the subsets that have one more column, and yield stacks of the children that may hold a better subset."""
    size = nodes.fixed.shape[1]
    units, usable = unit_rows(nodes.x, tolerances[nodes.free])
    rss_with_one_more = np.where(usable, nodes.rss_outside[:, None] + rss_after_adding(units, nodes.y), np.inf)
    _offer_best(nodes, rss_with_one_more, best)
    best.count_fits(int(usable.sum()))
    if size + 2 > best.largest:
        return

    larger_bounds = np.empty((*usable.shape, 0))
    if size + 2 < best.largest:
        importance, costs = _costs_of_dropping(units, nodes.y)
        order = np.argsort(np.where(usable, importance, np.inf), axis=1)
        nodes = _in_qr_coordinates(nodes, usable, order)
        units, _ = unit_rows(nodes.x, 0.0)
        usable = _reordered(usable, order)
        larger_bounds = _bounds_for_larger(nodes.y, _reordered(costs, order), best.largest - size - 2)
    # Entry [node, i, k] is a lower bound on the RSS of the subsets below child i that have size + 2 + k columns.
    bounds = np.dstack([_bounds_for_pairs(units, nodes.y), larger_bounds]) + nodes.rss_outside[:, None, None]
    yield from _promising_children(nodes, units, usable, bounds, best)


def _promising_children(
    nodes: Nodes, units: np.ndarray, usable: np.ndarray, bounds: np.ndarray, best: BestSubsets
) -> Iterator[Nodes]:
    """Yield stacks of the children whose bounds beat the best known RSS at some size.

    Visiting one stack may find better subsets, so the remaining children are tested again before each next one.
    """
    smallest = nodes.fixed.shape[1] + 2
    positions, parents = np.nonzero(usable.T)
    # The children with the most free columns come first, for they hold the best subsets.
    positions = positions[::-1]
    parents = parents[::-1]
    while True:
        rss_to_beat = best.rss_to_beat[smallest : smallest + bounds.shape[2]]
        # Child 0 has no free column, so there is nothing below it.
        is_promising = (bounds[parents, positions] < rss_to_beat).any(axis=1) & (positions > 0)
        if not is_promising.any():
            return
        parents = parents[is_promising]
        positions = positions[is_promising]
        count = 1 + _STACK_CELLS // (positions[0] * nodes.y.shape[1])
        yield _children(nodes, units, parents[:count], positions[:count])
        parents = parents[count:]
        positions = positions[count:]


def _children(nodes: Nodes, units: np.ndarray, parents: np.ndarray, positions: np.ndarray) -> Nodes:
    """The stack of children in which each parent fixes its free column at that position."""
    width = positions.max()
    is_used_coordinate = units[parents, : width + 1].any(axis=(0, 1))
    height = np.flatnonzero(is_used_coordinate)[-1] + 1
    new_direction = units[parents, positions, :height]
    stays_free = np.arange(width) < positions[:, None]
    x = nodes.x[parents, :width, :height] * stays_free[..., None]
    return Nodes(
        fixed=np.column_stack([nodes.fixed[parents], nodes.free[parents, positions]]),
        free=nodes.free[parents, :width],
        x=project_out(x, new_direction),
        y=project_out(nodes.y[parents, None, :height], new_direction)[:, 0],
        rss_outside=nodes.rss_outside[parents] + (nodes.y[parents, height:] ** 2).sum(axis=1),
    )


def _offer_best(nodes: Nodes, rss: np.ndarray, best: BestSubsets) -> None:
    """Offer the best of the subsets that add one free column to a node. `rss` is by node and free column."""
    parents, positions = np.nonzero(rss < best.rss_to_beat[nodes.fixed.shape[1] + 1])
    for entry in np.argsort(rss[parents, positions], kind="stable")[: best.nbest]:
        parent = parents[entry]
        position = positions[entry]
        best.offer(rss[parent, position], [*nodes.fixed[parent], nodes.free[parent, position]])


def _reordered(values: np.ndarray, order: np.ndarray) -> np.ndarray:
    """An array that is indexed by node and free column, with each node's columns in that node's `order`."""
    return values[np.arange(len(order))[:, None], order]


def _in_qr_coordinates(nodes: Nodes, usable: np.ndarray, order: np.ndarray) -> Nodes:
    """The nodes with their free columns in this order, rotated so that column i has only coordinates 0 to i."""
    x = _reordered(nodes.x * usable[..., None], order)
    x_and_y = np.concatenate([x, nodes.y[:, None]], axis=1)
    rotated = triangle_of(x_and_y.swapaxes(1, 2)).swapaxes(1, 2)
    return nodes._replace(free=_reordered(nodes.free, order), x=rotated[:, :-1], y=rotated[:, -1])


def _work_of_visit(nodes: Nodes, best: BestSubsets) -> float:
    """About the nanoseconds that a visit takes. A formula, unlike a clock, gives up at the same point everywhere."""
    count, width, height = nodes.x.shape
    needs_qr = nodes.fixed.shape[1] + 2 < best.largest
    per_pair = 45 + 0.4 * height if needs_qr else 10 + 0.05 * height
    return 300_000 + count * (2_000 + 20 * width * height + per_pair * width**2)


# The lower bounds. `units` holds each node's free columns at length 1, and no bound includes `rss_outside`.


def _bounds_for_pairs(units: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each free column, a lower bound on its RSS together with any one earlier column.

    After a unit column u, another v lowers the RSS by (v·y − c u·y)² / (1 − c²), where c = u·v is their cosine.
    """
    count, width, _ = units.shape
    products = (units @ y[..., None])[..., 0]
    total = np.einsum("ij,ij->i", y, y)[:, None]
    best_gains = np.zeros((count, width))
    columns_at_once = 1 + _STACK_CELLS // (count * width)
    for start in range(0, width, columns_at_once):
        stop = min(start + columns_at_once, width)
        cosines = units[:, start:stop] @ units[:, :stop].swapaxes(1, 2)
        gains = (products[:, None, :stop] - cosines * products[:, start:stop, None]) ** 2
        # The allowance for rounding grows as two columns near each other, until the bound says nothing.
        gains += _COSINE_ERROR * total[..., None]
        gains /= np.maximum(1 - cosines**2, _COSINE_ERROR)
        gains *= np.tri(stop - start, stop, start - 1)  # Only earlier columns count.
        best_gains[:, start:stop] = gains.max(axis=2)
    return np.maximum(total - products**2 - best_gains, 0)


def _costs_of_dropping(units: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each free column's importance and cost, in the model of all the free columns.

    The *importance* is about how far the RSS rises without that column. The *cost* is a part of that, so small that
    dropping any set of columns raises the RSS by at least the sum of their costs. Dropping a set raises it by b'V⁻¹b,
    for the set's coefficients b and their block V of (X'X)⁻¹. That is at least the sum of the importances, divided by
    the largest eigenvalue of the coefficients' correlation matrix.
    """
    _, width, height = units.shape
    products = units @ y[..., None]
    if width > height:
        # The columns are dependent, so dropping one may cost nothing. They are ranked by how well each fits alone.
        return products[..., 0] ** 2, np.zeros(units.shape[:2])
    # The ridge keeps X'X invertible. A column of zeros, which only pads its node, gets a 1 on the diagonal.
    ridge = np.where(units.any(axis=2), 1e-12, 1.0)[..., None] * np.eye(width)
    covariance = np.linalg.inv(units @ units.swapaxes(1, 2) + ridge)
    variances = np.abs(np.einsum("nii->ni", covariance))
    coefficients = (covariance @ products)[..., 0]
    importance = coefficients**2 / variances

    # The 8th root of the norm of the 8th power is just above the largest eigenvalue, and quicker to find.
    correlation = covariance / np.sqrt(variances[:, None] * variances[..., None])
    power = np.linalg.matrix_power(correlation, 8)
    eigenvalue = np.einsum("nij,nij->n", power, power) ** (1 / 16)
    # The inverse of an ill-conditioned matrix is too inexact for a bound, so such a node's costs are zero.
    is_well_conditioned = variances.sum(axis=1) < 1e4
    return importance, importance * (is_well_conditioned / eigenvalue)[:, None]


def _bounds_for_larger(effects: np.ndarray, costs: np.ndarray, size_count: int) -> np.ndarray:
    """For each node and child, lower bounds on the child's RSS with 2, 3… of its free columns, for so many sizes.

    `effects` is y in the coordinates of `_in_qr_coordinates`, and the `costs` rise along each node's columns.
    """
    width = costs.shape[1]
    # With more columns than coordinates, the later columns lower the RSS no further.
    rss = rss_by_size(effects)[:, np.minimum(np.arange(width + 1), effects.shape[1])]
    rss_of_no_column = rss[:, :1, None]
    rss_of_whole_child = rss[:, 1:, None]
    rss_of_all_columns = rss[:, -1:, None]

    # A subset below child i lacks every later column, and all but a few of the i earlier ones. At best, those that it
    # lacks are the cheapest, which come first.
    cost_of_earlier = np.cumsum(costs, axis=1) - costs
    cost_of_later = costs.sum(axis=1, keepdims=True) - cost_of_earlier - costs
    kept_counts = np.arange(2, min(2 + size_count, width))
    dropped_counts = np.arange(width)[:, None] - kept_counts
    least_cost = cost_of_later[..., None] + cost_of_earlier[:, np.maximum(dropped_counts, 0)]
    least_rise = least_cost * (1 - _COST_ERROR) - _COST_ERROR * rss_of_no_column
    bounds = np.maximum(rss_of_whole_child, rss_of_all_columns + least_rise)
    return np.where(dropped_counts < 0, np.inf, bounds)  # A child with too few columns has no subset of that size.
