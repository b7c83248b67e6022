"""Multinomial (softmax) regression, as in R's nnet."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from statclf.errors import ConvergenceWarning, SeparationWarning, StatclfError, listing, one_of, warn
from statclf.formulas.design import Design
from statclf.formulas.frame import Frame, ModelFrame
from statclf.inputs.accepted import (
    Contrasts,
    Env,
    FrameLike,
    Functions,
    MatrixLike,
    NaAction,
    NewData,
    PerRow,
    Subset,
    Vcov,
    VectorLike,
)
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count, as_number
from statclf.models.core.any_frame import frame_of_call, frame_options
from statclf.models.core.call import Call
from statclf.models.core.classes import Classes, refuse_offset
from statclf.models.core.fit import CLASSIFIER_TYPES, Fit, classified, drawn_classes, over_rows, training_of
from statclf.models.core.interface import has_rows
from statclf.models.core.levels import HasDeviance, Parameters, Refit
from statclf.models.core.likelihood import HasLikelihood, LogLik
from statclf.models.core.record import Record
from statclf.models.core.replay import keeps_call
from statclf.models.core.verbs import AnovaOrSteps, Verb
from statclf.models.regression.columns import estimable_rows, refuse_lost_columns
from statclf.models.regression.lm_fields import contrast_names, has_factors
from statclf.models.regression.sandwich import covariance_of
from statclf.models.regression.summary_parts import covariance_note, note_lines
from statclf.numerics.blocks.moments import posterior
from statclf.numerics.blocks.row_blocks import Blocks, RowBlocks
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.softmax_regression import SoftmaxProblem, covariance_root
from statclf.numerics.linalg.aliasing import Basis
from statclf.printing.matrices import marked_as_matrix, matrix_text
from statclf.printing.numbers import format_number
from statclf.printing.rprint import r_text
from statclf.rlang.kinds import Inexact, Kind, LateDigits, result
from statclf.rlang.records import Trait, r_function, r_method
from statclf.rlang.results import Rule

MAX_COEFFICIENTS = 5_000
_SHORT_OF_OPTIMUM = "R's multinom stops short of the optimum, so"
_PROBABILITIES = Kind(values_differ=LateDigits(f"{_SHORT_OF_OPTIMUM} late digits differ."))


@r_function(
    "nnet::multinom",
    returns=replace(
        result("multinom"), values_differ=Inexact(f"{_SHORT_OF_OPTIMUM} its estimates and their errors differ.")
    ),
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS,
    formals="... Hess summ censored model size Wts mask linout entropy softmax skip rang MaxNWts abstol reltol",
    dropped="Hess model MaxNWts",
    note=lambda given: "" if given["trace"].value in (False, 0) else "R prints the progress of its optimiser.",
    among_columns="subset weights",
    r_defaults={"like_r": True},
)
@keeps_call(dots=("decay", "maxit", "trace"), cutoff=70)
def multinom(
    formula: str | MatrixLike | None = None,
    data: FrameLike | VectorLike | None = None,
    weights: PerRow | None = None,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    contrasts: Contrasts | None = None,
    *,
    decay: float = 0,
    maxit: int = 100,
    trace: bool = False,
    functions: Functions | None = None,
    env: Env | None = None,
    x: MatrixLike | None = None,
    y: VectorLike | None = None,
    like_r: bool = False,
) -> "MultinomFit":
    """Fit P(class k) ∝ exp(x'β_k), with β = 0 for the first class, by Newton's method to the optimum.

    It takes a formula and data, or a matrix and classes as `multinom(x, y)`.

    The response is a class for each row, or `cbind()` of each class's counts. `decay` adds decay × Σβ², intercepts
    included, to the negative log-likelihood, which gives finite estimates even for separable classes.

    `weights` says how many cases each row stands for, and `maxit` limits the steps. `predict` gives classes, or
    probabilities with `type="prob"`.

    With `like_r`, `predict` draws among classes that are nearly tied, as R does, which moves the random stream.

    >>> fit = multinom("Species ~ Sepal.Width", data=data("iris"))
    >>> rprint(coef(fit), digits=4)
               (Intercept) Sepal.Width
    versicolor       18.86      -6.119
    virginica        13.00      -4.079
    """
    if trace:
        raise StatclfError("multinom has no trace of its iterations. Read fit.iter and fit.converged.")
    frame = frame_of_call("multinom", formula, data, x, y, takes_dask=True, **frame_options(locals()))
    refuse_offset(frame, "multinom")
    classes = _read_classes(frame)
    problem = SoftmaxProblem(_rows(frame, classes).centred(), as_number(decay, "decay", least=0))
    maxit = as_count(maxit, "maxit")
    optimum = problem.solve(maxit)
    estimate = MultinomEstimate(
        count=len(problem.rows),
        classes=classes,
        basis=optimum.basis,
        centred=optimum.centred,
        root=covariance_root(optimum, problem.decay > 0),
        infinite=problem.infinite(optimum),
        deviance=optimum.deviance,
        decay=problem.decay,
        maxit=maxit,
    )
    fit = MultinomFit._of(frame, estimate, iter=optimum.iterations, converged=optimum.converged)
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
    classes = Classes.of_response(frame, takes_counts=True)
    classes.check_groups()
    size = (len(classes.groups) - 1) * len(frame.design.column_names)
    if not 0 < size <= MAX_COEFFICIENTS:
        raise StatclfError(
            f"multinom takes from 1 to {MAX_COEFFICIENTS:,} coefficients, and {len(classes.groups):,} classes of "
            f'{classes.name} need {size:,}. For more, use glmnet with family="multinomial".'
        )
    return classes


def _rows(frame: Frame, classes: Classes) -> Blocks:
    return frame.blocks(lambda part: RowBlocks(part.columns(), *classes.shares_in(part))).weighted_only()


@dataclass(frozen=True, eq=False, kw_only=True)
class MultinomEstimate(HasDeviance):
    classes: Classes
    basis: Basis
    centred: np.ndarray  # a column for each class but the first
    root: np.ndarray  # of the covariance, class by class
    infinite: np.ndarray  # which coefficients have no finite estimate
    deviance: float  # with the penalty
    decay: float
    maxit: int

    is_profiled = False
    title = "Multinomial Models"

    @property
    def others(self) -> int:
        return self.centred.shape[1]

    @property
    def is_estimated(self) -> np.ndarray:
        """For each column. The penalty gives even an aliased one a coefficient."""
        return self.basis.is_kept | (self.decay > 0)

    @property
    def coefficients(self) -> np.ndarray:
        """A row for each class but the first."""
        return np.where(self.is_estimated, self.basis.uncentred(self.centred).T, np.nan)

    def estimable(self, rows: ModelFrame) -> ModelFrame:
        return rows if self.decay else estimable_rows(self.basis, rows)

    def planes(self, design: Design) -> np.ndarray:
        planes = np.column_stack([np.zeros(len(self.centred)), np.nan_to_num(self.coefficients.T)])
        return planes if design.terms.intercept else np.vstack([np.zeros(self.others + 1), planes])

    def parameters(self, design: Design) -> Parameters:
        columns = design.column_names
        groups = self.classes.groups[1:]
        values = self.coefficients.ravel()
        places = np.arange(len(values)).reshape(self.others, -1).T
        return Parameters(
            names=columns if self.others == 1 else [f"{group}:{name}" for group in groups for name in columns],
            values=values,
            root=self.root,
            has_error=~np.isnan(values) & ~self.infinite.T.ravel(),
            df=np.inf,
            places=np.vstack([places, np.full(self.others, -1)]),
            signs=np.ones(len(columns) + 1),
            labels=columns * self.others,
            keys={"y_level": [group for group in groups for _ in columns]},
        )

    def linear_predictors(self, rows: ModelFrame) -> np.ndarray:
        return RowBlocks(rows.columns().centred(self.basis.centre)).per_row(lambda block: block.x @ self.centred)

    def inverse_link(self, eta: np.ndarray) -> np.ndarray:
        return posterior(np.column_stack([np.zeros(len(eta)), eta]))

    def link_slopes(self, eta: np.ndarray) -> np.ndarray:
        p = self.inverse_link(eta)
        slopes = -p[:, :, None] * p[:, None, 1:]
        # The other classes' sum keeps the digits that 1 − p would lose.
        own = np.arange(self.others)
        slopes[:, own + 1, own] = (p * (p @ (1 - np.eye(p.shape[1]))))[:, 1:]
        return slopes

    def link_bends(self, eta: np.ndarray, moves: np.ndarray) -> np.ndarray:
        p = self.inverse_link(eta)
        changes = np.einsum("nkj,nj->nk", self.link_slopes(eta), moves)
        return changes[:, :, None] * (np.eye(p.shape[1]) - p[:, None])[..., 1:] - p[:, :, None] * changes[:, None, 1:]

    def score_slopes(self, rows: ModelFrame) -> np.ndarray:
        shares, weights = self.classes.shares_in(rows)
        return weights[:, None] * (shares - self.means(rows))[:, 1:]

    def information(self, rows: ModelFrame) -> np.ndarray:
        return self.weights(rows)[:, None, None] * self.link_slopes(self.linear_predictors(rows))[:, 1:]

    def as_refit(self) -> Refit:
        return Refit(self.deviance, self.basis.rank * self.others)

    def refit(self, frame: Frame, columns: np.ndarray | None = None, held: tuple[int, float] | None = None) -> Refit:
        assert held is None
        rows = _rows(frame, self.classes)
        rows = rows if columns is None else rows.select(columns)
        if not rows.columns.width:
            return Refit(2 * np.log(self.others + 1) * rows.total(lambda block: block.weights.sum()), 0)
        optimum = SoftmaxProblem(rows.centred(), self.decay).solve(self.maxit)
        return Refit(optimum.deviance, optimum.basis.rank * self.others)

    def df_of(self, rank: int) -> float:
        return self.count * self.others - rank


def model_report(call: Call, sections: dict[str, str], deviance: float, aic: float, note: str = "") -> str:
    body = "".join(f"\n{title}:\n{text}\n" for title, text in sections.items())
    body += "".join(f"{line}\n" for line in note_lines(note))
    return f"Call:\n{call.text()}\n{body}\nResidual Deviance: {format_number(deviance)} \nAIC: {format_number(aic)} "


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MultinomSummary(Record):
    """A `multinom` fit's `coefficients`, `standard_errors`, `Wald_ratios` if asked for, `deviance` and `AIC`."""

    call: Call
    coefficients: pd.DataFrame | pd.Series
    standard_errors: pd.DataFrame | pd.Series
    Wald_ratios: pd.DataFrame | pd.Series | None
    deviance: float
    AIC: float
    _note: str  # why some standard errors are missing, and which they are
    _fit: "MultinomFit"

    def coef(self) -> pd.DataFrame | pd.Series:
        return self.coefficients

    def __repr__(self) -> str:
        parts = [part for part in (self.coefficients, self.standard_errors, self.Wald_ratios) if part is not None]
        if self.coefficients.ndim == 1:
            table = pd.concat(parts, axis=1, keys=["Values", "Std. Err.", "Value/SE"][: len(parts)])
            return model_report(self.call, {"Coefficients": matrix_text(table)}, self.deviance, self.AIC, self._note)
        titles = ["Coefficients", "Std. Errors", "Value/SE (Wald statistics)"]
        return model_report(
            self.call, dict(zip(titles, map(matrix_text, parts), strict=False)), self.deviance, self.AIC, self._note
        )


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MultinomFit(Fit, HasLikelihood):
    """A fitted softmax regression. As in R, with two classes a row of coefficients or probabilities is a vector.

    It has `coefficients`, `fitted_values`, `lev`, `deviance`, `edf`, `decay`, `iter`, `converged` and `separation`.
    """

    iter: int
    converged: bool
    _estimate: MultinomEstimate

    anova = AnovaOrSteps()
    add1 = Verb()
    drop1 = Verb()
    confint = Verb()
    confint_default = Verb()

    def __repr__(self) -> str:
        return model_report(self.call, {"Coefficients": r_text(self.coefficients)}, self.deviance, self.AIC())

    @property
    def lev(self) -> list[str]:
        return list(self._estimate.classes.lev)

    @property
    def decay(self) -> float:
        return self._estimate.decay

    @property
    def deviance(self) -> float:
        """−2 log-likelihood, plus twice the penalty."""
        return self._estimate.deviance

    @property
    def edf(self) -> int:
        return self._estimate.as_refit().rank

    @property
    def separation(self) -> list[str]:
        """The coefficients that have no finite estimate, named as in `vcov`."""
        names = self._estimate.parameters(self._design).names
        return np.array(names)[self._estimate.infinite.T.ravel()].tolist()

    @property
    def coefficients(self) -> pd.DataFrame | pd.Series:
        return self._by_class(self._estimate.coefficients)

    @property
    def fitted_values(self) -> pd.DataFrame | pd.Series:
        return self.fitted()

    def coef(self) -> pd.DataFrame | pd.Series:
        """A row for each class but the first, with NaN for an aliased column."""
        return self.coefficients

    @one_blas_thread()
    def vcov(self) -> pd.DataFrame:
        """The covariance, with NaN for a coefficient that is aliased or has no finite estimate."""
        return covariance_of(self, None).to_pandas()

    def logLik(self) -> LogLik:
        """As in nnet, weights count rows."""
        return LogLik(-self.deviance / 2, self.edf, float(self._estimate.classes.counts.sum()))

    def summary(self, *, Wald_ratios: bool = False, vcov: Vcov | None = None) -> MultinomSummary:
        """The coefficients with their standard errors. `vcov` asks for other ones, such as "HC0" or "~ id"."""
        covariance = covariance_of(self, vcov)
        errors = self._by_class(covariance.errors.reshape(self._estimate.others, -1))
        notes = [covariance_note(covariance), _separation_note(self.separation) if self.separation else ""]
        return MultinomSummary(
            call=self.call,
            coefficients=self.coefficients,
            standard_errors=errors,
            Wald_ratios=self.coefficients / errors if Wald_ratios else None,
            deviance=self.deviance,
            AIC=self.AIC(),
            _note=". ".join(filter(None, notes)),
            _fit=self,
        )

    def predict(
        self, newdata: NewData | None = None, type: str = "class", *, cutoff: float | None = None, unseen: str = "error"
    ) -> pd.Series | pd.DataFrame:
        """The most probable class, or with `type="prob"` a column of probabilities for each class.

        R's `type="probs"` differs only for two classes, where it gives the second's alone. Of two classes, the second
        is predicted where its probability is above `cutoff`. With `unseen="na"`, a row that has a new level of a
        factor gets a missing value.
        """
        type = one_of(type, "type", (*CLASSIFIER_TYPES, "probs"))
        if type == "class" and cutoff is None and self._is_like_r and len(self.lev) > 2:
            return drawn_classes(self, newdata, unseen)
        if type != "probs" or cutoff is not None:
            return classified(self, newdata, type, cutoff, unseen)
        estimate = self._estimate

        def probabilities(rows: ModelFrame) -> pd.Series | pd.DataFrame:
            return _second_of_two(rows.labelled(estimate.means(rows), estimate.classes.group_axis))

        return over_rows(self, newdata, probabilities, unseen=unseen)

    def fitted(self) -> pd.DataFrame | pd.Series:
        return self.predict(type="probs")

    def residuals(self) -> pd.DataFrame | pd.Series:
        """Each class's observed share minus its probability."""
        estimate = self._estimate

        def residuals(rows: ModelFrame) -> pd.DataFrame | pd.Series:
            differences = estimate.classes.shares_in(rows)[0] - estimate.means(rows)
            return _second_of_two(rows.labelled(differences, estimate.classes.group_axis))

        return over_rows(self, None, residuals)

    def _by_class(self, values: np.ndarray) -> pd.DataFrame | pd.Series:
        names = self._design.column_names
        groups = self._estimate.classes.group_axis[1:]
        return pd.Series(values[0], names) if len(values) == 1 else pd.DataFrame(values, groups, names)


@in_r.register
def _fit_in_r(fit: MultinomFit) -> ListInR:
    entries = (
        "n nunits nconn conn nsunits decay entropy softmax censored value wts convergence fitted.values residuals lev "
        "call terms weights deviance rank lab coefnames vcoefnames na.action contrasts xlevels edf AIC anova"
    )
    names = fit._design.column_names

    def fitted() -> pd.DataFrame:
        values = fit.fitted()
        return marked_as_matrix(values.to_frame(0) if isinstance(values, pd.Series) else values)

    forms = {
        "value": lambda: fit.deviance / 2,
        "convergence": lambda: int(not fit.converged),
        "fitted.values": fitted,
        "coefnames": lambda: list(names),
        "vcoefnames": lambda: list(names),
        "lab": lambda: fit.lev,
        "contrasts": lambda: contrast_names(fit._design),
        "anova": fit._steps,
    }
    has = {
        "lab": len(fit.lev) > 2,
        "na.action": has_rows(fit) and training_of(fit).frame.omitted,
        "contrasts": has_factors(fit._design),
        "anova": fit._steps() is not None,
    }
    return ListInR(fit, "multinom nnet", entries, forms, has)


@in_r.register
def _summary_in_r(summary: MultinomSummary) -> ListInR:
    own = "is.binomial digits coefficients standard.errors Wald.ratios"
    forms = {"is.binomial": lambda: summary.coefficients.ndim == 1}
    held = ListInR(summary, "summary.multinom", own, forms, {"Wald.ratios": summary.Wald_ratios is not None})
    return held.after(_fit_in_r(summary._fit))


def _second_of_two(by_class: pd.DataFrame) -> pd.DataFrame | pd.Series:
    return by_class.iloc[:, 1].rename(None) if by_class.shape[1] == 2 else by_class


def _classes_or(probabilities: Kind) -> Rule:
    """Of a `predict` that gives classes unless it is asked for another type."""
    return lambda given: Kind(mode="factor") if "type" not in given or given["type"].value == "class" else probabilities


r_method("predict", "multinom", returns=_classes_or(_PROBABILITIES))
r_method("predict", "polr", returns=_classes_or(Kind()))
r_method("fitted", "multinom", returns=_PROBABILITIES)
