"""Multinomial (softmax) regression, as in R's nnet."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import ConvergenceWarning, SeparationWarning, StatclfError, listing, one_of, warn
from statclf.formulas.frame import Frame, ModelFrame
from statclf.inputs.additive_counts import Flagged
from statclf.inputs.vectors import as_count, as_number
from statclf.models.core.any_frame import any_frame
from statclf.models.core.call import Call, keeps_call
from statclf.models.core.classes import Classes, refuse_offset
from statclf.models.core.fit import Fit, Record
from statclf.models.core.likelihood import HasLikelihood, LogLik
from statclf.models.core.verbs import Verb
from statclf.models.regression.regression import estimable_rows, refuse_lost_columns
from statclf.models.regression.summary_parts import note_lines
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.softmax_regression import Optimum, SoftmaxProblem, covariance_root, log_probabilities
from statclf.printing.matrices import matrix_text
from statclf.printing.numbers import format_number
from statclf.printing.rprint import r_text
from statclf.rlang.values import Matrix

MAX_COEFFICIENTS = 5_000


@keeps_call(dots=("decay", "maxit", "trace"))
def multinom(
    formula: str,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = "na.omit",
    contrasts: Any = None,
    *,
    decay: float = 0,
    maxit: int = 100,
    trace: bool = False,
    functions: Any = None,
) -> "MultinomFit":
    """Fit P(class k) ∝ exp(x'β_k), with β = 0 for the first class, by Newton's method to the optimum.

    The response is a class for each row, or `cbind()` of each class's counts. `decay` adds decay × Σβ², intercepts
    included, to the negative log-likelihood, which gives finite estimates even for separable classes.

    `weights` says how many cases each row stands for, and `maxit` limits the steps. `predict` gives classes, or
    probabilities with `type="probs"`.

    R: `nnet::multinom`.

    >>> fit = multinom("Species ~ Sepal.Width", data=data("iris"))
    >>> rprint(coef(fit), digits=4)
               (Intercept) Sepal.Width
    versicolor       18.86      -6.119
    virginica        13.00      -4.079
    """
    if trace:
        raise StatclfError("multinom has no trace of its iterations. Read fit.iter and fit.converged.")
    frame = any_frame(
        formula, data, subset=subset, weights=weights, na_action=na_action, contrasts=contrasts, functions=functions
    )
    refuse_offset(frame, "multinom")
    classes = _read_classes(frame)
    rows = frame.blocks(lambda part: RowBlocks(part.columns(), *_shares(part, classes))).weighted_only().centred()
    problem = SoftmaxProblem(rows, as_number(decay, "decay", least=0))
    optimum = problem.solve(as_count(maxit, "maxit"))
    fit = MultinomFit(
        _frame=frame, _classes=classes, _problem=problem, _optimum=optimum, _infinite=problem.infinite(optimum)
    )
    if not problem.decay:
        refuse_lost_columns(optimum.basis, frame.design.column_names)
    if fit.separation:
        warn(_separation_note(fit.separation), SeparationWarning)
    elif not optimum.converged:
        warn(f"multinom did not converge in {optimum.iterations} iterations: raise maxit.", ConvergenceWarning)
    return fit


def _separation_note(names: list[str]) -> str:
    return (
        f"Separation: some classes are told apart perfectly, so there is no finite estimate for {listing(names, 12)}. "
        "Each value shown is where the iteration stopped, and has no standard error. Use drop1 for tests. For finite "
        "estimates, give a small decay, such as decay=0.01; with two classes, glm also has Firth's method."
    )


def _read_classes(frame: Frame) -> Classes:
    def faults_and_totals(rows: ModelFrame) -> tuple[Flagged | None, np.ndarray]:
        assert isinstance(rows.response, Matrix)
        return Flagged.of(rows.response.values < 0, rows), _weights(rows) @ rows.response.values

    assert frame.response_contents is not None
    names, name = frame.response_contents.names, frame.response_label
    if len(names) > 1:
        negative, totals = frame.gather(faults_and_totals)
        if negative:
            raise StatclfError(f"{name} has a negative count in row {negative.row}.")
        levels, present = pd.Index([label or str(number) for number, label in enumerate(names, 1)]), totals.nonzero()[0]
        classes = Classes(name, levels, present, np.arange(len(present)))
    else:
        classes = Classes.of_response(frame)
    classes.check_groups()
    size = (len(classes.groups) - 1) * len(frame.design.column_names)
    if not 0 < size <= MAX_COEFFICIENTS:
        raise StatclfError(
            f"multinom takes from 1 to {MAX_COEFFICIENTS:,} coefficients, and {len(classes.groups):,} classes of "
            f'{name} need {size:,}. For more, use glmnet with family="multinomial".'
        )
    return classes


def _weights(rows: ModelFrame) -> np.ndarray:
    return np.ones(len(rows)) if rows.weights is None else rows.weights


def _shares(rows: ModelFrame, classes: Classes) -> tuple[np.ndarray, np.ndarray]:
    """Each row's share of each class, and its total weight."""
    if not isinstance(rows.response, Matrix) or len(rows.response.names) == 1:
        return (classes.codes_in(rows)[:, None] == np.arange(len(classes.present))).astype(float), _weights(rows)
    counts = rows.response.values[:, classes.present]
    totals = counts.sum(axis=1)
    return counts / np.where(totals > 0, totals, 1)[:, None], _weights(rows) * totals


def _report(call: Call, sections: dict[str, str], deviance: float, aic: float, note: str = "") -> str:
    body = "".join(f"\n{title}:\n{text}\n" for title, text in sections.items())
    body += "".join(f"{line}\n" for line in note_lines(note))
    return f"Call:\n{call.text(70)}\n{body}\nResidual Deviance: {format_number(deviance)} \nAIC: {format_number(aic)} "


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MultinomSummary(Record):
    """A `multinom` fit's `coefficients`, `standard_errors`, `Wald_ratios` if asked for, `deviance` and `AIC`."""

    call: Call
    coefficients: pd.DataFrame | pd.Series
    standard_errors: pd.DataFrame | pd.Series
    Wald_ratios: pd.DataFrame | pd.Series | None
    deviance: float
    AIC: float
    _note: str  # why some standard errors are missing

    def coef(self) -> pd.DataFrame | pd.Series:
        return self.coefficients

    def __repr__(self) -> str:
        parts = [part for part in (self.coefficients, self.standard_errors, self.Wald_ratios) if part is not None]
        if self.coefficients.ndim == 1:
            table = pd.concat(parts, axis=1, keys=["Values", "Std. Err.", "Value/SE"][: len(parts)])
            return _report(self.call, {"Coefficients": matrix_text(table)}, self.deviance, self.AIC, self._note)
        titles = ["Coefficients", "Std. Errors", "Value/SE (Wald statistics)"]
        return _report(
            self.call, dict(zip(titles, map(matrix_text, parts), strict=False)), self.deviance, self.AIC, self._note
        )


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MultinomFit(Fit, HasLikelihood):
    """A fitted softmax regression. As in R, with two classes a row of coefficients or probabilities is a vector.

    It has `coefficients`, `fitted_values`, `lev`, `deviance`, `edf`, `decay`, `iter`, `converged` and `separation`.
    """

    _classes: Classes
    _problem: SoftmaxProblem
    _optimum: Optimum
    _infinite: np.ndarray

    confint, confint_default = Verb(), Verb()

    def __repr__(self) -> str:
        return _report(self.call, {"Coefficients": r_text(self.coefficients)}, self.deviance, self.AIC())

    @property
    def lev(self) -> list[str]:
        return self._classes.lev

    @property
    def decay(self) -> float:
        return self._problem.decay

    @property
    def deviance(self) -> float:
        """−2 log-likelihood, plus twice the penalty."""
        return self._optimum.deviance

    @property
    def edf(self) -> int:
        return self._optimum.basis.rank * (len(self._classes.groups) - 1)

    @property
    def iter(self) -> int:
        return self._optimum.iterations

    @property
    def converged(self) -> bool:
        return self._optimum.converged

    @property
    def separation(self) -> list[str]:
        """The coefficients that have no finite estimate, named as in `vcov`."""
        return np.array(self._names)[self._infinite.T.ravel()].tolist()

    @property
    def coefficients(self) -> pd.DataFrame | pd.Series:
        return self._by_class(self._optimum.basis.uncentred(self._optimum.centred).T)

    @property
    def fitted_values(self) -> pd.DataFrame | pd.Series:
        return self.fitted()

    def coef(self) -> pd.DataFrame | pd.Series:
        """A row for each class but the first, with NaN for an aliased column."""
        return self.coefficients

    @one_blas_thread()
    def vcov(self) -> pd.DataFrame:
        """The covariance, with NaN for a coefficient that is aliased or has no finite estimate."""
        root = self._wald_root
        with np.errstate(over="ignore", invalid="ignore"):
            return pd.DataFrame(root @ root.T, self._names, self._names)

    def nobs(self) -> int:
        return len(self._problem.rows)

    def logLik(self) -> LogLik:
        """As in nnet, weights count rows."""
        self._check_data()
        return LogLik(-self.deviance / 2, self.edf, self._problem.rows.total(lambda block: block.weights.sum()))

    def summary(self, *, Wald_ratios: bool = False) -> MultinomSummary:
        """The coefficients with their standard errors."""
        errors = self._by_class(self._errors.reshape(len(self._classes.groups) - 1, -1))
        return MultinomSummary(
            call=self.call,
            coefficients=self.coefficients,
            standard_errors=errors,
            Wald_ratios=self.coefficients / errors if Wald_ratios else None,
            deviance=self.deviance,
            AIC=self.AIC(),
            _note=_separation_note(self.separation) if self.separation else "",
        )

    def predict(self, newdata: Any = None, type: str = "class") -> pd.Series | pd.DataFrame:
        """The most probable class, or with `type="probs"` the probabilities."""
        shown = self._classes.most_probable if one_of(type, "type", ("class", "probs")) == "class" else _second_of_two
        return self._over_rows(newdata, lambda frame: shown(self._group_probabilities(frame)))

    def fitted(self) -> pd.DataFrame | pd.Series:
        return self.predict(type="probs")

    def residuals(self) -> pd.DataFrame | pd.Series:
        """Each class's observed share minus its probability."""

        def residuals(frame: ModelFrame) -> pd.DataFrame | pd.Series:
            observed, _ = frame.padded(_shares(frame, self._classes)[0])
            return _second_of_two(observed - self._group_probabilities(frame))

        return self._over_rows(None, residuals)

    @cached_property
    @one_blas_thread()
    def _covariance_root(self) -> np.ndarray:
        estimated = np.tile(self._is_estimated, len(self._classes.groups) - 1)
        return np.where(estimated[:, None], covariance_root(self._optimum, self.decay > 0), np.nan)

    @property
    def _wald_root(self) -> np.ndarray:
        return np.where(self._infinite.T.reshape(-1, 1), np.nan, self._covariance_root)

    @property
    def _errors(self) -> np.ndarray:
        return np.hypot.reduce(self._wald_root, axis=1, initial=0.0)

    @property
    def _is_estimated(self) -> np.ndarray:
        return self._optimum.basis.is_kept | (self.decay > 0)

    @property
    def _names(self) -> list[str]:
        names, groups = self._design.column_names, self._classes.groups[1:]
        return names if len(groups) == 1 else [f"{group}:{name}" for group in groups for name in names]

    def _by_class(self, values: np.ndarray) -> pd.DataFrame | pd.Series:
        values, names = np.where(self._is_estimated, values, np.nan), self._design.column_names
        return (
            pd.Series(values[0], names) if len(values) == 1 else pd.DataFrame(values, self._classes.groups[1:], names)
        )

    def _blocks(self, frame: ModelFrame) -> RowBlocks:
        return RowBlocks(frame.columns().centred(self._optimum.basis.centre))

    def _new_frame(self, newdata: Any) -> ModelFrame:
        frame = super()._new_frame(newdata)
        basis = self._optimum.basis
        return frame if self.decay or basis.is_full else estimable_rows(basis, self._blocks(frame), frame)

    def _group_probabilities(self, frame: ModelFrame) -> pd.DataFrame:
        logs = self._blocks(frame).per_row(lambda block: log_probabilities(block, self._optimum.centred))
        return frame.labelled(np.exp(logs), self._classes.groups)

    def _predicted(self, newdata: Any) -> pd.Series:
        return self.predict(newdata)

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        return self._classes.for_every_level(self._group_probabilities(self._rows_to_predict(newdata)))


def _second_of_two(by_class: pd.DataFrame) -> pd.DataFrame | pd.Series:
    return by_class.iloc[:, 1].rename(None) if by_class.shape[1] == 2 else by_class
