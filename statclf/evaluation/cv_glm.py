"""Cross-validation of a regression, with the folds and the adjustment of R's `cv.glm`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, warn
from statclf.evaluation.counts import refuse_table_of_counts
from statclf.evaluation.folds import held_out_rows, other_rows
from statclf.evaluation.glm_deletions import GlmDeletions
from statclf.evaluation.leave_one_out import Deletions, has_shortcut
from statclf.evaluation.metrics import one_number
from statclf.evaluation.refits import Refits
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.inputs.frames import as_data
from statclf.inputs.vectors import as_number
from statclf.models.core.call import Call, keeps_call
from statclf.models.core.fit import Record
from statclf.models.regression.regression import Regression
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.printing.vectors import vector_text
from statclf.progress import progress
from statclf.random import sample_positions
from statclf.rlang.tree import names_in


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class CvGlm(Record):
    """`delta` holds the cross-validated cost, and then that cost adjusted for training on fewer rows."""

    K: int
    delta: np.ndarray
    call: Call | None = None

    def __repr__(self) -> str:
        return f"$call\n{self.call!r}\n\n$K\n[1] {self.K}\n\n$delta\n{vector_text(self.delta)}\n"


@keeps_call()
def cv_glm(data: Any, glmfit: Any, cost: Callable[[Any, Any], Any] | None = None, K: float | None = None) -> CvGlm:
    """The K-fold cost of a `glm` or `lm` fitted to `data`; by default leave-one-out, and the mean squared error.

    `cost(y, predicted)` gets the response and the predicted means as numbers. After `set_seed` the folds are R's.
    The adjustment in `delta[1]` is that of Davison and Hinkley (1997), equation 6.48.

    The result has `K` and `delta`: the cost, and then that cost adjusted for training on fewer rows.

    R: `boot::cv.glm`.

    >>> Auto = data("Auto")
    >>> rprint(cv_glm(Auto, glm("mpg ~ horsepower", data=Auto)).delta)
    [1] 24.23151 24.23114
    """
    if not isinstance(glmfit, Regression):
        raise StatclfError("cv_glm takes the data and then a fit by glm or lm. For other models, use cross_validate.")
    if cost is not None and not callable(cost):
        raise StatclfError("cost must be a function of the response and the predictions. For the folds, write K=.")
    _check_data(data, glmfit)
    refits = Refits.of_means(glmfit)
    weights = glmfit._row_blocks.weights
    if weights is not None and getattr(glmfit, "_classes", None) is not None:
        refuse_table_of_counts(weights, glmfit.model_matrix(), "cv_glm")
    n, y, everything = len(refits), refits.truth.to_numpy(), np.arange(len(refits))
    K = _even_count(n if K is None else as_number(K, "K", 2, n), n)
    folds = sample_positions(K * -(-n // K), n) % K + 1

    def cost_of(means: np.ndarray, rows: np.ndarray | None = None) -> float:
        if cost is None:
            errors = y - means if rows is None else y[rows] - means[rows]
            return float(np.square(errors).sum() / len(errors))
        truth = refits.truth.copy() if rows is None else pd.Series(y[rows], refits.truth.index[rows])
        predicted = pd.Series(means.copy() if rows is None else means[rows], truth.index, copy=False)
        return one_number(cost(truth, predicted), "cost")

    # For each row, what the fit without its fold costs on that fold and on all the rows.
    held_out, overall = np.empty(n), np.empty(n)
    with one_blas_thread():
        deletions = Deletions(glmfit) if n == K and refits.search is None and has_shortcut(glmfit) else None
        needs_refit = np.ones(n, dtype=bool) if deletions is None else deletions.doubtful
        if deletions and cost is None:
            held_out, overall = (y - deletions.predictions) ** 2, deletions.mean_squares()
    repeated, parts = RepeatedWarnings(), list(held_out_rows(folds, needs_refit if cost is None else None))
    with one_blas_thread(), progress("cv_glm", len(parts), "folds") as advance:
        known: Iterable[np.ndarray | None] = repeat(None)
        if deletions:
            known = (None if needs_refit[rows[0]] else deletions.means_without(rows[0]) for _, rows in parts)
        elif n == K and refits.search is None and (joint := GlmDeletions.of(refits)):
            known = joint.means_without(np.argsort(folds), minds_ties=cost is not None)
        for (fold, rows), means in zip(parts, known, strict=False):
            with repeated.within(f"fold {fold}"):
                if means is None:
                    means = refits.predicted(refits.fitted_to(other_rows(rows, n)), everything)
                held_out[rows], overall[rows] = cost_of(means, rows), cost_of(means)
            advance(1)
    repeated.report()
    apparent = cost_of(glmfit._per_row(lambda block, eta: glmfit._problem.family.curve.mean(eta)))
    return CvGlm(K=K, delta=np.array([held_out.mean(), held_out.mean() + apparent - overall.mean()]))


def _even_count(wanted: float, n: int) -> int:
    """As in R, the nearest number of folds that splits the rows about evenly, and the larger on a tie."""
    counts = np.rint(n / np.arange(1, max(n // 2, 1) + 1))
    count = int(counts[np.abs(counts - round(wanted)).argmin()])
    if count < 2:
        raise StatclfError("Cross-validation needs a fit to at least 2 rows.")
    if count != wanted:
        warn(f"K has been set to {count}, so that the folds are of about equal size.")
    return count


def _check_data(data: Any, fit: Regression) -> None:
    """The folds are cut from the fit's own rows, so `data` must be its data, or the rows of it that were used."""
    own, terms = fit._data.rename(columns=str), fit.terms
    expressions = [terms.response, *(terms.variables[label] for label in terms.predictors)]
    names = sorted(set(own.columns) & set().union(*(names_in(each) for each in expressions if each)))
    data = as_data(data, "data", names).rename(columns=str)
    if set(names) <= set(data.columns):
        for rows in (own, own.take(fit._positions), own[own.index.isin(fit._model_frame.chosen)]):
            if len(rows) == len(data) and all(_same(rows[name], data[name]) for name in names):
                return
    raise StatclfError(
        f"data ({len(data)} rows) is not the data that glmfit was fitted to ({len(own)} rows), or has changed since. "
        "Give that data, or refit with update(glmfit, data=…)."
    )


def _same(left: pd.Series, right: pd.Series) -> bool:
    present = left.notna().to_numpy()
    same_gaps = np.array_equal(present, right.notna())
    return same_gaps and np.array_equal(left[present].to_numpy(), right[present].to_numpy())
