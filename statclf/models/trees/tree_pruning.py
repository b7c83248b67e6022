"""`prune_tree`, `prune_misclass`, `snip_tree` and `misclass_tree`: smaller trees from a fit of `tree`.

A pruned fit keeps the call of `tree` with the arguments that prune it, so every refit is pruned in the same way.
"""

import inspect
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NoReturn, cast, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, listing, quoted, warn
from statclf.formulas.frame import ModelFrame
from statclf.formulas.new_rows import new_weights
from statclf.inputs.accepted import MatrixLike, NewData, Numbers, PerRow, VectorLike
from statclf.inputs.caller import caller_name
from statclf.inputs.factors import recoded
from statclf.inputs.records import as_new_data
from statclf.inputs.snapshots import snapshot
from statclf.inputs.vectors import as_number, as_numbers
from statclf.models.core.call import Call
from statclf.models.core.fit import new_rows_of
from statclf.models.core.interface import as_found_by
from statclf.models.core.replay import Replay
from statclf.models.trees.tree import TREE
from statclf.models.trees.tree import tree as tree_function
from statclf.models.trees.tree_result import Tree, as_tree
from statclf.models.trees.tree_sequence import Pruner, TreeSequence, with_splits
from statclf.models.trees.variables import values_of
from statclf.rlang.evaluator import NEW_DATA, Evaluator
from statclf.rlang.kinds import NUMBER, NUMBERS, UNKNOWN, Kind, result
from statclf.rlang.records import r_function
from statclf.rlang.results import Given
from statclf.rlang.tree import Invocation, Verbatim, names_in
from statclf.rlang.values import numbers, plain

SEQUENCE = result("prune", size=replace(NUMBERS, storage="int", is_complete=True), dev=NUMBERS, k=NUMBERS)


def _kind_of_pruned(given: Given) -> Kind:
    if "best" in given or given["k"].shape == "scalar":
        return TREE
    return UNKNOWN if "k" in given else SEQUENCE


@overload
def prune_tree(
    tree: Tree,
    k: Numbers | None = None,
    *,
    best: float,
    method: str = "deviance",
    loss: MatrixLike | None = None,
) -> Tree: ...
@overload
def prune_tree(tree: Tree, k: float, *, method: str = "deviance", loss: MatrixLike | None = None) -> Tree: ...
@overload
def prune_tree(
    tree: Tree,
    k: VectorLike | None = None,
    best: None = None,
    newdata: NewData | None = None,
    nwts: PerRow | None = None,
    method: str = "deviance",
    loss: MatrixLike | None = None,
    eps: float = 1e-3,
) -> TreeSequence: ...
@r_function("tree::prune.tree", returns=_kind_of_pruned)
def prune_tree(
    tree: Tree,
    k: Numbers | None = None,
    best: float | None = None,
    newdata: NewData | None = None,
    nwts: PerRow | None = None,
    method: str = "deviance",
    loss: MatrixLike | None = None,
    eps: float = 1e-3,
) -> Tree | TreeSequence:
    """The subtree with `best` leaves, or the best one if each leaf costs `k`; with neither, the sequence of subtrees.

    If no subtree of the sequence has `best` leaves, the next larger is taken. `update` and `cross_validate` prune each
    refit in the same way.

    The sequence has each subtree's `size`, `dev` and `k`, for the values of `k` if several are given. `dev` is measured
    on the training rows, or on `newdata` with the weights `nwts`, where a probability of zero counts as `eps`.

    `method="misclass"` counts misclassifications in place of the deviance. `loss` then has the cost of each, with a row
    for each true class and a column for each predicted one.

    >>> fit = tree("mpg ~ wt + hp", data("mtcars"))
    >>> rprint(prune_tree(fit).size)
    [1] 4 3 2 1
    >>> prune_tree(fit, best=2)
    node), split, n, deviance, yval
          * denotes terminal node
    <BLANKLINE>
    1) root 32 1126.00 20.09
      2) wt < 2.26 6   44.55 30.07 *
      3) wt > 2.26 26  346.60 17.79 *
    """
    return _tree_or_sequence(as_tree(tree, "prune_tree"), k, best, newdata, nwts, method, loss, eps)


