"""Cross-validation of a regression, with the folds and the adjustment of R's `cv.glm`.

A fit to K − 1 folds has fewer rows than the real one, so the mean held-out cost is a little too high. The adjustment
adds the *apparent* cost, which is that of the real fit on all the rows, and subtracts the mean cost of the folds' fits
on all the rows.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, warn
from statclf.evaluation.metrics import one_number
from statclf.evaluation.refits import Refits
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.evaluation.splits import Split
from statclf.inputs.accepted import FrameLike
from statclf.inputs.frames import as_data
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_number
from statclf.internal import frozen_dataclass
from statclf.models.core.counts import check_meaning, refuse_table_of_counts
from statclf.models.core.fit import Fit
from statclf.models.core.interface import level_of
from statclf.models.core.record import Replayable
from statclf.models.core.replay import keeps_call
from statclf.models.regression.family_estimate import HasFamily, Regression
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.printing.numbers import UNDEFINED
from statclf.printing.vectors import vector_text
from statclf.progress import progress
from statclf.random import sample_positions
from statclf.rlang.kinds import NUMBERS, result
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given
from statclf.rlang.tree import names_in

Cost: TypeAlias = Callable[[pd.Series, pd.Series], float]


@frozen_dataclass
class CvGlm(Replayable):
    """`delta` holds the cross-validated cost, and then that cost adjusted for training on fewer rows."""

    K: int
    delta: np.ndarray

    def __repr__(self) -> str:
        return f"$call\n{self.call!r}\n\n$K\n[1] {self.K}\n\n$delta\n{vector_text(self.delta)}\n"


@in_r.register
def _estimate_in_r(found: CvGlm) -> ListInR:
    return ListInR(found, "list", "call K delta seed")


def _as_r_validates(given: Given) -> dict[str, bool]:
    """For code that is ported from R: ask for `like_r` unless the fit is a `glm` of data known to be complete."""
    data = given["data"]
    is_complete = data.has_no_other_entry and all(column.is_complete for column in data.entries.values())
    return {} if is_complete and given["glmfit"].r_class == "glm" else {"like_r": True}


@r_function(
    "boot::cv.glm",
    returns=replace(result("cv_glm", delta=NUMBERS), printout_differs="R also prints the state of its random numbers."),
    traits=Trait.NEEDS_ROWS | Trait.DRAWS,
    calls={"cost": None},
    r_defaults=_as_r_validates,
)
@keeps_call(name="cv.glm")
def cv_glm(
    data: FrameLike,
    glmfit: Fit,
    cost: Cost | None = None,
    K: float | None = None,
    *,
    weights_are: str | None = None,
    like_r: bool = False,
) -> CvGlm:
    """The K-fold cost of a `glm` or `lm` fitted to `data`; by default leave-one-out, and the mean squared error.

    `cost(y, predicted)` gets the response and the predicted means as numbers. After `set_seed` the folds are R's.
    The adjustment in `delta[1]` is that of Davison and Hinkley (1997), equation 6.48.
    `weights_are="sampling"` says that each row of a weighted fit is one unit, where they look like a table of counts.

    The result has `K` and `delta`: the cost, and then that cost adjusted for training on fewer rows. With `like_r`
    both are missing for an `lm`, and for data with missing values, and the folds of a fit from `step` refit its chosen
    terms without searching again, as in R.

    >>> Auto = data("Auto")
    >>> rprint(cv_glm(Auto, glm("mpg ~ horsepower", data=Auto)).delta)
    [1] 24.23151 24.23114
    """
    try:
        level_of(glmfit, HasFamily, "cv_glm")
    except StatclfError:
        message = "cv_glm takes the data and then a fit by glm or lm. For other models, use cross_validate."
        raise StatclfError(message) from None
    if cost is not None and not callable(cost):
        raise StatclfError("cost must be a function of the response and the predictions. For the folds, write K=.")
    model = Regression.of(glmfit)
    _check_data(data, model)
    refits = Refits.of_means(model, repeats_search=not like_r)
    weights = model.blocks.weights
    check_meaning(weights_are, "cv_glm", "weights_are")
    if weights_are is None and weights is not None and model.estimate.classes is not None:
        refuse_table_of_counts(weights, glmfit.model_matrix(), refits.truth.to_numpy(), "cv_glm")
    n = len(refits)
    K = _even_count(n if K is None else as_number(K, "K", 2, n), n)
    # As in R, the rows draw their folds without replacement from 1 to K, each repeated as often as the rows need.
    largest_fold = math.ceil(n / K)
    split = Split.of_labels(sample_positions(K * largest_fold, n) % K + 1)

    # R takes the response from the fit's field y, which a fit of lm lacks.
    lacks_response = not hasattr(type(glmfit), "y")
    if like_r and cost is None and (lacks_response or model.estimate.omitted):
        warn("As in R, there is no cost. Fit the model by glm, to data that has no missing value.")
        return CvGlm(K=K, delta=np.full(2, UNDEFINED if lacks_response else np.nan))

    held_out, overall = _costs_without_each_fold(refits, split, cost)
    is_scored = ~np.isnan(held_out)
    if not is_scored.any():
        raise StatclfError("No row can be predicted from the other folds. Fit a model with fewer columns.")
    if not is_scored.all():
        warn(
            f"Row {listing(refits.truth.index[~is_scored])} cannot be predicted from the other folds, which lack its "
            "level or leave a coefficient undetermined. It is left out of the cost."
        )
    apparent = _cost_of(cost, refits.truth, model.per_row(lambda block, eta: model.family.link_function.mean(eta)))
    cost_held_out = held_out[is_scored].mean()
    return CvGlm(K=K, delta=np.array([cost_held_out, cost_held_out + apparent - overall.mean()]))


@one_blas_thread()
def _costs_without_each_fold(refits: Refits, split: Split, cost: Cost | None) -> tuple[np.ndarray, np.ndarray]:
    """For each row, what the fit without its fold costs on that fold, and on all the rows."""
    from statclf.evaluation.leave_one_out.choice import shortcut_for

    n = len(refits)
    # For leave-one-out, a shortcut may know the costs or the means without a refit. It gives NaN or None where not.
    shortcut = shortcut_for(refits, split)
    held_out, overall = shortcut.squared_errors() if cost is None else np.full((2, n), np.nan)
    parts = list(split.held_out_rows(np.isnan(held_out)))
    first_rows = np.array([rows[0] for _, rows in parts], dtype=int)
    known = shortcut.means_without(first_rows, minds_ties=cost is not None)
    repeated = RepeatedWarnings()
    with progress("cv_glm", len(parts), "folds") as advance:
        for (fold, rows), means in zip(parts, known, strict=False):
            with repeated.within(f"fold {fold}"):
                if means is None:
                    without_fold = refits.fitted_to(np.delete(np.arange(n), rows))
                    means = refits.predictions(without_fold, np.arange(n)).predicted
                held_out[rows] = _cost_of(cost, refits.truth, means, rows)
                overall[rows] = _cost_of(cost, refits.truth, means)
                held_out[rows[np.isnan(means[rows])]] = np.nan
            advance(1)
    repeated.report()
    return held_out, overall


def _cost_of(cost: Cost | None, truth: pd.Series, means: np.ndarray, rows: np.ndarray | None = None) -> float:
    """The cost of the means on these rows, or on all. A row that has no mean is left out."""
    if np.isnan(means.sum()):
        rows = np.flatnonzero(~np.isnan(means)) if rows is None else rows[~np.isnan(means[rows])]
        if not len(rows):
            return np.nan
    y = truth.to_numpy()
    if cost is None:
        errors = y - means if rows is None else y[rows] - means[rows]
        return float(np.square(errors).sum() / len(errors))
    # The user's function gets copies, since it may change its arguments.
    observed = truth.copy() if rows is None else pd.Series(y[rows], truth.index[rows])
    predicted = pd.Series(means.copy() if rows is None else means[rows], observed.index, copy=False)
    return one_number(cost(observed, predicted), "cost")


def _even_count(wanted: float, n: int) -> int:
    """As in R, the nearest number of folds that splits the rows about evenly, and the larger on a tie."""
    counts = np.rint(n / np.arange(1, max(n // 2, 1) + 1))
    count = int(counts[np.abs(counts - round(wanted)).argmin()])
    if count < 2:
        raise StatclfError("Cross-validation needs a fit to at least 2 rows.")
    if count != wanted:
        warn(f"K has been set to {count}, so that the folds are of about equal size.")
    return count


def _check_data(data: FrameLike, fit: Regression) -> None:
    """The folds are cut from the fit's own rows, so `data` must be its data, or the rows of it that were used."""
    own = fit.training.data.rename(columns=str)
    terms = fit.design.terms
    expressions = [terms.response, *(terms.variables[label] for label in terms.predictors)]
    names = sorted(set(own.columns) & set().union(*(names_in(each) for each in expressions if each)))
    data = as_data(data, "data", names).rename(columns=str)
    if set(names) <= set(data.columns):
        for rows in (own, own.take(fit.rows.places), own[own.index.isin(fit.rows.chosen)]):
            if len(rows) == len(data) and all(_same(rows[name], data[name]) for name in names):
                return
    raise StatclfError(
        f"data ({len(data)} rows) is not the data that glmfit was fitted to ({len(own)} rows), or has changed since. "
        "Give that data, or refit with update(glmfit, data=…)."
    )


def _same(left: pd.Series, right: pd.Series) -> bool:
    """Whether two columns have the same values, and are missing in the same rows."""
    present = left.notna().to_numpy()
    same_gaps = np.array_equal(present, right.notna())
    return same_gaps and np.array_equal(left[present].to_numpy(), right[present].to_numpy())
