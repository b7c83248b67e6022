"""Growing a tree by recursive partitioning: find a node's best split, part its rows, and do the same to each part."""

from dataclasses import replace

import numpy as np

from statclf.internal import internal_dataclass
from statclf.numerics.trees.criteria import Criterion
from statclf.numerics.trees.node_rows import NodeRows
from statclf.numerics.trees.nodes import LEFT, RIGHT, UNDECIDED, Floats, Integers, Nodes, Sides, Split, Splits
from statclf.numerics.trees.routing import send_by_surrogates
from statclf.numerics.trees.rules import Predictors, Rules
from statclf.numerics.trees.splitting import best_splits
from statclf.numerics.trees.surrogates import best_surrogates

# A gain of no more than this share of a node's risk is rounding error.
_NEGLIGIBLE = 1e-12


@internal_dataclass(eq=False)
class Grown:
    nodes: Nodes
    where: Integers
    """The position of the node at which each row ended."""


def grow(predictors: Predictors, criterion: Criterion, rules: Rules) -> Grown:
    """The tree of the criterion's response. Some row must have a positive weight."""
    grower = _Grower(predictors, criterion, rules)
    # A side with no weight has no mean. The rules allow no such split, so what is computed for it is never used.
    with np.errstate(divide="ignore", invalid="ignore"):
        grower.add_branch(1, NodeRows.of_root(predictors, criterion.weights))
    return grower.result()


@internal_dataclass(eq=False)
class _Node:
    number: int
    rows: Integers
    weight: float
    value: Floats
    risk: float
    splits: list[Split]
    """The primary split and its competitors."""
    surrogates: list[Split]


class _Grower:
    def __init__(self, predictors: Predictors, criterion: Criterion, rules: Rules) -> None:
        self.predictors = predictors
        self.criterion = criterion
        self.rules = rules
        self.nodes: list[_Node] = []
        # These have an entry for each row of the data, of which each node uses those of its own rows.
        self.chosen = np.zeros(len(criterion.weights), bool)
        self.votes = np.zeros(len(criterion.weights))

    def add_branch(self, number: int, rows: NodeRows) -> None:
        """Add the node that has these rows, and all below it."""
        value, risk = self.criterion.describe(rows.rows)
        node = _Node(number, rows.rows, float(self.criterion.weights[rows.rows].sum()), value, risk, [], [])
        self.nodes.append(node)
        if not self._may_split(node):
            return
        floor = max(self.rules.min_gain, _NEGLIGIBLE * risk)
        node.splits.extend(best_splits(rows, self.predictors, self.criterion, self.rules, floor))
        if not node.splits:
            return
        sides = self._sides(node, rows)
        for child, side in ((2 * number, LEFT), (2 * number + 1, RIGHT)):
            self.chosen[rows.rows] = sides == side
            self.add_branch(child, rows.where(self.chosen))

    def _may_split(self, node: _Node) -> bool:
        rules = self.rules
        size = node.weight if rules.sizes_are_weights else len(node.rows)
        is_shallow = node.number < 2**rules.max_depth
        return is_shallow and len(node.rows) > 1 and size >= rules.min_split and node.risk > (rules.min_complexity or 0)

    def _sides(self, node: _Node, rows: NodeRows) -> Sides:
        """The side to which each of the node's rows goes. The node is given its surrogates on the way."""
        primary = node.splits[0]
        values = self.predictors.values
        weights = self.criterion.weights[node.rows]
        sides = primary.sides_of(values[primary.variable].take(node.rows))
        if self.rules.surrogates:
            self.votes[node.rows] = sides * weights
            node.surrogates.extend(best_surrogates(rows, primary, self.votes, self.predictors, self.rules))
        if sides.all():
            return sides
        majority = np.sign(weights[sides == RIGHT].sum() - weights[sides == LEFT].sum())
        if self.rules.use_surrogates:
            counts = send_by_surrogates(sides, node.surrogates, values, node.rows)
            node.surrogates[:] = [replace(each, count=n) for each, n in zip(node.surrogates, counts, strict=True)]
        if self.rules.use_majority:
            sides[sides == UNDECIDED] = majority
        return sides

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
        return Grown(nodes, where)
