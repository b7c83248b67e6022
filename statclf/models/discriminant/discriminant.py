"""What linear and quadratic discriminant analysis share: their rows, priors, predictions and printout."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.errors import RankWarning, StatclfError, listing, quoted, warn
from statclf.formulas.frame import Frame, ModelFrame
from statclf.inputs.labels import by_label
from statclf.inputs.vectors import as_numbers
from statclf.models.core.any_frame import any_frame
from statclf.models.core.classes import Classes, refuse_offset
from statclf.models.core.fit import Fit, Record, field_text
from statclf.models.core.predictors import Predictors, is_formula_form, matrix_and_classes
from statclf.numerics.blocks.moments import Moments, group_moments, log_of, posterior
from statclf.numerics.blocks.row_blocks import Blocks, RowBlocks
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.printing.matrices import matrix_text
from statclf.printing.vectors import factor_text, named_vector_text, vector_text

Result = TypeVar("Result")


class PrintsAsList:
    """For a result that R holds in a list: each public field under its name."""

    def __repr__(self: Any) -> str:
        names = [field.name for field in fields(self) if field.name != "call" and not field.name.startswith("_")]
        return "\n".join(f"${name.rstrip('_')}\n{field_text(getattr(self, name), _entry_text)}\n" for name in names)


def _entry_text(value: pd.Series | pd.DataFrame) -> str:
    if isinstance(value, pd.DataFrame):
        return matrix_text(value)
    return factor_text(value.array) if isinstance(value.dtype, pd.CategoricalDtype) else vector_text(value)


class HoldsClasses:
    """A record that is easily mistaken for its `class_`. Compared with a vector, it would differ in every row."""

    # These make pandas and NumPy leave the comparison to us.
    __pandas_priority__, __array_ufunc__ = 5_000, None
    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        if getattr(other, "ndim", 0):
            raise StatclfError("This result holds more than the predicted classes. Compare its .class_ instead.")
        return NotImplemented


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Prediction(HoldsClasses, PrintsAsList, Record):
    """The most probable class of each row, and each group's posterior probability."""

    class_: pd.Series
    posterior: pd.DataFrame


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LeaveOneOut(Prediction, Fit):
    """Each row's prediction by the fit to all the other rows."""

    @classmethod
    def of(cls, rows: Predictors, classes: Classes, prior: np.ndarray, distances: np.ndarray) -> "LeaveOneOut":
        """`distances` is −2 times the log densities, and NaN for a row without which there is no fit."""
        undefined = rows.padded(np.isnan(distances).any(axis=1), False)
        if undefined.any():
            warn(
                f"Without row {listing(rows.labels[undefined])} the covariance is singular, "
                "so the leave-one-out prediction there is missing.",
                RankWarning,
            )
        frame = rows.labelled(posterior(log_of(prior) - distances / 2), classes.groups)
        return cls(class_=classes.most_probable(frame), posterior=frame)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Discriminant(Fit):
    """What `lda` and `qda` fits share: each group's `prior`, `counts` and `means`, the levels `lev`, and `N` rows."""

    prior: pd.Series
    counts: pd.Series
    means: pd.DataFrame
    lev: list[str]
    N: int
    _rows: Predictors
    _classes: Classes
    _moments: Moments

    def predict(self, newdata: Any = None, prior: Any = None) -> Prediction:
        raise NotImplementedError

    def _distances(self, x: np.ndarray) -> np.ndarray:
        """−2 times each group's score, without the prior."""
        raise NotImplementedError

    def discriminants(self, newdata: Any = None, prior: Any = None) -> pd.DataFrame:
        """The score δ_k(x) of each row for each group. The largest gives the class."""
        prior = self._prior(prior)
        return self._over_predictors(newdata, lambda rows: self._scores(rows, prior))

    def _scores(self, rows: Predictors, prior: np.ndarray) -> pd.DataFrame:
        return rows.labelled(log_of(prior) - rows.per_row(self._distances) / 2, self._classes.groups)

    @one_blas_thread()
    def _over_predictors(self, newdata: Any, result: Callable[[Predictors], Result]) -> Result:
        if self._frame is None:
            return result(self._rows.of_new(newdata))
        return self._over_rows(newdata, lambda frame: result(Predictors.of_frame(frame)))

    def nobs(self) -> int:
        """The number of rows that the fit used."""
        return self.N

    def _prior(self, given: Any) -> np.ndarray:
        return self.prior.to_numpy() if given is None else as_prior(given, self._classes)

    def _predicted(self, newdata: Any) -> pd.Series:
        return self.predict(newdata).class_

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        return self._classes.for_every_level(self.predict(newdata).posterior)

    @property
    def _positions(self) -> np.ndarray:
        if self._frame is not None:
            return super()._positions
        return np.arange(self.N) if self._rows.positions is None else self._rows.positions

    def __repr__(self) -> str:
        return (
            f"Call:\n{self.call.text()}\n\n"
            f"Prior probabilities of groups:\n{named_vector_text(self.prior.index, self.prior)}\n\n"
            f"Group means:\n{matrix_text(self.means.set_axis(self._rows.titles, axis=1))}"
        )


