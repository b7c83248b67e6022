"""Growing a tree by recursive partitioning: find a node's best split, part its rows, and do the same to each part.

If the rules have a `min_complexity`, the tree is also pruned as it grows. A node's *complexity* is the fall in risk for
each split of its branch. A branch that falls short is cut off as soon as it is finished, and one that is sure to fall
short is never grown.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.trees.criteria import Criterion
from statclf.numerics.trees.node_rows import NodeRows
from statclf.numerics.trees.nodes import LEFT, RIGHT, UNDECIDED, Flags, Floats, Integers, Nodes, Sides, Split, Splits
from statclf.numerics.trees.routing import send_by_surrogates
from statclf.numerics.trees.rules import Predictors, Rules
from statclf.numerics.trees.splitting import best_splits
from statclf.numerics.trees.surrogates import best_surrogates, side_weights

# A gain of no more than this share of a node's risk is rounding error.
_NEGLIGIBLE = 1e-12


@internal_dataclass(eq=False)
class Grown:
    nodes: Nodes
    where: Integers
    """The position of the node at which each row ended."""
    complexity: Floats
    """Each node's complexity. A leaf has that of the branch which was cut off, or else `min_complexity`."""
    majority: Sides
    """The side to which each node's primary split sent more weight, or UNDECIDED if it sent the same to both."""


def grow(predictors: Predictors, criterion: Criterion, rules: Rules) -> Grown:
    """The tree of the criterion's response. Some row must have a positive weight."""
    grower = _Grower(predictors, criterion, rules)
    weights = np.ones_like(criterion.weights) if rules.cuts_at_weightless else criterion.weights
    # A side with no weight has no mean. The rules allow no such split, so what is computed for it is never used.
    with np.errstate(divide="ignore", invalid="ignore"):
        grower.add_branch(1, NodeRows.of_root(predictors, weights), np.inf)
    return grower.result()


@dataclass(eq=False)
class _Node:
    number: int
    rows: Integers
    weight: float
    value: Floats
    risk: float
    complexity: float
    majority: int = UNDECIDED
    splits: list[Split] = field(default_factory=list)
    """The primary split and its competitors."""
    surrogates: list[Split] = field(default_factory=list)


class _Branch(NamedTuple):
    """A node, with the total risk of the leaves and the number of splits on which its complexity rests."""

    node: _Node
    risk: float
    splits: int

    @classmethod
    def of_leaf(cls, node: _Node) -> "_Branch":
        return cls(node, node.risk, 0)


def _joined(node: _Node, left: _Branch, right: _Branch) -> _Branch:
    """Give a node its complexity, from the branches of its children.

    A child of less complexity would be pruned before the node is, and so counts as a leaf. As in R's rpart, only the
    children are looked at, so the result may differ a little from that of `pruning.complexities`.
    """
    children = sorted((right, left), key=lambda child: child.node.complexity)
    for place in range(3):
        risk = children[0].risk + children[1].risk
        splits = children[0].splits + children[1].splits + 1
        node.complexity = (node.risk - risk) / splits
        if place == 2 or children[place].node.complexity >= node.complexity:
            break
        children[place] = _Branch.of_leaf(children[place].node)
    return _Branch(node, risk, splits)


