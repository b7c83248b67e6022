"""What `lm` and `glm` fits share: everything that follows from the coefficients, the weights and the family."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, one_of
from statclf.formulas.formula import DOT
from statclf.formulas.frame import Frame, ModelFrame
from statclf.formulas.slips import algebra_in
from statclf.inputs.results import ListInR, in_r
from statclf.models.core.covariance import Covariance
from statclf.models.core.fit import Fit, figure, over_rows, training_of
from statclf.models.core.likelihood import HasLikelihood, LogLik
from statclf.models.core.record import Record, field_text
from statclf.models.core.verbs import AnovaOrSteps, Verb
from statclf.models.regression.family_estimate import HasFamily, Regression, RegressionTraining
from statclf.models.regression.lm_fields import contrast_names, variables_of
from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.problem import Problem
from statclf.rlang.kinds import COUNT, NAMED_MATRIX, NAMED_NUMBERS, NUMBER, UNKNOWN, Kind
from statclf.rlang.records import Trait, r_method
from statclf.rlang.results import Given
from statclf.rlang.tree import Chain, Constant, Expression, Invocation, parts


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PredictionWithErrors(Record):
    """Predictions with their standard errors. `df` is that of a linear model's residuals."""

    fit: pd.Series | pd.DataFrame
    se_fit: pd.Series | pd.DataFrame
    df: int | None = None
    residual_scale: float
    _is_linear: bool = True  # They are on the scale of the linear predictor.

    def _errors_in_r(self) -> object:
        """R drops the name of a single row's error, but gets it back from the slope of an inverse link."""
        is_single = isinstance(self.se_fit, pd.Series) and len(self.se_fit) == 1
        return self.se_fit.to_numpy() if is_single and self._is_linear else self.se_fit

    def __repr__(self) -> str:
        fields = {"fit": self.fit, "se.fit": self._errors_in_r(), "df": self.df, "residual.scale": self.residual_scale}
        return "\n".join(f"${name}\n{field_text(value)}\n" for name, value in fields.items() if value is not None)


