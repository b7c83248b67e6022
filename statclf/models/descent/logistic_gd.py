"""Logistic regression by gradient descent."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
import scipy

from statclf.base.flags import as_flag
from statclf.errors import ConvergenceWarning, SeparationWarning, StatclfError, listing, one_of, warn
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import (
    Contrasts,
    Env,
    FrameLike,
    Functions,
    MatrixLike,
    NaAction,
    NewData,
    PerLabel,
    Subset,
    VectorLike,
)
from statclf.inputs.vectors import as_count, as_number
from statclf.models.core.any_frame import frame_of_call, frame_options
from statclf.models.core.fit import CLASSIFIER_TYPES, classified
from statclf.models.core.levels import GivesMeans
from statclf.models.core.replay import keeps_call
from statclf.models.descent.linear_classifier import LinearClassifier, Plane, signed_rows, two_classes
from statclf.models.regression.columns import as_start, estimable_rows, refuse_lost_columns
from statclf.models.regression.families import binomial
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.glm.gradient_descent import descend, safe_rate
from statclf.numerics.glm.problem import Problem
from statclf.numerics.glm.separation import infinite_coefficients
from statclf.numerics.linalg.aliasing import Basis, shifted
from statclf.numerics.linalg.least_squares import least_squares
from statclf.printing.numbers import format_number

_MAXIT = 10_000
_MOST_BATCHES = 200_000
_ROUNDING = 1e-12  # of the mean loss


@keeps_call()
def logistic_gd(
    formula: str | MatrixLike | None = None,
    data: FrameLike | VectorLike | None = None,
    rate: float | None = None,
    maxit: int | None = None,
    batch_size: int | None = None,
    *,
    standardize: bool = True,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    x: MatrixLike | None = None,
    y: VectorLike | None = None,
    start: PerLabel | None = None,
) -> "LogisticDescentFit":
    """Minimise the mean of log(1 + exp(−y x'β)) by steps β ← β − rate × gradient, from `start` or β = 0.

    It takes a formula and data, or a matrix and classes as `logistic_gd(x, y)`.

    The response has two values, of which the second level is y = +1. With `standardize`, the steps are taken on
    uncorrelated columns of unit variance, and the coefficients are reported for the columns as given. A given `rate`
    is fixed. By default it starts at a safe one and follows the curvature, and the loss never rises. With
    `batch_size`, a step is a pass over the shuffled rows, a batch at a time.

    `maxit` limits the steps. The fit's `loss` and `path` hold the mean loss and the coefficients at the start and after
    each step. At too high a rate the loss swings, and the fit comes back with that path and a warning.

    R: none; `stats::glm` with `family = binomial` reaches the same coefficients by another method.

    >>> rprint(coef(logistic_gd("am ~ wt", data("mtcars"))), digits=4)
    (Intercept)          wt
         12.040      -4.024
    """
    frame = frame_of_call("logistic_gd", formula, data, x, y, **frame_options(locals()))
    classes = two_classes(frame, "logistic_gd")
    codes = classes.codes_in(frame)
    if rate is not None and not as_number(rate, "rate") > 0:
        raise StatclfError(f"rate must be positive, not {rate}.")
    size = None if batch_size is None or as_count(batch_size, "batch_size") >= len(frame) else int(batch_size)
    most = min(_MAXIT // 10, max(10, _MOST_BATCHES * size // len(frame))) if size else _MAXIT
    wanted = most if maxit is None else as_count(maxit, "maxit")

    rows = RowBlocks(frame.columns(), codes.astype(float)).centred()
    whitening, _ = least_squares(rows)
    basis = whitening.basis
    if not basis.rank:
        raise StatclfError(f"Every column of {frame.design.terms.formula} is zero.")
    refuse_lost_columns(basis, frame.design.column_names)
    as_given = shifted(basis.spread(np.eye(basis.rank)), basis.centre)
    to_centred = whitening.root * np.sqrt(len(frame)) if as_flag(standardize, "standardize") else as_given
    signed = signed_rows(rows.per_row(lambda block: block.x @ to_centred), codes)
    safe = safe_rate(signed, size)
    first = np.linalg.solve(to_centred[basis.kept], _centred_start(start, basis, frame.design.column_names))
    with np.errstate(all="ignore"):
        points = list(islice(descend(signed, first, rate or safe, size, adapts=rate is None), wanted + 1))

    centred = to_centred @ np.array([point.coefficients for point in points]).T
    infinite = infinite_coefficients(Problem(rows, binomial()), basis, centred[:, -1])
    path = np.where(basis.is_kept, basis.uncentred(centred).T, np.nan)
    fit = LogisticDescentFit._of_path(
        frame,
        LogisticPlane(count=len(frame), classes=classes, coefficients=path[-1].copy(), basis=basis),
        path,
        loss=np.array([point.loss for point in points]),
        rate=float(rate or safe),
        converged=points[-1].converged and not infinite,
        separation=[frame.design.column_names[column] for column in infinite],
    )
    if infinite:
        warn(
            f"Separation: the loss keeps falling as the coefficients grow, so there is no finite estimate for "
            f'{listing(fit.separation, 30)}. For finite estimates, use glm with method="firth".',
            SeparationWarning,
        )
    elif not fit.converged:
        remedy = (
            "batches at a fixed rate keep jittering, so lower it or leave it out" if size and rate else "raise maxit"
        )
        if rate is not None and rate > safe and (np.diff(fit.loss) > _ROUNDING).any():
            remedy = f"the loss rose at rate={rate:g}. A rate of {safe:.3g} is safe here, or leave rate out"
        warn(f"Gradient descent did not converge in {fit.iter} steps: {remedy}.", ConvergenceWarning)
    return fit


def _centred_start(start: PerLabel | None, basis: Basis, names: list[str]) -> np.ndarray:
    values = np.zeros(len(names)) if start is None else as_start(start, names)
    if values[~basis.is_kept].any():
        raise StatclfError(f"{listing(np.array(names)[~basis.is_kept])} is aliased, so its start must be 0.")
    return shifted(values, basis.centre)[basis.kept]


@dataclass(frozen=True, eq=False, kw_only=True)
class LogisticPlane(Plane, GivesMeans):
    basis: Basis

    def estimable(self, rows: ModelFrame) -> ModelFrame:
        return estimable_rows(self.basis, rows)

    def means(self, rows: ModelFrame) -> np.ndarray:
        return scipy.special.expit(np.outer(self.linear_scores(rows), [-1, 1]))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LogisticDescentFit(LinearClassifier):
    """The result of `logistic_gd`: `coefficients`, `converged`, and `iter`, the number of steps.

    `loss` and `path` hold the mean loss and the coefficients at the start and after each step. `rate` is that of the
    first step. `separation` lists the coefficients that have no finite estimate.
    """

    loss: np.ndarray  # the mean loss at the start and after each step, as `path` has the coefficients
    rate: float  # of the first step
    separation: list[str]

    @property
    def iter(self) -> int:
        return len(self.loss) - 1

    def predict(
        self, newdata: NewData | None = None, type: str = "link", *, cutoff: float | None = None, unseen: str = "error"
    ) -> pd.Series | pd.DataFrame:
        """As for `glm`: the log-odds (`"link"`), the probability (`"response"`), `"prob"` or the `"class"`."""
        type = one_of(type, "type", ("link", "response", *CLASSIFIER_TYPES))
        if type in CLASSIFIER_TYPES or cutoff is not None:
            return classified(self, newdata, type, cutoff, unseen)
        scores = self._linear_scores(newdata, unseen)
        return scores if type == "link" else scipy.special.expit(scores)

    def fitted(self) -> pd.Series:
        return self.predict(type="response")

    def __repr__(self) -> str:
        outcome = self._outcome(self.iter, "step", "steps")
        return self._text(f"Mean logistic loss: {format_number(self.loss[-1])}\n{outcome}")
