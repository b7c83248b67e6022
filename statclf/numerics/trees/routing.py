"""Sending rows down a tree."""

from collections.abc import Iterator

import numpy as np

from statclf.numerics.trees.nodes import LEFT, RIGHT, UNDECIDED, Floats, Integers, Nodes, Sides, Split


def final_nodes(
    nodes: Nodes, values: Floats, *, use_surrogates: bool = False, majority: Sides | None = None
) -> Integers:
    """The position of the node at which each case ends. `values` has a row for each variable, as in `Predictors`.

    A split cannot decide a case that lacks its variable, or has a level that the node lacked. Such a case is sent by
    the surrogates if they are used, and then to the node's side in `majority`. If still undecided, it ends there.
    """
    ends = np.zeros(values.shape[1], np.intp)
    for position, rows in visits(nodes, values, use_surrogates=use_surrogates, majority=majority):
        ends[rows] = position
    return ends


def visits(
    nodes: Nodes, values: Floats, *, use_surrogates: bool, majority: Sides | None
) -> Iterator[tuple[int, Integers]]:
    """The position of each node that some cases reach, with those cases. A parent comes before its children."""
    waiting = [(0, np.arange(values.shape[1]))]
    while waiting:
        position, rows = waiting.pop()
        if not len(rows):
            continue
        yield position, rows
        if nodes.is_leaf[position]:
            continue
        left = int(nodes.left[position])
        right = int(nodes.right[position])
        primary = nodes.primary(position)
        sides = primary.sides_of(values[primary.variable].take(rows))
        if use_surrogates and not sides.all():
            send_by_surrogates(sides, nodes.surrogates_of(position), values, rows)
        if majority is not None:
            sides[sides == UNDECIDED] = majority[position]
        waiting += [(right, rows[sides == RIGHT]), (left, rows[sides == LEFT])]


def send_by_surrogates(sides: Sides, surrogates: list[Split], values: Floats, rows: Integers) -> list[int]:
    """Fill in the undecided `sides` of the rows by the first surrogate that can. Say how many rows each decided."""
    counts = []
    for surrogate in surrogates:
        undecided = (sides == UNDECIDED).nonzero()[0]
        sides[undecided] = surrogate.sides_of(values[surrogate.variable].take(rows[undecided]))
        counts.append(int(np.count_nonzero(sides[undecided])))
    return counts