@in_r.register
def _errors_in_r(found: PredictionWithErrors) -> ListInR:
    forms = {"se.fit": found._errors_in_r} if isinstance(found.se_fit, pd.Series) else {}
    return ListInR(found, "list", "fit se.fit df residual.scale", forms, {"df": found.df is not None}, is_data=True)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RegressionFit(Fit, HasLikelihood):
    """What `lm` and `glm` fits share: `coefficients`, `fitted_values`, `deviance`, `df_residual` and `rank`.

    `offset` is the sum of the offsets, and `assign` gives each coefficient's term.
    """

    _estimate: HasFamily

    anova = AnovaOrSteps()
    add1 = Verb()
    drop1 = Verb()
    confint = Verb()
    confint_default = Verb()
    hatvalues = Verb()
    rstandard = Verb()
    rstudent = Verb()
    cooks_distance = Verb()

    @classmethod
    def _of_problem(cls, frame: Frame, problem: Problem, estimate: HasFamily) -> Self:
        return cls(_design=frame.design, _estimate=estimate, _training=RegressionTraining(frame=frame, problem=problem))

    @property
    def coefficients(self) -> pd.Series:
        return pd.Series(self._estimate.solution.coefficients, self._design.column_names)

    @property
    def rank(self) -> int:
        return self._estimate.rank

    @property
    def deviance(self) -> float:
        return self._estimate.optimum.deviance

    @property
    def df_residual(self) -> int:
        return self._estimate.df_residual

    @property
    def fitted_values(self) -> pd.Series:
        return self._field(lambda block, eta: self._estimate.family.curve.mean(eta))

    @property
    def offset(self) -> pd.Series | None:
        """The sum of the model's offsets, if it has any."""
        return self._field(lambda block, eta: np.array(block.offset)) if self._design.has_offset else None

    @property
    def assign(self) -> np.ndarray:
        """Each coefficient's term, counted from 1; the intercept has 0."""
        return self._design.assign.copy()

    def __getitem__(self, name: str) -> Any:
        """R's `fit$residuals` is a value, where our attribute is the verb."""
        return self._working_residuals() if name == "residuals" else super().__getitem__(name)

    def _working_residuals(self) -> pd.Series:
        return over_rows(self, None, lambda rows: pd.Series(self._estimate.residuals(rows, "working"), rows.labels))

    def _list_in_r(self, classes: str, entries: str, has: dict[str, object]) -> ListInR:
        """With what `lm` and `glm` hold alike. `step` adds its steps."""
        forms = {
            "residuals": self._working_residuals,
            "contrasts": lambda: contrast_names(self._design),
            "model": lambda: variables_of(training_of(self).rows),
            "anova": self._steps,
            "qr": None,
        }
        has = has | {"na.action": self._estimate.omitted, "anova": self._steps() is not None}
        return ListInR(self, classes, f"{entries} anova", forms, has)

    def nobs(self) -> int:
        """The number of rows in the fit whose weight is not zero."""
        return self._estimate.count

    def coef(self) -> pd.Series:
        """The coefficients, with NaN for an aliased one."""
        return self.coefficients

    def vcov(self) -> pd.DataFrame:
        """The dispersion times (X'WX)⁻¹, with NaN for a coefficient that is aliased or has no finite estimate."""
        return Covariance.of_model(self._estimate.parameters(self._design)).to_pandas()

    def fitted(self) -> pd.Series:
        """The fitted means."""
        estimate = self._estimate
        mean = estimate.family.curve.mean
        return over_rows(self, None, lambda rows: rows.labelled(estimate.per_row(rows, lambda block, eta: mean(eta))))

    def residuals(self, type: str = "deviance") -> pd.Series | pd.DataFrame:
        """Residuals: deviance, pearson, working or response; or partial, a column a term."""
        type = one_of(type, "type", ("deviance", "pearson", "working", "response", "partial"))
        estimate = self._estimate
        if type != "partial":
            return over_rows(self, None, lambda rows: rows.labelled(estimate.residuals(rows, type)))
        means = self._column_means

        def partial(rows: ModelFrame) -> pd.DataFrame:
            parts, _ = _term_parts(estimate, rows, means, None)
            return rows.labelled(parts + estimate.residuals(rows, "working")[:, None], rows.design.terms.term_labels)

        return over_rows(self, None, partial)

    def logLik(self) -> LogLik:
        """The log-likelihood; NaN for a quasi family. An estimated dispersion or theta counts as a parameter."""
        estimate = self._estimate
        has_one_more = estimate.family.dispersion_is_parameter or estimate.family.is_quasi or estimate.estimates_family
        return LogLik(self._log_likelihood, self.rank + has_one_more, self.nobs())

    @figure
    def _log_likelihood(self) -> float:
        return Regression.of(self).problem.log_likelihood(self._estimate.solution.centred, self.deviance, self.rank)

    @figure
    def _column_means(self) -> np.ndarray:
        """Of the centred columns. R centres terms only in a model with an intercept."""
        rows = Regression.of(self).problem.rows
        sums = rows.total(lambda block: block.x.transposed_times(np.ones(len(block.y))))
        return sums / len(rows) * self.terms.intercept

    def _field(self, value: Callable[[Block, np.ndarray], np.ndarray]) -> pd.Series:
        """As in R, a field has only the rows of the fit: `na.exclude` pads what the verbs return."""
        return over_rows(self, None, lambda rows: pd.Series(self._estimate.per_row(rows, value), rows.labels))

    def _in_memory(self) -> bool:
        return isinstance(training_of(self).frame, ModelFrame)

    def _counted_residuals(self, type: str) -> pd.Series:
        """Without the padding for missing rows, and without the rows of weight zero."""
        model = Regression.of(self)
        visited = model.blocks.visited
        labels = model.rows.labels if visited is None else model.rows.labels[visited]
        return pd.Series(self._estimate.residuals(model.blocks, type), labels)

    def _terms_predictor(
        self, terms: str | Sequence[str] | None, dispersion: float | None
    ) -> Callable[[ModelFrame], tuple[pd.DataFrame, pd.DataFrame]]:
        """From rows to each term's share of their linear predictor, and its standard error."""
        labels = self.terms.term_labels
        wanted = labels if terms is None else [terms] if isinstance(terms, str) else list(np.ravel(terms).tolist())
        if unknown := [label for label in wanted if label not in labels]:
            raise StatclfError(f"{unknown[0]!r} is not a term of the model. Its terms are {listing(labels)}.")
        estimate = self._estimate
        means = self._column_means

        def predicted(rows: ModelFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
            found = _term_parts(estimate, rows, means, dispersion)
            parts, errors = (rows.labelled(values, labels)[wanted] for values in found)
            parts.attrs["constant"] = float(means @ estimate.solution.centred)
            return parts, errors

        return predicted


def _term_parts(
    estimate: HasFamily, rows: ModelFrame, means: np.ndarray, dispersion: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each term's share of the linear predictor about its mean in the fit, and with a dispersion its error."""
    solution = estimate.solution
    members = [np.flatnonzero(rows.design.assign == term + 1) for term in range(len(rows.design.terms.products))]
    lacks_error = solution.basis.is_kept & ~estimate.optimum.has_wald_error
    root = np.where(lacks_error[:, None], np.nan, solution.root)

    def parts(block: Block) -> np.ndarray:
        x = block.x.toarray() - means
        result = np.zeros((len(x), len(members), 2))
        for term, columns in enumerate(members):
            result[:, term, 0] = x[:, columns] @ solution.centred[columns]
            if dispersion is not None:
                result[:, term, 1] = np.linalg.norm(x[:, columns] @ root[columns], axis=1) * dispersion**0.5
        return result

    result = estimate.blocks(rows).narrowed().per_row(parts)
    return result[..., 0], result[..., 1]


def as_r_fits(given: Given) -> dict[str, bool]:
    """A port asks for R's rules only where the formula may well meet them, so that an ordinary fit stays plain."""
    formula = given["formula"].value
    if not isinstance(formula, Chain):
        return {"like_r": True}
    operators = {operator for part in algebra_in(formula) if isinstance(part, Chain) for operator, _ in part.rest}
    data = given["data"]
    is_complete = data.has_no_other_entry and all(column.is_complete for column in data.entries.values())
    is_data_set = isinstance(data.rows, tuple)  # The rows of a package's data are known by its name.
    is_numeric = data.has_no_other_entry and all(column.is_numeric for column in data.entries.values())
    may_alias = (DOT in algebra_in(formula) and not is_data_set) or (operators & {"*", ":"} and not is_numeric)
    may_alias = may_alias or any(map(_is_high_power, parts(formula)))
    return {"like_r": True} if may_alias or "^" in operators or ("-" in operators and not is_complete) else {}


def _is_high_power(part: Expression) -> bool:
    match part:
        case Chain(_, (("^", exponent),)):
            return exponent != Constant(2.0)
        case Invocation(_, arguments):
            return "raw" in dict(arguments)
    return False


def kind_of_predictions(given: Given) -> Kind:
    """Of `predict` for `lm` and `glm`, which gives one number a row unless it is asked for more."""
    if given["type"].value == "terms":
        return Kind(printout_differs="R also prints the attribute constant.")
    if not given.keys() <= {"object", "newdata", "type"} or "type" in given and given["type"].value not in _ONE_A_ROW:
        return UNKNOWN
    rows = given["newdata"] if given["newdata"].shape == "frame" else UNKNOWN
    return replace(NAMED_NUMBERS, size=rows.size, rows=rows.rows)


_ONE_A_ROW = ("response", "link")
r_method("coef", "lm", "glm", returns=NAMED_NUMBERS)
r_method("fitted", "lm", "glm", returns=NAMED_NUMBERS, traits=Trait.SWALLOWS, formals="object")
r_method(
    "residuals",
    "lm",
    "glm",
    returns=lambda given: NAMED_NUMBERS if len(given) == 1 else UNKNOWN,
    traits=Trait.SWALLOWS,
    formals="object type",
)
r_method("vcov", "lm", returns=NAMED_MATRIX, traits=Trait.SWALLOWS, formals="object complete")
r_method("vcov", "glm", returns=NAMED_MATRIX, traits=Trait.SWALLOWS, formals="object complete dispersion")
r_method("deviance", "lm", "glm", returns=NUMBER, traits=Trait.SWALLOWS, formals="object")
r_method("nobs", "lm", "glm", returns=COUNT, traits=Trait.SWALLOWS, formals="object")