@checks_arguments
def discriminants(fit: Discriminant, newdata: Any = None, prior: Any = None) -> pd.DataFrame:
    """The scores δ_k(x) of an `lda` or `qda` fit, a column a class. The largest in a row gives its class.

    For `lda`, δ_k(x) = x'Σ⁻¹μ_k − μ_k'Σ⁻¹μ_k / 2 + log π_k.
    For `qda`, δ_k(x) = −(x − μ_k)'Σ_k⁻¹(x − μ_k) / 2 − log|Σ_k| / 2 + log π_k.

    R: none; nearest is `predict` of a `MASS::lda` or `MASS::qda` fit, whose `posterior` is their softmax.

    >>> fit = lda("Species ~ Petal.Length", data=data("iris"))
    >>> rprint(discriminants(fit, {"Petal.Length": [1.5, 5]}), digits=4)
      setosa versicolor virginica
    1  4.972     -15.59    -39.35
    2 32.604      64.92     65.58
    """
    if not isinstance(fit, Discriminant):
        raise StatclfError("discriminants() needs a fit by lda or qda, made without CV=True.")
    return fit.discriminants(newdata, prior)


class Training(NamedTuple):
    rows: Predictors  # of partitions, the columns with no rows
    classes: Classes
    blocks: Blocks
    frame: Frame | None

    @classmethod
    def of(
        cls, model: str, x: Any, grouping: Any, formula: Any, subset: Any, na_action: Any, **formula_only: Any
    ) -> "Training":
        if not is_formula_form(model, "grouping", x, grouping, formula, **formula_only):
            rows, classes = matrix_and_classes(x, grouping, "grouping", subset, na_action)
            classes.check_groups()
            return cls(rows, classes, RowBlocks(rows.columns, classes.codes), None)
        frame = any_frame(formula, subset=subset, na_action=na_action, **formula_only)
        refuse_offset(frame, model)
        rows, classes = Predictors.of_frame(frame.outline), Classes.of_response(frame)
        classes.check_groups()
        return cls(rows, classes, frame.blocks(lambda part: _with_groups(part, classes)[1]), frame)

    def moments(self, *, pooled: bool) -> Moments:
        return checked(group_moments(self.blocks, len(self.classes.groups), pooled=pooled), self.rows.titles)

    def leave_one_out(self, prior: np.ndarray, distances: Callable[[RowBlocks], np.ndarray]) -> LeaveOneOut:
        classes = self.classes

        def result(rows: Predictors, blocks: RowBlocks) -> LeaveOneOut:
            return LeaveOneOut.of(rows, classes, prior, distances(blocks))

        if self.frame is None:
            return result(self.rows, self.blocks.outline)
        return replace(self.frame.per_row(lambda part: result(*_with_groups(part, classes))), _frame=self.frame)

    def shared_fields(self, moments: Moments, prior: np.ndarray) -> dict[str, Any]:
        rows, classes = self.rows, self.classes
        return {
            "prior": pd.Series(prior, classes.groups),
            "counts": pd.Series(classes.counts, classes.groups),
            "means": pd.DataFrame(moments.means, classes.groups, rows.names),
            "lev": classes.lev,
            "N": len(self.blocks),
            "_frame": self.frame,
            "_rows": rows,
            "_classes": classes,
            "_moments": moments,
        }


def _with_groups(frame: ModelFrame, classes: Classes) -> tuple[Predictors, RowBlocks]:
    rows = Predictors.of_frame(frame)
    return rows, RowBlocks(rows.columns, classes.codes_in(frame))


def checked(moments: Moments, titles: list[str]) -> Moments:
    sizes = np.abs([*moments.anchors, *moments.shifts]).max(axis=0)
    overflows = ~np.isfinite(moments.scatter.diagonal(axis1=1, axis2=2)).all(axis=0)
    for fault, columns in (("large", overflows), ("small", (sizes > 0) & (sizes < 1e-140))):
        if columns.any():
            raise StatclfError(
                f"The values of {listing(np.array(titles)[columns])} are too {fault} to square. Rescale them."
            )
    return moments


def _in_order(prior: Any, classes: Classes) -> Any:
    """A labelled prior may leave out the levels that have no rows."""
    if not isinstance(prior, pd.Series | Mapping):
        return prior
    return by_label(prior, classes.lev if len(prior) >= len(classes.lev) else classes.groups, "prior", "level")


def as_prior(given: Any, classes: Classes) -> np.ndarray:
    """A probability for each group: by default its share of the rows. Levels without rows give up theirs."""
    if given is None:
        return classes.counts / classes.counts.sum()
    prior = as_numbers(_in_order(given, classes), "prior")
    if len(prior) not in (len(classes.lev), len(classes.groups)):
        raise StatclfError(
            f"prior has {len(prior)} values, but {classes.name} has {len(classes.lev)} levels: {quoted(classes.lev)}."
        )
    if not (prior >= 0).all() or round(prior.sum(), 5) != 1:
        raise StatclfError(f"prior must be probabilities that add to 1, not {listing(f'{p:g}' for p in prior)}.")
    if len(prior) == len(classes.groups):
        return prior
    if not prior[classes.present].any():
        raise StatclfError(f"prior gives no probability to any group that has rows ({quoted(classes.groups)}).")
    return prior[classes.present] / prior[classes.present].sum()
