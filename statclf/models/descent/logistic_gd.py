"""`logistic_gd`: logistic regression by gradient descent, for watching how that method reaches the answer of `glm`.

The descent itself is in numerics/glm/gradient_descent.py. This file prepares the columns on which it takes its steps,
turns its path back into coefficients of the user's columns, and explains a failure to converge.

Three sets of coordinates appear. The given columns are those of the model matrix. The centred columns are the same,
shifted to lie near zero so that large values keep their digits. The working columns are those that the descent sees:
by default uncorrelated and of unit variance, so that the loss is about equally steep in every direction. A column is
aliased if it is a combination of earlier ones. A `Basis` records which columns are, and how all were centred.
"""

from itertools import islice
from typing import Literal, overload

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
from statclf.internal import frozen_dataclass, internal_dataclass
from statclf.models.core.any_frame import frame_of_call, frame_options
from statclf.models.core.classes import Classes
from statclf.models.core.fit import CLASSIFIER_TYPES, classified
from statclf.models.core.levels import GivesMeans
from statclf.models.core.replay import keeps_call
from statclf.models.descent.linear_classifier import LinearClassifier, Plane, signed_rows, two_classes
from statclf.models.regression.columns import as_start, estimable_rows, refuse_lost_columns
from statclf.models.regression.families import binomial
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.glm.gradient_descent import Iterate, descend, descend_adaptively, safe_rate
from statclf.numerics.glm.problem import Problem
from statclf.numerics.linalg.aliasing import Basis, shifted
from statclf.numerics.linalg.least_squares import least_squares
from statclf.printing.numbers import format_number

# The default limits: on steps, and with batches on the passes over the rows and on all their batches together.
_MOST_STEPS = 10_000
_MOST_PASSES = 1_000
_LEAST_PASSES = 10
_MOST_BATCHES = 200_000
_ROUNDING = 1e-12  # A smaller rise in the mean loss is no sign that the rate is too high.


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
    if rate is not None and not as_number(rate, "rate") > 0:
        raise StatclfError(f"rate must be positive, not {rate}.")
    batch_size = _as_batch_size(batch_size, len(frame))
    maxit = _default_maxit(batch_size, len(frame)) if maxit is None else as_count(maxit, "maxit")
    working = _WorkingColumns.of(frame, classes.codes_in(frame), as_flag(standardize, "standardize"))
    first = working.start_from(start, frame.design.column_names)

    safe = safe_rate(working.signed, batch_size)
    if rate is None:
        descent = descend_adaptively(working.signed, first, safe, batch_size)
    else:
        descent = descend(working.signed, first, rate, batch_size)
    with np.errstate(all="ignore"):  # Too high a rate may overflow, which the warning below explains.
        iterates = list(islice(descent, maxit + 1))

    fit = _labelled_fit(frame, classes, working, iterates, first_rate=safe if rate is None else rate)
    _warn_unless_converged(fit, rate, safe, batch_size)
    return fit


def _as_batch_size(given: int | None, n: int) -> int | None:
    """The number of rows in a batch, or None if every step uses all n rows."""
    if given is None:
        return None
    batch_size = as_count(given, "batch_size")
    return batch_size if batch_size < n else None


def _default_maxit(batch_size: int | None, n: int) -> int:
    if batch_size is None:
        return _MOST_STEPS
    affordable_passes = _MOST_BATCHES * batch_size // n
    return min(_MOST_PASSES, max(_LEAST_PASSES, affordable_passes))


@internal_dataclass(eq=False)
class _WorkingColumns:
    """The columns on which the descent takes its steps, and the way back from their coefficients."""

    signed: np.ndarray  # the working columns, with each row multiplied by its class, −1 or +1
    to_centred: np.ndarray  # turns coefficients of the working columns into those of the centred columns
    centred_rows: RowBlocks
    basis: Basis

    @classmethod
    def of(cls, frame: ModelFrame, codes: np.ndarray, standardize: bool) -> "_WorkingColumns":
        rows = RowBlocks(frame.columns(), codes.astype(float)).centred()
        # Least squares is run only for its by-products: the aliased columns, and a matrix A with AA' = (X'X)⁻¹.
        decomposition, _ = least_squares(rows)
        basis = decomposition.basis
        if not basis.rank:
            raise StatclfError(f"Every column of {frame.design.terms.formula} is zero.")
        refuse_lost_columns(basis, frame.design.column_names)
        if standardize:
            to_centred = decomposition.root * np.sqrt(len(frame))
        else:  # The working columns are the given ones, without any that is aliased.
            to_centred = shifted(basis.with_aliased_zeros(np.eye(basis.rank)), basis.centre)
        signed = signed_rows(rows.per_row(lambda block: block.x @ to_centred), codes)
        return cls(signed, to_centred, rows, basis)

    def start_from(self, start: PerLabel | None, names: list[str]) -> np.ndarray:
        """The user's `start`, which is for the given columns and is zero by default, in working coordinates."""
        basis = self.basis
        given = np.zeros(len(names)) if start is None else as_start(start, names)
        is_aliased = ~basis.is_kept
        if given[is_aliased].any():
            raise StatclfError(f"{listing(np.array(names)[is_aliased])} is aliased, so its start must be 0.")
        centred = shifted(given, basis.centre)
        return np.linalg.solve(self.to_centred[basis.kept], centred[basis.kept])


