"""The printout of a tree's nodes, one to a line and indented by depth, as both `tree` and `rpart` have it."""

from collections.abc import Sequence

from statclf.numerics.trees.nodes import Nodes
from statclf.printing.numbers import format_numbers, signif


def node_lines(nodes: Nodes, columns: Sequence[Sequence[str]], spaces: int = 2) -> list[str]:
    """Each node's number, its entry in each of the `columns`, and a star for a leaf."""
    lines = []
    numbers = format_numbers(nodes.number)
    for number, depth, is_leaf, *entries in zip(numbers, nodes.depth.tolist(), nodes.is_leaf, *columns, strict=True):
        indent = " " * (spaces * depth)
        lines.append(" ".join([f"{indent}{number})", *entries, "*" if is_leaf else " "]))
    return lines


def rounded_column(values: object, digits: int) -> list[str]:
    """Numbers that are each rounded to so many significant digits, and then given the same width and decimals."""
    return format_numbers(signif(values, digits))
