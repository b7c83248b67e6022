"""What the fits of `tree` and `rpart` share: a grown tree as an estimate, and the fields that both have in R.

A row is sent down the tree until it *ends* at a node, whose value is its prediction. That is a leaf, unless a split on
the way cannot decide the row. A node's *position* is its place in the printout, from 0 (see numerics/trees/nodes.py).
"""

import numpy as np
import pandas as pd

from statclf.formulas.frame import ModelFrame
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.levels import GivesMeans
from statclf.models.trees.variables import TreeVariable, values_of, variables_of
from statclf.numerics.trees.checks import check_nodes
from statclf.numerics.trees.nodes import Nodes
from statclf.numerics.trees.routing import final_nodes

LEAF = "<leaf>"  # what R's tables have for the variable of a leaf


@frozen_dataclass
class TreeEstimate(GivesMeans):
    """The nodes, and what each predicts."""

    nodes: Nodes

    ability = "is one tree, from tree() or rpart()"
    keeps_missing_predictors = True

    @property
    def node_means(self) -> np.ndarray:
        """Each node's mean response, or a row of its probabilities with a column for each group."""
        value = self.nodes.value
        return value[:, 0] if self.classes is None else value / value.sum(axis=1, keepdims=True)

    @property
    def node_classes(self) -> np.ndarray:
        """The code of the group that each node predicts."""
        return self.node_means.argmax(axis=1)

    def ends(self, rows: ModelFrame) -> np.ndarray:
        """The position of the node at which each row ends."""
        return final_nodes(self.nodes, values_of(rows))

    def means(self, rows: ModelFrame) -> np.ndarray:
        return self.node_means[self.ends(rows)]

    def predicted(self, rows: ModelFrame) -> np.ndarray:
        """A classifier with no cutoff predicts the class that the printout shows for the node."""
        if self.classes is None or self.classes.cutoff is not None:
            return super().predicted(rows)
        return self.node_classes[self.ends(rows)]

    def check_sizes(self, rows: ModelFrame) -> None:
        check_nodes(self.nodes, [len(variable.levels or ()) for variable in variables_of(rows.design)])
        super().check_sizes(rows)


@frozen_dataclass
class TreeFit(Fit):
    """A classification or regression tree."""

    _estimate: TreeEstimate

    @property
    def _variables(self) -> list[TreeVariable]:
        """The variables, in the order in which the splits number them."""
        return variables_of(self._design)

    def _training_ends(self) -> np.ndarray:
        """The position of the node at which each training row ends."""
        return self._estimate.ends(training_of(self).rows)

    def _split_names(self) -> list[str]:
        """The name of the variable on which each node is split, or `LEAF`."""
        nodes = self._estimate.nodes
        names = [variable.name for variable in self._variables]
        return [LEAF if nodes.is_leaf[each] else names[nodes.primary(each).variable] for each in range(len(nodes))]

    @property
    def where(self) -> pd.Series:
        """For each training row, the row of `frame` (counting from 1) that has the node at which it ends."""
        return pd.Series(self._training_ends() + 1, training_of(self).rows.labels)


def tree_of(fit: TreeFit) -> TreeEstimate:
    return fit._estimate


def variables_of_tree(fit: TreeFit) -> list[TreeVariable]:
    """The variables, as the fit's printouts name them, in the order in which its splits number them."""
    return fit._variables
