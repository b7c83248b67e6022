"""`cv_tree`: the cross-validated loss of each subtree of a fit of `tree`.

A tree is grown without each fold, and pruned at each cost `k` of the fit's own sequence. The losses of those subtrees
on the folds are added up.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from statclf.errors import StatclfError, brief, one_of
from statclf.inputs.accepted import MatrixLike, VectorLike
from statclf.inputs.vectors import as_count, as_number
from statclf.models.core.fit import training_of
from statclf.models.core.training import Training
from statclf.models.trees.tree import rows_for_tree, tree_estimate
from statclf.models.trees.tree_control import TreeControl
from statclf.models.trees.tree_growth import with_printed_cuts
from statclf.models.trees.tree_pruning import SEQUENCE, as_costs, prune_misclass, prune_tree
from statclf.models.trees.tree_result import Tree, as_tree
from statclf.models.trees.tree_sequence import Pruner, TreeSequence
from statclf.random import sample_positions
from statclf.rlang.records import Trait, r_function


@r_function("tree::cv.tree", returns=SEQUENCE, traits=Trait.DRAWS, calls={"FUN": None})
def cv_tree(
    object: Tree,
    rand: VectorLike | None = None,
    FUN: Callable[..., object] = prune_tree,
    K: float = 10,
    *,
    k: VectorLike | None = None,
    method: str | None = None,
    loss: MatrixLike | None = None,
    eps: float = 1e-3,
) -> TreeSequence:
    """The sequence of `prune_tree`, in which `dev` is each subtree's loss under `K`-fold cross-validation.

    With `FUN=prune_misclass` the loss is the number of misclassifications. Each row's fold is drawn as R draws it,
    unless `rand` gives the folds. `k`, `method`, `loss` and `eps` are as in `prune_tree`.

    >>> set_seed(1)
    >>> found = cv_tree(tree("Species ~ .", data("iris")), FUN=prune_misclass)
    >>> rprint(found.size)
    [1] 6 4 3 2 1
    >>> rprint(found.dev)
    [1]   5   6   9 104 119
    """
    fit = as_tree(object, "cv_tree")
    training = training_of(fit)
    method = _method_of(FUN, method)
    pruner = Pruner.of(fit._estimate, method, loss, fit._is_like_r)
    ks = pruner.steps if k is None else as_costs(k)
    eps = as_number(eps, "eps", 0, 1)

    like_r = fit._is_like_r
    # R forgets the fit's own rules, so that its folds' trees may never reach the sizes that they are said to measure.
    given = {} if like_r else training.arguments
    control = TreeControl.of_call(given.get("control"), **{name: given.get(name) for name in TreeControl._fields})
    split = one_of(given.get("split", "deviance"), "split", ("deviance", "gini"))
    rows = rows_for_tree(training.rows, training.given_data, like_r)
    truth = rows.response if rows.classes is None else rows.classes.present[rows.response]
    weights = np.ones(len(truth)) if like_r else rows.weights

    folds = _folds(training, rand, K)
    dev = np.zeros(len(ks))
    for fold in np.unique(folds):
        is_held_out = folds == fold
        if not rows.weights[~is_held_out].any():
            raise StatclfError("All the rows are in one fold, which leaves none to grow a tree from. Give rand.")
        estimate = tree_estimate(rows.part(~is_held_out), control, split)
        if like_r:
            estimate = replace(estimate, nodes=with_printed_cuts(estimate.nodes))
        values = rows.predictors.values[:, is_held_out]
        dev += replace(pruner, tree=estimate).losses_on(ks, values, truth[is_held_out], weights[is_held_out], eps)
    return pruner.sequence(ks, dev)


def _method_of(FUN: object, method: str | None) -> str:
    if FUN is prune_tree:
        return "deviance" if method is None else method
    if FUN is not prune_misclass:
        raise StatclfError(f"FUN must be the function prune_tree or prune_misclass, not {brief(FUN)}.")
    if method is not None:
        raise StatclfError("prune_misclass has its own method, so leave method out.")
    return "misclass"


def _folds(training: Training, rand: VectorLike | None, K: float) -> np.ndarray:
    """The fold of each training row. Those that are drawn differ in size, and keep any known groups of rows whole."""
    rows = training.rows
    if rand is not None:
        return training.factor_for_rows(rand, "rand", np.arange(len(rows))).codes
    count = as_count(K, "K", 2, 2**31 - 1)
    if training.replay.groups is None:
        return sample_positions(count, len(rows), replace=True)
    groups, group_of_row = np.unique(training.replay.groups[rows.places], return_inverse=True)
    return sample_positions(count, len(groups), replace=True)[group_of_row]
