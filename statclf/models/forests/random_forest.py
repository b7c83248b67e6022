"""`randomForest`, which averages trees that are each grown on a random sample of the rows (Breiman 2001).

This file turns the arguments into a fit. growing.py has the method itself, and forest_fit.py the result.
"""

import dataclasses

import numpy as np

from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.inputs.accepted import (
    Env,
    FrameLike,
    Functions,
    MatrixLike,
    NaAction,
    NewData,
    PerLabel,
    PerRow,
    Subset,
    VectorLike,
)
from statclf.inputs.vectors import as_count, as_number
from statclf.limits import MAX_CELLS
from statclf.models.core.any_frame import frame_options
from statclf.models.core.classes import weights_of
from statclf.models.core.replay import keeps_call
from statclf.models.engines.engine import drawn_seed
from statclf.models.forests.arguments import (
    as_mtry,
    class_weights,
    classes_of,
    forest_frame,
    is_roughfix,
    rows_to_test,
    strata_of,
    with_cutoffs,
)
from statclf.models.forests.columns import ForestColumns
from statclf.models.forests.estimate import ForestEstimate
from statclf.models.forests.forest_fit import RandomForest, Wanted
from statclf.models.forests.growing import Grower, Tree, over_trees
from statclf.models.forests.port_rules import FORMALS, kind_of_forest, note_on_forest
from statclf.models.forests.printouts import trace_text
from statclf.models.forests.sampling import Sampling
from statclf.models.forests.tallies import ScoredRows
from statclf.rlang.records import Trait, r_function
from statclf.rlang.state import within_fold

# More trees or shuffles than these are surely a slip, and would run for hours.
MAX_TREES = 1_000_000
MAX_SHUFFLES = 1_000


