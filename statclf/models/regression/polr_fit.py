"""The result of `polr` and its summary, which have the fields and printouts of R's MASS."""

from typing import TYPE_CHECKING, Literal, overload

import numpy as np
import pandas as pd

from statclf.errors import one_of
from statclf.inputs.accepted import NewData, Vcov
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.call import Call
from statclf.models.core.covariance import wald_tests
from statclf.models.core.fit import CLASSIFIER_TYPES, Fit, classified, drawn_classes, over_rows, training_of
from statclf.models.core.interface import has_rows
from statclf.models.core.likelihood import HasLikelihood, LogLik
from statclf.models.core.record import Record
from statclf.models.core.verbs import HasTermTests
from statclf.models.regression.class_reports import model_report, separation_note, summary_note
from statclf.models.regression.lm_fields import contrast_names, has_factors
from statclf.models.regression.sandwich import covariance_of
from statclf.models.regression.summary_parts import omitted_lines
from statclf.printing.matrices import matrix_text
from statclf.printing.numbers import format_numbers, r_round, report_digits
from statclf.printing.rprint import r_text

if TYPE_CHECKING:
    from statclf.models.regression.polr_estimate import PolrEstimate

_ADVICE_FOR_SEPARATION = 'Use drop1(fit, test="Chisq") for tests, or merge rare levels.'


