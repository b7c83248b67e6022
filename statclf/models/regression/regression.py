"""The base class of the fits of `lm` and `glm`: all that follows from the coefficients, the weights and the family.

R's *fields*, such as `fit$fitted.values`, are properties here, and have a value for each row of the fit. Its *verbs*,
such as `fitted(fit)`, are methods, and under `na.exclude` they also have NaN for each row that was left out.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal, Self, TypeAlias, overload

import numpy as np
import pandas as pd

from statclf.errors import one_of
from statclf.formulas.frame import Frame, ModelFrame
from statclf.inputs.results import ListInR
from statclf.internal import frozen_dataclass
from statclf.models.core.covariance import Covariance
from statclf.models.core.fit import Fit, lazy_figure, over_rows, training_of
from statclf.models.core.likelihood import HasLikelihood, LogLik
from statclf.models.core.verbs import HasInfluence, HasTermTests
from statclf.models.regression.family_estimate import HasFamily, Regression, RegressionTraining
from statclf.models.regression.lm_fields import contrast_names, variables_of
from statclf.models.regression.predictions import TermShares
from statclf.models.regression.summary_parts import ShownResiduals
from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.problem import Problem

Prediction: TypeAlias = pd.Series | pd.DataFrame


@frozen_dataclass
class RegressionFit(Fit, HasLikelihood, HasTermTests, HasInfluence):
    """What `lm` and `glm` fits share: `coefficients`, `fitted_values`, `deviance`, `df_residual` and `rank`.

    `offset` is the sum of the offsets, and `assign` gives each coefficient's term.
    """

    _estimate: HasFamily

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
        return self._field(lambda block, eta: self._estimate.family.link_function.mean(eta))

    @property
    def offset(self) -> pd.Series | None:
        """The sum of the model's offsets, if it has any."""
        return self._field(lambda block, eta: np.array(block.offset)) if self._design.has_offset else None

    @property
    def assign(self) -> np.ndarray:
        """Each coefficient's term, counted from 1; the intercept has 0."""
        return self._design.assign.copy()

    def __getitem__(self, name: str) -> Any:
        """R's field `fit$residuals` has the working residuals, but our attribute of that name is the verb."""
        return self._working_residuals() if name == "residuals" else super().__getitem__(name)

    def _working_residuals(self) -> pd.Series:
        return over_rows(self, None, lambda rows: pd.Series(self._estimate.residuals(rows, "working"), rows.labels))

    def _list_in_r(self, classes: str, entries: str, has: dict[str, object]) -> ListInR:
        """Describe the fit as the list that R would hold, for `names`, `str` and `$`.

        `entries` has the names in R's order, and `has` says whether this fit has each optional one.
        """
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
        mean = estimate.family.link_function.mean
        return over_rows(self, None, lambda rows: rows.labelled(estimate.per_row(rows, lambda block, eta: mean(eta))))

    @overload
    def residuals(self, type: Literal["partial"]) -> pd.DataFrame: ...
    @overload
    def residuals(self, type: str = ...) -> pd.Series: ...
    def residuals(self, type: str = "deviance") -> pd.Series | pd.DataFrame:
        """Residuals: deviance, pearson, working or response; or partial, a column a term."""
        type = one_of(type, "type", ("deviance", "pearson", "working", "response", "partial"))
        estimate = self._estimate
        if type != "partial":
            return over_rows(self, None, lambda rows: rows.labelled(estimate.residuals(rows, type)))
        shares = self._term_shares(None)

        def partial(rows: ModelFrame) -> pd.DataFrame:
            return rows.labelled(shares.values(rows) + estimate.residuals(rows, "working")[:, None], shares.labels)

        return over_rows(self, None, partial)

    def logLik(self) -> LogLik:
        """The log-likelihood; NaN for a quasi family. An estimated dispersion or theta counts as a parameter."""
        estimate = self._estimate
        family = estimate.family
        has_one_more = family.dispersion_is_parameter or family.is_quasi or estimate.estimates_family
        return LogLik(self._log_likelihood, self.rank + has_one_more, self.nobs())

    @lazy_figure
    def _log_likelihood(self) -> float:
        return Regression.of(self).problem.log_likelihood(self._estimate.solution.centred, self.deviance, self.rank)

    @lazy_figure
    def _column_means(self) -> np.ndarray:
        """The means of the centred columns; or zeros with no intercept, since R then does not centre the terms."""
        rows = Regression.of(self).problem.rows
        sums = rows.total(lambda block: block.x.transposed_times(np.ones(len(block.y))))
        return sums / len(rows) * self.terms.intercept

    def _field(self, value: Callable[[Block, np.ndarray], np.ndarray]) -> pd.Series:
        """Compute a field with a value for each row of the fit, from each block of rows and its linear predictor."""
        return over_rows(self, None, lambda rows: pd.Series(self._estimate.per_row(rows, value), rows.labels))

    def _in_memory(self) -> bool:
        return isinstance(training_of(self).frame, ModelFrame)

    def _counted_residuals(self, type: str) -> pd.Series:
        """Return the residuals of the rows that count in the fit: none that is missing, and none of weight zero."""
        model = Regression.of(self)
        blocks = model.blocks
        labels = model.rows.labels if blocks.visited is None else model.rows.labels[blocks.visited]
        return pd.Series(self._estimate.residuals(blocks, type), labels, copy=False)

    def _residuals_to_save(self, type: str) -> pd.Series | None:
        """Return the residuals that a summary prints, or None for a Dask frame, whose quartiles could not be exact."""
        if not self._in_memory():
            return None
        shown = ShownResiduals.of(self._counted_residuals(type), self.df_residual)
        return pd.Series(shown.values, shown.labels)

    def _term_shares(self, terms: str | Sequence[str] | None) -> TermShares:
        return TermShares.of(self._estimate, self._column_means, self.terms.term_labels, terms)
