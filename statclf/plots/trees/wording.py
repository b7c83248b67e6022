"""The parts from which every picture of a tree words its labels: a branch's condition, and a node's figures."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from statclf.errors import one_of
from statclf.models.trees.tree_fit import TreeEstimate, TreeFit, tree_of, variables_of_tree
from statclf.printing.abbreviations import abbreviated
from statclf.printing.numbers import format_number, format_numbers, signif

Shortener: TypeAlias = Callable[[Sequence[str]], Sequence[str]]

_LONGEST_LINE = 30  # in letters. One long list of levels on a line would make the type of the whole tree small.


class Condition(NamedTuple):
    """Either that a variable has one of some levels, or that it is on one side of a cut."""

    variable: int
    levels: Sequence[str] | None
    cut: float
    is_below: bool


def condition_of(fit: TreeFit, node: int, side: int, shorten: Shortener) -> Condition:
    """What holds for the rows that a node sends to this side. `shorten` gives the names of all a factor's levels."""
    split = tree_of(fit).nodes.primary(node)
    levels = variables_of_tree(fit)[split.variable].levels
    if levels is not None:
        sides = split.sides_of(np.arange(len(levels), dtype=float))
        levels = tuple(name for name, each in zip(shorten(levels), sides, strict=True) if each == side)
    return Condition(split.variable, levels, split.cut, split.below == side)


def shortener(length: int) -> Shortener:
    """0 keeps names whole, and more abbreviates them. A negative length cuts them, as far as they stay distinct."""
    if length > 0:
        return lambda names: abbreviated(names, length)
    return lambda names: _truncated(names, -length) if length else names


def _truncated(names: Sequence[str], least: int) -> Sequence[str]:
    for length in range(least, max(map(len, names), default=0)):
        if len({name[:length] for name in names}) == len(set(names)):
            return [name[:length] for name in names]
    return names


def listed(start: str, levels: Sequence[str], separator: str) -> str:
    """The levels after `start`, on as many lines as they need."""
    lines = [start]
    for place, level in enumerate(levels):
        if place and len(lines[-1]) + len(level) > _LONGEST_LINE:
            lines.append("")
        lines[-1] += level + (separator if place < len(levels) - 1 else "")
    return "\n".join(lines)


def column_texts(estimate: TreeEstimate, column: str, shown: np.ndarray, digits: int) -> list[str]:
    """A column of the fit's `frame` at the nodes that are shown. The first node's probabilities name their classes."""
    groups = estimate.classes.groups if estimate.classes else None
    column = one_of(column, "label", ("yval", "n", "dev", "yprob") if groups else ("yval", "n", "dev"))
    if groups and column == "yval":
        return [groups[code] for code in estimate.node_classes[shown]]
    values = {"n": estimate.nodes.weight, "dev": estimate.nodes.risk}.get(column, estimate.node_means)[shown]
    texts = [each.strip() for each in format_numbers(signif(values, digits).ravel())]
    if not groups or column != "yprob":
        return texts
    texts[: len(groups)] = [f"{group}:{text}" for group, text in zip(groups, texts, strict=False)]
    return ["\n".join(row) for row in np.reshape(texts, values.shape)]


def events_of(estimate: TreeEstimate) -> np.ndarray | None:
    """Each node's number of events, which a tree of rates records after the rate. Other trees have none."""
    value = estimate.nodes.value
    return value[:, 1] if estimate.classes is None and value.shape[1] == 2 else None


def count_text(count: float, digits: int) -> str:
    """A count in full, or to so many digits if weights have made it fractional."""
    return f"{count:.0f}" if count % 1 == 0 else format_number(float(count), digits)