def _labelled_fit(
    frame: ModelFrame, classes: Classes, working: _WorkingColumns, iterates: list[Iterate], first_rate: float
) -> "LogisticDescentFit":
    """Give the path of the descent as coefficients of the given columns, and check its end for separation."""
    from statclf.numerics.glm.separation import infinite_coefficients

    basis = working.basis
    centred_path = working.to_centred @ np.array([iterate.coefficients for iterate in iterates]).T
    path = np.where(basis.is_kept, basis.uncentred(centred_path).T, np.nan)
    # If a plane separates the classes, the gradient vanishes as the coefficients grow, which is not convergence.
    separated = infinite_coefficients(Problem(working.centred_rows, binomial()), basis, centred_path[:, -1])
    return LogisticDescentFit._of_path(
        frame,
        LogisticPlane(count=len(frame), classes=classes, coefficients=path[-1].copy(), basis=basis),
        path,
        loss=np.array([iterate.loss for iterate in iterates]),
        rate=float(first_rate),
        converged=iterates[-1].converged and not separated,
        separation=[frame.design.column_names[column] for column in separated],
    )


def _warn_unless_converged(
    fit: "LogisticDescentFit", given_rate: float | None, safe: float, batch_size: int | None
) -> None:
    """Say why the descent did not converge, and what to do. `safe` is a rate at which the loss cannot rise."""
    if fit.converged:
        return
    if fit.separation:
        warn(
            f"Separation: the loss keeps falling as the coefficients grow, so there is no finite estimate for "
            f'{listing(fit.separation, 30)}. For finite estimates, use glm with method="firth".',
            SeparationWarning,
        )
        return
    if given_rate is not None and given_rate > safe and (np.diff(fit.loss) > _ROUNDING).any():
        remedy = f"the loss rose at rate={given_rate:g}. A rate of {safe:.3g} is safe here, or leave rate out"
    elif given_rate is not None and batch_size:
        remedy = "batches at a fixed rate keep jittering, so lower it or leave it out"
    else:
        remedy = "raise maxit"
    warn(f"Gradient descent did not converge in {fit.iter} steps: {remedy}.", ConvergenceWarning)


@frozen_dataclass
class LogisticPlane(Plane, GivesMeans):
    """A linear score that is the log-odds of the second class."""

    basis: Basis

    def estimable(self, rows: ModelFrame) -> ModelFrame:
        """A new row cannot be predicted if it breaks a relation that made a column aliased."""
        return estimable_rows(self.basis, rows)

    def means(self, rows: ModelFrame) -> np.ndarray:
        """The probabilities of the two classes."""
        return scipy.special.expit(np.outer(self.linear_scores(rows), [-1, 1]))


@frozen_dataclass
class LogisticDescentFit(LinearClassifier):
    """The result of `logistic_gd`: `coefficients`, `converged`, and `iter`, the number of steps.

    `loss` and `path` hold the mean loss and the coefficients at the start and after each step. `rate` is that of the
    first step. `separation` lists the coefficients that have no finite estimate.
    """

    loss: np.ndarray
    rate: float
    separation: list[str]

    @property
    def iter(self) -> int:
        return len(self.loss) - 1

    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        type: Literal["link", "response", "class"] = "link",
        *,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series: ...
    @overload
    def predict(
        self, newdata: NewData | None = None, type: Literal["prob"] = ..., *, unseen: str = "error"
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self, newdata: NewData | None = None, type: str = "link", *, cutoff: float | None = None, unseen: str = "error"
    ) -> pd.Series | pd.DataFrame: ...
    def predict(
        self, newdata: NewData | None = None, type: str = "link", *, cutoff: float | None = None, unseen: str = "error"
    ) -> pd.Series | pd.DataFrame:
        """Predict as for `glm`: the log-odds (`"link"`), the probability (`"response"`), `"prob"` or the `"class"`."""
        type = one_of(type, "type", ("link", "response", *CLASSIFIER_TYPES))
        if type in CLASSIFIER_TYPES or cutoff is not None:
            return classified(self, newdata, type, cutoff, unseen)
        scores = self._linear_scores(newdata, unseen)
        return scores if type == "link" else scipy.special.expit(scores)

    def fitted(self) -> pd.Series:
        """The fitted probability of the second class."""
        return self.predict(type="response")

    def __repr__(self) -> str:
        outcome = self._convergence_text(self.iter, "step", "steps")
        return self._printout(f"Mean logistic loss: {format_number(self.loss[-1])}\n{outcome}")
