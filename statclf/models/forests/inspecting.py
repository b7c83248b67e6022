"""The functions that read a random forest: its measures of importance, and its trees."""

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.inputs.accepted import Scalar
from statclf.inputs.vectors import as_count
from statclf.models.core.interface import kind_of_result
from statclf.models.core.predictors import predictors_of
from statclf.models.forests.forest_fit import RandomForest
from statclf.models.forests.growing import Tree
from statclf.models.forests.stopping import by_depth
from statclf.printing.matrices import marked_as_matrix
from statclf.printing.numbers import as_character
from statclf.rlang.kinds import ANY_NUMBERS, NAMED_MATRIX, NUMERIC
from statclf.rlang.records import Trait, r_function

# R's codes for a leaf, and for a node that splits.
_LEAF = -1
_SPLIT = {"classification": 1, "regression": -3}
# A set of levels is shown as the binary digits of a float, which has no more than these.
_MOST_LEVELS_SHOWN = 53


def as_forest(x: object, function: str) -> RandomForest:
    if not isinstance(x, RandomForest):
        raise StatclfError(f"{function} needs a result of randomForest, not {kind_of_result(x)}.")
    return x


@r_function("randomForest::importance", returns=NAMED_MATRIX, traits=Trait.SWALLOWS)
def importance(x: RandomForest, type: float | None = None, class_: Scalar = None, scale: bool = True) -> pd.DataFrame:
    """The importance of each variable in a random forest, by two measures.

    `type=1` is the rise in a tree's out-of-bag error when the variable is shuffled, averaged over the trees and, with
    `scale`, divided by its standard error. It needs a fit with `importance=True`. A classifier also has it for the rows
    of each class, of which `class_` chooses one. `type=2` is how much the variable's splits lower a tree's sum of
    squares or Gini index, which favours variables that have many values.

    >>> set_seed(1)
    >>> fit = randomForest("mpg ~ wt + am", data=data("mtcars"), ntree=25, importance=True)
    >>> importance(fit).idxmax().to_dict()
    {'%IncMSE': 'wt', 'IncNodePurity': 'wt'}
    """
    forest = as_forest(x, "importance")
    type = None if type is None else as_count(type, "type", 1, 2)
    table = forest.importance
    if forest.importanceSD is None:
        if type == 1 or class_ is not None:
            raise StatclfError("This measure shuffles the variables. Fit the forest again with importance=True.")
        return table
    if as_flag(scale, "scale"):
        errors = pd.DataFrame(forest.importanceSD).to_numpy()
        table.iloc[:, :-1] = table.to_numpy()[:, :-1] / np.where(errors > 0, errors, 1)
    if class_ is not None:
        classes = forest._estimate.classes
        if classes is None or type != 1:
            raise StatclfError("class_ needs type=1, and a forest of classes. Otherwise leave it out.")
        place = classes.groups.index(one_of(as_character(class_), "class_", classes.groups))
    elif type is None:
        return table
    else:
        place = -2 if type == 1 else -1  # The columns of the classes come first.
    return marked_as_matrix(table.iloc[:, [place]])


@r_function("randomForest::treesize", returns=NUMERIC)
def treesize(x: RandomForest, terminal: bool = True) -> np.ndarray:
    """The number of leaves in each tree of a random forest, or without `terminal` the number of all its nodes.

    >>> treesize(randomForest("mpg ~ wt", data=data("mtcars"), ntree=3, maxnodes=3)).tolist()
    [3, 3, 3]
    """
    splits = np.array([len(tree.splits) for tree in as_forest(x, "treesize")._estimate.kept_trees()])
    return splits + 1 if as_flag(terminal, "terminal") else 2 * splits + 1


@r_function("randomForest::varUsed", returns=ANY_NUMBERS, dropped="count=True")
def varUsed(x: RandomForest, by_tree: bool = False) -> np.ndarray:
    """The number of splits on each variable of a random forest, with `by_tree` in a column for each tree.

    >>> varUsed(randomForest("mpg ~ wt", data=data("mtcars"), ntree=3, maxnodes=3)).tolist()
    [6]
    """
    estimate = as_forest(x, "varUsed")._estimate
    variables = [tree.engine.tree_.feature[tree.splits] for tree in estimate.kept_trees()]
    counts = np.column_stack([np.bincount(each, minlength=len(estimate.columns.names)) for each in variables])
    return counts if as_flag(by_tree, "by_tree") else counts.sum(axis=1)


@r_function("randomForest::getTree")
def getTree(rfobj: RandomForest, k: float = 1, labelVar: bool = False) -> pd.DataFrame:
    """The `k`-th tree of a random forest, with a row for each node. `labelVar` shows names in the place of numbers.

    A row of data goes to the left daughter if its value is at most the split point. For a factor that has no order, the
    binary digits of the split point, from the last, mark the levels that go left. A leaf has the status −1.

    >>> fit = randomForest("mpg ~ wt", data=data("mtcars"), ntree=3, maxnodes=2)
    >>> getTree(fit)["status"].tolist()
    [-3.0, -1.0, -1.0]
    """
    forest = as_forest(rfobj, "getTree")
    trees = forest._estimate.kept_trees()
    tree = trees[as_count(k, "k", 1, len(trees)) - 1]
    nodes = tree.engine.tree_
    shown = by_depth(nodes, np.unique(tree.stops))
    number_of = np.zeros(nodes.node_count)
    number_of[shown] = np.arange(1, len(shown) + 1)
    is_split = np.isin(shown, tree.splits)
    classes = forest._estimate.classes
    points = np.zeros(len(shown))
    points[is_split] = _split_points(forest, tree, shown[is_split])
    columns = {
        "left daughter": is_split * number_of[nodes.children_left[shown]],
        "right daughter": is_split * number_of[nodes.children_right[shown]],
        "split var": np.where(is_split, nodes.feature[shown] + 1, 0),
        "split point": points,
        "status": np.where(is_split, _SPLIT[forest.type], _LEAF),
        "prediction": tree.outputs[shown] if classes is None else np.where(is_split, 0, tree.outputs[shown] + 1),
    }
    table = pd.DataFrame(columns, pd.RangeIndex(1, len(shown) + 1), dtype=float)
    if not as_flag(labelVar, "labelVar"):
        return marked_as_matrix(table)
    table["split var"] = pd.Categorical.from_codes(columns["split var"] - 1, forest._estimate.columns.names)
    if classes is not None:
        table["prediction"] = np.array([None, *classes.groups])[columns["prediction"]]
    return table


def _split_points(forest: RandomForest, tree: Tree, splits: np.ndarray) -> list[float]:
    columns = forest._estimate.columns
    predictors = predictors_of(forest._bagged_rows.frame)
    nodes = tree.engine.tree_
    points = []
    for place, threshold in zip(nodes.feature[splits], nodes.threshold[splits], strict=True):
        if place in columns.level_counts:
            ranks = tree.level_ranks.get(place, np.arange(columns.level_counts[place]))
            if len(ranks) > _MOST_LEVELS_SHOWN:
                raise StatclfError(
                    f"getTree can show up to {_MOST_LEVELS_SHOWN} levels, and {columns.names[place]} has {len(ranks)}."
                )
            points.append(float(np.sum(2.0 ** np.flatnonzero(ranks <= threshold))))
        elif predictors[place].levels is not None:
            points.append(threshold + 1)  # R numbers the levels of an ordered factor from 1.
        else:
            points.append(columns.in_own_units(place, threshold))
    return points
