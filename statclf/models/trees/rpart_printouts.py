"""The three printouts of an rpart tree: `print`, `printcp` and `summary`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from statclf.models.trees.node_lines import node_lines, rounded_column
from statclf.models.trees.rpart_estimate import RpartEstimate
from statclf.models.trees.tree_fit import LEAF
from statclf.models.trees.variables import TreeVariable
from statclf.numerics.trees.nodes import LEFT, RIGHT, UNDECIDED, Nodes, Split
from statclf.printing.abbreviations import abbreviated, as_letters
from statclf.printing.numbers import format_number, format_numbers, r_round, signif
from statclf.printing.vectors import named_vector_text, numbered_cells_text

_LETTERS = {LEFT: "L", UNDECIDED: "-", RIGHT: "R"}
# The summary doesn't line up a node's splits if one of them takes so many characters.
_TOO_WIDE = 25


def level_sides(split: Split, variable: TreeVariable) -> np.ndarray:
    """The side of each level of a factor, ordered or not."""
    return split.sides_of(np.arange(float(len(variable.levels or ()))))


def size_text(count: int, omitted: int) -> str:
    if not omitted:
        return f"n= {count} "
    return f"n={count} ({omitted} observation{'s' * (omitted > 1)} deleted due to missingness)"


def tree_text(estimate: RpartEstimate, variables: list[TreeVariable], digits: int) -> str:
    """The nodes under their heading."""
    nodes = estimate.nodes
    labels = branch_labels(nodes, variables, digits, 0)
    counts = [str(count) for count in nodes.count]
    columns = [labels, counts, rounded_column(nodes.risk, digits), estimate.method.value_texts(nodes, digits)]
    return "\n".join([estimate.method.heading, "      * denotes terminal node\n", *node_lines(nodes, columns)])


def branch_labels(nodes: Nodes, variables: list[TreeVariable], digits: int, minlength: int) -> list[str]:
    """The condition that leads to each node. `minlength` is as for `side_labels`."""
    labels = ["root"] * len(nodes)
    for position, (left, right) in enumerate(side_labels(nodes, variables, digits, minlength)):
        if not nodes.is_leaf[position]:
            variable = variables[nodes.primary(position).variable]
            start = variable.name if variable.levels is None else f"{variable.name}="
            labels[nodes.left[position]] = start + left
            labels[nodes.right[position]] = start + right
    return labels


def side_labels(nodes: Nodes, variables: list[TreeVariable], digits: int, minlength: int) -> list[list[str]]:
    """For each node, the values that it sends left and right.

    With a `minlength` of 0 levels are whole, with 1 they are a, b, c…, and with more they are abbreviated to that.
    """

    def label(split: Split, side: int) -> str:
        variable = variables[split.variable]
        if variable.levels is None:
            return f"{'< ' if side == split.below else '>='}{split.cut:.{digits}g}"
        codes = np.flatnonzero(level_sides(split, variable) == side)
        if minlength == 1:
            return "".join(np.take(as_letters(variable.levels), codes))
        return ",".join(np.take(abbreviated(variable.levels, minlength) if minlength else variable.levels, codes))

    return [
        [LEAF if is_leaf else label(nodes.primary(position), side) for side in (LEFT, RIGHT)]
        for position, is_leaf in enumerate(nodes.is_leaf)
    ]


def root_text(estimate: RpartEstimate, used: list[str], digits: int) -> str:
    """The lines of `printcp` about the variables in use and the root."""
    risk = estimate.nodes.risk[0]
    count = estimate.nodes.count[0]
    names = numbered_cells_text(used, right=False) if used else "character(0)"
    return (
        f"Variables actually used in tree construction:\n{names}\n\n"
        f"Root node error: {format_number(risk, digits)}/{count} = {format_number(risk / count, digits)}"
    )


def importance_text(importance: pd.Series) -> str:
    """The percentages, without those that round to 0."""
    percentages = r_round(100 * importance.to_numpy() / float(importance.to_numpy().sum(dtype=np.longdouble)))
    return "Variable importance\n" + named_vector_text(importance.index[percentages > 0], percentages[percentages > 0])


def node_texts(estimate: RpartEstimate, variables: list[TreeVariable], cp: float, digits: int) -> list[str]:
    """The paragraphs of `summary`, in the order of the nodes' numbers. A node's splits are left out below `cp`."""
    nodes = estimate.nodes
    is_shown = estimate.complexity[nodes.parent] > cp
    is_shown[0] = True
    shown = np.flatnonzero(is_shown)
    shown = shown[nodes.number[shown].argsort()]
    listing = _SplitListing(estimate, variables, digits)
    texts = []
    for position, description in zip(shown.tolist(), estimate.method.descriptions(nodes, shown, digits), strict=True):
        heading = f"Node number {nodes.number[position]}: {nodes.count[position]} observations"
        complexity = estimate.complexity[position]
        if nodes.is_leaf[position] or complexity < cp:
            texts.append(f"{heading}\n{description}")
            continue
        heading += f",    complexity param={format_number(signif(complexity, digits))}"
        lines = listing.lines(position) if complexity > cp else []
        texts.append("\n".join([heading, description, *lines]))
    return texts


class _SplitListing:
    """The lines of `summary` about the splits of each node."""

    def __init__(self, estimate: RpartEstimate, variables: list[TreeVariable], digits: int) -> None:
        self.nodes = estimate.nodes
        self.improvements = estimate.improvements()
        self.digits = digits
        splits = [self.nodes.splits[index] for index in range(len(self.nodes.splits))]
        self.names = [variables[split.variable].name for split in splits]
        # The cuts of the whole tree have one width.
        cuts = {
            index: format_number(signif(split.cut, digits))
            for index, split in enumerate(splits)
            if variables[split.variable].levels is None
        }
        width = max(map(len, cuts.values()), default=0)
        self.rules = []
        for index, split in enumerate(splits):
            if index in cuts:
                self.rules.append(f"< {cuts[index]:{width}} to the {'left, ' if split.below == LEFT else 'right,'}")
            else:
                sides = level_sides(split, variables[split.variable])
                self.rules.append(f"splits as  {''.join(_LETTERS[side] for side in sides)},")

    def lines(self, position: int) -> list[str]:
        nodes = self.nodes
        splits = nodes.splits
        first = nodes.first_split[position]
        primaries = np.arange(first, first + 1 + nodes.competitors[position])
        lines = [self._children(position), "  Primary splits:"]
        improvements = format_numbers(signif(self.improvements[primaries], self.digits))
        for index, start, improvement in zip(primaries, self._starts(primaries), improvements, strict=True):
            lines.append(f"{start} improve={improvement}, ({nodes.count[position] - splits.count[index]} missing)")
        surrogates = primaries[-1] + 1 + np.arange(nodes.surrogates[position])
        if len(surrogates):
            lines.append("  Surrogate splits:")
            agreements = format_numbers(r_round(splits.merit[surrogates], 3))
            adjusted = format_numbers(r_round(splits.adjusted[surrogates], 3))
            for row, start in enumerate(self._starts(surrogates)):
                count = splits.count[surrogates[row]]
                lines.append(f"{start} agree={agreements[row]}, adj={adjusted[row]}, ({count} split)")
        return lines

    def _children(self, position: int) -> str:
        nodes = self.nodes
        number = nodes.number[position]
        left = nodes.count[nodes.left[position]]
        right = nodes.count[nodes.right[position]]
        text = f"  left son={2 * number} ({left} obs) right son={2 * number + 1} ({right} obs)"
        rest = nodes.count[position] - left - right
        if rest == 1:
            return f"{text}, 1 observation remains"
        return f"{text}, {rest} observations remain" if rest else text

    def _starts(self, indexes: np.ndarray) -> list[str]:
        """The variable and the rule of each of these splits, in columns."""
        names = _padded([self.names[index] for index in indexes])
        rules = [self.rules[index] for index in indexes]
        if max(map(len, rules)) < _TOO_WIDE:
            rules = _padded(rules)
        return [f"      {name} {rule}" for name, rule in zip(names, rules, strict=True)]


def _padded(texts: Sequence[str]) -> list[str]:
    width = max(map(len, texts))
    return [text.ljust(width) for text in texts]
