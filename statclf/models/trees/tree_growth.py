"""How `tree` grows its nodes: the grower's criterion and rules, and the finishing of its result.

Each split is the one that most lowers the *deviance*. For numbers that is the sum of squares about the node's mean. For
classes it is −2 Σ n_k log(n_k / n), where n_k is the node's weight in class k (Venables and Ripley 2002, chapter 9).
"""

from dataclasses import replace

import numpy as np

from statclf.formulas.frame import ModelFrame
from statclf.internal import internal_dataclass
from statclf.models.core.classes import Classes, weights_of
from statclf.models.trees.tree_control import TreeControl
from statclf.models.trees.variables import predictors_of, variables_of
from statclf.numerics.trees.criteria import deviance, gini
from statclf.numerics.trees.deviance_criteria import ClassDeviance, DevianceCriterion, NumberDeviance, class_deviance
from statclf.numerics.trees.growing import grow
from statclf.numerics.trees.misplaced_weights import MisplacedClassDeviance, MisplacedNumberDeviance
from statclf.numerics.trees.nodes import Nodes
from statclf.numerics.trees.routing import visits
from statclf.numerics.trees.rules import MAX_SUBSET_LEVELS, Predictors, Rules

# As in R, a node is a leaf unless its deviance exceeds the least gain by this share of the root's.
_NEARLY_PURE = 1e-6
# A gain can equal the least gain exactly, and rounding of up to this share must not make it seem to be more.
_ROUNDING = 1e-11


@internal_dataclass(eq=False)
class TreeRows:
    """The rows that a tree is grown from, as arrays."""

    predictors: Predictors
    response: np.ndarray  # numbers, or the code of each row's group
    weights: np.ndarray
    classes: Classes | None
    cut_factors: dict[int, int]  # the number of levels of each factor that is cut in their order, by its place
    misplaces_weights: bool = False  # as R does, when it seeks a cut in a number

    @classmethod
    def of(cls, rows: ModelFrame, classes: Classes | None, response: np.ndarray) -> "TreeRows":
        has_many_classes = classes is not None and len(classes.groups) > 2
        predictors = predictors_of(rows, cuts_ordered=False, tries_every_subset=has_many_classes)
        # A row of no weight may be in no group, and it makes no difference which it is put in.
        response = response if classes is None else np.maximum(response, 0).astype(np.intp)
        return cls(predictors, response, weights_of(rows), classes, {})

    def part(self, chosen: np.ndarray) -> "TreeRows":
        predictors = replace(self.predictors, values=self.predictors.values[:, chosen])
        return replace(self, predictors=predictors, response=self.response[chosen], weights=self.weights[chosen])

    def as_r_reads(self, rows: ModelFrame, text_columns: set[str]) -> "TreeRows":
        """The rows with R's faults, for a port.

        R never splits on a column of text. It cuts in order not an ordered factor, but the variable after it. And it
        misplaces the weights, as numerics/trees/misplaced_weights.py describes.
        """
        variables = variables_of(rows.design)
        values = self.predictors.values
        levels = self.predictors.levels.copy()
        follows_ordered = self.classes is not None and self.classes.ordered
        cut_factors = {}
        for place, variable in enumerate(variables):
            if variable.name in text_columns:
                values[place] = 0
            elif follows_ordered and levels[place]:
                cut_factors[place] = int(levels[place])
                levels[place] = 0
            follows_ordered = variable.is_ordered
        is_weighted = bool((self.weights != 1).any())
        predictors = Predictors(values, levels)
        return replace(self, predictors=predictors, cut_factors=cut_factors, misplaces_weights=is_weighted)


