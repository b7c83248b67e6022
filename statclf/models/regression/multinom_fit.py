"""The result of `multinom` and its summary, which have the fields and printouts of R's nnet."""

from typing import Literal, overload

import numpy as np
import pandas as pd

from statclf.errors import one_of
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import (
    NewData,
    Vcov,
)
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.call import Call
from statclf.models.core.fit import CLASSIFIER_TYPES, Fit, classified, drawn_classes, over_rows, training_of
from statclf.models.core.interface import has_rows
from statclf.models.core.likelihood import HasLikelihood, LogLik
from statclf.models.core.record import Record
from statclf.models.core.verbs import HasTermTests
from statclf.models.regression.class_reports import model_report, separation_note, summary_note
from statclf.models.regression.lm_fields import contrast_names, has_factors
from statclf.models.regression.multinom_estimate import MultinomEstimate
from statclf.models.regression.sandwich import covariance_of
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.printing.matrices import marked_as_matrix, matrix_text
from statclf.printing.rprint import r_text

_ADVICE_FOR_SEPARATION = (
    "Use drop1 for tests. For finite estimates, give a small decay, such as decay=0.01; with two classes, glm also has "
    "Firth's method."
)


@frozen_dataclass
class MultinomFit(Fit, HasLikelihood, HasTermTests):
    """A fitted softmax regression. As in R, with two classes a row of coefficients or probabilities is a vector.

    It has `coefficients`, `fitted_values`, `lev`, `deviance`, `edf`, `decay`, `iter`, `converged` and `separation`.
    """

    iter: int
    converged: bool
    _estimate: MultinomEstimate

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
        """The number of coefficients that were estimated."""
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
    def _separation_note(self) -> str:
        return separation_note(self.separation, _ADVICE_FOR_SEPARATION)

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
        """The log-likelihood. As in nnet, its number of observations is the sum of the weights."""
        return LogLik(-self.deviance / 2, self.edf, float(self._estimate.classes.counts.sum()))

    def summary(self, *, Wald_ratios: bool = False, vcov: Vcov | None = None) -> "MultinomSummary":  # type: ignore[override]
        """The coefficients with their standard errors. `vcov` asks for other ones, such as "HC0" or "~ id"."""
        covariance = covariance_of(self, vcov)
        errors = self._by_class(covariance.errors.reshape(self._estimate.predictor_count, -1))
        return MultinomSummary(
            call=self.call,
            coefficients=self.coefficients,
            standard_errors=errors,
            Wald_ratios=self.coefficients / errors if Wald_ratios else None,
            deviance=self.deviance,
            AIC=self.AIC(),
            _note=summary_note(covariance, self._separation_note),
            _fit=self,
        )

    @overload
    def predict(
        self,
        newdata: NewData | None = ...,
        type: Literal["class"] = ...,
        *,
        cutoff: float | None = ...,
        unseen: str = ...,
    ) -> pd.Series: ...
    @overload
    def predict(self, newdata: NewData | None = ..., *, type: Literal["prob"], unseen: str = ...) -> pd.DataFrame: ...
    @overload
    def predict(
        self, newdata: NewData | None = ..., type: str = ..., *, cutoff: float | None = ..., unseen: str = ...
    ) -> pd.Series | pd.DataFrame: ...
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
        """Each row's probabilities of the classes; of two classes, that of the second."""
        return self.predict(type="probs")

    def residuals(self) -> pd.DataFrame | pd.Series:
        """Each class's observed share minus its probability."""
        estimate = self._estimate

        def residuals(rows: ModelFrame) -> pd.DataFrame | pd.Series:
            differences = estimate.classes.shares_in(rows)[0] - estimate.means(rows)
            return _second_of_two(rows.labelled(differences, estimate.classes.group_axis))

        return over_rows(self, None, residuals)

    def _by_class(self, values: np.ndarray) -> pd.DataFrame | pd.Series:
        """Label an array that has a row for each class but the first. A single row becomes a Series."""
        names = self._design.column_names
        groups = self._estimate.classes.group_axis[1:]
        return pd.Series(values[0], names) if len(values) == 1 else pd.DataFrame(values, groups, names)


@frozen_dataclass
class MultinomSummary(Record):
    """A `multinom` fit's `coefficients`, `standard_errors`, `Wald_ratios` if asked for, `deviance` and `AIC`."""

    call: Call
    coefficients: pd.DataFrame | pd.Series
    standard_errors: pd.DataFrame | pd.Series
    Wald_ratios: pd.DataFrame | pd.Series | None
    deviance: float
    AIC: float
    _note: str  # why some standard errors are missing, and which they are
    _fit: MultinomFit

    def coef(self) -> pd.DataFrame | pd.Series:
        return self.coefficients

    def __repr__(self) -> str:
        parts = [part for part in (self.coefficients, self.standard_errors, self.Wald_ratios) if part is not None]
        if self.coefficients.ndim == 1:
            table = pd.concat(parts, axis=1, keys=["Values", "Std. Err.", "Value/SE"][: len(parts)])
            sections = {"Coefficients": matrix_text(table)}
        else:
            titles = ["Coefficients", "Std. Errors", "Value/SE (Wald statistics)"]
            sections = {title: matrix_text(part) for title, part in zip(titles, parts, strict=False)}
        return model_report(self.call, sections, self.deviance, self.AIC, self._note)


@in_r.register
def _fit_in_r(fit: MultinomFit) -> ListInR:
    """Describe the fit as the list that R would hold, for `names`, `str` and `$`."""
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
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    own = "is.binomial digits coefficients standard.errors Wald.ratios"
    forms = {"is.binomial": lambda: summary.coefficients.ndim == 1}
    in_list = ListInR(summary, "summary.multinom", own, forms, {"Wald.ratios": summary.Wald_ratios is not None})
    return in_list.after(_fit_in_r(summary._fit))


def _second_of_two(by_class: pd.DataFrame) -> pd.DataFrame | pd.Series:
    """Keep only the second class's column if there are just two, as nnet does."""
    return by_class.iloc[:, 1].rename(None) if by_class.shape[1] == 2 else by_class
