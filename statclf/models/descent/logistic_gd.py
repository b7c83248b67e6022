"""Logistic regression by gradient descent."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.base.flags import as_flag
from statclf.errors import ConvergenceWarning, SeparationWarning, StatclfError, listing, one_of, warn
from statclf.formulas.frame import ModelFrame, model_frame
from statclf.inputs.vectors import as_count, as_number
from statclf.models.core.call import keeps_call
from statclf.models.descent.linear_classifier import LinearClassifier, signed_rows, two_classes
from statclf.models.regression.families import binomial
from statclf.models.regression.regression import estimable_rows, refuse_lost_columns
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.glm.gradient_descent import Iterate, descend, safe_rate
from statclf.numerics.glm.problem import Problem
from statclf.numerics.glm.separation import infinite_coefficients
from statclf.numerics.linalg.aliasing import Basis, shifted
from statclf.numerics.linalg.least_squares import least_squares
from statclf.printing.numbers import format_number

_MAXIT = 10_000
_MOST_BATCHES = 200_000
_RISES = 500  # of the loss, after each so many of which its peaks must have come down
_CALM = 100  # steps without a rise, after which a descent has settled


@keeps_call()
def logistic_gd(
    formula: str,
    data: Any,
    rate: float | None = None,
    maxit: int | None = None,
    batch_size: int | None = None,
    *,
    standardize: bool = True,
    subset: Any = None,
    na_action: Any = None,
    contrasts: Any = None,
    functions: Any = None,
) -> "LogisticDescentFit":
    """Minimise the mean of log(1 + exp(−y x'β)) by steps β ← β − rate × gradient, from β = 0.

    The response has two values, of which the second level is y = +1. With `standardize`, the steps are taken on
    uncorrelated columns of unit variance, and the coefficients are reported for the columns as given. A given `rate`
    is fixed. By default it starts at a safe one and follows the curvature, and the loss never rises. With
    `batch_size`, a step is a pass over the shuffled rows, a batch at a time.

    `maxit` limits the steps. The fit's `loss` and `path` hold the mean loss and the coefficients at the start and after
    each step.

    R: none; `stats::glm` with `family = binomial` reaches the same coefficients by another method.

    >>> rprint(coef(logistic_gd("am ~ wt", data("mtcars"))), digits=4)
    (Intercept)          wt
         12.040      -4.024
    """
    frame = model_frame(formula, data, subset=subset, na_action=na_action, contrasts=contrasts, functions=functions)
    classes = two_classes(frame, "logistic_gd")
    if rate is not None and not as_number(rate, "rate") > 0:
        raise StatclfError(f"rate must be positive, not {rate}.")
    size = None if batch_size is None or as_count(batch_size, "batch_size") >= len(frame) else int(batch_size)
    most = min(_MAXIT // 10, max(10, _MOST_BATCHES * size // len(frame))) if size else _MAXIT
    wanted = most if maxit is None else as_count(maxit, "maxit")

    rows = RowBlocks(frame.columns(), classes.codes.astype(float)).centred()
    whitening, _ = least_squares(rows)
    basis = whitening.basis
    if not basis.rank:
        raise StatclfError(f"Every column of {frame.design.terms.formula} is zero.")
    refuse_lost_columns(basis, frame.design.column_names)
    as_given = shifted(basis.spread(np.eye(basis.rank)), basis.centre)
    to_centred = whitening.root * np.sqrt(len(frame)) if as_flag(standardize, "standardize") else as_given
    signed = signed_rows(rows.per_row(lambda block: block.x @ to_centred), classes)
    safe = safe_rate(signed, size)
    steps = descend(signed, rate or safe, size, adapts=rate is None)
    with np.errstate(all="ignore"):
        if rate is None or rate <= safe:
            points = list(islice(steps, wanted + 1))
        elif (settling := _settling(islice(steps, max(wanted, most) + 1), wanted, is_noisy=size is not None)) is None:
            raise StatclfError(
                f"Gradient descent diverges at rate={rate:g}: the loss rose and did not settle. "
                f"A rate of {safe:.3g} is safe here, or leave rate out."
            )
        else:
            points = settling

    centred = to_centred @ np.array([point.coefficients for point in points]).T
    infinite = infinite_coefficients(Problem(rows, binomial()), basis, centred[:, -1])
    path = np.where(basis.is_kept, basis.uncentred(centred).T, np.nan)
    fit = LogisticDescentFit(
        loss=np.array([point.loss for point in points]),
        rate=float(rate or safe),
        converged=points[-1].converged and not infinite,
        separation=[frame.design.column_names[column] for column in infinite],
        _classes=classes,
        _basis=basis,
        _coefficients=path[-1],
        _path=path,
        _frame=frame,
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
        warn(f"Gradient descent did not converge in {fit.iter} steps: {remedy}.", ConvergenceWarning)
    return fit


def _settling(steps: Iterator[Iterate], wanted: int, *, is_noisy: bool) -> list[Iterate] | None:
    """The start and the `wanted` steps, or None if the descent never settles.

    The logistic gradient is bounded, so too high a rate makes the loss swing about, rather than overflow. A descent
    that converges may swing at first too. So if it is still swinging after the wanted steps, it is followed further.
    """
    points = [next(steps)]
    peaks: list[float] = []  # the loss after each rise
    calm_since = 0
    for number, point in enumerate(steps, 1):
        # With batches the loss always jitters.
        if not is_noisy and point.loss > points[-1].loss + 1e-12:
            peaks.append(point.loss)
            calm_since = number
            if len(peaks) % _RISES == 0 and len(peaks) > _RISES and not _are_falling(peaks):
                return None
        points.append(point)
        is_calm = not peaks or number - calm_since >= _CALM
        if point.converged or (number >= wanted and is_calm and point.loss <= points[0].loss):
            return points[: wanted + 1]
    is_settling = _are_falling(peaks) and points[-1].loss <= points[0].loss
    return points[: wanted + 1] if is_settling else None


def _are_falling(peaks: list[float]) -> bool:
    """Whether the latest peaks of the loss are clearly lower than those before them."""
    count = min(_RISES, len(peaks) // 2)
    return count > 0 and max(peaks[-count:]) < (1 - 1e-6) * max(peaks[-2 * count : -count])


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LogisticDescentFit(LinearClassifier):
    """The result of `logistic_gd`: `coefficients`, `converged`, and `iter`, the number of steps.

    `loss` and `path` hold the mean loss and the coefficients at the start and after each step. `rate` is that of the
    first step. `separation` lists the coefficients that have no finite estimate.
    """

    loss: np.ndarray  # the mean loss at the start and after each step, as `path` has the coefficients
    rate: float  # of the first step
    separation: list[str]
    _basis: Basis

    @property
    def iter(self) -> int:
        return len(self.loss) - 1

    def predict(self, newdata: Any = None, type: str = "link") -> pd.Series:
        """As for `glm`, the log-odds (`"link"`) or the probability (`"response"`); or the `"class"`."""
        type = one_of(type, "type", ("link", "response", "class"))
        if type == "class":
            return self._predicted(newdata)
        return self._scores(newdata) if type == "link" else scipy.special.expit(self._scores(newdata))

    def _new_frame(self, newdata: Any) -> ModelFrame:
        frame = super()._new_frame(newdata)
        if self._basis.is_full:
            return frame
        return estimable_rows(self._basis, RowBlocks(frame.columns().centred(self._basis.centre)), frame)

    def fitted(self) -> pd.Series:
        return self.predict(type="response")

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        scores = self._scores(newdata)
        both = scipy.special.expit(np.outer(scores, [-1, 1]))
        return self._classes.for_every_level(pd.DataFrame(both, scores.index, self.lev))

    def __repr__(self) -> str:
        outcome = self._outcome(self.iter, "step", "steps")
        return self._text(f"Mean logistic loss: {format_number(self.loss[-1])}\n{outcome}")
