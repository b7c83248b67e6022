"""The function `regsubsets`, which finds the best linear models of each size, as in R's package leaps.

It reduces the data to a QR factor, fits the model of all the variables, and then runs one of the searches in
`numerics/subsets`.

The calls of `r_function` and `r_method` tell the porter, which translates R scripts, how R's versions map to ours.
"""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, UnsupportedError, one_of
from statclf.formulas.frame import ModelFrame
from statclf.formulas.slips import algebra_in
from statclf.inputs.accepted import (
    Contrasts,
    Env,
    FrameLike,
    Functions,
    MatrixLike,
    NaAction,
    PerLabel,
    PerRow,
    Subset,
    VectorLike,
)
from statclf.inputs.vectors import as_count
from statclf.models.core.any_frame import frame_of_call, frame_options
from statclf.models.core.classes import refuse_no_predictors
from statclf.models.core.replay import keeps_call
from statclf.models.subsets.subsets_fit import SubsetsFit
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.progress import progress
from statclf.rlang.kinds import NUMBERS, Kind, result
from statclf.rlang.records import Trait, r_function, r_method
from statclf.rlang.results import Given
from statclf.rlang.tree import Chain, Constant, Expression, Invocation, Unary

if TYPE_CHECKING:
    from statclf.models.subsets.subsets_estimate import RankedSubset
    from statclf.models.subsets.subsets_inputs import Scope
    from statclf.numerics.subsets.best_subsets import BestSubsets
    from statclf.numerics.subsets.scaled_qr import ScaledQR

# Without `really_big`, an exhaustive search of more subsets than this is refused before it starts. Among many
# variables the bounds rule out few subsets, so the limit is lower there.
_MOST_SUBSETS = 2**40
_MOST_SUBSETS_OF_MANY = 10**8
_MANY_VARIABLES = 50
_MOST_WORK = 4e10  # A search is given up after this many estimated nanoseconds, so that it cannot run for days.
_MOST_NBEST = 1_000
_ALTERNATIVES = 'Lower nvmax, use method="forward" or "backward", or choose variables by filter_features or glmnet.'


def _kind_of_search(given: Given) -> Kind:
    """What the porter knows of the result, with a note where the call meets one of the faults of leaps."""
    formula = given.first.value
    difference = ""
    if isinstance(formula, Chain) and any(map(_is_offset_or_no_intercept, algebra_in(formula))):
        difference = "R ignores an offset, and for - 1 drops the first variable. statclf honours both."
    elif "weights" in given and not given["weights"].low > 0:
        difference = "R counts rows of weight zero, if there are any, and statclf does not."
    return replace(result("regsubsets"), values_differ=difference)


def _is_offset_or_no_intercept(part: Expression) -> bool:
    match part:
        case Invocation("offset") | Constant(0) | Unary("-", Constant(1)):
            return True
        case Chain(_, rest):
            return ("-", Constant(1.0)) in rest
    return False


@r_function(
    "leaps::regsubsets",
    returns=_kind_of_search,
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS,
    formula_formals="x data weights nbest nvmax",
    among_columns="subset weights",
    r_defaults={"like_r": True},
)
@keeps_call(is_as_typed=True, unlimited=("nvmax",))
def regsubsets(
    x: MatrixLike | None = None,
    y: VectorLike | None = None,
    weights: PerRow | None = None,
    nbest: int = 1,
    nvmax: float | None = 8,
    force_in: PerLabel | str | float | None = None,
    force_out: PerLabel | str | float | None = None,
    intercept: bool = True,
    method: str = "exhaustive",
    really_big: bool = False,
    nested: bool | None = None,
    *,
    formula: str | None = None,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    like_r: bool = False,
) -> SubsetsFit:
    """The `nbest` least-squares models of each size up to `nvmax`, from a formula and data or from x and y.

    `method` is "exhaustive", "forward" or "backward". `force_in` and `force_out` take columns of the model matrix:
    their names, their numbers from 1, or a mask.

    `really_big` tries an exhaustive search that would be refused as too large. `summary` of the fit has each model's
    `rss`, `rsq`, `adjr2`, `cp` and `bic`. `coef`, `vcov` and `predict` take a model's row there, counted from 1.

    With `like_r`, `cp` counts a dependent column among the full model's, as leaps does.

    >>> fit = regsubsets("Salary ~ .", data=data("Hitters"), nvmax=19)
    >>> rprint(coef(fit, summary(fit).bic.argmin() + 1), digits=3)
    (Intercept)       AtBat        Hits       Walks        CRBI   DivisionW
         91.512      -1.869       7.604       3.698       0.643    -122.952
        PutOuts
          0.264
    """
    from statclf.models.subsets.subsets_estimate import design_columns
    from statclf.models.subsets.subsets_inputs import lettered_name, read_response, read_scope, read_y

    method = one_of(method, "method", ("exhaustive", "backward", "forward"))
    nbest = as_count(nbest, "nbest", 1, _MOST_NBEST)
    really_big = as_flag(really_big, "really_big")
    nested = (nbest == 1) if nested is None else as_flag(nested, "nested")
    if nested and nbest > 1 and method != "exhaustive":
        raise StatclfError("nested=True gives one model of each size, so it needs nbest=1.")
    if hasattr(x, "tocsr") or hasattr(x, "_as_features"):
        raise StatclfError("regsubsets takes no sparse matrix or bag of words. Use glmnet or filter_features.")
    frame = frame_of_call(
        "regsubsets", formula, data, x, y, read_y=read_y, made_up_name=lettered_name, **frame_options(locals())
    )
    refuse_no_predictors(frame)
    has_intercept = as_flag(intercept, "intercept") and frame.design.terms.intercept
    columns = design_columns(frame, has_intercept)
    rows = RowBlocks(columns, read_response(frame), frame.weights, frame.offset).weighted_only()
    scope = read_scope(frame.design, force_in, force_out, has_intercept, nvmax)
    if method == "exhaustive" and not really_big:
        _refuse_too_many_subsets(len(scope.free_columns), scope.most_free(len(rows)))
    if method == "backward":
        _refuse_too_few_rows(scope, len(rows))
    return _fit(frame, rows, scope, method, nbest, nested=nested, like_r=like_r)


