"""The best subsets of each size, by branch and bound on stacks of nodes.

A node has some columns fixed and others free. With its free columns in order of rising importance, child i fixes
column i too and keeps only those before it free. No subset below that child fits better than the fixed columns with
the first i + 1 free ones, and one QR factorisation gives that bound for all the children. The columns that a
subset of a given size must leave out raise it further.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from statclf.numerics.linalg.triangles import triangle_of
from statclf.numerics.subsets.searches import (
    Candidates,
    Leaders,
    backward,
    forward,
    less_projection,
    rss_after_adding,
    tail_squares,
    unit_rows,
)

_STACK_CELLS = 200_000
_GRAM_ERROR = 1e-13
_COST_ERROR = 1e-6


class Nodes(NamedTuple):
    """Nodes with equally many fixed columns. A node with fewer free ones than the others is padded with zeros."""

    fixed: np.ndarray  # node × column number
    free: np.ndarray  # node × column number
    x: np.ndarray  # node × free column × coordinate: what the fixed columns leave
    y: np.ndarray  # node × coordinate
    beyond: np.ndarray  # the RSS in the coordinates that no free column has any part in


def exhaustive(candidates: Candidates, leaders: Leaders, most_work: float) -> bool:
    """Fill `leaders`, and say whether the search ended within the allowed work."""
    x = candidates.x
    y = candidates.y
    floor = candidates.floor
    # Good subsets at the start let the bounds cut from the start.
    forward(candidates, leaders)
    if leaders.largest > 3 and len(x) < len(y):
        backward(candidates, leaders)
    root = Nodes(np.empty((1, 0), dtype=int), np.arange(len(x))[None], x[None], y[None], np.zeros(1))
    pending = [iter([root])]
    work = 0.0
    while pending and work <= most_work:
        if (nodes := next(pending[-1], None)) is None:
            pending.pop()
        else:
            work += _work(nodes, leaders)
            pending.append(_visit(nodes, leaders, floor))
    return not pending


def _work(nodes: Nodes, leaders: Leaders) -> float:
    """Roughly the nanoseconds that a visit takes, but the same on every machine."""
    count, width, height = nodes.x.shape
    factorises = nodes.fixed.shape[1] + 2 < leaders.largest
    per_pair = 45 + 0.4 * height if factorises else 10 + 0.05 * height
    return 300_000 + count * (2_000 + 20 * width * height + per_pair * width**2)


def _visit(nodes: Nodes, leaders: Leaders, floor: np.ndarray) -> Iterator[Nodes]:
    """Offer the subsets with one more column, and yield the children that may hold a better subset."""
    size = nodes.fixed.shape[1]
    units, usable = unit_rows(nodes.x, floor[nodes.free])
    singles = np.where(usable, nodes.beyond[:, None] + rss_after_adding(units, nodes.y), np.inf)
    _offer_best(nodes, singles, leaders)
    leaders.tried(int(usable.sum()))
    if size + 2 > leaders.largest:
        return
    # Entry [node, i, k] is a lower bound on the RSS of the subsets below child i that have k + 2 more columns.
    bounds = np.empty((*usable.shape, 0))
    if size + 2 < leaders.largest:
        importance, costs = _costs_of_dropping(units, nodes.y)
        at = np.arange(len(units))[:, None], np.argsort(np.where(usable, importance, np.inf), axis=1)
        nodes = _triangular(nodes._replace(free=nodes.free[at], x=(nodes.x * usable[..., None])[at]))
        units = unit_rows(nodes.x, 0.0)[0]
        usable = usable[at]
        bounds = _least_rss_of_larger(nodes.y, costs[at], leaders.largest - size - 2)
    bounds = np.dstack([_least_rss_of_pairs(units, nodes.y), bounds]) + nodes.beyond[:, None, None]
    to_beat = leaders.to_beat[size + 2 : size + 2 + bounds.shape[2]]  # a view, which follows the search

    # The widest children come first, for they hold the best subsets.
    places, parents = (index[::-1] for index in np.nonzero(usable.T))
    while (alive := (bounds[parents, places] < to_beat).any(axis=1) & (places > 0)).any():
        parents = parents[alive]
        places = places[alive]
        count = 1 + _STACK_CELLS // (places[0] * nodes.y.shape[1])
        yield _children(nodes, units, parents[:count], places[:count])
        parents = parents[count:]
        places = places[count:]


def _offer_best(nodes: Nodes, rss: np.ndarray, leaders: Leaders) -> None:
    parents, places = np.nonzero(rss < leaders.to_beat[nodes.fixed.shape[1] + 1])
    for entry in np.argsort(rss[parents, places], kind="stable")[: leaders.nbest]:
        parent = parents[entry]
        place = places[entry]
        leaders.offer(rss[parent, place], [*nodes.fixed[parent], nodes.free[parent, place]])


def _costs_of_dropping(units: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """About how much the RSS rises without each column, and a part of that which adds up over any set of them.

    Dropping the set D costs b'V⁻¹b, for its coefficients b and their block V of (X'X)⁻¹. That is at least the sum of
    the single costs over the largest eigenvalue of the coefficients' correlation matrix.
    """
    moments = units @ y[..., None]
    if units.shape[1] > units.shape[2]:
        return moments[..., 0] ** 2, np.zeros(units.shape[:2])
    ridge = np.where(units.any(axis=2), 1e-12, 1.0)[..., None] * np.eye(units.shape[1])
    inverse = np.linalg.inv(units @ units.swapaxes(1, 2) + ridge)
    variances = np.abs(np.einsum("nii->ni", inverse))
    costs = (inverse @ moments)[..., 0] ** 2 / variances
    # The root of a high power's norm is just above the largest eigenvalue, and quicker to find.
    power = np.linalg.matrix_power(inverse / np.sqrt(variances[:, None] * variances[..., None]), 8)
    eigenvalue = np.einsum("nij,nij->n", power, power) ** (1 / 16)
    is_accurate = variances.sum(axis=1) < 1e4
    return costs, costs * (is_accurate / eigenvalue)[:, None]


def _least_rss_of_larger(effects: np.ndarray, costs: np.ndarray, sizes: int) -> np.ndarray:
    """For each child, a lower bound on its RSS with 2, 3… of its free columns, whose `costs` ascend."""
    width = costs.shape[1]
    tails = tail_squares(effects)
    tails = tails[:, np.minimum(np.arange(width + 1), effects.shape[1])]
    below = np.cumsum(costs, axis=1) - costs
    after = costs.sum(axis=1, keepdims=True) - below - costs
    dropped = np.arange(width)[:, None] - np.arange(2, min(2 + sizes, width))
    rise = (after[..., None] + below[:, np.maximum(dropped, 0)]) * (1 - _COST_ERROR) - _COST_ERROR * tails[:, :1, None]
    return np.where(dropped < 0, np.inf, np.maximum(tails[:, 1:, None], tails[:, -1:, None] + rise))


def _triangular(nodes: Nodes) -> Nodes:
    """The same nodes, in coordinates where free column i has only the first i + 1."""
    stacked = np.concatenate([nodes.x, nodes.y[:, None]], axis=1)
    rotated = triangle_of(stacked.swapaxes(1, 2)).swapaxes(1, 2)
    return nodes._replace(x=rotated[:, :-1], y=rotated[:, -1])


def _least_rss_of_pairs(units: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each column, a lower bound on its RSS together with any one earlier column."""
    count, width, _ = units.shape
    moments = (units @ y[..., None])[..., 0]
    total = np.einsum("ij,ij->i", y, y)[:, None]
    gains = np.zeros((count, width))
    step = 1 + _STACK_CELLS // (count * width)
    for start in range(0, width, step):
        stop = min(start + step, width)
        cosines = units[:, start:stop] @ units[:, :stop].swapaxes(1, 2)
        gain = (moments[:, None, :stop] - cosines * moments[:, start:stop, None]) ** 2
        # The allowance for rounding grows as two columns near each other, until the bound says nothing.
        gain += _GRAM_ERROR * total[..., None]
        gain /= np.maximum(1 - cosines**2, _GRAM_ERROR)
        gain *= np.tri(stop - start, stop, start - 1)
        gains[:, start:stop] = gain.max(axis=2)
    return np.maximum(total - moments**2 - gains, 0)


def _children(nodes: Nodes, units: np.ndarray, parents: np.ndarray, places: np.ndarray) -> Nodes:
    width = places.max()
    height = np.flatnonzero(units[parents, : width + 1].any(axis=(0, 1)))[-1] + 1
    added = units[parents, places, :height]
    x = nodes.x[parents, :width, :height] * (np.arange(width) < places[:, None])[..., None]
    return Nodes(
        np.column_stack([nodes.fixed[parents], nodes.free[parents, places]]),
        nodes.free[parents, :width],
        less_projection(x, added),
        less_projection(nodes.y[parents, None, :height], added)[:, 0],
        nodes.beyond[parents] + (nodes.y[parents, height:] ** 2).sum(axis=1),
    )