class _Grower:
    def __init__(self, predictors: Predictors, criterion: Criterion, rules: Rules) -> None:
        self.predictors = predictors
        self.criterion = criterion
        self.rules = rules
        self.nodes: list[_Node] = []
        # These have an entry for each row of the data, of which each node uses those of its own rows.
        self.chosen = np.zeros(len(criterion.weights), bool)
        self.votes = np.zeros(len(criterion.weights))

    def add_branch(self, number: int, rows: NodeRows, ceiling: float) -> _Branch:
        """Add the node that has these rows, and all below it. `ceiling` is the most that a split here can be worth."""
        order = rows.by_first_variable if self.rules.sums_by_first_variable and number > 1 else rows.rows
        value, risk = self.criterion.describe(order)
        weight = float(self.criterion.weights[order].cumsum()[-1] if len(order) else 0)
        node = _Node(number, rows.rows, weight, value, risk, self.rules.min_complexity or 0.0)
        position = len(self.nodes)
        self.nodes.append(node)
        ceiling = min(ceiling, risk)
        if self._may_split(node, ceiling):
            floor = max(self.rules.min_gain, _NEGLIGIBLE * risk)
            node.splits = best_splits(rows, self.predictors, self.criterion, self.rules, floor)
        if not node.splits:
            return _Branch.of_leaf(node)

        sides = node.splits[0].sides_of(self.predictors.values[node.splits[0].variable].take(node.rows))
        left, right = side_weights(rows, node.splits[0], self._votes(node, sides))
        node.majority = int(np.sign(right - left))
        has_undecided = not sides.all()
        if has_undecided:
            self._decide_the_rest(node, rows, sides)
        branch = self._add_children(node, rows, sides, ceiling)
        if not self._is_worth_keeping(node.complexity):
            del self.nodes[position + 1 :]
            node.splits = []
            node.surrogates = []
            return _Branch.of_leaf(node)
        if not has_undecided:
            # Many branches are cut off, so surrogates that no row needs are sought only now.
            node.surrogates = self._surrogates(node, rows, sides)
        return branch

    def _add_children(self, node: _Node, rows: NodeRows, sides: Sides, ceiling: float) -> _Branch:
        """Grow both sides. The node's own split has a price, which lowers the ceiling of the splits below it."""
        price = self.rules.min_complexity or 0.0
        left = self.add_branch(2 * node.number, self._part(rows, sides == LEFT), ceiling - price)
        # At best the right side will have no risk at all, beside the left side as it is or as a leaf.
        at_best = max((node.risk - left.risk) / (left.splits + 1), node.risk - left.node.risk)
        right = self.add_branch(2 * node.number + 1, self._part(rows, sides == RIGHT), min(ceiling, at_best) - price)
        return _joined(node, left, right)

    def _part(self, rows: NodeRows, chosen: Flags) -> NodeRows:
        self.chosen[rows.rows] = chosen
        return rows.where(self.chosen)

    def _may_split(self, node: _Node, ceiling: float) -> bool:
        rules = self.rules
        size = node.weight if rules.sizes_are_weights else len(node.rows)
        is_shallow = node.number < 2**rules.max_depth
        return is_shallow and size >= rules.min_split and node.risk > 0 and self._is_worth_keeping(ceiling)

    def _is_worth_keeping(self, complexity: float) -> bool:
        return self.rules.min_complexity is None or complexity > self.rules.min_complexity

    def _surrogates(self, node: _Node, rows: NodeRows, sides: Sides) -> list[Split]:
        if not self.rules.surrogates:
            return []
        return best_surrogates(rows, node.splits[0], self._votes(node, sides), self.predictors, self.rules)

    def _votes(self, node: _Node, sides: Sides) -> Floats:
        """An entry for each row of the data. One of the node's rows has its weight, with the sign of its side."""
        self.votes[node.rows] = sides * self.criterion.weights[node.rows]
        return self.votes

    def _decide_the_rest(self, node: _Node, rows: NodeRows, sides: Sides) -> None:
        """Give the node its surrogates, and fill in the `sides` that its primary split has left undecided."""
        node.surrogates = self._surrogates(node, rows, sides)
        if self.rules.use_surrogates:
            counts = send_by_surrogates(sides, node.surrogates, self.predictors.values, node.rows)
            node.surrogates = [replace(each, count=n) for each, n in zip(node.surrogates, counts, strict=True)]
        if self.rules.use_majority:
            sides[sides == UNDECIDED] = node.majority
        if self.rules.cuts_at_weightless:
            sides[sides == UNDECIDED] = RIGHT

    def result(self) -> Grown:
        where = np.zeros(len(self.chosen), np.intp)
        for position, node in enumerate(self.nodes):
            where[node.rows] = position
        nodes = Nodes(
            number=np.array([node.number for node in self.nodes], np.intp),
            count=np.array([len(node.rows) for node in self.nodes], np.intp),
            weight=np.array([node.weight for node in self.nodes]),
            risk=np.array([node.risk for node in self.nodes]),
            value=np.array([node.value for node in self.nodes]),
            competitors=np.array([len(node.splits[1:]) for node in self.nodes], np.intp),
            surrogates=np.array([len(node.surrogates) for node in self.nodes], np.intp),
            splits=Splits.of([split for node in self.nodes for split in node.splits + node.surrogates]),
        )
        complexity = np.array([node.complexity for node in self.nodes])
        return Grown(nodes, where, complexity, np.array([node.majority for node in self.nodes], np.int8))