@overload
def prune_misclass(tree: Tree, k: Numbers | None = None, *, best: float, loss: MatrixLike | None = None) -> Tree: ...
@overload
def prune_misclass(tree: Tree, k: float, *, loss: MatrixLike | None = None) -> Tree: ...
@overload
def prune_misclass(
    tree: Tree,
    k: VectorLike | None = None,
    best: None = None,
    newdata: NewData | None = None,
    nwts: PerRow | None = None,
    loss: MatrixLike | None = None,
    eps: float = 1e-3,
) -> TreeSequence: ...
@r_function("tree::prune.misclass", returns=_kind_of_pruned)
def prune_misclass(
    tree: Tree,
    k: Numbers | None = None,
    best: float | None = None,
    newdata: NewData | None = None,
    nwts: PerRow | None = None,
    loss: MatrixLike | None = None,
    eps: float = 1e-3,
) -> Tree | TreeSequence:
    """`prune_tree` by the number of misclassifications, for a classification tree.

    >>> rprint(prune_misclass(tree("Species ~ .", data("iris"))).dev)
    [1]   4   4   6  50 100
    """
    return _tree_or_sequence(as_tree(tree, "prune_misclass"), k, best, newdata, nwts, "misclass", loss, eps)


def _tree_or_sequence(
    fit: Tree,
    k: Numbers | None,
    best: float | None,
    newdata: NewData | None,
    nwts: PerRow | None,
    method: str,
    loss: MatrixLike | None,
    eps: float,
) -> Tree | TreeSequence:
    """The work of `prune_tree`. A single subtree is chosen on the training rows, whatever `newdata` is, as in R."""
    if best is not None:
        if k is not None:
            raise StatclfError("Give either k or best, since each of them chooses a subtree.")
        size = as_number(best, "best", 1)
        leaves = fit._estimate.nodes.is_leaf.sum()
        if size > leaves:
            warn(f"best is {size:g}, but the tree has only {leaves} leaves.")
        return _pruned(fit, {"best": size}, method, loss)
    if k is not None and np.size(k) == 1:  # type: ignore[arg-type]
        return _pruned(fit, {"k": as_costs(k).item()}, method, loss)
    pruner = Pruner.of(fit._estimate, method, loss, fit._is_like_r)
    ks = pruner.steps if k is None else as_costs(k)
    if newdata is None:
        if nwts is not None:
            raise StatclfError("nwts has the weights of newdata, so give that too.")
        return pruner.sequence(ks)
    rows = new_rows_of(fit, newdata)
    truth, is_known = _truth_of(fit, rows, newdata)
    weights = np.ones(len(rows)) if nwts is None else new_weights(nwts, rows, newdata)
    scorer = replace(pruner, tree=fit._for_new_rows())
    values = values_of(rows)[:, is_known]
    dev = scorer.losses_on(ks, values, truth[is_known], weights[is_known], as_number(eps, "eps", 0, 1))
    return pruner.sequence(ks, dev)


def as_costs(k: Numbers) -> np.ndarray:
    costs = as_numbers([k] if np.ndim(k) == 0 else k, "k")  # type: ignore[arg-type]
    if not len(costs) or np.isnan(costs).any():
        raise StatclfError("k must have one or more numbers, and no missing value.")
    return costs.copy()


def _truth_of(fit: Tree, rows: ModelFrame, newdata: NewData) -> tuple[np.ndarray, np.ndarray]:
    """The response of new rows, as numbers or positions among the levels, and which rows have one."""
    design = rows.design
    response = design.terms.response
    assert response is not None
    data, every_name = as_new_data(newdata, {*names_in(response), *design.names})
    values = plain(Evaluator(data, design.memory, NEW_DATA, every_name=every_name).per_row(response))
    classes = fit._estimate.classes
    if classes is None:
        truth = numbers(values)[rows.places]
        return truth, ~np.isnan(truth)
    codes, unknown = recoded(values, classes.lev)
    if unknown:
        raise StatclfError(f"{classes.name} has the class {quoted(unknown)} in newdata, which the tree does not know.")
    return codes[rows.places], codes[rows.places] >= 0


def _pruned(fit: Tree, choice: dict[str, float], method: str, loss: MatrixLike | None) -> Tree:
    """The subtree for a `choice` of "best" or "k", which is also the argument of `tree` that prunes a refit."""
    pruner = Pruner.of(fit._estimate, method, loss, fit._is_like_r)
    stays_split = pruner.stays_split(choice["k"] if "k" in choice else pruner.k_for_size(choice["best"]))
    # R lists the new leaves in the order in which they were made, and those of one step by their numbers.
    order = np.lexsort((fit._estimate.nodes.number, pruner.complexity))
    smaller = _with_leaves(fit, stays_split, order)
    if fit._training is None:
        return smaller
    smaller = _with_replay(smaller, _pruning_again(fit._training.replay, choice, pruner.method, loss))
    if fit._training.search is None:
        return smaller
    # Cross-validation repeats the search that chose the tree, such as `tune`, and must prune only after that.
    stage = partial(_pruned, choice=choice, method=method, loss=snapshot(loss))
    return cast(Tree, as_found_by(smaller, fit, cast(Any, stage), changed=("best", "k", "prune_by", "loss")))


