"""What `lm` and `glm` fits share: everything that follows from the coefficients, the weights and the family."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import RankWarning, StatclfError, listing, one_of, warn
from statclf.formulas.frame import Frame, ModelFrame, in_memory
from statclf.inputs.vectors import as_number
from statclf.models.core.fit import Fit, Record, field_text
from statclf.models.core.likelihood import HasLikelihood, LogLik
from statclf.models.core.verbs import Verb
from statclf.models.regression.responses import Response
from statclf.numerics.blocks.row_blocks import Block, Blocks, RowBlocks
from statclf.numerics.glm.problem import Estimate, Problem
from statclf.numerics.linalg.aliasing import Basis
from statclf.numerics.linalg.least_squares import Solution

_MAX_COLUMNS_BEYOND_ROWS = 6_000
# A sum that is smaller than this share of its terms has cancelled, and what is left of it is rounding.
_CANCELLED = 1e-10


def centred_rows(frame: Frame, response: Response) -> Blocks:
    width = len(frame.design.column_names)
    if width > max(len(frame), _MAX_COLUMNS_BEYOND_ROWS):
        raise StatclfError(
            f"The model has {width:,} columns for {len(frame):,} rows. With more columns than rows, the limit "
            f"is {_MAX_COLUMNS_BEYOND_ROWS:,}, since most would be aliased. Use glmnet, or filter_features first."
        )
    return frame.blocks(response.rows).weighted_only().centred()


def refuse_lost_columns(basis: Basis, names: list[str]) -> None:
    """Aliasing such a column would fit another model than the one that was asked for."""
    if len(basis.lost):
        raise StatclfError(
            f"What {listing(np.array(names)[basis.lost])} adds to the earlier columns is lost to "
            "rounding, as happens to powers of timestamps. Use poly(x, 2) for x + I(x^2), or try centring the "
            "variable, as in I(x - mean(x)). If the column only repeats earlier ones, leave it out."
        )


def estimable_rows(basis: Basis, rows: RowBlocks, frame: ModelFrame) -> ModelFrame:
    """New rows, with those whose prediction depends on which aliased column was dropped marked as incomplete.

    Such a row breaks a dependence that held among the columns in every row of the fit, and all its results are NaN.
    """
    rows = rows.narrowed(len(rows.columns.products) + 3 * basis.null.shape[1])
    is_arbitrary = rows.per_row(lambda block: np.count_nonzero(basis.departures(block.x), axis=1) > 0)
    if not is_arbitrary.any():
        return frame
    named = f"row {listing(frame.labels[is_arbitrary])} of the new data"
    aliased = listing(np.array(frame.design.column_names)[~basis.is_kept])
    warn(
        f"The fit is rank-deficient, and {named} is not estimable: its prediction is NaN, since it needs a "
        f"coefficient for {aliased}, which the rows of the fit don't determine.",
        RankWarning,
        new_rows=named,
    )
    kept = np.flatnonzero(~is_arbitrary)
    complete = np.zeros(len(frame.chosen), dtype=bool)
    complete[frame.places[kept]] = True
    return replace(
        frame,
        variables={label: values[kept] for label, values in frame.variables.items()},
        offset=None if frame.offset is None else frame.offset[kept],
        complete=complete,
        positions=frame.places[kept],
    )


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PredictionWithErrors(Record):
    """Predictions with their standard errors. `df` is that of a linear model's residuals."""

    fit: pd.Series | pd.DataFrame
    se_fit: pd.Series | pd.DataFrame
    df: int | None = None
    residual_scale: float

    def __repr__(self) -> str:
        fields = {name.replace("_", "."): value for name, value in vars(self).items() if value is not None}
        return "\n".join(f"${name}\n{field_text(value)}\n" for name, value in fields.items())


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Regression(Fit, HasLikelihood):
    """What `lm` and `glm` fits share: `coefficients`, `fitted_values`, `deviance`, `df_residual` and `rank`.

    `offset` is the sum of the offsets, and `assign` gives each coefficient's term.
    """

    _problem: Problem
    _estimate: Estimate
    _response: Response

    anova, add1, drop1, confint, confint_default = Verb(), Verb(), Verb(), Verb(), Verb()
    hatvalues, rstandard, rstudent, cooks_distance = Verb(), Verb(), Verb(), Verb()

    @property
    def _checked_problem(self) -> Problem:
        """The problem, for whatever will read its rows."""
        self._check_data()
        return self._problem

    @property
    def _row_blocks(self) -> RowBlocks:
        """The rows of weight above zero, for what needs them in memory."""
        in_memory(self._any_frame)
        return self._checked_problem.rows.outline

    @property
    def _solution(self) -> Solution:
        return self._estimate.solution

    @property
    def _names(self) -> list[str]:
        return self._design.column_names

    @property
    def coefficients(self) -> pd.Series:
        return pd.Series(self._solution.coefficients, self._names)

    @property
    def rank(self) -> int:
        return self._solution.basis.rank

    @property
    def deviance(self) -> float:
        return self._estimate.deviance

    @property
    def df_residual(self) -> int:
        return self.nobs() - self.rank

    @property
    def fitted_values(self) -> pd.Series:
        return self._field(lambda block, eta: self._problem.family.curve.mean(eta))

    @property
    def offset(self) -> pd.Series | None:
        """The sum of the model's offsets, if it has any."""
        return (
            None
            if self._problem.rows.outline.offset is None
            else self._field(lambda block, eta: np.array(block.offset))
        )

    @property
    def assign(self) -> np.ndarray:
        """Each coefficient's term, counted from 1; the intercept has 0."""
        return self._design.assign.copy()

    def __getitem__(self, name: str) -> Any:
        """R's `fit$residuals` is a value, where our attribute is the verb."""
        if name == "residuals":
            return self._over_rows(None, lambda frame: pd.Series(self._residuals("working", frame), frame.labels))
        return super().__getitem__(name)

    def nobs(self) -> int:
        """The number of rows in the fit whose weight is not zero."""
        return len(self._problem.rows)

    def coef(self) -> pd.Series:
        """The coefficients, with NaN for an aliased one."""
        return self.coefficients

    def vcov(self) -> pd.DataFrame:
        """The dispersion times (X'WX)⁻¹, with NaN for a coefficient that is aliased or has no finite estimate."""
        return pd.DataFrame(self._dispersion * self._unscaled_covariance, self._names, self._names)

    def fitted(self) -> pd.Series:
        """The fitted means."""
        mean = self._problem.family.curve.mean
        return self._over_rows(None, lambda frame: frame.labelled(self._per_row(lambda block, eta: mean(eta), frame)))

    def residuals(self, type: str = "deviance") -> Any:
        """Residuals: deviance, pearson, working or response; or partial, a column a term."""
        type = one_of(type, "type", ("deviance", "pearson", "working", "response", "partial"))
        if type != "partial":
            return self._over_rows(None, lambda frame: frame.labelled(self._residuals(type, frame)))

        def partial(frame: ModelFrame) -> pd.DataFrame:
            parts, _ = self._term_parts(frame, None)
            return frame.labelled(parts + self._residuals("working", frame)[:, None], self.terms.term_labels)

        return self._over_rows(None, partial)

    def logLik(self) -> LogLik:
        """The log-likelihood; NaN for a quasi family. An estimated dispersion counts as a parameter."""
        parameters = self.rank + self._problem.family.has_free_dispersion
        return LogLik(self._log_likelihood, parameters, self.nobs())

    @cached_property
    def _log_likelihood(self) -> float:
        return self._checked_problem.log_likelihood(self._solution.centred, self.deviance, self.rank)

    @cached_property
    def _dispersion(self) -> float:
        return self._checked_problem.dispersion(self._estimate)

    @property
    def _errors(self) -> np.ndarray:
        return self._dispersion**0.5 * self._unscaled_errors

    @property
    def _unscaled_errors(self) -> np.ndarray:
        return np.where(self._estimate.has_wald_error, self._solution.unscaled_errors, np.nan)

    @property
    def _unscaled_covariance(self) -> np.ndarray:
        has_error = self._estimate.has_wald_error
        return np.where(np.outer(has_error, has_error), self._solution.unscaled_covariance, np.nan)

    def _working_weights(self, block: Block) -> np.ndarray:
        weights = self._problem.last_weights(block, self._estimate)
        return np.where(block.weights > 0, weights, 0.0)

    def _blocks(self, frame: ModelFrame) -> RowBlocks:
        """Every row of the fit's frame, of a partition of it or of a new one, centred as in the fit."""
        rows = self._problem.rows
        if frame is self._frame and isinstance(rows, RowBlocks):
            return rows if rows.visited is None else replace(rows, visited=None)
        is_new = frame.response is None
        made = RowBlocks(frame.columns(), offset=frame.offset) if is_new else self._response.rows(frame)
        return made.centred_at(rows.columns.centre)

    def _per_row(self, value: Callable[[Block, np.ndarray], np.ndarray], frame: ModelFrame | None = None) -> np.ndarray:
        """A function of each block and its linear predictor."""
        rows = self._blocks(self._model_frame if frame is None else frame)
        return rows.per_row(lambda block: value(block, self._problem.eta(block, self._solution.centred)))

    def _field(self, value: Callable[[Block, np.ndarray], np.ndarray]) -> pd.Series:
        """As in R, a field has only the rows of the fit: `na.exclude` pads what the verbs return."""
        return self._over_rows(None, lambda frame: pd.Series(self._per_row(value, frame), frame.labels))

    def _residuals(self, type: str, frame: ModelFrame | None = None) -> np.ndarray:
        family = self._problem.family

        def residuals(block: Block, eta: np.ndarray) -> np.ndarray:
            mu = family.curve.mean(eta)
            error = block.y - mu
            if type in ("response", "working"):
                return error if type == "response" else error / family.curve.slope(eta)
            if type == "pearson":
                squares = error**2 / family.distribution.variance(mu)
            else:
                squares = np.maximum(family.unit_deviances(block.y, eta, mu), 0) * (self.df_residual > 0)
            return np.where(block.weights > 0, np.sign(error) * np.sqrt(block.weights * squares), 0.0)

        return self._per_row(residuals, frame)

    def _shown(self, residuals: pd.Series) -> pd.Series | None:
        """What a summary prints the quartiles of. Those of partitions could only be approximate, so are left out."""
        return self._weighted_only(residuals) if isinstance(self._frame, ModelFrame) else None

    def _weighted_only(self, values: pd.Series) -> pd.Series:
        """Per-row values without the padding for missing rows, and without the rows of weight zero."""
        frame, visited = self._model_frame, self._row_blocks.visited
        values = values[frame.complete] if len(values) > len(frame) else values
        return values if visited is None else values.iloc[visited]

    def _new_frame(self, newdata: Any) -> ModelFrame:
        frame = super()._new_frame(newdata)
        basis = self._solution.basis
        return frame if basis.is_full else estimable_rows(basis, self._blocks(frame), frame)

    def _link_errors(self, frame: ModelFrame, dispersion: float) -> np.ndarray:
        """Standard errors of the linear predictor, with NaN for a row that separation sends to infinity."""
        if self._estimate.boundary:
            return np.full(len(frame), np.nan)
        errors = np.sqrt(dispersion * self._blocks(frame).per_row(self._solution.unscaled_variances))
        escapes = self._estimate.escapes
        if escapes is None:
            return errors

        def is_moved(block: Block) -> np.ndarray:
            return (np.abs(block.x @ escapes) > _CANCELLED * (abs(block.x) @ np.abs(escapes))).any(axis=1)

        return np.where(RowBlocks(frame.columns()).narrowed().per_row(is_moved), np.nan, errors)

    def _term_parts(self, frame: ModelFrame, dispersion: float | None) -> tuple[np.ndarray, np.ndarray]:
        """Each term's share of the linear predictor about its mean in the fit, and with a dispersion its error."""
        assign, solution, means = frame.design.assign, self._solution, self._column_means
        members = [np.flatnonzero(assign == term + 1) for term in range(len(self.terms.products))]

        lacks_error = solution.basis.is_kept & ~self._estimate.has_wald_error
        root = np.where(lacks_error[:, None], np.nan, solution.root)

        def parts(block: Block) -> np.ndarray:
            x = block.x.toarray() - means
            result = np.zeros((len(x), len(members), 2))
            for term, columns in enumerate(members):
                result[:, term, 0] = x[:, columns] @ solution.centred[columns]
                if dispersion is not None:
                    result[:, term, 1] = np.linalg.norm(x[:, columns] @ root[columns], axis=1) * dispersion**0.5
            return result

        result = self._blocks(frame).narrowed().per_row(parts)
        return result[..., 0], result[..., 1]

    def _predict_terms(
        self, frame: ModelFrame, terms: Any, dispersion: float | None
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        labels = self.terms.term_labels
        wanted = labels if terms is None else list(terms) if pd.api.types.is_list_like(terms) else [terms]
        if unknown := [label for label in wanted if label not in labels]:
            raise StatclfError(f"{unknown[0]!r} is not a term of the model. Its terms are {listing(labels)}.")
        parts, errors = (frame.labelled(values, labels)[wanted] for values in self._term_parts(frame, dispersion))
        parts.attrs["constant"] = float(self._column_means @ self._solution.centred)
        return parts, errors

    @cached_property
    def _column_means(self) -> np.ndarray:
        """Of the centred columns. R centres terms only in a model with an intercept."""
        rows = self._checked_problem.rows
        sums = rows.total(lambda block: block.x.transposed_times(np.ones(len(block.y))))
        return sums / len(rows) * self.terms.intercept

    def _predicted(self, newdata: Any) -> pd.Series:
        mean = self._problem.family.linkinv
        return self._over_rows(newdata, lambda frame: frame.labelled(self._per_row(lambda _, eta: mean(eta), frame)))


def confidence_level(level: Any) -> float:
    if not 0 < as_number(level, "level") < 1:
        raise StatclfError(f"level must lie between 0 and 1, such as 0.95, not {level}.")
    return float(level)
