"""The estimate of `rpart`: a tree whose nodes know their complexities, and the sequence of subtrees that those give.

A node's *complexity* is the `cp` at which it stops being split. It is a share of the risk of the root.
"""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from statclf.formulas.frame import ModelFrame
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import Classes
from statclf.models.trees.rpart_methods import Classification, Method, Response
from statclf.models.trees.tree_fit import TreeEstimate
from statclf.models.trees.variables import values_of, variables_of
from statclf.numerics.trees.growing import grow
from statclf.numerics.trees.nodes import Nodes
from statclf.numerics.trees.pruning import capped_by_ancestors, subtree
from statclf.numerics.trees.routing import final_nodes
from statclf.numerics.trees.rules import Predictors, Rules


@frozen_dataclass
class RpartEstimate(TreeEstimate):
    method: Method
    complexity: np.ndarray
    cp: float  # that of its growth, or of its pruning
    usesurrogate: int
    # The side to which each node sent the training rows that no split decided. R sends new rows to the larger child.
    grown_majority: np.ndarray
    is_for_training_rows: bool = False

    @cached_property
    def node_means(self) -> np.ndarray:
        return self.method.means(self.nodes)

    @cached_property
    def node_classes(self) -> np.ndarray:
        return self.method.predictions(self.nodes)

    def decided(self, probabilities: np.ndarray) -> np.ndarray:
        assert self.classes is not None and isinstance(self.method, Classification)
        if self.classes.cutoff is not None:
            return self.classes.chosen(probabilities)
        return self.method.least_loss(probabilities)

    def with_classes(self, classes: Classes) -> Self:
        assert isinstance(self.method, Classification)
        return replace(self, classes=classes, method=replace(self.method, places=classes.present))

    def unit_deviances(self, y: np.ndarray, means: np.ndarray) -> np.ndarray:
        return self.method.losses(y, means)

    def ends(self, rows: ModelFrame) -> np.ndarray:
        nodes = _with_ordered_cuts_nudged(self.nodes, rows, -np.inf) if self.is_for_training_rows else self.nodes
        if self.usesurrogate < 2:
            majority = None
        elif self.is_for_training_rows:
            majority = self.grown_majority
        else:
            majority = np.sign(nodes.count[nodes.right] - nodes.count[nodes.left]).astype(np.int8)
        return final_nodes(nodes, values_of(rows), use_surrogates=self.usesurrogate > 0, majority=majority)

    def check_sizes(self, rows: ModelFrame) -> None:
        self.method.check_sizes(self.nodes, self.classes)
        if {self.complexity.shape, self.grown_majority.shape} != {self.nodes.number.shape}:
            raise ValueError("its complexities do not fit its nodes")
        super().check_sizes(rows)

    def pruned(self, cp: float) -> Self:
        """The subtree whose splits all have a complexity above `cp`."""
        nodes, kept = subtree(self.nodes, self.complexity > cp)
        if kept.all():
            return self
        return replace(
            self, nodes=nodes, complexity=self.complexity[kept], grown_majority=self.grown_majority[kept], cp=cp
        )

    def sequence(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each subtree from the root up: the least `cp` that gives it, its splits, and its share of the risk."""
        nodes = self.nodes
        inner = np.flatnonzero(~nodes.is_leaf)
        falls = nodes.risk[inner] - nodes.risk[nodes.left[inner]] - nodes.risk[nodes.right[inner]]
        negated, step = np.unique(-self.complexity[inner], return_inverse=True)
        splits = np.append(0, np.bincount(step).cumsum())
        # Adding up from the leaves keeps the risk of a perfect tree at exactly 0.
        risks = np.append(nodes.risk[nodes.is_leaf].sum(), np.bincount(step, falls)[::-1]).cumsum()[::-1]
        return np.append(-negated, self.cp), splits, risks / (risks[0] or np.nan)

    def improvements(self) -> np.ndarray:
        """The column `improve` of R's table of splits, in which a surrogate has its agreement."""
        nodes = self.nodes
        if not self.method.improves_by_share:
            return nodes.splits.merit
        return nodes.splits.merit / np.where(is_surrogate(nodes), 1, np.repeat(nodes.risk, nodes.split_counts))

    def importances(self, variables: int) -> np.ndarray:
        """What each variable's splits gain. A surrogate has its adjusted agreement's share of the primary's gain."""
        nodes = self.nodes
        splits = nodes.splits
        primary = np.repeat(nodes.first_split, nodes.split_counts)
        shares = np.where(primary == np.arange(len(splits)), 1, splits.adjusted)
        gains = self.improvements()[primary]
        if self.method.improves_by_share:
            gains = gains * np.repeat(nodes.risk, nodes.split_counts)
        # Variables often tie, and to rank and round them as R does, the sums are formed in its extended precision.
        sums = np.zeros(variables, np.longdouble)
        np.add.at(sums, splits.variable, gains * shares)
        return sums.astype(float)


def _with_ordered_cuts_nudged(nodes: Nodes, rows: ModelFrame, towards: float) -> Nodes:
    """The tree with each cut of an ordered factor moved to the next float.

    A level may lie just at a cut, if no row that placed the cut has it. R sends it with the higher levels as the tree
    grows, but prints and predicts it with the lower ones. So the cuts are nudged up, and back for the training rows.
    """
    splits = nodes.splits
    is_ordered = np.array([variable.is_ordered for variable in variables_of(rows.design)])
    cuts = np.where(is_ordered[splits.variable], np.nextafter(splits.cut, towards), splits.cut)
    return replace(nodes, splits=replace(splits, cut=cuts))


def is_surrogate(nodes: Nodes) -> np.ndarray:
    """Which of a tree's splits are surrogates."""
    last_competitor = np.repeat(nodes.first_split + nodes.competitors, nodes.split_counts)
    return np.arange(len(nodes.splits)) > last_competitor


def grown_estimate(
    frame: ModelFrame,
    predictors: Predictors,
    response: Response,
    method: Method,
    classes: Classes | None,
    rules: Rules,
    cp: float,
    like_r: bool,
) -> RpartEstimate:
    criterion = method.criterion(response, like_r)
    _, root_risk = criterion.describe(np.arange(len(frame)))
    grown = grow(predictors, criterion, replace(rules, min_complexity=cp * root_risk))
    nodes = grown.nodes
    # A complexity may be just a round `cp`, such as 2/40. Whether it is then pruned depends on rounding as R does.
    complexity = capped_by_ancestors(nodes, grown.complexity) * (1 / (root_risk or np.nan))
    return RpartEstimate(
        count=len(frame),
        classes=classes,
        nodes=_with_ordered_cuts_nudged(nodes, frame, np.inf),
        method=method,
        complexity=complexity,
        cp=float(complexity[0]) if len(nodes) == 1 else cp,
        usesurrogate=rules.use_surrogates + rules.use_majority,
        grown_majority=grown.majority,
    )
