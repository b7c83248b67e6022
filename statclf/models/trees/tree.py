"""`tree`: a classification or regression tree, as R's package tree grows it.

tree_growth.py grows the nodes, tree_result.py has the fit, and tree_pruning.py and cv_tree.py choose its size.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeGuard

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.values import cells_of
from statclf.errors import StatclfError, UnsupportedError, listing, one_of, warn
from statclf.formulas.frame import ModelFrame
from statclf.formulas.request import na_action_name
from statclf.inputs.accepted import Env, FrameLike, Functions, MatrixLike, NaAction, PerRow, Subset
from statclf.inputs.vectors import as_number, single_value
from statclf.models.core.any_frame import frame_options
from statclf.models.core.classes import Classes
from statclf.models.core.replay import keeps_call
from statclf.models.trees.tree_control import TreeControl
from statclf.models.trees.tree_growth import TreeRows, grown
from statclf.models.trees.tree_result import DevianceTree, Tree
from statclf.models.trees.tree_sequence import Pruner, with_splits
from statclf.models.trees.variables import tree_frame
from statclf.rlang.kinds import FRAME, NAMED_NUMBERS, UNKNOWN, Kind, LostNames, result
from statclf.rlang.records import Trait, r_function, r_method
from statclf.rlang.results import Given
from statclf.rlang.tree import Chain, Name
from statclf.rlang.values import numbers

_BY_GINI = "R's tree miscomputes the Gini index and ignores mindev with it, so its splits differ."
_OF_TEXT = "R's tree turns a response of text into NA. Here all text is read as factors, as data.frame did before R 4."


def _difference(given: Given) -> str:
    """How the tree of a script's call differs from R's."""
    if "split" in given and given["split"].text != "deviance":
        return _BY_GINI
    match given["formula"].value:
        case Chain(Name(response), _) if given["data"].entries.get(response, UNKNOWN).mode == "text":
            return _OF_TEXT
    return ""


def _kind_of_tree(given: Given) -> Kind:
    return replace(TREE, values_differ=_difference(given))


TREE = result(
    "tree",
    frame=FRAME,
    where=replace(NAMED_NUMBERS, storage="int"),
    y=Kind(values_differ=LostNames("R shows the names of the rows even if the response is a factor.")),
)


@r_function(
    "tree::tree",
    returns=_kind_of_tree,
    formals="formula data weights subset na.action control method split model x y wts",
    dropped="method=recursive.partition method=class method=anova model x y wts",
    among_columns="subset weights",
    r_defaults={"like_r": True},
    note=_difference,
)
@keeps_call(dots=("mincut", "minsize", "mindev"))
def tree(
    formula: str,
    data: FrameLike | None = None,
    weights: PerRow | None = None,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    control: Mapping[str, float] | None = None,
    *,
    split: str = "deviance",
    mincut: float | None = None,
    minsize: float | None = None,
    mindev: float | None = None,
    best: float | None = None,
    k: float | None = None,
    prune_by: str = "deviance",
    loss: MatrixLike | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    like_r: bool = False,
) -> Tree:
    """A regression tree for numbers or booleans, or a classification tree for a factor or text.

    Each node is split where that most lowers the deviance, or with `split="gini"` the Gini index. A number is split at
    a cut, and a factor into two sets of levels. `mincut`, `minsize` and `mindev` say when to stop, as in
    `tree_control`. Rows with missing values are dropped.

    `best` or `k` prunes the tree as `prune_tree` would, by the method `prune_by` and any `loss`. So
    `tune(fit, best=[2, 4, 8])` chooses its size.

    With `like_r`, weights are misplaced in the search for a cut, columns of text are never split on, and the factor
    that follows an ordered one is cut in the order of its levels. `predict` then rounds the cuts, and `cv_tree` grows
    its trees by the default rules.

    >>> tree("Species ~ Petal.Length + Petal.Width", data("iris"), mindev=0.1)
    node), split, n, deviance, yval, (yprob)
          * denotes terminal node
    <BLANKLINE>
    1) root 150 329.600 setosa ( 0.33333 0.33333 0.33333 )
      2) Petal.Length < 2.45 50   0.000 setosa ( 1.00000 0.00000 0.00000 ) *
      3) Petal.Length > 2.45 100 138.600 versicolor ( 0.00000 0.50000 0.50000 )
        6) Petal.Width < 1.75 54  33.320 versicolor ( 0.00000 0.90741 0.09259 ) *
        7) Petal.Width > 1.75 46   9.635 virginica ( 0.00000 0.02174 0.97826 ) *
    """
    if na_action_name(na_action) == "pass":
        raise UnsupportedError("tree drops the rows that have missing values. To keep them, use rpart or impute().")
    frame = tree_frame("tree", formula, data, keeps_gaps=False, **frame_options(locals()))
    like_r = as_flag(like_r, "like_r")
    rules = TreeControl.of_call(control, mincut=mincut, minsize=minsize, mindev=mindev)
    rows = rows_for_tree(frame, data, like_r)
    split = one_of(split, "split", ("deviance", "gini"))
    if split == "gini" and rows.classes is None:
        raise StatclfError(f'split="gini" is for classes, but {frame.response_label} is numeric. Leave split out.')
    estimate = tree_estimate(rows, rules, split)
    pruner = Pruner.of(estimate, prune_by, loss, like_r)
    costs = []
    if k is not None:
        costs.append(as_cost(k))
    if best is not None:
        costs.append(pruner.k_for_size(as_number(best, "best", 1)))
    if costs:
        estimate = with_splits(estimate, pruner.stays_split(max(costs)))
    return Tree._of(frame, estimate)


def tree_estimate(rows: TreeRows, control: TreeControl, split: str) -> DevianceTree:
    """The whole tree of these rows."""
    nodes, majorities = grown(rows, control, split)
    return DevianceTree(count=len(rows.weights), classes=rows.classes, nodes=nodes, majorities=majorities)


def as_cost(k: object) -> float:
    """The cost of a leaf. It may be infinite, since a sequence starts with minus infinity."""
    single = single_value(k)
    return single if isinstance(single, float) and np.isinf(single) else as_number(single, "k")


def rows_for_tree(frame: ModelFrame, data: FrameLike | None, like_r: bool) -> TreeRows:
    """Read the response as numbers or classes, and the predictors as the grower's variables."""
    assert frame.response_contents is not None
    if frame.response_contents.kind in ("numeric", "logical"):
        rows = TreeRows.of(frame, None, numbers(frame.response))
    else:
        classes = Classes.of_response(frame)
        rows = TreeRows.of(frame, classes, classes.codes_in(frame))
    return rows.as_r_reads(frame, _text_columns(frame, data)) if like_r else rows