def _fit(
    frame: ModelFrame, rows: RowBlocks, scope: "Scope", method: str, nbest: int, *, nested: bool, like_r: bool
) -> SubsetsFit:
    from statclf.models.subsets.full_model import fit_full_model
    from statclf.models.subsets.subsets_estimate import SubsetsEstimate
    from statclf.numerics.subsets.best_subsets import BestSubsets
    from statclf.numerics.subsets.scaled_qr import ScaledQR

    with one_blas_thread(), progress("regsubsets", None, "subsets") as advance:
        factor = ScaledQR.of(rows)
        full = fit_full_model(factor, rows, scope)
        best = BestSubsets(max(scope.most_free(full.rank), 0), nbest, count_fits=advance)
        models = _search(factor, scope, best, method, nested)
    if not models:
        raise StatclfError("There is nothing to choose: every free variable is constant, or follows from those held.")

    # leaps counts all the columns that are not forced out, whether or not they are independent.
    parameters = len(scope.forced_columns) + len(scope.free_columns) if like_r else full.rank
    df_residual = len(rows) - parameters
    has_variance = full.rss > 0 and df_residual > 0
    return SubsetsFit._of(
        frame,
        SubsetsEstimate(count=len(rows), classes=None, factor=factor, models=tuple(models)),
        _null_rss=full.null_rss,
        _full_variance=full.rss / df_residual if has_variance else np.nan,
        xnames=scope.names,
        force_in=scope.force_in,
        force_out=scope.force_out,
        intercept=scope.has_intercept,
        method=method,
        nbest=nbest,
        nvmax=min(scope.nvmax, full.rank - scope.has_intercept),
    )


def _search(factor: "ScaledQR", scope: "Scope", best: "BestSubsets", method: str, nested: bool) -> "list[RankedSubset]":
    """Search among the free columns, and return the best models by size and rank, with their forced columns."""
    from statclf.models.subsets.subsets_estimate import RankedSubset
    from statclf.numerics.subsets.branch_and_bound import exhaustive
    from statclf.numerics.subsets.stepwise import backward, forward

    forced = scope.forced_columns
    free = scope.free_columns
    candidates = factor.candidates(forced, free)
    if method == "forward":
        forward(candidates, best, nested=nested)
    elif method == "backward":
        backward(candidates, best, nested=nested)
    else:
        is_finished = exhaustive(candidates, best, _MOST_WORK)
        if not is_finished:
            raise UnsupportedError(
                f"The exhaustive search of {len(free)} variables was given up at its limit on work: too many "
                f"subsets fit almost equally well. {_ALTERNATIVES}"
            )
    models = []
    for of_one_size in best.ranked[1:]:
        for rank, (rss, subset) in enumerate(of_one_size, 1):
            chosen = [free[position] for position in subset]
            models.append(RankedSubset((*forced, *chosen), rss, rank))
    return models


def _refuse_too_many_subsets(count: int, largest: int) -> None:
    """Refuse an exhaustive search for up to `largest` of `count` variables, if it has little hope of ending."""
    limit = _MOST_SUBSETS if count <= _MANY_VARIABLES else _MOST_SUBSETS_OF_MANY
    subsets = 0
    for size in range(1, largest + 1):
        subsets += math.comb(count, size)
        if subsets > limit:
            raise UnsupportedError(
                f"An exhaustive search of {count} variables for up to {largest} of them is too large: it has more "
                f"than {limit:,} subsets, and {size - 1} is the most that it can choose. {_ALTERNATIVES} "
                "With really_big=True it is tried, and given up if it takes too much work."
            )


def _refuse_too_few_rows(scope: "Scope", row_count: int) -> None:
    column_count = len(scope.forced_columns) + len(scope.free_columns)
    if column_count > row_count:
        raise StatclfError(
            f"Backward selection starts from the full model, whose {column_count} coefficients need more "
            f'than {row_count} rows. Use method="forward".'
        )


r_method(
    "summary",
    "regsubsets",
    returns=result("summary.regsubsets", **dict.fromkeys(("rsq", "rss", "adjr2", "cp", "bic"), NUMBERS)),
)