@frozen_dataclass
class PolrFit(Fit, HasLikelihood, HasTermTests):
    """A fitted cumulative link model.

    It has `coefficients`, `zeta`, `fitted_values`, `lp`, `lev`, `method`, `deviance`, `edf`, `df_residual`, `iter`,
    `converged` and `separation`.
    """

    iter: int
    converged: bool
    _estimate: "PolrEstimate"
    _omitted: int  # the number of rows that were left out for their missing values

    def __repr__(self) -> str:
        slopes = r_text(self.coefficients) if len(self.coefficients) else ""
        return _report(self, slopes, r_text(self.zeta))

    @property
    def _values(self) -> pd.Series:
        """The slopes and then the cut points."""
        parameters = self._estimate.parameters(self._design)
        return pd.Series(parameters.values, parameters.names)

    @property
    def coefficients(self) -> pd.Series:
        return self._values.iloc[: -len(self._estimate.cuts)]

    @property
    def zeta(self) -> pd.Series:
        """The cut points between the classes."""
        return self._values.iloc[-len(self._estimate.cuts) :]

    @property
    def lev(self) -> list[str]:
        return list(self._estimate.classes.lev)

    @property
    def method(self) -> str:
        return self._estimate.method

    @property
    def deviance(self) -> float:
        return self._estimate.deviance

    @property
    def edf(self) -> int:
        """The number of coefficients and cut points that were estimated."""
        return self._estimate.as_refit().rank

    @property
    def df_residual(self) -> float:
        return self._estimate.df_of(self.edf)

    @property
    def separation(self) -> list[str]:
        """The coefficients and cut points that have no finite estimate."""
        return self._values.index[self._estimate.infinite].tolist()

    @property
    def _separation_note(self) -> str:
        return separation_note(self.separation, _ADVICE_FOR_SEPARATION)

    @property
    def fitted_values(self) -> pd.DataFrame:
        return self.fitted()

    @property
    def lp(self) -> pd.Series:
        """Each row's x'β, with any offset."""
        estimate = self._estimate
        # This undoes the centring of the columns.
        shift = -estimate.basis.uncentred(estimate.slopes)[0]
        return over_rows(self, None, lambda rows: rows.labelled(estimate.latent_means(rows) + shift))

    def coef(self) -> pd.Series:
        """The coefficients without the cut points, with NaN for an aliased one."""
        return self.coefficients

    def vcov(self) -> pd.DataFrame:
        """The covariance of the coefficients and the cut points."""
        return covariance_of(self, None).to_pandas()

    def nobs(self) -> float:  # type: ignore[override]
        """As in MASS, the number of cases: the sum of the weights."""
        cases = float(self._estimate.classes.counts.sum())
        return round(cases) if cases.is_integer() else cases

    def logLik(self) -> LogLik:
        """The log-likelihood. Its `df` counts the cut points as well as the coefficients."""
        return LogLik(-self.deviance / 2, self.edf, float(self._estimate.classes.counts.sum()))

    def summary(self, *, vcov: Vcov | None = None) -> "PolrSummary":  # type: ignore[override]
        """The coefficients and cut points with their standard errors. `vcov` asks for other ones, such as "~ id"."""
        covariance = covariance_of(self, vcov)
        parameters = covariance.parameters
        table = wald_tests(parameters.values, covariance.errors, np.inf)[:, :3]
        return PolrSummary(
            call=self.call,
            coefficients=pd.DataFrame(table, parameters.names, ["Value", "Std. Error", "t value"]),
            deviance=self.deviance,
            AIC=self.AIC(),
            _fit=self,
            _note=summary_note(covariance, self._separation_note),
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
    def predict(
        self, newdata: NewData | None = ..., *, type: Literal["prob", "probs"], unseen: str = ...
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self, newdata: NewData | None = ..., type: str = ..., *, cutoff: float | None = ..., unseen: str = ...
    ) -> pd.Series | pd.DataFrame: ...
    def predict(
        self, newdata: NewData | None = None, type: str = "class", *, cutoff: float | None = None, unseen: str = "error"
    ) -> pd.Series | pd.DataFrame:
        """The most probable class, or with `type="prob"` (R's "probs") a column of probabilities for each class.

        With `unseen="na"`, a row that has a new level of a factor gets a missing value.
        """
        type = "prob" if type == "probs" else one_of(type, "type", CLASSIFIER_TYPES)
        if type == "class" and cutoff is None and self._is_like_r:
            return drawn_classes(self, newdata, unseen)
        return classified(self, newdata, type, cutoff, unseen)

    def fitted(self) -> pd.DataFrame:
        """Each row's probabilities of the classes."""
        return self.predict(type="prob")


@frozen_dataclass
class PolrSummary(Record):
    """A `polr` fit's `coefficients`, with the cut points in the last rows, and its `deviance` and `AIC`."""

    call: Call
    coefficients: pd.DataFrame
    deviance: float
    AIC: float
    _fit: PolrFit
    _note: str  # why some standard errors are missing, and which they are

    def coef(self) -> pd.DataFrame:
        return self.coefficients

    def __repr__(self) -> str:
        digits = report_digits()
        slope_count = len(self._fit.coefficients)
        slopes = matrix_text(self.coefficients.iloc[:slope_count], digits) if slope_count else ""
        cuts = _cuts_text(self.coefficients.iloc[slope_count:], digits)
        return _report(self._fit, slopes, cuts, self._note)


def _cuts_text(cuts: pd.DataFrame, digits: int) -> str:
    """Lay out the table of cut points as MASS does, which rounds it, formats it as a whole, and prints it as text."""
    cells = np.reshape(format_numbers(r_round(cuts.to_numpy().ravel(), digits)), cuts.shape)
    label_width = max(map(len, cuts.index))
    widths = [max(len(heading), len(cells[0, 0])) for heading in cuts.columns]
    lines = []
    for label, row in [("", cuts.columns), *zip(cuts.index, cells, strict=True)]:
        padded = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        lines.append(" ".join([label.ljust(label_width), *padded]))
    return "\n".join(lines)


def _report(fit: PolrFit, slopes: str, cuts: str, note: str = "") -> str:
    """Lay out a fit or its summary around the text of its slopes, which is empty if it has none, and of its cuts."""
    sections = {"Coefficients": slopes, "Intercepts": cuts} if slopes else {"No coefficients\n\nIntercepts": cuts}
    text = model_report(fit.call, sections, fit.deviance, fit.AIC(), note)
    return "\n".join([text, *(line.strip() for line in omitted_lines(fit._omitted))])


@in_r.register
def _fit_in_r(fit: PolrFit) -> ListInR:
    """Describe the fit as the list that R would hold, for `names`, `str` and `$`."""
    entries = (
        "coefficients zeta deviance fitted.values lev terms df.residual edf n nobs call method convergence niter lp "
        "Hessian model na.action contrasts xlevels anova"
    )
    forms = {
        "n": fit.nobs,
        "convergence": lambda: int(not fit.converged),
        "contrasts": lambda: contrast_names(fit._design),
        "anova": fit._steps,
    }
    has = {
        "Hessian": has_rows(fit) and training_of(fit, reads_rows=False).arguments.get("Hess"),
        "na.action": fit._omitted,
        "contrasts": has_factors(fit._design),
        "anova": fit._steps() is not None,
    }
    return ListInR(fit, "polr", entries, forms, has)


@in_r.register
def _summary_in_r(summary: PolrSummary) -> ListInR:
    forms = {"pc": lambda: len(summary._fit.coefficients), "digits": report_digits}
    return ListInR(summary, "summary.polr", "coefficients pc digits", forms).after(_fit_in_r(summary._fit))
