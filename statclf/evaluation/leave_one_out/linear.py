"""Leave-one-out for a linear model from its one fit.

Without row i, the coefficients move by −(X'WX)⁻¹ xᵢ wᵢ eᵢ / (1 − hᵢ), where eᵢ is that row's residual, wᵢ its weight
and hᵢ its leverage. So the row's own error becomes eᵢ / (1 − hᵢ).
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from statclf.evaluation.leave_one_out.shortcut import Shortcut, has_fixed_columns
from statclf.evaluation.refits import Refits
from statclf.inference.influence import leverages
from statclf.internal import internal_dataclass
from statclf.models.regression.family_estimate import Regression

# Nearer to a leverage of 1, the division loses digits, and the row may be all that supports a column.
_MOST_LEVERAGE = 1 - 1e-6


@internal_dataclass(eq=False)
class LinearShortcut(Shortcut):
    fit: Regression
    scored: np.ndarray  # the fit's rows that cross-validation scores, which leaves out those of weight zero

    serves_other_formulas_at_once = True

    @classmethod
    def of(cls, refits: Refits) -> "LinearShortcut | None":
        everything = np.arange(len(refits))
        if refits.formula is None:
            shortcut = cls(len(refits), Regression.of(refits.fit), refits.kept)
        else:
            shortcut = cls(len(refits), Regression.of(refits.fitted_to(everything)), everything)
        return shortcut if has_fixed_columns(shortcut.fit) else None

    def held_out_means(self, advance: Callable[[int], None]) -> np.ndarray:
        means = (self.fit.blocks.y - self._held_out_errors)[self.scored]
        advance(int(np.isfinite(means).sum()))
        return means

    def means_without(self, rows: np.ndarray, *, minds_ties: bool) -> Iterator[np.ndarray | None]:
        fitted = self.fit.blocks.y - self._residuals
        for row in self.scored[rows]:
            error = self._weighted_errors[row]
            if np.isnan(error):
                yield None
            else:
                yield (fitted - self._sphered @ (self._sphered[row] * error))[self.scored]

    def squared_errors(self) -> tuple[np.ndarray, np.ndarray]:
        """Without row i the residuals are e + Z zᵢ cᵢ, with cᵢ its weighted error. This expands their squares."""
        z = self._sphered
        e = self._residuals
        c = self._weighted_errors
        cross_terms = 2 * c * (z @ (z.T @ e))
        squared_shifts = c**2 * np.einsum("ij,ij->i", z @ (z.T @ z), z)
        overall = (e @ e + cross_terms + squared_shifts) / len(e)
        return self._held_out_errors[self.scored] ** 2, overall[self.scored]

    @cached_property
    def _residuals(self) -> np.ndarray:
        return self.fit.residuals("response")

    @cached_property
    def _held_out_errors(self) -> np.ndarray:
        """NaN for a row whose leverage is too near 1."""
        leverage = leverages(self.fit)
        return self._residuals / np.where(leverage > _MOST_LEVERAGE, np.nan, 1 - leverage)

    @cached_property
    def _weighted_errors(self) -> np.ndarray:
        weights = self.fit.blocks.weights
        return self._held_out_errors if weights is None else weights * self._held_out_errors

    @cached_property
    def _sphered(self) -> np.ndarray:
        """Z, with ZZ' = X (X'WX)⁻¹ X'."""
        return self.fit.per_row(lambda block, eta: block.x @ self.fit.solution.root)
