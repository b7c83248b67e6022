"""`rpart`, `prune` and `printcp`: the trees of Therneau and Atkinson, which follow Breiman et al. (1984)."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, overload

import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.inputs.accepted import Env, FrameLike, Functions, NaAction, PerRow, Subset, VectorLike
from statclf.inputs.vectors import as_count, as_number
from statclf.models.core.any_frame import frame_options
from statclf.models.core.record import TERMS
from statclf.models.core.replay import keeps_call
from statclf.models.trees.rpart_control import SETTINGS, rules_of, settings_of
from statclf.models.trees.rpart_estimate import grown_estimate
from statclf.models.trees.rpart_fit import Rpart
from statclf.models.trees.rpart_inputs import costs_of, method_of, response_of, rpart_frame
from statclf.models.trees.rpart_validation import Validation, folds_of
from statclf.models.trees.variables import predictors_of, variables_of
from statclf.rlang.kinds import FRAME, NAMED_MATRIX, NAMED_NUMBERS, NUMERIC_MATRIX, UNKNOWN, Kind, result
from statclf.rlang.records import Trait, r_function, r_method
from statclf.rlang.results import Given
from statclf.settings import settings

# R's matrix `yval2` is several columns here. A port reads the start of a column's name by `dollar`, which joins them.
_COLUMNS = "var n wt dev yval complexity ncompete nsurrogate yval2.nodeprob"

# What the porter of R scripts knows of a fit: the fields that are plain attributes, with their kinds.
RPART = result(
    "rpart",
    terms=TERMS,
    frame=replace(FRAME, entries=dict.fromkeys(_COLUMNS.split(), UNKNOWN)),
    cptable=NUMERIC_MATRIX,
    **dict.fromkeys(("variable_importance", "where", "splits", "control", "parms", "method"), UNKNOWN),
)


def _note(given: Given) -> str:
    if "weights" in given and "parms" in given:
        return 'With split = "information" and fractional weights, rounding may give R another tree.'
    return ""


@r_function(
    "rpart::rpart",
    returns=RPART,
    traits=Trait.NEEDS_ROWS | Trait.DRAWS,
    formals="formula data weights subset na.action method model x y parms control cost ...",
    dropped="model x y=True",
    among_columns="subset weights",
    note=_note,
    r_defaults={"like_r": True},
)
@keeps_call(dots=SETTINGS)
def rpart(
    formula: str,
    data: FrameLike | None = None,
    weights: PerRow | None = None,
    subset: Subset | None = None,
    na_action: NaAction = "na.rpart",
    method: str | None = None,
    *,
    parms: Mapping[str, object] | None = None,
    control: Mapping[str, object] | None = None,
    cost: VectorLike | Mapping[str, float] | None = None,
    minsplit: float | None = None,
    minbucket: float | None = None,
    cp: float | None = None,
    maxcompete: float | None = None,
    maxsurrogate: float | None = None,
    usesurrogate: float | None = None,
    xval: float | VectorLike | None = None,
    surrogatestyle: float | None = None,
    maxdepth: float | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    like_r: bool = False,
) -> Rpart:
    """Grow a classification or regression tree, with surrogate splits for the rows that lack a predictor.

    `method` is "class" for a factor or text, and else "anova". It may also be "poisson", for counts. For classes,
    `parms` may have the `prior` probabilities, a `loss` matrix whose rows are the true classes, and `split`, which is
    "gini" or "information". For counts it may have `shrink`. The gain of each variable is divided by its `cost`.

    The settings from `minsplit` to `maxdepth` are those of `rpart_control`, and take the place of any in `control`.
    A row is dropped only if it lacks the response or every predictor, unless `na_action` is "na.omit".

    The fit has `frame`, `where`, `splits`, `variable_importance` and `cptable`, whose folds are R's after `set_seed`.
    See also `printcp` and `prune`.

    With `like_r`, the settings of `control` win, and `xerror` has R's faults: it is 0 for a tree with no splits, it
    reads `loss` with its rows and columns exchanged, and it gives a row that stops above a leaf another row's loss.
    Rounding may then also give a pure node some risk, or hide the best split by "information" under fractional weights.

    >>> fit = rpart("mpg ~ wt + hp", data=data("mtcars"))
    >>> rprint(fit.frame[["var", "n", "yval"]])
         var  n     yval
    1     wt 32 20.09062
    2     hp 25 17.58800
    4 <leaf> 10 14.28000
    5 <leaf> 15 19.79333
    3 <leaf>  7 29.02857
    """
    like_r = as_flag(like_r, "like_r")
    chosen = settings_of(control, locals(), like_r=like_r)
    frame = rpart_frame(formula, data, frame_options(locals()))
    chosen_method, classes = method_of(frame, method, parms, like_r)
    rules = rules_of(chosen, costs_of(cost, [variable.name for variable in variables_of(frame.design)]))
    tries_every_subset = classes is not None and len(classes.groups) > 2
    predictors = predictors_of(frame, cuts_ordered=True, tries_every_subset=tries_every_subset)
    folds = folds_of(chosen["xval"], frame)

    response = response_of(frame, classes)
    estimate = grown_estimate(frame, predictors, response, chosen_method, classes, rules, chosen["cp"], like_r)
    cps, _, _ = estimate.sequence()
    validation = None if folds is None else Validation(folds, rules, cps, estimate.nodes.risk[0], like_r)
    return Rpart._of(frame, estimate, _control=chosen, _omitted=frame.omitted, _validation=validation)


@r_function("rpart::prune", "rpart::prune.rpart", returns=RPART, traits=Trait.SWALLOWS, formals="tree cp")
def prune(tree: Rpart, cp: float) -> Rpart:
    """Cut off every branch of an `rpart` tree whose complexity is `cp` or less.

    The usual `cp` is one from the tree's `cptable`. A refit of the result, as in `cross_validate`, has that `cp` too.

    >>> fit = rpart("mpg ~ wt + hp", data=data("mtcars"))
    >>> rprint(prune(fit, cp=0.2).frame[["var", "n", "yval"]])
         var  n     yval
    1     wt 32 20.09062
    2 <leaf> 25 17.58800
    3 <leaf>  7 29.02857
    """
    return _checked(tree, "prune")._pruned(as_number(cp, "cp"))


@overload
def printcp(x: Rpart, digits: int | None = None, *, like_r: Literal[False] = False) -> None: ...
@overload
def printcp(x: Rpart, digits: int | None = None, *, like_r: Literal[True]) -> pd.DataFrame: ...
@r_function("rpart::printcp", returns=NAMED_MATRIX, traits=Trait.INVISIBLE, r_defaults={"like_r": True})
def printcp(x: Rpart, digits: int | None = None, *, like_r: bool = False) -> pd.DataFrame | None:
    """Print the subtrees of an `rpart` tree with their errors, from which to choose the `cp` for `prune`.

    The table is the tree's `cptable`. With `like_r` it is also returned.

    >>> printcp(rpart("mpg ~ wt", data=data("mtcars"), xval=0))
    <BLANKLINE>
    Regression tree:
    rpart(formula = mpg ~ wt, data = <data>, xval = 0)
    <BLANKLINE>
    Variables actually used in tree construction:
    [1] wt
    <BLANKLINE>
    Root node error: 1126/32 = 35.189
    <BLANKLINE>
    n= 32
    <BLANKLINE>
           CP nsplit rel error
    1 0.63566      0   1.00000
    2 0.14549      1   0.36434
    3 0.01000      2   0.21884
    """
    digits = max(1, settings.digits - 2) if digits is None else as_count(digits, "digits", 1, 22)
    print(_checked(x, "printcp")._cp_text(digits))
    return x.cptable if as_flag(like_r, "like_r") else None


@r_function("rpart::na.rpart", returns=FRAME, traits=Trait.NEEDS_ROWS)
def na_rpart(x: pd.DataFrame) -> pd.DataFrame:
    """The rows that have the first column, which is the response, and some other. It is the `na_action` of `rpart`.

    >>> len(na_rpart(data("airquality")))
    116
    """
    if not isinstance(x, pd.DataFrame) or x.shape[1] < 2:
        raise StatclfError("na_rpart needs a data frame, with the response and then the predictors.")
    return x[x.iloc[:, 0].notna() & x.iloc[:, 1:].notna().any(axis=1)]


def _checked(fit: object, verb: str) -> Rpart:
    if not isinstance(fit, Rpart):
        raise StatclfError(f"{verb} needs a tree from rpart. For one from tree(), see cv_tree and prune_tree.")
    return fit


def _kind_of_predictions(given: Given) -> Kind:
    if given["type"].value == "class":
        return Kind(mode="factor")
    return NAMED_NUMBERS if given["type"].value == "vector" else UNKNOWN


r_method(
    "predict",
    "rpart",
    returns=_kind_of_predictions,
    traits=Trait.SWALLOWS,
    formals="object newdata type na.action",
    dropped="na.action=na.pass",
)
r_method("residuals", "rpart", traits=Trait.SWALLOWS, formals="object type")
r_method("fitted", "rpart", r_defaults={"like_r": True})
r_method("summary", "rpart", traits=Trait.SWALLOWS, formals="object cp digits file")