@r_function(
    "randomForest::randomForest",
    returns=kind_of_forest,
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS | Trait.DRAWS,
    formals=f"x y {FORMALS}",
    formula_formals=f"x data {FORMALS}",
    dropped="localImp=False corr.bias=False",
    among_columns="subset weights",
    r_defaults={"like_r": True},
    note=note_on_forest,
)
@keeps_call(dots=FORMALS.replace(".", "_").split())
def randomForest(
    x: MatrixLike | str | None = None,
    y: VectorLike | FrameLike | None = None,
    xtest: NewData | None = None,
    ytest: VectorLike | None = None,
    ntree: float = 500,
    mtry: float | None = None,
    weights: PerRow | None = None,
    replace: bool = True,
    classwt: PerLabel | None = None,
    cutoff: float | PerLabel | None = None,
    strata: VectorLike | None = None,
    sampsize: float | PerLabel | None = None,
    nodesize: float | None = None,
    maxnodes: float | None = None,
    importance: bool = False,
    *,
    nPerm: float = 1,
    proximity: bool = False,
    oob_prox: bool = True,
    norm_votes: bool = True,
    do_trace: bool | float = False,
    keep_forest: bool = True,
    keep_inbag: bool = False,
    formula: str | None = None,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    like_r: bool = False,
) -> RandomForest:
    """A random forest for classes or a number, as `randomForest("y ~ .", data=d)` or `randomForest(x, y)`.

    Each of `ntree` trees is grown on `sampsize` rows, drawn with chances in proportion to `weights`. Each split is the
    best among `mtry` variables drawn at random: by default a third of them for a number, and their square root for
    classes. With all of them it is bagging. A node of `nodesize` rows or fewer (5, or for classes 1) is not split, and
    a tree has at most `maxnodes` leaves.

    `sampsize` may have a size for each class, or for each of the `strata`. `classwt` has the classes' priors. With
    `cutoff`, the class wins whose share of the votes is largest in relation to its cutoff.

    The fit has the out-of-bag errors, and those for any `xtest` and `ytest`; `do_trace` prints them after every so many
    trees. `importance=True` adds the measure that shuffles each variable, `nPerm` times. Missing values are refused
    unless `na_action` is "na.omit", "na.exclude" or "na.roughfix".

    scikit-learn grows the trees, so the numbers are not R's. With `like_r`, a logical response is a number.

    >>> set_seed(1)
    >>> fit = randomForest("Species ~ .", data=data("iris"), ntree=25)
    >>> fit.mtry, list(predict(fit, data("iris").iloc[[0, 149]]))
    (2, ['setosa', 'virginica'])
    """
    frame = forest_frame(formula, data, x, y, **frame_options(locals()))
    classes = classes_of(frame, like_r=as_flag(like_r, "like_r"))
    columns = ForestColumns.of(frame, fills_gaps=is_roughfix(na_action))
    estimate = with_cutoffs(ForestEstimate(count=len(frame), classes=classes, columns=columns, trees=[]), cutoff)
    usual_nodesize = 5 if classes is None else 1
    grower = Grower(
        columns=columns,
        x=columns.matrix(frame),
        y=np.array(estimate.observed(frame), dtype=float if classes is None else int),
        class_weights=class_weights(classwt, classes),
        mtry=as_mtry(mtry, len(columns.names), classes),
        nodesize=usual_nodesize if nodesize is None else int(as_number(nodesize, "nodesize", 1, MAX_CELLS)),
        maxnodes=None if maxnodes is None else as_count(maxnodes, "maxnodes", 2, MAX_CELLS),
    )
    stratum_of_row = strata_of(frame, strata, sampsize, classes, x if formula is None else data)
    sampling = Sampling.of(frame, sampsize, stratum_of_row, as_flag(replace, "replace"))
    wanted = Wanted(
        importance=as_flag(importance, "importance"),
        shuffles=as_count(nPerm, "nPerm", 1, MAX_SHUFFLES),
        proximity=_wants_proximity(proximity, len(frame)),
        oob_prox=as_flag(oob_prox, "oob_prox"),
        norm_votes=as_flag(norm_votes, "norm_votes"),
        inbag=as_flag(keep_inbag, "keep_inbag"),
    )
    test_rows = rows_to_test(frame, estimate, xtest, ytest)
    trace_step = as_count(do_trace, "do_trace", 0)
    keeps_trees = as_flag(keep_forest, "keep_forest")
    ntree = as_count(ntree, "ntree", 1, MAX_TREES)

    seed = drawn_seed()
    bags, trees = _grown(grower, sampling, ntree, seed)
    fit = RandomForest._of(
        frame,
        dataclasses.replace(estimate, trees=trees),
        ntree=ntree,
        mtry=grower.mtry,
        _bagged_rows=ScoredRows(frame, grower.x, grower.y, weights_of(frame) > 0, bags),
        _test_rows=test_rows,
        _wanted=wanted,
        _seed=seed,
    )
    if within_fold.get():  # A fold's fit is made in order to predict, and only the user's own call is traced.
        return fit
    if trace_step:
        print(trace_text([results._tally for results in fit._scored_results], trace_step))
    return fit if keeps_trees else fit._without_trees()


def _grown(grower: Grower, sampling: Sampling, ntree: int, seed: int) -> tuple[list[np.ndarray], list[Tree]]:
    """The bags and their trees. Each tree has random numbers of its own, so it is the same in whichever thread."""

    def bag_and_tree(number: int) -> tuple[np.ndarray, Tree]:
        generator = np.random.default_rng([seed, number])
        bag = sampling.bag(generator)
        return bag, grower.tree(bag, generator)

    pairs = over_trees(bag_and_tree, range(ntree), list, sampling.count)
    return [bag for bag, _ in pairs], [tree for _, tree in pairs]


def _wants_proximity(proximity: bool, row_count: int) -> bool:
    is_wanted = as_flag(proximity, "proximity")
    if is_wanted and row_count**2 > MAX_CELLS:
        raise StatclfError(
            f"The proximities of {row_count:,} rows would be over {MAX_CELLS:,} numbers. Fit to a sample of the rows."
        )
    return is_wanted