def _pruning_again(replay: Replay, choice: dict[str, float], method: str, loss: MatrixLike | None) -> Replay:
    """The call that also prunes. A second pruning in the same way is no other than the harder of the two."""
    given = replay.arguments
    if "best" in given or "k" in given:
        if given.get("prune_by", "deviance") != method or not np.array_equal(given.get("loss", 0), _or_zero(loss)):
            return replace(replay, function=_cut_by_hand)
        harder = {"best": min, "k": max}
        choice = {name: harder[name](value, given.get(name, value)) for name, value in choice.items()}
    return replay.changed(**choice, prune_by=None if method == "deviance" else method, loss=loss)


def _or_zero(loss: MatrixLike | None) -> np.ndarray:
    return np.asarray(0 if loss is None else loss)


def _with_replay(fit: Tree, replay: Replay) -> Tree:
    assert fit._training is not None
    return replace(fit, _training=replace(fit._training, replay=replay))


def _cut_by_hand(**arguments: object) -> NoReturn:
    """Stands for `tree` in the call of a fit whose pruning could not be done again."""
    raise StatclfError(
        "This tree was snipped at chosen nodes, or pruned in two different ways, which cannot be done again on other "
        "rows. Start from the whole tree, and prune it once with prune_tree or prune_misclass."
    )


_cut_by_hand.__signature__ = inspect.signature(tree_function)  # type: ignore[attr-defined]


def _with_leaves(fit: Tree, stays_split: np.ndarray, order: np.ndarray) -> Tree:
    """The fit in which only these nodes are split. As in R, its call lists the new leaves, here in this `order`."""
    nodes = fit._estimate.nodes
    estimate = with_splits(fit._estimate, stays_split)
    is_new_leaf = ~nodes.is_leaf & np.isin(nodes.number, estimate.nodes.number[estimate.nodes.is_leaf])
    if not is_new_leaf.any():
        return fit
    numbers_cut = nodes.number[order[is_new_leaf[order]]].tolist()
    arguments = (("tree", Verbatim(caller_name(fit) or "tree")), ("nodes", _integers_in_r(numbers_cut)))
    # The fit's figures were computed from its own leaves.
    figures = {name: value for name, value in fit._figures.items() if name == "like_r"}
    call = Call(fit.call.name, Invocation("snip.tree", arguments))
    return replace(fit, call=call, _estimate=estimate, _figures=figures)


def _integers_in_r(values: list[int]) -> Invocation | Verbatim:
    if len(values) == 1:
        return Verbatim(f"{values[0]}L")
    if set(np.diff(values)) in ({1}, {-1}):
        return Verbatim(f"{values[0]}:{values[-1]}")
    return Invocation("c", tuple((None, Verbatim(f"{value}L")) for value in values))


@r_function("tree::snip.tree", returns=TREE, dropped="xy.save digits")
def snip_tree(tree: Tree, nodes: Numbers) -> Tree:
    """The tree in which the nodes with these numbers are leaves.

    Other rows would give other nodes, so the result cannot be refitted or cross-validated.

    >>> summary(snip_tree(tree("Species ~ .", data("iris")), nodes=[12, 7])).size
    4
    """
    fit = as_tree(tree, "snip_tree")
    own = fit._estimate.nodes
    wanted = as_numbers([nodes] if np.ndim(nodes) == 0 else nodes, "nodes")  # type: ignore[arg-type]
    absent = wanted[~np.isin(wanted, own.number)]
    if len(absent):
        raise StatclfError(f"The tree has no node {listing(f'{each:g}' for each in absent)}. Its printout lists them.")
    positions = pd.unique(own.positions_of(wanted.astype(np.intp)))
    smaller = _with_leaves(fit, ~np.isin(np.arange(len(own)), positions), positions)
    if smaller is fit or fit._training is None:
        return smaller
    return _with_replay(smaller, replace(fit._training.replay, function=_cut_by_hand))


@overload
def misclass_tree(tree: Tree, detail: Literal[False] = False) -> float: ...
@overload
def misclass_tree(tree: Tree, detail: Literal[True]) -> pd.Series: ...
@r_function("tree::misclass.tree", returns=lambda given: UNKNOWN if "detail" in given else NUMBER)
def misclass_tree(tree: Tree, detail: bool = False) -> float | pd.Series:
    """The number of training rows that a tree misclassifies, or their weight. With `detail`, that of each node.

    >>> misclass_tree(tree("Species ~ .", data("iris")))
    4.0
    """
    estimate = as_tree(tree, "misclass_tree")._estimate
    if estimate.classes is None:
        raise StatclfError("A regression tree has no misclassifications. Use deviance().")
    if as_flag(detail, "detail"):
        return pd.Series(estimate.misclassified, estimate.nodes.number.astype(str))
    return float(estimate.misclassified[estimate.nodes.is_leaf].sum())