def _text_columns(frame: ModelFrame, data: FrameLike | None) -> set[str]:
    """The predictors that are columns of text, which R turns into missing numbers.

    R has no tree for a response of text. A script that asks for one was written before R 4, when a frame made factors
    of all its text, and so is read in that way.
    """
    if not isinstance(data, pd.DataFrame):
        return set()
    terms = frame.design.terms

    def is_text(variable: object) -> TypeGuard[Name]:
        return (
            isinstance(variable, Name) and variable.name in data and cells_of(data[variable.name]).kind == "character"
        )

    if is_text(terms.response):
        warn(f"Differs from R: R's tree turns the text of {terms.response.name} into NA. Here text is a factor.")
        return set()
    names = [each.name for each in map(terms.variables.get, frame.design.codings) if is_text(each)]
    for name in names:
        if pd.to_numeric(data[name], errors="coerce").notna().any():
            raise StatclfError(f"R's tree would read the text in {name} as numbers. Make it a factor or numbers first.")
    if names:
        warn(f"As in R, the tree cannot split on the text in {listing(names)}. Make it a factor first.")
    return set(names)


def _kind_of_predictions(given: Given) -> Kind:
    """Tell the porter of R scripts that R gives the classes no names."""
    return Kind("vector", "factor") if given["type"].text == "class" else UNKNOWN


r_method(
    "predict",
    "tree",
    returns=_kind_of_predictions,
    traits=Trait.SWALLOWS | Trait.DRAWS,
    formals="object newdata type split nwts eps",
)
r_method("fitted", "tree", r_defaults={"like_r": True})
