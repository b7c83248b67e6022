"""The test that some arrays really are a tree. Those from a damaged file could make routing loop or fail."""

from collections.abc import Sequence

import numpy as np

from statclf.numerics.trees.nodes import LEFT, RIGHT, UNDECIDED, Nodes, Splits

_DEEPEST = 31


def check_nodes(nodes: Nodes, levels: Sequence[int]) -> None:
    """Raise a ValueError unless the nodes are a tree. `levels` has each variable's number of levels, 0 for numbers."""
    size = len(nodes.number)
    _check_arrays([nodes.number, nodes.count, nodes.competitors, nodes.surrogates], "i", size)
    _check_arrays([nodes.weight, nodes.risk], "f", size)
    if nodes.value.dtype.kind != "f" or nodes.value.ndim != 2 or len(nodes.value) != size:
        raise ValueError("its nodes' values do not fit its nodes")
    if not all(np.isfinite(each).all() for each in (nodes.weight, nodes.risk, nodes.value)):
        raise ValueError("a node has a value that is not finite")
    _check_order(nodes.number.tolist())
    others = np.array([nodes.competitors, nodes.surrogates])
    if others.min() < 0 or others.max() > len(levels) or others[:, nodes.is_leaf].any():
        raise ValueError("its splits do not fit its nodes")
    _check_splits(nodes.splits, int(nodes.split_counts.sum()), np.array(levels, np.intp))


def _check_arrays(arrays: list[np.ndarray], kind: str, size: int) -> None:
    if any(array.dtype.kind != kind or array.shape != (size,) for array in arrays):
        raise ValueError("the arrays of its tree differ in size, or have the wrong type")


def _check_order(numbers: list[int]) -> None:
    """The numbers must be those of a walk from the root, left before right, in which no node has just one child."""
    known = set(numbers)
    waiting = [1]
    for number in numbers:
        if not waiting or waiting.pop() != number or number >> (_DEEPEST + 1):
            raise ValueError("its nodes are not those of a tree")
        if 2 * number in known:
            waiting += [2 * number + 1, 2 * number]
    if waiting:
        raise ValueError("its nodes are not those of a tree")


def _check_splits(splits: Splits, size: int, levels: np.ndarray) -> None:
    _check_arrays([splits.variable, splits.below, splits.count], "i", size)
    _check_arrays([splits.cut, splits.merit, splits.adjusted], "f", size)
    if ((splits.variable < 0) | (splits.variable >= len(levels))).any():
        raise ValueError("a split is on a variable that the model lacks")
    widths = levels[splits.variable[np.isnan(splits.cut)]]
    sides = splits.sides
    if sides.dtype.kind != "i" or sides.shape != (len(widths), sides.shape[-1]):
        raise ValueError("its splits of factors do not fit its nodes")
    is_beyond_levels = np.arange(sides.shape[1]) >= widths[:, None]
    if widths.max(initial=0) > sides.shape[1] or not widths.all() or sides[is_beyond_levels].any():
        raise ValueError("a split does not fit the levels of its variable")
    if not (np.isin(splits.below, (LEFT, RIGHT)).all() and np.isin(sides, (LEFT, UNDECIDED, RIGHT)).all()):
        raise ValueError("a split has a side that is neither left nor right")
