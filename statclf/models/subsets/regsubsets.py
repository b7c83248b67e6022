"""The best linear models of each size, as in R's leaps."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import RankWarning, StatclfError, UnsupportedError, listing, one_of, suggestion, warn
from statclf.formulas.design import INTERCEPT
from statclf.formulas.frame import ModelFrame
from statclf.formulas.matrix_frame import numbered_name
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
from statclf.inputs.doubtful_levels import why_not_numbers
from statclf.inputs.labels import by_label
from statclf.inputs.vectors import as_count, as_numbers, as_vector, check_lengths, kind_of
from statclf.models.core.any_frame import frame_of_call, frame_options
from statclf.models.core.classes import refuse_no_predictors
from statclf.models.core.replay import keeps_call
from statclf.models.regression.columns import refuse_lost_columns
from statclf.models.subsets.subsets_fit import RankedSubset, SubsetsEstimate, SubsetsFit, columns_of
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.linalg.least_squares import prior_basis
from statclf.numerics.subsets.branch_and_bound import exhaustive
from statclf.numerics.subsets.searches import Candidates, Leaders, ScaledTriangle, backward, forward, without_rounding
from statclf.progress import progress
from statclf.rlang.deparser import quoted_name
from statclf.rlang.kinds import NUMBERS, Kind, result
from statclf.rlang.records import Trait, r_function, r_method
from statclf.rlang.results import Given
from statclf.rlang.tree import Chain, Constant, Expression, Invocation, Unary
from statclf.rlang.values import Matrix, plain

_MANY_VARIABLES = 50
_MOST_SUBSETS = 2**40
_MOST_SUBSETS_OF_MANY = 10**8  # among many variables the bounds cut little
_MOST_WORK = 4e10
_MOST_KEPT = 1_000
_ALTERNATIVES = 'Lower nvmax, use method="forward" or "backward", or choose variables by filter_features or glmnet.'


def _kind_of_search(given: Given) -> Kind:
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
    method = one_of(method, "method", ("exhaustive", "backward", "forward"))
    nbest = as_count(nbest, "nbest", 1, _MOST_KEPT)
    really_big = as_flag(really_big, "really_big")
    nested = nbest == 1 if nested is None else as_flag(nested, "nested")
    if nested and nbest > 1 and method != "exhaustive":
        raise StatclfError("nested=True gives one model of each size, so it needs nbest=1.")
    if hasattr(x, "tocsr") or hasattr(x, "_as_features"):
        raise StatclfError("regsubsets takes no sparse matrix or bag of words. Use glmnet or filter_features.")
    frame = frame_of_call(
        "regsubsets", formula, data, x, y, read_y=_numeric, made_up_name=_lettered_name, **frame_options(locals())
    )
    refuse_no_predictors(frame)
    intercept = as_flag(intercept, "intercept") and frame.design.terms.intercept
    names = frame.design.predictor_names
    rows = RowBlocks(columns_of(frame, intercept), _response(frame), frame.weights, frame.offset).weighted_only()

    is_in = _forced(force_in, "force_in", names, frame.design.predictor_labels)
    is_out = _forced(force_out, "force_out", names, frame.design.predictor_labels)
    held = [0] * intercept + (np.flatnonzero(is_in) + intercept).tolist()
    free = (np.flatnonzero(~is_in & ~is_out) + intercept).tolist()
    nvmax = (
        len(names) if nvmax is None or (isinstance(nvmax, float) and nvmax == math.inf) else as_count(nvmax, "nvmax")
    )
    _check_choice(names, is_in, is_out, nvmax)
    largest = min(nvmax - int(is_in.sum()), len(free), len(rows) - len(held))
    if method == "exhaustive" and not really_big:
        _check_size(len(free), largest)
    if method == "backward" and len(held) + len(free) > len(rows):
        raise StatclfError(
            f"Backward selection starts from the full model, whose {len(held) + len(free)} coefficients need more "
            f'than {len(rows)} rows. Use method="forward".'
        )

    with one_blas_thread(), progress("regsubsets", None, "subsets") as advance:
        factor = ScaledTriangle.of(rows)
        null_rss = float(np.sum(factor.triangle[int(intercept) :, -1] ** 2))
        rank, full_rss = _full_model(factor, rows, names, held, null_rss)
        largest = min(largest, rank - len(held))
        leaders = _search(factor.candidates(held, free), Leaders(max(largest, 0), nbest, advance), method, nested)
    models = [
        RankedSubset((*held, *(free[at] for at in chosen)), rss, place)
        for ranked in leaders.ranked[1:]
        for place, (rss, chosen) in enumerate(ranked, 1)
    ]
    if not models:
        raise StatclfError("There is nothing to choose: every free variable is constant, or follows from those held.")
    df_residual = len(rows) - (intercept + int(np.count_nonzero(~is_out)) if like_r else rank)
    return SubsetsFit._of(
        frame,
        SubsetsEstimate(count=len(rows), classes=None, factor=factor, models=tuple(models)),
        _null_rss=null_rss,
        _variance=full_rss / df_residual if full_rss and df_residual > 0 else np.nan,
        xnames=names,
        force_in=is_in,
        force_out=is_out,
        intercept=intercept,
        method=method,
        nbest=nbest,
        nvmax=min(nvmax, rank - intercept),
    )


def _response(frame: ModelFrame) -> np.ndarray:
    name = f"The response {frame.response_label}"
    if isinstance(frame.response, Matrix) and len(frame.response.names) > 1:
        raise StatclfError(f"{name} has {len(frame.response.names)} columns, but regsubsets takes one.")
    return _numeric(plain(frame.response), name)


def _numeric(y: Any, name: str) -> np.ndarray:
    if kind_of(vector := as_vector(y, name)) in ("factor", "character"):
        advice = why_not_numbers(vector) or " Use step or select_features."
        raise StatclfError(f"{name} holds classes, but regsubsets needs numbers.{advice}")
    return as_numbers(y, name)


def _lettered_name(place: int, count: int) -> str:
    """leaps gives unnamed columns letters, and has no more than 26."""
    return chr(ord("a") + place) if count <= 26 else numbered_name(place, count)


def _forced(given: Any, argument: str, names: list[str], labels: pd.Index) -> np.ndarray:
    """A mask of the columns, from their names, their numbers or a mask."""
    mask = np.zeros(len(names), dtype=bool)
    is_mask = isinstance(given, pd.Series) and pd.api.types.is_bool_dtype(given)
    if is_mask or isinstance(given, Mapping):
        given = by_label(given, labels, argument, "column")
    vector = as_vector([] if given is None else given, argument)
    if pd.isna(vector).any():
        raise StatclfError(f"{argument} has a missing value.")
    if kind_of(vector) == "logical":
        check_lengths({argument: len(vector), "the model matrix": len(names)})
        return vector.to_numpy(dtype=bool)
    for entry in vector:
        if kind_of(vector) == "numeric":
            mask[as_count(entry, f"A column's number in {argument}, counting from 1,", 1, len(names)) - 1] = True
        elif (found := np.isin(names, [str(entry), quoted_name(str(entry))])).any():
            mask |= found
        else:
            hint = suggestion(str(entry), names) or f" They are {listing(names)}."
            raise StatclfError(f"{argument} names '{entry}', which is none of the model's columns.{hint}")
    return mask


def _check_choice(names: list[str], is_in: np.ndarray, is_out: np.ndarray, nvmax: int) -> None:
    if (is_in & is_out).any():
        raise StatclfError(f"force_in and force_out both name {listing(np.array(names)[is_in & is_out])}.")
    if (is_in | is_out).all():
        raise StatclfError("There is nothing to choose: force_in and force_out name every variable.")
    if nvmax <= is_in.sum():
        raise StatclfError(f"nvmax counts the variables of force_in too, so it must be more than {is_in.sum()}.")


def _check_size(count: int, largest: int) -> None:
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


def _full_model(
    factor: ScaledTriangle, rows: RowBlocks, names: list[str], held: list[int], null_rss: float
) -> tuple[int, float]:
    """The rank and the relative RSS with all the variables. What cannot be searched is refused on the way."""
    if not without_rounding(null_rss):
        raise StatclfError("The response is constant, so there is nothing to explain.")
    order = list(dict.fromkeys([*held, *range(len(factor.floor))]))
    every = factor.candidates([], order)
    kept = every.independent()
    lost = {at: names[order[at] - factor.intercept] for at in sorted(set(range(len(order))) - set(kept))}
    if forced := [name for at, name in lost.items() if at < len(held)]:
        raise StatclfError(f"force_in holds {listing(forced)}, which is constant or follows from the others in it.")
    # With too few rows for all the variables, dependencies are a matter of course.
    if lost and len(kept) < len(rows):
        if len(order) <= len(rows):
            _refuse_near_dependence(rows, [INTERCEPT, *names] if factor.intercept else names, len(kept))
        warn(
            f"{len(lost)} linear dependencies found: {listing(lost.values())} can be made of earlier columns. "
            "No model holds a dependent set.",
            RankWarning,
        )
    return len(kept), float(without_rounding(every.fits(kept)[-1])) if kept else null_rss


def _refuse_near_dependence(rows: RowBlocks, names: list[str], rank: int) -> None:
    """Refuse columns that only rounding makes dependent, here or in `lm`, since the best model may need them."""
    basis = prior_basis(rows.centred())
    refuse_lost_columns(basis, names)
    if basis.rank > rank:
        raise StatclfError(
            "Some columns are so nearly dependent that the search would lose them to rounding, as happens to powers "
            "of calendar years. Use poly(x, 2) for x + I(x^2), or try centring the variable, as in I(x - mean(x))."
        )


def _search(candidates: Candidates, leaders: Leaders, method: str, nested: bool) -> Leaders:
    if method != "exhaustive":
        (forward if method == "forward" else backward)(candidates, leaders, nested=nested)
    elif not exhaustive(candidates, leaders, _MOST_WORK):
        raise UnsupportedError(
            f"The exhaustive search of {len(candidates.x)} variables was given up at its limit on work: too many "
            f"subsets fit almost equally well. {_ALTERNATIVES}"
        )
    return leaders


r_method(
    "summary",
    "regsubsets",
    returns=result("summary.regsubsets", **dict.fromkeys(("rsq", "rss", "adjr2", "cp", "bic"), NUMBERS)),
)