def grown(rows: TreeRows, control: TreeControl, split: str) -> tuple[Nodes, np.ndarray]:
    """The nodes, whose risk is their deviance, and for a classifier the code of the group that each predicts."""
    criterion = _criterion(rows, split)
    _, root_risk = criterion.describe(np.arange(len(rows.weights)))
    criterion.least_risk = (control.mindev + _NEARLY_PURE) * root_risk
    rules = Rules(
        min_split=control.minsize,
        min_leaf=control.mincut,
        sizes_are_weights=True,
        cuts_at_weightless=rows.misplaces_weights and split == "deviance",
        min_gain=control.mindev * root_risk * (1 + _ROUNDING),
        lower_mean_left=False,
    )
    nodes = grow(rows.predictors, criterion, rules).nodes
    rows_of_nodes = dict(visits(nodes, rows.predictors.values, use_surrogates=False, majority=None))
    nodes = _with_tidy_cuts(nodes, rows.predictors.values, rows_of_nodes)
    # R adds the weights one by one, which decides how a size such as 18.705 is rounded in the printout.
    sizes = [rows.weights[rows_of_nodes[position]].cumsum()[-1] for position in range(len(nodes))]
    nodes = replace(nodes, weight=np.array(sizes))
    if rows.classes is None:
        return nodes, np.zeros(len(nodes), np.intp)
    # Whichever impurity chose the splits, the nodes are described and pruned by their deviances.
    deviances = np.zeros(len(nodes))
    for position, own in rows_of_nodes.items():
        deviances[position] = class_deviance(nodes.value[position], rows.response[own], rows.weights[own])
    return replace(nodes, risk=deviances), _majorities(nodes, rows.response)


def _criterion(rows: TreeRows, split: str) -> DevianceCriterion:
    if rows.classes is None:
        for_numbers = MisplacedNumberDeviance if rows.misplaces_weights else NumberDeviance
        return for_numbers(rows.response, rows.weights, rows.predictors, rows.cut_factors)
    impurity = gini if split == "gini" else deviance
    groups = len(rows.classes.groups)
    for_classes = MisplacedClassDeviance if rows.misplaces_weights and split == "deviance" else ClassDeviance
    criterion = for_classes(rows.response, groups, rows.weights, impurity, rows.predictors, rows.cut_factors)
    if len(rows.classes.levels) > 2 and rows.predictors.levels.max(initial=0) <= MAX_SUBSET_LEVELS:
        criterion.sorts_levels = False  # R counts an empty class too, which decides the side that is called left.
    return criterion


def _majorities(nodes: Nodes, codes: np.ndarray) -> np.ndarray:
    """The code of each node's largest class.

    Any of several that tie would do, and R's choice is followed. That is the class of the training row whose position
    is that of the node's parent, if it is among them, and else the first.
    """
    is_largest = nodes.value == nodes.value.max(axis=1, keepdims=True)
    preferred = codes.take(nodes.parent, mode="clip")
    is_preferred = is_largest[np.arange(len(nodes)), preferred] & (nodes.parent >= 0)
    return np.where(is_preferred, preferred, is_largest.argmax(axis=1))


def cut_text(cut: float) -> str:
    """A cut as the printout has it, to six significant digits."""
    return f"{cut + 0.0:g}"


def with_printed_cuts(nodes: Nodes) -> Nodes:
    """The tree with its cuts rounded as they are printed, which is how R applies them to new rows."""
    cuts = np.array([float(cut_text(cut)) for cut in nodes.splits.cut.tolist()])
    return replace(nodes, splits=replace(nodes.splits, cut=cuts))


def _with_tidy_cuts(nodes: Nodes, values: np.ndarray, rows_of_nodes: dict[int, np.ndarray]) -> Nodes:
    """Round each cut as it is printed, unless that would move one of the training rows to the other side.

    A new value then goes the way that the printout says, even if it equals the cut.
    """
    exact = nodes.splits.cut
    cuts = with_printed_cuts(nodes).splits.cut
    for position, rows in rows_of_nodes.items():
        if not nodes.is_leaf[position]:
            place = nodes.first_split[position]
            column = values[nodes.splits.variable[place]].take(rows)
            if np.count_nonzero(column < exact[place]) != np.count_nonzero(column < cuts[place]):
                cuts[place] = exact[place]
    return replace(nodes, splits=replace(nodes.splits, cut=cuts))
