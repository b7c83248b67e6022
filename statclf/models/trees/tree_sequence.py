"""The nested subtrees of a fit of `tree`, from the whole tree down to its root, and how well each predicts.

If each leaf costs k, the best subtree has the least loss plus cost. The *loss* is the deviance, or the weight of the
misclassified rows. A node's *complexity* is the least k at which it is no longer split (see numerics/trees/pruning.py).
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, one_of
from statclf.inputs.accepted import MatrixLike
from statclf.inputs.labels import by_label
from statclf.inputs.matrices import numeric_frame
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass, internal_dataclass
from statclf.models.core.classes import Classes
from statclf.models.core.record import Record
from statclf.models.trees.tree_result import DevianceTree
from statclf.numerics.trees.pruning import complexities, subtree
from statclf.numerics.trees.routing import visits

# As in R, nodes are pruned in one step if their complexities are within this share of k, plus this share of a unit.
_SAME_STEP = 1e-4
# A change in a node's loss of less than this share is rounding error, as from fractional weights.
_ROUNDING = 1e-12


@frozen_dataclass
class TreeSequence(Record):
    """For each subtree: its `size` in leaves, its loss `dev`, and the cost `k` of a leaf at which it becomes the best.

    `method` says whether the loss is the "deviance", or the misclassifications ("misclass").
    """

    size: np.ndarray
    dev: np.ndarray
    k: np.ndarray
    method: str

    def __repr__(self) -> str:
        return repr(in_r(self))


@in_r.register
def _sequence_in_r(sequence: TreeSequence) -> ListInR:
    return ListInR(sequence, "prune tree.sequence", "size dev k method", is_data=True)


@internal_dataclass(eq=False)
class Pruner:
    """The subtrees of one tree, by one measure of loss."""

    tree: DevianceTree
    # For the method "misclass", the loss of predicting each group (column) for each level of the truth (row).
    losses: np.ndarray | None
    like_r: bool

    @classmethod
    def of(cls, tree: DevianceTree, method: str, loss: MatrixLike | None, like_r: bool) -> "Pruner":
        """The pruner for the user's arguments."""
        if one_of(method, "method", ("deviance", "misclass")) == "deviance":
            if loss is not None:
                raise StatclfError('loss weighs misclassifications, so it needs the method "misclass".')
            return cls(tree, None, like_r)
        if tree.classes is None:
            raise StatclfError("A regression tree has no misclassifications. Prune it by deviance, with prune_tree.")
        return cls(tree, _as_losses(loss, tree.classes)[:, tree.classes.present], like_r)

    @property
    def method(self) -> str:
        return "deviance" if self.losses is None else "misclass"

    @cached_property
    def _training_losses(self) -> np.ndarray:
        """The loss of each node's training rows, if it were a leaf."""
        tree = self.tree
        if self.losses is None:
            return tree.nodes.risk
        assert tree.classes is not None
        return (tree.nodes.value * self.losses[tree.classes.present].T[tree.majorities]).sum(axis=1)

    @cached_property
    def complexity(self) -> np.ndarray:
        """Each node's complexity, which for a leaf is minus infinity. Those of one step are all equal to its k."""
        nodes = self.tree.nodes
        exact = complexities(nodes, self._training_losses)
        # R's unit is 1, which would put every node in one step if the response were small in scale.
        unit = 1.0 if self.like_r else min(1.0, abs(self._training_losses[0]) / 100)
        inner = np.flatnonzero(~nodes.is_leaf)
        inner = inner[np.argsort(exact[inner])]
        ascending = exact[inner]
        complexity = np.full(len(nodes), -np.inf)
        is_split = ~nodes.is_leaf
        start = 0
        while start < len(inner):
            end = np.searchsorted(ascending, ascending[start] + _SAME_STEP * (abs(ascending[start]) + unit), "right")
            step = inner[start:end]
            complexity[step] = min(self._loss_per_leaf_lost(position, is_split) for position in step)
            is_split[step] = False
            start = int(end)
        return complexity

    def _loss_per_leaf_lost(self, position: int, is_split: np.ndarray) -> float:
        """What it costs to make a leaf of a node, in the subtree that has these splits.

        A fold of `cv_tree` often has a split that is worth exactly one of the whole tree's values of k. So the sums are
        taken branch by branch, which rounds them as R does, and prunes or keeps that split as R does.
        """
        nodes = self.tree.nodes
        losses = self._training_losses

        def branch(top: int) -> tuple[float, int]:
            if not is_split[top]:
                return losses[top], 1
            left_loss, left_leaves = branch(nodes.left[top])
            right_loss, right_leaves = branch(nodes.right[top])
            return left_loss + right_loss, left_leaves + right_leaves

        loss, leaves = branch(position)
        rise = losses[position] - loss
        return 0.0 if abs(rise) < _ROUNDING * losses[position] else rise / (leaves - 1)

    @property
    def steps(self) -> np.ndarray:
        """The values of k at which the best subtree changes, starting with minus infinity for the whole tree."""
        return np.unique(self.complexity)

    def stays_split(self, k: float) -> np.ndarray:
        """Which nodes are split in the best subtree for this cost of a leaf."""
        return self.complexity > k

    def sizes(self, ks: np.ndarray) -> np.ndarray:
        return np.array([np.count_nonzero(self.stays_split(k)) + 1 for k in ks])

    def k_for_size(self, best: float) -> float:
        """The k of the smallest subtree that has at least so many leaves, or else of the whole tree."""
        steps = self.steps
        return float(steps[max(int(np.sum(self.sizes(steps) >= best)), 1) - 1])

    def sequence(self, ks: np.ndarray, dev: np.ndarray | None = None) -> TreeSequence:
        """The subtrees for these costs. Their losses are those on the training rows, unless `dev` gives others."""
        if dev is None:
            dev = self._totals(ks, self._training_losses, np.zeros(len(self.tree.nodes)))
        return TreeSequence(size=self.sizes(ks), dev=dev, k=ks, method=self.method)

    def losses_on(
        self, ks: np.ndarray, values: np.ndarray, truth: np.ndarray, weights: np.ndarray, eps: float
    ) -> np.ndarray:
        """The loss of each subtree on other rows, whose `truth` is numbers or positions among the levels.

        `values` has a row for each variable. A probability of zero counts as `eps`, which keeps the deviance finite.
        """
        nodes = self.tree.nodes
        means = self.tree.node_means
        as_leaf = np.zeros(len(nodes))
        if_split = np.zeros(len(nodes))
        ends = np.zeros(len(truth), np.intp)
        own_losses = np.zeros(len(truth))
        for position, rows in visits(nodes, values, use_surrogates=False, majority=None):
            ends[rows] = position
            own_losses[rows] = weights[rows] * self._row_losses(position, means[position], truth[rows], eps)
            as_leaf[position] = own_losses[rows].sum()
        # A row that a split cannot decide is predicted by that node in any subtree that has it.
        np.add.at(if_split, ends, own_losses)
        return self._totals(ks, as_leaf, if_split)

    def _row_losses(self, position: int, means: np.ndarray, truth: np.ndarray, eps: float) -> np.ndarray:
        classes = self.tree.classes
        if classes is None:
            return (truth - means) ** 2
        if self.losses is not None:
            return self.losses[truth, self.tree.majorities[position]]
        probabilities = np.full(len(classes.levels), eps)
        probabilities[classes.present] = np.where(means > 0, means, eps)
        with np.errstate(divide="ignore"):
            return -2 * np.log(probabilities[truth])

    def _totals(self, ks: np.ndarray, as_leaf: np.ndarray, if_split: np.ndarray) -> np.ndarray:
        """The loss of each subtree, from what each node adds to it as a leaf and as an inner node."""
        parent = self.tree.nodes.parent
        totals = []
        for k in ks:
            is_split = self.stays_split(k)
            is_kept = is_split[parent] | (parent < 0)
            totals.append(np.where(is_split, if_split, as_leaf)[is_kept].sum())
        return np.array(totals)


def with_splits(tree: DevianceTree, stays_split: np.ndarray) -> DevianceTree:
    """The subtree in which only these nodes are split."""
    nodes, kept = subtree(tree.nodes, stays_split)
    return replace(tree, nodes=nodes, majorities=tree.majorities[kept])


def _as_losses(loss: MatrixLike | None, classes: Classes) -> np.ndarray:
    """The matrix with a row for each true level and a column for each predicted one. By default an error costs 1."""
    count = len(classes.levels)
    if loss is None:
        return 1 - np.eye(count)
    table = numeric_frame(loss, "loss")
    if table.shape != (count, count):
        raise StatclfError(f"loss must have a row and a column for each of the {count} levels of {classes.name}.")
    for _ in ("rows", "columns"):
        table = pd.DataFrame(by_label(table, classes.level_axis, "loss", "level")).T
    return table.to_numpy(float)
