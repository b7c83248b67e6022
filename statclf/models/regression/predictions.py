"""Two results of `predict` that `lm` and `glm` share: predictions with standard errors, and the shares of the terms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing
from statclf.formulas.frame import ModelFrame
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.record import Record, field_text
from statclf.models.regression.family_estimate import HasFamily
from statclf.numerics.blocks.row_blocks import Block


@frozen_dataclass
class PredictionWithErrors(Record):
    """The predictions `fit`, their standard errors `se_fit`, and the root of the dispersion, `residual_scale`.

    For a linear model, `df` is the residual degrees of freedom.
    """

    fit: pd.Series | pd.DataFrame
    se_fit: pd.Series | pd.DataFrame
    df: int | None = None
    residual_scale: float
    _is_linear: bool = True  # whether the predictions are on the scale of the linear predictor

    def _errors_in_r(self) -> object:
        """R drops the name of a single row's error, but gets it back from the slope of an inverse link."""
        is_single = isinstance(self.se_fit, pd.Series) and len(self.se_fit) == 1
        return self.se_fit.to_numpy() if is_single and self._is_linear else self.se_fit

    def __repr__(self) -> str:
        fields = {"fit": self.fit, "se.fit": self._errors_in_r(), "df": self.df, "residual.scale": self.residual_scale}
        return "\n".join(f"${name}\n{field_text(value)}\n" for name, value in fields.items() if value is not None)


@in_r.register
def _errors_in_r(found: PredictionWithErrors) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    forms = {"se.fit": found._errors_in_r} if isinstance(found.se_fit, pd.Series) else {}
    return ListInR(found, "list", "fit se.fit df residual.scale", forms, {"df": found.df is not None}, is_data=True)


@dataclass(frozen=True, eq=False)
class TermShares:
    """Splits a linear predictor into a share for each term, as `predict(type="terms")` does.

    A term's share is its columns times their coefficients, less the mean of that over the rows of the fit.
    """

    estimate: HasFamily
    column_means: np.ndarray  # of the centred columns, in the rows of the fit
    labels: list[str]  # of the terms that are wanted

    @classmethod
    def of(
        cls, estimate: HasFamily, column_means: np.ndarray, labels: list[str], terms: str | Sequence[str] | None
    ) -> "TermShares":
        """Choose among the model's term `labels` those that the argument `terms` names, or all if it is None."""
        wanted = labels if terms is None else np.ravel(terms).tolist()
        if unknown := [label for label in wanted if label not in labels]:
            raise StatclfError(f"{unknown[0]!r} is not a term of the model. Its terms are {listing(labels)}.")
        return cls(estimate, column_means, wanted)

    def values(self, rows: ModelFrame) -> np.ndarray:
        """Return a column of shares for every term of the model, wanted or not."""
        coefficients = self.estimate.solution.centred
        return self._by_term(rows, lambda x, columns: x @ coefficients[columns])

    def shares(self, rows: ModelFrame) -> pd.DataFrame:
        """Return the wanted shares. As in R, the attribute "constant" has what is left of the linear predictor."""
        shares = self._labelled(self.values(rows), rows)
        shares.attrs["constant"] = float(self.column_means @ self.estimate.solution.centred)
        return shares

    def errors(self, rows: ModelFrame, dispersion: float) -> pd.DataFrame:
        """Return the standard errors of the wanted shares."""
        solution = self.estimate.solution
        lacks_error = solution.basis.is_kept & ~self.estimate.optimum.has_wald_error
        root = np.where(lacks_error[:, None], np.nan, solution.root)
        unscaled = self._by_term(rows, lambda x, columns: np.linalg.norm(x @ root[columns], axis=1))
        return self._labelled(unscaled * dispersion**0.5, rows)

    def _by_term(self, rows: ModelFrame, value: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """Call `value` with each term's columns less their means, and with their places in the model matrix."""
        design = rows.design
        columns_of_terms = [np.flatnonzero(design.assign == term + 1) for term in range(len(design.terms.products))]

        def of_block(block: Block) -> np.ndarray:
            x = block.x.toarray() - self.column_means
            result = np.zeros((len(x), len(columns_of_terms)))
            for term, columns in enumerate(columns_of_terms):
                result[:, term] = value(x[:, columns], columns)
            return result

        return self.estimate.blocks(rows).in_short_blocks().per_row(of_block)

    def _labelled(self, values: np.ndarray, rows: ModelFrame) -> pd.DataFrame:
        return rows.labelled(values, rows.design.terms.term_labels)[self.labels]
